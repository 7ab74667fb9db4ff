"""Running the statements of a script."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any

from ocflogic.script import session as sessions
from ocflogic.script.commands.changes import origin
from ocflogic.script.replies import Reply, is_expected
from ocflogic.script.session import Session
from ocflogic.script.table import COMMANDS, Command, Result
from ocflogic.support.activity import working_on
from ocflogic.support.deadline import time_limit
from ocflogic.support.errors import OcfError, Undecided
from ocflogic.syntax.statements import Statement

_UNLIMITED = nullcontext()


class Interpreter:
    """Runs scripts in one session. A statement that fails leaves everything as it was.

    Args:
        engine: The engine of every ranking.
        timeout: The seconds that each statement may take.
        folder: Where paths start from in text that is no file's.

    Examples:
        >>> for reply in Interpreter().run("var a\\nrevise a strength 2\\nrank not a"):
        ...     print(reply)
        rank not a: 2
    """

    def __init__(
        self, engine: str = "auto", timeout: float | None = None, folder: str = ""
    ) -> None:
        with time_limit(timeout):  # refuses a bad one before a statement gets the blame
            self.session = Session(engine)
        self._timeout, self._folder = timeout, folder

    def load(self, path: str, epsilon: float | None = None) -> None:
        """Start from the ranking in a file, as the statement `load` does."""
        working_on(f"loading {path}")
        with self._limited():
            self.session.replace(sessions.load(path, self.session.engine, epsilon))

    def run(self, source: str, file: str | None = None) -> Iterator[Reply]:
        """Run each statement as the answers are asked for."""
        groups = self.session.reader.groups(source, file, None if file else self._folder)
        while True:
            with self._limited():
                group = next(groups, None)
            if group is None:
                return
            first, command = group[0], COMMANDS[group[0].command]
            working_on(f"line {first.line}: {first.text[:200]}")
            self.session.folder = first.script.folder
            calls = [group] if command.together else [[statement] for statement in group]
            if command.result is Result.ANSWER:
                yield from (self._ask(command, instances) for instances in calls)
            elif first.expected is not None:
                raise first.locate(OcfError("only a query can end in 'expect'"))
            elif command.run is not None:
                self._do(command, calls)

    def _ask(self, command: Command, instances: Sequence[Statement]) -> Reply:
        statement = _speaker(instances)
        try:
            with self._limited():
                value = self._call(command, instances)
                if statement.expected is None:
                    return Reply(statement, value)
                signature = self.session.reader.signature
                return Reply(statement, value, is_expected(value, statement.expected, signature))
        except Undecided as error:
            return Reply(statement, error)
        except OcfError as error:
            raise statement.locate(error) from None

    def _do(self, command: Command, calls: Sequence[Sequence[Statement]]) -> None:
        checkpoint = self.session.checkpoint()
        try:
            with self._limited():
                for number, instances in enumerate(calls):
                    self._step(command, instances, is_first=number == 0)
        except BaseException:
            self.session.take_back(checkpoint)
            raise

    def _step(self, command: Command, instances: Sequence[Statement], is_first: bool) -> None:
        try:
            ranking = self._call(command, instances)
        except OcfError as error:
            raise _speaker(instances).locate(error) from None
        if command.result is Result.RANKING:
            statement = instances[0]
            is_notable = statement.binding or statement.label or statement.script.is_included
            if is_notable and not command.together:
                ranking = ranking.annotate(origin(statement))
            self.session.advance(ranking, same_statement=not is_first)

    def _limited(self) -> AbstractContextManager[None]:
        return _UNLIMITED if self._timeout is None else time_limit(self._timeout)

    def _call(self, command: Command, instances: Sequence[Statement]) -> Any:
        assert command.run is not None
        if command.together:
            return command.run(self.session, instances)
        return command.run(self.session, *instances[0].arguments, **instances[0].options)


def _speaker(instances: Sequence[Statement]) -> Statement:
    """The statement that stands for one call, in its answer or its error."""
    return instances[0] if len(instances) == 1 else instances[0]._replace(binding="")
