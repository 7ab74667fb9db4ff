"""Timing and reporting, shared by the benchmarks. They need a system that can fork."""

import math
import multiprocessing
import resource
import sys
import time
from typing import Any, NamedTuple


class Measurement(NamedTuple):
    """CPU seconds, peak megabytes and the result; or the reason why there is none."""

    seconds: float
    megabytes: float
    result: Any
    failure: str | None = None


def cpu_time(job):
    """The CPU seconds that a call takes, and its result."""
    start = time.process_time()
    result = job()
    return time.process_time() - start, result


def peak_megabytes(who=resource.RUSAGE_SELF):
    return resource.getrusage(who).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def isolated(job, timeout=None):
    """Measure a call in a forked process, so that it shares no cache with later ones."""
    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe(duplex=False)

    def work():
        start, result, failure = time.process_time(), None, None
        try:
            result = job()
        except Exception as error:
            failure = type(error).__name__
        sender.send(Measurement(time.process_time() - start, peak_megabytes(), result, failure))

    process = context.Process(target=work)
    process.start()
    sender.close()
    try:
        return receiver.recv() if receiver.poll(timeout) else Measurement(timeout, 0, None, "slow")
    finally:
        process.kill()
        process.join()


def geometric_mean(values):
    values = list(values)
    return math.exp(sum(map(math.log, values)) / len(values))


def duration(seconds):
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1000:.3g} ms"


def print_table(header, rows):
    """Print a Markdown table, each row as soon as it is measured."""
    print(f"| {' | '.join(header)} |\n|{'---|' * len(header)}", flush=True)
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
    print()
