"""What a series of episodes gave."""

import math
from statistics import fmean
from typing import NamedTuple

import numpy as np

from ocflogic.support.figures import Drawing
from ocflogic.support.files import Path


class Curve(NamedTuple):
    """The length and the summed reward of each episode.

    Examples:
        >>> from ocflogic.rl import MirrorCorridor, QLearner, Task, train
        >>> task = Task(MirrorCorridor())
        >>> train(QLearner(task), task, 2, max_steps=3)
        Curve(lengths=[3, 3], rewards=[-3.0, -3.0])
    """

    lengths: list[int]
    rewards: list[float]

    @property
    def mean_reward(self) -> float:
        """The mean of `rewards`; NaN if there was no episode."""
        return fmean(self.rewards) if self.rewards else math.nan

    def plot(self, path: "Path | None" = None) -> Drawing:
        """The learning curve: return and length by episode, each with its running mean.

        Args:
            path: A `.png`, `.svg` or `.pdf` file to write it to.

        Returns:
            A drawing that a notebook shows, with `save` and the matplotlib `figure`.

        Raises:
            OcfError: The extra `plot` is missing, or the file may not be written.

        Examples:
            >>> drawing = Curve([9, 5, 3], [-9.0, -5.0, -3.0]).plot("curve.png")
        """
        drawing = Drawing(9, 3.2, layout="constrained")
        episodes = np.arange(1, len(self.rewards) + 1)
        window = max(1, len(episodes) // 10)
        panels = drawing.figure.subplots(1, 2)
        series = np.array([self.rewards, self.lengths], float)
        for axes, label, numbers in zip(panels, ("return", "steps"), series, strict=True):
            sums, starts = np.cumsum(np.append(0, numbers)), np.maximum(episodes - window, 0)
            means = (sums[episodes] - sums[starts]) / (episodes - starts)
            axes.plot(episodes, numbers, c="#56b4e9", lw=0.6, alpha=0.6, label="each episode")
            axes.plot(episodes, means, c="#0072b2", label=f"mean of the last {window}")
            axes.set(xlabel="episode", ylabel=label)
            axes.grid(alpha=0.25)
        panels[0].legend(frameon=False)
        if path is not None:
            drawing.save(path)
        return drawing
