"""The answers to a script's queries, for people and as JSON, and whether they were expected."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

from ocflogic.logic.formula import FALSE, TRUE, Formula, atom, conjunction
from ocflogic.logic.signature import Signature
from ocflogic.script.listings import LONGEST, wrapped
from ocflogic.support.errors import OcfError, Undecided
from ocflogic.support.report import Report
from ocflogic.syntax.printing import preview, values_text, word
from ocflogic.syntax.statements import Statement
from ocflogic.text import printable, rank_text, shorten


class Reply(NamedTuple):
    """A query's statement and its value, which is an `Undecided` if time ran out.

    `as_expected` is `None` if the statement has no `expect`, or its value is undecided.
    """

    statement: Statement
    value: Any
    as_expected: bool | None = None

    def data(self) -> dict[str, Any]:
        """The answer with everything in full, ready for JSON."""
        statement = self.statement
        data = {"query": statement.text, "value": _plain(self.value)}
        if statement.binding:
            data["binding"] = statement.binding
        if statement.expected is not None:
            data |= {"expected": _plain(statement.expected), "as_expected": self.as_expected}
        return data

    def value_text(self) -> str:
        """The value for people. Only answers that are a single number are never shortened."""
        return _text(self.value)

    def miss(self) -> str:
        """The message for an answer that is not the expected one."""
        statement = self.statement
        place = f"{statement.file}, " * bool(statement.file) + f"line {statement.line}"
        expected, value = (
            shorten(" ".join(_text(x).split()), 200) for x in (statement.expected, self.value)
        )
        where = f" (where {statement.binding})" * bool(statement.binding)
        return printable(f"{place}: expected {expected}, but the answer is {value}{where}")

    def __str__(self) -> str:
        binding = f" [{self.statement.binding}]" * bool(self.statement.binding)
        query, value = printable(shorten(self.statement.text, 200) + binding), self.value_text()
        if isinstance(self.value, Report) or "\n" in value:
            return query + ":" + f"\n{value}".replace("\n", "\n  ")
        return f"{query}: {value}"


def is_expected(value: Any, expected: Any, signature: Signature) -> bool:
    """Compare an answer with what follows `expect`."""
    if isinstance(expected, str):
        return " ".join(expected.split()) in " ".join(_text(value).split())
    if isinstance(value, dict) and not isinstance(value, Report) and isinstance(expected, Formula):
        settings = ((signature.variable(name), values) for name, values in value.items())
        return conjunction(atom(v, map(v.index, xs)) for v, xs in settings).entails(expected)
    if isinstance(value, Formula) and isinstance(expected, Formula):
        return value.equivalent(expected)
    if expected is TRUE or expected is FALSE:
        expected = expected is TRUE
    if isinstance(expected, bool):
        if isinstance(value, Report) and isinstance(value, Mapping) and _has_verdict(value):
            raise OcfError("each system has its own answer; to expect yes or no, name one system")
        if isinstance(value, bool) or _has_verdict(value):
            return bool(value) == expected
    elif type(value) in (int, float) and isinstance(expected, int | float):
        return bool(value == expected)
    raise OcfError(f"this query's answer is {_kind(value)}, so that is what 'expect' takes here")


def _has_verdict(value: object) -> bool:
    return isinstance(value, Report) and hasattr(value, "__bool__")


def _kind(value: object) -> str:
    if isinstance(value, bool) or _has_verdict(value):
        return "yes or no"
    if isinstance(value, int | float):
        return "a number"
    is_formula = isinstance(value, Formula | dict) and not isinstance(value, Report)
    return "a formula" if is_formula else "text, of which a part can be given in quotes"


def _text(value: Any) -> str:
    if isinstance(value, Undecided):
        return "undecided"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int | float):
        return rank_text(value)
    if isinstance(value, Formula):
        return "\n".join(wrapped(preview(value, LONGEST)))
    if isinstance(value, dict) and not isinstance(value, Report):
        settings = [f"{word(name)} = {_choices(values)}" for name, values in value.items()]
        return "\n".join(wrapped(shorten(", ".join(settings), LONGEST)))
    return str(value)


def _choices(values: tuple[Any, ...]) -> str:
    if len(values) == 1:
        return word(values[0])
    listed = ", ".join(map(word, values[:40]))
    return "{" + shorten(listed if shorten(listed) == listed else values_text(values)) + "}"


def _plain(value: Any) -> Any:
    if isinstance(value, int | str) or value is None:
        return value
    if isinstance(value, float) and math.isinf(value):
        return rank_text(value)
    if isinstance(value, Undecided):
        return "undecided"
    if hasattr(value, "data"):
        return _plain(value.data())
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    return list(map(_plain, value)) if isinstance(value, list | tuple) else str(value)
