"""One Pareto-minimal vector of impacts, settled as Dijkstra's algorithm settles distances.

The *impact* of a conditional is what it adds to each world that falsifies it. Its *threshold* is
κ(AB) + strength, and it is accepted when no world that falsifies it ranks below that.

Among the open conditionals, take one whose threshold will be least. Its best verifying world lies
below all their thresholds, so it falsifies none of them, and its rank is known already. This
conditional gets the least impact that lifts to its threshold the worlds which falsify it and no
other open one. The remaining worlds are lifted later, to thresholds that are no lower. Each impact
is then as low as the earlier ones allow, so the result is Pareto-minimal.
"""

from collections.abc import Iterator, Mapping, Sequence
from heapq import heappop, heappush
from typing import NamedTuple

from ocflogic.engines.protocol import Engine
from ocflogic.logic.conditional import Conditional
from ocflogic.logic.formula import TRUE, Formula, conjunction, disjunction
from ocflogic.ranking.operators.haeming_peters import known_least
from ocflogic.ranking.operators.refusal import Refused
from ocflogic.support.deadline import check_deadline
from ocflogic.syntax.printing import query_preview

_NAMED = 5
_SMALL_GROUP = 6  # goals, which take fewer queries one by one than by halves


class Goal(NamedTuple):
    """A conditional that is to be accepted with a strength of 1 or more."""

    conditional: Conditional
    verified: Formula
    falsified: Formula
    kept: Formula  # A→B, the worlds that do not falsify it
    strength: int

    @classmethod
    def of(cls, conditional: Conditional, strength: int = 1) -> "Goal":
        falsified = conditional.falsified
        return cls(conditional, conditional.verified, falsified, ~falsified, strength)

    def shortfall(self, engine: Engine) -> tuple[int, int] | None:
        """The threshold and κ(A¬B) if that lies below it; `None` if the goal is accepted."""
        check_deadline()
        best, against = engine.least(self.verified), engine.least(self.falsified)
        if best is None:
            raise NotTolerated([self])
        threshold = best + self.strength
        return None if against is None or against >= threshold else (threshold, against)


class NotTolerated(Refused):
    """Every known world that verifies one of `goals` falsifies one of them."""

    def __init__(self, goals: Sequence[Goal]) -> None:
        super().__init__(
            f"no ranking believes all of {listed(goals)}: "
            "every possible world that verifies one of them falsifies another"
        )
        self.goals = goals

    def __reduce__(self) -> tuple[type[Refused], tuple[str]]:
        return Refused, (self.cause,)


def listed(goals: Sequence[Goal]) -> str:
    """The first few conditionals, for a message."""
    more = f" and {len(goals) - _NAMED} more" if len(goals) > _NAMED else ""
    return ", ".join(query_preview(goal.conditional) for goal in goals[:_NAMED]) + more


def settle(engine: Engine, goals: Sequence[Goal]) -> list[int]:
    """Shift by minimal impacts, and return them. The order of the goals breaks ties."""
    impacts = [0] * len(goals)
    for index, threshold, others in thresholds(engine, goals):
        impacts[index] = lift(
            engine, goals[index].falsified, threshold, conjunction(others.values())
        )
    return impacts


def lift(engine: Engine, falsified: Formula, threshold: int, within: Formula = TRUE) -> int:
    """Add the least impact that takes the falsifying worlds `within` to the threshold."""
    against = engine.least(falsified & within)
    if against is None or against >= threshold:
        return 0
    engine.shift(falsified, threshold - against)
    return threshold - against


def thresholds(
    engine: Engine, goals: Sequence[Goal]
) -> Iterator[tuple[int, int, Mapping[int, Formula]]]:
    """Each goal's position and threshold, the lowest first, with A→B for each goal still open.

    The caller adds the goal's impact to the engine before it asks for the next.
    """
    weakest_first = sorted(range(len(goals)), key=lambda index: goals[index].strength)
    kept = {index: goals[index].kept for index in weakest_first}
    while kept:
        lowest = _lowest_threshold(engine, goals, list(kept), conjunction(kept.values()))
        if lowest is None:
            raise NotTolerated([goals[index] for index in sorted(kept)])
        threshold, indices = lowest
        for index in sorted(indices):
            check_deadline()
            del kept[index]
            yield index, threshold, kept


def _lowest_threshold(
    engine: Engine, goals: Sequence[Goal], weakest_first: list[int], within: Formula
) -> tuple[int, list[int]] | None:
    """The least threshold and the goals that have it; `None` if none is verified `within`.

    One query bounds the thresholds of a whole group, so halving the groups skips most of them.
    """
    groups: list[tuple[int, list[int]]] = []

    def split(larger: list[int]) -> None:
        size = 1 if len(larger) <= _SMALL_GROUP else (len(larger) + 1) // 2
        for start in range(0, len(larger), size):
            check_deadline()
            group = larger[start : start + size]
            rank = engine.least(disjunction([goals[index].verified for index in group]) & within)
            if rank is not None:
                heappush(groups, (rank + goals[group[0]].strength, group))

    split(weakest_first)
    threshold, found = 0, list[int]()
    while groups and not (found and groups[0][0] > threshold):
        threshold, group = heappop(groups)
        if len(group) == 1:
            found += group
        else:
            split(group)
    return (threshold, found) if found else None


def include_needed(engine: Engine, goals: Sequence[Goal]) -> bool:
    """Get to know the worlds without which no impacts can work, and say whether there were any.

    A goal without a known verifying world includes its possible ones, as in Definition 2. While
    the known worlds tolerate none of some goals, worlds that do come in above all others.
    """
    included = not all(engine.knows(goal.verified) for goal in goals)
    for goal in goals if included else ():
        known_least(engine, goal.verified, goal.falsified)
    while True:
        try:
            for _ in thresholds(engine, goals):
                pass
            return included
        except NotTolerated as stuck:
            goals, included = stuck.goals, True
            unbroken = conjunction(goal.kept for goal in goals)
            rank = (engine.greatest(TRUE) or 0) + 1
            if not any(engine.include(goal.verified & unbroken, rank) for goal in goals):
                raise


def revise_by_one(engine: Engine, verified: Formula, falsified: Formula, strength: int) -> int:
    """The c-revision by a single conditional, and its impact. No other one is minimal."""
    threshold = known_least(engine, verified, falsified) + strength
    impact = lift(engine, falsified, threshold)
    engine.normalise()
    return impact
