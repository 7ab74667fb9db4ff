"""What `train` notes about an agent, so that its play can be explained and checked."""

import statistics
from collections import deque
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ocflogic.rl.agents.saved import saved_numbers, saved_positions, saved_state
from ocflogic.rl.vocabulary import Actions, State, Vocabulary

RECENT_EPISODES = 20
_ENDED_SOONER = 0.2  # the share of training episodes that shows a task to have an end


class LoopWarning(UserWarning):
    """Without exploring, an agent goes round in circles and does worse than in training.

    Examples:
        >>> import warnings
        >>> with warnings.catch_warnings():
        ...     warnings.simplefilter("error", LoopWarning)  # play and evaluate now raise it
    """


class TrainingRecord:
    """Where an agent has been, and how it did lately.

    Attributes:
        visited: The legal actions of each state in which it has trained, for tasks with variables.
            A `SelectiveAgent` drops them while it ignores a variable.
        recent: The lengths and returns of its last training episodes.
    """

    def __init__(self) -> None:
        self.visited: dict[State, Actions] = {}
        self.recent: deque[tuple[float, float]] = deque(maxlen=RECENT_EPISODES)

    @property
    def recent_return(self) -> float:
        """The mean return of the last episodes."""
        return statistics.fmean(total for _, total in self.recent)

    def suggests_loop(self, length: int, total: float) -> bool:
        """Whether an episode that had to be cut off went unlike those at the end of training.

        Repeated states are no test of a loop, since one futile variable makes every state new.
        """
        if not self.recent:
            return False
        lengths, returns = np.array(self.recent).T
        loss = returns.mean() - total
        if (lengths < length).mean() >= _ENDED_SOONER:
            return bool(loss > 0)
        # In a task that is always cut off, only a return far below the usual ones shows anything.
        return bool(length >= lengths.mean() and loss > 4 * returns.std() + 1e-9)

    def is_above(self, played: Sequence[float]) -> bool:
        """Whether training returned more than these episodes, by more than chance explains."""
        trained = np.array(self.recent)[:, 1]
        # A few loops widen the spread of play, which must not pass for chance.
        spread = min(trained.var(), np.var(played))
        error = np.sqrt(trained.var() / len(trained) + spread / len(played))
        return bool(trained.mean() - np.mean(played) > 2 * error)

    def memory(self) -> dict[str, object]:
        """The record as plain data."""
        return {"visited": list(self.visited.items()), "recent": list(self.recent)}

    def recall(self, memory: Mapping[str, Any], vocabulary: Vocabulary) -> None:
        """Check what `memory` gave, and take it on."""
        for state, legal in memory["visited"]:
            if not (actions := saved_positions(legal, len(vocabulary.action.values))):
                raise ValueError(state)
            self.visited[saved_state(state, vocabulary.variables)] = actions
        for episode in memory["recent"]:
            length, total = saved_numbers(episode, 2)
            self.recent.append((length, total))
