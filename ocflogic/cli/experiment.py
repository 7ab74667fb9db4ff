"""`ocflogic experiment`: train many agents and report their learning curves."""

import argparse
import os
import signal
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import combinations, product
from typing import TYPE_CHECKING, Any, NamedTuple

from ocflogic.cli.output import print_json
from ocflogic.support import file_kinds
from ocflogic.support.activity import working_on
from ocflogic.support.errors import OcfError
from ocflogic.support.figures import picture_format, save_figure
from ocflogic.support.files import check_output, is_stream, write_atomically
from ocflogic.text import counted

if TYPE_CHECKING:
    from ocflogic.rl.experiments import Journal, Result, Setting

RUNS = 20
# Options that take lists, from the slowest to the fastest changing in the output.
_COMBINED = (
    "moves",
    "goal",
    "detection",
    "futile",
    "agent",
    "threshold",
    "epsilon",
    "discount",
    "step_size",
)


class Defaults(NamedTuple):
    """What a task is run with unless options say otherwise, and what `--paper` runs."""

    summary: str
    agent: str
    agents: tuple[str, ...]
    episodes: int
    paper_runs: int


_ON_VARIABLES = ("plain", "old", "new", "new-2010", "selective", "control")
TASKS = {
    "sphere": Defaults(
        "cross a sphere whose nodes are seen unreliably",
        "ocf",
        ("plain", "ocf", "ranked", "linear"),
        200,
        500,
    ),
    "cliff": Defaults(
        "walk along a cliff, among futile variables", "new", _ON_VARIABLES, 300, 1000
    ),
    "corridor": Defaults(
        "follow a corridor in which one variable matters only to transitions",
        "selective",
        _ON_VARIABLES,
        100,
        0,
    ),
}


def configure(parser: argparse.ArgumentParser) -> None:
    """Add one subcommand for each task."""
    tasks = parser.add_subparsers(title="tasks", dest="task", metavar="TASK", required=True)
    for name, defaults in TASKS.items():
        task = tasks.add_parser(name, help=defaults.summary, description=defaults.summary)
        task.set_defaults(paper=False, paths=None)
        _add_settings(task.add_argument_group("what to run; lists are combined"), name, defaults)
        _add_outputs(task.add_argument_group("output"), name)
        where = task.add_argument_group("where to run").add_argument
        where("--workers", type=int, metavar="N", help="local processes (default: one a core)")
        where("--scheduler", metavar="ADDRESS", help="run on this Dask cluster")
        where("--journal", metavar="FILE", help="keep finished runs here, and skip those it has")


def _add_settings(group: Any, task: str, defaults: Defaults) -> None:
    def add_list(flag: str, metavar: str, text: str, kind: type = float) -> None:
        group.add_argument(flag, type=kind, nargs="+", action="extend", metavar=metavar, help=text)

    add = group.add_argument
    add_list("--agent", "A", f"{', '.join(defaults.agents)} (default: {defaults.agent})", str)
    if task == "sphere":
        add_list("--detection", "P", "the probability of seeing a node (default: 0.5)")
        add_list("--threshold", "T", "the similarity that a match must exceed (default: 0)")
        add_list("--moves", "KIND", "jump to a node (the default), or compass", str)
        add_list("--goal", "NODE", "the goal (default: 120)", int)
    else:
        add_list("--futile", "N", "the number of futile variables (default: 2)", int)
    add_list("--epsilon", "E", "the probability of exploring")
    add_list("--discount", "G", "the discount of later rewards")
    add_list("--step-size", "S", "the learning rate")
    add("--runs", type=int, metavar="N", help=f"agents to average over (default: {RUNS})")
    add("--episodes", type=int, default=defaults.episodes, metavar="E", help="default: %(default)s")
    add("--seed", type=int, default=0, metavar="S", help="default: %(default)s")
    if defaults.paper_runs:
        text = f"default to the paper's settings, every agent and {defaults.paper_runs} runs"
        add("--paper", action="store_true", help=text)


def _add_outputs(group: Any, task: str) -> None:
    add = group.add_argument
    add("--json", action="store_true", help="print the curves: an object, or a list for several")
    add("--csv", metavar="FILE", help="write the curves as CSV")
    add("--plot", metavar="FILE", help="draw the curves (.png, .svg or .pdf)")
    if task != "corridor":
        add("--paths", metavar="FILE", help="draw the learned paths")
    add("--quiet", action="store_true", help="show no progress")


def run(args: argparse.Namespace) -> int:
    """Run the experiment."""
    from ocflogic.rl.experiments import Journal, run_experiment

    _check_outputs(args)
    asked = _settings(args)
    # Without the control, a plot would credit the ranking with what less exploring does.
    controls = _controls(asked) if args.plot else []
    default_runs = TASKS[args.task].paper_runs if args.paper else RUNS
    journal = Journal(args.journal)
    with _keeping_runs(journal, args.task):
        working_on(f"training agents on the {args.task}")
        results = run_experiment(
            list(dict.fromkeys(asked + controls)),
            default_runs if args.runs is None else args.runs,
            args.seed,
            workers=args.workers,
            scheduler=args.scheduler,
            journal=journal,
            progress=not args.quiet,
        )
        shown = results[: len(asked)]
        try:
            if args.json:
                print_json(shown[0].data() if len(shown) == 1 else [each.data() for each in shown])
            else:
                print(*_table(shown), sep="\n")
        finally:  # even if the reader of a pipe has left
            working_on("writing the results")
            _write_files(args, shown, results)
    return 0


def _check_outputs(args: argparse.Namespace) -> None:
    """Refuse now what would otherwise be refused after hours of work."""
    pictures = [path for path in (args.plot, args.paths) if path]
    for picture in pictures:
        picture_format(picture)
        check_output(picture, file_kinds.PICTURE)
    if args.csv:
        check_output(args.csv, file_kinds.TABLE)
    files = [path for path in (*pictures, args.csv, args.journal) if path and not is_stream(path)]
    for pair in combinations(files, 2):
        linked = all(map(os.path.exists, pair)) and os.path.samefile(*pair)
        if linked or os.path.realpath(pair[0]) == os.path.realpath(pair[1]):
            raise OcfError("two options name the same file, and one would overwrite the other")


def _write_files(
    args: argparse.Namespace, shown: Sequence["Result"], with_controls: Sequence["Result"]
) -> None:
    from ocflogic.rl.experiments import plots
    from ocflogic.rl.experiments.results import csv_text

    if args.csv:
        write_atomically(args.csv, csv_text(shown), file_kinds.TABLE)
    if args.plot:
        save_figure(plots.plot_curves(with_controls), args.plot)
    if args.paths:
        save_figure(plots.plot_paths(shown), args.paths)


def _settings(args: argparse.Namespace) -> list["Setting"]:
    from ocflogic.rl.experiments import Setting

    defaults = TASKS[args.task]
    choices = {name: getattr(args, name, None) for name in _COMBINED}
    choices["agent"] = args.agent or (defaults.agents if args.paper else [defaults.agent])
    if args.paper and args.task == "sphere":
        choices["detection"] = args.detection or [0.5, 0.9, 1.0]
    given = {name: values for name, values in choices.items() if values}
    settings: list[Setting] = []
    variants: list[dict[str, Any]]
    for values in product(*given.values()):
        options: dict[str, Any] = dict(zip(given, values, strict=True))
        if args.paper and options["agent"] == "ocf" and not args.threshold:
            variants = [options | {"threshold": threshold} for threshold in (0.0, 0.25, 0.5)]
        else:
            variants = [options]
        settings += [Setting(args.task, episodes=args.episodes, **each) for each in variants]
    return list(dict.fromkeys(settings))


def _controls(settings: Sequence["Setting"]) -> list["Setting"]:
    from ocflogic.rl.experiments import Setting

    walks = (setting for setting in settings if setting.task != "sphere")
    return [Setting(s.task, "control", s.episodes, futile=s.futile) for s in walks]


@contextmanager
def _keeping_runs(journal: "Journal", task: str) -> Iterator[None]:
    """Put the finished runs in a file if the block is stopped or fails."""
    # `kill`, batch systems and a closed terminal stop an experiment as Ctrl-C does. A signal that
    # is ignored, as under `nohup`, stays so.
    stops = [s for s in signal.Signals if s.name in ("SIGINT", "SIGTERM", "SIGHUP")]
    before = {s: signal.getsignal(s) for s in stops if signal.getsignal(s) != signal.SIG_IGN}

    def stop(*_: object) -> None:
        # A closed terminal sends its signal twice, and the second must not cut the saving short.
        for number in before:
            signal.signal(number, signal.SIG_IGN)
        raise KeyboardInterrupt

    try:
        for number in before:
            signal.signal(number, stop)
        yield
    except BaseException as error:
        if journal.runs and not isinstance(error, BrokenPipeError):
            if journal.path is None:
                _rescue(journal, f"ocflogic-{task}-runs")
            kept = counted(len(journal.runs), "finished run")
            with suppress(OSError):  # The terminal may be gone.
                print(f"kept {kept}; to go on, use --journal {journal.path}", file=sys.stderr)
        raise
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def _rescue(journal: "Journal", stem: str) -> None:
    try:
        journal.keep_in(f"{stem}.jsonl")
    except OcfError:  # The folder is closed to us, or the name is taken by something else.
        descriptor, name = tempfile.mkstemp(".jsonl", f"{stem}-")
        os.close(descriptor)
        journal.keep_in(name)


def _table(results: Sequence["Result"]) -> Iterator[str]:
    """Means over some windows of episodes, with the margins of the last one."""
    from ocflogic.rl.environments.cliff import BEST_RETURN
    from ocflogic.rl.experiments.results import WINDOW

    task, episodes = results[0].setting.task, results[0].setting.episodes
    measure = "length" if task == "sphere" else "reward"
    starts = [start for start in (0, 2 * WINDOW) if start + 2 * WINDOW <= episodes]
    starts.append(max(0, episodes - WINDOW))
    windows = [f"{start + 1}-{min(start + WINDOW, episodes)}" for start in starts]
    rows = [["task", "agent", *windows, "±95%", *["reach 90%"] * (task == "cliff")]]
    for result in results:
        numbers = [result.window(measure, start).mean for start in starts]
        cells = [f"{number:.1f}" for number in (*numbers, result.window(measure).margin)]
        reach = [str(result.reach(0.9 * BEST_RETURN) or "never")] * (task == "cliff")
        rows.append([result.setting.task_label, result.setting.agent_label, *cells, *reach])
    yield f"mean {measure} by episode, over {counted(len(results[0].runs), 'run')}"
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        aligned = zip(row, "<<" + ">" * len(row), widths, strict=False)
        yield "  ".join(f"{cell:{side}{width}}" for cell, side, width in aligned)
