"""The sets of worlds of a small signature."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from ocflogic.logic.arithmetic import Arithmetic
from ocflogic.logic.formula import FALSE, TRUE, Formula, interpret
from ocflogic.logic.signature import Signature
from ocflogic.logic.variable import Variable
from ocflogic.solvers.bdd.diagrams import decision_formula
from ocflogic.support.deadline import check_deadline
from ocflogic.support.errors import TooLarge

_CACHED_BITS = 2**22
_FORMULA_BITS = 2**33


class _BitSliced(Arithmetic[int]):
    """Adds in all worlds at once: each bit of a sum is the set of worlds in which it is 1."""

    def add(self, a: int, b: int, c: int) -> tuple[int, int]:
        odd = a ^ b
        return odd ^ c, a & b | odd & c


class WorldSets:
    """Sets of worlds as the bits of an integer. The last variable changes fastest."""

    def __init__(self, signature: Signature) -> None:
        self.size = signature.size
        self.all = (1 << self.size) - 1
        self.strides: dict[Variable, int] = {}
        stride = self.size
        for variable in signature.variables:
            self.strides[variable] = stride = stride // len(variable.values)
        self._memo: dict[Formula, int] = {}

    @property
    def arithmetic(self) -> Arithmetic[int]:
        return _BitSliced(self)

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
        allowed = np.zeros(len(variable.values), np.bool_)
        allowed[list(indices)] = True
        worlds = _packed(allowed.repeat(stride))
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
        variables = [variable for variable in self.strides if len(variable.values) > 1]

        @cache
        def branching(worlds: int, depth: int) -> Formula:
            if not worlds or depth == len(variables):
                return TRUE if worlds else FALSE
            check_deadline()
            variable = variables[depth]
            stride = self.strides[variable]
            cases: dict[int, list[int]] = {}
            for index in range(len(variable.values)):
                cases.setdefault(worlds >> index * stride & (1 << stride) - 1, []).append(index)
            rests = ((values, branching(rest, depth + 1)) for rest, values in cases.items())
            return decision_formula(variable, rests)

        return branching(_packed(mask), 0)


def _packed(mask: NDArray[np.bool_]) -> int:
    return int.from_bytes(np.packbits(mask, bitorder="little").tobytes(), "little")
