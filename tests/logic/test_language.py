"""Formulas: what they mean, how they print, and what their errors say."""

import pickle
import random
import unicodedata

import pytest

from ocflogic import Conditional, Formula, OcfError, Signature, parse
from ocflogic.support.errors import unknown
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
        ("a or b xor c -> a", "((a or b) xor c) -> a"),
        ("a xor b ⊕ c", "(a xor b) xor c"),
        ("not n ≤ 2", "not (n <= 2)"),
        ("n-1>-n*2", "n - 1 > -2 * n"),
        ("sum(a, b or c) > 1, a", "sum(a, (b or c)) > 1 and a"),
        ("a and ∃X in {2, 3}: n = X or b, c", "a and (n = 2 or b and c or n = 3)"),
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
        "sum",
        "forall",
        "xor",
        "for",
        "p(a, -1)",
        "p(a,b)",
        'p("a b", true)',
        "sum(1)",
        "in(1)",
        "p(007)",
        "a\u200bb",
        "a≤b",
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
        ("a or b\u200b", 1, 6, "U+200B (zero width space)"),
        ("a and ！b", 1, 7, "type '!' instead"),
        ("n = –1", 1, 5, "(en dash); type '-'"),
        ("colour = “red”", 1, 10, "type '\"'"),
        ("n * n > 1", 1, 3, "product of two variables"),
        ("a or colour < 2", 1, 6, "no order"),
        ("a <- b", 1, 3, "only inside sum()"),
        ("n = colour", 1, 5, "no value in common"),
        ("atmost(1, a, b)", 1, 1, "sum(a, b) <= 1"),
        ("at_most(1, not a, b)", 1, 1, "sum(a, b) <= 1"),
        ("abs(n - 1) < 2", 1, 1, "x - y <= 2 and"),
        ("n[1] = 2", 1, 2, "as in q(1)"),
        ("a ^ b", 1, 3, "'xor'"),
        ("1 < n < 3", 1, 7, "do not chain"),
        ("n > 1.5", 1, 6, "integers"),
        ("n in 2..3", 1, 7, "in braces"),
        ("forall X: a", 1, 9, "forall X in s: p(X)"),
        ("forall X in {1, 2} if a: b", 1, 20, "only test indices"),
        ("forall X in {1}: exists X in {1}: a", 1, 25, "bound already"),
        ("forall X in {u, v} if X != w: a", 1, 28, "never has the value 'w'"),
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


@pytest.mark.parametrize("name", ["می\u200cخواهم", "🐧", "preis€", "l·l"])
def test_joiners_and_symbols_that_belong_to_names_need_no_quotes(name):
    assert parse(name, [name]).holds({name: True})


@pytest.mark.parametrize(
    ("typed", "choices"),
    [("rational", ["p", "z", "lex"]), ("Top", ["penguin"]), ("print", ["picture"]), ("y", ["9"])],
)
def test_no_hint_is_far_fetched(typed, choices):
    assert "did you mean" not in unknown("unknown", typed, choices)


def test_nothing_shared_can_be_changed():
    rule = parse("(n < 3 | a)", SIGNATURE)
    for target, attribute in [
        (rule, "antecedent"),
        (rule.antecedent, "kind"),
        (rule.consequent, "sign"),
        (rule.antecedent.variable, "values"),
        (SIGNATURE, "variables"),
    ]:
        with pytest.raises(AttributeError, match="cannot be changed"):
            setattr(target, attribute, None)
        with pytest.raises(AttributeError, match="cannot be changed"):
            delattr(target, attribute)
    with pytest.raises(TypeError):
        SIGNATURE.by_name["d"] = None


@pytest.mark.parametrize("space", SPACES)
def test_entailment_between_formulas(space):
    chance = random.Random(4)
    for _ in range(40):
        (one, these), (other, those) = space.formula(chance), space.formula(chance)
        one, other = (parse(text, space.domains, Formula) for text in (one, other))
        assert (one.entails(other), one.equivalent(other)) == (these <= those, these == those)


def test_formulas_of_clashing_signatures_cannot_be_compared():
    with pytest.raises(OcfError, match="other values"):
        parse("n = 2", {"n": [1, 2]}).entails(parse("n = 2", SIGNATURE))


def test_equal_domains_are_shared():
    signature = Signature({"x": range(1, 10**5), "y": list(range(1, 10**5)), "z": range(1, 10**5)})
    assert signature["x"] is signature["y"] is signature["z"]


def test_a_name_in_capitals_may_be_quoted():
    signature = {"BP": ["LOW", "HIGH"]}
    assert parse('"BP" = "LOW"', signature) == parse("BP = LOW", signature)
