"""Tables that make equal things one object, for as long as anyone uses it."""

import weakref
from collections.abc import Hashable
from types import MethodType
from typing import Generic, TypeVar

T = TypeVar("T")


class InternTable(Generic[T]):
    """Like `WeakValueDictionary`, but an entry goes without running any Python code.

    That is faster, and Python would swallow a Ctrl-C that arrived in such code.
    """

    def __init__(self) -> None:
        self._references: dict[Hashable, weakref.ref[T]] = {}
        self._remove = self._references.pop

    def get(self, key: Hashable) -> T | None:
        """The object that has this key, if there is one."""
        reference = self._references.get(key)
        return None if reference is None else reference()

    def intern(self, key: Hashable, new: T) -> T:
        """The object that has this key: an earlier one if there is one, or else `new`."""
        reference = self._references.get(key)
        if reference is None or (known := reference()) is None:
            ours = weakref.ref(new, MethodType(self._remove, key))
            # Another thread may have been quicker.
            if (known := self._references.setdefault(key, ours)()) is None:
                self._references[key] = ours
                return new
            del ours  # before `new` goes, or its callback would remove the other's entry
        return known
