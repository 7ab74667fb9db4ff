"""Exact feasibility of linear inequalities over non-negative rationals, with Farkas certificates.

Floating-point solvers go wrong once impacts grow exponentially, and z3 gives no multipliers. This
is the least-index simplex method without an objective, on sparse rows of integers.
"""

from collections.abc import Callable, Mapping
from math import gcd, lcm

_ONE = -(2**62)  # the key of a row's constant


class Inequalities:
    """Grows by one inequality at a time and goes on from its last solution.

    Unknowns are natural numbers. The surplus of the nth inequality is the unknown ~n.
    Before each pivot, `spend` is told about how many microseconds it will take, and may raise.
    """

    def __init__(self, spend: Callable[[int], None]) -> None:
        self._spend = spend
        # Each row sums to 0, and has a negative coefficient for the unknown that it defines.
        self._rows: dict[int, dict[int, int]] = {}
        self._count = 0

    def add(self, terms: Mapping[int, int], least: int) -> None:
        """Require Σ coefficient · unknown ≥ least."""
        surplus = ~self._count
        self._count += 1
        row = {**terms, _ONE: -least, surplus: -1}
        for unknown in terms.keys() & self._rows.keys():
            row = _eliminate(row, unknown, self._rows[unknown])
        self._rows[surplus] = row

    def contradiction(self) -> dict[int, int] | None:
        """Solve. If that fails, give multipliers of inequalities whose sum cannot hold."""
        rows = self._rows
        while negative := [unknown for unknown, row in rows.items() if row.get(_ONE, 0) < 0]:
            leaving = max(negative)
            row = rows[leaving]
            raising = [unknown for unknown, factor in row.items() if factor > 0]
            if not raising:
                return {~key: -factor for key, factor in row.items() if _ONE < key < 0}
            entering = max(raising)
            affected = [key for key, other in rows.items() if entering in other and key != leaving]
            self._spend((len(rows) + len(affected) * (len(row) + 5)) // 4)
            del rows[leaving]
            row = {unknown: -factor for unknown, factor in row.items()}
            for unknown in affected:
                rows[unknown] = _eliminate(rows[unknown], entering, row)
            rows[entering] = row
        return None

    def solution(self) -> dict[int, int]:
        """The positive values of the last solution, scaled up to integers."""
        rows = [(key, row) for key, row in self._rows.items() if key >= 0 and row.get(_ONE)]
        scale = lcm(*(row[unknown] // gcd(row[unknown], row[_ONE]) for unknown, row in rows))
        return {unknown: row[_ONE] * scale // -row[unknown] for unknown, row in rows}


def _eliminate(row: dict[int, int], unknown: int, definition: dict[int, int]) -> dict[int, int]:
    scale, times = -definition[unknown], row[unknown]
    result = row if scale == 1 else {key: factor * scale for key, factor in row.items()}
    for key, factor in definition.items():
        if total := result.get(key, 0) + factor * times:
            result[key] = total
        else:
            result.pop(key, None)
    if scale > 1 and (divisor := gcd(*result.values())) > 1:
        return {key: factor // divisor for key, factor in result.items()}
    return result
