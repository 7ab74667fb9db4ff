"""c-revision (Kern-Isberner): each conditional adds an impact to the worlds that falsify it."""

from collections.abc import Sequence
from typing import NamedTuple

from ocflogic.deadline import check_deadline
from ocflogic.engines.protocol import Engine
from ocflogic.errors import OcfError
from ocflogic.logic.conditional import Conditional
from ocflogic.logic.formula import TRUE, Formula, conjunction, disjunction
from ocflogic.logic.printing import preview
from ocflogic.ranking.operators import known_least

_NAMED = 5


class _Rule(NamedTuple):
    position: int
    verified: Formula
    falsified: Formula
    tolerating: Formula  # verifies it, and falsifies only rules of lower layers


def c_revise(engine: Engine, conditionals: Sequence[Conditional]) -> None:
    """Believe all the conditionals at once. After an error, the engine may know more worlds."""
    for conditional, impact in zip(conditionals, c_impacts(engine, conditionals), strict=True):
        if impact:
            engine.shift(conditional.falsified, impact)
    if lowest := engine.least(TRUE):
        engine.shift(TRUE, -lowest)


def c_impacts(engine: Engine, conditionals: Sequence[Conditional]) -> list[int]:
    """Small impacts that make all believed. The engine only gains the worlds that this needs."""
    for conditional in conditionals:
        known_least(engine, conditional.verified, conditional.falsified)
    rules = _by_layers(engine, conditionals)
    trial, impacts = engine.copy(), [0] * len(rules)
    _raise_impacts(trial, rules, impacts)
    # A lower impact makes the verifying worlds of other rules cheaper, so it pays to go again.
    for _ in range(3):
        if not _lower_impacts(trial, rules, impacts):
            break
    return impacts


def _by_layers(engine: Engine, conditionals: Sequence[Conditional]) -> list[_Rule]:
    """Order the rules by tolerance among the known worlds, including more where that stalls."""
    ordered: list[_Rule] = []
    left = dict(enumerate(conditionals))
    while left:
        check_deadline()
        unbroken = conjunction(~conditional.falsified for conditional in left.values())
        rules = [_Rule(i, c.verified, c.falsified, c.verified & unbroken) for i, c in left.items()]
        layer = [rule for rule in rules if engine.least(rule.tolerating) is not None]
        if not layer:
            rank = (engine.greatest(TRUE) or 0) + 1
            if not any(engine.include(rule.tolerating, rank) for rule in rules):
                raise _unbelievable(list(left.values()))
        for rule in layer:
            del left[rule.position]
        ordered += layer
    return ordered


def _raise_impacts(trial: Engine, rules: list[_Rule], impacts: list[int]) -> None:
    """Give each rule what it lacks, until none lacks anything.

    Two rules could outbid each other for ever in small steps. So one that fails again is measured
    against a tolerating world, which only the lower layers can make dearer.
    """
    settled = False
    while not settled:
        settled = True
        for rule in rules:
            check_deadline()
            against = trial.least(rule.falsified)
            rank = trial.least(rule.verified) or 0
            if against is not None and against <= rank:
                if impacts[rule.position]:
                    rank = trial.least(rule.tolerating) or 0
                trial.shift(rule.falsified, rank + 1 - against)
                impacts[rule.position] += rank + 1 - against
                settled = False


def _lower_impacts(trial: Engine, rules: list[_Rule], impacts: list[int]) -> bool:
    """Take from each impact what no rule needs. Returns whether any had something to spare."""
    ranks = [trial.least(rule.verified) or 0 for rule in rules]
    falsified_by_rank: dict[int, list[Formula]] = {}
    for rule, rank in zip(rules, ranks, strict=True):
        falsified_by_rank.setdefault(rank, []).append(rule.falsified)
    must_exceed = {rank: disjunction(worlds) for rank, worlds in falsified_by_rank.items()}
    before = impacts.copy()
    for rule, own in zip(rules, ranks, strict=True):
        spare = impacts[rule.position]
        others = ((rank, worlds) for rank, worlds in must_exceed.items() if rank > own)
        for rank, worlds in [(own, TRUE), *others]:
            check_deadline()
            if spare and (against := trial.least(rule.falsified & worlds)) is not None:
                spare = min(spare, against - rank - 1)
        if spare:
            trial.shift(rule.falsified, -spare)
            impacts[rule.position] -= spare
    return impacts != before


def _unbelievable(rules: list[Conditional]) -> OcfError:
    named = [f"({preview(r.consequent, 60)} | {preview(r.antecedent, 60)})" for r in rules[:_NAMED]]
    more = f" and {len(rules) - _NAMED} more" if len(rules) > _NAMED else ""
    return OcfError(
        f"no ranking believes all of {', '.join(named)}{more}: "
        "every possible world that verifies one of them falsifies another"
    )
