"""Many-valued variables as bits, for solvers and BDDs: a value's code is its position in binary."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from typing import TypeVar

from ocflogic.logic.formula import Algebra
from ocflogic.logic.variable import Variable

T = TypeVar("T")


def bit_count(variable: Variable) -> int:
    """How many bits the codes of a variable need."""
    return (len(variable.values) - 1).bit_length()


def decode(bits: Iterable[bool]) -> int:
    """The code that bits spell, the highest first."""
    code = 0
    for bit in bits:
        code = 2 * code + bit
    return code


def code_among(codes: Sequence[int], bits: Sequence[T], algebra: Algebra[T]) -> T:
    """The condition that `bits`, the highest first, spell one of the sorted `codes`."""
    negate, conjoin = algebra.negate, algebra.conjoin

    def branch(first: int, last: int, base: int, depth: int) -> list[T]:
        """Conditions that together select codes[first:last] among those from `base` on."""
        width = 1 << (len(bits) - depth)
        if last - first == width:
            return []
        middle = bisect_left(codes, base + width // 2, first, last)
        halves = (
            (negate(bits[depth]), first, middle, base),
            (bits[depth], middle, last, base + width // 2),
        )
        cases = [[bit, *branch(a, b, start, depth + 1)] for bit, a, b, start in halves if a < b]
        if len(cases) == 1:
            return cases[0]
        return [negate(conjoin([negate(conjoin(case)) for case in cases]))]

    return conjoin(branch(0, len(codes), 0, 0))
