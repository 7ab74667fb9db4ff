"""General c-revision against brute force from its definition."""

import math
import random
from itertools import islice, product

import pytest

from ocflogic import OcfError, Ranking, Refused, Undecided, time_limit
from ocflogic.ranking.operators.c_revision import branching
from ocflogic.solvers.arithmetic.pareto import ParetoSearch

NAMES = ["a", "b", "c"]
WORLDS = [dict(zip(NAMES, values, strict=True)) for values in product([False, True], repeat=3)]
BIRDS = ["(f | b)", "(b | p)", "(not f | p)"]
BOX = 6


def impacts(ranking):
    return ranking.history[-1].options["impacts"]


def text(worlds):
    cubes = (" and ".join("not " * (not v) + n for n, v in WORLDS[w].items()) for w in worlds)
    return " or ".join(cubes)


class Problem:
    """A random prior, and three rules given by the worlds that verify and falsify them."""

    def __init__(self, seed):
        chance = random.Random(seed)
        self.prior = [chance.randint(0, seed % 3) for _ in WORLDS]
        self.prior[chance.randrange(8)] = 0
        self.rules = {}
        while len(self.rules) < 3:
            # Rules that share their falsifying worlds can share the impact in several ways.
            falsified = chance.sample(range(4), chance.randint(1, 2))
            verified = chance.sample(sorted({*range(6)} - {*falsified}), chance.randint(1, 2))
            source = f"({text(verified)} | {text(verified + falsified)})"
            self.rules[source] = verified, falsified, chance.choice([1, 1, 2])
        self.plus = [chance.choice([None, None, None, -1, 1]) for _ in self.rules]
        self.minus = [chance.choice([None] * 8 + [-1, 0, 1, 3]) for _ in self.rules]

    def ranks(self, vector):
        ranks = list(self.prior)
        for rule, plus, minus in zip(self.rules.values(), self.plus, vector, strict=True):
            for world in range(8):
                ranks[world] += (plus or 0) * (world in rule[0]) + minus * (world in rule[1])
        return [rank - min(ranks) for rank in ranks]

    def accepts(self, vector):
        ranks = self.ranks(vector)
        return all(
            min(ranks[w] for w in falsified) - min(ranks[w] for w in verified) >= strength
            for verified, falsified, strength in self.rules.values()
        )

    def minimal(self, box):
        found = []
        for vector in product(*(range(box + 1) if m is None else [m] for m in self.minus)):
            if not any(all(map(int.__le__, low, vector)) for low in found) and self.accepts(vector):
                found.append(vector)
        return found

    def revisions(self, engine):
        start = Ranking.from_ranks(NAMES, zip(WORLDS, self.prior, strict=True), engine)
        strengths = {source: rule[2] for source, rule in self.rules.items()}
        try:
            return list(start.c_revisions(strengths, gamma_plus=self.plus, gamma_minus=self.minus))
        except Refused:
            return []


def compare(seeds, engine):
    sizes = []
    for problem in map(Problem, seeds):
        revisions = problem.revisions(engine)
        vectors = list(map(impacts, revisions))
        assert sorted(vectors) == problem.minimal(max([BOX, *map(max, vectors)]))
        for revised, vector in zip(revisions, vectors, strict=True):
            assert list(map(revised.rank, WORLDS)) == problem.ranks(vector)
        sizes.append(len(vectors))
    return sizes


def test_all_minimal_revisions_agree_with_brute_force(engine):
    sizes = compare(range(14), engine)
    assert {0, 1} < set(sizes)


@pytest.mark.parametrize("steps", [0, 3])
def test_z3_takes_over_wherever_branching_gives_up(steps, monkeypatch):
    monkeypatch.setattr(branching, "_FRUITLESS_STEPS", steps)
    assert sum(size > 1 for size in compare(range(14, 74), "table")) > 5


def test_strengths_and_impacts_are_in_the_history(tmp_path):
    revised = Ranking.uniform(["b", "p", "f"]).c_revise(dict(zip(BIRDS, [3, 1, 1], strict=True)))
    assert [revised.degree(rule) for rule in BIRDS] == [3, 1, 1]
    assert str(revised.history[-1]).endswith("strengths 3, 1, 1 impacts 3, 4, 4")
    revised.save(tmp_path / "k.json")
    assert impacts(Ranking.load(tmp_path / "k.json")) == (3, 4, 4)


def test_the_operator_c_is_c_revision_by_one_conditional(engine):
    chance = random.Random(0)
    for problem in map(Problem, range(12)):
        known = [
            (w, r) for w, r in zip(WORLDS, problem.prior, strict=True) if chance.random() < 0.5
        ]
        start = Ranking.from_ranks(NAMES, [(WORLDS[0], 0), *known[1:]], engine)
        for query in (*problem.rules, "a and b"):
            one, general = start.revise(query, 2, "c"), start.c_revise({query: 2})
            assert list(map(one.rank, WORLDS)) == list(map(general.rank, WORLDS))
            assert impacts(one) == impacts(general)


def test_a_fixed_impact_is_made_up_for_by_the_others():
    start, rules = Ranking.uniform(["a", "b", "f"]), ["(f | b)", "(a | b)", "(a | f and b)"]
    assert impacts(start.c_revise(rules, gamma_minus={"(a | f and b)": 0})) == (1, 1, 0)
    assert impacts(start.c_revise(rules, gamma_minus={"(a | b)": 0})) == (1, 0, 1)


def test_huge_impacts_are_not_lowered_one_by_one(monkeypatch):
    """The two impacts share a huge sum, and the fixed ones allow just one way to split it."""
    calls, solution = iter(range(2000)), ParetoSearch._solution

    def counting(*arguments, **options):
        assert next(calls, None) is not None
        return solution(*arguments, **options)

    monkeypatch.setattr(ParetoSearch, "_solution", counting)
    start, huge = Ranking.uniform({"v": range(4)}), 2**80
    rules = {"v != 1": 1, "v != 2": 1, "(v = 1 | v in {1, 2})": huge, "(v = 2 | v in {2, 3})": 1}
    rules["v != 3"] = 1
    revisions = start.c_revisions(rules, gamma_minus=[None, None, 0, 0, None])
    assert list(map(impacts, revisions)) == [(1, huge + 1, 0, 0, huge + 2)]


def test_revisions_are_listed_lazily():
    names = [f"a{i}" for i in range(40)]
    first = list(map(impacts, islice(Ranking.uniform(names).c_revisions(names * 2), 5)))  # of 2^40
    assert len(set(first)) == 5
    assert {sum(vector) for vector in first} == {40}


def test_an_interrupted_listing_does_not_look_finished():
    revisions = Ranking.uniform(["a"]).c_revisions(["a", "a"])
    next(revisions)
    with pytest.raises(Undecided), time_limit(0):
        next(revisions)
    with pytest.raises(OcfError, match="interrupted"):
        next(revisions)


def test_worlds_come_in_before_the_impacts_are_added(engine):
    sceptic = Ranking.empty(["b", "p", "f"], engine).constrain("b or not f")
    for revised in sceptic.c_revisions(BIRDS, gamma_minus=[2, None, None]):
        assert all(map(revised.believes, BIRDS))
        assert revised.rank("f and not b") == math.inf


def test_a_mapping_of_values_is_a_world_and_not_strengths():
    start = Ranking.uniform({"a": bool, "n": [1, 2]})
    assert start.c_revise({"a": False, "n": 2}).believes("not a and n = 2")
    assert start.c_revise({"a": 2}).degree("a") == 2


@pytest.mark.parametrize(
    ("rules", "options", "cause"),
    [
        ({"(f | b)": 0}, {}, "strength must be at least 1"),
        ({"(f | b)": 1.5}, {}, "whole number"),
        (BIRDS, {"gamma_minus": {"(b | p)": 1}}, r"fixed for \(b \| p\) cannot work"),
        (["f", "f"], {"gamma_minus": [0, 0]}, "cannot work"),
        (BIRDS, {"gamma_minus": {"(p | b)": 1}}, r"names \(p \| b\), which is not revised by"),
        (BIRDS, {"gamma_plus": {"(f | b)": 1, "(f|b)": 2}}, "twice"),
        (BIRDS, {"gamma_plus": [1, 2]}, "2 values for 3 conditionals"),
        (BIRDS, {"gamma_plus": 1}, "must be a list"),
        (BIRDS, {"gamma_minus": [1, math.inf, None]}, "whole numbers"),
        (["(f | b)", "(not f | b)"], {"gamma_minus": [1, None]}, "no ranking believes"),
    ],
)
def test_errors_say_why(rules, options, cause):
    with pytest.raises(OcfError, match=cause):
        Ranking.uniform(["b", "p", "f"]).c_revise(rules, **options)


def test_the_operator_c_needs_a_strength_of_1():
    with pytest.raises(OcfError, match="at least 1"):
        Ranking.uniform(["a"]).revise("a", 0, "c")
