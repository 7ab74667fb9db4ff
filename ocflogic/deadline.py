"""A time limit that every search checks between its steps."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from numbers import Real

from ocflogic.errors import OcfError, Undecided

_deadline: ContextVar[float | None] = ContextVar("deadline", default=None)


@contextmanager
def time_limit(seconds: float | None) -> Iterator[None]:
    """Make searches in this block, on this thread, raise `Undecided` after `seconds`.

    `None` sets no limit. A limit inside another one cannot extend it.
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


class Turns:
    """A re-entrant lock, whose waiters still honour their own time limits."""

    def __init__(self) -> None:
        self._lock = threading.RLock()

    def __enter__(self) -> None:
        while not self._lock.acquire(timeout=0.02):
            check_deadline()

    def __exit__(self, *exception: object) -> None:
        self._lock.release()
