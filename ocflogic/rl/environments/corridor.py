"""A task with a variable that matters to transitions and not to rewards."""

import numpy as np
from numpy.typing import NDArray

from ocflogic.rl.environments.walk import EPISODE_STEPS, Info, Walk, variable_space

LENGTH = 8
STEP_REWARD, EXIT_REWARD = -1.0, 20.0
_VARIABLES = {"cell": tuple(range(LENGTH)), "mirrored": (False, True)}


class MirrorCorridor(Walk[tuple[int, ...]]):
    """Eight cells in a row. A coin, tossed at each arrival, swaps left and right.

    Any action in the last cell pays 20 and ends the episode; all others cost 1. So the cell alone
    decides the reward, but the best return, 13, needs an eye on the coin.

    Args:
        max_steps: The steps after which an episode is cut off, or `None` for no limit.
        render_mode: "ansi", "rgb_array" or `None`.

    Examples:
        >>> corridor = MirrorCorridor()
        >>> (cell, mirrored), _ = corridor.reset(seed=0)
        >>> corridor.step(1 - mirrored)[0][0]
        1
    """

    variables = _VARIABLES

    def __init__(
        self, max_steps: int | None = EPISODE_STEPS, render_mode: str | None = None
    ) -> None:
        super().__init__(("left", "right"), max_steps, render_mode)
        self.observation_space = variable_space(self.variables)
        self.outcomes = _OUTCOMES[0]

    def observe(self) -> tuple[tuple[int, ...], Info]:
        mirrored = int(self.np_random.random() < 0.5)
        self.outcomes = _OUTCOMES[mirrored]
        return (self.position, mirrored), {}

    def _cells(self) -> NDArray[np.str_]:
        floor = "o" if self.outcomes is _OUTCOMES[1] else "."
        return np.array([[*floor * (LENGTH - 1), "G"]])


def _outcome(cell: int, forward: bool) -> tuple[int, float, bool]:
    if cell == LENGTH - 1:
        return cell, EXIT_REWARD, True
    return cell + 1 if forward else max(cell - 1, 0), STEP_REWARD, False


_OUTCOMES = [
    [{action: _outcome(cell, action != mirrored) for action in (0, 1)} for cell in range(LENGTH)]
    for mirrored in (0, 1)
]
