"""Making, joining and splitting bases, and asking all systems at once."""

import pickle
from pathlib import Path

import pytest

from ocflogic import BeliefBase, OcfError, Ranking, parse
from ocflogic.inference import SYSTEMS, Contradictory, Place, infer_many, random_base
from ocflogic.inference.formats.table import FORMATS
from tests.inference.brute import Brute, random_cases

BIRDS = ["(f | b)", "(b | p)", "(not f | p)"]
MANUAL = Path(__file__).parents[2] / "docs" / "inference.md"


@pytest.mark.parametrize(
    "arguments",
    [
        (["(f|b)", "(b|p)"],),
        (iter(["b ~> f"]),),
        ({"(f | b)": 3},),
        (["(f|b)"], ["b", "f"]),
        ([parse("(f | b)", ["b", "f"])],),
        ("(f|b)",),
    ],
)
def test_rules_in_the_place_of_the_signature(arguments):
    with pytest.raises(OcfError, match=r'as in BeliefBase\(\["b", "f"\], \["\(f \| b\)"\]\)'):
        BeliefBase(*arguments)


def test_a_file_in_the_place_of_the_signature():
    with pytest.raises(OcfError, match=r"use BeliefBase\.load"):
        BeliefBase("birds.cl")


def test_bases_and_reports_cannot_be_changed():
    base = BeliefBase(["b", "p", "f"], BIRDS)
    against, report = base.explain("(f | p)"), base.check()
    shown = str(against), str(report)
    changes = [(base, name) for name in ("rules", "facts", "strengths", "signature", "name", "x")]
    for thing, name in [*changes, (against, "entailed"), (against, "rules"), (report, "layers")]:
        with pytest.raises(AttributeError):
            setattr(thing, name, ())
    for part in (against.rules, against.world, report.layers[0], report.layers):
        part.clear()
    assert (str(against), str(report)) == shown


def test_evidence_given_as_a_fact_gets_advice():
    base = BeliefBase(["b", "p", "f"], BIRDS, ["p"])
    with pytest.raises(Contradictory, match=r"belongs in the query's antecedent, as in \(... \| p"):
        base.entails("f")
    assert "antecedent" in str(base.check())
    assert "antecedent" not in str(BeliefBase(["a"], facts=["a", "not a"]).check())


def test_bases_iterate_join_and_revise():
    birds = BeliefBase.from_text("var b, f\nrule (f | b)", file="birds.ocf")
    penguins = BeliefBase(["p", "b", "f"], {"(not f | p)": 3}, ["p -> b"])
    for both in (birds + penguins, sum([birds, penguins])):
        assert list(both) == [*birds.rules, *penguins.rules]
        assert (both.strengths, both.facts) == ((1, 3), penguins.facts)
        assert repr(both.check().layers[0]) == "[birds.ocf, line 2: (f | b)]"
    again = BeliefBase(both.signature, both)
    assert (again.rules, again.strengths, again.facts) == (both.rules, both.strengths, both.facts)
    revised = Ranking.uniform(both.signature).c_revise(both)
    assert list(revised.worlds()) == list(both.ranking("c").worlds())
    with pytest.raises(OcfError, match="declared with other values"):
        birds + BeliefBase({"b": [1, 2]})
    with pytest.raises(OcfError, match="only a base"):
        birds + BIRDS


def test_a_mapping_of_values_is_still_one_rule():
    signature = {"b": bool, "size": [1, 2]}
    assert list(map(str, BeliefBase(signature, {"b": True, "size": 2}))) == [
        "(b and size = 2 | true)"
    ]
    assert BeliefBase(signature, {"b": 2}).strengths == (2,)


def test_the_splitting_is_the_finest():
    several = 0
    for seed in range(40):
        base = random_base(12, 5, seed, literals=1) + BeliefBase(["a0", "a1"], ["true"], ["a0;a1"])
        blocks = [{name} for name in base.signature]
        for formula in (*base, *base.facts):
            names = {variable.name for variable in formula.variables}
            joined = set().union(*(block for block in blocks if block & names))
            blocks = [block for block in blocks if not block & names] + [joined] * bool(joined)
        parts = base.splittings()
        assert sorted(map(sorted, blocks)) == sorted(sorted(part.signature) for part in parts)
        whole = sum(parts)
        assert (set(whole), len(whole), whole.facts) == (set(base), len(base), base.facts)
        assert all(part.entails(rule) for part in parts for rule in part)
        several += sum(len(part) > 0 for part in parts) > 2
    assert several > 10


def test_all_systems_at_once():
    for base, queries, brute in random_cases(range(10)):
        for query in queries:
            expected = {system: brute.entails(query, system) for system in SYSTEMS}
            assert base.entails(query, "all") == expected
            assert {s: bool(x) for s, x in base.explain(query, "ALL").items()} == expected
    with pytest.raises(OcfError, match="pick one"):
        bool(base.entails("true", "all"))


@pytest.mark.parametrize(
    ("alias", "name"),
    [("rational", "z"), ("Rational-Closure", "z"), ("lexicographic", "lex"), ("preferential", "p")],
)
def test_other_schools_names(alias, name):
    base = BeliefBase(["b", "p", "f"], BIRDS)
    assert base.explain("(f | b)", alias).system == name
    assert name == "p" or list(base.ranking(alias).worlds()) == list(base.ranking(name).worlds())


def test_the_manual_has_the_tables_of_systems_and_formats():
    rows = [
        f"| {', '.join(f'`{name}`' for name in (s.name, *s.aliases))} | {s.definition} |\n"
        for s in SYSTEMS.values()
    ]
    marks = [f"| {f.title} | {f.mark.replace('|', chr(92) + '|')} |\n" for f in FORMATS]
    for table in map("".join, (rows, marks)):
        assert table in MANUAL.read_text("utf-8"), table


def test_random_bases_are_consistent_and_follow_their_seed():
    depths = set()
    for seed in range(30):
        base = random_base(4, 9, seed)
        brute = Brute.of(base)
        assert (len(set(base)), brute.strict) == (9, set())
        assert base.rules == random_base(4, 9, seed).rules != random_base(4, 9, seed + 1).rules
        depths.add(len(brute.layers))
    assert len(depths) > 2
    with pytest.raises(OcfError, match="use more atoms"):
        random_base(2, 50)


def test_instances_of_one_statement_share_a_line():
    names = [f"a{i}" for i in range(200)]
    places = [Place("zoo.ocf", 3, None, f"X = {i}", "a(X) for X in animal") for i in range(200)]
    explanation = BeliefBase(names, names, places=places).explain(" and ".join(names))
    assert list(explanation.lines())[2:] == [
        "  zoo.ocf, line 3: a(X) for X in animal, with X = 0; X = 1; X = 2; and 197 more"
    ]
    assert pickle.loads(pickle.dumps(explanation)).rules[199].binding == "X = 199"


def test_answers_carry_base_and_time_into_pandas():
    named = BeliefBase(["b", "f"], {"(f | b)": 2}, name="strong")
    problems = [(named, "(f|b)"), ("missing.cl", "(f|b)"), (BeliefBase(["b", "f"]), "b ~> f")]
    frame = infer_many(problems, "all", workers=1).to_pandas()
    assert frame["base"].tolist() == ["strong"] * 5 + ["missing.cl"] + ["base 3"] * 5
    assert frame["defined"][:5].tolist() == [True, True, False, False, True]
    assert frame.groupby("base")["entailed"].sum()["strong"] == 3
    assert frame["error"].notna().tolist() == [False] * 5 + [True] + [False] * 5
    assert frame["seconds"][6:].between(0, 60, inclusive="neither").all()
