"""The variables that worlds assign values to."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from ocflogic.logic.variable import Domain, Value, Variable, canonical
from ocflogic.support import limits
from ocflogic.support.errors import OcfError, TooLarge, unknown
from ocflogic.text import shorten


def world_count(variables: Iterable[Variable]) -> int:
    """How many ways there are to give each variable a value."""
    sizes = Counter(len(variable.values) for variable in variables)
    return math.prod(size**times for size, times in sizes.items())


class Signature(Mapping[str, tuple[Value, ...]]):
    """An ordered set of variables, which maps each name to its values.

    Give a mapping from names to `bool` or a list of values, or a list of Boolean variables' names.
    """

    variables: tuple[Variable, ...]

    def __init__(self, variables: Mapping[str, Domain] | Iterable[str | Variable] = ()) -> None:
        declared: Iterable[Variable]
        if isinstance(variables, Signature):
            declared = variables.variables
        elif isinstance(variables, Mapping):
            declared = (Variable(name, domain) for name, domain in variables.items())
        elif isinstance(variables, Iterable) and not isinstance(variables, str):
            if isinstance(variables, set | frozenset):  # whose order would differ from run to run
                variables = sorted(variables, key=str)
            declared = (v if isinstance(v, Variable) else Variable(v) for v in variables)
        else:
            raise OcfError('a signature is a mapping such as {"bird": bool, "size": [1, 2, 3]}')
        self.by_name: dict[str, Variable] = {}
        for variable in declared:
            declare(self.by_name, variable)
        self.variables = tuple(self.by_name.values())
        self._members = frozenset(self.variables)
        self.size = world_count(self.variables)

    def variable(self, name: str) -> Variable:
        """The variable of this name."""
        return declared_variable(self.by_name, name)

    def choose(self, names: str | Iterable[str]) -> tuple[Variable, ...]:
        """The variables of one name or several, without repeats."""
        if isinstance(names, str) or not isinstance(names, Iterable):
            names = [names]
        return tuple(dict.fromkeys(map(self.variable, names)))

    def check(self, variables: Iterable[Variable]) -> None:
        """Refuse variables that belong to another signature."""
        for variable in variables:
            if variable not in self._members:
                name = shorten(self.variable(variable.name).name)
                raise OcfError(f"'{name}' was declared with other values than in this signature")

    def union(self, other: "Signature") -> "Signature":
        """The variables of both, which must agree on the ones that they share."""
        new = [variable for variable in other.variables if variable not in self._members]
        self.check(variable for variable in new if variable.name in self)
        joined = Signature()  # cheaper than declaring all again
        joined.by_name = self.by_name.copy()
        for variable in new:
            declare(joined.by_name, variable)
        joined.variables, joined._members = self.variables + tuple(new), self._members.union(new)
        joined.size = self.size * world_count(new)
        return joined

    def __getitem__(self, name: str) -> tuple[Value, ...]:
        if not isinstance(name, str):
            raise KeyError(name)
        return self.by_name[canonical(name)].values

    def __iter__(self) -> Iterator[str]:
        return (variable.name for variable in self.variables)

    def __len__(self) -> int:
        return len(self.variables)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Signature) and self._members == other._members

    def __hash__(self) -> int:
        return hash(self._members)

    def __reduce__(self) -> tuple[Any, ...]:
        return Signature, (self.variables,)

    def __repr__(self) -> str:
        shown = [
            f"{v.name!r}: {'bool' if v.is_boolean else shorten(repr(list(v.values[:40])))}"
            for v in self.variables[:12]
        ]
        more = [f"... {len(self) - 12} more"] if len(self) > 12 else []
        return f"Signature({{{', '.join(shown + more)}}})"


def as_signature(variables: Mapping[str, Domain] | Iterable[str]) -> Signature:
    """Accept whatever `Signature` does in the place of one."""
    return variables if isinstance(variables, Signature) else Signature(variables)


def declare(by_name: dict[str, Variable], variable: Variable) -> None:
    """Add a variable under a name that is still free."""
    key = canonical(variable.name)
    if key in by_name:
        raise OcfError(f"'{shorten(key)}' is declared twice")
    if len(by_name) >= limits.VARIABLES:
        raise TooLarge(f"there are more than {limits.VARIABLES:,} variables, which is the limit")
    by_name[key] = variable


def declared_variable(by_name: Mapping[str, Variable], name: object) -> Variable:
    """Look a variable up, or name the nearest one."""
    if not isinstance(name, str):
        raise OcfError(f"expected a variable's name, not a value of type {type(name).__name__}")
    variable = by_name.get(name) or by_name.get(canonical(name))
    if variable is None:
        if name in ("True", "False", "TRUE", "FALSE"):
            raise OcfError(f"undeclared name '{name}'; the constant is written '{name.lower()}'")
        raise OcfError(unknown("undeclared name", name, by_name))
    return variable
