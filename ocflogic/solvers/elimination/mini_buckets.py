"""Branch and bound with mini-buckets, for networks too wide to eliminate exactly.

Elimination collects the factors of a variable in its *bucket*. Where their sum would be too large,
the bucket is split into mini-buckets, and each takes its own minimum over the variable (Dechter and
Rish). They may then disagree on its value, so the result is a lower bound. Moving costs between
them until they agree on what the shared variables cost ("moment matching") tightens it.

The search then gives the variables values in the opposite order. Each value raises the bound by
what it costs in its mini-buckets beyond their minima, so that the bound of a whole world is its
cost. Thousands of partial worlds are extended at once, the most promising first.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ocflogic.solvers.elimination.cost_network import (
    Array,
    CostNetwork,
    Evidence,
    Factor,
    added,
    aligned,
    least_over,
)
from ocflogic.solvers.elimination.ordering import Order
from ocflogic.solvers.problem import OutOfWork
from ocflogic.support.deadline import check_deadline

_UNIT = 16  # costs are scaled up by this, so that fractions of 1 can be moved
_FIRST_BATCH, _BATCH = 128, 4096


class _Level(NamedTuple):
    """For each mini-bucket, its costs by the cell of its other variables and the new value."""

    variable: int
    strides: Array  # from the values so far to each mini-bucket's cell
    extras: list[Array]


def is_suitable(network: CostNetwork) -> bool:
    """Whether all sums fit into machine integers."""
    return _room(network) < 2**62


def _room(network: CostNetwork) -> int:
    return 8 * _UNIT * (network.total + 1) * (len(network.scopes) + 1)


class MiniBuckets:
    """Bounds from mini-buckets of at most `most_cells` cells, or of one factor if that has more."""

    def __init__(self, network: CostNetwork, order: Order, most_cells: int) -> None:
        self._network, self.most_cells = network, most_cells
        self._dtype = np.int32 if _room(network) < 2**31 else np.int64
        self._variables = [variable for variable, _ in reversed(order.steps)]
        self._depth = depth = {variable: at for at, variable in enumerate(self._variables)}
        self._bound = 0
        self._buckets: list[list[Factor]] = [[] for _ in depth]
        for scope, costs in network.factors:
            scaled = np.minimum(costs, network.total + 1).astype(self._dtype) * _UNIT
            self._place(Factor(scope, np.asarray(scaled)))
        self._levels = [self._eliminate(v) for v in reversed(self._variables)][::-1]

    def best(self, evidence: Evidence, work: float) -> tuple[int, list[int]] | None:
        """The least cost and a world of it. It raises `OutOfWork` after `work` microseconds."""
        found = None
        for cost, worlds in self._search(evidence, self._network.total, work, ties=False):
            found = cost, worlds[0]
        return found

    def all_of_cost(self, evidence: Evidence, cost: int, work: float) -> Iterator[list[int]]:
        """The worlds of a cost that is known to be the least."""
        for _, worlds in self._search(evidence, cost, work, ties=True):
            yield from worlds

    def _search(
        self, evidence: Evidence, most: int, work: float, ties: bool
    ) -> Iterator[tuple[int, list[list[int]]]]:
        levels, batch = self._levels, _FIRST_BATCH
        columns = [self._depth[variable] for variable in range(len(levels))]
        stack: list[tuple[int, Array, Array]] = [
            (0, np.zeros((1, len(levels)), np.float32), np.array([self._bound], self._dtype))
        ]
        while stack:
            check_deadline()
            depth, worlds, bounds = stack.pop()
            if bounds[0] > most * _UNIT:
                continue
            if depth == len(levels):
                cost = int(bounds.min()) // _UNIT
                best = worlds[bounds == cost * _UNIT][: None if ties else 1]
                yield cost, best[:, columns].astype(int).tolist()
                most, batch = cost - (not ties), _BATCH
                continue
            if len(bounds) > batch:
                stack.append((depth, worlds[batch:], bounds[batch:]))
                worlds, bounds = worlds[:batch], bounds[:batch]
            variable, strides, extras = levels[depth]
            work -= 25 + len(bounds) * (0.03 + 0.0005 * len(levels) + 0.012 * len(extras))
            if work < 0:
                raise OutOfWork
            size = self._network.sizes[variable]
            extended = bounds.repeat(size).reshape(-1, size)
            for extra, cells in zip(extras, (strides @ worlds.T).astype(np.intp), strict=True):
                extended += extra.take(cells, axis=0)
            promising = extended <= most * _UNIT
            if variable in evidence:
                promising &= np.isin(np.arange(size), evidence[variable])
            chosen = np.flatnonzero(promising)
            if len(chosen):
                bounds = extended.ravel()[chosen]
                # Each batch needs its least bound in front, and a full sort only if it is split.
                if len(chosen) > batch:
                    order = bounds.argsort(kind="stable")
                    chosen, bounds = chosen[order], bounds[order]
                else:
                    first = int(bounds.argmin())
                    chosen[[0, first]], bounds[[0, first]] = chosen[[first, 0]], bounds[[first, 0]]
                parents, values = np.divmod(chosen, size)
                worlds = worlds.take(parents, axis=0)
                worlds[:, depth] = values
                stack.append((depth + 1, worlds, bounds))

    def _place(self, factor: Factor) -> None:
        if factor.scope:
            self._buckets[max(map(self._depth.__getitem__, factor.scope))].append(factor)
        else:
            self._bound += int(factor.costs)

    def _eliminate(self, variable: int) -> _Level:
        check_deadline()
        depth, sizes = self._depth, self._network.sizes
        joints = []
        for members, factors in self._split(self._buckets[depth[variable]]):
            scope = tuple(sorted(members, key=depth.__getitem__, reverse=True))
            axes = {other: axis for axis, other in enumerate(scope)}
            joints.append(Factor(scope, added([aligned(f, axes, len(scope)) for f in factors])))
        self._buckets[depth[variable]] = []
        strides = np.zeros((len(joints), len(depth)), np.float32)
        extras = []
        for row, (scope, costs) in zip(strides, _matched(joints), strict=True):
            flat = costs.reshape(sizes[variable], -1)
            least = flat.min(axis=0)
            self._place(Factor(scope[1:], least.reshape(costs.shape[1:])))
            extras.append(np.stack([line - least for line in flat], axis=1))
            for axis, other in enumerate(scope[1:], 1):
                row[depth[other]] = math.prod(costs.shape[axis + 1 :])
        return _Level(variable, strides, extras)

    def _split(self, factors: list[Factor]) -> list[tuple[set[int], list[Factor]]]:
        """Each factor, the largest first, joins the mini-bucket that it enlarges least."""
        cells = self._network.cells
        groups: list[tuple[set[int], list[Factor]]] = []
        for factor in sorted(factors, key=lambda factor: -factor.costs.size):
            fitting = [
                (cells(x for x in factor.scope if x not in members), at)
                for at, (members, _) in enumerate(groups)
                if cells(members.union(factor.scope)) <= max(self.most_cells, cells(members))
            ]
            if not fitting:
                groups.append((set(), []))
            members, joined = groups[min(fitting)[1] if fitting else -1]
            members.update(factor.scope)
            joined.append(factor)
        return groups


def _matched(joints: list[Factor]) -> list[Factor]:
    """Factors with the same sum, whose least costs for the shared variables' values are alike."""
    if len(joints) < 2:
        return joints
    shared = set.intersection(*(set(joint.scope) for joint in joints))
    least = [
        least_over(costs, [axis for axis, x in enumerate(scope) if x not in shared])
        for scope, costs in joints
    ]
    share, rest = np.divmod(sum(costs.ravel() for costs in least), len(joints))
    matched = []
    for (scope, costs), own in zip(joints, least, strict=True):
        matched.append(Factor(scope, added([costs, (share + rest).reshape(own.shape) - own])))
        rest[:] = 0
    return matched
