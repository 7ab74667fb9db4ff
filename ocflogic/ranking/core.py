"""`Ranking`, the public face of the engines and operators."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

from ocflogic.engines.choice import new_engine, resolve
from ocflogic.engines.protocol import Engine
from ocflogic.errors import OcfError
from ocflogic.files import Path
from ocflogic.integers import natural
from ocflogic.logic.conditional import Conditional
from ocflogic.logic.formula import FALSE, TRUE, Formula, conjunction
from ocflogic.logic.parsing import Source, as_conditional, as_formula, as_query
from ocflogic.logic.signature import Signature, as_signature
from ocflogic.logic.variable import Domain, Value
from ocflogic.ranking import classic, revision
from ocflogic.ranking.history import Edit, Recorder, Step, replay
from ocflogic.ranking.operators import complement_rank
from ocflogic.ranking.sums import WeightedSum, add_terms
from ocflogic.ranking.written import Rows, pairs, table_edits
from ocflogic.text import counted

Rank: TypeAlias = int | float  # an exact integer, or ±math.inf
Variables: TypeAlias = Mapping[str, Domain] | Iterable[str]
Names: TypeAlias = str | Iterable[str]


class Ranking:
    """An immutable ranking function. Start from `uniform`, `empty`, `from_ranks` or `load`.

    Wherever a method takes a formula, text, a parsed formula or a sympy expression will do.
    """

    __slots__ = ("_built", "_choice", "_step")

    def __init__(self, step: Step, engine: str = "auto", built: Engine | None = None) -> None:
        if not isinstance(step, Step):
            raise OcfError("make a ranking with Ranking.uniform, empty, from_ranks or load")
        resolve(engine, step.signature)
        self._step, self._choice, self._built = step, engine, built

    # Making rankings

    @classmethod
    def uniform(cls, signature: Variables, engine: str = "auto") -> "Ranking":
        """Every world has rank 0. `engine` is "auto", "table", "bdd" or "sat"."""
        return _start(None, signature, engine, "start uniform", [Edit("include", TRUE, 0)])

    @classmethod
    def empty(cls, signature: Variables, engine: str = "auto") -> "Ranking":
        """The sceptic, who knows no world yet."""
        return _start(None, signature, engine, "start empty", [])

    @classmethod
    def from_ranks(cls, signature: Variables, ranks: Rows, engine: str = "auto") -> "Ranking":
        """Each world has the least rank whose formula it satisfies; the others are unknown."""
        signature = as_signature(signature)
        edits = table_edits(signature, ranks)
        ranking = _start(None, signature, engine, "start from ranks", edits)
        if ranking._step.edits[-1:] and ranking._step.edits[-1].primitive == "shift":
            raise OcfError("some world must have rank 0")
        return ranking

    @classmethod
    def from_weights(
        cls,
        signature: Variables,
        weights: Rows,
        strict: Iterable[Source] = (),
        engine: str = "auto",
    ) -> "Ranking":
        """Add up the weights of the formulas that each world satisfies, and normalise.

        Worlds that break one of the `strict` formulas are impossible.
        """
        signature = as_signature(signature)
        terms: dict[Formula, int] = {}
        for source, weight in pairs(weights):
            add_terms(terms, [(as_formula(source, signature), natural(weight, "a weight"))])
        possible = conjunction(as_formula(source, signature) for source in _several(strict))
        edits = WeightedSum(possible, TRUE, terms).edits()
        return _start(None, signature, engine, "start from weights", edits)

    # Queries

    @property
    def signature(self) -> Signature:
        """The variables."""
        return self._step.signature

    @property
    def engine(self) -> str:
        """The engine at work: "table", "bdd" or "sat"."""
        return resolve(self._choice, self.signature)

    def rank(self, query: Source) -> Rank:
        """κ(F), the least rank of a known world of F; for a conditional, κ(AB) − κ(A)."""
        parsed = as_query(query, self.signature)
        if isinstance(parsed, Formula):
            return _finite_or_inf(self._ranks.least(parsed))
        rank = self._ranks.least(parsed.verified)
        return math.inf if rank is None else rank - (self._ranks.least(parsed.antecedent) or 0)

    def max_rank(self, formula: Source = TRUE) -> Rank:
        """κ[F], the greatest rank of a known world of F; ∞ if it has none."""
        return _finite_or_inf(self._ranks.greatest(as_formula(formula, self.signature)))

    def degree(self, query: Source) -> Rank:
        """How firmly it is believed: κ(¬F) − κ(F), or κ(A¬B) − κ(AB); 0 if both are ∞."""
        rule = as_conditional(query, self.signature)
        rank = self._ranks.least(rule.verified)
        if rank is not None and rule.antecedent is TRUE:
            against = complement_rank(self._ranks, rule.verified, rank)
        else:
            against = self._ranks.least(rule.falsified)
        if rank is None:
            return 0 if against is None else -math.inf
        return math.inf if against is None else against - rank

    def believes(self, query: Source) -> bool:
        """Whether the degree of belief is positive."""
        return self.degree(query) > 0

    def count(self, formula: Source = TRUE) -> int:
        """The exact number of known worlds of a formula."""
        return self._ranks.count(as_formula(formula, self.signature))

    # Changes

    def revise(
        self, query: Source, strength: int = 1, operator: str = revision.DEFAULT_OPERATOR
    ) -> "Ranking":
        """The ranking after revision by a formula or a conditional."""
        parsed, strength = as_query(query, self.signature), natural(strength, "the strength")
        options: dict[str, int | str] = {} if strength == 1 else {"strength": strength}
        if operator != revision.DEFAULT_OPERATOR:
            options["operator"] = operator
        return self._changed(
            "revise", [parsed], lambda r: revision.revise(r, parsed, strength, operator), options
        )

    @property
    def _ranks(self) -> Engine:
        if self._built is None:
            engine = new_engine(self._choice, self.signature)
            self._built = replay(self._step.all_edits(), engine)
        return self._built

    def _changed(
        self,
        action: str,
        arguments: Sequence[Formula | Conditional],
        change: Callable[[Engine], None],
        options: Mapping[str, int | str] = {},
    ) -> "Ranking":
        recorder = Recorder(self._ranks.copy())
        change(recorder)
        step = Step(self._step, self.signature, action, recorder.edits, arguments, options)
        return Ranking(step, self._choice, recorder.engine)


def _start(
    parent: Step | None, variables: Variables, engine: str, action: str, edits: Iterable[Edit]
) -> Ranking:
    """The normalised ranking that edits build from an empty one."""
    signature = as_signature(variables)
    recorder = Recorder(new_engine(engine, signature))
    classic.normalise(replay(edits, recorder))
    step = Step(parent, signature, action, recorder.edits, restarts=True)
    return Ranking(step, engine, recorder.engine)


def _finite_or_inf(rank: int | None) -> Rank:
    return math.inf if rank is None else rank


def _several(sources: Any) -> list[Source]:
    """A list of formulas, also if one is given alone."""
    listed = isinstance(sources, Iterable) and not isinstance(sources, str | Mapping)
    return list(sources) if listed else [sources]
