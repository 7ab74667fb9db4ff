"""A short formula for a set of worlds."""

from collections.abc import Iterable, Iterator, Sequence

from ocflogic.engines.protocol import Engine
from ocflogic.logic.components import components, variables_of
from ocflogic.logic.formula import (
    FALSE,
    NOT,
    TRUE,
    Formula,
    as_literal,
    atom,
    conjunction,
    conjuncts,
    disjunction,
    fold,
    implication,
    negation,
)
from ocflogic.logic.substitution import Substitution
from ocflogic.logic.variable import Variable
from ocflogic.solvers.sat.backbone import Values, cube, literal, possible_values, values_under
from ocflogic.solvers.sat.oracle import Oracle
from ocflogic.support import limits
from ocflogic.support.errors import TooLarge

# The search for a cover ends after so many calls, each weighed by the solver's size.
_WORK = 1_000_000
_LONGEST_COVER = 20_000  # literals


def readable(formula: Formula, order: Sequence[Variable]) -> Formula:
    """An equivalent of a formula that is false or satisfiable.

    It names the values that are ruled out, and then gives each group of connected variables the
    shortest of three forms: prime clauses, prime cubes, or the one that it came in.
    """
    if formula is FALSE:
        return FALSE
    values = possible_values(formula)
    position = {variable: index for index, variable in enumerate(order)}
    shortened = {}
    for group in components(conjuncts(Substitution(values)(formula))):
        variables = sorted(variables_of(group), key=position.__getitem__)
        if len(variables) > 1:  # a single one is described by its values already
            context = {variable: values[variable] for variable in variables}
            shortened[position[variables[0]]] = _shortest(conjunction(map(_tidy, group)), context)
    ruled_out = cube({variable: values[variable] for variable in order if variable in values})
    return conjunction([ruled_out, *(shortened[first] for first in sorted(shortened))])


def layers(ranks: Engine, order: Sequence[Variable]) -> list[Formula]:
    """A short formula for the known worlds of each rank, from the least on."""
    found: list[Formula] = []
    rest = TRUE
    while ranks.knows(rest):
        if len(found) == limits.LAYERS:
            raise TooLarge(f"the ranking has more than {limits.LAYERS:,} layers, the limit")
        found.append(readable(ranks.minimal(rest), order))
        rest &= ~found[-1]
    return found


class _OutOfWork(Exception):
    pass


class _MeteredOracle(Oracle):
    work_left = 0

    def solve(self, assumptions: Iterable[int]) -> bool:
        self.work_left -= self.size
        if self.work_left < 0:
            raise _OutOfWork
        return super().solve(assumptions)


def _shortest(formula: Formula, context: Values) -> Formula:
    """The shortest form found that agrees with `formula` on the values in `context`."""
    lengths: dict[Formula, int] = {}
    length = fold(formula, lambda _, parts: min(2**30, max(1, sum(parts))), lengths)
    oracle = _MeteredOracle()
    oracle.solver.add_clause([oracle.literal(cube(context))])
    target = oracle.literal(formula)
    # It is worth far more where shared parts make the formula much longer in print than it is.
    work = _WORK * (10 if length > 10 * formula.size else 1)
    position = {variable: index for index, variable in enumerate(context)}
    forms = [(length, 2, formula)]
    for preference, sign in enumerate((-1, 1)):
        oracle.work_left = work
        try:
            # A cover shrinks when its redundant cubes go.
            cubes = _cover(oracle, sign * target, context, min(2 * min(forms)[0], _LONGEST_COVER))
        except _OutOfWork:
            continue
        cubes.sort(key=lambda values: [(position[v], sorted(values[v])) for v in values])
        parts = list(map(cube, cubes))
        form = disjunction(parts) if sign > 0 else conjunction(_tidy(~part) for part in parts)
        forms.append((sum(map(len, cubes)), preference, form))
        work = _WORK
    return min(forms)[2]


def _cover(oracle: Oracle, target: int, context: Values, longest: int) -> list[Values]:
    """Prime cubes that cover the target, none of which can go."""
    cubes = []
    for values in _prime_cubes(oracle, target, context):
        cubes.append(values)
        longest -= len(values)
        if longest < 0:
            raise _OutOfWork
    kept = {oracle.literal(cube(values)): values for values in sorted(cubes, key=len, reverse=True)}
    for one in list(kept):
        if not oracle.solve([one, *(-other for other in kept if other != one)]):
            del kept[one]
    return list(kept.values())


def _prime_cubes(oracle: Oracle, target: int, context: Values) -> Iterator[Values]:
    """Cubes that cannot be widened, until they cover the target."""
    uncovered = oracle.fresh()
    while oracle.solve([target, uncovered]):
        world = oracle.world(oracle.model(), context)
        values = {variable: frozenset([index]) for variable, index in world.items()}
        literals = {v: oracle.literal(atom(v, indices)) for v, indices in values.items()}
        oracle.solve([-target, *literals.values()])
        needed = set(oracle.core())
        literals = {v: x for v, x in literals.items() if x in needed}
        for variable in list(literals):
            others = [-target, *(x for v, x in literals.items() if v is not variable)]
            if not oracle.solve(others):
                del literals[variable]
            elif not variable.is_boolean:
                ruled_out = values_under(oracle, others, [variable])[variable]
                values[variable] = context[variable] - ruled_out
                literals[variable] = oracle.literal(literal(variable, values[variable]))
        oracle.solver.add_clause([-uncovered, *map(oracle.negate, literals.values())])
        yield {variable: values[variable] for variable in literals}


def _tidy(formula: Formula) -> Formula:
    """A clause as an implication between positive literals; anything else as it is."""
    denied = conjuncts(negation(formula))
    if not all(map(as_literal, denied)):
        return formula
    premises = [part for part in denied if part.kind is not NOT]
    conclusions = [negation(part) for part in denied if part.kind is NOT]
    if premises and not conclusions:
        conclusions.append(negation(premises.pop()))
    return implication(conjunction(premises), disjunction(conclusions))
