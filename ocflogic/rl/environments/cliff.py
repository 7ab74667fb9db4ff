"""The short paper's task: walk along a cliff, knowing only roughly where the goal is."""

from typing import TypeAlias

import gymnasium
import numpy as np
from numpy.typing import NDArray

from ocflogic.rl.environments.futile import FutileVariables
from ocflogic.rl.environments.walk import COMPASS, EPISODE_STEPS, Info, Walk, variable_space

Sight: TypeAlias = tuple[int, ...]

WIDTH, HEIGHT = 12, 4
GOAL = (WIDTH - 1, 0)
GOAL_REWARD, CLIFF_REWARD, CLOSER_REWARD, STEP_REWARD = 100.0, -10.0, 0.5, -1.0
BEST_RETURN = STEP_REWARD + (WIDTH - 1) * CLOSER_REWARD + GOAL_REWARD

_STEPS = ((0, 1), (0, -1), (1, 0), (-1, 0))
_VARIABLES = {
    "vertical": ("north", "level", "south"),
    "horizontal": ("west", "level", "east"),
    "distance": ("near", "middle", "far"),
    "blocked": tuple(
        "".join(side for bit, side in enumerate("NSEW") if sides >> bit & 1) or "none"
        for sides in range(16)
    ),
}


class CliffWalk(Walk[Sight]):
    """12 × 4 cells, numbered row by row from the start. The cliff lies between start and goal.

    An observation gives the position of each variable's value in `variables`.

    Args:
        max_steps: The steps after which an episode is cut off, or `None` for no limit.
        render_mode: "ansi", "rgb_array" or `None`.

    Examples:
        >>> walk = CliffWalk()
        >>> walk.step(walk.action_names.index("north"))
        ((2, 2, 2, 8), -1.0, False, False, {})
    """

    variables = _VARIABLES

    def __init__(
        self, max_steps: int | None = EPISODE_STEPS, render_mode: str | None = None
    ) -> None:
        super().__init__(COMPASS, max_steps, render_mode)
        self.observation_space = variable_space(self.variables)
        self.outcomes = _OUTCOMES

    def observe(self) -> tuple[Sight, Info]:
        return _SIGHTS[self.position], {}

    def _cells(self) -> NDArray[np.str_]:
        cells = np.full((HEIGHT, WIDTH), ".")
        cells[0, 1:] = [*"#" * (WIDTH - 2), "G"]
        return cells

    def _rows(self, cells: NDArray[np.str_]) -> NDArray[np.str_]:
        return cells[::-1]


def cliff_walk(
    futile: int = 2, max_steps: int | None = EPISODE_STEPS, render_mode: str | None = None
) -> gymnasium.Env[tuple[object, ...], int]:
    """The cliff walk with the paper's futile variables. Other options are `CliffWalk`'s.

    Examples:
        >>> len(cliff_walk(futile=3).observation_space)
        7
    """
    return FutileVariables(CliffWalk(max_steps, render_mode), futile)


# `gymnasium.make` looks here to offer the modes "human" and "rgb_array_list".
cliff_walk.metadata = CliffWalk.metadata  # type: ignore[attr-defined]


def _inside(x: int, y: int) -> bool:
    return 0 <= x < WIDTH and 0 <= y < HEIGHT


def _is_cliff(x: int, y: int) -> bool:
    return y == 0 and 0 < x < WIDTH - 1


def _distance(x: int, y: int) -> int:
    return abs(GOAL[0] - x) + abs(GOAL[1] - y)


def _outcome(x: int, y: int, dx: int, dy: int) -> tuple[int, float, bool]:
    to = (x + dx, y + dy) if _inside(x + dx, y + dy) else (x, y)
    position = to[1] * WIDTH + to[0]
    if to == GOAL or _is_cliff(*to):
        return position, GOAL_REWARD if to == GOAL else CLIFF_REWARD, True
    return position, CLOSER_REWARD if _distance(*to) < _distance(x, y) else STEP_REWARD, False


def _sight(x: int, y: int) -> Sight:
    distance = _distance(x, y)
    sides = [not _inside(x + dx, y + dy) or _is_cliff(x + dx, y + dy) for dx, dy in _STEPS]
    return (
        1 + (y > GOAL[1]) - (y < GOAL[1]),
        1 + (x < GOAL[0]) - (x > GOAL[0]),
        (distance >= 5) + (distance >= 10),
        sum(blocked << bit for bit, blocked in enumerate(sides)),
    )


_CELLS = [(x, y) for y in range(HEIGHT) for x in range(WIDTH)]
_OUTCOMES = [{a: _outcome(*cell, *step) for a, step in enumerate(_STEPS)} for cell in _CELLS]
_SIGHTS = [_sight(*cell) for cell in _CELLS]
