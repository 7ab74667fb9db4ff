"""Letting an agent act on a task."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ocflogic.rl.agents.agent import Agent, Step
from ocflogic.rl.task import Task
from ocflogic.support.errors import OcfError
from ocflogic.support.integers import natural_number

MAX_STEPS = 10_000
LARGEST_REWARD = 1e100


class Curve(NamedTuple):
    """The length and the summed reward of each episode."""

    lengths: list[int]
    rewards: list[float]


def train(
    agent: Agent, task: Task, episodes: int, *, seed: int | None = None, max_steps: int = MAX_STEPS
) -> Curve:
    """Let the agent learn for some episodes. A seed fixes both its and the task's randomness."""
    curve = Curve([], [])
    for _ in range(natural_number(episodes, "the number of episodes")):
        steps, total = [], 0.0
        for step in _episode(agent, task, seed, max_steps, explore=True):
            agent.learn(step)
            steps.append(step)
            total += step.reward
        agent.review(steps)
        curve.lengths.append(len(steps))
        curve.rewards.append(total)
        seed = None
    return curve


def play(
    agent: Agent, task: Task, *, seed: int | None = None, max_steps: int = MAX_STEPS
) -> Iterator[Step]:
    """The steps of one episode without exploring or learning. Ties are broken at random."""
    return _episode(agent, task, seed, max_steps, explore=False)


def _episode(
    agent: Agent, task: Task, seed: int | None, max_steps: int, explore: bool
) -> Iterator[Step]:
    if not (isinstance(agent, Agent) and isinstance(task, Task)):
        raise OcfError("expected an agent and then a Task, as in train(agent, Task(env), 100)")
    if agent.vocabulary != task.vocabulary:
        raise OcfError("the agent was made for other variables or actions than this task has")
    if seed is not None:
        agent_seed, seed = (
            np.random.SeedSequence(natural_number(seed, "the seed"))
            .generate_state(2, np.uint64)
            .tolist()
        )
        agent.random.seed(agent_seed)
        seed %= 2**31
    act = agent.act if explore else agent.exploit
    decode, legal_in, move, first_action = task.decode, task.legal, task.env.step, task.first_action
    observation, info = task.env.reset(seed=seed)
    state, legal = decode(observation), legal_in(info)
    for _ in range(natural_number(max_steps, "max_steps", 1)):
        if not legal:
            raise OcfError("the action mask allows no action, but the episode is not over")
        action = act(state, legal)
        observation, payment, terminated, truncated, info = move(action + first_action)
        try:
            reward = float(payment)
        except (OverflowError, TypeError, ValueError):
            kind = type(payment).__name__
            raise OcfError(f"the task paid a reward that is no float, of type {kind}") from None
        if not -LARGEST_REWARD <= reward <= LARGEST_REWARD:
            raise OcfError(
                f"the task paid {reward:g}; the limit of a reward is ±{LARGEST_REWARD:g}"
            )
        next_state, next_legal = decode(observation), legal_in(info)
        yield Step(state, legal, action, reward, next_state, next_legal, terminated)
        if terminated or truncated:
            return
        state, legal = next_state, next_legal
