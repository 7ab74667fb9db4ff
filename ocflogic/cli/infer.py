"""`ocflogic infer`."""

import argparse
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from ocflogic.cli.answers import CsvAnswers, JsonAnswers, TextAnswers
from ocflogic.cli.bases import BASE_HELP, add_base_options, fan_out_options
from ocflogic.cli.main import report
from ocflogic.inference import MODELS, MODES, SYSTEM_NAMES, infer_many
from ocflogic.inference.batch import Questions, is_inline
from ocflogic.inference.systems.table import find_systems
from ocflogic.support.errors import OcfError


def configure(parser: argparse.ArgumentParser) -> None:
    """Declare the arguments."""
    parser.add_argument("base", metavar="BASE", help=BASE_HELP)
    parser.add_argument(
        "more",
        nargs="+",
        metavar="QUERIES",
        help="a file of queries, or queries such as '(f | p)'; more bases may come before them",
    )
    parser.add_argument(
        "--system",
        action="append",
        help=f"one or more of {', '.join(SYSTEM_NAMES)}; or all, which is the default",
    )
    for option, choices, what in (
        ("--mode", MODES, "how c-inference weighs the c-representations"),
        ("--models", MODELS, "which c-representations count"),
    ):
        listed = f"{{{','.join(choices)}}}"
        parser.add_argument(option, metavar=listed, help=f"{what}; default: {choices[0]}")
    parser.add_argument(
        "--declare", action="append", metavar="ATOMS", help="atoms that only the queries mention"
    )
    parser.add_argument("--explain", action="store_true", help="give the reason for each answer")
    parser.add_argument(
        "--pairs", action="store_true", help="each base is followed by queries of its own"
    )
    formats = parser.add_mutually_exclusive_group()
    formats.add_argument("--json", action="store_true", help="print the answers as a JSON list")
    formats.add_argument("--csv", action="store_true", help="print a row of CSV for each query")
    add_base_options(parser, "answer")


def run(arguments: argparse.Namespace) -> int:
    """Print the answers as they come. Bad input in one base does not hold up the others."""
    problems = _problems([arguments.base, *arguments.more], arguments.pairs)
    names = _names(arguments.system) or ["c" if arguments.mode or arguments.models else "all"]
    mode, models = arguments.mode or MODES[0], arguments.models or MODELS[0]
    systems = {system.name: system.title for system in find_systems(names, mode, models)}
    declare = _names(arguments.declare)
    printer = JsonAnswers if arguments.json else CsvAnswers if arguments.csv else TextAnswers
    output = printer(systems, arguments.explain, len(problems) > 1)
    if len(problems) == 1 and arguments.scheduler is None:
        questions = Questions(
            names, mode, models, arguments.name, declare, arguments.timeout, arguments.explain
        )
        queries, found = questions.stream(problems[0])
        output.add(problems[0][0], [query.text for query in queries], found)
        return output.finish()
    results = infer_many(
        problems,
        names,
        mode=mode,
        models=models,
        name=arguments.name,
        declare=declare,
        timeout=arguments.timeout,
        explain=arguments.explain,
        **fan_out_options(arguments, len(problems)),
    )
    status = 0
    with closing(results):
        for result, (file, _) in zip(results, problems, strict=True):
            if isinstance(result, OcfError):
                status = report(result.in_file(file))
            else:
                output.add(file, [answer.query for answer in result], result)
    undecided = output.finish()
    return status or undecided


def _problems(words: Sequence[str], pairs: bool) -> list[tuple[str, list[Path | str]]]:
    """Each base with its queries: the last word, and any that are inline or end in .clq."""
    if pairs:
        if len(words) % 2:
            raise OcfError("with --pairs, each base must be followed by its queries")
        return [(b, [_queries(q)]) for b, q in zip(words[::2], words[1::2], strict=True)]
    bases, queries = [words[0]], []
    for position, word in enumerate(words[1:], 2):
        if is_inline(word) or word.lower().endswith(".clq") or position == len(words):
            queries.append(_queries(word))
        else:
            bases.append(word)
    return [(base, queries) for base in bases]


def _queries(word: str) -> Path | str:
    return word if is_inline(word) else Path(word)


def _names(options: Sequence[str] | None) -> list[str]:
    return ",".join(options or ()).replace(",", " ").split()
