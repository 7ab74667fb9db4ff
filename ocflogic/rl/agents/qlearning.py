"""Tabular Q-learning (equation 16), the lower of the two levels."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ocflogic.logic.variable import Variable
from ocflogic.rl.agents.agent import Agent, Step
from ocflogic.rl.agents.saved import saved_numbers, saved_state
from ocflogic.rl.checks import fraction
from ocflogic.rl.task import Task
from ocflogic.rl.vocabulary import Actions, State, Vocabulary


def best_actions(values: Sequence[float], legal: Actions) -> Actions:
    """The legal actions of the highest value."""
    best = max(map(values.__getitem__, legal))
    return [action for action in legal if values[action] == best]


@dataclass(eq=False, repr=False)
class ValueLearner(Agent):
    """An agent that estimates discounted returns."""

    discount: float = 0.9
    step_size: float = 0.5

    def __post_init__(self, task: Task | Vocabulary) -> None:
        super().__post_init__(task)
        self.discount = fraction(self.discount, "the discount")
        self.step_size = fraction(self.step_size, "the step size")


@dataclass(eq=False, repr=False)
class QLearner(ValueLearner):
    """The papers' `plain`: ε-greedy Q-learning, keyed by the exact state."""

    def __post_init__(self, task: Task | Vocabulary) -> None:
        super().__post_init__(task)
        # A state is left out while all its values are 0, since noisy ones rarely come twice.
        self.q: dict[State, list[float]] = {}

    def preferred(self, state: State, legal: Actions) -> Actions:
        return self.best_by_q(state, legal)

    def best_by_q(self, state: State, legal: Actions) -> Actions:
        """The legal actions with the highest Q."""
        values = self.q.get(state)
        return legal if values is None or len(legal) == 1 else best_actions(values, legal)

    def expected_return(self, state: State, action: int) -> float:
        """Q of an action."""
        return self.q[state][action] if state in self.q else 0.0

    def learn(self, step: Step) -> None:
        state, _, action, target, next_state, next_legal, terminated = step
        ahead = None if terminated else self.q.get(next_state)
        if ahead is not None and next_legal:
            target += self.discount * max(map(ahead.__getitem__, next_legal))
        values = self.q.get(state)
        if values is None:
            if not target:
                return
            values = self.q[state] = [0.0] * self.action_count
        values[action] += self.step_size * (target - values[action])

    def memory(self) -> dict[str, Any]:
        return {"q": list(self.q.items())}

    def recall(self, memory: Mapping[str, Any]) -> None:
        self.q = {
            saved_state(state, self._keyed_by()): saved_numbers(values, self.action_count)
            for state, values in memory["q"]
        }

    def _keyed_by(self) -> Sequence[Variable] | None:
        return self.vocabulary.variables
