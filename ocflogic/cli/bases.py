"""What the commands on belief bases share."""

import argparse
import sys
from importlib.util import find_spec
from typing import Any

from ocflogic.inference.formats.table import FORMATS

BASE_HELP = f"a file in one of the formats {', '.join(format.title for format in FORMATS)}"


def add_base_options(parser: argparse.ArgumentParser, timed: str) -> None:
    """Declare the options; `timed` is what one timeout covers."""
    parser.add_argument("--name", help="which base to use, if a file has several")
    parser.add_argument(
        "--timeout", type=float, metavar="SECONDS", help=f"the time that each {timed} may take"
    )
    many = parser.add_argument_group("with several bases")
    many.add_argument("--workers", type=int, metavar="N", help="processes; default: one a core")
    many.add_argument("--scheduler", metavar="ADDRESS", help="use this Dask scheduler instead")
    many.add_argument(
        "--progress",
        action=argparse.BooleanOptionalAction,
        help="show a bar on standard error; default: in a terminal",
    )


def fan_out_options(arguments: argparse.Namespace, count: int) -> dict[str, Any]:
    """How to run on `count` bases. By default that needs no extra, and uses it if it is there."""
    workers, progress = arguments.workers, arguments.progress
    if workers is None and arguments.scheduler is None and not find_spec("joblib"):
        workers = 1
    if progress is None:
        progress = count > 1 and sys.stderr.isatty() and bool(find_spec("tqdm"))
    return {
        "workers": workers,
        "scheduler": arguments.scheduler,
        "progress": "bases" if progress else None,
    }
