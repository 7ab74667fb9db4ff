"""Every operator and query on every engine, against the definitions."""

import math
import random
from itertools import product

import pytest

from ocflogic import OcfError, Ranking
from ocflogic.ranking.queries import marginal as marginal_queries
from ocflogic.support import limits
from tests.ranking.histories import (
    CLASSIC,
    EVERY_KIND,
    PAPERS,
    SPACES,
    random_change,
    random_history,
    random_start,
    ranks_of,
)
from tests.reference import Reference, Space


def check_queries(ranking, reference, chance):
    space = reference.space
    p, a = space.formula(chance), space.cube(chance)
    for text, worlds in (p, a):
        assert ranking.rank(text) == reference.rank(worlds)
        assert ranking.max_rank(text) == reference.max_rank(worlds)
        assert ranking.count(text) == len(worlds & reference.ranks.keys())
        assert ranking.degree(text) == reference.degree(worlds, space.worlds - worlds)
    conditional, verified = f"({p.text} | {a.text})", p.worlds & a.worlds
    degree = reference.degree(verified, a.worlds - p.worlds)
    assert ranking.degree(conditional) == degree
    assert ranking.believes(conditional) is (degree > 0)
    rank = reference.rank(verified)
    assert ranking.rank(conditional) == (
        rank if rank == math.inf else rank - reference.rank(a.worlds)
    )


@pytest.mark.parametrize("kind", [*dict.fromkeys(EVERY_KIND), "mixed"])
def test_random_histories(engine, kind):
    for seed in range(40 if kind == "mixed" else 8):
        chance = random.Random(f"{kind} {seed}")
        pair = random_start(SPACES[seed % len(SPACES)], chance, engine)
        for _ in range(6):
            pair = random_change(
                *pair, chance, EVERY_KIND if kind == "mixed" else [kind, kind, PAPERS[0]]
            )
            check_queries(*pair, chance)
        assert ranks_of(pair[0]) == pair[1].ranks


def test_a_history_replays_on_any_engine(engine):
    for seed in range(60):
        chance = random.Random(seed)
        kinds = EVERY_KIND + ["constrain", "formula"] * (seed % 4) * 3
        ranking, reference = random_history(chance, chance.choice(["table", "sat"]), 8, kinds)
        assert ranks_of(ranking.with_engine(engine)) == reference.ranks


def test_worlds_included_under_a_constraint_escape_earlier_shifts(engine):
    strict = Ranking.empty(["a", "b", "c"], engine).constrain("a or b")
    revised = strict.revise("c").revise("a").revise("not c").with_engine(engine)
    assert revised.max_rank("not c") == 0


def test_long_histories_outgrow_64_bits(engine):
    space, chance = Space(dict.fromkeys("abcdefg", bool) | {"n": [1, 2, 3]}), random.Random(1)
    ranking = Ranking.uniform(space.domains, engine)
    reference = Reference(space, dict.fromkeys(space.worlds, 0))
    while max(reference.ranks.values()) < 2**80:
        a, b = space.cube(chance, 2), space.literal(chance)
        if a.worlds & b.worlds:
            ranking = ranking.revise(f"({b.text} | {a.text})")
            reference = reference.revise_conditional(b.worlds, a.worlds)
    for _ in range(10):
        check_queries(ranking, reference, chance)


def test_branches_of_one_history_do_not_disturb_each_other(engine):
    chance = random.Random(2)
    pairs = [random_start(SPACES[2], chance, engine)]
    for _ in range(60):
        pairs.append(random_change(*chance.choice(pairs), chance, EVERY_KIND))
        check_queries(*chance.choice(pairs), chance)


def test_every_small_ranking_meets_the_postcondition(engine):
    names = {"w": ["v1", "v2", "f1", "other"]}
    for ranks in product([0, 1, 3, math.inf], repeat=4):
        if min(ranks) in (0, math.inf):
            rows = zip(names["w"], ranks, strict=True)
            known = {f"w = {w}": r for w, r in rows if r != math.inf}
            start = Ranking.from_ranks(names, known, engine)
            after = start.revise("(w in {v1, v2} | w != other)", 2)
            assert after.rank("true") == 0
            assert after.rank("w = f1") >= after.max_rank("w in {v1, v2}") + 2


@pytest.mark.parametrize("operator", CLASSIC[3:])
def test_order_operators_give_the_orders_of_their_papers(engine, operator):
    for seed in range(10):
        chance = random.Random(seed)
        ranking, reference = random_history(chance, engine, 3, PAPERS, SPACES[0])
        p = reference.space.formula(chance)
        if not (best := reference.best(p.worlds)):
            continue
        keys = {
            world: {
                "natural": (world not in best, rank),
                "lexicographic": (world not in p.worlds, rank),
                "restrained": (world not in best, rank, world not in p.worlds),
            }[operator]
            for world, rank in reference.ranks.items()
        }
        after = ranks_of(ranking.revise(p.text, operator=operator))
        assert all((after[w] < after[v]) == (keys[w] < keys[v]) for w in keys for v in keys)


def cases(engine, count=25):
    for seed in range(count):
        chance = random.Random(f"case {seed}")
        yield chance, *random_history(chance, engine)


def some_names(space, chance):
    return chance.sample(space.names, chance.randint(0, len(space.names)))


def test_worlds_over_chosen_variables(engine):
    for chance, ranking, reference in cases(engine):
        p, names = reference.space.formula(chance), some_names(reference.space, chance)
        expected = reference.projected(names, p.worlds)
        assert ranks_of(ranking, p.text, over=names) == expected
        top = ranking.most_plausible(3, p.text, names)
        assert [rank for _, rank in top] == sorted(expected.values())[:3]


def test_beliefs_and_plausible_values(engine):
    for chance, ranking, reference in cases(engine, 40):
        space = reference.space
        for text, worlds in (("true", space.worlds), space.formula(chance)):
            best = reference.best(worlds)
            assert space.models(ranking.beliefs(text)) == best
            assert ranking.plausible_values(text) == {
                name: tuple(v for v in space.values[i] if any(w[i] == v for w in best))
                for i, name in enumerate(space.names)
            }


@pytest.mark.parametrize("method", ["cases", "elimination", "levels"])
def test_marginals(engine, method, monkeypatch):
    monkeypatch.setattr(marginal_queries, "_FEW_CASES", 10**6 * (method == "cases"))
    if method == "levels":
        monkeypatch.setattr(limits, "MARGINAL_CASES", 1)
        monkeypatch.setattr(limits, "ELIMINATION_CELLS", 0)
    for chance, ranking, reference in cases(engine):
        names = some_names(reference.space, chance)
        marginal = ranking.marginalise(names)
        assert list(marginal.signature) == names
        assert ranks_of(marginal) == reference.projected(names)
        possible = Reference(reference.space, dict.fromkeys(reference.possible, 0)).projected(names)
        for values in product(*marginal.signature.values()):
            world = dict(zip(names, values, strict=True))
            if values in possible:
                assert marginal.revise(world).rank(world) == 0
            else:
                with pytest.raises(OcfError, match="contradiction"):
                    marginal.revise(world)


def test_independence(engine):
    verdicts = set()
    for chance, ranking, reference in cases(engine, 60):
        x, y, *others = chance.sample(reference.space.names, len(reference.space.names))
        given = others[: chance.randint(0, len(others))]
        joint, with_x, with_y, alone = (
            reference.projected([*given, *more]) for more in ([x, y], [x], [y], [])
        )
        expected = all(
            joint.get((*zx, zy[-1])) == with_x[zx] + with_y[zy] - alone[zx[:-1]]
            for zx in with_x
            for zy in with_y
            if zx[:-1] == zy[:-1]
        )
        assert ranking.independent(x, [y], given) is expected
        verdicts.add(expected)
    assert verdicts == {True, False}


def test_combining_adds_ranks(engine):
    for chance, ranking, reference in cases(engine):
        other, theirs = random_history(chance, "auto", 3, PAPERS, reference.space)
        common = reference.ranks.keys() & theirs.ranks.keys()
        sums = {world: reference.ranks[world] + theirs.ranks[world] for world in common}
        assert (
            ranks_of(ranking.combine(other)) == Reference(reference.space, sums).normalised().ranks
        )


def test_differences_and_equality(engine):
    for chance, before, old in cases(engine, 40):
        after, new = random_change(before, old, chance, EVERY_KIND)
        change, models = after.difference(before), old.space.models
        moved = {w: new.ranks[w] - r for w, r in old.ranks.items() if new.ranks.get(w, r) != r}
        listed = {w: shift.amount for shift in change.shifts for w in models(shift.worlds)}
        assert listed == moved if change.complete else listed.items() < moved.items()
        assert models(change.included) == new.ranks.keys() - old.ranks.keys()
        assert models(change.ruled_out) == old.possible - new.possible
        same = (old.ranks, old.possible) == (new.ranks, new.possible)
        assert (before == after) is same is (not change)


def test_witnesses_have_the_ranks_that_their_moves_add_up_to(engine):
    for chance, ranking, reference in cases(engine):
        text, worlds = reference.space.formula(chance)
        assert ranking.why(text).value is ranking.believes(text)
        for about, expected in (("rank", reference.rank), ("max_rank", reference.max_rank)):
            why = ranking.why(text, about)
            (witness,) = why.witnesses
            assert why.value == witness.rank == expected(worlds)
            if witness.world is not None:
                world = tuple(witness.world.values())
                assert world in worlds
                assert reference.ranks[world] == witness.rank
                for step, before, after in witness.moves:
                    then = ranking.undo(len(ranking.history) - 1 - step.number)
                    assert then.rank(witness.world) == after
                    assert not step.number or then.undo().rank(witness.world) == before
