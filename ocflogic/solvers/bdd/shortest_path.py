"""The least sum as a shortest path through the BDD of the constraints.

Under a budget such as `sum(...) <= 1000`, MaxSAT has to refute every too costly selection apart.
The budget's BDD has one node for each amount that is left, so a single pass over it is the usual
dynamic programme for a knapsack. A term over several variables gets a Boolean variable of its own,
so that every cost belongs to the value of one variable. `pricing.py` keeps the BDD small.
"""

import math
from bisect import bisect_right
from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import starmap
from typing import cast

from ocflogic.logic.comparison import Comparison
from ocflogic.logic.components import decision_order, variables_of
from ocflogic.logic.cost_table import CostTable
from ocflogic.logic.formula import (
    FALSE,
    LINEAR,
    TRUE,
    Formula,
    as_literal,
    atom,
    conjunction,
    conjuncts,
    disjunction,
    subformulas,
)
from ocflogic.logic.substitution import Substitution
from ocflogic.logic.variable import Variable
from ocflogic.solvers.bdd.diagrams import NO, YES, Diagrams
from ocflogic.solvers.bdd.pricing import relaxed
from ocflogic.solvers.problem import OutOfWork, Problem, Solution
from ocflogic.support.deadline import check_deadline
from ocflogic.support.errors import TooLarge

# Work is in estimated microseconds.
_TO_LOAD_DD, _NODES_PER_MICROSECOND = 50_000, 16
_TO_PRICE_A_VALUE = 20
_MANY_SUMMANDS, _PRICED_BUDGETS = 8, 4
_FIRST_TRIED = 12  # values with an excess


def least_by_diagram(problem: Problem, work: float) -> Solution | None:
    """A world of the least sum. It raises `OutOfWork` unless a long sum has a small BDD."""
    paths = _best_paths(problem, work)
    return None if paths.root == NO else Solution(paths.least, paths.world)


def optimal_by_diagram(problem: Problem, work: float) -> Formula:
    """The same with a formula for all the worlds of the least sum."""
    return _best_paths(problem, work).formula()


def _best_paths(problem: Problem, work: float) -> "_Paths":
    """Paths that include all the shortest. Values of little excess are tried first."""
    hard = [*problem.hard, problem.query]
    if work < _TO_LOAD_DD or CostTable in map(type, problem.terms) or not _has_long_sum(hard):
        raise OutOfWork
    terms = cast("Mapping[Formula, int]", problem.terms)
    parts = conjuncts(conjunction(hard))
    budgets = [f for f in parts if type(f) is Comparison and f.sign != "!=" and _has_long_sum([f])]
    budgets = sorted(budgets, key=lambda f: -len(f.variables))[:_PRICED_BUDGETS]
    values = sum(len(v.values) for v in variables_of(budgets))
    is_worthwhile = values > _FIRST_TRIED and values * len(budgets) ** 2 * _TO_PRICE_A_VALUE < work
    if not is_worthwhile or (relaxation := relaxed(budgets, parts, terms)) is None:
        return _Paths(hard, terms, work)
    scale, bound, excess = relaxation
    ascending = sorted(e for amounts in excess.values() for e in amounts.values() if e)
    tried = _FIRST_TRIED
    while True:
        too_much = ascending[tried] if tried < len(ascending) else math.inf
        allowed = {v: {i for i, e in excess[v].items() if e < too_much} for v in excess}
        narrowed = [*map(Substitution(allowed), hard), *starmap(atom, allowed.items())]
        paths = _Paths(narrowed, terms, work)
        gap = math.inf if paths.root == NO else scale * paths.least - bound
        if gap < too_much or tried >= len(ascending):
            return paths
        tried = min(bisect_right(ascending, gap), 2 * tried)


class _Paths:
    def __init__(
        self, constraints: list[Formula], terms: Mapping[Formula, int], work: float
    ) -> None:
        hard = constraints.copy()
        # Beside each variable, what each of its values costs more than its cheapest.
        self._costs = {v: [0] * len(v.values) for v in decision_order([*hard, *terms])}
        places = {variable: float(place) for place, variable in enumerate(self._costs)}
        self._markers: dict[Variable, Formula] = {}
        for number, (term, weight) in enumerate(terms.items()):
            if (literal := as_literal(term)) is None:
                marker = Variable(f"\0{number}")
                hard.append(atom(marker).iff(term))
                places[marker] = max(map(places.__getitem__, term.variables), default=0) + 0.5
                self._costs[marker], literal = [0, 0], (marker, frozenset({1}))
                self._markers[marker] = term
            for position in literal[1]:
                self._costs[literal[0]][position] += weight
        self._offset = sum(map(min, self._costs.values()))
        for costs in self._costs.values():
            cheapest = min(costs)
            costs[:] = [cost - cheapest for cost in costs]
        self._order = sorted(places, key=places.__getitem__)
        try:
            diagrams = Diagrams(work=int(work * _NODES_PER_MICROSECOND))
            diagrams.declare(self._order)
            self.root, self._decisions = diagrams.decisions(diagrams.models(conjunction(hard)))
        except TooLarge:
            raise OutOfWork from None

    @cached_property
    def _distances(self) -> dict[int, int]:
        """The least cost from each node on. A variable that a path skips costs nothing."""
        distances = {YES: 0}
        for number, (variable, branches) in self._decisions.items():
            check_deadline()
            costs = self._costs[variable]
            distances[number] = min(
                distances[child] + min(map(costs.__getitem__, values))
                for child, values in branches.items()
                if child != NO
            )
        return distances

    @property
    def least(self) -> int:
        return self._offset + self._distances[self.root]

    def world(self) -> dict[Variable, int]:
        world = {variable: costs.index(0) for variable, costs in self._costs.items()}
        node = self.root
        while node != YES:
            variable = self._decisions[node].variable
            node, (world[variable], *_) = next(self._best_branches(node))
        return {
            variable: value for variable, value in world.items() if variable not in self._markers
        }

    def formula(self) -> Formula:
        if self.root == NO:
            return FALSE
        reached, stack = {self.root}, [self.root]
        while stack:
            if (node := stack.pop()) != YES:
                new = {child for child, _ in self._best_branches(node)} - reached
                reached |= new
                stack += new
        place = {variable: number for number, variable in enumerate(self._order)}
        cheapest = [
            self._among(v, [i for i, cost in enumerate(self._costs[v]) if not cost])
            for v in self._order
        ]
        formulas = {YES: TRUE}

        def from_on(first: int, node: int) -> Formula:
            """The best ways on from a place in the order, where the next decision is `node`."""
            last = len(place) if node == YES else place[self._decisions[node].variable]
            return conjunction([*cheapest[first:last], formulas[node]])

        for node in sorted(reached - {YES}):  # children come first
            check_deadline()
            variable = self._decisions[node].variable
            formulas[node] = disjunction(
                self._among(variable, values) & from_on(place[variable] + 1, child)
                for child, values in self._best_branches(node)
            )
        return from_on(0, self.root)

    def _best_branches(self, node: int) -> Iterator[tuple[int, list[int]]]:
        """The children on a shortest path, each with the values that lead there on one."""
        (variable, branches), distances = self._decisions[node], self._distances
        costs = self._costs[variable]
        for child, values in branches.items():
            step = None if child == NO else distances[node] - distances[child]
            if best := [value for value in values if costs[value] == step]:
                yield child, best

    def _among(self, variable: Variable, values: list[int]) -> Formula:
        if variable not in self._markers or len(values) == 2:
            return atom(variable, values)
        return self._markers[variable] if values == [1] else ~self._markers[variable]


def _has_long_sum(formulas: list[Formula]) -> bool:
    nodes = subformulas(formulas)
    return any(node.kind is LINEAR and len(node.variables) >= _MANY_SUMMANDS for node in nodes)
