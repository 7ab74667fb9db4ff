import math
import subprocess
import sys

import gymnasium
import numpy as np
import pytest
from gymnasium import spaces

from ocflogic import OcfError, rl
from ocflogic.rl import Task, train
from tests.rl.tasks import Quiz, cliff, sphere

DIGIT = spaces.Discrete(3, start=5)


def final(agent, task, episodes=300):
    train(agent, task, episodes, seed=0)
    return np.mean([step.reward for _ in range(50) for step in rl.play(agent, task)])


@pytest.mark.parametrize("kind", [rl.QLearner, rl.CountingAgent, rl.SelectiveAgent])
@pytest.mark.parametrize(
    ("space", "answer"),
    [
        (DIGIT, lambda seen: seen),
        (spaces.MultiDiscrete([2, 3], start=[-1, 5]), lambda seen: seen[1]),
        (spaces.Tuple([spaces.MultiBinary(1), DIGIT]), lambda seen: seen[1]),
        (spaces.Dict(noise=spaces.Discrete(2), digit=DIGIT), lambda seen: seen["digit"]),
        (spaces.Box(5, 7, (2,), int), lambda seen: seen[1]),
    ],
)
def test_discrete_spaces_need_no_decoder(kind, space, answer):
    task = Task(Quiz(space, lambda seen, action: 1 if action == answer(seen) else -1, DIGIT))
    options = {"least_count": 10**6} if kind is rl.CountingAgent else {}
    assert final(kind(task, **options), task) == 1


def sign_quiz():
    box = spaces.Box(-1, 1, (1,))
    return Quiz(box, lambda seen, action: 1 if action == (seen[0] > 0) else -1)


@pytest.mark.parametrize(
    "kind", [rl.SimilarityAgent, rl.StepsAgent, rl.LinearAgent, rl.RegretAgent]
)
def test_any_observation_can_become_features(kind):
    task = Task(sign_quiz(), features=lambda seen: {"above 0" if seen[0] > 0 else "below 0"})
    assert final(kind(task), task) == 1


@pytest.mark.parametrize(
    "decode",
    [
        lambda s: {"up": s[0] > 0},
        lambda s: [s[0] > 0],
        lambda s: s[0] > 0,
        lambda s: np.array(s[0] > 0),
    ],
)
def test_any_observation_can_become_variables(decode):
    task = Task(sign_quiz(), variables={"up": bool}, decode=decode, actions=["sell", "buy"])
    agent = rl.SelectiveAgent(task)
    assert final(agent, task) == 1
    assert list(map(str, agent.rules())) == ["(action = sell | not up)", "(action = buy | true)"]


@pytest.mark.parametrize("kind", [rl.QLearner, rl.CountingAgent, rl.SelectiveAgent])
def test_masked_actions_are_never_taken(kind):
    task = Task(Quiz(DIGIT, lambda seen, action: action, DIGIT, mask=[True, True, False]))
    assert set(train(kind(task, epsilon=0.5), task, 100, seed=0).rewards) == {5, 6}


def named(env, variables):
    env.variables = variables
    return env


@pytest.mark.parametrize(
    ("space", "answer", "variables", "rule"),
    [
        (spaces.Discrete(2), int, {"up": bool}, "up"),
        (spaces.Discrete(2), int, {"gravity": 9.8}, "x0 = 1"),
        (spaces.MultiDiscrete([2], np.uint64), sum, None, "x0 = 1"),
        (
            spaces.Dict({"light": spaces.Discrete(2), "coin": spaces.Discrete(2)}),
            lambda seen: seen["light"],
            {"light": ["red", "green"], "coin": ["heads", "tails"]},
            "light = green",
        ),
    ],
)
def test_rules_name_the_environment_s_own_variables(space, answer, variables, rule):
    task = Task(named(Quiz(space, lambda seen, action: action == answer(seen)), variables))
    agent = rl.SelectiveAgent(task)
    train(agent, task, 200, seed=0)
    assert agent.ranking().believes(f"(action = 1 | {rule})")
    assert agent.ranking().believes(f"(action = 0 | not ({rule}))")


@pytest.mark.parametrize(
    ("space", "seen"),
    [
        (DIGIT, 4),
        (DIGIT, 8),
        (DIGIT, None),
        (spaces.Tuple([DIGIT, DIGIT]), (5,)),
        (spaces.MultiDiscrete([2, 2]), [0, -1]),
        (spaces.Dict(digit=DIGIT), {}),
    ],
)
def test_an_observation_outside_its_space_is_refused(space, seen):
    with pytest.raises(OcfError, match="is outside the space"):
        Task(Quiz(space, max)).decode(seen)


def test_an_endless_episode_is_cut_off():
    task = Task(gymnasium.make("CliffWalking-v1"))
    assert train(rl.QLearner(task), task, 2, seed=0, max_steps=5).lengths == [5, 5]


def run(env, **options):
    task = Task(env, **options)
    train(rl.QLearner(task), task, 1)


def quiz(reward=0, **options):
    return Quiz(DIGIT, lambda seen, action: reward, **options)


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: Task("Taxi-v4"), "needs a Gymnasium environment"),
        (lambda: Task(gymnasium.make("Pendulum-v1")), "must be Discrete, not Box"),
        (lambda: Task(gymnasium.make("CartPole-v1")), "Box space are not discrete"),
        (lambda: run(quiz(mask=[0, 0])), "allows no action"),
        (lambda: run(quiz(mask=[1])), "length 1, for 2 actions"),
        (lambda: run(quiz(mask=[1, 2])), "1 for each legal action"),
        (lambda: run(quiz(mask=[0, -math.inf])), "1 for each legal action"),
        (lambda: run(quiz(mask={0, 1})), "1 for each legal action"),
        (lambda: run(quiz(mask=([1], [0, 1]))), "1 for each legal action"),
        (lambda: run(quiz(math.nan)), "paid nan"),
        (lambda: run(quiz(None)), "no float, of type NoneType"),
        (lambda: run(quiz(), actions={"up": 0, "down": 1}.keys()), "in the task's order"),
        (lambda: run(quiz(), actions=[True, False]), "False comes before True"),
        (lambda: run(named(quiz(), {"a": {"x", "y", "z"}})), "in the task's order"),
        (lambda: run(quiz(), actions=["one"]), "2 actions, but 1 name"),
        (lambda: run(quiz(), decode=int), "needs variables="),
        (lambda: run(quiz(), variables={"a": bool}, features=set), "either"),
        (lambda: run(quiz(), variables={"action": bool}), "rename"),
        (lambda: run(quiz(), variables={"a": [1, 2]}), "'a' has no value"),
        (lambda: run(quiz(), variables=["a", "b"], decode=lambda _: {"a": 1}), "each of a, b"),
        (lambda: run(quiz(), features=str), "set of features"),
        (lambda: run(quiz(), features=["a"]), "take a function"),
        (lambda: rl.QLearner(quiz()), r"Task\(env\)"),
        (lambda: rl.QLearner(cliff(), epsilon=2), "between 0 and 1"),
        (lambda: rl.QLearner(cliff(), discount="high"), "must be a number"),
        (lambda: rl.SimilarityAgent(sphere(), threshold=1), "below 1"),
        (lambda: rl.SimilarityAgent(cliff()), "features="),
        (lambda: rl.CountingAgent(sphere()), "variables="),
        (lambda: rl.CountingAgent(cliff(), operator="spohn"), "unknown operator"),
        (lambda: rl.CountingAgent(cliff(20)), "SelectiveAgent"),
        (lambda: train(rl.QLearner(cliff()), cliff(1), 1), "other variables"),
        (lambda: train(rl.QLearner(cliff()), cliff(), 1, seed=-1), "negative"),
        (lambda: train(cliff(), rl.QLearner(cliff()), 1), "expected an agent"),
    ],
)
def test_mistakes_are_explained(mistake, message):
    with pytest.raises(OcfError, match=message):
        mistake()


def test_a_missing_gymnasium_names_the_extra():
    code = (
        "import sys; sys.modules['gymnasium'] = None; from ocflogic.cli.main import main; "
        "sys.exit(main(['experiment', 'cliff']))"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert done.returncode == 2
    assert "ocflogic[rl]" in done.stderr
