"""The methods for long sums and puzzles, against brute force and dynamic programming."""

import itertools
import math
import random

import pytest

from ocflogic import Ranking, Signature, parse
from ocflogic.logic.terms import forall, total
from ocflogic.solvers.bdd import shortest_path
from ocflogic.solvers.bdd.pricing import relaxed
from ocflogic.solvers.bdd.shortest_path import least_by_diagram, optimal_by_diagram
from ocflogic.solvers.counting import puzzle_counter
from ocflogic.solvers.problem import Problem
from ocflogic.solvers.sat.oracle import Oracle

SIGNATURE = Signature({("p", range(7)): bool, "n": [-1, 0, 2], "free": [1, 2]})
WORLDS = [dict(zip(SIGNATURE, v, strict=True)) for v in itertools.product(*SIGNATURE.values())]
ATOMS = [SIGNATURE.atom("p", i) for i in range(7)]
TERMS = [*ATOMS, ~ATOMS[0], ATOMS[1] & ATOMS[5], ATOMS[2] ^ ATOMS[3]]
TERMS += [parse(text, SIGNATURE) for text in ("n < 1", "free = 1", "n + free = 1 or p(0)")]


def test_shortest_paths():
    chance, outcomes = random.Random(1), set()
    for _ in range(14):
        budget = total([SIGNATURE.term("n"), *(chance.randint(-3, 9) * p for p in ATOMS)])
        hard = budget >= chance.randint(0, 30)
        terms = {term: chance.randint(1, 3) for term in chance.sample(TERMS, 8)}
        costs = {
            number: sum(weight for term, weight in terms.items() if term.holds(world))
            for number, world in enumerate(WORLDS)
            if hard.holds(world)
        }
        problem = Problem([hard], terms, 0)
        solution, best = least_by_diagram(problem, 1e6), optimal_by_diagram(problem, 1e6)
        least = min(costs.values(), default=None)
        outcomes.add(least is None)
        assert (solution and solution.cost) == least
        assert [n for n, world in enumerate(WORLDS) if best.holds(world)] == [
            n for n, cost in costs.items() if cost == least
        ]
        if solution:
            assert best.holds({v.name: v.values[i] for v, i in solution.world().items()})
    assert outcomes == {True, False}


def test_prices_never_hide_a_best_world(monkeypatch):
    monkeypatch.setattr(shortest_path, "_FIRST_TRIED", 1)
    chance, n, narrowed = random.Random(2), SIGNATURE.term("n"), 0
    for _ in range(12):
        hard = [chance.choice(TERMS)]
        for _ in range(chance.randint(1, 2)):
            counted = [*ATOMS, n, chance.choice(TERMS)]
            budget, limit = total(chance.randint(-3, 9) * p for p in counted), chance.randint(8, 18)
            hard.append(chance.choice([budget >= limit, budget < limit, budget == limit]))
        terms = {term: chance.randint(1, 9) for term in chance.sample(TERMS, 10)}
        possible = [world for world in WORLDS if all(f.holds(world) for f in hard)]
        costs = [sum(w for term, w in terms.items() if term.holds(world)) for world in possible]
        best = optimal_by_diagram(Problem(hard, terms, 0), 1e6)
        assert list(filter(best.holds, WORLDS)) == [
            world for world, cost in zip(possible, costs, strict=True) if cost == min(costs)
        ]
        scale, bound, excess = relaxed(hard[1:], hard, terms)
        for world, cost in zip(possible, costs, strict=True):
            extra = sum(amounts[v.index(world[v.name])] for v, amounts in excess.items())
            assert scale * cost >= bound + extra
            narrowed += extra > 0
    assert narrowed > 100


def test_a_knapsack_of_200_items():
    chance = random.Random(1)
    items = [(chance.randint(10, 100), chance.randint(10, 100)) for _ in range(200)]
    signature = Signature([("take", range(200))])
    take = [signature.atom("take", i) for i in range(200)]
    fits = total(size * taken for (size, _), taken in zip(items, take, strict=True)) <= 1000
    missed = {~taken: worth for (_, worth), taken in zip(items, take, strict=True)}
    best = [0] * 1001
    for size, worth in items:
        best = [
            max(b, best[room - size] + worth) if room >= size else b for room, b in enumerate(best)
        ]
    assert Ranking.from_weights(signature, missed, [fits]).offset == sum(missed.values()) - best[-1]


@pytest.mark.parametrize("first_turn", [2000, 300_000])
def test_puzzles_are_counted_by_listing_or_by_a_bdd(first_turn, monkeypatch):
    monkeypatch.setattr(puzzle_counter, "_FIRST_TURN", first_turn)
    texts = ["sum(p(I) for I in {0..6}) + 0 * free >= n + 2", "p(0) xor n = 0"]
    parts = [parse(text, SIGNATURE) for text in texts]
    expected = sum(all(part.holds(world) for part in parts) for world in WORLDS)
    assert puzzle_counter.count_puzzle(parts) == expected


def test_at_most_three_written_out_as_clauses():
    signature = Signature([("p", range(18))])
    atoms = [signature.atom("p", i) for i in range(18)]
    clauses = [~forall(four) for four in itertools.combinations(atoms, 4)]
    assert puzzle_counter.is_puzzle(clauses)
    assert Ranking.uniform(signature, "sat").count(forall(clauses)) == 1 + 18 + 153 + 816


def holes(pigeons, count):
    signature = Signature({("hole", range(pigeons)): range(count)})
    return Ranking.uniform(signature, "sat"), [signature.term("hole", i) for i in range(pigeons)]


def test_permutations_are_counted():
    ranking, hole = holes(9, 9)
    different = forall(a != b for a, b in itertools.combinations(hole, 2))
    assert ranking.count(different) == math.factorial(9)


@pytest.mark.parametrize(("pigeons", "most"), [(13, 1), (14, 1), (15, 1), (28, 2), (29, 2)])
def test_pigeons_fit_exactly_if_there_is_room(pigeons, most):
    ranking, hole = holes(pigeons, 14)
    rank = 0 if pigeons <= 14 * most else math.inf
    limits = [total(h == number for h in hole) <= most for number in range(14)]
    pairs = [a != b for a, b in itertools.combinations(hole, 2)]
    for rules in [limits, pairs] if most == 1 else [limits]:
        assert ranking.rank(forall(rules)) == rank
        # The solver has its extra clauses by now, and they must not outlive the rules.
        assert ranking.rank(forall(h == 0 for h in hole)) == 0
        assert ranking.rank(forall(rules[1:]) & (hole[0] == 0) & (hole[1] == 0)) == 0


@pytest.mark.parametrize(("pigeons", "count"), [(6, 5), (6, 3), (7, 3)])
def test_the_pigeonhole_clauses_rule_out_no_world(pigeons, count):
    (ranking, hole), oracle = holes(pigeons, count), Oracle()
    for a, b in itertools.combinations(hole, 2):
        oracle.literal(a != b)
    for size, most, number in itertools.product((5, pigeons), (1, 2), range(count)):
        oracle.literal(total(h == number for h in hole[:size]) <= most)
    choices = [oracle.values(variable) for variable in ranking.signature.variables]
    assert all(map(oracle.solve, itertools.product(*choices)))
