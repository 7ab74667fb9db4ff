"""Reading queries, which may be in any dialect, whatever the base's is."""

from contextlib import suppress
from typing import Any, NamedTuple

from ocflogic.inference.contents import Contents
from ocflogic.inference.formats.cl import CL, is_cl, named_bases
from ocflogic.inference.formats.dialect import Dialect, ListBuilder, with_plain_line_ends
from ocflogic.inference.formats.plain_cl import NotPlain, plain_rules, plain_texts
from ocflogic.inference.formats.table import FORMATS
from ocflogic.logic.conditional import Conditional
from ocflogic.logic.formula import Formula
from ocflogic.support.errors import OcfError, TooLarge

_OWN = Dialect("queries", ListBuilder)
_DIALECTS = {d.name: d for d in [_OWN, *(format.dialect for format in FORMATS)] if d is not None}


class WrittenQuery(NamedTuple):
    """A query, with its text as the file has it.

    Examples:
        >>> from ocflogic import BeliefBase
        >>> BeliefBase(["b", "f"]).parse_queries("(!f|b)")
        [WrittenQuery(text='(!f|b)', conditional=Conditional('(not f | b)'))]
    """

    text: str
    conditional: Conditional


def has_conditional(text: str) -> bool:
    """Whether text has the bar or the arrow of a conditional."""
    return "|" in text.replace("||", "") or "~>" in text


def read_query(text: str, base: Contents) -> Formula | Conditional:
    """One formula or conditional about a base."""
    query: Formula | Conditional = _parse_any(text, "query", base)[0]
    return query


def read_queries(text: str, file: str | None, base: Contents) -> list[WrittenQuery]:
    """A list of queries about a base. The rules of a whole `.cl` base serve too."""
    text = with_plain_line_ends(text)
    if base.dialect == CL.name:
        with suppress(NotPlain):
            queries = plain_rules(text, base.signature.by_name)
            return list(map(WrittenQuery, plain_texts(text), queries))
    if is_cl(text, file):
        queries, dialect = [rule for named in named_bases(text, file) for rule in named.rules], CL
        for query, (start, _) in zip(queries, CL.spans(text), strict=True):
            try:
                base.signature.check(query.variables)
            except OcfError as error:
                raise error.at(text, start, file) from None
    else:
        parsed, dialect = _parse_any(text, "rules", base, file)
        queries = [q if isinstance(q, Conditional) else Conditional(q) for q in parsed]
    texts = (_on_one_line(text[start:end], dialect) for start, end in dialect.spans(text))
    return list(map(WrittenQuery, texts, queries))


def _parse_any(
    text: str, start: str, base: Contents, file: str | None = None
) -> tuple[Any, Dialect]:
    """Read text in the first dialect that fits it and its names, starting with the base's."""
    errors = {}
    for dialect in map(_DIALECTS.__getitem__, dict.fromkeys([base.dialect, *_DIALECTS])):
        if dialect.may_fit(text):
            builder = dialect.builder(base.signature.by_name)
            builder.sorts = base.signature.sorts
            try:
                return dialect.grammar.parse(text, start, builder, file), dialect
            except TooLarge:
                raise
            except OcfError as error:
                errors[dialect] = error
    # The writer most likely meant a dialect whose syntax fits, and the one that got furthest.
    meant = max(errors, key=lambda d: (d.fits(text, start), errors[d].line, errors[d].column))
    raise errors[meant]


def _on_one_line(text: str, dialect: Dialect) -> str:
    if "\n" not in text:
        return text
    matches = dialect.grammar.matches(text)
    return "".join(" " * (match[0] != match[1]) + match[1] for match in matches)
