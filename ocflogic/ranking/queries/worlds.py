"""Listing worlds."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, TypeAlias

from ocflogic.engines.protocol import Engine
from ocflogic.logic.formula import TRUE, Formula
from ocflogic.logic.signature import world_count
from ocflogic.logic.variable import Value, Variable
from ocflogic.support import limits
from ocflogic.support.errors import TooLarge
from ocflogic.support.iterators import GuardedIterator
from ocflogic.syntax.printing import word
from ocflogic.text import abbreviated, shorten

World: TypeAlias = dict[str, Value]

_ROW_COST = 10  # an empty world takes the memory of so many values


class Worlds(Iterator[tuple[World, int]]):
    """A lazy iterator of worlds with their ranks. It refuses to be made a list that cannot fit."""

    def __init__(
        self,
        ranks: Engine,
        formula: Formula,
        variables: Sequence[Variable],
        count: Callable[[], int],
        relative: bool = False,
    ) -> None:
        self._variables = variables
        self._rows = GuardedIterator(ranks.ascending(formula, variables), "worlds")
        self._given = 0
        self._count = count
        self._usual = next(ranks.ascending(TRUE, variables), None) if relative else None

    def __next__(self) -> tuple[World, int]:
        row = next(self._rows)
        self._given += 1
        if self._usual is None:
            return named(self._variables, row[0]), row[1]
        settings = zip(self._variables, row[0], self._usual[0], strict=True)
        return {v.name: v.values[i] for v, i, usual in settings if i != usual}, row[1]

    def __length_hint__(self) -> Any:
        """`list`, `tuple` and `sorted` ask this before they start."""
        if not _fits(world_count(self._variables), self._variables):
            check_listable(self._count() - self._given, self._variables)
        return NotImplemented


def _fits(count: int, variables: Sequence[Variable]) -> bool:
    return count * (len(variables) + _ROW_COST) <= limits.LISTED_VALUES


def check_listable(count: int, variables: Sequence[Variable]) -> None:
    """Refuse to hold so many worlds in memory."""
    if not _fits(count, variables):
        raise TooLarge(
            f"{abbreviated(count)} worlds are too many to list; take the first few, "
            "narrow the formula, or list them over fewer variables"
        )


def named(variables: Sequence[Variable], positions: Sequence[int]) -> World:
    """A world as users see it."""
    return {v.name: v.values[i] for v, i in zip(variables, positions, strict=True)}


def world_text(world: Mapping[str, Value], length: int = 200) -> str:
    """A world as a formula, cut off if it is long."""
    literals = [
        ("" if value else "not ") + word(name)
        if isinstance(value, bool)
        else f"{word(name)} = {word(value)}"
        for name, value in list(world.items())[:length]
    ]
    return shorten(", ".join(literals), length) or "true"
