"""Statements that build the script's belief base and ask it."""

from collections.abc import Sequence
from itertools import islice

from ocflogic.logic.conditional import Conditional
from ocflogic.logic.formula import Formula
from ocflogic.ranking.reports.rank_table import DEFAULT_LIMIT
from ocflogic.script.listings import Parts, Vectors
from ocflogic.script.session import Session
from ocflogic.support.errors import OcfError, unknown
from ocflogic.support.report import Report
from ocflogic.syntax.script_base import fact_entry, rule_entry
from ocflogic.syntax.statements import Statement


def rule(session: Session, statements: Sequence[Statement]) -> None:
    session.rules += list(map(rule_entry, statements))


def fact(session: Session, statements: Sequence[Statement]) -> None:
    session.facts += map(fact_entry, statements)


def check(session: Session) -> Report:
    return session.base.check()


def entails(
    session: Session, query: Formula | Conditional, system: str = "z", **mode: str
) -> bool | Report:
    return session.base.entails(query, system, None, **mode)


def explain(
    session: Session, query: Formula | Conditional, system: str = "z", **mode: str
) -> Report:
    return session.base.explain(query, system, None, **mode)


def impacts(session: Session, limit: int = DEFAULT_LIMIT, models: str = "pareto") -> Report:
    if models not in ("pareto", "sum"):
        raise OcfError(unknown("minimal impacts have no models", models, ("pareto", "sum")))
    vectors = session.base.minimal_impacts(least_sum=models == "sum")
    return Vectors(list(islice(vectors, min(limit + 1, 2**62))), limit)


def splittings(session: Session) -> Report:
    return Parts([(list(p.signature), p.rules, p.facts) for p in session.base.splittings()])


def tabulate(
    session: Session, system: str = "all", limit: int = 64, latex: bool = False
) -> Report | str:
    table = session.base.table(system, limit)
    return table.latex() if latex else table


def order(session: Session, picture: str | None = None) -> Report:
    found = session.base.order()
    if picture is not None:
        found.save(session.path(picture))
    return found


def export(session: Session, path: str) -> None:
    session.base.save(session.path(path))
