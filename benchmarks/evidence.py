"""Many revisions of small strength, beside toulbar2 and beside an earlier ocflogic.

It needs pytoulbar2. `--earlier` is the folder of a checkout to compare with.
"""

import argparse
import json
import random
import subprocess
import sys
from functools import partial
from pathlib import Path

from measure import ENVIRONMENT, cpu_time, duration, isolated, print_table

from ocflogic import Ranking

SHAPES = [(10, 30), (30, 2), (60, 2)]


def random_cube(variables, values, chance):
    return {
        x: chance.randrange(values) for x in chance.sample(range(variables), chance.randint(2, 3))
    }


def evidence_job(variables, values, revisions, seed):
    """Cubes or their negations with strengths from 1 to 3, and then 20 cubes to rank."""
    chance = random.Random(seed)
    cube = partial(random_cube, variables, values, chance)
    changes = [(cube(), chance.random() < 0.5, chance.randint(1, 3)) for _ in range(revisions)]
    return changes, [cube() for _ in range(20)]


def by_evidence(operator, variables, values, revisions, seed):
    changes, queries = evidence_job(variables, values, revisions, seed)

    def text(cube):
        literals = (
            f"x{x} = {v}" if values > 2 else "not " * (1 - v) + f"x{x}" for x, v in cube.items()
        )
        return " and ".join(literals)

    ranking = Ranking.uniform(
        {f"x{x}": range(values) if values > 2 else bool for x in range(variables)}
    )
    for cube, negated, strength in changes:
        ranking = ranking.revise("not " * negated + f"({text(cube)})", strength, operator)
    return [ranking.rank(text(cube)) for cube in queries]


def by_conditionals(variables, revisions, seed):
    """Definition 2 by (±x | ±y and ±z). About five for each variable make it threshold 3-SAT."""
    chance = random.Random(seed)

    def literals(count):
        return [
            chance.choice(["", "not "]) + f"x{x}" for x in chance.sample(range(variables), count)
        ]

    ranking = Ranking.uniform([f"x{x}" for x in range(variables)])
    for _ in range(revisions):
        ranking = ranking.revise("({} | {} and {})".format(*literals(3)))
    return [ranking.rank(" and ".join(literals(2))) for _ in range(20)]


def shenoy_by_toulbar2(variables, values, revisions, seed):
    """A fresh call for each rank that Shenoy's rule needs, and for each query."""
    from network_peers import cost_function_network

    changes, queries = evidence_job(variables, values, revisions, seed)

    def least(terms, given):
        network = cost_function_network([values] * variables)
        for cube, negated, strength in terms:
            costs = (0, strength) if negated else (strength, 0)
            network.AddCompactFunction(list(cube), costs[0], [list(cube.values())], [costs[1]])
        network.MultipleAssign(list(given), list(given.values()))
        return round(network.Solve()[1])

    offsets = [least(changes[: done + 1], {}) for done in range(revisions)]
    return [least(changes, cube) - offsets[-1] for cube in queries]


JOBS = {"evidence": by_evidence, "conditionals": by_conditionals}


def measured(folder, job, timeout):
    """The seconds and the answers of a job on the ocflogic in a folder, in a new process."""
    command = [sys.executable, __file__, "--job", json.dumps(job)]
    environment = ENVIRONMENT | {"PYTHONPATH": str(folder)}
    try:
        done = subprocess.run(
            command, env=environment, stdout=subprocess.PIPE, timeout=timeout, check=True
        )
    except subprocess.TimeoutExpired:
        return None, None
    return json.loads(done.stdout)


def row(name, ours, theirs):
    assert None in (ours[1], theirs[1]) or ours[1] == theirs[1], name
    cells = ["–" if seconds is None else duration(seconds) for seconds in (ours[0], theirs[0])]
    return name, *cells, f"{theirs[0] / ours[0]:.1f}×" if ours[0] and theirs[0] else ""


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--earlier", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--timeout", type=float, default=120)
    parser.add_argument("--job", type=json.loads, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.job:
        by_evidence("shenoy", 16, 2, 200, 0)  # imports
        by_evidence("shenoy", 30, 2, 20, 0)
        print(json.dumps(cpu_time(partial(JOBS[arguments.job[0]], *arguments.job[1:]))))
        return
    here, seed, timeout = Path(__file__).resolve().parent.parent, arguments.seed, arguments.timeout

    def beside_toulbar2(shape):
        peer = isolated(partial(shenoy_by_toulbar2, *shape, 300, seed), timeout)
        assert peer.failure in (None, "slow")
        ours = measured(here, ["evidence", "shenoy", *shape, 300, seed], timeout)
        return row("{} × {}".format(*shape), ours, (peer.result and peer.seconds, peer.result))

    def beside_earlier(name, *job):
        both = (measured(folder, [*job, seed], timeout) for folder in (here, arguments.earlier))
        return row(name, *both)

    import network_peers  # noqa: F401 (before any timing)

    print_table(
        ["300 by Shenoy's rule", "ocflogic", "toulbar2", "ratio"], map(beside_toulbar2, SHAPES)
    )
    if arguments.earlier:
        jobs = [
            ("120 by Spohn's rule, {} × {}".format(*s), "evidence", "spohn", *s, 120)
            for s in SHAPES
        ]
        sizes = [(1000, 300), (100, 300), (100, 500), (100, 1000)]
        jobs += [(f"{n} by Definition 2, {v} variables", "conditionals", v, n) for v, n in sizes]
        print_table(["job", "ocflogic", "earlier", "ratio"], (beside_earlier(*job) for job in jobs))


if __name__ == "__main__":
    main()
