"""The steps that led to a ranking. They are its lasting form: any engine can replay them."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from types import MappingProxyType
from typing import TypeAlias, overload

from ocflogic.logic.conditional import Conditional
from ocflogic.logic.formula import Formula
from ocflogic.logic.signature import Signature, Sorts
from ocflogic.logic.variable import Variable
from ocflogic.ranking.edits import Edit
from ocflogic.support.report import Data, Report
from ocflogic.syntax.printing import query_preview
from ocflogic.text import abbreviated, counted, printable, shorten

_SHOWN_STEPS, _SHOWN_OF_A_RUN = 30, 3
Option: TypeAlias = int | str | tuple[int, ...]


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class HistoryStep:
    """One change: what was asked for, and the edits that it came to.

    The edits of a step that `restarts` begin from an empty ranking without variables, not from
    its parent's. `variables` and `sorts` are those that the step adds. `origin` says where it was
    written, and `reasons` are texts that `why` quotes for the worlds of their formulas.
    """

    parent: "HistoryStep | None"
    variables: tuple[Variable, ...]
    action: str
    edits: tuple[Edit, ...]
    arguments: tuple[Formula | Conditional, ...] = ()
    options: Mapping[str, Option] = field(default_factory=dict)
    restarts: bool = False
    origin: str | None = None
    reasons: tuple[tuple[str, Formula], ...] = ()
    sorts: Sorts = field(default_factory=dict)
    number: int = field(init=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "options", MappingProxyType(dict(self.options)))
        object.__setattr__(self, "number", 0 if self.parent is None else self.parent.number + 1)

    @property
    def changes(self) -> bool:
        """Whether the step did anything."""
        return bool(self.restarts or self.edits or self.variables)

    def signature(self) -> Signature:
        """The variables after this step."""
        steps = self.lineage(since_restart=True)
        sorts = {name: values for step in steps for name, values in step.sorts.items()}
        return Signature([variable for step in steps for variable in step.variables], sorts)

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
        options = (f"{name} {_option_text(value)}" for name, value in self.options.items())
        text = shorten(
            " ".join(filter(None, (self.action, shorten(arguments, 300), *options))), 600
        )
        return printable(f"{text}  [{shorten(self.origin, 200)}]" if self.origin else text)

    def __repr__(self) -> str:
        return f"<Step {self.number}: {self}>"


class History(Report, Sequence[HistoryStep]):
    """The steps of a ranking, oldest first. Step 0 is its start."""

    def __init__(self, last: HistoryStep) -> None:
        self._steps = last.lineage()

    @overload
    def __getitem__(self, index: int) -> HistoryStep: ...
    @overload
    def __getitem__(self, index: slice) -> list[HistoryStep]: ...
    def __getitem__(self, index: int | slice) -> HistoryStep | list[HistoryStep]:
        return self._steps[index]

    def __len__(self) -> int:
        return len(self._steps)

    def lines(self) -> Iterator[str]:
        # The steps of one statement with `for` share a place, and differ in the binding after it.
        runs = [list(run) for _, run in groupby(self._steps, _place)]
        left_out = max(0, len(runs) - _SHOWN_STEPS)
        for run in runs[:1] + runs[1 + left_out :]:
            for step in run if len(run) <= _SHOWN_OF_A_RUN else run[:1]:
                yield f"{step.number}: {step}" + " (no change)" * (not step.changes)
            if len(run) > _SHOWN_OF_A_RUN:
                yield f"... {counted(len(run) - 1, 'more step')} from the same line"
            if left_out and run is runs[0]:
                yield f"... {counted(sum(map(len, runs[1 : 1 + left_out])), 'step')}"

    def data(self) -> list[dict[str, Data]]:
        return list(map(_step_data, self._steps))


def _step_data(step: HistoryStep) -> dict[str, Data]:
    data: dict[str, Data] = {"step": step.number, "change": str(step), "changed": step.changes}
    return data | {"options": dict(step.options)} if step.options else data


def _option_text(value: Option) -> str:
    if isinstance(value, tuple):
        return ", ".join(map(abbreviated, value[:8])) + ", ..." * (len(value) > 8)
    return value if isinstance(value, str) else abbreviated(value)


def _place(step: HistoryStep) -> object:
    place = re.match(r".*?\bline \d+", step.origin or "")
    return place[0] if place else step
