"""The `ocflogic` command. Only the subcommand in use is imported."""

import argparse
import importlib
import io
import os
import sys
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext, suppress

from ocflogic import __version__
from ocflogic.support.activity import status_line
from ocflogic.support.errors import OcfError, Undecided
from ocflogic.support.files import protecting_inputs

COMMANDS = {
    "run": "run a script of revisions and queries",
    "repl": "type a script's statements one at a time",
    "infer": "ask what follows from a belief base",
    "check": "test a belief base for consistency and show its layers",
    "experiment": "run the reinforcement-learning experiments",
}
BAD_INPUT, UNDECIDED, INTERRUPTED, BROKEN_PIPE = 2, 3, 130, 141


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command and return its exit status."""
    words = list(sys.argv[1:] if argv is None else argv)
    if sys.stdout is None:
        print("error: standard output is closed", file=sys.stderr)
        return BAD_INPUT
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        arguments = _parser(words[0] if words else None).parse_args(words)
        # The prompt shows a status line for each statement, and none while it waits.
        shown = nullcontext() if words[0] == "repl" else status_line_for(arguments)
        with protecting_inputs(), shown:
            status: int = arguments.run(arguments)
        sys.stdout.flush()
    except OcfError as error:
        return report(error)
    except MemoryError:
        print("error: out of memory", file=sys.stderr)
        return BAD_INPUT
    except KeyboardInterrupt:
        with suppress(OSError):  # A closed terminal may be what interrupted.
            print("interrupted", file=sys.stderr)
        return INTERRUPTED
    except OSError as error:
        # Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if isinstance(error, BrokenPipeError):  # the reader has what it wants
            return BROKEN_PIPE
        return report(error)
    return status


def report(error: Exception) -> int:
    """Print an error, and return the exit status for it."""
    print(f"error: {error}", file=sys.stderr)
    return UNDECIDED if isinstance(error, Undecided) else BAD_INPUT


def status_line_for(arguments: argparse.Namespace) -> AbstractContextManager[None]:
    """The status line of a command, with the options that bound its work."""
    options = vars(arguments)
    if options.get("quiet") or options.get("progress") is False:
        return nullcontext()
    if "timeout" not in options:
        return status_line("bound it with --runs or --episodes")
    if arguments.timeout is None:
        return status_line("bound it with --timeout SECONDS")
    return status_line(f"--timeout is {arguments.timeout:g} s")


def _parser(chosen: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="ocflogic", description="Reason with ranking functions.")
    parser.add_argument("--version", action="version", version=f"ocflogic {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary.capitalize() + ".")
        if name == chosen:
            module = importlib.import_module(f"ocflogic.cli.{name}")
            module.configure(command)
            command.set_defaults(run=module.run)
    return parser
