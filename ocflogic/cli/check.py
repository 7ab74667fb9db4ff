"""`ocflogic check`."""

import argparse
import sys
from contextlib import closing

from ocflogic.cli.bases import BASE_HELP, add_base_options, fan_out_options
from ocflogic.cli.main import BAD_INPUT, report
from ocflogic.inference.batch import check_many
from ocflogic.inference.contents import SHOWN
from ocflogic.support.errors import OcfError
from ocflogic.text import printable


def configure(parser: argparse.ArgumentParser) -> None:
    """Declare the arguments."""
    parser.add_argument("bases", nargs="+", metavar="BASE", help=BASE_HELP)
    parser.add_argument("--full", action="store_true", help="list every rule of a large base")
    parser.add_argument("--json", action="store_true", help="print a JSON list, one entry a base")
    add_base_options(parser, "base")


def run(arguments: argparse.Namespace) -> int:
    """Print a report on each base. A contradictory one counts as bad input."""
    files = arguments.bases
    how = fan_out_options(arguments, len(files))
    statuses, entries = set(), []
    with closing(check_many(files, arguments.name, arguments.timeout, **how)) as results:
        for result, file in zip(results, files, strict=True):
            if isinstance(result, OcfError):
                statuses.add(report(result.in_file(file)))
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
