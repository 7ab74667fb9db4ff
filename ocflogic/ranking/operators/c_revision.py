"""c-revision (Kern-Isberner): each conditional adds an impact to the worlds that falsify it.

The impacts are settled as Dijkstra's algorithm settles distances. Call κ(AB) + strength the
*threshold* of a conditional: once it is accepted, no world that falsifies it ranks lower. Among the
open conditionals take one whose threshold will be least. Its best verifying world lies below all
their thresholds, so it falsifies none of them, and its rank is known already. This conditional gets
the least impact that lifts to its threshold the worlds which falsify it and no other open one. The
remaining worlds are lifted later, to thresholds that are no lower. Each impact is then as low as
the earlier ones allow, so the result is Pareto-minimal.
"""

from collections.abc import Sequence
from heapq import heappop, heappush

from ocflogic.engines.protocol import Engine
from ocflogic.logic.conditional import Conditional
from ocflogic.logic.formula import TRUE, Formula, conjunction, disjunction
from ocflogic.ranking.operators.classic import normalise
from ocflogic.ranking.operators.haeming_peters import known_least
from ocflogic.support.deadline import check_deadline
from ocflogic.support.errors import OcfError
from ocflogic.syntax.printing import query_preview

_NAMED = 5


def c_revise(engine: Engine, conditionals: Sequence[Conditional]) -> None:
    """Believe all the conditionals at once. After an error, the engine is half revised."""
    for conditional in conditionals:
        known_least(engine, conditional.verified, conditional.falsified)
    add_impacts(engine, conditionals)
    normalise(engine)


def add_impacts(
    engine: Engine, conditionals: Sequence[Conditional], strengths: Sequence[int] | None = None
) -> list[int]:
    """Shift by minimal impacts that bring each conditional to its strength, and return them.

    Strengths are 1 or more, and 1 by default. The order of the conditionals breaks ties.
    """
    strengths = [1] * len(conditionals) if strengths is None else strengths
    impacts, threshold = [0] * len(conditionals), 0
    verified = [conditional.verified for conditional in conditionals]
    weakest_first = sorted(range(len(conditionals)), key=strengths.__getitem__)
    kept = {index: ~conditionals[index].falsified for index in weakest_first}
    while kept:
        unbroken = conjunction(kept.values())
        lowest = _lowest_threshold(engine, list(kept), verified, strengths, unbroken)
        if lowest is None:
            # Coming in above all thresholds so far, the new worlds cannot upset what is settled.
            rank = max(threshold, (engine.greatest(TRUE) or 0) + 1)
            _include_tolerating(engine, [conditionals[index] for index in kept], unbroken, rank)
            continue
        threshold, indices = lowest
        for index in sorted(indices):
            check_deadline()
            falsified = ~kept.pop(index)
            against = engine.least(conjunction([falsified, *kept.values()]))
            if against is not None and against < threshold:
                impacts[index] = threshold - against
                engine.shift(falsified, impacts[index])
    return impacts


def _lowest_threshold(
    engine: Engine,
    weakest_first: list[int],
    verified: Sequence[Formula],
    strengths: Sequence[int],
    within: Formula,
) -> tuple[int, list[int]] | None:
    """The least threshold and the conditionals that have it; `None` if none is verified `within`.

    One query bounds the thresholds of a whole group, so halving the groups skips most of them.
    """
    groups: list[tuple[int, list[int]]] = []

    def add(group: list[int]) -> None:
        check_deadline()
        rank = engine.least(disjunction(verified[index] for index in group) & within)
        if rank is not None:
            heappush(groups, (rank + strengths[group[0]], group))

    add(weakest_first)
    threshold, found = 0, list[int]()
    while groups and not (found and groups[0][0] > threshold):
        threshold, group = heappop(groups)
        if len(group) == 1:
            found += group
        else:
            add(group[: len(group) // 2])
            add(group[len(group) // 2 :])
    return (threshold, found) if found else None


def _include_tolerating(
    engine: Engine, rules: list[Conditional], unbroken: Formula, rank: int
) -> None:
    """No known world verifies one of the rules and keeps all, so get to know some that do."""
    if not any(engine.include(rule.verified & unbroken, rank) for rule in rules):
        more = f" and {len(rules) - _NAMED} more" if len(rules) > _NAMED else ""
        raise OcfError(
            f"no ranking believes all of {', '.join(map(query_preview, rules[:_NAMED]))}{more}: "
            "every possible world that verifies one of them falsifies another"
        )
