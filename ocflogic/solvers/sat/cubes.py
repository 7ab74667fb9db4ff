"""Conjunctions of literals as bit masks, and the heaviest set of them that can hold together.

Each variable owns one bit for each value and a guard bit above them. A cube's mask has the bits of
the values that it excludes, so the conjunction of cubes is the union of their masks. Adding 1 to
every variable's field carries into the guard bit of those that have no value left.
"""

from collections.abc import Sequence
from heapq import heappush, heappushpop

from ocflogic.logic.formula import ATOM, NOT, Formula, conjuncts
from ocflogic.logic.variable import Variable
from ocflogic.support.deadline import check_deadline

_WIDEST_DOMAIN = 2000
_MOST_BITS = 200_000


class Cubes(dict[Formula, int | None]):
    """Maps a formula to its mask, or to `None` if it is no cube. Entries are made on demand."""

    def __init__(self) -> None:
        self._ones = self._guards = 0
        self._fields: dict[Variable, int] = {}

    def __missing__(self, formula: Formula) -> int | None:
        mask = 0
        for part in conjuncts(formula):
            excluded = self._excluded_by(part)
            if excluded is None:
                self[formula] = None
                return None
            mask |= excluded
        self[formula] = mask
        return mask

    def of_literals(self, formula: Formula) -> int:
        """The mask of those conjuncts of a formula that are literals."""
        mask = 0
        for part in conjuncts(formula):
            mask |= self._excluded_by(part) or 0
        return mask

    def _excluded_by(self, literal: Formula) -> int | None:
        """The mask of an atom or its negation."""
        inner = literal.args[0] if literal.kind is NOT else literal
        if inner.kind is not ATOM:
            return None
        size = len(inner.variable.values)
        field = self._fields.get(inner.variable)
        if field is None:
            field = self._guards.bit_length()
            if size > _WIDEST_DOMAIN or field > _MOST_BITS:
                return None
            self._guards |= 1 << (field + size)
            self._ones |= 1 << field
            self._fields[inner.variable] = field
        listed = sum([1 << index for index in inner.indices])
        return (listed if inner is not literal else listed ^ ((1 << size) - 1)) << field

    def possible(self, mask: int) -> bool:
        """Whether a mask leaves each variable a value."""
        return not (mask + self._ones) & self._guards

    def compatible(self, mask: int, others: Sequence[int]) -> list[int]:
        """The positions of the masks that can hold together with `mask`."""
        ones, guards = self._ones, self._guards
        return [i for i, other in enumerate(others) if not ((mask | other) + ones) & guards]

    def heaviest(self, required: int, masks: Sequence[int], weights: Sequence[int]) -> int | None:
        """The greatest weight of cubes that hold together with a possible `required` mask.

        `weights` must descend. The search goes on from the state that has lost least weight.
        That is nearly linear when weights fall off geometrically, as revision by conditionals
        makes them, and hopeless when many are alike: then it soon gives up and returns `None`.
        """
        check_deadline()
        ones, guards, count = self._ones, self._guards, len(masks)
        budget = 6 * count + 30
        # A state is the weight that it has lost, then its position, negated, and its mask.
        frontier: list[tuple[int, int, int]] = []
        lost, position, mask = 0, 0, required
        while position < count:
            joint = mask | masks[position]
            weight = weights[position]
            position += 1
            if (joint + ones) & guards:
                lost += weight
                if frontier and frontier[0][0] < lost:
                    lost, position, mask = heappushpop(frontier, (lost, -position, mask))
                    position = -position
                    budget -= 1
                    if budget < 0:
                        return None
            elif joint != mask:
                heappush(frontier, (lost + weight, -position, mask))
                mask = joint
        return sum(weights) - lost
