"""General c-revision beside InfOCF, with every answer judged by brute force.

Each consistent base of up to 12 atoms revises a random prior. Neither side's time includes reading
the base or building the prior.
"""

import argparse
import importlib
import json
import random
import subprocess
from collections import Counter
from itertools import islice, product
from pathlib import Path
from statistics import geometric_mean, median

import numpy as np
from measure import cpu_time, duration, print_table

from ocflogic import BeliefBase, OcfError, Ranking, Refused
from ocflogic.inference import random_base

MOST_ATOMS, MOST_VECTORS, LARGEST_BOX = 12, 50, 20_000
TASKS = ("one revision", "all minimal revisions", "a fixed γ⁺", "a fixed γ⁻")


def bases(folder, chance):
    """The public bases, or without them random ones."""
    if folder is None:
        yield from (random_base(n, n, seed=chance.randrange(10**6)) for n in (4, 6, 8, 10) * 3)
        return
    for group in ("birds", "biology", "gen", "random"):
        small = []
        for path in sorted((folder / "clkr" / group).rglob("*.cl")):
            try:
                base = BeliefBase.load(path)
            except OcfError:  # a file of queries
                continue
            if len(base.signature) <= MOST_ATOMS and base.rules:
                small += [base] * (base.check().status == "consistent")
        yield from chance.sample(small, min(6, len(small)))


class Job:
    def __init__(self, base, task, chance):
        self.base, names = base, list(base.signature)
        literals = [sign + name for name in names for sign in ("", "not ")]
        weights = [(" and ".join(chance.sample(literals, 2)), chance.randint(1, 3)) for _ in names]
        self.prior = Ranking.from_weights(base.signature, weights)
        self.most = MOST_VECTORS if task == TASKS[1] else 1
        self.plus, self.minus = [None] * len(base.rules), [None] * len(base.rules)
        if task in TASKS[2:]:
            fixed = self.plus if task == TASKS[2] else self.minus
            fixed[chance.randrange(len(fixed))] = chance.randint(1, 2 if task == TASKS[2] else 6)
        worlds = list(self.prior.worlds())
        self.ranks = np.array([rank for _, rank in worlds])
        self.verified, self.falsified = (
            np.array([[getattr(rule, side).holds(w) for w, _ in worlds] for rule in base.rules])
            for side in ("verified", "falsified")
        )
        self.for_peer = {
            "base": base.to_cl(),
            "names": names,
            "prior": {"".join(str(int(w[name])) for name in names): rank for w, rank in worlds},
            **{key: getattr(self, key) for key in ("plus", "minus", "most")},
        }

    def ours(self):
        listed = self.prior.c_revisions(self.base, gamma_plus=self.plus, gamma_minus=self.minus)
        try:
            return [list(k.history[-1].options["impacts"]) for k in islice(listed, self.most)]
        except Refused:
            return []

    def works(self, vector):
        plus = np.array([value or 0 for value in self.plus])
        ranks = self.ranks + plus @ self.verified + np.array(vector) @ self.falsified
        sides = zip(self.verified, self.falsified, strict=True)
        return all(not f.any() or ranks[v].min() < ranks[f].min() for v, f in sides)

    def is_minimal(self, vector):
        """Nothing below it works. Where that is too much, no single impact can be lowered."""
        pairs = zip(vector, self.minus, strict=True)
        choices = [range(impact + 1) if fixed is None else [impact] for impact, fixed in pairs]
        below = product(*choices)
        if np.prod(list(map(len, choices)), dtype=float) * len(self.ranks) > 64 * LARGEST_BOX:
            below = ([*vector[:i], x, *vector[i + 1 :]] for i, c in enumerate(choices) for x in c)
        return not any(list(lower) != vector and self.works(lower) for lower in below)

    def verdict(self, vectors, rivals):
        """What is wrong with one side's vectors, given those of the other."""
        if not all(map(self.works, vectors)):
            return "rules not accepted"
        if not all(map(self.is_minimal, vectors)):
            return "not minimal"
        right = [v for v in rivals if v not in vectors and self.works(v) and self.is_minimal(v)]
        return "solutions missed" if right and len(vectors) < self.most else "right"


class Peer:
    def __init__(self, python, cap):
        self.command = [python, "-W", "ignore", Path(__file__).with_name("c_revision_peer.py")]
        self.cap, self.process = cap, None

    def run(self, job):
        """Seconds and vectors; the cap and `None` if that is reached."""
        if self.process is None:
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
            self.process = subprocess.Popen(self.command, text=True, **pipes)
        print(json.dumps(job.for_peer | {"cap": self.cap}), file=self.process.stdin, flush=True)
        if line := self.process.stdout.readline():
            return json.loads(line)
        if self.process.wait() > 0:
            raise SystemExit("InfOCF failed")
        self.process = None
        return self.cap, None


def row(task, chosen, peer, chance):
    times, ours, theirs = [], Counter(), Counter()
    for base in chosen:
        job = Job(base, task, chance)
        seconds, vectors = cpu_time(job.ours)
        their_seconds, their_vectors = peer.run(job)
        times.append((seconds, their_seconds))
        ours[job.verdict(vectors, their_vectors or [])] += 1
        theirs["out of time" if their_vectors is None else job.verdict(their_vectors, vectors)] += 1
    ratios = [b / a for a, b in times]
    return (
        task,
        *(duration(median(side)) for side in zip(*times, strict=True)),
        f"{geometric_mean(ratios):.0f}×",
        f"{min(ratios):.1f}×",
        *(", ".join(f"{n} {what}" for what, n in side.most_common()) for side in (ours, theirs)),
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--peer", metavar="PYTHON", required=True, help="an interpreter with InfOCF"
    )
    parser.add_argument("--collections", type=Path, metavar="FOLDER", help="holds clkr/")
    parser.add_argument("--cap", type=float, default=10, help="InfOCF's CPU seconds for each job")
    parser.add_argument("--seed", type=int, default=random.randrange(10**6))
    options = parser.parse_args()
    chance, peer = random.Random(options.seed), Peer(options.peer, options.cap)
    chosen = list(bases(options.collections, chance))
    sizes = sorted(len(base.signature) for base in chosen)
    print(f"seed {options.seed}: {len(chosen)} bases of {sizes[0]} to {sizes[-1]} atoms\n")
    warm_up = Job(BeliefBase(["a", "b"], ["a", "a"]), TASKS[1], random.Random(0))
    warm_up.ours(), peer.run(warm_up), importlib.import_module("z3")  # imports are left out
    header = ["task", "ocflogic", "InfOCF", "mean ratio", "least", "our answers", "its answers"]
    print_table(header, (row(task, chosen, peer, chance) for task in TASKS))


if __name__ == "__main__":
    main()
