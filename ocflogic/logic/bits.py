"""Many-valued variables as bits, for solvers and BDDs: a value's code is its position in binary."""

from collections.abc import Iterable, Sequence
from typing import TypeVar

from ocflogic.logic.algebra import Algebra, disjoin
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


def code_among(
    codes: Iterable[int], bits: Sequence[T], algebra: Algebra[T], size: int | None = None
) -> T:
    """The condition that `bits`, the highest first, spell one of `codes`.

    If `size` is given, codes from there on never occur, and the condition may say anything of them.
    """
    cells = bytearray(size or 1 << len(bits))
    for code in codes:
        cells[code] = 1
    return algebra.conjoin(_selecting(bytes(cells), bits, algebra, {}))


def _selecting(
    cells: bytes, bits: Sequence[T], algebra: Algebra[T], done: dict[tuple[bytes, int], T]
) -> list[T]:
    """Conditions on `bits` that together select the cells that hold a 1."""
    if 0 not in cells:
        return []
    bit, rest, half = bits[0], bits[1:], 1 << (len(bits) - 1)
    low, high = cells[:half], cells[half:]
    if low.startswith(high):
        return _selecting(low, rest, algebra, done)
    if 1 not in high:
        return [algebra.negate(bit), *_selecting(low, rest, algebra, done)]
    if 1 not in low:
        return [bit, *_selecting(high, rest, algebra, done)]
    if (cells, half) not in done:
        clear = algebra.conjoin([algebra.negate(bit), *_selecting(low, rest, algebra, done)])
        filled = algebra.conjoin([bit, *_selecting(high, rest, algebra, done)])
        done[cells, half] = disjoin(algebra, [clear, filled])
    return [done[cells, half]]
