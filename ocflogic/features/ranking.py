"""`FeatureRanking`, the public face of feature entailment (Definitions 3 to 5)."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any, NamedTuple, Self, TypeAlias

from ocflogic.engines.protocol import Rank, as_rank, degree_between
from ocflogic.features import storage
from ocflogic.features.index import Observation, ObservationIndex
from ocflogic.features.language import Language, observation
from ocflogic.features.revision import Revision
from ocflogic.features.similarity import Similarity, saved_similarity, similarity_name
from ocflogic.features.store import FeatureStore, Selection
from ocflogic.logic.conditional import Conditional
from ocflogic.logic.formula import TRUE, Formula, assignment, atom, disjunction
from ocflogic.logic.signature import Signature, as_signature
from ocflogic.logic.variable import Value
from ocflogic.ranking.core import Variables
from ocflogic.ranking.operators.table import DEFAULT_OPERATOR
from ocflogic.support.documents import load_document, save_document
from ocflogic.support.errors import OcfError
from ocflogic.support.files import Path
from ocflogic.support.integers import natural_number
from ocflogic.support.markup import html_table
from ocflogic.syntax.parsing import Source, as_formula
from ocflogic.syntax.printing import word
from ocflogic.text import abbreviated, counted, printable, shorten

KIND = "feature ranking"
SHOWN_WORLDS = 12

Given: TypeAlias = Iterable[str] | None
# The earlier history and the last revision, so that a revision need not copy the history.
Trail: TypeAlias = "tuple[Trail, Revision] | None"


class FeatureWorld(NamedTuple):
    """A stored world."""

    features: Observation
    values: Mapping[str, Value]


class FeatureRanking:
    """An immutable ranking whose worlds are sets of features with values of ordinary variables.

    It starts empty. A stored world satisfies an observation if their similarity is above the
    threshold. In text, any undeclared name is a feature: `(animal = cat | fur and whiskers)`.
    Where a method takes `given`, its query is the consequent and `given` the observation.
    """

    def __init__(
        self,
        signature: Variables = (),
        threshold: float = 0.0,
        similarity: str | Similarity = "jaccard",
    ) -> None:
        self._language = Language(as_signature(signature))
        self._start = FeatureStore(self.signature.size, ObservationIndex(threshold, similarity))
        self._store = self._start
        self._trail: Trail = None

    @classmethod
    def from_ranks(
        cls,
        signature: Variables,
        ranks: Iterable[tuple[Iterable[str], Source, int]],
        threshold: float = 0.0,
        similarity: str | Similarity = "jaccard",
    ) -> Self:
        """Store triples of features, a formula over the ordinary variables, and a rank."""
        ranking = cls(signature, threshold, similarity)
        language, store = ranking._language, ranking._store
        values: dict[Any, Selection] = {}
        for row in ranks if isinstance(ranks, Iterable) else [ranks]:
            if not isinstance(row, tuple | list) or len(row) != 3:
                raise OcfError('expected triples such as ({"fur", "tail"}, "animal = cat", 0)')
            features, source, rank = row
            key = source if isinstance(source, str) else as_formula(source, ranking.signature)
            if key not in values:
                values[key] = language.select(None, as_formula(key, ranking.signature))
            worlds = Selection(language.seen(features), values[key].values)
            store.include(worlds, natural_number(rank, "a rank"))
        if store.least(store.everything):
            raise OcfError("some world must have rank 0")
        return ranking

    @property
    def signature(self) -> Signature:
        """The ordinary variables."""
        return self._language.signature

    @property
    def threshold(self) -> float:
        """The similarity that a match must exceed."""
        return self._store.index.threshold

    @property
    def similarity(self) -> Similarity:
        """How sets of features are compared."""
        return self._store.index.similarity

    @property
    def history(self) -> tuple[Revision, ...]:
        """The revisions so far, oldest first."""
        revisions, trail = [], self._trail
        while trail:
            trail, revision = trail
            revisions.append(revision)
        return tuple(reversed(revisions))

    def rank(self, query: Source, *, given: Given = None) -> Rank:
        """κ(F), the least rank of a stored world of F; for a conditional, κ(AB) − κ(A)."""
        seen, formula, is_conditional = self._language.read(query, given)
        rank = self._store.least(self._language.select(seen, formula))
        if rank is None:
            return math.inf
        return rank - (self._store.least(Selection(seen)) or 0) if is_conditional else rank

    def max_rank(self, formula: Source = TRUE) -> Rank:
        """κ[F], the greatest rank of a stored world of F; ∞ if it has none."""
        return as_rank(self._store.greatest(self._select(formula)))

    def degree(self, query: Source, *, given: Given = None) -> Rank:
        """How firmly it is believed: κ(¬F) − κ(F), or κ(A¬B) − κ(AB); 0 if both are ∞."""
        seen, formula, is_conditional = self._language.read(query, given)
        verified = self._language.select(seen, formula)
        falsified = self._language.select(seen, ~formula) if is_conditional else ~verified
        return degree_between(self._store.least(verified), self._store.least(falsified))

    def believes(self, query: Source, *, given: Given = None) -> bool:
        """Whether the degree of belief is positive."""
        return self.degree(query, given=given) > 0

    def count(self, formula: Source = TRUE) -> int:
        """The number of stored worlds of a formula."""
        return self._store.count(self._select(formula))

    def worlds(self, formula: Source = TRUE) -> Iterator[tuple[FeatureWorld, int]]:
        """The stored worlds of a formula with their ranks, least rank first."""
        return (
            (FeatureWorld(features, self._language.world(value)), rank)
            for features, value, rank in self._store.listed(self._select(formula), by_rank=True)
        )

    def most_plausible(self, given: Iterable[str]) -> list[Mapping[str, Value]]:
        """The values of the ordinary variables in the least ranked worlds similar to `given`."""
        _, values = self._best(self._language.seen(given))
        return list(map(self._language.world, values))

    def rules(self) -> list[Conditional]:
        """For each stored observation, what is most plausible given it, unless everything is.

        The rules whose worlds have the least rank come first.
        """
        found = [(*self._best(features), features) for features in self._store.index.observations]
        return [
            Conditional(self._one_of(values), observation(features))
            for _, values, features in sorted(found)
            if len(values) < self.signature.size
        ]

    def revise(
        self,
        query: Source,
        strength: int = 1,
        operator: str = DEFAULT_OPERATOR,
        *,
        given: Given = None,
    ) -> Self:
        """The ranking after revision by a formula or a conditional."""
        strength = natural_number(strength, "the strength")
        revision = Revision(self._language.read(query, given), strength, operator)
        revision.check()
        return self._revised([revision])

    def undo(self, steps: int = 1) -> Self:
        """The ranking before the last revisions. It is rebuilt by repeating the earlier ones."""
        history = self.history
        kept = len(history) - natural_number(steps, "the number of steps")
        if kept < 0:
            raise OcfError(f"the history has only {counted(len(history), 'revision')}")
        return self._with(self._start, self._start, None)._revised(history[:kept])

    def save(self, path: Path) -> None:
        """Write the ranking and its history as JSON, atomically."""
        save_document(path, KIND, self._document())

    @classmethod
    def load(cls, path: Path, *, similarity: Similarity | None = None) -> Self:
        """Read a saved ranking. A custom similarity is code, so it is given again."""

        def restore(document: dict[str, Any]) -> Any:
            return cls._restored(document, saved_similarity(document["similarity"], similarity))

        ranking: Self = load_document(path, KIND, restore)
        return ranking

    def with_store(self, store: FeatureStore, history: Iterable[Revision] = ()) -> Self:
        """For learners that change a store in place: the ranking that owns `store`.

        `history` is what led from this ranking to it. Without one, the store is a new start.
        """
        return self._with(self._start, store, self._trail, history)

    def __reduce__(self) -> tuple[Any, ...]:
        return self._restored, (self._document(), self.similarity)

    def __repr__(self) -> str:
        similarity = shorten(printable(similarity_name(self.similarity)))
        worlds = counted(len(self._store), "world")
        return f"<FeatureRanking of {worlds}, {similarity} > {self.threshold:g}>"

    def __str__(self) -> str:
        rows, note = self._shown()
        width = max((len(rank) for rank, *_ in rows), default=0)
        lines = [f"{rank:>{width}}  {{{seen}}}  {values}".rstrip() for rank, seen, values in rows]
        return "\n".join(map(printable, filter(None, [repr(self)[1:-1], *lines, note])))

    def _repr_html_(self) -> str:
        return html_table(repr(self)[1:-1], ["rank", "features", "values"], *self._shown())

    def _shown(self) -> tuple[list[tuple[str, str, str]], str]:
        rows = [
            (
                abbreviated(rank),
                shorten(", ".join(map(word, world.features[:40])), 60),
                shorten(", ".join(f"{word(n)} = {word(v)}" for n, v in world.values.items())),
            )
            for world, rank in islice(self.worlds(), SHOWN_WORLDS)
        ]
        hidden = len(self._store) - len(rows)
        return rows, f"... and {counted(hidden, 'more world')}" if hidden else ""

    def _select(self, source: Source) -> Selection:
        seen, formula, is_conditional = self._language.read(source)
        if is_conditional:
            raise OcfError("this takes a formula, not a conditional")
        return self._language.select(seen, formula)

    def _best(self, seen: Observation) -> tuple[int, list[int]]:
        ranks = self._store.least_by_value(seen)
        least = min(ranks.values(), default=0)
        return least, sorted(value for value, rank in ranks.items() if rank == least)

    def _one_of(self, values: list[int]) -> Formula:
        if len(self.signature) == 1:
            return atom(self.signature.variables[0], values)
        return disjunction(assignment(self._language.positions(value)) for value in values)

    def _revised(self, revisions: Sequence[Revision]) -> Self:
        store = self._store.copy()
        for revision in revisions:
            revision.apply(store, self._language)
        return self._with(self._start, store, self._trail, revisions)

    def _with(
        self, start: FeatureStore, store: FeatureStore, trail: Trail, later: Iterable[Revision] = ()
    ) -> Self:
        for revision in later:
            trail = (trail, revision)
        ranking = object.__new__(type(self))
        ranking._language, ranking._trail = self._language, trail
        ranking._start, ranking._store = start if trail else store, store
        return ranking

    def _document(self) -> dict[str, Any]:
        return {
            "signature": dict(self.signature),
            "threshold": self.threshold,
            "similarity": similarity_name(self.similarity),
            "worlds": storage.world_rows(self._store, self._language),
            "start": storage.world_rows(self._start, self._language) if self._trail else None,
            "history": [storage.revision_row(revision) for revision in self.history],
        }

    @classmethod
    def _restored(cls, document: dict[str, Any], similarity: Similarity) -> Self:
        ranking = cls(document["signature"], document["threshold"], similarity)
        language, start, store = ranking._language, ranking._start, ranking._start.copy()
        history = [storage.restore_revision(row, language) for row in document["history"]]
        storage.restore_worlds(document["start"] if history else (), start, language)
        storage.restore_worlds(document["worlds"], store, language)
        return ranking.with_store(store, history)
