"""Large input works below the limits and is refused above them."""

import itertools
import json
import math
import subprocess
import sys

import pytest

from ocflogic import Ranking, Signature, TooLarge, parse
from ocflogic.support import limits
from ocflogic.support.integers import read_integer

NAMES = [f"x{i}" for i in range(100)]


def test_a_formula_of_100000_terms(tmp_path):
    domains = {f"v{i}": range(101) for i in range(1000)}
    text = " or ".join(f"v{i % 1000} = {i // 1000}" for i in range(100_000))
    formula = parse(text, domains)
    assert str(formula) == text
    Ranking.uniform(domains).revise(formula, 5).save(tmp_path / "long.json")
    loaded = Ranking.load(tmp_path / "long.json")
    assert loaded.history[1].arguments == (formula,)
    assert loaded.rank(dict.fromkeys(domains, 100)) == 5


@pytest.mark.parametrize("engine", ["table", "sat"])
def test_deep_nesting_needs_no_recursion(engine, tmp_path):
    depth = 20_000
    text = "a and (b or " * depth + "c" + ")" * depth
    assert str(parse(text, ["a", "b", "c"])) == text
    Ranking.uniform(["a", "b", "c"], engine).revise(text).save(tmp_path / "deep.json")
    assert str(Ranking.load(tmp_path / "deep.json").beliefs()) == "a and (b or c)"


def test_ranks_of_more_than_4300_digits(engine, run_script):
    digits = "7" * 5000
    script = (
        f'var a, b\nrevise a strength {digits}\nsave "k.json"\nload "k.json"\nrank !a\ndegree !a'
    )
    assert run_script(script, "--engine", engine)[1] == f"rank !a: {digits}\ndegree !a: -{digits}\n"
    answers = json.loads(run_script(script, "--json")[1], parse_int=read_integer)
    assert answers[0]["value"] == 7 * (10**5000 - 1) // 9


def test_huge_ranks_beside_infinite_ones(engine):
    ranking = Ranking.from_ranks(["a", "b"], {"a and b": 0, "a": 10**400}, engine)
    assert ranking.degree("(a | not b)") == ranking.rank("(not a | not b)") == math.inf
    assert ranking.revise("(not a | not b)").rank("not a") == 10**400 + 1


@pytest.mark.parametrize("collect", [list, tuple, sorted])
def test_2_to_the_100_worlds_are_lazy_and_never_a_list(symbolic_engine, collect):
    ranking = Ranking.uniform(NAMES, symbolic_engine).revise("(x0 | x1)")
    assert len(list(itertools.islice(ranking.worlds(), 1000))) == 1000
    assert len(list(ranking.worlds(" and ".join(NAMES[3:])))) == 8
    for worlds in (ranking.worlds(), ranking.worlds(over=NAMES[:60])):
        with pytest.raises(TooLarge, match="too many to list"):
            collect(worlds)


@pytest.mark.parametrize(
    "call",
    [
        lambda: Ranking.uniform(NAMES, "table"),
        lambda: Ranking.uniform(NAMES).table(over=NAMES, limit=2**100),
        lambda: Ranking.uniform(NAMES).most_plausible(2**100),
        lambda: Ranking.uniform(["a"]).revise("a", 10**limits.DIGITS),
        lambda: Signature({"n": range(10**30)}),
        lambda: Signature({"n": itertools.count()}),
        lambda: parse("(" * (limits.NESTING + 1) + "a" + ")" * (limits.NESTING + 1), ["a"]),
    ],
)
def test_refusals(call):
    with pytest.raises(TooLarge):
        call()


@pytest.mark.skipif(sys.platform != "linux", reason="the cap on memory needs Linux")
@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("var n in {1..99999999999}", "100,000 values"),
        ("var a\nrevise a strength " + "9" * 10**6, "100,000 digits"),
        ("var a\nrank " + "(" * 10**7, "100,000 deep"),
        ("var a\nrank " + "!" * 10**7 + "a", "4,000,000 names and symbols"),
        (None, "64 MiB"),
    ],
    ids=["domain", "number", "brackets", "negations", "file"],
)
def test_refusals_under_a_cap_on_memory(script, cause, tmp_path):
    path = tmp_path / "large.ocf"
    with path.open("w") as file:
        file.write(script) if script else file.truncate(2**33)
    command = 'ulimit -v 600000; exec "$0" -m ocflogic run "$1"'
    done = subprocess.run(
        ["sh", "-c", command, sys.executable, path], capture_output=True, text=True
    )
    assert done.returncode == 2
    assert cause in done.stderr
    assert len(done.stderr) < 1000


def test_long_sets_of_values_are_saved_in_pieces_that_load(tmp_path, monkeypatch):
    domains = {f"v{i}": range(0, 8000, 2) for i in range(12)}
    values = ", ".join(map(str, range(2, 8000, 2)))
    ranking = Ranking.uniform(domains).revise(" or ".join(f"{v} in {{{values}}}" for v in domains))
    monkeypatch.setattr(limits, "WORDS", 60_000)
    ranking.save(tmp_path / "sets.json")
    assert Ranking.load(tmp_path / "sets.json").history[1].arguments == ranking.history[1].arguments
    assert str(parse("n in {1, 3..90, 92, 93}", {"n": range(100)})) == "n in {1, 3..90, 92, 93}"
