"""Formulas that compare: two integer expressions, or the values of two variables."""

import operator
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar, cast

from ocflogic.logic.algebra import Algebra
from ocflogic.logic.arithmetic import Arithmetic, Linear
from ocflogic.logic.expression import Expression, Operand, added, as_expression, product
from ocflogic.logic.formula import (
    FALSE,
    LINEAR,
    SAME,
    TRUE,
    Defined,
    Formula,
    Truth,
    atom,
    intern_formula,
    negation,
)
from ocflogic.logic.frozen import assign
from ocflogic.logic.variable import Variable, value_text
from ocflogic.support.errors import OcfError
from ocflogic.text import shorten

T = TypeVar("T")

SIGNS: Mapping[str, Callable[[int, int], bool]] = {
    "=": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


class Comparison(Defined):
    """`left sign right`. Its `args` are the formulas that the two sides count.

    `linear` is the same constraint in normal form, or its negation if the sign is `!=`.
    """

    __slots__ = ("left", "linear", "right", "sign")
    left: Expression
    sign: str
    right: Expression
    linear: Linear

    def __init__(self, left: Expression, sign: str, right: Expression) -> None:
        direction = -1 if sign[0] == ">" else 1
        coefficients: dict[Variable, int] = {}
        weights: dict[Formula, int] = {}
        bound = -1 if sign in ("<", ">") else 0
        for factor, leaf in (*left.leaves(direction), *right.leaves(-direction)):
            if leaf is None:
                bound -= factor
            elif isinstance(leaf, Variable):
                coefficients[leaf] = coefficients.get(leaf, 0) + factor
            else:
                weights[leaf] = weights.get(leaf, 0) + factor
        super().__init__(LINEAR, coefficients, weights)
        remaining = tuple(item for item in coefficients.items() if item[1])
        assign(
            self, "linear", Linear(remaining, tuple(weights.values()), bound, sign in ("=", "!="))
        )
        assign(self, "left", left)
        assign(self, "sign", sign)
        assign(self, "right", right)

    def meaning(self, algebra: Algebra[T], parts: Sequence[T], memo: dict[Formula, T]) -> T:
        linear = self.linear
        if isinstance(algebra, Truth):
            total = sum(factor * v.integers[algebra.world[v]] for v, factor in linear.coefficients)
            total += sum(w for w, holds in zip(linear.weights, parts, strict=True) if holds)
            result = cast(T, total == linear.bound if linear.exact else total <= linear.bound)
        else:
            result = _arithmetic(algebra).holds(linear, parts)
        return algebra.negate(result) if self.sign == "!=" else result

    def substituted(self, parts: Sequence[Formula], fixed: Mapping[Variable, int]) -> Formula:
        changes: dict[Variable | Formula, Operand] = dict(zip(self.args, parts, strict=True))
        changes.update({v: v.integers[fixed[v]] if v in fixed else v for v in self.scope})
        left, right = (side.replaced(changes.__getitem__) for side in (self.left, self.right))
        return comparison(left, self.sign, right)

    def allowed_positions(self) -> frozenset[int] | None:
        if self.args or len(self.scope) != 1 or not self.linear.coefficients:
            return None
        allowed = self.linear.allowed_positions()
        everything = range(len(self.scope[0].values))
        return frozenset(everything) - allowed if self.sign == "!=" else allowed

    def _recipe(self) -> tuple[Callable[..., Formula], tuple[object, ...]]:
        position = {arg: index for index, arg in enumerate(self.args)}
        return _unpacked, (_packed(self.left, position), self.sign, _packed(self.right, position))


class Same(Defined):
    """The two variables of its scope, which are not both integer, have values spelled alike."""

    __slots__ = ()

    @property
    def pairs(self) -> list[tuple[int, int]]:
        """The positions of the values that the two have in common."""
        left, right = (variable.value_set.positions for variable in self.scope)
        return [(i, right[text]) for text, i in left.items() if text in right]

    def meaning(self, algebra: Algebra[T], parts: Sequence[T], memo: dict[Formula, T]) -> T:
        left, right = self.scope
        if isinstance(algebra, Truth):
            text = value_text(left.values[algebra.world[left]])
            return cast(T, right.position(text) == algebra.world[right])
        return _arithmetic(algebra).paired(left, right, self.pairs)

    def substituted(self, parts: Sequence[Formula], fixed: Mapping[Variable, int]) -> Formula:
        for one, other in (self.scope, self.scope[::-1]):
            if one in fixed:
                position = other.position(value_text(one.values[fixed[one]]))
                return FALSE if position is None else atom(other, [position])
        return self

    def _recipe(self) -> tuple[Callable[..., Formula], tuple[object, ...]]:
        return same, self.scope


def comparison(left: Operand, sign: str, right: Operand) -> Formula:
    """The formula `left sign right`, where the sign is one of `SIGNS`."""
    if isinstance(left, int) and isinstance(right, int):
        return TRUE if SIGNS[sign](left, right) else FALSE
    one, other = _side(left), _side(right)
    if len(one.summands) == len(other.summands) == 1:
        (a, first), (b, second) = one.summands[0], other.summands[0]
        if first is None and second is None:
            return TRUE if SIGNS[sign](a, b) else FALSE
        if second is None and a == 1 and isinstance(first, Variable) and sign in ("=", "!="):
            position = first.position(value_text(b))
            equal = FALSE if position is None else atom(first, [position])
            return equal if sign == "=" else negation(equal)
    return intern_formula((LINEAR, one, sign, other), Comparison(one, sign, other))


def same(left: Variable, right: Variable, sign: str = "=") -> Formula:
    """Two variables have the same value, or with the sign `!=` they have not."""
    if left.is_integer and right.is_integer:
        return comparison(left, sign, right)
    if left.value_set.positions.keys().isdisjoint(right.value_set.positions.keys()):
        names = f"'{shorten(left.name)}' and '{shorten(right.name)}'"
        raise OcfError(f"{names} have no value in common, so they cannot be compared")
    equal = (
        TRUE if left is right else intern_formula((SAME, left, right), Same(SAME, (left, right)))
    )
    return equal if sign == "=" else negation(equal)


def _side(operand: Operand) -> Expression:
    """One side of a comparison, with every formula inside a `sum(…)`, as text must have it."""
    expression = as_expression(operand)
    if not expression.has_loose_formula():
        return expression
    summands = (product(c, 1 if item is None else item) for c, item in expression.summands)
    return as_expression(added(summands, is_listed=True))


def _arithmetic(algebra: Algebra[T]) -> Arithmetic[T]:
    return getattr(algebra, "arithmetic", None) or Arithmetic(algebra)


def _packed(item: Any, position: Mapping[Formula, int]) -> Any:
    """An expression with a number in the place of each formula."""
    if isinstance(item, Expression):
        return item._replace(summands=tuple((c, _packed(i, position)) for c, i in item.summands))
    return position[item] if isinstance(item, Formula) else item


def _unpacked(left: Expression, sign: str, right: Expression, *args: Formula) -> Formula:
    def unpack(item: Any) -> Any:
        if isinstance(item, Expression):
            return item._replace(summands=tuple((c, unpack(i)) for c, i in item.summands))
        return args[item] if isinstance(item, int) else item

    return comparison(unpack(left), sign, unpack(right))
