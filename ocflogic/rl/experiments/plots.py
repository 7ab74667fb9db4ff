"""Learning curves and learned paths, as matplotlib figures."""

from collections.abc import Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np

from ocflogic.rl.environments import cliff, sphere
from ocflogic.rl.experiments.results import WINDOW, Result, Run
from ocflogic.support.errors import OcfError
from ocflogic.support.figures import new_figure
from ocflogic.support.optional import require
from ocflogic.text import counted

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_COLOURS = ("#555555", "#0072b2", "#56b4e9", "#cc79a7", "#009e73", "#e69f00", "#d55e00")
_BASELINES = ("control", "linear")
_START, _GOAL = "#d55e00", "#009e73"


def plot_curves(results: Sequence[Result]) -> "Figure":
    """Reward and length by episode, with 95% confidence bands. Each task gets a row."""
    tasks = _by_task(results)
    labels = list(dict.fromkeys(result.setting.agent_label for result in results))
    figure = new_figure(10, 0.7 + 3 * len(tasks), layout="constrained")
    grid = figure.subplots(len(tasks), 2, squeeze=False)
    lines = {}
    for row, (task, group) in zip(grid, tasks.items(), strict=True):
        for axes, measure in zip(row, ("reward", "length"), strict=True):
            for result in group:
                label = result.setting.agent_label
                colour = _COLOURS[labels.index(label) % len(_COLOURS)]
                dashed = result.setting.agent in _BASELINES or labels.index(label) >= len(_COLOURS)
                mean, margin = result.curve(measure)
                episodes = np.arange(1, len(mean) + 1)
                [lines[label]] = axes.plot(
                    episodes, mean, "--" if dashed else "-", c=colour, lw=1.2
                )
                axes.fill_between(episodes, mean - margin, mean + margin, fc=colour, alpha=0.25)
            axes.set(xlabel="episode", ylabel=f"mean {measure}")
            axes.set_title(f"{task} ({counted(len(group[0].runs), 'run')})", fontsize="medium")
            axes.grid(alpha=0.25)
        row[1].set_ylim(bottom=0)
    figure.legend(lines.values(), lines, loc="outside lower center", ncols=3, frameon=False)
    return figure


def plot_paths(results: Sequence[Result]) -> "Figure":
    """For each result, the path of the median run, by final reward and then by length of path."""
    tasks = _by_task(results)
    if any(result.setting.task == "corridor" for result in results):
        raise OcfError("paths are drawn for the sphere and the cliff only")
    on_sphere = results[0].setting.task == "sphere"
    columns = max(map(len, tasks.values())) if on_sphere else min(2, len(results))
    rows = len(tasks) if on_sphere else -(-len(results) // columns)
    width, height = (2.3, 2.7) if on_sphere else (5, 2)
    figure = new_figure(width * columns, height * rows, layout="constrained")
    colours = None
    for place, result in enumerate((r for group in tasks.values() for r in group), 1):
        axes, setting = figure.add_subplot(rows, columns, place), result.setting
        ranked = sorted(result.runs, key=lambda run: (sum(run.rewards[-WINDOW:]), -len(run.path)))
        run = ranked[len(ranked) // 2]
        if setting.goal is None:
            colours = _draw_cliff(axes, run)
        else:
            _draw_sphere(axes, run.path, setting.goal)
        steps = counted(len(run.path) - 1, "step")
        title = f"{setting.task_label}\n{setting.agent_label}: {steps}"
        axes.set_title(title, fontsize="small")
        axes.set(aspect="equal", xticks=[], yticks=[])
    if colours is not None:
        figure.colorbar(colours, ax=figure.axes, label="Q / the goal's reward", shrink=0.8)
    return figure


def _by_task(results: Sequence[Result]) -> dict[str, list[Result]]:
    if not results:
        raise OcfError("there is no result to plot")
    tasks: dict[str, list[Result]] = {}
    for result in results:
        tasks.setdefault(result.setting.task_label, []).append(result)
    return tasks


def _draw_sphere(axes: Any, path: Sequence[int], goal: int) -> None:
    """Seen from afar, from the side that the path keeps to. The far side is faint."""
    x, y, _ = sphere.POINTS[path].sum(axis=0)
    azimuth = np.arctan2(y, x) + 0.4
    sin, cos = np.sin(azimuth), np.cos(azimuth)
    view = np.array([[-sin, cos, 0], [0, 0, 1], [cos, sin, 0]])
    points = sphere.POINTS @ view.T
    around = np.linspace(0, 2 * np.pi, 100)
    axes.plot(np.cos(around), np.sin(around), c="#bbbbbb", lw=0.6)
    axes.scatter(*points[:, :2].T, s=np.where(points[:, 2] > 0, 6, 1.5), c="#aaaaaa", lw=0)
    share = np.linspace(0, 1, 12)[:, None]
    for here, there in pairwise(points[path]):
        arc = here + share * (there - here)
        arc /= np.linalg.norm(arc, axis=1, keepdims=True)
        in_front = arc[:, 2].mean() > 0
        axes.plot(*arc[:, :2].T, c=_COLOURS[1], lw=1.3, alpha=0.9 if in_front else 0.25)
    axes.scatter(*points[path, :2].T, s=9, c=_COLOURS[1], zorder=3)
    axes.scatter(*points[[0, goal], :2].T, s=45, c=[_START, _GOAL], zorder=4)
    axes.set_frame_on(False)


def _draw_cliff(axes: Any, run: Run) -> Any:
    """Arrows coloured by the expected reward, and a cross where a step goes nowhere."""
    cells = np.full((cliff.HEIGHT, cliff.WIDTH), "#f4f4f4")
    cells[0] = [_START, *["#333333"] * (cliff.WIDTH - 2), _GOAL]
    to_colours = require("matplotlib.colors", "plot").to_rgba_array
    image = to_colours(cells.ravel()).reshape(*cells.shape, 4)
    axes.pcolormesh(image, edgecolors="white", lw=0.8)
    y, x = np.array(np.divmod(run.path, cliff.WIDTH)) + 0.5
    dx, dy = np.diff(x), np.diff(y)
    stuck = (dx == 0) & (dy == 0)
    axes.scatter(x[:-1][stuck], y[:-1][stuck], marker="x", c="black", zorder=3)
    shares = np.array(run.expected) / cliff.GOAL_REWARD
    return axes.quiver(
        x[:-1], y[:-1], dx, dy, shares, clim=(0, 1), cmap="plasma", scale_units="xy", scale=1
    )
