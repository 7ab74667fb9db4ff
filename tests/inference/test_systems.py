"""The five systems against brute force, worked examples and public answers."""

import csv
import re
from collections import Counter
from functools import cache
from unittest import mock

import pytest

from benchmarks.inference_bases import birds, chain, doubling, grid, hierarchy, layers, pairs
from ocflogic import BeliefBase, OcfError, parse
from ocflogic.inference import SYSTEMS, Contradictory
from ocflogic.inference.search import tolerance
from ocflogic.inference.systems import w as system_w
from tests.inference.brute import Brute, random_cases
from tests.inference.conftest import leave_only

INCLUSIONS = [("p", "z"), ("z", "w"), ("w", "lex"), ("p", "c"), ("c", "w")]


def verdicts(base, query):
    """The systems under which the query follows, which must respect their inclusions."""
    found = {system for system in SYSTEMS if base.entails(query, system)}
    assert all(wider in found for narrower, wider in INCLUSIONS if narrower in found)
    return found


@pytest.mark.parametrize(
    ("rules", "query", "expected"),
    [
        ("(f|b),(!f|p),(b|p),(w|b)", "(!b;x | p,(!b;f,!w))", "lex"),
        ("(a|Top)", "(a|Top)", "p z lex w c"),
        ("(a|a),(b|a)", "(!b|a)", ""),
        ("(b|a),(!b|a),(c|b)", "(!c|b)", ""),
        ("(b|a),(!b|a),(c|b)", "(c|b)", "p z lex w c"),
        ("(Bottom|a)", "(b|a)", "p z lex w c"),
        ("", "(a|a)", "p z lex w c"),
        ("", "(b|a)", ""),
        ("(f|b),(!f|p),(b|p),(w|b)", "(w|p)", "lex w c"),
        ("(f|b),(!f|p),(b|p)", "(f|b,x)", "z lex w c"),
    ],
)
def test_worked_case(rules, query, expected):
    base = BeliefBase.from_text(f"signature a,b,c,f,p,w,x conditionals case{{{rules}}}")
    assert verdicts(base, query) == set(expected.split())


def test_random_bases_agree_with_brute_force():
    patterns = Counter()
    for base, queries, brute in random_cases(range(400)):
        for query in queries:
            found = verdicts(base, query)
            assert found == {s for s in SYSTEMS if brute.entails(query, s)}, (base.rules, query)
            patterns[frozenset(found)] += 1
    # Each system is told apart from its neighbours.
    assert len(patterns) >= 7


def test_system_w_may_generalise_from_its_first_round(monkeypatch):
    monkeypatch.setattr(system_w, "_PLAIN_ROUNDS", 0)
    monkeypatch.setattr(system_w, "_WIDENING", 1)
    for base, queries, brute in random_cases(range(2000, 2250), most_rules=11, queries=25):
        for query in queries:
            if not base.entails(query, "z"):
                assert base.entails(query, "w") == brute.entails(query, "w"), (base.rules, query)


def test_system_w_need_not_go_through_the_cuts_of_a_grid(monkeypatch):
    """Every cut between x2_0 and x9_5 gives a best world, and none of them matters."""
    rounds, exclude = iter(range(100)), system_w._exclude_beaten

    def counted(*arguments):
        assert next(rounds, None) is not None
        exclude(*arguments)

    monkeypatch.setattr(system_w, "_exclude_beaten", counted)
    assert BeliefBase.from_text(grid(10, 0)[0]).entails("(x7_8 | x6_8, x2_0, !x9_5)", "w")


def test_independent_conflicts_do_not_multiply():
    """A Quaker who is a Republican has 2^30 kinds of most plausible world."""
    diamonds = "".join(f"(p{i}|quaker)\n(!p{i}|republican)\n" for i in range(30))
    base = BeliefBase.from_text(diamonds + "(pious|quaker)")
    assert verdicts(base, "(pious | quaker && republican)") == {"lex", "w", "c"}
    assert verdicts(base, "(p7 | quaker && republican)") == set()


@pytest.mark.usefixtures("c_method")
def test_c_inference_agrees_with_brute_force_where_the_bounds_leave_it_open():
    outcomes = Counter()
    for base, queries, brute in random_cases(range(1000, 1500), most_rules=11, queries=25):
        for query in queries:
            if base.entails(query, "w") and not base.entails(query, "p"):
                outcomes[answer := base.entails(query, "c")] += 1
                assert answer == brute.entails(query, "c"), (base.rules, query)
                if not answer:
                    assert brute.refutes(base.explain(query, "c").impacts, query)
    assert min(outcomes[True], outcomes[False]) > 30


def test_small_hierarchies_agree_with_brute_force():
    for seed in range(6):
        text, queries = hierarchy(10, seed)
        base = BeliefBase.from_text(text)
        brute = Brute.of(base)
        for _, query in base.parse_queries(queries):
            assert verdicts(base, query) == {s for s in SYSTEMS if brute.entails(query, s)}


@pytest.mark.parametrize("seed", range(4))
def test_both_methods_of_c_inference_agree_on_deep_hierarchies(seed, monkeypatch):
    text, listed = hierarchy(40, seed, deep=True)
    base = BeliefBase.from_text(text)
    queries = base.parse_queries(listed)
    leave_only("benders", monkeypatch)
    by_benders = [base.entails(query, "c") for query in queries]
    monkeypatch.undo()
    leave_only("circuit", monkeypatch)
    assert [base.entails(query, "c") for query in queries] == by_benders


@pytest.mark.parametrize(("make", "size"), [(pairs, 100), (birds, 100), (chain, 60)])
def test_bases_whose_best_worlds_multiply(make, size):
    text, query = make(size)
    base = BeliefBase.from_text(text)
    assert verdicts(base, query) == {"lex", "w", "c"}
    assert not base.entails(query.replace("(", "(!", 1), "c", mode="credulous")


def test_a_shallow_query_leaves_deep_layers_alone():
    text, query = layers(2000)
    base = BeliefBase.from_text(text)
    assert verdicts(base, query) == set(SYSTEMS)
    assert verdicts(base, "(!f|c7)") == set(SYSTEMS)
    assert len(base._idle[0].layered.layers) < 12


def test_five_thousand_rules():
    text, listed = hierarchy(5000, 0)
    base = BeliefBase.from_text(text)
    for query in base.parse_queries(listed)[:4]:
        support = base.explain(query, "w")
        if support:
            few = BeliefBase(base.signature, [rule.conditional for rule in support.rules])
            assert len(few) < 20
            assert few.entails(query, "p") or few.entails(query, "z")
        assert base.entails(query, "p") <= base.entails(query, "z") <= support.entailed
        assert support.entailed <= base.entails(query, "lex")


def test_impacts_have_no_fixed_bound():
    """With impacts capped below 2^23 there is no c-representation, and everything would follow."""
    base = BeliefBase.from_text(doubling(24))
    assert next(base.minimal_impacts()) == tuple(2**i for i in range(24))
    assert max(base.explain("(x | a23)", "c").impacts) >= 2**23
    earlier = ",".join(f"a{i},!b{i}" for i in range(23))
    assert base.entails(f"(x | (x,{earlier}) ; (!x,a23,!b23))", "c")


def test_layers_and_strict_rules_agree_with_brute_force():
    statuses = Counter()
    for base, _, brute in random_cases(range(200)):
        report = base.check()
        assert [{rule.number - 1 for rule in layer} for layer in report.layers] == brute.layers
        assert {rule.number - 1 for rule in report.strict} == brute.strict
        assert report.status == ("weakly consistent" if brute.strict else "consistent")
        statuses[report.status] += 1
    assert min(statuses.values()) > 20


def test_layers_found_in_batches_are_the_same(monkeypatch):
    small = [base for base, _, _ in random_cases(range(60)) if not base.facts][:24]
    renamed = [re.sub(r"\b([a-e])\b", rf"\g<1>{i}", str(r)) for i, b in enumerate(small) for r in b]
    variables = {
        f"{x}{i}": v.domain for i, b in enumerate(small) for x, v in b.signature.by_name.items()
    }
    strengths = [1 + rule % 3 for rule in range(len(renamed))]

    def layered():
        base = BeliefBase(variables, renamed, strengths=strengths)
        ranking = base.ranking("z")
        return base.check().data(), [ranking.degree(rule) for rule in base.rules[::5]]

    expected, made = layered(), mock.Mock(wraps=tolerance._Batch)
    monkeypatch.setattr(tolerance, "_BATCH", 3)
    monkeypatch.setattr(tolerance, "_Batch", made)
    assert layered() == expected
    assert made.call_count > 48


def test_a_base_without_a_world_is_an_error_under_every_system():
    base = BeliefBase(["a", "b"], ["(b | a)", "a", "not a"])
    for system in SYSTEMS:
        with pytest.raises(Contradictory, match=r"rule 2: \(a \| true\); rule 3: \(not a"):
            base.entails("(b | a)", system)


def test_queries_come_in_any_form():
    base = BeliefBase({"bird": bool, "colour": ["black", "white"]}, ["(colour = black | bird)"])
    formula = parse("bird -> colour != white", base.signature)
    for query in ("(colour != white | bird)", formula, formula.to_sympy(), "(!bird;bird|Top)"):
        assert base.entails(query, "W")
    assert not base.entails({"bird": True})


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda base: base.entails("(a | a)", "y"), "unknown inference system 'y'"),
        (lambda base: base.entails("(a | aa)"), "undeclared name 'aa'; did you mean 'a'"),
        (lambda base: base.entails("(not a | aa)"), "column 10: undeclared name 'aa'"),
        (lambda base: base.entails(3), "type int"),
        (lambda base: base.entails(parse("b", ["b"])), "undeclared name 'b'"),
        (lambda base: base.entails("a", timeout=-1), "a timeout must be"),
        (lambda base: base.ranking("w"), "no ranking of the kind 'w'"),
        (lambda base: base.ranking("z", engine="fast"), "unknown engine"),
        (lambda base: base.c_representation([1, 2]), "one impact for each of 1 rule"),
        (lambda base: base.c_representation([0]), "do not accept rule 1"),
        (lambda base: BeliefBase(["a"], facts=["(a | a)"]), "not a conditional"),
        (lambda base: BeliefBase.from_text(b"(a|b)"), "type bytes"),
    ],
)
def test_bad_arguments(call, message):
    with pytest.raises(OcfError, match=message):
        call(BeliefBase(["a"], ["a"]))


def test_every_public_answer(collections):
    clkr = collections / "clkr"
    load = cache(lambda name: BeliefBase.load(clkr / name))
    with open(clkr / "answers.csv", encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    assert len(rows) > 2800
    for row in rows:
        # A few queries on birds name atoms that their base does not declare.
        atoms = set(re.findall(r"\w+", row["query"])) - {"Top", "Bottom"}
        base = load(row["base"])
        if not atoms <= base.signature.keys():
            base = base.with_variables(atoms)
        [query] = base.parse_queries(row["query"])
        assert verdicts(base, query) == {s for s in SYSTEMS if row[s] == "true"}, row


@pytest.mark.parametrize("size", ["20_20", "60_120", "120_200"])
def test_inclusions_on_public_random_bases(size, collections):
    clkr = collections / "clkr"
    counts = Counter()
    for number in range(10):
        base = BeliefBase.load(clkr / "random" / f"randomTest_{size}_{number}.cl")
        for query in base.load_queries(clkr / "random" / f"randomQueries_{size}_{number}.clq"):
            counts.update(verdicts(base, query))
    assert 0 < counts["p"] < counts["lex"] < 100
