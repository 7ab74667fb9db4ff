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
    noise = random.Random(attempt).random

    def score(variable: int) -> float:
        around = neighbours[variable]
        if len(around) < 2 or len(around) > _HUB:
            return 0 if len(around) < 2 else 1e30 * len(around)
        if not attempt:
            fill = sum([len(around - neighbours[other]) for other in around]) - len(around)
            return fill and fill + math.log(math.prod(map(size_of, around))) / 64
        fill = sum(
            [sizes[x] * (sum(map(size_of, around - neighbours[x])) - sizes[x]) for x in around]
        )
        return fill * (1 + 0.3 * noise() * (attempt > 1))

    scores = {
        variable: score(variable) for variable in (range(len(sizes)) if among is None else among)
    }
    queue = [(value, variable) for variable, value in scores.items()]
    heapify(queue)
    steps, cells = [], 0
    while queue:
        value, variable = heappop(queue)
        if scores.get(variable) != value:
            continue
        del scores[variable]
        around = neighbours[variable]
        steps.append((variable, around))
        cells += sizes[variable] * math.prod(map(size_of, around))
        if cells > most_cells:
            return None
        changed = set(around)
        for other in around:
            theirs = neighbours[other]
            theirs.discard(variable)
            if value:
                if attempt and len(theirs) <= _HUB and len(around - theirs) > 1:
                    changed |= theirs
                theirs |= around
                theirs.discard(other)
        if value:
            check_deadline()
        for other in changed:
            if other in scores and scores[other] != (new := score(other)):
                scores[other] = new
                heappush(queue, (new, other))
    return Order(steps, cells)
