"""Finished runs, kept so that an interrupted experiment can go on."""

import json
import os
import re
from collections.abc import Iterator
from dataclasses import asdict
from functools import lru_cache
from itertools import starmap
from typing import Any, NamedTuple

from ocflogic.rl.checks import finite
from ocflogic.rl.experiments.results import Run
from ocflogic.rl.experiments.setting import Setting
from ocflogic.support import file_kinds, limits
from ocflogic.support.documents import check_envelope, envelope
from ocflogic.support.errors import OcfError
from ocflogic.support.files import Path, append, is_stream, path_text, read_text, write_atomically

KIND = "runs"
VERSION = 2
# In version 1 this name stood for another agent, whose runs must not be averaged with today's.
_REDESIGNED = "selective"
_LINE_STARTS = ('{"setting"', '{"format"')
# Where a journal starts. That is within a line if the journal before it was cut short.
_JOURNAL_START = re.compile(r'\ufeff?(?=\{\s*"format"\s*:)')


class Job(NamedTuple):
    """One run to be made."""

    setting: Setting
    seed: int
    number: int


class Journal:
    """The finished runs of experiments. With a file, each run is appended to it when it ends.

    One file can serve any number of settings and seeds, and files joined end to end are a journal
    too. A run whose writing was cut short is dropped, and so made again.

    Args:
        path: The file. The runs that it has already are read.

    Attributes:
        runs: Each finished run, by its setting, seed and number.
        path: The file, or None.

    Raises:
        OcfError: The file is damaged, is no journal or cannot be written. It is left as it was.

    Examples:
        >>> from ocflogic.rl.experiments import Journal, Setting, run_experiment
        >>> setting = Setting("cliff", "plain", episodes=2)
        >>> _ = run_experiment(setting, runs=3, workers=1, journal="runs.jsonl")
        >>> len(Journal("runs.jsonl").runs)
        3
    """

    def __init__(self, path: "Path | None" = None) -> None:
        self.runs: dict[Job, Run] = {}
        self.path: str | None = None
        self._outdated: dict[Job, Run] = {}
        if path is not None:
            self.keep_in(path)

    def keep_in(self, path: Path) -> None:
        """Merge with the runs in a file, if there is one, and append to it from now on.

        Raises:
            OcfError: The file is damaged, is no journal or cannot be written.

        Examples:
            >>> from ocflogic.rl.experiments import Journal, Setting, run_experiment
            >>> journal = Journal()
            >>> _ = run_experiment(Setting("cliff", "plain", episodes=2), runs=1, journal=journal)
            >>> journal.keep_in("kept.jsonl")
            >>> Journal("kept.jsonl").runs == journal.runs
            True
        """
        name = path_text(path)
        if os.path.exists(name) and not is_stream(name):
            try:
                runs, outdated = _read_runs(read_text(name, limits.SAVED_BYTES))
            except OcfError as error:
                raise error.in_file(name) from None
            self.runs |= runs
            self._outdated |= outdated
        earlier = _journal_text(self._outdated, 1) if self._outdated else ""
        write_atomically(name, earlier + _journal_text(self.runs, VERSION), file_kinds.JOURNAL)
        self.path = name

    def add(self, job: Job, run: Run) -> None:
        """Note a finished run, and append it to the file if there is one.

        Examples:
            >>> from ocflogic.rl.experiments import Journal, Setting, run_experiment
            >>> first, second = Journal(), Journal()
            >>> _ = run_experiment(Setting("cliff", "plain", episodes=2), runs=1, journal=first)
            >>> for job, run in first.runs.items():
            ...     second.add(job, run)
            >>> len(second.runs)
            1
        """
        self.runs[job] = run
        if self.path is not None:
            append(self.path, _line(job, run).encode())


def _journal_text(runs: dict[Job, Run], version: int) -> str:
    return json.dumps(envelope(KIND, version)) + "\n" + "".join(starmap(_line, runs.items()))


def _line(job: Job, run: Run) -> str:
    key = {"setting": asdict(job.setting), "seed": job.seed, "number": job.number}
    return json.dumps(key | run._asdict()) + "\n"


def _read_runs(text: str) -> tuple[dict[Job, Run], dict[Job, Run]]:
    """The runs that can be used, and those that are only kept."""
    runs: dict[Job, Run] = {}
    outdated: dict[Job, Run] = {}
    version = None
    settings: dict[str, Setting] = {}
    for line, entry in _entries(text):
        if isinstance(entry, dict) and entry.get("kind") == KIND:
            check_envelope(entry, KIND, VERSION)
            version = entry["version"]
            continue
        if version is None:
            raise OcfError("this is not a journal of runs, so it is left alone")
        try:
            if (key := repr(entry["setting"])) not in settings:
                settings[key] = Setting(**entry["setting"])
            job = Job(settings[key], entry["seed"], entry["number"])
            is_outdated = version == 1 and job.setting.agent == _REDESIGNED
            (outdated if is_outdated else runs)[job] = _checked_run(entry, job.setting)
        except (OcfError, ArithmeticError, LookupError, RecursionError, TypeError, ValueError):
            raise OcfError(f"line {line} of the journal is damaged") from None
    return runs, outdated


def _entries(text: str) -> Iterator[tuple[int, Any]]:
    """Each line's number and JSON value, but for a cut-off last line of each joined journal."""
    journals, first_line = _JOURNAL_START.split(text), 1
    for journal in journals:
        lines = journal.rstrip().split("\n")
        if len(journals) > 1 and _is_cut_off(lines[-1]):
            lines.pop()
        for number, line in enumerate(lines, first_line):
            if line.strip():
                yield number, _entry(line)
        first_line += journal.count("\n")


def _is_cut_off(line: str) -> bool:
    starts_right = any(start.startswith(line[: len(start)]) for start in _LINE_STARTS)
    return starts_right and _entry(line) is None


def _entry(line: str) -> Any:
    try:
        return json.loads(line)
    except (RecursionError, ValueError):
        return None


@lru_cache
def _positions(setting: Setting) -> range:
    return range(len(setting.new_task().env.get_wrapper_attr("outcomes")))


def _checked_run(entry: dict[str, Any], setting: Setting) -> Run:
    run = Run(*(list(entry[name]) for name in Run._fields))
    for numbers in run:
        for number in numbers:
            finite(number, "a result")
    if not len(run.lengths) == len(run.rewards) == setting.episodes or not run.path:
        raise ValueError(run)
    return run._replace(path=list(map(_positions(setting).index, run.path)))
