"""The errors that input can cause."""

from collections.abc import Iterable
from typing import Self

from ocflogic.text import columns, printable, shorten

_EXCERPT = 60


class OcfError(Exception):
    """Bad input. `cause` says what is wrong; `file`, `line` and `column` say where, if known."""

    def __init__(self, cause: str) -> None:
        super().__init__(cause)
        self.cause = cause
        self.file: str | None = None
        self.line: int | None = None
        self.column: int | None = None
        self._excerpt = ""

    def at(self, text: str, offset: int, file: str | None = None) -> Self:
        """Point at a character of `text`, unless the error points somewhere already."""
        if self.line is None and self.file is None:
            start = text.rfind("\n", 0, offset) + 1
            self.line = text.count("\n", 0, offset) + 1
            self.column = offset - start + 1
            before = text[max(start, offset - _EXCERPT) : offset]
            after = text[offset : offset + _EXCERPT].partition("\n")[0]
            before, after = (printable(part.replace("\t", " ")) for part in (before, after))
            self._excerpt = f"\n  {before}{after}\n  {' ' * columns(before)}^"
        return self.in_file(file)

    def in_file(self, file: str | None) -> Self:
        """Name the file, unless the error names one already."""
        self.file = self.file or file
        return self

    def __str__(self) -> str:
        place = [self.file] if self.file else []
        if self.line is not None:
            place += [f"line {self.line}", f"column {self.column}"]
        message = f"{', '.join(place)}: {self.cause}" if place else self.cause
        return printable(message) + self._excerpt


class Undecided(OcfError):
    """Time ran out before the answer was found. It is neither yes nor no."""


class TooLarge(OcfError):
    """The input, or the answer to it, is past a stated limit."""


def unknown(what: str, word: object, choices: Iterable[str]) -> str:
    """Word the cause for a name that is not among `choices`, with the nearest one."""
    import difflib

    text = shorten(str(word))
    names = list(choices)
    cause = f"{what} '{text}'"
    # Comparing spellings is slow, so a huge signature is cut down to names that start alike.
    alike = names if len(names) <= 2000 else [n for n in names if n[:2] == text[:2]][:2000]
    by_case = {shorten(name).casefold(): name for name in alike}
    for nearest in difflib.get_close_matches(text.casefold(), by_case, 1, 0.0):
        cause += f"; did you mean '{shorten(by_case[nearest])}'?"
    if 1 < len(names) <= 12:
        cause += f" (choices: {', '.join(map(shorten, names))})"
    return cause
