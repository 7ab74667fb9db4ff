"""The findings that the manual reports, on fewer runs."""

import pytest

from ocflogic.rl import SelectiveAgent, train
from ocflogic.rl.experiments import Setting, run_experiment

NINETY_PERCENT = 0.9 * 104.5


def result(task, agent, runs, **options):
    setting = Setting(task, agent, 300 if task == "cliff" else 200, **options)
    return run_experiment(setting, runs, seed=0, workers=1)[0]


def length(agent, runs=8, **options):
    return result("sphere", agent, runs, **options).window("length").mean


def test_similarity_rescues_learning_from_noise():
    assert length("plain") > 60
    assert length("ocf", threshold=0) < 20 < length("ocf", threshold=0.5)


def test_without_noise_the_ranking_finds_the_shortest_path():
    assert length("ocf", runs=60, detection=1) < 4 < length("plain", detection=1)


@pytest.mark.parametrize("detection", [0.5, 0.9, 1])
def test_ranks_as_steps_find_it_at_any_noise(detection):
    assert length("ranked", detection=detection) < 4


def test_ranked_features_solve_the_compass_sphere():
    assert length("ranked", moves="compass") <= min(20, length("linear", moves="compass"))


def test_the_short_paper_s_order():
    old, plain, new = (
        result("cliff", a, 20).window("reward").mean for a in ("old", "plain", "new")
    )
    assert old < plain < new


@pytest.mark.parametrize("futile", [2, 20])
def test_selective_learns_the_cliff_early(futile):
    assert result("cliff", "selective", 3, futile=futile).reach(NINETY_PERCENT) <= 24


@pytest.mark.parametrize("futile", [2, 20])
@pytest.mark.parametrize(("name", "most"), [("cliff", 6), ("corridor", 2)])
def test_selective_s_rules_are_few_and_name_nothing_futile(name, most, futile):
    task = Setting(name, "selective", 1, futile=futile).new_task()
    for seed in range(2):
        agent = SelectiveAgent(task)
        train(agent, task, 100, seed=seed)
        rules = " ".join(map(str, agent.rules()))
        assert 2 <= len(agent.rules()) <= most
        assert "futile" not in rules


def test_selective_learns_what_matters_only_to_transitions():
    assert result("corridor", "selective", 2, futile=20).window("reward").mean > 0.9 * 13
