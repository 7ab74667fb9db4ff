"""`ocflogic infer`."""

import argparse
import csv
import sys
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from ocflogic.cli.bases import BASE_HELP, add_base_options, fan_out_options
from ocflogic.cli.main import UNDECIDED, report
from ocflogic.inference import MODELS, MODES, SYSTEM_NAMES, Answer, infer_many
from ocflogic.inference.batch import Questions, is_inline
from ocflogic.inference.reports.by_system import NOT_DEFINED
from ocflogic.inference.systems.table import find_systems
from ocflogic.support.errors import OcfError
from ocflogic.text import columns, csv_cell, printable, shorten

_WORDS = {True: "yes", False: "no", None: "undecided"}
_CSV_WORDS = {True: "true", False: "false", None: "undecided"}
_UNDEFINED = "n/a"
_QUERY_WIDTH = 100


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
    printer = _Json if arguments.json else _Csv if arguments.csv else _Text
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


def _word(answer: Answer, words: Mapping[bool | None, str]) -> str:
    return words[answer.entailed] if answer.defined else _UNDEFINED


class _Text:
    """A table with a column for each system, or the explanations one after another."""

    def __init__(self, systems: Mapping[str, str], explain: bool, names_bases: bool) -> None:
        self.systems, self.explain, self.names_bases = systems, explain, names_bases
        self._undecided = 0
        self._has_undefined = False
        self._width = 0

    def add(self, base: str, queries: Sequence[str], found: Iterable[Answer]) -> None:
        """Print the answers about one base, which come query by query."""
        shown = (printable(shorten(query, _QUERY_WIDTH)) for query in ["query", *queries])
        self._width = max(map(columns, shown))
        for number, row in enumerate(zip(*[iter(found)] * len(self.systems), strict=True)):
            if not number:
                self.begin(base)
            self._undecided += sum(self._is_unfinished(answer) for answer in row)
            self._has_undefined |= not all(answer.defined for answer in row)
            self.row(base, row)

    def begin(self, base: str) -> None:
        if self.names_bases:
            print(f"{printable(base)}:")
        if not self.explain:
            self._line("query", list(self.systems))

    def row(self, base: str, row: Sequence[Answer]) -> None:
        if not self.explain:
            self._line(row[0].query, [_word(answer, _WORDS) for answer in row])
            return
        for answer in row:
            word = _WORDS[answer.entailed] if answer.defined else NOT_DEFINED
            plain = f"{shorten(answer.query, _QUERY_WIDTH)} under {self.systems[answer.system]}"
            explanation = answer.explanation
            text = printable(f"{plain}: {word}") if explanation is None else explanation
            print(str(text).replace("\n", "\n  "))

    def finish(self) -> int:
        """Print what is left, and return the exit status."""
        if self._has_undefined and type(self) is _Text and not self.explain:
            print(f"{_UNDEFINED}: {NOT_DEFINED}")
        if self._undecided:
            print(f"time ran out on {self._undecided} of the answers", file=sys.stderr)
        return UNDECIDED if self._undecided else 0

    def _is_unfinished(self, answer: Answer) -> bool:
        return answer.defined and (answer.explanation if self.explain else answer.entailed) is None

    def _line(self, query: str, cells: Sequence[str]) -> None:
        text = printable(shorten(query, _QUERY_WIDTH))
        padding = " " * (self._width - columns(text))
        print("  ".join([text + padding, *(cell.ljust(3) for cell in cells)]).rstrip())


class _Csv(_Text):
    def __init__(self, systems: Mapping[str, str], explain: bool, names_bases: bool) -> None:
        super().__init__(systems, explain, names_bases)
        self._writer = csv.writer(sys.stdout, lineterminator="\n")
        reasons = [f"why {system}" for system in systems] * explain
        self._writer.writerow(["base", "query", *systems, *reasons])

    def begin(self, base: str) -> None:
        pass

    def row(self, base: str, row: Sequence[Answer]) -> None:
        texts = [csv_cell(printable(text)) for text in (base, row[0].query)]
        reasons = ["" if a.explanation is None else str(a.explanation) for a in row] * self.explain
        self._writer.writerow([*texts, *(_word(answer, _CSV_WORDS) for answer in row), *reasons])


class _Json(_Text):
    def __init__(self, systems: Mapping[str, str], explain: bool, names_bases: bool) -> None:
        super().__init__(systems, explain, names_bases)
        self._entries: list[dict[str, Any]] = []

    def begin(self, base: str) -> None:
        pass

    def row(self, base: str, row: Sequence[Answer]) -> None:
        for query, system, entailed, explanation, _, _, defined in row:
            entry: dict[str, Any] = {"base": base} if self.names_bases else {}
            entry |= {"query": query, "system": system, "entailed": entailed}
            if not defined:
                entry["defined"] = False
            if self.explain:
                entry["explanation"] = None if explanation is None else explanation.data()
            self._entries.append(entry)

    def finish(self) -> int:
        from ocflogic.cli.output import print_json

        print_json(self._entries)
        return super().finish()
