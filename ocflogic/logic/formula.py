"""Interned propositional formulas over finite domains, and walks over them.

Formulas of the same structure are one object, so comparing and hashing take constant time and
shared parts are visited once. No walk recurses.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from enum import Enum
from functools import cache
from typing import TYPE_CHECKING, Any, NoReturn, Protocol, TypeVar

from ocflogic.logic.interning import InternTable
from ocflogic.logic.variable import Value, Variable
from ocflogic.support.errors import OcfError

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

T = TypeVar("T")

# Longer conjunctions stay nested, or joining n terms one at a time would take n² steps.
_FLATTENED = 32


class Kind(Enum):
    """The connective at the top of a formula."""

    ATOM, NOT, AND, OR, IMPLIES, IFF, RELATION = range(7)
    __hash__ = object.__hash__  # Enum's own is written in Python


ATOM, NOT, AND, OR, IMPLIES, IFF, RELATION = Kind


class Formula:
    """An immutable formula. Build one with `parse`, or from others with `&`, `|` and `~`.

    An atom says that `variable` has one of the values at the positions `indices`.
    """

    __slots__ = ("__weakref__", "_survey", "args", "indices", "kind", "variable")
    kind: Kind
    args: tuple["Formula", ...]
    variable: Variable
    indices: frozenset[int]
    _survey: tuple[tuple[Variable, ...], int] | None

    def __and__(self, other: "Formula") -> "Formula":
        return conjunction((self, _operand(other)))

    def __or__(self, other: "Formula") -> "Formula":
        return disjunction((self, _operand(other)))

    def __invert__(self) -> "Formula":
        return negation(self)

    def __bool__(self) -> NoReturn:
        raise OcfError("a formula is neither true nor false in Python; join formulas with & | ~")

    def implies(self, other: "Formula") -> "Formula":
        """The material implication from this formula to `other`."""
        return implication(self, _operand(other))

    def iff(self, other: "Formula") -> "Formula":
        """The formula that holds when both agree."""
        return equivalence(self, _operand(other))

    @property
    def variables(self) -> tuple[Variable, ...]:
        """The variables that occur, from left to right."""
        return (self._survey or self._surveyed())[0]

    @property
    def size(self) -> int:
        """How many distinct parts the formula has, itself included."""
        return (self._survey or self._surveyed())[1]

    def _surveyed(self) -> tuple[tuple[Variable, ...], int]:
        nodes = subformulas([self])
        leaves = (node._survey[0] for node in nodes if not node.args and node._survey)
        variables = {variable: None for scope in leaves for variable in scope}
        self._survey = tuple(variables), len(nodes)
        return self._survey

    def holds(self, world: Mapping[str, Value]) -> bool:
        """Whether a world, given as a mapping from names to values, satisfies the formula."""
        for variable in self.variables:
            if not isinstance(world, Mapping) or variable.name not in world:
                raise OcfError(f"the world gives no value to '{variable.name}'")
        return Truth({v: v.index(world[v.name]) for v in self.variables})(self)

    def to_sympy(self) -> Any:
        """The sympy expression: a `Symbol` for a Boolean variable, `Eq` for any other value."""
        from ocflogic.syntax.sympy_bridge import to_sympy

        return to_sympy(self)

    def to_bdd(self, manager: Any = None) -> Any:
        """The `dd` BDD, in `manager` or else in one manager that all such calls share."""
        from ocflogic.solvers.diagrams import to_bdd

        return to_bdd(self, manager)

    def __str__(self) -> str:
        from ocflogic.syntax.printing import formula_text

        return formula_text(self)

    def __repr__(self) -> str:
        from ocflogic.syntax.printing import preview

        return f"Formula({preview(self)!r})"

    def _repr_html_(self) -> str:
        from ocflogic.syntax.printing import formula_html

        return formula_html(self)

    def __reduce__(self) -> tuple[Any, ...]:
        nodes = subformulas([self])
        position = {node: index for index, node in enumerate(nodes)}
        gates = [
            (node.variable, node.indices)
            if node.kind is ATOM
            else (node.variables, node.allowed)
            if isinstance(node, Relation)
            else (node.kind, [position[arg] for arg in node.args])
            for node in nodes
        ]
        return _from_gates, (gates,)


class Relation(Formula):
    """A formula given by its truth table: an array with one axis for each variable.

    Solvers that work on arrays take it as it is. All others use `spelled_out`.
    """

    __slots__ = ("_spelled_out", "allowed")

    def __init__(self, variables: Sequence[Variable], allowed: "NDArray[np.bool_]") -> None:
        self.kind, self.args, self._survey = RELATION, (), (tuple(variables), allowed.size)
        self.allowed = allowed
        self._spelled_out: Formula | None = None

    @property
    def spelled_out(self) -> Formula:
        """The same in atoms and connectives, branching on one variable after the other."""
        variables = self.variables

        @cache
        def branching(cells: bytes, depth: int) -> Formula:
            if 0 not in cells or 1 not in cells:
                return TRUE if cells[0] else FALSE
            width = len(cells) // len(variables[depth].values)
            cases: dict[bytes, list[int]] = {}
            for index, start in enumerate(range(0, len(cells), width)):
                cases.setdefault(cells[start : start + width], []).append(index)
            return disjunction(
                atom(variables[depth], values) & branching(rest, depth + 1)
                for rest, values in cases.items()
            )

        if self._spelled_out is None:
            self._spelled_out = branching(self.allowed.tobytes(), 0)
        return self._spelled_out


_intern = InternTable[Formula]().intern


def _node(kind: Kind, args: tuple[Formula, ...]) -> Formula:
    node = object.__new__(Formula)
    node.kind, node.args, node._survey = kind, args, None
    return _intern((kind, args), node)


TRUE = _node(AND, ())
FALSE = _node(OR, ())
_WHEN_TRUE = frozenset({1})


def atom(variable: Variable, indices: Iterable[int] = _WHEN_TRUE) -> Formula:
    """`variable` has a value at one of these positions; by default, a Boolean variable is true."""
    chosen = frozenset(indices)
    if not chosen or len(chosen) == len(variable.values):
        return TRUE if chosen else FALSE
    if variable.is_boolean and 0 in chosen:
        return negation(atom(variable))
    node = object.__new__(Formula)
    node.kind, node.args, node._survey = ATOM, (), ((variable,), 1)
    node.variable, node.indices = variable, chosen
    return _intern((variable, chosen), node)


def assignment(indices: Iterable[tuple[Variable, int]]) -> Formula:
    """Each variable has the value at its position."""
    return conjunction([atom(variable, (index,)) for variable, index in indices])


def negation(formula: Formula) -> Formula:
    """Not `formula`."""
    if formula.kind is NOT:
        return formula.args[0]
    if formula is TRUE or formula is FALSE:
        return FALSE if formula is TRUE else TRUE
    return _node(NOT, (formula,))


def conjunction(parts: Iterable[Formula]) -> Formula:
    """All of `parts`."""
    return _junction(AND, parts, FALSE)


def disjunction(parts: Iterable[Formula]) -> Formula:
    """Any of `parts`."""
    return _junction(OR, parts, TRUE)


def _junction(kind: Kind, parts: Iterable[Formula], absorbing: Formula) -> Formula:
    args: dict[Formula, None] = {}
    for part in parts:
        if part.kind is kind and len(part.args) < _FLATTENED:
            for arg in part.args:
                args[arg] = None
        else:
            args[part] = None
    if absorbing in args:
        return absorbing
    return next(iter(args)) if len(args) == 1 else _node(kind, tuple(args))


def implication(antecedent: Formula, consequent: Formula) -> Formula:
    """Not `antecedent`, or `consequent`."""
    if antecedent in (TRUE, FALSE) or consequent in (TRUE, FALSE):
        return disjunction((negation(antecedent), consequent))
    return _node(IMPLIES, (antecedent, consequent))


def equivalence(left: Formula, right: Formula) -> Formula:
    """Both or neither."""
    for one, other in ((left, right), (right, left)):
        if one in (TRUE, FALSE):
            return other if one is TRUE else negation(other)
    return _node(IFF, (left, right))


def _operand(value: object) -> Formula:
    if not isinstance(value, Formula):
        raise OcfError(f"only formulas can be joined, not a value of type {type(value).__name__}")
    return value


def _from_gates(gates: list[tuple[Any, Any]]) -> Formula:
    nodes: list[Formula] = []
    for head, rest in gates:
        if isinstance(head, Kind):
            nodes.append(_node(head, tuple(nodes[i] for i in rest)))
        else:
            nodes.append(atom(head, rest) if isinstance(head, Variable) else Relation(head, rest))
    return nodes[-1]


def subformulas(roots: Iterable[Formula], known: Mapping[Formula, object] = {}) -> list[Formula]:
    """Every part of `roots` once, each after its own parts, without entering `known` ones."""
    done: dict[Formula, None] = {}
    stack = [(TRUE, iter(roots))]
    while stack:
        for part in stack[-1][1]:
            if part not in known and part not in done:
                if part.args:
                    stack.append((part, iter(part.args)))
                    break
                done[part] = None
        else:
            node, _ = stack.pop()
            if stack:
                done[node] = None
    return list(done)


def fold(formula: Formula, combine: Callable[[Formula, list[T]], T], memo: dict[Formula, T]) -> T:
    """Compute a value from the bottom up; `combine` gets a node and the values of its parts."""
    if formula not in memo:
        for node in subformulas([formula], memo):
            memo[node] = combine(node, [memo[arg] for arg in node.args])
    return memo[formula]


class Algebra(Protocol[T]):
    """What gives formulas a meaning: truth values, arrays, BDDs or a solver's literals."""

    def atom(self, variable: Variable, indices: frozenset[int], /) -> T: ...
    def negate(self, value: T, /) -> T: ...
    def conjoin(self, values: Sequence[T], /) -> T: ...


def interpret(formula: Formula, algebra: Algebra[T], memo: dict[Formula, T]) -> T:
    """The meaning of a formula. The other connectives are reduced to "and" and "not" here."""
    negate, conjoin = algebra.negate, algebra.conjoin

    def combine(node: Formula, parts: list[T]) -> T:
        kind = node.kind
        if kind is AND:
            return conjoin(parts)
        if kind is NOT:
            return negate(parts[0])
        if kind is OR:
            return negate(conjoin([negate(part) for part in parts]))
        if kind is ATOM:
            return algebra.atom(node.variable, node.indices)
        if isinstance(node, Relation):
            return interpret(node.spelled_out, algebra, memo)
        left, right = parts
        forward = negate(conjoin([left, negate(right)]))
        if kind is IMPLIES:
            return forward
        return conjoin([forward, negate(conjoin([right, negate(left)]))])

    return fold(formula, combine, memo)


class Truth:
    """Truth in one world, which gives the position of each variable's value."""

    def __init__(self, world: Mapping[Variable, int]) -> None:
        self._world = world
        self._memo: dict[Formula, bool] = {}

    def __call__(self, formula: Formula) -> bool:
        return interpret(formula, self, self._memo)

    def atom(self, variable: Variable, indices: frozenset[int]) -> bool:
        return self._world[variable] in indices

    def negate(self, value: bool) -> bool:
        return not value

    def conjoin(self, values: Sequence[bool]) -> bool:
        return all(values)


def conjuncts(formula: Formula) -> list[Formula]:
    """Formulas whose conjunction is `formula`, split as far as its structure allows."""
    found: dict[Formula, None] = {}
    seen: set[Formula] = set()
    stack = [formula]
    while stack:
        node = stack.pop()
        if node in seen:
            continue
        seen.add(node)
        if node.kind is AND:
            stack.extend(reversed(node.args))
        elif node.kind is NOT and node.args[0].kind is OR:
            stack.extend(map(negation, reversed(node.args[0].args)))
        elif node.kind is NOT and node.args[0].kind is IMPLIES:
            antecedent, consequent = node.args[0].args
            stack += [negation(consequent), antecedent]
        else:
            found[node] = None
    return list(found)


def as_literal(formula: Formula) -> tuple[Variable, frozenset[int]] | None:
    """For an atom or its negation, the variable and the positions of the values allowed."""
    if formula.kind is ATOM:
        return formula.variable, formula.indices
    if formula.kind is NOT and (inner := formula.args[0]).kind is ATOM:
        return inner.variable, frozenset(range(len(inner.variable.values))) - inner.indices
    return None
