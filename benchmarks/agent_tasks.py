"""Other people's tasks, with the variables and budgets on which the agents are measured.

MiniGrid is needed for some of them.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import gymnasium
from gymnasium.wrappers import TransformReward

from ocflogic.rl import FutileVariables, Task

STEPS = 200
STANDS = ["red", "green", "yellow", "blue"]
PLACES = [*STANDS, "aboard"]
THINGS = ["empty", "wall", "lava", "goal", "key", "door", "ball"]
MOVES = ["left", "right", "forward", "pickup", "drop", "toggle"]


class Case(NamedTuple):
    """A task, its budget of episodes, and what the agent should reach on it.

    `cut` is the share of the loss in training that the upper level should save, and `gain` what it
    should add to the return in training.
    """

    make: Callable[[], Task]
    episodes: int
    target: float = -math.inf
    most_rules: float = math.inf
    cut: float | None = None
    gain: float | None = None


def grid(name, rows, columns, actions, **options):
    return Task(
        gymnasium.make(name, max_episode_steps=STEPS, **options),
        variables={"row": range(rows), "column": range(columns)},
        decode=lambda cell: divmod(cell, columns),
        actions=actions,
    )


def cliff(name="CliffWalking-v1"):
    return grid(name, 4, 12, ["up", "right", "down", "left"])


def lake():
    return grid("FrozenLake8x8-v1", 8, 8, ["left", "down", "right", "up"])


def fork():
    """Ten cells in a row, with a prize of 1 next to the start and one of 10 at the far end."""
    env = gymnasium.make("FrozenLake-v1", desc=["GSFFFFFFFG"], is_slippery=False)
    return Task(TransformReward(env, lambda prize: prize * (1 + env.unwrapped.s)))


class Unmasked(gymnasium.Wrapper):
    def reset(self, **options):
        return self.env.reset(**options)[0], {}

    def step(self, action):
        return *self.env.step(action)[:4], {}


def taxi(mask=True, futile=0, **options):
    env = gymnasium.make("Taxi-v4", **options)

    def decode(seen):
        row, column, passenger, destination = env.unwrapped.decode(seen[0])
        return row, column, PLACES[passenger], STANDS[destination], *seen[1:]

    variables = {"row": range(5), "column": range(5), "passenger": PLACES, "destination": STANDS}
    return Task(
        FutileVariables(env if mask else Unmasked(env), futile),
        variables=variables | {f"futile{n + 1}": range(4) for n in range(futile)},
        decode=decode,
        actions=["south", "north", "east", "west", "pickup", "dropoff"],
    )


def cart_pole():
    angles = [-0.105, -0.017, 0, 0.017, 0.105]
    bins = {"x": [-0.8, 0.8], "v": [-0.5, 0.5], "angle": angles, "spin": [-0.87, 0, 0.87]}
    return Task(gymnasium.make("CartPole-v1"), bins=bins, actions=["left", "right"])


def acrobot():
    return Task(
        gymnasium.make("Acrobot-v1"),
        bins={"upper": [-1, 0, 1], "lower": [-1, 0, 1], "v1": [-2, 0, 2], "v2": [-3, 0, 3]},
        decode=lambda s: (math.atan2(s[1], s[0]), math.atan2(s[3], s[2]), s[4], s[5]),
    )


def minigrid(name, keys=False):
    env = gymnasium.make(f"minigrid:MiniGrid-{name}-v0", disable_env_checker=True)
    world = env.unwrapped
    world.gen_obs = dict  # The variables are read from the world, so its slow image is not made.
    actions = MOVES if keys else MOVES[:3]
    env.action_space = gymnasium.spaces.Discrete(len(actions))
    variables = {"x": range(world.width), "y": range(world.height), "front": THINGS}
    variables["direction"] = ["east", "south", "west", "north"]

    def decode(_):
        (x, y), front = world.agent_pos, world.grid.get(*world.front_pos)
        values = [x, y, front.type if front else "empty", variables["direction"][world.agent_dir]]
        if keys:
            is_open = any(cell.type == "door" and cell.is_open for cell in world.grid.grid if cell)
            values += [world.carrying is not None, is_open]
        return values

    held = {"key": bool, "open": bool} if keys else {}
    return Task(env, variables=variables | held, decode=decode, actions=actions)


TUNED_ON = {
    "CliffWalking": Case(cliff, 100, -13, most_rules=4, cut=0.15),
    "Taxi": Case(taxi, 150, 7.5, most_rules=30),
    "Taxi, no mask": Case(lambda: taxi(mask=False), 150, 7.5, most_rules=30, cut=0.35),
    "Taxi, 2 futile": Case(lambda: taxi(futile=2), 150, 7.5, most_rules=30),
    "FrozenLake 8×8": Case(lake, 500, 0.8),
    "Blackjack": Case(lambda: Task(gymnasium.make("Blackjack-v1")), 3000),
    "CartPole": Case(cart_pole, 100, 400),
    "MountainCar": Case(lambda: Task(gymnasium.make("MountainCar-v0"), bins=12), 100, -185),
    "Empty-8x8": Case(lambda: minigrid("Empty-8x8"), 30, 0.95),
    "DoorKey-5x5": Case(lambda: minigrid("DoorKey-5x5", keys=True), 50, 0.9),
    "LavaGapS7": Case(lambda: minigrid("LavaGapS7"), 100, 0.8, gain=0.12),
    "Dynamic-Obstacles-6x6": Case(lambda: minigrid("Dynamic-Obstacles-6x6"), 100, 0.8),
}
# No default was chosen on these.
UNTUNED = {
    "Acrobot": Case(acrobot, 50),
    "CliffWalking, slippery": Case(lambda: cliff("CliffWalkingSlippery-v1"), 100),
    "LavaCrossingS9N1": Case(lambda: minigrid("LavaCrossingS9N1"), 200),
    "Taxi, rainy": Case(lambda: taxi(is_rainy=True), 150),
    "Unlock": Case(lambda: minigrid("Unlock", keys=True), 100),
}
