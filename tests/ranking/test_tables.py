"""Cost tables against brute force, on every engine and by every method of the engine `sat`."""

import math
import pickle
import random
from itertools import product

import numpy as np
import pytest

from ocflogic import OcfError, Ranking, TooLarge
from tests.ranking.histories import EVERY_KIND, SPACES, random_change, ranks_of
from tests.ranking.test_brute_force import check_queries
from tests.reference import Reference


def random_tables(space, chance, scale=1):
    tables = []
    for _ in range(chance.randint(1, 7)):
        names = chance.sample(space.names, chance.choice([0, 1, 1, 2, 2, 2, 3]))
        shape = [len(space.values[space.names.index(name)]) for name in names]
        cells = [
            math.inf
            if chance.random() < 0.08
            else chance.randint(0, 4) * scale + chance.randint(0, 1)
            for _ in range(math.prod(shape))
        ]
        tables.append((names, np.array(cells, object).reshape(shape).tolist()))
    return tables


def costs_of(space, tables):
    costs = {}
    for world in space.worlds:
        positions = {
            n: v.index(x) for n, v, x in zip(space.names, space.values, world, strict=True)
        }
        cells = [np.array(c, object)[tuple(positions[n] for n in names)] for names, c in tables]
        if math.inf not in cells:
            costs[world] = sum(cells)
    return costs


def random_pair(chance, engine):
    while True:
        space = chance.choice(SPACES)
        tables = random_tables(space, chance, chance.choice([1, 1, 1, 2**24, 2**53, 2**70]))
        if costs := costs_of(space, tables):
            ranking = Ranking.from_tables(space.domains, tables, engine)
            assert ranking.offset == min(costs.values())
            return ranking, Reference(space, costs, frozenset(costs)).normalised()
        with pytest.raises(OcfError, match="no possible world"):
            Ranking.from_tables(space.domains, tables, engine)


def check_marginals(ranking, reference, chance):
    space = reference.space
    given = chance.choice([space.cube, space.formula])(chance)
    least = reference.rank(given.worlds)
    for name, ranks in ranking.marginals(given.text).items():
        projected = reference.projected([name], given.worlds)
        values = space.values[space.names.index(name)]
        assert ranks == {
            v: projected[(v,)] - least if (v,) in projected else math.inf for v in values
        }


def check_everything(ranking, reference, chance):
    assert ranks_of(ranking) == reference.ranks
    check_queries(ranking, reference, chance)
    check_marginals(ranking, reference, chance)
    kept = chance.sample(reference.space.names, 2)
    assert ranks_of(ranking.marginalise(kept)) == reference.projected(kept)


@pytest.mark.parametrize("seed", range(2))
def test_tables_through_every_change(every_method, seed):
    chance = random.Random(seed)
    for _ in range(4):
        pair = random_pair(chance, every_method)
        check_everything(*pair, chance)
        for _ in range(3):
            pair = random_change(*pair, chance, EVERY_KIND)
            check_everything(*pair, chance)


def test_tables_stay_arrays_when_saved(engine, tmp_path):
    chance = random.Random(1)
    for _ in range(10):
        ranking, reference = random_change(*random_pair(chance, engine), chance, EVERY_KIND)
        ranking.save(tmp_path / "k.json")
        for twin in (Ranking.load(tmp_path / "k.json"), pickle.loads(pickle.dumps(ranking))):
            assert ranks_of(twin) == reference.ranks
            assert twin == ranking
            assert twin.offset == ranking.offset
            assert twin.to_data() == ranking.to_data()
    data = Ranking.from_tables(["a", "b"], [(["b", "a"], [[0, 1], [2, 3]])]).to_data()
    assert data["steps"][0]["edits"][1] == ["shift", {"over": ["b", "a"], "cells": [0, 1, 2, 3]}, 1]


def test_a_table_is_copied():
    costs = np.array([0, 2])
    ranking = Ranking.from_tables(["a"], [("a", costs)], "sat")
    costs[1] = 9
    assert ranking.with_engine("table").rank("a") == ranking.rank("a") == 2


def test_why_names_the_tables_that_a_world_pays(engine):
    tables = [(["rain"], [0, 2]), (["rain", "wet"], [[0, 1], [math.inf, 0]])]
    why = Ranking.from_tables(["rain", "wet"], tables, engine).why("wet", about="rank")
    assert str(why).endswith("start from tables\n    1 for the table over rain, wet")


def test_a_long_chain_matches_viterbi():
    chance = np.random.default_rng(0)
    steps = chance.integers(0, 6, (200, 8, 8))
    ranking = Ranking.from_tables(
        {f"s{t}": range(8) for t in range(201)},
        [([f"s{t}", f"s{t + 1}"], costs) for t, costs in enumerate(steps)],
    )
    forward = np.zeros(8, int)
    for costs in steps:
        forward = (forward[:, None] + costs).min(axis=0)
    assert ranking.offset == forward.min()
    assert list(ranking.marginals(over="s200")["s200"].values()) == list(forward - forward.min())
    rows = ranking.most_plausible(20, "s200 = 3")
    assert len({tuple(world.values()) for world, _ in rows}) == 20
    for world, rank in rows:
        path = list(world.values())
        assert steps[range(200), path[:-1], path[1:]].sum() - ranking.offset == rank
    assert ranking.independent("s0", "s200", given="s100")
    assert ranking.count() == 8**201
    assert ranking.marginalise("s200").max_rank() == forward.max() - forward.min()


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ((["a", "n"], [[0, 1], [2, 3]]), r"over a, n must have the shape \(2, 3\), not \(2, 2\)"),
        ((["a", "n"], [[0, 1, 2], [2, 3]]), "rows differ in length"),
        ((["a", "a"], [[0, 1], [2, 3]]), "names a variable twice"),
        (({"a", "n"}, [[0, 1, 2], [0, 1, 2]]), "in the order of its axes"),
        ((["b"], [0, 1]), "undeclared name 'b'"),
        ("a", "pairs of variables and costs"),
        *(
            ((["n"], [0, 1, bad]), "over n has the cost .* at n = 3")
            for bad in (-1, 0.5, math.nan, -math.inf, None, "2", 1j)
        ),
    ],
)
def test_bad_tables(table, cause):
    with pytest.raises(OcfError, match=cause):
        Ranking.from_tables({"a": bool, "n": [1, 2, 3]}, [table])


def test_a_huge_table_is_refused_before_it_is_copied():
    names = [f"x{i}" for i in range(29)]
    with pytest.raises(TooLarge, match="16,777,216 cells"):
        Ranking.from_tables(names, [(names, np.broadcast_to(0, [2] * 29))])


@pytest.mark.parametrize("cost", [2**24 + 1, 2**53 + 1, 2**63 + 1, 10**400])
def test_costs_beside_infinity_are_not_rounded(every_method, cost):
    tables = [(["a", "b"], [[0, cost], [math.inf, 1]]), (["b"], [0, 1])]
    ranking = Ranking.from_tables(["a", "b"], tables, every_method)
    ranks = [ranking.rank({"a": a, "b": b}) for a, b in product([False, True], repeat=2)]
    assert ranks == [0, cost + 1, math.inf, 2]
