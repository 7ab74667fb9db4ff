"""Why a rank or a belief is what it is: witness worlds, and the steps that ranked them."""

import math
from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import NamedTuple

from ocflogic.engines.choice import new_engine
from ocflogic.engines.protocol import Engine, as_rank
from ocflogic.logic.conditional import Conditional
from ocflogic.logic.cost_table import CostTable, CostTerm
from ocflogic.logic.formula import TRUE, Formula, Truth
from ocflogic.logic.signature import Signature
from ocflogic.logic.variable import Variable
from ocflogic.ranking.edits import deferred_offsets, replay, shifts
from ocflogic.ranking.history import HistoryStep
from ocflogic.ranking.queries.worlds import World, named, world_text
from ocflogic.ranking.reports.previews import distinct_previews, term_preview
from ocflogic.support.errors import OcfError, unknown
from ocflogic.support.report import Data, Report
from ocflogic.syntax.printing import query_preview
from ocflogic.text import abbreviated

SUBJECTS = ("belief", "rank", "max_rank")
_SHOWN_MOVES = 12
_SHOWN_VARIABLES, _MOST_VARIABLES = 12, 30
_LONGEST = 5000


class Move(NamedTuple):
    """A step took a world from one rank to another. `before` is ∞ if it made the world known."""

    step: HistoryStep
    before: int | float
    after: int


class Reason(NamedTuple):
    """Something that counts against a world, and the variables that it is about."""

    text: str
    variables: tuple[Variable, ...]


class Witness(NamedTuple):
    """A world of `formula` that has the rank in question; `None` at rank ∞.

    `reasons` say what it paid for at the start: the rules, weights or tables that apply to it.
    If the formula is impossible, they name the constraints that rule it out.
    """

    role: str
    formula: Formula
    world: World | None
    rank: int | float
    moves: list[Move]
    reasons: list[Reason]


class Why(Report):
    """The answer to a query as `value`, with the `witnesses` that settle it."""

    def __init__(self, claim: str, value: bool | int | float, witnesses: list[Witness]) -> None:
        self.claim, self.value, self.witnesses = claim, value, witnesses

    def lines(self) -> Iterator[str]:
        yield self.claim
        empty = [witness.formula for witness in self.witnesses if witness.world is None]
        previews = iter(distinct_previews(empty))
        for witness in self.witnesses:
            role, _, world, rank, moves, reasons = witness
            if world is None:
                yield f"{role}: no known world satisfies {next(previews)}"
                yield from (f"  {reason.text}" for reason in reasons)
                continue
            shown = self._mattering(witness, world)
            text = world_text(shown, _LONGEST) + ", ..." * (len(shown) < len(world))
            yield f"{role}: rank {abbreviated(rank)}, {text}"
            if len(moves) > _SHOWN_MOVES:
                yield f"  ... {len(moves) - _SHOWN_MOVES} earlier steps"
            for step, before, after in moves[-_SHOWN_MOVES:]:
                change = f"{abbreviated(before)} -> {abbreviated(after)}"
                yield f"  {change} in step {step.number}: {step}"
                if step.restarts:
                    yield from (f"    {reason.text}" for reason in reasons[:_SHOWN_MOVES])
                    if len(reasons) > _SHOWN_MOVES:
                        yield f"    ... {len(reasons) - _SHOWN_MOVES} more"

    def data(self) -> dict[str, Data]:
        witnesses: list[Data] = [
            {
                "role": witness.role,
                "world": witness.world,
                "rank": witness.rank,
                "moves": [
                    {"step": step.number, "change": str(step), "before": before, "after": after}
                    for step, before, after in witness.moves
                ],
                "reasons": [reason.text for reason in witness.reasons],
            }
            for witness in self.witnesses
        ]
        return {"value": self.value, "witnesses": witnesses}

    def _mattering(self, witness: Witness, world: World) -> World:
        """Of a large world, the variables of the query and of what gave the world its rank."""
        if len(world) <= _SHOWN_VARIABLES:
            return world
        others = [other.world for other in self.witnesses if other.world is not None]
        asked = [variable.name for variable in witness.formula.variables]
        # Those in which the witnesses differ come first, so that no cut makes them look alike.
        names = sorted(asked, key=lambda name: all(w[name] == world[name] for w in others))
        for reason in witness.reasons[:_SHOWN_MOVES]:
            names += [variable.name for variable in reason.variables]
        for move in witness.moves[: -_SHOWN_MOVES - 1 : -1]:
            names += [v.name for part in move.step.arguments for v in part.variables]
        chosen = islice(dict.fromkeys(name for name in names if name in world), _MOST_VARIABLES)
        return {name: world[name] for name in chosen}


def explain(
    ranks: Engine, last: HistoryStep, signature: Signature, query: Formula | Conditional, about: str
) -> Why:
    """Explain the belief in a query, its rank, or its greatest rank."""
    if not isinstance(about, str) or about not in SUBJECTS:
        raise OcfError(unknown("cannot explain", about, SUBJECTS))
    rule = query if isinstance(query, Conditional) else Conditional(query)
    witness = _Witnesses(last, signature, ranks.name)
    if about == "belief":
        best = witness("for", ranks, rule.verified)
        against = witness("against", ranks, rule.falsified)
        believed = best.rank < against.rank or not ranks.allows(rule.antecedent)
        claim = f"{query_preview(query)} is {'believed' if believed else 'not believed'}"
        return Why(claim, believed, [best, against])
    if about == "max_rank":
        if isinstance(query, Conditional):
            raise OcfError("the greatest rank is that of a formula, not of a conditional")
        reverse = ranks.copy()
        reverse.scale(-1)
        worst = witness("worst world", reverse, query)
        claim = f"the greatest rank of {query_preview(query)} is {abbreviated(worst.rank)}"
        return Why(claim, worst.rank, [worst])
    witnesses = [witness("best world", ranks, rule.verified)]
    rank = witnesses[0].rank
    if rule is query and rank != math.inf:
        witnesses.append(witness("best world of the antecedent", ranks, rule.antecedent))
        rank -= witnesses[1].rank
    return Why(f"the rank of {query_preview(query)} is {abbreviated(rank)}", rank, witnesses)


class _Witnesses:
    """Finds a best world of a formula, and follows it through the history."""

    def __init__(self, last: HistoryStep, signature: Signature, engine: str) -> None:
        self._steps, self._variables = last.lineage(since_restart=True), signature.variables
        edits = list(last.all_edits())
        self._offsets = deferred_offsets(edits, partial(new_engine, engine, signature), 0)

    def __call__(self, role: str, ranks: Engine, formula: Formula) -> Witness:
        for values, _ in ranks.ascending(formula, self._variables):
            follower = _Follower(dict(zip(self._variables, values, strict=True)), self._offsets)
            moves = []
            for step in self._steps:
                before, after = follower.rank, replay(step.edits, follower).rank
                if after is not None and after != before:
                    moves.append(Move(step, as_rank(before), after))
            world, reasons = named(self._variables, values), self._reasons(follower)
            return Witness(role, formula, world, moves[-1].after, moves, reasons)
        if ranks.allows(formula):  # its worlds are only unknown
            return Witness(role, formula, None, math.inf, [], [])
        from ocflogic.ranking.reports.conflict import Conflict  # loads python-sat

        conflict = Conflict(self._steps[-1], formula)
        blame = [Reason(f"it is ruled out by {conflict.named()}", ())] if len(conflict) else []
        return Witness(role, formula, None, math.inf, [], blame)

    def _reasons(self, world: "_Follower") -> list[Reason]:
        start = self._steps[0]
        reasons = [Reason(text, f.variables) for text, f in start.reasons if world.cost(f)]
        if not start.reasons and start.parent is None:
            for term, weight in shifts(start.edits):
                if term is not TRUE and (cost := weight * world.cost(term)):
                    text = f"{abbreviated(cost)} for {term_preview(term)}"
                    reasons.append(Reason(text, term.variables))
        taken = -sum(weight for term, weight in shifts(start.edits) if term is TRUE)
        if reasons and taken > 0:
            reasons.append(Reason(f"less {abbreviated(taken)}, which normalising took off", ()))
        return reasons


class _Follower:
    """The rank of one possible world, on which edits can be replayed."""

    def __init__(self, world: dict[Variable, int], offsets: list[int]) -> None:
        self._world, self._holds, self._offsets = world, Truth(world), iter(offsets)
        self.rank: int | None = None

    def cost(self, term: CostTerm) -> int:
        if isinstance(term, CostTable):
            return int(term.costs[tuple(self._world[variable] for variable in term.variables)])
        return self._holds(term)

    def include(self, worlds: Formula, rank: int) -> bool:
        if self.rank is None and self._holds(worlds):
            self.rank = rank
        return True

    def shift(self, term: CostTerm, amount: int) -> None:
        if self.rank is not None:
            self.rank += amount * self.cost(term)

    shift_level = shift

    def restrict(self, worlds: Formula) -> bool:
        return True

    def scale(self, factor: int) -> None:
        if self.rank is not None:
            self.rank *= factor

    def normalise(self) -> None:
        self.shift(TRUE, -next(self._offsets))
