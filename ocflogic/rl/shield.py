"""Rules for any learner, as a Gymnasium wrapper."""

import copy
from typing import Any, SupportsFloat

import gymnasium
import numpy as np
from numpy.typing import NDArray

from ocflogic.rl.agents.agent import require_some
from ocflogic.rl.environments.walk import Info
from ocflogic.rl.rules.knowledge import Knowledge, Rules
from ocflogic.rl.task import Task
from ocflogic.rl.vocabulary import Actions, State
from ocflogic.support.errors import OcfError
from ocflogic.text import shorten


class Shield(gymnasium.Wrapper[object, int, Any, Any]):
    """The task's environment, which no forbidden action reaches.

    `info["action_mask"]` marks the actions that both the environment and the rules allow. If a
    learner takes a forbidden action all the same, the shield takes the first allowed one that the
    advice objects to least, and sets `info["shielded"]`.

    Args:
        task: The environment, with the variables that the rules speak of.
        never: Formulas over those variables and `action` that must not come true.
        advice: Conditionals such as `(action = left | front = wall)`. `info["advice_mask"]` marks
            the allowed actions that go against the fewest. A learner is free to ignore it.

    Attributes:
        task: A task over this wrapper, for our own agents.

    Raises:
        OcfError: A rule names an unknown variable, value or action. `reset` and `step` raise it
            on reaching a state in which the rules leave no action.

    Examples:
        >>> from ocflogic.rl import CliffWalk
        >>> env = Shield(Task(CliffWalk()), never=["blocked = SEW and action = east"])
        >>> env.reset()[1]["action_mask"].tolist()
        [1, 1, 0, 1]
    """

    def __init__(self, task: Task, *, never: Rules = (), advice: Rules = ()) -> None:
        if not isinstance(task, Task):
            raise OcfError("a shield takes a Task, as in Shield(Task(env), never=[...])")
        task.vocabulary.require_variables("Shield")
        super().__init__(task.env)
        self.task = copy.copy(task)
        self.task.env = self
        self._knowledge = Knowledge(task.vocabulary, advice, never)
        self._numbers = range(len(task.vocabulary.action.values))
        self._state: State | None = None
        self._allowed: Actions = ()
        self._advised: Actions = ()

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[object, Info]:
        """Start an episode. Returns the observation, and the info with the masks.

        Examples:
            >>> from ocflogic.rl import CliffWalk
            >>> env = Shield(Task(CliffWalk()), advice=["(action = north | blocked = SEW)"])
            >>> env.reset()[1]["advice_mask"].tolist()
            [1, 0, 0, 0]
        """
        self._state = None
        observation, info = self.env.reset(seed=seed, options=options)
        return observation, self._arrive(observation, info, is_over=False)

    def step(self, action: int) -> tuple[object, SupportsFloat, bool, bool, Info]:
        """Take the action, or an allowed one in its place.

        Raises:
            OcfError: The task has no such action, or no episode is under way.

        Examples:
            >>> from ocflogic.rl import CliffWalk
            >>> env = Shield(Task(CliffWalk()), never=["blocked = SEW and action = east"])
            >>> _ = env.reset()
            >>> _, reward, terminated, _, info = env.step(2)
            >>> terminated, info["shielded"]
            (False, True)
        """
        if self._state is None:
            raise OcfError("no episode is under way; call reset() first")
        if not self.action_space.contains(action):
            raise OcfError(f"{shorten(repr(action))} is no action of this task")
        number = int(action) - self.task.first_action
        shielded = not self._knowledge.allowed(self._state, [number])
        if shielded:
            action = require_some(self._advised)[0] + self.task.first_action
        self._state = None  # If the step fails, the state is unknown, and so is what is safe.
        observation, reward, terminated, truncated, info = self.env.step(action)
        info = self._arrive(observation, info, terminated or truncated) | {"shielded": shielded}
        return observation, reward, terminated, truncated, info

    def action_masks(self) -> NDArray[np.bool_]:
        """The current action mask as truth values, for learners that ask the environment for it.

        Examples:
            >>> from ocflogic.rl import MirrorCorridor
            >>> env = Shield(Task(MirrorCorridor()), never=["cell = 0 and action = left"])
            >>> _ = env.reset()
            >>> env.action_masks().tolist()
            [False, True]
        """
        return self._mask(self._allowed).astype(bool)

    def _arrive(self, observation: object, info: Info, is_over: bool) -> Info:
        state, legal, rules = self.task.decode(observation), self.task.legal(info), self._knowledge
        self._allowed = (rules.allowed if is_over else rules.require_allowed)(state, legal)
        objections = rules.objections(state)
        fewest = min((objections[action] for action in self._allowed), default=0)
        self._advised = [action for action in self._allowed if objections[action] == fewest]
        self._state = state
        masks = {"action_mask": self._allowed, "advice_mask": self._advised}
        return {**info, **{name: self._mask(actions) for name, actions in masks.items()}}

    def _mask(self, actions: Actions) -> NDArray[np.int8]:
        mask = np.zeros(len(self._numbers), np.int8)
        mask[list(actions)] = 1
        return mask
