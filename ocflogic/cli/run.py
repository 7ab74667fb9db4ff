"""`ocflogic run`."""

import argparse
import os

from ocflogic.cli.main import UNDECIDED
from ocflogic.engines.choice import ENGINES
from ocflogic.script.interpreter import Interpreter
from ocflogic.support.errors import Undecided
from ocflogic.support.files import read_text


def add_interpreter_options(parser: argparse.ArgumentParser) -> None:
    """The options that `run` and `repl` share."""
    parser.add_argument("--engine", choices=ENGINES, default="auto", help="default: auto")
    parser.add_argument(
        "--timeout", type=float, metavar="SECONDS", help="the time that each statement may take"
    )


def configure(parser: argparse.ArgumentParser) -> None:
    """Declare the arguments."""
    parser.add_argument("script", help="an .ocf file")
    parser.add_argument("--json", action="store_true", help="print the answers as a JSON list")
    add_interpreter_options(parser)


def run(arguments: argparse.Namespace) -> int:
    """Print each answer as it is found, or all of them as JSON at the end."""
    script = arguments.script
    interpreter = Interpreter(arguments.engine, arguments.timeout, os.path.dirname(script))
    status, answers = 0, []
    for answer in interpreter.run(read_text(script), script):
        if isinstance(answer.value, Undecided):
            status = UNDECIDED
        if arguments.json:
            answers.append(answer.data())
        else:
            print(answer)
    if arguments.json:
        from ocflogic.cli.output import print_json

        print_json(answers)
    return status
