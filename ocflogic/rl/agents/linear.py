"""The baseline for tasks with features: Q-learning with one weight for each feature and action."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ocflogic.features.index import as_observation
from ocflogic.rl.agents.agent import Step
from ocflogic.rl.agents.qlearning import ValueLearner, best_actions
from ocflogic.rl.agents.saved import fields_of, saved_numbers
from ocflogic.rl.checks import LARGEST
from ocflogic.rl.task import Task
from ocflogic.rl.vocabulary import Actions, State, Vocabulary
from ocflogic.support.errors import OcfError


class FeatureWeights:
    """A row of weights for each feature met so far. An observation's value is their mean."""

    def __init__(self, columns: int) -> None:
        self._rows: dict[str, int] = {}
        self._weights = np.zeros((16, columns))
        self._rows_in: dict[State, NDArray[np.intp]] = {}

    def mean(self, features: State) -> NDArray[np.float64]:
        """The mean row of the features; zeros if there is none."""
        rows = self._find(features)
        total: NDArray[np.float64] = np.add.reduce(self._weights.take(rows, axis=0))
        return total / (len(rows) or 1)

    def move(self, features: State, column: int, target: float, share: float) -> float:
        """Move the features' mean weight a share of the way to `target`. Returns the old gap."""
        rows = self._find(features)
        weights = self._weights[:, column]
        seen = weights[rows]
        gap = target - sum(seen.tolist()) / (len(rows) or 1)
        if abs(gap) > LARGEST:
            raise OcfError("the weights have diverged; lower the step size or the discount")
        weights[rows] = seen + share * gap
        return float(gap)

    def memory(self) -> dict[str, list[float]]:
        """The weights as plain data."""
        return {feature: self._weights[row].tolist() for feature, row in self._rows.items()}

    def recall(self, memory: Mapping[str, Any]) -> None:
        """Take on what `memory` gave."""
        for feature, weights in memory.items():
            rows = self._find(State(as_observation([feature])))
            self._weights[rows] = saved_numbers(weights, self._weights.shape[1])

    def _find(self, features: State) -> NDArray[np.intp]:
        rows = self._rows_in.get(features)
        if rows is None:
            try:
                rows = np.fromiter(map(self._rows.__getitem__, features), np.intp, len(features))
            except KeyError:
                rows = np.array([self._rows.setdefault(f, len(self._rows)) for f in features])
                if len(self._rows) > len(self._weights):
                    self._weights = np.pad(self._weights, ((0, len(self._rows)), (0, 0)))
            if len(self._rows_in) > 1000:  # enough to serve the review of an episode
                self._rows_in.clear()
            self._rows_in[features] = rows
        return rows


@dataclass(eq=False, repr=False)
class LinearAgent(ValueLearner):
    """Q is the mean weight of the seen features. Each episode is learned again, backwards.

    It takes a task with features, and the options of `QLearner`.

    Examples:
        >>> from ocflogic.rl import Sphere, Task, train
        >>> task = Task(Sphere())
        >>> agent = LinearAgent(task)
        >>> curve = train(agent, task, 60, seed=0)
        >>> min(curve.lengths)
        3
    """

    discount: float = 0.95
    step_size: float = 0.1

    def __post_init__(self, task: Task | Vocabulary) -> None:
        super().__post_init__(task)
        self.vocabulary.require_features(type(self).__name__)
        self._weights = FeatureWeights(self.action_count)

    def preferred(self, state: object, legal: Actions) -> Actions:
        if type(state) is not State:
            state, legal = self._read_call(state, legal)
        return best_actions(self._weights.mean(state).tolist(), legal)

    def learn(self, step: Step) -> None:
        step = self._read_step(step)
        target = step.reward
        if step.next_legal and not step.terminated:
            ahead = self._weights.mean(step.next_state).tolist()
            target += self.discount * max(map(ahead.__getitem__, step.next_legal))
        self._weights.move(step.state, step.action, target, self.step_size)

    def review(self, episode: Sequence[Step]) -> None:
        for step in reversed(episode):
            self.learn(step)

    def memory(self) -> dict[str, object]:
        return {"weights": self._weights.memory()}

    def recall(self, memory: Mapping[str, object]) -> None:
        saved = fields_of(memory)
        self._weights.recall(saved["weights"])
