"""The exact number of a formula's worlds, by the method that suits each of its parts."""

import math
from collections.abc import Sequence
from contextlib import suppress

from ocflogic.logic.components import components, variables_of
from ocflogic.logic.formula import Formula, Relation, as_literal, conjunction, conjuncts
from ocflogic.logic.signature import world_count
from ocflogic.logic.variable import Variable
from ocflogic.solvers.bdd.diagrams import count_models
from ocflogic.solvers.counting.clause_counter import count_clause_models
from ocflogic.solvers.counting.puzzle_counter import count_puzzle, is_puzzle
from ocflogic.solvers.problem import OutOfWork
from ocflogic.solvers.sat.cnf import Cnf
from ocflogic.support import limits
from ocflogic.support.errors import TooLarge

_FEW_PARTS = 24  # a BDD of so few is built at once
_CELLS_FOR_A_VARIABLE = 2000  # past that, a search is quicker than arrays of long integers


def count_worlds(formula: Formula, variables: Sequence[Variable]) -> int:
    """How many assignments to `variables`, which include the formula's own, satisfy it."""
    small: list[Formula] = []
    counts = []
    left = set(variables)
    for parts in components(conjuncts(formula)):
        if len(parts) <= _FEW_PARTS and Relation not in map(type, parts) and not is_puzzle(parts):
            small += parts
        else:
            own = variables_of(parts)
            counts.append(_count(parts, own))
            left.difference_update(own)
    return math.prod(counts) * _by_diagram_or_search(small, list(left))


def _count(parts: list[Formula], variables: list[Variable]) -> int:
    if is_puzzle(parts):
        with suppress(OutOfWork):
            return count_puzzle(parts)
    from ocflogic.solvers.elimination.projection import model_count  # loads numpy

    if all(v.is_boolean for v in variables) and all(map(_is_clause, parts)):
        with suppress(OutOfWork):
            return model_count(parts, _CELLS_FOR_A_VARIABLE * len(variables))
        return _by_search(parts)
    has_tables = Relation in map(type, parts)
    with suppress(OutOfWork):
        most = (
            limits.ELIMINATION_CELLS // 4 if has_tables else _CELLS_FOR_A_VARIABLE * len(variables)
        )
        return model_count(parts, most)
    return _by_diagram_or_search(parts, variables)


def _is_clause(formula: Formula) -> bool:
    return all(map(as_literal, conjuncts(~formula)))


def _by_diagram_or_search(parts: list[Formula], variables: list[Variable]) -> int:
    try:
        return count_models(conjunction(parts), variables)
    except TooLarge:
        own = variables_of(parts)
        if sum(len(variable.values) for variable in own) > limits.COUNTED_VALUES:
            raise
        return _by_search(parts) * world_count(set(variables).difference(own))


def _by_search(parts: list[Formula]) -> int:
    cnf = Cnf(variables_of(parts))
    for part in parts:
        cnf.require(part)
    if cnf.size > limits.COUNTED_VALUES:
        raise TooLarge(
            f"counting needs a search over more than {limits.COUNTED_VALUES:,} connected values "
            "and gates, which is the limit"
        )
    return count_clause_models(cnf.clauses, cnf.size)
