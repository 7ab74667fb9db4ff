"""The searches that only larger inputs reach, against the table engine and public counts."""

import math
import random
from itertools import combinations, product
from pathlib import Path

import numpy as np
import pytest

from ocflogic import Ranking, Signature, Undecided, time_limit
from ocflogic.engines.choice import ENGINE_TABLE
from ocflogic.logic.formula import Relation, assignment, conjunction
from ocflogic.solvers import toulbar2
from ocflogic.solvers.counting.clause_counter import count_clause_models
from ocflogic.solvers.elimination.cost_network import CostNetwork
from ocflogic.solvers.elimination.ordering import elimination_order
from ocflogic.solvers.elimination.peeling import peel_away
from ocflogic.solvers.problem import OutOfWork, Problem
from ocflogic.solvers.sat.hardening import Hardening


def names(count):
    return [f"x{i}" for i in range(count)]


def cube(chance, count, size):
    return {f"x{i}": chance.random() < 0.5 for i in chance.sample(range(count), size)}


@pytest.mark.parametrize("seed", range(5))
def test_hardening_finds_the_least_sum(seed):
    chance, signature, search = random.Random(seed), Signature(names(9)), Hardening()

    def draw(size):
        return assignment(
            (v, chance.randrange(2)) for v in chance.sample(signature.variables, size)
        )

    growth = chance.choice([1.2, 1.5, 2])
    terms = {draw(3): 1 + int(growth**step * chance.uniform(1, 2)) for step in range(120)}
    table = Ranking.from_weights(signature, terms, engine="table")
    for _ in range(15):
        query = draw(chance.randint(0, 3))
        cost, world = search.least(Problem([], terms, 0, query), math.inf)
        assert cost == table.rank(query) + table.offset
        assert table.rank(query & assignment(world().items())) + table.offset == cost
    assert search.least(Problem([draw(9)], terms, 0, draw(9)), math.inf) is None


@pytest.mark.parametrize("operator", ["shenoy", "spohn", "darwiche-pearl", "haeming-peters"])
def test_evidence_on_one_group_of_variables(every_method, operator):
    chance = random.Random(7)
    ranking, table = Ranking.uniform(names(6), every_method), Ranking.uniform(names(6), "table")
    for _ in range(30):
        text = " and ".join("not " * (not x) + n for n, x in cube(chance, 6, 2).items())
        change = (
            chance.choice([text, f"not ({text})"]),
            1 if "-p" in operator else chance.randint(1, 3),
        )
        ranking, table = (k.revise(*change, operator) for k in (ranking, table))
        if chance.random() < 0.4:
            query = cube(chance, 6, 2)
            assert ranking.rank(query) == table.rank(query)
    assert ranking == table
    assert ranking.offset == table.offset
    moves = ranking.why("x0", about="max_rank").witnesses[0].moves
    assert all(move.after >= 0 for move in moves)
    assert moves[-1].after == table.max_rank("x0")


def test_a_race_gives_the_ranks_of_the_table():
    chance = random.Random(3)
    weights = [(cube(chance, 16, 3), chance.randint(1, 3)) for _ in range(250)]
    raced, table = (Ranking.from_weights(names(16), weights, engine=e) for e in ("sat", "table"))
    assert raced._ranks._optimiser.eliminates
    assert raced.marginals("x0 or x1") == table.marginals("x0 or x1")
    assert raced.max_rank("x3") == table.max_rank("x3")
    assert raced.beliefs("x2").equivalent(table.beliefs("x2"))
    assert [r for _, r in raced.most_plausible(30)] == [r for _, r in table.most_plausible(30)]


def test_clauses_are_counted_as_by_brute_force():
    chance = random.Random(0)
    for _ in range(300):
        size = chance.randint(1, 8)
        clauses = [
            [
                chance.choice([-1, 1]) * chance.randint(1, size)
                for _ in range(chance.choice([1, 2, 2, 3, 3, 4]))
            ]
            for _ in range(chance.randint(0, 12))
        ]
        models = product(*((-x, x) for x in range(1, size + 1)))
        expected = sum(all(set(clause) & set(model) for clause in clauses) for model in models)
        assert count_clause_models(clauses, size) == expected


def test_a_chain_of_constraints_has_a_fibonacci_number_of_worlds():
    chain = " and ".join(f"(x{i} or x{i + 1})" for i in range(199))
    smaller, larger = 1, 2
    for _ in range(199):
        smaller, larger = larger, smaller + larger
    assert Ranking.uniform(names(200)).constrain(chain).count() == larger


def frustrated_grid(side):
    chance = np.random.default_rng(0)
    pairs = [(x, x + step) for x in range(side * side - side) for step in (1, side)]
    return [([f"x{a}", f"x{b}"], chance.integers(0, 9, (4, 4))) for a, b in pairs]


def test_a_time_limit_ends_every_method():
    signature = dict.fromkeys(names(900), range(4))
    with pytest.raises(Undecided), time_limit(2):
        Ranking.from_tables(signature, frustrated_grid(30))


@pytest.mark.skipif(not toulbar2.is_installed(), reason="needs pytoulbar2")
def test_toulbar2_is_never_believed_without_a_proof():
    chance, signature = random.Random(0), Signature(names(150))
    cubes = (
        ((v, chance.randrange(2)) for v in chance.sample(signature.variables, 3))
        for _ in range(1500)
    )
    network = CostNetwork([], {~assignment(one): 1 for one in cubes})
    with pytest.raises(OutOfWork):
        toulbar2.best(network, {}, 60_000)
    with pytest.raises(Undecided), time_limit(0.5):
        toulbar2.best(network, {}, 1e15)
    assert toulbar2.worker._process is None
    assert toulbar2.best(
        CostNetwork([], {assignment([(signature.variables[0], 0)]): 3}), {}, 1e6
    ) == (0, [1])


def test_the_manual_lists_every_engine():
    manual = (Path(__file__).parents[2] / "docs" / "rankings.md").read_text("utf-8")
    for name, (_, method, suits) in ENGINE_TABLE.items():
        assert f"| `{name}` | {method} | {suits} |" in manual


@pytest.mark.parametrize("seed", range(20))
def test_the_elimination_order_always_takes_a_variable_of_least_fill(seed):
    rng = random.Random(seed)
    sizes = [rng.randint(2, 5) for _ in range(14)]
    scopes = [rng.sample(range(14), rng.randint(1, 3)) for _ in range(18)]
    edges = {frozenset(pair) for scope in scopes for pair in combinations(scope, 2)}
    left = set(range(14))

    def around(variable):
        return {x for x in left if frozenset((x, variable)) in edges}

    def fill(variable):
        pairs = combinations(around(variable), 2)
        return sum(sizes[a] * sizes[b] for a, b in pairs if frozenset((a, b)) not in edges)

    for variable, neighbours in elimination_order(sizes, scopes, math.inf).steps:
        assert neighbours == around(variable)
        assert fill(variable) == min(map(fill, left))
        edges |= set(map(frozenset, combinations(neighbours, 2)))
        left.remove(variable)
    assert not left


@pytest.mark.parametrize("operator", ["spohn", "natural", "haeming-peters"])
def test_a_long_list_of_worlds_changes_its_method_unnoticed(operator):
    names, rng = [f"x{i}" for i in range(11)], random.Random(5)
    k = Ranking.from_weights(names, {" and ".join(rng.sample(names, 2)): n for n in range(1, 9)})
    for _ in range(3):
        k = k.revise(" or not ".join(rng.sample(names, 2)), operator=operator)
    table, sat = (list(k.with_engine(engine).worlds()) for engine in ("table", "sat"))
    assert [rank for _, rank in sat] == [rank for _, rank in table]
    assert sorted(map(repr, sat)) == sorted(map(repr, table))


def test_tables_under_a_query_of_many_clauses():
    rng, names = np.random.default_rng(3), [f"x{i}" for i in range(20)]
    tables = [(list(pair), rng.integers(0, 9, (2, 2))) for pair in combinations(names, 2)]
    query = " and ".join(f"({a} or not {b})" for a, b in zip(names, names[3:], strict=False))
    ranks = {Ranking.from_tables(names, tables, engine).rank(query) for engine in ("table", "sat")}
    assert len(ranks) == 1


def test_peeling_never_passes_constraints_that_have_no_world():
    signature, verdicts = Signature(list("abcd")), set()
    for seed in range(400):
        rng = np.random.default_rng(seed)
        scopes = (rng.permutation(4)[: rng.integers(1, 4)] for _ in range(rng.integers(1, 5)))
        parts = [
            Relation([signature.variables[x] for x in s], rng.random([2] * len(s)) < 0.6)
            for s in scopes
        ]
        has_world = Ranking.uniform(signature, "table").count(conjunction(parts)) > 0
        verdicts.add((peel_away(parts), has_world))
    assert verdicts == {(True, True), (False, True), (False, False)}
