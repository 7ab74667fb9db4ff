"""Letting an agent act on a task."""

import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import numpy as np

from ocflogic.rl.agents.agent import Agent, Step, require_some
from ocflogic.rl.agents.record import LoopWarning
from ocflogic.rl.curve import Curve
from ocflogic.rl.task import Task
from ocflogic.support.errors import OcfError
from ocflogic.support.integers import natural_number
from ocflogic.support.iterators import GuardedIterator
from ocflogic.support.optional import require

MAX_STEPS = 10_000
LARGEST_REWARD = 1e100
_ENVIRONMENT_SEEDS = 2**31  # what numpy's RandomState and C's int both take


def train(
    agent: Agent,
    task: Task,
    episodes: int,
    *,
    seed: int | None = None,
    max_steps: int = MAX_STEPS,
    progress: bool = False,
) -> Curve:
    """Let the agent learn for some episodes. A further call goes on where this one ended.

    Args:
        agent: The learner.
        task: A task with the agent's variables and actions.
        episodes: How many episodes.
        seed: Fixes both the agent's and the environment's randomness.
        max_steps: Ends an episode that the environment has not ended.
        progress: Shows a bar with the recent mean return on standard error.

    Returns:
        The length and the return of each episode. Its `plot` draws the learning curve.

    Raises:
        OcfError: The task does not fit the agent, pays what is no number, or leaves no action.

    Examples:
        >>> from ocflogic.rl import MirrorCorridor, SelectiveAgent
        >>> task = Task(MirrorCorridor())
        >>> max(train(SelectiveAgent(task), task, 30, seed=0).rewards)
        13.0
    """
    curve, seed = Curve([], []), _started(agent, task, seed, max_steps)
    record, tracks_states = agent.training_record, agent.vocabulary.variables is not None
    with _counting(episodes, "training" if progress else None) as numbers:
        for _ in numbers:
            steps, total = [], 0.0
            for step in episode_steps(agent, task, seed, max_steps, explore=True):
                if tracks_states:
                    record.visited[step.state] = step.legal
                agent.learn(step)
                steps.append(step)
                total += step.reward
            agent.review(steps)
            record.recent.append((len(steps), total))
            curve.lengths.append(len(steps))
            curve.rewards.append(total)
            seed = None
            if progress:
                numbers.set_postfix_str(f"recent return {record.recent_return:.4g}", refresh=False)
    return curve


def evaluate(
    agent: Agent,
    task: Task,
    episodes: int = 40,
    *,
    seed: int | None = None,
    max_steps: int = MAX_STEPS,
    progress: bool = False,
) -> Curve:
    """Play some episodes without exploring or learning. The arguments are those of `train`.

    The agent is left as it was, with its random numbers.

    Warns:
        LoopWarning: Some episodes had to be cut off, and the mean is clearly below training's.

    Examples:
        >>> from ocflogic.rl import MirrorCorridor, SelectiveAgent
        >>> task = Task(MirrorCorridor())
        >>> agent = SelectiveAgent(task)
        >>> _ = train(agent, task, 50, seed=0)
        >>> evaluate(agent, task, episodes=3, seed=0).rewards
        [13.0, 13.0, 13.0]
    """
    _started(agent, task, None, max_steps)
    curve, loops, randomness = Curve([], []), 0, agent.random.getstate()
    try:
        seed = _started(agent, task, seed, max_steps)
        with _counting(episodes, "evaluating" if progress else None) as numbers:
            for _ in numbers:
                steps = list(episode_steps(agent, task, seed, max_steps, explore=False))
                curve.lengths.append(len(steps))
                curve.rewards.append(sum(step.reward for step in steps))
                loops += _is_stuck(agent, steps)
                seed = None
    finally:
        agent.random.setstate(randomness)
    if loops and agent.training_record.is_above(curve.rewards):
        _warn_of_loop(agent, f"{loops} of {len(curve.rewards)} episodes", caller=3)
    return curve


def play(
    agent: Agent, task: Task, *, seed: int | None = None, max_steps: int = MAX_STEPS
) -> Iterator[Step]:
    """Lazily, the steps of one episode without exploring or learning.

    The arguments are those of `train`. After an error or Ctrl-C, asking for a further step is an
    `OcfError`, so that a broken episode does not pass for a finished one.

    Warns:
        LoopWarning: The episode had to be cut off, and returned less than training did.

    Examples:
        >>> from ocflogic.rl import MirrorCorridor, SelectiveAgent
        >>> task = Task(MirrorCorridor())
        >>> agent = SelectiveAgent(task)
        >>> _ = train(agent, task, 50, seed=0)
        >>> [step.reward for step in play(agent, task, seed=0)][-2:]
        [-1.0, 20.0]
    """
    seed = _started(agent, task, seed, max_steps)

    def watched() -> Iterator[Step]:
        taken = []
        for step in episode_steps(agent, task, seed, max_steps, explore=False):
            taken.append(step)
            yield step
        if _is_stuck(agent, taken):
            _warn_of_loop(agent, "the episode", caller=4)

    return GuardedIterator(watched(), "an episode's steps")


def episode_steps(
    agent: Agent, task: Task, seed: int | None, max_steps: int, explore: bool
) -> Iterator[Step]:
    """The steps of one episode. `seed` is the environment's."""
    agent.begin_episode(task)
    act = agent.act if explore else agent.exploit
    decode, legal_in, move, first_action = task.decode, task.legal, task.env.step, task.first_action
    observation, info = task.env.reset(seed=seed)
    state, legal = decode(observation), legal_in(info)
    for _ in range(max_steps):
        action = act(state, legal or require_some(legal))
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
        # Step's own constructor would cost a tenth of a Q-learner's whole step.
        yield tuple.__new__(
            Step, (state, legal, action, reward, next_state, next_legal, bool(terminated))
        )
        if terminated or truncated:
            return
        state, legal = next_state, next_legal


def _started(agent: Agent, task: Task, seed: int | None, max_steps: int) -> int | None:
    """Check the arguments and seed the agent. Returns the environment's seed."""
    if not (isinstance(agent, Agent) and isinstance(task, Task)):
        raise OcfError("expected an agent and then a Task, as in train(agent, Task(env), 100)")
    agent.begin_episode(task)
    natural_number(max_steps, "max_steps", 1)
    if seed is None:
        return None
    sequence = np.random.SeedSequence(natural_number(seed, "the seed"))
    agent_seed, environment_seed = sequence.generate_state(2, np.uint64).tolist()
    agent.random.seed(agent_seed)
    return int(environment_seed) % _ENVIRONMENT_SEEDS


def _counting(episodes: int, label: str | None) -> AbstractContextManager[Any]:
    numbers: Iterable[int] = range(natural_number(episodes, "the number of episodes"))
    if label is None:
        return nullcontext(numbers)
    bar: AbstractContextManager[Any] = require("tqdm", "rl").tqdm(numbers, label, unit="episode")
    return bar


def _is_stuck(agent: Agent, steps: Sequence[Step]) -> bool:
    total = sum(step.reward for step in steps)
    return not steps[-1].terminated and agent.training_record.suggests_loop(len(steps), total)


def _warn_of_loop(agent: Agent, which: str, caller: int) -> None:
    trained = agent.training_record.recent_return
    message = (
        f"{which} went on until cut off, probably in a loop, though training returned "
        f"{trained:.4g} on average. Exploring gets the {type(agent).__name__} out of loops; to do "
        "without, it needs more training, or variables that tell the states apart"
    )
    warnings.warn(message, LoopWarning, stacklevel=caller)
