"""Answers that Python gives as plain lists, in a form that prints and turns into JSON."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ocflogic.engines.protocol import Rank
from ocflogic.logic.conditional import Conditional
from ocflogic.logic.formula import Formula
from ocflogic.ranking.queries.worlds import World, world_text
from ocflogic.support.report import Report
from ocflogic.syntax.printing import preview, word
from ocflogic.text import abbreviated, counted, shorten

LONGEST = 20_000  # characters of one formula or world
_WIDTH = 96
_SHOWN = 200
# After a comma that is not between indices, and before a connective.
_BREAK = re.compile(r"(?<=,) (?![^() ]*(?:, [^() ]*){0,8}\))| (?=and |or |xor |-> |<-> )")


def wrapped(text: str, indent: str = "") -> Iterator[str]:
    """A long formula or world as several lines, of which all but the first are indented."""
    first, *pieces = _BREAK.split(text)
    line = first
    for piece in pieces:
        if len(line) + 1 + len(piece) > _WIDTH:
            yield line
            line = indent + piece
        else:
            line += " " + piece
    yield line


class Listing(Report):
    """Worlds with their ranks."""

    def __init__(self, rows: list[tuple[World, int]], limit: int) -> None:
        self._rows, self._cut_off = rows[:limit], len(rows) > limit

    def lines(self) -> Iterator[str]:
        for world, rank in self._rows:
            label = f"{abbreviated(rank)}: "
            yield from wrapped(label + world_text(world, LONGEST), " " * len(label))
        if self._cut_off:
            yield f"(cut off after {counted(len(self._rows), 'world')})"
        elif not self._rows:
            yield "(no world is known)"

    def data(self) -> dict[str, Any]:
        worlds = [{"world": world, "rank": rank} for world, rank in self._rows]
        return {"worlds": worlds, "cut_off": self._cut_off}


class Formulas(Report):
    """Numbered formulas."""

    def __init__(self, formulas: Sequence[Formula]) -> None:
        self._formulas = formulas

    def lines(self) -> Iterator[str]:
        for number, formula in enumerate(self._formulas[:_SHOWN]):
            yield from wrapped(f"{number}: {preview(formula, LONGEST)}", "   ")
        yield from _more(len(self._formulas))

    def data(self) -> list[str]:
        return list(map(str, self._formulas))


class Vectors(Report):
    """Vectors of impacts."""

    def __init__(self, vectors: Sequence[tuple[Rank, ...]], limit: int) -> None:
        self._vectors, self._cut_off = vectors[:limit], len(vectors) > limit

    def lines(self) -> Iterator[str]:
        for vector in self._vectors:
            yield from wrapped(shorten(", ".join(map(abbreviated, vector)), LONGEST), "  ")
        if self._cut_off:
            yield f"(cut off after {counted(len(self._vectors), 'vector')})"

    def data(self) -> dict[str, Any]:
        return {"impacts": list(map(list, self._vectors)), "cut_off": self._cut_off}


class Parents(Report):
    """The parents of each variable of a network."""

    def __init__(self, parents: Mapping[str, Sequence[str]]) -> None:
        self._parents = parents

    def lines(self) -> Iterator[str]:
        for name, parents in list(self._parents.items())[:_SHOWN]:
            yield word(name) + f" given {', '.join(map(word, parents))}" * bool(parents)
        yield from _more(len(self._parents))

    def data(self) -> dict[str, list[str]]:
        return {name: list(parents) for name, parents in self._parents.items()}


class Parts(Report):
    """The variables, rules and facts of each part of a belief base."""

    def __init__(
        self, parts: Sequence[tuple[list[str], Sequence[Conditional], Sequence[Formula]]]
    ) -> None:
        self._parts = parts

    def lines(self) -> Iterator[str]:
        for names, rules, facts in self._parts[:_SHOWN]:
            size = counted(len(rules), "rule") + f" and {counted(len(facts), 'fact')}" * bool(facts)
            yield f"{size} over {shorten(', '.join(map(word, names)), 200)}"
        yield from _more(len(self._parts))

    def data(self) -> list[dict[str, list[str]]]:
        return [
            {"variables": names, "rules": list(map(str, rules)), "facts": list(map(str, facts))}
            for names, rules, facts in self._parts
        ]


def _more(count: int) -> list[str]:
    return [f"... {count - _SHOWN} more"] * (count > _SHOWN)
