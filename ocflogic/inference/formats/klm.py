"""Bases in the style of Kraus, Lehmann and Magidor: `a ~> b` or `a |~ b`, among plain facts."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import groupby
from typing import ClassVar

from ocflogic.inference.contents import Contents, Place
from ocflogic.inference.formats.dialect import DeclaringBuilder, Dialect, ListBuilder
from ocflogic.logic.conditional import Conditional
from ocflogic.logic.formula import Formula
from ocflogic.logic.signature import Signature

_ARROWS = ("~>", "|~", "|∼")


class _KlmBuilder(ListBuilder):
    reserved = frozenset({"and", "or", "not", "true", "false"})
    descriptions: ClassVar[Mapping[str, str]] = {
        **ListBuilder.descriptions,
        "NEWLINE": "the end of the line",
        "COMMA": "",
    }

    def defeasible(self, antecedent: Formula, consequent: Formula) -> Conditional:
        return Conditional(consequent, antecedent)

    def diagnose(self, words: Sequence[str], index: int) -> tuple[str, int] | None:
        word, previous = words[index], words[index - 1] if index else ""
        if word == "|":
            return "here a rule is written A ~> B or A |~ B, and a disjunction A || B", index
        if word in _ARROWS and previous not in ("", "\n"):
            return f"a line has one '{word}' at most, outside all parentheses", index
        if previous == ",":
            return "each rule needs a line of its own; for a conjunction write '&&'", index - 1
        if previous in ("-", "+"):
            return f"'{previous}' is a constant; for a negation write '!'", index - 1
        return super().diagnose(words, index) if word.startswith("/*") else None


class _FileBuilder(DeclaringBuilder, _KlmBuilder):
    constants = "write true and false"


class _Klm(Dialect):
    def may_fit(self, text: str) -> bool:
        """Whether an arrow stands outside comments. In parentheses, |~ is a bar and a negation."""
        depth = 0
        for match in self.grammar.matches(text) if any(a in text for a in _ARROWS) else ():
            if match[1] == "~>" or (match[1] in _ARROWS and not depth):
                return True
            depth += (match[1] == "(") - (match[1] == ")")
        return False

    def spans(self, text: str) -> Iterator[tuple[int, int]]:
        lines = groupby(self.grammar.matches(text), lambda match: match[1] in ("\n", ",", ""))
        for is_gap, matches in lines:
            if not is_gap:
                words = list(matches)
                yield words[0].start(1), words[-1].end(1)


KLM = _Klm("klm", _KlmBuilder)


def is_klm(text: str, file: str | None) -> bool:
    """Whether the text has a rule with an arrow."""
    return KLM.may_fit(text)


def read_klm(text: str, file: str | None) -> list[Contents]:
    """The one base of a file."""
    builder = _FileBuilder()
    lines = KLM.grammar.parse(text, "rules", builder, file)
    rules = tuple(line for line in lines if isinstance(line, Conditional))
    facts = tuple(line for line in lines if isinstance(line, Formula))
    order = sorted(range(len(lines)), key=lambda index: isinstance(lines[index], Formula))
    signature, places = Signature(builder.declared.values()), partial(_places, text, file, order)
    return [Contents(signature, rules, facts, find_places=places, dialect=KLM.name)]


def _places(text: str, file: str | None, order: Sequence[int]) -> list[Place]:
    return list(map(KLM.places(text, file).__getitem__, order))
