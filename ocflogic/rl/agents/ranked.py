"""Agents without a Q-table, whose ranks themselves say how good an action is."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ocflogic.features.similarity import Similarity
from ocflogic.features.store import Selection
from ocflogic.rl.agents.agent import Step
from ocflogic.rl.agents.linear import FeatureWeights
from ocflogic.rl.agents.qlearning import ValueLearner
from ocflogic.rl.agents.saved import fields_of
from ocflogic.rl.agents.similar import FeatureAgent
from ocflogic.rl.checks import LARGEST, finite, fraction
from ocflogic.rl.task import Task
from ocflogic.rl.vocabulary import Actions, State, Vocabulary
from ocflogic.support.errors import OcfError


@dataclass(eq=False, repr=False)
class StepsAgent(FeatureAgent):
    """A rank is the least number of steps that were left to the goal after an action.

    The goal is any end of an episode that pays more than `goal_above`. Ranks only fall, so this
    suits tasks in which an action means the same in all similar states. `threshold` and
    `similarity` are as for a `FeatureRanking`.

    Examples:
        >>> from ocflogic.rl import Sphere, Task, train
        >>> task = Task(Sphere())
        >>> agent = StepsAgent(task)
        >>> curve = train(agent, task, 60, seed=0)
        >>> min(curve.lengths)
        3
    """

    threshold: float = 0.0
    similarity: str | Similarity = "jaccard"
    goal_above: float = 0.0

    def __post_init__(self, task: Task | Vocabulary) -> None:
        super().__post_init__(task)
        self.goal_above = finite(self.goal_above, "goal_above")
        self._start_empty()

    def learn(self, step: Step) -> None:
        step = self._read_step(step)
        if step.terminated:
            left = 0 if step.reward > self.goal_above else None
        else:
            ranks = self.store.least_by_value(step.next_state)
            ahead = [ranks[action] for action in step.next_legal if action in ranks]
            left = 1 + min(ahead) if ahead else None
        if left is not None:
            worlds = Selection(step.state, (step.action,))
            if not self.store.lower(worlds, left):
                self.store.include(worlds, left)

    def review(self, episode: Sequence[Step]) -> None:
        for step in reversed(episode):
            self.learn(step)

    def memory(self) -> dict[str, object]:
        return self._ranking_memory()

    def recall(self, memory: Mapping[str, object]) -> None:
        self._recall_ranking(memory)


@dataclass(eq=False, repr=False)
class RegretAgent(ValueLearner, FeatureAgent):
    """A rank is how much worse than expected an action turns out, in units of `reward_unit`.

    Each stored world is one feature with one action, matched by Definition 5. After an episode,
    the worlds of each step are shifted together, by `rank_step` of the gap between their rank and
    the step's regret. The expectation is a mean weight of the seen features, learned from
    λ-returns with λ = `trace`. It knows nothing of actions: only the ranking chooses them.

    Examples:
        >>> from ocflogic.rl import Sphere, Task, train
        >>> task = Task(Sphere(moves="compass"))
        >>> agent = RegretAgent(task)
        >>> curve = train(agent, task, 60, seed=0)
        >>> min(curve.lengths) < 30
        True
    """

    discount: float = 0.93
    step_size: float = 0.2
    rank_step: float = 0.02
    trace: float = 0.5
    reward_unit: float = 0.001

    def __post_init__(self, task: Task | Vocabulary) -> None:
        super().__post_init__(task)
        self.rank_step = fraction(self.rank_step, "rank_step")
        self.trace = fraction(self.trace, "trace")
        self.reward_unit = finite(self.reward_unit, "reward_unit")
        if self.reward_unit < 1 / LARGEST:
            raise OcfError(f"reward_unit must be at least {1 / LARGEST:g}")
        self._start_empty()
        self._expectation = FeatureWeights(1)
        self._met: set[str] = set()

    def act(self, state: object, legal: Actions) -> int:
        if type(state) is not State:
            state, legal = self._read_call(state, legal)
        if not self._met.issuperset(state):
            for feature in state:
                if feature not in self._met:
                    self._met.add(feature)
                    self.store.include(Selection((feature,)), 0)
        return super().act(state, legal)

    def review(self, episode: Sequence[Step]) -> None:
        outcome = None
        for state, _, action, reward, next_state, _, terminated in map(
            self._read_step, episode[::-1]
        ):
            ahead = 0.0 if terminated else self._expectation.mean(next_state).item()
            if outcome is not None:
                ahead += self.trace * (outcome - ahead)
            outcome = reward + self.discount * ahead
            regret = -self._expectation.move(state, 0, outcome, self.step_size) / self.reward_unit
            worlds = Selection(state, (action,))
            rank = self.store.least(worlds)
            if rank is not None:
                self.store.shift(worlds, round(self.rank_step * (regret - rank)))

    def memory(self) -> dict[str, object]:
        return self._ranking_memory() | {"weights": self._expectation.memory()}

    def recall(self, memory: Mapping[str, object]) -> None:
        saved = fields_of(memory)
        self._recall_ranking(memory)
        for bound in (self.store.least, self.store.greatest):
            if abs(bound(self.store.everything) or 0) > LARGEST**2:
                raise ValueError("a regret is too large to compute with")
        self._expectation.recall(saved["weights"])
        self._met = {feature for seen in self.store.index.observations for feature in seen}
