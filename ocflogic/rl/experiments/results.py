"""What runs give, and its summaries."""

import csv
import io
from collections.abc import Sequence
from dataclasses import asdict, dataclass, fields
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ocflogic.rl.experiments.setting import Setting
from ocflogic.support.errors import OcfError, unknown
from ocflogic.support.integers import as_integer
from ocflogic.support.report import Data
from ocflogic.text import csv_cell

WINDOW = 20
MEASURES = ("length", "reward")


class Run(NamedTuple):
    """One agent's training, and then one episode without exploring.

    `path` has that episode's positions, and `expected` the Q of each of its steps, if there is one.
    """

    lengths: list[int]
    rewards: list[float]
    path: list[int]
    expected: list[float]


class Estimate(NamedTuple):
    """Means over runs, and the half-widths of their 95% confidence intervals."""

    mean: NDArray[np.float64]
    margin: NDArray[np.float64]

    @classmethod
    def of(cls, samples: NDArray[np.float64]) -> "Estimate":
        """From one row for each run, by the normal approximation. One run has no margin."""
        spread = samples.std(axis=0, ddof=min(1, len(samples) - 1))
        return cls(samples.mean(axis=0), 1.96 * spread / np.sqrt(len(samples)))


@dataclass(frozen=True, repr=False)
class Result:
    """All runs of one setting, as `run_experiment` returns them.

    Examples:
        >>> from ocflogic.rl.experiments import Setting, run_experiment
        >>> [result] = run_experiment(Setting("corridor", "plain", 30), runs=2, workers=1)
        >>> result
        <Result of 2 runs: plain on corridor, 2 futile>
    """

    setting: Setting
    seed: int
    runs: Sequence[Run]

    def samples(self, measure: str) -> NDArray[np.float64]:
        """The "length" or the "reward" of each episode, with one row for each run.

        Raises:
            OcfError: The measure has another name.

        Examples:
            >>> from ocflogic.rl.experiments import Setting, run_experiment
            >>> [result] = run_experiment(Setting("corridor", "plain", 30), runs=2, workers=1)
            >>> result.samples("reward").shape
            (2, 30)
        """
        if measure not in MEASURES:
            raise OcfError(unknown("unknown measure", measure, MEASURES))
        return np.array([getattr(run, f"{measure}s") for run in self.runs], float)

    def curve(self, measure: str) -> Estimate:
        """The learning curve of "length" or "reward": a mean and a margin for each episode.

        Examples:
            >>> from ocflogic.rl.experiments import Setting, run_experiment
            >>> [result] = run_experiment(Setting("corridor", "plain", 30), runs=2, workers=1)
            >>> len(result.curve("length").mean)
            30
        """
        return Estimate.of(self.samples(measure))

    def window(self, measure: str, start: int = -WINDOW) -> Estimate:
        """The mean over 20 episodes from `start` on; by default over the last 20.

        Raises:
            OcfError: `start` is past the last episode.

        Examples:
            >>> from ocflogic.rl.experiments import Setting, run_experiment
            >>> [result] = run_experiment(Setting("corridor", "plain", 30), runs=2, workers=1)
            >>> print(result.window("reward").mean <= 13)
            True
        """
        if as_integer(start) is None or start >= self.setting.episodes:
            raise OcfError(f"a window starts at a whole number below {self.setting.episodes}")
        return Estimate.of(self.samples(measure)[:, start:][:, :WINDOW].mean(axis=1))

    def reach(self, goal: float) -> int | None:
        """The first episode at which the mean reward of the last 10 is at least `goal`.

        Examples:
            >>> from ocflogic.rl.experiments import Setting, run_experiment
            >>> [result] = run_experiment(Setting("corridor", "plain", 30), runs=2, workers=1)
            >>> result.reach(-100), result.reach(100)
            (10, None)
        """
        smoothed = np.convolve(self.curve("reward").mean, np.full(10, 0.1))[: self.setting.episodes]
        reached = np.flatnonzero(smoothed[9:] >= goal)
        return int(reached[0]) + 10 if len(reached) else None

    def data(self) -> dict[str, Data]:
        """The setting and the curves as plain data.

        Examples:
            >>> from ocflogic.rl.experiments import Setting, run_experiment
            >>> [result] = run_experiment(Setting("corridor", "plain", 30), runs=2, workers=1)
            >>> result.data()["runs"]
            2
        """
        data = {key: value for key, value in asdict(self.setting).items() if value is not None}
        return data | {"runs": len(self.runs), "seed": self.seed} | self._curves()

    def _curves(self) -> dict[str, list[float]]:
        return {
            f"{part}_{measure}": numbers.tolist()
            for measure in MEASURES
            for part, numbers in self.curve(measure)._asdict().items()
        }

    def __repr__(self) -> str:
        label = f"{self.setting.agent_label} on {self.setting.task_label}"
        return f"<Result of {len(self.runs)} runs: {label}>"


def csv_text(results: Sequence[Result]) -> str:
    """One row for each setting and episode."""
    names = [field.name for field in fields(Setting) if field.name != "episodes"] + ["runs", "seed"]
    curves = ["mean_length", "margin_length", "mean_reward", "margin_reward"]
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow([*names, "episode", *curves])
    table: list[dict[str, Any]] = list(map(Result.data, results))
    for data in table:
        cells = [csv_cell(cell) if isinstance(cell, str) else cell for cell in map(data.get, names)]
        for episode, row in enumerate(zip(*map(data.get, curves), strict=True), 1):
            writer.writerow([*cells, episode, *row])
    return text.getvalue()
