"""A picture of how worlds move between ranks."""

from collections.abc import Sequence
from itertools import groupby, islice
from typing import Any

from ocflogic.engines.protocol import Engine, as_rank
from ocflogic.logic.formula import TRUE, assignment
from ocflogic.logic.variable import Variable
from ocflogic.ranking.queries.worlds import named
from ocflogic.ranking.reports.rank_table import compact
from ocflogic.support.errors import TooLarge
from ocflogic.support.figures import Drawing
from ocflogic.text import abbreviated, shorten

_MOST_WORLDS = 200
_LOOKS = {
    -1: ("#0072b2", "more plausible"),
    0: ("#999999", "same rank"),
    1: ("#d55e00", "less plausible"),
}
_ROW_INCHES, _LETTER_INCHES, _GAP_INCHES = 0.26, 0.078, 2.0


class Picture(Drawing):
    """Two tables of ranks, before and after a change, with a line for each world.

    `Ranking.picture` makes one.

    Attributes:
        moves: For each world shown, the world, its rank before and its rank after.

    Examples:
        >>> from ocflogic import Ranking
        >>> Ranking.uniform(["rain"]).revise("rain").picture().moves
        [({'rain': False}, 0, 1), ({'rain': True}, 0, 0)]
    """

    def __init__(
        self, before: Engine, after: Engine, variables: Sequence[Variable], limit: int, title: str
    ) -> None:
        if limit > _MOST_WORLDS:
            raise TooLarge(f"a picture shows {_MOST_WORLDS} worlds of each ranking at most")
        super().__init__()
        leading = (islice(ranks.ascending(TRUE, variables), limit) for ranks in (before, after))
        worlds = sorted({tuple(values) for rows in leading for values, _ in rows})
        cubes = [assignment(zip(variables, world, strict=True)) for world in worlds]
        self.moves = [
            (named(variables, world), as_rank(before.least(cube)), as_rank(after.least(cube)))
            for world, cube in zip(worlds, cubes, strict=True)
        ]
        self._draw(shorten(title, 70))

    def _draw(self, title: str) -> None:
        labels = [" ".join(compact(world, "¬")) for world, _, _ in self.moves]
        column = _LETTER_INCHES * max(map(len, [*labels, "before"])) + 0.25
        width, rows = 2 * column + _GAP_INCHES, len(labels)
        self.figure.set_size_inches(width, _ROW_INCHES * (rows + 1.5))
        axes = self.figure.add_axes((0, 0, 1, 1), xlim=(0, width), ylim=(rows, -1.5))
        axes.set_axis_off()
        axes.set_title(title, fontsize=11, parse_math=False)
        left = self._draw_table(axes, labels, 1, 0, column)
        right = self._draw_table(axes, labels, 2, width - column, column)
        lines = {}
        for index, (_, old, new) in enumerate(self.moves):
            colour, meaning = _LOOKS[(new > old) - (new < old)]
            ends = (column, width - column), (left[index], right[index])
            (lines[meaning],) = axes.plot(*ends, color=colour, marker="o", markersize=3)
        if lines:
            place: dict[str, Any] = {"loc": "upper center", "bbox_to_anchor": (0.5, 0), "ncols": 3}
            axes.legend(lines.values(), lines, frameon=False, fontsize=9, **place)

    def _draw_table(
        self, axes: Any, labels: list[str], side: int, x: float, width: float
    ) -> dict[int, int]:
        """Draw one ranking, and return the row of each world."""
        ranks: list[Any] = [move[side] for move in self.moves]
        others = [move[3 - side] for move in self.moves]
        order = sorted(range(len(labels)), key=lambda index: (ranks[index], others[index]))
        rows = {index: row for row, index in enumerate(order)}
        text = {"va": "center", "fontsize": 9, "parse_math": False}
        axes.text(x + width / 2, -1.05, ("before", "after")[side - 1], ha="center", **text)
        for band, (rank, members) in enumerate(groupby(order, key=ranks.__getitem__)):
            level = [rows[index] for index in members]
            shade = "#e4e8ee" if band % 2 else "#f4f6f8"
            axes.fill_between((x, x + width), level[0] - 0.5, level[-1] + 0.5, color=shade)
            edge, align = (x - 0.1, "right") if side == 1 else (x + width + 0.1, "left")
            axes.text(edge, level[0], abbreviated(rank, "∞"), ha=align, weight="bold", **text)
        for index, row in rows.items():
            axes.text(x + 0.12, row, labels[index], family="monospace", **text)
        return rows
