"""The rankings that a layered base defines, as sums of weighted formulas."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from ocflogic.engines.protocol import Rank
from ocflogic.inference.c_inference import outweighing
from ocflogic.inference.tolerance import Partition
from ocflogic.logic.conditional import Conditional
from ocflogic.logic.formula import FALSE, Formula, disjunction
from ocflogic.logic.signature import Signature
from ocflogic.ranking import Ranking


class Rankings(NamedTuple):
    """The first `rule_count` conditionals are the rules, and the others the facts."""

    signature: Signature
    conditionals: Sequence[Conditional]
    rule_count: int
    partition: Partition

    @property
    def strict(self) -> list[Formula]:
        """What every possible world satisfies."""
        return [~self.conditionals[rule].falsified for rule in sorted(self.partition.left_over)]

    def vector(self, impacts: Sequence[int] | Mapping[int, int]) -> tuple[Rank, ...]:
        """Impacts as users see them: one for each rule, and ∞ for a strict one."""
        strict = self.partition.left_over
        return tuple(math.inf if i in strict else impacts[i] for i in range(self.rule_count))

    def z(self, engine: str) -> Ranking:
        """A world's rank is the number of layers at or above which it falsifies a rule."""
        weights, above = [], FALSE
        for layer in reversed(self.partition.layers):
            above = disjunction([above, *(self.conditionals[rule].falsified for rule in layer)])
            weights.append((above, 1))
        return Ranking.from_weights(self.signature, weights, self.strict, engine)

    def lex(self, engine: str) -> Ranking:
        """Each rule outweighs all the lower layers together."""
        return self.summing(outweighing({}, self.partition.layers, self.rule_count), engine)

    def summing(self, impacts: Sequence[Any], engine: str = "auto") -> Ranking:
        """A world's rank is the sum of the impacts of the rules that it falsifies."""
        layered = (rule for rule in range(self.rule_count) if rule not in self.partition.left_over)
        weights = [(self.conditionals[rule].falsified, impacts[rule]) for rule in layered]
        return Ranking.from_weights(self.signature, weights, self.strict, engine)
