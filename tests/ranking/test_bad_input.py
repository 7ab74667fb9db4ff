"""Bad arguments give an OcfError and change nothing."""

import math

import numpy as np
import pytest

from ocflogic import OcfError, Ranking

DOMAINS = {"a": bool, "b": bool, "n": [1, 2, 3]}


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda k: k.revise("a and not a"), "contradiction"),
        (lambda k: k.revise("n = 3"), "contradiction"),
        (lambda k: k.revise("(not a | a)"), "contradiction"),
        (lambda k: k.revise("(a | false)", operator="kern-isberner"), "contradiction"),
        (lambda k: k.revise("a", -1), "must not be negative"),
        (lambda k: k.revise("a", 1.5), "whole number"),
        (lambda k: k.revise("a", math.inf), "whole number"),
        (lambda k: k.revise("a", True), "whole number"),
        (lambda k: k.revise("(a | b)", 2, "kern-isberner"), "no strength"),
        (lambda k: k.revise("a", operator="nautral"), "did you mean 'natural'"),
        (lambda k: k.revise("a", operator=[]), "unknown operator"),
        (lambda k: k.revise("(a | b)", operator="spohn"), "takes a formula"),
        (lambda k: k.revise(None), "expected a formula"),
        (lambda k: k.max_rank("(a | b)"), "not a conditional"),
        (lambda k: k.worlds("c"), "undeclared name"),
        (lambda k: k.worlds(over=[1]), "variable's name"),
        (lambda k: k.condition("n = 3"), "no possible world"),
        (lambda k: k.contract("n != 3"), "cannot be doubted"),
        (lambda k: k.c_revise(["(a | b)", "(!a | b)"]), "no ranking believes"),
        (lambda k: k.independent("a", "a"), "share no variable"),
        (lambda k: k.combine(Ranking.uniform({"n": [1, 2]})), "other values"),
        (lambda k: k.combine("a"), "expected a Ranking"),
        (lambda k: k.difference(Ranking.uniform(["other"])), "same variables"),
        (lambda k: k.undo(3), "only 2 steps"),
        (lambda k: k.why("a", "luck"), "cannot explain"),
        (lambda k: k.with_engine("z3"), "unknown engine"),
        (lambda k: k.save(None), "path"),
        (lambda k: k.save("no/such/folder.json"), "cannot write"),
        (lambda k: Ranking.load("no such file"), "cannot read"),
        (lambda k: Ranking.from_ranks(DOMAINS, {"a": 1}), "rank 0"),
        (lambda k: Ranking.from_ranks(DOMAINS, {"false": 0, "a": 1}), "rank 0"),
        (lambda k: Ranking.from_ranks(DOMAINS, {"a": -1}), "must not be negative"),
        (lambda k: Ranking.from_ranks(DOMAINS, ["a"]), "formulas with numbers"),
        (lambda k: Ranking(DOMAINS), "Ranking.uniform"),
    ],
)
def test_errors(engine, call, cause):
    ranking = Ranking.uniform(DOMAINS, engine).constrain("n != 3").revise("(a | b)")
    before = list(ranking.worlds())
    with pytest.raises(OcfError, match=cause):
        call(ranking)
    assert list(ranking.worlds()) == before


def test_numpy_integers_are_integers(engine):
    ranking = Ranking.uniform({"n": np.arange(3)}, engine).revise(
        {"n": np.int8(1)}, np.int64(2**62)
    )
    rank = ranking.revise("n = 2", 2**62).rank("n = 0")
    assert (rank, type(rank)) == (2**63, int)
