"""Telling what kind of content a file holds, so that an output never replaces another kind."""

import os
import re

from ocflogic.support import limits

SAVED = "a saved ranking, agent or recogniser"
JOURNAL = "a journal of runs"
SCRIPT = "a script"
BASE = "a belief base"
QUERIES = "a list of queries"
NETWORK = "a network"
DIMACS = "a DIMACS model"
PROGRAM = "a Python program"
PICTURE = "a picture"
TABLE = "a CSV table"

HEAD_BYTES = 2**16

_BY_ENDING = {
    ".ocf": SCRIPT,
    ".cl": BASE,
    ".clq": QUERIES,
    **dict.fromkeys([".bif", ".bifxml", ".xmlbif", ".xdsl", ".dsl", ".net", ".uai"], NETWORK),
    **dict.fromkeys([".cnf", ".wcnf", ".dimacs"], DIMACS),
    **dict.fromkeys([".py", ".ipynb"], PROGRAM),
}
_COMMENTS = r"(?:\s|(?:#|//|%)[^\n]*+|/\*(?s:.*?)\*/)*+"
_NETWORK_HEADER = r"net(?:work\b[^{\n]*+)?\s*+\{|(?:BAYES|MARKOV)\s+\d"
# What each kind starts with. The first that matches counts.
_BY_START = {
    JOURNAL: r'\s*\{\s*"format"(?s:.){0,150}"kind":\s*"runs"',
    SAVED: r'\s*\{\s*"format":\s*"ocflogic"',
    PICTURE: r"\ufffdPNG|%PDF|<(?s:.){0,300}<svg\b",
    DIMACS: r"c \d+ \S|(?:\s|c\b[^\n]*+)*+(?:p\s+w?cnf\s|(?:h|\d+)(?: +-?\d+)* +0\s)",
    SCRIPT: _COMMENTS + r'(?:(?:var|sort|rule|fact)\s|(?:include|load)\s*")',
    BASE: _COMMENTS + r"signature\s",
    NETWORK: rf"{_COMMENTS}(?:{_NETWORK_HEADER})|<(?s:.*)<(?:smile|BIF)\b",
    QUERIES: _COMMENTS + r"\([^\n|]*+\|[^\n]*\)[ \t]*,",
}
# Some bases have no first word: each line is a fact, or a rule as (b|a), a ~> b or a |~ b.
_CONDITIONAL_LINE = r"(?m)^[ \t]*\([^\n|]*+\|[^\n]*\)[ \t\r]*+(?:$|//|%|#)|~>|\|[~∼]"
# A script with nothing but declarations, rules and facts is a belief base.
_OTHER_STATEMENT = re.compile(rb"(?im)^(?:\xef\xbb\xbf)?+[ \t]*+(?!(?:var|sort|rule|fact)\s|#)\S")


def kind_of_content(content: bytes) -> str | None:
    """The kind that content shows by how it starts, if any."""
    kind = _kind_by_start(content[:HEAD_BYTES])
    return _script_kind(content) if kind == SCRIPT else kind


def kind_of_name(name: str) -> str | None:
    """The kind that the ending of a file's name stands for, if any."""
    return _BY_ENDING.get(os.path.splitext(name.lower().removesuffix(".gz"))[1])


def kind_of_file(name: str) -> str | None:
    """The kind of an existing file. It is None if the file is empty or of no kind listed here."""
    try:
        with open(name, "rb") as file:
            head = file.read(HEAD_BYTES)
            shown = _kind_by_start(head)
            # These are certain under any name. The other kinds are surer by their endings.
            if not head or shown in (SAVED, JOURNAL, QUERIES):
                return shown
            if shown == SCRIPT and kind_of_name(name) in (SCRIPT, BASE, None):
                return _script_kind(head + file.read(limits.TEXT_BYTES))
    except PermissionError:
        return kind_of_name(name)
    return kind_of_name(name) or shown


def _kind_by_start(head: bytes) -> str | None:
    text = head.decode("utf-8-sig", "replace")
    for kind, start in _BY_START.items():
        if re.match(start, text, re.IGNORECASE):
            return kind
    return BASE if "\0" not in text and re.search(_CONDITIONAL_LINE, text) else None


def _script_kind(content: bytes) -> str:
    return SCRIPT if _OTHER_STATEMENT.search(content.replace(b"\r", b"\n")) else BASE
