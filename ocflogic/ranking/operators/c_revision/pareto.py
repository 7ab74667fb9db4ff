"""All Pareto-minimal vectors of impacts, for goals of which some may have a fixed impact.

Three stages, of which most inputs need only the first two:

1. `settle` gives one minimal vector.
2. The *floor* is a vector below which no solution lies. If it is a solution, it is the only
   minimal one. Otherwise settling in other orders gives more vectors cheaply, but can miss some.
3. z3 finds the rest, and shows when none is left; see `proposals`.
"""

import random
from collections.abc import Collection, Iterator, Sequence

from ocflogic.engines.protocol import Engine
from ocflogic.logic.formula import conjunction
from ocflogic.ranking.operators.c_revision.settling import Goal, lift, listed, settle, thresholds
from ocflogic.ranking.operators.refusal import Refused

_FRUITLESS_ORDERS = 3


def minimal_impacts(
    engine: Engine, goals: Sequence[Goal], fixed: Collection[int] = ()
) -> Iterator[list[int]]:
    """Lazily, each minimal vector once. The engine is left as it is.

    The goals at the `fixed` positions have their impacts on the engine already, and 0 in a vector.

    Raises:
        NotTolerated: No ranking of the known worlds accepts the goals.
        Refused: The fixed impacts rule out every solution.
    """
    order = [index for index in range(len(goals)) if index not in fixed]
    checked = [goals[index] for index in fixed]

    def settled() -> list[int] | None:
        # What is minimal without the fixed goals is minimal with them, if it accepts them.
        trial = engine.copy()
        impacts = dict(zip(order, settle(trial, [goals[index] for index in order]), strict=True))
        return [impacts.get(i, 0) for i in range(len(goals))] if _accepts(trial, checked) else None

    found = [first] if (first := settled()) is not None else []
    yield from (vector.copy() for vector in found)
    raised = engine.copy()
    floor, lowest = _raise_to_floor(raised, goals, fixed)
    if floor == first:
        return
    if first is None and _accepts(raised, goals):
        yield floor
        return

    shuffle, fruitless = random.Random(0).shuffle, 0
    while fruitless < _FRUITLESS_ORDERS:
        shuffle(order)
        vector = settled()
        fruitless += 1
        if vector is not None and vector not in found:
            fruitless = 0
            found.append(vector)
            yield vector.copy()

    from ocflogic.ranking.operators.c_revision.proposals import Proposals

    known = [{index: vector[index] - floor[index] for index in order} for vector in found]
    for extra in Proposals(raised, goals, sorted(order), lowest).other_minimal(known):
        found.append([least + extra.get(index, 0) for index, least in enumerate(floor)])
        yield found[-1].copy()
    if not found:
        raise _cannot_work(checked, "no impacts of the others make the ranking accept them all")


def _raise_to_floor(
    engine: Engine, goals: Sequence[Goal], fixed: Collection[int]
) -> tuple[list[int], list[int]]:
    """Shift by the impacts that every solution needs. Return them, and bounds on the thresholds.

    This is settling, but a goal lifts only the worlds that no other free impact can lift. Since
    the impacts so far are lower bounds, so is each threshold, and then so is the next impact.
    """
    floor, lowest = [0] * len(goals), [0] * len(goals)
    free = {index: ~goal.falsified for index, goal in enumerate(goals) if index not in fixed}
    for index, lowest[index], _ in thresholds(engine, goals):
        others = conjunction(kept for other, kept in free.items() if other != index)
        floor[index] = lift(engine, goals[index].falsified, lowest[index], others)
        if floor[index] and index in fixed:
            cause = "a world that falsifies it stays too plausible, whatever the other impacts are"
            raise _cannot_work([goals[index]], cause)
    return floor, lowest


def _accepts(engine: Engine, goals: Sequence[Goal]) -> bool:
    return all(goal.shortfall(engine) is None for goal in goals)


def _cannot_work(goals: Sequence[Goal], cause: str) -> Refused:
    return Refused(f"the impact that is fixed for {listed(goals)} cannot work: {cause}")
