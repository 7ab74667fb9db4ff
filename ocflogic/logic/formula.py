"""Interned propositional formulas over finite domains, and walks over them.

Formulas of the same structure are one object, so comparing and hashing take constant time and
shared parts are visited once. No walk recurses.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from enum import Enum, auto
from functools import cache
from typing import TYPE_CHECKING, Any, Final, NoReturn, TypeVar, assert_never, cast

from ocflogic.logic.algebra import Algebra as Algebra
from ocflogic.logic.algebra import differ
from ocflogic.logic.frozen import Frozen, assign, setters
from ocflogic.logic.interning import InternTable
from ocflogic.logic.services import services
from ocflogic.logic.variable import Value, Variable
from ocflogic.support.errors import OcfError

if TYPE_CHECKING:
    import numpy as np
    from dd.autoref import BDD, Function
    from numpy.typing import NDArray
    from sympy.logic.boolalg import Boolean

    from ocflogic.logic.terms import Term

T = TypeVar("T")

# Longer conjunctions stay nested, or joining n terms one at a time would take n² steps.
_FLATTENED = 32


class Kind(Enum):
    """What stands at the top of a formula. The last three are `Defined` formulas."""

    ATOM = auto()
    NOT = auto()
    AND = auto()
    OR = auto()
    IMPLIES = auto()
    IFF = auto()
    XOR = auto()
    RELATION = auto()
    LINEAR = auto()
    SAME = auto()
    __hash__ = object.__hash__  # Enum's own is written in Python


ATOM: Final = Kind.ATOM
NOT: Final = Kind.NOT
AND: Final = Kind.AND
OR: Final = Kind.OR
IMPLIES: Final = Kind.IMPLIES
IFF: Final = Kind.IFF
XOR: Final = Kind.XOR
RELATION: Final = Kind.RELATION
LINEAR: Final = Kind.LINEAR
SAME: Final = Kind.SAME


class Formula(Frozen):
    """A formula, which cannot be changed.

    Get one from `parse` or `Signature.atom`, or by comparing terms, and join formulas with `&`,
    `|`, `^` and `~`. In arithmetic, a formula counts 1 where it holds and 0 elsewhere.

    Attributes:
        kind: What stands at the top.
        args: The formulas directly below the top.
        variable: Of an atom, which says that it has one of the values at the positions `indices`.

    Examples:
        >>> from ocflogic import Signature
        >>> a, b = map(Signature(["a", "b"]).atom, "ab")
        >>> print(a & ~b | (a ^ b))
        a and not b or (a xor b)
        >>> print(2 * a + b <= 2)
        sum(2 * a, b) <= 2
    """

    __slots__ = ("__weakref__", "_survey", "args", "indices", "kind", "variable")
    kind: Kind
    args: tuple["Formula", ...]
    variable: Variable
    indices: frozenset[int]
    _survey: tuple[tuple[Variable, ...], int] | None

    def __and__(self, other: "Formula") -> "Formula":
        return conjunction((self, checked_formula(other)))

    def __or__(self, other: "Formula") -> "Formula":
        return disjunction((self, checked_formula(other)))

    def __xor__(self, other: "Formula") -> "Formula":
        return exclusion(self, checked_formula(other))

    def __invert__(self) -> "Formula":
        return negation(self)

    def __add__(self, other: "Term | Formula | int") -> "Term":
        return services.term(self) + other

    def __radd__(self, other: int) -> "Term":
        return other + services.term(self)

    def __sub__(self, other: "Term | Formula | int") -> "Term":
        return services.term(self) - other

    def __rsub__(self, other: int) -> "Term":
        return other - services.term(self)

    def __mul__(self, factor: int) -> "Term":
        return services.term(self) * factor

    __rmul__ = __mul__

    def __neg__(self) -> "Term":
        return -services.term(self)

    def __bool__(self) -> NoReturn:
        raise OcfError("a formula is neither true nor false in Python; join formulas with & | ~")

    def implies(self, other: "Formula") -> "Formula":
        """The material implication from this formula to `other`.

        Examples:
            >>> from ocflogic import Signature
            >>> a, b = map(Signature(["a", "b"]).atom, "ab")
            >>> a.implies(b)
            Formula('a -> b')
        """
        return implication(self, checked_formula(other))

    def iff(self, other: "Formula") -> "Formula":
        """The formula that holds when this one and `other` agree.

        Examples:
            >>> from ocflogic import Signature
            >>> a, b = map(Signature(["a", "b"]).atom, "ab")
            >>> a.iff(b)
            Formula('a <-> b')
        """
        return equivalence(self, checked_formula(other))

    def entails(self, other: "Formula") -> bool:
        """Whether `other` holds in every world in which this formula does.

        Raises:
            OcfError: The two formulas give one name different values.
            Undecided: A time limit ran out.

        Examples:
            >>> from ocflogic import Signature
            >>> age = Signature({"age": range(121)}).term("age")
            >>> (age > 60).entails(age >= 18), (age >= 18).entails(age > 60)
            (True, False)
        """
        return _is_contradiction(self & ~checked_formula(other))

    def equivalent(self, other: "Formula") -> bool:
        """Whether this formula and `other` hold in the same worlds. `==` compares their structure.

        Raises:
            OcfError: The two formulas give one name different values.
            Undecided: A time limit ran out.

        Examples:
            >>> from ocflogic import Signature
            >>> a, b = map(Signature(["a", "b"]).atom, "ab")
            >>> a.implies(b).equivalent(b | ~a)
            True
        """
        return _is_contradiction(self ^ other)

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
        variables: dict[Variable, None] = {}
        for node in nodes:
            if node.kind is ATOM:
                variables[node.variable] = None
            elif isinstance(node, Defined):
                variables.update(dict.fromkeys(node.scope))
        survey = tuple(variables), len(nodes)
        _set_survey(self, survey)
        return survey

    def holds(self, world: Mapping[str, Value]) -> bool:
        """Whether a world satisfies the formula.

        Args:
            world: A value for each of the formula's variables, by name.

        Raises:
            OcfError: The world lacks a variable, or gives it a value that it cannot have.

        Examples:
            >>> from ocflogic import Formula, parse
            >>> parse("a and n < 2", {"a": bool, "n": [1, 2]}, Formula).holds({"a": True, "n": 1})
            True
        """
        for variable in self.variables:
            if not isinstance(world, Mapping) or variable.name not in world:
                raise OcfError(f"the world gives no value to '{variable.name}'")
        return Truth({v: v.index(world[v.name]) for v in self.variables})(self)

    def to_sympy(self) -> "Boolean":
        """The sympy expression: a `Symbol` for a Boolean variable, `Eq` for any other value.

        Raises:
            TooLarge: The formula is nested too deeply for sympy.

        Examples:
            >>> from ocflogic import parse
            >>> parse("a -> n = 2", {"a": bool, "n": [1, 2]}).to_sympy()
            Implies(a, Eq(n, 2))
        """
        return services.to_sympy(self)

    def to_bdd(self, manager: "BDD | None" = None) -> "Function":
        """The formula as a binary decision diagram of the library `dd`.

        Args:
            manager: A `BDD` of `dd.cudd`, `dd.autoref` or `dd.bdd`. By default, one that all such
                calls share.

        Raises:
            TooLarge: The diagram would be past the limit on nodes or bits.

        Examples:
            >>> from ocflogic import parse
            >>> sorted(parse("a and n = 2", {"a": bool, "n": [1, 2, 3]}).to_bdd().support)
            ['a', "n'0", "n'1"]
        """
        return services.to_bdd(self, manager)

    def __str__(self) -> str:
        return services.text(self)

    def __repr__(self) -> str:
        return f"Formula({services.preview(self)!r})"

    def _repr_html_(self) -> str:
        return services.html(self)

    def __reduce__(self) -> tuple[Any, ...]:
        # As a flat list, since pickle would recurse into a deep formula.
        nodes = subformulas([self])
        position = {node: index for index, node in enumerate(nodes)}
        gates = [(*node._recipe(), [position[arg] for arg in node.args]) for node in nodes]
        return _from_gates, (gates,)

    def _recipe(self) -> tuple[Callable[..., "Formula"], tuple[object, ...]]:
        """A function that makes this node again, and what it takes before the node's `args`."""
        if self.kind is ATOM:
            return atom, (self.variable, self.indices)
        return _connective, (self.kind,)


_set_kind, _set_args, _set_survey = setters(Formula, "kind", "args", "_survey")


class Defined(Formula):
    """A formula that is neither an atom nor a connective, and says itself what it means.

    It depends on its `args` and, directly, on the variables in its `scope`.
    """

    __slots__ = ("scope",)
    scope: tuple[Variable, ...]

    def __init__(self, kind: Kind, scope: Iterable[Variable], args: Iterable[Formula] = ()) -> None:
        _set_kind(self, kind)
        _set_args(self, tuple(args))
        _set_survey(self, None)
        assign(self, "scope", tuple(scope))

    def meaning(self, algebra: Algebra[T], parts: Sequence[T], memo: dict[Formula, T]) -> T:
        """The meaning in an algebra, given that of the `args`."""
        raise NotImplementedError

    def substituted(self, parts: Sequence[Formula], fixed: Mapping[Variable, int]) -> Formula:
        """The formula with other `args`, and with some variables' values put in by position."""
        raise NotImplementedError

    def allowed_positions(self) -> frozenset[int] | None:
        """If the formula only limits the one variable in its scope, the values that it allows."""
        return None


class Relation(Defined):
    """A formula given by its truth table: an array with one axis for each variable.

    Solvers that work on arrays take it as it is. All others use `spelled_out`.
    """

    __slots__ = ("_spelled_out", "allowed")
    allowed: "NDArray[np.bool_]"
    _spelled_out: Formula | None

    def __init__(self, variables: Sequence[Variable], allowed: "NDArray[np.bool_]") -> None:
        super().__init__(RELATION, variables)
        _set_survey(self, (self.scope, allowed.size))
        assign(self, "allowed", allowed)
        assign(self, "_spelled_out", None)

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
            assign(self, "_spelled_out", branching(self.allowed.tobytes(), 0))
        return cast(Formula, self._spelled_out)

    def meaning(self, algebra: Algebra[T], parts: Sequence[T], memo: dict[Formula, T]) -> T:
        return interpret(self.spelled_out, algebra, memo)

    def _recipe(self) -> tuple[Callable[..., Formula], tuple[object, ...]]:
        return Relation, (self.scope, self.allowed)


_nodes = InternTable[Formula]()
_known, intern_formula = _nodes.get, _nodes.intern


def _node(kind: Kind, args: tuple[Formula, ...]) -> Formula:
    key = kind, args
    if (node := _known(key)) is not None:
        return node
    node = object.__new__(Formula)
    _set_kind(node, kind)
    _set_args(node, args)
    _set_survey(node, None)
    return intern_formula(key, node)


def _connective(kind: Kind, *args: Formula) -> Formula:
    return _node(kind, args)


TRUE = _node(AND, ())
FALSE = _node(OR, ())
_WHEN_TRUE = frozenset({1})


def atom(variable: Variable, indices: Iterable[int] = _WHEN_TRUE) -> Formula:
    """`variable` has a value at one of these positions; by default, a Boolean variable is true."""
    key = variable, (chosen := frozenset(indices))
    if (node := _known(key)) is not None:
        return node
    if not chosen or len(chosen) == len(variable.values):
        return TRUE if chosen else FALSE
    if variable.is_boolean and 0 in chosen:
        return negation(atom(variable))
    node = object.__new__(Formula)
    _set_kind(node, ATOM)
    _set_args(node, ())
    _set_survey(node, ((variable,), 1))
    assign(node, "variable", variable)
    assign(node, "indices", chosen)
    return intern_formula(key, node)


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


def exclusion(left: Formula, right: Formula) -> Formula:
    """One but not the other."""
    if left in (TRUE, FALSE) or right in (TRUE, FALSE):
        return negation(equivalence(left, right))
    return _node(XOR, (left, right))


def rebuilt(node: Formula, parts: Sequence[Formula]) -> Formula:
    """A formula like `node`, with `parts` in the place of its `args`."""
    kind = node.kind
    if kind is ATOM or kind is RELATION or kind is SAME:
        return node
    if kind is NOT:
        return negation(*parts)
    if kind is AND:
        return conjunction(parts)
    if kind is OR:
        return disjunction(parts)
    if kind is IMPLIES:
        return implication(*parts)
    if kind is IFF:
        return equivalence(*parts)
    if kind is XOR:
        return exclusion(*parts)
    if kind is LINEAR:
        return cast(Defined, node).substituted(parts, {})
    assert_never(kind)


def checked_formula(value: object) -> Formula:
    """Refuse anything but a formula."""
    if not isinstance(value, Formula):
        raise OcfError(f"only formulas can be joined, not a value of type {type(value).__name__}")
    return value


def _is_contradiction(formula: Formula) -> bool:
    by_name: dict[str, Variable] = {}
    for variable in formula.variables:
        if by_name.setdefault(variable.name, variable) is not variable:
            raise OcfError(f"'{variable.name}' has other values in one formula than in the other")
    return not services.satisfiable(formula)


def _from_gates(gates: list[tuple[Callable[..., Formula], tuple[Any, ...], list[int]]]) -> Formula:
    nodes: list[Formula] = []
    for make, details, positions in gates:
        nodes.append(make(*details, *(nodes[position] for position in positions)))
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
        if kind is IMPLIES:
            return negate(conjoin([parts[0], negate(parts[1])]))
        if kind is IFF:
            return negate(differ(algebra, *parts))
        if kind is XOR:
            return differ(algebra, *parts)
        if kind is RELATION or kind is LINEAR or kind is SAME:
            return cast(Defined, node).meaning(algebra, parts, memo)
        assert_never(kind)

    return fold(formula, combine, memo)


class Truth:
    """Truth in one world, which gives the position of each variable's value."""

    def __init__(self, world: Mapping[Variable, int]) -> None:
        self.world = world
        self._memo: dict[Formula, bool] = {}

    def __call__(self, formula: Formula) -> bool:
        return interpret(formula, self, self._memo)

    def atom(self, variable: Variable, indices: frozenset[int]) -> bool:
        return self.world[variable] in indices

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
    """For an atom, a bound such as `age < 18`, or the negation of one: the values that it allows.

    The result is the variable with the positions of those values.
    """
    if formula.kind is ATOM:
        return formula.variable, formula.indices
    if formula.kind is NOT and (inner := as_literal(formula.args[0])):
        return inner[0], frozenset(range(len(inner[0].values))) - inner[1]
    if isinstance(formula, Defined) and (allowed := formula.allowed_positions()) is not None:
        return formula.scope[0], allowed
    return None
