"""Users' own operators: functions on rankings, and `Operator`s on the primitives."""

import inspect
from collections.abc import Callable
from typing import TYPE_CHECKING, cast

from ocflogic.engines.protocol import Engine
from ocflogic.logic.conditional import Conditional
from ocflogic.logic.formula import Formula
from ocflogic.support.errors import OcfError
from ocflogic.support.integers import as_integer, natural_number
from ocflogic.text import shorten

if TYPE_CHECKING:
    from ocflogic.ranking.core import Ranking


def function_name(function: Callable[..., object]) -> str:
    """What the history and reports call a function."""
    return shorten(str(getattr(function, "__name__", type(function).__name__)))


def takes_strength(function: Callable[..., object]) -> bool:
    """Whether a function has a parameter of that name."""
    try:
        return "strength" in inspect.signature(function).parameters
    except ValueError:  # some that are written in C have no signature
        return False


def bound(
    function: "Callable[..., Ranking]", strength: int
) -> "Callable[[Ranking, Formula | Conditional], Ranking]":
    """A user's function with the strength filled in, and its result checked."""
    name = function_name(function)
    options = {"strength": strength} if takes_strength(function) else {}
    if strength != 1 and not options:
        raise OcfError(f"the operator '{name}' has no parameter 'strength'; leave that at 1")

    def change(before: "Ranking", query: Formula | Conditional) -> "Ranking":
        after = function(before, query, **options)
        if not isinstance(after, type(before)) or after.signature != before.signature:
            raise OcfError(
                f"the operator '{name}' must return a Ranking over the variables that it was given"
            )
        return after

    return change


def watched(engine: Engine) -> Engine:
    """An engine that checks what the primitives take for granted, since a slip would go unseen."""
    return cast("Engine", _Watched(engine))


class _Watched:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    def __getattr__(self, name: str) -> object:
        return getattr(self._engine, name)

    def include(self, worlds: Formula, rank: int) -> bool:
        if self._engine.least(_formula(worlds)) is not None:
            raise OcfError("include takes only worlds that are not known yet")
        return self._engine.include(worlds, _integer(rank))

    def shift(self, worlds: Formula, amount: int) -> None:
        self._engine.shift(_formula(worlds), _integer(amount))

    shift_level = shift

    def scale(self, factor: int) -> None:
        self._engine.scale(natural_number(factor, "a factor", 1))


def _formula(value: object) -> Formula:
    if not isinstance(value, Formula):
        raise OcfError(f"the primitives take formulas, not a value of type {type(value).__name__}")
    return value


def _integer(value: object) -> int:
    if (number := as_integer(value)) is None:
        raise OcfError(f"a rank or a shift must be a whole number, not {shorten(repr(value))}")
    return number
