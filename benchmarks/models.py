"""Models with sorts and arithmetic as whole commands, beside CPMpy; and the cost of grounding."""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from measure import command_cost, duration, print_table
from models_data import ITEMS, OPERATIONS, ROOM

HERE = Path(__file__).parent
EXAMPLES = HERE.parent / "examples"


def example(name, query):
    return f'include "{EXAMPLES / name}.ocf"\n{query}'


def knapsack():
    sizes = ", ".join(f"{size} * take({i})" for i, (size, _) in enumerate(ITEMS))
    rows = "  ".join(f"{worth}: not take({i})" for i, (_, worth) in enumerate(ITEMS))
    head = f"var take({{0..{len(ITEMS) - 1}}})\nstart weights {{ {rows} }}\n"
    return f"{head}constrain sum({sizes}) <= {ROOM}\noffset"


def job_shop():
    rules = []
    for i, (job, machine, length) in enumerate(OPERATIONS):
        is_last = i + 1 == len(OPERATIONS) or OPERATIONS[i + 1][0] != job
        rules.append(f"begin({i}) + {length} <= {'end' if is_last else f'begin({i + 1})'}")
        for k, (_, other, duration_of_k) in enumerate(OPERATIONS[:i]):
            if other == machine:
                before = f"begin({k}) + {duration_of_k} <= begin({i})"
                rules.append(f"({before} or begin({i}) + {length} <= begin({k}))")
    return (
        f"var begin({{0..{len(OPERATIONS) - 1}}}), end in {{0..400}}\n"
        "start weights { 1: end >= T for T in {1..400} }\n"
        f"constrain {', '.join(rules)}\noffset"
    )


# Each script ends in the query whose answer the peer prints.
MAIN = {
    "adder": example("adder", "offset"),
    "budget": example("budget", "offset"),
    "timetable": example("timetable", "rank time(1) = 1"),
    "robot": example("robot", "rank at(12) = 2"),
    "queens": (EXAMPLES / "queens.ocf").read_text().rpartition(" expect")[0],
    "money": example("money", "count"),
    "sudoku": (EXAMPLES / "sudoku.ocf").read_text().rpartition(" expect 1")[0],
    "at most 3 of 40": "var p({1..40})\nconstrain sum(p(I) for I in {1..40}) <= 3\ncount",
}
FURTHER = {
    "30 queens": """sort row = {1..30}
        var q(row) in row
        constrain q(I) != q(J), q(I) + I != q(J) + J, q(I) - I != q(J) - J for I, J in row if I < J
        rank q(1) = 1""",
    "magic square": """sort line = {1..5}
        var c(line, line) in {1..25}
        constrain sum(c(R, C) = N for R, C in line) = 1 for N in {1..25}
        constrain sum(c(R, C) for C in line) = 65, sum(c(C, R) for C in line) = 65 for R in line
        constrain sum(c(I, I) for I in line) = 65, sum(c(I, 6 - I) for I in line) = 65
        offset""",
    "knapsack": knapsack(),
    "job shop": job_shop(),
}


def best_of(runs, command):
    costs = [command_cost(command, timeout=300) for _ in range(runs)]
    if any(status != 0 for status, _, _ in costs):
        raise SystemExit(f"this failed, or the answers differ: {' '.join(command)}")
    return min(seconds for _, seconds, _ in costs), max(peak for *_, peak in costs)


def ours(text, folder, runs):
    script = Path(folder) / "model.ocf"
    script.write_text(text)
    return best_of(runs, [sys.executable, "-m", "ocflogic", "run", str(script)])


def compare(models, peer_python, folder, runs):
    ratios = []
    for name, text in models.items():
        peer = [peer_python, str(HERE / "models_peer.py"), name]
        before = sum(os.times()[2:4])
        answer = subprocess.run(peer, capture_output=True, text=True, check=True).stdout.strip()
        first = sum(os.times()[2:4]) - before
        theirs = first if first > 10 else best_of(runs, peer)[0]  # a long run is not repeated
        mine = ours(f"{text} expect {answer}", folder, runs)[0]
        ratios.append(theirs / mine)
        yield name, answer, duration(mine), duration(theirs), f"{ratios[-1]:.1f}×"
    yield "geometric mean", "", "", "", f"{statistics.geometric_mean(ratios):.1f}×"
    yield "median", "", "", "", f"{statistics.median(ratios):.1f}×"


def grounding(folder):
    empty_seconds, empty_megabytes = ours("var a", folder, 3)
    for count in (1000, 10_000, 100_000):
        text = f"sort s = {{1..{count}}}\nvar b(s), f(s)\nrule (f(X) | b(X)) for X in s"
        seconds, megabytes = ours(text, folder, 1)
        per_rule = (seconds - empty_seconds) / count, (megabytes - empty_megabytes) / count
        yield (
            f"{count:,}",
            duration(seconds),
            f"{per_rule[0] * 1e6:.0f} µs",
            f"{per_rule[1] * 1024:.1f} KiB",
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer", metavar="PYTHON", help="an interpreter that has CPMpy")
    parser.add_argument("--runs", type=int, default=3, help="each time is the best of so many")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        for models in (MAIN, FURTHER) if arguments.peer else ():
            rows = compare(models, arguments.peer, folder, arguments.runs)
            print_table(["model", "answer", "ocflogic", "CPMpy", "faster by"], rows)
        print_table(["rules", "whole command", "time a rule", "memory a rule"], grounding(folder))


if __name__ == "__main__":
    main()
