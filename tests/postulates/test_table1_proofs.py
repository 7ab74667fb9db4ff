"""Table 1 of the long paper, proved for all ranks and all strengths from the operator's own code.

Each of AB, A¬B and ¬A has no known world or three, and no unknown world or one. The three are a
best world, a worst world and any other, which stand for all (see `ocflogic.postulates.proof`).
`tests/ranking/test_table1.py` ties each engine to the primitives that these proofs assume.
"""

import ast
import copy
import inspect
from functools import partial
from itertools import product
from math import inf
from types import SimpleNamespace

import pytest

from ocflogic import Refused
from ocflogic.postulates.proof_engine import ProofEngine, ascending_ranks
from ocflogic.ranking.operators import haeming_peters as papers
from ocflogic.solvers.arithmetic.symbolic_integers import Paths
from tests import reference

# A row is a condition on the ranking, and what becomes of AB, A¬B and ¬A: each moves by an amount,
# or comes in at a rank. `k.implication` is κ(A→B), `k.worst` κ[AB], and `k.against` κ(A¬B).
IN = "comes in at"
ROWS = {
    "1: the ranking is empty": (
        lambda k: k.top == inf,
        lambda k: [(IN, 0), 0, 0],
    ),
    "2: no world of A¬B is known": (
        lambda k: k.implication <= k.worst < k.against == inf,
        lambda k: [0, 0, 0],
    ),
    "3: A¬B rises only as far as the strength demands": (
        lambda k: k.implication <= k.worst <= k.against < inf,
        lambda k: [0, max(0, k.worst + k.strength - k.against), 0],
    ),
    "4: no world of A is known": (
        lambda k: k.implication < k.worst == k.against == inf,
        lambda k: [(IN, k.top + 1), 0, 0],
    ),
    "5: only worlds of A¬B are known": (
        lambda k: k.against < k.worst == k.implication == inf,
        lambda k: [(IN, 0), k.strength, 0],
    ),
    "6: the implication drops to 0": (
        lambda k: k.against < k.implication <= k.worst < inf,
        lambda k: [-k.implication, k.worst - k.implication + k.strength, -k.implication],
    ),
    "7: AB comes in above all, and drops with the implication": (
        lambda k: k.against < k.implication < k.worst == inf,
        lambda k: [
            (IN, k.top + 1 - k.implication),
            k.top + 1 - k.implication + k.strength,
            -k.implication,
        ],
    ),
    "omitted: A¬B lies below the worst of AB": (
        lambda k: k.implication <= k.against < k.worst < inf,
        lambda k: [0, k.worst + k.strength - k.against, 0],
    ),
    "omitted: A¬B rises above an AB that comes in": (
        lambda k: k.implication <= k.against < k.worst == inf,
        lambda k: [(IN, k.top + 1), k.top + 1 + k.strength - k.against, 0],
    ),
}
CONTRADICTION = "AB is impossible"


def starts(paths):
    """Symbolic rankings of every shape, as the ranks of each part. `None` is an unknown world."""
    for sizes, unknown in product(product([0, 3], repeat=3), product([0, 1], repeat=3)):
        for believed in [part for part in range(3) if sizes[part]] or [None]:
            ranks = iter(ascending_ranks(paths, sizes, believed))
            counts = zip(sizes, unknown, strict=True)
            yield [[next(ranks) for _ in range(known)] + [None] * rest for known, rest in counts]


def judge(operator, paths, parts):
    """Run the operator once. Return the row that applies, and whether the ranks are as it says."""
    before = [rank for part in parts for rank in part]
    engine, strength = ProofEngine(paths, before), paths.unknown(1)
    ab, a_not_b = len(parts[0]), len(parts[1])
    sides = engine.formula(range(ab)), engine.formula(range(ab, ab + a_not_b))
    try:
        operator(engine, *sides, strength)
    except Refused:
        return CONTRADICTION, not ab and engine.ranks == before
    verified, falsified, other = ([rank for rank in part if rank is not None] for part in parts)
    k = SimpleNamespace(  # the ranks of each part ascend
        implication=min(verified[:1] + other[:1], default=inf),
        worst=max(verified[-1:], default=inf),
        against=min(falsified[:1], default=inf),
        top=max(verified[-1:] + falsified[-1:] + other[-1:], default=inf),
        strength=strength,
    )
    (row,) = (name for name, (condition, _) in ROWS.items() if condition(k))
    expected = [
        effect[1] if isinstance(effect, tuple) else None if rank is None else rank + effect
        for part, effect in zip(parts, ROWS[row][1](k), strict=True)
        for rank in part
    ]
    return row, bool(ab) and engine.ranks == expected


def verdicts(operator, paths):
    """For every path through the operator and the table, its row and whether that holds."""
    for parts in starts(paths):
        yield from (result for result, _ in paths.explore(partial(judge, operator, paths, parts)))


@pytest.fixture(scope="module")
def paths():
    return Paths()


@pytest.fixture(scope="module")
def proofs(paths):
    return list(verdicts(papers.haeming_peters, paths))


@pytest.mark.parametrize("row", [*ROWS, CONTRADICTION])
def test_the_row_holds_on_every_path_that_reaches_it(row, proofs):
    assert {holds for name, holds in proofs if name == row} == {True}


@pytest.mark.parametrize("other", [papers.haeming_peters_2010, papers.kern_isberner])
def test_the_other_operators_are_refuted(other, paths):
    assert not all(holds for _, holds in verdicts(other, paths))


# Mutation: the proofs fail for exactly those changes to the code that change a rank.

DEFINITION_2 = (
    papers.haeming_peters,
    papers.known_greatest,
    papers.complement_rank,
    papers._separate,
    papers._include_verified,
    papers._include,
)
OTHER_SYMBOLS = {
    ast.Add: [ast.Sub],
    ast.Sub: [ast.Add],
    ast.And: [ast.Or],
    ast.Or: [ast.And],
    ast.Is: [ast.IsNot],
    ast.IsNot: [ast.Is],
    ast.Lt: [ast.LtE, ast.Gt, ast.NotEq],
    ast.Gt: [ast.GtE, ast.Lt, ast.NotEq],
}
OTHER_NAMES = {
    "least": "greatest",
    "greatest": "least",
    "verified": "falsified",
    "falsified": "verified",
    "against": "target",
    "worst": "against",
}


def variants(node):
    """What could stand in place of a node by a slip."""
    yield from (symbol() for symbol in OTHER_SYMBOLS.get(type(node), []))
    match node:
        case ast.If(test, body, orelse) | ast.IfExp(test, body, orelse):
            for new in (ast.Constant(True), ast.Constant(False), ast.UnaryOp(ast.Not(), test)):
                yield type(node)(new, body, orelse)
        case ast.Constant(int(value)):
            yield from (ast.Constant(value + 1), ast.Constant(value - 1))
        case ast.UnaryOp(_, operand):
            yield operand
        case ast.BinOp(left, _, right) | ast.BoolOp(_, [left, right]):
            yield from (left, right)
        case ast.Expr(ast.Call()):
            yield ast.Pass()
        case ast.Attribute(value, name) if name in OTHER_NAMES:
            yield ast.Attribute(value, OTHER_NAMES[name], ast.Load())
        case ast.Name(name, ast.Load()) if name in OTHER_NAMES:
            yield ast.Name(OTHER_NAMES[name], ast.Load())


def mutated(node):
    """Copies of a tree with one node replaced, leaving annotations and messages alone."""
    yield from variants(node)
    for field, value in ast.iter_fields(node):
        if field in ("returns", "exc", "defaults", "annotation"):
            continue
        for index, child in enumerate(value) if isinstance(value, list) else [(None, value)]:
            for new in mutated(child) if isinstance(child, ast.AST) else ():
                twin = copy.copy(node)
                listed = new if index is None else [*value[:index], new, *value[index + 1 :]]
                setattr(twin, field, listed)
                yield twin


def mutants():
    for tree in mutated(ast.parse("\n".join(map(inspect.getsource, DEFINITION_2)))):
        names, source = dict(vars(papers)), ast.unparse(tree)
        exec(source, names)
        yield source, names["haeming_peters"]


class Bits:
    """The four primitives on five worlds, of which a set is a bit mask."""

    everything = -1

    def __init__(self, ranks, possible):
        self.ranks, self.possible = dict(ranks), possible

    def among(self, mask):
        return [world for world in self.ranks if mask >> world & 1]

    def least(self, mask):
        return min(map(self.ranks.get, self.among(mask)), default=None)

    def greatest(self, mask):
        return max(map(self.ranks.get, self.among(mask)), default=None)

    def include(self, mask, rank):
        assert not self.among(mask)
        new = [world for world in self.possible if mask >> world & 1]
        self.ranks |= dict.fromkeys(new, rank + 0)
        return bool(new)

    def shift(self, mask, amount):
        self.ranks |= {world: self.ranks[world] + amount for world in self.among(mask)}


def examples():
    """Small rankings with what the definition makes of them. AB is {0, 1}, and A¬B is {2, 3}."""
    space = SimpleNamespace(worlds=frozenset(range(5)))
    for values, strength in product(product([None, 0, 1, 3], repeat=5), range(3)):
        ranks = {world: rank for world, rank in enumerate(values) if rank is not None}
        if min(ranks.values(), default=0) == 0:
            start = reference.Reference(space, ranks)
            after = start.revise_conditional({0, 1}, {0, 1, 2, 3}, strength)
            yield ranks, range(5), strength, after.ranks
    yield {2: 0, 4: 1}, [2, 4], 1, Refused


def changes_a_rank(operator, cases):
    for ranks, possible, strength, expected in cases:
        engine = Bits(ranks, possible)
        try:
            operator(engine, 0b00011, 0b01100, strength)
        except Refused:
            engine.ranks = Refused
        if engine.ranks != expected:
            return True
    return False


def or_crashes(question):
    try:
        return question()
    except Exception:
        return True


def test_every_mutation_that_changes_a_rank_fails_a_proof(paths):
    cases = list(examples())
    assert not changes_a_rank(papers.haeming_peters, cases)

    def refuted(operator):
        return not all(holds for _, holds in verdicts(operator, paths))

    caught = []
    for source, mutant in mutants():
        caught.append(or_crashes(partial(refuted, mutant)))
        assert caught[-1] == or_crashes(partial(changes_a_rank, mutant, cases)), source
    assert sum(caught) > 70
    assert not all(caught)  # such as asking for κ(A→B) although it must be 0
