"""From the cost tables that users write to terms and constraints."""

import math
from collections.abc import Iterable, Sequence
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ocflogic.logic.cost_table import CostTable, CostTerm
from ocflogic.logic.formula import FALSE, TRUE, Formula, Relation, atom, conjunction
from ocflogic.logic.signature import Signature
from ocflogic.logic.variable import Variable
from ocflogic.ranking.reports.previews import names_text
from ocflogic.ranking.sums import WeightedSum, add_terms
from ocflogic.support import limits
from ocflogic.support.errors import OcfError, TooLarge
from ocflogic.support.integers import within_limit
from ocflogic.syntax.printing import word
from ocflogic.text import shorten

_INT64_ROOM = 2**62


class CheckedTable(NamedTuple):
    """Natural `costs`, and where they apply. The other cells are impossible and hold 0."""

    variables: tuple[Variable, ...]
    costs: NDArray[Any]
    allowed: NDArray[np.bool_] | None  # `None` if every cell is


def natural_array(numbers: Sequence[int]) -> NDArray[Any]:
    """Natural numbers as int64 if they fit, and as Python's integers otherwise."""
    return np.array(numbers, np.int64 if max(numbers) < _INT64_ROOM else object)


def checked_tables(signature: Signature, tables: Iterable[Any]) -> Iterable[CheckedTable]:
    """Read pairs of names and costs."""
    for pair in tables if isinstance(tables, Iterable) else [None]:
        if not isinstance(pair, tuple | list) or len(pair) != 2:
            raise OcfError('expected pairs of variables and costs, such as [(["rain"], [0, 2])]')
        yield checked_table(scope(signature, pair[0]), pair[1])


def scope(signature: Signature, names: Any) -> tuple[Variable, ...]:
    """The variables of a table's axes."""
    if isinstance(names, set | frozenset) and len(names) > 1:
        raise OcfError("give a table's variables as a list, in the order of its axes")
    listed = [names] if isinstance(names, str) or not isinstance(names, Iterable) else names
    return tuple(map(signature.variable, listed))


def checked_table(variables: tuple[Variable, ...], costs: Any) -> CheckedTable:
    """Check the shape and the entries of one table."""
    shape = tuple([len(variable.values) for variable in variables])
    if len(set(variables)) < len(variables):
        raise _bad(variables, "names a variable twice")
    if math.prod(shape) > limits.TABLE_CELLS or len(shape) > limits.TABLE_AXES:
        most = f"{limits.TABLE_CELLS:,} cells and {limits.TABLE_AXES} variables"
        raise TooLarge(f"a table has {most} at most; that over {names_text(variables)} has more")
    try:
        array = np.array(costs, order="C")
    except ValueError:
        raise _bad(
            variables, f"must have the shape {shape}, but its rows differ in length"
        ) from None
    if array.shape != shape:
        raise _bad(variables, f"must have the shape {shape}, not {array.shape}")
    if array.dtype.kind in "iuf":
        # For a small table, Python's own loops are quicker than numpy's calls.
        distinct = set(array.ravel().tolist() if array.size < 1000 else np.unique(array).tolist())
        finite = distinct - {math.inf}
        # Beside an inf, numpy has rounded any integer that is longer than a float's mantissa.
        if all(0 <= cost < 2**53 and not cost % 1 for cost in finite):
            allowed = None if len(finite) == len(distinct) else np.asarray(array != math.inf)
            if allowed is not None:
                array[~allowed] = 0
            return CheckedTable(variables, array.astype(np.int64, copy=False), allowed)
    return _cell_by_cell(variables, np.array(costs, object))


def _cell_by_cell(variables: tuple[Variable, ...], array: NDArray[Any]) -> CheckedTable:
    numbers = []
    for position, cost in np.ndenumerate(array):
        is_number = isinstance(cost, Real) and not isinstance(cost, bool)
        if not (is_number and cost >= 0 and (cost == math.inf or cost == int(cost))):
            found = f"has the cost {shorten(repr(cost))} at {cell_text(variables, position)}"
            raise _bad(variables, f"{found}; a cost is a natural number, or inf for impossible")
        numbers.append(0 if cost == math.inf else within_limit(int(cost)))
    allowed = np.array(array != math.inf)
    costs = natural_array(numbers).reshape(array.shape)
    return CheckedTable(variables, costs, None if allowed.all() else allowed)


def cell_text(variables: Sequence[Variable], position: Iterable[int]) -> str:
    """The values at a position of a table."""
    settings = zip(variables, position, strict=True)
    return shorten(", ".join(f"{word(v.name)} = {word(v.values[i])}" for v, i in settings), 200)


def _bad(variables: Sequence[Variable], fault: str) -> OcfError:
    return OcfError(f"the table over {names_text(variables) or 'no variable'} {fault}")


def table_sum(tables: Iterable[CheckedTable]) -> WeightedSum:
    """The sum of tables. Their impossible cells become constraints."""
    constraints: list[Formula] = []
    terms: dict[CostTerm, int] = {}
    for variables, costs, allowed in tables:
        if allowed is not None and len(variables) < 2:
            constraints.append(
                atom(variables[0], allowed.nonzero()[0].tolist()) if variables else FALSE
            )
        elif allowed is not None:
            constraints.append(Relation(variables, allowed))
        if not variables:
            add_terms(terms, [(TRUE, int(costs))])
        elif (table := CostTable(variables, costs)).height:
            terms[table] = 1
    return WeightedSum(conjunction(constraints), TRUE, terms)
