"""The tests of single variables from which learned rules are built, and counting under them."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ocflogic.logic.formula import Formula, atom, conjunction
from ocflogic.logic.variable import Variable

Integers: TypeAlias = NDArray[np.intp]
Flags: TypeAlias = NDArray[np.bool_]
Reals: TypeAlias = NDArray[np.float64]


class Literal(NamedTuple):
    """The position of one variable's value is from `start` to before `stop`, or else is not."""

    column: int
    start: int
    stop: int
    negated: bool

    def holds(self, rows: Integers) -> Flags:
        """Whether it holds in each row of positions."""
        positions = rows[:, self.column]
        inside: Flags = (positions >= self.start) & (positions < self.stop)
        return ~inside if self.negated else inside


def as_rows(states: Sequence[Sequence[int]], width: int) -> Integers:
    """States as an array with one row each."""
    return np.array(states, np.intp).reshape(len(states), width)


def all_hold(literals: Iterable[Literal], rows: Integers) -> Flags:
    """Whether the conjunction of some literals holds in each row."""
    holding = np.ones(len(rows), bool)
    for literal in literals:
        holding &= literal.holds(rows)
    return holding


def as_formula(literals: Iterable[Literal], variables: Sequence[Variable]) -> Formula:
    """The conjunction of some literals, with one part for each variable that they test."""
    allowed: dict[int, set[int]] = {}
    for column, start, stop, negated in sorted(literals):
        positions = allowed.setdefault(column, set(range(len(variables[column].values))))
        if negated:
            positions.difference_update(range(start, stop))
        else:
            positions.intersection_update(range(start, stop))
    return conjunction(one_of(variables[column], at) for column, at in allowed.items())


def one_of(variable: Variable, positions: Iterable[int]) -> Formula:
    """The variable has one of these values. It names the others instead if they are far fewer."""
    chosen = set(positions)
    others = set(range(len(variable.values))) - chosen
    # Stretches of numbers are short to write, however long they are.
    if len(others) == 1 < len(chosen) or (
        2 * len(others) < len(chosen) and not is_ordered(variable)
    ):
        return ~atom(variable, others)
    return atom(variable, chosen)


class Literals(Sequence[Literal]):
    """Every = and ≠ with a value that occurs in `rows`, and every < and ≥ for `ordered` columns.

    The values that occur in all columns are numbered in one series. A literal then covers one
    stretch of that series, or the rest of its column. So one histogram and its running sum give
    the weight of the rows under every literal at once.
    """

    def __init__(self, rows: Integers, ordered: Sequence[bool]) -> None:
        self._codes = np.empty_like(rows)
        plain: list[Literal] = []
        stretches: list[tuple[int, int]] = []
        first = 0
        for column, is_ordered in enumerate(ordered):
            occurring, codes = np.unique(rows[:, column], return_inverse=True)
            self._codes[:, column] = codes + first
            for code, position in enumerate(occurring.tolist(), first):
                if is_ordered and code > first:
                    plain.append(Literal(column, 0, position, False))
                    stretches.append((first, code))
                plain.append(Literal(column, position, position + 1, False))
                stretches.append((code, code + 1))
            first += len(occurring)
        self._size = first
        self._starts, self._stops = as_rows(stretches, 2).T
        self._literals = plain + [literal._replace(negated=True) for literal in plain]

    def __getitem__(self, index: int) -> Literal:  # type: ignore[override]
        return self._literals[index]

    def __len__(self) -> int:
        return len(self._literals)

    def totals(self, groups: Integers, members: Integers, weights: Reals, count: int) -> Reals:
        """For each of `count` groups and each literal, the weight of the members that satisfy it.

        Row `members[i]` is in group `groups[i]` with `weights[i]`.
        """
        width = self._codes.shape[1]
        cells = self._codes[members] + (groups * (self._size + 1) + 1)[:, None]
        histogram = np.bincount(cells.ravel(), weights.repeat(width), count * (self._size + 1))
        running = histogram.reshape(count, -1).cumsum(axis=1)
        inside = running[:, self._stops] - running[:, self._starts]
        return np.concatenate([inside, running[:, -1:] / max(width, 1) - inside], axis=1)


def is_ordered(variable: Variable) -> bool:
    """Whether comparing the variable's values by size makes sense."""
    return len(variable.values) > 2 and all(isinstance(value, int) for value in variable.values)
