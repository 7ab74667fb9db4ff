"""`ocflogic run`."""

import argparse
import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain

from ocflogic.cli.main import UNDECIDED
from ocflogic.cli.output import print_json
from ocflogic.engines.choice import ENGINES
from ocflogic.script.interpreter import Interpreter
from ocflogic.script.replies import Reply
from ocflogic.support import file_kinds
from ocflogic.support.errors import OcfError, Undecided
from ocflogic.support.files import read_text

UNEXPECTED = 1


def add_interpreter_options(parser: argparse.ArgumentParser) -> None:
    """The options that `run` and `repl` share."""
    parser.add_argument("--engine", choices=ENGINES, default="auto", help="default: auto")
    parser.add_argument(
        "--timeout", type=float, metavar="SECONDS", help="the time that each statement may take"
    )
    parser.add_argument(
        "--epsilon",
        type=float,
        help="for a Bayesian network: a probability of about epsilon^n has rank n (default: 0.1)",
    )


def configure(parser: argparse.ArgumentParser) -> None:
    """Declare the arguments."""
    parser.add_argument(
        "files",
        nargs="+",
        metavar="FILE",
        help="scripts; the first may be a saved ranking, a DIMACS file or a network to start from",
    )
    parser.add_argument(
        "-e",
        "--execute",
        action="append",
        default=[],
        metavar="STATEMENT",
        help="a statement to run after the files; may be given several times",
    )
    parser.add_argument("--json", action="store_true", help="print the answers as a JSON list")
    add_interpreter_options(parser)


@contextmanager
def _collecting_seldom() -> Iterator[None]:
    """Grounding makes millions of objects that stay, and the collector would take a third."""
    thresholds = gc.get_threshold()
    gc.set_threshold(50_000)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)


@_collecting_seldom()
def run(arguments: argparse.Namespace) -> int:
    """Print each answer as it is found, or all of them as JSON at the end."""
    interpreter = Interpreter(arguments.engine, arguments.timeout)
    statements = arguments.execute
    if not statements and all(map(is_model, arguments.files)):
        statements = ["offset", "worlds limit 1"]
    given = (interpreter.run(text, f"<-e {n}>") for n, text in enumerate(statements, 1))
    replies = chain(run_files(interpreter, arguments), chain.from_iterable(given))
    statuses, answers = set(), []
    for reply in replies:
        if arguments.json:
            answers.append(reply.data())
        else:
            print(reply)
        statuses.add(status_of(reply))
    if arguments.json:
        print_json(answers)
    return min(statuses - {0}, default=0)


def run_files(interpreter: Interpreter, arguments: argparse.Namespace) -> Iterator[Reply]:
    """Load the model on the command line, if there is one, and run the scripts."""
    if any(map(is_model, arguments.files[1:])):
        raise OcfError("only the first file can be a ranking or a model; the others are scripts")
    if arguments.epsilon is not None and not any(map(is_model, arguments.files)):
        raise OcfError("--epsilon is for a network on the command line; 'load' has its own")
    for file in arguments.files:
        if is_model(file):
            interpreter.load(file, arguments.epsilon)
        else:
            yield from interpreter.run(read_text(file), file)


def is_model(file: str) -> bool:
    """Whether a file's name says that it holds a ranking, not a script."""
    kind = file_kinds.kind_of_name(file)
    return kind in (file_kinds.NETWORK, file_kinds.DIMACS) or file.lower().endswith(".json")


def status_of(reply: Reply) -> int:
    """The exit status that an answer calls for. One that misses its `expect` is reported here."""
    if reply.as_expected is False:
        sys.stdout.flush()
        print(reply.miss(), file=sys.stderr)
        return UNEXPECTED
    return UNDECIDED if isinstance(reply.value, Undecided) else 0
