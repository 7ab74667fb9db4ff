"""Minimal impacts by branching, which is quick while few impacts are in doubt, and small.

Impacts start at the floor and only grow, so thresholds only grow too. A world that lies below the
threshold of a goal that it falsifies must therefore be lifted by one of the goals that it
falsifies. If only one of their impacts is free, that one grows. If there are more, the search
branches on one of them: first it stays as it is for good, and then it grows by 1.

Every vector in the second branch is higher in that impact than every vector in the first. So a
solution is minimal unless it lies above one that was found earlier.
"""

from collections.abc import Callable, Generator, Iterable, Sequence
from operator import ge

from ocflogic.engines.protocol import Engine
from ocflogic.logic.formula import Formula, conjunction
from ocflogic.ranking.operators.c_revision.settling import Goal

_FRUITLESS_STEPS = 150


def branch(
    engine: Engine, goals: Sequence[Goal], free: list[int], floor: list[int], found: list[list[int]]
) -> Generator[list[int], None, bool]:
    """The minimal vectors that are not yet in `found`, to which they are added.

    The engine has the `floor` added already, and is left as it is. The result says whether all
    were found: the search gives up after many fruitless steps, since a branch can rise for ever.
    """
    branches, steps = [(engine.copy(), free, floor.copy(), 0)], 0
    while branches:
        engine, free, impacts, position = branches.pop()
        while not any(all(map(ge, impacts, vector)) for vector in found):
            for offset in range(len(goals)):
                goal = goals[(position + offset) % len(goals)]
                if shortfall := goal.shortfall(engine):
                    position += offset
                    break
            else:
                found.append(impacts)
                steps = 0
                yield impacts.copy()
                break
            if (steps := steps + 1) > _FRUITLESS_STEPS:
                return False
            threshold = shortfall[0]
            lifting, rank = low_falsifier(engine, goals, goal, free, threshold)
            if not lifting:
                break
            index, amount = lifting[0], threshold - rank if len(lifting) == 1 else 1
            grown, more = engine.copy(), impacts.copy()
            grown.shift(goals[index].falsified, amount)
            more[index] += amount
            branches.append((grown, free, more, position))
            if len(lifting) == 1:
                break
            free = [other for other in free if other != index]
    return True


def low_falsifier(
    engine: Engine, goals: Sequence[Goal], goal: Goal, free: list[int], threshold: int
) -> tuple[list[int], int]:
    """A world of the goal's A¬B below the threshold: the `free` goals that it falsifies, its rank.

    There must be such a world. None falsifies only some of the same goals.
    """

    def rank(allowed: Iterable[int]) -> int:
        least = engine.least(keeping(goal.falsified, goals, sorted(set(free).difference(allowed))))
        return threshold if least is None else least

    falsified = minimal_subset(free, lambda allowed: rank(allowed) < threshold)
    return falsified, rank(falsified)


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
