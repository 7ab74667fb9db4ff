"""Counting the worlds of constraints that compare variables, or are very dense.

A puzzle has few worlds, but BDDs on the way to them are huge. A loose model has a small BDD, but
too many worlds to list. Nothing shows beforehand which one we have, so a SAT solver that lists
worlds and a BDD take turns, each with more work than before.
"""

from collections.abc import Sequence
from contextlib import suppress

from ocflogic.logic.components import decision_order, variables_of
from ocflogic.logic.formula import LINEAR, SAME, Formula, atom, conjunction, subformulas
from ocflogic.solvers.bdd.diagrams import Diagrams
from ocflogic.solvers.problem import OutOfWork
from ocflogic.support.errors import TooLarge

# Work is in estimated microseconds. The first turn is about what it costs to load `dd`.
_FIRST_TURN, _GROWTH, _TURNS = 300_000, 4, 4
_NODES_PER_MICROSECOND, _NODES_FOR_A_PART = 4, 200
_DENSE = 50  # constraints for each variable


def is_puzzle(parts: Sequence[Formula]) -> bool:
    """Whether constraints are several and compare variables, or far outnumber their variables."""
    return len(parts) > 1 and (_is_dense(parts) or _compares(parts))


def count_puzzle(parts: Sequence[Formula]) -> int:
    """The number of assignments to the variables of some constraints that satisfy them all.

    Raises:
        OutOfWork: There are too many to list, and no small BDD.
    """
    if _is_dense(parts) and not _compares(parts):  # each world would take long to list
        with suppress(TooLarge):
            return _by_diagram(parts, _NODES_FOR_A_PART * len(parts))
        raise OutOfWork
    listing = _Listing(parts)
    for work in (_FIRST_TURN * _GROWTH**turn for turn in range(_TURNS)):
        with suppress(OutOfWork):
            return listing.count(work)
        with suppress(TooLarge):
            return _by_diagram(parts, work * _NODES_PER_MICROSECOND)
    raise OutOfWork


def _is_dense(parts: Sequence[Formula]) -> bool:
    return len(parts) > _DENSE and len(parts) > _DENSE * len(variables_of(parts))


def _compares(parts: Sequence[Formula]) -> bool:
    return any(node.kind in (LINEAR, SAME) for node in subformulas(parts))


def _by_diagram(parts: Sequence[Formula], work: int) -> int:
    """Join all the constraints that start at one variable first, and then those groups.

    For variables that all differ, each BDD then need only know the set of values taken so far.
    """
    diagrams, order = Diagrams(work=work), decision_order(parts)
    diagrams.declare(order)
    place = {variable: number for number, variable in enumerate(order)}
    starting_at: dict[int, list[Formula]] = {}
    for part in parts:
        starting_at.setdefault(min(map(place.__getitem__, part.variables)), []).append(part)
    groups = [diagrams.models(conjunction(starting_at[first])) for first in sorted(starting_at)]
    return diagrams.count(diagrams.conjoin(groups), order)


class _Listing:
    def __init__(self, parts: Sequence[Formula]) -> None:
        from ocflogic.solvers.sat.oracle import Oracle  # loads python-sat

        self.variables = variables_of(parts)
        self._oracle = Oracle()
        for part in parts:
            self._oracle.add(self._oracle.clauses(part))
        # A variable whose coefficient is 0 is in no clause, and must still get all its values.
        for variable in self.variables:
            self._oracle.literal(atom(variable, (0,)))
        self._found = 0

    def count(self, work: float) -> int:
        """Go on listing, and give the total if that takes no more than so much work."""
        oracle = self._oracle

        def spend(microseconds: float) -> None:
            nonlocal work
            work -= microseconds
            if work < 0:
                raise OutOfWork

        oracle.meter = spend
        while oracle.solve([]):
            world = oracle.world(oracle.model(), self.variables)
            oracle.add([[-oracle.literal(atom(v, (position,))) for v, position in world.items()]])
            self._found += 1
            spend(0.05 * oracle.size + 2 * len(world))
        return self._found
