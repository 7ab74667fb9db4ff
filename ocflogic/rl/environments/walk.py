"""What the built-in environments share."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeVar

import gymnasium
from gymnasium import spaces

from ocflogic.support.errors import OcfError
from ocflogic.support.integers import natural_number
from ocflogic.text import shorten

Seen = TypeVar("Seen")

COMPASS = ("north", "south", "east", "west")
# Drawing random numbers a block at a time is many times faster than one at a time.
BLOCK = 128


def variable_space(variables: Mapping[str, Sequence[object]]) -> spaces.Space[Any]:
    """Observations that give the position of each variable's value."""
    parts: list[spaces.Space[Any]] = [spaces.Discrete(len(values)) for values in variables.values()]
    return spaces.Tuple(parts)


class Walk(gymnasium.Env[Seen, int]):
    """A walk from position 0, in which a table gives the outcome of each legal action."""

    outcomes: Sequence[Mapping[int, tuple[int, float, bool]]]
    """For each position and action: the next position, the reward and whether it is the end."""

    def __init__(self, action_names: Sequence[str | int], max_steps: int) -> None:
        self.action_names = action_names
        self.action_space = spaces.Discrete(len(action_names))  # type: ignore[assignment]
        self.max_steps = natural_number(max_steps, "max_steps", 1)
        self.position = 0
        self._steps = 0

    def observe(self) -> tuple[Seen, dict[str, Any]]:
        """The observation and the info at the current position."""
        raise NotImplementedError

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Seen, dict[str, Any]]:
        super().reset(seed=seed)
        self.position = self._steps = 0
        return self.observe()

    def step(self, action: int) -> tuple[Seen, float, bool, bool, dict[str, Any]]:
        try:
            self.position, reward, terminated = self.outcomes[self.position][int(action)]
        except (KeyError, TypeError, ValueError):
            raise OcfError(f"{shorten(repr(action))} is no action of this task") from None
        self._steps += 1
        observation, info = self.observe()
        return (
            observation,
            reward,
            terminated,
            not terminated and self._steps >= self.max_steps,
            info,
        )
