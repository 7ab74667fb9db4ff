"""Turning numbers and users' words into text that is safe to show."""

import math
import unicodedata

_PLAIN_BITS = 2000  # Python may refuse str() of an integer from 640 digits on.


def integer_text(number: int) -> str:
    """All the digits of an integer of any size."""
    if number.bit_length() <= _PLAIN_BITS:
        return str(number)
    from decimal import Decimal

    return str(Decimal(number))


def rank_text(rank: int | float, infinity: str = "inf") -> str:
    """A rank, degree or count in full."""
    if isinstance(rank, int):
        return integer_text(rank)
    return infinity if rank > 0 else f"-{infinity}"


def abbreviated(rank: int | float, infinity: str = "inf") -> str:
    """A rank or count for displays: the middle of a very long one is left out."""
    if not isinstance(rank, int) or rank.bit_length() <= 80:
        return rank_text(rank, infinity)
    size = abs(rank)
    dropped = int(math.log10(size)) - 8
    head = str(size // 10**dropped)
    sign = "-" if rank < 0 else ""
    return f"{sign}{head[:6]}...{size % 10**6:06} ({len(head) + dropped} digits)"


def counted(number: int, noun: str) -> str:
    """'1 world', '2 worlds'."""
    return f"{abbreviated(number)} {noun}{'' if number == 1 else 's'}"


def shorten(text: str, length: int = 80) -> str:
    """Cut text down to `length` characters."""
    return text if len(text) <= length else text[: length - 3] + "..."


def printable(text: str) -> str:
    """Escape what a terminal would obey instead of showing, line ends included."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def columns(text: str) -> int:
    """How many terminal columns printable text takes."""
    if text.isascii():
        return len(text)
    spacing = (c for c in text if unicodedata.category(c) not in ("Mn", "Me"))
    return sum(2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in spacing)


def csv_cell(text: str) -> str:
    """Keep a spreadsheet from reading text as a formula."""
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
