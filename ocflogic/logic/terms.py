"""Building comparisons, sums and quantified formulas in Python."""

from collections.abc import Iterable
from typing import NoReturn

from ocflogic.logic.comparison import comparison, same
from ocflogic.logic.expression import Expression, Operand, added, as_expression, product
from ocflogic.logic.formula import TRUE, Formula, atom, checked_formula, conjunction, disjunction
from ocflogic.logic.frozen import Frozen, assign
from ocflogic.logic.services import services
from ocflogic.logic.variable import Value, Variable, checked_value
from ocflogic.logic.weights import as_weights
from ocflogic.support.errors import OcfError
from ocflogic.support.integers import as_integer
from ocflogic.text import shorten


class Term(Frozen):
    """A many-valued variable, or a linear sum. Comparing it gives a `Formula`.

    Get one from `Signature.term` or `total`. Any variable can be compared with a value or another
    variable by `==` and `!=`. Integer terms also have `+`, `-`, `*` with a number, and an order.

    Raises:
        OcfError: Two variables are multiplied, or a variable with text values is used as a number.

    Examples:
        >>> from ocflogic import Signature
        >>> signature = Signature({"age": range(121), "limit": range(99), "pet": ["cat", "dog"]})
        >>> age, limit, pet = map(signature.term, signature)
        >>> print((age + 5 >= 2 * limit) & (pet != "cat"))
        age + 5 >= 2 * limit and pet != cat
    """

    __slots__ = ("_operand",)
    _operand: Operand
    __array_ufunc__ = None  # so that a numpy integer on the left leaves the operation to the term

    def __init__(self, operand: Operand) -> None:
        assign(self, "_operand", operand)

    def among(self, values: Iterable[Value]) -> Formula:
        """The formula that says that the term has one of these values.

        Raises:
            OcfError: The term is a variable that lacks one of the values.

        Examples:
            >>> from ocflogic import Signature
            >>> Signature({"day": range(1, 8)}).term("day").among([6, 7])
            Formula('day in {6, 7}')
        """
        if isinstance(values, str) or not isinstance(values, Iterable):
            raise OcfError("among() takes a list of values")
        if isinstance(variable := self._operand, Variable):
            return atom(variable, map(variable.index, values))
        return disjunction(self == value for value in values)

    def weights(self, where: Formula = TRUE) -> dict[Formula, int]:
        """Weights for `Ranking.from_weights`, by which a world of `where` pays the term's value.

        Raises:
            OcfError: The term can be negative.

        Examples:
            >>> from ocflogic import Ranking, Signature
            >>> signature = Signature({"a": range(50), "b": range(50)})
            >>> a, b = map(signature.term, "ab")
            >>> Ranking.from_weights(signature, (3 * a + 5 * b).weights(), [a + 2 * b >= 9]).offset
            23
        """
        return as_weights(self._operand, checked_formula(where))

    def __add__(self, other: "Term | Formula | int") -> "Term":
        return self._plus(_operand(other))

    def __radd__(self, other: int) -> "Term":
        number = _operand(other)
        return self if number == 0 else Term(number) + self  # Python's `sum` starts from 0

    def __sub__(self, other: "Term | Formula | int") -> "Term":
        return self._plus(product(-1, _operand(other)))

    def __rsub__(self, other: int) -> "Term":
        return Term(_operand(other)) - self

    def __mul__(self, factor: int) -> "Term":
        return Term(product(self._operand, _operand(factor)))

    __rmul__ = __mul__

    def __neg__(self) -> "Term":
        return self * -1

    def __eq__(self, other: "Term | Formula | Value") -> Formula:  # type: ignore[override]
        return self._equality("=", other)

    def __ne__(self, other: "Term | Formula | Value") -> Formula:  # type: ignore[override]
        return self._equality("!=", other)

    def __lt__(self, other: "Term | Formula | int") -> Formula:
        return comparison(self._operand, "<", _operand(other))

    def __le__(self, other: "Term | Formula | int") -> Formula:
        return comparison(self._operand, "<=", _operand(other))

    def __gt__(self, other: "Term | Formula | int") -> Formula:
        return comparison(self._operand, ">", _operand(other))

    def __ge__(self, other: "Term | Formula | int") -> Formula:
        return comparison(self._operand, ">=", _operand(other))

    def __bool__(self) -> NoReturn:
        raise OcfError("a term is neither true nor false; compare it to get a formula")

    def __reduce__(self) -> tuple[type["Term"], tuple[Operand]]:
        return Term, (self._operand,)

    def __repr__(self) -> str:
        if isinstance(self._operand, Variable):
            return f"Term({self._operand.name!r})"
        return f"Term({services.expression_preview(as_expression(self._operand))!r})"

    def _plus(self, other: Operand) -> "Term":
        left, last = as_expression(self._operand), as_expression(product(1, other))
        if isinstance(self._operand, int) or last.depth > left.depth:
            summands = [product(c, 1 if item is None else item) for c, item in left.summands]
            return Term(added([*summands, other]))
        # Without another look at the earlier summands, so that Python's `sum` stays quick.
        return Term(
            Expression(left.summands + last.summands, False, left.depth, left.length + last.length)
        )

    def _equality(self, sign: str, other: object) -> Formula:
        variable = self._operand
        if isinstance(variable, Variable):
            if not isinstance(other, Term | Formula):
                equal = atom(variable, [variable.index(checked_value(variable.name, other))])
                return equal if sign == "=" else ~equal
            if isinstance(other, Term) and isinstance(other._operand, Variable):
                return same(variable, other._operand, sign)
        return comparison(variable, sign, _operand(other))


def total(summands: Iterable[Term | Formula | int]) -> Term:
    """The sum of terms, integers and formulas. A formula counts 1 where it holds.

    This is the language's `sum(…)`. Python's own `sum` works too, if there is a summand.

    Examples:
        >>> from ocflogic import Signature
        >>> signature = Signature({("on", range(3)): bool})
        >>> total(signature.atom("on", i) for i in range(3)) <= 1
        Formula('sum(on(0), on(1), on(2)) <= 1')
    """
    return Term(added(map(_operand, _several(summands, "total")), is_listed=True))


def forall(formulas: Iterable[Formula]) -> Formula:
    """The formula that holds where all of these do.

    Examples:
        >>> from ocflogic import Signature
        >>> signature = Signature({("on", range(3)): bool})
        >>> forall(signature.atom("on", i) for i in range(3))
        Formula('on(0) and on(1) and on(2)')
    """
    return conjunction(map(checked_formula, _several(formulas, "forall")))


def exists(formulas: Iterable[Formula]) -> Formula:
    """The formula that holds where any of these does.

    Examples:
        >>> from ocflogic import Signature
        >>> signature = Signature({("on", range(3)): bool})
        >>> exists(signature.atom("on", i) for i in range(3))
        Formula('on(0) or on(1) or on(2)')
    """
    return disjunction(map(checked_formula, _several(formulas, "exists")))


def _several(values: object, function: str) -> Iterable[object]:
    if isinstance(values, str) or not isinstance(values, Iterable):
        raise OcfError(f"{function}() takes a list or a generator")
    return values


def _operand(value: object) -> Operand:
    if isinstance(value, Term):
        return value._operand
    if isinstance(value, Formula):
        return value
    if (number := as_integer(value)) is None:
        raise OcfError(
            f"a term is made of integers, terms and formulas, not {shorten(repr(value))}"
        )
    return number
