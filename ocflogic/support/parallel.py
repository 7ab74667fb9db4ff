"""Run independent jobs in this process, on local processes or on a Dask cluster."""

from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import ExitStack, closing
from typing import TypeVar

from ocflogic.support.errors import OcfError
from ocflogic.support.integers import natural_number
from ocflogic.support.optional import require

Job = TypeVar("Job")
Result = TypeVar("Result")

CONNECT_SECONDS = 10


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
            if scheduler is not None:
                _join_cluster(scheduler, stack)
                stack.enter_context(joblib.parallel_config(backend="dask"))
            pool = joblib.Parallel(
                n_jobs=min(workers, len(jobs) or 1) if workers else -1, return_as="generator"
            )
            results = stack.enter_context(closing(pool(map(joblib.delayed(function), jobs))))
        if progress is not None:
            bar = require("tqdm", "parallel").tqdm(results, desc=progress, total=len(jobs))
            results = stack.enter_context(bar)
        try:
            yield from results
        except BrokenExecutor as error:
            raise OcfError("a worker process died, perhaps for lack of memory") from error


def _join_cluster(scheduler: str, stack: ExitStack) -> None:
    distributed = require("distributed", "cluster")
    try:
        stack.enter_context(distributed.Client(scheduler, timeout=CONNECT_SECONDS))
    except (OSError, ValueError) as error:
        raise OcfError(f"cannot reach a Dask scheduler at {scheduler!r}: {error}") from None
