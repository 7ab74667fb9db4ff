"""Formulas as text that parses again."""

import re
from collections.abc import Callable, Iterator, Mapping
from itertools import groupby
from typing import TYPE_CHECKING, NamedTuple

from ocflogic.logic.formula import (
    AND,
    ATOM,
    IFF,
    IMPLIES,
    NOT,
    OR,
    RELATION,
    TRUE,
    Formula,
    Kind,
    Relation,
    fold,
)
from ocflogic.logic.variable import Value, value_text
from ocflogic.support import limits
from ocflogic.support.errors import TooLarge
from ocflogic.text import shorten

if TYPE_CHECKING:
    from ocflogic.logic.conditional import Conditional

RESERVED = frozenset({"and", "or", "not", "in", "true", "false"})
_TIGHTNESS = {IFF: 0, IMPLIES: 1, OR: 2, AND: 3, NOT: 4, ATOM: 5, RELATION: 5}
_DIGITS_FIRST = re.compile(r"\w+", re.ASCII)


def word(value: Value) -> str:
    """A name or value, in quotes if it would not be read back without them."""
    text = value_text(value)
    if not isinstance(value, str):
        return text
    plain = text.isidentifier() or (_DIGITS_FIRST.fullmatch(text) and not text.isdigit())
    if plain and text.isprintable() and text not in RESERVED:
        return text
    import json

    quoted = json.dumps(text, ensure_ascii=False)
    return "".join(c if c.isprintable() else json.dumps(c)[1:-1] for c in quoted)


class Spelling(NamedTuple):
    """How connectives and words are spelled."""

    connectives: Mapping[Kind, str]
    word: Callable[[Value], str]


PLAIN = Spelling({NOT: "not ", AND: " and ", OR: " or ", IMPLIES: " -> ", IFF: " <-> "}, word)
SYMBOLS = Spelling({NOT: "¬", AND: " ∧ ", OR: " ∨ ", IMPLIES: " → ", IFF: " ↔ "}, word)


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
        return (kind, position) in ((IMPLIES, 1), (IFF, 0))
    return _TIGHTNESS[arg.kind] > _TIGHTNESS[kind]


def _leaf(node: Formula, spelling: Spelling) -> str | None:
    negated = node.kind is NOT
    inner = node.args[0] if negated else node
    if inner.kind is not ATOM:
        return None if node.args else spelling.word(node is TRUE)
    variable = inner.variable
    name = spelling.word(variable.name)
    if negated and (variable.is_boolean or len(inner.indices) > 1):
        return None
    if variable.is_boolean:
        return name
    values = ", ".join(_spans([variable.values[i] for i in sorted(inner.indices)], spelling))
    if len(inner.indices) > 1:
        return f"{name} in {{{values}}}"
    return f"{name} != {values}" if negated else f"{name} = {values}"


def _spans(values: list[Value], spelling: Spelling) -> Iterator[str]:
    """Values as words, with four or more consecutive integers as a range."""

    def run(item: tuple[int, Value]) -> int | None:
        position, value = item
        return value - position if isinstance(value, int) and abs(value) < 10**18 else None

    for key, items in groupby(enumerate(values), run):
        words = [spelling.word(value) for _, value in items]
        yield from words if key is None or len(words) < 4 else [f"{words[0]}..{words[-1]}"]
