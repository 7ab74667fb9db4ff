"""Checking the integers that users give."""

import operator
from typing import Any

from ocflogic.support import limits
from ocflogic.support.errors import OcfError, TooLarge
from ocflogic.text import abbreviated, shorten

_BITS = int(limits.DIGITS * 3.3219)  # what fits into that many digits


def read_integer(digits: str) -> int:
    """The value of decimal digits with an optional sign, past Python's own limit on their count."""
    if len(digits) < 600:
        return int(digits)
    if len(digits.lstrip("-")) > limits.DIGITS:
        raise _too_long()
    from decimal import Decimal

    return int(Decimal(digits))


def within_limit(number: int) -> int:
    """Pass on an integer that is short enough to be printed and read again."""
    if number.bit_length() > _BITS and abs(number) >= 10**limits.DIGITS:
        raise _too_long()
    return number


def as_integer(value: Any) -> int | None:
    """`value` as a Python integer, if it is an integer of any library and no truth value."""
    try:
        return None if isinstance(value, bool) else operator.index(value)
    except TypeError:
        return None


def natural_number(value: object, what: str, least: int = 0) -> int:
    """`value` as a Python integer of at least `least`."""
    if type(value) is not int:
        if (number := as_integer(value)) is None:
            raise OcfError(f"{what} must be a whole number, not {shorten(repr(value))}")
        value = number
    if value < least:
        bound = f"be at least {least}" if least else "not be negative"
        raise OcfError(f"{what} must {bound}, but is {abbreviated(value)}")
    return within_limit(value)


def _too_long() -> TooLarge:
    return TooLarge(f"a number has more than {limits.DIGITS:,} digits, which is the limit")
