"""Giving some variables of a formula fixed values."""

from collections.abc import Mapping, Sequence

from ocflogic.logic.formula import FALSE, TRUE, Formula, atom, conjunction, interpret, negation
from ocflogic.logic.variable import Variable


class Substitution:
    """Call it on a formula. Values are positions in the domains; `memo` has all parts so far."""

    def __init__(self, values: Mapping[Variable, int]) -> None:
        self._values = values
        self.memo: dict[Formula, Formula] = {}

    def __call__(self, formula: Formula) -> Formula:
        return interpret(formula, self, self.memo)

    def atom(self, variable: Variable, indices: frozenset[int]) -> Formula:
        if variable in self._values:
            return TRUE if self._values[variable] in indices else FALSE
        return atom(variable, indices)

    def negate(self, formula: Formula) -> Formula:
        return negation(formula)

    def conjoin(self, formulas: Sequence[Formula]) -> Formula:
        return conjunction(formulas)
