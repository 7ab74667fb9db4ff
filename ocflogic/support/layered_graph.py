"""Drawing a graph as boxes in rows, with lines that never pass behind a box."""

from collections.abc import Iterator, Sequence
from functools import partial
from statistics import fmean
from typing import NamedTuple

from ocflogic.support.figures import Drawing
from ocflogic.text import columns

# In inches.
_LINE, _LETTER = 0.16, 0.078
_BETWEEN_BOXES, _BETWEEN_ROWS, _LANE = 0.45, 0.65, 0.15
_FRAME = 0.03
_ARROW = {"arrowstyle": "-|>", "color": "#667788", "linewidth": 1, "shrinkA": 0, "shrinkB": 0}
_SWEEPS = 4


class Box(NamedTuple):
    """Lines of text in a row. `below` has the positions of the boxes that it is joined to."""

    row: int
    lines: list[str]
    below: list[int]

    @property
    def width(self) -> float:
        """The room that it needs. A box without text is a lane, through which a line passes."""
        return _LETTER * max(map(columns, self.lines)) + _BETWEEN_BOXES if self.lines else _LANE


def draw(boxes: Sequence[Box], legend: str = "", *, arrows: bool = False) -> Drawing:
    """Row 0 is at the bottom and the legend to the right. Arrows point down."""
    slots = _with_lanes(boxes)
    rows: list[list[int]] = [[] for _ in range(1 + max((box.row for box in boxes), default=0))]
    for index, slot in enumerate(slots):
        rows[slot.row].append(index)
    xs = _positions(slots, rows)
    spans, top = [], 0.0
    for row in rows:
        height = _LINE * max((len(slots[index].lines) for index in row), default=0)
        spans.append((top + _BETWEEN_ROWS / 2, top + _BETWEEN_ROWS / 2 + height))
        top += height + _BETWEEN_ROWS
    half = max((xs[index] + slot.width / 2 for index, slot in enumerate(slots)), default=1)
    drawing = Drawing(2 * half, top)
    axes = drawing.figure.add_axes((0, 0, 1, 1), xlim=(-half, half), ylim=(0, top))
    axes.set_axis_off()
    frame = {"boxstyle": "round", "facecolor": "#f4f6f8", "edgecolor": "#667788"}
    write = partial(axes.text, fontsize=9, family="monospace", parse_math=False)
    for index, box in enumerate(slots[: len(boxes)]):
        start = xs[index], fmean(spans[box.row])
        write(*start, "\n".join(box.lines), ha="center", va="center", bbox=frame)
        for lower in box.below:
            # A line slants only between the rows, where no box is.
            points = [start, (xs[index], spans[box.row][0])]
            for step in _way_down(slots, lower):
                low, high = spans[slots[step].row]
                end = fmean([low, high]) if slots[step].lines else low
                points += [(xs[step], high), (xs[step], end)]
            if arrows:
                points[-2:] = [(points[-1][0], points[-2][1] + _FRAME)]
                axes.annotate("", points[-1], points[-2], arrowprops=_ARROW, zorder=0)
            axes.plot(*zip(*points, strict=True), color="#667788", linewidth=1, zorder=0)
    write(half, 0, legend, va="bottom")
    return drawing


def _with_lanes(boxes: Sequence[Box]) -> list[Box]:
    """The boxes, and after them a lane in each row that a line skips. Lines to one box share it."""
    slots = [box._replace(below=[]) for box in boxes]
    shafts = [[index] for index in range(len(boxes))]  # each box, and the lanes that lead to it
    for index, box in enumerate(boxes):
        for lower in box.below:
            column, first = shafts[lower], boxes[lower].row
            while first + len(column) < box.row:
                slots.append(Box(first + len(column), [], [column[-1]]))
                column.append(len(slots) - 1)
            slots[index].below.append(column[box.row - 1 - first])
    return slots


def _way_down(slots: Sequence[Box], index: int) -> Iterator[int]:
    """The lanes from one on, and last the box that they lead to."""
    while not slots[index].lines:
        yield index
        [index] = slots[index].below
    yield index


def _positions(slots: Sequence[Box], rows: Sequence[Sequence[int]]) -> dict[int, float]:
    """Each row is centred, and ordered by the mean of its neighbours, so that few lines cross."""
    above: list[list[int]] = [[] for _ in slots]
    for index, slot in enumerate(slots):
        for lower in slot.below:
            above[lower].append(index)
    xs = dict.fromkeys(range(len(slots)), 0.0)
    below = [slot.below for slot in slots]
    up, down = [(row, below) for row in rows], [(row, above) for row in rows[::-1]]
    for row, neighbours in (up + down) * _SWEEPS + up:
        left = -sum(slots[index].width for index in row) / 2
        for index in sorted(row, key=lambda i: fmean([xs[j] for j in neighbours[i] or [i]])):
            xs[index] = left + slots[index].width / 2
            left += slots[index].width
    return xs
