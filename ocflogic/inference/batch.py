"""Many queries, under several systems, on many bases."""

import os
import time
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache, partial
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from ocflogic.inference.base import BeliefBase, QuerySource
from ocflogic.inference.formats.queries import WrittenQuery
from ocflogic.inference.reports.consistency import Consistency
from ocflogic.inference.reports.explanation import Explanation
from ocflogic.inference.systems.table import find_systems
from ocflogic.support.activity import working_on
from ocflogic.support.deadline import time_limit
from ocflogic.support.errors import OcfError, Undecided
from ocflogic.support.files import Path, path_text, read_text
from ocflogic.support.optional import require
from ocflogic.support.parallel import fan_out
from ocflogic.syntax.parsing import as_list

if TYPE_CHECKING:
    from pandas import DataFrame

# A base or its file, and a file of queries or a list of them. Files in that list are `os.PathLike`.
BaseAndQueries: TypeAlias = tuple[
    "BeliefBase | Path", "Path | QuerySource | Sequence[QuerySource | Path]"
]


class Answer(NamedTuple):
    """The answer of one system to one query.

    Attributes:
        query: Its text.
        system: The system's name.
        entailed: Whether it follows; `None` if time ran out, or if it is not `defined`.
        explanation: The reason, if it was asked for and time did not run out.
        base: The base's file, or else its name, or else "base" and its position from 1.
        seconds: The time taken. The first answers about a base include work that all share.
        defined: False under "all" for a system that is not defined for the base's strengths.

    Examples:
        >>> from ocflogic import BeliefBase
        >>> base = BeliefBase(["b", "f"], ["(f | b)"], name="birds")
        >>> [[answer]] = infer_many([(base, "(f | b)")], "z")
        >>> answer.base, answer.query, answer.entailed, answer.seconds < 60
        ('birds', '(f | b)', True, True)
    """

    query: str
    system: str
    entailed: bool | None
    explanation: Explanation | None = None
    base: str = ""
    seconds: float = 0.0
    defined: bool = True


class Batch(Iterator[list[Answer] | OcfError]):
    """What `infer_many` returns: for each problem in order, its answers or the error in it.

    Examples:
        >>> [error] = infer_many([("missing.cl", "(f | b)")])
        >>> error.file
        'missing.cl'
    """

    def __init__(
        self, results: Generator[list[Answer] | OcfError, None, None], labels: Sequence[str]
    ) -> None:
        self._results, self._labels, self._given = results, labels, 0

    def __next__(self) -> list[Answer] | OcfError:
        result = next(self._results, None)
        if result is not None:
            self._given += 1
            return result
        if self._given < len(self._labels):
            raise OcfError("these answers were interrupted; call infer_many again for the rest")
        raise StopIteration

    def close(self) -> None:
        """Drop the problems that are left, and stop the workers.

        Examples:
            >>> batch = infer_many([("missing.cl", "(f | b)")])
            >>> batch.close()
            >>> list(batch)
            []
        """
        self._given = len(self._labels)
        self._results.close()

    def to_pandas(self) -> "DataFrame":
        """Work through the problems that are left, and give a row for each answer.

        The columns are the fields of `Answer`, and `error`. A problem with bad input has one row,
        with its `base` and the message.

        Raises:
            OcfError: pandas, from the extra `pandas`, is not installed.

        Examples:
            >>> from ocflogic import BeliefBase
            >>> base = BeliefBase(["b", "f"], ["(f | b)"], name="birds")
            >>> frame = infer_many([(base, "(f | b)")], ["z", "c"]).to_pandas()
            >>> frame[["base", "query", "system", "entailed"]]
                base    query system  entailed
            0  birds  (f | b)      z      True
            1  birds  (f | b)      c      True
        """
        pandas = require("pandas", "pandas")
        rows: list[dict[str, object]] = []
        for result, label in zip(self, self._labels[self._given :], strict=True):
            if isinstance(result, OcfError):
                rows.append({"base": label, "error": str(result)})
            else:
                rows += [answer._asdict() for answer in result]
        frame = pandas.DataFrame(rows, columns=[*dict.fromkeys(["base", *Answer._fields]), "error"])
        return frame.astype({"entailed": "boolean", "defined": "boolean", "seconds": "float"})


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


class _Job(NamedTuple):
    label: str
    base: BeliefBase | _File
    queries: list[QuerySource | _File]


class Questions(NamedTuple):
    """What is asked about each problem; see `infer_many`."""

    systems: Sequence[str]
    mode: str
    models: str
    name: str | None
    declare: Sequence[str]
    timeout: float | None
    explain: bool

    def stream(self, problem: BaseAndQueries) -> tuple[list[WrittenQuery], Iterator[Answer]]:
        """Read all of a problem, so that bad input shows first, and then answer it lazily."""
        job = _job(problem, 1, _File.read)
        base, queries = self._parsed(job)
        return queries, self._answers(job.label, base, queries)

    def solve(self, job: _Job) -> list[Answer] | OcfError:
        """All answers to a problem, or the error in it."""
        try:
            return list(self._answers(job.label, *self._parsed(job)))
        except OcfError as error:
            return error

    def _parsed(self, job: _Job) -> tuple[BeliefBase, list[WrittenQuery]]:
        working_on(f"reading {job.label}")
        base = job.base.base(self.name) if isinstance(job.base, _File) else job.base
        if new := [atom for atom in self.declare if atom not in base.signature]:
            base = base.with_variables(dict.fromkeys(new, bool))
        queries: list[WrittenQuery] = []
        for item in job.queries:
            if isinstance(item, _File):
                queries += base.parse_queries(item.text, item.name)
            else:
                queries += base.parse_queries(item)
        return base, queries

    def _answers(
        self, label: str, base: BeliefBase, queries: Iterable[WrittenQuery]
    ) -> Iterator[Answer]:
        """Each query under each system. One that runs out of time does not hold up the others."""
        mode, models, has_strengths = self.mode, self.models, max(base.strengths, default=1) > 1
        systems = find_systems(self.systems, mode, models)
        for query in queries:
            for system, is_named in systems.items():
                name, entailed, explanation = system.name, None, None
                if has_strengths and not system.takes_strengths and not is_named:
                    yield Answer(query.text, name, None, None, label, defined=False)
                    continue
                working_on(f"{query.text} under {name}")
                start = time.perf_counter()
                with suppress(Undecided), time_limit(self.timeout):
                    entailed = base.entails(query, name, mode=mode, models=models)
                    if self.explain:
                        explanation = base.explain(query, name, mode=mode, models=models)
                seconds = time.perf_counter() - start
                yield Answer(query.text, name, entailed, explanation, label, seconds)


def infer_many(
    problems: Iterable[BaseAndQueries],
    systems: str | Iterable[str] = "all",
    *,
    mode: str = "sceptical",
    models: str = "all",
    name: str | None = None,
    declare: str | Iterable[str] = (),
    timeout: float | None = None,
    explain: bool = False,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: str | None = None,
) -> Batch:
    """Answer the queries about many bases, in parallel.

    Args:
        problems: Pairs of a base or its file, and its queries: a file, one query, or a list.
        systems: One name, several, or "all".
        mode: As for `BeliefBase.entails`.
        models: Likewise.
        name: Which base to take from a file that has several.
        declare: Atoms to add to the bases that lack them.
        timeout: The seconds for each answer. One that runs out is `None`.
        explain: Whether each answer gets its explanation.
        workers: The number of local processes; by default one a core.
        scheduler: The address of a Dask cluster to use instead.
        progress: The label of a bar on standard error.

    Returns:
        An iterator with an entry for each pair: its answers, or the error in its input.

    Examples:
        >>> from ocflogic import BeliefBase
        >>> base = BeliefBase(["b", "f"], ["(f | b)"])
        >>> [answers] = infer_many([(base, ["(f | b)", "(b | f)"])], "w")
        >>> [answer.entailed for answer in answers]
        [True, False]
    """
    if isinstance(problems, BeliefBase | str | os.PathLike):
        raise OcfError("give a list of pairs, as in infer_many([(base, queries)])")
    questions = Questions(as_list(systems), mode, models, name, as_list(declare), timeout, explain)
    find_systems(questions.systems, mode, models)
    read = cache(_File.read)
    jobs = [_job(problem, number, read) for number, problem in enumerate(as_list(problems), 1)]
    results = fan_out(
        questions.solve, jobs, workers=workers, scheduler=scheduler, progress=progress
    )
    return Batch(results, [job.label for job in jobs])


def check_many(
    files: Iterable[Path], name: str | None = None, timeout: float | None = None, **how: Any
) -> Generator[Consistency | OcfError, None, None]:
    """The report on each base, or the error in it. `how` is as for `infer_many`."""
    jobs = list(map(_File.read, files))
    return fan_out(partial(_check, name=name, timeout=timeout), jobs, **how)


def is_inline(word: str) -> bool:
    """Whether a word that could name a file of queries is queries itself."""
    looks_so = word.lstrip().startswith("(") or any(sign in word for sign in ("|", "~>", "->"))
    return looks_so and not os.path.exists(word)


def _job(problem: BaseAndQueries, number: int, read: Callable[[str], _File]) -> _Job:
    if not isinstance(problem, tuple | list) or len(problem) != 2:
        raise OcfError("each problem must be a pair of a base and its queries")
    base, queries = problem
    alone = read(queries) if isinstance(queries, str) and not is_inline(queries) else queries
    listed = [alone] if isinstance(alone, _File | WrittenQuery) else as_list(alone)
    items = [read(path_text(item)) if isinstance(item, os.PathLike) else item for item in listed]
    if isinstance(base, BeliefBase):
        return _Job(base.name or f"base {number}", base, items)
    return _Job(path_text(base), read(path_text(base)), items)


def _check(file: _File, name: str | None, timeout: float | None) -> Consistency | OcfError:
    working_on(f"checking {file.name}")
    try:
        return file.base(name).check(timeout)
    except OcfError as error:
        return error
