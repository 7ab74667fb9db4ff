"""What people see."""

import re
from html.parser import HTMLParser

import pytest

from ocflogic import OcfError, Ranking, parse

HOSTILE = ["<script>x</script>", r"\input{x}$&%_#^~", "\x1b[2J", "$a^$"]


@pytest.fixture
def hostile():
    domains = {HOSTILE[0]: bool, HOSTILE[1]: bool, "v": HOSTILE}
    return Ranking.uniform(domains).revise({HOSTILE[0]: True, HOSTILE[1]: True, "v": HOSTILE[2]})


def tags(html):
    found = set()
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: found.add(tag)
    parser.feed(html)
    return found


def test_the_table_of_equation_11(engine):
    ranks = {"b = 1, c = 2": 0, "b = 2, c = 2": 2, "b = 1, c = 1": 3, "b = 2, c = 1": 3}
    assert str(Ranking.from_ranks(dict.fromkeys("bc", (1, 2)), ranks, engine)).splitlines() == [
        "rank | b c",
        "-----+----------",
        "   0 | 1 2",
        "   1 |",
        "   2 | 2 2",
        "   3 | 1 1 | 2 1",
    ]


def test_displays_of_huge_rankings_stay_short():
    ranking = Ranking.uniform([f"x{i}" for i in range(1000)])
    for i in range(100):
        ranking = ranking.revise(f"x{i}", 10**5000 + i)
    for shown in (ranking, ranking.history, ranking.why("x0", "max_rank"), ranking.difference()):
        assert len(str(shown)) < 6000
    assert len(ranking._repr_html_()) < 30_000
    assert "100000...000000 (5001 digits)" in str(ranking)
    assert "cut off after 32 worlds; over 10 of 1000 variables" in str(ranking)
    assert ranking.table().rows[1][0] == 10**5000


def test_names_stay_text_in_html_and_the_terminal(hostile):
    formula = parse({HOSTILE[0]: True}, hostile.signature)
    for shown in (hostile, formula, hostile.why(formula), hostile.history, hostile.difference()):
        assert tags(shown._repr_html_()) <= {
            "div",
            "code",
            "table",
            "thead",
            "tbody",
            "tr",
            "th",
            "td",
        }
        assert "&lt;script&gt;" in shown._repr_html_()
        assert str(shown).replace("\n", "").isprintable()


def test_names_stay_text_in_latex(hostile):
    latex = hostile.table().latex()
    own = {"begin", "end", "hline", "kappa", "multicolumn", "overline", "mbox"}
    assert {c for c in re.findall(r"\\([a-z]+)", latex) if not c.startswith("text")} == own
    assert r"\textbackslash{}input\{x\}\$\&\%\_\#\textasciicircum{}\textasciitilde{}" in latex


def test_a_picture_follows_each_world(hostile, tmp_path):
    picture = Ranking.from_ranks(["a", "b"], {"a": 0}).revise("!a and b").picture()
    assert [(tuple(world.values()), old, new) for world, old, new in picture.moves] == [
        ((False, True), float("inf"), 0),
        ((True, False), 0, 1),
        ((True, True), 0, 1),
    ]
    assert hostile.picture()._repr_png_().startswith(b"\x89PNG")
    picture.save(tmp_path / "moves.pdf")
    assert (tmp_path / "moves.pdf").read_bytes().startswith(b"%PDF")
    with pytest.raises(OcfError, match="must end in"):
        picture.save(tmp_path / "moves.txt")


@pytest.mark.parametrize(
    ("written", "short"),
    [
        ("a and b or a and not b", "a"),
        ("not (a and not b) and (b -> c) and (a -> c)", "(a -> b) and (b -> c)"),
        ("(n = 1 or n = 2) and (a or n != 3)", "n != 3"),
        (
            "a and b and c or not a and not b and not c",
            "not a and not b and not c or a and b and c",
        ),
    ],
)
def test_belief_sets_are_short(engine, written, short):
    ranking = Ranking.uniform({"a": bool, "b": bool, "c": bool, "n": [1, 2, 3]}, engine)
    beliefs = ranking.revise(written).beliefs()
    assert ranking.count(~beliefs.iff(parse(short, ranking.signature))) == 0
    assert len(re.findall(r"\b[abcn]\b", str(beliefs))) <= len(re.findall(r"\b[abcn]\b", short))
