"""The three ways to write a conditional: as in `.cl` files, as TweetyProject does, and our own."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import takewhile
from typing import Any, ClassVar, NamedTuple

from ocflogic.logic.conditional import Conditional
from ocflogic.logic.formula import FALSE, TRUE, Formula, atom, equivalence, negation
from ocflogic.logic.signature import Signature, declare
from ocflogic.logic.variable import Variable, canonical
from ocflogic.support.errors import OcfError, TooLarge
from ocflogic.syntax.driver import BadWord, Builder, Grammar, load_grammar
from ocflogic.syntax.parsing import BAR_HINT, FormulaBuilder
from ocflogic.text import shorten

CONSTANTS = {"Top": TRUE, "Bottom": FALSE}
_FOREIGN_CONSTANTS = {*CONSTANTS, "TOP", "BOTTOM", "true", "false", "True", "False"}


class NamedBase(NamedTuple):
    """One of the bases in a `.cl` file."""

    name: str | None
    signature: Signature
    rules: list[Conditional]


class _ListBuilder(FormulaBuilder):
    """Builds lists of conditionals, and knows the constants of `.cl` files."""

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
        if token not in self.variables and token.capitalize() in CONSTANTS:
            return CONSTANTS[token.capitalize()]
        return super().name(token)


class _ClBuilder(_ListBuilder):
    reserved = frozenset()
    disjunction_sign = ";"

    def diagnose(self, words: Sequence[str], index: int) -> tuple[str, int] | None:
        before, word = words[:index], words[index]
        if "}" in before and "{" not in words[index:] and not word.startswith("/*"):
            after_last = len(before) - before[::-1].index("}")
            if "{" not in before[after_last:]:
                return "there is text after the last '}'", after_last
        if words[0].lower() == "signature" and word in ("{", "(") and "{" not in before:
            return "the signature must be followed by: conditionals name { (B | A), ... }", index
        if word in ("&", "~", "-", "<", "=", ">", "¬", "∧", "∨", "→", "↔"):
            return f"unexpected '{word}'; here the connectives are ! (not) , (and) ; (or)", index
        return super().diagnose(words, index)

    def signature(self, *names: str) -> Signature:
        for name in CONSTANTS.keys() & names:
            raise BadWord(f"'{name}' is a constant and cannot be declared as an atom", name)
        self._signature = Signature({canonical(name): name for name in names}.values())
        self.variables, self._atoms = self._signature.by_name, {}
        return self._signature

    def block(self, *parts: Any) -> NamedBase:
        return NamedBase(parts[0] if len(parts) > 1 else None, self._signature, parts[-1])

    def file(self, *parts: Signature | NamedBase) -> list[NamedBase]:
        return [part for part in parts if isinstance(part, NamedBase)]


class _TweetyBuilder(_ListBuilder):
    reserved = frozenset()
    disjunction_sign = "||"

    def parity(self, left: Formula, right: Formula) -> Formula:
        return negation(equivalence(left, right))


class DeclaringTweetyBuilder(_TweetyBuilder):
    """Declares each atom where it first occurs."""

    def __init__(self) -> None:
        self.declared: dict[str, Variable] = {}
        super().__init__(self.declared)

    def diagnose(self, words: Sequence[str], index: int) -> tuple[str, int] | None:
        if words[index] in ("|", "") or words[index].startswith("/*"):
            return super().diagnose(words, index)
        return (
            f"unexpected '{shorten(words[index])}'; a .cl base starts with 'signature', a script "
            "is named *.ocf, and any other base has TweetyProject's syntax: one (B | A) a line"
        ), index

    def meaning(self, token: str) -> Formula:
        if token in _FOREIGN_CONSTANTS:
            cause = f"'{token}' is no constant without a signature; TweetyProject writes + and -"
            raise BadWord(cause, token)
        if canonical(token) not in self.declared:
            declare(self.declared, Variable(token))
        return atom(self.declared[canonical(token)])


class _Recogniser(Builder):
    def __getattr__(self, rule: str) -> Callable[..., None]:
        return lambda *parts: None


class Notation(NamedTuple):
    """A grammar with the start symbols `rules` and `query`, and its builder."""

    name: str
    builder: type[_ListBuilder]
    more_starts: tuple[str, ...] = ()

    @property
    def grammar(self) -> Grammar:
        """The grammar, built on first use."""
        return load_grammar(self.name, "rules", "query", "open_comment", *self.more_starts)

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


CL = Notation("base", _ClBuilder, ("file",))
OWN = Notation("queries", _ListBuilder)
TWEETY = Notation("tweety", _TweetyBuilder)


def parse_any(
    text: str, start: str, signature: Signature, preferred: Notation, file: str | None = None
) -> tuple[Any, Notation]:
    """Read text in the first notation that fits it and its names."""
    errors = {}
    for notation in dict.fromkeys([preferred, OWN, CL, TWEETY]):
        builder = notation.builder(signature.by_name)
        try:
            return notation.grammar.parse(text, start, builder, file), notation
        except TooLarge:
            raise
        except OcfError as error:
            errors[notation] = error
    # The writer most likely meant a notation whose syntax fits, and the one that got furthest.
    meant = max(errors, key=lambda n: (n.fits(text, start), errors[n].line, errors[n].column))
    raise errors[meant]
