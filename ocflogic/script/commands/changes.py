"""Statements that make a new ranking of the current one, in one step of its history."""

import os
from collections.abc import Iterator, Sequence

from ocflogic.logic.formula import Formula, conjunction
from ocflogic.ranking import Ranking
from ocflogic.ranking.edits import NoWorldLeft
from ocflogic.script.session import Session
from ocflogic.support.errors import OcfError
from ocflogic.syntax.statement_builder import Demand
from ocflogic.syntax.statements import Statement


def origin(statement: Statement, with_binding: bool = True) -> str:
    """Where a statement stands, for the history. It names no folder, as it may be saved."""
    file = statement.file and os.path.basename(statement.file)
    binding = statement.binding if with_binding else ""
    return ", ".join(filter(None, (file, f"line {statement.line}", statement.label, binding)))


def restrict(session: Session, statements: Sequence[Statement]) -> Ranking:
    """`constrain` or `condition`. All instances go in one step, which takes one search."""
    ranking = session.ranking
    try:
        return _restricted(ranking, statements)
    except NoWorldLeft as error:
        raise _first_to_fail(ranking, statements) if len(statements) > 1 else error from None


def _first_to_fail(ranking: Ranking, statements: Sequence[Statement]) -> OcfError:
    """The error of the first instance that leaves no world, found by halving."""
    while statements:
        half = (len(statements) + 1) // 2
        try:
            ranking, statements = _restricted(ranking, statements[:half]), statements[half:]
        except NoWorldLeft as error:
            if half == 1:
                return statements[0].locate(error)
            statements = statements[:half]
    return NoWorldLeft()


def _restricted(ranking: Ranking, statements: Sequence[Statement]) -> Ranking:
    first, queries = statements[0], [statement.arguments[0] for statement in statements]
    method = Ranking.condition if first.command == "condition" else Ranking.constrain
    if len(statements) == 1:
        ranking = method(ranking, queries[0])
        is_placed = first.file or first.label or first.binding
        return ranking.annotate(origin(first)) if is_placed else ranking
    required = [query if isinstance(query, Formula) else ~query.falsified for query in queries]
    reasons = [(origin(s), ~formula) for s, formula in zip(statements, required, strict=True)]
    ranking = method(ranking, conjunction(required))
    return ranking.annotate(origin(first, with_binding=False), reasons=reasons)


def combine(session: Session, name: str) -> Ranking:
    return session.ranking.combine(session.other(name).ranking)


def crevise(session: Session, statements: Sequence[Statement]) -> Ranking:
    ranking = next(c_revisions(session, statements))
    return ranking.annotate(origin(statements[0], False)) if statements[0].binding else ranking


def c_revisions(session: Session, statements: Sequence[Statement]) -> Iterator[Ranking]:
    """The c-revisions by the conditionals of all instances at once, or by the script's rules."""
    if not statements[0].arguments:
        return session.ranking.c_revisions(session.base)
    demands: dict[object, Demand] = {}
    for demand in (demand for statement in statements for demand in statement.arguments[0]):
        known = demands.setdefault(demand.conditional, demand)
        if (known.plus, known.minus) != (demand.plus, demand.minus):
            raise OcfError("one conditional is given different impacts")
        demands[demand.conditional] = max(known, demand, key=lambda d: d.strength)
    return session.ranking.c_revisions(
        {demand.conditional: demand.strength for demand in demands.values()},
        gamma_plus=[demand.plus for demand in demands.values()],
        gamma_minus=[demand.minus for demand in demands.values()],
    )
