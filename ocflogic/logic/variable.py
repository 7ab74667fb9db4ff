"""A variable and its finite domain."""

import unicodedata
from collections.abc import Iterable, Mapping, Set
from itertools import islice
from typing import Any, TypeAlias

from ocflogic.logic.interning import InternTable
from ocflogic.support import limits
from ocflogic.support.errors import OcfError, TooLarge, unknown
from ocflogic.support.integers import as_integer, within_limit
from ocflogic.text import integer_text, shorten

Value: TypeAlias = bool | int | str
Domain: TypeAlias = type[bool] | Iterable[Value]

_BOOLEAN = (False, True)
_BOOLEAN_INDEX = {"false": 0, "true": 1}


def canonical(word: str) -> str:
    """One spelling for text that differs only in how its accents are encoded."""
    return unicodedata.normalize("NFC", word)


def value_text(value: Value) -> str:
    """A value as formulas spell it, before any quoting."""
    if isinstance(value, bool):
        return "true" if value else "false"
    return value if isinstance(value, str) else integer_text(value)


class Variable:
    """A name with a domain. Equal variables are one object."""

    __slots__ = ("__weakref__", "_index", "is_boolean", "name", "values")
    name: str
    values: tuple[Value, ...]
    is_boolean: bool
    _index: dict[str, int]

    def __new__(cls, name: str, domain: Domain = bool) -> "Variable":
        if not isinstance(name, str) or not name:
            raise OcfError(f"a variable's name must be text, not {shorten(repr(name))}")
        values = _BOOLEAN if domain is bool else _checked_domain(name, domain)
        is_boolean = values is _BOOLEAN
        index = _BOOLEAN_INDEX if is_boolean else _index_by_text(name, values)
        self = object.__new__(cls)
        self.name, self.values, self.is_boolean, self._index = name, values, is_boolean, index
        return _variables.intern((name, is_boolean, values), self)

    @property
    def domain(self) -> Domain:
        """The domain as `Signature` takes it."""
        return bool if self.is_boolean else self.values

    def index(self, value: Value) -> int:
        """The position of a value, or of its spelling, in the domain."""
        text = canonical(value_text(_checked_value(self.name, value)))
        if text not in self._index:
            what = f"'{shorten(self.name)}' has no value"
            raise OcfError(unknown(what, text, self._index))
        return self._index[text]

    def __reduce__(self) -> tuple[Any, ...]:
        return Variable, (self.name, self.domain)

    def __repr__(self) -> str:
        return f"Variable({self.name!r})"


_variables = InternTable[Variable]()


def _checked_domain(name: str, domain: object) -> tuple[Value, ...]:
    name = shorten(name)
    single = isinstance(domain, str | bytes | Mapping | type) or getattr(domain, "ndim", 1) == 0
    if single or not isinstance(domain, Iterable):
        raise OcfError(f"the domain of '{name}' must be bool or a list of values")
    values = [_checked_value(name, value) for value in islice(domain, limits.DOMAIN_SIZE + 1)]
    if not values:
        raise OcfError(f"the domain of '{name}' is empty")
    if len(values) > limits.DOMAIN_SIZE:
        raise TooLarge(f"'{name}' has more than {limits.DOMAIN_SIZE:,} values, which is the limit")
    if any(isinstance(value, bool) for value in values):
        if sorted(map(repr, values)) != ["False", "True"]:
            raise OcfError(f"True and False make up a domain of their own; declare '{name}' bool")
        return _BOOLEAN
    if isinstance(domain, Set):  # whose order would differ from run to run
        values.sort(key=lambda value: (isinstance(value, str), value))
    return tuple(values)


def _checked_value(name: str, value: object) -> Value:
    if type(value).__name__ == "bool":  # Python's or numpy's
        return bool(value)
    if isinstance(value, str):
        return str(value)
    if (number := as_integer(value)) is not None:
        return within_limit(number)
    raise OcfError(f"a value of '{name}' must be text or an integer, not {shorten(repr(value))}")


def _index_by_text(name: str, values: tuple[Value, ...]) -> dict[str, int]:
    index: dict[str, int] = {}
    for position, value in enumerate(values):
        text = canonical(value_text(value))
        if index.setdefault(text, position) != position:
            raise OcfError(f"the domain of '{shorten(name)}' lists '{shorten(text)}' twice")
    return index
