"""What ∞ means, and the reports on conflicts, differences, layers and worlds."""

import math
import random
from itertools import combinations

import pytest

from ocflogic import Network, OcfError, Ranking
from tests.ranking.histories import SPACES, random_history, ranks_of


def test_a_written_infinity_is_impossible(engine):
    by_ranks = Ranking.from_ranks(["a"], {"a": math.inf, "not a": 0}, engine)
    by_weights = Ranking.from_weights(["a"], {"a": math.inf}, engine=engine)
    assert by_ranks == by_weights == Ranking.from_ranks(["a"], {"not a": 0, "true": math.inf})
    with pytest.raises(OcfError, match="contradiction"):
        by_ranks.revise("a")


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ({"a and b": 3, "true": 0}, "'a and b' gives no world the rank 3.*'true' .rank 0"),
        ({"a": math.inf, "true": 0}, "'a' gives no world the rank inf"),
        ({"a and b": 0, "not a": 1, "a and not b": 1, "a": 2}, "'a and b' .* or 'a and not b'"),
        ([({"a": True, "b": True}, 0), ("b and a", 2)], "'b and a' gives no world"),
        ({"a": 0, "not a": 1, "true": 2, "b": 3}, "'true' gives no world"),
    ],
)
def test_a_row_that_lower_ones_override_is_an_error(rows, cause):
    with pytest.raises(OcfError, match=cause):
        Ranking.from_ranks(["a", "b"], rows)


def test_a_last_catch_all_may_be_left_without_worlds():
    assert Ranking.from_ranks(["a"], {"a": 0, "not a": 1, "true": 9}).max_rank() == 1


def test_an_impossible_antecedent_is_believed_and_an_unknown_one_is_not(engine):
    unknown = Ranking.from_ranks(["a", "b"], {"a": 0}, engine)
    assert unknown.degree("(b | not a)") == 0
    assert unknown.constrain("a").degree("(b | not a)") == math.inf
    assert [k.why("(b | not a)").value for k in (unknown, unknown.constrain("a"))] == [False, True]


def test_history_cannot_be_rewritten():
    step = Ranking.uniform(["a"]).revise("a", 2).history[1]
    with pytest.raises(TypeError):
        step.options["strength"] = 9
    with pytest.raises(AttributeError):
        step.edits = ()


def test_a_conflict_is_minimal(engine):
    chance, space = random.Random(0), SPACES[2]
    for _ in range(25):
        ranking, reference = random_history(chance, engine, 6, ["constrain"], space)
        text, worlds = space.cube(chance)
        conflict = ranking.conflict(text)
        assert bool(conflict) == (not worlds & reference.possible)
        blamed = [space.models(constraint.formula) for constraint in conflict]
        assert not conflict or not worlds.intersection(*blamed)
        for others in combinations(blamed, len(blamed) - 1) if blamed else ():
            assert worlds.intersection(*others)


@pytest.mark.parametrize("change", [Ranking.condition, Ranking.constrain])
def test_a_contradiction_names_its_constraints(change):
    ranking = Ranking.uniform(["a", "b", "c", "d"]).constrain("(a -> b) and d")
    ranking = ranking.constrain("b -> c").annotate("rules.ocf, line 7")
    with pytest.raises(OcfError) as caught:
        change(ranking, "a and not c")
    assert str(caught.value).endswith("ruled out by: a -> b (step 1); b -> c (rules.ocf, line 7)")


def test_a_long_gap_in_a_table_is_marked():
    table = Ranking.from_ranks(["a"], {"a": 0, "not a": 8}).table()
    assert [line.split("|")[0].strip() for line in str(table).splitlines()[2:]] == ["0", "...", "8"]
    assert "vdots" in table.latex()


def test_a_difference_spans_new_variables(engine):
    before = Ranking.uniform(["a"], engine)
    assert str(before.extend(["c"]).difference()) == "no difference"
    assert str(before.extend(["c"]).revise("c").difference(before)) == "up by 1: not c"


def test_a_wide_difference_is_a_sum_of_short_terms():
    chance, names = random.Random(1), [f"x{i}" for i in range(30)]
    rules = ["({} | {} and not {})".format(*chance.sample(names, 3)) for _ in range(20)]
    after = Ranking.uniform(names).c_revise(rules)
    difference = after.difference()
    lines = str(difference).splitlines()
    assert len(set(lines)) == len(lines) > 10
    assert "..." not in str(difference)
    for _ in range(20):
        world = {name: chance.random() < 0.5 for name in names}
        assert after.rank(world) == sum(amount for amount, f in difference.terms if f.holds(world))


def test_long_formulas_are_never_cut_to_look_alike():
    names = [f"quite_a_long_name_{i}" for i in range(40)]
    start, last = " and ".join(names[:-1]), names[-1]
    after = Ranking.from_weights(names, {f"{start} and {last}": 1, f"{start} and not {last}": 2})
    for report in (after.difference(Ranking.uniform(names)), after.why(f"({last} | {start})")):
        assert f"not {last}" in str(report)


def test_layers_keep_the_order(engine):
    chance = random.Random(4)
    for _ in range(15):
        ranking, reference = random_history(chance, engine, 3)
        levels = sorted(set(reference.ranks.values()))
        closed_up = {world: levels.index(rank) for world, rank in reference.ranks.items()}
        assert ranks_of(Ranking.from_layers(ranking.signature, ranking.layers())) == closed_up


def test_worlds_as_what_differs_from_the_best(engine):
    faults = {f"broken{i}": 1 + i for i in range(12)}
    ranking = Ranking.from_weights(list(faults), faults, engine=engine)
    assert ranking.most_plausible(2, "broken3 or broken5", relative=True) == [
        ({"broken3": True}, 4),
        ({"broken0": True, "broken3": True}, 5),
    ]


def test_two_rankings_side_by_side():
    sceptic = Ranking.from_ranks(["<a>"], {'"<a>"': 0})
    table = sceptic.beside(sceptic.revise('not "<a>"'), names=("50%", "new"))
    assert table.rows == [({"<a>": True}, (0, 1)), ({"<a>": False}, (math.inf, 0))]
    assert "<a>" not in table._repr_html_()
    assert r"50\%" in table.latex()


def test_a_difference_leaves_the_constraints_of_a_model_unsaid(engine):
    tables = [
        (["rain", "wet"], [[0, 1], [math.inf, 0]]),
        (["wet", "slip"], [[0, math.inf], [1, 0]]),
    ]
    k = Ranking.from_tables(["rain", "wet", "slip"], tables, engine)
    assert str(k.condition("not slip").difference()) == "ruled out: slip"
    revised = k.revise("slip", 2, "shenoy")
    assert str(revised.difference()) == "up by 2: not slip"
    ((_, worlds),) = revised.difference().shifts
    assert Ranking.uniform(k.signature).count(worlds) == k.count("not slip") == 3
    # Only impossible worlds break this, so nothing moves.
    assert not k.combine(Ranking.from_weights(k.signature, {"rain and not wet": 5})).difference(k)
    assert k.constrain("rain -> wet") == k


def test_why_names_what_rules_a_formula_out(engine):
    k = Ranking.uniform(["a", "b", "c"], engine).constrain("a -> b").constrain("c")
    assert str(k.why("a and not b", "rank")).endswith("  it is ruled out by a -> b (step 1)")


def test_the_offset_stays_the_least_cost_under_constraints(engine):
    k = Ranking.from_weights(["a", "b"], {"true": 2, "a": 3, "b": 5}, engine=engine)
    either = k.constrain("a or b")
    one = either.extend(["c"]).constrain("not (a and b)")
    assert [r.offset for r in (k, either, one, one.condition("b and c"))] == [2, 5, 5, 7]
    assert k.revise("a", 4, "shenoy").extend(["c"]).condition("b").offset == 3 + 5
    assert str(one.undo(3).why("a", "rank")).endswith("3 for a")
    paid = Ranking.from_weights(["a"], {"a": 8, "not a": 7}, engine=engine).why("a", "rank")
    assert str(paid).endswith("8 for a\n    less 7, which normalising took off")


def test_a_difference_cancels_the_tables_that_two_networks_share():
    tables = {"rain": ([], [0, 2]), "wet": (["rain"], [[0, 1], [math.inf, 0]])}
    network = Network(["rain", "wet", "hose"], tables | {"hose": ([], [0, 3])})
    set_ranking = network.intervene({"hose": True}).ranking()
    assert str(set_ranking.difference(network.ranking())) == "down by 3: hose\nruled out: not hose"
    assert str(set_ranking.history) == "0: start from a network, having set hose = true"


def test_a_conflict_folds_the_instances_of_one_statement(run_script):
    script = "var p({1..9})\nconstrain each: p(X) for X in {1..9}\n"
    _, output, _ = run_script(script + "conflict sum(p(X) for X in {1..9}) < 1 or not p(9)")
    assert output.count("X = 9") == 1
    _, output, _ = run_script(script + "conflict sum(p(X) for X in {1..9}) < 9")
    assert "line 2, each (9 instances, from X = 1 to X = 9)" in output


def test_mistakes_that_name_the_right_call(tmp_path):
    (tmp_path / "m.cnf").write_text("p cnf 1 1\n1 0\n")
    with pytest.raises(OcfError, match="from_dimacs"):
        Ranking.load(tmp_path / "m.cnf")
    with pytest.raises(OcfError, match="values are text, so write 'True'"):
        Ranking.uniform({"airbag": ["True", "False"]}).rank({"airbag": True})
