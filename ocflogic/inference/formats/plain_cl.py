"""A quick way through `.cl` text as programs write it: ASCII, without comments or errors.

On the public random bases, the grammar takes longer to read a base than the solver to answer its
queries, so this operator-precedence loop goes first. On anything else it raises `NotPlain`. The
grammar then has the last word, so it alone defines the format and words the errors.
"""

import re
from collections.abc import Iterator, Mapping

from ocflogic.inference.formats.dialect import CONSTANTS
from ocflogic.logic.conditional import Conditional
from ocflogic.logic.formula import Formula, atom, conjunction, disjunction, negation
from ocflogic.logic.variable import Variable
from ocflogic.support import limits

_FILE = re.compile(
    r"\s*signature\s+(\w+(?:\s*,\s*\w+)*+)\s+conditionals\s+(\w+)\s*\{([^{}]*+)\}\s*", re.ASCII
)
_RULES = re.compile(r"[\w\s(),;!|]*+", re.ASCII)
_SYMBOLS = "(),;!|"
_SPECIAL = {"top", "bottom", "signature", "conditionals"}


class NotPlain(Exception):
    """The text is for the grammar to read."""


def plain_file(text: str) -> tuple[list[str], str, str]:
    """The atoms, the name and the text of the rules, of a file with one base."""
    if len(text) > limits.WORDS or not (match := _FILE.fullmatch(text)):
        raise NotPlain
    atoms = match[1].replace(",", " ").split()
    if not _SPECIAL.isdisjoint(map(str.lower, [*atoms, match[2]])):
        raise NotPlain
    return atoms, match[2], match[3]


def plain_rules(text: str, variables: Mapping[str, Variable]) -> list[Conditional]:
    """A list of conditionals, each with a bar."""
    rules: list[Conditional] = []
    atoms = {word: constant for word, constant in CONSTANTS.items() if word not in variables}
    # Of the innermost parenthesis: the finished disjuncts, the conjuncts of the one at hand, and
    # whether the next operand is negated. `outer` keeps these for the parentheses around it.
    disjuncts: list[Formula] = []
    conjuncts: list[Formula] = []
    negated, wants_operand, consequent = False, True, None
    outer: list[tuple[list[Formula], list[Formula], bool]] = []
    for word in _words(text):
        if word == "(" and (wants_operand or not outer):
            outer.append((disjuncts, conjuncts, negated))
            disjuncts, conjuncts, negated, wants_operand = [], [], False, True
            continue
        if wants_operand:
            if not outer:
                raise NotPlain
            if word == "!":
                negated = not negated
                continue
            operand = atoms.get(word)
            if operand is None:
                if word in _SYMBOLS or word not in variables or not variables[word].is_boolean:
                    raise NotPlain
                operand = atoms[word] = atom(variables[word])
        elif word == ",":
            wants_operand = True
            continue
        elif not outer:
            raise NotPlain
        else:
            operand = conjuncts[0] if len(conjuncts) == 1 else conjunction(conjuncts)
            if word == ";":
                disjuncts.append(operand)
                conjuncts, wants_operand = [], True
                continue
            if disjuncts:
                operand = disjunction([*disjuncts, operand])
            if word == "|" and len(outer) == 1 and consequent is None:
                disjuncts, conjuncts, wants_operand, consequent = [], [], True, operand
                continue
            if word != ")":
                raise NotPlain
            disjuncts, conjuncts, negated = outer.pop()
            if not outer:
                if consequent is None:
                    raise NotPlain
                rules.append(Conditional(consequent, operand))
                consequent = None
                continue
        conjuncts.append(negation(operand) if negated else operand)
        negated = wants_operand = False
    if outer:
        raise NotPlain
    return rules


def plain_texts(text: str) -> Iterator[str]:
    """The text of each conditional that `plain_rules` has read, on one line."""
    depth = start = end = 0
    for piece in text.split(")")[:-1]:
        depth += piece.count("(") - 1
        end += len(piece) + 1
        if not depth:
            rule = text[text.index("(", start) : end]
            yield " ".join(rule.split()) if "\n" in rule else rule
            start = end


def _words(text: str) -> list[str]:
    if len(text) > limits.WORDS or text.count("(") > limits.NESTING or not _RULES.fullmatch(text):
        raise NotPlain
    for symbol in _SYMBOLS:
        text = text.replace(symbol, f" {symbol} ")
    return text.split()
