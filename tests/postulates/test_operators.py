"""The checker finds the faults that were put in, and what the literature proves."""

from pathlib import Path

import pytest

from ocflogic import OcfError, Operator, Ranking, Refused, TooLarge, Undecided, time_limit
from ocflogic.postulates import CONTRACTION, REVISION, Postulate, check_postulates
from ocflogic.ranking.operators.table import OPERATORS

DOCS = Path(__file__).parents[2] / "docs"
QUICK = {"max_rank": 1, "samples": 3}


def failures(operator, *strength, **options):
    report = check_postulates(operator, *strength, **(QUICK | options))
    return {name for name, verdict in report.items() if verdict.holds is False}


def only(name, among=REVISION):
    return [postulate for postulate in among if postulate.name == name]


def verdict_on(name, operator, *strength, **options):
    return check_postulates(operator, *strength, postulates=only(name), **(QUICK | options))[name]


@pytest.fixture(scope="module")
def reports():
    return {name: check_postulates(name, "all") for name in OPERATORS}


def test_the_manual_has_the_verdicts_and_none_needed_a_search(reports):
    def mark(verdict):
        return "proved" if verdict.proved else {False: "**no**", None: "–"}[verdict.holds]

    rows = [["postulate", *OPERATORS], ["---"] * (1 + len(OPERATORS))]
    rows += [[p.name, *(mark(report[p.name]) for report in reports.values())] for p in REVISION]
    table = "".join(f"| {' | '.join(row)} |\n" for row in rows)
    assert table in (DOCS / "postulates.md").read_text("utf-8"), table
    assert not any(report.searched for report in reports.values())


def test_the_manual_has_the_table_of_operators():
    def row(o):
        takes = "formulas and conditionals" if o.by_conditional else "formulas"
        strength = "none" if o.least_strength is None else f"from {o.least_strength}"
        return f'| `"{o.name}"` | {takes} | {strength} | {o.summary} |\n'

    table = "".join(map(row, OPERATORS.values()))
    assert table in (DOCS / "operators.md").read_text("utf-8"), table


@pytest.mark.parametrize("name", ["haeming-peters", "shenoy", "restrained"])
def test_a_search_on_real_rankings_agrees_with_the_proofs(name, reports):
    searched = check_postulates(name, prove=False, **QUICK)
    assert [v.holds for v in searched.values()] == [v.holds for v in reports[name].values()]
    assert not any(verdict.proved for verdict in searched.values())


def test_contraction_is_proved_to_be_agm_contraction():
    report = check_postulates("contract")
    assert [name for name in report if report[name].proved] == [p.name for p in CONTRACTION]


@pytest.mark.parametrize("prove", [True, False])
@pytest.mark.parametrize("strength", [1, 4, 10**30])
def test_ranks_that_matter_at_the_strength_are_reached(strength, prove):
    example = verdict_on("AGM success", "shenoy", strength, prove=prove).counter_example
    before, (formula,), after = example
    assert (before.count(), before.rank(formula)) == (2, strength)
    assert after == before.revise(formula, strength, "shenoy")
    assert not after.believes(formula)


def test_a_strength_hidden_in_a_function_is_reached_and_the_example_made_minimal():
    verdict = verdict_on("AGM success", lambda k, p: k.revise(p, 37, "shenoy"))
    assert verdict.counter_example.before.max_rank() == 37


def test_counter_examples_have_the_fewest_worlds_and_are_tables(reports):
    example = reports["spohn"]["C4"].counter_example
    assert [row[1:] for row in example.cells()] == [
        ["lies in", "before", "after p"],
        ["p", "0", "0"],
        ["p", "2", "2"],
        ["not p", "2", "1"],
    ]
    assert "w = 3 *" in example._repr_html_() + example.latex()


def test_a_fault_at_one_huge_rank_and_strength_is_found():
    def nearly_spohn(ranks, formula, strength):
        rank = ranks.least(formula)
        ranks.shift(formula, -rank)
        ranks.shift(~formula, 0 if rank == 10**9 + strength and strength > 77 else 1)

    example = verdict_on("AGM success", Operator("nearly", nearly_spohn), "all").counter_example
    assert (example.strength, example.before.max_rank()) == (78, 10**9 + 78)


def test_a_fault_on_the_third_level_is_found():
    """Only a part with three levels below its worst world shows it."""

    def peeling(ranks, formula, strength):
        rest = formula
        for _ in range(2):
            rest &= ~ranks.minimal(rest)
        if ranks.least(rest) != ranks.greatest(rest):
            ranks.shift(~formula, 1)

    unmoved = Postulate("idle", ["p"], lambda case: case.after.rank("!p") == case.before.rank("!p"))
    report = check_postulates(Operator("peeling", peeling), postulates=[unmoved])
    assert report["idle"].counter_example.before.count() == 5
    assert not report.searched


def by_size(ranks, formula, strength):
    ranks.shift(formula, -ranks.least(formula))
    ranks.shift(~formula, min(1, formula.size))


def by_halves(ranks, formula, strength):
    rank = ranks.least(formula)
    ranks.shift(~formula, rank + rank // 2 + 1)


def step_by_step(ranks, formula, strength):
    while ranks.least(formula) > 0:
        ranks.shift(formula, -1)
    ranks.shift(~formula, 1)


@pytest.mark.parametrize("change", [by_size, by_halves, step_by_step])
def test_what_no_proof_can_follow_is_searched(change):
    verdict = verdict_on("AGM success", Operator("mine", change))
    assert (verdict.holds, verdict.proved) == (True, False)


def test_errors_are_passed_on():
    with pytest.raises(OcfError, match="unknown operator 'natrual'"):
        check_postulates(lambda k, p: k.revise(p, operator="natrual"))
    with pytest.raises(AttributeError, match="shfit"):
        check_postulates(Operator("typo", lambda ranks, formula, _: ranks.shfit(formula, 1)))
    with pytest.raises(ZeroDivisionError):
        check_postulates("natural", postulates=[Postulate("bad", ["p"], lambda case: 1 / 0)])
    with pytest.raises(Undecided), time_limit(0.05):
        check_postulates("restrained")


def test_an_error_that_only_a_high_rank_raises_is_passed_on():
    def fragile(ranks, formula, strength):
        if ranks.least(formula) > 5000:
            raise KeyError("too high")

    with pytest.raises(KeyError, match="too high"):
        verdict_on("C1", Operator("fragile", fragile))


def test_refusals_are_counted():
    def choosy(ranking, formula):
        if ranking.count(formula) > 1:
            raise Refused("one world at a time")
        return ranking.revise(formula)

    verdict = verdict_on("AGM success", choosy)
    assert verdict.holds
    assert 0 < verdict.cases < verdict.refused
    assert f"{verdict.refused} more refused" in str(verdict)
    never = verdict_on("conditional success", lambda k, q: k.revise(q, operator="natural"))
    assert (never.holds, never.proved, never.refused > 0) == (None, False, True)


def test_a_postulate_of_ones_own_can_iterate():
    """Darwiche and Pearl's own form of C1: a more specific formula makes the earlier one idle."""

    def same_beliefs(case, world):
        return (world.results[0] == 0) == (world.results[1] == 0)

    c1 = Postulate("idle", [["p", "q"], "q"], same_beliefs, assuming="q -> p")
    assert check_postulates("darwiche-pearl", postulates=[c1])["idle"].proved
    assert failures(flatten, postulates=[c1]) == {"idle"}


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: Postulate("x", [], lambda case: True), "needs an input"),
        (lambda: Postulate("x", ["z"], lambda case: True), "'z'"),
        (lambda: Postulate("x", ["p"], lambda: True), "takes a case"),
        (lambda: Postulate("x", ["p"], lambda case: True, assuming="p and !p"), "contradiction"),
        (
            lambda: failures("c", postulates=[Postulate("x", ["p"], lambda c: None)]),
            "true or false",
        ),
        (lambda: failures("c", postulates=["C1"]), "Postulate objects"),
        (lambda: failures("c", postulates=REVISION + CONTRACTION), "two postulates are named"),
        (lambda: failures("natural", 2), "has no strength"),
        (lambda: failures(forget, 2), "no parameter 'strength'"),
        (lambda: failures("c", "any"), "whole number"),
    ],
)
def test_bad_input(make, cause):
    with pytest.raises(OcfError, match=cause):
        make()


def test_limits():
    with pytest.raises(TooLarge):
        Postulate("x", ["p and q and a and b"], lambda case: True)
    with pytest.raises(TooLarge):
        check_postulates(forget, max_rank=11)


def flatten(ranking, formula):
    return Ranking.from_ranks(ranking.signature, [(ranking.beliefs(formula), 0), ("true", 1)])


def forget(ranking, formula):
    return Ranking.uniform(ranking.signature).revise(formula)


def by_spelling(ranking, formula):
    return ranking.revise(formula) if len(str(formula)) < 6 else forget(ranking, formula)


def one_best_by_parity(ranking, formula):
    """Picks among the best worlds in a way that no order of worlds explains."""
    best = [world for world, _ in ranking.worlds(ranking.beliefs(formula))]
    return ranking.revise(best[ranking.count(formula) % len(best)])


@pytest.mark.parametrize(
    ("operator", "broken"),
    [
        (lambda ranking, formula: ranking, {"AGM success"}),
        (
            lambda ranking, formula: Ranking.empty(ranking.signature),
            {"AGM consistency", "AGM inclusion"},
        ),
        (forget, {"AGM vacuity", "C1", "C2"}),
        (flatten, {"C1", "C2", "C3"}),
        (lambda ranking, formula: ranking.revise(~formula, 9), {"C4"}),
        (by_spelling, {"AGM extensionality"}),
        (one_best_by_parity, {"AGM superexpansion", "AGM subexpansion"}),
    ],
)
def test_each_postulate_can_fail(operator, broken):
    assert failures(operator, postulates=[p for p in REVISION if p.name in broken]) == broken


def contract_by_parity(ranking, formula):
    """Adds one best world against the formula, in a way that no order of worlds explains."""
    best = [world for world, _ in ranking.worlds(ranking.beliefs(~formula))]
    chosen = best[ranking.count(formula) % len(best) :][:1] if best else []
    rows = [(world, 0) for world in (ranking.beliefs(), *chosen)]
    return Ranking.from_ranks(ranking.signature, [*rows, ("true", 1)])


@pytest.mark.parametrize(
    ("operator", "broken"),
    [
        (lambda k, p: k, {"AGM success"}),
        (lambda k, p: Ranking.uniform(k.signature), {"AGM vacuity", "AGM recovery"}),
        (lambda k, p: k.revise(~p), {"AGM inclusion"}),
        (lambda k, p: k if len(str(p)) < 6 else k.contract(p), {"AGM extensionality"}),
        (contract_by_parity, {"AGM conjunctive overlap", "AGM conjunctive inclusion"}),
    ],
)
def test_each_postulate_of_contraction_can_fail(operator, broken):
    assert failures(operator, postulates=[p for p in CONTRACTION if p.name in broken]) == broken


def test_conditional_preservation_can_fail():
    assert verdict_on("conditional preservation", forget).holds is False


def test_revising_by_the_implication_does_not_make_a_conditional_believed():
    def material(ranking, query):
        return ranking.revise(~query.falsified if hasattr(query, "falsified") else query)

    report = check_postulates(material, conditionals=True, max_rank=1, samples=0)
    before, (rule,), after = report["conditional success"].counter_example
    assert material(before, rule) == after
    assert not after.believes(rule)
    assert "ranks up to 1" in report.searched


def test_an_operator_must_return_a_ranking():
    with pytest.raises(OcfError, match="must return a Ranking"):
        check_postulates(lambda ranking, formula: None)
