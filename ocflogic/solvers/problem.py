"""What the optimisers are asked, and what they answer."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

from ocflogic.logic.components import variables_of
from ocflogic.logic.cost_table import CostTerm
from ocflogic.logic.formula import TRUE, Formula, Truth
from ocflogic.logic.variable import Variable


class Problem(NamedTuple):
    """Satisfy `hard` and `query`, and add up the `terms` with their positive weights.

    Problems that differ in their query alone share a `memory`, in which an optimiser may keep
    what it has prepared.
    """

    hard: Sequence[Formula]
    terms: Mapping[CostTerm, int]
    size: int  # roughly how many subformulas and cells it has
    query: Formula = TRUE
    memory: dict[object, Any] | None = None

    def variables(self) -> list[Variable]:
        """The variables that occur."""
        return self.later_variables()()

    def later_variables(self) -> Callable[[], list[Variable]]:
        """The same on demand, for a solution. The memory holds that, so it must not hold this."""
        known: dict[Variable, None] = {}
        if self.memory is not None:
            known = self.memory.setdefault("variables", known)
        hard, terms, query = self.hard, self.terms, self.query

        def variables() -> list[Variable]:
            if not known:
                known.update(dict.fromkeys(variables_of([*terms, *hard])))
            return list(known | dict.fromkeys(query.variables))

        return variables


class Solution(NamedTuple):
    """The least cost, and a function that gives a world of that cost.

    The world has the position of a value for each variable of the problem.
    """

    cost: int
    world: Callable[[], dict[Variable, int]]


Solutions: TypeAlias = dict[Formula, Solution | None]  # by query


def known_solutions(memory: dict[object, Any] | None) -> Solutions:
    """The answers that a memory holds."""
    solutions: Solutions = {} if memory is None else memory.setdefault("solutions", {})
    return solutions


def best_if_it_fits(solutions: Solutions, query: Formula) -> Solution | None:
    """The best world of all, if that is known and is a world of the query."""
    if (best := solutions.get(TRUE)) is None:
        return None
    world = best.world()
    solutions[TRUE] = best = Solution(best.cost, lambda: world)
    fits = all(variable in world for variable in query.variables) and Truth(world)(query)
    return best if fits else None


def memory_after(
    memory: dict[object, Any], formula: Formula, inside: int, outside: int
) -> dict[object, Any]:
    """What is still known once the worlds inside and outside a formula have moved.

    An operator has just asked for the best world of a side. The best of all is the better of the
    two sides' best, and knowing it spares the next operator its hardest search.
    """
    before, after = memory.get("solutions", {}), Solutions()
    gains_on_best = False
    for side, move, other_move in ((formula, inside, outside), (~formula, outside, inside)):
        best = best_if_it_fits(before, side)
        if (found := best or before.get(side)) is not None:
            after[side] = Solution(found.cost + move, found.world)
            gains_on_best |= best is not None and move <= other_move
    if len(after) == 2 or gains_on_best:
        after[TRUE] = min(filter(None, after.values()), key=lambda solution: solution.cost)
    return {"solutions": after}


class OutOfWork(Exception):
    """A method would need more work than it was allowed."""
