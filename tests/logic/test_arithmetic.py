"""Comparisons, sums and quantifiers against Python's own arithmetic, on every engine."""

import itertools
import math
import pickle
import random

import numpy as np
import pytest

from ocflogic import OcfError, Ranking, Signature, parse
from ocflogic.logic import weights
from ocflogic.logic.comparison import SIGNS
from ocflogic.logic.formula import interpret
from ocflogic.logic.substitution import Substitution
from ocflogic.logic.terms import exists, forall, total
from ocflogic.solvers.elimination.cost_network import truth_table
from ocflogic.solvers.sat import pseudo_boolean
from ocflogic.solvers.sat.oracle import Oracle

DOMAINS = {
    "a": bool,
    "b": bool,
    "x": [-2, -1, 0, 1, 2],
    "y": [7, -(2**70), 1],
    "z": [0, 3, 6],
    "c": ["red", "d", 1],
    "d": [1, "red"],
}
SIGNATURE = Signature(DOMAINS)
WORLDS = [dict(zip(DOMAINS, v, strict=True)) for v in itertools.product(*SIGNATURE.values())]
COLUMNS = {name: np.array([world[name] for world in WORLDS], object) for name in DOMAINS}


def random_term(chance, depth):
    """Text, and its value in each world."""
    kind = chance.randrange(7 if depth else 3)
    number = chance.choice([-3, -1, 0, 1, 2, 3, 7, 2**70, 1 - 2**70])
    if kind == 0:
        return str(number), np.full(len(WORLDS), number, object)
    if kind < 3:
        name = chance.choice("xyz")
        return name, COLUMNS[name]
    (one, these), (other, those) = (random_term(chance, depth - 1) for _ in range(2))
    if kind == 3:
        return chance.choice([f"{number} * ({one})", f"({one}) * {number}"]), number * these
    if kind == 4:
        return (
            (f"{one} + {other}", these + those)
            if number % 2
            else (f"{one} - ({other})", these - those)
        )
    (first, holds), (second, too) = (random_formula(chance, depth - 1) for _ in range(2))
    counts = holds.astype(int).astype(object) + number * too.astype(int).astype(object)
    if kind == 5:
        return f"sum({first}, {number} * ({second}))", counts
    return f"sum({number} * ({second}), {one}, {first})", counts + these


def random_formula(chance, depth=2):
    """Text, and its truth in each world."""
    kind = chance.randrange(8 if depth else 4)
    if kind == 0:
        name = chance.choice("ab")
        return name, COLUMNS[name].astype(bool)
    if kind == 1:
        text, left, right = chance.choice(
            [("c = (d)", "c", "d"), ("d = x", "d", "x"), ("a = b", "a", "b")]
        )
        return text, COLUMNS[left] == COLUMNS[right]
    if kind < 6:
        (one, these), (other, those) = (random_term(chance, depth) for _ in range(2))
        sign = chance.choice(list(SIGNS))
        if one.isalpha() and sign in ("=", "!="):  # or a number that is no value would be refused
            one += " + 0"
        return f"{one} {sign} {other}", SIGNS[sign](these, those)
    (one, these), (other, those) = (random_formula(chance, depth - 1) for _ in range(2))
    if kind == 6:
        return f"({one}) xor ({other})", these ^ those
    return f"({one}) and not ({other})", these & ~those


def cases(seed, count):
    chance = random.Random(seed)
    for _ in range(count):
        text, truth = random_formula(chance)
        yield parse(text, SIGNATURE), truth


class Arrays:
    """An algebra with nothing but the three methods."""

    negate = staticmethod(np.logical_not)

    def atom(self, variable, indices):
        return np.array([variable.index(value) in indices for value in COLUMNS[variable.name]])

    def conjoin(self, arrays):
        return np.logical_and.reduce([np.ones(len(WORLDS), bool), *arrays])


def test_meaning_printing_and_pickling():
    chance = random.Random(0)
    for formula, truth in cases(1, 600):
        for number in chance.sample(range(len(WORLDS)), 5):
            assert formula.holds(WORLDS[number]) == truth[number], formula
        assert parse(str(formula), SIGNATURE) is formula, formula
        assert pickle.loads(pickle.dumps(formula)) is formula


def test_any_algebra_of_three_methods():
    for formula, truth in cases(2, 40):
        assert (interpret(formula, Arrays(), {}) == truth).all(), formula


def test_the_arrays_of_elimination():
    axes = {variable: range(len(variable.values)) for variable in SIGNATURE.variables}
    for formula, truth in cases(7, 100):
        assert (truth_table(formula, axes).ravel() == truth).all(), formula


def test_sympy_and_back():
    uniform = Ranking.uniform(SIGNATURE)
    for formula, truth in cases(3, 60):
        expression = formula.to_sympy()
        assert uniform.count(formula ^ parse(expression, SIGNATURE)) == 0, formula
        if not {"c", "d"} & {variable.name for variable in formula.variables}:
            assert bool(expression.subs(WORLDS[200], simultaneous=False)) == truth[200], formula


def test_substitution():
    chance = random.Random(4)
    for formula, truth in cases(4, 200):
        number = chance.randrange(len(WORLDS))
        known = {
            variable: {variable.index(WORLDS[number][variable.name]), *range(chance.randrange(2))}
            for variable in chance.sample(SIGNATURE.variables, 5)
        }
        assert Substitution(known)(formula).holds(WORLDS[number]) == truth[number], formula


def test_rankings_on_every_engine(engine, tmp_path):
    drawn = cases(5, 60)
    for rows in zip(drawn, drawn, drawn, drawn, strict=False):
        *terms, (query, asked) = rows
        ranking = Ranking.from_weights(
            SIGNATURE, [(f, 1 + i) for i, (f, _) in enumerate(terms)], (), engine
        )
        ranks = sum((1 + i) * truth.astype(int) for i, (_, truth) in enumerate(terms))
        ranks -= ranks.min()
        assert ranking.count(query) == asked.sum()
        assert ranking.rank(query) == min(ranks[asked], default=math.inf)
        assert ranking.max_rank(query) == max(ranks[asked], default=math.inf)
        if asked.any():
            best = asked & (ranks == ranks[asked].min())
            assert (interpret(ranking.beliefs(query), Arrays(), {}) == best).all()
            revised = ranking.revise(query)
            revised.save(tmp_path / "k.json")
            loaded = Ranking.load(tmp_path / "k.json")
            assert loaded.history[-1].arguments == (query,)
            assert loaded.why(query).data()["value"] == revised.believes(query) is True


@pytest.mark.parametrize("few_values", [0, 16])
def test_a_term_as_weights(few_values, monkeypatch):
    monkeypatch.setattr(weights, "_FEW_VALUES", few_values)
    chance, (x, y, z) = random.Random(8), map(SIGNATURE.term, "xyz")
    for (counted, ones), (where, inside) in zip(cases(8, 20), cases(9, 20), strict=True):
        a, b, c, d = chance.choices([-3, 0, 1, 2**70], k=4)
        values = a * COLUMNS["x"] + b * COLUMNS["y"] + (c - 1) * COLUMNS["z"]
        values = values + d * ones.astype(object) + 2**150
        term = total([a * x, b * y, c * z, -z, (d + 1) * counted, -counted, 2**150])
        rows = term.weights(where).items()
        paid = sum(w * interpret(f, Arrays(), {}).astype(object) for f, w in rows)
        assert all(weight > 0 for _, weight in rows)
        assert np.all(paid == values * inside)


@pytest.mark.parametrize("few_values", [0, 32])
@pytest.mark.parametrize("edges", [0, 30_000])
def test_each_sat_encoding_defines_its_literal(few_values, edges, monkeypatch):
    monkeypatch.setattr(pseudo_boolean, "_FEW_VALUES", few_values)
    monkeypatch.setattr(pseudo_boolean, "_PAIRED_VALUES", few_values)
    monkeypatch.setattr(pseudo_boolean, "_EDGES", edges)
    monkeypatch.setattr(pseudo_boolean, "_EDGES_PER_SUMMAND", 0)
    chance = random.Random(6)
    names = [f"p{i}" for i in range(7)]
    counts = [f"sum({', '.join(names)}) {sign} {k}" for sign in ("<=", "=") for k in range(8)]
    formulas = [parse(text, names) for text in counts] + [formula for formula, _ in cases(6, 60)]
    for formula in formulas:
        oracle = Oracle()
        literal = oracle.literal(formula)
        for _ in range(20):
            world = {
                variable.name: chance.choice(variable.values) for variable in formula.variables
            }
            given = oracle.literal(parse(world, formula.variables))
            right = literal if formula.holds(world) else -literal
            assert (oracle.solve([given, right]), oracle.solve([given, -right])) == (True, False)


@pytest.mark.parametrize(
    "text",
    [
        "x + 5 >= 2 * z",
        "sum(3 * a, x > 1, z) < 9",
        "-x - 2 * (y - z) != sum(a and b, 2 * (a or b)) + 1",
        "x < 1",
        "d != c",
        "a xor b xor (a xor c = red)",
    ],
)
def test_comparisons_print_as_written(text):
    assert str(parse(text, SIGNATURE)) == text


def test_a_value_goes_before_a_variable_of_that_name():
    assert parse("c = d", SIGNATURE) is parse({"c": "d"}, SIGNATURE)
    assert len(parse("d = c", SIGNATURE).variables) == 2


def test_python_builds_the_same_formulas():
    zoo = Signature(
        {("likes", "animal", "animal"): bool, ("age", "animal"): range(9), "pet": "animal"},
        sorts={"animal": ["tom", "jerry", "spike"]},
    )
    animals, likes = zoo.sorts["animal"], lambda x, y: zoo.atom("likes", x, y)
    tom, jerry, pet = zoo.term("age", "tom"), zoo.term("age", "jerry"), zoo.term("pet")
    for built, text in [
        (
            forall(exists(likes(x, y) for y in animals if x != y) for x in animals),
            "forall X in animal: exists Y in animal if X != Y: likes(X, Y)",
        ),
        (total(likes(x, x) for x in animals) <= 1, "sum(likes(X, X) for X in animal) <= 1"),
        (sum(likes(x, x) for x in animals) <= 1, "sum(likes(X, X) for X in animal) <= 1"),
        (np.int64(2) * tom - 1 != 3 - jerry, "2 * age(tom) - 1 != 3 - age(jerry)"),
        ((pet == "tom") ^ (tom == jerry), "pet = tom xor age(tom) = age(jerry)"),
        (pet.among(["tom", "spike"]), "pet in {tom, spike}"),
    ]:
        assert built is parse(text, zoo)
    assert pickle.loads(pickle.dumps(zoo)).sorts == zoo.sorts
    for mistake, cause in [
        (lambda: tom * jerry, "product of two variables"),
        (lambda: pet < 3, "no order"),
        (lambda: tom + 0.5, "made of integers"),
        (lambda: 1 < tom < 3, "neither true nor false"),
        (lambda: zoo.atom("likes", "tom"), "takes 2 indices, not 1"),
        (lambda: zoo.term("age", "tweety"), "outside the sort 'animal'"),
        (lambda: Signature({("p", "animal"): bool}), "no sort 'animal'"),
    ]:
        with pytest.raises(OcfError, match=cause):
            mistake()


def test_deep_and_long_terms_need_no_recursion():
    deep = parse("2 * (1 + " * 1200 + "x" + ")" * 1200 + " > 2 * " + str(2**1200), SIGNATURE)
    assert [deep.holds({"x": x}) for x in (0, 1)] == [False, True]
    nested = parse("sum(b, " * 1200 + "a" + ") = 1" * 1200, SIGNATURE)
    assert parse(str(nested), SIGNATURE) is pickle.loads(pickle.dumps(nested)) is nested


def test_large_domains(symbolic_engine):
    ranking = Ranking.uniform(dict.fromkeys("xy", range(-500, 1500)), symbolic_engine)
    ((world, _),) = ranking.most_plausible(2, "x + y = 1000 and x - y = 1234")
    assert world == {"x": 1117, "y": -117}


@pytest.mark.parametrize(("most", "among"), [(3, 40), (5, 1000)])
def test_counting_subsets(most, among):
    ranking = Ranking.uniform(Signature([("p", range(among))]))
    count = ranking.constrain(f"sum(p(I) for I in {{0..{among - 1}}}) <= {most}").count()
    assert count == sum(math.comb(among, k) for k in range(most + 1))
