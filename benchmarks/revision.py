"""Iterated revision by conditionals, beside a fresh MaxSAT call for each query."""

import argparse
import random
import subprocess
import sys
import time
from pathlib import Path
from statistics import geometric_mean

from measure import ENVIRONMENT, duration, isolated, print_table
from revision_baseline import FreshMaxSat

from ocflogic import Ranking

PENGUINS = Path(__file__).parent.parent / "examples" / "penguins.ocf"


def generate(variables, revisions, chance):
    """Conditionals, whose last literal is the consequent, and 20 queries."""

    def literals(count):
        return [v * chance.choice((1, -1)) for v in chance.sample(range(1, variables + 1), count)]

    rules = [literals(chance.choice((2, 3))) for _ in range(revisions)]
    return variables, rules, [literals(2) for _ in range(20)]


def text(literals):
    return " and ".join(f"x{v}" if v > 0 else f"not x{-v}" for v in literals)


def ours(variables, rules, queries):
    ranking = Ranking.uniform({f"x{v}": bool for v in range(1, variables + 1)})
    for *antecedent, consequent in rules:
        ranking = ranking.revise(f"({text([consequent])} | {text(antecedent)})")
    return [ranking.rank(text(query)) for query in queries]


def baseline(variables, rules, queries, stratified):
    ranking = FreshMaxSat(variables, stratified)
    for *antecedent, consequent in rules:
        ranking.revise(antecedent, consequent)
    return [ranking.rank(query) for query in queries]


def beside_baseline(seeds, ratios):
    for variables in (40, 100, 1000):
        times = []
        for seed in seeds:
            job = generate(variables, 300, random.Random(seed))
            mine = isolated(lambda job=job: ours(*job))
            stratified = isolated(lambda job=job: baseline(*job, True))
            plain = isolated(lambda job=job: baseline(*job, False), 2 * stratified.seconds)
            if mine.failure or mine.result != stratified.result:
                sys.exit(f"the answers differ at {variables} variables with the seed {seed}")
            times.append((mine.seconds, min(stratified.seconds, plain.seconds)))
        mine, theirs = map(geometric_mean, zip(*times, strict=True))
        ratios.append(theirs / mine)
        yield f"{variables:,}", duration(mine), duration(theirs), f"{theirs / mine:.1f}×"


def growth(seed):
    previous = None
    for revisions in (300, 750, 1500, 3000):
        job = generate(revisions * 10 // 3, revisions, random.Random(seed))
        seconds, megabytes, _, failure = isolated(lambda job=job: ours(*job))
        if failure:
            sys.exit(f"{revisions} revisions failed: {failure}")
        step = f"{seconds / previous:.1f}×" if previous else ""
        yield f"{revisions:,}", f"{job[0]:,}", duration(seconds), step, f"{megabytes:.0f} MB"
        previous = seconds


def start_up():
    commands = (["-c", "import numpy"], ["-m", "ocflogic", "run", str(PENGUINS)])
    best = [float("inf")] * len(commands)
    for _ in range(15):
        for index, command in enumerate(commands):
            start = time.perf_counter()
            subprocess.run(
                [sys.executable, *command], env=ENVIRONMENT, check=True, capture_output=True
            )
            best[index] = min(best[index], time.perf_counter() - start)
    yield *map(duration, best), f"{best[1] / best[0]:.1f}×"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=random.randrange(10**6))
    seed = parser.parse_args().seed
    print(f"seed {seed}\n")
    ours(*generate(40, 5, random.Random(0)))  # imports are left out on both sides
    ratios = []
    rows = beside_baseline(range(seed, seed + 3), ratios)
    print_table(["variables", "ocflogic", "baseline", "ratio"], rows)
    print(f"geometric mean: {geometric_mean(ratios):.1f}×\n")
    print_table(["revisions", "variables", "time", "growth", "peak memory"], growth(seed))
    print_table(["import numpy", "ocflogic run penguins.ocf", "ratio"], start_up())


if __name__ == "__main__":
    main()
