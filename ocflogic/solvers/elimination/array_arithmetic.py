"""Comparisons on arrays of truth values, by adding integers cell by cell."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ocflogic.logic.algebra import Algebra
from ocflogic.logic.arithmetic import Arithmetic, Linear
from ocflogic.logic.variable import Variable

_INT64_ROOM = 2**62


class ArrayArithmetic(Arithmetic[NDArray[Any]]):
    """`along(variable, entries)` lays out an entry for each value along that variable's axis."""

    def __init__(
        self,
        algebra: Algebra[NDArray[Any]],
        along: Callable[[Variable, NDArray[Any]], NDArray[Any]],
    ) -> None:
        super().__init__(algebra)
        self._along = along

    def compared(self, linear: Linear, parts: Sequence[NDArray[Any]]) -> NDArray[Any]:
        columns = [[factor * value for value in v.integers] for v, factor in linear.coefficients]
        extremes = [linear.bound, *linear.weights, *(max(map(abs, column)) for column in columns)]
        if sum(map(abs, extremes)) >= _INT64_ROOM:
            return super().compared(linear, parts)
        total = np.zeros((), np.int64)
        for (variable, _), column in zip(linear.coefficients, columns, strict=True):
            total = total + self._along(variable, np.array(column, np.int64))
        for weight, holds in zip(linear.weights, parts, strict=True):
            total = total + np.int64(weight) * holds
        return np.asarray(total == linear.bound if linear.exact else total <= linear.bound)
