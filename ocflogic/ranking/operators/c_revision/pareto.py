"""All Pareto-minimal vectors of impacts, for goals of which some may have a fixed impact.

There are four stages, of which most inputs need only the first two or three:

1. `settle` gives one minimal vector.
2. The *floor* is a vector below which no solution lies. If it is the same, there is no other.
3. `branch` searches upwards from the floor.
4. Where that stalls, as it does on huge ranks, z3 finds the rest; see `proposals`.
"""

from collections.abc import Collection, Iterator, Sequence

from ocflogic.engines.protocol import Engine
from ocflogic.logic.formula import TRUE
from ocflogic.ranking.operators.c_revision.branching import branch, keeping
from ocflogic.ranking.operators.c_revision.settling import Goal, lift, listed, settle, thresholds
from ocflogic.ranking.operators.refusal import Refused


def minimal_impacts(
    engine: Engine, goals: Sequence[Goal], fixed: Collection[int] = ()
) -> Iterator[list[int]]:
    """Lazily, each minimal vector once. The engine is left as it is.

    The goals at the `fixed` positions have their impacts on the engine already, and 0 in a vector.

    Raises:
        NotTolerated: No ranking of the known worlds accepts the goals.
        Refused: The fixed impacts rule out every solution.
    """
    free = [index for index in range(len(goals)) if index not in fixed]
    trial, found = engine.copy(), list[list[int]]()
    impacts = dict(zip(free, settle(trial, [goals[index] for index in free]), strict=True))
    # What is minimal without the fixed goals is minimal with them, if it accepts them.
    if all(goals[index].shortfall(trial) is None for index in fixed):
        found.append([impacts.get(index, 0) for index in range(len(goals))])
        yield found[0].copy()
    raised = engine.copy()
    floor, lowest = _raise_to_floor(raised, goals, free)
    is_complete = yield from branch(raised, goals, free, floor, found)
    if not is_complete:
        from ocflogic.ranking.operators.c_revision.proposals import RevisionProposals  # loads z3

        known = [{index: vector[index] - floor[index] for index in free} for vector in found]
        for extra in RevisionProposals(raised, goals, free, lowest).other_minimal(known):
            found.append([least + extra.get(index, 0) for index, least in enumerate(floor)])
            yield found[-1].copy()
    if not found:
        cause = "no impacts of the others make the ranking accept them all"
        raise _cannot_work([goals[index] for index in fixed], cause)


def _raise_to_floor(
    engine: Engine, goals: Sequence[Goal], free: list[int]
) -> tuple[list[int], list[int]]:
    """Shift by the impacts that every solution needs. Return them, and bounds on the thresholds.

    This is settling, but a goal lifts only the worlds that no other free impact can lift. Since
    the impacts so far are lower bounds, so is each threshold, and then so is the next impact.
    """
    floor, lowest = [0] * len(goals), [0] * len(goals)
    for index, lowest[index], _ in thresholds(engine, goals):
        alone = keeping(TRUE, goals, (other for other in free if other != index))
        floor[index] = lift(engine, goals[index].falsified, lowest[index], alone)
        if floor[index] and index not in free:
            cause = "a world that falsifies it stays too plausible, whatever the other impacts are"
            raise _cannot_work([goals[index]], cause)
    return floor, lowest


def _cannot_work(goals: Sequence[Goal], cause: str) -> Refused:
    return Refused(f"the impact that is fixed for {listed(goals)} cannot work: {cause}")
