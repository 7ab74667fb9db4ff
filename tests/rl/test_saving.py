import pickle
from pathlib import Path

import gymnasium
import pytest
from gymnasium import spaces

from ocflogic import OcfError, rl
from ocflogic.rl import Agent, train
from ocflogic.support.parallel import fan_out
from tests.features.damage import damaged_copies
from tests.rl.tasks import TASK_OF, Quiz, cliff, sphere

FIXTURES = Path(__file__).parent / "fixtures"
RELEASED_RULES = [
    "(action = east | distance = near and blocked = S)",
    "(action = south | distance = near and blocked = E)",
    "(action = east | distance = middle and blocked = none)",
    "(action = east | distance = middle and blocked = N)",
    "(action = east | distance = middle and blocked = S)",
    "(action = south | distance = far and blocked = none)",
    "(action = east | distance = far and blocked = S)",
    "(action = east | distance = far and blocked = W)",
    "(action = north | distance = far and blocked = SEW)",
]


def trained(kind, episodes=25):
    task = TASK_OF[kind]()
    agent = kind(task, epsilon=0.2)
    train(agent, task, episodes, seed=1)
    return agent


def go_on(agent):
    curve = train(agent, TASK_OF[type(agent)](), 15, seed=9)
    return curve, repr(agent), agent.memory()


@pytest.mark.parametrize("kind", TASK_OF)
def test_a_loaded_or_pickled_agent_goes_on_exactly_as_the_original(kind, tmp_path):
    agent = trained(kind)
    agent.save(tmp_path / "agent.json")
    loaded, pickled = Agent.load(tmp_path / "agent.json"), pickle.loads(pickle.dumps(agent))
    assert go_on(loaded) == go_on(pickled) == go_on(agent)


def test_steps_that_are_no_longer_remembered_still_count_after_loading(tmp_path):
    task = rl.Task(gymnasium.make("FrozenLake-v1", is_slippery=False))
    agent = rl.SelectiveAgent(task, remembered=10)
    assert any(train(agent, task, 150, seed=1).rewards)
    assert len(agent.memory()["steps"]) == 10
    agent.save(tmp_path / "agent.json")
    loaded = Agent.load(tmp_path / "agent.json")
    assert train(loaded, task, 20, seed=2) == train(agent, task, 20, seed=2)


def test_the_least_subclasses_print_and_say_why_they_cannot_be_saved(tmp_path):
    class Cautious(rl.CascadeAgent):
        def filtered(self, state, legal):
            return legal[:1]

    class Indifferent(Agent):
        def preferred(self, state, legal):
            return legal

    assert str(Cautious(cliff())) == "Cautious with 0 rules"
    with pytest.raises(OcfError, match="Indifferent cannot be saved"):
        Indifferent(cliff()).save(tmp_path / "agent.json")


def test_observations_of_numpy_integers_are_saved(tmp_path):
    task = rl.Task(Quiz(spaces.Tuple([spaces.Discrete(3)]), lambda seen, action: seen[0] - action))
    agent = rl.SelectiveAgent(task)
    train(agent, task, 100, seed=0)
    agent.save(tmp_path / "agent.json")
    assert Agent.load(tmp_path / "agent.json").memory() == agent.memory()


def test_huge_ranks_and_the_history_come_back(tmp_path):
    agent = trained(rl.CountingAgent, episodes=150)
    agent.save(tmp_path / "agent.json")
    before, after = agent.ranking(), rl.CountingAgent.load(tmp_path / "agent.json").ranking()
    assert before.max_rank() > 2**64
    assert list(after.worlds("futile1 = 0")) == list(before.worlds("futile1 = 0"))
    assert list(map(str, after.history)) == list(map(str, before.history))


def test_agents_go_to_workers():
    agents = list(map(trained, TASK_OF))
    assert list(fan_out(go_on, agents, workers=2)) == list(map(go_on, agents))


@pytest.mark.parametrize(
    ("name", "task", "steps"), [("selective-v1", cliff, 13), ("steps-v1", sphere, 3)]
)
def test_agents_saved_by_the_first_version_still_know_the_way(name, task, steps):
    path = list(rl.play(Agent.load(FIXTURES / f"{name}.json"), task(), seed=0))
    assert (len(path), path[-1].reward) == (steps, 100)


def test_a_custom_similarity_is_given_again(tmp_path):
    def always(stored, observed):
        return 1.0

    rl.StepsAgent(sphere(), similarity=always).save(tmp_path / "agent.json")
    assert Agent.load(tmp_path / "agent.json", similarity=always).similarity is always
    with pytest.raises(OcfError, match="pass it again"):
        Agent.load(tmp_path / "agent.json")


def test_the_wrong_kind_of_agent_is_named():
    with pytest.raises(OcfError, match="holds a StepsAgent, not a QLearner"):
        rl.QLearner.load(FIXTURES / "steps-v1.json")


@pytest.mark.parametrize("kind", TASK_OF)
def test_damage_gives_an_error_or_a_working_agent(kind, tmp_path):
    source, path, refused = tmp_path / "agent.json", tmp_path / "damaged.json", 0
    task = TASK_OF[kind]()
    agent = kind(task)
    train(
        agent, task, 4, seed=3, max_steps=100 if kind in (rl.SimilarityAgent, rl.StepsAgent) else 4
    )
    agent.save(source)
    for _ in damaged_copies(source, path, 150):
        try:
            loaded = Agent.load(path)
            train(loaded, task, 1, seed=0, max_steps=10)
            assert str(loaded)
        except OcfError:
            refused += 1
    assert refused > 60


def test_a_released_selective_agent_keeps_its_rules_through_saving_again_and_learns_on(tmp_path):
    agent = Agent.load(FIXTURES / "selective-v1.json")
    rules = list(map(str, agent.rules()))
    assert rules == RELEASED_RULES
    assert agent.relevant == ("distance", "blocked")
    assert all(map(agent.ranking().believes, rules))
    agent.save(tmp_path / "again.json")
    assert list(map(str, Agent.load(tmp_path / "again.json").rules())) == rules
    assert sum(train(agent, cliff(), 10, seed=0).rewards) > 850


def test_rules_and_bins_are_saved_with_the_agent(tmp_path):
    def car(edge):
        return rl.Task(gymnasium.make("MountainCar-v0"), bins={"x": [], "v": [edge]})

    agent = rl.SelectiveAgent(car(0), advice=["(action = 2 | v = 1)"], never=["action = 1"])
    agent.save(tmp_path / "agent.json")
    loaded = Agent.load(tmp_path / "agent.json", task=car(0))
    assert (loaded.choose([-0.5, 0.01]), loaded.preferred((0, 0), [0, 1])) == (2, [0])
    with pytest.raises(OcfError, match="other edges"):
        train(loaded, car(0.01), 1)
    with pytest.raises(OcfError, match="task=task"):
        Agent.load(tmp_path / "agent.json").why([-0.5, 0.01])
