"""A short formula for a set of worlds, and the values that its worlds have."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from ocflogic.engines.oracle import Oracle
from ocflogic.logic.components import components, variables_of
from ocflogic.logic.formula import (
    AND,
    ATOM,
    FALSE,
    IFF,
    IMPLIES,
    NOT,
    OR,
    TRUE,
    Formula,
    as_literal,
    atom,
    conjunction,
    conjuncts,
    disjunction,
    equivalence,
    fold,
    implication,
    negation,
)
from ocflogic.logic.variable import Variable

Values = dict[Variable, frozenset[int]]

_LONGEST_COVER = 5000  # literals


def possible_values(formula: Formula) -> Values:
    """For each variable of a satisfiable formula, the values that it has in some model."""
    values: Values = {}
    for parts in components(conjuncts(formula)):
        if len(parts) == 1 and (literal := as_literal(parts[0])):
            values[literal[0]] = literal[1]
        else:
            oracle = Oracle()
            oracle.solver.add_clause([oracle.literal(conjunction(parts))])
            values.update(_values_under(oracle, [], variables_of(parts)))
    return values


def readable(formula: Formula, order: Sequence[Variable]) -> Formula:
    """An equivalent of a formula that is false or satisfiable.

    It names the values that are ruled out, and then gives each group of connected variables the
    shortest of three forms: prime clauses, prime cubes, or the one that it came in.
    """
    if formula is FALSE:
        return FALSE
    values = possible_values(formula)
    position = {variable: index for index, variable in enumerate(order)}
    parts = [_literal(variable, values[variable]) for variable in order if variable in values]
    shortened = []
    for group in components(conjuncts(_given(formula, values))):
        variables = sorted(variables_of(group), key=position.__getitem__)
        if len(variables) > 1:  # a single one is described by its values already
            context = {variable: values[variable] for variable in variables}
            shortened.append((position[variables[0]], _shortest(conjunction(group), context)))
    return conjunction(parts + [part for _, part in sorted(shortened, key=lambda item: item[0])])


def _values_under(oracle: Oracle, assumptions: list[int], variables: Sequence[Variable]) -> Values:
    seen: dict[Variable, set[int]] = {variable: set() for variable in variables}
    unsettled = dict(seen)
    for variable in variables:
        bits = oracle.bits(variable)
        for index in range(len(variable.values)):
            spelled = [b if index >> k & 1 else -b for k, b in enumerate(reversed(bits))]
            if index in seen[variable] or not oracle.solve(assumptions + spelled):
                continue
            model = oracle.model()
            for other, value in oracle.world(model, unsettled).items():
                seen[other].add(value)
                if len(seen[other]) == len(other.values):
                    del unsettled[other]
            # The next model should differ from this one as widely as it can.
            oracle.solver.set_phases([-model[b - 1] for v in unsettled for b in oracle.bits(v)])
        unsettled.pop(variable, None)
    return {variable: frozenset(indices) for variable, indices in seen.items()}


def _literal(variable: Variable, indices: frozenset[int]) -> Formula:
    if 2 * len(indices) <= len(variable.values):
        return atom(variable, indices)
    return negation(atom(variable, set(range(len(variable.values))) - indices))


def _given(formula: Formula, values: Values) -> Formula:
    """The formula with the atoms that `values` decide replaced by true or false."""

    def combine(node: Formula, parts: list[Formula]) -> Formula:
        if node.kind is ATOM:
            allowed = values[node.variable]
            return TRUE if allowed <= node.indices else node if allowed & node.indices else FALSE
        if node.kind in (AND, OR):
            return conjunction(parts) if node.kind is AND else disjunction(parts)
        if node.kind in (IMPLIES, IFF):
            return implication(*parts) if node.kind is IMPLIES else equivalence(*parts)
        return negation(*parts)

    return fold(formula, combine, {})


def _shortest(formula: Formula, context: Values) -> Formula:
    """The shortest form found that agrees with `formula` on the values in `context`."""
    atoms: dict[Formula, int] = {}
    length = fold(formula, lambda _, lengths: min(2**30, max(1, sum(lengths))), atoms)
    budget = min(2 * length, _LONGEST_COVER)  # a cover shrinks when its redundant cubes go
    oracle = Oracle()
    oracle.solver.add_clause([oracle.literal(_cube(context))])
    target = oracle.literal(formula)
    position = {variable: index for index, variable in enumerate(context)}
    forms = []
    for sign in (-1, 1):
        cubes, spent = [], 0
        for cube in _prime_cubes(oracle, sign * target, context):
            cubes.append(cube)
            spent += len(cube)
            if spent > budget:
                break
        else:
            cubes = _irredundant(oracle, cubes)
            cubes.sort(key=lambda cube: [(position[v], sorted(cube[v])) for v in cube])
            form = disjunction(map(_cube, cubes)) if sign > 0 else conjunction(map(_clause, cubes))
            forms.append((sum(map(len, cubes)), form))
            budget = min(budget, 2 * forms[-1][0])
    return min([*forms, (length, formula)], key=lambda item: item[0])[1]


def _prime_cubes(oracle: Oracle, target: int, context: Values) -> Iterator[Values]:
    """Cubes that cannot be widened, until they cover the target."""
    uncovered = oracle.fresh()
    while oracle.solve([target, uncovered]):
        world = oracle.world(oracle.model(), context)
        cube = {variable: frozenset([index]) for variable, index in world.items()}
        literals = {variable: oracle.literal(atom(variable, cube[variable])) for variable in cube}
        oracle.solve([-target, *literals.values()])
        needed = set(oracle.core())
        literals = {v: literal for v, literal in literals.items() if literal in needed}
        for variable in list(literals):
            others = [-target, *(x for v, x in literals.items() if v is not variable)]
            if not oracle.solve(others):
                del literals[variable]
            elif not variable.is_boolean:
                ruled_out = _values_under(oracle, others, [variable])[variable]
                cube[variable] = context[variable] - ruled_out
                literals[variable] = oracle.literal(atom(variable, cube[variable]))
        oracle.solver.add_clause([-uncovered, *(-literal for literal in literals.values())])
        yield {variable: cube[variable] for variable in literals}


def _irredundant(oracle: Oracle, cubes: list[Values]) -> list[Values]:
    kept = {oracle.literal(_cube(cube)): cube for cube in sorted(cubes, key=len, reverse=True)}
    for literal in list(kept):
        if not oracle.solve([literal, *(-other for other in kept if other != literal)]):
            del kept[literal]
    return list(kept.values())


def _literals(cube: Mapping[Variable, frozenset[int]]) -> Iterable[Formula]:
    return (_literal(variable, indices) for variable, indices in cube.items())


def _cube(cube: Values) -> Formula:
    return conjunction(_literals(cube))


def _clause(cube: Values) -> Formula:
    """The negation of a cube, as an implication from its positive literals."""
    premises = [literal for literal in _literals(cube) if literal.kind is not NOT]
    conclusions = [negation(literal) for literal in _literals(cube) if literal.kind is NOT]
    if premises and not conclusions:
        conclusions.append(negation(premises.pop()))
    return implication(conjunction(premises), disjunction(conclusions))
