"""The long paper's task: cross a sphere whose nodes are seen unreliably."""

from functools import cache
from typing import TypeAlias

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from ocflogic.rl.checks import fraction
from ocflogic.rl.environments.walk import BATCH, COMPASS, EPISODE_STEPS, Info, Walk
from ocflogic.support.errors import OcfError, unknown
from ocflogic.support.integers import natural_number

Bits: TypeAlias = NDArray[np.int8]

RINGS, MERIDIANS = 8, 16
NODES = RINGS * MERIDIANS
GOAL = 120
GOAL_REWARD = 100.0
RADIUS = 1.2
MOVES = ("jump", "compass")

_ring, _meridian = np.divmod(np.arange(NODES), MERIDIANS)
_polar, _azimuth = (_ring + 0.5) * np.pi / RINGS, _meridian * 2 * np.pi / MERIDIANS
POINTS = np.stack(
    [np.sin(_polar) * np.cos(_azimuth), np.sin(_polar) * np.sin(_azimuth), np.cos(_polar)], axis=1
)
_NEAR = list((np.linalg.norm(POINTS[:, None] - POINTS, axis=2) <= RADIUS).astype(np.int8))


class Sphere(Walk[Bits]):
    """128 nodes on a sphere. Each node near the agent is seen with probability `detection`.

    With `moves="jump"` an action is the number of another node nearby, and with `"compass"` it is
    north, south, east or west. `info["action_mask"]` marks the legal ones; others waste a step.

    Args:
        detection: The probability of seeing each node nearby.
        moves: "jump" or "compass".
        goal: The node that pays 100 and ends the episode.
        max_steps: The steps after which an episode is cut off, or `None` for no limit.
        render_mode: "ansi", "rgb_array" or `None`.

    Examples:
        >>> seen, info = Sphere(detection=1, moves="compass").reset(seed=0)
        >>> info["action_mask"].tolist()
        [0, 1, 1, 1]
    """

    def __init__(
        self,
        detection: float = 0.5,
        moves: str = "jump",
        goal: int = GOAL,
        max_steps: int | None = EPISODE_STEPS,
        render_mode: str | None = None,
    ) -> None:
        super().__init__(COMPASS if moves == "compass" else range(NODES), max_steps, render_mode)
        self.detection = fraction(detection, "the detection probability")
        if moves not in MOVES:
            raise OcfError(unknown("unknown kind of move", moves, MOVES))
        self.goal = natural_number(goal, "the goal", 1)
        if self.goal >= NODES:
            raise OcfError(f"the goal must be a node from 1 to {NODES - 1}")
        self.observation_space = spaces.MultiBinary(NODES)
        self.outcomes, self._masks = _tables(moves, self.goal)
        self._detected: list[Bits] = []
        self._seen: Bits = np.zeros(NODES, np.int8)

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Bits, Info]:
        if seed is not None:
            self._detected = []
        return super().reset(seed=seed)

    def observe(self) -> tuple[Bits, Info]:
        if not self._detected:
            draws = self.np_random.random((BATCH, NODES), np.float32)
            self._detected = list((draws < self.detection).view(np.int8))
        self._seen = seen = _NEAR[self.position] & self._detected.pop()
        return seen, {"action_mask": self._masks[self.position].copy()}

    def _cells(self) -> NDArray[np.str_]:
        cells = np.where(self._seen, "o", ".")
        cells[self.goal] = "G"
        return cells.reshape(RINGS, MERIDIANS)


@cache
def _tables(moves: str, goal: int) -> tuple[list[dict[int, tuple[int, float, bool]]], list[Bits]]:
    outcomes, masks = [], []
    for node in range(NODES):
        targets = _compass_targets(node) if moves == "compass" else _jump_targets(node)
        arrivals = [(to, GOAL_REWARD * (to == goal), to == goal) for to in targets]
        outcomes.append(dict(enumerate(arrivals)))
        masks.append((np.array(targets) != node).astype(np.int8))
    return outcomes, masks


def _jump_targets(node: int) -> list[int]:
    return [other if near else node for other, near in enumerate(_NEAR[node])]


def _compass_targets(node: int) -> list[int]:
    ring, meridian = divmod(node, MERIDIANS)
    return [
        max(ring - 1, 0) * MERIDIANS + meridian,
        min(ring + 1, RINGS - 1) * MERIDIANS + meridian,
        ring * MERIDIANS + (meridian + 1) % MERIDIANS,
        ring * MERIDIANS + (meridian - 1) % MERIDIANS,
    ]
