"""A task with a variable that matters to transitions and not to rewards."""

from typing import Any

from ocflogic.rl.environments.walk import Walk, variable_space

LENGTH = 8
STEP_REWARD, EXIT_REWARD = -1.0, 20.0
_VARIABLES = {"cell": tuple(range(LENGTH)), "mirrored": (False, True)}


class MirrorCorridor(Walk[tuple[int, ...]]):
    """Eight cells in a row. A coin, tossed at each arrival, swaps left and right.

    Any action in the last cell pays 20 and ends the episode; all others cost 1. So the cell alone
    decides the reward, but the best return, 13, needs an eye on the coin.
    """

    variables = _VARIABLES

    def __init__(self, max_steps: int = 100) -> None:
        super().__init__(("left", "right"), max_steps)
        self.observation_space = variable_space(self.variables)
        self.outcomes = _OUTCOMES[0]

    def observe(self) -> tuple[tuple[int, ...], dict[str, Any]]:
        mirrored = int(self.np_random.random() < 0.5)
        self.outcomes = _OUTCOMES[mirrored]
        return (self.position, mirrored), {}


def _outcome(cell: int, forward: bool) -> tuple[int, float, bool]:
    if cell == LENGTH - 1:
        return cell, EXIT_REWARD, True
    return cell + 1 if forward else max(cell - 1, 0), STEP_REWARD, False


_OUTCOMES = [
    [{action: _outcome(cell, action != mirrored) for action in (0, 1)} for cell in range(LENGTH)]
    for mirrored in (0, 1)
]
