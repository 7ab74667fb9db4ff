"""What the optimisers are asked, and what they answer."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from ocflogic.logic.components import variables_of
from ocflogic.logic.cost_table import Term
from ocflogic.logic.formula import TRUE, Formula
from ocflogic.logic.variable import Variable


class Problem(NamedTuple):
    """Satisfy `hard` and `query`, and add up the `terms` with their positive weights.

    Problems that differ in their query alone share a `memory`, in which an optimiser may keep
    what it has prepared.
    """

    hard: Sequence[Formula]
    terms: Mapping[Term, int]
    size: int  # roughly how many subformulas and cells it has
    query: Formula = TRUE
    memory: dict[object, Any] | None = None

    def variables(self) -> list[Variable]:
        """The variables that occur."""
        memory = {} if self.memory is None else self.memory
        if "variables" not in memory:
            memory["variables"] = dict.fromkeys(variables_of([*self.terms, *self.hard]))
        return list(memory["variables"] | dict.fromkeys(self.query.variables))


class Solution(NamedTuple):
    """The least cost, and a function that gives a world of that cost.

    The world has the position of a value for each variable of the problem.
    """

    cost: int
    world: Callable[[], dict[Variable, int]]


class OutOfWork(Exception):
    """A method would need more work than it was allowed."""
