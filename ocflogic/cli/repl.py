"""`ocflogic repl`."""

import argparse
import io
import os
import re
import sys
from collections.abc import Callable
from typing import Any

from ocflogic.cli.main import BAD_INPUT
from ocflogic.cli.run import add_interpreter_options
from ocflogic.ranking.operators.table import OPERATORS
from ocflogic.script.interpreter import Interpreter
from ocflogic.support.errors import OcfError
from ocflogic.support.files import read_text
from ocflogic.support.optional import require
from ocflogic.syntax.driver import Unfinished
from ocflogic.syntax.printing import RESERVED, word
from ocflogic.syntax.statements import ScriptReader, script_grammar

_HELP = """\
var bird, flies                 declare variables; also: var colour in {black, white}
start uniform                   or: start empty, start { 0: bird  1: true }
revise (flies | bird)           also: revise bird strength 2 operator spohn
contract F, condition F         give up a belief; learn a fact for certain
rank F, maxrank F, degree F     ask for a number; believes F asks for yes or no
show, worlds F, beliefs         the table of ranks; the best worlds; the belief set
why believes F                  the worlds and the revisions behind an answer
history, diff, undo             the steps so far; what the last one changed; take it back
rule (B | A), entails (B | A)   build a belief base and ask it
save "k.json", load "k.json"    keep a ranking with its history
Tab completes, Ctrl-C stops a statement, and quit or Ctrl-D leaves."""
_WORD = r"[\w-]*"


def configure(parser: argparse.ArgumentParser) -> None:
    """Declare the arguments."""
    parser.add_argument("script", nargs="?", help="an .ocf file to run first")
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
    ask = _prompt(interpreter.reader, arguments.history) if interactive else lambda _: input()
    if arguments.script:
        interpreter.folder = os.path.dirname(arguments.script)
        for answer in interpreter.run(read_text(arguments.script), arguments.script):
            print(answer)
        interpreter.folder = ""
    if interactive:
        print("ocflogic: type help for the statements, quit to leave")
    status, text = 0, ""
    while True:
        try:
            text += ask("...  " if text else "ocf> ") + "\n"
            if text.strip() in ("quit", "exit"):
                return status
            if text.strip() == "help":
                print(_HELP)
            else:
                for answer in interpreter.run(text):
                    print(answer.value_text())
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


def completions(reader: ScriptReader, before: str) -> list[str]:
    """The words that can continue the text before the cursor."""
    grammar = script_grammar()
    statements = grammar.keywords("statement")
    earlier = re.sub(_WORD + "$", "", before, count=1).strip()
    if not earlier:
        return sorted([*statements, "help", "quit"])
    if earlier.endswith("operator") or earlier == "postulates":
        return list(OPERATORS)
    if earlier.endswith("system"):
        from ocflogic.inference import SYSTEMS

        return list(SYSTEMS)
    if earlier == "why":
        return ["believes", "rank", "maxrank"]
    setting = re.search(r"(\w+)\s*(?:!?=|in\s*\{[^}]*)$", earlier[-1000:])
    if setting and setting[1] in reader.signature:
        return [word(value) for value in reader.signature[setting[1]]]
    others = sorted(RESERVED.union(grammar.keywords()).difference(statements))
    return [*map(word, reader.names), *others]


def _prompt(reader: ScriptReader, history_file: str) -> Callable[[str], str]:
    toolkit = require("prompt_toolkit", "repl")
    session: Any = toolkit.PromptSession(
        history=_history(toolkit, os.path.expanduser(history_file)),
        completer=toolkit.completion.WordCompleter(
            lambda: completions(reader, session.default_buffer.document.current_line_before_cursor),
            pattern=re.compile(_WORD),
        ),
        complete_while_typing=False,
    )
    return lambda label: str(session.prompt(label))


def _history(toolkit: Any, path: str) -> Any:
    if path:
        try:
            # Typed rules may be private, so only the user can read a new file.
            os.close(os.open(path, os.O_RDWR | os.O_CREAT, 0o600))
        except OSError as error:
            print(f"typed lines will not be kept: {error}", file=sys.stderr)
        else:
            return toolkit.history.FileHistory(path)
    return toolkit.history.InMemoryHistory()
