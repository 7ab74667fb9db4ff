"""Small tasks, and one agent of each kind."""

import gymnasium
from gymnasium import spaces

from ocflogic.rl import (
    CliffWalk,
    CountingAgent,
    FutileVariables,
    LinearAgent,
    QLearner,
    RegretAgent,
    SelectiveAgent,
    SimilarityAgent,
    Sphere,
    StepsAgent,
    Task,
)


def cliff(futile=2):
    return Task(FutileVariables(CliffWalk(), futile))


def gym_cliff(rows=4):
    return Task(
        gymnasium.make("CliffWalking-v1", max_episode_steps=200),
        variables={"row": range(rows), "column": range(12)},
        decode=lambda cell: divmod(cell, 12),
        actions=["up", "right", "down", "left"],
    )


def sphere(**options):
    return Task(Sphere(**options))


TASK_OF = {
    QLearner: cliff,
    CountingAgent: cliff,
    SelectiveAgent: cliff,
    SimilarityAgent: lambda: sphere(detection=1),
    StepsAgent: sphere,
    LinearAgent: sphere,
    RegretAgent: lambda: sphere(moves="compass"),
}


class Quiz(gymnasium.Env):
    """Each episode is one random observation and one action, which `pay` rewards."""

    def __init__(self, space, pay, actions=None, mask=None):
        self.observation_space, self.action_space = space, actions or spaces.Discrete(2)
        self.pay, self.info = pay, {} if mask is None else {"action_mask": mask}

    def reset(self, *, seed=None, options=None):
        if seed is not None:
            self.observation_space.seed(seed)
        self.seen = self.observation_space.sample()
        return self.seen, self.info

    def step(self, action):
        return self.seen, self.pay(self.seen, action), True, False, self.info


class Fork(gymnasium.Env):
    """A prize of 1 lies one step to the left, and one of 10 eight steps to the right."""

    observation_space, action_space = spaces.Discrete(10), spaces.Discrete(2)

    def reset(self, *, seed=None, options=None):
        self.cell = 1
        return self.cell, {}

    def step(self, action):
        self.cell += 2 * action - 1
        return self.cell, {0: 1, 9: 10}.get(self.cell, 0), self.cell in (0, 9), False, {}
