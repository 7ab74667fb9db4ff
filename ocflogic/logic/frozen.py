"""Objects that cannot be changed once they are made."""

from collections.abc import Callable
from typing import TYPE_CHECKING

# How an object's own constructor, or a cache inside it, gets past `Frozen`.
assign = object.__setattr__


def setters(frozen: type, *slots: str) -> list[Callable[[object, object], None]]:
    """Functions that do as `assign` does for one slot each, several times faster."""
    return [vars(frozen)[slot].__set__ for slot in slots]


class Frozen:
    """Refuses assignment to its attributes. Interned objects are shared by all their users."""

    __slots__ = ()

    if not TYPE_CHECKING:  # or the type checker would allow any attribute's name

        def __setattr__(self, name, value):
            raise AttributeError(f"a {type(self).__name__} cannot be changed; make a new one")

        def __delattr__(self, name):
            self.__setattr__(name, None)
