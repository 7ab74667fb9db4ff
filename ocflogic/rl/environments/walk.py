"""What the built-in environments share."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias, TypeVar

import gymnasium
import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from ocflogic.support.errors import OcfError, unknown
from ocflogic.support.integers import natural_number
from ocflogic.text import shorten

Seen = TypeVar("Seen")
Info: TypeAlias = dict[str, object]

COMPASS = ("north", "south", "east", "west")
EPISODE_STEPS = 100
# Drawing random numbers a batch at a time is many times faster than one at a time.
BATCH = 128

_CELL_PIXELS = 32
_COLOURS = {
    ".": (244, 244, 244),
    "A": (213, 94, 0),  # the agent
    "G": (0, 158, 115),  # the goal
    "#": (51, 51, 51),  # the cliff
    "o": (86, 180, 233),  # a node that is seen, or a mirrored corridor
}


def variable_space(variables: Mapping[str, Sequence[object]]) -> spaces.Space[Any]:
    """Observations that give the position of each variable's value."""
    parts: list[spaces.Space[Any]] = [spaces.Discrete(len(values)) for values in variables.values()]
    return spaces.Tuple(parts)


class Walk(gymnasium.Env[Seen, int]):
    """A walk from position 0, in which a table gives the outcome of each legal action."""

    metadata = {"render_modes": ["ansi", "rgb_array"], "render_fps": 4}  # noqa: RUF012

    outcomes: Sequence[Mapping[int, tuple[int, float, bool]]]
    """For each position and action: the next position, the reward and whether it is the end."""

    def __init__(
        self, action_names: Sequence[str | int], max_steps: int | None, render_mode: str | None
    ) -> None:
        if render_mode is not None and render_mode not in self.metadata["render_modes"]:
            modes = self.metadata["render_modes"]
            raise OcfError(unknown("unknown render mode", render_mode, modes))
        self.render_mode = render_mode
        self.action_names = action_names
        self.action_space = spaces.Discrete(len(action_names))  # type: ignore[assignment]
        self.max_steps = None if max_steps is None else natural_number(max_steps, "max_steps", 1)
        self.position = 0
        self._steps = 0

    def observe(self) -> tuple[Seen, Info]:
        """A new observation at the current position, and its info.

        Examples:
            >>> from ocflogic.rl import CliffWalk
            >>> CliffWalk().observe()
            ((1, 2, 2, 14), {})
        """
        raise NotImplementedError

    def _cells(self) -> NDArray[np.str_]:
        """The map without the agent: one of the keys of `_COLOURS` for each position, in rows."""
        raise NotImplementedError

    def _rows(self, cells: NDArray[np.str_]) -> NDArray[np.str_]:
        """The rows from the top of the picture down."""
        return cells

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Seen, Info]:
        """Go back to the start, and return the first observation and its info.

        Examples:
            >>> from ocflogic.rl import CliffWalk
            >>> CliffWalk().reset(seed=0)
            ((1, 2, 2, 14), {})
        """
        super().reset(seed=seed)
        self.position = self._steps = 0
        return self.observe()

    def step(self, action: int) -> tuple[Seen, float, bool, bool, Info]:
        """Take an action. Returns the observation, the reward, terminated, truncated and the info.

        Raises:
            OcfError: The task has no such action.

        Examples:
            >>> from ocflogic.rl import CliffWalk
            >>> CliffWalk().step(2)[1:3]
            (-10.0, True)
        """
        try:
            self.position, reward, terminated = self.outcomes[self.position][int(action)]
        except (KeyError, TypeError, ValueError):
            raise OcfError(f"{shorten(repr(action))} is no action of this task") from None
        self._steps += 1
        observation, info = self.observe()
        out_of_steps = self.max_steps is not None and self._steps >= self.max_steps
        return observation, reward, terminated, out_of_steps and not terminated, info

    def render(self) -> str | NDArray[np.uint8] | None:
        """The map with the agent on it, as `render_mode` says: text, an RGB image, or nothing.

        Examples:
            >>> from ocflogic.rl import CliffWalk
            >>> CliffWalk(render_mode="ansi").render().split()
            ['............', '............', '............', 'A##########G']
        """
        if self.render_mode is None:
            return None
        cells = self._cells()
        cells.flat[self.position] = "A"
        rows = self._rows(cells).tolist()
        if self.render_mode == "ansi":
            return "".join("".join(row) + "\n" for row in rows)
        colours = np.array([[_COLOURS[cell] for cell in row] for row in rows], np.uint8)
        image = colours.repeat(_CELL_PIXELS, 0).repeat(_CELL_PIXELS, 1)
        image[::_CELL_PIXELS] = image[:, ::_CELL_PIXELS] = 255
        return image
