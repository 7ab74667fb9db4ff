"""Conditionals as TweetyProject writes them: one on each line, with no signature."""

from collections.abc import Sequence
from functools import partial

from ocflogic.inference.contents import Contents
from ocflogic.inference.formats.dialect import DeclaringBuilder, Dialect, ListBuilder
from ocflogic.logic.formula import Formula, equivalence, negation
from ocflogic.logic.signature import Signature
from ocflogic.text import shorten


class _TweetyBuilder(ListBuilder):
    reserved = frozenset()
    disjunction_sign = "||"

    def parity(self, left: Formula, right: Formula) -> Formula:
        return negation(equivalence(left, right))


class _FileBuilder(DeclaringBuilder, _TweetyBuilder):
    constants = "TweetyProject writes + and -"

    def diagnose(self, words: Sequence[str], index: int) -> tuple[str, int] | None:
        if words[index] in ("|", "") or words[index].startswith("/*"):
            return super().diagnose(words, index)
        return (
            f"unexpected '{shorten(words[index])}'; a .cl base starts with 'signature', a script "
            "is named *.ocf, and any other base has one rule a line: (B | A) in TweetyProject's "
            "syntax, or A ~> B"
        ), index


TWEETY = Dialect("tweety", _TweetyBuilder)


def read_tweety(text: str, file: str | None) -> list[Contents]:
    """The one base of a file."""
    builder = _FileBuilder()
    rules = tuple(TWEETY.grammar.parse(text, "rules", builder, file))
    signature, places = Signature(builder.declared.values()), partial(TWEETY.places, text, file)
    return [Contents(signature, rules, find_places=places, dialect=TWEETY.name)]
