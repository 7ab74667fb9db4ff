"""The LALR tables of the grammars in `grammar/`, as plain data. All calls to Lark are here.

Lark takes longer to build the tables of the language than a small script takes to run, so those
are kept in `grammar/tables/`. Stored tables are used only while their grammar is unchanged. After
editing a grammar, store them again with `python -m ocflogic.syntax`.
"""

import json
import os
import re
import zlib
from collections.abc import Sequence
from typing import Any, TypedDict

# The grammars whose tables are stored, with their start symbols.
STORED = {"formula": ("query",), "script": ("statement",)}


class Tables(TypedDict):
    """All that the driver needs of a grammar. States and rules are referred to by position."""

    checksum: int
    scanner: str  # matches what is ignored, and then the next word as group 1
    terminals: list[tuple[str, str]]  # name and pattern, the highest priority first
    literals: dict[str, str]  # the text of each terminal that has only one
    rules: list[list[Any]]  # the fields of the driver's `Reduction`
    starts: dict[str, tuple[int, int]]  # the first and the accepting state
    # For each state: where each symbol leads, and the terminals before which each rule is complete.
    states: list[tuple[dict[str, int], dict[str, str]]]


def grammar_folder() -> str:
    """Where the grammars are: inside an installed package, or beside it in a checkout."""
    package = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
    installed = os.path.join(package, "grammar")
    beside = os.path.join(os.path.dirname(package), "grammar")
    return installed if os.path.isdir(installed) else beside


def own_name(symbol: str) -> str:
    """A symbol's name without the prefix that `%import` gives it."""
    return symbol.rpartition("__")[2].lstrip("_")


def load_tables(name: str, starts: Sequence[str]) -> Tables:
    """The tables of `grammar/<name>.lark`."""
    return stored_tables(name, starts) or build_tables(name, starts)


def stored_tables(name: str, starts: Sequence[str]) -> Tables | None:
    """The stored tables, if there are any and the grammar has not changed since."""
    if STORED.get(name) != tuple(starts):
        return None
    with open(_stored_path(name), encoding="utf-8") as file:
        tables: Tables = json.load(file)
    return tables if tables["checksum"] == _checksum(name) else None


def build_tables(name: str, starts: Sequence[str]) -> Tables:
    """Have Lark build the tables. It has no public way to hand them out."""
    from lark import Lark

    lark = Lark.open(
        _source_path(name),
        parser="lalr",
        lexer="basic",
        start=list(starts),
        maybe_placeholders=False,
    )
    ignored = [t.pattern.to_regexp() for t in lark.terminals if t.name in lark.ignore_tokens]
    terminals = [t for t in lark.terminals if t.name not in lark.ignore_tokens]
    terminals.sort(key=lambda t: (-min(t.pattern.max_width, 1000), t.priority))
    longest_first = "|".join(t.pattern.to_regexp() for t in terminals)
    terminals.sort(key=lambda t: (-t.priority, t.pattern.type != "str"))
    table = lark.parse_interactive("", starts[0]).parser_state.parse_conf.parse_table

    # Lark's own numbers differ from run to run, so states are numbered as they are reached.
    reached: list[Any] = [table.start_states[start] for start in starts]
    numbers = {state: number for number, state in enumerate(reached)}
    rules: dict[Any, int] = {}
    states = []
    for state in reached:
        shifts: dict[str, int] = {}
        complete: dict[str, list[str]] = {}
        for symbol, (action, target) in sorted(table.states[state].items()):
            if action.name != "Shift":
                complete.setdefault(str(rules.setdefault(target, len(rules))), []).append(symbol)
                continue
            if target not in numbers:
                numbers[target] = len(reached)
                reached.append(target)
            shifts[str(symbol)] = numbers[target]
        states.append((shifts, {rule: " ".join(symbols) for rule, symbols in complete.items()}))
    return Tables(
        checksum=_checksum(name),
        scanner=rf"(?:{'|'.join(ignored)})*+({longest_first}|[\s\S]|\Z)",
        terminals=[(str(t.name), t.pattern.to_regexp()) for t in terminals],
        literals={str(t.name): t.pattern.value for t in terminals if t.pattern.type == "str"},
        rules=list(map(_reduction, rules)),
        starts={s: (numbers[table.start_states[s]], numbers[table.end_states[s]]) for s in starts},
        states=states,
    )


def store_tables() -> None:
    """Write the tables of the grammars in `STORED`."""
    for name, starts in STORED.items():
        with open(_stored_path(name), "w", encoding="utf-8") as file:
            print(json.dumps(build_tables(name, starts), separators=(",", ":")), file=file)


def _reduction(rule: Any) -> list[Any]:
    origin = str(rule.origin.name)
    kept = [
        (position, not symbol.is_term and symbol.name.startswith("_"))
        for position, symbol in enumerate(rule.expansion)
        if not (symbol.is_term and symbol.filter_out)
    ]
    collapses = bool(rule.options.expand1) and not rule.alias
    method = None if origin.startswith("_") else own_name(rule.alias or origin)
    passes = len(kept) == 1 and (method is None if kept[0][1] else collapses)
    return [len(rule.expansion), origin, kept[0][0] if passes else None, kept, method, collapses]


def _checksum(name: str) -> int:
    """Of a grammar's text, and of the grammars that it imports."""
    with open(_source_path(name), encoding="utf-8") as file:
        text = file.read()
    imported = dict.fromkeys(re.findall(r"%import \.(\w+)", text))
    return zlib.crc32(text.encode(), sum(map(_checksum, imported)))


def _source_path(name: str) -> str:
    return os.path.join(grammar_folder(), f"{name}.lark")


def _stored_path(name: str) -> str:
    return os.path.join(grammar_folder(), "tables", f"{name}.json")
