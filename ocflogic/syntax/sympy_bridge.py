"""Formulas to and from sympy, which takes long to import and so is loaded only for this."""

import math
from collections.abc import Mapping, Sequence
from functools import reduce
from typing import Any

import sympy
from sympy.core.relational import Relational
from sympy.core.symbol import Str
from sympy.logic import boolalg

from ocflogic.logic.comparison import Comparison, Same, comparison, same
from ocflogic.logic.expression import Expression, Operand, added, product
from ocflogic.logic.formula import (
    AND,
    ATOM,
    FALSE,
    IFF,
    IMPLIES,
    NOT,
    OR,
    TRUE,
    XOR,
    Formula,
    Relation,
    atom,
    conjunction,
    disjunction,
    exclusion,
    fold,
    implication,
)
from ocflogic.logic.signature import Signature
from ocflogic.logic.variable import Value, Variable, canonical
from ocflogic.support.errors import OcfError, TooLarge

_CONNECTIVES = {
    NOT: sympy.Not,
    AND: sympy.And,
    OR: sympy.Or,
    XOR: sympy.Xor,
    IMPLIES: sympy.Implies,
    IFF: sympy.Equivalent,
}


class Iverson(sympy.Function):  # type: ignore[misc]
    """1 where its argument holds and 0 elsewhere. `.rewrite(Piecewise)` spells it out.

    `Piecewise` itself rewrites its conditions, which can take exponential time.
    """

    is_integer = True

    @classmethod
    def eval(cls, condition: Any) -> Any:
        return (
            sympy.Integer(bool(condition)) if isinstance(condition, boolalg.BooleanAtom) else None
        )

    def _eval_rewrite_as_Piecewise(self, condition: Any, **hints: Any) -> Any:
        return sympy.Piecewise((1, condition), (0, True))


def to_sympy(formula: Formula) -> Any:
    """The sympy expression of a formula."""
    names = {canonical(variable.name) for variable in formula.variables}

    def has(variable: Variable, position: int) -> Any:
        symbol, value = sympy.Symbol(variable.name), variable.values[position]
        if variable.is_boolean:
            return symbol if value else ~symbol
        if not isinstance(value, str):
            return sympy.Eq(symbol, value, evaluate=False)
        # A symbol of that name would be the variable.
        return sympy.Eq(
            symbol, Str(value) if canonical(value) in names else sympy.Symbol(value), evaluate=False
        )

    def combine(node: Formula, parts: list[Any]) -> Any:
        if node.kind is ATOM:
            return sympy.Or(*(has(node.variable, position) for position in sorted(node.indices)))
        if isinstance(node, Relation):
            return fold(node.spelled_out, combine, {})
        if not isinstance(node, Comparison | Same):
            return _CONNECTIVES[node.kind](*parts)
        if isinstance(node, Comparison):
            return _relational(node, dict(zip(node.args, parts, strict=True)))
        left, right = node.scope
        if _is_ambiguous(node.scope) or left.is_boolean or right.is_boolean:
            return sympy.Or(*(has(left, i) & has(right, j) for i, j in node.pairs))
        return sympy.Eq(sympy.Symbol(left.name), sympy.Symbol(right.name), evaluate=False)

    try:
        return fold(formula, combine, {})
    except RecursionError:
        raise TooLarge("the formula is nested too deeply for sympy") from None


def _relational(node: Comparison, counted: Mapping[Formula, Any]) -> Any:
    left, right = _term(node.left, counted), _term(node.right, counted)
    if node.sign not in ("=", "!="):
        return Relational(left, right, node.sign, evaluate=False)
    if left.is_Atom and right.is_Atom:  # which is read back as a variable and one of its values
        for symbol, other in ((left, right), (right, left)):
            variable = next((v for v in node.scope if v.name == _name(symbol)), None)
            if variable and other.is_Integer and int(other) not in variable.integers:
                return sympy.false if node.sign == "=" else sympy.true
        if _is_ambiguous(node.scope):
            left, right = left - right, 0
    return (sympy.Eq if node.sign == "=" else sympy.Ne)(left, right, evaluate=False)


def _is_ambiguous(scope: Sequence[Variable]) -> bool:
    """Whether an `Eq` of two variables would be read back as one of them having a value."""
    return len(scope) == 2 and any(v.position(w.name) is not None for v, w in (scope, scope[::-1]))


def _term(expression: Expression, counted: Mapping[Formula, Any]) -> Any:
    def factor(leaf: Variable | Formula | None) -> Any:
        if isinstance(leaf, Formula):
            return Iverson(counted[leaf])
        return sympy.S.One if leaf is None else sympy.Symbol(leaf.name)

    return sympy.Add(*(coefficient * factor(leaf) for coefficient, leaf in expression.leaves()))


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
            return reduce(exclusion, parts)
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
    sign = "=" if node.rel_op == "==" else node.rel_op
    is_simple = all(isinstance(side, sympy.Atom | boolalg.BooleanAtom) for side in node.args)
    denominator = math.lcm(*(number.q for number in node.atoms(sympy.Rational)))
    if sign in ("=", "!=") and is_simple and denominator == 1 and node.free_symbols:
        return _equality(node, sign, signature)
    try:
        left, right = (_operand(side * denominator, signature) for side in node.args)
        return comparison(left, sign, right)
    except RecursionError:
        raise TooLarge("the sympy expression is nested too deeply") from None


def _equality(node: Any, sign: str, signature: Signature) -> Formula:
    """A variable and a value, in either order since sympy may swap them, or else two variables."""
    orders = (node.args, node.args[::-1])
    fitting = [sides for sides in orders if _names_value_of(sides[0], sides[1], signature)]
    declared = [sides for sides in orders if sides[0].is_Symbol and _name(sides[0]) in signature]
    if not fitting and len(declared) == 2:
        return same(signature.variable(node.lhs.name), signature.variable(node.rhs.name), sign)
    left, right = (fitting or declared or orders)[0]
    equal = _one_of(left, [right], signature)
    return equal if sign == "=" else ~equal


def _operand(node: Any, signature: Signature) -> Operand:
    if isinstance(node, sympy.Integer):
        return int(node)
    if isinstance(node, sympy.Symbol):
        return signature.variable(node.name)
    if isinstance(node, sympy.Add):
        return added([_operand(term, signature) for term in node.as_ordered_terms()])
    if isinstance(node, sympy.Mul):
        return reduce(product, [_operand(factor, signature) for factor in node.args])
    if isinstance(node, Iverson):
        return from_sympy(node.args[0], signature)
    if not isinstance(node, sympy.Piecewise) or node.args[-1].cond is not sympy.true:
        raise _unsupported(node)
    summands, unmet = [], TRUE
    for value, condition in node.args:
        met = from_sympy(condition, signature)
        if value != 0:
            summands.append(product(_operand(value, signature), unmet & met))
        unmet &= ~met
    return added(summands)


def _name(node: Any) -> str | None:
    return str(node.name) if isinstance(node, sympy.Symbol | Str) else None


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


def _unsupported(node: Any) -> OcfError:
    return OcfError(f"sympy's {type(node).__name__} has no meaning in a formula here")
