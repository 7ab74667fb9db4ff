"""Rankings in which a world's rank depends only on the rules that it falsifies."""

from collections.abc import Collection, Iterable, Mapping, Sequence, Set
from itertools import groupby
from typing import NamedTuple

from ocflogic.inference.search.layered import Layered
from ocflogic.logic.conditional import Conditional
from ocflogic.logic.formula import FALSE, Formula, disjunction


class RuleRanking(NamedTuple):
    """A world's rank is the sum of the `weights` of the rules it falsifies, or else the greatest.

    A rule without a weight is strict.
    """

    conditionals: Sequence[Conditional]
    weights: Mapping[int, int]
    is_sum: bool

    @classmethod
    def summing(cls, base: Layered, impacts: Mapping[int, int]) -> "RuleRanking":
        """The ranking that adds up impacts."""
        return cls(base.encoding.conditionals, impacts, True)

    @classmethod
    def by_layers(cls, base: Layered) -> "RuleRanking":
        """The ranking of System Z, in which only the highest falsified layer counts."""
        ranks = base.complete().partition.ranks
        weights = {rule: ranks[level] for rule, level in base.level.items()}
        return cls(base.encoding.conditionals, weights, False)

    def rank(self, falsified: Iterable[int]) -> int:
        """The rank of a possible world that falsifies these rules."""
        weights = map(self.weights.__getitem__, falsified)
        return sum(weights) if self.is_sum else max(weights, default=0)

    def strict(self) -> list[Formula]:
        """What every possible world satisfies."""
        rules = enumerate(self.conditionals)
        return [~conditional.falsified for rule, conditional in rules if rule not in self.weights]

    def terms(self) -> list[tuple[Formula, int]]:
        """The ranking as a sum of weighted formulas."""
        weights = self.weights
        if self.is_sum:
            return [(self.conditionals[rule].falsified, weights[rule]) for rule in sorted(weights)]
        # A maximum is a staircase: one step for each weight that some falsified rule reaches.
        descending = sorted(weights, key=weights.__getitem__, reverse=True)
        steps, above = [], FALSE
        for weight, rules in groupby(descending, weights.__getitem__):
            above = disjunction([above, *(self.conditionals[rule].falsified for rule in rules)])
            steps.append((above, weight))
        floors = [*(weight for _, weight in steps), 0][1:]
        return [(step, weight - floor) for (step, weight), floor in zip(steps, floors, strict=True)]


def outweighing(
    layers: Sequence[Collection[int]],
    fixed: Mapping[int, int] = {},
    favoured: Set[int] = frozenset(),
) -> dict[int, int]:
    """Impacts under which each rule that is not `fixed` outweighs those and all lower layers.

    Such a rule is accepted, since one of its verifying worlds falsifies only lower layers. Within
    a layer, the rules outside `favoured` outweigh those inside too. So a world that falsifies
    just `favoured` ranks above another only if it loses to it in System W.
    """
    impacts, total = dict(fixed), sum(fixed.values())
    for layer in layers:
        for is_favoured in (True, False):
            rules = [r for r in layer if r not in fixed and (r in favoured) == is_favoured]
            impacts |= dict.fromkeys(rules, total + 1)
            total += (total + 1) * len(rules)
    return impacts
