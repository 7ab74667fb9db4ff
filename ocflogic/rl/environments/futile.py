"""Variables that say nothing about a task, to see whether an agent learns to ignore them."""

from typing import Any, SupportsFloat

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.core import ActType, ObsType

from ocflogic.logic.variable import Domain
from ocflogic.rl.environments.walk import BATCH, Info
from ocflogic.rl.spaces import default_variables
from ocflogic.support import limits
from ocflogic.support.errors import TooLarge
from ocflogic.support.integers import natural_number

MOST_FUTILE = 1000


class FutileVariables(
    gymnasium.Wrapper[tuple[object, ...], int, Any, int], gymnasium.utils.RecordConstructorArgs
):
    """Append `count` variables with `values` values each, drawn anew at every step.

    An observation that is a tuple grows longer; any other becomes the first item of one. The task's
    own random numbers stay as they were.

    Raises:
        TooLarge: There are more than 1,000 variables, or too many values.

    Examples:
        >>> from ocflogic.rl import MirrorCorridor
        >>> FutileVariables(MirrorCorridor(), count=1, values=3).observation_space
        Tuple(Discrete(8), Discrete(2), Discrete(3))
    """

    def __init__(
        self, env: gymnasium.Env[ObsType, ActType], count: int = 2, values: int = 4
    ) -> None:
        gymnasium.utils.RecordConstructorArgs.__init__(self, count=count, values=values)
        super().__init__(env)  # type: ignore[arg-type]
        self._count = natural_number(count, "the number of futile variables")
        self._values = natural_number(values, "the number of a futile variable's values", 1)
        if self._count > MOST_FUTILE or self._values > limits.DOMAIN_SIZE:
            raise TooLarge(
                f"the limit is {MOST_FUTILE:,} futile variables of {limits.DOMAIN_SIZE:,} values"
            )
        inner = env.observation_space
        self._extends = isinstance(inner, spaces.Tuple)
        parts = inner.spaces if isinstance(inner, spaces.Tuple) else (inner,)
        futile = [spaces.Discrete(self._values) for _ in range(self._count)]
        self.observation_space = spaces.Tuple([*parts, *futile])
        self._random = np.random.default_rng()
        self._drawn: list[tuple[int, ...]] = []

    @property
    def variables(self) -> dict[str, Domain]:
        """The task's variables, then `futile1`, `futile2` and so on.

        Examples:
            >>> from ocflogic.rl import MirrorCorridor
            >>> list(FutileVariables(MirrorCorridor(), 1).variables)
            ['cell', 'mirrored', 'futile1']
        """
        inner = default_variables(self.env)
        names = (f"futile{n}" for n in range(1, len(inner) + self._count + 1))
        unused = [name for name in names if name not in inner][: self._count]
        return inner | dict.fromkeys(unused, range(self._values))

    def reset(
        self, *, seed: int | None = None, options: Info | None = None
    ) -> tuple[tuple[object, ...], Info]:
        """Start an episode. A seed fixes the futile variables too.

        Examples:
            >>> from ocflogic.rl import CliffWalk
            >>> len(FutileVariables(CliffWalk(), 2).reset(seed=0)[0])
            6
        """
        observation, info = self.env.reset(seed=seed, options=options)
        if seed is not None:
            self._random, self._drawn = np.random.default_rng([seed, 1]), []
        return self._extended(observation), info

    def step(self, action: int) -> tuple[tuple[object, ...], SupportsFloat, bool, bool, Info]:
        """Take the action, and draw the futile variables anew.

        Examples:
            >>> from ocflogic.rl import CliffWalk
            >>> FutileVariables(CliffWalk(), 1, values=1).step(0)[0]
            (2, 2, 2, 8, 0)
        """
        observation, reward, terminated, truncated, info = self.env.step(action)
        return self._extended(observation), reward, terminated, truncated, info

    def _extended(self, observation: Any) -> tuple[object, ...]:
        if not self._drawn:
            batch = self._random.integers(self._values, size=(BATCH, self._count))
            self._drawn = list(map(tuple, batch.tolist()))
        return (tuple(observation) if self._extends else (observation,)) + self._drawn.pop()
