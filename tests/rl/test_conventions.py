"""Environments as Gymnasium's documentation has people write them, and calls as users make them."""

import gymnasium
import numpy as np
import pytest
from gymnasium import spaces, wrappers

from ocflogic import OcfError, rl
from ocflogic.rl import Task, evaluate, play, train
from ocflogic.rl.agents.record import TrainingRecord
from tests.rl.tasks import Quiz, cliff

CELL = spaces.Box(0, 4, (2,), int)


def names(task):
    return {variable.name: len(variable.values) for variable in task.vocabulary.variables}


def test_the_seed_suits_a_random_state():
    class Legacy(Quiz):
        def reset(self, *, seed=None, options=None):
            np.random.RandomState(seed)
            return super().reset(seed=seed)

    task = Task(Legacy(spaces.Discrete(2), lambda seen, action: 1))
    for seed in (1, 2**70):
        assert train(rl.QLearner(task), task, 1, seed=seed).rewards == [1]


@pytest.mark.parametrize(
    ("space", "expected"),
    [
        (CELL, {"x0": 5, "x1": 5}),
        (spaces.Box(0, 1, (1,), bool), {"x0": 2}),
        (spaces.Dict(at=CELL, key=spaces.Discrete(2)), {"at_0": 5, "at_1": 5, "key": 2}),
        (spaces.Dict(a=spaces.Dict(b=spaces.Discrete(3))), {"a_b": 3}),
    ],
)
def test_the_variables_of_a_space(space, expected):
    task = Task(Quiz(space, lambda seen, action: action))
    assert names(task) == expected
    assert train(rl.SelectiveAgent(task), task, 20, seed=0).rewards[-1] == 1


class Flipped(gymnasium.Wrapper):
    def step(self, action):
        return self.env.step(3 - action)


def test_names_stop_at_wrappers_that_may_change_their_meaning():
    env = gymnasium.make("ocflogic/CliffWalk-v0", futile=0)
    assert "north" in Task(wrappers.TransformReward(env, abs)).vocabulary.action.values
    for changed in (wrappers.TransformAction(env, lambda a: 3 - a, env.action_space), Flipped(env)):
        assert Task(changed).vocabulary.action.values == (0, 1, 2, 3)
        assert "blocked" in names(Task(changed))
    swapped = wrappers.TransformObservation(env, lambda s: (s[1], s[0], *s[2:]), None)
    assert list(names(Task(swapped))) == ["x0", "x1", "x2", "x3"]


@pytest.mark.parametrize("kind", [rl.QLearner, rl.CountingAgent, rl.SelectiveAgent])
def test_public_calls_take_values(kind):
    space = spaces.MultiDiscrete([4, 4], start=[1, 1])
    task = Task(Quiz(space, lambda seen, action: 1 if action == seen[0] % 2 else -1))
    agent = kind(task, **({"least_count": 10**6} if kind is rl.CountingAgent else {}))
    train(agent, task, 500, seed=0)
    for first in (1, 2, 3, 4):
        for state in ((first, 1), {"x0": first, "x1": 1}, np.array([first, 1])):
            assert list(agent.preferred(state, (0, 1))) == [first % 2]
            assert agent.exploit(state, (0, 1)) == agent.choose(state) == first % 2
            assert agent.why(state).actions == (first % 2,)
            assert agent.expected_return(state, first % 2) > 0
    with pytest.raises(OcfError, match="'x0' has no value '0'"):
        agent.preferred((0, 1), (0, 1))


def test_a_subclass_still_gets_positions_and_may_pass_them_on():
    class Counter(rl.CascadeAgent):
        def filtered(self, state, legal):
            seen.add(state[0])
            return self.best_by_q(state, legal)

    seen, task = set(), Task(Quiz(spaces.Discrete(2, start=1), lambda s, action: action == s - 1))
    agent = Counter(task)
    train(agent, task, 100, seed=0)
    assert (seen, set(evaluate(agent, task).rewards)) == ({0, 1}, {1})


def test_an_interrupted_episode_does_not_look_finished():
    def interrupt(seen, action):
        raise KeyboardInterrupt

    task = Task(Quiz(CELL, interrupt))
    steps = play(rl.QLearner(task), task)
    with pytest.raises(KeyboardInterrupt):
        next(steps)
    with pytest.raises(OcfError, match="interrupted"):
        list(steps)


def test_evaluating_changes_nothing():
    task, curves = cliff(), []
    for episodes in (0, 3):
        agent = rl.SelectiveAgent(task)
        train(agent, task, 30, seed=0)
        assert len(evaluate(agent, cliff(), episodes, seed=1).rewards) == episodes
        curves.append((train(agent, task, 10), agent.memory()))
    assert curves[0] == curves[1]


@pytest.mark.parametrize("futile", [0, 20])
def test_a_loop_after_good_training_is_reported(futile):
    class Stubborn(rl.Agent):
        def preferred(self, state, legal):
            return [state[1]]  # backwards

    task = Task(rl.FutileVariables(rl.MirrorCorridor(), futile))
    agent = Stubborn(task, epsilon=1)
    train(agent, task, 20, seed=0)
    with pytest.warns(rl.LoopWarning, match="the episode went on until cut off"):
        list(play(agent, task))
    with pytest.warns(rl.LoopWarning, match="3 of 3 episodes"):
        evaluate(agent, task, 3)


def test_progress_and_the_learning_curve(capsys, tmp_path):
    curve = train(rl.QLearner(cliff()), cliff(), 12, seed=0, progress=True)
    assert "12/12" in capsys.readouterr().err
    figure = curve.plot(tmp_path / "curve.svg").figure
    assert list(figure.axes[0].lines[0].get_ydata()) == curve.rewards
    assert (tmp_path / "curve.svg").stat().st_size > 1000


def car(**options):
    return Task(gymnasium.make("MountainCar-v0"), **options)


def test_bins_number_the_intervals():
    task = car(bins={"x": [-1, 0], "v": 2})
    seen = ([-1.1, -0.01], [-1, 0.01], [0.5, 0.07])
    assert list(map(task.decode, seen)) == [(0, 0), (1, 1), (2, 1)]
    assert names(car(bins=12)) == {"x0": 12, "x1": 12}
    assert car(bins={"speed": [0.03]}, decode=lambda s: abs(s[1])).decode([0, -0.05]) == (1,)
    mixed = spaces.Dict(gear=spaces.Discrete(3, start=1), heat=spaces.Box(0, 9))
    task = Task(Quiz(mixed, max), bins={"heat": [5]})
    assert task.vocabulary.values(task.decode({"gear": 3, "heat": [6.0]})) == {"gear": 3, "heat": 1}


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: car(), "give the task bins="),
        (lambda: car(bins={"x": [0]}), "edges for 1 number, but an observation has 2"),
        (lambda: car(bins={"x": [0, 0], "v": []}), "edges of 'x' must increase"),
        (lambda: car(bins={"v": [0], "x": [-0.5]}), "edge -0.5 of 'x' is outside the space"),
        (lambda: car(bins={"x": [float("nan")], "v": []}), "finite"),
        (lambda: car(bins={"x": 0.5, "v": []}), "list of edges"),
        (lambda: car(bins=[[0], [0]]), "names with edges"),
        (lambda: car(bins=0), "at least 1"),
        (lambda: car(bins=3, variables=["a"]), "leave out variables="),
        (lambda: car(bins=3).decode([float("nan"), 0]), "outside the space"),
        (lambda: Task(gymnasium.make("CartPole-v1"), bins=6), "'x1' has no bounds"),
        (lambda: Task(Quiz(spaces.Box(0, 10**9, (1,), int), max)), "limit"),
        (lambda: rl.QLearner(cliff(0)).why({"blocked": "S"}), "a value for each of"),
        (lambda: rl.QLearner(cliff(0)).preferred((1, 2, 2, 14), [4]), "numbered from 0"),
        (lambda: rl.CliffWalk(render_mode="text"), "unknown render mode"),
    ],
)
def test_mistakes_are_explained(mistake, message):
    with pytest.raises(OcfError, match=message):
        mistake()


def test_a_subclass_may_use_everyday_names_for_its_own_attributes():
    class Wanderer(rl.QLearner):
        def __post_init__(self, task):
            super().__post_init__(task)
            self.visited, self.recent = set(), None

        def learn(self, step):
            self.visited.add(step.state)

    task = Task(rl.MirrorCorridor())
    agent = Wanderer(task)
    train(agent, task, 2, seed=0)
    assert all(agent.why(state).visited for state in agent.visited)


@pytest.mark.parametrize(
    ("recent", "played"),
    [
        ([(20, 0.9)] * 8 + [(250, 0)] * 12, [0] * 10),
        ([(20, 0.93), (14, 0.95)] * 10, [0.95] * 8 + [0] * 2),
    ],
)
def test_loops_show_after_middling_training_and_among_good_episodes(recent, played):
    record = TrainingRecord()
    record.recent.extend(recent)
    assert record.suggests_loop(250, 0)
    assert record.is_above(played)
    assert not record.is_above([total for _, total in recent])
