"""The textbook table of worlds against rules."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence

from ocflogic.engines.protocol import Rank
from ocflogic.inference.contents import Contents
from ocflogic.inference.reports.all_worlds import judged_worlds, short_name
from ocflogic.inference.reports.by_system import NOT_DEFINED
from ocflogic.inference.search.reasoner import Reasoner
from ocflogic.inference.systems.system import System
from ocflogic.ranking.reports.rank_table import compact, latex_world
from ocflogic.support.errors import OcfError
from ocflogic.support.markup import html_table, html_text, latex_text
from ocflogic.support.report import Data, Report
from ocflogic.text import abbreviated, columns, counted, printable, rank_text

_UNDEFINED = "n/a"


class WorldTable(Report):
    """A row for each world: whether it verifies (v) or falsifies (f) each rule, and its ranks.

    Examples:
        >>> from ocflogic import BeliefBase
        >>> BeliefBase(["b", "f"], ["(f | b)"]).table(["z", "c"])
        world | r1 | z c
        ------+----+----
        b  f  | v  | 0 0
        b  !f | f  | 1 1
        !b f  | -  | 0 0
        !b !f | -  | 0 0
        r1: (f | b)
        v: verified, f: falsified, -: does not apply
    """

    def __init__(
        self, base: Contents, reasoner: Reasoner, systems: Mapping[System, bool], limit: int
    ) -> None:
        self._base = base
        worlds = list(judged_worlds(base))
        strict = reasoner.layered.complete().partition.left_over
        possible = list(dict.fromkeys(w.falsified for w in worlds if not w.falsified & strict))
        self._worlds, self._hidden = worlds[:limit], max(0, len(worlds) - limit)
        self._ranks: dict[str, dict[frozenset[int], int] | None] = {}
        for system, is_named in systems.items():
            if base.has_strengths and not system.takes_strengths:
                self._ranks[system.name] = None
            elif (ranks := system.ranks(reasoner, possible)) is not None:
                self._ranks[system.name] = dict(zip(possible, ranks, strict=True))
            elif is_named:
                raise OcfError(f"{system.title} gives the worlds no ranks, so it has no column")
        self._names = [short_name(base, rule) for rule in range(len(base.conditionals))]

    def lines(self) -> Iterator[str]:
        """The table as text.

        Examples:
            >>> from ocflogic import BeliefBase
            >>> next(BeliefBase(["b", "f"], ["(f | b)"]).table().lines())
            'world | r1 | z lex w c'
        """
        worlds = _aligned([compact(judged.world) for judged in self._worlds])
        blocks = [
            _aligned([["world"], *([world] for world in worlds)]),
            _aligned([self._names, *self._marks("-")]),
            _aligned([list(self._ranks), *self._rank_cells("inf")]),
        ]
        rows = [" | ".join(filter(None, row)) for row in zip(*blocks, strict=True)]
        yield rows[0].rstrip()
        yield "-+-".join("-" * columns(block[0]) for block in blocks if block[0])
        yield from (row.rstrip() for row in rows[1:])
        yield from self._notes("-")

    def data(self) -> dict[str, Data]:
        """The rules, and for each world its `marks` and `ranks`, for JSON.

        Examples:
            >>> from ocflogic import BeliefBase
            >>> BeliefBase(["b"], ["b"]).table("z").data()["worlds"][1]
            {'world': {'b': False}, 'marks': ['falsified'], 'ranks': {'z': 1}}
        """
        words = {"v": "verified", "f": "falsified"}
        rows: list[Data] = []
        for judged, marks in zip(self._worlds, self._marks(""), strict=True):
            ranks = {
                name: rank_text(rank) if isinstance(rank, float) else rank
                for name, rank in zip(self._ranks, self._ranks_of(judged.falsified), strict=True)
            }
            marked = list(map(words.get, marks))
            rows.append({"world": dict(judged.world), "marks": marked, "ranks": ranks})
        rules = [rule.data() for rule in self._base.located(range(len(self._names)))]
        return {"rules": rules, "worlds": rows, "cut_off": bool(self._hidden)}

    def latex(self) -> str:
        r"""A `tabular` that needs no package. A false Boolean variable is overlined.

        Examples:
            >>> from ocflogic import BeliefBase
            >>> BeliefBase(["b"], ["b"]).table("z").latex().splitlines()[3]
            'b & v & 0 \\\\'
        """
        groups = filter(None, ["l", "c" * len(self._names), "r" * len(self._ranks)])
        names = [f"${name[0]}_{{{name[1:]}}}$" for name in self._names]
        header = [r"$\omega$", *names, *(rf"$\kappa_{{\mathrm{{{x}}}}}$" for x in self._ranks)]
        rows = zip(self._worlds, self._marks("--"), self._rank_cells(r"$\infty$"), strict=True)
        spanning = rf"\multicolumn{{{len(header)}}}{{l}}"
        return "\n".join(
            [
                rf"\begin{{tabular}}{{{'|'.join(groups)}}}",
                r"\hline",
                " & ".join(header) + r" \\ \hline",
                *(" & ".join([latex_world(j.world), *m, *r]) + r" \\" for j, m, r in rows),
                r"\hline",
                *(rf"{spanning}{{{latex_text(note)}}} \\" for note in self._notes("-")),
                r"\end{tabular}",
            ]
        )

    def _repr_html_(self) -> str:
        cells = zip(self._worlds, self._marks("–"), self._rank_cells("∞"), strict=True)
        rows = [[" ".join(compact(j.world, "¬")), *marks, *ranks] for j, marks, ranks in cells]
        notes = "".join(f"<div>{html_text(note)}</div>" for note in self._notes("–"))
        return html_table("", ["world", *self._names, *self._ranks], rows) + notes

    def _marks(self, neither: str) -> Iterator[list[str]]:
        rules = range(len(self._names))
        for _, verified, falsified in self._worlds:
            yield ["v" if r in verified else "f" if r in falsified else neither for r in rules]

    def _ranks_of(self, falsified: frozenset[int]) -> list[Rank | None]:
        return [None if x is None else x.get(falsified, math.inf) for x in self._ranks.values()]

    def _rank_cells(self, infinity: str) -> Iterator[list[str]]:
        for judged in self._worlds:
            ranks = self._ranks_of(judged.falsified)
            yield [_UNDEFINED if rank is None else abbreviated(rank, infinity) for rank in ranks]

    def _notes(self, neither: str) -> Iterator[str]:
        if self._hidden:
            yield f"... {counted(self._hidden, 'more world')}; a higher limit shows them"
        rules = self._base.located(range(len(self._names)))
        yield from (f"{name}: {rule.text}" for name, rule in zip(self._names, rules, strict=True))
        if rules:
            yield f"v: verified, f: falsified, {neither}: does not apply"
        if None in self._ranks.values():
            yield f"{_UNDEFINED}: {NOT_DEFINED}"


def _aligned(rows: Iterable[Sequence[str]]) -> list[str]:
    """Rows of cells as lines of one width."""
    shown = [list(map(printable, row)) for row in rows]
    widths = [max(map(columns, column)) for column in zip(*shown, strict=True)]
    return [
        " ".join(c + " " * (width - columns(c)) for c, width in zip(row, widths, strict=True))
        for row in shown
    ]
