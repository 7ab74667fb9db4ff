"""What the ways to write conditionals have in common."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice, takewhile
from typing import ClassVar

from ocflogic.inference.contents import Place
from ocflogic.logic.conditional import Conditional
from ocflogic.logic.formula import FALSE, TRUE, Formula, atom
from ocflogic.logic.signature import declare
from ocflogic.logic.variable import Variable, canonical
from ocflogic.support.errors import OcfError, unknown
from ocflogic.syntax.driver import BadWord, Builder, Grammar, load_grammar
from ocflogic.syntax.parsing import BAR_HINT, FormulaBuilder

CONSTANTS = {"Top": TRUE, "Bottom": FALSE}
_FOREIGN_CONSTANTS = {*CONSTANTS, "TOP", "BOTTOM", "true", "false", "True", "False"}


class ListBuilder(FormulaBuilder):
    """Builds lists of conditionals. All dialects know the constants of `.cl` files."""

    descriptions: ClassVar[Mapping[str, str]] = {
        **FormulaBuilder.descriptions,
        "SIGNATURE": "'signature'",
        "CONDITIONALS": "'conditionals'",
        "VBAR": "'|'",
    }

    def __init__(self, variables: Mapping[str, Variable]) -> None:
        super().__init__(variables)
        self._atoms: dict[str, Formula] = {}

    def diagnose(self, words: Sequence[str], index: int) -> tuple[str, int] | None:
        before = words[:index]
        depth = before.count("(") - before.count(")")
        if words[index].startswith("/*"):
            return "this comment is never closed", index
        if words[index] == "|":
            return BAR_HINT.format(self.disjunction_sign), index
        ahead = takewhile("(".__ne__, words[index:])
        if not depth and words[index][:1].isalpha() and "|" in ahead:
            return "each conditional needs parentheses of its own, as in (B | A)", index
        return None

    def rules(self, *conditionals: Conditional) -> list[Conditional]:
        return list(conditionals)

    def name(self, token: str) -> Formula:
        found = self._atoms.get(token)
        if found is None:
            found = self._atoms[token] = self.meaning(token)
        return found

    def meaning(self, token: str) -> Formula:
        """What a name stands for."""
        if token in self.variables or token.capitalize() not in CONSTANTS:
            return super().name(token)
        if token in CONSTANTS:
            return CONSTANTS[token]
        cause = unknown("undeclared name", token, self.variables)
        raise BadWord(f"{cause}; the constant is written '{token.capitalize()}'", token)


class DeclaringBuilder(ListBuilder):
    """For a file without a signature: declares each atom where it first occurs."""

    constants: ClassVar[str]  # how this dialect writes them

    def __init__(self) -> None:
        self.declared: dict[str, Variable] = {}
        super().__init__(self.declared)

    def meaning(self, token: str) -> Formula:
        if token in _FOREIGN_CONSTANTS:
            raise BadWord(f"'{token}' is no constant without a signature; {self.constants}", token)
        if canonical(token) not in self.declared:
            declare(self.declared, Variable(token))
        return atom(self.declared[canonical(token)])


class _Recogniser(Builder):
    def __getattr__(self, rule: str) -> Callable[..., None]:
        return lambda *parts: None


@dataclass(frozen=True)
class Dialect:
    """The grammar `name`, with the start symbols `rules` and `query`, and its builder."""

    name: str
    builder: type[ListBuilder]
    more_starts: tuple[str, ...] = ()

    @property
    def grammar(self) -> Grammar:
        """The grammar, built on first use."""
        return load_grammar(self.name, "rules", "query", "open_comment", *self.more_starts)

    def may_fit(self, text: str) -> bool:
        """Whether it is worth trying on the text of queries."""
        return True

    def fits(self, text: str, start: str) -> bool:
        """Whether the text is well formed, whatever its names mean."""
        try:
            self.grammar.parse(text, start, _Recogniser())
        except OcfError:
            return False
        return True

    def spans(self, text: str) -> Iterator[tuple[int, int]]:
        """Where each conditional of a well-formed file starts and ends."""
        depth = start = 0
        for match in self.grammar.matches(text):
            if match[1] == "(":
                start = start if depth else match.start(1)
                depth += 1
            elif match[1] == ")":
                depth -= 1
                if not depth:
                    yield start, match.end(1)

    def places(
        self, text: str, file: str | None, first: int = 0, stop: int | None = None
    ) -> list[Place]:
        """The places of the conditionals of a well-formed file, or of a run of them."""
        places, line, counted_to = [], 1, 0
        for start, _ in islice(self.spans(text), first, stop):
            line += text.count("\n", counted_to, start)
            counted_to = start
            places.append(Place(file, line))
        return places


def with_plain_line_ends(text: str) -> str:
    """Text as `read_text` gives it. A comment would run on past a lone carriage return."""
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
