"""Inference from belief bases, beside InfOCF.

    python benchmarks/inference.py --peer INFOCF_PYTHON --bases CLKR_RANDOM \\
        --released FOLDER [PART ...]

INFOCF_PYTHON is an interpreter that has InfOCF. CLKR_RANDOM is the folder with the CLKR
collection's randomTest_*.cl and randomQueries_*.clq. FOLDER is a checkout of version 0.1.0.
Parts that lack what they need are skipped.
"""

import argparse
import importlib
import json
import os
import subprocess
import sys
import tempfile
from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import Path
from statistics import geometric_mean, median
from subprocess import PIPE

from inference_bases import birds, chain, grid, hierarchy, layers, pairs, scattered
from inference_parts import reader, simplex
from measure import command_cost, cpu_time, duration, peak_megabytes, print_table

from ocflogic import BeliefBase, Undecided
from ocflogic.inference import SYSTEMS

SIZES = ["10_10", "20_20", "40_40", "60_60", "60_120", "80_120", "120_120", "120_200"]
EXAMPLE = [str(Path(__file__).parents[1] / "examples" / f"birds.{end}") for end in ("cl", "clq")]
FOLDER = Path(__file__).absolute().parent
PEER_SCRIPT = str(FOLDER / "inference_peer.py")
SLOW_QUERY = 2


class Peer:
    """InfOCF in a process that has made its imports and answered once under each system."""

    def __init__(self, python, cap):
        self.command, self.cap, self.process = (
            [os.path.abspath(python), "-W", "ignore", PEER_SCRIPT],
            cap,
            None,
        )

    def answer(self, base, queries, system):
        """CPU seconds and the answers, which are `None` at the cap."""
        if self.process is None:
            self.process = subprocess.Popen(self.command, stdin=PIPE, stdout=PIPE, text=True)
            for warming in SYSTEMS:
                self.answer(*EXAMPLE, warming)
        print(json.dumps([base, queries, system, self.cap]), file=self.process.stdin, flush=True)
        if line := self.process.stdout.readline():
            return json.loads(line)
        if self.close() >= 0:
            sys.exit("InfOCF failed")
        return self.cap, None

    def close(self):
        process, self.process = self.process, None
        if process is None:
            return 0
        process.communicate()
        return process.returncode


def answer(base_file, query_file, system):
    base = BeliefBase.load(base_file)
    return [base.entails(query, system) for query in base.load_queries(query_file)]


def compare(peer, problems, system):
    """Mean CPU seconds of InfOCF and of ocflogic, and whether InfOCF's is only a lower bound."""
    theirs = ours = 0
    capped = False
    for problem in problems:
        seconds, expected = peer.answer(*problem, system)
        own_seconds, found = cpu_time(partial(answer, *problem, system))
        if expected not in (None, found):
            print(f"different answers: {problem[0]}, {system}", file=sys.stderr)
        theirs, ours, capped = theirs + seconds, ours + own_seconds, capped or expected is None
    return theirs / len(problems), ours / len(problems), capped


def cell(theirs, ours, capped):
    bound = "≥ " * capped
    return f"{bound}{duration(theirs)} / {duration(ours)} = {bound}{theirs / ours:.0f}×"


def public(options, size, count=None):
    """The first problems of a size, or all that the folder has."""
    files = sorted(
        options.bases.absolute().glob(f"randomTest_{size}_*.cl"), key=lambda f: (len(f.name), f)
    )
    queries = (f.with_name(f.name.replace("Test", "Queries") + "q") for f in files)
    return [(str(base), str(asked)) for base, asked in zip(files, queries, strict=True)][:count]


def generated(folder, *arguments, **shape):
    files = [os.path.join(folder, f"{arguments}{list(shape)}.{end}") for end in ("cl", "clq")]
    for file, text in zip(files, hierarchy(*arguments, **shape), strict=True):
        Path(file).write_text(text)
    return files


def random_bases(options):
    """Reading a base and answering its ten queries: InfOCF / ocflogic."""
    ratios = []

    def row(size):
        problems = public(options, size, options.count)
        cells = [compare(options.peer, problems, system) for system in SYSTEMS]
        ratios.extend(theirs / ours for theirs, ours, _ in cells)
        return [size.replace("_", ", "), *(cell(*measured) for measured in cells)]

    print_table(["atoms, rules", *SYSTEMS], map(row, options.sizes))
    alone = geometric_mean(ratios[list(SYSTEMS).index("z") :: len(SYSTEMS)])
    mean = geometric_mean(ratios)
    print(f"geometric mean {mean:.0f}×, z alone {alone:.0f}×, least {min(ratios):.0f}×\n")


def whole_command(options):
    """A new process for one base: CPU time with start-up, and peak memory."""

    def measure(command, given=""):
        status, seconds, megabytes = command_cost(command, given)
        bound = "≥ " * bool(status)
        return f"{bound}{duration(seconds)}, {bound}{megabytes:.0f} MB"

    def row(size, system):
        problem = public(options, size)[0]
        job = json.dumps([*problem, system, options.peer.cap]) + "\n"
        ours = [sys.executable, "-m", "ocflogic", "infer", *problem, "--system", system]
        return [size.replace("_", ", "), system, measure(options.peer.command, job), measure(ours)]

    cases = [(size, system) for size in (SIZES[0], SIZES[-1]) for system in ("z", "w", "c")]
    print_table(["atoms, rules", "system", "InfOCF", "ocflogic"], (row(*case) for case in cases))


def attempt(base, query, system):
    """The answer, or `None` for a slow one. The limit is by the clock, so it leaves some room."""
    try:
        return base.entails(query, system, timeout=3 * SLOW_QUERY)
    except Undecided:
        return None


def hard_queries(options):
    """Each c-inference query on every base of a size; the first of a base includes its layers."""

    def row(size):
        times = []
        for base_file, query_file in public(options, size):
            base = BeliefBase.load(base_file)
            for query in base.load_queries(query_file):
                times.append(cpu_time(partial(attempt, base, query, "c"))[0])
        times.sort()
        within = sum(seconds <= SLOW_QUERY for seconds in times)
        marks = (duration(times[(len(times) - 1) * percent // 100]) for percent in (50, 99))
        return [
            size.replace("_", ", "),
            f"{within} of {len(times)}",
            *marks,
            f"{peak_megabytes():.0f} MB",
        ]

    header = ["atoms, rules", f"within {SLOW_QUERY} s", "median", "99th percentile", "peak memory"]
    print_table(header, map(row, options.sizes[-1:]))


def hierarchies(options):
    """c-inference on class hierarchies with exceptions: InfOCF / ocflogic."""

    def row(size):
        seeds = range(options.seed, options.seed + options.count)
        shapes = [[generated(folder, size, s, **shape) for s in seeds] for shape in ({}, DEEP)]
        return [size, *(cell(*compare(options.peer, problems, "c")) for problems in shapes)]

    with tempfile.TemporaryDirectory() as folder:
        print_table(["rules", "bushy", "deep"], map(row, [25, 50, 75, 100]))


def large_hierarchy(options):
    """Reading a hierarchy, and answering its ten queries."""

    def row(size):
        problem = generated(folder, size, options.seed)
        return [size, *(duration(cpu_time(partial(answer, *problem, s))[0]) for s in systems)]

    systems = ["p", "z", "lex", "w"]
    with tempfile.TemporaryDirectory() as folder:
        print_table(["rules", *systems], map(row, [500, 5000]))


def grids(options):
    """Twenty queries to a grid of 1,012 rules: how many are quick, and the median time."""

    def summary(text, queries, system):
        base = BeliefBase.from_text(text)
        results = [cpu_time(partial(attempt, base, query, system)) for query in queries]
        quick = sum(found is not None and seconds <= SLOW_QUERY for seconds, found in results)
        return f"{quick}, {duration(median(seconds for seconds, _ in results))}"

    def row(share):
        return [f"{share:.0%}", *(summary(*grid(23, options.seed, share), s) for s in SYSTEMS)]

    print_table(["rules reversed", *SYSTEMS], map(row, [0, 0.2, 0.5]))


def rankings(options):
    """Making a base's ranking and ranking a query with it, and listing two minimal vectors."""

    def rank(problem, kind):
        base = BeliefBase.load(problem[0])
        return base.ranking(kind).rank(base.load_queries(problem[1])[0].conditional)

    def list_impacts(problem):
        with suppress(Undecided):
            list(islice(BeliefBase.load(problem[0]).minimal_impacts(options.cap), 2))

    def row(size):
        jobs = [*(partial(rank, kind=kind) for kind in ("z", "lex", "c")), list_impacts]
        problems = public(options, size, options.count)
        times = ([cpu_time(partial(job, problem))[0] for problem in problems] for job in jobs)
        return [size.replace("_", ", "), *(duration(median(seconds)) for seconds in times)]

    header = ["atoms, rules (median base)", "z", "lex", "c", "two vectors"]
    print_table(header, map(row, ["20_20", "120_120", "120_200"]))


def stalls(options):
    """Bases on which version 0.1.0 stalls, from reading to the answer: 0.1.0 / this version."""

    def seconds(folder, text, query, system):
        job = json.dumps([text, query, system, options.released_cap])
        environment = {**os.environ, "PYTHONPATH": str(folder)}
        command = [sys.executable, str(FOLDER / "inference_job.py")]
        done = subprocess.run(command, input=job, env=environment, stdout=PIPE, text=True)
        if done.returncode > 0:
            sys.exit(f"the version in {folder} failed")
        return json.loads(done.stdout) if done.stdout else (options.released_cap, None)

    def row(name, text, query, system, with_released=True):
        ours, answer = seconds(FOLDER.parent, text, query, system)
        if not with_released:
            return [name, system, "≥ " * (answer is None) + duration(ours)]
        theirs, expected = seconds(options.released.absolute(), text, query, system)
        assert expected in (None, answer), name
        return [name, system, cell(theirs, ours, expected is None)]

    cases = [
        ("20 pairs", *pairs(20), "c"),
        ("20 pairs, with the rule for p first", *pairs(20, p_first=True), "c"),
        ("60 birds", *birds(60), "c"),
        ("chain of 40", *chain(40), "c"),
        ("2,000 layers", *layers(2000), "z"),
        ("500 pairs", *pairs(500), "c", False),
        ("300 birds", *birds(300), "c", False),
        ("chain of 300", *chain(300), "c", False),
        ("ranking, hierarchy of 1,000 rules", hierarchy(1000, options.seed)[0], None, "c"),
        ("ranking, 1,000 scattered rules", scattered(1000, options.seed), None, "c"),
    ]
    print_table(["case", "system", "time"], (row(*case) for case in cases))


DEEP = {"deep": True}
PARTS = {
    "random": (random_bases, {"peer", "bases"}),
    "command": (whole_command, {"peer", "bases"}),
    "hard": (hard_queries, {"bases"}),
    "hierarchies": (hierarchies, {"peer"}),
    "large": (large_hierarchy, set()),
    "grids": (grids, set()),
    "rankings": (rankings, {"bases"}),
    "stalls": (stalls, {"released"}),
    "simplex": (simplex, {"bases"}),
    "reader": (reader, {"bases"}),
}


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; default: all")
    parser.add_argument("--peer", help="an interpreter that has InfOCF")
    parser.add_argument("--bases", type=Path, help="the folder of CLKR's random bases")
    parser.add_argument("--sizes", nargs="+", default=SIZES, metavar="ATOMS_RULES")
    parser.add_argument("--count", type=int, default=10, help="bases for each cell")
    parser.add_argument("--seed", type=int, default=0, help="of the first generated base")
    parser.add_argument("--cap", type=float, default=10, help="InfOCF's CPU seconds for a base")
    parser.add_argument("--released", type=Path, help="a checkout of version 0.1.0")
    parser.add_argument("--released-cap", type=float, default=30, help="its CPU seconds a case")
    options = parser.parse_args()
    options.peer = options.peer and Peer(options.peer, options.cap)
    importlib.import_module("z3")
    for system in SYSTEMS:  # builds the grammar, which is left out like the imports
        answer(*EXAMPLE, system)
    for name in options.parts or PARTS:
        part, needs = PARTS[name]
        print(f"## {name}: {part.__doc__}\n")
        if all(getattr(options, need) for need in needs):
            part(options)
        else:
            print(f"skipped: it needs --{' and --'.join(sorted(needs))}\n")
    if options.peer:
        options.peer.close()


if __name__ == "__main__":
    main()
