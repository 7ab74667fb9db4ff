"""Many queries, under several systems, on many bases."""

import os
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache, partial
from typing import Any, NamedTuple, TypeAlias

from ocflogic.inference.base import BeliefBase
from ocflogic.inference.reading import WrittenQuery
from ocflogic.inference.reasoner import SYSTEMS, check_system
from ocflogic.inference.reports import Consistency, Explanation
from ocflogic.support.deadline import time_limit
from ocflogic.support.errors import OcfError, Undecided
from ocflogic.support.files import Path, path_text, read_text
from ocflogic.support.parallel import fan_out
from ocflogic.syntax.parsing import Source, as_list

# A base or its file, and a file of queries or a list of them. Files in that list are `os.PathLike`.
Problem: TypeAlias = tuple["BeliefBase | Path", "Path | Sequence[Source]"]


class Answer(NamedTuple):
    """`entailed` is `None` if time ran out, and so is `explanation` if it ran out on that."""

    query: str
    system: str
    entailed: bool | None
    explanation: Explanation | None = None


class _File(NamedTuple):
    """Files are read before they go to a worker, which may have another folder or machine."""

    name: str
    content: str | OcfError

    @classmethod
    def read(cls, path: Path) -> "_File":
        name = path_text(path)
        try:
            return cls(name, read_text(path))
        except OcfError as error:
            return cls(name, error)

    @property
    def text(self) -> str:
        if isinstance(self.content, OcfError):
            raise self.content
        return self.content

    def base(self, name: str | None) -> BeliefBase:
        return BeliefBase.from_text(self.text, name, self.name)


_Job: TypeAlias = tuple[BeliefBase | _File, list[Source]]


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
    return _parsed(_job(problem, _File.read), name, declare)


def infer_many(
    problems: Iterable[Problem],
    systems: str | Iterable[str] = tuple(SYSTEMS),
    *,
    name: str | None = None,
    declare: str | Iterable[str] = (),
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
    chosen = list(map(check_system, as_list(systems)))
    declare = as_list(declare)
    read = cache(_File.read)
    return fan_out(
        partial(
            _solve, name=name, declare=declare, systems=chosen, timeout=timeout, explain=explain
        ),
        [_job(problem, read) for problem in as_list(problems)],
        workers=workers,
        scheduler=scheduler,
        progress=progress,
    )


def check_many(
    files: Iterable[Path], name: str | None = None, timeout: float | None = None, **how: Any
) -> Generator[Consistency | OcfError, None, None]:
    """The report on each base, or the error in it. `how` is as for `infer_many`."""
    jobs = list(map(_File.read, files))
    return fan_out(partial(_check, name=name, timeout=timeout), jobs, **how)


def _job(problem: Problem, read: Callable[[str], _File]) -> _Job:
    if not isinstance(problem, tuple | list) or len(problem) != 2:
        raise OcfError("each problem must be a pair of a base and its queries")
    base, queries = problem
    alone = read(queries) if isinstance(queries, str) else queries
    listed = [alone] if isinstance(alone, _File | WrittenQuery) else as_list(alone)
    return (
        base if isinstance(base, BeliefBase) else read(path_text(base)),
        [read(path_text(item)) if isinstance(item, os.PathLike) else item for item in listed],
    )


def _parsed(
    job: _Job, name: str | None, declare: Sequence[str]
) -> tuple[BeliefBase, list[WrittenQuery]]:
    source, items = job
    base = source.base(name) if isinstance(source, _File) else source
    if declare:
        base = base.with_variables({atom: bool for atom in declare if atom not in base.signature})
    queries: list[WrittenQuery] = []
    for item in items:
        is_file = isinstance(item, _File)
        queries += base.parse_queries(item.text, item.name) if is_file else base.parse_queries(item)
    return base, queries


def _solve(
    job: _Job,
    name: str | None,
    declare: Sequence[str],
    systems: list[str],
    timeout: float | None,
    explain: bool,
) -> list[Answer] | OcfError:
    try:
        return list(answers(*_parsed(job, name, declare), systems, timeout, explain))
    except OcfError as error:
        return error


def _check(file: _File, name: str | None, timeout: float | None) -> Consistency | OcfError:
    try:
        return file.base(name).check(timeout)
    except OcfError as error:
        return error
