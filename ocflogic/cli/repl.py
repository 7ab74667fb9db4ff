"""`ocflogic repl`."""

import argparse
import io
import os
import sys
from collections.abc import Callable
from typing import Any

from ocflogic.cli.main import BAD_INPUT, status_line_for
from ocflogic.cli.run import UNEXPECTED, add_interpreter_options, run_files, status_of
from ocflogic.script.assistance import WORD, completions, highlighted
from ocflogic.script.help import help_text
from ocflogic.script.interpreter import Interpreter
from ocflogic.script.session import Session
from ocflogic.support import file_kinds
from ocflogic.support.errors import OcfError
from ocflogic.support.optional import require
from ocflogic.syntax.driver import Unfinished

_STYLES = {
    "": "",
    "keyword": "bold ansiblue",
    "number": "ansicyan",
    "string": "ansigreen",
    "comment": "italic ansibrightblack",
    "sort": "ansimagenta",
    "index": "italic ansimagenta",
}


def configure(parser: argparse.ArgumentParser) -> None:
    """Declare the arguments."""
    parser.add_argument(
        "files", nargs="*", metavar="FILE", help="a model to start from, and scripts to run first"
    )
    parser.add_argument(
        "--history",
        metavar="FILE",
        default=os.path.join("~", ".ocflogic_history"),
        help="where typed lines are kept; '' keeps none (default: %(default)s)",
    )
    add_interpreter_options(parser)


def run(arguments: argparse.Namespace) -> int:
    """Read statements until the input ends. Only piped input makes an error count in the status."""
    interpreter = Interpreter(arguments.engine, arguments.timeout)
    if sys.stdin is None:
        raise OcfError("standard input is closed")
    interactive = sys.stdin.isatty()
    if not interactive and isinstance(sys.stdin, io.TextIOWrapper):
        sys.stdin.reconfigure(encoding="utf-8-sig")
    ask = _prompt(interpreter.session, arguments.history) if interactive else lambda _: input()
    status, text = 0, ""
    with status_line_for(arguments):
        for reply in run_files(interpreter, arguments):
            print(reply)
            if status_of(reply) == UNEXPECTED and not interactive:
                status = UNEXPECTED
    if interactive:
        print("ocflogic: type help for the statements, quit to leave")
    while True:
        try:
            text += ask("...  " if text else "ocf> ") + "\n"
            if text.strip() in ("quit", "exit"):
                return status
            if text.split()[:1] == ["help"]:
                print(help_text(" ".join(text.split()[1:])))
            else:
                with status_line_for(arguments):
                    missed = _answer(interpreter, text)
                status = status or UNEXPECTED * (missed and not interactive)
        except Unfinished:
            continue
        except (OcfError, UnicodeError) as error:
            print(f"error: {error}", file=sys.stderr)
            status = 0 if interactive else BAD_INPUT
        except KeyboardInterrupt:
            if not interactive:
                raise
            print("interrupted", file=sys.stderr)
        except EOFError:
            if text and not interactive:
                raise OcfError("the input ends inside brackets") from None
            return status
        text = ""


def _answer(interpreter: Interpreter, text: str) -> bool:
    """Print the answers to what was typed, and tell whether one missed its `expect`."""
    missed = False
    for reply in interpreter.run(text):
        binding = reply.statement.binding
        print(f"{binding}: " * bool(binding) + reply.value_text())
        missed |= status_of(reply) == UNEXPECTED
    return missed


def _prompt(session: Session, history_file: str) -> Callable[[str], str]:
    toolkit = require("prompt_toolkit", "repl")
    from prompt_toolkit.completion import Completer, Completion
    from prompt_toolkit.lexers import Lexer

    class Completing(Completer):
        def get_completions(self, document: Any, complete_event: Any) -> list[Completion]:
            before = document.current_line_before_cursor
            typed = next((m[0] for m in WORD.finditer(before) if m.end() == len(before)), "")
            offered = completions(session, before)
            return [Completion(word, -len(typed)) for word in offered if word.startswith(typed)]

    class Highlighting(Lexer):
        def lex_document(self, document: Any) -> Callable[[int], Any]:
            return lambda number: [
                (_STYLES[kind], text) for kind, text in highlighted(session, document.lines[number])
            ]

    prompt = toolkit.PromptSession(
        history=_history(toolkit, os.path.expanduser(history_file)),
        completer=Completing(),
        lexer=Highlighting(),
        complete_while_typing=False,
    )
    return lambda label: str(prompt.prompt(label))


def _history(toolkit: Any, path: str) -> Any:
    if kind := file_kinds.kind_of_name(path):
        raise OcfError(f"typed lines would be added to what its name marks as {kind}").in_file(path)
    if path:
        try:
            # Typed rules may be private, so only the user can read a new file.
            os.close(os.open(path, os.O_RDWR | os.O_CREAT, 0o600))
        except OSError as error:
            print(f"typed lines will not be kept: {error}", file=sys.stderr)
        else:
            return toolkit.history.FileHistory(path)
    return toolkit.history.InMemoryHistory()
