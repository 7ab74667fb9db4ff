"""Answers about one sum of terms by elimination, in the terms of formulas and worlds."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from itertools import filterfalse

from ocflogic.logic.cost_table import CostTerm
from ocflogic.logic.formula import (
    FALSE,
    TRUE,
    Formula,
    Relation,
    assignment,
    atom,
    conjunction,
    disjunction,
)
from ocflogic.logic.variable import Variable
from ocflogic.solvers import toulbar2
from ocflogic.solvers.elimination.cost_network import CostNetwork, Cube, Evidence, cubes
from ocflogic.solvers.elimination.junction_tree import Calibration, JunctionTree
from ocflogic.solvers.elimination.mini_buckets import MiniBuckets, is_suitable
from ocflogic.solvers.elimination.ordering import Order, elimination_order
from ocflogic.solvers.problem import OutOfWork, Solution
from ocflogic.support import limits

Marginals = dict[Variable, list[int | None]]
_Search = Callable[["Eliminator", Evidence, float], tuple[int, list[int]] | None]

# Estimates of microseconds. They only decide which method answers, never what the answer is.
_FOR_A_CELL, _FOR_A_VARIABLE = 0.003, 5
_TO_ORDER_A_VARIABLE, _TO_PLAN_A_VARIABLE = 30, 200
_MOST_ATTEMPTS, _BEST_GAIN = 8, 3
_MOST_SEARCHED, _LARGEST_MINI_BUCKET = 1000, 2**20  # variables, and cells
_MOST_LISTED = 1000  # optimal worlds


class Eliminator:
    """Each method is given the `work` that it may take, and raises `OutOfWork` if it needs more."""

    def __init__(self, hard: Sequence[Formula], terms: Mapping[CostTerm, int]) -> None:
        self._hard, self._terms = hard, terms
        self._network = CostNetwork(hard, terms)
        self._order: Order | None = None
        self._attempts = 0
        self._ruled_out = -1.0  # the first order has more cells than this
        self._tree: JunctionTree | None = None
        self._mini_buckets: MiniBuckets | None = None
        self._narrowed: tuple[Formula, Eliminator] | None = None

    def by_tree(self, query: Formula, work: float) -> Solution | None:
        """A best world of the query, from the junction tree."""
        eliminator, cases = self._cases(query)
        best = None
        for cube, evidence in cases:
            found = eliminator._planned(work / len(cases)).solve(evidence)
            if found is not None and (best is None or found.cost < best.cost):
                best = Solution(found.cost, partial(eliminator._best_world, found, cube))
        return best

    def by_search(self, query: Formula, work: float) -> Solution | None:
        """A best world of the query, from branch and bound with mini-buckets."""
        return self._by(lambda one, *given: one._bounds(work).best(*given), query, work)

    def by_toulbar2(self, query: Formula, work: float) -> Solution | None:
        """A best world of the query, from toulbar2 if that is installed."""
        return self._by(lambda one, *given: toulbar2.best(one._network, *given), query, work)

    def marginals(self, query: Formula, work: float) -> Marginals | None:
        """The least cost of each value among the query's worlds; `None` if it has none."""
        eliminator, cases = self._cases(query)
        # A large tree is better planned anew, without the variables that the evidence fixes.
        if len(cases) > 1 or (query is not TRUE and not eliminator._is_small()):
            eliminator, cases = self._with(query)._cases(TRUE)
        for cube, evidence in cases:
            if (found := eliminator._planned(work).solve(evidence)) is None:
                break
            network = eliminator._network
            marginals: Marginals = {
                variable: [
                    found.cost if i in allowed else None for i in range(len(variable.values))
                ]
                for variable, allowed in cube.items()
            }
            for number, costs in found.marginals().items():
                variable = network.variables[number]
                if len(costs) < len(variable.values):
                    kept = dict(zip(network.values(number), costs, strict=True))
                    costs = [kept.get(index) for index in range(len(variable.values))]
                marginals[variable] = costs
            return marginals
        return None

    def ascending(self, work: float) -> Iterator[tuple[dict[Variable, int], int]]:
        """All possible worlds with their costs, the least first."""
        found = None if self._network.is_empty else self._planned(work).solve({})
        rows = () if found is None else found.ascending()
        return ((self._network.world(positions), cost) for positions, cost in rows)

    def optimal_by_tree(self, query: Formula, cost: int, work: float) -> Formula:
        """A formula for the worlds of the query that have its least cost."""
        marginals = self.marginals(query, work) or {}
        values = conjunction(
            atom(variable, [index for index, least in enumerate(costs) if least == cost])
            for variable, costs in marginals.items()
        )
        # Most variables have one value in these worlds, which leaves a small tree.
        narrowed = self._with(query & values)
        found, network = narrowed._planned(math.inf).solve({}), narrowed._network
        parts = [values]
        for scope, best in found.best_cells() if found else ():
            varying = [number for number in scope if network.sizes[number] > 1]
            if not best.all():
                cells = network.spread(varying, best.squeeze(), False)
                parts.append(Relation([network.variables[x] for x in varying], cells).spelled_out)
        return conjunction(parts)

    def optimal_by_search(self, query: Formula, cost: int, work: float) -> Formula:
        """As `optimal_by_tree`, if those worlds are few."""
        eliminator, cases = self._cases(query)
        worlds = [FALSE]
        for cube, evidence in cases:
            given = conjunction(atom(variable, allowed) for variable, allowed in cube.items())
            for positions in eliminator._bounds(work).all_of_cost(
                evidence, cost, work / len(cases)
            ):
                worlds.append(given & assignment(eliminator._network.world(positions).items()))
                if len(worlds) > _MOST_LISTED:
                    raise OutOfWork
        return disjunction(worlds)

    def _by(self, search: _Search, query: Formula, work: float) -> Solution | None:
        eliminator, cases = self._cases(query)
        best = None
        for cube, evidence in cases:
            found = search(eliminator, evidence, work / len(cases))
            if found is not None and (best is None or found[0] < best.cost):
                best = Solution(found[0], partial(eliminator._world, found[1], cube))
        return best

    def _cases(self, query: Formula) -> tuple["Eliminator", list[tuple[Cube, Evidence]]]:
        """A query as several sets of evidence, or else as a constraint of another network."""
        try:
            listed = list(cubes(query))
        except OutOfWork:
            return self._with(query)._cases(TRUE)
        network = self._network
        cases = ((cube, network.evidence(cube)) for cube in listed if not network.is_empty)
        return self, [(cube, evidence) for cube, evidence in cases if evidence is not None]

    def _with(self, query: Formula) -> "Eliminator":
        if self._narrowed is None or self._narrowed[0] is not query:
            self._narrowed = query, Eliminator([*self._hard, query], self._terms)
        return self._narrowed[1]

    def _is_small(self) -> bool:
        try:
            self._planned(1000 + _TO_PLAN_A_VARIABLE * len(self._network.sizes))
        except OutOfWork:
            return False
        return True

    def _planned(self, work: float) -> JunctionTree:
        network = self._network
        variables, per_cell = len(network.sizes), _FOR_A_CELL * network.cell_weight
        most = limits.ELIMINATION_CELLS // network.cell_weight
        # A better order seldom saves more than a factor, so planning stops well short of that.
        affordable = min(most, _BEST_GAIN * work / per_cell)
        if self._order is None and (
            2 * self._ruled_out < affordable or self._ruled_out < most == affordable
        ):
            # An order fails only near its end, so this one serves the next allowance too.
            self._ruled_out = min(most, 3 * affordable)
            self._order = elimination_order(network.sizes, network.scopes, self._ruled_out)
        while self._tree is None and self._attempts < _MOST_ATTEMPTS:
            # Another order is worth a try while all the tries cost less than one query.
            cells = self._order.cells if self._order else most
            price = (self._attempts + 1) * _TO_ORDER_A_VARIABLE * variables
            if price > min(work / 4, cells * per_cell) or cells > affordable:
                break
            self._attempts += 1
            order = elimination_order(network.sizes, network.scopes, cells, self._attempts)
            self._order = order or self._order
        if self._order is None or self._order.cells * per_cell + variables * _FOR_A_VARIABLE > work:
            raise OutOfWork
        self._tree = self._tree or JunctionTree(network, self._order)
        return self._tree

    def _bounds(self, work: float) -> MiniBuckets:
        network = self._network
        largest = max(map(network.cells, network.scopes), default=1)
        if len(network.sizes) > _MOST_SEARCHED or largest > _LARGEST_MINI_BUCKET:
            raise OutOfWork
        if not is_suitable(network) or 40 * len(network.scopes) + 0.1 * largest > work:
            raise OutOfWork
        # The arrays may take half of the work, and all of them must fit into memory.
        cells = min(work / 0.06, limits.ELIMINATION_CELLS / 4) / (len(network.sizes) + 1)
        most_cells = int(min(cells, _LARGEST_MINI_BUCKET))
        if self._mini_buckets is None or 4 * self._mini_buckets.most_cells <= most_cells:
            order = self._order or elimination_order(network.sizes, network.scopes, math.inf)
            assert order is not None
            self._mini_buckets = MiniBuckets(network, order, most_cells)
        return self._mini_buckets

    def _best_world(self, found: Calibration, cube: Cube) -> dict[Variable, int]:
        return self._world(found.best(), cube)

    def _world(self, positions: list[int], cube: Cube) -> dict[Variable, int]:
        world = self._network.world(positions)
        for variable in filterfalse(world.__contains__, cube):
            world[variable] = min(cube[variable])
        return world
