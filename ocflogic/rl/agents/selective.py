"""An agent that finds out which variables matter, and learns over those alone."""

from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ocflogic.logic.variable import Variable
from ocflogic.rl.agents.agent import Step
from ocflogic.rl.agents.counting import VariableAgent
from ocflogic.rl.agents.patterns import fits
from ocflogic.rl.agents.relevance import Relevance
from ocflogic.rl.agents.saved import saved_position, saved_positions, saved_state
from ocflogic.rl.checks import finite
from ocflogic.rl.task import Task
from ocflogic.rl.vocabulary import Actions, State, Vocabulary
from ocflogic.support.integers import natural_number

# Searching again only when experience has grown by a share keeps the total cost nearly linear.
GROWTH = 1.25


@dataclass(eq=False, repr=False)
class SelectiveAgent(VariableAgent):
    """The cascade over the variables that matter, as judged by the last `remembered` steps.

    After each judgement Q learns from those steps again, and if the variables changed, Q and the
    ranking start afresh. Before acting, the ranking is revised by (one of the best actions | the
    state). Each action is tried once in each state, since the cascade explores too rarely for that.
    """

    remembered: int = 50_000

    def __post_init__(self, task: Task | Vocabulary) -> None:
        self._chosen: tuple[int, ...] = ()
        super().__post_init__(task)
        self.remembered = min(natural_number(self.remembered, "remembered", 1), 2**31)
        self._steps: deque[Step] = deque(maxlen=self.remembered)
        self._tried: dict[State, set[int]] = {}
        self._rewards: set[float] = set()
        self._experience = self._next_search = 0
        self._relevance = Relevance([len(v.values) for v in self.variables], self._affordable)

    @property
    def relevant(self) -> tuple[str, ...]:
        """The names of the variables that matter, as far as is known."""
        return tuple(variable.name for variable in self._keyed_by())

    def act(self, state: State, legal: Actions) -> int:
        if not self._chosen and len(self._rewards) < 2:
            return self.pick(legal)  # Blind and never surprised, Q would only walk in circles.
        view = self._view(state)
        best = self.best_by_q(view, legal)
        if len(best) < len(legal) and best != self.filtered(view, legal):
            self.beliefs.revise(view, tuple(best))
        tried = self._tried.get(view, ())
        untried = [action for action in legal if action not in tried]
        return self.pick(untried) if untried else super().act(view, legal)

    def preferred(self, state: State, legal: Actions) -> Actions:
        return super().preferred(self._view(state), legal)

    def expected_return(self, state: State, action: int) -> float:
        return super().expected_return(self._view(state), action)

    def learn(self, step: Step) -> None:
        state, legal, action, reward, next_state, next_legal, terminated = step
        view, next_view = self._view(state), self._view(next_state)
        self._tried.setdefault(view, set()).add(action)
        super().learn(Step(view, legal, action, reward, next_view, next_legal, terminated))

    def review(self, episode: Sequence[Step]) -> None:
        self._remember(episode)
        self._experience += len(episode)
        if self._experience < self._next_search:
            return
        self._next_search = self._experience + int((GROWTH - 1) * len(self._steps))
        chosen = self._relevance.search(self._steps)
        if chosen != self._chosen:
            self._choose(chosen)
        for step in reversed(self._steps):
            self.learn(step)

    def memory(self) -> dict[str, Any]:
        return super().memory() | {
            "chosen": self._chosen,
            "rewards": sorted(self._rewards)[:2],
            "tried": [[view, sorted(actions)] for view, actions in self._tried.items()],
            "predictors": list(self._relevance.predictors.items()),
            "schedule": [self._experience, self._next_search, self._relevance.searches],
            "steps": [
                [s.state, s.action, s.reward, s.next_state, s.next_legal, bool(s.terminated)]
                for s in self._steps
            ],
        }

    def recall(self, memory: Mapping[str, Any]) -> None:
        count = len(self.variables)
        self._choose(saved_positions(memory["chosen"], count))
        super().recall(memory)
        self._rewards = {finite(reward, "a reward") for reward in memory.get("rewards", ())}
        for view, actions in memory["tried"]:
            tried = set(saved_positions(actions, self.action_count))
            self._tried[saved_state(view, self._keyed_by())] = tried
        for target, predictors in memory["predictors"]:
            self._relevance.predictors[target] = saved_positions(predictors, count)
        schedule = (saved_position(number, 2**63) for number in memory["schedule"])
        self._experience, self._next_search, self._relevance.searches = schedule
        for state, action, reward, next_state, next_legal, terminated in memory["steps"]:
            step = Step(
                saved_state(state, self.variables),
                (),
                saved_position(action, self.action_count),
                finite(reward, "a reward"),
                saved_state(next_state, self.variables),
                saved_positions(next_legal, self.action_count),
                bool(terminated),
            )
            self._remember([step])

    def _remember(self, steps: Sequence[Step]) -> None:
        self._steps.extend(steps)
        if len(self._rewards) < 2:
            self._rewards.update(step.reward for step in steps)

    def _choose(self, chosen: tuple[int, ...]) -> None:
        self._chosen = chosen
        self.q, self._tried = {}, {}
        self.beliefs = self._uniform(self._keyed_by())

    def _view(self, state: State) -> State:
        return State(map(state.__getitem__, self._chosen))

    def _keyed_by(self) -> list[Variable]:
        return [self.variables[position] for position in self._chosen]

    def _affordable(self, positions: Sequence[int]) -> bool:
        return fits([self.variables[position] for position in positions], self.vocabulary.action)
