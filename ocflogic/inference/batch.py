"""Many queries, under several systems, on many bases."""

import os
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple, TypeAlias

from ocflogic.deadline import time_limit
from ocflogic.errors import OcfError, Undecided
from ocflogic.files import Path
from ocflogic.inference.base import BeliefBase
from ocflogic.inference.reading import WrittenQuery
from ocflogic.inference.reasoner import SYSTEMS, check_system
from ocflogic.inference.reports import Explanation
from ocflogic.logic.parsing import Source
from ocflogic.parallel import fan_out

# A base or its file, and a file of queries or a list of them. Files in that list are `os.PathLike`.
Problem: TypeAlias = tuple["BeliefBase | Path", "Path | Sequence[Source]"]


class Answer(NamedTuple):
    """`entailed` is `None` if time ran out, and so is `explanation` if it ran out on that."""

    query: str
    system: str
    entailed: bool | None
    explanation: Explanation | None = None


def answers(
    base: BeliefBase,
    queries: Iterable[WrittenQuery],
    systems: Sequence[str],
    timeout: float | None = None,
    explain: bool = False,
) -> Iterator[Answer]:
    """Each query under each system. One that runs out of time does not hold up the others."""
    for query in queries:
        for system in systems:
            entailed = explanation = None
            with suppress(Undecided), time_limit(timeout):
                entailed = base.entails(query, system)
                explanation = base.explain(query, system) if explain else None
            yield Answer(query.text, system, entailed, explanation)


def prepared(
    problem: Problem, name: str | None, declare: Sequence[str]
) -> tuple[BeliefBase, list[WrittenQuery]]:
    """Read all of a problem, so that bad input shows before the first answer."""
    source, given = problem
    base = source if isinstance(source, BeliefBase) else BeliefBase.load(source, name)
    if declare:
        base = base.with_variables({atom: bool for atom in declare if atom not in base.signature})
    if isinstance(given, str | os.PathLike):
        return base, base.load_queries(given)
    queries: list[WrittenQuery] = []
    for item in given:
        queries += (base.load_queries if isinstance(item, os.PathLike) else base.parse_queries)(
            item
        )
    return base, queries


def infer_many(
    problems: Iterable[Problem],
    systems: str | Iterable[str] = tuple(SYSTEMS),
    *,
    name: str | None = None,
    declare: Sequence[str] = (),
    timeout: float | None = None,
    explain: bool = False,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: str | None = None,
) -> Generator[list[Answer] | OcfError, None, None]:
    """For each pair of a base and its queries, in order, the answers or the error in its input.

    The pairs run on `workers` local processes, by default one a core, or on the Dask cluster at
    `scheduler`. `progress` labels a bar on standard error. The timeout is for each answer.
    `name` picks a base from each file, and `declare` adds atoms to the bases that lack them.
    """
    chosen = list(map(check_system, [systems] if isinstance(systems, str) else systems))
    return fan_out(
        partial(
            _solve, name=name, declare=declare, systems=chosen, timeout=timeout, explain=explain
        ),
        list(problems),
        workers=workers,
        scheduler=scheduler,
        progress=progress,
    )


def _solve(
    problem: Problem,
    name: str | None,
    declare: Sequence[str],
    systems: list[str],
    timeout: float | None,
    explain: bool,
) -> list[Answer] | OcfError:
    try:
        return list(answers(*prepared(problem, name, declare), systems, timeout, explain))
    except OcfError as error:
        return error
