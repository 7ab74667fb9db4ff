"""Knowledge in, by `advice`, `never` and `Shield`, and knowledge out, by `rules` and `why`."""

import itertools
import math
import random

import gymnasium
import numpy as np
import pytest
from gymnasium import spaces
from gymnasium.utils.env_checker import check_env

from ocflogic import OcfError, rl
from ocflogic.rl import SelectiveAgent, Shield, Task, evaluate, train
from tests.rl.tasks import Quiz, cliff, gym_cliff

FALLS = ["row = 2 and column in {1..10} and action = down", "row = 3 and action = right"]


def first_rule(rules, values):
    return next(rule for rule in rules if rule.antecedent.holds(values))


class Maze(gymnasium.Env):
    """Random transitions, rewards and masks over three variables."""

    def __init__(self, seed):
        self.observation_space = spaces.MultiDiscrete([2, 3, 4], start=[0, 1, 5])
        self.action_space, rng = spaces.Discrete(3), random.Random(seed)
        self.states = list(itertools.product(range(2), range(1, 4), range(5, 9)))
        self.masks = {s: rng.choice([[1, 1, 1], [0, 1, 1], [1, 0, 1]]) for s in self.states}
        self.moves = {
            (state, action): (rng.choice(self.states), rng.choice([-9, -1, -1, -1, 3]))
            for state in self.states
            for action in range(3)
        }

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.state = self.states[self.np_random.integers(len(self.states))]
        return self.state, {"action_mask": self.masks[self.state]}

    def step(self, action):
        self.state, reward = self.moves[self.state, action]
        return self.state, reward, reward == 3, False, {"action_mask": self.masks[self.state]}


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("kind", [rl.QLearner, rl.CountingAgent, SelectiveAgent])
def test_rules_ranking_and_why_agree_with_the_policy_in_every_visited_state(kind, seed):
    task, steps = Task(Maze(seed)), []
    agent = kind(task)
    learn = agent.learn
    agent.learn = lambda step: (steps.append(step), learn(step))
    train(agent, task, 40, seed=seed, max_steps=20)
    rules, ranking = agent.rules(), agent.ranking()
    for state, legal in {step.state: step.legal for step in steps}.items():
        values, chosen = task.vocabulary.values(state), set(agent.preferred(state, legal))
        mask = {"action_mask": [action in legal for action in range(3)]}
        rule, decision = first_rule(rules, values), agent.why(values, mask)
        assert {a for a in legal if rule.consequent.holds({"action": a})} == chosen
        assert (decision.rule, set(decision.actions), decision.visited) == (rule, chosen, True)
        ranks = {action: ranking.rank(values | {"action": action}) for action in legal}
        assert {ranks[action] for action in chosen} == {min(ranks.values())}
        assert decision.ranks == {a: rank - min(ranks.values()) for a, rank in ranks.items()}


@pytest.mark.parametrize("seed", range(3))
def test_the_values_are_those_of_value_iteration_on_the_task_itself(seed):
    maze = Maze(seed)
    agent = SelectiveAgent(task := Task(maze), epsilon=1, discount=0.9, most_cautions=0)
    train(agent, task, 800, seed=0, max_steps=10)
    best = dict.fromkeys(maze.states, 0)
    for _ in range(300):
        q = {
            (state, action): reward + 0.9 * best[to] * (reward != 3)
            for (state, action), (to, reward) in maze.moves.items()
            if maze.masks[state][action]
        }
        best = {s: max(q[s, a] for a in range(3) if (s, a) in q) for s in maze.states}
    assert {pair: agent.expected_return(*pair) for pair in q} == pytest.approx(q)


def test_the_ranking_answers_for_a_full_state_with_futile_variables():
    agent = SelectiveAgent(task := cliff(20))
    train(agent, task, 40, seed=0)
    values = task.vocabulary.values(task.decode(task.env.reset()[0]))
    assert agent.ranking().plausible_values(values)["action"] == ("north",)


def test_the_cliff_has_three_rules_and_cautions_that_name_the_edge():
    agent = SelectiveAgent(task := gym_cliff())
    train(agent, task, 30, seed=0)
    assert (evaluate(agent, task, 1).rewards, len(agent.rules())) == ([-13], 3)
    edge = {"row": 2, "column": 5}
    ranks = [
        sum(w for caution, w in agent.cautions().items() if caution.holds(edge | {"action": a}))
        for a in ("right", "down")
    ]
    assert ranks[0] == 0 < ranks[1]


def test_never_holds_while_exploring_and_is_impossible_in_the_ranking():
    agent = SelectiveAgent(task := gym_cliff(), epsilon=0.5, never=FALLS)
    curve = train(agent, task, 15, seed=0)
    assert curve.rewards == [-length for length in curve.lengths]
    assert agent.ranking().rank(FALLS[0]) == math.inf
    decision = agent.why(2 * 12 + 5)
    assert (decision.ranks["down"], len(decision.forbidden)) == (math.inf, 1)
    assert "never row = 2" in str(decision)


def test_rules_cannot_be_swapped_unnoticed():
    agent = SelectiveAgent(task := gym_cliff())
    agent.never = FALLS
    with pytest.raises(OcfError, match="fixed when an agent is made"):
        train(agent, task, 1)


def test_a_conditional_in_never_forbids_its_action_under_its_condition():
    agent = SelectiveAgent(gym_cliff(), never=["(action = right | row = 3)"])
    assert [len(agent.preferred((row, 0), range(4))) for row in (2, 3)] == [4, 3]


def test_a_state_without_an_action_names_the_rules():
    never = ["action in {up, down}", "row = 0 and action = up", "row = 3 and action != up"]
    task = gym_cliff()
    for run in (
        lambda: train(SelectiveAgent(task, never=never), task, 1),
        Shield(task, never=never).reset,
    ):
        with pytest.raises(OcfError, match=r"row = 3, column = 0.*\{up, down\}; row = 3 and"):
            run()


def test_another_agent_s_rules_speed_learning_up_also_over_other_values():
    teacher = SelectiveAgent(task := gym_cliff())
    train(teacher, task, 30, seed=0)
    wider = gym_cliff(rows=6)
    pupil = SelectiveAgent(wider, advice=teacher.rules(), epsilon=0)
    assert evaluate(pupil, wider, 1).rewards == train(pupil, wider, 1, seed=0).rewards == [-13]
    contrary = SelectiveAgent(task, never=teacher.rules())
    assert sorted(contrary.preferred((3, 0), range(4))) == [1, 2, 3]


@pytest.mark.parametrize(
    "advice",
    [
        ["action = left"],
        ["(action = down | row = 2)"],
        ["(action = down | column = 11)", "(action = right | row = 0)", "action = up"],
    ],
)
def test_wrong_advice_is_unlearned(advice):
    agent = SelectiveAgent(task := gym_cliff(), advice=advice)
    assert evaluate(agent, task, 1, seed=0).rewards < [-13]
    train(agent, task, 60, seed=0)
    assert evaluate(agent, task, 1).rewards == [-13]


def test_an_exception_beats_its_rule_in_any_order_and_other_advice_adds_up():
    advice = ["action = right", "(action = up | row = 3)"]
    for rules in (advice, advice[::-1]):
        agent = SelectiveAgent(gym_cliff(), advice=rules)
        assert [agent.why({"row": row, "column": 0}).action for row in (2, 3)] == ["right", "up"]
    agent = SelectiveAgent(gym_cliff(), advice=["action != up", "action != left"])
    assert agent.why(0).actions == ("right", "down")


def test_advice_stands_where_experience_says_nothing():
    task = Task(Quiz(spaces.Discrete(2), lambda s, action: action), variables={"x": range(3)})
    agent = SelectiveAgent(task, advice=["(action = 0 | x = 2)"])
    train(agent, task, 50, seed=0)
    assert [agent.why({"x": x}).action for x in range(3)] == [1, 1, 0]


@pytest.mark.filterwarnings("ignore:.*is different from the unwrapped version")
def test_a_shield_stops_a_learner_that_ignores_the_mask():
    env, rng, replaced = Shield(gym_cliff(), never=FALLS), random.Random(0), 0
    _, info = env.reset(seed=0)
    for _ in range(2000):
        action, mask = rng.randrange(4), info["action_mask"]
        assert mask[env.action_space.sample(mask)]
        _, reward, *ends, info = env.step(action)
        assert (reward, info["shielded"]) == (-1, not mask[action])
        replaced += info["shielded"]
        if any(ends):
            _, info = env.reset()
    assert replaced > 20
    check_env(Shield(cliff(), never=["action = west"]), skip_render_check=True)


def test_a_shield_keeps_the_task_s_own_mask_and_numbering():
    quiz = Quiz(
        spaces.Discrete(1), lambda s, action: action, spaces.Discrete(3, start=5), [0, 1, 1]
    )
    env = Shield(Task(quiz), never=["action = 6"])
    assert env.reset()[1]["action_mask"].tolist() == [0, 0, 1]
    assert env.step(np.int64(6))[1] == 7
    assert set(train(rl.QLearner(env.task), env.task, 9).rewards) == {7}


@pytest.mark.parametrize("taker", [SelectiveAgent, Shield])
@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"never": ["rwo = 1 and action = up"]}, "undeclared name 'rwo'.*rule 1 of never="),
        ({"advice": ["action = up", "(action = fly | row = 1)"]}, "'fly'.*rule 2 of advice="),
        ({"advice": ["(row = 1 | action = up)"]}, "advice has the form"),
        ({"advice": ["(action = up and action = down | row = 1)"]}, "advice has the form"),
        ({"advice": ["row = 1 and action = up"]}, "advice has the form"),
        ({"never": [3]}, "rule 1 of never="),
    ],
)
def test_bad_rules_are_refused_before_training(taker, options, message):
    with pytest.raises(OcfError, match=message):
        taker(gym_cliff(), **options)


@pytest.mark.parametrize("seed", range(3))
def test_a_partial_state_is_judged_by_the_visited_states_that_fit_it(seed):
    task = cliff()
    agent = SelectiveAgent(task)
    train(agent, task, 100, seed=seed)
    ranking = agent.ranking()
    assert ranking.believes("(action = south | distance = near and blocked = E)")
    assert ranking.believes("not (horizontal = east and blocked = E)")  # No such cell exists.


def test_why_shows_a_forbidden_action_after_training_too():
    task = Task(rl.MirrorCorridor())
    agent = SelectiveAgent(task, never=["cell = 0 and not mirrored and action = left"])
    curve = train(agent, task, 10, seed=0)
    assert curve.mean_reward == pytest.approx(sum(curve.rewards) / 10)
    assert agent.why({"cell": 0, "mirrored": False}).ranks == {"right": 0, "left": math.inf}
    with pytest.raises(OcfError, match="as a mapping"):
        agent.why("cell = 0")
