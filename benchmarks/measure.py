"""Timing and reporting, shared by the benchmarks. They need a system that can fork."""

import json
import multiprocessing
import os
import resource
import subprocess
import sys
import time
from typing import Any, NamedTuple

# A process inherits its parent's peak memory, so commands are started from a small one.
LAUNCHER = """
import resource, subprocess, sys
status = subprocess.call(sys.argv[2:], stdout=subprocess.DEVNULL, timeout=float(sys.argv[1]))
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print([status, usage.ru_utime + usage.ru_stime, usage.ru_maxrss])
"""
# As users have it, with compiled modules kept.
ENVIRONMENT = {k: v for k, v in os.environ.items() if k != "PYTHONDONTWRITEBYTECODE"}
RSS_PER_MEGABYTE = 2**20 if sys.platform == "darwin" else 2**10


class Measurement(NamedTuple):
    """CPU seconds, peak megabytes and the result; or the reason why there is none."""

    seconds: float
    megabytes: float
    result: Any
    failure: str | None = None


def cpu_seconds():
    """This process's time, with that of ocflogic's worker, which counts once it has ended."""
    if toulbar2 := sys.modules.get("ocflogic.solvers.toulbar2"):
        toulbar2.worker.stop()
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def cpu_time(job):
    """The CPU seconds that a call takes, and its result."""
    start = cpu_seconds()
    result = job()
    return cpu_seconds() - start, result


def peak_megabytes():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / RSS_PER_MEGABYTE


def command_cost(command, given="", timeout=3600):
    """A whole command's exit status, CPU seconds and peak megabytes; no status if time ran out."""
    launcher = [sys.executable, "-S", "-c", LAUNCHER, str(timeout), *command]
    report = subprocess.run(launcher, input=given, capture_output=True, text=True, env=ENVIRONMENT)
    status, seconds, peak = json.loads(report.stdout) if report.stdout else (None, timeout, 0)
    return status, seconds, peak / RSS_PER_MEGABYTE


def isolated(job, timeout=None):
    """Measure a call in a forked process, so that it shares no cache with later ones."""
    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe(duplex=False)

    def work():
        start, result, failure = cpu_seconds(), None, None
        try:
            result = job()
        except Exception as error:
            failure = type(error).__name__
        sender.send(Measurement(cpu_seconds() - start, peak_megabytes(), result, failure))

    process = context.Process(target=work)
    process.start()
    sender.close()
    try:
        return receiver.recv() if receiver.poll(timeout) else Measurement(timeout, 0, None, "slow")
    finally:
        process.kill()
        process.join()


def duration(seconds):
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1000:.3g} ms"


def print_table(header, rows):
    """Print a Markdown table, each row as soon as it is measured."""
    print(f"| {' | '.join(header)} |\n|{'---|' * len(header)}", flush=True)
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
    print()
