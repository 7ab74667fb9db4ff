"""Hundreds of variables, where answers follow from the structure or from a second engine."""

import random
from itertools import pairwise

import pytest

from ocflogic import Ranking, TooLarge
from tests.ranking.histories import CLASSIC

NAMES = [f"x{i}" for i in range(200)]


def chain(engine):
    """Each variable costs 1 if it differs from the one before, and the first costs 3 if true."""
    weights = {f"not ({a} <-> {b})": 1 for a, b in pairwise(NAMES)}
    return Ranking.from_weights(NAMES, {**weights, "x0": 3}, engine=engine)


def random_conditionals(variables, count, seed):
    chance = random.Random(seed)
    for _ in range(count):
        chosen = chance.sample(range(variables), chance.choice((2, 3)))
        b, *a = (chance.choice(["", "not "]) + f"x{i}" for i in chosen)
        yield f"({b} | {' and '.join(a)})", " and ".join([*a, b]), " and ".join([*a, f"not ({b})"])


@pytest.mark.parametrize("start", [Ranking.uniform, Ranking.empty])
def test_300_revisions_over_1000_variables_agree_between_engines(start):
    ranking = start([f"x{i}" for i in range(1000)])
    history = list(random_conditionals(1000, 300, 1))
    for conditional, verified, falsified in history:
        ranking = ranking.revise(conditional)
        assert ranking.rank(falsified) > ranking.max_rank(verified)
    other = ranking.with_engine("bdd")
    assert (ranking.engine, other.engine) == ("sat", "bdd")
    assert ranking.max_rank() > 2**64
    for _, verified, falsified in history[::60]:
        assert ranking.rank(falsified) == other.rank(falsified)
        assert ranking.max_rank(verified) == other.max_rank(verified)


@pytest.mark.parametrize("operator", CLASSIC)
def test_classic_operators_at_200_variables(symbolic_engine, operator):
    revised = chain(symbolic_engine).revise("x199", operator=operator)
    # Before: rank 1 for x199 by one change of value, 0 against it, and 3 with all true.
    expected = {
        "spohn": (0, 1, 2),
        "shenoy": (0, 0, 2),
        "darwiche-pearl": (0, 1, 2),
        "natural": (0, 1, 4),
        "lexicographic": (0, 201, 2),
        "restrained": (0, 1, 6),
    }
    all_true = " and ".join(NAMES)
    assert tuple(map(revised.rank, ["x199", "not x199", all_true])) == expected[operator]


def test_other_changes_at_200_variables(symbolic_engine):
    start = chain(symbolic_engine)
    assert start.contract("not x0").degree("x0") == 0
    assert str(start.condition("x0").beliefs()) == " and ".join(NAMES)
    assert start.constrain("(x1 | x2)").count() == 3 * 2**198
    assert start.combine(start).rank("x0 and not x100") == 8
    assert start.independent("x10", "x150", given="x70")
    assert not start.independent("x10", "x150", given="x170")
    ends = start.marginalise(["x0", "x199"])
    assert [rank for _, rank in ends.worlds()] == [0, 1, 3, 4]
    every_other = start.marginalise(NAMES[::2])
    assert (every_other.rank("x2 and not x4"), every_other.max_rank()) == (2, 102)


def test_a_marginal_with_a_wide_boundary_and_few_levels():
    hub = Ranking.from_weights(NAMES, {f"x0 and {name}": 1 for name in NAMES[1:]} | {"not x0": 2})
    marginal = hub.marginalise(NAMES[1:])
    assert [marginal.rank(" and ".join(NAMES[1:n])) for n in (2, 3, 50)] == [1, 2, 2]


def test_a_marginal_without_a_short_form_is_refused():
    ranking = Ranking.uniform(NAMES)
    for conditional, _, _ in random_conditionals(200, 300, 2):
        ranking = ranking.revise(conditional)
    with pytest.raises(TooLarge, match=r"tie .* of the others together"):
        ranking.marginalise(NAMES[:100])


def test_auto_takes_a_table_once_terms_crowd_a_small_signature():
    chance = random.Random(3)
    auto, table = (Ranking.uniform(NAMES[:15], engine) for engine in ("auto", "table"))
    engines = [auto.engine]
    for _ in range(80):
        formula = " or ".join(chance.choice(["", "!"]) + x for x in chance.sample(NAMES[:15], 2))
        auto, table = (k.revise(formula, operator="spohn") for k in (auto, table))
        engines.append(auto.engine)
    assert (engines[0], engines[-1]) == ("sat", "table")
    assert list(auto.worlds()) == list(table.worlds())


def test_a_repeated_constraint_reaches_the_solver_once():
    results = []
    for repeats in (1, 100):
        ranking = Ranking.uniform(NAMES[:30])
        for _ in range(repeats):
            ranking = ranking.condition("x0 or x1")
        for i in range(25):
            for formula in (f"x{i} <-> x{i + 1}", f"x{i} <-> !x{i + 2}"):
                ranking = ranking.revise(formula, operator="shenoy")
        results.append(ranking.max_rank())
    assert results[0] == results[1] > 0


def test_counting_is_no_harder_after_levels_have_moved():
    ranking = Ranking.uniform(NAMES)
    for _, cube, _ in random_conditionals(200, 100, 4):
        ranking = ranking.revise(f"not ({cube})" if len(cube) % 2 else cube, operator="restrained")
    assert ranking.count("x0") == 2**199


def test_variables_may_arrive_between_revisions(engine):
    ranking = Ranking.uniform([], engine)
    for name in NAMES[:12]:
        ranking = ranking.extend([name]).revise(name, operator="darwiche-pearl")
    assert (ranking.count("x0"), ranking.max_rank()) == (2**11, 12)
    assert (ranking.undo(4).count(), list(ranking.undo(4).signature)) == (2**10, NAMES[:10])
