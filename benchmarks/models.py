"""Models with sorts and arithmetic as whole commands, beside CPMpy; and the cost of grounding."""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from measure import command_cost, duration, print_table
from models_data import CARGO, EDGES, FEES, ITEMS, OPERATIONS, PARCELS, ROOM

HERE = Path(__file__).parent
EXAMPLES = HERE.parent / "examples"


def example(name, query):
    return f'include "{EXAMPLES / name}.ocf"\n{query}'


def knapsack():
    sizes = ", ".join(f"{size} * take({i})" for i, (size, _) in enumerate(ITEMS))
    rows = "  ".join(f"{worth}: not take({i})" for i, (_, worth) in enumerate(ITEMS))
    head = f"var take({{0..{len(ITEMS) - 1}}})\nstart weights {{ {rows} }}\n"
    return f"{head}constrain sum({sizes}) <= {ROOM}\noffset"


def two_budgets():
    worth, size, weight = (
        ", ".join(f"{amount} * take({i})" for i, amount in enumerate(column))
        for column in zip(*CARGO, strict=True)
    )
    return f"""var take({{0..{len(CARGO) - 1}}})
        start weights {{ {sum(row[0] for row in CARGO)} - sum({worth}): true }}
        constrain sum({size}) <= {ROOM} and sum({weight}) <= {ROOM}
        offset"""


def colouring():
    return f"""var colour({{0..59}}), used in {{1..8}}
        start weights {{ used: true }}
        constrain colour(N) <= used for N in {{0..59}}
        constrain {", ".join(f"colour({a}) != colour({b})" for a, b in EDGES)}
        rank used = 8"""


def assignment():
    rows = (f"{fee}: job({i}) = {j}" for i, fees in enumerate(FEES) for j, fee in enumerate(fees))
    return f"""sort worker = {{0..{len(FEES) - 1}}}
        var job(worker) in worker
        start weights {{ {"  ".join(rows)} }}
        constrain job(I) != job(J) for I, J in worker if I < J
        rank job(0) = 0"""


def bin_packing():
    load = ", ".join(f"{size} * (bin({i}) = B)" for i, size in enumerate(PARCELS))
    return f"""sort parcel = {{0..{len(PARCELS) - 1}}}
        var bin(parcel), used in {{1..10}}
        start weights {{ used: true }}
        constrain bin(P) <= used for P in parcel
        constrain sum({load}) <= 100 for B in {{1..10}}
        rank used = 10"""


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
        "start weights { end: true }\n"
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
    "two budgets": two_budgets(),
    "job shop": job_shop(),
    "colouring": colouring(),
    "assignment": assignment(),
    "bin packing": bin_packing(),
    "production": """var a, b, c, d in {0..100}
        var profit in {0..3000}
        start weights { 3000 - profit: true }
        constrain profit = 7 * a + 9 * b + 5 * c + 11 * d, 2 * a + 3 * b + c + 4 * d <= 240
        constrain 3 * a + b + 2 * c + 2 * d <= 200, a + 2 * b + 3 * c + d <= 180
        rank profit = 0""",
    "Golomb ruler": """sort mark = {1..7}
        var x(mark) in {0..49}
        start weights { x(7): true }
        constrain x(1) = 0, x(I) < x(I + 1) for I in {1..6}
        constrain x(B) - x(A) != x(D) - x(C) for A, B, C, D in mark if A < B and A < C and C < D
        rank x(7) = 49""",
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
