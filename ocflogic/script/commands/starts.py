"""Statements that replace the ranking, or declare what a later `start` is made of."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from ocflogic.engines.protocol import Rank
from ocflogic.logic.cost_table import Costs
from ocflogic.logic.formula import Formula, as_literal, conjuncts
from ocflogic.logic.variable import Value
from ocflogic.ranking import Ranking
from ocflogic.script import session as sessions
from ocflogic.script.session import Position, Session
from ocflogic.support.errors import OcfError
from ocflogic.syntax.statements import Statement
from ocflogic.text import shorten

if TYPE_CHECKING:
    from ocflogic.ranking.networks.network import Network

Rows = list[tuple[Formula, Rank]]


def start(
    session: Session,
    how: str | Rows = "uniform",
    *,
    weights: Rows | None = None,
    system: str | None = None,
    impacts: list[Rank] | None = None,
) -> None:
    signature, engine, network = session.reader.signature, session.engine, None
    if system is not None:
        ranking = session.base.ranking(system, engine)
    elif impacts is not None:
        ranking = session.base.c_representation(impacts, engine)
    elif weights is not None:
        ranking = Ranking.from_weights(signature, weights, engine=engine)
    elif not isinstance(how, str):
        ranking = Ranking.from_ranks(signature, how, engine)
    elif how == "tables":
        ranking = Ranking.from_tables(signature, _tables(session), engine)
    elif how == "network":
        network = _network(session)
        ranking = network.ranking(engine)
    else:
        ranking = (Ranking.empty if how == "empty" else Ranking.uniform)(signature, engine)
    session.replace(Position(ranking, network))


def load(session: Session, path: str, epsilon: float | None = None) -> None:
    session.replace(sessions.load(session.path(path), session.engine, epsilon))


def recall(session: Session, name: str) -> None:
    session.replace(session.other(name))


def remember(session: Session, name: str) -> None:
    session.remembered[name] = session.position


def table(session: Session, statements: Sequence[Statement]) -> None:
    """Check tables at once, so that a mistake is reported on its own line."""
    from ocflogic.ranking.tables import checked_table, scope  # loads numpy

    tables = []
    for statement in statements:
        (names, costs), parents = statement.arguments, statement.options.get("given", [])
        if parents and len(names) > 1:
            raise OcfError("a table with 'given' is for one variable")
        checked_table(scope(session.reader.signature, [*parents, *names]), costs)
        tables.append(([*parents, *names], costs))
    session.tables += tables


def intervene(session: Session, statements: Sequence[Statement]) -> None:
    values: dict[str, Value] = {}
    for setting in (part for s in statements for part in conjuncts(s.arguments[0])):
        literal = as_literal(setting)
        if literal is None or len(literal[1]) != 1:
            raise OcfError("intervene sets variables to values, as in: intervene wet, sky = dark")
        variable, (position,) = literal
        if values.setdefault(variable.name, variable.values[position]) != variable.values[position]:
            raise OcfError(f"'{shorten(variable.name)}' is set to two values")
    network = current_network(session).intervene(values)
    session.replace(Position(network.ranking(session.engine), network))


def current_network(session: Session) -> "Network":
    """The network whose ranking is the current one."""
    if (network := session.position.network) is None:
        raise OcfError(
            "the current ranking is not that of a network; use this after 'start network' or "
            "after loading a Bayesian network's own file, and before any other change; a saved "
            "ranking does not keep the graph"
        )
    return network


def _tables(session: Session) -> list[tuple[list[str], Costs]]:
    if not session.tables:
        raise OcfError("there is no table yet; declare them first, as in: table rain = [0, 2]")
    return session.tables


def _network(session: Session) -> "Network":
    from ocflogic.ranking.networks.network import Network  # loads numpy

    tables: dict[str, tuple[list[str], Costs]] = {}
    for (*parents, child), costs in _tables(session):
        if child in tables:
            raise OcfError(f"'{shorten(child)}' has two tables, and a network has one for each")
        tables[child] = parents, costs
    return Network(session.reader.signature, tables)
