"""The rank of each value of each variable, as a table and as a bar chart."""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice

from ocflogic.engines.protocol import Marginal, Rank
from ocflogic.logic.variable import Value, Variable, value_text
from ocflogic.ranking.reports.grid import GridReport
from ocflogic.support.errors import TooLarge
from ocflogic.support.figures import Drawing
from ocflogic.support.report import Data
from ocflogic.syntax.printing import word
from ocflogic.text import abbreviated, counted, shorten

_SHOWN_VARIABLES, _SHOWN_VALUES = 200, 12
_MOST_BARS = 300
_ROW_INCHES = 0.24


class Marginals(GridReport, dict[str, dict[Value, Rank]]):
    """For each variable's name, the rank of each of its values, given the evidence.

    Examples:
        >>> from ocflogic import Ranking
        >>> Ranking.from_weights({"sky": ["clear", "dark"]}, {"sky = dark": 2}).marginals()
        variable  most plausible  ranks of the others
        --------  --------------  -------------------
        sky       clear           dark: 2
    """

    def __init__(self, variables: Sequence[Variable], ranks: Sequence[Marginal]) -> None:
        least = min((r for r in ranks[0] if r is not None), default=0) if ranks else 0
        for variable, marginal in zip(variables, ranks, strict=True):
            given = [math.inf if rank is None else rank - least for rank in marginal]
            self[variable.name] = dict(zip(variable.values, given, strict=True))
        if len(self) > _SHOWN_VARIABLES:
            self.note = f"{counted(len(self) - _SHOWN_VARIABLES, 'more variable')} left out"

    def cells(self) -> Iterator[list[str]]:
        yield ["variable", "most plausible", "ranks of the others"]
        for name, ranks in islice(self.items(), _SHOWN_VARIABLES):
            ascending = sorted(ranks, key=ranks.__getitem__)
            best = [word(value) for value in ascending if not ranks[value]]
            others = [f"{word(v)}: {abbreviated(ranks[v])}" for v in ascending if ranks[v]]
            yield [shorten(word(name)), _listed(best), _listed(others)]

    def data(self) -> dict[str, Data]:
        return {name: {value_text(v): r for v, r in ranks.items()} for name, ranks in self.items()}

    def picture(self) -> Drawing:
        """A bar chart, in which a longer bar means more surprise.

        Raises:
            TooLarge: There are more than 300 values.

        Examples:
            >>> from ocflogic import Ranking
            >>> Ranking.uniform(["a", "b"]).revise("a").marginals().picture().save("bars.svg")
        """
        return _bar_chart(self)


def _listed(words: list[str]) -> str:
    more = [f"... {len(words) - _SHOWN_VALUES} more"] * (len(words) > _SHOWN_VALUES)
    return ", ".join([*map(shorten, words[:_SHOWN_VALUES]), *more])


def _bar_chart(marginals: Mapping[str, Mapping[Value, Rank]]) -> Drawing:
    bars = [
        (n, name, *item) for n, name in enumerate(marginals) for item in marginals[name].items()
    ]
    if len(bars) > _MOST_BARS:
        raise TooLarge(f"a bar chart shows {_MOST_BARS} values at most; choose variables with over")
    longest = max((rank for *_, rank in bars if rank != math.inf), default=0) or 1
    drawing = Drawing(7, 0.8 + _ROW_INCHES * len(bars), "constrained")
    axes = drawing.figure.add_subplot(
        xlim=(0, 1.2), ylim=(max(1, len(bars)) - 0.5, -0.5), xticks=[]
    )
    for row, (number, _, _, rank) in enumerate(bars):
        length = 0 if rank == math.inf else rank / longest
        axes.axhspan(row - 0.5, row + 0.5, color="#e9edf2" if number % 2 else "white", linewidth=0)
        axes.barh(row, length, 0.7, color="#0072b2")
        text = "impossible" if rank == math.inf else abbreviated(rank)
        axes.text(length + 0.01, row, text, va="center", weight="normal" if rank else "bold")
    labels = [shorten(f"{word(name)} = {word(value)}", 50) for _, name, value, _ in bars]
    axes.set_yticks(range(len(bars)), labels, parse_math=False)
    axes.set_xlabel("rank (0 is no surprise)")
    return drawing
