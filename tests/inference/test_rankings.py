"""The rankings of a base, minimal impacts, and c-revision."""

import math
import random
from itertools import count, islice, product

import pytest

from benchmarks.inference_bases import hierarchy
from ocflogic import BeliefBase, OcfError, Ranking, parse
from ocflogic.inference.systems.c import minimal, pareto, proposals
from ocflogic.solvers.arithmetic.pareto import ParetoSearch
from tests.inference.brute import Brute, random_cases

BIRDS = ["(f | b)", "(b | p)", "(not f | p)"]


def test_system_z_ranks_of_birds(engine):
    ranking = BeliefBase(["b", "p", "f"], BIRDS).ranking("z", engine)
    assert [ranking.rank(world) for world in ("b, f", "b, !f", "p, f")] == [0, 1, 2]


@pytest.mark.parametrize(
    ("rules", "expected"),
    [
        ([*BIRDS, "(w | b)"], [(1, 2, 2, 1)]),
        (["(f | b)", "(w | b)", "(w | f, b)"], [(1, 0, 1), (1, 1, 0)]),
        (["(f | b)"], [(1,)]),
        (["(f | b)", "(f | b)"], [(0, 1), (1, 0)]),
        (["(f | f)", "(false | p)"], [(0, math.inf)]),
        ([], [()]),
    ],
)
def test_worked_minimal_impacts(rules, expected):
    assert sorted(BeliefBase(["b", "p", "f", "w"], rules).minimal_impacts()) == expected


def test_ranks_of_all_worlds_agree_with_brute_force():
    for base, _, brute in random_cases(range(80)):
        z, lex, c = (base.ranking(kind) for kind in ("z", "lex", "c"))
        impacts = next(base.minimal_impacts())
        lex_ranks = [lex.rank(world) for world in brute.worlds]
        for index, world in enumerate(brute.worlds):
            possible = index in brute.possible
            assert z.rank(world) == (brute.z_rank(index) if possible else math.inf)
            assert c.rank(world) == brute.rank({index}, impacts)
            assert (lex_ranks[index] < math.inf) == possible
        for one, other in product(brute.possible, repeat=2):
            assert (lex_ranks[one] < lex_ranks[other]) == brute.beats("lex", one, other)


@pytest.mark.parametrize("system", ["z", "lex"])
def test_a_ranking_believes_just_what_its_system_entails(system, engine):
    for base, queries, _ in random_cases(range(40)):
        ranking = base.ranking(system, engine)
        for query in (*queries, *base, *base.facts):
            assert ranking.believes(query) == base.entails(query, system), (base.rules, query)


def test_a_world_that_breaks_a_strict_rule_stays_impossible(engine):
    base = BeliefBase(["a", "b"], ["(b | a)", "(not b | a)"])
    for kind in ("z", "lex", "c"):
        assert base.ranking(kind, engine).rank("a") == math.inf
        with pytest.raises(OcfError, match="no possible world"):
            base.ranking(kind, engine).revise("a")


@pytest.mark.parametrize("effort", [0, 10**6], ids=["learning", "circuit"])
def test_minimal_impacts_agree_with_brute_force(effort, monkeypatch):
    monkeypatch.setattr(pareto, "_FRUITLESS_ORDERS", 1)
    monkeypatch.setattr(proposals, "_circuit_allowance", lambda _: effort)
    several = 0
    for base, _, brute in random_cases(range(130), most_rules=5):
        found = sorted(base.minimal_impacts())
        assert found == brute.minimal_impacts(4), base.rules
        several += len(found) > 1
    assert several > 5


def test_a_minimal_vector_that_no_order_of_the_rules_gives():
    """The first rule can pay for the last, although its own acceptance needs less."""
    rules = ["(not x | true)", "(not y | true)", "(not x | a)"]
    base = BeliefBase(["x", "y", "a"], rules, ["a -> x or y"])
    assert sorted(base.minimal_impacts()) == Brute.of(base).minimal_impacts(4)
    assert (2, 1, 0) in base.minimal_impacts()


def test_huge_impacts_are_not_lowered_one_by_one(monkeypatch):
    """For this base z3 proposes impacts above 14,000, and gives way by no more than it must."""
    rules = [
        "(b | v != x and not a)",
        "(not b | a)",
        "(not a <-> b | a)",
        "(not b | v = x)",
        "(not a | v != z or not b)",
        "(v = z | b or not b)",
        "(a | a)",
        "(b | v != x and not a)",
        "(v = z | (v = z <-> b) or (v = z and not a))",
        "(a | v = x)",
    ]
    base = BeliefBase({"v": ["x", "y", "z"], "a": bool, "b": bool}, rules)
    calls, accepted = count(), ParetoSearch._solution

    def counting(*arguments, **options):
        assert next(calls) < 500
        return accepted(*arguments, **options)

    monkeypatch.setattr(ParetoSearch, "_solution", counting)
    assert max(map(max, base.minimal_impacts())) == 3


def test_cones_in_solvers_of_their_own_give_the_same_minimal_vector(monkeypatch):
    for seed in range(3):
        text, _ = hierarchy(120, seed)
        vectors = []
        for ratio in (0, 10**6):
            monkeypatch.setattr(minimal, "_OWN_SOLVER", ratio)
            vectors.append(next(BeliefBase.from_text(text).minimal_impacts()))
        base = BeliefBase.from_text(text)
        assert vectors[0] == vectors[1]
        revised, own = Ranking.uniform(base.signature).c_revise(base), base.ranking("c")
        assert all(own.degree(rule) == revised.degree(rule) > 0 for rule in base.rules[::9])


def test_vectors_are_listed_lazily():
    base = BeliefBase([f"a{i}" for i in range(40)], [f"a{i}" for i in range(40)] * 2)
    first = list(islice(base.minimal_impacts(), 5))  # of 2^40
    assert len(set(first)) == 5
    assert all(sum(vector) == 40 for vector in first)


@pytest.mark.parametrize("kind", ["z", "lex", "c"])
def test_rankings_over_120_atoms_can_be_queried_and_revised(kind):
    text, listed = hierarchy(150, 1)
    base = BeliefBase.from_text(text)
    assert len(base.signature) >= 115
    ranking = base.ranking(kind)
    assert all(ranking.believes(rule) for rule in base.rules[::7])
    for _, query in base.parse_queries(listed):
        assert base.entails(query, kind) <= ranking.believes(query)
        assert kind == "c" or base.entails(query, kind) == ranking.believes(query)
    assert ranking.revise("c20 and not c0").believes("c20")


def test_c_revision_of_the_uniform_ranking(engine):
    revised = Ranking.uniform(["b", "p", "f"], engine).c_revise(BIRDS)
    assert all(map(revised.believes, BIRDS))
    assert revised.rank("b, p, f") == 2
    assert list(revised.c_revise(BIRDS).worlds()) == list(revised.worlds())


def random_prior(rng, brute, base, engine, unknown):
    scale = rng.choice([1, 1, 2**100])
    ranks = [(w, rng.randrange(4) * scale) for w in brute.worlds[1:] if rng.random() >= unknown]
    return Ranking.from_ranks(base.signature, [(brute.worlds[0], 0), *ranks], engine)


def test_c_revision_adds_minimal_impacts(engine):
    rng = random.Random(0)
    for base, _, brute in random_cases(range(1, 30), most_rules=4):
        if brute.strict or base.facts:
            continue
        prior = random_prior(rng, brute, base, engine, 0)
        revised = prior.c_revise(base.rules)
        assert all(map(revised.believes, base.rules))
        assert revised.rank("true") == 0
        moves = {}
        for index, world in enumerate(brute.worlds):
            move = revised.rank(world) - prior.rank(world)
            assert moves.setdefault(brute.broken(index), move) == move
        for broken, move in moves.items():
            singles = [moves.get(frozenset([rule])) for rule in broken]
            if None not in singles:
                level = moves[frozenset()]
                assert move - level == sum(single - level for single in singles)
            if len(broken) == 1 and move > moves[frozenset()]:
                falsified = base.rules[min(broken)].falsified
                weights = [(w, rank + (not falsified.holds(w))) for w, rank in revised.worlds()]
                lowered = Ranking.from_weights(base.signature, weights)
                assert not all(map(lowered.believes, base.rules))


def test_c_revision_includes_unknown_worlds_and_never_impossible_ones(engine):
    rng = random.Random(1)
    refused = 0
    for base, _, brute in random_cases(range(0, 100, 5), most_rules=4):
        priors = [
            random_prior(rng, brute, base, engine, 0.9),
            Ranking.empty(base.signature, engine),
        ]
        prior = rng.choice(priors).constrain(base.facts[0])
        if brute.strict:
            refused += 1
            with pytest.raises(OcfError, match=r"no ranking believes|no possible world"):
                prior.c_revise(base.rules)
        else:
            revised = prior.c_revise(base.rules)
            assert all(map(revised.believes, base.rules))
            assert (revised.rank("true"), revised.rank(~base.facts[0])) == (0, math.inf)
    assert 2 < refused < 18


def test_c_revision_reaches_past_known_worlds_that_conflict(engine):
    """Each conditional has a known verifying world, but those falsify the other."""
    prior = Ranking.from_ranks(["a", "b"], {"a, !b": 0, "!a, b": 0}, engine)
    revised = prior.c_revise([parse("a", prior.signature), "b"])
    assert revised.believes("a and b")
    assert revised.rank("!a, !b") == math.inf
