"""Checking the real numbers that configure tasks and agents."""

from numbers import Real

from ocflogic.support.errors import OcfError
from ocflogic.text import shorten

LARGEST = 1e150  # Sums and products of two such numbers are still finite.


def finite(value: object, what: str) -> float:
    """`value` as a finite float."""
    if isinstance(value, bool) or not isinstance(value, Real):
        raise OcfError(f"{what} must be a number, not {shorten(repr(value))}")
    if value < -LARGEST or not value <= LARGEST:
        raise OcfError(f"{what} must be a finite number, of size {LARGEST:g} at most")
    return float(value)


def fraction(value: object, what: str) -> float:
    """`value` as a float from 0 to 1."""
    number = finite(value, what)
    if not 0 <= number <= 1:
        raise OcfError(f"{what} must be between 0 and 1, not {number:g}")
    return number
