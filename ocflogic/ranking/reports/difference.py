"""How one ranking differs from another over the same variables."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from ocflogic.engines.protocol import Engine
from ocflogic.logic.formula import FALSE, TRUE, Formula
from ocflogic.logic.signature import Signature
from ocflogic.ranking.queries.belief_set import readable
from ocflogic.ranking.sums import WeightedSum
from ocflogic.support.report import Report
from ocflogic.syntax.printing import query_preview
from ocflogic.text import abbreviated

_MOST_SHIFTS = 8


class Shift(NamedTuple):
    """The worlds whose rank changed by one amount."""

    amount: int
    worlds: Formula


class Difference(Report):
    """What changed. It is false if nothing did.

    `shifts` lists the worlds that both rankings know by how far they moved, from the greatest fall
    on. Where they moved by many different amounts, it holds the first few and is not `complete`.
    `included` are the worlds that only the second knows, `dropped` those that only the first does,
    and `ruled_out` and `allowed` those that became impossible and possible.
    """

    def __init__(
        self, before: WeightedSum, after: WeightedSum, signature: Signature, engine: str
    ) -> None:
        self._signature = signature
        changes = _Changes(before, after, signature, engine)
        self.included, self.dropped, self.ruled_out, self.allowed = map(self._short, changes.sets())
        self.shifts: list[Shift] = []
        self.complete = True
        rest = TRUE
        while (amount := changes.moved.least(rest)) is not None:
            if len(self.shifts) == _MOST_SHIFTS:
                self.complete = False
                break
            level = changes.moved.minimal(rest)
            if amount:
                self.shifts.append(Shift(amount, self._short(level)))
            rest &= ~level
        self.greatest_rise = max(0, changes.moved.greatest(TRUE) or 0)

    def _short(self, worlds: Formula) -> Formula:
        return readable(worlds, self._signature.variables)

    def _sets(self) -> dict[str, Formula]:
        sets = {
            "included": self.included,
            "dropped": self.dropped,
            "ruled out": self.ruled_out,
            "allowed": self.allowed,
        }
        return {name: worlds for name, worlds in sets.items() if worlds is not FALSE}

    def __bool__(self) -> bool:
        return bool(self.shifts or self._sets())

    def lines(self) -> Iterator[str]:
        if not self:
            yield "no difference"
        for amount, worlds in self.shifts:
            direction = "up" if amount > 0 else "down"
            yield f"{direction} by {abbreviated(abs(amount))}: {query_preview(worlds)}"
        if not self.complete:
            yield f"... and by other amounts, up by {abbreviated(self.greatest_rise)} at most"
        for name, worlds in self._sets().items():
            yield f"{name}: {query_preview(worlds)}"

    def data(self) -> dict[str, Any]:
        return {
            "shifts": [{"amount": amount, "worlds": str(worlds)} for amount, worlds in self.shifts],
            "complete": self.complete,
            **{name.replace(" ", "_"): str(worlds) for name, worlds in self._sets().items()},
        }


class _Changes:
    def __init__(
        self, before: WeightedSum, after: WeightedSum, signature: Signature, engine: str
    ) -> None:
        self._before, self._after = before, after
        self._uniform = WeightedSum(TRUE, TRUE, {}).on(engine, signature)
        # The terms that the two share cancel, so a late step of a long history is cheap to compare.
        self.moved: Engine = after.plus(before, -1).on(engine, signature)

    def sets(self) -> Iterator[Formula]:
        old, new = self._before, self._after
        for inside, outside in (
            (new.finite, old.finite),
            (old.finite & new.possible, new.finite),
            (old.possible, new.possible),
            (new.possible, old.possible),
        ):
            worlds = FALSE if inside is outside else inside & ~outside
            yield FALSE if self._uniform.least(worlds) is None else worlds


def same(before: WeightedSum, after: WeightedSum, signature: Signature, engine: str) -> bool:
    """Whether two rankings agree on every world, and on which ones are impossible."""
    changes = _Changes(before, after, signature, engine)
    if any(worlds is not FALSE for worlds in changes.sets()):
        return False
    return not changes.moved.least(TRUE) and not changes.moved.greatest(TRUE)
