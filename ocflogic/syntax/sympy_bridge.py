"""Formulas to and from sympy, which takes long to import and so is loaded only for this."""

from functools import reduce
from typing import Any

import sympy
from sympy.core.relational import Relational
from sympy.logic import boolalg

from ocflogic.logic.formula import (
    AND,
    ATOM,
    FALSE,
    IFF,
    IMPLIES,
    NOT,
    OR,
    TRUE,
    Formula,
    Relation,
    atom,
    conjunction,
    disjunction,
    fold,
    implication,
)
from ocflogic.logic.signature import Signature
from ocflogic.logic.variable import Value
from ocflogic.support.errors import OcfError, TooLarge

_CONNECTIVES = {
    NOT: sympy.Not,
    AND: sympy.And,
    OR: sympy.Or,
    IMPLIES: sympy.Implies,
    IFF: sympy.Equivalent,
}


def to_sympy(formula: Formula) -> Any:
    """The sympy expression of a formula."""

    def combine(node: Formula, parts: list[Any]) -> Any:
        if isinstance(node, Relation):
            return to_sympy(node.spelled_out)
        if node.kind is not ATOM:
            return _CONNECTIVES[node.kind](*parts)
        symbol = sympy.Symbol(node.variable.name)
        if node.variable.is_boolean:
            return symbol
        values = (node.variable.values[index] for index in sorted(node.indices))
        terms = (sympy.Symbol(v) if isinstance(v, str) else sympy.Integer(v) for v in values)
        return sympy.Or(*(sympy.Eq(symbol, term, evaluate=False) for term in terms))

    try:
        return fold(formula, combine, {})
    except RecursionError:
        raise TooLarge("the formula is nested too deeply for sympy") from None


def from_sympy(expression: Any, signature: Signature) -> Formula:
    """The formula of a Boolean sympy expression, whose symbols name variables and values."""
    done: dict[int, Formula] = {}  # by identity, as hashing a deep expression recurses
    stack = [expression]
    while stack:
        node = stack[-1]
        if not isinstance(node, boolalg.BooleanFunction):
            done[id(stack.pop())] = _leaf(node, signature)
        elif missing := [arg for arg in node.args if id(arg) not in done]:
            stack += missing
        else:
            done[id(stack.pop())] = _connective(node, [done[id(arg)] for arg in node.args])
    return done[id(expression)]


def _connective(node: Any, parts: list[Formula]) -> Formula:
    match type(node).__name__:
        case "Not":
            return ~parts[0]
        case "And":
            return conjunction(parts)
        case "Or":
            return disjunction(parts)
        case "Implies":
            return implication(*parts)
        case "Equivalent":
            return conjunction(parts[0].iff(part) for part in parts[1:])
        case "Xor":
            return reduce(lambda left, right: ~left.iff(right), parts)
        case "ITE":
            return (parts[0] & parts[1]) | (~parts[0] & parts[2])
    raise _unsupported(node)


def _leaf(node: Any, signature: Signature) -> Formula:
    if isinstance(node, boolalg.BooleanAtom):
        return TRUE if node else FALSE
    if isinstance(node, sympy.Symbol):
        variable = signature.variable(node.name)
        if not variable.is_boolean:
            raise OcfError(f"'{node.name}' is not Boolean; give it a value with Eq")
        return atom(variable)
    if isinstance(node, sympy.Contains) and isinstance(node.args[1], sympy.FiniteSet):
        return _one_of(node.args[0], node.args[1].args, signature)
    if not isinstance(node, Relational):
        raise _unsupported(node)
    if not isinstance(node, sympy.Eq | sympy.Ne):
        return _comparison(node if isinstance(node.lhs, sympy.Symbol) else node.reversed, signature)
    # sympy may have swapped the sides. If neither order fits, blame the one that is a variable.
    left, right = max(
        (node.args, node.args[::-1]),
        key=lambda sides: (
            _names_value_of(sides[0], sides[1], signature),
            _name(sides[0]) in signature,
        ),
    )
    equal = _one_of(left, [right], signature)
    return equal if isinstance(node, sympy.Eq) else ~equal


def _name(node: Any) -> str | None:
    return str(node.name) if isinstance(node, sympy.Symbol | sympy.core.symbol.Str) else None


def _names_value_of(symbol: Any, term: Any, signature: Signature) -> bool:
    try:
        _one_of(symbol, [term], signature)
    except OcfError:
        return False
    return True


def _one_of(symbol: Any, terms: Any, signature: Signature) -> Formula:
    if not isinstance(symbol, sympy.Symbol):
        raise _unsupported(symbol)
    variable = signature.variable(symbol.name)
    return atom(variable, [variable.index(_value(term)) for term in terms])


def _value(term: Any) -> Value:
    if isinstance(term, boolalg.BooleanAtom):
        return bool(term)
    if isinstance(term, sympy.Integer):
        return int(term)
    if (name := _name(term)) is None:
        raise _unsupported(term)
    return name


def _comparison(node: Any, signature: Signature) -> Formula:
    if not (isinstance(node.lhs, sympy.Symbol) and isinstance(node.rhs, sympy.Integer)):
        raise _unsupported(node)
    variable = signature.variable(node.lhs.name)
    if any(type(value) is not int for value in variable.values):
        raise OcfError(f"'{variable.name}' cannot be compared by size: its values are not numbers")
    return atom(variable, [i for i, v in enumerate(variable.values) if node.func(v, node.rhs)])


def _unsupported(node: Any) -> OcfError:
    return OcfError(f"sympy's {type(node).__name__} has no meaning in a formula here")
