"""Cardinality constraints."""

import pycard

from ocflogic.solvers.sat.oracle import Oracle


class Counter:
    """Counts the false ones among some literals, with python-sat's incremental totalizer.

    Its class `ITotalizer` takes over Ctrl-C and does not hand it back, so this calls the C module.
    """

    def __init__(self, oracle: Oracle, wanted: tuple[int, ...]) -> None:
        self.wanted = wanted
        self._oracle = oracle
        broken = [-literal for literal in wanted]
        self._tree, clauses, self._exceeds, oracle.size = pycard.itot_new(broken, 1, oracle.size, 0)
        oracle.solver.append_formula(clauses)

    def at_most(self, most: int) -> int:
        """A literal that allows only so many to be false."""
        if most >= len(self._exceeds):
            oracle = self._oracle
            clauses, self._exceeds, oracle.size = pycard.itot_inc(self._tree, most, oracle.size, 0)
            oracle.solver.append_formula(clauses)
        return -int(self._exceeds[most])

    def __del__(self) -> None:
        if hasattr(self, "_tree"):
            pycard.itot_del(self._tree)
