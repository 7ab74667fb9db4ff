"""The steps that led to a ranking. They are its lasting form: any engine can replay them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, Literal, NamedTuple, Self

from ocflogic.engines.protocol import Engine
from ocflogic.logic.conditional import Conditional
from ocflogic.logic.formula import TRUE, Formula
from ocflogic.logic.signature import Signature
from ocflogic.logic.variable import Variable
from ocflogic.support.errors import OcfError
from ocflogic.support.integers import within_limit
from ocflogic.support.report import Report
from ocflogic.syntax.printing import query_preview
from ocflogic.text import abbreviated, counted, printable, shorten

_SHOWN_STEPS = 30


class Edit(NamedTuple):
    """One call of a primitive. `amount` is the rank, the shift or the factor."""

    primitive: Literal["include", "shift", "shift_level", "restrict", "scale"]
    worlds: Formula
    amount: int


SHIFTS = ("shift", "shift_level")


class HistoryStep:
    """One change: what was asked for, and the edits that it came to.

    The edits of a step that `restarts` begin from an empty ranking without variables, not from
    its parent's. `variables` are those that the step adds.
    """

    __slots__ = (
        "action",
        "arguments",
        "edits",
        "number",
        "options",
        "parent",
        "restarts",
        "variables",
    )

    def __init__(
        self,
        parent: "HistoryStep | None",
        variables: Sequence[Variable],
        action: str,
        edits: Iterable[Edit],
        arguments: Sequence[Formula | Conditional] = (),
        options: Mapping[str, int | str] = {},
        restarts: bool = False,
    ) -> None:
        self.parent = parent
        self.number: int = 0 if parent is None else parent.number + 1
        self.variables = variables
        self.action = action
        self.edits = tuple(edits)
        self.arguments = tuple(arguments)
        self.options = options
        self.restarts = restarts or parent is None

    @property
    def changes(self) -> bool:
        """Whether the step did anything."""
        return bool(self.restarts or self.edits or self.variables)

    def signature(self) -> Signature:
        """The variables after this step."""
        return Signature([v for step in self.lineage(since_restart=True) for v in step.variables])

    def lineage(self, since_restart: bool = False) -> list["HistoryStep"]:
        """The steps up to this one, oldest first."""
        steps = [self]
        while (parent := steps[-1].parent) and not (since_restart and steps[-1].restarts):
            steps.append(parent)
        return steps[::-1]

    def all_edits(self) -> Iterator[Edit]:
        """The edits that turn an empty ranking into the one after this step."""
        for step in self.lineage(since_restart=True):
            yield from step.edits

    def __str__(self) -> str:
        arguments = ", ".join(map(query_preview, self.arguments[:8])) + ", ..." * (
            len(self.arguments) > 8
        )
        options = (
            f"{name} {value if isinstance(value, str) else abbreviated(value)}"
            for name, value in self.options.items()
        )
        return printable(shorten(" ".join(filter(None, (self.action, arguments, *options))), 400))

    def __repr__(self) -> str:
        return f"<Step {self.number}: {self}>"


def shifts(edits: Iterable[Edit]) -> Iterator[tuple[Formula, int]]:
    """The terms that edits add."""
    return ((worlds, amount) for primitive, worlds, amount in edits if primitive == "shift")


def replay(edits: Iterable[Edit], engine: Engine) -> Engine:
    """Apply edits to an engine, and return it."""
    for primitive, worlds, amount in edits:
        if primitive == "scale":
            engine.scale(amount)
        elif primitive != "restrict":
            getattr(engine, primitive)(worlds, amount)
        elif not engine.restrict(worlds):
            raise no_world_left()
    return engine


def no_world_left() -> OcfError:
    """The error for strict constraints that contradict each other."""
    return OcfError("that is a contradiction: it would leave no possible world")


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

    def shift(self, worlds: Formula, amount: int) -> None:
        if amount:
            self.engine.shift(worlds, within_limit(amount))
            self.edits.append(Edit("shift", worlds, amount))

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


class History(Report, Sequence[HistoryStep]):
    """The steps of a ranking, oldest first. Step 0 is its start."""

    def __init__(self, last: HistoryStep) -> None:
        self._steps = last.lineage()

    def __getitem__(self, index: Any) -> Any:
        return self._steps[index]

    def __len__(self) -> int:
        return len(self._steps)

    def lines(self) -> Iterator[str]:
        left_out = max(0, len(self) - _SHOWN_STEPS)
        for step in self._steps[:1] + self._steps[1 + left_out :]:
            yield f"{step.number}: {step}" + " (no change)" * (not step.changes)
            if left_out and not step.number:
                yield f"... {counted(left_out, 'step')}"

    def data(self) -> list[dict[str, Any]]:
        return [{"step": s.number, "change": str(s), "changed": s.changes} for s in self._steps]
