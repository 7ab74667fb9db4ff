"""Edits, the calls that change an engine: recording them, and playing them again."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Literal, NamedTuple, Self, TypeAlias, TypeVar, assert_never, cast

from ocflogic.engines.protocol import Editable, Engine, Marginal
from ocflogic.logic.cost_table import CostTerm
from ocflogic.logic.formula import TRUE, Formula
from ocflogic.logic.variable import Variable
from ocflogic.support.errors import OcfError
from ocflogic.support.integers import within_limit

Primitive: TypeAlias = Literal["include", "shift", "shift_level", "restrict", "scale", "normalise"]
Target = TypeVar("Target", bound=Editable)


class Edit(NamedTuple):
    """One call of a primitive. `amount` is the rank, the shift or the factor.

    Only a shift can have a cost table as its `term`.
    """

    primitive: Primitive
    term: CostTerm
    amount: int


class NoWorldLeft(OcfError):
    """Strict constraints contradict each other."""

    def __init__(self, cause: str = "that is a contradiction: it would leave no possible world"):
        super().__init__(cause)


def replay(edits: Iterable[Edit], target: Target) -> Target:
    """Apply edits to a target, and return it. Nothing else interprets them."""
    for primitive, term, amount in edits:
        worlds = cast("Formula", term)
        match primitive:
            case "shift":
                target.shift(term, amount)
            case "include":
                target.include(worlds, amount)
            case "shift_level":
                target.shift_level(worlds, amount)
            case "restrict":
                if not target.restrict(worlds):
                    raise NoWorldLeft
            case "scale":
                target.scale(amount)
            case "normalise":
                target.normalise()
            case _:
                assert_never(primitive)
    return target


def shifts(edits: Iterable[Edit]) -> Iterator[tuple[CostTerm, int]]:
    """The terms that edits add."""
    return ((term, amount) for primitive, term, amount in edits if primitive == "shift")


def split_normalising(edits: Sequence[Edit]) -> tuple[Sequence[Edit], int | None]:
    """A step's edits without its closing normalisation, and what that took off if it is known."""
    if edits and edits[-1].primitive == "normalise":
        return edits[:-1], None
    if edits and edits[-1][:2] == ("shift", TRUE) and edits[-1].amount < 0:
        return edits[:-1], -edits[-1].amount
    return edits, 0


def deferred_offsets(
    edits: Sequence[Edit], new_engine: Callable[[], Engine], exact_from: int
) -> list[int]:
    """What each "normalise" among the edits takes off, at the price of one search each.

    Before the position `exact_from`, one that a later one makes up for counts as 0.
    """
    offsets: list[int] = []
    marks = [i for i, edit in enumerate(edits) if edit.primitive in ("normalise", "include")]
    engine, done = None, 0
    for position, following in zip(marks, [*marks[1:], None], strict=False):
        if edits[position].primitive != "normalise":
            continue
        made_up_for = following is not None and edits[following].primitive == "normalise"
        if following is not None and following < exact_from and made_up_for:
            offsets.append(0)
            continue
        missing = (edit for edit in edits[done:position] if edit.primitive != "normalise")
        engine, done = replay(missing, engine or new_engine()), position
        offsets.append(engine.least(TRUE) or 0)
        engine.shift(TRUE, -offsets[-1])
    return offsets


class Recorder:
    """An engine that passes everything on to another and notes the edits."""

    everything = TRUE

    def __init__(self, engine: Engine) -> None:
        self.engine, self.name = engine, engine.name
        self.edits: list[Edit] = []

    def include(self, worlds: Formula, rank: int) -> bool:
        done = self.engine.include(worlds, rank)
        if done:
            self.edits.append(Edit("include", worlds, within_limit(rank)))
        return done

    def shift(self, term: CostTerm, amount: int) -> None:
        if amount:
            self.engine.shift(term, within_limit(amount))
            self.edits.append(Edit("shift", term, amount))

    def shift_level(self, worlds: Formula, amount: int) -> None:
        self.engine.shift_level(worlds, amount)
        self.edits.append(Edit("shift_level", worlds, amount))

    def restrict(self, worlds: Formula) -> bool:
        done = self.engine.restrict(worlds)
        if done:
            self.edits.append(Edit("restrict", worlds, 0))
        return done

    def scale(self, factor: int) -> None:
        self.engine.scale(factor)
        self.edits.append(Edit("scale", TRUE, factor))

    def normalise(self) -> int | None:
        least = self.engine.normalise()
        if least is None:
            self.edits.append(Edit("normalise", TRUE, 0))
        elif least:
            self.edits.append(Edit("shift", TRUE, -least))
        return least

    def allows(self, worlds: Formula) -> bool:
        return self.engine.allows(worlds)

    def knows(self, worlds: Formula) -> bool:
        return self.engine.knows(worlds)

    def marginals(self, worlds: Formula, variables: Sequence[Variable]) -> list[Marginal]:
        return self.engine.marginals(worlds, variables)

    def copy(self) -> Self:
        return type(self)(self.engine.copy())

    def least(self, worlds: Formula) -> int | None:
        return self.engine.least(worlds)

    def greatest(self, worlds: Formula) -> int | None:
        return self.engine.greatest(worlds)

    def minimal(self, worlds: Formula) -> Formula:
        return self.engine.minimal(worlds)

    def count(self, worlds: Formula, variables: Sequence[Variable]) -> int:
        return self.engine.count(worlds, variables)

    def ascending(
        self, worlds: Formula, variables: Sequence[Variable]
    ) -> Iterator[tuple[Sequence[int], int]]:
        return self.engine.ascending(worlds, variables)
