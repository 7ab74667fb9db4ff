"""Why a rank or a belief is what it is: witness worlds, and the steps that ranked them."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

from ocflogic.engines.protocol import Engine
from ocflogic.logic.conditional import Conditional
from ocflogic.logic.formula import Formula, Truth
from ocflogic.logic.variable import Variable
from ocflogic.ranking.history import SHIFTS, HistoryStep
from ocflogic.ranking.queries.worlds import World, named, world_text
from ocflogic.support.errors import OcfError, unknown
from ocflogic.support.report import Report
from ocflogic.syntax.printing import query_preview
from ocflogic.text import abbreviated

SUBJECTS = ("belief", "rank", "max_rank")
_SHOWN_MOVES = 12
_SHOWN_VARIABLES = 12


class Move(NamedTuple):
    """A step took a world from one rank to another. `before` is ∞ if it made the world known."""

    step: HistoryStep
    before: int | float
    after: int


class Witness(NamedTuple):
    """A world of `formula` that has the rank in question; `None` at rank ∞."""

    role: str
    formula: Formula
    world: World | None
    rank: int | float
    moves: list[Move]


class Why(Report):
    """The answer to a query as `value`, with the `witnesses` that settle it."""

    def __init__(self, claim: str, value: bool | int | float, witnesses: list[Witness]) -> None:
        self.claim, self.value, self.witnesses = claim, value, witnesses

    def lines(self) -> Iterator[str]:
        yield self.claim
        for role, formula, world, rank, moves in self.witnesses:
            if world is None:
                yield f"{role}: no known world satisfies {query_preview(formula)}"
                continue
            if len(world) > _SHOWN_VARIABLES:  # those that the query and the latest steps name
                names = [v.name for v in formula.variables]
                for move in moves[: -_SHOWN_MOVES - 1 : -1]:
                    names += [v.name for part in move.step.arguments for v in part.variables]
                shown = {name: world[name] for name in names if name in world}
                text = world_text(shown) + ", ..." * (len(shown) < len(world))
            else:
                text = world_text(world)
            yield f"{role}: rank {abbreviated(rank)}, {text}"
            if len(moves) > _SHOWN_MOVES:
                yield f"  ... {len(moves) - _SHOWN_MOVES} earlier steps"
            for step, before, after in moves[-_SHOWN_MOVES:]:
                change = f"{abbreviated(before)} -> {abbreviated(after)}"
                yield f"  {change} in step {step.number}: {step}"

    def data(self) -> dict[str, Any]:
        witnesses = [
            {
                "role": witness.role,
                "world": witness.world,
                "rank": witness.rank,
                "moves": [
                    {"step": step.number, "change": str(step), "before": before, "after": after}
                    for step, before, after in witness.moves
                ],
            }
            for witness in self.witnesses
        ]
        return {"value": self.value, "witnesses": witnesses}


def explain(ranks: Engine, last: HistoryStep, query: Formula | Conditional, about: str) -> Why:
    """Explain the belief in a query, its rank, or its greatest rank."""
    if not isinstance(about, str) or about not in SUBJECTS:
        raise OcfError(unknown("cannot explain", about, SUBJECTS))
    rule = query if isinstance(query, Conditional) else Conditional(query)
    if about == "belief":
        best = _witness("for", ranks, last, rule.verified)
        against = _witness("against", ranks, last, rule.falsified)
        believed = best.rank < against.rank
        claim = f"{query_preview(query)} is {'believed' if believed else 'not believed'}"
        return Why(claim, believed, [best, against])
    if about == "max_rank":
        if isinstance(query, Conditional):
            raise OcfError("the greatest rank is that of a formula, not of a conditional")
        reverse = ranks.copy()
        reverse.scale(-1)
        worst = _witness("worst world", reverse, last, query)
        claim = f"the greatest rank of {query_preview(query)} is {abbreviated(worst.rank)}"
        return Why(claim, worst.rank, [worst])
    witnesses = [_witness("best world", ranks, last, rule.verified)]
    rank = witnesses[0].rank
    if rule is query and rank != math.inf:
        witnesses.append(_witness("best world of the antecedent", ranks, last, rule.antecedent))
        rank -= witnesses[1].rank
    return Why(f"the rank of {query_preview(query)} is {abbreviated(rank)}", rank, witnesses)


def _witness(role: str, ranks: Engine, last: HistoryStep, formula: Formula) -> Witness:
    variables = last.signature().variables
    for values, _ in ranks.ascending(formula, variables):
        moves = _moves(last, dict(zip(variables, values, strict=True)))
        return Witness(role, formula, named(variables, values), moves[-1].after, moves)
    return Witness(role, formula, None, math.inf, [])


def _moves(last: HistoryStep, world: dict[Variable, int]) -> list[Move]:
    """Follow a known world through the edits."""
    holds = Truth(world)
    moves = []
    rank: int | None = None
    for step in last.lineage(since_restart=True):
        before = rank
        for primitive, worlds, amount in step.edits:
            if rank is None:
                rank = amount if primitive == "include" and holds(worlds) else None
            elif primitive in SHIFTS and holds(worlds):
                rank += amount
            elif primitive == "scale":
                rank *= amount
        if rank is not None and rank != before:
            moves.append(Move(step, math.inf if before is None else before, rank))
    return moves
