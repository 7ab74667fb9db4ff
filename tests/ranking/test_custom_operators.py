"""Users' own operators in `revise`."""

import pytest

from ocflogic import OcfError, Operator, Ranking, Refused

START = {"a and b": 0, "a": 1, "b": 2, "true": 4}


def twice(ranking, query, strength):
    return ranking.revise(query, strength, "shenoy").revise(query, strength, "shenoy")


def afresh(ranking, query):
    return Ranking.uniform(ranking.signature).revise(query)


def unchanged(ranking, query):
    return ranking


@pytest.mark.parametrize(
    ("function", "strength", "degree"), [(twice, 3, 4), (afresh, 1, 1), (unchanged, 1, -2)]
)
def test_a_function_makes_one_step_of_the_history(function, strength, degree, engine, tmp_path):
    start = Ranking.from_ranks(["a", "b"], START, engine)
    revised = start.revise("not a", strength, function)
    assert revised.degree("not a") == degree
    assert str(revised.history[-1]).endswith(f"operator {function.__name__}")
    assert revised.undo() == start
    revised.save(tmp_path / "k.json")
    assert Ranking.load(tmp_path / "k.json") == revised


def test_an_operator_on_the_primitives_is_normalised(engine):
    reward = Operator("reward", lambda ranks, formula, strength: ranks.shift(formula, -strength))
    start = Ranking.from_ranks(["a", "b"], START, engine)
    assert start.revise("not a", 5, reward) == start.revise("not a", 5, "shenoy")
    with pytest.raises(Refused, match="takes a formula"):
        start.revise("(a | b)", operator=reward)


@pytest.mark.parametrize(
    ("operator", "strength", "cause"),
    [
        (afresh, 2, "no parameter 'strength'"),
        (lambda ranking, query: None, 1, "must return a Ranking"),
        (lambda ranking, query: Ranking.uniform(["c"]), 1, "over the variables"),
        (Operator("x", lambda ranks, p, _: ranks.include(p, 0)), 1, "not known yet"),
        (Operator("x", lambda ranks, p, _: ranks.shift(p, 0.5)), 1, "whole number"),
        (Operator("x", lambda ranks, p, _: ranks.shift("a", 1)), 1, "take formulas"),
        (Operator("x", lambda ranks, p, _: ranks.scale(0)), 1, "at least 1"),
        (Operator(afresh, "x"), 1, "a name and then a function"),
    ],
)
def test_slips_are_errors(operator, strength, cause):
    with pytest.raises(OcfError, match=cause):
        Ranking.uniform(["a", "b"]).revise("a", strength, operator)
