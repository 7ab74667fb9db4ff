"""Checking the real numbers that configure tasks and agents."""

import math
from numbers import Real

from ocflogic.errors import OcfError
from ocflogic.text import shorten


def finite(value: object, what: str) -> float:
    """`value` as a finite float."""
    if isinstance(value, bool) or not isinstance(value, Real) or not math.isfinite(value):
        raise OcfError(f"{what} must be a finite number, not {shorten(repr(value))}")
    return float(value)


def fraction(value: object, what: str) -> float:
    """`value` as a float from 0 to 1."""
    number = finite(value, what)
    if not 0 <= number <= 1:
        raise OcfError(f"{what} must be between 0 and 1, not {number:g}")
    return number
