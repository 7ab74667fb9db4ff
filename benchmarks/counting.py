"""Reading a CNF file and counting its models, beside Ganak. It needs pyganak."""

import argparse
from functools import partial
from pathlib import Path

import pyganak
from measure import duration, isolated, print_table
from pysat.formula import CNF

from ocflogic import Ranking


def ours(path):
    return Ranking.from_dimacs(path).count()


def ganak(path):
    clauses, counter = CNF(from_file=str(path)), pyganak.Counter()
    counter.new_vars(clauses.nv)
    counter.add_clauses(clauses.clauses)
    return counter.count()


def row(path, timeout):
    mine, peer = (isolated(partial(job, path), timeout) for job in (ours, ganak))
    assert mine.failure or peer.failure or mine.result == peer.result, path
    cells = [m.failure or duration(m.seconds) for m in (mine, peer)]
    return (
        path.stem,
        *cells,
        "" if mine.failure or peer.failure else f"{peer.seconds / mine.seconds:.1f}×",
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path, metavar="CNF")
    parser.add_argument("--timeout", type=float, default=120)
    arguments = parser.parse_args()
    names = [f"x{i}" for i in range(40)]
    Ranking.uniform(names).constrain(" and ".join(f"(x0 or {x})" for x in names)).count()  # imports
    rows = (row(path, arguments.timeout) for path in arguments.files)
    print_table(["model", "ocflogic", "Ganak", "ratio"], rows)


if __name__ == "__main__":
    main()
