"""Every public feature, through Python, a script and the command line, by shape and size.

Each cell runs in a process of its own. `--engines` compares `auto` with each engine instead.
"""

import argparse
import importlib
import math
import os
import random
import sys
import tempfile
from functools import partial
from pathlib import Path

from feature_list import FEATURES, Inputs
from measure import Measurement, command_cost, duration, isolated, print_table
from shapes import SHAPES

from ocflogic.script.interpreter import Interpreter

INTERFACES = ("python", "script", "command")
LAZY_MODULES = ["dd", "sympy", "z3", "matplotlib.figure", "ocflogic.engines.table"]


def run_script(interpreter, lines):
    for answer in interpreter.run("\n".join(lines)):
        str(answer)


def run_command(feature, inputs, timeout):
    """The CPU time and peak memory of the whole command, start-up and history included."""
    if feature.command:
        arguments = feature.command(inputs)
    else:
        history = [] if feature.alone else inputs.workload.script()
        Path("job.ocf").write_text("\n".join([*history, *feature.script(inputs)]))
        arguments = ["run", "job.ocf"]
    command = [sys.executable, "-m", "ocflogic", *arguments]
    status, seconds, megabytes = command_cost(command, timeout=timeout)
    return Measurement(seconds, megabytes, None, {0: None, None: "slow"}.get(status, "refused"))


def measure_cell(feature, interface, inputs, interpreter, timeout):
    """A measurement, or nothing if the feature cannot be reached this way."""
    if interface == "python":
        return isolated(lambda: feature.python(inputs) is None, timeout)
    if interface == "script" and feature.script:
        runner = Interpreter() if feature.alone else interpreter
        return isolated(partial(run_script, runner, feature.script(inputs)), timeout)
    if interface == "command" and (feature.script or feature.command):
        return run_command(feature, inputs, timeout)
    return None


def measure_size(workload, names, options):
    """A measurement for each feature and interface, on one workload."""
    inputs = Inputs(workload, random.Random(options.seed))
    interpreter = Interpreter()
    run_script(interpreter, [*workload.script(), 'save "saved.json"'])
    return {
        (name, interface): cell
        for name in names
        for interface in options.interfaces
        if (cell := measure_cell(FEATURES[name], interface, inputs, interpreter, options.timeout))
    }


def shown(cell):
    return "refused" if cell.failure == "TooLarge" else cell.failure or duration(cell.seconds)


def feature_rows(options, slowest):
    for shape in options.shapes:
        workloads = [SHAPES[shape](size, random.Random(options.seed)) for size in options.sizes]
        first = shape == options.shapes[0]
        names = [name for name in options.features if first or not FEATURES[name].shapeless]
        columns = [isolated(partial(measure_size, w, names, options)).result for w in workloads]
        for key in columns[0]:
            *_, usual, large = cells = [column[key] for column in columns]
            measured = not (usual.failure or large.failure)
            growth = math.log(large.seconds / usual.seconds, options.sizes[-1] / options.sizes[-2])
            row = [shape, *key, *map(shown, cells)]
            row += [f"n^{growth:.1f}", f"{large.megabytes:.0f} MB"] if measured else ["", ""]
            slowest.append((large.seconds if key[1] == "python" else 0, row))
            yield row


def engine_rows(options):
    for shape in options.shapes:
        for size in options.sizes:
            workload = SHAPES[shape](size, random.Random(options.seed))

            inputs = Inputs(workload, random.Random(options.seed))

            def job(engine, workload=workload, inputs=inputs):
                inputs.ranking = workload.ranking(engine)
                for name in ("rank", "max_rank", "believes", "worlds"):
                    FEATURES[name].python(inputs)

            auto = isolated(partial(job, "auto"), options.timeout)
            others = [
                isolated(partial(job, e), 3 * auto.seconds + 1) for e in ("table", "bdd", "sat")
            ]
            best = min((cell.seconds for cell in others if not cell.failure), default=auto.seconds)
            yield shape, size, *map(shown, [auto, *others]), f"{auto.seconds / best:.1f}×"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shapes", nargs="+", choices=SHAPES, default=list(SHAPES))
    parser.add_argument("--features", nargs="+", choices=FEATURES, default=list(FEATURES))
    parser.add_argument("--interfaces", nargs="+", choices=INTERFACES, default=INTERFACES)
    parser.add_argument("--sizes", nargs=3, type=int, default=[10, 100, 1000])
    parser.add_argument("--timeout", type=float, default=20, help="seconds for each cell")
    parser.add_argument("--seed", type=int, default=random.randrange(10**6))
    parser.add_argument("--engines", action="store_true")
    options = parser.parse_args()
    print(f"seed {options.seed}\n")
    for module in LAZY_MODULES:
        importlib.import_module(module)
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        warm_up = Inputs(SHAPES["sparse"](5, random.Random(0)), random.Random(0))
        run_script(Interpreter(), ['save "saved.json"'])
        for feature in FEATURES.values():
            feature.python(warm_up)
        if options.engines:
            header = ["shape", "size", "auto", "table", "bdd", "sat", "auto / best"]
            print_table(header, engine_rows(options))
            return
        header = ["shape", "feature", "through", *map(str, options.sizes), "growth", "peak memory"]
        slowest = []
        print_table(header, feature_rows(options, slowest))
        print("The slowest through Python:\n")
        print_table(header, [row for _, row in sorted(slowest, reverse=True)[:15]])


if __name__ == "__main__":
    main()
