"""A time limit that every search checks between its steps."""

import threading
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from numbers import Real

from ocflogic.support.errors import OcfError, Undecided

_deadline: ContextVar[float | None] = ContextVar("deadline", default=None)


@contextmanager
def time_limit(seconds: float | None) -> Iterator[None]:
    """Make searches in this block, on this thread, raise `Undecided` after `seconds`.

    `None` sets no limit. A limit inside another one cannot extend it.

    Raises:
        OcfError: `seconds` is not a number, or is negative.

    Examples:
        >>> from ocflogic import Ranking, time_limit
        >>> with time_limit(60):
        ...     Ranking.uniform(["rain"]).revise("rain").rank("not rain")
        1
    """
    if seconds is None:
        yield
        return
    if not isinstance(seconds, Real) or not seconds >= 0:
        raise OcfError("a timeout must be a number of seconds, 0 or more")
    end, outer = time.monotonic() + min(seconds, 1e9), _deadline.get()
    token = _deadline.set(end if outer is None else min(end, outer))
    try:
        yield
    finally:
        _deadline.reset(token)


def check_deadline() -> None:
    """Raise `Undecided` if time is up."""
    end = _deadline.get()
    if end is not None and time.monotonic() >= end:
        raise Undecided("undecided: the time limit ran out")


def holding(lock: "threading.RLock") -> AbstractContextManager[object]:
    """Hold a lock for a block, and wait for it only as long as the time limit allows."""
    # The bare lock is the safer one: no Ctrl-C can slip in between taking it and the block.
    return lock if _deadline.get() is None else _patiently(lock)


@contextmanager
def _patiently(lock: "threading.RLock") -> Iterator[None]:
    while not lock.acquire(timeout=0.02):
        check_deadline()
    try:
        yield
    finally:
        lock.release()
