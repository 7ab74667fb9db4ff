"""Running the Lark grammars in `grammar/`.

Lark turns a grammar into LALR tables. The loop here runs them several times faster than Lark's
own, since it makes no token objects and works out positions only for errors. It never recurses.
`benchmarks/parsing.py` compares the two.

A word may fit two terminals, as a keyword also fits NAME. The one of higher priority is tried
first and the other where that has no place, so keywords stay usable as names.
"""

import re
import sys
from array import array
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import islice
from typing import Any, ClassVar, NamedTuple, TypeAlias

from ocflogic.support import limits
from ocflogic.support.errors import OcfError, TooLarge
from ocflogic.syntax.characters import stray_character
from ocflogic.syntax.tables import load_tables, own_name
from ocflogic.text import shorten

END = "$END"
_REMEMBERED_WORDS, _REMEMBERED_LENGTH = 20_000, 100
_OPENING, _CLOSING = frozenset("({["), frozenset(")}]")

# Maps each symbol to the next state or to a reduction.
State: TypeAlias = dict[Any, Any]


class Unfinished(OcfError):
    """The text ends inside brackets."""


class BadWord(OcfError):
    """Raised by a builder to blame the latest occurrence of a word, or else of the next one."""

    def __init__(self, cause: str, *words: str) -> None:
        super().__init__(cause)
        self.words = words


class Tree(NamedTuple):
    """A call of a builder's method that is put off, and the index of the word after its text."""

    method: str
    parts: list["Tree | str"]
    end: int


class FailedAt(Exception):
    """Carries an error out of a `Tree`, with that tree's `end`."""

    def __init__(self, error: OcfError, end: int) -> None:
        self.error, self.end = error, end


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

    def defers(self, words: Sequence[str]) -> bool:
        """Whether to parse these words into a `Tree` for `evaluate`, not call methods at once."""
        return False

    def evaluate(self, tree: Tree) -> Any:
        """The value of a whole text whose calls were put off."""
        raise NotImplementedError


class Reduction(NamedTuple):
    """How the values of a rule's parts become the rule's value."""

    size: int
    origin: str
    passed: int | None  # the position of the one part that is the rule's value
    kept: Sequence[tuple[int, bool]]  # the positions of parts, and whether each is spliced
    method: str | None
    collapses: bool


class _Shortcut:
    """Stands for a rule that only passes its one part on, when the terminal `kind` is next.

    Runs of such rules, as from a name up to a formula, are most of the work. Where a run ends
    depends only on the state below it, so that state keeps the result, with the shortcut as key.
    """

    size = 1

    def __init__(self, origin: str, kind: str) -> None:
        self.origin, self._kind = origin, kind

    def follow(self, below: State) -> State:
        state: State = below[self.origin]
        while type(action := state.get(self._kind)) is _Shortcut or (
            type(action) is Reduction and (action.size, action.passed) == (1, 0)
        ):
            state = below[action.origin]
        below[self] = state
        return state


class Grammar:
    """A grammar file and its tables. Its terminals must have no capturing groups."""

    def __init__(self, name: str, starts: Sequence[str]) -> None:
        tables = load_tables(name, starts)
        self._scanner = re.compile(tables["scanner"])
        self._terminals = tables["terminals"]
        self._first_kind = re.compile("|".join(f"({p})" for _, p in self._terminals)).fullmatch
        self._literals = {kind: f"'{text}'" for kind, text in tables["literals"].items()}
        self._name = next(kind for kind, _ in self._terminals if own_name(kind) == "NAME")
        self._known_kinds = {"": END}  # the terminal of each word that was seen lately
        reductions = [Reduction(*rule) for rule in tables["rules"]]
        states: list[State] = [{} for _ in tables["states"]]
        for state, (shifts, complete) in zip(states, tables["states"], strict=True):
            for symbol, target in shifts.items():
                state[symbol] = states[target]
            for rule, symbols in complete.items():
                state.update(dict.fromkeys(symbols.split(), reductions[int(rule)]))
        self._starts = {start: states[first] for start, (first, _) in tables["starts"].items()}
        for _, last in tables["starts"].values():
            states[last][END] = {}  # shifting the end accepts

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
        return own_name(self._terminal(word))

    def _terminal(self, word: str) -> str:
        match = self._first_kind(word)
        return self._terminals[match.lastindex - 1][0] if match and match.lastindex else "?"

    def _checked_terminal(self, word: str) -> str:
        kind = self._terminal(word)
        if kind == self._name and not word.isascii() and (stray := stray_character(word)):
            raise OcfError(stray)
        return kind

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
        names: Iterable[str] = (),
    ) -> Any:
        """Read tokens as the rule `start`; `locate` points an error at the word of an index.

        The keywords in `names` are tried as names first.
        """
        kinds = dict.fromkeys(names, self._name) if names else self._known_kinds
        kinds[""] = END
        if len(kinds) > _REMEMBERED_WORDS:
            kinds = self._known_kinds = {"": END}
        deferred = builder.defers(words)
        state = self._starts[start]
        states = [state]
        values: list[Any] = []
        index = 0
        try:
            for index, word in enumerate(words):
                kind = kinds.get(word)
                if kind is None:
                    kind = self._checked_terminal(word)
                    if len(word) <= _REMEMBERED_LENGTH:
                        kinds[word] = kind
                while True:
                    action = state.get(kind)
                    if type(action) is dict:
                        state = action
                        states.append(state)
                        values.append(word)
                        break
                    if type(action) is _Shortcut:
                        state = states[-1] = states[-2].get(action) or action.follow(states[-2])
                        continue
                    if action is None:
                        kind = self._other_kind(word, kind, state, builder)
                        if kind is None:
                            cause, index = self._syntax_error(words, index, states, builder)
                            raise OcfError(cause)
                        continue
                    size, origin, passed, kept, method, collapses = action
                    if size == 1 and passed == 0:
                        state[kind] = _Shortcut(origin, kind)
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
                        elif method is not None and deferred:
                            value = Tree(method, value, index)
                        elif method is not None:
                            value = getattr(builder, method)(*value)
                    del values[base:], states[base + 1 :]
                    state = states[-1][origin]
                    states.append(state)
                    values.append(value)
            return builder.evaluate(values[0]) if deferred else values[0]
        except FailedAt as failure:
            raise locate(*_blamed(failure.error, words, failure.end)) from None
        except OcfError as error:
            # A builder's error is about what was just read, a syntax error about the next word.
            raise locate(
                *((error, index) if kind is None else _blamed(error, words, index))
            ) from None

    def expected(self, words: Sequence[str], start: str, builder: Builder) -> set[str]:
        """What can follow these words: the text of literals, and the names of other terminals."""
        states = [self._starts[start]]
        for word in words:
            first = self._terminal(word)
            fitting = (k for k in (first, self._name) if _advanced(states, k) is not None)
            kind = next(fitting, None)
            if kind is None or (kind != first and word in builder.reserved):
                return set()
            states = _advanced(states, kind) or []
        kinds = (kind for kind, _ in self._terminals if _advanced(states, kind) is not None)
        return {self._literals[k][1:-1] if k in self._literals else own_name(k) for k in kinds}

    def _other_kind(self, word: str, kind: str, state: State, builder: Builder) -> str | None:
        if word in builder.reserved:
            return None
        for name, pattern in self._terminals:
            if name != kind and name in state and re.fullmatch(pattern, word):
                return name
        return None

    def _syntax_error(
        self, words: Sequence[str], index: int, states: list[State], builder: Builder
    ) -> tuple[str, int]:
        if diagnosis := builder.diagnose(words, index):
            return diagnosis
        unclosed = _unclosed(words[:index])
        if unclosed and not words[index]:
            return f"this '{words[unclosed[-1]]}' is never closed", unclosed[-1]
        descriptions = {END: "the end", **self._literals, **builder.descriptions}
        kinds = [kind for kind in (*dict(self._terminals), END) if _advanced(states, kind)]
        described = (descriptions.get(own_name(k), descriptions.get(k, "")) for k in kinds)
        expected = [text for text in dict.fromkeys(described) if text]
        found = (
            f"unexpected '{shorten(words[index])}'" if words[index] else "the text ends too early"
        )
        if not 0 < len(expected) <= 8:
            return found, index
        listed = ", ".join(expected[:-1]) + " or " * (len(expected) > 1) + expected[-1]
        return f"{found}; expected {listed}", index


@cache
def load_grammar(name: str, *starts: str) -> Grammar:
    """The grammar `grammar/<name>.lark`, built on first use."""
    return Grammar(name, starts)


def _blamed(error: OcfError, words: Sequence[str], end: int) -> tuple[OcfError, int]:
    """A builder's error about the words before `end`, and the word that it should point at."""
    last = max(0, end - 1)
    if not isinstance(error, BadWord):
        return error, last
    found = (i for word in error.words for i in range(last, -1, -1) if _stands(word, words, i))
    return OcfError(error.cause), next(found, last)


def _stands(word: str, words: Sequence[str], index: int) -> bool:
    """Whether a word starts here. A builder joins several into one, as in `p(a, b)` or `-1`."""
    if word[:1] != "-" and not word.endswith(")"):
        return words[index] == word
    joined = "".join(words[index : index + len(word)]) if word.startswith(words[index]) else ""
    return joined.startswith(word.replace(", ", ","))


def _advanced(states: list[State], kind: str) -> list[State] | None:
    """The stack of states after a terminal, if that could come next. LALR's rows list too many."""
    stack = states.copy()
    while isinstance(action := stack[-1].get(kind), Reduction | _Shortcut):
        del stack[len(stack) - action.size :]
        stack.append(stack[-1][action.origin])
    return None if action is None else [*stack, action]


def _unclosed(words: Sequence[str]) -> list[int]:
    opened: list[int] = []
    for index, word in enumerate(words):
        if word in _OPENING:
            opened.append(index)
        elif word in _CLOSING and opened:
            opened.pop()
    return opened
