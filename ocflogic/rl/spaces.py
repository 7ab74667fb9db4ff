"""Reading variables straight from Gymnasium's discrete spaces."""

from collections.abc import Callable
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces

from ocflogic.errors import OcfError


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
    starts = [values.start for values in value_ranges(space)]
    if isinstance(space, spaces.Tuple | spaces.Dict):
        parts = dict(space.items() if isinstance(space, spaces.Dict) else enumerate(space))
        flat = all(isinstance(part, spaces.Discrete) for part in parts.values())
        if flat and not any(starts) and isinstance(space, spaces.Tuple):
            return lambda seen: tuple(map(int, seen))
        readers = {key: position_reader(part) for key, part in parts.items()}
        return lambda seen: tuple(n for key, read in readers.items() for n in read(seen[key]))
    if isinstance(space, spaces.Discrete):
        return lambda seen: (int(seen) - starts[0],)
    offsets = np.array(starts)
    return lambda seen: tuple((np.ravel(seen) - offsets).tolist())


def default_variables(env: gymnasium.Env[Any, Any]) -> dict[str, Any]:
    """The environment's own `variables` if they fit its space, or else `x0`, `x1` and so on."""
    ranges = value_ranges(env.observation_space)
    if env.has_wrapper_attr("variables"):
        named = env.get_wrapper_attr("variables")
        if isinstance(named, dict) and list(map(len, named.values())) == list(map(len, ranges)):
            return named
    space = env.observation_space
    if isinstance(space, spaces.Dict) and len(space) == len(ranges):
        return dict(zip(space, ranges, strict=True))
    return {f"x{position}": values for position, values in enumerate(ranges)}
