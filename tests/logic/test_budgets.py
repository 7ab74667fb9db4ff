"""The methods for long sums and puzzles, against brute force and dynamic programming."""

import itertools
import random

import pytest

from ocflogic import Ranking, Signature, parse
from ocflogic.logic.terms import total
from ocflogic.solvers import puzzle_counter
from ocflogic.solvers.problem import Problem
from ocflogic.solvers.shortest_path import least_by_diagram, optimal_by_diagram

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


def test_a_knapsack_of_40_items():
    chance = random.Random(1)
    items = [(chance.randint(10, 100), chance.randint(10, 100)) for _ in range(40)]
    signature = Signature([("take", range(40))])
    take = [signature.atom("take", i) for i in range(40)]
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
