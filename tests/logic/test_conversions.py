"""Formulas to and from sympy, and to BDDs."""

import random
import subprocess
import sys

import dd.bdd
import pytest
import sympy

from ocflogic import OcfError, Ranking, parse
from ocflogic.solvers.bdd import diagrams
from tests.ranking.histories import SPACES

DOMAINS = {"a": bool, "b": bool, "c": bool, "n": [1, 2, 3], "colour": ["black", "white", "a"]}
a, b, c, n, colour, black = sympy.symbols("a b c n colour black")


@pytest.mark.parametrize("space", SPACES)
def test_sympy_round_trip(space):
    chance = random.Random(1)
    for _ in range(30):
        text, worlds = space.formula(chance)
        assert space.models(parse(parse(text, space.domains).to_sympy(), space.domains)) == worlds


@pytest.mark.parametrize(
    ("expression", "text"),
    [
        (a & ~b | c, "a and not b or c"),
        (a >> b, "a -> b"),
        (a ^ b, "not (a <-> b)"),
        (sympy.Equivalent(a, b, c), "(a <-> b) and (b <-> c)"),
        (sympy.ITE(a, b, c), "a and b or not a and c"),
        (sympy.Eq(n, 2) & sympy.Eq(n, 3), "false"),
        (sympy.Eq(black, colour), "colour = black"),
        (sympy.Ne(a, colour), "colour != a"),
        (sympy.Contains(n, sympy.FiniteSet(1, 3)), "n != 2"),
        (n > 1, "n != 1"),
        (n / 2 > 1, "n = 3"),
        (sympy.Eq(n + 1, 3), "n = 2"),
        (sympy.Piecewise((2, a), (1, b), (0, True)) >= n, "a and n != 3 or b and n = 1"),
        (sympy.true, "true"),
    ],
)
def test_sympy_expressions(expression, text):
    difference = ~parse(expression, DOMAINS).iff(parse(text, DOMAINS))
    assert Ranking.uniform(DOMAINS).count(difference) == 0


@pytest.mark.parametrize(
    "expression", [n + 1, n, sympy.Symbol("x"), sympy.Eq(n, 7), colour > 1, n * n > 1, 1 / n > 1]
)
def test_sympy_expressions_without_meaning(expression):
    with pytest.raises(OcfError):
        parse(expression, DOMAINS)


@pytest.mark.parametrize("space", SPACES)
def test_bdds_have_one_model_for_each_world(space, bdd_library):
    chance, manager = random.Random(2), diagrams.bdd_module().BDD()
    for _ in range(30):
        text, worlds = space.formula(chance)
        formula = parse(text, space.domains)
        positions = [space.names.index(variable.name) for variable in formula.variables]
        bits = sum((len(space.values[i]) - 1).bit_length() for i in positions)
        expected = len({tuple(world[i] for i in positions) for world in worlds})
        assert manager.count(formula.to_bdd(manager), bits) == expected


def test_bdds_share_a_manager_and_leave_quietly():
    program = """
from ocflogic import parse
one, other = (parse(text, "a b".split()).to_bdd() for text in ("a -> b", "b or not a"))
print(one == other, sorted(one.support))
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("True ['a', 'b']\n", "")


def test_counts_are_exact_past_floating_point(symbolic_engine):
    names = [f"x{i}" for i in range(1200)]
    ranking = Ranking.uniform({**dict.fromkeys(names, bool), "n": [1, 2, 3]}, symbolic_engine)
    assert ranking.count(" or ".join([*names, "n = 1"])) == 3 * 2**1200 - 2


@pytest.mark.parametrize("compared", [n == 1, n != 1])
def test_a_comparison_that_python_has_decided_is_refused(compared):
    with pytest.raises(OcfError, match=r"Eq\(x, 1\) or Ne"):
        parse(compared, DOMAINS)


@pytest.mark.parametrize("text", ["left = right and right != left", "left = (right)"])
def test_values_that_are_also_names_stay_apart_in_sympy(text):
    domains = {"left": ["right", "nobody"], "right": ["left", "nobody"]}
    formula = parse(text, domains)
    assert Ranking.uniform(domains).count(formula.to_sympy()) == 1
    assert parse(formula.to_sympy(), domains).equivalent(formula)


def test_a_manager_whose_nodes_are_integers():
    manager = dd.bdd.BDD()
    manager.declare("a", "b")
    for text, expression in [("not a", "~a"), ("sum(a, b) = 1", "a ^ b"), ("false", "FALSE")]:
        assert parse(text, DOMAINS).to_bdd(manager) == manager.add_expr(expression)


def test_dd_reads_the_names_of_bits_back(bdd_library):
    names = ["größe", "c", "c'0", "TRUE", "1", "likes(a, -1)", "a b", "_"]
    domains = {name: [1, 2, 3] if len(name) % 2 else bool for name in names}
    formula = parse({name: 2 if len(name) % 2 else True for name in names}, domains)
    manager = diagrams.bdd_module().BDD()
    node = formula.to_bdd(manager)
    assert len(node.support) == sum(1 + len(name) % 2 for name in names)
    assert manager.add_expr(manager.to_expr(node)) == node


def test_deep_bdds_leave_the_recursion_limit_alone(bdd_library):
    names, limit = [f"x{i}" for i in range(1500)], sys.getrecursionlimit()
    node = parse(" or ".join(names), names).to_bdd(diagrams.bdd_module().BDD())
    assert (node.var, sys.getrecursionlimit()) == ("x0", limit)
