"""Minimal sets of constraints that cannot hold together."""

from collections.abc import Sequence

from ocflogic.logic.formula import Formula
from ocflogic.solvers.sat.oracle import Oracle


def minimal_conflict(given: Formula, constraints: Sequence[Formula]) -> list[int] | None:
    """The positions of constraints that rule `given` out, none of which is needless.

    The result is `None` if all of them together do not rule it out.
    """
    oracle = Oracle()
    oracle.solver.add_clause([oracle.literal(given)])
    positions = {oracle.guard(constraint): at for at, constraint in enumerate(constraints)}
    if oracle.solve(positions):
        return None
    return sorted(positions[guard] for guard in oracle.minimal_core([], oracle.core()))
