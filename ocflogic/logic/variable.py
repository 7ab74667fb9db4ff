"""A variable and its finite domain."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence, Set
from itertools import islice
from typing import Any, TypeAlias, cast

from ocflogic.logic.frozen import Frozen, setters
from ocflogic.logic.interning import InternTable
from ocflogic.support import limits
from ocflogic.support.errors import OcfError, TooLarge, unknown
from ocflogic.support.integers import as_integer, within_limit
from ocflogic.text import integer_text, shorten

Value: TypeAlias = bool | int | str
Domain: TypeAlias = type[bool] | Iterable[Value]
Sorts: TypeAlias = Mapping[str, tuple[Value, ...]]

_BOOLEAN = (False, True)


def canonical(word: str) -> str:
    """One spelling for text that differs only in how its accents are encoded."""
    return unicodedata.normalize("NFC", word)


def value_text(value: Value) -> str:
    """A value as formulas spell it, before any quoting."""
    if isinstance(value, bool):
        return "true" if value else "false"
    return value if isinstance(value, str) else integer_text(value)


class ValueSet:
    """The values of a domain. Variables with equal domains share one, however large it is."""

    __slots__ = ("__weakref__", "_positions", "are_integers", "listed", "values")

    def __init__(self, values: tuple[Value, ...]) -> None:
        self.values = values
        self.are_integers = all(type(value) is int for value in values)
        self.listed: Sequence[Value] = values  # as a range, if they form one
        if self.are_integers:
            run = range(int(values[0]), int(values[0]) + len(values))
            self.listed = run if tuple(run) == values else values
        self._positions: dict[str, int] | None = None

    @property
    def positions(self) -> Mapping[str, int]:
        """The position of each value, by its canonical spelling."""
        if self._positions is None:
            self._positions = {canonical(value_text(v)): i for i, v in enumerate(self.values)}
        return self._positions


_BOOLEANS = ValueSet(_BOOLEAN)
_value_sets = InternTable[ValueSet]()


def value_set(name: str, domain: "Domain | ValueSet") -> ValueSet:
    """Check a domain, whose errors blame `name`."""
    if isinstance(domain, ValueSet):
        return domain
    if domain is bool:
        return _BOOLEANS
    if isinstance(domain, range) and (known := _value_sets.get(domain)):
        return known
    # Exact types, since True and 1.0 are equal to 1.
    is_plain = type(domain) in (list, tuple) and {int, str}.issuperset(map(type, domain))
    if is_plain and (known := _value_sets.get(tuple(domain))):
        return known
    values = _checked_domain(name, domain)
    if values is _BOOLEAN:
        return _BOOLEANS
    new = ValueSet(values)
    if known := _value_sets.get(new.listed):
        return known
    if not isinstance(new.listed, range) and len(new.positions) < len(values):
        ((twice, _),) = Counter(canonical(value_text(value)) for value in values).most_common(1)
        raise OcfError(f"the domain of '{shorten(name)}' lists '{shorten(twice)}' twice")
    return _value_sets.intern(values, _value_sets.intern(new.listed, new))


class Variable(Frozen):
    """A name with a domain. It cannot be changed, and equal variables are one object.

    Examples:
        >>> size = Variable("size", [1, 2, 5])
        >>> size.values, size.index(5), size.is_integer
        ((1, 2, 5), 2, True)
    """

    __slots__ = ("__weakref__", "is_boolean", "name", "value_set", "values")
    name: str
    values: tuple[Value, ...]
    is_boolean: bool
    value_set: ValueSet

    def __new__(cls, name: str, domain: "Domain | ValueSet" = bool) -> "Variable":
        if not isinstance(name, str) or not name:
            raise OcfError(f"a variable's name must be text, not {shorten(repr(name))}")
        values = domain if type(domain) is ValueSet else value_set(name, domain)
        self = object.__new__(cls)
        _set_name(self, name)
        _set_values(self, values.values)
        _set_is_boolean(self, values is _BOOLEANS)
        _set_value_set(self, values)
        return _variables.intern((name, values), self)

    @property
    def domain(self) -> Domain:
        """The domain as `Signature` takes it. Consecutive integers come as a `range`."""
        return bool if self.is_boolean else self.value_set.listed

    @property
    def is_integer(self) -> bool:
        """Whether all values are integers, so that the variable can stand in a term."""
        return self.value_set.are_integers

    @property
    def integers(self) -> Sequence[int]:
        """The values of a variable that `is_integer`."""
        return cast("Sequence[int]", self.value_set.listed)

    def position(self, text: str) -> int | None:
        """The position of the value that is spelled so, if there is one."""
        return self.value_set.positions.get(canonical(text))

    def find(self, value: Value) -> int | None:
        """The position of a value, or of its spelling, if the variable has it."""
        if type(value) is bool and self.is_boolean:
            return int(value)
        if type(value) is int and type(run := self.value_set.listed) is range and value in run:
            return value - run.start
        if type(value) is str and (known := self.value_set.positions.get(value)) is not None:
            return known
        return self.position(value_text(checked_value(self.name, value)))

    def index(self, value: Value) -> int:
        """The same, where a value that the variable lacks is an error."""
        position = self.find(value)
        if position is None:
            what = f"'{shorten(self.name)}' has no value"
            spelled = (known for known in self.values if str(known).lower() == str(value).lower())
            if type(value) is bool and (meant := next(spelled, None)):
                raise OcfError(f"{what} {value}; its values are text, so write {meant!r}")
            text = value_text(checked_value(self.name, value))
            raise OcfError(unknown(what, text, self.value_set.positions))
        return position

    def __reduce__(self) -> tuple[Any, ...]:
        return Variable, (self.name, self.domain)

    def __repr__(self) -> str:
        return f"Variable({self.name!r})"


_variables = InternTable[Variable]()
_set_name, _set_values, _set_is_boolean, _set_value_set = setters(
    Variable, "name", "values", "is_boolean", "value_set"
)


def _checked_domain(name: str, domain: object) -> tuple[Value, ...]:
    name = shorten(name)
    single = isinstance(domain, str | bytes | Mapping | type) or getattr(domain, "ndim", 1) == 0
    if single or not isinstance(domain, Iterable):
        raise OcfError(f"the domain of '{name}' must be bool or a list of values")
    values = [checked_value(name, value) for value in islice(domain, limits.DOMAIN_SIZE + 1)]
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


def checked_value(name: str, value: object) -> Value:
    if type(value).__name__ == "bool":  # Python's or numpy's
        return bool(value)
    if isinstance(value, str):
        return str(value)
    if (number := as_integer(value)) is not None:
        return within_limit(number)
    raise OcfError(f"a value of '{name}' must be text or an integer, not {shorten(repr(value))}")
