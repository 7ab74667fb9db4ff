"""Trying a postulate on one real ranking, through the calls that a user would make."""

from collections.abc import Callable, Hashable, Sequence
from itertools import product
from typing import TypeAlias

from ocflogic.engines.protocol import Rank
from ocflogic.logic.conditional import Conditional
from ocflogic.logic.formula import FALSE, Formula, assignment, conjunction, disjunction
from ocflogic.logic.signature import Signature
from ocflogic.postulates.postulate import Postulate, Query, WorldNumbers, WorldPart, checks, sides
from ocflogic.postulates.reports import CounterExample
from ocflogic.ranking.core import Ranking
from ocflogic.ranking.operators.refusal import Refused
from ocflogic.ranking.queries.belief_set import readable

Reviser: TypeAlias = Callable[[Ranking, Query, int], Ranking]


class Space:
    """The worlds of a small signature, numbered in counting order."""

    def __init__(self, signature: Signature) -> None:
        self.signature, variables = signature, signature.variables
        values = product(*(range(len(variable.values)) for variable in variables))
        self.worlds = [assignment(zip(variables, indices, strict=True)) for indices in values]
        self.passed: set[Hashable] = set()
        self._formulas = {frozenset[int](): FALSE}
        self._inputs: dict[tuple[Postulate, tuple[WorldPart, ...]], list[tuple[Query, ...]]] = {}

    def inputs(self, postulate: Postulate, parts: tuple[WorldPart, ...]) -> list[tuple[Query, ...]]:
        """A postulate's inputs over this signature, if the worlds lie in these parts."""
        if (postulate, parts) not in self._inputs:
            self._inputs[postulate, parts] = [
                tuple(self._query(q, parts, steps in postulate.inputs[:index]) for q in steps)
                for index, steps in enumerate(postulate.inputs)
            ]
        return self._inputs[postulate, parts]

    def _query(self, query: Query, parts: Sequence[WorldPart], again: bool) -> Query:
        spelled = self.respelled if again else self.formula
        match sides(query, parts):
            case verified, falsified:
                return Conditional(spelled(verified), spelled(verified | falsified))
            case worlds:
                return spelled(worlds[0])

    def formula(self, worlds: WorldNumbers) -> Formula:
        """A short formula for these worlds."""
        if worlds not in self._formulas:
            listed = disjunction(self.worlds[world] for world in sorted(worlds))
            self._formulas[worlds] = readable(listed, self.signature.variables)
        return self._formulas[worlds]

    def respelled(self, worlds: WorldNumbers) -> Formula:
        """An equivalent formula of another shape."""
        excluded = conjunction(~cube for w, cube in enumerate(self.worlds) if w not in worlds)
        return excluded & (self.worlds[0] | ~self.worlds[0])


class Trial:
    """One ranking to start from. It remembers what the operator makes of it."""

    def __init__(self, change: Reviser, space: Space, ranks: Sequence[int], strength: int) -> None:
        self._change, self._space, self._strength = change, space, strength
        self.ranks = ranks
        start = Ranking.from_ranks(space.signature, zip(space.worlds, ranks, strict=True))
        self._after: dict[tuple[Query, ...], tuple[Ranking, Sequence[Rank]] | Refused] = {
            (): (start, ranks)
        }

    def outcome(
        self, postulate: Postulate, parts: tuple[WorldPart, ...]
    ) -> CounterExample | Refused | None:
        """A counter-example or a refusal, or `None` if the postulate holds here."""
        inputs, rankings, ranks = self._space.inputs(postulate, parts), [], []
        for steps in ((), *inputs):
            result = self._result(steps)
            if isinstance(result, Refused):
                return result
            rankings.append(result[0])
            ranks.append(result[1])
        everyone, strength = range(len(parts)), self._strength
        # A test sees no names of worlds, so most cases repeat an earlier one in another order.
        seen = postulate, strength, frozenset(zip(parts, *ranks, strict=True))
        if seen in self._space.passed:
            return None
        for chosen, passes in checks(postulate, parts, ranks[0], ranks[1:], strength, everyone):
            if not passes():
                worlds = list(zip(self._space.worlds, parts, strict=True))
                return CounterExample(postulate, worlds, chosen, inputs, rankings, strength)
        self._space.passed.add(seen)
        return None

    def _result(self, steps: tuple[Query, ...]) -> tuple[Ranking, Sequence[Rank]] | Refused:
        if steps not in self._after:
            earlier = self._result(steps[:-1])
            if isinstance(earlier, Refused):
                return earlier
            try:
                after = self._change(earlier[0], steps[-1], self._strength)
                self._after[steps] = after, [after.rank(world) for world in self._space.worlds]
            except Refused as refusal:
                self._after[steps] = refusal
        return self._after[steps]
