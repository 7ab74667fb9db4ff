"""Minimal impacts by branching, which is quick while few impacts are in doubt, and small.

Impacts start at the floor and only grow, so thresholds only grow too. Take a world that lies below
the threshold of a goal that it falsifies. It must gain on the goal's *witness*, the verifying world
that will be best in the end. So some goal that it falsifies, and that the witness keeps, must get
a higher impact. That rules out some worlds as witnesses. If only one such impact is free, it grows
by what is lacking. If there are more, the search branches on one of them: first it stays as it is
for good, and then it grows by 1.

Every vector in the second branch is higher in that impact than every vector in the first. So a
solution is minimal unless it lies above one that was found earlier.
"""

from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from functools import cache
from operator import ge
from typing import NamedTuple

from ocflogic.engines.protocol import Engine
from ocflogic.logic.formula import Formula, conjunction, disjunction
from ocflogic.ranking.operators.c_revision.settling import Goal

_FRUITLESS_STEPS = 150


class _Branch(NamedTuple):
    engine: Engine
    goals: Sequence[Goal]  # each is `verified` only by the worlds that may yet be its witness
    free: list[int]
    impacts: list[int]
    position: int


def branch(
    engine: Engine, goals: Sequence[Goal], free: list[int], floor: list[int], found: list[list[int]]
) -> Generator[list[int], None, bool]:
    """The minimal vectors that are not yet in `found`, to which they are added.

    The engine has the `floor` added already, and is left as it is. The result says whether all
    were found: the search gives up after many fruitless steps, since a branch can rise for ever.
    """
    branches, steps = [_Branch(engine, goals, free, floor.copy(), 0)], 0
    while branches:
        latest = branches.pop()
        if any(all(map(ge, latest.impacts, vector)) for vector in found):
            continue
        position, threshold = _next_shortfall(latest.engine, latest.goals, latest.position)
        if threshold is None:
            found.append(latest.impacts)
            steps = 0
            yield latest.impacts.copy()
        elif (steps := steps + 1) > _FRUITLESS_STEPS:
            return False
        else:
            branches += _ways_to_lift(latest._replace(position=position), threshold)
    return True


def _ways_to_lift(parent: _Branch, threshold: int) -> Iterator[_Branch]:
    """The branches for a world that lies too low. The last one is to be tried first."""
    engine, goals, free, impacts, position = parent
    goal = goals[position]
    falsified, rank = low_falsifier(engine, goals, goal, free, threshold)
    lifting = [index for index in falsified if engine.knows(goal.verified & goals[index].kept)]
    for place, index in enumerate(lifting):
        witnesses = goal.verified & disjunction(goals[other].kept for other in lifting[place:])
        narrowed = [*goals[:position], goal._replace(verified=witnesses), *goals[position + 1 :]]
        is_last = index == lifting[-1]
        amount = (engine.least(witnesses) or 0) + goal.strength - rank if is_last else 1
        grown, more = engine.copy(), impacts.copy()
        grown.shift(goals[index].falsified, amount)
        more[index] += amount
        yield _Branch(grown, narrowed, free, more, position)
        free = [other for other in free if other != index]


def _next_shortfall(engine: Engine, goals: Sequence[Goal], start: int) -> tuple[int, int | None]:
    """The position and threshold of a goal that is not accepted, going round from `start`."""
    for position in (*range(start, len(goals)), *range(start)):
        if shortfall := goals[position].shortfall(engine):
            return position, shortfall[0]
    return start, None


def low_falsifier(
    engine: Engine, goals: Sequence[Goal], goal: Goal, free: list[int], threshold: int
) -> tuple[list[int], int]:
    """A world of the goal's A¬B below the threshold: the `free` goals that it falsifies, its rank.

    There must be such a world. None falsifies only some of the same goals.
    """

    own = [index for index in free if goals[index].falsified is goal.falsified]
    others = [index for index in free if index not in own]

    @cache
    def rank(allowed: frozenset[int]) -> int:
        kept = (index for index in others if index not in allowed)
        least = engine.least(keeping(goal.falsified, goals, kept))
        return threshold if least is None else least

    falsified = minimal_subset(others, lambda allowed: rank(frozenset(allowed)) < threshold)
    return sorted(own + falsified), rank(frozenset(falsified))


def keeping(worlds: Formula, goals: Sequence[Goal], indices: Iterable[int]) -> Formula:
    """Those of the worlds that falsify none of some goals."""
    return conjunction([worlds, *(goals[index].kept for index in indices)])


def minimal_subset(items: list[int], suffices: Callable[[set[int]], bool]) -> list[int]:
    """A minimal subset that suffices, given that all do and that more never hurts (QuickXplain)."""

    def needed(given: set[int], candidates: list[int], grew: bool) -> list[int]:
        if grew and suffices(given):
            return []
        if len(candidates) <= 1:
            return candidates
        left, right = candidates[: len(candidates) // 2], candidates[len(candidates) // 2 :]
        from_right = needed(given.union(left), right, True)
        return needed(given.union(from_right), left, bool(from_right)) + from_right

    return needed(set(), items, True)
