"""Clauses that tell a SAT solver the pigeonhole principle, which it needs exponential time to find.

If n variables share n values and all differ, each value is taken. Models say so in two ways: by
`x != y` for each pair, or by a limit for each value, as in `sum(x = v, y = v, z = v) <= 1`. The
clauses here follow from the definitions of the literals, so they change no answer.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from itertools import combinations
from typing import TYPE_CHECKING

from ocflogic.logic.variable import Variable

if TYPE_CHECKING:
    from ocflogic.solvers.sat.oracle import Oracle

_EASY = 4  # so many variables need no help
_CLIQUES_OF_A_VARIABLE = 4


class Pigeonhole:
    """Watches the comparisons of one oracle. `each_value` gives a variable's literals."""

    def __init__(self, oracle: "Oracle", each_value: Callable[[Variable], Sequence[int]]) -> None:
        self._oracle, self._each_value = oracle, each_value
        self._equal: dict[Variable, dict[Variable, int]] = {}
        self._cliques: Counter[Variable] = Counter()
        # For some variables and the position of a value: a limit, and the literal that it is kept.
        self._limits: dict[frozenset[Variable], dict[int, tuple[int, int]]] = {}

    def equality(self, left: Variable, right: Variable) -> int | None:
        """The literal that was noted for `left = right`."""
        return self._equal.get(left, {}).get(right)

    def note_equality(self, left: Variable, right: Variable, literal: int) -> None:
        """Take note of the literal for `left = right`, where both have the same values."""
        equal, size = self._equal, len(left.values)
        equal.setdefault(left, {})[right] = equal.setdefault(right, {})[left] = literal
        if (
            size <= _EASY
            or min(len(equal[left]), len(equal[right])) < size - 1
            or max(self._cliques[left], self._cliques[right]) >= _CLIQUES_OF_A_VARIABLE
        ):
            return
        shared = [variable for variable in equal[left] if variable in equal[right]]
        for candidates in (shared, shared[::-1]):
            clique = [left, right]
            for variable in candidates:
                if len(clique) <= size and all(member in equal[variable] for member in clique):
                    clique.append(variable)
            if len(clique) >= size:
                self._cliques.update(clique)
                self._fill(size, clique, [equal[a][b] for a, b in combinations(clique, 2)])
                return

    def note_limit(
        self, variables: Sequence[Variable], position: int, most: int, literal: int
    ) -> None:
        """Take note of a literal that says that `most` of the variables at most have one value."""
        key = frozenset(variables)
        are_alike = len({variable.value_set for variable in key}) == 1
        if most < 1 or not are_alike or not _EASY < len(key) == len(variables):
            return
        limits = self._limits.setdefault(key, {})
        limits[position] = most, literal
        if len(limits) == len(variables[0].values):
            places = sum(most for most, _ in limits.values())
            self._fill(places, variables, [-kept for _, kept in limits.values()])

    def _fill(self, places: int, variables: Sequence[Variable], unless: Sequence[int]) -> None:
        """Unless one of some literals holds, the values have so many places, each at least one."""
        if places < len(variables):
            self._oracle.add([unless])
        elif places == len(variables):
            holders = list(zip(*map(self._each_value, variables), strict=True))
            gate = self._oracle.conjoin([-literal for literal in unless])
            self._oracle.add([(-gate, *literals) for literals in holders])
