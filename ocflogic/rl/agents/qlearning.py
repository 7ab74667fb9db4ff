"""Tabular Q-learning (equation 16), the lower of the two levels."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

from ocflogic.rl.agents.agent import Agent, Step
from ocflogic.rl.agents.saved import fields_of, saved_numbers, saved_state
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
    """The papers' `plain`: ε-greedy Q-learning, keyed by the exact state.

    Args:
        task: Any task.
        epsilon: The probability of a random action while training.
        discount: What a reward loses by coming one step later.
        step_size: The learning rate.

    Examples:
        >>> from ocflogic.rl import MirrorCorridor, Task, train
        >>> task = Task(MirrorCorridor())
        >>> agent = QLearner(task)
        >>> curve = train(agent, task, 100, seed=0)
        >>> max(curve.rewards)
        13.0
    """

    def __post_init__(self, task: Task | Vocabulary) -> None:
        super().__post_init__(task)
        # A state is left out while all its values are 0, since noisy ones rarely come twice.
        self.q: dict[State, list[float]] = {}

    def preferred(self, state: object, legal: Actions) -> Actions:
        return self.best_by_q(state, legal)

    def best_by_q(self, state: object, legal: Actions) -> Actions:
        """The legal actions with the highest Q. Arguments are as for `preferred`.

        Examples:
            >>> from ocflogic.rl import MirrorCorridor, Task, train
            >>> task = Task(MirrorCorridor())
            >>> agent = QLearner(task)
            >>> curve = train(agent, task, 100, seed=0)
            >>> agent.best_by_q((3, True), [0, 1])
            [0]
        """
        if type(state) is not State:
            state, legal = self._read_call(state, legal)
        values = self.q.get(state)
        return legal if values is None or len(legal) == 1 else best_actions(values, legal)

    def expected_return(self, state: object, action: int | str) -> float:
        """Q of an action, given by its number or name, in a state as `preferred` takes it.

        Examples:
            >>> from ocflogic.rl import MirrorCorridor, Task, train
            >>> task = Task(MirrorCorridor())
            >>> agent = QLearner(task)
            >>> curve = train(agent, task, 100, seed=0)
            >>> round(max(agent.expected_return((7, True), a) for a in ("left", "right")))
            20
        """
        values = self._action_values(self._read_values(state))
        return values.get(self.vocabulary.action_number(action), 0.0)

    def _action_values(self, state: State) -> dict[int, float]:
        return dict(enumerate(self.q.get(state, ())))

    def learn(self, step: Step) -> None:
        if type(step.state) is not State:
            step = self._read_step(step)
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

    def memory(self) -> dict[str, object]:
        return {"q": list(self.q.items())}

    def recall(self, memory: Mapping[str, object]) -> None:
        saved = fields_of(memory)
        self.q = {
            saved_state(state, self.vocabulary.variables): saved_numbers(values, self.action_count)
            for state, values in saved["q"]
        }

    @classmethod
    def _restored(cls, vocabulary: Vocabulary, document: dict[str, Any]) -> Self:
        agent = super()._restored(vocabulary, document)
        if document["version"] == 1 and vocabulary.variables is not None:
            # That format has no record of the visited states, but Q has those that matter.
            legal = tuple(range(agent.action_count))
            agent.training_record.visited = dict.fromkeys(agent.q, legal)
        return agent
