"""Formulas as text that parses again."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import groupby, islice
from typing import TYPE_CHECKING, NamedTuple

from ocflogic.logic.comparison import Comparison, Same
from ocflogic.logic.expression import Expression
from ocflogic.logic.formula import (
    AND,
    ATOM,
    IFF,
    IMPLIES,
    NOT,
    OR,
    TRUE,
    XOR,
    Formula,
    Kind,
    Relation,
    fold,
)
from ocflogic.logic.names import word as word
from ocflogic.logic.variable import Value, Variable
from ocflogic.support import limits
from ocflogic.support.errors import TooLarge
from ocflogic.text import shorten

if TYPE_CHECKING:
    from ocflogic.logic.conditional import Conditional

# Whatever is no connective binds tightest.
_TIGHTNESS = {IFF: 0, IMPLIES: 1, XOR: 2, OR: 3, AND: 4, NOT: 5}
_LEAF_TIGHTNESS = 6


class Spelling(NamedTuple):
    """How connectives and words are spelled."""

    connectives: Mapping[Kind, str]
    word: Callable[[Value], str]


PLAIN = Spelling(
    {NOT: "not ", AND: " and ", OR: " or ", XOR: " xor ", IMPLIES: " -> ", IFF: " <-> "}, word
)
SYMBOLS = Spelling({NOT: "¬", AND: " ∧ ", OR: " ∨ ", XOR: " ⊕ ", IMPLIES: " → ", IFF: " ↔ "}, word)


def formula_text(formula: Formula, spelling: Spelling = PLAIN) -> str:
    """The whole formula."""
    if (
        fold(formula, lambda _, sizes: min(2**62, 1 + sum(sizes)), dict[Formula, int]())
        > limits.PRINTED_SYMBOLS
    ):
        raise TooLarge(
            f"written out, the formula has more than {limits.PRINTED_SYMBOLS:,} symbols, the limit"
        )
    return "".join(pieces(formula, spelling))


def preview(formula: Formula, length: int = 300, spelling: Spelling = PLAIN) -> str:
    """The start of a formula, however long the whole is."""
    text = ""
    for piece in pieces(formula, spelling):
        text += piece
        if len(text) > length:
            break
    return shorten(text, length)


def expression_preview(expression: Expression) -> str:
    """The start of an integer term."""
    parts = islice(_summands(expression, PLAIN), 300)
    return shorten("".join(p if isinstance(p, str) else preview(p) for p in parts), 300)


def query_preview(query: "Formula | Conditional") -> str:
    """A formula or conditional, cut off if it is long."""
    if isinstance(query, Formula):
        return preview(query, 160)
    return f"({preview(query.consequent, 160)} | {preview(query.antecedent, 160)})"


def formula_html(formula: Formula) -> str:
    """The start of a formula, for notebooks."""
    from ocflogic.support.markup import html_text

    return html_text(preview(formula, spelling=SYMBOLS))


def pieces(
    formula: Formula, spelling: Spelling = PLAIN, names: Mapping[Formula, str] = {}
) -> Iterator[str]:
    """The text of a formula from left to right. Parts that have `names` appear by name."""
    stack: list[Formula | str] = [formula]
    while stack:
        node = stack.pop()
        if isinstance(node, str):
            yield node
        elif node in names:
            yield names[node]
        elif isinstance(node, Relation):
            stack += [")", node.spelled_out, "("]
        elif isinstance(node, Comparison):
            stack.extend(reversed(_comparison(node, spelling)))
        elif (leaf := _leaf(node, spelling)) is not None:
            yield leaf
        else:
            parts: list[Formula | str] = []
            for position, arg in enumerate(node.args):
                if position or node.kind is NOT:
                    parts.append(spelling.connectives[node.kind])
                bare = arg in names or _needs_no_brackets(node.kind, position, arg)
                parts += [arg] if bare else ["(", arg, ")"]
            stack.extend(reversed(parts))


def _needs_no_brackets(kind: Kind, position: int, arg: Formula) -> bool:
    if arg.kind is kind:
        return (kind, position) in ((IMPLIES, 1), (IFF, 0), (XOR, 0))
    return _TIGHTNESS.get(arg.kind, _LEAF_TIGHTNESS) > _TIGHTNESS[kind]


def _leaf(node: Formula, spelling: Spelling) -> str | None:
    negated = node.kind is NOT
    inner = node.args[0] if negated else node
    if isinstance(inner, Same):
        return _between_variables(
            inner.scope[0], "!=" if negated else "=", inner.scope[1], spelling
        )
    if inner.kind is not ATOM:
        return None if node.args else spelling.word(node is TRUE)
    variable = inner.variable
    name = spelling.word(variable.name)
    if negated and (variable.is_boolean or len(inner.indices) > 1):
        return None
    if variable.is_boolean:
        return name
    values = values_text([variable.values[i] for i in sorted(inner.indices)], spelling)
    if len(inner.indices) > 1:
        return f"{name} in {{{values}}}"
    return f"{name} != {values}" if negated else f"{name} = {values}"


def _between_variables(left: Variable, sign: str, right: Variable, spelling: Spelling) -> str:
    name = spelling.word(right.name)
    # Without the parentheses, it would be read as the value of that name.
    clashes = left.position(right.name) is not None
    return f"{spelling.word(left.name)} {sign} {f'({name})' if clashes else name}"


def _comparison(node: Comparison, spelling: Spelling) -> list[Formula | str]:
    match node.left.summands, node.sign, node.right.summands:
        case [(1, Variable() as left)], "=" | "!=", [(1, Variable() as right)]:
            return [_between_variables(left, node.sign, right, spelling)]
    return [*_summands(node.left, spelling), f" {node.sign} ", *_summands(node.right, spelling)]


def _summands(expression: Expression, spelling: Spelling) -> Iterator[Formula | str]:
    """The text of a term, but for the formulas that it counts."""
    listed = expression.is_listed
    if listed:
        yield "sum("
    for position, (coefficient, item) in enumerate(expression.summands):
        if listed or not position:
            yield ", " * bool(position) + "-" * (coefficient < 0)
        else:
            yield " - " if coefficient < 0 else " + "
        factor = spelling.word(abs(coefficient))
        alone = listed and coefficient == 1
        if item is None:
            yield factor
        elif isinstance(item, Formula):
            is_name = item.kind is ATOM and item.variable.is_boolean
            yield "" if alone or (is_name and factor == "1") else f"{factor} * "
            yield from (item,) if alone or is_name else ("(", item, ")")
        else:
            yield "" if factor == "1" else f"{factor} * "
            if isinstance(item, Variable):
                yield spelling.word(item.name)
            else:
                inner = _summands(item, spelling)
                yield from inner if alone or item.is_listed else ["(", *inner, ")"]
    if listed:
        yield ")"


def values_text(values: Iterable[Value], spelling: Spelling = PLAIN) -> str:
    """Values as words, with four or more consecutive integers as a range."""
    return ", ".join(_spans(values, spelling))


def _spans(values: Iterable[Value], spelling: Spelling) -> Iterator[str]:
    def run(item: tuple[int, Value]) -> int | None:
        position, value = item
        return value - position if isinstance(value, int) and abs(value) < 10**18 else None

    for key, items in groupby(enumerate(values), run):
        words = [spelling.word(value) for _, value in items]
        yield from words if key is None or len(words) < 4 else [f"{words[0]}..{words[-1]}"]
