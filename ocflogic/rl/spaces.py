"""Reading variables straight from Gymnasium's spaces, and names from its environments."""

from collections.abc import Callable, Iterator, Mapping, Sequence, Sized
from typing import Any, NamedTuple

import gymnasium
import numpy as np
from gymnasium import spaces

from ocflogic.rl.vocabulary import State
from ocflogic.support import limits
from ocflogic.support.errors import OcfError, TooLarge
from ocflogic.text import shorten

_DECODE = "give the task variables= and decode=, or features="


class Coordinate(NamedTuple):
    """One number of an observation, with its bounds."""

    name: str
    low: Any
    high: Any
    is_integer: bool

    def values(self) -> range:
        """All that the number can be."""
        if not self.is_integer:
            raise OcfError(
                "observations in this Box space are not discrete; give the task bins=, or "
                "variables= and decode=, or features="
            )
        if self.high - self.low >= limits.DOMAIN_SIZE:
            raise TooLarge(
                f"'{shorten(self.name)}' has more than {limits.DOMAIN_SIZE:,} values, which is "
                f"the limit; give the task bins=, or variables= and decode="
            )
        return range(self.low, self.high + 1)


def coordinates(space: spaces.Space[Any]) -> list[Coordinate]:
    """The numbers of an observation. A `Dict` names them by its keys; others are `x0`, `x1`..."""
    found = list(_coordinates(space, ""))
    return [part._replace(name=part.name or f"x{at}") for at, part in enumerate(found)]


def _coordinates(space: spaces.Space[Any], name: str) -> Iterator[Coordinate]:
    def inner(key: object) -> str:
        return f"{name}_{key}" if name else str(key)

    if isinstance(space, spaces.Dict):
        for key, part in space.items():
            yield from _coordinates(part, inner(key))
    elif isinstance(space, spaces.Tuple):
        for at, part in enumerate(space):
            yield from _coordinates(part, name and inner(at))
    else:
        lows, highs, is_integer = _bounds(space)
        for at, (low, high) in enumerate(zip(lows, highs, strict=True)):
            yield Coordinate(inner(at) if name and len(lows) > 1 else name, low, high, is_integer)


def _bounds(space: spaces.Space[Any]) -> tuple[list[Any], list[Any], bool]:
    if isinstance(space, spaces.Discrete | spaces.MultiDiscrete):
        sizes = np.ravel(space.n if isinstance(space, spaces.Discrete) else space.nvec).tolist()
        starts = np.ravel(space.start).tolist()
        return starts, [start + size - 1 for start, size in zip(starts, sizes, strict=True)], True
    if isinstance(space, spaces.MultiBinary):
        count = int(np.prod(space.shape))
        return [0] * count, [1] * count, True
    if isinstance(space, spaces.Box):
        return space.low.ravel().tolist(), space.high.ravel().tolist(), space.low.dtype.kind != "f"
    raise OcfError(f"observations in a {type(space).__name__} space are not discrete; {_DECODE}")


def position_reader(space: spaces.Space[Any]) -> Callable[[Any], State]:
    """A function from an observation to the position of each of its numbers in its range."""
    ranges = [part.values() for part in coordinates(space)]
    tables = {values: {value: at for at, value in enumerate(values)} for values in set(ranges)}
    positions = [tables[values] for values in ranges]
    numbers_in, position = number_reader(space), dict.__getitem__

    def read(seen: Any) -> State:
        try:
            if len(numbers := numbers_in(seen)) == len(positions):
                return State(map(position, positions, numbers))
        except (LookupError, TypeError, ValueError):
            pass
        raise outside(seen, space)

    return read


def outside(seen: object, space: spaces.Space[Any]) -> OcfError:
    """The error for an observation that cannot be read."""
    return OcfError(
        f"the observation {shorten(repr(seen))} is outside the space {shorten(repr(space))}"
    )


def number_reader(space: spaces.Space[Any]) -> Callable[[Any], Sequence[Any]]:
    """A function from an observation to its numbers, in the order of `coordinates`."""
    if isinstance(space, spaces.Discrete):
        return lambda seen: (int(seen),)
    if not isinstance(space, spaces.Tuple | spaces.Dict):
        return lambda seen: np.ravel(seen).tolist()
    if isinstance(space, spaces.Tuple) and all(isinstance(p, spaces.Discrete) for p in space):
        return lambda seen: tuple(map(int, seen))
    parts = space.items() if isinstance(space, spaces.Dict) else enumerate(space)
    readers = {key: number_reader(part) for key, part in parts}
    return lambda seen: [number for key, read in readers.items() for number in read(seen[key])]


def default_variables(env: gymnasium.Env[Any, Any]) -> dict[str, Any]:
    """The environment's own `variables` if they fit its space, or else one for each number."""
    parts = coordinates(env.observation_space)
    numbered = {part.name: part.values() for part in parts}
    if len(numbered) < len(parts):
        raise OcfError(f"two parts of the observation would have the same name; {_DECODE}")
    named = _inherited(env, "variables", _keeps_observations)
    if isinstance(named, Mapping):
        if isinstance(env.observation_space, spaces.Dict) and named.keys() == numbered.keys():
            named = {key: named[key] for key in numbered}  # A `Dict` may have sorted its keys.
        domains = [(False, True) if domain is bool else domain for domain in named.values()]
        if [isinstance(d, Sized) and len(d) for d in domains] == list(map(len, numbered.values())):
            return dict(named)
    return numbered


def default_action_names(env: gymnasium.Env[Any, Any]) -> Any:
    """The environment's own `action_names`, if they are sure to hold for the outermost wrapper."""
    return _inherited(env, "action_names", _keeps_actions)


_Wrapper = gymnasium.Wrapper[Any, Any, Any, Any]


def _inherited(env: Any, attribute: str, passes: Callable[[_Wrapper], bool]) -> Any:
    while (found := getattr(env, attribute, None)) is None:
        if not isinstance(env, gymnasium.Wrapper) or not passes(env):
            break
        env = env.env
    return found


def _keeps_observations(wrapper: _Wrapper) -> bool:
    same_space = wrapper.observation_space == wrapper.env.observation_space
    return same_space and not isinstance(wrapper, gymnasium.ObservationWrapper)


def _keeps_actions(wrapper: _Wrapper) -> bool:
    # Nothing tells what a `step` written elsewhere passes on, and a wrong name is worse than none.
    known = type(wrapper).step.__module__.partition(".")[0] in ("gymnasium", "ocflogic")
    same_space = wrapper.action_space == wrapper.env.action_space
    return known and same_space and not isinstance(wrapper, gymnasium.ActionWrapper)
