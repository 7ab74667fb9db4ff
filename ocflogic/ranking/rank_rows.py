"""From a written table of ranks to the edits that build it."""

import math
from collections.abc import Iterable, Mapping
from numbers import Real
from typing import Any, Protocol, TypeAlias, TypeVar

from ocflogic.engines.choice import new_engine
from ocflogic.engines.protocol import Rank
from ocflogic.logic.formula import TRUE, Formula, as_literal, conjunction, conjuncts, disjunction
from ocflogic.logic.signature import Signature
from ocflogic.ranking.edits import Edit
from ocflogic.solvers.sat.cubes import Cubes
from ocflogic.support.errors import OcfError
from ocflogic.support.integers import natural_number
from ocflogic.syntax.parsing import Source, as_formula
from ocflogic.syntax.printing import query_preview
from ocflogic.text import abbreviated

_Key = TypeVar("_Key", covariant=True)


class _Items(Protocol[_Key]):
    """A mapping. Unlike `Mapping`, it takes one whose keys are of any narrower type."""

    def items(self) -> Iterable[tuple[_Key, int | float]]: ...


Rows: TypeAlias = _Items[Source] | Iterable[tuple[Source, int | float]]


def pairs(rows: Rows) -> list[tuple[Source, int | float]]:
    """The items of a mapping, or the pairs of a list."""
    if isinstance(rows, Mapping):
        return list(rows.items())
    listed: list[Any] = list(rows) if isinstance(rows, Iterable) else [None]
    if not all(isinstance(row, tuple | list) and len(row) == 2 for row in listed):
        raise OcfError('expected formulas with numbers, such as {"bird and flies": 0, "bird": 2}')
    return listed


def is_infinite(rank: object) -> bool:
    """Whether a user wrote ∞, which means impossible."""
    return isinstance(rank, Real) and rank == math.inf


def table_edits(signature: Signature, rows: Rows) -> list[Edit]:
    """Give each world the least rank whose formula it satisfies. The rank ∞ rules it out."""
    by_rank: dict[Rank, list[Formula]] = {}
    for source, rank in pairs(rows):
        checked = math.inf if is_infinite(rank) else natural_number(rank, "a rank")
        by_rank.setdefault(checked, []).append(as_formula(source, signature))
    edits = []
    ranks = sorted(by_rank)
    lower = _LowerRows(signature)
    for rank in ranks:
        level = lower.add(by_rank[rank], rank, is_last=rank is ranks[-1])
        edits.append(
            Edit("include", level, rank) if isinstance(rank, int) else Edit("restrict", ~level, 0)
        )
    return edits


class _LowerRows:
    """The rows of the ranks so far, which take their worlds away from later rows."""

    def __init__(self, signature: Signature) -> None:
        self._signature = signature
        self._ranks: dict[Formula, Rank] = {}
        # Single worlds that differ cannot overlap, so long lists of them need no search.
        self._singles: dict[frozenset[object], Formula] = {}
        self._broad: list[Formula] = []
        self._masks: list[int] = []
        self._cubes = Cubes()
        self._logic = new_engine("auto", signature)
        # The worlds that no row has taken, but for the rows that are still to be ruled out there.
        self._left = self._logic.copy()
        self._to_rule_out: list[Formula] = []

    def add(self, rows: list[Formula], rank: Rank, is_last: bool) -> Formula:
        """The worlds that the rows of the next rank are the first to name."""
        keyed = [(_single_world(row, self._signature), row) for row in rows]
        taken: dict[Formula, None] = {}
        for key, row in keyed:
            fitting = self._cubes.compatible(self._cubes.of_literals(row), self._masks)
            rivals = [self._broad[index] for index in fitting]
            if key is None:
                rivals += self._singles.values()
            elif key in self._singles:
                rivals.append(self._singles[key])
            is_exempt = not rivals or (row is TRUE and is_last)
            if not is_exempt and (key is not None or not self._has_world_left(row)):
                self._refuse_if_overridden(row, rank, rivals)
            taken.update(dict.fromkeys(rivals))
        self._to_rule_out += rows
        for key, row in keyed:
            self._ranks.setdefault(row, rank)
            if key is None:
                self._broad.append(row)
                self._masks.append(self._cubes.of_literals(row))
            else:
                self._singles[key] = row
        return disjunction(rows) & ~disjunction(taken)

    def _has_world_left(self, row: Formula) -> bool:
        """The engine looks only at the lower rows that are connected with this one."""
        if self._to_rule_out and not self._left.restrict(
            conjunction(~f for f in self._to_rule_out)
        ):
            return False
        self._to_rule_out = []
        return self._left.allows(row)

    def _refuse_if_overridden(self, row: Formula, rank: Rank, rivals: list[Formula]) -> None:
        if self._logic.allows(row & ~disjunction(rivals)) or not self._logic.allows(row):
            return
        from ocflogic.solvers.sat.conflict import minimal_conflict  # loads python-sat

        blamed = [rivals[i] for i in minimal_conflict(row, [~rival for rival in rivals]) or ()]
        named = (f"'{query_preview(f)}' (rank {abbreviated(self._ranks[f])})" for f in blamed[:8])
        raise OcfError(
            f"the row '{query_preview(row)}' gives no world the rank {abbreviated(rank)}: a world "
            f"takes the least rank that fits it, and all of these also fit {' or '.join(named)}"
            + " or others"
            * (len(blamed) > 8)
        )


def _single_world(formula: Formula, signature: Signature) -> frozenset[object] | None:
    if len(formula.args) < len(signature) > 1:
        return None
    literals = [as_literal(part) for part in conjuncts(formula)]
    exact = {literal[0]: literal[1] for literal in literals if literal and len(literal[1]) == 1}
    return frozenset(exact.items()) if len(exact) == len(literals) == len(signature) else None
