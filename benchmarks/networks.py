"""Ranks, best worlds and marginals of networks, beside toulbar2, RC2 and pyAgrum.

It needs pytoulbar2 and pyagrum. Every program starts from the same arrays in memory.
"""

import argparse
import gc
import math
import zlib
from functools import partial
from pathlib import Path
from statistics import geometric_mean

import network_peers as peers
import numpy as np
from measure import cpu_time, duration, isolated, print_table
from network_models import GENERATED, bayesian, grid, tree

from ocflogic import Network, Ranking

MARGINAL_QUERIES = 5


def build(model):
    names = [f"x{variable}" for variable in range(len(model.sizes))]
    signature = {name: range(size) for name, size in zip(names, model.sizes, strict=True)}
    tables = [([names[x] for x in scope], costs) for scope, costs in model.tables]
    if model.is_network:
        network = Network(signature, {scope[-1]: (scope[:-1], costs) for scope, costs in tables})
        ranking = network.ranking()
    else:
        ranking = Ranking.from_tables(signature, tables)
    return ranking, [{names[x]: value for x, value in given.items()} for given in model.evidence]


def ours(model):
    ranking, evidence = build(model)
    return [
        (ranking.rank(e) + ranking.offset, ranking.most_plausible(1, e)[0][0]) for e in evidence
    ]


def our_marginals(model):
    ranking, evidence = build(model)
    return [dict(ranking.marginals(given)) for given in evidence[:MARGINAL_QUERIES]]


def best_of(job, model, arguments):
    """In a process of its own, where a short job is repeated and its best time counts."""

    def repeated():
        runs = [cpu_time(partial(job, model))]
        while sum(seconds for seconds, _ in runs) < 0.5 and len(runs) < 5:
            runs.append(cpu_time(partial(job, model)))
        return min(runs, key=lambda run: run[0])

    gc.freeze()  # or the collector would walk the benchmark's own objects
    measured = isolated(repeated, arguments.timeout)
    if measured.failure:
        return measured
    return measured._replace(seconds=measured.result[0], result=measured.result[1])


def cell(measurement):
    return "–" if measurement.failure else duration(measurement.seconds)


def compare_ranks(name, model, arguments, ratios):
    mine = best_of(ours, model, arguments)
    assert not mine.failure, (name, mine.failure)
    for (cost, world), evidence in zip(mine.result, model.evidence, strict=True):
        values = list(world.values())
        assert cost == sum(costs[tuple(values[x] for x in scope)] for scope, costs in model.tables)
        assert all(values[x] == value for x, value in evidence.items())
    jobs = peers.toulbar2_afresh, peers.toulbar2_incremental, peers.rc2
    others = [best_of(job, model, arguments) for job in jobs]
    assert all(other.failure in (None, "slow") for other in others), name
    assert all(
        other.failure or other.result == [cost for cost, _ in mine.result] for other in others
    )
    seconds = [arguments.timeout if other.failure else other.seconds for other in others]
    ratios.append(min(seconds) / mine.seconds)
    toulbar2 = others[seconds[1] < seconds[0]]
    bound = "≥ " * all(other.failure for other in others)
    return (
        name,
        cell(mine),
        f"{mine.megabytes:.0f} MB",
        cell(toulbar2),
        cell(others[2]),
        f"{bound}{ratios[-1]:.1f}×",
    )


def compare_marginals(name, model, arguments, ratios):
    mine = best_of(our_marginals, model, arguments)
    assert not mine.failure, (name, mine.failure)
    peer = best_of(partial(peers.pyagrum_posteriors, queries=MARGINAL_QUERIES), model, arguments)
    if peer.failure:
        return name, cell(mine), cell(peer), ""
    finite = [
        [[r != math.inf for r in ranks.values()] for ranks in m.values()] for m in mine.result
    ]
    ratios.append(peer.seconds / mine.seconds)
    underflow = "" if finite == peer.result else " (other values are impossible)"
    return name, cell(mine), cell(peer), f"{ratios[-1]:.1f}×{underflow}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--models", type=Path, help="a folder with *.bif.gz files")
    parser.add_argument("--only", nargs="+", default=[""], help="the starts of some cases' names")
    parser.add_argument("--marginals", action="store_true")
    parser.add_argument("--timeout", type=float, default=20)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    files = sorted(arguments.models.glob("*.bif.gz")) if arguments.models else []
    makers = {
        f.name.partition(".")[0]: partial(bayesian, f) for f in files if f.name != "asia.bif.gz"
    }
    cases = (
        (name, make(np.random.default_rng([arguments.seed, zlib.crc32(name.encode())])))
        for name, make in (makers | GENERATED).items()
        if name.startswith(tuple(arguments.only))
    )
    for warm_up in (tree(30, np.random.default_rng(0)), grid(5, np.random.default_rng(0))):
        ours(warm_up)  # imports
    ratios = []
    if arguments.marginals:
        rows = (compare_marginals(*case, arguments, ratios) for case in cases if case[1].is_network)
        print_table(["model", "ocflogic", "pyAgrum", "ratio"], rows)
    else:
        rows = (compare_ranks(*case, arguments, ratios) for case in cases)
        print_table(["model", "ocflogic", "its memory", "toulbar2", "RC2", "ratio"], rows)
    print(f"geometric mean {geometric_mean(ratios):.1f}×, least {min(ratios):.2f}×")


if __name__ == "__main__":
    main()
