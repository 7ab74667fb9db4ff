import itertools
import random
from collections import Counter

import gymnasium
import pytest
from gymnasium import spaces

from ocflogic import Ranking, Signature, parse, rl
from ocflogic.rl import Step, Task, train
from ocflogic.rl.agents.cascade import least_ranked
from ocflogic.rl.agents.patterns import PatternRanking
from tests.rl.tasks import TASK_OF, Quiz, cliff, sphere

FOUR = (0, 1, 2, 3)


def rewarded(state, action, reward=1.0):
    return Step(state, FOUR, action, reward, state, FOUR, True)


def test_q_follows_equation_16():
    agent = rl.QLearner(sphere(), discount=0.6, step_size=1)
    agent.learn(Step(("b",), FOUR, 2, 100.0, ("c",), FOUR, True))
    agent.learn(Step(("a",), FOUR, 1, 0.0, ("b",), FOUR, False))
    agent.learn(Step(("a",), FOUR, 0, 0.0, ("b",), (0, 1), False))
    agent.learn(Step(("a",), FOUR, 3, 5.0, ("b",), FOUR, True))
    assert [agent.expected_return(("a",), action) for action in FOUR] == [0, 60, 0, 5]


def test_the_filter_keeps_the_least_ranked_legal_actions():
    assert least_ranked({0: 0, 1: 4, 2: 4, 3: 5}, (1, 2, 3, 7)) == [1, 2]
    assert least_ranked({0: 0}, (1, 2)) == (1, 2)


def test_the_cascade_ignores_each_level_a_tenth_of_the_time():
    agent, state = rl.CountingAgent(cliff(0)), cliff(0).decode((0, 0, 0, 0))
    agent.random.seed(0)
    agent.q[state] = [1.0, 0.0, 2.0, 0.0]
    agent.beliefs.revise(state, (0, 1))
    counts = Counter(agent.act(state, FOUR) for _ in range(100_000))
    shares = [counts[action] / 100_000 for action in FOUR]
    assert shares == pytest.approx([0.8575, 0.0475, 0.0925, 0.0025], rel=0.2, abs=0)


@pytest.mark.parametrize("operator", ["haeming-peters", "haeming-peters-2010", "kern-isberner"])
@pytest.mark.parametrize("seed", range(4))
def test_the_pattern_table_agrees_with_an_ordinary_ranking(operator, seed):
    rng = random.Random(seed)
    signature = Signature({"a": range(2), "b": range(3), "action": range(3)})
    table = PatternRanking(signature.variables[:2], signature.variables[2], operator)
    ranking = Ranking.uniform(signature)
    for _ in range(150):
        pattern = rng.choice([None, 0, 1]), rng.choice([None, 0, 1, 2])
        actions = tuple(rng.sample(range(3), rng.randint(1, 3)))
        given = [f"{name} = {at}" for name, at in zip("ab", pattern, strict=True) if at is not None]
        rule = f"(action in {set(actions)} | {' and '.join(given) or 'true'})"
        table.revise(pattern, actions)
        ranking = ranking.revise(rule, operator=operator)
    replayed = table.as_ranking()
    for a, b in itertools.product(range(2), range(3)):
        worlds = [{"a": a, "b": b, "action": action} for action in range(3)]
        ranks = list(map(ranking.rank, worlds))
        blocks = (table.everything._replace(pattern=(a, b), actions=[n]) for n in range(3))
        assert list(map(table.least, blocks)) == ranks == list(map(replayed.rank, worlds))
        assert table.filtered((a, b), range(3)) == [n for n in range(3) if ranks[n] == min(ranks)]


def test_counting_generalises_at_the_fifth_sighting_of_a_pair():
    space = spaces.MultiDiscrete([6, 2, 2, 6])
    agent = rl.CountingAgent(Task(Quiz(space, None, spaces.Discrete(4))))
    for n in range(5):
        assert all(len(rule.antecedent.variables) == 4 for rule in agent.revisions())
        agent.learn(rewarded((n, 1, 0, n), 2))
    assert str(agent.revisions()[0]) == "(action = 2 | x1 = 1 and x2 = 0)"
    assert agent.filtered((5, 1, 0, 0), FOUR) == [2]


def test_tied_patterns_go_in_the_order_12_13_23_14():
    space = spaces.MultiDiscrete([9] * 4)
    agent = rl.CountingAgent(Task(Quiz(space, None, spaces.Discrete(4))), least_count=2)
    for state in [(0, 5, 5, 0), (6, 1, 1, 6), (0, 1, 1, 0)]:
        agent.learn(rewarded(state, 3))
    assert str(agent.revisions()[0]) == "(action = 3 | x1 = 1 and x2 = 1)"


def test_a_steps_agent_s_rank_is_the_number_of_steps_left():
    agent = rl.StepsAgent(sphere())
    states = [("a", "b"), ("c",), ("d",), ("e",)]
    episode = [
        Step(states[n], FOUR, n, float(n == 2), states[n + 1], FOUR, n == 2) for n in range(3)
    ]
    agent.review(episode)
    assert [agent.ranking().rank(f"{f} and action = {n}") for n, f in enumerate("acd")] == [2, 1, 0]
    agent.learn(rewarded(("b", "z"), 0))
    agent.learn(rewarded(("c",), 1, reward=-10))
    assert [rank for _, rank in agent.ranking().worlds()] == [0, 0, 1]


@pytest.mark.parametrize("kind", [kind for kind in TASK_OF if issubclass(kind, rl.RankingAgent)])
@pytest.mark.filterwarnings("ignore::ocflogic.rl.LoopWarning")
def test_the_ranking_and_the_rules_are_what_the_agent_acts_on(kind):
    task = TASK_OF[kind]()
    agent = kind(task)
    train(agent, task, 30, seed=2)
    ranking, variables = agent.ranking(), task.vocabulary.variables
    signature = {**ranking.signature, **({} if variables else {f"f{n}": bool for n in range(128)})}
    assert agent.rules()
    for rule in agent.revisions() if kind is rl.CountingAgent else agent.rules():
        assert parse(str(rule), signature) == rule
        assert ranking.believes(str(rule))
    names = task.vocabulary.action.values
    for step in rl.play(agent, task, seed=3):
        if variables:
            values = zip(variables, step.state, strict=True)
            parts = [f"{v.name} = {v.values[at]}" for v, at in values if v.name in signature]
        else:
            parts = step.state
        ranks = {a: ranking.rank(", ".join([*parts, f"action = {names[a]}"])) for a in step.legal}
        assert ranks[step.action] == min(ranks.values())
    asked = [*map(str, agent.rules()), *(f"action = {name}" for name in names[:4])]
    before = list(map(ranking.degree, asked))
    train(agent, task, 10)
    assert list(map(ranking.degree, asked)) == before


def test_a_regret_agent_s_rules_are_a_decision_list():
    task = sphere(moves="compass")
    agent = rl.RegretAgent(task)
    train(agent, task, 60, seed=0)
    rules, decided = agent.rules(), 0
    for step in rl.play(agent, task, seed=1):
        first = next(rule for rule in rules if str(rule.antecedent) in step.state)
        advised = first.consequent.indices & set(step.legal)
        decided += bool(advised)
        assert advised <= set(agent.preferred(step.state, step.legal))
    assert decided >= 10


def test_an_agent_s_feature_ranking_has_its_history():
    task = sphere(detection=1)
    agent = rl.SimilarityAgent(task, threshold=0.25)
    train(agent, task, 30, seed=0)
    ranking = agent.ranking()
    again = ranking.undo().revise(ranking.history[-1].query.parsed())
    assert list(again.worlds()) == list(ranking.worlds())


def test_selection_finds_variables_that_matter_only_together():
    task = Task(Quiz(spaces.MultiDiscrete([2] * 10), lambda s, action: action == s[2] ^ s[7]))
    agent = rl.SelectiveAgent(task)
    assert sum(train(agent, task, 1500, seed=0).rewards[-100:]) > 90
    assert agent.relevant == ("x2", "x7")


def test_selection_copes_with_noisy_real_rewards():
    noise = random.Random(0)
    quiz = Quiz(spaces.MultiDiscrete([2] * 6), lambda s, action: noise.gauss(action == s[4], 0.5))
    task = Task(quiz)
    agent = rl.SelectiveAgent(task, step_size=0.1)
    train(agent, task, 1500, seed=0)
    assert agent.relevant == ("x4",)


def test_selection_starts_from_masks_when_rewards_say_nothing():
    env = gymnasium.make("Taxi-v4")
    task = Task(
        rl.FutileVariables(env),
        variables={name: range(5) for name in ("row", "column", "fare", "stand", "f1", "f2")},
        decode=lambda seen: (*env.unwrapped.decode(seen[0]), *seen[1:]),
    )
    agent = rl.SelectiveAgent(task)
    assert sum(train(agent, task, 600, seed=5).rewards[-50:]) > 0
    assert agent.relevant == ("row", "column", "fare", "stand")


def test_displays_are_short_and_keep_text_as_text():
    task = Task(rl.Sphere(), features=lambda seen: [f"<b>\x1b{n}" for n in seen.nonzero()[0]])
    agent = rl.RegretAgent(task)
    train(agent, task, 20, seed=0)
    text, html = str(agent), agent._repr_html_()
    assert len(text.splitlines()) == 14
    assert text.endswith("more, which rules() lists")
    assert "\x1b" not in text + html
    assert "<b>" not in html
