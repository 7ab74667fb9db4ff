"""The answers to a script's queries, for people and as JSON."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

from ocflogic.logic.formula import Formula
from ocflogic.ranking.queries.worlds import World, world_text
from ocflogic.support.errors import Undecided
from ocflogic.support.report import Report
from ocflogic.syntax.printing import preview, word
from ocflogic.syntax.statements import Statement
from ocflogic.text import abbreviated, counted, printable, rank_text, shorten

_LONGEST = 2000


class Reply(NamedTuple):
    """A query's statement and its value, which is an `Undecided` if time ran out."""

    statement: Statement
    value: Any

    def data(self) -> dict[str, Any]:
        """The answer with everything in full, ready for JSON."""
        return {"query": self.statement.text, "value": _plain(self.value)}

    def value_text(self) -> str:
        """The value for people. Only answers that are a single number are never shortened."""
        value = self.value
        if isinstance(value, Undecided):
            return "undecided"
        if isinstance(value, bool):
            return "yes" if value else "no"
        if isinstance(value, int | float):
            return rank_text(value)
        if isinstance(value, Formula):
            return preview(value, _LONGEST)
        if isinstance(value, dict):
            settings = [f"{word(name)} = {_choices(values)}" for name, values in value.items()]
            return shorten(", ".join(settings), _LONGEST)
        return str(value)

    def __str__(self) -> str:
        query, value = printable(shorten(self.statement.text, 200)), self.value_text()
        if isinstance(self.value, Report) or "\n" in value:
            return query + ":" + f"\n{value}".replace("\n", "\n  ")
        return f"{query}: {value}"


class Listing(Report):
    """Worlds with their ranks, one on each line."""

    def __init__(self, rows: list[tuple[World, int]], limit: int) -> None:
        self._rows, self._cut_off = rows[:limit], len(rows) > limit

    def lines(self) -> Iterator[str]:
        yield from (f"{abbreviated(rank)}: {world_text(w, _LONGEST)}" for w, rank in self._rows)
        if self._cut_off:
            yield f"(cut off after {counted(len(self._rows), 'world')})"
        elif not self._rows:
            yield "(no world is known)"

    def data(self) -> dict[str, Any]:
        worlds = [{"world": world, "rank": rank} for world, rank in self._rows]
        return {"worlds": worlds, "cut_off": self._cut_off}


def _choices(values: tuple[Any, ...]) -> str:
    if len(values) == 1:
        return word(values[0])
    return "{" + shorten(", ".join(map(word, values[:40]))) + "}"


def _plain(value: Any) -> Any:
    if isinstance(value, int | str) or value is None:
        return value
    if isinstance(value, float) and math.isinf(value):
        return rank_text(value)
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, Undecided):
        return "undecided"
    if hasattr(value, "data"):
        return _plain(value.data())
    return list(map(_plain, value)) if isinstance(value, list | tuple) else str(value)
