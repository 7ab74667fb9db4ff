"""The grammars are valid for Lark's own parser, and our driver reads them as Lark does."""

import json
import random
from pathlib import Path

import lark
import pytest

from ocflogic import OcfError
from ocflogic.syntax import tables
from ocflogic.syntax.driver import Builder, load_grammar
from tests.cli.test_scripts import EVERY_STATEMENT

FOLDER = Path(tables.grammar_folder())
SAMPLES = {
    "base": ("file", "signature a, b conditionals kb { (b | a), (!a ; b | a) }"),
    "comments": ("open_comment", "/* never closed"),
    "formula": ("query", "(forall X in s: p(X) -> sum(q(Y) for Y in s if Y != X) <= 2 | x-1 < y)"),
    "queries": ("rules", "(b | a), (n in {1..3} | a xor b) // why not"),
    "script": ("statement", "revise (b | a) operator haeming-peters-2010 # of the short paper"),
    "tweety": ("rules", "(b || !a | a && +)"),
}


def larks_parser(name, start):
    return lark.Lark.open(FOLDER / f"{name}.lark", parser="lalr", start=start)


class Recogniser(Builder):
    def __getattr__(self, rule):
        return lambda *parts: True


@pytest.mark.parametrize("name", sorted(path.stem for path in FOLDER.glob("*.lark")))
def test_lark_itself_takes_each_grammar(name):
    if name in SAMPLES:
        start, text = SAMPLES[name]
        assert larks_parser(name, start).parse(text).children
    else:
        rules = (FOLDER / f"{name}.lark").read_text("utf-8").splitlines()
        start = next(line for line in rules if line[:1].islower() or line[:1] == "?")
        assert larks_parser(name, start.lstrip("?").partition(":")[0]).rules


def test_lark_itself_reads_every_statement():
    parser = larks_parser("script", "statement")
    for line in EVERY_STATEMENT.splitlines():
        assert parser.parse(line).children


@pytest.mark.parametrize("name", tables.STORED)
def test_the_stored_tables_are_those_that_lark_builds(name):
    starts = tables.STORED[name]
    built = json.loads(json.dumps(tables.build_tables(name, starts)))
    assert tables.stored_tables(name, starts) == built, "run python -m ocflogic.syntax"


def test_the_driver_accepts_what_lark_itself_does():
    theirs, ours = larks_parser("formula", "query"), load_grammar("formula", "query")
    words = [
        "a",
        "b",
        "p(a, 1)",
        "(",
        ")",
        "(",
        ")",
        "|",
        "&",
        ",",
        "||",
        "!",
        "->",
        "<->",
        "xor a",
    ]
    words += ["n = 2", "n in {2, 3}", "+", "-", "*", "1", "<=", "< 2", "sum(a)", "forall X in s:"]
    chance, verdicts = random.Random(1), []
    for _ in range(4000):
        text = " ".join(chance.choices(words, k=chance.randint(1, 5)))
        accepted = []
        for read, error in (
            (theirs.parse, lark.UnexpectedInput),
            (lambda text: ours.parse(text, "query", Recogniser()), OcfError),
        ):
            try:
                accepted.append(read(text) is not None)
            except error:
                accepted.append(False)
        assert accepted[0] == accepted[1], text
        verdicts.append(accepted[0])
    assert 100 < sum(verdicts) < 3900
