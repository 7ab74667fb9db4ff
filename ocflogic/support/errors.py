"""The errors that input can cause."""

from collections.abc import Iterable
from typing import Self

from ocflogic.text import columns, printable, shorten

_EXCERPT = 60


class OcfError(Exception):
    """Bad input. `cause` says what is wrong; `file`, `line` and `column` say where, if known.

    Examples:
        >>> print(OcfError("undeclared name 'b'").at("a or b", 5, "birds.ocf"))
        birds.ocf, line 1, column 6: undeclared name 'b'
          a or b
               ^
    """

    def __init__(self, cause: str) -> None:
        super().__init__(cause)
        self.cause = cause
        self.file: str | None = None
        self.line: int | None = None
        self.column: int | None = None
        self._excerpt = ""

    def at(self, text: str, offset: int, file: str | None = None) -> Self:
        """Point at a character of `text`, unless the error points somewhere already.

        Examples:
            >>> error = OcfError("unexpected 'b'").at("var a\\nrank a b", 13)
            >>> error.line, error.column
            (2, 8)
        """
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
        """Name the file, unless the error names one already.

        Examples:
            >>> print(OcfError("it is empty").in_file("birds.cl"))
            birds.cl: it is empty
        """
        self.file = self.file or file
        return self

    def __str__(self) -> str:
        place = [self.file] if self.file else []
        if self.line is not None:
            place += [f"line {self.line}", f"column {self.column}"]
        message = f"{', '.join(place)}: {self.cause}" if place else self.cause
        return printable(message) + self._excerpt


class Undecided(OcfError):
    """Time ran out before the answer was found. It is neither yes nor no.

    Examples:
        >>> from ocflogic import Ranking, time_limit
        >>> with time_limit(0):
        ...     Ranking.uniform(["a"]).rank("a")
        Traceback (most recent call last):
        ocflogic.support.errors.Undecided: undecided: the time limit ran out
    """


class TooLarge(OcfError):
    """The input, or the answer to it, is past a stated limit.

    Examples:
        >>> from ocflogic import Signature
        >>> Signature({"n": range(10**9)})
        Traceback (most recent call last):
        ocflogic.support.errors.TooLarge: 'n' has more than 100,000 values, which is the limit
    """


def unknown(what: str, word: object, choices: Iterable[str]) -> str:
    """Word the cause for a name that is not among `choices`, with the one it may be a slip for.

    Examples:
        >>> unknown("undeclared name", "brid", ["bird", "flies"])
        "undeclared name 'brid'; did you mean 'bird'? (choices: bird, flies)"
        >>> unknown("undeclared name", "fish", ["bird", "flies"])
        "undeclared name 'fish' (choices: bird, flies)"
    """
    text = shorten(str(word))
    names = list(choices)
    cause = f"{what} '{text}'"
    if (meant := _meant(text, names)) is not None:
        cause += f"; did you mean '{shorten(meant)}'?"
    if 0 < len(names) <= 12 and names != [meant]:
        cause += f" (choices: {', '.join(map(shorten, names))})"
    return cause


def _meant(text: str, names: list[str]) -> str | None:
    """The name that differs from `text` only by case, a slip or two, or a missing end."""
    import difflib

    if text.lstrip("-").isdigit():  # one number is no misspelling of another
        return None
    # Comparing spellings is slow, so a huge signature is cut down to names that start alike.
    alike = names if len(names) <= 2000 else [n for n in names if n[:2] == text[:2]][:2000]
    by_case = {shorten(name).casefold(): name for name in alike}
    typed = text.casefold()
    allowed = 0 if len(typed) < 2 else 1 + len(typed) // 6
    for name in difflib.get_close_matches(typed, by_case, 8, 0.5):
        if _slips(typed, name) <= allowed:
            return by_case[name]
    longer = (name for key, name in by_case.items() if len(typed) > 2 and key.startswith(typed))
    return next(longer, None)


def _slips(typed: str, name: str) -> int:
    """How many letters are missing, extra, wrong, or swapped with their neighbour."""
    older: list[int] = []
    row = list(range(len(name) + 1))
    for i, letter in enumerate(typed, 1):
        new = [i]
        for j, wanted in enumerate(name, 1):
            new.append(min(row[j] + 1, new[j - 1] + 1, row[j - 1] + (letter != wanted)))
            if i > 1 and j > 1 and (typed[i - 2], letter) == (wanted, name[j - 2]):
                new[j] = min(new[j], older[j - 2] + 1)
        older, row = row, new
    return row[-1]
