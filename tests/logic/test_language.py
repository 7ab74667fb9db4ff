"""Formulas: what they mean, how they print, and what their errors say."""

import pickle
import random
import unicodedata

import lark
import pytest

from ocflogic import Conditional, OcfError, Signature, parse
from ocflogic.syntax.driver import grammar_folder
from tests.ranking.histories import SPACES

SIGNATURE = Signature(
    {"a": bool, "b": bool, "c": bool, "bird": bool, "n": [-1, 2, 3], "colour": ["red", "sky blue"]}
)


@pytest.mark.parametrize("space", SPACES)
def test_formulas_mean_what_they_say_and_print_as_text_that_parses(space):
    chance = random.Random(1)
    for _ in range(60):
        text, worlds = space.formula(chance, 3)
        formula = parse(text, space.domains)
        assert space.models(formula) == worlds
        assert parse(str(formula), space.domains) is formula
        assert pickle.loads(pickle.dumps(formula)) is formula


@pytest.mark.parametrize(
    ("loose", "bracketed"),
    [
        ("not a and b", "(not a) and b"),
        ("a or b and c", "a or (b and c)"),
        ("a ; b , c", "a or (b and c)"),
        ("a or b -> c", "(a or b) -> c"),
        ("a -> b -> c", "a -> (b -> c)"),
        ("a <-> b -> c", "a <-> (b -> c)"),
        ("not n = 2", "not (n = 2)"),
        ("n == 2", "n in {2}"),
        ("n in {2..3,}", "n in {2, 3}"),
        ("n not in {-1}", "n != -1"),
        ("a = false", "not a"),
        ("(a\n  and\r\n b)", "a and b"),
        ("( a, b | c; a )", "((a and b) | (c or a))"),
    ],
)
def test_precedence_and_spellings(loose, bracketed):
    assert parse(loose, SIGNATURE) == parse(bracketed, SIGNATURE)


def test_formulas_are_built_with_operators():
    a, b = parse("a", SIGNATURE), parse("b", SIGNATURE)
    assert (a & ~b) | b is parse("a and not b or b", SIGNATURE)
    assert a.implies(b).iff(a) is parse("a -> b <-> a", SIGNATURE)
    assert Conditional(b, a) == parse("(b | a)", SIGNATURE)
    with pytest.raises(OcfError, match="join formulas"):
        _ = a and b


@pytest.mark.parametrize(
    "name",
    [
        "größe",
        "पक्षी",
        "鳥",
        "android",
        "in",
        "true",
        "a-b",
        "two words",
        'say "hi"',
        "1",
        "2nd",
        "\x1b[2J",
        "a∧b",
        "a\\b",
    ],
)
def test_any_name_or_value_survives_printing(name):
    for domains, world in (({name: bool}, {name: False}), ({"x": [name, "y"]}, {"x": name})):
        formula = parse(world, domains)
        assert str(formula).isprintable()
        assert parse(str(formula), domains) is formula


def test_accents_may_be_composed_or_not():
    decomposed = unicodedata.normalize("NFD", "größe")
    assert parse(decomposed, ["größe"]) is parse("größe", ["größe"])
    assert parse("größe", [decomposed]).holds({decomposed: True})


@pytest.mark.parametrize(
    ("text", "line", "column", "cause"),
    [
        ("a | b", 1, 3, "write 'or'"),
        ("(a | b) and c", 1, 4, "write 'or'"),
        ("(a | b | c)", 1, 8, "write 'or'"),
        ("not (a | b)", 1, 8, "write 'or'"),
        ("a and\n brid", 2, 2, "undeclared name 'brid'; did you mean 'bird'"),
        ("colour = rde", 1, 10, "did you mean 'red'"),
        ("n in {2, 7}", 1, 10, "has no value '7'"),
        ("a and colour", 1, 7, "not Boolean"),
        ("a and (b or c", 1, 7, "never closed"),
        ("a b", 1, 3, "unexpected 'b'"),
        ("a and", 1, 6, "ends too early"),
        ("a and or b", 1, 7, "unexpected 'or'"),
        ('colour = "red', 1, 10, "never closed"),
    ],
)
def test_errors_say_where_and_why(text, line, column, cause):
    with pytest.raises(OcfError) as caught:
        parse(text, SIGNATURE)
    assert (caught.value.line, caught.value.column) == (line, column)
    assert cause in caught.value.cause
    assert str(caught.value).endswith("\n  " + " " * (column - 1) + "^")
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)


@pytest.mark.parametrize(
    "domains",
    [
        5,
        "ab",
        {"": bool},
        {1: bool},
        {"a": []},
        {"a": "xy"},
        {"a": int},
        {"a": [1, "1"]},
        {"a": [0.5]},
        {"a": [True, 2]},
        ["a", "a"],
    ],
)
def test_bad_signatures(domains):
    with pytest.raises(OcfError):
        Signature(domains)


def test_a_formula_of_another_signature_is_refused():
    with pytest.raises(OcfError, match="other values"):
        parse(parse("n = 2", {"n": [1, 2]}), SIGNATURE)


def test_the_driver_accepts_what_lark_itself_does():
    theirs = lark.Lark.open(f"{grammar_folder()}/formula.lark", parser="lalr", start="query")
    words = ["a", "b", "(", ")", "(", ")", "|", "&", "||", "!", "->", "<->", "n = 2", "n in {2, 3}"]
    chance, verdicts = random.Random(1), []
    for _ in range(4000):
        text = " ".join(chance.choices(words, k=chance.randint(1, 6)))
        accepted = []
        for read, error in (
            (theirs.parse, lark.UnexpectedInput),
            (lambda t: parse(t, SIGNATURE), OcfError),
        ):
            try:
                accepted.append(read(text) is not None)
            except error:
                accepted.append(False)
        assert accepted[0] == accepted[1], text
        verdicts.append(accepted[0])
    assert 100 < sum(verdicts) < 3900
