"""An agent on a task, by the names that the papers and the command line use."""

from dataclasses import dataclass, fields
from typing import Any

from ocflogic.features.index import checked_threshold
from ocflogic.rl.agents.agent import Agent
from ocflogic.rl.agents.counting import CountingAgent
from ocflogic.rl.agents.linear import LinearAgent
from ocflogic.rl.agents.qlearning import QLearner
from ocflogic.rl.agents.ranked import RegretAgent, StepsAgent
from ocflogic.rl.agents.selective.agent import SelectiveAgent
from ocflogic.rl.agents.similar import SimilarityAgent
from ocflogic.rl.environments import CliffWalk, FutileVariables, MirrorCorridor, Sphere
from ocflogic.rl.environments.sphere import GOAL
from ocflogic.rl.task import Task
from ocflogic.support.errors import OcfError, TooLarge, unknown
from ocflogic.support.integers import natural_number

MOST_EPISODES = 1_000_000

_Agents = dict[str, tuple[type[Agent], dict[str, Any]]]
_LONG_PAPER = {"discount": 0.6, "step_size": 1.0}
_ON_SPHERE: dict[str, _Agents] = {
    "jump": {
        "plain": (QLearner, _LONG_PAPER),
        "ocf": (SimilarityAgent, _LONG_PAPER),
        "ranked": (StepsAgent, {}),
        "linear": (LinearAgent, {"discount": 0.6, "step_size": 0.5}),
    },
    "compass": {
        "plain": (QLearner, _LONG_PAPER),
        "ocf": (SimilarityAgent, _LONG_PAPER),
        "ranked": (RegretAgent, {}),
        "linear": (LinearAgent, {}),
    },
}
_ON_VARIABLES: _Agents = {
    "plain": (QLearner, {}),
    "old": (CountingAgent, {"operator": "kern-isberner"}),
    "new": (CountingAgent, {}),
    "new-2010": (CountingAgent, {"operator": "haeming-peters-2010"}),
    "selective": (SelectiveAgent, {}),
    "control": (QLearner, {"epsilon": 0.01}),
}
_WALKS = {"cliff": CliffWalk, "corridor": MirrorCorridor}
_TUNABLE = ("threshold", "epsilon", "discount", "step_size")


@dataclass(frozen=True)
class Setting:
    """Everything that a run depends on but its seed.

    `None` leaves a learning parameter at the agent's default for the task. What the task or the
    agent has no use for is set to `None`, so that equal experiments have equal settings.

    Raises:
        OcfError: The task has no such agent, or an option is out of range.

    Examples:
        >>> Setting("cliff", "new", episodes=300, futile=4).task_label
        'cliff, 4 futile'
    """

    task: str
    agent: str
    episodes: int
    moves: str | None = "jump"
    detection: float | None = 0.5
    goal: int | None = GOAL
    futile: int | None = 2
    threshold: float | None = 0.0
    epsilon: float | None = None
    discount: float | None = None
    step_size: float | None = None

    def __post_init__(self) -> None:
        if self.task not in ("sphere", *_WALKS):
            raise OcfError(unknown("unknown task", self.task, ["sphere", *_WALKS]))
        if natural_number(self.episodes, "the number of episodes", 1) > MOST_EPISODES:
            raise TooLarge(f"a run has {MOST_EPISODES:,} episodes at most")
        if self.threshold is not None:
            checked_threshold(self.threshold)
        task = self.new_task()
        taken = {field.name for field in fields(self._agent()[0])}
        unused = ["futile"] if self.task == "sphere" else ["moves", "detection", "goal"]
        for name in (*unused, *(name for name in _TUNABLE if name not in taken)):
            object.__setattr__(self, name, None)
        self.new_agent(task)
        # Numbers of other libraries would not go into JSON.
        for name in ("episodes", "goal", "futile", "detection", *_TUNABLE):
            if (value := getattr(self, name)) is not None:
                plain = int if name in ("episodes", "goal", "futile") else float
                object.__setattr__(self, name, plain(value))

    def new_task(self) -> Task:
        """A fresh environment.

        Examples:
            >>> Setting("corridor", "plain", 10).new_task().vocabulary.action.values
            ('left', 'right')
        """
        given: Any = self
        if self.task == "sphere":
            return Task(Sphere(given.detection, given.moves, given.goal))
        return Task(FutileVariables(_WALKS[self.task](), given.futile))

    def new_agent(self, task: Task) -> Agent:
        """An agent that knows nothing yet.

        Examples:
            >>> setting = Setting("cliff", "control", 10)
            >>> setting.new_agent(setting.new_task())
            QLearner(epsilon=0.01, discount=0.9, step_size=0.5)
        """
        kind, defaults = self._agent()
        return kind(task, **defaults | self._tuned())

    @property
    def task_label(self) -> str:
        """The task in words."""
        if self.task != "sphere":
            return f"{self.task}, {self.futile} futile"
        goal = f", goal {self.goal}" * (self.goal != GOAL)
        return f"{'compass ' * (self.moves == 'compass')}sphere, p = {self.detection:g}{goal}"

    @property
    def agent_label(self) -> str:
        """The agent in words."""
        is_control = self.agent == "control" and self.epsilon is None
        name = "control (plain, ε = 0.01)" if is_control else self.agent
        symbols = dict(zip(_TUNABLE, "tεγα", strict=True))
        return ", ".join([name, *(f"{symbols[k]} = {v:g}" for k, v in self._tuned().items())])

    def _tuned(self) -> dict[str, Any]:
        return {name: value for name in _TUNABLE if (value := getattr(self, name)) is not None}

    def _agent(self) -> tuple[type[Agent], dict[str, Any]]:
        agents = _ON_SPHERE[str(self.moves)] if self.task == "sphere" else _ON_VARIABLES
        if self.agent not in tuple(agents):
            raise OcfError(unknown(f"the {self.task} has no agent", self.agent, agents))
        return agents[self.agent]
