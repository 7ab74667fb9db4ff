"""A problem as arrays over numbered variables, the form that elimination works on."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property, reduce
from operator import attrgetter
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ocflogic.logic.components import variables_of
from ocflogic.logic.cost_table import CostTable, CostTerm, height
from ocflogic.logic.formula import (
    AND,
    FALSE,
    Formula,
    Relation,
    as_literal,
    atom,
    conjunction,
    conjuncts,
    interpret,
)
from ocflogic.logic.substitution import Substitution
from ocflogic.logic.variable import Variable
from ocflogic.solvers.elimination.array_arithmetic import ArrayArithmetic
from ocflogic.solvers.problem import OutOfWork
from ocflogic.support.deadline import check_deadline

Array: TypeAlias = NDArray[Any]
Cube: TypeAlias = dict[Variable, frozenset[int]]  # the values that each variable may have
Evidence: TypeAlias = dict[int, list[int]]  # the same in a network's numbers

_MOST_CUBES = 256


class Factor(NamedTuple):
    """Costs with one axis for each variable of the scope."""

    scope: tuple[int, ...]
    costs: Array


class CostNetwork:
    """A factor for each term and constraint. A cost of `top` or more means impossible.

    Values that a constraint on one variable rules out are left off its axis, and a variable with
    one value left is in no scope. Floats are used only while they hold every sum exactly.
    """

    def __init__(self, hard: Iterable[Formula], terms: Mapping[CostTerm, int]) -> None:
        parts = [part for formula in hard for part in conjuncts(formula)]
        self.variables = variables_of([*terms, *parts])
        self.numbers = {variable: number for number, variable in enumerate(self.variables)}
        self.sizes = [len(variable.values) for variable in self.variables]
        unary = _cube(part for part in parts if len(part.variables) == 1)
        self.is_empty = FALSE in parts or not all(unary.values())
        self._kept = {self.numbers[v]: sorted(values) or [0] for v, values in unary.items()}
        for number, values in self._kept.items():
            self.sizes[number] = len(values)
        self._weighted: list[tuple[CostTerm, int | None]] = [
            *terms.items(),
            *((part, None) for part in parts if len(part.variables) > 1),
        ]
        sizes, number_of = self.sizes, self.numbers.__getitem__
        self.scopes = [
            tuple([x for x in map(number_of, term.variables) if sizes[x] > 1])
            for term, _ in self._weighted
        ]
        self.total = sum([weight * height(term) for term, weight in terms.items()])
        self.dtype = np.dtype("f4" if self.total < 2**24 else "f8" if self.total < 2**53 else "O")
        self.top = self.total + 1 if self.dtype.hasobject else math.inf
        # How much more time and memory than single precision a cell takes.
        self.cell_weight = 16 if self.dtype.hasobject else self.dtype.itemsize // 4

    def cells(self, scope: Iterable[int]) -> int:
        """The size of an array over these variables."""
        return math.prod(map(self.sizes.__getitem__, scope))

    def values(self, number: int) -> Sequence[int]:
        """For each position on a variable's axis, the position in its domain."""
        return self._kept.get(number) or range(self.sizes[number])

    @cached_property
    def factors(self) -> list[Factor]:
        """The arrays. Ask for them only once their scopes are known to be small."""
        factors = []
        for (term, weight), scope in zip(self._weighted, self.scopes, strict=True):
            check_deadline()
            cells = self._array(term, scope)
            if weight is None:
                costs = np.zeros(cells.shape, self.dtype)
                costs[~cells] = self.top
            else:
                costs = cells.astype(self.dtype)
                if weight != 1:
                    costs *= weight
            factors.append(Factor(scope, costs))
        return factors

    def evidence(self, cube: Cube) -> Evidence | None:
        """What a cube says of this network's variables; `None` if it leaves one no value."""
        evidence = {}
        for variable, allowed in cube.items():
            number = self.numbers.get(variable)
            if number is not None:
                kept = self._kept.get(number)
                positions = [i for i, x in enumerate(kept) if x in allowed] if kept else [*allowed]
                if not positions:
                    return None
                if len(positions) < self.sizes[number]:
                    evidence[number] = positions
        return evidence

    def world(self, positions: Sequence[int]) -> dict[Variable, int]:
        """The world that has these positions on the axes."""
        world = dict(zip(self.variables, positions, strict=True))
        for number, kept in self._kept.items():
            world[self.variables[number]] = kept[positions[number]]
        return world

    def spread(self, scope: Sequence[int], cells: Array, elsewhere: object) -> Array:
        """An array over whole domains, with `elsewhere` for the values that were left off."""
        shape = [len(self.variables[number].values) for number in scope]
        whole = np.full(shape, elsewhere, cells.dtype)
        whole[np.ix_(*map(self.values, scope)) or ...] = cells
        return whole

    def _array(self, term: CostTerm, scope: tuple[int, ...]) -> Array:
        numbers = [self.numbers[variable] for variable in term.variables]
        if isinstance(term, CostTable | Relation):
            cells = term.costs if isinstance(term, CostTable) else term.allowed
            if len(scope) == len(numbers) and self._kept.keys().isdisjoint(numbers):
                return cells
            cells = cells[np.ix_(*map(self.values, numbers))]
        else:
            axes = {self.variables[number]: self.values(number) for number in numbers}
            cells = truth_table(term, axes)
        return cells.reshape([self.sizes[number] for number in scope])


def truth_table(formula: Formula, axes: Mapping[Variable, Sequence[int]]) -> NDArray[np.bool_]:
    """Where a formula holds, with an axis for each variable that has several of these values."""
    algebra = _Grid(axes)
    cells = np.empty(algebra.shape, np.bool_)
    cells[...] = interpret(formula, algebra, {})
    return cells


class _Grid:
    def __init__(self, axes: Mapping[Variable, Sequence[int]]) -> None:
        self._axes = axes
        varying = [variable for variable, values in axes.items() if len(values) > 1]
        self.shape = [len(axes[variable]) for variable in varying]
        self._later = {variable: len(varying) - 1 - at for at, variable in enumerate(varying)}

    def atom(self, variable: Variable, indices: frozenset[int]) -> Array:
        return self._on_axis(variable, np.array([x in indices for x in self._axes[variable]]))

    @property
    def arithmetic(self) -> ArrayArithmetic:
        return ArrayArithmetic(
            self, lambda v, entries: self._on_axis(v, entries.take(self._axes[v]))
        )

    def _on_axis(self, variable: Variable, entries: Array) -> Array:
        if variable not in self._later:
            return entries.reshape(())
        return entries.reshape(-1, *[1] * self._later[variable])

    def negate(self, cells: Array) -> Array:
        return ~cells

    def conjoin(self, parts: Sequence[Array]) -> Array:
        check_deadline()
        return reduce(np.logical_and, parts) if parts else np.array(True)


def _cube(unary: Iterable[Formula]) -> Cube:
    """The values that formulas of one variable each leave."""
    cube: Cube = {}
    for formula in unary:
        if (literal := as_literal(formula)) is None:
            (variable,) = formula.variables
            holds = truth_table(formula, {variable: range(len(variable.values))})
            literal = variable, frozenset(np.flatnonzero(holds).tolist())
        variable, values = literal
        cube[variable] = cube[variable] & values if variable in cube else values
    return cube


def cubes(formula: Formula) -> Iterator[Cube]:
    """Cubes whose union is the formula. It raises `OutOfWork` if that takes many."""
    literals = list(filter(None, map(as_literal, formula.args))) if formula.kind is AND else []
    if literals and len(cube := dict(literals)) == len(formula.args) and all(cube.values()):
        yield cube  # evidence, as it usually comes
        return
    pending = [formula]
    for _ in range(_MOST_CUBES):
        parts = conjuncts(pending.pop())
        wide = [part for part in parts if len(part.variables) != 1]
        cube = _cube(part for part in parts if len(part.variables) == 1)
        if not wide and all(cube.values()):
            yield cube
        elif FALSE not in wide and all(cube.values()):
            rest = conjunction(part for part in parts if part is not wide[0])
            pending += [rest & case for case in _cases(wide[0])]
        if not pending:
            return
    raise OutOfWork


def _cases(formula: Formula) -> list[Formula]:
    denied = conjuncts(~formula)
    if len(denied) > 1:
        return [~part for part in denied]
    if not formula.variables or len(formula.variables[0].values) > _MOST_CUBES:
        raise OutOfWork
    variable = formula.variables[0]
    indices = range(len(variable.values))
    return [atom(variable, [i]) & Substitution({variable: {i}})(formula) for i in indices]


def aligned(factor: Factor, axes: Mapping[int, int], rank: int) -> Array:
    """A view of a factor that broadcasts in an array of `rank` axes, given each variable's axis."""
    places = [axes[number] for number in factor.scope]
    shape = [1] * rank
    for place, size in zip(places, factor.costs.shape, strict=True):
        shape[place] = size
    order = sorted(range(len(places)), key=places.__getitem__)
    return factor.costs.transpose(order).reshape(shape)


def added(parts: Sequence[Array]) -> Array:
    """The sum of arrays that broadcast, the small ones first. It may be one of the parts."""
    total, *others = sorted(parts, key=attrgetter("size"))
    for part in others:
        total = _sum(total, part) if part.size > 1024 else total + part
    return total


def _sum(one: Array, other: Array) -> Array:
    """numpy is slow where its innermost loop is short, so the last few axes are filled in first."""
    shape = tuple(map(max, one.shape, other.shape))
    split, inner = len(shape), 1
    while split and inner < 64:
        split -= 1
        inner *= shape[split]
    cells = math.prod(shape)
    operands = []
    for part in (one, other):
        filled = (*part.shape[:split], *shape[split:])
        is_uneven = filled != part.shape and math.prod(part.shape[split:]) > 1
        is_worth_it = is_uneven and 4 * math.prod(filled) <= cells
        operands.append(_filled(part, filled) if is_worth_it else part)
    total: Array = np.add(*operands, order="C")
    return total


def _filled(part: Array, shape: tuple[int, ...]) -> Array:
    whole = np.empty(shape, part.dtype)
    whole[...] = part
    return whole


def least_over(costs: Array, axes: list[int]) -> Array:
    """The minimum over some axes, which stay with size 1."""
    if costs.size <= 1024:
        return np.asarray(np.minimum.reduce(costs, tuple(axes), keepdims=True))
    # Slice by slice, since numpy's own reduction is slow over short inner axes.
    for axis in axes:
        first, *others = np.split(costs, costs.shape[axis], axis)
        costs = np.minimum(first, others[0]) if others else first
        for other in others[1:]:
            np.minimum(costs, other, out=costs)
    return costs
