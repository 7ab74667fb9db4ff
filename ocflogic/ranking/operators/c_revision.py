"""c-revision (Kern-Isberner): each conditional adds an impact to the worlds that falsify it.

The impacts are settled as Dijkstra's algorithm settles distances. Once all is believed, a world
that falsifies a conditional ranks above the best one that verifies it. So among the open
conditionals, the one verified at the lowest rank is verified there by a world that falsifies none
of them, and that rank is known already. It gets the least impact that lifts above this rank the
worlds which falsify it and no other open one. Each impact is then as low as the earlier ones allow,
so the result is Pareto-minimal.
"""

from collections.abc import Iterator, Sequence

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


def add_impacts(engine: Engine, conditionals: Sequence[Conditional]) -> list[int]:
    """Shift by minimal impacts, and return them. Their order breaks ties among the conditionals."""
    impacts = [0] * len(conditionals)
    verified = {index: conditional.verified for index, conditional in enumerate(conditionals)}
    kept = {index: ~conditional.falsified for index, conditional in enumerate(conditionals)}
    while kept:
        unbroken = conjunction(kept.values())
        rank = engine.least(disjunction(verified[index] for index in kept) & unbroken)
        if rank is None:
            # Coming in above all others, the new worlds cannot upset what is settled.
            _include_tolerating(engine, [conditionals[index] for index in kept], unbroken)
            continue
        for index in list(_verified_at(engine, rank, list(kept), verified, unbroken)):
            check_deadline()
            falsified = ~kept.pop(index)
            against = engine.least(conjunction([falsified, *kept.values()]))
            if against is not None and against <= rank:
                impacts[index] = rank + 1 - against
                engine.shift(falsified, impacts[index])
    return impacts


def _verified_at(
    engine: Engine, rank: int, indices: list[int], verified: dict[int, Formula], within: Formula
) -> Iterator[int]:
    """Those with a verifying world at `rank`, the least that any has. Halving skips the others."""
    if len(indices) == 1:
        yield indices[0]
        return
    middle = len(indices) // 2
    for half in (indices[:middle], indices[middle:]):
        check_deadline()
        if engine.least(disjunction(verified[index] for index in half) & within) == rank:
            yield from _verified_at(engine, rank, half, verified, within)


def _include_tolerating(engine: Engine, rules: list[Conditional], unbroken: Formula) -> None:
    """No known world verifies one of the rules and keeps all, so get to know some that do."""
    rank = (engine.greatest(TRUE) or 0) + 1
    if not any(engine.include(rule.verified & unbroken, rank) for rule in rules):
        more = f" and {len(rules) - _NAMED} more" if len(rules) > _NAMED else ""
        raise OcfError(
            f"no ranking believes all of {', '.join(map(query_preview, rules[:_NAMED]))}{more}: "
            "every possible world that verifies one of them falsifies another"
        )
