"""Turning real numbers into variables whose values number the bins from 0."""

import math
from bisect import bisect_right
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from itertools import pairwise
from typing import Any, TypeAlias

import numpy as np
from gymnasium import spaces

from ocflogic.logic.signature import Signature
from ocflogic.rl.checks import finite
from ocflogic.rl.spaces import Coordinate, coordinates, number_reader, outside
from ocflogic.rl.vocabulary import State, in_order
from ocflogic.support import limits
from ocflogic.support.errors import OcfError, TooLarge
from ocflogic.support.integers import as_integer, natural_number
from ocflogic.text import counted, shorten

Bins: TypeAlias = int | Mapping[str, int | Iterable[float]]

_ROUNDING = 1e-6  # A space keeps its bounds in 32 bits, so an edge on a bound may seem outside.
_WIDEST = 1e30  # Environments write "no bound" as the largest 32-bit float.


class Binning:
    """The variables that `bins` make of a space, or of the numbers that `decode` returns."""

    def __init__(
        self, bins: Bins, space: spaces.Space[Any], decode: Callable[[Any], object] | None
    ) -> None:
        if not isinstance(bins, Mapping) and (decode or as_integer(bins) is None):
            raise OcfError('bins= takes names with edges, such as {"x": [-0.8, 0.8], "v": [0]}')
        self._space = space
        self._numbers_in: Callable[[Any], Sequence[Any]]
        if decode and isinstance(bins, Mapping):
            names = list(bins)
            parts = [Coordinate(name, -math.inf, math.inf, False) for name in names]
            self._numbers_in = lambda seen: in_order(decode(seen), names)
        else:
            parts, self._numbers_in = coordinates(space), number_reader(space)
        if not isinstance(bins, Mapping):
            bins = {part.name: bins for part in parts if not part.is_integer}
        parts = _named(parts, bins)
        self.edges = tuple(_edges(p, bins[p.name]) if p.name in bins else None for p in parts)
        domains = {
            part.name: part.values() if edges is None else range(len(edges) + 1)
            for part, edges in zip(parts, self.edges, strict=True)
        }
        self.variables = Signature(domains).variables
        # An integer without bins has an edge at each of its values but the first.
        self._cuts: list[Sequence[float]] = [
            part.values()[1:] if edges is None else edges
            for part, edges in zip(parts, self.edges, strict=True)
        ]

    def __call__(self, seen: object) -> State:
        try:
            numbers = self._numbers_in(seen)
            if len(numbers) == len(self._cuts) and not any(map(math.isnan, numbers)):
                return State(map(bisect_right, self._cuts, numbers))
        except (LookupError, TypeError, ValueError) as error:
            raise outside(seen, self._space) from error
        raise outside(seen, self._space)


def _named(parts: list[Coordinate], bins: Mapping[str, object]) -> list[Coordinate]:
    """Bins go by the space's own names if they use only those, and otherwise in order."""
    real = [part.name for part in parts if not part.is_integer]
    if {part.name for part in parts} >= bins.keys() >= set(real) and bins:
        return parts
    names = shorten(", ".join(part.name for part in parts))
    if len(bins) != len(parts):
        raise OcfError(
            f"bins= has edges for {counted(len(bins), 'number')}, but an observation has "
            f"{len(parts)} ({names}); give edges for each, in order, or [] to ignore one"
        )
    keys = {part.name for at, part in enumerate(parts) if part.name != f"x{at}"}
    if any(name != part.name and name in keys for name, part in zip(bins, parts, strict=True)):
        raise OcfError(f"bins= uses only some of the observation's names, which are {names}")
    return [part._replace(name=name) for part, name in zip(parts, bins, strict=True)]


def _edges(part: Coordinate, given: object) -> tuple[float, ...]:
    name = shorten(str(part.name))
    if as_integer(given) is not None:
        count = natural_number(given, f"the number of bins of '{name}'", 1)
        if count > limits.DOMAIN_SIZE:
            raise TooLarge(f"'{name}' has more than {limits.DOMAIN_SIZE:,} bins, the limit")
        if part.high - part.low > _WIDEST:
            raise OcfError(f"'{name}' has no bounds to divide evenly; give a list of edges")
        return tuple(np.linspace(part.low, part.high, count + 1)[1:-1].tolist())
    if not isinstance(given, Iterable) or isinstance(given, str | Mapping | Set):
        raise OcfError(f"give the bins of '{name}' as a list of edges, or as their number")
    edges = tuple(finite(edge, f"an edge of '{name}'") for edge in given)
    if any(left >= right for left, right in pairwise(edges)):
        raise OcfError(f"the edges of '{name}' must increase")
    for edge in edges:
        if not part.low - abs(edge) * _ROUNDING <= edge <= part.high + abs(edge) * _ROUNDING:
            raise OcfError(
                f"the edge {edge:g} of '{name}' is outside the space, in which that number runs "
                f"from {part.low:g} to {part.high:g}"
            )
    return edges
