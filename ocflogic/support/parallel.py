"""Run independent jobs in this process, on local processes or on a Dask cluster."""

import os
import threading
import time
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import ExitStack, closing
from typing import Any, TypeVar

from ocflogic.support import activity
from ocflogic.support.errors import OcfError
from ocflogic.support.integers import natural_number
from ocflogic.support.optional import require

Job = TypeVar("Job")
Result = TypeVar("Result")

CONNECT_SECONDS = 10
_BAR = "{l_bar}{bar}| {n_fmt}/{total_fmt} [{elapsed}<{remaining}{postfix}]"


def fan_out(
    function: Callable[[Job], Result],
    jobs: Sequence[Job],
    *,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: str | None = None,
) -> Generator[Result, None, None]:
    """Yield ``function(job)`` for each job, in the order of the jobs.

    ``workers`` is the number of local processes, one a core by default; with 1 the jobs run
    here and joblib is not needed. ``scheduler`` is the address of a Dask scheduler to use
    instead. ``progress`` labels a bar on standard error. Closing the iterator drops the jobs
    that are left.
    """
    if workers is not None:
        workers = natural_number(workers, "the number of workers", 1)
    with ExitStack() as stack:
        results: Iterator[Result]
        if scheduler is None and (workers == 1 or len(jobs) < 2):
            results = map(function, jobs)
        else:
            joblib = require("joblib", "parallel")
            if scheduler is None:
                watch = {"initializer": _end_with_parent, "initargs": (os.getpid(),)}
                stack.enter_context(joblib.parallel_config(backend="loky", **watch))
            else:
                _join_cluster(joblib, scheduler, stack)
            pool = joblib.Parallel(
                n_jobs=min(workers, len(jobs) or 1) if workers else -1, return_as="generator"
            )
            results = stack.enter_context(closing(pool(map(joblib.delayed(function), jobs))))
        if progress is not None:
            tqdm = require("tqdm", "parallel").tqdm
            advice = activity.how_to_bound()
            bar = tqdm(results, desc=progress, total=len(jobs), postfix=advice, bar_format=_BAR)
            results = stack.enter_context(bar)
        try:
            yield from results
        except BrokenExecutor as error:
            raise OcfError("a worker process died, perhaps for lack of memory") from error


def _end_with_parent(parent: int) -> None:
    """In a worker: stop soon after the parent is gone, which `kill -9` lets nobody announce."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    if os.name == "posix":  # Elsewhere an orphan keeps its parent's number.
        threading.Thread(target=watch, daemon=True).start()


def _join_cluster(joblib: Any, scheduler: str, stack: ExitStack) -> None:
    distributed = require("distributed", "cluster")
    try:
        stack.enter_context(distributed.Client(scheduler, timeout=CONNECT_SECONDS))
    except (OSError, ValueError) as error:
        raise OcfError(f"cannot reach a Dask scheduler at {scheduler!r}: {error}") from None
    stack.enter_context(joblib.parallel_config("dask", wait_for_workers_timeout=CONNECT_SECONDS))
    try:
        joblib.effective_n_jobs()  # This waits for a cluster that starts its workers on demand.
    except TimeoutError:
        raise OcfError(
            f"the Dask scheduler at {scheduler!r} has no workers; "
            f"start some with: dask worker {scheduler}"
        ) from None
