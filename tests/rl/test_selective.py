"""The recommended agent on tasks that each need one of its parts."""

import random
from itertools import count

import gymnasium
import numpy as np
import pytest
from gymnasium import spaces
from gymnasium.wrappers import TransformReward

from ocflogic.rl import LoopWarning, MirrorCorridor, SelectiveAgent, Task, evaluate, train
from ocflogic.rl.agents.selective.model import TransitionModel
from tests.rl.tasks import Fork, Quiz, gym_cliff


def played(task, episodes, **options):
    agent = SelectiveAgent(task, **options)
    train(agent, task, episodes, seed=0)
    return agent, np.mean(evaluate(agent, task, 20, seed=1).rewards)


@pytest.mark.filterwarnings("ignore::ocflogic.rl.LoopWarning")  # It fails from some starts.
def test_the_car_reaches_its_goal():
    assert played(Task(gymnasium.make("MountainCar-v0"), bins=12), 70)[1] > -185


def test_a_gap_that_no_variable_shows_is_found_without_dying_or_looping():
    env = gymnasium.make("minigrid:MiniGrid-LavaGapS6-v0")
    world, env.action_space = env.unwrapped, spaces.Discrete(3)
    task = Task(
        env,
        variables={"x": range(6), "y": range(6), "direction": range(4), "lava": bool},
        decode=lambda seen: (*world.agent_pos, world.agent_dir, seen["image"][3, 5, 0] == 9),
    )
    agent, mean = played(task, 40, never=["lava and action = 2"])
    assert mean > 0.8

    def in_own_loop(seed):
        (seen, info), steps, ends = env.reset(seed=seed), count(), ()
        while not any(ends):
            seen, reward, *ends, info = env.step(agent.choose(seen, info, step=next(steps)))
        return reward

    assert np.mean([in_own_loop(seed) for seed in range(20)]) > 0.8
    with pytest.warns(LoopWarning, match="pass step="):
        agent.choose(*env.reset())


class Painted(gymnasium.ObservationWrapper):
    """Adds twelve colours that are drawn once for each episode."""

    def __init__(self, env):
        super().__init__(env)
        self.observation_space = spaces.MultiDiscrete([8, 2, *[4] * 12])

    def reset(self, **options):
        seen, info = self.env.reset(**options)
        self.colours = self.np_random.integers(4, size=12).tolist()
        return self.observation(seen), info

    def observation(self, seen):
        return (*seen, *self.colours)


def test_steady_variables_that_keep_states_from_recurring_are_dropped():
    agent, mean = played(Task(Painted(MirrorCorridor())), 60)
    assert (agent.relevant, mean) == (("x0", "x1"), 13)


def test_a_step_size_lets_it_follow_a_task_that_changes():
    def after_the_change(step_size):
        quiz = Quiz(spaces.Discrete(1), lambda seen, action: (1, 0.5)[action])
        agent, _ = played(task := Task(quiz), 200, step_size=step_size)
        quiz.pay = lambda seen, action: (0, 0.5)[action]
        train(agent, task, 20)
        return agent.choose(0)

    assert (after_the_change(0), after_the_change(0.2)) == (0, 1)


def test_without_a_discount_it_still_goes_to_the_goal():
    assert played(Task(gymnasium.make("FrozenLake-v1", is_slippery=False)), 60, discount=1)[1] == 1


def test_training_goes_on_after_ctrl_c_in_the_middle_of_a_change(monkeypatch):
    def interrupted(*_):
        monkeypatch.undo()
        raise KeyboardInterrupt

    agent = SelectiveAgent(task := gym_cliff())
    train(agent, task, 1, seed=0, max_steps=30)
    monkeypatch.setattr(TransitionModel, "allow", interrupted)
    with pytest.raises(KeyboardInterrupt):
        train(agent, task, 5)
    train(agent, task, 20)
    assert evaluate(agent, task, 1).rewards == [-13]


@pytest.mark.parametrize("factor", [1e-30, 1e90])
def test_the_unit_of_reward_does_not_matter(factor):
    task = Task(TransformReward(MirrorCorridor(), lambda reward: reward * factor))
    assert played(task, 30)[1] == pytest.approx(13 * factor, rel=1e-9, abs=0)


def test_a_near_prize_does_not_end_the_search_for_a_better_one():
    assert played(Task(Fork()), 30)[1] == 10


def test_a_weak_effect_on_a_real_reward_is_found():
    noise = random.Random(0)
    three = spaces.Discrete(3)
    agent, _ = played(Task(Quiz(three, lambda s, action: noise.gauss(s == action, 1), three)), 600)
    assert list(map(agent.choose, range(3))) == [0, 1, 2]


def test_cautions_make_exploring_cheaper_in_every_run():
    env = gymnasium.make("Taxi-v4")
    variables = {"row": range(5), "column": range(5), "passenger": range(5), "goal": range(4)}
    task = Task(env, variables=variables, decode=env.unwrapped.decode)
    env.unwrapped.action_mask = lambda state: np.ones(6, np.int8)

    def loss(seed, **options):
        return -sum(train(SelectiveAgent(task, **options), task, 60, seed=seed).rewards)

    assert max(map(loss, (6, 15))) < 0.7 * loss(0, most_cautions=0)


def test_accidents_on_ice_do_not_keep_it_from_the_best_way():
    env = gymnasium.make("FrozenLake8x8-v1", max_episode_steps=200)
    variables = {"row": range(8), "column": range(8)}
    task = Task(env, variables=variables, decode=lambda cell: divmod(cell, 8))
    assert np.mean(train(SelectiveAgent(task), task, 500, seed=21).rewards) > 0.45


@pytest.mark.parametrize("most_cautions", [0, 40])
def test_a_costly_death_does_not_make_it_stand_still(most_cautions):
    env = gymnasium.make("FrozenLake8x8-v1", is_slippery=False)
    variables = {"row": range(8), "column": range(8)}
    task = Task(Holes(env), variables=variables, decode=lambda cell: divmod(cell, 8))
    assert played(task, 100, most_cautions=most_cautions)[1] == 1


class Holes(gymnasium.Wrapper):
    """Any end but the goal costs 1."""

    def step(self, action):
        seen, reward, terminated, *rest = self.env.step(action)
        return seen, reward or -terminated, terminated, *rest
