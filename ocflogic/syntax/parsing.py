"""From text, sympy expressions and worlds to formulas and conditionals."""

import sys
from collections.abc import Iterable, Mapping
from typing import Any, Protocol, TypeAlias, TypeVar, cast, overload

from ocflogic.logic.conditional import Conditional
from ocflogic.logic.formula import Formula
from ocflogic.logic.signature import Declarations, Signature, as_signature
from ocflogic.logic.terms import Term
from ocflogic.logic.variable import Value
from ocflogic.support.errors import OcfError
from ocflogic.syntax.builder import FormulaBuilder as FormulaBuilder
from ocflogic.syntax.driver import Grammar, load_grammar
from ocflogic.syntax.guesses import BAR_HINT as BAR_HINT
from ocflogic.syntax.term_builder import unquote as unquote


class SympyExpression(Protocol):
    """A Boolean expression of sympy, described without importing it."""

    @property
    def free_symbols(self) -> object: ...


# Text, a parsed formula or conditional, a mapping from names to values, or a sympy expression.
Source: TypeAlias = str | Formula | Conditional | Mapping[str, Value] | SympyExpression
_Parsed = TypeVar("_Parsed", Formula, Conditional)


def formula_grammar() -> Grammar:
    """The grammar of one formula or conditional."""
    return load_grammar("formula", "query")


def parse_text(text: str, builder: FormulaBuilder) -> Formula | Conditional:
    """Read one formula or conditional."""
    result: Formula | Conditional = formula_grammar().parse(text, "query", builder)
    return result


@overload
def parse(source: Source, signature: Declarations) -> Formula | Conditional: ...
@overload
def parse(source: Source, signature: Declarations, kind: type[_Parsed]) -> _Parsed: ...
def parse(
    source: Source,
    signature: Declarations,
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

    Examples:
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
        return parse_text(source, FormulaBuilder(signature.by_name, sorts=signature.sorts))
    if isinstance(source, Formula | Conditional):
        signature.check(source.variables)
        return source
    if isinstance(source, bool):
        raise OcfError(
            f"Python's {source} is no formula. With sympy's symbols, == and != compare at once, so "
            f"write Eq(x, 1) or Ne(x, 1); the constant is the text '{str(source).lower()}'"
        )
    if isinstance(source, Term):
        raise OcfError("a term is no formula; compare it, as in total(...) <= 1")
    if isinstance(source, Mapping):
        return signature.assignment(source)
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
