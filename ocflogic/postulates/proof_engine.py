"""The primitives on a few worlds whose ranks are symbolic, so that an operator's code runs on them.

The operator gets sets of worlds that it can only join and complement. One that looks inside its
formula, or counts worlds, raises an error here, and so is never taken for proved.
"""

from collections.abc import Iterable, Sequence
from typing import NoReturn, cast

from ocflogic.engines.protocol import Engine
from ocflogic.logic.formula import FALSE, TRUE, Formula
from ocflogic.postulates.postulate import WorldNumbers
from ocflogic.ranking.operators.table import Operator, apply
from ocflogic.solvers.arithmetic.symbolic_integers import Linear, Paths, Unsupported, rivals


class _Opaque:
    """A set of worlds that stands where an operator expects a formula."""

    __slots__ = ("_all", "_worlds")

    def __init__(self, worlds: WorldNumbers, everything: WorldNumbers) -> None:
        self._worlds, self._all = worlds, everything

    def __invert__(self) -> "_Opaque":
        return _Opaque(self._all - self._worlds, self._all)

    def __and__(self, other: "_Opaque | Formula") -> "_Opaque":
        return _Opaque(self._worlds & _members(other, self._all), self._all)

    def __or__(self, other: "_Opaque | Formula") -> "_Opaque":
        return _Opaque(self._worlds | _members(other, self._all), self._all)

    def _looked_into(self, *_: object) -> NoReturn:
        raise Unsupported("the inside of a formula")

    __bool__ = __eq__ = __hash__ = __str__ = __repr__ = _looked_into


def _members(worlds: _Opaque | Formula, everything: WorldNumbers) -> WorldNumbers:
    if isinstance(worlds, _Opaque):
        return worlds._worlds
    if worlds is not TRUE and worlds is not FALSE:
        raise Unsupported("a formula of the operator's own")
    return everything if worlds is TRUE else frozenset()


class ProofEngine:
    """Worlds are numbered, and `ranks` holds `None` for an unknown one.

    Attributes:
        levels_taken: How often `minimal` was called. Each call can cut a level off a part.
    """

    def __init__(self, paths: Paths, ranks: Iterable[Linear | None]) -> None:
        self._paths, self.ranks = paths, list(ranks)
        self._all = self._possible = frozenset(range(len(self.ranks)))
        self.everything = _Opaque(self._all, self._all)
        self.levels_taken = 0

    def change(
        self, operator: Operator, sides: Sequence[WorldNumbers], strength: Linear | int
    ) -> None:
        """Run an operator on the worlds of a formula, or on those of AB and of A¬B."""
        apply(cast("Engine", self), list(map(self.formula, sides)), cast("int", strength), operator)

    def formula(self, worlds: Iterable[int]) -> Formula:
        """What passes for the formula of these worlds."""
        return cast("Formula", _Opaque(frozenset(worlds), self._all))

    def least(self, worlds: _Opaque | Formula) -> Linear | None:
        return min(rivals(self._known(worlds).values()), default=None)

    def greatest(self, worlds: _Opaque | Formula) -> Linear | None:
        return max(rivals(self._known(worlds).values(), greatest=True), default=None)

    def knows(self, worlds: _Opaque | Formula) -> bool:
        return bool(self._known(worlds))

    def allows(self, worlds: _Opaque | Formula) -> bool:
        return bool(_members(worlds, self._all) & self._possible)

    def minimal(self, worlds: _Opaque | Formula) -> _Opaque:
        self.levels_taken += 1
        least, known = self.least(worlds), self._known(worlds)
        return _Opaque(frozenset(w for w, rank in known.items() if rank == least), self._all)

    def include(self, worlds: _Opaque | Formula, rank: Linear | int) -> bool:
        if self.knows(worlds):
            raise Unsupported("including a known world")
        new = _members(worlds, self._all) & self._possible
        for world in new:
            self.ranks[world] = self._integer(rank)
        return bool(new)

    def shift(self, worlds: _Opaque | Formula, amount: Linear | int) -> None:
        amount = self._integer(amount)
        for world, rank in self._known(worlds).items():
            self.ranks[world] = self._integer(rank + amount)

    shift_level = shift

    def restrict(self, worlds: _Opaque | Formula) -> bool:
        if remaining := _members(worlds, self._all) & self._possible:
            self._possible = remaining
            self.ranks = [rank if w in remaining else None for w, rank in enumerate(self.ranks)]
        return bool(remaining)

    def scale(self, factor: int) -> None:
        if factor < 1:
            raise Unsupported("a factor that does not keep the order")
        self.ranks = [None if rank is None else rank * factor for rank in self.ranks]

    def normalise(self) -> Linear | None:
        least = self.least(TRUE)
        if least is not None:
            self.shift(TRUE, -least)
        return least

    def _known(self, worlds: _Opaque | Formula) -> dict[int, Linear]:
        members = sorted(_members(worlds, self._all))
        return {world: rank for world in members if (rank := self.ranks[world]) is not None}

    def _integer(self, number: Linear | float) -> Linear:
        if isinstance(number, float):
            raise Unsupported("a rank that is not whole")
        return number if isinstance(number, Linear) else self._paths.constant(number)


def ascending_ranks(paths: Paths, sizes: Sequence[int], believed: int | None) -> list[Linear]:
    """Unknown ranks for parts of these sizes. They ascend in each, and from 0 in one.

    Each rank is the one before it plus an unknown gap, so most comparisons need no solver. The
    unknown numbered 1 is left for the strength.
    """
    ranks: list[Linear] = []
    for part, size in enumerate(sizes):
        rank = paths.constant(0)
        for position in range(size):
            if position or part != believed:
                rank = cast("Linear", rank + paths.unknown(len(ranks) + 2))
            ranks.append(rank)
    return ranks
