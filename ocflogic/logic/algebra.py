"""What gives formulas a meaning, and the connectives that every such meaning has."""

from collections.abc import Iterable, Sequence
from typing import Protocol, TypeVar

from ocflogic.logic.variable import Variable

T = TypeVar("T")


class Algebra(Protocol[T]):
    """Truth values, arrays, BDDs or a solver's literals.

    These three methods are enough for every kind of formula. An algebra that has a better way
    with comparisons also has an attribute `arithmetic`, a subclass of `Arithmetic`.
    """

    def atom(self, variable: Variable, indices: frozenset[int], /) -> T: ...
    def negate(self, value: T, /) -> T: ...
    def conjoin(self, values: Sequence[T], /) -> T: ...


def disjoin(algebra: Algebra[T], values: Iterable[T]) -> T:
    """Any of the values."""
    return algebra.negate(algebra.conjoin([algebra.negate(value) for value in values]))


def differ(algebra: Algebra[T], left: T, right: T) -> T:
    """One value but not the other."""
    negate, conjoin = algebra.negate, algebra.conjoin
    only_left, only_right = conjoin([left, negate(right)]), conjoin([right, negate(left)])
    return negate(conjoin([negate(only_left), negate(only_right)]))
