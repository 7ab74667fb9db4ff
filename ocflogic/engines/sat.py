"""The engine that answers by incremental MaxSAT."""

from collections.abc import Iterator, Sequence
from operator import neg
from typing import cast

from ocflogic.engines.region import Problem
from ocflogic.engines.symbolic import SymbolicEngine
from ocflogic.logic.formula import FALSE, TRUE, Formula, conjunction, disjunction, negation
from ocflogic.logic.variable import Variable
from ocflogic.solvers.cubes import Cubes
from ocflogic.solvers.maxsat import Limit, Optimum, minimise
from ocflogic.solvers.oracle import Oracle


class SatEngine(SymbolicEngine):
    """For signatures of any size."""

    name = "sat"

    def _new_optimiser(self, cubes: Cubes) -> "_MaxSat":
        return _MaxSat(cubes)

    def _models(self, formula: Formula, variables: Sequence[Variable]) -> Iterator[Sequence[int]]:
        oracle = Oracle()
        oracle.solver.add_clause([oracle.literal(formula)])
        bits = [bit for variable in variables for bit in oracle.bits(variable)]
        while oracle.solve([]):
            model = oracle.model()
            yield list(oracle.world(model, variables).values())
            oracle.solver.add_clause([-oracle.true, *(-model[bit - 1] for bit in bits)])


class _MaxSat:
    def __init__(self, cubes: Cubes) -> None:
        self._cubes = cubes
        self._oracles: dict[int, Oracle] = {}

    def extreme(self, problem: Problem, greatest: bool) -> int | None:
        required = self._required(problem)
        if required is not None:
            if not self._cubes.possible(required):
                return None
            found = self._among_cubes(problem, required, greatest)
            if found is not None:
                return found
        optimum = _solve(self._oracle(problem), problem, greatest)
        if optimum is None:
            return None
        return sum(problem.terms.values()) - optimum.cost if greatest else optimum.cost

    def optimal(self, problem: Problem) -> Formula:
        oracle = self._oracle(problem)
        optimum = _solve(oracle, problem, False)
        if optimum is None:
            return FALSE
        meaning = {-oracle.literal(term): negation(term) for term in problem.terms}
        assured = set(optimum.kept)

        def within(limit: Limit) -> Formula:
            broken = [negation(meaning[x]) for x in limit.wanted if x not in assured]
            return negation(_at_least(limit.most + 1, broken)[-1]) if broken else TRUE

        for literal, limit in optimum.meaning.items():  # each builds on earlier ones only
            meaning[literal] = within(limit)
        kept = [meaning[literal] for literal in optimum.kept]
        return conjunction([*problem.hard, *kept, *map(within, optimum.limits())])

    def _required(self, problem: Problem) -> int | None:
        required = 0
        for formula in problem.hard:
            if (mask := self._cubes[formula]) is None:
                return None
            required |= mask
        return required

    def _among_cubes(self, problem: Problem, required: int, greatest: bool) -> int | None:
        """The answer without a solver, if all that one would like to hold are cubes."""
        terms, cubes = problem.terms, self._cubes
        if not greatest and any(cubes[negation(term)] is None for term in terms):
            return None
        order = sorted(terms, key=terms.__getitem__, reverse=True)
        masks = list(map(cubes.__getitem__, order if greatest else map(negation, order)))
        if None in masks:
            return None
        weights = list(map(terms.__getitem__, order))
        gained = cubes.heaviest(required, cast("list[int]", masks), weights)
        return gained if greatest or gained is None else sum(weights) - gained

    def _oracle(self, problem: Problem) -> Oracle:
        """Every call assigns all of a solver's variables, so each size of problem has its own."""
        size_class = (problem.size // 128).bit_length() // 2
        oracle = self._oracles.get(size_class)
        if oracle is None or oracle.size > 2 * problem.size + 400:
            oracle = self._oracles[size_class] = Oracle()
        return oracle


def _solve(oracle: Oracle, problem: Problem, greatest: bool) -> Optimum | None:
    known = oracle.literals
    literals = [known[term] if term in known else oracle.literal(term) for term in problem.terms]
    if not greatest:
        literals = list(map(neg, literals))
    wanted = dict(zip(literals, problem.terms.values(), strict=True))
    if len(wanted) < len(literals):  # different formulas with one literal
        wanted = dict.fromkeys(literals, 0)
        for literal, weight in zip(literals, problem.terms.values(), strict=True):
            wanted[literal] += weight
    return minimise(oracle, [oracle.literal(formula) for formula in problem.hard], wanted)


def _at_least(most: int, formulas: Sequence[Formula]) -> list[Formula]:
    """For each k from 0 to `most`, a formula that holds when k or more of `formulas` do."""
    if len(formulas) == 1:
        return [TRUE, formulas[0], *[FALSE] * (most - 1)]
    half = len(formulas) // 2
    left, right = _at_least(most, formulas[:half]), _at_least(most, formulas[half:])
    return [
        disjunction(left[i] & right[k - i] for i in range(min(k, half) + 1))
        if k <= len(formulas)
        else FALSE
        for k in range(most + 1)
    ]
