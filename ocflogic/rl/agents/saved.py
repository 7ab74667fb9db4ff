"""Checking the pieces of a saved agent. A `ValueError` is reported as a damaged file."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from ocflogic.features.index import as_observation
from ocflogic.logic.variable import Variable
from ocflogic.rl.checks import finite
from ocflogic.rl.vocabulary import State


def fields_of(memory: Mapping[str, object]) -> Mapping[str, Any]:
    """Saved data, to be unpacked freely: whatever has the wrong shape counts as damage."""
    return memory


def saved_bins(bins: Any) -> tuple[tuple[float, ...] | None, ...] | None:
    """The edges of each variable that has bins, or `None` for a task without any."""
    if bins is None:
        return None
    return tuple(None if e is None else tuple(saved_numbers(e, len(e))) for e in bins)


def saved_position(position: Any, count: int) -> int:
    """A position among `count` things."""
    if type(position) is not int or not 0 <= position < count:
        raise ValueError(position)
    return position


def saved_positions(positions: Iterable[Any], count: int) -> tuple[int, ...]:
    """Distinct positions among `count` things."""
    checked = tuple(saved_position(position, count) for position in positions)
    if len(set(checked)) < len(checked):
        raise ValueError(checked)
    return checked


def saved_state(items: Sequence[Any], variables: Sequence[Variable] | None) -> State:
    """A state over these variables, or a set of features."""
    if variables is None:
        as_observation(items)
        return State(items)
    pairs = zip(items, variables, strict=True)
    return State(saved_position(item, len(variable.values)) for item, variable in pairs)


def saved_numbers(numbers: Sequence[Any], count: int) -> list[float]:
    """Exactly `count` real numbers."""
    if len(numbers) != count:
        raise ValueError(numbers)
    return [finite(number, "a saved value") for number in numbers]
