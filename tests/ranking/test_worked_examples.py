"""Values from the papers and the literature, on every engine."""

import math

from ocflogic import Ranking
from tests.ranking.histories import ranks_of


def written(domains, ranks, engine):
    """A ranking in the papers' notation, where 21 is the world a = 2, b = 1."""
    rows = [(dict(zip(domains, map(int, str(w)), strict=True)), r) for w, r in ranks.items()]
    return Ranking.from_ranks(domains, rows, engine)


def digits(ranking):
    return {int("".join(map(str, world))): rank for world, rank in ranks_of(ranking).items()}


def test_equation_6(engine):
    before = written({"a": [1, 2, 3], "b": [1, 2]}, {21: 0, 12: 1, 22: 1, 32: 1, 31: 2}, engine)
    assert digits(before.revise("a = 3")) == {32: 0, 21: 1, 31: 1, 12: 2, 22: 2}


def test_equation_8(engine):
    ranks = {22: 0, 12: 1, 13: 2}
    before = written({"a": [1, 2, 3], "b": [1, 2, 3]}, ranks, engine)
    after = before.revise("a = 1 -> b = 3")
    assert digits(after) == ranks
    assert not after.believes("(b = 3 | a = 1)")
    assert before.revise("(b = 3 | a = 1)").revise("a = 1").believes("b = 3")  # equation 7


def test_equation_11(engine):
    before = written(dict.fromkeys("abc", (1, 2)), {211: 0, 212: 1, 221: 2, 222: 3}, engine)
    assert digits(before.revise("(c = 2 | a = 2)")) == {212: 0, 222: 2, 211: 3, 221: 5}


def test_darwiche_pearl_smart_and_rich(engine):
    worlds = ["smart, rich", "smart, !rich", "!smart, rich", "!smart, !rich"]
    start = Ranking.from_ranks(["smart", "rich"], zip(worlds, [0, 1, 1, 2], strict=True), engine)
    doubting = start.revise("not smart", operator="darwiche-pearl")
    assert [doubting.rank(world) for world in worlds] == [1, 2, 0, 1]
    assert doubting.revise("smart", operator="darwiche-pearl") == start


def test_full_adder_blames_the_first_xor_gate(engine):
    gates = {
        "xor1": "half <-> not (a <-> b)",
        "xor2": "sum <-> not (half <-> c)",
        "and1": "both <-> a and b",
        "and2": "passed <-> half and c",
        "or1": "carry <-> both or passed",
    }
    wires = ["a", "b", "c", "half", "both", "passed", "sum", "carry"]
    behaviour = [f"{gate} or ({law})" for gate, law in gates.items()]
    prior = Ranking.from_weights([*wires, *gates], dict.fromkeys(gates, 1), behaviour, engine)
    seen = prior.condition("!a, !b, c, !sum, carry")
    (faults, rank), (_, next_rank) = seen.most_plausible(2, over=gates)
    assert ([gate for gate in gates if faults[gate]], rank, next_rank) == (["xor1"], 0, 1)


def test_c_revision_of_the_uniform_ranking_believes_all_its_conditionals(engine):
    rules = ["(f|b)", "(b|p)", "(!f|p)"]
    revised = Ranking.uniform(["f", "b", "p"], engine).c_revise(rules)
    assert all(map(revised.believes, rules))


def test_conditioning_and_marginalising_normalise_whatever_was_asked_before(engine):
    start = Ranking.from_ranks(["a", "b"], {"a, b": 0, "a": 1, "b": 3, "true": 5}, engine)
    assert (start.rank("!a"), start.max_rank("true")) == (3, 5)
    assert ranks_of(start.condition("!a")) == {(False, True): 0, (False, False): 2}
    assert ranks_of(start.condition("!a").marginalise("b")) == {(True,): 0, (False,): 2}


def test_a_world_that_breaks_a_strict_rule_has_rank_infinity(engine):
    strict = Ranking.uniform(["p", "b"], engine).constrain("(b | p)").revise("p")
    assert strict.rank("p and not b") == strict.degree("(b | p)") == math.inf


def test_the_sceptic_believes_nothing(engine):
    sceptic = Ranking.empty(["a"], engine)
    assert not any(map(sceptic.believes, ["a", "true", "(a | a)"]))
    assert (sceptic.rank("true"), sceptic.degree("a"), sceptic.count()) == (math.inf, 0, 0)
