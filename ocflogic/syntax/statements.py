"""Reading scripts statement by statement."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, ClassVar, NamedTuple

from ocflogic.logic.formula import Formula
from ocflogic.logic.signature import Signature, declare
from ocflogic.logic.variable import Value, Variable, canonical
from ocflogic.support.errors import OcfError, unknown
from ocflogic.support.integers import natural_number, read_integer
from ocflogic.syntax.driver import BadWord, Grammar, load_grammar
from ocflogic.syntax.parsing import FormulaBuilder, unquote
from ocflogic.text import integer_text, shorten


class Statement(NamedTuple):
    """A command with its parsed arguments and options, and its place in `source`."""

    command: str
    arguments: list[Any]
    options: dict[str, Any]
    text: str
    source: str
    offset: int
    line: int
    file: str | None

    def locate(self, error: OcfError) -> OcfError:
        """Point an error that has no place yet at this statement."""
        if error.file not in (None, self.file):  # it is about a file that the statement names
            error = type(error)(str(error).partition("\n")[0])
        return error.at(self.source, self.offset, self.file)


class File(str):
    """A path, as opposed to the name of a remembered ranking."""

    __slots__ = ()


class _Option(NamedTuple):
    name: str
    value: Any


def script_grammar() -> Grammar:
    """The grammar of one statement."""
    return load_grammar("script", "statement")


class ScriptReader:
    """Reads statements, keeping what `var` and `let` declare for the ones that follow."""

    def __init__(self) -> None:
        self._builder = _StatementBuilder()

    @property
    def signature(self) -> Signature:
        """The variables declared so far. Setting it replaces them."""
        builder = self._builder
        if builder.added:
            builder.signature = builder.signature.union(Signature(builder.added))
            builder.added = []
        return builder.signature

    @signature.setter
    def signature(self, signature: Signature) -> None:
        builder = self._builder
        if signature is not builder.signature or builder.added:
            builder.signature, builder.added = signature, []
            builder.variables = builder.declared = dict(signature.by_name)
            for name in builder.defined.keys() & builder.declared.keys():
                del builder.defined[name]

    @property
    def names(self) -> list[str]:
        """Every name that a formula can use."""
        return [*self._builder.declared, *self._builder.defined]

    def statements(self, source: str, file: str | None = None) -> Iterator[Statement]:
        """Parse lazily, so that the caller can change the signature between statements."""
        line, counted_to = 1, 0
        for words, starts in _logical_lines(source, file):
            line += source.count("\n", counted_to, starts[0])
            counted_to = starts[0]
            words[0] = words[0].lower()
            parts = script_grammar().parse_words(
                words,
                "statement",
                self._builder,
                lambda error, index, starts=starts: error.at(source, starts[index], file),  # type: ignore[misc]
            )
            arguments = [part for part in parts if not isinstance(part, _Option)]
            options = [part for part in parts if isinstance(part, _Option)]
            text = source[starts[0] : starts[-1]]
            if "\n" in text:
                gaps = zip(words, starts, starts[1:], strict=False)
                text = "".join(w + " " * (start + len(w) < after) for w, start, after in gaps)
            statement = Statement(
                words[0], arguments, dict(options), text, source, starts[0], line, file
            )
            if len(statement.options) < len(options):
                raise statement.locate(OcfError("an option is given twice"))
            yield statement


def _logical_lines(source: str, file: str | None) -> Iterator[tuple[list[str], Sequence[int]]]:
    try:
        yield from script_grammar().stretches(source, "\n")
    except OcfError as error:
        raise error.in_file(file) from None


class _StatementBuilder(FormulaBuilder):
    descriptions: ClassVar[Mapping[str, str]] = {
        **FormulaBuilder.descriptions,
        "$END": "the end of the line",
        "HYPHENATED": "a name",
        "QUOTED": "text in quotes",
        "IN": "'in'",
        "EQUALS": "'='",
    }

    def __init__(self) -> None:
        self.declared: dict[str, Variable] = {}
        self.defined: dict[str, Formula] = {}
        self.signature = Signature()
        self.added: list[Variable] = []  # declared, but not yet in the signature
        super().__init__(self.declared, self.defined)

    def diagnose(self, words: Sequence[str], index: int) -> tuple[str, int] | None:
        if index == 0:
            return unknown("unknown statement", words[0], script_grammar().keywords("statement")), 0
        if words[0] in ("var", "let") and words[index] in self.reserved and words[index] != "in":
            return f"'{words[index]}' is a keyword; as a name it needs double quotes", index
        if words[0] in ("load", "save", "picture") and index == 1:
            return "a path needs straight double quotes around it", index
        if words[index] == ":" and words[max(0, index - 2)] == ",":
            return "rows need no comma between them; a comma means 'and'", index - 2
        return super().diagnose(words, index)

    def declare(self, names: list[str], values: list[str] | None = None) -> list[Any]:
        domain = bool if values is None else _domain(values)
        # All or nothing, so that a mistake at the prompt declares none of the names.
        new: dict[str, Variable] = {}
        for name in names:
            self._check_free(name)
            declare(new, Variable(name, domain))
        for variable in new.values():
            declare(self.declared, variable)
        self.added += new.values()
        return [names]

    def define(self, token: str, formula: Formula) -> list[Any]:
        name = unquote(token)
        self._check_free(name)
        self.defined[canonical(name)] = formula
        return [name, formula]

    def _check_free(self, name: str) -> None:
        if canonical(name) in self.declared or canonical(name) in self.defined:
            raise BadWord(f"'{shorten(name)}' is declared twice", name)

    def arguments(self, *parts: Any) -> list[Any]:
        return list(parts)

    table = arguments

    def row(self, rank: int, formula: Formula) -> tuple[Formula, int]:
        return formula, natural_number(rank, "a rank or weight")

    def names(self, *tokens: str) -> list[str]:
        return [unquote(token) for token in tokens]

    def path(self, token: str) -> File:
        # As typed: backslashes separate folders on Windows.
        return File(token[1:-1])

    preset = about = label = choice = staticmethod(unquote)
    number = staticmethod(read_integer)

    def weights(self, rows: list[Any]) -> _Option:
        return _Option("weights", rows)

    def strength(self, value: int) -> _Option:
        return _Option("strength", natural_number(value, "the strength"))

    def operator(self, name: str) -> _Option:
        return _Option("operator", name)

    def system(self, name: str) -> _Option:
        return _Option("system", name)

    def limit(self, value: int) -> _Option:
        return _Option("limit", natural_number(value, "the limit"))

    def over(self, names: list[str]) -> _Option:
        return _Option("over", names)

    def given(self, names: list[str]) -> _Option:
        return _Option("given", names)


def _domain(tokens: list[str]) -> list[Value]:
    if sorted(tokens) == ["false", "true"]:
        return [False, True]
    return [_value(token) for token in tokens]


def _value(token: str) -> Value:
    """A number if it is spelled as one prints; so `007` stays text."""
    digits = token.removeprefix("-")
    if digits.isascii() and digits.isdigit() and integer_text(read_integer(token)) == token:
        return read_integer(token)
    return unquote(token)
