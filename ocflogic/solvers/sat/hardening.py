"""MaxSAT for many clauses whose weights fall off geometrically, as Definition 2 makes them.

The heaviest clauses can all hold, up to a point where they become a hard satisfiability problem.
As assumptions they would make every core expensive. So a fresh solver gets most of them as plain
clauses. That is exact if the result costs less than the lightest of these, since breaking one would
cost more. If not, or if they cannot all hold, the search starts again with fewer.

The other clauses are kept or broken one by one, the heaviest first, always going on from the state
that has lost least. Every model bounds the cost, which soon leaves one state. Its choices then
become plain clauses too.
"""

from bisect import bisect_left
from heapq import heappop, heappush
from itertools import compress, count
from typing import cast

from ocflogic.logic.formula import ATOM, NOT, Formula, conjuncts
from ocflogic.logic.variable import Variable
from ocflogic.solvers.problem import OutOfWork, Problem, Solution
from ocflogic.solvers.sat.oracle import Oracle

_MARGIN = 16  # clauses between the plain ones and those that were last found broken
_FOR_A_CALL = 30  # estimated microseconds


_Clause = tuple[int, ...]


class Hardening:
    """For terms that are conjunctions of Boolean literals. It remembers how many could be kept."""

    def __init__(self) -> None:
        self._numbers: dict[Variable, int] = {}
        self._clauses: dict[object, _Clause] = {}
        self._keepable: int | None = None

    def least(self, problem: Problem, work: float) -> Solution | None:
        """A world of the least sum. It raises `OutOfWork` if the terms do not suit it."""
        terms, known = problem.terms, self._clauses
        if len(known) > 4 * len(terms):
            known.clear()
        order = sorted(terms, key=terms.__getitem__, reverse=True)
        clauses = [known.get(term) or self._clause(term) for term in order]
        weights = [terms[term] for term in order]
        plain = len(order) if self._keepable is None else min(len(order), self._keepable)
        step = _MARGIN
        while True:
            oracle = Oracle()
            for variable in self._numbers:
                oracle.bits(variable)
            search = _Search(oracle, clauses, weights, work)
            oracle.add(clauses[:plain])
            oracle.add([[oracle.literal(formula)] for formula in (*problem.hard, problem.query)])
            if not search.run(plain):
                if not plain:
                    return None
                plain, step = max(0, plain - step), 2 * step
            elif (heavier := bisect_left(weights, -search.cost, key=int.__neg__)) < plain:
                plain = heavier
            else:
                break
        # Queries differ in how much they leave keepable, so the estimate rises only slowly.
        self._keepable = max(0, min(heavier - _MARGIN * bool(search.cost), plain + 2))
        model, variables = search.model, problem.later_variables()
        return Solution(search.cost, lambda: oracle.world(model, variables()))

    def _clause(self, term: object) -> _Clause:
        """The clause against a term, in the numbers that a fresh oracle gives the variables."""
        literals = []
        for part in conjuncts(cast("Formula", term)):
            inner = part.args[0] if part.kind is NOT else part
            if inner.kind is not ATOM or not inner.variable.is_boolean:
                raise OutOfWork
            number = self._numbers.setdefault(inner.variable, len(self._numbers) + 2)
            literals.append(-number if inner is part else number)
        self._clauses[term] = tuple(literals)
        return self._clauses[term]


class _Search:
    """Finds the least `cost` of the clauses from some position on, and its `model`."""

    def __init__(self, oracle: Oracle, clauses: list[_Clause], weights: list[int], work: float):
        self._oracle, self._clauses, self._weights, self._work = oracle, clauses, weights, work
        self._size = oracle.size
        self._switches: dict[int, int] = {}
        self._first = 0
        self.cost = 0
        self.model: list[int] = []

    def run(self, first: int) -> bool:
        """The result is false if the solver has no model at all."""
        self._first, clauses, weights, serial = first, self._clauses, self._weights, count()
        if (true := self._solve([])) is None:
            return False
        # What a state has lost, a tie-breaker, its next clause, the positions of the clauses that
        # it keeps (~position if it breaks one), and the true literals of a model, if one is known.
        states: list[tuple[int, int, int, list[int], set[int] | None]] = [(0, 0, first, [], true)]
        while states and states[0][0] < self.cost:
            lost, _, position, choices, true = heappop(states)
            if true is None and (true := self._solve(choices)) is None:
                continue
            for at in range(position, len(clauses)):
                weight = weights[at]
                if true.isdisjoint(clauses[at]):
                    if not states or states[0][0] >= self.cost:
                        self._commit(choices)
                    if (repaired := self._solve([*choices, at])) is None:
                        heappush(states, (lost + weight, -next(serial), at + 1, choices, true))
                        break
                    true = repaired
                if lost + weight < self.cost:
                    heappush(states, (lost + weight, -next(serial), at + 1, [*choices, ~at], None))
                choices.append(at)
        return True

    def _commit(self, choices: list[int]) -> None:
        for at in choices:
            literals = self._clauses[max(at, ~at)]
            self._oracle.add([literals] if at >= 0 else [[-literal] for literal in literals])
        choices.clear()

    def _solve(self, choices: list[int]) -> set[int] | None:
        self._work -= _FOR_A_CALL + len(choices) / 4
        if self._work < 0:
            raise OutOfWork
        oracle, assumptions = self._oracle, list[int]()
        for at in choices:
            if at < 0:
                assumptions += [-literal for literal in self._clauses[~at]]
            else:
                if at not in self._switches:
                    self._switches[at] = oracle.fresh()
                    oracle.add([(-self._switches[at], *self._clauses[at])])
                assumptions.append(self._switches[at])
        if not oracle.solve(assumptions):
            return None
        model = oracle.model()
        true, first = set(model[: self._size]), self._first
        cost = sum(compress(self._weights[first:], map(true.isdisjoint, self._clauses[first:])))
        if not self.model or cost < self.cost:
            self.cost, self.model = cost, model
        return true
