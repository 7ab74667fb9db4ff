"""What it takes to get on with `dd`: names that its parser reads, and room for its recursion."""

import re
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from ocflogic.logic.bits import bit_count
from ocflogic.logic.names import split_name
from ocflogic.logic.variable import Variable

_RESERVED = ("ite", "True", "False", "TRUE", "FALSE")
_FOREIGN = re.compile(r"[^A-Za-z0-9_]")


def bit_names(variable: Variable) -> list[str]:
    """The names of a variable's bits, the highest first.

    `dd` allows ASCII letters, digits, `_` and `'` in a name. What follows a `'` tells the cases
    apart: a digit numbers a bit, `_` starts an index, `x` a character's code, and `n` a name that
    could not stand first.
    """
    family, indices = split_name(variable.name) or (variable.name, [])
    parts = (_FOREIGN.sub(lambda c: f"'x{ord(c[0]):x}'", part) for part in (family, *indices))
    name = "'_".join(parts)
    if name in _RESERVED or name[0] in "'0123456789":
        name = f"_'n{name}"
    if variable.is_boolean:
        return [name]
    return [f"{name}'{k}" for k in reversed(range(bit_count(variable)))]


_lock = threading.Lock()
_limits: list[int] = []  # the program's own limit on recursion, then those that calls need now


@contextmanager
def room_to_recurse(depth: int) -> Iterator[None]:
    """Allow so many more nested calls in this block. Python's limit is shared by all threads."""
    with _lock:
        if not _limits:
            _limits.append(sys.getrecursionlimit())
        needed = _limits[0] + depth
        _limits.append(needed)
        sys.setrecursionlimit(max(_limits))
    try:
        yield
    finally:
        with _lock:
            _limits.remove(needed)
            sys.setrecursionlimit(max(_limits))
            if len(_limits) == 1:
                _limits.clear()
