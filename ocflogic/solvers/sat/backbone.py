"""The values that the models of a formula have, and the formula in the light of them."""

from collections.abc import Sequence

from ocflogic.logic.components import components, variables_of
from ocflogic.logic.formula import (
    Formula,
    as_literal,
    atom,
    conjunction,
    conjuncts,
    negation,
)
from ocflogic.logic.substitution import Substitution
from ocflogic.logic.variable import Variable
from ocflogic.solvers.sat.oracle import Oracle

Values = dict[Variable, frozenset[int]]


def possible_values(formula: Formula) -> Values:
    """For each variable of a satisfiable formula, the values that it has in some model."""
    values: Values = {}
    for parts in components(conjuncts(formula)):
        if len(parts) == 1 and (alone := as_literal(parts[0])):
            values[alone[0]] = alone[1]
        else:
            oracle = Oracle()
            oracle.solver.add_clause([oracle.literal(conjunction(parts))])
            values.update(values_under(oracle, [], variables_of(parts)))
    return values


def simplified(formula: Formula) -> Formula:
    """A satisfiable formula as the values that it rules out, and what remains to be said."""
    values = possible_values(formula)
    return cube(values) & Substitution(values)(formula)


def values_under(oracle: Oracle, assumptions: list[int], variables: Sequence[Variable]) -> Values:
    """The values that each variable can have under some assumptions."""
    seen: dict[Variable, set[int]] = {variable: set() for variable in variables}
    untried = {variable: set(range(len(variable.values))) for variable in variables}

    def spelled(variable: Variable, index: int) -> list[int]:
        return [b if index >> k & 1 else -b for k, b in enumerate(reversed(oracle.bits(variable)))]

    for variable in variables:
        while untried.get(variable):
            if not oracle.solve(assumptions + spelled(variable, untried[variable].pop())):
                continue
            wishes = []
            for other, index in oracle.world(oracle.model(), untried).items():
                seen[other].add(index)
                untried[other].discard(index)
                if untried[other]:
                    wish = untried[other].pop()
                    untried[other].add(wish)
                    wishes += spelled(other, wish)
                else:
                    del untried[other]
            # The next model should settle a value of as many variables as it can.
            oracle.solver.set_phases(wishes)
    return {variable: frozenset(indices) for variable, indices in seen.items()}


def cube(values: Values) -> Formula:
    """Each variable has one of its values."""
    return conjunction(literal(variable, indices) for variable, indices in values.items())


def literal(variable: Variable, indices: frozenset[int]) -> Formula:
    """Names the values that are allowed or those that are not, whichever are fewer."""
    if 2 * len(indices) <= len(variable.values):
        return atom(variable, indices)
    return negation(atom(variable, set(range(len(variable.values))) - indices))
