"""Reading variables straight from Gymnasium's discrete spaces."""

from collections.abc import Callable, Sequence, Sized
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces

from ocflogic.support.errors import OcfError
from ocflogic.text import shorten


def value_ranges(space: spaces.Space[Any]) -> list[range]:
    """The values of each number in an observation."""
    if isinstance(space, spaces.Discrete | spaces.MultiDiscrete):
        sizes = space.n if isinstance(space, spaces.Discrete) else space.nvec
        bounds = zip(np.ravel(space.start).tolist(), np.ravel(sizes).tolist(), strict=True)
        return [range(start, start + size) for start, size in bounds]
    if isinstance(space, spaces.MultiBinary):
        return [range(2)] * int(np.prod(space.shape))
    if isinstance(space, spaces.Tuple | spaces.Dict):
        parts = space.values() if isinstance(space, spaces.Dict) else space.spaces
        return [values for part in parts for values in value_ranges(part)]
    raise OcfError(
        f"observations in a {type(space).__name__} space are not discrete; "
        "give the task variables= and decode=, or features="
    )


def position_reader(space: spaces.Space[Any]) -> Callable[[Any], tuple[int, ...]]:
    """A function from an observation to the position of each of its numbers in its range."""
    positions = [{value: at for at, value in enumerate(values)} for values in value_ranges(space)]
    numbers_in, position = _number_reader(space), dict.__getitem__

    def read(seen: Any) -> tuple[int, ...]:
        try:
            if len(numbers := numbers_in(seen)) == len(positions):
                return tuple(map(position, positions, numbers))
        except (LookupError, TypeError, ValueError):
            pass
        raise OcfError(
            f"the observation {shorten(repr(seen))} is outside the space {shorten(repr(space))}"
        )

    return read


def _number_reader(space: spaces.Space[Any]) -> Callable[[Any], Sequence[int]]:
    if isinstance(space, spaces.Discrete):
        return lambda seen: (int(seen),)
    if not isinstance(space, spaces.Tuple | spaces.Dict):
        return lambda seen: np.ravel(seen).tolist()
    if isinstance(space, spaces.Tuple) and all(isinstance(p, spaces.Discrete) for p in space):
        return lambda seen: tuple(map(int, seen))
    parts = space.items() if isinstance(space, spaces.Dict) else enumerate(space)
    readers = {key: _number_reader(part) for key, part in parts}
    return lambda seen: [number for key, read in readers.items() for number in read(seen[key])]


def default_variables(env: gymnasium.Env[Any, Any]) -> dict[str, Any]:
    """The environment's own `variables` if they fit its space, or else `x0`, `x1` and so on."""
    space = env.observation_space
    ranges = value_ranges(space)
    keys = list(space) if isinstance(space, spaces.Dict) and len(space) == len(ranges) else None
    named = env.get_wrapper_attr("variables") if env.has_wrapper_attr("variables") else None
    if isinstance(named, dict):
        if keys and named.keys() == set(keys):  # A `Dict` may have sorted its keys.
            named = {key: named[key] for key in keys}
        domains = [(False, True) if domain is bool else domain for domain in named.values()]
        if [isinstance(d, Sized) and len(d) for d in domains] == list(map(len, ranges)):
            return named
    return dict(zip(keys or [f"x{at}" for at in range(len(ranges))], ranges, strict=True))
