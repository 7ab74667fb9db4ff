"""`.cl` files, as InfOCF and the CLKR collection write them."""

import re
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

from ocflogic.inference.contents import Contents
from ocflogic.inference.formats.dialect import CONSTANTS, Dialect, ListBuilder
from ocflogic.inference.formats.plain_cl import NotPlain, plain_file, plain_rules
from ocflogic.logic.conditional import Conditional
from ocflogic.logic.formula import (
    AND,
    NOT,
    OR,
    Formula,
    atom,
    conjunction,
    disjunction,
    fold,
    interpret,
    negation,
)
from ocflogic.logic.signature import Signature
from ocflogic.logic.variable import Value, canonical
from ocflogic.support.errors import OcfError, TooLarge
from ocflogic.syntax import printing
from ocflogic.syntax.driver import BadWord
from ocflogic.text import shorten

_PLAIN_START = re.compile(r"\s*(signature(?=\s)|\()")
_NAME = re.compile(r"\w[\w.-]*")


class NamedBase(NamedTuple):
    """One of the bases in a `.cl` file."""

    name: str | None
    signature: Signature
    rules: list[Conditional]


class _ClBuilder(ListBuilder):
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


class _FileBuilder(_ClBuilder):
    def meaning(self, token: str) -> Formula:
        """Some public bases write `top`. It is the constant unless it could be a mistyped atom."""
        constant = token.capitalize()
        if constant in CONSTANTS and token not in self.variables and token != constant:
            from difflib import get_close_matches

            if not get_close_matches(token.lower(), map(str.lower, self.variables), 1):
                return CONSTANTS[constant]
        return super().meaning(token)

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


CL = Dialect("base", _ClBuilder, ("file",))


def first_word(text: str) -> str:
    """The first word after any comments, in lower case; empty if there is none."""
    if plain := _PLAIN_START.match(text):  # which spares a plain file the building of the grammar
        return plain[1]
    return str(next(CL.grammar.matches(text))[1]).lower()


def is_cl(text: str, file: str | None) -> bool:
    """Whether the text starts as a `.cl` file does."""
    return first_word(text) == "signature"


def named_bases(text: str, file: str | None) -> list[NamedBase]:
    """The bases of a file, as it has them."""
    with suppress(NotPlain, TooLarge):
        atoms, name, rules = plain_file(text)
        signature = Signature(dict.fromkeys(atoms).keys())
        return [NamedBase(name, signature, plain_rules(rules, signature.by_name))]
    bases: list[NamedBase] = CL.grammar.parse(text, "file", _FileBuilder({}), file)
    return bases


def read_cl(text: str, file: str | None) -> list[Contents]:
    """The bases of a file."""
    bases, done = [], 0
    for name, signature, rules in named_bases(text, file):
        places = partial(CL.places, text, file, done, done + len(rules))
        bases.append(
            Contents(signature, tuple(rules), name=name, find_places=places, dialect=CL.name)
        )
        done += len(rules)
    return bases


def write_cl(base: Contents) -> str:
    """A `.cl` file. It has only Boolean atoms, only "not", "and" and "or", and no strengths."""
    for variable in base.signature.variables:
        if not variable.is_boolean:
            raise _unwritable(f"has no many-valued variables such as '{shorten(variable.name)}'")
        if not _is_name(variable.name):
            raise _unwritable(f"cannot have an atom named '{shorten(variable.name)}'")
    if base.has_strengths:
        raise _unwritable("has no strengths")
    style = printing.PLAIN._replace(connectives={NOT: "!", AND: ",", OR: ";"}, word=_cl_word)
    plain = _PlainConnectives()

    def text(formula: Formula) -> str:
        return printing.formula_text(plain(formula), style)

    rules = (f"\n  ({text(c.consequent)} | {text(c.antecedent)})" for c in base.conditionals)
    title = base.name if base.name and _is_name(base.name) else "base"
    atoms = ", ".join(base.signature)
    return f"signature\n  {atoms}\n\nconditionals\n{title}{{{','.join(rules)}\n}}\n"


class _PlainConnectives:
    """Rewrites formulas. Disjunctions stay, and `interpret` spells out every other kind of node."""

    atom, negate, conjoin = staticmethod(atom), staticmethod(negation), staticmethod(conjunction)

    def __init__(self) -> None:
        self._memo: dict[Formula, Formula] = {}

    def __call__(self, formula: Formula) -> Formula:
        return fold(formula, self._combine, self._memo)

    def _combine(self, node: Formula, parts: list[Formula]) -> Formula:
        return disjunction(parts) if node.kind is OR else interpret(node, self, self._memo)


def _cl_word(value: Value) -> str:
    return ("Top" if value else "Bottom") if isinstance(value, bool) else str(value)


def _is_name(name: str) -> bool:
    is_keyword = name in CONSTANTS or name.lower() in ("signature", "conditionals")
    return not is_keyword and (name.isidentifier() or bool(_NAME.fullmatch(name)))


def _unwritable(reason: str) -> OcfError:
    return OcfError(f"a .cl file {reason}; save the base as a script, under a name ending in .ocf")
