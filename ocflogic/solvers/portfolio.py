"""Choosing among MaxSAT, the junction tree and branch and bound, for each question anew.

Nobody can tell beforehand how long a search will take, so the methods race. MaxSAT runs, and
whenever it has used up an allowance of work, the others get a turn; then the allowance grows.
The winner starts the next race. Work is counted, not timed, so every run takes the same course.
"""

import math
from collections.abc import Callable, Container, Iterator, Mapping
from contextlib import suppress
from functools import cached_property, partial
from typing import TYPE_CHECKING, Generic, TypeVar, cast

from ocflogic.logic.cost_table import CostTable, CostTerm, height
from ocflogic.logic.formula import FALSE, TRUE, Formula, Relation, atom, conjuncts, negation
from ocflogic.logic.variable import Variable
from ocflogic.solvers.bdd.shortest_path import least_by_diagram, optimal_by_diagram
from ocflogic.solvers.elimination.peeling import peel_away
from ocflogic.solvers.problem import OutOfWork, Problem, Solution, best_if_it_fits, known_solutions
from ocflogic.solvers.sat.cubes import Cubes
from ocflogic.solvers.sat.encoding import MaxSat, Meter
from ocflogic.solvers.sat.hardening import Hardening

if TYPE_CHECKING:
    from ocflogic.solvers.elimination.eliminator import Eliminator

T = TypeVar("T")
Marginals = dict[Variable, list[int | None]]

MAXSAT, TREE, SEARCH = "MaxSAT", "junction tree", "mini-bucket search"
TOULBAR2, HARDENING = "toulbar2", "MaxSAT with the heaviest terms hardened"
_MANY_TERMS, _SHORT_QUERY = 300, 12
DIAGRAM = "shortest path in a BDD"
# All in estimated microseconds.
_LEAST_WORK = 15_000  # before it pays to load numpy and make arrays of formulas
_TO_ENCODE_A_CELL, _TO_ENCODE_A_TERM = 0.6, 25
_EASY = 300  # less than it takes to remember a world and try it on the next question
_GROWTH = 3


class _Won(Exception, Generic[T]):
    def __init__(self, answer: T) -> None:
        self.answer = answer


class _Racer:
    """What is prepared for the problems that differ in their query alone."""

    def __init__(self, problem: Problem, favourite: tuple[str, float]) -> None:
        self.problem = problem._replace(query=TRUE, memory=None)
        self.winner, self.work = favourite
        self.was_easy = False  # MaxSAT answered the latest question at once
        if CostTable in map(type, problem.terms) and self.winner in (MAXSAT, HARDENING):
            encoding = _TO_ENCODE_A_CELL * problem.size + _TO_ENCODE_A_TERM * len(problem.terms)
            self.winner, self.work = TREE, max(3 * encoding, 3000)

    @cached_property
    def eliminator(self) -> "Eliminator":
        from ocflogic.solvers.elimination.eliminator import Eliminator  # loads numpy

        return Eliminator(self.problem.hard, self.problem.terms)

    def race(self, maxsat: Callable[[Meter], T], rivals: Mapping[str, Callable[[float], T]]) -> T:
        """The answer of the method that finishes first."""
        self.was_easy = False
        for work in (self.work, _GROWTH * self.work) if self.winner in rivals else ():
            with suppress(OutOfWork):
                answer, self.work = rivals[self.winner](work), work
                return answer
        allowance, spent = self.work, 0.0

        def meter(work: float) -> None:
            nonlocal allowance, spent
            spent += work
            if spent > allowance:
                allowance *= _GROWTH
                for name, rival in rivals.items():
                    with suppress(OutOfWork):
                        answer = rival(allowance / 2)
                        self.winner, self.work = name, allowance
                        raise _Won(answer)

        try:
            answer = maxsat(meter)
        except _Won as won:
            return cast("T", won.answer)
        # The others have failed with this much, so only a longer search need ask them again.
        self.winner, self.work, self.was_easy = MAXSAT, allowance, spent < _EASY
        return answer


class Portfolio:
    """The optimiser of the engine `sat`."""

    def __init__(self, cubes: Cubes) -> None:
        self._cubes = cubes
        self._maxsat, self._hardening = MaxSat(), Hardening()
        self.expect = self._maxsat.expect
        # A revised sum is much like the one before, so the method that won there goes first.
        self._favourite: tuple[str, float] = MAXSAT, _LEAST_WORK

    @property
    def eliminates(self) -> bool:
        """Whether a method that works on arrays won the latest race."""
        return self._favourite[0] in (TREE, SEARCH, TOULBAR2)

    def extreme(self, problem: Problem, greatest: bool) -> int | None:
        """The least or greatest sum, or `None` if the problem has no world."""
        if not problem.terms and Relation in map(type, problem.query.args or [problem.query]):
            parts = [part for f in (*problem.hard, problem.query) for part in conjuncts(f)]
            if peel_away(parts):
                return 0
        has_tables = CostTable in map(type, problem.terms)
        if not has_tables and (required := self._required(problem)) is not None:
            if not self._cubes.possible(required):
                return None
            if (found := self._among_cubes(problem, required, greatest)) is not None:
                return found
        if not greatest:
            solution = self.best(problem)
            return None if solution is None else solution.cost
        if not has_tables and not _has_small_weights(problem):
            return self._maxsat.greatest(problem)
        memory = {} if problem.memory is None else problem.memory
        if "inverse" not in memory:
            inverse: dict[CostTerm, int] = {~term: weight for term, weight in problem.terms.items()}
            memory["inverse"] = inverse, {}
        solution = self.best(
            problem._replace(terms=memory["inverse"][0], memory=memory["inverse"][1])
        )
        total = sum(weight * height(term) for term, weight in problem.terms.items())
        return None if solution is None else total - solution.cost

    def best(self, problem: Problem) -> Solution | None:
        """A world of the least sum."""
        if len(problem.terms) < _MANY_TERMS and not _suits_elimination(problem):
            return self._maxsat.least(problem)
        racer, query = self._racer(problem), problem.query
        solutions = known_solutions(problem.memory)
        if query in solutions:
            return solutions[query]
        # To try the best world on a large set of evidence costs as much as to ask a small tree.
        found = best_if_it_fits(solutions, query) if query.size < _SHORT_QUERY else None
        if found is None:
            rivals: dict[str, Callable[[float], Solution | None]] = {
                TREE: lambda work: racer.eliminator.by_tree(query, work),
                SEARCH: lambda work: racer.eliminator.by_search(query, work),
                TOULBAR2: lambda work: racer.eliminator.by_toulbar2(query, work),
                DIAGRAM: lambda work: least_by_diagram(problem, work),
            }
            has_tables = CostTable in map(type, problem.terms)
            if not has_tables and (not _has_small_weights(problem) or _has_many_clauses(query)):
                rivals = {HARDENING: partial(self._hardened, problem)}
            found = racer.race(partial(self._maxsat.least, problem), rivals)
            self._favourite = racer.winner, max(racer.work / 1.2, _LEAST_WORK)
            if racer.was_easy:
                return found
        # A rank is often followed by the question for its world, or for the other side's rank.
        for old in [old for old in solutions if old is not TRUE][:-1]:
            del solutions[old]
        solutions[query] = found
        return found

    def optimal(self, problem: Problem) -> Formula:
        """A formula for the worlds of the least sum."""
        if not _suits_elimination(problem):
            return self._maxsat.optimal(problem)
        if (solution := self.best(problem)) is None:
            return FALSE
        racer, query, cost = self._racer(problem), problem.query, solution.cost
        rivals = {
            TREE: lambda work: racer.eliminator.optimal_by_tree(query, cost, work),
            SEARCH: lambda work: racer.eliminator.optimal_by_search(query, cost, work),
            DIAGRAM: lambda work: optimal_by_diagram(problem, work),
        }
        return racer.race(partial(self._maxsat.optimal, problem), rivals)

    def marginals(self, problem: Problem, wanted: Container[Variable]) -> Marginals | None:
        """The least sum for each value of the `wanted` variables; `None` if there is no world."""
        racer = self._racer(problem)
        variables = [variable for variable in problem.variables() if variable in wanted]
        searches = 1 + sum(len(variable.values) - 1 for variable in variables)
        with suppress(OutOfWork):
            return racer.eliminator.marginals(problem.query, searches * racer.work)
        if (solution := self.best(problem)) is None:
            return None
        # Any world of the least cost settles a value of every variable.
        settled = dict.fromkeys(solution.world().items(), solution.cost)

        def least(variable: Variable, index: int) -> int | None:
            if (variable, index) in settled:
                return solution.cost
            found = self.best(problem._replace(query=problem.query & atom(variable, [index])))
            if found is not None and found.cost == solution.cost:
                settled.update(dict.fromkeys(found.world().items(), found.cost))
            return None if found is None else found.cost

        return {v: [least(v, index) for index in range(len(v.values))] for v in variables}

    def ascending(self, problem: Problem) -> Iterator[tuple[dict[Variable, int], int]]:
        """All worlds by their sums. It raises `OutOfWork` at once if no junction tree fits."""
        whole = Problem([*problem.hard, problem.query], problem.terms, problem.size)
        return _Racer(whole, self._favourite).eliminator.ascending(math.inf)

    def _hardened(self, problem: Problem, work: float) -> Solution | None:
        # It needs a new solver for each question, so it takes over only once MaxSAT struggles.
        if self._favourite[0] != HARDENING and work < _GROWTH * _LEAST_WORK:
            raise OutOfWork
        return self._hardening.least(problem, work)

    def _racer(self, problem: Problem) -> _Racer:
        memory = {} if problem.memory is None else problem.memory
        if _Racer not in memory:
            memory[_Racer] = _Racer(problem, self._favourite)
        return cast("_Racer", memory[_Racer])

    def _required(self, problem: Problem) -> int | None:
        required = 0
        for formula in (*problem.hard, problem.query):
            if (mask := self._cubes[formula]) is None:
                return None
            required |= mask
        return required

    def _among_cubes(self, problem: Problem, required: int, greatest: bool) -> int | None:
        """The answer without a solver, if all that one would like to hold are cubes."""
        terms, cubes = cast("Mapping[Formula, int]", problem.terms), self._cubes
        if not greatest and any(cubes[negation(term)] is None for term in terms):
            return None
        order = sorted(terms, key=terms.__getitem__, reverse=True)
        masks = list(map(cubes.__getitem__, order if greatest else map(negation, order)))
        if None in masks:
            return None
        weights = list(map(terms.__getitem__, order))
        gained = cubes.heaviest(required, cast("list[int]", masks), weights)
        return gained if greatest or gained is None else sum(weights) - gained


def _has_small_weights(problem: Problem) -> bool:
    """Weights that outgrow a float mostly dwarf each other, and then MaxSAT is hard to beat."""
    return len(problem.terms) > 16 and max(problem.terms.values()) < 2**40


def _has_many_clauses(query: Formula) -> bool:
    """Such a query is no evidence, and would need a junction tree of its own."""
    return query.size > 50 and sum(len(part.variables) > 1 for part in conjuncts(query)) > 16


def _suits_elimination(problem: Problem) -> bool:
    return CostTable in map(type, problem.terms) or _has_small_weights(problem)
