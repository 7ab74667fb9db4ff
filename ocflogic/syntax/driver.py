"""Running the Lark grammars in `grammar/`.

Lark turns a grammar into LALR tables. The loop here runs them several times faster than Lark's
own, since it makes no token objects and works out positions only for errors. It never recurses.

A word may fit two terminals, as a keyword also fits NAME. The one of higher priority is tried
first and the other where that has no place, so keywords stay usable as names.
"""

import os
import re
import sys
from array import array
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from itertools import islice
from typing import Any, ClassVar, NamedTuple

from ocflogic.support import limits
from ocflogic.support.errors import OcfError, TooLarge
from ocflogic.text import shorten

END = "$END"
_OPENING, _CLOSING = frozenset("({["), frozenset(")}]")


class Unfinished(OcfError):
    """The text ends inside brackets."""


class BadWord(OcfError):
    """Raised by a builder to blame the latest occurrence of a word."""

    def __init__(self, cause: str, word: str = "") -> None:
        super().__init__(cause)
        self.word = word


class Builder:
    """Has one method for each rule or alias of a grammar, which gets the values of its parts.

    Terminals arrive as strings. Literals and terminals that start with `_` are dropped, `_rules`
    are spliced into their parent, and a `?rule` with one part passes it on.
    """

    reserved: ClassVar[frozenset[str]] = frozenset()  # keywords that are never names
    descriptions: ClassVar[Mapping[str, str]] = {}  # of terminals, for errors; "" hides one

    def diagnose(self, words: Sequence[str], index: int) -> tuple[str, int] | None:
        """A better cause for a syntax error at `words[index]`, and the word to point at."""
        return None


class _Reduction(NamedTuple):
    size: int
    origin: str
    passed: int | None  # the position of the one part that is the rule's value
    kept: tuple[tuple[int, bool], ...]  # the positions of parts, and whether each is spliced
    method: str | None
    collapses: bool


class Grammar:
    """A grammar file and its tables. Its terminals must have no capturing groups."""

    def __init__(self, name: str, starts: Sequence[str]) -> None:
        from lark import Lark

        lark = Lark.open(
            os.path.join(grammar_folder(), f"{name}.lark"),
            parser="lalr",
            lexer="basic",
            start=list(starts),
            maybe_placeholders=False,
        )
        ignored = [t.pattern.to_regexp() for t in lark.terminals if t.name in lark.ignore_tokens]
        terminals = [t for t in lark.terminals if t.name not in lark.ignore_tokens]
        terminals.sort(key=lambda t: (-min(t.pattern.max_width, 1000), t.priority))
        longest_first = "|".join(t.pattern.to_regexp() for t in terminals)
        self._scanner = re.compile(rf"(?:{'|'.join(ignored)})*+({longest_first}|[\s\S]|\Z)")
        terminals.sort(key=lambda t: (-t.priority, t.pattern.type != "str"))
        self._terminals = [(t.name, t.pattern.to_regexp()) for t in terminals]
        self._first_kind = _classifier(self._terminals)
        self._literals = {
            t.name: f"'{t.pattern.value}'" for t in terminals if t.pattern.type == "str"
        }

        table = lark.parse_interactive("", starts[0]).parser_state.parse_conf.parse_table
        states: dict[Any, dict[str, Any]] = {state: {} for state in table.states}
        reduction = cache(_reduction)
        for state, actions in table.states.items():
            for symbol, (action, target) in actions.items():
                shifts = action.name == "Shift"
                states[state][str(symbol)] = states[target] if shifts else reduction(target)
        self._starts = {start: states[table.start_states[start]] for start in starts}
        for start in starts:
            states[table.end_states[start]][END] = {}  # shifting the end accepts

    def keywords(self, start: str | None = None) -> list[str]:
        """The grammar's literal words, or those that the rule `start` can begin with."""
        kinds = self._literals if start is None else self._starts[start]
        literals = (self._literals.get(kind, "").strip("'") for kind in kinds)
        return sorted(word for word in literals if word[:1].isalpha())

    def words(self, text: str) -> list[str]:
        """The tokens of `text`; the last is the empty word."""
        if len(text) > limits.TEXT_BYTES:
            raise TooLarge(f"the text is longer than {limits.TEXT_BYTES // 2**20} MiB, the limit")
        if len(text) > limits.NESTING:  # so it could be past a limit
            return next(self.stretches(text, separator=""), ([""], ()))[0]
        words: list[str] = self._scanner.findall(text)
        if len(words) > 1 and not words[-2]:
            words.pop()
        return words

    def kind(self, word: str) -> str:
        """The name of the terminal that a word fits first, without any underscore before it."""
        return _own_name(self._terminal(word))

    def _terminal(self, word: str) -> str:
        match = self._first_kind(word)
        return self._terminals[int(match.lastindex) - 1][0] if match else "?"

    def matches(self, text: str) -> Iterator[re.Match[str]]:
        """The tokens as regular-expression matches, whose group 1 is the word."""
        return self._scanner.finditer(text)

    def stretches(self, text: str, separator: str) -> Iterator[tuple[list[str], Sequence[int]]]:
        """The words between separators that stand outside brackets, and where each starts."""
        words: list[str] = []
        starts, opened = array("q"), array("q")
        for match in self.matches(text):
            word, start = match[1], match.start(1)
            if word and word != separator:
                words.append(sys.intern(word))
                starts.append(start)
                if word in _OPENING:
                    opened.append(start)
                elif word in _CLOSING and opened:
                    opened.pop()
                if len(opened) > limits.NESTING:
                    cause = f"brackets are nested more than {limits.NESTING:,} deep, the limit"
                    raise TooLarge(cause).at(text, start)
                if len(words) > limits.WORDS:
                    cause = f"there are more than {limits.WORDS:,} names and symbols, the limit"
                    raise TooLarge(cause).at(text, starts[0])
            elif words and not (opened and separator):
                starts.append(starts[-1] + len(words[-1]))
                words.append("")
                yield words, starts
                words, starts = [], array("q")
        if words:
            raise Unfinished(f"this '{text[opened[-1]]}' is never closed").at(text, opened[-1])

    def offset(self, text: str, index: int) -> int:
        """Where the word at `index` starts."""
        match = next(islice(self.matches(text), index, None))
        return match.start(1) if match[1] else match.start()

    def parse(self, text: str, start: str, builder: Builder, file: str | None = None) -> Any:
        """Read all of `text` as the rule `start`."""
        try:
            words = self.words(text)
        except OcfError as error:
            raise error.in_file(file) from None
        return self.parse_words(
            words, start, builder, lambda error, i: error.at(text, self.offset(text, i), file)
        )

    def parse_words(
        self,
        words: Sequence[str],
        start: str,
        builder: Builder,
        locate: Callable[[OcfError, int], OcfError],
    ) -> Any:
        """Read tokens as the rule `start`; `locate` points an error at the word of an index."""
        kinds = {"": END}
        state = self._starts[start]
        states = [state]
        values: list[Any] = []
        index = 0
        try:
            for index, word in enumerate(words):
                kind = kinds.get(word)
                if kind is None:
                    kind = kinds[word] = self._terminal(word)
                while True:
                    action = state.get(kind)
                    if type(action) is dict:
                        state = action
                        states.append(state)
                        values.append(word)
                        break
                    if action is None:
                        kind = self._other_kind(word, kind, state, builder)
                        if kind is None:
                            cause, index = self._syntax_error(words, index, states, builder)
                            raise OcfError(cause)
                        continue
                    size, origin, passed, kept, method, collapses = action
                    if size == 1 and passed == 0:
                        state = states[-1] = states[-2][origin]
                        continue
                    base = len(values) - size
                    if passed is not None:
                        value = values[base + passed]
                    else:
                        value = []
                        for position, spliced in kept:
                            if not spliced:
                                value.append(values[base + position])
                            elif value:
                                value += values[base + position]
                            else:
                                value = values[base + position]
                        if collapses and len(value) == 1:
                            value = value[0]
                        elif method is not None:
                            value = getattr(builder, method)(*value)
                    del values[base:], states[base + 1 :]
                    state = states[-1][origin]
                    states.append(state)
                    values.append(value)
        except BadWord as error:
            blamed = next((i for i in range(index - 1, -1, -1) if words[i] == error.word), index)
            raise locate(OcfError(error.cause), blamed) from None
        except OcfError as error:
            # Past a syntax error, the culprit is what was just read, not the word after it.
            raise locate(error, index if kind is None else max(0, index - 1)) from None
        return values[0]

    def _other_kind(
        self, word: str, kind: str, state: Mapping[str, Any], builder: Builder
    ) -> str | None:
        if word in builder.reserved:
            return None
        for name, pattern in self._terminals:
            if name != kind and name in state and re.fullmatch(pattern, word):
                return name
        return None

    def _syntax_error(
        self, words: Sequence[str], index: int, states: list[dict[str, Any]], builder: Builder
    ) -> tuple[str, int]:
        if diagnosis := builder.diagnose(words, index):
            return diagnosis
        unclosed = _unclosed(words[:index])
        if unclosed and not words[index]:
            return f"this '{words[unclosed[-1]]}' is never closed", unclosed[-1]
        descriptions = {END: "the end", **self._literals, **builder.descriptions}
        kinds = [kind for kind in (*dict(self._terminals), END) if _accepts(states, kind)]
        described = (descriptions.get(_own_name(k), descriptions.get(k, "")) for k in kinds)
        expected = [text for text in dict.fromkeys(described) if text]
        found = (
            f"unexpected '{shorten(words[index])}'" if words[index] else "the text ends too early"
        )
        if not 0 < len(expected) <= 8:
            return found, index
        listed = ", ".join(expected[:-1]) + " or " * (len(expected) > 1) + expected[-1]
        return f"{found}; expected {listed}", index


def grammar_folder() -> str:
    """Where the grammars are: inside an installed package, or beside it in a checkout."""
    package = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
    installed = os.path.join(package, "grammar")
    return (
        installed if os.path.isdir(installed) else os.path.join(os.path.dirname(package), "grammar")
    )


@cache
def load_grammar(name: str, *starts: str) -> Grammar:
    """The grammar `grammar/<name>.lark`, built on first use."""
    return Grammar(name, starts)


def _classifier(terminals: Sequence[tuple[str, str]]) -> Callable[[str], Any]:
    return re.compile("|".join(f"({pattern})" for _, pattern in terminals)).fullmatch


def _own_name(symbol: str) -> str:
    """A name without the prefix that `%import` gives it."""
    return symbol.rpartition("__")[2].lstrip("_")


def _reduction(rule: Any) -> _Reduction:
    origin = str(rule.origin.name)
    kept = tuple(
        (position, not symbol.is_term and symbol.name.startswith("_"))
        for position, symbol in enumerate(rule.expansion)
        if not (symbol.is_term and symbol.filter_out)
    )
    collapses = bool(rule.options.expand1) and not rule.alias
    method = None if origin.startswith("_") else _own_name(rule.alias or origin)
    passes = len(kept) == 1 and (method is None if kept[0][1] else collapses)
    return _Reduction(
        len(rule.expansion), origin, kept[0][0] if passes else None, kept, method, collapses
    )


def _accepts(states: list[dict[str, Any]], kind: str) -> bool:
    """Whether a terminal could come next. LALR's own rows list too many."""
    stack = states.copy()
    while isinstance(action := stack[-1].get(kind), _Reduction):
        del stack[len(stack) - action.size :]
        stack.append(stack[-1][action.origin])
    return action is not None


def _unclosed(words: Sequence[str]) -> list[int]:
    opened: list[int] = []
    for index, word in enumerate(words):
        if word in _OPENING:
            opened.append(index)
        elif word in _CLOSING and opened:
            opened.pop()
    return opened
