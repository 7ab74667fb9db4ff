"""Each operator at 10, 16 and 200 variables, and beside formal-belief-set at 16."""

import argparse
import json
import random
import subprocess
import sys
from pathlib import Path

from measure import cpu_time, duration, isolated, print_table
from shapes import booleans

from ocflogic import Ranking
from ocflogic.ranking.operators.table import OPERATORS

STEPS = 5
CHANGES = {
    **{
        name: lambda k, p, name=name: k.revise(p, operator=name)
        for name, operator in OPERATORS.items()
        if not operator.by_conditional
    },
    "definition 1": lambda k, p: k.revise(p),
    **{
        name: lambda k, p, name=name: k.revise(f"({p} | x0)", 1, name)
        for name, operator in OPERATORS.items()
        if operator.by_conditional
    },
    "c-revision": lambda k, p: k.c_revise([f"({p} | x0)", "(x1 | x2)"]),
    "contraction": lambda k, p: k.contract(p),
    "conditioning": lambda k, p: k.condition(p),
    "constraint": lambda k, p: k.constrain(p),
    "marginalisation": lambda k, p: k.marginalise(list(k.signature)[:-2] or ["x0"]),
    "combination": lambda k, p: k.combine(Ranking.from_weights(k.signature, {p: 1})),
    "independence": lambda k, p: (k.independent("x0", "x1", "x2"), k)[1],
}
PEER_HAS = ["spohn", "darwiche-pearl", "lexicographic", "restrained", "contraction"]
ORDER_ONLY = ["lexicographic", "restrained"]  # the peer closes the gaps between ranks


def generate(variables, chance):
    """Weighted cubes to start from, and the formulas to change by, each a list of cubes."""

    def cube():
        return [[f"x{v}", chance.random() < 0.5] for v in chance.sample(range(1, variables), 2)]

    weights = [[cube(), chance.randint(1, 3)] for _ in range(variables)]
    return {
        "variables": variables,
        "weights": weights,
        "inputs": [[cube(), cube()] for _ in range(STEPS)],
    }


def text(cubes):
    return " or ".join(" and ".join("not " * (not v) + name for name, v in cube) for cube in cubes)


def ours(job, name, keep_ranks=False):
    weights = [(text([cube]), weight) for cube, weight in job["weights"]]
    start = Ranking.from_weights(booleans(job["variables"]), weights)

    def play():
        ranking = start
        for cubes in job["inputs"]:
            # Facts that pile up would contradict each other.
            base = start if name in ("conditioning", "constraint", "marginalisation") else ranking
            ranking = CHANGES[name](base, text(cubes))
            ranking.believes("x0")  # so that nothing is left for later
        return ranking

    seconds, ranking = cpu_time(play)
    ranks = None
    if keep_ranks:
        worlds = ranking.with_engine("table").worlds()  # which lists them quickest
        ranks = [rank for _, rank in sorted((tuple(w.values()), r) for w, r in worlds)]
    return seconds / STEPS, ranks


def dense(ranks):
    position = {rank: index for index, rank in enumerate(sorted(set(ranks)))}
    return [position[rank] for rank in ranks]


def measured(job, name, keep_ranks=False):
    measurement = isolated(lambda: ours(job, name, keep_ranks))
    return measurement.result or sys.exit(f"{name} failed: {measurement.failure}")


def beside_peer(python, job):
    for name in PEER_HAS:
        script = Path(__file__).with_name("belief_change_peer.py")
        run = subprocess.run(
            [python, script, name],
            input=json.dumps(job),
            text=True,
            stdout=subprocess.PIPE,
            check=True,
        )
        their_seconds, theirs = json.loads(run.stdout)
        seconds, ranks = measured(job, name, keep_ranks=True)
        agree = (dense(ranks) if name in ORDER_ONLY else ranks) == theirs
        verdict = ("same order" if name in ORDER_ONLY else "same ranks") if agree else "DIFFERENT"
        yield (
            name,
            duration(seconds),
            duration(their_seconds / STEPS),
            f"{their_seconds / STEPS / seconds:.0f}×",
            verdict,
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--peer", metavar="PYTHON", help="an interpreter that has formal-belief-set"
    )
    parser.add_argument("--seed", type=int, default=random.randrange(10**6))
    options = parser.parse_args()
    print(f"seed {options.seed}\n")
    jobs = {size: generate(size, random.Random(options.seed)) for size in (10, 16, 200)}
    for name in CHANGES:  # imports are left out
        ours(generate(13, random.Random(0)), name)
    rows = (
        [name, *(duration(measured(job, name)[0]) for job in jobs.values())] for name in CHANGES
    )
    print_table(["operator", *(f"{size} variables" for size in jobs)], rows)
    if options.peer:
        header = ["operator", "ocflogic", "formal-belief-set", "ratio", "results"]
        print_table(header, beside_peer(options.peer, jobs[16]))


if __name__ == "__main__":
    main()
