"""A cap on CPU time, for the jobs that the inference benchmarks run in other interpreters."""

import resource
import signal


def capped(cap, job, *arguments):
    """The CPU seconds and the result of a call. One that takes more than `cap` ends the process."""
    signal.setitimer(signal.ITIMER_PROF, cap)
    start = _seconds()
    result = job(*arguments)
    seconds = _seconds() - start
    signal.setitimer(signal.ITIMER_PROF, 0)
    return seconds, result


def _seconds():
    # While that timer runs, Linux advances time.process_time() only every few milliseconds.
    usage = resource.getrusage(resource.RUSAGE_SELF)
    return usage.ru_utime + usage.ru_stime
