"""Simplifying formulas by what is known of some variables' values."""

from collections.abc import Mapping, Set

from ocflogic.logic.formula import (
    ATOM,
    FALSE,
    TRUE,
    Defined,
    Formula,
    Relation,
    as_literal,
    fold,
    rebuilt,
)
from ocflogic.logic.variable import Variable


class Substitution:
    """Call it on a formula to replace the atoms that `allowed` decides by true or false.

    `allowed` holds positions in the domains, and `memo` all the parts seen so far. In a comparison,
    a variable with one value left is replaced by that value.
    """

    def __init__(self, allowed: Mapping[Variable, Set[int]]) -> None:
        self._allowed = allowed
        self.memo: dict[Formula, Formula] = {}

    def __call__(self, formula: Formula) -> Formula:
        return fold(formula, self._combine, self.memo)

    def _combine(self, node: Formula, parts: list[Formula]) -> Formula:
        if node.kind is ATOM:
            return self._decided(node, node.variable, node.indices)
        if not isinstance(node, Defined) or self._allowed.keys().isdisjoint(node.scope):
            return rebuilt(node, parts)
        if isinstance(node, Relation):
            return self(node.spelled_out)
        fixed = {v: min(left) for v in node.scope if len(left := self._allowed.get(v, ())) == 1}
        node = node.substituted(parts, fixed)
        literal = as_literal(node)
        return node if literal is None else self._decided(node, *literal)

    def _decided(self, literal: Formula, variable: Variable, indices: frozenset[int]) -> Formula:
        allowed = self._allowed.get(variable)
        if allowed is None:
            return literal
        if allowed <= indices:
            return TRUE
        return FALSE if indices.isdisjoint(allowed) else literal
