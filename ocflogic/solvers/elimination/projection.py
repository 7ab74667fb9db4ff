"""Eliminating variables for good: what is left of a sum, and the number of models."""

import math
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from functools import reduce

import numpy as np

from ocflogic.logic.cost_table import CostTerm
from ocflogic.logic.formula import Formula
from ocflogic.logic.signature import world_count
from ocflogic.logic.variable import Variable
from ocflogic.solvers.elimination.cost_network import Array, CostNetwork, Factor, added, aligned
from ocflogic.solvers.elimination.ordering import Order, elimination_order
from ocflogic.solvers.problem import OutOfWork
from ocflogic.support import limits
from ocflogic.support.deadline import check_deadline

_ATTEMPTS = 3

# Variables, their costs, and the cells that are possible.
Table = tuple[tuple[Variable, ...], Array, Array]


def least_sums(
    hard: Sequence[Formula], terms: Mapping[CostTerm, int], kept: Container[Variable]
) -> Iterator[Table]:
    """Tables that add up to the least sum for each assignment to the kept variables.

    It raises `OutOfWork`, before the first table, if they would be too large.
    """
    network = CostNetwork(hard, terms)
    hidden = [number for number, v in enumerate(network.variables) if v not in kept]
    order = _order(network, limits.ELIMINATION_CELLS // network.cell_weight, hidden)
    left = _eliminate(order, network.factors, lambda parts: added(parts).min(axis=0))
    # A variable that has lost values needs a table to say so, even if nothing else mentions it.
    for number, variable in enumerate(network.variables):
        if variable in kept and network.sizes[number] < len(variable.values):
            left.append(Factor((number,), np.zeros(network.sizes[number], network.dtype)))
    scopes = [[network.variables[number] for number in scope] for scope, _ in left]
    if max(map(world_count, scopes), default=0) > limits.TABLE_CELLS:
        raise OutOfWork
    for variables, (scope, costs) in zip(scopes, left, strict=True):
        whole = network.spread(scope, costs, network.top)
        allowed = np.asarray(whole < (0 if network.is_empty else network.top))
        finite = np.where(allowed, whole, 0)
        yield (
            tuple(variables),
            finite.astype(np.int64 if network.total < 2**62 else object),
            allowed,
        )


def model_count(hard: Sequence[Formula], most_cells: int) -> int:
    """How many assignments to their variables satisfy the formulas, or else `OutOfWork`."""
    network = CostNetwork(hard, {})
    order = _order(network, most_cells, range(len(network.sizes)))
    factors = [
        Factor(s, np.array(costs == 0, np.int64).astype(object)) for s, costs in network.factors
    ]
    factors += [Factor((x,), np.ones(size, object)) for x, size in enumerate(network.sizes)]

    def summed(parts: list[Array]) -> Array:
        total: Array = reduce(np.multiply, sorted(parts, key=np.size)).sum(axis=0)
        return total

    left = _eliminate(order, factors, summed)
    return 0 if network.is_empty else math.prod(costs.item() for _, costs in left)


def _order(network: CostNetwork, most_cells: int, among: Sequence[int]) -> Order:
    best = None
    for attempt in range(_ATTEMPTS):
        if best is None or best.cells > 20_000 * len(among):
            limit = best.cells if best else most_cells
            best = elimination_order(network.sizes, network.scopes, limit, attempt, among) or best
    if best is None or max(map(network.cells, network.scopes), default=0) > most_cells:
        raise OutOfWork
    return best


def _eliminate(
    order: Order, factors: list[Factor], fold: Callable[[list[Array]], Array]
) -> list[Factor]:
    """The factors that are left. `fold` joins arrays and takes their first axis away."""
    last = len(order.steps)
    position = {variable: at for at, (variable, _) in enumerate(order.steps)}
    buckets: list[list[Factor]] = [[] for _ in range(last + 1)]

    def place(factor: Factor) -> None:
        buckets[min((position.get(x, last) for x in factor.scope), default=last)].append(factor)

    for factor in factors:
        place(factor)
    for (variable, neighbours), bucket in zip(order.steps, buckets, strict=False):
        check_deadline()
        if bucket:
            rest = tuple(sorted(neighbours, key=lambda x: (position.get(x, last), x)))
            axes = {x: axis for axis, x in enumerate((variable, *rest))}
            folded = fold([aligned(factor, axes, len(axes) + 1) for factor in bucket])
            place(Factor(rest, folded.reshape(folded.shape[:-1])))
            bucket.clear()
    return buckets[last]
