"""Completion and highlighting for statements as they are typed."""

import re
from collections.abc import Iterator

from ocflogic.logic.names import RESERVED, split_name, word
from ocflogic.logic.variable import Variable
from ocflogic.ranking.operators.table import OPERATORS
from ocflogic.script.session import Session
from ocflogic.script.table import COMMANDS
from ocflogic.syntax.statements import script_grammar
from ocflogic.syntax.term_builder import unquote

# The keywords that are no literals of the grammar, by the name of their terminal.
_KEYWORDS = {
    word.upper(): word for word in (*RESERVED, "xor", "for", "if", "sum", "forall", "exists")
}
# The word being typed. Only the names of operators and modes have hyphens.
WORD = re.compile(r"(?:(?<=operator )|(?<=postulates )|(?<=mode )|(?<=system ))[\w-]+|\w+")


def completions(session: Session, before: str) -> list[str]:
    """The words that can continue the text before the cursor, if its last word is left out."""
    typing = next((m for m in WORD.finditer(before) if m.end() == len(before)), None)
    words = [
        w
        for w in script_grammar().words(before[: typing.start()] if typing else before)
        if w.strip()
    ]
    if not words or words == ["help"]:
        return sorted([*COMMANDS, *(() if words else ("help", "quit"))])
    words[0] = words[0].lower()
    if (choices := _choices(session, words)) is not None:
        return choices
    kinds = session.reader.can_follow(words)
    keywords = sorted(_KEYWORDS.get(k, k) for k in kinds if k in _KEYWORDS or k.islower())
    if "NAME" not in kinds:
        return keywords
    signature, bound = session.reader.signature, _bound(words)
    if words[-1] == "in" or (words[0] == "var" and words.count("(") > words.count(")")):
        return list(map(word, signature.sorts))
    if (indices := _indices(session, words)) is not None:
        return [*bound, *indices]
    variable = _compared(session, words)
    values = list(map(word, variable.values[:1000])) if variable else []
    if variable and not (variable.is_integer and words[-1] in ("=", "==", "!=")):
        return [*values, *bound]
    families = (word((split_name(name) or (name,))[0]) for name in session.reader.names)
    return list(dict.fromkeys([*values, *bound, *families, *keywords]))


def highlighted(session: Session, line: str) -> Iterator[tuple[str, str]]:
    """A line's pieces, each marked as keyword, number, string, comment, sort, index or not."""
    grammar, words = script_grammar(), list[str]()
    found = [(match[1], match.start(1)) for match in grammar.matches(line) if match[1]]
    bound, done = _bound([text for text, _ in found]), 0
    keywords = {*grammar.keywords(), *_KEYWORDS.values()}.difference(session.reader.names)
    for text, start in found:
        yield "", line[done:start]
        if text.lower() in COMMANDS if not words else text in keywords:
            yield "keyword", text
        elif text in bound or text in session.reader.signature.sorts:
            yield "index" if text in bound else "sort", text
        else:
            yield "number" if text.isdigit() else "string" if text[0] == '"' else "", text
        words.append(text)
        done = start + len(text)
    yield "comment", line[done:]


def _choices(session: Session, words: list[str]) -> list[str] | None:
    """What can follow a keyword that takes one of a few names."""
    if words[-1] == "operator" or words == ["postulates"]:
        return [*OPERATORS, *(("contract", "system") if len(words) == 1 else ())]
    if words[-1] in ("system", "mode", "models") and words[-1] not in session.reader.names:
        from ocflogic.inference import MODELS, MODES, SYSTEMS  # loads python-sat

        return list({"system": SYSTEMS, "mode": MODES, "models": MODELS}[words[-1]])
    if words in (["recall"], ["combine"], ["diff"], ["beside"]):
        return list(map(word, session.remembered))
    return None


def _bound(words: list[str]) -> list[str]:
    """The index names that a statement binds."""
    names, binding = [], False
    for text in words:
        if text in ("for", "forall", "exists", "∀", "∃", "in"):
            binding = text != "in"
        elif binding and text.isidentifier():
            names.append(text)
    return names


def _indices(session: Session, words: list[str]) -> list[str] | None:
    """Inside the parentheses of an indexed variable, the values that its next index can have."""
    opening = next((i for i in range(len(words) - 1, 0, -1) if words[i] in "()"), 0)
    if words[opening] != "(" or words[-1] not in ("(", ","):
        return None
    family, place = words[opening - 1], words[opening:].count(",")
    members = (split_name(name) for name in session.reader.names if name.startswith(f"{family}("))
    values = [member[1][place] for member in members if member and place < len(member[1])]
    return [v if v.lstrip("-").isdigit() else word(v) for v in dict.fromkeys(values)] or None


def _compared(session: Session, words: list[str]) -> Variable | None:
    """The variable, or one of the family, whose value is being typed."""
    setting = re.search(
        r'("[^"]*"|\w+)(?: \([^()]*\))? (?:[!=]?=|(?:not )?in \{[^}]*)$', " ".join(words[-200:])
    )
    if setting is None or "\\" in setting[1]:
        return None
    name, variables = unquote(setting[1]), session.reader.signature.variables
    return next((v for v in variables if v.name == name or v.name.startswith(f"{name}(")), None)
