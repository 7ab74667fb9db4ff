"""The two searches behind the engine `sat`, against python-sat's RC2 and brute force."""

import random
from itertools import combinations, product

import pytest
from pysat.examples.rc2 import RC2Stratified
from pysat.formula import WCNF

from ocflogic import Ranking, Signature, parse
from ocflogic.solvers.sat.maxsat import minimise
from ocflogic.solvers.sat.oracle import Oracle

WEIGHTS = {
    "equal": lambda chance, index: 1,
    "small": lambda chance, index: chance.randint(1, 9),
    "geometric": lambda chance, index: int(1.6**index) + chance.randint(1, 3),
    "huge": lambda chance, index: 2**100 + chance.randint(0, 3),
}


def random_terms(chance, variables, count, weight):
    terms = []
    for index in range(count):
        chosen = chance.sample(range(1, variables + 1), chance.randint(1, 3))
        terms.append(([v * chance.choice((1, -1)) for v in chosen], weight(chance, index)))
    return terms


def text(cube):
    return " and ".join(f"x{v}" if v > 0 else f"not x{-v}" for v in cube)


def rc2_cost(terms, required, avoid):
    problem = WCNF()
    problem.extend([literal] for literal in required)
    for selector, (cube, weight) in enumerate(terms, 100):
        problem.extend([] if avoid else [[-selector, literal] for literal in cube])
        problem.append([-literal for literal in cube] if avoid else [selector], weight=weight)
    with RC2Stratified(problem, adapt=True, exhaust=True) as solver:
        solver.compute()
        return solver.cost


@pytest.mark.parametrize("weights", WEIGHTS)
def test_extremes_agree_with_rc2(weights):
    for seed in range(10):
        chance = random.Random(seed)
        terms = random_terms(chance, 25, 45, WEIGHTS[weights])
        names = [f"x{v}" for v in range(1, 26)]
        ranking = Ranking.from_weights(names, [(text(c), w) for c, w in terms], engine="sat")
        least = rc2_cost(terms, [], avoid=True)
        ((query, _),) = random_terms(chance, 25, 1, WEIGHTS["equal"])
        assert ranking.rank(text(query)) == rc2_cost(terms, query, avoid=True) - least
        greatest = sum(weight for _, weight in terms) - rc2_cost(terms, query, avoid=False)
        assert ranking.max_rank(text(query)) == greatest - least


@pytest.mark.parametrize("weights", WEIGHTS)
def test_an_optimum_describes_exactly_the_optimal_worlds(weights):
    signature = Signature([f"x{v}" for v in range(1, 7)])
    worlds = list(product(*((-v, v) for v in range(1, 7))))
    for seed in range(15):
        terms = random_terms(random.Random(seed), 6, 25, WEIGHTS[weights])
        oracle, wanted = Oracle(), {}
        for cube, weight in terms:
            literal = -oracle.literal(parse(text(cube), signature))
            wanted[literal] = wanted.get(literal, 0) + weight
        optimum = minimise(oracle, [], wanted)
        costs = {w: sum(weight for cube, weight in terms if set(cube) <= set(w)) for w in worlds}
        assert optimum.cost == min(costs.values())
        assumptions = optimum.assumptions(oracle)
        ranking = Ranking.from_weights(signature, [(text(c), w) for c, w in terms], engine="sat")
        best = ranking.beliefs()
        for world, cost in costs.items():
            literal = oracle.literal(parse(text(world), signature))
            assert oracle.solve([*assumptions, literal]) is (cost == optimum.cost)
            assert best.holds({f"x{abs(v)}": v > 0 for v in world}) is (cost == optimum.cost)


def test_repeated_assumptions_do_not_overrun_the_solver():
    pigeons = Signature({f"p{i}": range(5) for i in range(6)})
    apart = [f"({a} != {h} or {b} != {h})" for a, b in combinations(pigeons, 2) for h in range(5)]
    oracle = Oracle()
    literals = [oracle.literal(parse(clause, pigeons)) for clause in apart]
    assert not oracle.solve([literals[0]] * 1_000_000 + literals)
