"""The order in which to eliminate variables.

Eliminating a variable makes one array over it and its neighbours, and leaves these neighbours
connected to each other. The order decides how large the arrays get, and finding the best is hard.
A greedy choice does well: take the variable that adds the fewest new connections ("min-fill").
"""

import math
import random
from collections.abc import Iterable, Sequence
from heapq import heapify, heappop, heappush
from typing import NamedTuple

from ocflogic.support.deadline import check_deadline

_HUB = 48  # a variable with more neighbours is not worth a closer look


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

    Attempt 0 is quick. Later ones weigh connections by the sizes of the domains, and add noise.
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
    noise = random.Random(attempt).random if attempt > 1 else None

    def fill_of(variable: int) -> int:
        """Twice the weight of the connections that eliminating it would add."""
        around = neighbours[variable]
        if len(around) < 2 or len(around) > _HUB:
            return 0 if len(around) < 2 else len(around) << 100
        if not attempt:
            return sum([len(around - neighbours[other]) for other in around]) - len(around)
        return sum(
            [sizes[x] * (sum(map(size_of, around - neighbours[x])) - sizes[x]) for x in around]
        )

    fills = {x: fill_of(x) for x in (range(len(sizes)) if among is None else among)}
    queue = [(float(fill), len(neighbours[x]), x, fill) for x, fill in fills.items()]
    heapify(queue)
    steps, cells = [], 0
    while queue:
        _, _, variable, fill = heappop(queue)
        if fills.get(variable) != fill:
            continue
        del fills[variable]
        around = neighbours[variable]
        steps.append((variable, around))
        cells += sizes[variable] * math.prod(map(size_of, around))
        if cells > most_cells:
            return None
        changed = set(around)
        for other in around:
            theirs = neighbours[other]
            theirs.discard(variable)
            if len(around) > 1:
                if fill and attempt and len(theirs) <= _HUB and len(around - theirs) > 1:
                    changed |= theirs
                theirs |= around
                theirs.discard(other)
        if fill:
            check_deadline()
        for other in changed:
            if (old := fills.get(other)) is None:
                continue
            theirs = neighbours[other]
            if fill or attempt or not 3 < len(theirs) < _HUB:
                new = fill_of(other)
            else:  # With no connection added, it only loses those that the variable lacked.
                new = max(0, old - 2 * len(theirs - around))
            if new != old:
                fills[other] = new
                heappush(
                    queue, (new * (1 + 0.3 * noise()) if noise else new, len(theirs), other, new)
                )
    return Order(steps, cells)
