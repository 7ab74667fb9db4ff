"""Reading scripts statement by statement."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from itertools import islice
from typing import Any, NamedTuple

from ocflogic.logic.signature import Signature
from ocflogic.support import limits
from ocflogic.support.errors import OcfError, TooLarge, Undecided
from ocflogic.support.files import read_text
from ocflogic.syntax.statement_builder import (
    Instance,
    Option,
    StatementBuilder,
    named_options,
)
from ocflogic.syntax.statement_builder import script_grammar as script_grammar


class Script(NamedTuple):
    """A script's text, the file that holds it, and the folder that its paths start from."""

    text: str
    file: str | None
    folder: str
    is_included: bool = False


class Statement(NamedTuple):
    """A command with its parsed arguments and options, and its place in a script.

    A statement with `for` is read as one of these for each `binding`, such as "X = tweety".
    `expected` is what follows `expect`, or `None`.
    """

    command: str
    arguments: list[Any]
    options: dict[str, Any]
    label: str | None
    expected: Any
    binding: str
    text: str
    script: Script
    offset: int
    line: int

    @property
    def file(self) -> str | None:
        """The file that the statement stands in."""
        return self.script.file

    def locate(self, error: OcfError) -> OcfError:
        """Point an error that has no place yet at this statement."""
        # It may be about a file that the statement names.
        if error.file is not None and (error.file != self.file or error.line is None):
            error = type(error)(str(error).partition("\n")[0])
        if self.binding and error.line is None:
            error.cause += f" (where {self.binding})"
        return error.at(self.script.text, self.offset, self.file)


class ScriptReader:
    """Reads statements, keeping what `sort`, `var` and `let` declare for the ones that follow."""

    def __init__(self) -> None:
        self._builder = StatementBuilder()
        self._signature = Signature()

    @property
    def signature(self) -> Signature:
        """The variables and sorts declared so far. Setting it replaces the variables."""
        declared, sorts, known = self._builder.declared, self._builder.sorts, self._signature
        if len(declared) > len(known) or len(sorts) > len(known.sorts):
            added = list(islice(reversed(declared.values()), len(declared) - len(known)))
            self._signature = known.union(Signature(added[::-1], sorts))
        return self._signature

    @signature.setter
    def signature(self, signature: Signature) -> None:
        builder = self._builder
        if signature is not self._signature or len(builder.declared) > len(signature):
            self._signature = signature
            builder.declared.clear()
            builder.declared.update(signature.by_name)
            builder.declared_sorts.update(signature.sorts)
            for name in builder.defined.keys() & builder.declared.keys():
                del builder.defined[name]

    @property
    def names(self) -> list[str]:
        """Every name that a formula can use."""
        return [*self._builder.declared, *self._builder.defined]

    def can_follow(self, words: Sequence[str]) -> set[str]:
        """The keywords and the kinds of words that can continue a statement."""
        return script_grammar().expected(words, "statement", self._builder)

    def groups(
        self, text: str, file: str | None = None, folder: str | None = None
    ) -> Iterator[list[Statement]]:
        """Each statement, as the list of its instances, with those of included files in place.

        Parsing is lazy, so that the caller can change the signature between statements. Paths
        start from `folder`, which is by default that of `file`.
        """
        folder = os.path.dirname(file or "") if folder is None else folder
        return self._read([Script(text, file, folder)])

    def _read(self, scripts: list[Script]) -> Iterator[list[Statement]]:
        """The statements of the last script, which the ones before it include."""
        script = scripts[-1]
        line, counted_to = 1, 0
        for words, starts in _logical_lines(script):
            line += script.text.count("\n", counted_to, starts[0])
            counted_to = starts[0]
            words[0] = words[0].lower()
            group = _instances(self._parse(words, starts, script), words, starts, script, line)
            if words[0] == "include":
                for statement in group:
                    yield from self._read([*scripts, _included(statement, scripts)])
            elif group:
                yield group

    def _parse(self, words: list[str], starts: Sequence[int], script: Script) -> list[Instance]:
        grammar, builder = script_grammar(), self._builder

        def locate(error: OcfError, index: int) -> OcfError:
            return error.at(script.text, starts[index], script.file)

        def parse(names: Sequence[str] = ()) -> Any:
            checkpoint = builder.checkpoint()
            try:
                return grammar.parse_words(words, "statement", builder, locate, names)
            except BaseException:
                builder.take_back(checkpoint)
                raise

        # With a variable of that name, `worlds relative` asks about it.
        if words[1] in builder.declared and words[1] in _keywords():
            with suppress(OcfError):
                return list(parse([words[1]]))
        try:
            return list(parse())
        except (TooLarge, Undecided):
            raise
        except OcfError as error:
            # No keyword is reserved, so `count expect` may ask about a variable of that name.
            if keywords := _keywords().intersection(words[1:]) - {words[0]}:
                with suppress(OcfError):
                    return list(parse(sorted(keywords)))
            raise error from None


@cache
def _keywords() -> frozenset[str]:
    return frozenset(["for", *script_grammar().keywords()])


def _logical_lines(script: Script) -> Iterator[tuple[list[str], Sequence[int]]]:
    try:
        yield from script_grammar().stretches(script.text, "\n")
    except OcfError as error:
        raise error.in_file(script.file) from None


def _instances(
    instances: list[Instance], words: list[str], starts: Sequence[int], script: Script, line: int
) -> list[Statement]:
    group, text = [], ""
    for arguments, binding in instances:
        options: dict[str, Any] = {}
        if Option in map(type, arguments):
            try:
                options = named_options([part for part in arguments if type(part) is Option])
            except OcfError as error:
                raise error.at(script.text, starts[0], script.file) from None
            arguments = [part for part in arguments if type(part) is not Option]
        label, expected = options.pop("label", None), options.pop("expect", None)
        text = text or _text(script.text, words, starts, expected is not None)
        parsed = words[0], arguments, options, label, expected, binding
        group.append(Statement(*parsed, text, script, starts[0], line))
    return group


def _text(source: str, words: list[str], starts: Sequence[int], has_expect: bool) -> str:
    """A statement on one line, without its comments and without `expect`."""
    count = len(words) - 1
    if has_expect:
        count -= words[-2::-1].index("expect") + 1
    text = source[starts[0] : starts[count]].rstrip()
    if "\n" in text:
        gaps = zip(words[:count], starts, starts[1:], strict=False)
        text = "".join(w + " " * (start + len(w) < after) for w, start, after in gaps).rstrip()
    return text


def _included(statement: Statement, scripts: Sequence[Script]) -> Script:
    path = os.path.join(statement.script.folder, statement.arguments[0])
    try:
        text = read_text(path)
        files = [script.file for script in scripts if script.file]
        for position, file in enumerate(files):
            if os.path.realpath(file) == os.path.realpath(path):
                cycle = " -> ".join(map(os.path.basename, [*files[position:], path]))
                raise OcfError(f"the includes form a cycle: {cycle}")
        if len(scripts) > limits.BINDERS:
            raise TooLarge(f"includes are nested more than {limits.BINDERS} deep, the limit")
    except OcfError as error:
        raise statement.locate(error) from None
    return Script(text, path, os.path.dirname(path), is_included=True)
