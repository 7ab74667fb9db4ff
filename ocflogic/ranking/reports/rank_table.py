"""The table of ranks as the papers draw it: a row for each rank, with its worlds side by side."""

from collections.abc import Iterator, Sequence
from itertools import groupby, islice
from typing import Any

from ocflogic.engines.protocol import Engine
from ocflogic.logic.formula import Formula
from ocflogic.logic.signature import Signature, world_count
from ocflogic.logic.variable import Value, Variable, value_text
from ocflogic.ranking.queries.worlds import World, check_listable, named
from ocflogic.support.markup import html_table, latex_text
from ocflogic.support.report import Data, Report
from ocflogic.syntax.printing import word
from ocflogic.text import abbreviated, columns, counted, shorten

DEFAULT_LIMIT = 32
_SHOWN_VARIABLES = 10
_WIDTH = 96
_LATEX_WIDTH = 64
_LONGEST_WORD = 24
_EMPTY_ROWS = 2  # a gap of so many ranks at most is drawn, and a longer one is marked
_DOTS = r"$\vdots$"


def shown_variables(signature: Signature, preferred: Sequence[Variable] = ()) -> list[Variable]:
    """All variables if they fit on a line; otherwise some, starting with the preferred ones."""
    if len(signature) <= _SHOWN_VARIABLES:
        return list(signature.variables)
    return list(dict.fromkeys([*preferred, *signature.variables[:_SHOWN_VARIABLES]]))[
        :_SHOWN_VARIABLES
    ]


def compact(world: World, negation: str = "!") -> list[str]:
    """A word for each variable: a Boolean one's name, negated if false, and any other's value."""
    return [
        ("" if value else negation) + shorten(word(name), _LONGEST_WORD)
        if isinstance(value, bool)
        else shorten(word(value), _LONGEST_WORD)
        for name, value in world.items()
    ]


class RankTable(Report):
    """The most plausible worlds of a formula, as `rows` of a rank and its worlds."""

    def __init__(
        self,
        ranks: Engine,
        signature: Signature,
        formula: Formula,
        variables: Sequence[Variable],
        limit: int,
    ) -> None:
        limit = min(limit, world_count(variables))
        check_listable(limit, variables)
        listed = list(islice(ranks.ascending(formula, variables), limit + 1))
        self.variables = variables
        self.cut_off = len(listed) > limit
        self.rows: list[tuple[int, list[World]]] = [
            (rank, [named(variables, values) for values in sorted(tuple(v) for v, _ in level)])
            for rank, level in groupby(listed[:limit], key=lambda row: row[1])
        ]
        self._notes = [f"cut off after {counted(limit, 'world')}"] * self.cut_off
        if len(variables) < len(signature):
            self._notes.append(f"over {len(variables)} of {len(signature)} variables")
        if not listed:
            self._notes = ["no world is known"]

    def lines(self) -> Iterator[str]:
        rows = [(rank, [compact(world) for world in worlds]) for rank, worlds in self._drawn_rows()]
        header = [shorten(word(variable.name), _LONGEST_WORD) for variable in self.variables]
        cells = [cell for _, worlds in rows for cell in worlds]
        widths = [max(map(columns, words)) for words in zip(header, *cells, strict=True)]
        margin = max(len(rank) for rank, _ in [("rank", []), *rows])
        abreast = max(1, (_WIDTH - margin) // (sum(widths) + len(widths) + 2))

        def line(rank: str, worlds: list[list[str]]) -> str:
            padded = (
                " ".join(w + " " * (width - columns(w)) for w, width in zip(c, widths, strict=True))
                for c in worlds
            )
            return f"{rank:>{margin}} | {' | '.join(padded)}".rstrip()

        if rows:
            body = [line(*row) for row in _wrapped(rows, abreast)]
            yield line("rank", [header])
            yield "-" * (margin + 1) + "+" + "-" * (max(map(columns, body)) - margin - 2)
            yield from body
        if self._notes:
            yield f"({'; '.join(self._notes)})"

    def data(self) -> dict[str, Data]:
        ranks: list[Data] = [{"rank": rank, "worlds": worlds} for rank, worlds in self.rows]
        return {"ranks": ranks, "cut_off": self.cut_off}

    def latex(self) -> str:
        """A `tabular` that needs no package. A false Boolean variable is overlined."""
        longest = max((len(" ".join(compact(w))) for _, ws in self.rows for w in ws), default=0)
        most = max((len(worlds) for _, worlds in self.rows), default=1)
        abreast = max(1, min(most, _LATEX_WIDTH // (longest + 2)))
        rows = [(rank, list(map(latex_world, worlds))) for rank, worlds in self._drawn_rows(_DOTS)]
        names = "\\ ".join(latex_text(variable.name) for variable in self.variables)
        lines = [rf"\begin{{tabular}}{{|r|{'l' * abreast}|}}", r"\hline"]
        lines.append(rf"$\kappa$ & \multicolumn{{{abreast}}}{{l|}}{{{names}}} \\ \hline")
        for rank, cells in _wrapped(rows + [(_DOTS, [])] * self.cut_off, abreast):
            lines.append(" & ".join([rank, *cells, *[""] * (abreast - len(cells))]) + r" \\")
        return "\n".join([*lines, r"\hline", r"\end{tabular}"])

    def _repr_html_(self) -> str:
        rows = [
            ["" if number else abbreviated(rank), *compact(world, "¬")]
            for rank, worlds in self.rows
            for number, world in enumerate(worlds)
        ]
        header = ["rank", *(shorten(variable.name, _LONGEST_WORD) for variable in self.variables)]
        return html_table("", header, rows, "; ".join(self._notes))

    def _drawn_rows(self, gap: str = "...") -> Iterator[tuple[str, list[World]]]:
        following = self.rows[0][0] if self.rows else 0
        for rank, worlds in self.rows:
            if rank - following <= _EMPTY_ROWS:
                yield from ((abbreviated(empty), []) for empty in range(following, rank))
            elif following:
                yield gap, []
            yield abbreviated(rank), worlds
            following = rank + 1


def _wrapped(
    rows: Sequence[tuple[str, list[Any]]], abreast: int
) -> Iterator[tuple[str, list[Any]]]:
    for rank, cells in rows:
        for start in range(0, max(1, len(cells)), abreast):
            yield "" if start else rank, cells[start : start + abreast]


def latex_world(world: World) -> str:
    return "\\ ".join(_latex_word(name, value) for name, value in world.items())


def _latex_word(name: str, value: Value) -> str:
    if not isinstance(value, bool):
        return latex_text(value_text(value))
    return latex_text(name) if value else rf"$\overline{{\mbox{{{latex_text(name)}}}}}$"
