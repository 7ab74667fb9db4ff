"""From a written table of ranks to the edits that build it."""

import math
from collections.abc import Iterable, Mapping
from typing import Any

from ocflogic.logic.formula import Formula, as_literal, conjuncts, disjunction
from ocflogic.logic.signature import Signature
from ocflogic.ranking.history import Edit
from ocflogic.solvers.cubes import Cubes
from ocflogic.support.errors import OcfError
from ocflogic.support.integers import natural_number
from ocflogic.syntax.parsing import Source, as_formula

Rows = Mapping[Any, int | float] | Iterable[tuple[Source, int | float]]


def pairs(rows: Rows) -> list[tuple[Source, int | float]]:
    """The items of a mapping, or the pairs of a list."""
    if isinstance(rows, Mapping):
        return list(rows.items())
    listed: list[Any] = list(rows) if isinstance(rows, Iterable) else [None]
    if not all(isinstance(row, tuple | list) and len(row) == 2 for row in listed):
        raise OcfError('expected formulas with numbers, such as {"bird and flies": 0, "bird": 2}')
    return listed


def table_edits(signature: Signature, rows: Rows) -> list[Edit]:
    """Include each world at the least rank whose formula it satisfies."""
    by_rank: dict[int, list[Formula]] = {}
    for source, rank in pairs(rows):
        formula = as_formula(source, signature)
        if not (isinstance(rank, float) and rank == math.inf):
            by_rank.setdefault(natural_number(rank, "a rank"), []).append(formula)
    edits = []
    # Single worlds that differ cannot overlap, which keeps long lists of them from growing squared.
    singles: dict[frozenset[object], Formula] = {}
    broad: list[Formula] = []
    cubes, masks = Cubes(), list[int]()
    for rank in sorted(by_rank):
        keyed = [(_single_world(formula, signature), formula) for formula in by_rank[rank]]
        new_singles = {key: f for key, f in keyed if key is not None and key not in singles}
        new_broad = [formula for key, formula in keyed if key is None]
        level = disjunction([*new_singles.values(), *new_broad])
        overlapping = [broad[i] for i in cubes.compatible(cubes.of_literals(level), masks)]
        taken = disjunction([*overlapping, *singles.values()] if new_broad else overlapping)
        edits.append(Edit("include", level & ~taken, rank))
        singles.update(new_singles)
        broad += new_broad
        masks += map(cubes.of_literals, new_broad)
    return edits


def _single_world(formula: Formula, signature: Signature) -> frozenset[object] | None:
    if len(formula.args) < len(signature) > 1:
        return None
    literals = [as_literal(part) for part in conjuncts(formula)]
    exact = {literal[0]: literal[1] for literal in literals if literal and len(literal[1]) == 1}
    return frozenset(exact.items()) if len(exact) == len(literals) == len(signature) else None
