"""What an engine supplies. Operators are written against this and nothing else."""

import math
from collections.abc import Iterator, Sequence
from typing import Protocol, Self, TypeAlias, TypeVar

from ocflogic.logic.cost_table import CostTerm
from ocflogic.logic.formula import Formula
from ocflogic.logic.variable import Variable

Rank: TypeAlias = int | float  # as users see it: an exact integer, or math.inf
Marginal: TypeAlias = list[int | None]  # a rank for each value of a variable


def as_rank(rank: int | None) -> Rank:
    """An engine's rank for users."""
    return math.inf if rank is None else rank


def degree_between(rank: int | None, against: int | None) -> Rank:
    """The degree of belief, given the least ranks for and against."""
    if rank is None:
        return 0 if against is None else -math.inf
    return math.inf if against is None else against - rank


class Proposition(Protocol):
    """A set of worlds, which has a complement."""

    def __invert__(self) -> Self: ...


P = TypeVar("P", bound=Proposition)


class Primitives(Protocol[P]):
    """A ranking that changes in place. These four operations carry the papers' operators.

    `None` is the rank ∞, since arithmetic on `math.inf` overflows beside a huge integer.
    """

    @property
    def everything(self) -> P:
        """The set of all worlds."""

    def least(self, worlds: P, /) -> int | None:
        """The least rank of a known world among `worlds`."""

    def greatest(self, worlds: P, /) -> int | None:
        """The greatest rank of a known world among `worlds`."""

    def include(self, worlds: P, rank: int, /) -> bool:
        """Make the possible ones of `worlds`, none of them known yet, known at `rank`.

        If none is possible, change nothing and return false.
        """

    def shift(self, worlds: P, amount: int, /) -> None:
        """Add `amount` to the ranks of the known ones of `worlds`."""


class Editable(Protocol):
    """The changes that a history records. Whatever has them can have a history replayed on it."""

    def include(self, worlds: Formula, rank: int, /) -> bool:
        """As for `Primitives`."""

    def shift(self, term: CostTerm, amount: int, /) -> None:
        """As for `Primitives`. Given a cost table, add `amount` times its costs."""

    def shift_level(self, worlds: Formula, amount: int, /) -> None:
        """As `shift`, for worlds that are all known and have one rank, which an engine can use."""

    def restrict(self, worlds: Formula, /) -> bool:
        """Make all other worlds impossible, unless that leaves none: then return false."""

    def scale(self, factor: int, /) -> None:
        """Multiply every rank by a factor other than 0."""

    def normalise(self) -> int | None:
        """Move all worlds alike, so that the best has rank 0.

        The result is the rank that it had, or `None` if the search for that is put off until some
        answer depends on it.
        """


class Engine(Editable, Primitives[Formula], Protocol):
    """A ranking over a signature. A new engine knows no world, and all are possible."""

    name: str

    def copy(self) -> Self:
        """An engine with the same ranks, which changes on its own."""

    def allows(self, worlds: Formula, /) -> bool:
        """Whether any of `worlds` is possible."""

    def knows(self, worlds: Formula, /) -> bool:
        """Whether any of `worlds` is known, which is easier to tell than its rank."""

    def minimal(self, worlds: Formula, /) -> Formula:
        """A formula for those of `worlds` that have their least rank; false if none is known."""

    def count(self, worlds: Formula, variables: Sequence[Variable], /) -> int:
        """How many of `worlds` are known, given all the variables that there are."""

    def ascending(
        self, worlds: Formula, variables: Sequence[Variable], /
    ) -> Iterator[tuple[Sequence[int], int]]:
        """Lazily, each assignment to `variables` that a known one of `worlds` has.

        It comes as the positions of the values, with its least rank, and the least ranks first.
        """

    def marginals(self, worlds: Formula, variables: Sequence[Variable], /) -> list[Marginal]:
        """For each variable, the least rank among those of `worlds` that have each value."""
