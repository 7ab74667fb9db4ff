"""Spellings that other languages have, and what to write here."""

from collections.abc import Sequence

from ocflogic.logic.names import RESERVED

BAR_HINT = (
    "a single '|' is only the bar of a conditional, (B | A), which stands alone in its own "
    "parentheses; for a disjunction write '{}'"
)
_DIFFERENT = "write x(I) != x(J) for I in s for J in s if I != J"
_FUNCTIONS = {
    **dict.fromkeys(["atmost", "atmostone", "amo"], "write sum(a, b) <= 1"),
    **dict.fromkeys(["atleast", "atleastone"], "write sum(a, b) >= 1"),
    **dict.fromkeys(["exactly", "exactlyone", "oneof"], "write sum(a, b) = 1"),
    **dict.fromkeys(["count", "card", "total", "sum"], "write sum(a, b) or sum(p(X) for X in s)"),
    **dict.fromkeys(["alldifferent", "alldiff", "distinct"], _DIFFERENT),
    **dict.fromkeys(["all", "forall", "every"], "write forall X in s: p(X)"),
    **dict.fromkeys(["any", "exists", "some"], "write exists X in s: p(X)"),
    "abs": "for abs(x - y) <= 2 write x - y <= 2 and y - x <= 2",
    "max": "for max(x, y) <= 2 write x <= 2 and y <= 2",
    "min": "for min(x, y) <= 2 write x <= 2 or y <= 2",
    "xor": "write a xor b",
    "implies": "write a -> b",
    "range": "write {0..9}, which includes both ends",
}
_SIGNS = {
    "[": "an index stands in parentheses, as in q(1), and a set in braces, as in {1..9}",
    "^": "for an exclusive or write 'xor'",
    "/": "there is no division; multiply the other side instead",
    "%": "there is no remainder; list the values, as in x in {0, 2, 4}",
    "'": "names and values take double quotes",
    '"': "this quotation mark is never closed",
    "implies": "for an implication write '->'",
    "then": "for an implication write 'a -> b'",
    "iff": "for an equivalence write '<->'",
    "where": "a condition on indices starts with 'if'",
}
_FOR_COMES_LAST = "'for' comes last, as in: rule (flies(X) | bird(X)) for X in animal"
_STATEMENTS = {
    **dict.fromkeys(["for", "forall"], _FOR_COMES_LAST),
    **dict.fromkeys(
        ["minimize", "minimise", "maximize", "maximise"],
        "the best worlds are those that pay least; write: start weights { TERM: true }",
    ),
    "solve": "to see a best world write: worlds limit 1",
    "assert": "write 'constrain F' to demand F, or 'believes F expect yes' to test it",
}
_WITH_PATH = ("load", "save", "picture", "include", "export")
_DECLARING = ("var", "let", "sort")
_ORDER = ("<", "<=", ">", ">=", "≤", "≥")


def function_hint(name: str) -> str | None:
    """What to write for a function that other languages have."""
    advice = _FUNCTIONS.get(name.lower().replace("_", ""))
    return advice and f"there is no function '{name}'; {advice}"


def statement_hint(words: Sequence[str], index: int) -> tuple[str, int] | None:
    """As `syntax_hint`, for the mistakes that only a statement can have."""
    command, found, before = words[0], words[index], words[max(0, index - 1)]
    if index == 0:
        return (_STATEMENTS[found], 0) if found in _STATEMENTS else None
    if found in RESERVED and command in _DECLARING and before in (*_DECLARING, ","):
        return f"'{found}' is a keyword; as a name it needs double quotes", index
    if command in _WITH_PATH and index == 1:
        return "a path needs straight double quotes around it", index
    if command == "start" and found == ":" and words[max(0, index - 2)] == ",":
        return "rows need no comma between them; a comma means 'and'", index - 2
    if command == "start" and ":" in (found, *words[index + 2 : index + 3]):
        minus = index - 2 * (found == ":")
        if words[minus] == "-":
            return "a weight cannot be negative; charge for the opposite, as in 3: not F", minus
    if command == "var" and found in (":", "="):
        return "a variable's values follow 'in', as in: var size in {1..3}", index
    if command == "sort" and index <= 3:
        return "a sort is declared like this: sort animal = {tweety, opus}", index
    if found == "," and "for" in words[:index] and "in" in words[index : index + 3]:
        return "each sort needs a 'for' of its own, as in: for X in s for Y in t", index
    if found == "|" and words[1] in ("forall", "∀") and "in" in words[2:index]:
        return f"a conditional cannot stand inside 'forall'; {_FOR_COMES_LAST}", 1
    return None


def syntax_hint(words: Sequence[str], index: int) -> tuple[str, int] | None:
    """The right spelling for what was likely meant at `words[index]`, and where to point."""
    found, before = words[index], words[max(0, index - 1)]
    if found in _SIGNS:
        return _SIGNS[found], index
    if found == "." and before.isdigit():
        return "numbers are integers; scale them all, as from euros to cents", index
    if found == "..":
        return "a range stands in braces, as in {1..9}", index
    if before + found in ("<>", "=<"):
        return f"for '{before}{found}' write '{'!=' if found == '>' else '<='}'", index - 1
    if before == "in" and (found.isdigit() or found == "-"):
        return "a set of values stands in braces, as in {1..9}", index
    if found in _ORDER and any(word in _ORDER for word in words[max(0, index - 6) : index]):
        return "comparisons do not chain; write 1 <= x and x <= 3", index
    if found in ("X", "all") and before == "for" and words[index + 1] != "in":
        return _FUNCTIONS["forall"], index - 1
    for start in range(index - 1, max(-1, index - 200), -1):
        word, after = words[start], words[start + 1]
        if after == "(" and word != "sum" and (hint := function_hint(word)):
            if words[start : index + 1].count("(") > words[start:index].count(")"):
                return hint, start
        elif word in ("forall", "exists") and ":" not in words[start:index] and after.isalnum():
            return f"a quantifier is written: {word} X in s: p(X)", index
    return None
