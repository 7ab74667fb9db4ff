"""The engine that keeps every world's rank in a numpy array."""

import copy
from collections.abc import Iterator, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from ocflogic import limits
from ocflogic.deadline import check_deadline
from ocflogic.errors import TooLarge
from ocflogic.logic.diagrams import decision_formula
from ocflogic.logic.formula import FALSE, TRUE, Formula, interpret
from ocflogic.logic.signature import Signature
from ocflogic.logic.variable import Variable
from ocflogic.text import abbreviated

_INT64_ROOM = 2**62
_CACHED_BITS = 2**22
_FORMULA_BITS = 2**33


class _WorldSets:
    """Sets of worlds as the bits of an integer. The last variable changes fastest."""

    def __init__(self, signature: Signature) -> None:
        self.size = signature.size
        self.all = (1 << self.size) - 1
        self.strides: dict[Variable, int] = {}
        stride = self.size
        for variable in signature.variables:
            self.strides[variable] = stride = stride // len(variable.values)
        self._memo: dict[Formula, int] = {}

    def of(self, formula: Formula) -> int:
        memo = self._memo
        if formula in memo:
            return memo[formula]
        if self.size > 2**12 and formula.size * self.size > _FORMULA_BITS:
            raise TooLarge("the formula is too long for a table of this size; use the engine 'sat'")
        worlds = interpret(formula, self, memo)
        if len(memo) > 128 + _CACHED_BITS // (self.size + 2000):
            self._memo = {}  # a new one, as another thread may be filling the old
        return worlds

    def atom(self, variable: Variable, indices: frozenset[int]) -> int:
        stride = self.strides[variable]
        worlds = sum(((1 << stride) - 1) << (index * stride) for index in indices)
        period = stride * len(variable.values)
        while period < self.size:
            worlds |= worlds << period
            period *= 2
        return worlds & self.all

    def negate(self, worlds: int) -> int:
        return worlds ^ self.all

    def conjoin(self, sets: Sequence[int]) -> int:
        common = self.all
        for worlds in sets:
            common &= worlds
        return common

    def mask(self, worlds: int) -> NDArray[np.bool_]:
        packed = np.frombuffer(worlds.to_bytes((self.size + 7) // 8, "little"), np.uint8)
        return np.unpackbits(packed, count=self.size, bitorder="little").view(np.bool_)

    def formula(self, mask: NDArray[np.bool_]) -> Formula:
        """A formula for a set of worlds, which branches on one variable after the other."""
        formulas = [FALSE, TRUE]
        codes = mask.astype(np.intp)
        for variable in reversed(self.strides):
            check_deadline()
            rows = codes.reshape(-1, len(variable.values))
            distinct: dict[tuple[int, ...], int] = {}
            numbers = [distinct.setdefault(row, len(distinct)) for row in map(tuple, rows.tolist())]
            codes = np.array(numbers)
            formulas = [_branching(variable, row, formulas) for row in distinct]
        return formulas[int(codes[0])]


def _branching(variable: Variable, row: Sequence[int], formulas: list[Formula]) -> Formula:
    cases: dict[int, list[int]] = {}
    for index, code in enumerate(row):
        cases.setdefault(code, []).append(index)
    return decision_formula(variable, ((values, formulas[code]) for code, values in cases.items()))


class TableEngine:
    """Ranks are int64 while they fit, and Python integers from then on."""

    everything = TRUE

    def __init__(self, signature: Signature) -> None:
        if signature.size > limits.TABLE_WORLDS:
            raise TooLarge(
                f"the engine 'table' holds {limits.TABLE_WORLDS:,} worlds at most, and this "
                f"signature has {abbreviated(signature.size)}; use the engine 'auto'"
            )
        self._sets = _WorldSets(signature)
        self._known = 0
        self._possible = self._sets.all
        # A world's rank is `_offset` plus its entry. Copies share the array, so it never changes.
        self._ranks: NDArray[Any] = np.zeros(signature.size, np.int64)
        self._offset = 0
        self._bound = 0  # on the size of the entries

    def copy(self) -> Self:
        return copy.copy(self)

    def least(self, worlds: Formula) -> int | None:
        known = self._known_of(worlds)
        return self._offset + int(self._ranks[self._sets.mask(known)].min()) if known else None

    def greatest(self, worlds: Formula) -> int | None:
        known = self._known_of(worlds)
        return self._offset + int(self._ranks[self._sets.mask(known)].max()) if known else None

    def include(self, worlds: Formula, rank: int) -> bool:
        new = self._sets.of(worlds) & self._possible
        if new:
            entry = rank - self._offset
            ranks = self._writable(max(self._bound, abs(entry)))
            ranks[self._sets.mask(new)] = entry
            self._known |= new
        return bool(new)

    def shift(self, worlds: Formula, amount: int) -> None:
        moved = self._known_of(worlds)
        if moved == self._known:
            self._offset += amount
        elif moved and amount:
            self._writable(self._bound + abs(amount))[self._sets.mask(moved)] += amount

    def restrict(self, worlds: Formula) -> bool:
        remaining = self._sets.of(worlds) & self._possible
        if remaining:
            self._possible = remaining
            self._known &= remaining
        return bool(remaining)

    def scale(self, factor: int) -> None:
        self._writable(max(1, self._bound) * abs(factor))[:] *= factor
        self._offset *= factor

    def minimal(self, worlds: Formula) -> Formula:
        mask = self._sets.mask(self._known_of(worlds))
        if not mask.any():
            return FALSE
        return self._sets.formula(mask & (self._ranks == self._ranks[mask].min()))

    def count(self, worlds: Formula) -> int:
        return self._known_of(worlds).bit_count()

    def ascending(
        self, worlds: Formula, variables: Sequence[Variable]
    ) -> Iterator[tuple[Sequence[int], int]]:
        numbers = np.flatnonzero(self._sets.mask(self._known_of(worlds)))
        numbers = numbers[np.argsort(self._ranks[numbers], kind="stable")]
        places = [(self._sets.strides[v], len(v.values)) for v in variables]
        if len(variables) < len(self._sets.strides):
            projected = np.zeros_like(numbers)
            for stride, size in places:
                projected += numbers // stride % size * stride
            numbers = numbers[np.sort(np.unique(projected, return_index=True)[1])]
        for number in map(int, numbers):
            values = [number // stride % size for stride, size in places]
            yield values, self._offset + int(self._ranks[number])

    def _known_of(self, worlds: Formula) -> int:
        check_deadline()
        return self._sets.of(worlds) & self._known

    def _writable(self, bound: int) -> NDArray[Any]:
        """Replace the array by a copy of its own that has room for entries up to `bound`."""
        self._bound = bound
        self._ranks = self._ranks.astype(np.int64 if bound < _INT64_ROOM else object)
        return self._ranks
