"""Statements that ask about the current ranking, or write it to a file."""

from collections.abc import Sequence
from itertools import islice
from typing import cast

from ocflogic.logic.conditional import Conditional
from ocflogic.logic.formula import TRUE, Formula
from ocflogic.ranking.reports.rank_table import DEFAULT_LIMIT
from ocflogic.script.commands.changes import c_revisions
from ocflogic.script.commands.starts import current_network
from ocflogic.script.listings import Formulas, Listing, Parents, Vectors
from ocflogic.script.session import Session
from ocflogic.support import file_kinds
from ocflogic.support.errors import OcfError
from ocflogic.support.report import Report
from ocflogic.syntax.statements import Statement

_SUBJECTS = {"believes": "belief", "rank": "rank", "maxrank": "max_rank"}


def worlds(
    session: Session,
    formula: Formula = TRUE,
    limit: int = DEFAULT_LIMIT,
    over: list[str] | None = None,
    relative: bool = False,
) -> Report:
    return Listing(session.asked.most_plausible(limit + 1, formula, over, relative=relative), limit)


def latex(
    session: Session,
    formula: Formula = TRUE,
    limit: int = DEFAULT_LIMIT,
    over: list[str] | None = None,
) -> str:
    return session.asked.table(formula, over, limit).latex()


def marginals(
    session: Session,
    given: Formula = TRUE,
    over: list[str] | None = None,
    latex: bool = False,
    picture: str | None = None,
) -> Report | str:
    found = session.asked.marginals(given, over)
    if picture is not None:
        found.picture().save(session.path(picture))
    return found.latex() if latex else found


def why(session: Session, subject: str, query: Formula | Conditional) -> Report:
    return session.asked.why(query, _SUBJECTS[subject])


def history(session: Session) -> Report:
    return session.ranking.history


def offset(session: Session) -> int:
    return session.asked.offset


def layers(session: Session) -> Report:
    return Formulas(session.asked.layers())


def diff(session: Session, name: str | None = None) -> Report:
    ranking = session.asked
    earlier = session.before_last() if name is None else session.other(name).ranking
    return ranking.difference(earlier.extend(ranking.signature))


def beside(
    session: Session,
    name: str,
    limit: int = DEFAULT_LIMIT,
    over: list[str] | None = None,
    latex: bool = False,
) -> Report | str:
    ranking, other = session.asked, session.other(name).ranking
    ranking, other = ranking.extend(other.signature), other.extend(ranking.signature)
    both = ranking.beside(other, over, limit, ("now", name))
    return both.latex() if latex else both


def crevisions(session: Session, statements: Sequence[Statement]) -> Report:
    limit = statements[0].options.get("limit", DEFAULT_LIMIT)
    rankings = islice(c_revisions(session, statements), min(limit + 1, 2**62))
    impacts = (ranking.history[-1].options["impacts"] for ranking in rankings)
    return Vectors(cast("list[tuple[int, ...]]", list(impacts)), limit)


def network(session: Session, picture: str | None = None) -> Report:
    current = current_network(session)
    if picture is not None:
        current.picture().save(session.path(picture))
    return Parents(current.parents)


def postulates(
    session: Session, operator: str | None = None, strength: int | str = 1, system: str = "z"
) -> Report:
    from ocflogic.postulates import check_inference, check_postulates  # these load z3

    if operator is None:
        return check_inference(system)
    return check_postulates(operator, "all" if isinstance(strength, str) else strength)


def save(session: Session, path: str, legacy: bool = False) -> None:
    kind = file_kinds.kind_of_name(path)
    if kind == file_kinds.DIMACS:
        session.asked.to_dimacs(session.path(path), legacy=legacy)
    elif kind == file_kinds.NETWORK:
        raise OcfError("Bayesian networks cannot be written; save the ranking as .json or .wcnf")
    elif legacy:
        raise OcfError("'legacy' chooses the older form of a .wcnf file, and this is none")
    else:
        session.ranking.save(session.path(path))


def picture(session: Session, path: str, limit: int = 16, over: list[str] | None = None) -> None:
    session.asked.picture(None, over, limit).save(session.path(path))
