"""A drawing of a network's graph, in rows."""

import graphlib
from collections.abc import Mapping, Sequence

from ocflogic.support.errors import TooLarge
from ocflogic.support.figures import Drawing
from ocflogic.support.layered_graph import Box, draw
from ocflogic.text import printable, shorten

_MOST_VARIABLES = 300


def network_drawing(parents: Mapping[str, Sequence[str]]) -> Drawing:
    """Each variable in a box, below its parents."""
    if len(parents) > _MOST_VARIABLES:
        raise TooLarge(f"a drawing shows {_MOST_VARIABLES} variables at most")
    names = list(graphlib.TopologicalSorter(parents).static_order())
    numbers = {name: number for number, name in enumerate(names)}
    children: list[list[int]] = [[] for _ in names]
    depths: list[int] = []
    for number, name in enumerate(names):
        depths.append(max((depths[numbers[parent]] + 1 for parent in parents[name]), default=0))
        for parent in parents[name]:
            children[numbers[parent]].append(number)
    for number, below in enumerate(children):
        if below and not parents[names[number]]:  # as near to its first effect as can be
            depths[number] = min(depths[child] for child in below) - 1
    lowest = max(depths, default=0)
    boxes = [
        Box(lowest - depth, [printable(shorten(name, 24))], below)
        for name, depth, below in zip(names, depths, children, strict=True)
    ]
    return draw(boxes, arrows=True)
