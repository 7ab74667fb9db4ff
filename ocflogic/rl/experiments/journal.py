"""Finished runs, kept so that an interrupted experiment can go on."""

import json
import os
from dataclasses import asdict
from functools import lru_cache
from typing import Any, NamedTuple

from ocflogic.rl.checks import finite
from ocflogic.rl.experiments.results import Run
from ocflogic.rl.experiments.setting import Setting
from ocflogic.support import limits
from ocflogic.support.errors import OcfError
from ocflogic.support.files import Path, path_text, read_text, write_atomically

HEADER = {"format": "ocflogic", "version": 1, "kind": "runs"}


class Job(NamedTuple):
    """One run to be made."""

    setting: Setting
    seed: int
    number: int


class Journal:
    """Runs by their jobs. With a file, each run is appended as one line of JSON when it ends.

    One file can serve any number of settings and seeds.
    """

    def __init__(self, path: "Path | None" = None) -> None:
        self.runs: dict[Job, Run] = {}
        self.path: str | None = None
        if path is not None:
            self.keep_in(path)

    def keep_in(self, path: Path) -> None:
        """Merge with the runs in a file, if there is one, and append to it from now on."""
        name = path_text(path)
        if os.path.exists(name):
            self._read(name)
        write_atomically(name, json.dumps(HEADER) + "\n" + "".join(map(self._line, self.runs)))
        self.path = name

    def add(self, job: Job, run: Run) -> None:
        """Note a finished run."""
        self.runs[job] = run
        if self.path is not None:
            try:
                with open(self.path, "a", encoding="utf-8") as file:
                    file.write(self._line(job))
            except OSError as error:
                raise OcfError(f"cannot append a run: {error.strerror}").in_file(
                    self.path
                ) from None

    def _line(self, job: Job) -> str:
        key = {"setting": asdict(job.setting), "seed": job.seed, "number": job.number}
        return json.dumps(key | self.runs[job]._asdict()) + "\n"

    def _read(self, name: str) -> None:
        *ended, last = read_text(name, limits.SAVED_BYTES).split("\n")
        entries = [(number, _entry(line)) for number, line in enumerate(ended, 1) if line.strip()]
        # What follows the last line end may be a run whose writing was cut short.
        if last.strip() and (not entries or _entry(last) is not None):
            entries.append((len(ended) + 1, _entry(last)))
        if entries and entries[0][1] != HEADER:
            raise OcfError("this is not a journal of runs, so it is left alone").in_file(name)
        settings: dict[str, Setting] = {}
        for number, entry in entries:
            if entry == HEADER:  # Journals may be joined end to end.
                continue
            try:
                if (key := repr(entry["setting"])) not in settings:
                    settings[key] = Setting(**entry["setting"])
                job = Job(settings[key], entry["seed"], entry["number"])
                self.runs[job] = _checked_run(entry, job.setting)
            except (OcfError, ArithmeticError, LookupError, RecursionError, TypeError, ValueError):
                raise OcfError(f"line {number} of the journal is damaged").in_file(name) from None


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
