"""Verdicts on postulates, and their counter-examples as tables."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from ocflogic.logic.formula import Formula
from ocflogic.postulates.postulate import Postulate, Query, WorldPart
from ocflogic.ranking.core import Ranking
from ocflogic.ranking.reports.grid import GridReport
from ocflogic.support.markup import html_table, html_text
from ocflogic.support.report import Data, Report
from ocflogic.text import abbreviated, columns, counted, printable

Example = TypeVar("Example", bound=Report)


class CounterExample(GridReport):
    """A ranking and inputs on which a postulate fails. It unpacks to `before, inputs, after`.

    Attributes:
        before: The ranking at the start.
        inputs: The formulas or conditionals that the operator was given.
        after: The ranking after the first input.
        results: The ranking after each input.
        strength: The strength of the changes.

    Examples:
        >>> from ocflogic import check_postulates
        >>> example = check_postulates("shenoy", 4)["AGM success"].counter_example
        >>> before, (formula,), after = example
        >>> before.rank(formula), after.believes(formula)
        (4, False)
    """

    def __init__(
        self,
        postulate: Postulate,
        worlds: Sequence[tuple[Formula, WorldPart]],
        offending: Sequence[int],
        inputs: Sequence[Sequence[Query]],
        rankings: Sequence[Ranking],
        strength: int,
    ) -> None:
        self._postulate, self._worlds, self._offending = postulate, worlds, offending
        self.before, self.after, self.results = rankings[0], rankings[1], tuple(rankings[1:])
        self.inputs = tuple(query for steps in inputs for query in steps)
        self.strength = strength
        self.note = "" if strength == 1 else f"at strength {abbreviated(strength)}"

    def __iter__(self) -> Iterator[Ranking | tuple[Query, ...]]:
        return iter((self.before, self.inputs, self.after))

    def cells(self) -> list[list[str]]:
        """The header, and a row for each world. Stars mark the worlds for which the test fails.

        Examples:
            >>> from ocflogic import check_postulates
            >>> check_postulates("shenoy")["AGM success"].counter_example.cells()[2]
            ['w = 2 *', 'not p', '0', '0']
        """
        inputs = self._postulate.inputs
        afters = (
            f"after {', then '.join(map(str, steps))}" + " respelled" * (steps in inputs[:index])
            for index, steps in enumerate(inputs)
        )
        rows = (
            [
                str(world) + " *" * (number in self._offending),
                ", ".join("not " * (not value) + atom for atom, value in part),
                *(abbreviated(ranking.rank(world)) for ranking in (self.before, *self.results)),
            ]
            for number, (world, part) in enumerate(self._worlds)
        )
        return [["world", "lies in", "before", *afters], *rows]

    def data(self) -> dict[str, Data]:
        """The same as plain data.

        Examples:
            >>> from ocflogic import check_postulates
            >>> check_postulates("shenoy")["AGM success"].counter_example.data()["worlds"][0]
            {'world': 'w = 1', 'atoms': {'p': True}, 'before': 1, 'after': [0], 'offends': False}
        """
        worlds: list[Data] = [
            {
                "world": str(world),
                "atoms": dict(part),
                "before": self.before.rank(world),
                "after": [result.rank(world) for result in self.results],
                "offends": number in self._offending,
            }
            for number, (world, part) in enumerate(self._worlds)
        ]
        return {"inputs": list(map(str, self.inputs)), "strength": self.strength, "worlds": worlds}


@dataclass(frozen=True, repr=False)
class Verdict(Generic[Example]):
    """How one postulate fared.

    Attributes:
        cases: How many were tried. In a proof, a case is a path through the operator's code.
        refused: How many more the operator refused. The verdict says nothing about those.
        counter_example: A minimal case in which the postulate fails, if one was found.
        worlds: For a proof, the number of symbolic worlds, which stand for any number; else 0.

    Examples:
        >>> from ocflogic import check_postulates
        >>> verdict = check_postulates("natural")["C1"]
        >>> verdict.holds, verdict.proved, verdict.counter_example
        (True, True, None)
    """

    cases: int = 0
    refused: int = 0
    counter_example: Example | None = None
    worlds: int = 0

    @property
    def holds(self) -> bool | None:
        """Whether no counter-example was found; `None` if the operator took no such input."""
        return self.counter_example is None if self.cases else None

    @property
    def proved(self) -> bool:
        """Whether the postulate is proved to hold, and did not just survive a search."""
        return bool(self.holds and self.worlds)

    @property
    def summary(self) -> str:
        """The verdict in a few words."""
        if self.counter_example is not None:
            return "fails"
        if not self.cases:
            return "not applicable" + f": {counted(self.refused, 'case')} refused" * bool(
                self.refused
            )
        found = f"holds in {counted(self.cases, 'case')}"
        if self.proved:
            found = f"proved on {self.worlds} symbolic worlds, in {counted(self.cases, 'case')}"
        return found + f"; {abbreviated(self.refused)} more refused" * bool(self.refused)

    def __repr__(self) -> str:
        example = self.counter_example
        return self.summary if example is None else f"{self.summary}:\n{example}"


class PostulateReport(Report, Mapping[str, Verdict[Example]]):
    """The verdict on each postulate, by name.

    Attributes:
        searched: How far the search went, or "" if every verdict is a proof or a refutation.

    Examples:
        >>> from ocflogic import check_postulates
        >>> report = check_postulates("natural")
        >>> [name for name, verdict in report.items() if verdict.holds is False]
        ['independence']
    """

    def __init__(
        self, verdicts: Mapping[str, Verdict[Example]], searched: str, proved_for: str = ""
    ) -> None:
        self._verdicts, self.searched, self._proved_for = dict(verdicts), searched, proved_for

    def __getitem__(self, name: str) -> Verdict[Example]:
        return self._verdicts[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._verdicts)

    def __len__(self) -> int:
        return len(self._verdicts)

    def lines(self) -> Iterator[str]:
        """A line for each postulate, with the counter-example below one that fails.

        Examples:
            >>> from ocflogic import check_postulates
            >>> print(next(check_postulates("shenoy").lines()))
            AGM success               fails
        """
        width = max((columns(printable(name)) for name in self), default=0)
        for name, verdict in self.items():
            yield f"{name}{' ' * (width - columns(printable(name)))}  {verdict.summary}"
            if verdict.counter_example is not None:
                yield from (f"    {line}" for line in verdict.counter_example.lines())
        yield from self._notes()

    def data(self) -> dict[str, Data]:
        """The same as plain data.

        Examples:
            >>> from ocflogic import check_postulates
            >>> check_postulates("natural").data()["postulates"]["C1"]["proved"]
            True
        """
        verdicts: Data = {
            name: {
                "holds": verdict.holds,
                "proved": verdict.proved,
                "worlds": verdict.worlds,
                "cases": verdict.cases,
                "refused": verdict.refused,
                "counter_example": None
                if verdict.counter_example is None
                else verdict.counter_example.data(),
            }
            for name, verdict in self.items()
        }
        return {"postulates": verdicts, "searched": self.searched}

    def _notes(self) -> Iterator[str]:
        if any(verdict.proved for verdict in self.values()):
            yield f"Proofs hold for all ranks, any number of worlds, and {self._proved_for}."
        if self.searched:
            yield f"Searched {self.searched}. What holds there is not proved."

    def _repr_html_(self) -> str:
        rows = [(name, verdict.summary) for name, verdict in self.items()]
        table = html_table("", ["postulate", "verdict"], rows, " ".join(self._notes()))
        return table + "".join(
            f"<div>{html_text(name)}</div>{verdict.counter_example._repr_html_()}"
            for name, verdict in self.items()
            if verdict.counter_example is not None
        )
