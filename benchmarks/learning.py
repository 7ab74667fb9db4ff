"""Steps a second of each agent, beside a bare loop that does the same job in the same run.

    python benchmarks/learning.py [--runs N]

The last two columns show that both learn alike. It fails if an agent is over 3 times slower.
"""

import argparse
import random
import statistics
import sys
from functools import partial

import bare_loops as bare
from measure import cpu_time, print_table

from ocflogic.rl import train
from ocflogic.rl.experiments import Setting

ALLOWED = 3
sphere = partial(Setting, "sphere", episodes=200)
cliff = partial(Setting, "cliff", episodes=300)
CASES = {
    sphere("plain"): bare.sphere_q,
    **{sphere("ocf", threshold=t): partial(bare.sphere_q, threshold=t) for t in (0, 0.25, 0.5)},
    sphere("ranked"): bare.sphere_ranked,
    sphere("linear"): partial(bare.sphere_linear, moves="jump", discount=0.6, step_size=0.5),
    sphere("ranked", moves="compass"): bare.compass_ranked,
    sphere("linear", moves="compass"): partial(
        bare.sphere_linear, moves="compass", discount=0.95, step_size=0.1
    ),
    cliff("plain"): bare.walk_cliff,
    cliff("control"): partial(bare.walk_cliff, epsilon=0.01),
    **{cliff(a): partial(bare.cliff_counting, agent=a) for a in ("old", "new", "new-2010")},
    cliff("selective"): bare.cliff_all_subsets,
}


def product_loop(setting, seed, episodes):
    task = setting.new_task()
    return list(zip(*train(setting.new_agent(task), task, episodes, seed=seed), strict=True))


def compare(setting, bare_loop, seeds):
    """For the product and the bare loop, which take turns: steps a second and the final score."""
    loops = (partial(product_loop, setting), bare_loop)
    timed = [[cpu_time(partial(loop, seed, setting.episodes)) for loop in loops] for seed in seeds]
    score = 0 if setting.task == "sphere" else 1
    for runs in zip(*timed, strict=True):
        steps = sum(length for _, curve in runs for length, _ in curve)
        final = statistics.mean(episode[score] for _, curve in runs for episode in curve[-20:])
        yield steps / sum(seconds for seconds, _ in runs), final


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--runs", type=int, default=20)
    seeds = random.sample(range(2**32), parser.parse_args().runs)
    ratios = []

    def row(setting):
        (ours, our_score), (theirs, their_score) = compare(setting, CASES[setting], seeds)
        ratios.append(theirs / ours)
        speeds = [f"{round(speed, -3):,.0f}" for speed in (ours, theirs)]
        numbers = [f"{number:.1f}" for number in (ratios[-1], our_score, their_score)]
        return [setting.task_label, setting.agent_label, *speeds, *numbers]

    header = ["task", "agent", "steps/s", "bare steps/s", "times slower", "final", "bare final"]
    print_table(header, map(row, CASES))
    return max(ratios) > ALLOWED


if __name__ == "__main__":
    sys.exit(main())
