"""Problems as MaxSAT: which solver takes them, and the literals of their terms."""

from collections.abc import Callable, Mapping, Sequence
from typing import cast

from ocflogic.logic.comparison import comparison
from ocflogic.logic.cost_table import CostTable, CostTerm, as_formulas
from ocflogic.logic.expression import added
from ocflogic.logic.formula import (
    FALSE,
    TRUE,
    Formula,
    Relation,
    conjunction,
    conjuncts,
    negation,
)
from ocflogic.solvers.problem import Problem, Solution
from ocflogic.solvers.sat.maxsat import Limit, Optimum, minimise
from ocflogic.solvers.sat.oracle import Oracle

_MANY_CONSTRAINTS = 64
_COMMITTED_ORACLES = 4

Meter = Callable[[float], None]


class _Committed:
    """An oracle that has constraints as plain clauses, and so serves only problems with them."""

    def __init__(self) -> None:
        self.oracle = Oracle()
        self.constraints: set[Formula] = set()


class MaxSat:
    """Keeps oracles from one problem to the next, with all that they have learnt."""

    def __init__(self) -> None:
        self._shared: dict[int, Oracle] = {}
        self._committed: list[_Committed] = []
        self._strict: set[Formula] = set()

    def expect(self, constraint: Formula) -> None:
        """Take note of a constraint that later problems will have.

        If it is a whole model, its parts become plain clauses. Smaller ones stay assumptions, so
        that rankings which differ only in those share a solver.
        """
        parts = [part for part in conjuncts(constraint) if len(part.variables) > 1]
        if _is_a_model(parts):
            self._strict.update(parts)

    def least(self, problem: Problem, meter: Meter | None = None) -> Solution | None:
        """A world of the least sum. `meter` is told of the work as it is done."""
        oracle, optimum = self._solve(problem, meter)
        if optimum is None:
            return None
        model, variables = optimum.model, problem.later_variables()
        return Solution(optimum.cost, lambda: oracle.world(model, variables()))

    def greatest(self, problem: Problem) -> int | None:
        """The greatest sum of a problem whose terms are formulas."""
        oracle, given = self._prepared(problem)
        optimum = _minimised(oracle, given, _wanted(oracle, problem.terms, True), None)
        return None if optimum is None else sum(problem.terms.values()) - optimum.cost

    def optimal(self, problem: Problem, meter: Meter | None = None) -> Formula:
        """A formula for the worlds of the least sum."""
        terms: dict[CostTerm, int] = {}
        for formula, weight in as_formulas(problem.terms.items()):
            terms[formula] = terms.get(formula, 0) + weight
        oracle, optimum = self._solve(problem._replace(terms=terms), meter)
        if optimum is None:
            return FALSE
        meaning = {-oracle.literal(f): negation(f) for f in terms if isinstance(f, Formula)}
        assured = set(optimum.kept)

        def within(limit: Limit) -> Formula:
            broken = [negation(meaning[x]) for x in limit.wanted if x not in assured]
            return comparison(added(broken, True), "<=", limit.most) if broken else TRUE

        for literal, limit in optimum.meaning.items():  # each builds on earlier ones only
            meaning[literal] = within(limit)
        kept = [meaning[literal] for literal in optimum.kept]
        return conjunction([*problem.hard, problem.query, *kept, *map(within, optimum.limits())])

    def _solve(self, problem: Problem, meter: Meter | None) -> tuple[Oracle, Optimum | None]:
        oracle, given = self._prepared(problem)
        return oracle, _minimised(oracle, given, _wanted(oracle, problem.terms, False), meter)

    def _prepared(self, problem: Problem) -> tuple[Oracle, list[int]]:
        """An oracle, and the assumptions under which it has the problem's constraints."""
        assumed, strict = [*problem.hard, problem.query], self._strict
        if strict:
            assumed[-1:] = conjuncts(problem.query)
        if strict and _is_a_model(constraints := [f for f in assumed if f in strict]):
            committed = self._committed_to(constraints, problem)
            oracle = committed.oracle
            assumed = [formula for formula in assumed if formula not in committed.constraints]
        else:
            # Every call assigns all of a solver's variables, so each size of problem has its own.
            size_class = (problem.size // 128).bit_length() // 2
            if size_class not in self._shared or _is_cluttered(self._shared[size_class], problem):
                self._shared[size_class] = Oracle()
            oracle = self._shared[size_class]
        return oracle, [oracle.literal(formula) for formula in assumed if formula is not TRUE]

    def _committed_to(self, constraints: list[Formula], problem: Problem) -> _Committed:
        """An oracle with all but a few of the constraints as clauses."""
        wanted = set(constraints)
        # Queries touch the same large group with different small ones, which stay assumptions.
        common = max((wanted & c.constraints for c in self._committed), key=len, default=set())
        if len(wanted) - len(common) <= _MANY_CONSTRAINTS < len(common):
            wanted = common
        usable = (c for c in self._committed if wanted >= c.constraints and c.constraints)
        chosen = max(usable, key=lambda c: len(c.constraints), default=None)
        self._committed = [c for c in self._committed if c is not chosen][: _COMMITTED_ORACLES - 1]
        if chosen is None or _is_cluttered(chosen.oracle, problem):
            chosen = _Committed()
        if len(wanted) > len(chosen.constraints):
            for formula in constraints:
                if formula in wanted and formula not in chosen.constraints:
                    chosen.oracle.add(chosen.oracle.clauses(formula))
            chosen.constraints = wanted
        self._committed.insert(0, chosen)  # only now, in case of an interruption
        return chosen


def _is_a_model(constraints: Sequence[Formula]) -> bool:
    return len(constraints) > _MANY_CONSTRAINTS or Relation in map(type, constraints)


def _is_cluttered(oracle: Oracle, problem: Problem) -> bool:
    return oracle.size > 2 * max(problem.size, oracle.first_size) + 400


def _minimised(
    oracle: Oracle, given: list[int], wanted: dict[int, int], meter: Meter | None
) -> Optimum | None:
    oracle.first_size = oracle.first_size or oracle.size
    oracle.meter = meter
    try:
        return minimise(oracle, given, wanted)
    finally:
        oracle.meter = None


def _wanted(oracle: Oracle, terms: Mapping[CostTerm, int], to_hold: bool) -> dict[int, int]:
    """The literals that one would like to be true, with what it costs if they are not."""
    sign, known = 1 if to_hold else -1, cast("Mapping[CostTerm, int]", oracle.literals).get
    wanted: dict[int, int] = {}
    if CostTable not in map(type, terms):
        formulas = cast("Mapping[Formula, int]", terms).items()
        wanted = {sign * (known(f) or oracle.literal(f)): weight for f, weight in formulas}
        if len(wanted) == len(terms):
            return wanted
        wanted = {}  # different formulas have one literal
    for term, weight in terms.items():
        for literal, cost in oracle.costs(term):
            wanted[sign * literal] = wanted.get(sign * literal, 0) + cost * weight
    return wanted
