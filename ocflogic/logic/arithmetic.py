"""Linear constraints in terms of "and" and "not", for any algebra.

Each integer variable is split into the bits of its value, so that a constraint becomes
Σ weight · [condition] ≤ bound, or = bound, with positive weights. A circuit of adders then works
out the bits of that sum and compares them with the bound's. Its size is proportional to the number
of 1 bits in the weights, however large they are.
"""

import math
from collections import defaultdict, deque
from collections.abc import Sequence
from typing import Generic, NamedTuple, TypeVar

from ocflogic.logic.algebra import Algebra, differ, disjoin
from ocflogic.logic.variable import Variable
from ocflogic.support.deadline import check_deadline

T = TypeVar("T")


class Linear(NamedTuple):
    """Σ coefficient · variable + Σ weight · [formula] is at most `bound`, or is `exact`ly that.

    `weights` has an entry for each of the formulas, whose meanings are passed beside it.
    """

    coefficients: tuple[tuple[Variable, int], ...]
    weights: tuple[int, ...]
    bound: int
    exact: bool

    def allowed_positions(self) -> frozenset[int]:
        """For a constraint on one variable alone, the values that satisfy it."""
        ((variable, factor),), bound = self.coefficients, self.bound
        values = enumerate(variable.integers)
        if self.exact:
            return frozenset([i for i, value in values if factor * value == bound])
        return frozenset([i for i, value in values if factor * value <= bound])

    def solutions(self) -> list[tuple[int, int]]:
        """For an equation between two variables alone, the pairs of positions that solve it."""
        (left, a), (right, b) = self.coefficients
        wanted = {self.bound - b * value: j for j, value in enumerate(right.integers)}
        return [
            (i, wanted[a * value]) for i, value in enumerate(left.integers) if a * value in wanted
        ]


class Arithmetic(Generic[T]):
    """Gives comparisons their meaning in an algebra. A subclass brings better encodings."""

    def __init__(self, algebra: Algebra[T]) -> None:
        self.algebra = algebra

    def holds(self, linear: Linear, parts: Sequence[T]) -> T:
        """The meaning of a constraint, given that of the formulas that it counts."""
        if len(linear.coefficients) == 1 and not any(linear.weights):
            return self.among(linear.coefficients[0][0], linear.allowed_positions())
        return self.compared(linear, parts)

    def compared(self, linear: Linear, parts: Sequence[T]) -> T:
        """The same for a constraint that is more than a limit on one variable."""
        weighted, bound = self.weighted_bits(linear, parts)
        most = sum(weight for weight, _ in weighted)
        if bound < 0 or bound >= most + linear.exact:
            return self.constant(bound >= 0 and not linear.exact)
        algebra, bits = self.algebra, self._bits_of_sum(weighted)
        places = range(max(bound.bit_length(), 1 + max(bits, default=0)))
        clear = [algebra.negate(bits[k]) if k in bits else self.constant(True) for k in places]
        if linear.exact:
            return algebra.conjoin(
                [algebra.negate(clear[k]) if bound >> k & 1 else clear[k] for k in places]
            )
        within = self.constant(True)  # whether the bits so far are at most the bound's
        for k in places:
            both = [clear[k], within]
            within = disjoin(algebra, both) if bound >> k & 1 else algebra.conjoin(both)
        return within

    def paired(self, left: Variable, right: Variable, pairs: Sequence[tuple[int, int]]) -> T:
        """The two variables have one of these pairs of positions. None occurs twice on one side."""
        algebra = self.algebra

        def sides(chosen: Sequence[tuple[int, int]]) -> list[T]:
            lefts, rights = frozenset(i for i, _ in chosen), frozenset(j for _, j in chosen)
            return [self.among(left, lefts), self.among(right, rights)]

        # Each variable picks a pair, and the numbers of the two pairs agree in every bit.
        conditions = sides(pairs)
        for k in range(max(0, len(pairs) - 1).bit_length()):
            with_bit = [pair for number, pair in enumerate(pairs) if number >> k & 1]
            conditions.append(algebra.negate(differ(algebra, *sides(with_bit))))
        return algebra.conjoin(conditions)

    def constant(self, truth: bool) -> T:
        """True or false."""
        true = self.algebra.conjoin([])
        return true if truth else self.algebra.negate(true)

    def among(self, variable: Variable, indices: frozenset[int]) -> T:
        """An atom that may allow no value, or all."""
        if not indices or len(indices) == len(variable.values):
            return self.constant(bool(indices))
        if variable.is_boolean and 0 in indices:
            return self.algebra.negate(self.algebra.atom(variable, frozenset({1})))
        return self.algebra.atom(variable, indices)

    def binary(self, variable: Variable) -> tuple[int, list[tuple[int, T]]]:
        """A variable as its least value plus weighted conditions, the bits of what it has more."""
        least = min(variable.integers)
        step = math.gcd(*(value - least for value in variable.integers)) or 1
        codes = [(value - least) // step for value in variable.integers]
        bits = []
        for k in range(max(codes).bit_length()):
            check_deadline()
            if indices := frozenset([i for i, code in enumerate(codes) if code >> k & 1]):
                bits.append((step << k, self.among(variable, indices)))
        return least, bits

    def weighted_bits(self, linear: Linear, parts: Sequence[T]) -> tuple[list[tuple[int, T]], int]:
        """The left side of a constraint as conditions with positive weights, and its bound then."""
        signed, bound = list(zip(linear.weights, parts, strict=True)), linear.bound
        for variable, factor in linear.coefficients:
            least, bits = self.binary(variable)
            bound -= factor * least
            signed += [(factor * weight, bit) for weight, bit in bits]
        # −w·[c] is w·[not c] − w.
        bound -= sum(weight for weight, _ in signed if weight < 0)
        return [(abs(w), c if w > 0 else self.algebra.negate(c)) for w, c in signed if w], bound

    def add(self, a: T, b: T, c: T) -> tuple[T, T]:
        """The low and the high bit of the sum of three bits."""
        algebra = self.algebra
        odd = differ(algebra, a, b)
        carry = disjoin(algebra, [algebra.conjoin([a, b]), algebra.conjoin([odd, c])])
        return differ(algebra, odd, c), carry

    def _bits_of_sum(self, weighted: Sequence[tuple[int, T]]) -> dict[int, T]:
        """The bits of the sum by their place; those that are left out are 0."""
        columns: defaultdict[int, deque[T]] = defaultdict(deque)
        for weight, condition in weighted:
            for place, digit in enumerate(reversed(f"{weight:b}")):
                if digit == "1":
                    columns[place].append(condition)
        bits: dict[int, T] = {}
        place = 0
        while columns:
            column = columns.pop(place, deque())
            while len(column) > 1:
                check_deadline()
                third = column.popleft() if len(column) > 2 else self.constant(False)
                low, carry = self.add(column.popleft(), column.popleft(), third)
                column.append(low)
                columns[place + 1].append(carry)
            if column:
                bits[place] = column[0]
            place += 1
        return bits
