"""Linear integer expressions, kept as they were written."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple, TypeAlias

from ocflogic.logic.formula import FALSE, TRUE, Formula
from ocflogic.logic.variable import Variable
from ocflogic.support import limits
from ocflogic.support.errors import OcfError, TooLarge
from ocflogic.support.integers import within_limit
from ocflogic.text import shorten

# Deeper brackets are multiplied out, so that a walk over an expression may recurse.
_DEEPEST = 16

# What a coefficient multiplies. `None` stands for 1, and a formula for 1 where it holds.
Leaf: TypeAlias = Variable | Formula | None
Summand: TypeAlias = "tuple[int, Leaf | Expression]"


class Expression(NamedTuple):
    """Summands that are joined by + and −, or listed in `sum(…)`."""

    summands: tuple[Summand, ...]
    is_listed: bool = False
    depth: int = 1
    length: int = 1  # the number of leaves

    def leaves(self, factor: int = 1) -> Iterator[tuple[int, Leaf]]:
        """The summands with all brackets multiplied out."""
        for coefficient, item in self.summands:
            if isinstance(item, Expression):
                yield from item.leaves(factor * coefficient)
            else:
                yield factor * coefficient, item

    def has_loose_formula(self) -> bool:
        """Whether a formula is counted outside of any `sum(…)`."""
        return not self.is_listed and any(
            item.has_loose_formula() if isinstance(item, Expression) else isinstance(item, Formula)
            for _, item in self.summands
        )

    def replaced(self, change: Callable[[Variable | Formula], "Operand"]) -> "Operand":
        """The expression with something else for each variable and formula."""

        def operand(item: "Leaf | Expression") -> Operand:
            if isinstance(item, Expression):
                return item.replaced(change)
            return 1 if item is None else change(item)

        return added([product(c, operand(item)) for c, item in self.summands], self.is_listed)


Operand: TypeAlias = int | Variable | Formula | Expression


def as_summand(operand: Operand) -> Summand:
    """An operand as a coefficient and what that multiplies."""
    if isinstance(operand, int):
        return operand, None
    if isinstance(operand, Expression):
        alone = len(operand.summands) == 1 and not operand.is_listed
        return operand.summands[0] if alone else (1, operand)
    if operand is TRUE or operand is FALSE:
        return int(operand is TRUE), None
    if isinstance(operand, Variable) and not operand.is_integer:
        raise OcfError(
            f"'{shorten(operand.name)}' has values that are no integers, so it has no order and "
            "no arithmetic; use =, != or 'in'"
        )
    return 1, operand


def as_expression(operand: Operand) -> Expression:
    """An operand as summands that are joined by + and −."""
    if isinstance(operand, Expression) and not operand.is_listed:
        return operand
    return _expression((as_summand(operand),), False)


def added(operands: Iterable[Operand], is_listed: bool = False) -> Operand:
    """The sum of some operands, which is an integer if they all are."""
    summands = tuple(map(as_summand, operands))
    if all(item is None for _, item in summands):
        return within_limit(sum(coefficient for coefficient, _ in summands))
    if len(summands) == 1 and not is_listed and summands[0][0] == 1:
        only = summands[0][1]
        assert only is not None
        return only
    return _expression(summands, is_listed)


def product(left: Operand, right: Operand) -> Operand:
    """The product of two operands, of which one must be an integer."""
    (a, one), (b, other) = as_summand(left), as_summand(right)
    if one is not None and other is not None:
        raise OcfError("a product of two variables is not linear; one factor must be a number")
    coefficient, item = within_limit(a * b), other if one is None else one
    return coefficient if item is None else _expression(((coefficient, item),), False)


def _expression(summands: tuple[Summand, ...], is_listed: bool) -> Expression:
    inner = [item for _, item in summands if isinstance(item, Expression)]
    depth = 1 + max([item.depth for item in inner], default=0)
    length = len(summands) - len(inner) + sum([item.length for item in inner])
    if length > limits.WORDS:
        raise TooLarge(f"a term has more than {limits.WORDS:,} summands, the limit")
    expression = Expression(summands, is_listed, depth, length)
    if depth <= _DEEPEST:
        return expression
    leaves = tuple((within_limit(coefficient), leaf) for coefficient, leaf in expression.leaves())
    flat = Expression(leaves, True, 1, length)
    return flat if is_listed else Expression(((1, flat),), False, 2, length)
