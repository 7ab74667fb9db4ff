"""The declarations, rules and facts of a script, for readers and writers of belief bases."""

from typing import Generic, NamedTuple, TypeVar

from ocflogic.logic.conditional import Conditional
from ocflogic.logic.formula import Formula
from ocflogic.logic.names import quoted, split_name, word
from ocflogic.logic.signature import Signature
from ocflogic.support.errors import OcfError
from ocflogic.support.integers import natural_number
from ocflogic.syntax.printing import values_text
from ocflogic.syntax.statements import ScriptReader, Statement

Q = TypeVar("Q", Conditional, Formula)


class Entry(NamedTuple, Generic[Q]):
    """A rule or fact. From `file` on, the fields say where and how it was written.

    One instance of a statement with `for` has a `binding`, and the statement as its `template`.
    """

    query: Q
    strength: int
    file: str | None
    line: int
    label: str | None
    binding: str | None
    template: str | None


class ScriptBase(NamedTuple):
    """What a script says of a belief base."""

    signature: Signature
    rules: list[Entry[Conditional]]
    facts: list[Entry[Formula]]
    has_other_statements: bool


def read_base(text: str, file: str | None) -> ScriptBase:
    """The base of a script and of those that it includes. Other statements are not run."""
    reader = ScriptReader()
    rules: list[Entry[Conditional]] = []
    facts: list[Entry[Formula]] = []
    has_others = False
    for group in reader.groups(text, file):
        if group[0].command == "rule":
            try:
                rules += map(rule_entry, group)
            except OcfError as error:
                raise group[0].locate(error) from None
        elif group[0].command == "fact":
            facts += map(fact_entry, group)
        elif group[0].command not in ("sort", "var", "let"):
            has_others = True
    return ScriptBase(reader.signature, rules, facts, has_others)


def rule_entry(statement: Statement) -> Entry[Conditional]:
    """The rule that a `rule` statement states."""
    query = statement.arguments[0]
    strength = statement.options.get("strength", 1)
    if strength != 1:
        strength = natural_number(strength, "a rule's strength", 1)
    rule = query if isinstance(query, Conditional) else Conditional(query)
    return Entry(rule, strength, *_place(statement))


def fact_entry(statement: Statement) -> Entry[Formula]:
    """The fact that a `fact` statement states."""
    fact: Formula = statement.arguments[0]
    return Entry(fact, 1, *_place(statement))


def declarations_text(signature: Signature) -> str:
    """The `sort` and `var` statements that declare a signature."""
    lines = [f"sort {word(name)} = {{{values_text(v)}}}\n" for name, v in signature.sorts.items()]
    for variable in signature.variables:
        # In a declaration, an index without quotes would be taken for a sort.
        name = quoted(variable.name) if split_name(variable.name) else word(variable.name)
        domain = "" if variable.is_boolean else f" in {{{values_text(variable.values)}}}"
        lines.append(f"var {name}{domain}\n")
    return "".join(lines)


def _place(statement: Statement) -> tuple[str | None, int, str | None, str | None, str | None]:
    if not statement.binding:
        return statement.file, statement.line, statement.label, None, None
    template = statement.text[len(statement.command) :].strip()
    if statement.label is not None:
        template = (
            template.partition(":")[2].strip()
            if template[0] != '"'
            else template.partition('":')[2].strip()
        )
    return statement.file, statement.line, statement.label, statement.binding, template
