"""The variables that worlds assign values to, and the sorts that index them."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import filterfalse, product
from types import MappingProxyType
from typing import Any, TypeAlias

from ocflogic.logic.formula import Formula, atom, conjunction
from ocflogic.logic.frozen import Frozen, assign
from ocflogic.logic.names import index_word, indexed_name, split_name
from ocflogic.logic.terms import Term
from ocflogic.logic.undeclared import undeclared
from ocflogic.logic.variable import (
    Domain,
    Value,
    ValueSet,
    Variable,
    canonical,
    checked_value,
    value_set,
)
from ocflogic.logic.variable import Sorts as Sorts
from ocflogic.support import limits
from ocflogic.support.errors import OcfError, TooLarge, unknown
from ocflogic.text import shorten

_MOST_LITERALS = 50_000

# A family of variables: its name, then the sort of each index, by name or as its values.
Family: TypeAlias = tuple[Iterable[Value], ...]
Declarations: TypeAlias = (
    Mapping[str, Domain]
    | Mapping[Family, Domain]
    | Mapping[str | Family, Domain]
    | Iterable[str | Family | Variable]
)
NO_SORTS: Sorts = MappingProxyType({})


def world_count(variables: Iterable[Variable]) -> int:
    """How many ways there are to give each variable a value."""
    sizes = Counter(len(variable.values) for variable in variables)
    return math.prod(size**times for size, times in sizes.items())


class Signature(Frozen, Mapping[str, tuple[Value, ...]]):
    """An ordered set of variables, which maps each name to its values. It cannot be changed.

    Args:
        variables: A mapping from names to domains, or a list of Boolean variables' names. A domain
            is `bool`, a list of values, or the name of a sort. In the place of a name, a tuple such
            as `("likes", "animal", "animal")` declares one variable for each choice of indices.
        sorts: Named lists of values, for indices, domains and quantifiers.

    Attributes:
        variables: The variables in their order.
        sorts: The values of each sort. They play no part in comparing signatures.
        size: The number of worlds.

    Raises:
        OcfError: A name is declared twice, or a domain is not valid.
        TooLarge: There are too many variables or values.

    Examples:
        >>> zoo = Signature(
        ...     {("flies", "animal"): bool, "oldest": "animal", "age": range(30)},
        ...     sorts={"animal": ["tweety", "opus"]},
        ... )
        >>> list(zoo), zoo["oldest"], zoo.size
        (['flies(tweety)', 'flies(opus)', 'oldest', 'age'], ('tweety', 'opus'), 240)
    """

    __slots__ = ("_literals", "_members", "by_name", "size", "sorts", "variables")
    variables: tuple[Variable, ...]
    by_name: "MappingProxyType[str, Variable]"
    sorts: Sorts
    size: int
    _members: frozenset[Variable]
    _literals: dict[tuple[object, ...], Formula]

    def __init__(
        self, variables: Declarations = (), sorts: Mapping[str, Iterable[Value]] | None = None
    ) -> None:
        if not isinstance(sorts, Mapping | None):
            raise OcfError('sorts are a mapping such as {"animal": ["tweety", "opus"]}')
        named = {_sort_name(n): value_set(n, values).values for n, values in (sorts or {}).items()}
        if isinstance(variables, Signature):
            named = _joined_sorts(variables.sorts, named)
        by_name: dict[str, Variable] = {}
        for variable in _declared(variables, named):
            declare(by_name, variable)
        members = frozenset(by_name.values())
        self._fill(by_name, members, world_count(members), named)

    def _fill(
        self, by_name: dict[str, Variable], members: frozenset[Variable], size: int, sorts: Sorts
    ) -> None:
        assign(self, "by_name", MappingProxyType(by_name))
        assign(self, "variables", tuple(by_name.values()))
        assign(self, "_members", members)
        assign(self, "_literals", {})
        assign(self, "size", size)
        assign(self, "sorts", MappingProxyType(sorts))

    def variable(self, name: str, *indices: Value) -> Variable:
        """The variable of this name, or the one of this family that has these indices.

        Raises:
            OcfError: There is none. The message says which name or index is at fault.

        Examples:
            >>> Signature({("at", range(3)): ["hall", "den"]}).variable("at", 2).values
            ('hall', 'den')
        """
        if indices and isinstance(name, str):
            name = indexed_name(name, [checked_value(name, index) for index in indices])
        return declared_variable(self.by_name, name, self.sorts)

    def assignment(self, values: Mapping[str, Value]) -> Formula:
        """The formula that says that some variables have these values.

        Raises:
            OcfError: A name or a value is not declared.

        Examples:
            >>> print(Signature({"wet": bool, "n": [1, 2]}).assignment({"wet": False, "n": 2}))
            not wet and n = 2
        """
        # Evidence names the same values again and again. The type tells True from 1.
        known, given = self._literals, values.values()
        with suppress(TypeError):  # what cannot be hashed gets its error below
            keys = list(zip(values, given, map(type, given), strict=True))
            if len(known) > _MOST_LITERALS:
                known = {}
                assign(self, "_literals", known)
            for key in filterfalse(known.__contains__, keys):
                known[key] = self._literal(key[0], key[1])
            return conjunction(map(known.__getitem__, keys))
        return conjunction(map(self._literal, values, given))

    def _literal(self, name: str, value: Value) -> Formula:
        variable = declared_variable(self.by_name, name, self.sorts)
        return atom(variable, (variable.index(value),))

    def atom(self, name: str, *indices: Value) -> Formula:
        """The formula that says that a Boolean variable is true.

        Raises:
            OcfError: There is no such variable, or it is not Boolean.

        Examples:
            >>> pets = ["tom", "jerry"]
            >>> signature = Signature([("likes", tuple(pets), tuple(pets))])
            >>> ~signature.atom("likes", "tom", "jerry")
            Formula('not likes(tom, jerry)')
        """
        variable = self.variable(name, *indices)
        if not variable.is_boolean:
            raise OcfError(f"'{shorten(variable.name)}' is not Boolean; compare its term()")
        return atom(variable)

    def term(self, name: str, *indices: Value) -> Term:
        """A variable as a term, to compare or to calculate with.

        Raises:
            OcfError: There is no such variable, or it is Boolean.

        Examples:
            >>> signature = Signature({("queen", range(8)): range(8)})
            >>> signature.term("queen", 0) + 1 != signature.term("queen", 1)
            Formula('queen(0) + 1 != queen(1)')
        """
        variable = self.variable(name, *indices)
        if variable.is_boolean:
            raise OcfError(f"'{shorten(variable.name)}' is Boolean; use its atom()")
        return Term(variable)

    def choose(self, names: str | Iterable[str]) -> tuple[Variable, ...]:
        """The variables of one name or several, without repeats. A family's name gives all of it.

        Raises:
            OcfError: A name is not declared.

        Examples:
            >>> Signature(["lit", ("on", range(2))]).choose("on")
            (Variable('on(0)'), Variable('on(1)'))
        """
        if isinstance(names, str) or not isinstance(names, Iterable):
            names = [names]
        chosen: dict[Variable, None] = {}
        for name in names:
            family = isinstance(name, str) and name not in self and members_of(name, self.by_name)
            chosen.update(dict.fromkeys(family or [self.variable(name)]))
        return tuple(chosen)

    def check(self, variables: Iterable[Variable]) -> None:
        """Refuse variables that belong to another signature.

        Raises:
            OcfError: A variable's name is not declared, or has other values here.

        Examples:
            >>> Signature({"n": [1, 2]}).check(Signature({"n": [1, 3]}).variables)
            Traceback (most recent call last):
            ocflogic.support.errors.OcfError: 'n' was declared with other values ...
        """
        for variable in variables:
            if variable not in self._members:
                name = shorten(self.variable(variable.name).name)
                raise OcfError(f"'{name}' was declared with other values than in this signature")

    def union(self, other: "Signature") -> "Signature":
        """The variables and sorts of both signatures.

        Raises:
            OcfError: They give a variable or a sort different values.

        Examples:
            >>> list(Signature(["a", "b"]).union(Signature(["c", "a"])))
            ['a', 'b', 'c']
        """
        new = [variable for variable in other.variables if variable not in self._members]
        self.check(variable for variable in new if variable.name in self)
        by_name = self.by_name.copy()
        for variable in new:
            declare(by_name, variable)
        joined = object.__new__(Signature)  # cheaper than declaring all again
        sorts = _joined_sorts(self.sorts, other.sorts)
        joined._fill(by_name, self._members.union(new), self.size * world_count(new), sorts)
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
        return Signature, (self.variables, dict(self.sorts))

    def __repr__(self) -> str:
        shown = [
            f"{v.name!r}: {'bool' if v.is_boolean else shorten(repr(list(v.values[:40])))}"
            for v in self.variables[:12]
        ]
        more = [f"... {len(self) - 12} more"] if len(self) > 12 else []
        return f"Signature({{{', '.join(shown + more)}}})"


def as_signature(variables: Declarations) -> Signature:
    """Accept whatever `Signature` does in the place of one."""
    return variables if isinstance(variables, Signature) else Signature(variables)


def declare(by_name: dict[str, Variable], variable: Variable) -> None:
    """Add a variable under a name that is still free."""
    key = canonical(variable.name)
    if key in by_name:
        raise OcfError(f"'{shorten(key)}' is declared twice")
    by_name[key] = variable
    if len(by_name) > limits.VARIABLES:
        check_variable_count(len(by_name))


def check_variable_count(count: int) -> None:
    """Refuse to have so many variables."""
    if count > limits.VARIABLES:
        raise TooLarge(f"there are more than {limits.VARIABLES:,} variables, which is the limit")


def family_names(family: str, sorts: Sequence[Sequence[Value]]) -> Iterator[str]:
    """The name of a family's variable for each choice of indices."""
    check_variable_count(math.prod(map(len, sorts)))
    words = product(*(map(index_word, sort) for sort in sorts))
    return (f"{family}({', '.join(indices)})" for indices in words)


def members_of(family: str, by_name: Mapping[str, Variable]) -> list[Variable]:
    """The indexed variables of one family."""
    start = canonical(family) + "("
    return [v for name, v in by_name.items() if name.startswith(start) and split_name(name)]


def declared_variable(
    by_name: Mapping[str, Variable], name: object, sorts: Sorts = NO_SORTS
) -> Variable:
    """Look a variable up, or say what is wrong with its name."""
    if not isinstance(name, str):
        raise OcfError(f"expected a variable's name, not a value of type {type(name).__name__}")
    variable = by_name.get(name) or by_name.get(canonical(name))
    if variable is None:
        raise OcfError(undeclared(name, by_name, sorts)[0])
    return variable


def _declared(variables: Declarations, sorts: Sorts) -> Iterator[Variable]:
    if isinstance(variables, Signature):
        yield from variables.variables
        return
    if isinstance(variables, str) or not isinstance(variables, Iterable):
        raise OcfError('a signature is a mapping such as {"bird": bool, "size": [1, 2, 3]}')
    if isinstance(variables, set | frozenset):  # whose order would differ from run to run
        variables = sorted(variables, key=str)
    items: Iterable[tuple[Any, Any]] = (
        variables.items() if isinstance(variables, Mapping) else ((v, bool) for v in variables)
    )
    # Many variables are often given one long list, which is checked once.
    last: tuple[object, ValueSet] = bool, value_set("", bool)
    for key, domain in items:
        if isinstance(key, Variable):
            yield key
            continue
        indexed = isinstance(key, tuple) and len(key) > 1 and isinstance(key[0], str)
        name = key[0] if indexed else key
        if domain is not last[0]:
            last = domain, _values(str(name), domain, sorts)
        if indexed:
            names = family_names(name, [_values(name, sort, sorts).values for sort in key[1:]])
            yield from (Variable(member, last[1]) for member in names)
        else:
            yield Variable(name, last[1])


def _values(name: str, domain: Domain, sorts: Sorts) -> ValueSet:
    if isinstance(domain, str):
        if canonical(domain) not in sorts:
            what = f"'{shorten(name)}' needs bool, a list of values or a sort, and there is no sort"
            raise OcfError(unknown(what, domain, sorts))
        domain = sorts[canonical(domain)]
    return value_set(name, domain)


def _sort_name(name: object) -> str:
    if not isinstance(name, str) or not name:
        raise OcfError(f"a sort's name must be text, not {shorten(repr(name))}")
    return canonical(name)


def _joined_sorts(one: Sorts, other: Sorts) -> dict[str, tuple[Value, ...]]:
    for name, values in other.items():
        if one.get(name, values) != values:
            raise OcfError(f"the sort '{shorten(name)}' was declared with other values before")
    return {**one, **other}
