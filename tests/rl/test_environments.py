import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from ocflogic import OcfError
from ocflogic.rl import CliffWalk, FutileVariables, MirrorCorridor, Sphere
from ocflogic.rl.environments.cliff import BEST_RETURN

NORTH, SOUTH, EAST, WEST = range(4)


def walk(env, actions):
    env.reset(seed=0)
    return [env.step(action) for action in actions]


def in_words(observation):
    return [
        values[at] for values, at in zip(CliffWalk.variables.values(), observation, strict=True)
    ]


@pytest.mark.parametrize("name", ["Sphere", "CompassSphere", "CliffWalk", "MirrorCorridor"])
@pytest.mark.filterwarnings("ignore:.*is different from the unwrapped version")
def test_registered_environments_pass_the_checker(name):
    env = gymnasium.make(f"ocflogic/{name}-v0")
    check_env(env.unwrapped)
    check_env(env)


@pytest.mark.parametrize(("moves", "shortest"), [("jump", 3), ("compass", 15)])
def test_shortest_paths_on_the_sphere(moves, shortest):
    outcomes, reached, steps = Sphere(moves=moves).outcomes, {0}, 0
    while 120 not in reached:
        reached, steps = {to for at in reached for to, _, _ in outcomes[at].values()}, steps + 1
    assert steps == shortest


def test_neighbourhoods_and_masks():
    sphere, sizes = Sphere(detection=1), []
    for sphere.position in range(128):
        seen, info = sphere.observe()
        assert np.flatnonzero(seen - info["action_mask"]).tolist() == [sphere.position]
        sizes.append(seen.sum())
    assert np.mean(sizes) == 49.5


def test_nodes_are_seen_with_the_given_probability():
    near = Sphere(detection=1).reset()[0]
    seen = np.array([step[0] for step in walk(Sphere(detection=0.3), [0] * 2000)])
    assert seen.mean(axis=0) == pytest.approx(0.3 * near, abs=0.05)


def test_the_compass_is_masked_at_the_poles_which_is_enough_to_find_the_way():
    sphere = Sphere(detection=0, moves="compass")
    assert sphere.reset()[1]["action_mask"].tolist() == [0, 1, 1, 1]
    steps = walk(sphere, [SOUTH] * 7 + [EAST] * 8)
    assert [info["action_mask"][SOUTH] for *_, info in steps] == [1] * 6 + [0] * 9
    assert [step[1:3] for step in steps] == [(0, False)] * 14 + [(100, True)]


def test_the_best_way_along_the_cliff():
    steps = walk(CliffWalk(), [NORTH] + [EAST] * 11 + [SOUTH])
    assert sum(step[1] for step in steps) == BEST_RETURN == 104.5
    assert [step[2] for step in steps] == [False] * 12 + [True]
    assert in_words(CliffWalk().reset()[0]) == ["level", "east", "far", "SEW"]
    distances = [in_words(step[0])[2] for step in steps[:12]]
    assert distances == ["far"] * 3 + ["middle"] * 5 + ["near"] * 4
    assert in_words(steps[11][0]) == ["south", "level", "near", "E"]


def test_the_cliff_and_the_clock_end_an_episode():
    assert walk(CliffWalk(), [EAST])[0][1:4] == (-10, True, False)
    outcomes = [step[1:4] for step in walk(CliffWalk(), [WEST] * 100)]
    assert outcomes == [(-1, False, False)] * 99 + [(-1, False, True)]


def test_the_mirror_changes_transitions_and_no_reward():
    corridor, rewards = MirrorCorridor(), []
    (cell, mirrored), _ = corridor.reset(seed=4)
    for expected in range(8):
        assert cell == expected
        (cell, mirrored), reward, *_ = corridor.step(1 - mirrored)
        rewards.append(reward)
    assert rewards == [-1] * 7 + [20]


def test_futile_variables_are_uniform_and_leave_the_task_alone():
    plain = walk(gymnasium.make("CliffWalkingSlippery-v1"), [3] * 600)
    wrapped = FutileVariables(gymnasium.make("CliffWalkingSlippery-v1"), count=3, values=2)
    observations = [step[0] for step in walk(wrapped, [3] * 600)]
    assert all(map(wrapped.observation_space.contains, observations))
    assert [state for state, *_ in observations] == [step[0] for step in plain]
    assert np.mean(observations, axis=0)[1:] == pytest.approx(0.5, abs=0.08)
    assert list(FutileVariables(wrapped, 1).variables) == ["x0", *(f"futile{n}" for n in "1234")]


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: Sphere(detection=1.5), "between 0 and 1"),
        (lambda: Sphere(detection=float("nan")), "finite"),
        (lambda: Sphere(detection=10**400), "finite"),
        (lambda: Sphere(moves="compas"), "did you mean 'compass'"),
        (lambda: Sphere(goal=128), "from 1 to 127"),
        (lambda: walk(Sphere(), [128]), "no action"),
        (lambda: walk(CliffWalk(), [-1]), "no action"),
        (lambda: FutileVariables(CliffWalk(), -1), "negative"),
        (lambda: FutileVariables(CliffWalk(), 10**9), "limit"),
    ],
)
def test_mistakes_are_explained(mistake, message):
    with pytest.raises(OcfError, match=message):
        mistake()


NAMES = ["Sphere", "CompassSphere", "CliffWalk", "MirrorCorridor"]


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize(("options", "steps"), [({}, 100), ({"max_episode_steps": 500}, 500)])
def test_gymnasium_sets_the_time_limit(name, options, steps):
    env = gymnasium.make(f"ocflogic/{name}-v0", render_mode=None, **options)
    observation, _ = env.reset(seed=0)
    cut_off = []
    for _ in range(steps):
        staying = observation[1] if name == "MirrorCorridor" else NORTH * (name != "Sphere")
        observation, _, _, truncated, _ = env.step(staying)
        cut_off.append(truncated)
    assert cut_off == [False] * (steps - 1) + [True]


@pytest.mark.parametrize("name", NAMES)
def test_frames_show_the_agent_move(name):
    env = gymnasium.make(f"ocflogic/{name}-v0", render_mode="rgb_array_list")
    observation, _ = env.reset(seed=0)
    env.step({"CliffWalk": NORTH, "MirrorCorridor": 1 - observation[1]}.get(name, 1))
    before, after = (np.argwhere((f == (213, 94, 0)).all(axis=2)) for f in env.render())
    assert len(before) == len(after) > 0
    assert (before != after).any()
