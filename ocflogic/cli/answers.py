"""How `ocflogic infer` prints its answers: as text, CSV or JSON."""

import csv
import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from ocflogic.cli.main import UNDECIDED
from ocflogic.inference import Answer
from ocflogic.inference.reports.by_system import NOT_DEFINED
from ocflogic.text import columns, csv_cell, printable, shorten

_WORDS = {True: "yes", False: "no", None: "undecided"}
_CSV_WORDS = {True: "true", False: "false", None: "undecided"}
_UNDEFINED = "n/a"
_QUERY_WIDTH = 100


def _word(answer: Answer, words: Mapping[bool | None, str]) -> str:
    return words[answer.entailed] if answer.defined else _UNDEFINED


class TextAnswers:
    """A table with a column for each system, or the explanations one after another."""

    def __init__(self, systems: Mapping[str, str], explain: bool, names_bases: bool) -> None:
        self.systems, self.explain, self.names_bases = systems, explain, names_bases
        self._undecided = 0
        self._has_undefined = False
        self._width = 0

    def add(self, base: str, queries: Sequence[str], found: Iterable[Answer]) -> None:
        """Print the answers about one base, which come query by query."""
        if not queries:
            print(f"there are no queries about {printable(base)}", file=sys.stderr)
        shown = (printable(shorten(query, _QUERY_WIDTH)) for query in ["query", *queries])
        self._width = max(map(columns, shown))
        for number, row in enumerate(zip(*[iter(found)] * len(self.systems), strict=True)):
            if not number:
                self._begin(base)
            self._undecided += sum(self._is_unfinished(answer) for answer in row)
            self._has_undefined |= not all(answer.defined for answer in row)
            self._row(base, row)

    def _begin(self, base: str) -> None:
        if self.names_bases:
            print(f"{printable(base)}:")
        if not self.explain:
            self._line("query", list(self.systems))

    def _row(self, base: str, row: Sequence[Answer]) -> None:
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
        if self._has_undefined and type(self) is TextAnswers and not self.explain:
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


class CsvAnswers(TextAnswers):
    """A row for each base and query, and a column for each system."""

    def __init__(self, systems: Mapping[str, str], explain: bool, names_bases: bool) -> None:
        super().__init__(systems, explain, names_bases)
        self._writer = csv.writer(sys.stdout, lineterminator="\n")
        reasons = [f"why {system}" for system in systems] * explain
        self._writer.writerow(["base", "query", *systems, *reasons])

    def _begin(self, base: str) -> None:
        pass

    def _row(self, base: str, row: Sequence[Answer]) -> None:
        texts = [csv_cell(printable(text)) for text in (base, row[0].query)]
        reasons = ["" if a.explanation is None else str(a.explanation) for a in row] * self.explain
        self._writer.writerow([*texts, *(_word(answer, _CSV_WORDS) for answer in row), *reasons])


class JsonAnswers(TextAnswers):
    """One list, with an entry for each answer."""

    def __init__(self, systems: Mapping[str, str], explain: bool, names_bases: bool) -> None:
        super().__init__(systems, explain, names_bases)
        self._entries: list[dict[str, Any]] = []

    def _begin(self, base: str) -> None:
        pass

    def _row(self, base: str, row: Sequence[Answer]) -> None:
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
