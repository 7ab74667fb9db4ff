"""`ocflogic check`."""

import argparse
import sys
from contextlib import closing
from functools import partial

from ocflogic.cli.bases import add_base_options, fan_out_options, report
from ocflogic.cli.main import BAD_INPUT
from ocflogic.errors import OcfError
from ocflogic.inference import BeliefBase, Consistency
from ocflogic.inference.reports import SHOWN
from ocflogic.parallel import fan_out
from ocflogic.text import printable


def configure(parser: argparse.ArgumentParser) -> None:
    """Declare the arguments."""
    parser.add_argument(
        "bases", nargs="+", metavar="BASE", help="a .cl, .ocf or TweetyProject file"
    )
    parser.add_argument("--full", action="store_true", help="list every rule of a large base")
    parser.add_argument("--json", action="store_true", help="print a JSON list, one entry a base")
    add_base_options(parser, "base")


def run(arguments: argparse.Namespace) -> int:
    """Print a report on each base. A contradictory one counts as bad input."""
    files = arguments.bases
    job = partial(_checked, name=arguments.name, timeout=arguments.timeout)
    statuses, entries = set(), []
    with closing(fan_out(job, files, **fan_out_options(arguments, len(files)))) as results:
        for result, file in zip(results, files, strict=True):
            if isinstance(result, OcfError):
                statuses.add(report(result, file))
                continue
            if result.status == "contradictory":
                statuses.add(BAD_INPUT)
            if arguments.json:
                entries.append({"base": file, **result.data()})
            else:
                lines = map(printable, result.lines(sys.maxsize if arguments.full else SHOWN))
                print(f"{printable(file)} is", "\n".join(lines))
    if entries:
        from ocflogic.cli.output import print_json

        print_json(entries)
    return min(statuses, default=0)


def _checked(file: str, name: str | None, timeout: float | None) -> Consistency | OcfError:
    try:
        return BeliefBase.load(file, name).check(timeout)
    except OcfError as error:
        return error
