"""Rules with strengths, and the modes of c-inference, against brute force."""

import math
import random
from collections import Counter
from itertools import product

import pytest

from ocflogic import BeliefBase, OcfError, parse
from ocflogic.inference import MODELS, MODES
from ocflogic.inference.systems.c import minimal, pareto, proposals
from tests.inference.brute import Brute, dilemmas, proper_subsets, random_cases

BIRDS = BeliefBase(["b", "p", "f"], {"(f | b)": 3, "(b | p)": 1, "(not f | p)": 1})


def strengthened(seeds, **options):
    for seed, (base, queries, _) in enumerate(random_cases(seeds, **options)):
        strengths = random.Random(seed).choices([1, 1, 2, 3], k=len(base))
        strong = BeliefBase(base.signature, base, strengths=strengths)
        yield strong, queries, Brute.of(strong)


def accepts_with_strengths(ranking, base):
    return all(ranking.degree(r) >= s for r, s in zip(base, base.strengths, strict=True))


def test_the_worked_example(engine):
    ranking = BIRDS.ranking("z", engine)
    assert [ranking.rank(world) for world in ("b and f", "b and not f", "p and f")] == [0, 3, 4]
    assert list(BIRDS.minimal_impacts()) == [(3, 4, 4)]
    assert "rule 1: (f | b) strength 3" in str(BIRDS.explain("(f | b)"))


def test_system_z_plus_is_the_least_ranking_with_these_strengths():
    changed = 0
    for base, queries, brute in (*strengthened(range(30)), *dilemmas(range(25), 6)):
        ranks, ranking = brute.least_ranking(), base.ranking("z")
        assert {w: ranking.rank(brute.worlds[w]) for w in brute.possible} == ranks
        plain = BeliefBase(base.signature, base.rules, base.facts)
        for query in (*queries, *base):
            good, bad = (
                min((ranks[w] for w in brute.where(side) & brute.possible), default=math.inf)
                for side in (query.verified, query.falsified)
            )
            answer = base.entails(query)
            assert answer == (good < bad or bad == math.inf) == ranking.believes(query)
            changed += answer != plain.entails(query)
            assert all(base.entails(query, s) == plain.entails(query, s) for s in "pc")
    assert changed > 10


@pytest.mark.parametrize("system", ["p", "z", "c"])
def test_explanations_respect_strengths(system):
    for base, queries, _ in strengthened(range(25)):
        for query in queries:
            explanation = base.explain(query, system)
            if explanation:
                assert Brute.of_parts(base.signature, explanation.rules).entails(query, system)
            else:
                assert accepts_with_strengths(explanation.ranking(), base)
                assert not explanation.ranking().believes(query)


@pytest.mark.parametrize("allowance", [0, 10**7], ids=["learning", "circuit"])
def test_minimal_impacts_with_strengths(allowance, monkeypatch):
    monkeypatch.setattr(pareto, "_FRUITLESS_ORDERS", 1)
    monkeypatch.setattr(proposals, "_circuit_allowance", lambda _: allowance)
    monkeypatch.setattr(minimal, "_OWN_SOLVER", int(bool(allowance)) * 100)
    several = 0
    for base, _, brute in (*strengthened(range(8), most_rules=4), *dilemmas(range(12), 4)):
        found = sorted(base.minimal_impacts())
        most = max(x for vector in found for x in (0, *vector) if x < math.inf)
        assert found == brute.minimal_impacts(most + 1), (base.rules, base.strengths)
        assert sorted(base.minimal_impacts(least_sum=True)) == of_least_sum(found)
        several += len(of_least_sum(found)) < len(found)
    assert several


def of_least_sum(vectors):
    sums = [sum(x for x in vector if x < math.inf) for vector in vectors]
    return [vector for vector, total in zip(vectors, sums, strict=True) if total == min(sums)]


@pytest.mark.usefixtures("c_method")
def test_modes_over_all_c_representations():
    seen = Counter()
    spare = BeliefBase(["b", "f", "a"], ["(f | b)", "(a | b)", "(a | f and b)"])
    weak = spare, [parse("(a | b and not f)", spare.signature)], Brute.of(spare)
    for base, queries, brute in (weak, *strengthened(range(2)), *dilemmas(range(4), 6)):
        for query in queries:
            answers = tuple(base.entails(query, "c", mode=mode) for mode in MODES)
            assert answers == tuple(brute.c_entails(query, mode) for mode in MODES)
            seen[answers] += 1
    assert len(seen) == 4


def test_modes_over_minimal_c_representations_with_their_explanations():
    seen = Counter()
    for base, queries, brute in (*strengthened(range(2), queries=4), *dilemmas([6, 7], 6)):
        vectors = {"pareto": list(base.minimal_impacts()), "all": None}
        vectors["sum"] = of_least_sum(vectors["pareto"])
        for query, mode, models in product(queries, MODES, MODELS):
            explanation = base.explain(query, "c", mode=mode, models=models)
            answer = brute.c_entails(query, mode, vectors[models])
            assert explanation.entailed == answer, (base.rules, base.strengths, query, mode, models)
            seen[mode, models] += answer
            if (impacts := explanation.impacts) is not None:
                assert brute.accepts(impacts)
                assert models == "all" or impacts in vectors[models]
                assert brute.c_entails(query, "sceptical", [impacts]) == answer
            if answer and models == "pareto":
                parts = explanation.rules
                assert Brute.of_parts(base.signature, parts).c_entails(query, "sceptical")
                for fewer in proper_subsets(parts):
                    assert not Brute.of_parts(base.signature, fewer).c_entails(query, "credulous")
    assert seen["sceptical", "all"] < seen["sceptical", "pareto"] < seen["sceptical", "sum"]
    assert seen["credulous", "all"] > seen["credulous", "pareto"] > seen["credulous", "sum"]


def test_strengths_survive_a_script_and_are_refused_by_a_cl_file(tmp_path):
    BIRDS.save(tmp_path / "birds.ocf")
    assert BeliefBase.load(tmp_path / "birds.ocf").strengths == (3, 1, 1)
    with pytest.raises(OcfError, match="has no strengths"):
        BIRDS.to_cl()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: BeliefBase(["a"], {"a": 0}), "strength must be at least 1, but is 0"),
        (lambda: BeliefBase(["a"], {"(a | a)": 1.5}), "strength must be a whole number"),
        (lambda: BeliefBase(["a"], ["a"], strengths=[1, 2]), "one strength for each of 1 rule"),
        (lambda: BIRDS.entails("f", "lex"), "not defined for rules with strengths, such as rule 1"),
        (lambda: BIRDS.explain("f", "w"), "System W is not defined"),
        (lambda: BIRDS.ranking("lex"), "not defined"),
        (lambda: BIRDS.table(["all", "w"]), "not defined"),
        (BIRDS.order, "not defined"),
        (lambda: BIRDS.c_representation([1, 2, 2]), "do not accept rule 1"),
        (lambda: BIRDS.entails("f", mode="credulous"), "go with the system 'c' only"),
        (lambda: BIRDS.entails("f", "all", models="sum"), "go with the system 'c' only"),
        (lambda: BIRDS.entails("f", "c", mode="credulus"), "did you mean 'credulous'"),
        (lambda: BIRDS.entails("f", "c", models=None), "unknown models"),
    ],
)
def test_what_is_not_defined_is_an_error(call, message):
    with pytest.raises(OcfError, match=message):
        call()
