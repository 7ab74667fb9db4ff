"""Table 1 of the long paper, with z3 on both sides.

The worlds are cut into nine cells: AB, A¬B and ¬A, each split three ways. z3 chooses ranks for the
cells that meet a row's left column. After the product's revision, z3 gets the recorded edits, one
symbolic world, and the claim that this world breaks the right column; it must find none.
"""

import random
from itertools import pairwise, product

import pytest
import z3

from ocflogic import Ranking, Signature, parse
from ocflogic.logic.formula import Kind

INF = 1000  # stands for ∞ in z3; finite ranks stay far below
PARTS = ("verified", "falsified", "other")


@pytest.fixture(params=["small", "large"])
def find(request, engine):
    if request.param == "large" and engine == "table":
        variables = 14  # a table cannot hold 120
    else:
        variables = 4 if request.param == "small" else 120
    return lambda condition: scenarios(condition, variables, engine)


def to_z3(formula):
    if formula.kind is Kind.ATOM:
        return z3.Bool(formula.variable.name)
    connective = {Kind.NOT: z3.Not, Kind.AND: z3.And, Kind.OR: z3.Or, Kind.IMPLIES: z3.Implies}
    return connective[formula.kind](*map(to_z3, formula.args))


def rank_after(ranking):
    rank = z3.IntVal(INF)
    for primitive, worlds, amount in (edit for step in ranking.history for edit in step.edits):
        moved = {"include": z3.IntVal(amount), "shift": z3.If(rank == INF, INF, rank + amount)}
        rank = z3.If(to_z3(worlds), moved[primitive], rank)
    return rank


def z3_least(ranks):
    least = z3.IntVal(INF)
    for rank in ranks:
        least = z3.If(rank < least, rank, least)
    return least


def z3_greatest_known(ranks):
    return z3.If(z3_least(ranks) == INF, INF, -z3_least(z3.If(r == INF, 0, -r) for r in ranks))


def random_formula(names, chance):
    """A formula that is neither valid nor contradictory, and mentions all of `names`."""
    literals = [chance.choice(["", "not "]) + name for name in names]
    return " or ".join(" and ".join(literals[i : i + 3]) for i in range(0, len(literals), 3))


class Scenario:
    def __init__(self, signature, texts, cells, ranks, strength, engine):
        self.strength = strength
        table = {text: ranks[cell] for cell, text in cells.items() if ranks[cell] < INF}
        start = Ranking.from_ranks(signature, table, engine)
        self.revised = start.revise(f"({texts['b']} | {texts['a']})", strength)
        self.cells = {cell: (text, to_z3(parse(text, signature))) for cell, text in cells.items()}
        self.before, self.after = z3.IntVal(INF), rank_after(self.revised)
        for cell, (_, inside) in self.cells.items():
            self.before = z3.If(inside, ranks[cell], self.before)
        known = {p: [r for (q, _), r in ranks.items() if q == p and r < INF] for p in PARTS}
        self.top = max(table.values(), default=None)
        self.worst = max(known["verified"], default=None)
        self.against = min(known["falsified"], default=None)
        self.implication = min(known["verified"] + known["other"], default=None)

    def moved(self, amount):
        return z3.If(self.before == INF, INF, self.before + amount)

    def expect(self, **ranks):
        """No world has another rank than its part should, nor than the engine reports."""
        for (part, _), (text, inside) in self.cells.items():
            solver = z3.SimpleSolver()
            solver.add(inside)
            assert solver.check() == z3.sat
            reported = min(self.revised.rank(text), INF), min(self.revised.max_rank(text), INF)
            claims = (self.after == rank for rank in (ranks[part], *reported))
            assert solver.check(z3.Not(z3.And(*claims))) == z3.unsat


def scenarios(left_column, variables, engine):
    chance = random.Random(variables)
    names = [f"x{i}" for i in range(variables)]
    quarter = variables // 4
    bounds = [0, quarter, 2 * quarter, 3 * quarter, variables]
    a, b, c, d = (random_formula(names[i:j], chance) for i, j in pairwise(bounds))
    parts = dict(
        zip(PARTS, [f"({a}) and ({b})", f"({a}) and not ({b})", f"not ({a})"], strict=True)
    )
    splits = [f"({c})", f"not ({c}) and ({d})", f"not ({c}) and not ({d})"]
    cells = {(p, i): f"{parts[p]} and {splits[i]}" for p, i in product(PARTS, range(3))}
    unknowns = {cell: z3.Int(str(cell)) for cell in cells}
    of = {p: [unknowns[p, i] for i in range(3)] for p in PARTS}
    solver = z3.SimpleSolver()
    solver.add(*(z3.Or(z3.And(r >= 0, r <= 6), r == INF) for r in unknowns.values()))
    overall = z3_least(unknowns.values())
    solver.add(z3.Or(overall == 0, overall == INF))
    implication = z3_least(of["verified"] + of["other"])
    solver.add(
        *left_column(implication, z3_greatest_known(of["verified"]), z3_least(of["falsified"]))
    )
    for strength in (1, 2, 4):
        # Wishes push the solver to rankings that it would not pick by itself.
        wishes = []
        for rank in chance.sample(list(unknowns.values()), len(unknowns)):
            wish = rank == chance.choice([0, 1, 2, 3, 4, 5, 6, INF])
            wishes += [wish] * (solver.check(*wishes, wish) == z3.sat)
        assert solver.check(*wishes) == z3.sat
        ranks = {cell: solver.model().eval(r, True).as_long() for cell, r in unknowns.items()}
        yield Scenario(Signature(names), {"a": a, "b": b}, cells, ranks, strength, engine)


def test_row_1_an_empty_ranking_includes_ab_at_rank_0(find):
    for s in find(lambda implication, worst, against: [implication == INF, against == INF]):
        s.expect(verified=0, falsified=INF, other=INF)


def test_row_2_without_known_counter_worlds_nothing_changes(find):
    for s in find(lambda implication, worst, against: [worst < INF, against == INF]):
        s.expect(verified=s.before, falsified=s.before, other=s.before)


@pytest.mark.parametrize("gap", [0, 1, 3])
def test_row_3_counter_worlds_rise_only_as_far_as_the_strength_demands(find, gap):
    for s in find(lambda implication, worst, against: [against == worst + gap, against < INF]):
        rise = max(0, s.worst + s.strength - s.against)
        s.expect(verified=s.before, falsified=s.moved(rise), other=s.before)


def test_row_4_an_unknown_antecedent_includes_ab_above_all_else(find):
    for s in find(
        lambda implication, worst, against: [implication < INF, worst == INF, against == INF]
    ):
        s.expect(verified=s.top + 1, falsified=INF, other=s.before)


def test_row_5_with_only_counter_worlds_known_ab_comes_in_at_rank_0(find):
    for s in find(lambda implication, worst, against: [against < INF, implication == INF]):
        s.expect(verified=0, falsified=s.moved(s.strength), other=INF)


def test_row_6_the_implication_drops_to_0_and_counter_worlds_rise(find):
    for s in find(lambda implication, worst, against: [against < implication, worst < INF]):
        drop = s.moved(-s.implication)
        rise = s.worst - s.implication + s.strength
        s.expect(verified=drop, falsified=s.moved(rise), other=drop)


def test_row_7_ab_comes_in_above_all_else_and_then_drops_with_the_implication(find):
    for s in find(
        lambda implication, worst, against: [against < implication, implication < INF, worst == INF]
    ):
        rank = s.top + 1 - s.implication
        s.expect(verified=rank, falsified=s.moved(rank + s.strength), other=s.moved(-s.implication))


def test_omitted_case_counter_worlds_below_the_worst_of_ab_rise_above_it(find):
    for s in find(
        lambda implication, worst, against: [implication <= against, against < worst, worst < INF]
    ):
        rise = s.worst + s.strength - s.against
        s.expect(verified=s.before, falsified=s.moved(rise), other=s.before)


def test_omitted_case_known_counter_worlds_rise_above_a_newly_included_ab(find):
    for s in find(
        lambda implication, worst, against: [implication <= against, against < INF, worst == INF]
    ):
        rise = s.top + 1 + s.strength - s.against
        s.expect(verified=s.top + 1, falsified=s.moved(rise), other=s.before)
