"""The engine that keeps every world's rank in a numpy array."""

import copy
from collections.abc import Iterator, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from ocflogic.engines.protocol import Marginal
from ocflogic.engines.world_sets import WorldSets
from ocflogic.logic.cost_table import CostTable, CostTerm
from ocflogic.logic.formula import FALSE, TRUE, Formula
from ocflogic.logic.signature import Signature
from ocflogic.logic.variable import Variable
from ocflogic.support import limits
from ocflogic.support.deadline import check_deadline
from ocflogic.support.errors import TooLarge
from ocflogic.text import abbreviated

_INT64_ROOM = 2**62


class TableEngine:
    """Ranks are int64 while they fit, and Python integers from then on."""

    name = "table"
    everything = TRUE

    def __init__(self, signature: Signature) -> None:
        if signature.size > limits.TABLE_WORLDS:
            raise TooLarge(
                f"the engine 'table' holds {limits.TABLE_WORLDS:,} worlds at most, and this "
                f"signature has {abbreviated(signature.size)}; use the engine 'auto'"
            )
        self._sets = WorldSets(signature)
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

    def shift(self, term: CostTerm, amount: int) -> None:
        if isinstance(term, CostTable):
            ranks = self._writable(self._bound + abs(amount) * max(1, term.height))
            numbers = np.arange(len(ranks))
            cells = tuple(self._values(numbers, variable) for variable in term.variables)
            ranks += term.costs.astype(ranks.dtype)[cells] * amount
            return
        moved = self._known_of(term)
        if moved == self._known:
            self._offset += amount
        elif moved and amount:
            self._writable(self._bound + abs(amount))[self._sets.mask(moved)] += amount

    shift_level = shift

    def restrict(self, worlds: Formula) -> bool:
        remaining = self._sets.of(worlds) & self._possible
        if remaining:
            self._possible = remaining
            self._known &= remaining
        return bool(remaining)

    def scale(self, factor: int) -> None:
        self._writable(max(1, self._bound) * abs(factor))[:] *= factor
        self._offset *= factor

    def normalise(self) -> int:
        least = self.least(TRUE) or 0
        self._offset -= least
        return least

    def allows(self, worlds: Formula) -> bool:
        return bool(self._sets.of(worlds) & self._possible)

    def knows(self, worlds: Formula) -> bool:
        return bool(self._known_of(worlds))

    def minimal(self, worlds: Formula) -> Formula:
        mask = self._sets.mask(self._known_of(worlds))
        if not mask.any():
            return FALSE
        return self._sets.formula(mask & (self._ranks == self._ranks[mask].min()))

    def count(self, worlds: Formula, variables: Sequence[Variable]) -> int:
        return self._known_of(worlds).bit_count()

    def ascending(
        self, worlds: Formula, variables: Sequence[Variable]
    ) -> Iterator[tuple[Sequence[int], int]]:
        numbers = self._by_rank(worlds)
        places = [(self._sets.strides[v], len(v.values)) for v in variables]
        if len(variables) < len(self._sets.strides):
            projected = np.zeros_like(numbers)
            for stride, size in places:
                projected += numbers // stride % size * stride
            numbers = numbers[np.sort(np.unique(projected, return_index=True)[1])]
        for number in map(int, numbers):
            values = [number // stride % size for stride, size in places]
            yield values, self._offset + int(self._ranks[number])

    def marginals(self, worlds: Formula, variables: Sequence[Variable]) -> list[Marginal]:
        numbers = self._by_rank(worlds)
        found: list[Marginal] = [[None] * len(variable.values) for variable in variables]
        for variable, ranks in zip(variables, found, strict=True):
            values, firsts = np.unique(self._values(numbers, variable), return_index=True)
            for value, number in zip(values, numbers[firsts], strict=True):
                ranks[value] = self._offset + int(self._ranks[number])
        return found

    def _by_rank(self, worlds: Formula) -> NDArray[np.intp]:
        numbers = np.flatnonzero(self._sets.mask(self._known_of(worlds)))
        return numbers[np.argsort(self._ranks[numbers], kind="stable")]

    def _values(self, numbers: NDArray[np.intp], variable: Variable) -> NDArray[np.intp]:
        return numbers // self._sets.strides[variable] % len(variable.values)

    def _known_of(self, worlds: Formula) -> int:
        check_deadline()
        return self._sets.of(worlds) & self._known

    def _writable(self, bound: int) -> NDArray[Any]:
        """Replace the array by a copy of its own that has room for entries up to `bound`."""
        self._bound = bound
        self._ranks = self._ranks.astype(np.int64 if bound < _INT64_ROOM else object)
        return self._ranks
