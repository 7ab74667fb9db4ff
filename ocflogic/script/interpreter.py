"""Running the statements of a script."""

import os
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from ocflogic.logic.conditional import Conditional
from ocflogic.logic.formula import TRUE, Formula
from ocflogic.ranking import Ranking
from ocflogic.ranking.reports.rank_table import DEFAULT_LIMIT
from ocflogic.script.replies import Listing, Reply
from ocflogic.support.deadline import time_limit
from ocflogic.support.errors import OcfError, Undecided, unknown
from ocflogic.syntax.statements import File, ScriptReader, Statement

if TYPE_CHECKING:
    from ocflogic.inference import BeliefBase

# Statements that are one method of `Ranking` with the same arguments.
_CHANGES = {
    "revise": "revise",
    "contract": "contract",
    "condition": "condition",
    "constrain": "constrain",
    "marginalise": "marginalise",
    "marginalize": "marginalise",
}
_QUERIES = {
    "rank": "rank",
    "maxrank": "max_rank",
    "degree": "degree",
    "believes": "believes",
    "count": "count",
    "beliefs": "beliefs",
    "plausible": "plausible_values",
    "independent": "independent",
    "show": "table",
}
_SUBJECTS = {"believes": "belief", "rank": "rank", "maxrank": "max_rank"}
_OTHER_QUERIES = {
    "worlds",
    "latex",
    "why",
    "history",
    "diff",
    "postulates",
    "check",
    "entails",
    "explain",
}


class Interpreter:
    """Holds the current ranking. A statement that fails leaves everything as it was."""

    def __init__(
        self, engine: str = "auto", timeout: float | None = None, folder: str = ""
    ) -> None:
        with time_limit(timeout):  # refuses a bad one before a statement gets the blame
            self.reader, self.folder = ScriptReader(), folder
        self._engine, self._timeout = engine, timeout
        self._before_start: list[Ranking] = []
        self._current: Ranking | None = None
        self._remembered: dict[str, Ranking] = {}
        self._rules: list[Formula | Conditional] = []
        self._facts: list[Formula] = []
        self._base: BeliefBase | None = None

    def run(self, source: str, file: str | None = None) -> Iterator[Reply]:
        """Run each statement as the answers are asked for."""
        for statement in self.reader.statements(source, file):
            is_query = statement.command in _QUERIES or statement.command in _OTHER_QUERIES
            try:
                with time_limit(self._timeout):
                    value = self._execute(statement)
            except OcfError as error:
                if not (is_query and isinstance(error, Undecided)):
                    raise statement.locate(error) from None
                value = error
            if is_query:
                yield Reply(statement, value)

    def _execute(self, statement: Statement) -> Any:
        command, arguments, options = statement[:3]
        if command in _QUERIES:
            return getattr(self._ranking, _QUERIES[command])(*arguments, **options)
        if command in _CHANGES:
            self._ranking = getattr(self._ranking, _CHANGES[command])(*arguments, **options)
            return None
        return getattr(self, f"_{command}")(*arguments, **options)

    @property
    def _ranking(self) -> Ranking:
        signature = self.reader.signature
        if self._current is None:
            self._current = Ranking.uniform(signature, self._engine)
        elif self._current.signature is not signature:
            self._ranking = self._current.extend(signature)
        return self._current

    @_ranking.setter
    def _ranking(self, ranking: Ranking) -> None:
        self._current, self.reader.signature = ranking, ranking.signature

    @property
    def _belief_base(self) -> "BeliefBase":
        from ocflogic.inference import BeliefBase

        if self._base is None or self._base.signature is not self.reader.signature:
            self._base = BeliefBase(self.reader.signature, self._rules, self._facts)
        return self._base

    def _path(self, path: str) -> str:
        return os.path.join(self.folder, path)

    def _other(self, name: str) -> Ranking:
        if isinstance(name, File):
            engine = None if self._engine == "auto" else self._engine
            return Ranking.load(self._path(name), engine)
        if name not in self._remembered:
            raise OcfError(unknown("no ranking was remembered as", name, self._remembered))
        return self._remembered[name]

    def _var(self, *declared: Any) -> None:
        """The reader has done all there is to do."""

    _let = _var

    def _start(self, how: Any = None, system: str | None = None, weights: Any = None) -> None:
        signature, replaced = self.reader.signature, self._current
        if system is not None:
            self._ranking = self._belief_base.ranking(system, engine=self._engine)
        elif weights is not None:
            self._ranking = Ranking.from_weights(signature, weights, engine=self._engine)
        elif isinstance(how, str):
            self._ranking = getattr(Ranking, how)(signature, self._engine)
        else:
            self._ranking = Ranking.from_ranks(signature, how, self._engine)
        self._before_start += [] if replaced is None else [replaced]

    def _undo(self, steps: int = 1) -> None:
        if steps == 1 and self._before_start and len(self._ranking.history) == 1:
            self._ranking = self._before_start.pop()
        else:
            self._ranking = self._ranking.undo(steps)

    def _recall(self, name: str) -> None:
        self._ranking = self._other(name)

    _load = _recall

    def _remember(self, name: str) -> None:
        self._remembered[name] = self._ranking

    def _combine(self, name: str) -> None:
        self._ranking = self._ranking.combine(self._other(name))

    def _crevise(self, *conditionals: Conditional) -> None:
        self._ranking = self._ranking.c_revise(conditionals)

    def _save(self, path: str) -> None:
        self._ranking.save(self._path(path))

    def _picture(self, path: str, **options: Any) -> None:
        self._ranking.picture(**options).save(self._path(path))

    def _worlds(self, formula: Formula = TRUE, limit: int = DEFAULT_LIMIT, over: Any = None) -> Any:
        return Listing(self._ranking.most_plausible(limit + 1, formula, over), limit)

    def _latex(self, formula: Formula = TRUE, **options: Any) -> str:
        return self._ranking.table(formula, **options).latex()

    def _why(self, subject: str, query: Formula | Conditional) -> Any:
        return self._ranking.why(query, _SUBJECTS[subject])

    def _history(self) -> Any:
        return self._ranking.history

    def _diff(self, name: str | None = None) -> Any:
        earlier = None if name is None else self._other(name).extend(self.reader.signature)
        return self._ranking.difference(earlier)

    def _postulates(self, operator: str, strength: int = 1) -> Any:
        from ocflogic.postulates.check import check_postulates

        return check_postulates(operator, strength)

    def _rule(self, rule: Formula | Conditional) -> None:
        self._rules.append(rule)
        self._base = None

    def _fact(self, fact: Formula) -> None:
        self._facts.append(fact)
        self._base = None

    def _check(self) -> Any:
        return self._belief_base.check()

    def _entails(self, query: Formula | Conditional, **options: Any) -> bool:
        return self._belief_base.entails(query, **options)

    def _explain(self, query: Formula | Conditional, **options: Any) -> Any:
        return self._belief_base.explain(query, **options)
