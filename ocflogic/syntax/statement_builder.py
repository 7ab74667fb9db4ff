"""From the rules of `grammar/script.lark` to the arguments and options of a statement."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, NamedTuple

from ocflogic.logic.conditional import Conditional
from ocflogic.logic.expression import Operand
from ocflogic.logic.formula import Formula
from ocflogic.logic.signature import check_variable_count, declare, family_names
from ocflogic.logic.variable import Value, Variable, canonical, value_set, value_text
from ocflogic.logic.weights import as_weights
from ocflogic.support.errors import OcfError, unknown
from ocflogic.syntax.builder import FormulaBuilder
from ocflogic.syntax.driver import BadWord, Grammar, Tree, load_grammar
from ocflogic.syntax.grounding import Members
from ocflogic.syntax.guesses import statement_hint
from ocflogic.syntax.term_builder import Part, is_number, unquote
from ocflogic.text import abbreviated, shorten

_INFINITY = ("inf", "∞")


class File(str):
    """A path, as opposed to the name of a remembered ranking."""

    __slots__ = ()


class Option(NamedTuple):
    """A part of a statement that is passed by name."""

    name: str
    value: Any


class Demand(NamedTuple):
    """What a c-revision asks of one conditional. An impact that is `None` is left to the search."""

    conditional: Conditional
    strength: int = 1
    plus: int | None = 0
    minus: int | None = None


class Row(NamedTuple):
    """A formula with its rank or weight."""

    formula: Formula
    amount: int | float
    is_part_of_term: bool


class Instance(NamedTuple):
    """A statement's parts under one binding of its indices, which is "" if it has none."""

    parts: list[Any]
    binding: str


def script_grammar() -> Grammar:
    """The grammar of one statement."""
    return load_grammar("script", "statement")


class StatementBuilder(FormulaBuilder):
    """Builds statements, and keeps what `sort`, `var` and `let` declare for those that follow."""

    binding_rules = FormulaBuilder.binding_rules | {"repeated", "generated_rows"}
    descriptions: ClassVar[Mapping[str, str]] = {
        **FormulaBuilder.descriptions,
        "$END": "the end of the line",
        "QUOTED": "text in quotes",
        "FOR": "'for'",
    }

    def __init__(self) -> None:
        self.declared: dict[str, Variable] = {}
        self.defined: dict[str, Operand] = {}
        self.declared_sorts: dict[str, tuple[Value, ...]] = {}
        super().__init__(self.declared, self.defined, self.declared_sorts)

    def checkpoint(self) -> tuple[int, int, int]:
        """How much has been declared."""
        return len(self.declared), len(self.defined), len(self.declared_sorts)

    def take_back(self, checkpoint: tuple[int, int, int]) -> None:
        """Forget what was declared since then, so that a statement that fails changes nothing."""
        tables: list[dict[str, Any]] = [self.declared, self.defined, self.declared_sorts]
        for table, size in zip(tables, checkpoint, strict=True):
            while len(table) > size:
                table.popitem()

    def diagnose(self, words: Sequence[str], index: int) -> tuple[str, int] | None:
        if index == 0 and not statement_hint(words, index):
            known = script_grammar().keywords("statement")
            return unknown("unknown statement", words[0], known), 0
        return statement_hint(words, index) or super().diagnose(words, index)

    # Statements

    def statement(self, parts: list[Any], *expected: Option) -> list[Instance]:
        return [Instance([*parts, *expected], "")]

    def repeated(self, command: Tree, *rest: Tree) -> list[Instance]:
        (loops,) = (tree for tree in rest if tree.method == "loops")
        expected = [tree for tree in rest if tree is not loops]
        return [
            Instance([*self.run(command), *map(self.run, expected)], self.binding_text())
            for _ in self.bindings(loops)
        ]

    def arguments(self, *parts: Any) -> list[Any]:
        return list(parts)

    # Declarations

    def declare_sort(self, token: str, members: Members) -> list[Any]:
        name = canonical(unquote(token))
        values = value_set(name, members.values).values
        if self.declared_sorts.setdefault(name, values) != values:
            raise BadWord(f"the sort '{shorten(name)}' is declared twice", token)
        return []

    def declare(self, *families: list[Any] | Members) -> list[Any]:
        members = families[-1] if isinstance(families[-1], Members) else None
        names: list[tuple[str, str]] = []
        for token, *extents in (family for family in families if isinstance(family, list)):
            if token == "sum" and extents:
                raise BadWord('sum(...) adds up; an indexed variable of that name is "sum"', token)
            sorts = [self._extent(extent, token) for extent in extents]
            check_variable_count(len(self.declared) + len(names) + math.prod(map(len, sorts)))
            family = family_names(unquote(token), sorts) if sorts else [unquote(token)]
            names += [(name, token) for name in family]
        domain = value_set(unquote(families[0][0]), bool if members is None else members.values)  # type: ignore[arg-type]
        for name, token in names:
            self._check_free(name, token)
            declare(self.declared, Variable(name, domain))
        return []

    def define(self, token: str, meaning: Part) -> list[Any]:
        name, operand = unquote(token), self.operand(meaning)
        self._check_free(name, token)
        self.defined[canonical(name)] = operand
        return []

    def _extent(self, extent: Part | Members, family: str) -> Sequence[Value]:
        """The indices that one place of a declaration runs through."""
        if isinstance(extent, Members):
            return extent.values
        if not isinstance(extent, str) or extent in self.bound or is_number(extent):
            return [self.index(extent, family)]
        name = canonical(unquote(extent))
        is_value = any(name in map(value_text, values) for values in self.sorts.values())
        return [name] if is_value and name not in self.sorts else self.sort(extent).values

    def _check_free(self, name: str, token: str) -> None:
        if canonical(name) in self.declared or canonical(name) in self.defined:
            raise BadWord(f"'{shorten(name)}' is declared twice", token, token.partition("(")[0])

    # Numbers

    def integer(self, part: Part) -> int:
        if isinstance(part, str) and not (
            is_number(part) or part in self.bound or self.definition(part) is not None
        ):
            cause = self.undeclared(part).cause if "(" in part else ""
            raise BadWord(cause or f"expected a number, not '{shorten(part)}'", part)
        number = self.operand(part)
        if not isinstance(number, int):
            raise OcfError("expected a number, but this depends on variables")
        return number

    def number(self, part: Part) -> int:
        return self._natural(part, "this number")

    def amount(self, part: Part) -> int | str:
        return "all" if part == "all" else self._natural(part, "the strength")

    def rank(self, part: Part) -> int | float:
        if part in _INFINITY:
            return math.inf
        return self._natural(part, "a rank or weight")

    def _natural(self, part: Part, what: str) -> int:
        number = self.integer(part)
        if number < 0:
            cause = f"{what} must not be negative, but is {abbreviated(number)}"
            raise BadWord(cause, part) if isinstance(part, str) else OcfError(cause)
        return number

    def decimal(self, whole: str, fraction: str) -> float:
        return float(f"{whole}.{fraction}")

    def negative(self, part: Part) -> Part:
        is_infinite = part in _INFINITY and part not in self.declared and part not in self.defined
        return "-inf" if is_infinite else super().negative(part)

    # Other parts

    def table(self, *rows: list[Row]) -> list[Row]:
        return [row for group in rows for row in group]

    def row(self, weight: Part, formula: Formula) -> list[Row]:
        """A weight that depends on variables gives several rows, which add up to it."""
        if weight in _INFINITY or isinstance(term := self.numeric(weight), int):
            return [Row(formula, self.rank(weight), False)]
        return [Row(*row, True) for row in as_weights(term, formula).items()]

    def generated_rows(self, weight: Tree | str, formula: Tree, loops: Tree) -> list[Row]:
        rows = (self.row(self.run(weight), self.run(formula)) for _ in self.bindings(loops))
        return self.table(*rows)

    def weighted(self, rows: list[Row]) -> list[tuple[Formula, int | float]]:
        return [row[:2] for row in rows]

    def ranked(self, rows: list[Row]) -> list[tuple[Formula, int | float]]:
        if any(row.is_part_of_term for row in rows):
            raise BadWord("a rank must be a number; only 'start weights' takes a term", "{")
        return self.weighted(rows)

    def demand(self, conditional: Conditional, *options: Option) -> Demand:
        given = named_options(options)
        if given.get("strength") == "all":
            raise BadWord("expected a number, not 'all'", "all")
        return Demand(conditional, **given)

    def names(self, *tokens: str) -> list[str]:
        return [unquote(token) for token in tokens]

    def path(self, token: str) -> File:
        # As typed: backslashes separate folders on Windows.
        return File(token[1:-1])

    preset = about = label = staticmethod(unquote)

    def choice(self, *tokens: str) -> str:
        return "-".join(map(unquote, tokens))

    def option(self, keyword: str, value: Any = True) -> Option:
        return Option(keyword, value)

    def tag(self, token: str) -> Option:
        return Option("label", unquote(token))

    def expect(self, part: Part) -> Option:
        """A truth value, a number, a formula, or text that the answer should contain."""
        words = {"yes": True, "no": False, "inf": math.inf, "∞": math.inf, "-inf": -math.inf}
        if isinstance(part, str) and part in words:
            return Option("expect", words[part])
        if isinstance(part, str) and part[0] == '"':
            return Option("expect", unquote(part))
        expected = self.operand(part)
        if not isinstance(expected, int | Formula):
            raise OcfError("expect takes yes, no, a number, a formula, or text in quotes")
        return Option("expect", expected)


def named_options(options: Sequence[Option]) -> dict[str, Any]:
    """Options by their names."""
    named = dict(options)
    if len(named) < len(options):
        raise OcfError("an option is given twice")
    return named
