"""The Pareto-minimal solutions of integer constraints in z3, which may be added lazily."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from fractions import Fraction
from typing import TypeAlias

from ocflogic.solvers.arithmetic.smt import Smt, total
from ocflogic.text import integer_text

Vector: TypeAlias = dict[int, int]


class ParetoSearch:
    """Minimises some unknowns of a solver, which must be declared as natural numbers.

    Args:
        solver: Has the constraints that are known beforehand.
        names: The name in z3 of each entry of a vector.
        passes: Gets a proposed vector and z3's whole model. It says whether the vector is a
            solution, and if not, it tells the solver something that rules this model out. Leave
            it out if the solver has all constraints.
    """

    def __init__(
        self,
        solver: Smt,
        names: Mapping[int, str],
        passes: Callable[[Vector, Mapping[str, Fraction]], bool] | None = None,
    ) -> None:
        self._solver, self._names, self._passes = solver, names, passes
        self._switches: dict[str, str] = {}

    def other_minimal(self, known: Iterable[Vector], least_sum: bool = False) -> Iterator[Vector]:
        """All minimal vectors but the `known` ones.

        With `least_sum`, a vector is left out if its sum is above that of an earlier one.
        """
        latest: Vector = {}
        for latest in known:
            self._exclude_from(latest)
        while True:
            if least_sum and latest:
                bound = integer_text(sum(latest.values()))
                self._solver.tell([f"(assert (<= {total(self._names.values())} {bound}))"])
            if (solution := self._solution({}, near=latest)) is None:
                return
            latest = self._minimal_below(solution)
            yield latest

    def _minimal_below(self, vector: Vector) -> Vector:
        """z3 may lower a huge entry by 1 at a time, so one that gives way is bisected."""
        while True:
            self._exclude_from(vector)
            lower = self._solution(vector, near=vector)
            if lower is None:
                return vector
            index = max((i for i in lower if lower[i] < vector[i]), key=lower.__getitem__)
            vector, least = lower, 0
            while least < vector[index]:
                middle = (least + vector[index]) // 2
                if (lower := self._solution(vector | {index: middle}, near=vector)) is None:
                    least = middle + 1
                else:
                    vector = lower

    def _exclude_from(self, vector: Vector) -> None:
        """Rule out a vector and all that lie above it."""
        lower = (f"(< {self._names[i]} {integer_text(x)})" for i, x in vector.items() if x)
        self._solver.tell([f"(assert (or false {' '.join(lower)}))"])

    def _solution(self, at_most: Vector, near: Vector) -> Vector | None:
        """Any solution under a bound. Staying `near` another leaves little to repair."""
        bounds = self._assumptions("<=", at_most)
        near = near if self._passes else {}
        wishes = dict.fromkeys(self._assumptions(">=", near) + self._assumptions("<=", near))
        for bound in bounds:
            wishes.pop(bound, None)
        is_feasible = False
        while True:
            if self._solver.check([*bounds, *wishes]):
                values = self._solver.values()
                vector = {index: int(values.get(name, 0)) for index, name in self._names.items()}
                if self._passes is None or self._passes(vector, values):
                    return vector
                is_feasible = False
            elif blamed := [wish for wish in self._solver.core() if wish in wishes]:
                if not is_feasible and not (is_feasible := bool(self._solver.check(bounds))):
                    return None  # which spares dropping all wishes one by one
                del wishes[blamed[0]]
            else:
                return None

    def _assumptions(self, relation: str, vector: Vector) -> list[str]:
        """For each entry, the name of an assumption that bounds it."""
        bounds = [f"({relation} {self._names[i]} {integer_text(x)})" for i, x in vector.items()]
        for bound in bounds:
            if bound not in self._switches:
                name = self._switches[bound] = f"bound{len(self._switches)}"
                self._solver.tell([f"(declare-const {name} Bool) (assert (=> {name} {bound}))"])
        return [self._switches[bound] for bound in bounds]
