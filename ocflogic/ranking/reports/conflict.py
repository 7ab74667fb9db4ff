"""The strict constraints that are to blame when a formula has no possible world."""

from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from ocflogic.logic.formula import Formula, conjuncts
from ocflogic.ranking.history import HistoryStep
from ocflogic.ranking.reports.previews import distinct_previews, term_preview
from ocflogic.solvers.sat.conflict import minimal_conflict
from ocflogic.support.report import Data, Report

_SHOWN, _UNFOLDED = 30, 2


class Constraint(NamedTuple):
    """A formula that every possible world satisfies since some step."""

    formula: Formula
    step: HistoryStep

    @property
    def origin(self) -> str | None:
        """Where it was written. A statement with `for` gives each binding as a reason."""
        reasons = (text for text, broken in self.step.reasons if self.formula in conjuncts(~broken))
        return next(reasons, self.step.origin)


class Conflict(Report):
    """A minimal set of `constraints` that rule a formula out. It is true if they do.

    The set is empty if the formula has a possible world, and also if it contradicts itself.
    """

    def __init__(self, last: HistoryStep, formula: Formula) -> None:
        self.formula = formula
        steps: dict[Formula, HistoryStep] = {}
        for step in last.lineage(since_restart=True):
            for primitive, worlds, _ in step.edits:
                if primitive == "restrict" and isinstance(worlds, Formula):
                    for part in conjuncts(worlds):
                        steps.setdefault(part, step)
        candidates = [Constraint(*pair) for pair in steps.items()]
        blamed = minimal_conflict(formula, list(steps))
        self._ruled_out = blamed is not None
        self.constraints = tuple(candidates[position] for position in blamed or ())

    def __bool__(self) -> bool:
        return self._ruled_out

    def __iter__(self) -> Iterator[Constraint]:
        return iter(self.constraints)

    def __len__(self) -> int:
        return len(self.constraints)

    def lines(self) -> Iterator[str]:
        subject = term_preview(self.formula)
        if not self.constraints:
            yield f"{subject} contradicts itself" if self else f"nothing rules out {subject}"
            return
        yield f"{subject} is ruled out by:"
        yield from (f"  {line}" for line in self._blamed())

    def _blamed(self) -> list[str]:
        """A line for each constraint, or one for many instances of a statement with `for`."""
        runs = [list(run) for _, run in groupby(self, lambda each: id(each.step))]
        lines, single = [], []
        for run in runs:
            place = run[0].step.origin or ""
            bindings = dict.fromkeys((c.origin or "").removeprefix(place).strip(", ") for c in run)
            if len(bindings) > _UNFOLDED:
                first, *_, last = bindings
                lines.append(f"{place} ({len(bindings)} instances, from {first} to {last})")
            else:
                single += run
        previews = distinct_previews([formula for formula, _ in single[:_SHOWN]])
        for constraint, text in zip(single, previews, strict=False):
            lines.append(f"{text} ({constraint.origin or f'step {constraint.step.number}'})")
        return lines + [f"... {len(single) - _SHOWN} more"] * (len(single) > _SHOWN)

    def data(self) -> dict[str, Data]:
        constraints: list[Data] = [
            {"formula": str(each.formula), "step": each.step.number, "origin": each.origin}
            for each in self
        ]
        return {"ruled_out": bool(self), "constraints": constraints}

    def named(self) -> str:
        """The constraints in one line, for an error message."""
        return "; ".join(self._blamed()) or "false"

    def in_one_line(self) -> str:
        """The report for an error message."""
        return next(self.lines()) + f" {self.named()}" * bool(self.constraints)
