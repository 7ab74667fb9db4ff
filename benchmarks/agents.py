"""`SelectiveAgent` on other people's tasks, beside its lower level alone and a tuned Q-learner.

    python benchmarks/agents.py [tasks] [untuned] [knowledge] [ablations] [--seeds N]

It needs MiniGrid. It fails if the agent misses a target of `agent_tasks.py`, or dies in lava
that a rule forbids.
"""

import argparse
import statistics
import sys
import time
import warnings
from contextlib import ExitStack
from functools import cache, partial
from itertools import product, starmap
from typing import NamedTuple
from unittest.mock import patch

from agent_tasks import TUNED_ON, UNTUNED, Case, fork
from measure import print_table

from ocflogic.rl import LoopWarning, QLearner, SelectiveAgent, evaluate, train

CASES = TUNED_ON | UNTUNED | {"Fork": Case(fork, 30)}
FIRST_SEED = 3000  # No default of the agent and no option of the Q-learner is chosen on these.
TUNING_SEEDS = range(2)
Q_GRID = {"discount": (0.95, 0.99), "step_size": (0.1, 0.5, 1.0), "epsilon": (0.03, 0.2)}
PLAYED = {
    "CliffWalking": 1,
    "Empty-8x8": 1,
    "Blackjack": 2000,
    "FrozenLake 8×8": 200,
    "CartPole": 10,
    "MountainCar": 20,
    "Acrobot": 10,
}
NO_LAVA = ["front = lava and action = forward"]

_PARTS = "ocflogic.rl.agents.selective."
# Each part of the agent, the tasks that should miss it, and the settings that remove it.
ABLATIONS = {
    "hope for pairs already tried": (["FrozenLake 8×8"], {"model.HOPEFUL_TRIES": 0}),
    "hope above the best so far": (["Fork", "DoorKey-5x5"], {"model.AMBITION": 1}),
    "doubt of rarely tried pairs in play": (["CartPole"], {"model.CAUTIOUS_TRIES": 0}),
    "keeping to an action within a bin": (["MountainCar"], {"model.COARSE": 2}),
    "breaking loops": (["DoorKey-5x5", "LavaGapS7"], {"loops.MOST_SURPRISES": 0}),
    "noticing a hidden clock": (["LavaGapS7"], {"agent.CLOCK": -2}),
    "cautions holding hope back": (["Taxi, no mask", "LavaGapS7"], {"guide.WARINESS": 0}),
    "planning soon after a surprise": (["Taxi, no mask"], {"agent.PLANNING_INTERVAL": 200}),
    "planning far ahead": (["Taxi, no mask"], {"model.SWEEPS": 30}),
    "dropping variables": (["Taxi, 2 futile"], {"relevance.OFTEN": 2, "relevance.PATIENCE": 10**9}),
    "random moves": (["DoorKey-5x5", "FrozenLake 8×8"], {"epsilon": 0}),
}


class Outcome(NamedTuple):
    training: float
    played: float
    rules: int
    seconds: float
    first_ten: float


@cache
def task_of(name):
    return CASES[name].make()


def run(name, make_agent, seed, count_rules=False):
    task, start = task_of(name), time.process_time()
    agent = make_agent(task)
    curve = train(agent, task, CASES[name].episodes, seed=seed)
    seconds = time.process_time() - start
    played = evaluate(agent, task, PLAYED.get(name, 60), seed=seed + 10**6)
    means = map(statistics.fmean, (curve.rewards, played.rewards))
    rules = len(agent.rules()) if count_rules else 0
    return Outcome(*means, rules, seconds, statistics.fmean(curve.rewards[:10]))


def runs(name, seeds, kind=SelectiveAgent, **options):
    return [run(name, partial(kind, **options), seed) for seed in seeds]


@cache
def default_run(name, seed):
    return run(name, SelectiveAgent, seed, count_rules=True)


def mean(outcomes, field):
    return statistics.fmean(getattr(outcome, field) for outcome in outcomes)


def cell(outcomes):
    """Training and play, each with its standard error."""

    def estimate(field):
        numbers = [getattr(outcome, field) for outcome in outcomes]
        error = statistics.stdev(numbers) / len(numbers) ** 0.5 if len(numbers) > 1 else 0
        digits = 2 if max(map(abs, numbers)) <= 1 else 1
        return f"{mean(outcomes, field):.{digits}f} ± {error:.{digits}f}".replace("-", "−")

    return f"{estimate('training')} / {estimate('played')}"


def tuned_q(name):
    """The options whose play is best on the tuning seeds, or whose training is if that ties."""

    def score(options):
        outcomes = runs(name, TUNING_SEEDS, QLearner, **options)
        return mean(outcomes, "played"), mean(outcomes, "training")

    return max(
        (dict(zip(Q_GRID, values, strict=True)) for values in product(*Q_GRID.values())), key=score
    )


def misses(case, ours, lower):
    """The names of the targets that the agent does not reach."""
    gain = mean(ours, "training") - mean(lower, "training")
    reached = {
        "return": mean(ours, "played") >= case.target,
        "rules": max(outcome.rules for outcome in ours) <= case.most_rules,
        "cut": case.cut is None or gain >= -case.cut * mean(lower, "training"),
        "gain": case.gain is None or gain >= case.gain,
    }
    return [name for name, holds in reached.items() if not holds]


def compare(cases, seeds):
    missed = []

    def row(name):
        ours, options = [default_run(name, seed) for seed in seeds], tuned_q(name)
        plain, lower = runs(name, seeds, QLearner, **options), runs(name, seeds, most_cautions=0)
        missed.extend(f"{name}: {target}" for target in misses(cases[name], ours, lower))
        rules = f"{mean(ours, 'rules'):.0f} ({max(outcome.rules for outcome in ours)})"
        settings = ", ".join(map(str, options.values()))
        cells = map(cell, (plain, lower, ours))
        return [name, cases[name].episodes, settings, *cells, rules, f"{mean(ours, 'seconds'):.1f}"]

    header = ["task", "episodes", "Q's γ, α, ε", "tuned Q", "lower level alone", "SelectiveAgent"]
    print_table([*header, "rules (most)", "s"], map(row, cases))
    if missed:
        print("missed the target:", "; ".join(missed))
    return bool(missed)


def knowledge(seeds):
    def teacher(name):
        agent = SelectiveAgent(task_of(name))
        train(agent, task_of(name), CASES[name].episodes, seed=0)
        return agent.rules()

    detour = ["(action = down | column = 11)", "(action = right | row = 0)", "action = up"]
    given = [
        ("CliffWalking", "another agent's rules", teacher("CliffWalking")),
        ("CliffWalking", "wrong: step off the cliff", ["(action = down | row = 2)"]),
        ("CliffWalking", "wrong: go the long way round", detour),
        ("Taxi, no mask", "another agent's rules", teacher("Taxi, no mask")),
        ("Taxi, no mask", "wrong: always pick up", ["action = pickup"]),
        ("LavaGapS7", "do not walk into lava", ["(action != forward | front = lava)"]),
        ("LavaGapS7", "wrong: walk into lava", ["(action = forward | front = lava)"]),
    ]

    def row(name, label, advice):
        both = [default_run(name, seed) for seed in seeds], runs(name, seeds, advice=advice)
        starts = (f"{mean(outcomes, 'first_ten'):.3g}".replace("-", "−") for outcomes in both)
        return [name, label, *map(cell, both), " → ".join(starts)]

    header = ["task", "advice", "without it", "with it", "first ten episodes"]
    print_table(header, starmap(row, given))

    class Counted(SelectiveAgent):
        deaths = 0

        def learn(self, step):
            Counted.deaths += step.terminated and step.reward == 0
            super().learn(step)

    def deaths(label, options):
        Counted.deaths = 0
        outcomes = runs("LavaGapS7", seeds, Counted, **options)
        return [label, Counted.deaths, cell(outcomes)]

    variants = {"lower level alone": {"most_cautions": 0}, "defaults": {}}
    variants["one `never` rule"] = {"never": NO_LAVA}
    print_table(["LavaGapS7", "deaths in training", "return"], starmap(deaths, variants.items()))
    return Counted.deaths > 0  # of the last variant


def ablations(seeds):
    def row(part, name, changes):
        complete = [default_run(name, seed) for seed in seeds]
        with ExitStack() as stack:
            for constant in filter(lambda key: "." in key, changes):
                stack.enter_context(patch(_PARTS + constant, changes[constant]))
            options = {key: value for key, value in changes.items() if "." not in key}
            return [part, name, cell(complete), cell(runs(name, seeds, **options))]

    rows = (
        row(part, name, changes) for part, (names, changes) in ABLATIONS.items() for name in names
    )
    print_table(["part", "task", "with it", "without it"], rows)
    return False


SECTIONS = {
    "tasks": partial(compare, TUNED_ON),
    "untuned": partial(compare, UNTUNED),
    "knowledge": knowledge,
    "ablations": ablations,
}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=", ".join(SECTIONS))
    parser.add_argument("--seeds", type=int, default=10)
    args = parser.parse_args()
    if not set(args.sections) <= set(SECTIONS):
        parser.error(f"the sections are {', '.join(SECTIONS)}")
    warnings.simplefilter("ignore", LoopWarning)
    seeds = range(FIRST_SEED, FIRST_SEED + args.seeds)
    failures = [SECTIONS[section](seeds) for section in args.sections or SECTIONS]
    return any(failures)


if __name__ == "__main__":
    sys.exit(main())
