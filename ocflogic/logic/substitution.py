"""Simplifying formulas by what is known of some variables' values."""

from collections.abc import Callable, Mapping, Set

from ocflogic.logic.formula import (
    AND,
    ATOM,
    FALSE,
    IFF,
    IMPLIES,
    NOT,
    OR,
    TRUE,
    Formula,
    Kind,
    Relation,
    conjunction,
    disjunction,
    equivalence,
    fold,
    implication,
    negation,
)
from ocflogic.logic.variable import Variable

_REBUILD: dict[Kind, Callable[[list[Formula]], Formula]] = {
    NOT: lambda parts: negation(*parts),
    AND: conjunction,
    OR: disjunction,
    IMPLIES: lambda parts: implication(*parts),
    IFF: lambda parts: equivalence(*parts),
}


class Substitution:
    """Call it on a formula to replace the atoms that `allowed` decides by true or false.

    `allowed` holds positions in the domains, and `memo` all the parts seen so far.
    """

    def __init__(self, allowed: Mapping[Variable, Set[int]]) -> None:
        self._allowed = allowed
        self.memo: dict[Formula, Formula] = {}

    def __call__(self, formula: Formula) -> Formula:
        return fold(formula, self._combine, self.memo)

    def _combine(self, node: Formula, parts: list[Formula]) -> Formula:
        if isinstance(node, Relation):
            untouched = self._allowed.keys().isdisjoint(node.variables)
            return node if untouched else self(node.spelled_out)
        if node.kind is not ATOM:
            return _REBUILD[node.kind](parts)
        allowed = self._allowed.get(node.variable)
        if allowed is None:
            return node
        if allowed <= node.indices:
            return TRUE
        return FALSE if node.indices.isdisjoint(allowed) else node
