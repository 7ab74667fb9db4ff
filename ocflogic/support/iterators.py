"""Lazy answers that never look finished when they are not."""

from collections.abc import Iterator
from typing import TypeVar

from ocflogic.support.errors import OcfError

T = TypeVar("T")


class GuardedIterator(Iterator[T]):
    """Passes on a generator's items. After Ctrl-C or an error, it raises an error for good.

    A generator that an exception has passed through is dead, and would pass for exhausted.
    """

    def __init__(self, items: Iterator[T], what: str) -> None:
        self._items, self._what = items, what
        self._interrupted = False

    def __next__(self) -> T:
        if self._interrupted:
            raise OcfError(f"this listing of {self._what} was interrupted; start a new one")
        self._interrupted = True
        try:
            item = next(self._items)
        except StopIteration:
            self._interrupted = False
            raise
        self._interrupted = False
        return item
