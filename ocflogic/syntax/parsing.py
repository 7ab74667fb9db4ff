"""From text, sympy expressions and worlds to formulas and conditionals."""

import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, ClassVar, Protocol, TypeAlias, TypeVar, cast, overload

from ocflogic.logic.conditional import Conditional
from ocflogic.logic.formula import (
    FALSE,
    TRUE,
    Formula,
    assignment,
    atom,
    conjunction,
    disjunction,
    equivalence,
    implication,
    negation,
)
from ocflogic.logic.signature import Signature, as_signature, declared_variable
from ocflogic.logic.variable import Domain, Value, Variable, canonical
from ocflogic.support import limits
from ocflogic.support.errors import OcfError, TooLarge
from ocflogic.support.integers import read_integer
from ocflogic.syntax.driver import BadWord, Builder, Grammar, load_grammar
from ocflogic.syntax.printing import RESERVED, word
from ocflogic.text import integer_text, shorten


class SympyExpression(Protocol):
    """A Boolean expression of sympy, described without importing it."""

    @property
    def free_symbols(self) -> object: ...


# Text, a parsed formula or conditional, a mapping from names to values, or a sympy expression.
Source: TypeAlias = str | Formula | Conditional | Mapping[str, Value] | SympyExpression
_Parsed = TypeVar("_Parsed", Formula, Conditional)

_BINARY = ("AND", "OR", "IMPLIES", "IFF")
BAR_HINT = (
    "a single '|' is only the bar of a conditional, (B | A), which stands alone in its own "
    "parentheses; for a disjunction write '{}'"
)


def unquote(token: str) -> str:
    """The name or value that a word stands for."""
    if not token.startswith('"'):
        return token
    import json

    try:
        return str(json.loads(token, strict=False))
    except ValueError:
        raise BadWord("a backslash in quotes must be written \\\\", token) from None


class FormulaBuilder(Builder):
    """Builds formulas over declared variables and `definitions`, which name whole formulas."""

    reserved = RESERVED
    disjunction_sign = "or"
    descriptions: ClassVar[Mapping[str, str]] = {
        **dict.fromkeys(_BINARY, "a connective"),
        **dict.fromkeys(["NAME", "QUOTED"], "a name"),
        "NUMBER": "a number",
        "VBAR": "",
    }

    def __init__(
        self, variables: Mapping[str, Variable], definitions: Mapping[str, Formula] = {}
    ) -> None:
        self.variables = variables
        self.definitions = definitions

    def diagnose(self, words: Sequence[str], index: int) -> tuple[str, int] | None:
        if words[index] == "|":
            return BAR_HINT.format(self.disjunction_sign), index
        if words[index] == '"':
            return "this quotation mark is never closed", index
        before, found = words[:index], words[index]
        after_conditional = "|" in before and before.count("(") == before.count(")")
        if after_conditional and before[-1] == ")" and formula_grammar().kind(found) in _BINARY:
            return BAR_HINT.format(self.disjunction_sign), before.index("|")
        return None

    conditional = Conditional
    equivalence = staticmethod(equivalence)
    implication = staticmethod(implication)
    negation = staticmethod(negation)

    def conjunction(self, *parts: Formula) -> Formula:
        return conjunction(parts)

    def disjunction(self, *parts: Formula) -> Formula:
        return disjunction(parts)

    def true(self) -> Formula:
        return TRUE

    def false(self) -> Formula:
        return FALSE

    def true_value(self) -> str:
        return "true"

    def false_value(self) -> str:
        return "false"

    def name(self, token: str) -> Formula:
        if self.definitions and (key := canonical(unquote(token))) in self.definitions:
            return self.definitions[key]
        variable = self.variable(token)
        if not variable.is_boolean:
            example = shorten(f"{token} = {word(variable.values[0])}")
            raise BadWord(
                f"'{shorten(token)}' is not Boolean; give it a value, as in {example}", token
            )
        return atom(variable)

    def one_of(self, token: str, values: str | list[str]) -> Formula:
        variable = self.variable(token)
        indices = []
        for value in [values] if isinstance(values, str) else values:
            try:
                indices.append(variable.index(unquote(value)))
            except OcfError as error:
                raise BadWord(error.cause, value) from None
        return atom(variable, indices)

    def none_of(self, token: str, values: str | list[str]) -> Formula:
        return negation(self.one_of(token, values))

    def values(self, *items: str | range) -> list[str]:
        tokens: list[str] = []
        for item in items:
            room = limits.DOMAIN_SIZE + 1 - len(tokens)
            tokens += [item] if isinstance(item, str) else map(integer_text, item[:room])
            if len(tokens) > limits.DOMAIN_SIZE:
                raise TooLarge(f"a set has more than {limits.DOMAIN_SIZE:,} values, the limit")
        return tokens

    def span(self, first: str, last: str) -> range:
        if max(len(first), len(last)) > 20:
            raise TooLarge("the ends of a range may have 20 digits at most")
        if read_integer(first) > read_integer(last):
            raise BadWord(f"the range {first}..{last} is empty", first)
        return range(read_integer(first), read_integer(last) + 1)

    def variable(self, token: str) -> Variable:
        """The declared variable that a word names."""
        try:
            return declared_variable(self.variables, unquote(token))
        except OcfError as error:
            raise BadWord(error.cause, token) from None


def formula_grammar() -> Grammar:
    """The grammar of one formula or conditional."""
    return load_grammar("formula", "query")


def parse_text(text: str, builder: FormulaBuilder) -> Formula | Conditional:
    """Read one formula or conditional."""
    result: Formula | Conditional = formula_grammar().parse(text, "query", builder)
    return result


@overload
def parse(
    source: Source, signature: Mapping[str, Domain] | Iterable[str]
) -> Formula | Conditional: ...
@overload
def parse(
    source: Source, signature: Mapping[str, Domain] | Iterable[str], kind: type[_Parsed]
) -> _Parsed: ...
def parse(
    source: Source,
    signature: Mapping[str, Domain] | Iterable[str],
    kind: type | None = None,
) -> Formula | Conditional:
    """Read a formula, or a conditional if the text has the form (B | A).

    Args:
        source: Text, a sympy expression, a mapping from names to values, or something already
            parsed, which is checked against the signature.
        signature: The variables, as a `Signature` or as anything that one can be made of.
        kind: `Formula` or `Conditional`, to be sure of the result's type. A formula B then
            stands for the conditional (B | true).

    Raises:
        OcfError: The source is not well formed, or uses a name or value that is not declared.

    >>> parse("bird -> flies", ["bird", "flies"])
    Formula('bird -> flies')
    >>> parse("flies", ["bird", "flies"], Conditional)
    Conditional('(flies | true)')
    """
    if kind not in (None, Formula, Conditional):
        raise OcfError("the kind to parse must be Formula or Conditional")
    read = as_query if kind is None else as_formula if kind is Formula else as_conditional
    return read(source, as_signature(signature))


def as_query(source: Source, signature: Signature) -> Formula | Conditional:
    """Accept a formula or a conditional in any of its forms."""
    if isinstance(source, str):
        return parse_text(source, FormulaBuilder(signature.by_name))
    if isinstance(source, Formula | Conditional):
        signature.check(source.variables)
        return source
    if isinstance(source, bool):
        raise OcfError(
            f"Python's {source} is no formula. With sympy's symbols, == and != compare at once, so "
            f"write Eq(x, 1) or Ne(x, 1); the constant is the text '{str(source).lower()}'"
        )
    if isinstance(source, Mapping):
        variables = ((signature.variable(name), value) for name, value in source.items())
        return assignment((variable, variable.index(value)) for variable, value in variables)
    # Nobody holds a sympy expression without having imported sympy.
    if "sympy" in sys.modules and isinstance(source, sys.modules["sympy"].Basic):
        from ocflogic.syntax.sympy_bridge import from_sympy

        return from_sympy(source, signature)
    raise OcfError(
        "expected a formula as text, from parse() or from sympy, "
        f"not a value of type {type(source).__name__}"
    )


def as_formula(source: Source, signature: Signature) -> Formula:
    """Accept a formula in any of its forms."""
    query = as_query(source, signature)
    if isinstance(query, Conditional):
        raise OcfError("this takes a formula, not a conditional; for a disjunction write 'or'")
    return query


def as_conditional(source: Source, signature: Signature) -> Conditional:
    """Accept a conditional in any of its forms. A formula B stands for (B | true)."""
    query = as_query(source, signature)
    return query if isinstance(query, Conditional) else Conditional(query)


def as_list(sources: object) -> list[Any]:
    """A list of formulas, also if one is given alone."""
    listed = isinstance(sources, Iterable) and not isinstance(sources, str | Mapping)
    return list(cast("Iterable[Any]", sources)) if listed else [sources]
