"""Reading files of bases and of queries."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from itertools import islice
from typing import NamedTuple

from ocflogic.inference.notations import (
    CL,
    OWN,
    TWEETY,
    DeclaringTweetyBuilder,
    NamedBase,
    Notation,
    parse_any,
)
from ocflogic.logic.conditional import Conditional
from ocflogic.logic.formula import Formula
from ocflogic.logic.signature import Signature
from ocflogic.support.errors import OcfError
from ocflogic.syntax.parsing import as_conditional
from ocflogic.text import shorten

_SCRIPT_START = re.compile(r"(?:\s|#[^\n]*+)*+(?:var|rule|fact)\s", re.IGNORECASE)


class Origin(NamedTuple):
    """Where a base was written. `lines` lists the line of each rule, then of each fact."""

    file: str | None = None
    notation: Notation = OWN
    lines: Callable[[], Sequence[int]] = tuple


class Contents(NamedTuple):
    """What makes a base."""

    name: str | None
    signature: Signature
    rules: tuple[Conditional, ...]
    facts: tuple[Formula, ...]
    origin: Origin


class WrittenQuery(NamedTuple):
    """A query, with its text as the file has it."""

    text: str
    conditional: Conditional


def read_bases(text: str, file: str | None) -> list[Contents]:
    """The bases in a `.cl` file, a script or a TweetyProject file; the first word tells which."""
    text = _as_read(text)
    if _SCRIPT_START.match(text) or is_script(file or ""):
        return [_script_base(text, file)]
    first = _first_word(text)
    if not first:
        raise OcfError("there is no belief base in the text, only blanks or comments").in_file(file)
    if first != "signature":
        builder = DeclaringTweetyBuilder()
        rules = TWEETY.grammar.parse(text, "rules", builder, file)
        origin = Origin(file, TWEETY, partial(_lines, TWEETY, text, 0, len(rules)))
        return [Contents(None, Signature(builder.declared.values()), tuple(rules), (), origin)]
    bases, done = [], 0
    for name, signature, rules in _blocks(text, file):
        origin = Origin(file, CL, partial(_lines, CL, text, done, done + len(rules)))
        bases.append(Contents(name, signature, tuple(rules), (), origin))
        done += len(rules)
    return bases


def choose(bases: Sequence[Contents], name: str | None, file: str | None) -> Contents:
    """The only base, or the only one of that name."""
    matching = [base for base in bases if name in (None, base.name)]
    if len(matching) == 1:
        return matching[0]
    names = shorten(", ".join(base.name or "(unnamed)" for base in bases), 1000)
    if name is None:
        cause = f"there are {len(bases)} bases, so name one: {names}"
    else:
        cause = (
            f"{len(matching) or 'no'} bases are named '{shorten(str(name))}'; there are: {names}"
        )
    raise OcfError(cause).in_file(file)


def is_script(file: str) -> bool:
    """Whether a file's name marks it as a script."""
    return file.lower().endswith(".ocf")


def read_queries(
    text: str, file: str | None, signature: Signature, preferred: Notation
) -> list[WrittenQuery]:
    """A list of queries in any notation. The rules of a whole `.cl` base serve too."""
    text = _as_read(text)
    if _first_word(text) == "signature":
        queries, notation = [rule for block in _blocks(text, file) for rule in block.rules], CL
        for query, (start, _) in zip(queries, CL.spans(text), strict=True):
            try:
                signature.check(query.variables)
            except OcfError as error:
                raise error.at(text, start, file) from None
    else:
        queries, notation = parse_any(text, "rules", signature, preferred, file)
    texts = (_on_one_line(text[start:end], notation) for start, end in notation.spans(text))
    return list(map(WrittenQuery, texts, queries))


def _as_read(text: str) -> str:
    """Text as `read_text` gives it. A comment would run on past a lone carriage return."""
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def _first_word(text: str) -> str:
    return str(next(CL.grammar.matches(text))[1]).lower()


def _blocks(text: str, file: str | None) -> list[NamedBase]:
    blocks: list[NamedBase] = CL.grammar.parse(text, "file", CL.builder({}), file)
    return blocks


def _script_base(text: str, file: str | None) -> Contents:
    from ocflogic.syntax.statements import ScriptReader

    reader = ScriptReader()
    statements = list(reader.statements(text, file))
    rules, facts = ([s for s in statements if s.command == word] for word in ("rule", "fact"))
    origin = Origin(file, OWN, partial(tuple, [statement.line for statement in rules + facts]))
    conditionals = tuple(as_conditional(rule.arguments[0], reader.signature) for rule in rules)
    formulas = tuple(fact.arguments[0] for fact in facts)
    return Contents(None, reader.signature, conditionals, formulas, origin)


def _lines(notation: Notation, text: str, first: int, stop: int) -> list[int]:
    lines, line, counted_to = [], 1, 0
    for start, _ in islice(notation.spans(text), first, stop):
        line += text.count("\n", counted_to, start)
        counted_to = start
        lines.append(line)
    return lines


def _on_one_line(text: str, notation: Notation) -> str:
    if "\n" not in text:
        return text
    matches = notation.grammar.matches(text)
    return "".join(" " * (match[0] != match[1]) + match[1] for match in matches)
