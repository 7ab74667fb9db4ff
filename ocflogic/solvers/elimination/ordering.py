"""The order in which to eliminate variables.

Eliminating a variable makes one array over it and its neighbours, and leaves these neighbours
connected to each other. The order decides how large the arrays get, and finding the best is hard.
A greedy choice does well: take the variable that adds the fewest new connections ("min-fill").
A connection weighs the product of its variables' domain sizes. Each variable's *fill*, the weight
that eliminating it would add, is computed once and then corrected as connections come and go.
"""

import math
import random
from collections.abc import Iterable, Sequence
from heapq import heappop, heappush
from typing import NamedTuple

from ocflogic.support.deadline import check_deadline

_HUB = 48  # no array has more axes, so beyond that many neighbours only their number counts


class Order(NamedTuple):
    """Each variable with the neighbours that it has when its turn comes, and the cells in all."""

    steps: list[tuple[int, set[int]]]
    cells: int


def elimination_order(
    sizes: Sequence[int],
    scopes: Iterable[Sequence[int]],
    most_cells: float,
    attempt: int = 0,
    among: Iterable[int] | None = None,
) -> Order | None:
    """An order for all variables, or for those `among`; `None` if it passes `most_cells`.

    Attempts after the first add noise to the choices.
    """
    size_of = sizes.__getitem__
    neighbours: list[set[int]] = [set() for _ in sizes]
    for scope in scopes:
        if len(scope) > 2 and math.prod(map(size_of, scope)) > most_cells:
            return None
        for variable in scope:
            neighbours[variable].update(scope)
    for variable, around in enumerate(neighbours):
        around.discard(variable)
    # Each connection belongs to the array of whichever of its ends goes first.
    if among is None and sum(map(len, neighbours)) > 2 * len(sizes) * math.log2(most_cells + 1):
        return None
    noise = random.Random(attempt).random
    widths = [sum(map(size_of, around)) for around in neighbours]
    fills = [0] * len(sizes)
    for variable, around in enumerate(neighbours):
        if len(around) > 1:
            if len(around) > _HUB:
                check_deadline()
            width, twice = widths[variable], 0
            for x in around:
                twice += sizes[x] * (width - sizes[x] - sum(map(size_of, around & neighbours[x])))
            fills[variable] = twice // 2

    waiting: dict[int, tuple[float, int, int]] = {}
    queue: list[tuple[float, int, int]] = []
    has_fills = True

    def rate(variables: Iterable[int]) -> None:
        for x in variables:
            degree = len(neighbours[x])
            fill = fills[x] if has_fills and degree <= _HUB else math.inf
            waiting[x] = entry = fill * (1 + 0.3 * noise()) if attempt else fill, degree, x
            heappush(queue, entry)

    rate(range(len(sizes)) if among is None else among)
    steps, cells = [], 0
    while waiting:
        fill, _, variable = entry = heappop(queue)
        if waiting.get(variable) is not entry:
            continue
        del waiting[variable]
        around, size = neighbours[variable], sizes[variable]
        steps.append((variable, around))
        cells += size * math.prod(map(size_of, around))
        if cells > most_cells:
            return None
        changed = around
        if fill == math.inf:
            has_fills = False
            check_deadline()
            for other in around:
                neighbours[other] |= around
                neighbours[other].discard(other)
        elif fill:
            check_deadline()
            changed = around | _connect(around, neighbours, sizes, widths, fills)
        for other in around:
            # It no longer lacks the connections from this variable to its other neighbours.
            neighbours[other].discard(variable)
            widths[other] -= size
            fills[other] -= size * (widths[other] - widths[variable] + sizes[other])
        rate(waiting.keys() & changed)
    return Order(steps, cells)


def _connect(
    clique: set[int],
    neighbours: list[set[int]],
    sizes: Sequence[int],
    widths: list[int],
    fills: list[int],
) -> set[int]:
    """Add the connections that a clique lacks. The result has those whose fill has fallen.

    A variable's width is the sum of its neighbours' sizes.
    """
    relieved: set[int] = set()
    for a in clique:
        of_a, size_a = neighbours[a], sizes[a]
        for b in clique - of_a:
            if b != a:
                of_b, size_b = neighbours[b], sizes[b]
                common, weight, shared = of_a & of_b, size_a * size_b, 0
                for x in common:
                    fills[x] -= weight
                    shared += sizes[x]
                relieved |= common
                fills[a] += size_b * (widths[a] - shared)
                fills[b] += size_a * (widths[b] - shared)
                widths[a] += size_b
                widths[b] += size_a
                of_a.add(b)
                of_b.add(a)
    return relieved
