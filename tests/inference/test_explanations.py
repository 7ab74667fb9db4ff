"""Each explanation is checked by brute force."""

import math
from collections import Counter

import pytest

from ocflogic import BeliefBase, OcfError
from ocflogic.inference import SYSTEMS
from tests.inference.brute import Brute, proper_subsets, random_case, random_cases


def explanations(system, entailed):
    found = 0
    for base, queries, brute in random_cases(range(120)):
        for query in queries:
            explanation = base.explain(query, system)
            assert explanation.entailed == bool(explanation) == base.entails(query, system)
            if explanation.entailed == entailed:
                found += 1
                yield base, query, brute, explanation
    assert found > 100


@pytest.mark.parametrize("system", SYSTEMS)
def test_a_yes_names_rules_that_suffice_and_no_subset_does(system):
    for base, query, _, explanation in explanations(system, True):
        assert Brute.of_parts(base.signature, explanation.rules).entails(query, system)
        for fewer in proper_subsets(explanation.rules):
            assert not Brute.of_parts(base.signature, fewer).entails(query, system)
        for rule in explanation.rules:
            assert rule.is_fact or base.rules[rule.number - 1] == rule.conditional


@pytest.mark.parametrize("system", SYSTEMS)
def test_a_no_names_a_world_and_a_ranking_that_refute_it(system):
    for base, query, brute, explanation in explanations(system, False):
        world = brute.worlds.index(explanation.world)
        good = brute.where(query.verified) & brute.possible
        assert world in brute.where(query.falsified) & brute.possible
        assert {rule.number - 1 for rule in explanation.rules} == brute.broken(world)
        if system in ("z", "lex", "w"):
            assert not any(brute.beats(system, other, world) for other in good)
        if system == "c":
            assert brute.refutes(explanation.impacts, query)
        ranking = explanation.ranking()
        assert explanation.rank == ranking.rank(explanation.world) == ranking.rank(query.falsified)
        assert explanation.rank <= explanation.rival_rank == ranking.rank(query.verified)
        assert (explanation.rival is None) == (not good)
        if good:
            rival = brute.worlds.index(explanation.rival)
            assert rival in good
            assert ranking.rank(explanation.rival) == explanation.rival_rank
            assert {rule.number - 1 for rule in explanation.rival_rules} == brute.broken(rival)
        for index, rule in enumerate(base.rules):
            if index in brute.strict:
                assert ranking.rank(rule.falsified) == math.inf
            else:
                assert ranking.believes(rule)


def test_a_conflict_is_minimal():
    seen = Counter()
    for seed in range(400):
        base, _ = random_case(seed)
        report = base.check()
        seen[report.status] += 1

        def has_fault(parts, base=base, status=report.status):
            brute = Brute.of_parts(base.signature, parts)
            return not brute.possible if status == "contradictory" else bool(brute.strict)

        assert (report.status == "contradictory") == (not Brute.of(base).possible)
        assert has_fault(report.conflict) == (report.status != "consistent")
        assert not any(map(has_fault, proper_subsets(report.conflict)))
    assert len(seen) == 3
    assert min(seen.values()) > 10


def test_a_conflict_names_file_and_line(tmp_path):
    path = tmp_path / "base.cl"
    path.write_text(
        "signature a,b,c /* (a|b)\n */ conditionals\nfirst{(a|c)}\nsecond{\n"
        "(b|a), // (c)\n(c|b),\n(!b|\na)}"
    )
    report = BeliefBase.load(path, "second").check()
    assert [(rule.file, rule.line) for rule in report.conflict] == [(str(path), 5), (str(path), 7)]
    assert f"{path}, line 7: (not b | a)" in str(report)


def test_facts_are_named_in_explanations():
    base = BeliefBase.from_text("var a, b, c\nfact a -> b\n\nrule (c | b)\nrule (a | c)")
    assert str(base.explain("(c | a)", "z")).splitlines()[2:] == [
        "  line 4: (c | b)",
        "  line 2: fact a -> b",
    ]


def test_a_yes_has_no_refuting_ranking():
    explanation = BeliefBase(["a"]).explain("(a | a)")
    assert "by logic alone" in str(explanation)
    with pytest.raises(OcfError, match="the query follows"):
        explanation.ranking()


def test_displays_are_short_and_keep_names_as_text():
    names = [f"<b>{i}\x1b" for i in range(3000)]
    base = BeliefBase.from_text("".join(f"(a{i + 1}|a{i})\n" for i in range(3000)))
    hostile = BeliefBase(names, [{name: True} for name in names], name="<script>\x1b")
    shown = [base, base.check(), base.explain("(a300|a0)"), base.explain("(!a9|a0)", "c")]
    shown += [hostile, hostile.check(), hostile.explain({names[0]: False}, "c")]
    for item in shown:
        html, text = item._repr_html_(), repr(item)
        assert len(html) < 15_000
        assert len(text) < 3000
        assert not any(raw in html for raw in ("<b>", "<script>", "\x1b"))
        assert "\x1b" not in text
    assert "&lt;b&gt;0" in hostile._repr_html_()
    assert "2980 more" in base._repr_html_()
