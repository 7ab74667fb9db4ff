"""Exact min-sum elimination on a junction tree.

Each *cluster* eliminates a few variables of its own. It adds its factors and the messages of its
children into a *joint* array, and takes the minimum over its own variables. What is left is over
its *separator*, and is its message to the cluster that eliminates the first of those. The root's
message is the least cost. Walking back down, each cluster then picks its best values, given those
of its separator.

Evidence changes only the clusters that have its variables, and their ancestors. The results of all
others are kept from one query to the next.
"""

import math
from collections.abc import Iterator, Sequence
from heapq import heappop, heappush
from itertools import count
from operator import mod
from typing import Any

import numpy as np

from ocflogic.solvers.elimination.cost_network import (
    Array,
    CostNetwork,
    Evidence,
    added,
    aligned,
    least_over,
)
from ocflogic.solvers.elimination.ordering import Order
from ocflogic.support.deadline import check_deadline

_MERGED_CELLS = 1024  # a call of numpy costs as much as so many cells, so smaller clusters join
_KEPT_CELLS = 32 * _MERGED_CELLS  # a larger joint is added up again where it is needed
_ALL = slice(None)
_minimum = np.minimum.reduce


class _Cluster:
    """Its arrays have an axis for each own variable, then for its separator, then one of size 1."""

    __slots__ = (
        "cells",
        "children",
        "in_parent",
        "number",
        "own",
        "parent",
        "potential",
        "separator",
        "shape",
    )
    number: int
    shape: tuple[int, ...]
    potential: Array  # the sum of its own factors
    in_parent: tuple[slice | None, ...]  # the index that gives its message the parent's axes

    def __init__(self, own: list[int], separator: list[int], cells: int) -> None:
        self.own, self.separator, self.cells = own, separator, cells
        self.children: list[_Cluster] = []
        self.parent: _Cluster | None = None


class _Result:
    """What a cluster adds up under some evidence, and its message in its parent's axes."""

    __slots__ = ("message", "parts", "shape")

    def __init__(self, parts: list[Array], shape: tuple[int, ...], message: Array) -> None:
        self.parts, self.shape, self.message = parts, shape, message


class JunctionTree:
    """The clusters of a network under an order, children before their parents."""

    def __init__(self, network: CostNetwork, order: Order) -> None:
        self._network = network
        position = {variable: at for at, (variable, _) in enumerate(order.steps)}
        self._clusters = _clusters(network, order, position)
        self._home: dict[int, _Cluster] = {}
        self._places: list[list[tuple[int, int]]] = [[] for _ in network.sizes]
        axes_of = {}
        for number, cluster in enumerate(self._clusters):
            cluster.number = number
            cluster.own.sort(key=position.__getitem__)
            self._home.update(dict.fromkeys(cluster.own, cluster))
            axes = axes_of[cluster] = {
                v: at for at, v in enumerate(cluster.own + cluster.separator)
            }
            cluster.shape = (*map(network.sizes.__getitem__, axes), 1)
            for variable, axis in axes.items():
                self._places[variable].append((number, axis))
            for child in cluster.children:
                child.parent = cluster
                child.in_parent = (*[_ALL if v in child.separator else None for v in axes], _ALL)
        self._root = self._clusters[-1]
        self._root.in_parent = (_ALL,)
        factors: dict[_Cluster, list[Array]] = {cluster: [] for cluster in self._clusters}
        for factor in network.factors:
            first = min(factor.scope, key=position.__getitem__, default=None)
            home = self._root if first is None else self._home[first]
            factors[home].append(aligned(factor, axes_of[home], len(home.shape)))
        for cluster, arrays in factors.items():
            if cluster.cells <= _KEPT_CELLS:
                cluster.potential = np.zeros(cluster.shape, network.dtype)
                for array in arrays:
                    cluster.potential += array
            else:
                cluster.potential = added(
                    arrays or [np.zeros([1] * len(cluster.shape), network.dtype)]
                )
        self._unchanged: dict[int, _Result] = {}

    def solve(self, evidence: Evidence) -> "Calibration | None":
        """Send all messages to the root. The result is `None` if no world is possible."""
        pinned: dict[int, list[tuple[int, int]]] = {}
        masks: dict[int, list[Array]] = {}
        changed: set[int] = set()
        for variable, values in evidence.items():
            cluster: _Cluster | None = self._home[variable]
            if len(values) == 1:
                for number, axis in self._places[variable]:
                    pinned.setdefault(number, []).append((axis, values[0]))
            else:
                home = self._home[variable]
                masks.setdefault(home.number, []).append(self._mask(home, variable, values))
            while cluster and cluster.number not in changed:
                changed.add(cluster.number)
                cluster = cluster.parent
        changed.update(pinned)
        results: list[_Result] = []
        for number, cluster in enumerate(self._clusters):
            if number in changed:
                result = _eliminate(cluster, results, pinned.get(number), masks.get(number))
            elif (kept := self._unchanged.get(number)) is None:
                result = self._unchanged[number] = _eliminate(cluster, results, None, None)
            else:
                result = kept
            results.append(result)
        least = results[-1].message[0]
        if least >= self._network.top:
            return None
        fixed = {variable: values[0] for variable, values in evidence.items() if len(values) == 1}
        return Calibration(self._network, self._clusters, results, fixed, int(least))

    def _mask(self, cluster: _Cluster, variable: int, values: list[int]) -> Array:
        network = self._network
        mask = np.full(network.sizes[variable], network.top, network.dtype)
        mask[values] = 0
        return mask.reshape(
            [-1 if v == variable else 1 for v in (*cluster.own, *cluster.separator, None)]
        )


def _clusters(network: CostNetwork, order: Order, position: dict[int, int]) -> list[_Cluster]:
    """One cluster for each variable and a root above all, joined where that costs little."""
    clusters: dict[_Cluster, None] = {}
    waiting: dict[int | None, list[_Cluster]] = {}
    for variable, neighbours in [*order.steps, (None, set())]:
        own = [] if variable is None else [variable]
        separator = sorted(neighbours, key=position.__getitem__)
        cluster = _Cluster(own, separator, network.cells(own + separator))
        for child in waiting.pop(variable, ()):
            joined = cluster.cells * network.cells(child.own)
            is_cheap = joined <= _MERGED_CELLS or joined <= child.cells <= 4 * _MERGED_CELLS
            if is_cheap and len(own) + len(child.own) < 30:
                own += child.own
                cluster.cells = joined
                cluster.children += child.children
                del clusters[child]
            else:
                cluster.children.append(child)
        clusters[cluster] = None
        waiting.setdefault(separator[0] if separator else None, []).append(cluster)
    return list(clusters)


def _eliminate(
    cluster: _Cluster,
    results: Sequence[_Result],
    pinned: list[tuple[int, int]] | None,
    masks: list[Array] | None,
) -> _Result:
    """A pinned variable has one value, so its axis shrinks to size 1 in every array."""
    joint, shape = cluster.potential, cluster.shape
    if pinned:
        index = [_ALL] * len(shape)
        for axis, value in pinned:
            if joint.shape[axis] > 1:
                index[axis] = slice(value, value + 1)
        joint = joint[tuple(index)]
    if cluster.cells <= _KEPT_CELLS:
        for child in cluster.children:
            joint = joint + results[child.number].message
        for mask in masks or ():
            joint = joint + mask
        parts, shape = [joint], joint.shape
    else:
        check_deadline()
        parts = [joint, *(results[c.number].message for c in cluster.children), *(masks or ())]
        axes = dict(pinned or ())
        shape = tuple([1 if axis in axes else size for axis, size in enumerate(shape)])
        joint = added(parts)
    rest = joint.shape[len(cluster.own) :]
    rows = joint.reshape(-1, math.prod(rest))
    if len(rows) == 2:  # numpy's reduction takes longer to set up than this
        least = np.minimum(rows[0], rows[1])
    elif len(rows) > 32 and 1 < rows.shape[1] < 16:  # and it is slow over many short rows
        least = _minimum(rows.T.copy(), 1)
    else:
        least = rows if len(rows) == 1 else _minimum(rows)
    return _Result(parts, shape, least.reshape(rest)[cluster.in_parent])


class Calibration:
    """The messages under some evidence, from which best worlds and marginals are read.

    A world is a list with a position on the axis of each variable.
    """

    def __init__(
        self,
        network: CostNetwork,
        clusters: list[_Cluster],
        results: list[_Result],
        fixed: dict[int, int],
        cost: int,
    ) -> None:
        self._network, self._fixed, self.cost = network, fixed, cost
        self._downward = list(zip(reversed(clusters), reversed(results), strict=True))

    def best(self) -> list[int]:
        """A world of the least cost."""
        world = [0] * len(self._network.sizes)
        for cluster, result in self._downward:
            cell = int(_row(world, cluster, result).argmin())
            if cell:
                _assign(world, cluster, result, cell)
        return self._unpinned(world)

    def ascending(self) -> Iterator[tuple[list[int], int]]:
        """All possible worlds with their costs, the least first (Lawler's method).

        Each world after the best takes over an earlier one's values down to some cluster, makes a
        worse choice there, and the best choices below. The messages give its exact cost beforehand.
        """
        top, serial = self._network.top, count()
        # The cost, a tie-breaker, the earlier world, the cluster, and which choice to take there.
        queue = [(self.cost, 0, [0] * len(self._network.sizes), 0, 0)]
        while queue:
            check_deadline()
            cost, _, world, start, choice = heappop(queue)
            world = world.copy()
            for at, (cluster, result) in enumerate(self._downward[start:], start):
                row = _row(world, cluster, result).ravel()
                by_cost = row.argsort(kind="stable")
                _assign(world, cluster, result, int(by_cost[choice]))
                if choice + 1 < len(row) and (worse := row[by_cost[choice + 1]]) < top:
                    extra = int(worse - row[by_cost[choice]])
                    heappush(queue, (cost + extra, -next(serial), world, at, choice + 1))
                choice = 0
            yield self._unpinned(world.copy()), cost

    def marginals(self) -> dict[int, list[int | None]]:
        """For each variable, the least cost of each position on its axis.

        A second pass tells each cluster the least cost of all that lies outside its subtree.
        """
        network, top = self._network, self._network.top
        outside: dict[_Cluster, Array] = {}
        results = dict(self._downward)
        found = {}
        for cluster, result in self._downward:
            check_deadline()
            belief = added(
                [*result.parts, outside.pop(cluster)] if cluster.parent else result.parts
            )
            for child in cluster.children:
                # Where the child's message is impossible, what it is told does not matter.
                sent = np.minimum(results[child].message, network.total)
                others = [axis for axis, kept in enumerate(child.in_parent) if kept is None]
                message = least_over(belief, others) - sent
                sizes = [size for axis, size in enumerate(message.shape) if axis not in others]
                outside[child] = message.reshape([1] * len(child.own) + sizes)
            block = _minimum(belief.reshape(math.prod(belief.shape[: len(cluster.own)]), -1), 1)
            for variable, size in zip(cluster.own, belief.shape, strict=False):
                if variable in self._fixed:
                    marginal: list[int | None] = [None] * network.sizes[variable]
                    marginal[self._fixed[variable]] = self.cost
                else:
                    costs = block
                    if block.size > size:
                        rows = block.reshape(size, -1)
                        costs, block = _minimum(rows, 1), _minimum(rows)
                    marginal = [int(cost) if cost < top else None for cost in costs.tolist()]
                found[variable] = marginal
        return found

    def best_cells(self) -> Iterator[tuple[list[int], Array]]:
        """For each cluster, the cells that are best for their separator's values.

        Without evidence, the worlds of least cost are those that have such a cell everywhere.
        """
        for cluster, result in self._downward:
            joint = np.broadcast_to(added(result.parts), result.shape)[..., 0]
            least = joint.min(axis=tuple(range(len(cluster.own))), keepdims=True)
            yield cluster.own + cluster.separator, np.asarray(joint == least)

    def _unpinned(self, world: list[int]) -> list[int]:
        for variable, value in self._fixed.items():
            world[variable] = value
        return world


def _row(world: list[int], cluster: _Cluster, result: _Result) -> Array:
    """The costs of the cluster's own values, given its separator's."""
    index: Any = (..., *map(world.__getitem__, cluster.separator), _ALL)
    if cluster.cells <= _KEPT_CELLS:
        row: Array = result.parts[0][index]
        return row
    # A large cluster has one variable of its own, and a part has size 1 on the axes that it lacks.
    row = np.zeros(result.shape[0], result.message.dtype)
    for part in result.parts:
        row += part[(_ALL, *map(mod, index[1:-1], part.shape[1:]))].ravel()
    return row


def _assign(world: list[int], cluster: _Cluster, result: _Result, cell: int) -> None:
    for axis in range(len(cluster.own) - 1, -1, -1):
        cell, world[cluster.own[axis]] = divmod(cell, result.shape[axis])
