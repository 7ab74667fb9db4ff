"""A drawing of a network's graph, in rows."""

import graphlib
from collections.abc import Mapping, Sequence
from statistics import fmean

from ocflogic.support.errors import TooLarge
from ocflogic.support.figures import Drawing
from ocflogic.text import columns, printable, shorten

_MOST_VARIABLES = 300
_LETTER_INCHES, _GAP_INCHES, _ROW_INCHES = 0.085, 0.45, 0.85
_SWEEPS = 6
_BOX = {"boxstyle": "round,pad=0.35", "facecolor": "#e4eef7", "edgecolor": "#0072b2"}
_ARROW = {"arrowstyle": "-|>", "color": "#555555", "linewidth": 0.9}


def network_drawing(parents: Mapping[str, Sequence[str]]) -> Drawing:
    """Each variable in a box, below its parents."""
    if len(parents) > _MOST_VARIABLES:
        raise TooLarge(f"a drawing shows {_MOST_VARIABLES} variables at most")
    labels = {name: printable(shorten(name, 24)) for name in parents}
    widths = {name: _LETTER_INCHES * columns(labels[name]) + _GAP_INCHES for name in parents}
    places = _places(parents, widths)
    half = max((abs(x) + widths[name] for name, (x, _) in places.items()), default=1)
    depth = max((row for _, row in places.values()), default=0)
    drawing = Drawing(2 * half, _ROW_INCHES * (depth + 1))
    axes = drawing.figure.add_axes((0, 0, 1, 1), xlim=(-half, half), ylim=(depth + 0.5, -0.5))
    axes.set_axis_off()
    boxes = {
        name: axes.text(*place, labels[name], ha="center", va="center", bbox=_BOX, parse_math=False)
        for name, place in places.items()
    }
    for name, above in parents.items():
        for parent in above:
            # An arrow that skips rows bends, to pass by the boxes on its way.
            bend = 0.25 * (places[name][1] - places[parent][1] > 1)
            ends = {
                "patchA": boxes[parent].get_bbox_patch(),
                "patchB": boxes[name].get_bbox_patch(),
            }
            arrow = {**_ARROW, **ends, "connectionstyle": f"arc3,rad={bend}"}
            axes.annotate("", places[name], places[parent], arrowprops=arrow)
    for box in boxes.values():
        box.set_zorder(2.5)  # arrows end at the boxes, so these must be drawn first
    return drawing


def _places(
    parents: Mapping[str, Sequence[str]], widths: Mapping[str, float]
) -> dict[str, tuple[float, int]]:
    """Rows by the longest path from a root, each sorted by where its neighbours stand."""
    children: dict[str, list[str]] = {name: [] for name in parents}
    row_of: dict[str, int] = {}
    for name in graphlib.TopologicalSorter(parents).static_order():
        row_of[name] = max((row_of[parent] + 1 for parent in parents[name]), default=0)
        for parent in parents[name]:
            children[parent].append(name)
    rows: dict[int, list[str]] = {}
    for name in reversed(row_of):
        if children[name]:  # as near to its first effect as can be
            row_of[name] = min(row_of[child] for child in children[name]) - 1
        rows.setdefault(row_of[name], []).append(name)
    x = dict.fromkeys(parents, 0.0)
    for _ in range(_SWEEPS):
        for _, row in sorted(rows.items()):
            row.sort(
                key=lambda n: fmean([x[other] for other in (*parents[n], *children[n])] or [0])
            )
            left = -sum(widths[name] for name in row) / 2
            for name in row:
                x[name], left = left + widths[name] / 2, left + widths[name]
    return {name: (x[name], row_of[name]) for name in parents}
