"""`ocflogic infer`."""

import argparse
import csv
import os
import sys
from collections.abc import Iterable, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from ocflogic.cli.bases import add_base_options, fan_out_options
from ocflogic.cli.main import UNDECIDED, report
from ocflogic.inference import SYSTEMS, Answer, infer_many
from ocflogic.inference.batch import answers, prepared
from ocflogic.inference.reasoner import check_system
from ocflogic.support.errors import OcfError
from ocflogic.text import columns, csv_cell, printable, shorten

_WORDS = {True: "yes", False: "no", None: "undecided"}
_CSV_WORDS = {True: "true", False: "false", None: "undecided"}
_QUERY_WIDTH = 100


def configure(parser: argparse.ArgumentParser) -> None:
    """Declare the arguments."""
    parser.add_argument("base", metavar="BASE", help="a .cl, .ocf or TweetyProject file")
    parser.add_argument(
        "more",
        nargs="+",
        metavar="QUERIES",
        help="a file of queries, or queries such as '(f | p)'; more bases may come before them",
    )
    parser.add_argument(
        "--system",
        action="append",
        help=f"one or more of {','.join(SYSTEMS)}, or all, which is the default",
    )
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
    systems = _systems(_names(arguments.system) or ["all"])
    declare = _names(arguments.declare)
    printer = _Json if arguments.json else _Csv if arguments.csv else _Text
    output = printer(systems, arguments.explain, len(problems) > 1)
    if len(problems) == 1 and arguments.scheduler is None:
        base, queries = prepared(problems[0], arguments.name, declare)
        found = answers(base, queries, systems, arguments.timeout, arguments.explain)
        output.add(problems[0][0], [query.text for query in queries], found)
        return output.finish()
    results = infer_many(
        problems,
        systems,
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
        if _is_inline(word) or word.lower().endswith(".clq") or position == len(words):
            queries.append(_queries(word))
        else:
            bases.append(word)
    return [(base, queries) for base in bases]


def _is_inline(word: str) -> bool:
    return (word.lstrip().startswith("(") or "|" in word) and not os.path.exists(word)


def _queries(word: str) -> Path | str:
    return word if _is_inline(word) else Path(word)


def _names(options: Sequence[str] | None) -> list[str]:
    return ",".join(options or ()).replace(",", " ").split()


def _systems(names: Sequence[str]) -> list[str]:
    groups = (SYSTEMS if name.lower() == "all" else [check_system(name)] for name in names)
    return list(dict.fromkeys(system for group in groups for system in group))


class _Text:
    """A table with a column for each system, or the explanations one after another."""

    def __init__(self, systems: list[str], explain: bool, names_bases: bool) -> None:
        self.systems, self.explain, self.names_bases = systems, explain, names_bases
        self._undecided = 0
        self._width = 0

    def add(self, base: str, queries: Sequence[str], found: Iterable[Answer]) -> None:
        """Print the answers about one base, which come query by query."""
        shown = (printable(shorten(query, _QUERY_WIDTH)) for query in ["query", *queries])
        self._width = max(map(columns, shown))
        for number, row in enumerate(zip(*[iter(found)] * len(self.systems), strict=True)):
            if not number:
                self.begin(base)
            self._undecided += sum(self._is_unfinished(answer) for answer in row)
            self.row(base, row)

    def begin(self, base: str) -> None:
        if self.names_bases:
            print(f"{printable(base)}:")
        if not self.explain:
            self._line("query", self.systems)

    def row(self, base: str, row: Sequence[Answer]) -> None:
        if not self.explain:
            self._line(row[0].query, [_WORDS[answer.entailed] for answer in row])
            return
        for query, system, entailed, explanation in row:
            unexplained = f"{shorten(query, _QUERY_WIDTH)} under {SYSTEMS[system]}: "
            text = printable(unexplained + _WORDS[entailed]) if explanation is None else explanation
            print(str(text).replace("\n", "\n  "))

    def finish(self) -> int:
        """Print what is left, and return the exit status."""
        if self._undecided:
            print(f"time ran out on {self._undecided} of the answers", file=sys.stderr)
        return UNDECIDED if self._undecided else 0

    def _is_unfinished(self, answer: Answer) -> bool:
        return (answer.explanation if self.explain else answer.entailed) is None

    def _line(self, query: str, cells: Sequence[str]) -> None:
        text = printable(shorten(query, _QUERY_WIDTH))
        padding = " " * (self._width - columns(text))
        print("  ".join([text + padding, *(cell.ljust(3) for cell in cells)]).rstrip())


class _Csv(_Text):
    def __init__(self, systems: list[str], explain: bool, names_bases: bool) -> None:
        super().__init__(systems, explain, names_bases)
        self._writer = csv.writer(sys.stdout, lineterminator="\n")
        reasons = [f"why {system}" for system in systems] * explain
        self._writer.writerow(["base", "query", *systems, *reasons])

    def begin(self, base: str) -> None:
        pass

    def row(self, base: str, row: Sequence[Answer]) -> None:
        texts = [csv_cell(printable(text)) for text in (base, row[0].query)]
        reasons = ["" if a.explanation is None else str(a.explanation) for a in row] * self.explain
        self._writer.writerow([*texts, *(_CSV_WORDS[answer.entailed] for answer in row), *reasons])


class _Json(_Text):
    def __init__(self, systems: list[str], explain: bool, names_bases: bool) -> None:
        super().__init__(systems, explain, names_bases)
        self._entries: list[dict[str, Any]] = []

    def begin(self, base: str) -> None:
        pass

    def row(self, base: str, row: Sequence[Answer]) -> None:
        for query, system, entailed, explanation in row:
            entry: dict[str, Any] = {"base": base} if self.names_bases else {}
            entry |= {"query": query, "system": system, "entailed": entailed}
            if self.explain:
                entry["explanation"] = None if explanation is None else explanation.data()
            self._entries.append(entry)

    def finish(self) -> int:
        from ocflogic.cli.output import print_json

        print_json(self._entries)
        return super().finish()
