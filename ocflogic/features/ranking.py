"""`FeatureRanking`, the public face of feature entailment (Definitions 3 to 5)."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from functools import cache
from itertools import islice
from typing import Any, NamedTuple, Self, TypeAlias

from ocflogic.engines.protocol import Rank, as_rank, degree_between
from ocflogic.features import storage
from ocflogic.features.index import Features, Observation, ObservationIndex
from ocflogic.features.language import FeatureQuery, Language, observation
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
from ocflogic.support.errors import OcfError, unknown
from ocflogic.support.files import Path
from ocflogic.support.integers import natural_number
from ocflogic.support.iterators import GuardedIterator
from ocflogic.support.markup import html_table
from ocflogic.syntax.parsing import Source, as_formula
from ocflogic.syntax.printing import word
from ocflogic.text import abbreviated, counted, printable, shorten

KIND = "feature ranking"
SHOWN_WORLDS = 12

Given: TypeAlias = Features | None
# A set of features is the query that they are seen.
FeatureSource: TypeAlias = Source | Set[str | int]
# The earlier history and the last revision, so that a revision need not copy the history.
Trail: TypeAlias = "tuple[Trail, Revision] | None"


class FeatureWorld(NamedTuple):
    """A stored world.

    Attributes:
        features: The features that were seen, sorted.
        values: The value of each ordinary variable.

    Examples:
        >>> from ocflogic.features import FeatureRanking
        >>> next(FeatureRanking(["swims"]).revise("(swims | bill)").worlds())
        (FeatureWorld(features=('bill',), values={'swims': True}), 0)
    """

    features: Observation
    values: Mapping[str, Value]


class FeatureRanking:
    """An immutable ranking whose worlds are sets of features with values of ordinary variables.

    It starts empty. A stored world satisfies an observation if their similarity is above the
    threshold. Features are not declared: a new one arrives in a conditional's antecedent, in
    `given` or through `observation`. Any other name that is neither a variable nor a known feature
    is an error. Two rankings are equal if they match alike and rank the same worlds alike.

    Args:
        signature: The ordinary variables.
        threshold: The similarity that a match must exceed, at least 0 and below 1.
        similarity: `"jaccard"`, `"overlap"`, `"cosine"` or a `Similarity` of your own.

    Raises:
        OcfError: The threshold is out of range, or the similarity is unknown.
        TooLarge: The ordinary variables have more than 2²⁰ combinations of values.

    Examples:
        >>> from ocflogic.features import FeatureRanking
        >>> k = FeatureRanking({"animal": ["cat", "duck"]}, threshold=0.25)
        >>> k = k.revise("(animal = cat | fur and whiskers and tail)")
        >>> k.believes("animal = cat", given={"fur", "whiskers", "collar"})
        True
    """

    __slots__ = ("_language", "_start", "_store", "_trail")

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
        ranks: Iterable[tuple[Features, Source, int]],
        threshold: float = 0.0,
        similarity: str | Similarity = "jaccard",
    ) -> Self:
        """Store many worlds at once.

        Args:
            signature: The ordinary variables.
            ranks: Triples of features, a formula over the ordinary variables, and a rank. A world
                that is given twice gets the lower rank.
            threshold: The similarity that a match must exceed.
            similarity: How sets of features are compared.

        Raises:
            OcfError: A row is no such triple, or no world has rank 0.

        Examples:
            >>> from ocflogic.features import FeatureRanking
            >>> rows = [({"bill"}, "swims", 0), ({"bill"}, "not swims", 3)]
            >>> FeatureRanking.from_ranks(["swims"], rows).degree("(swims | bill)")
            3
        """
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

    def rank(self, query: FeatureSource, *, given: Given = None) -> Rank:
        """κ(F), the least rank of a stored world of F; for a conditional, κ(AB) − κ(A).

        Args:
            query: A formula, a conditional or a set of features.
            given: An observation. The query is then the consequent of a conditional.

        Returns:
            An integer, or `math.inf` if no stored world satisfies the query.

        Examples:
            >>> from ocflogic.features import FeatureRanking
            >>> k = FeatureRanking(["swims"]).revise("(swims | bill)").revise("(not swims | fur)")
            >>> k.rank("fur"), k.rank("swims", given={"fur"})
            (1, inf)
        """
        seen, formula, is_conditional = self._read(query, given)
        rank = self._store.least(self._language.select(seen, formula))
        if rank is None:
            return math.inf
        return rank - (self._store.least(Selection(seen)) or 0) if is_conditional else rank

    def max_rank(self, formula: FeatureSource = TRUE) -> Rank:
        """κ[F], the greatest rank of a stored world of F; ∞ if it has none.

        Args:
            formula: Features and a formula over the ordinary variables, or a set of features.

        Examples:
            >>> from ocflogic.features import FeatureRanking
            >>> k = FeatureRanking(["swims"]).revise("(swims | bill)").revise("(not swims | fur)")
            >>> k.max_rank(), k.max_rank("swims")
            (1, 0)
        """
        return as_rank(self._store.greatest(self._select(formula)))

    def degree(self, query: FeatureSource, *, given: Given = None) -> Rank:
        """How firmly it is believed: κ(¬F) − κ(F), or κ(A¬B) − κ(AB); 0 if both are ∞.

        Args:
            query: A formula, a conditional or a set of features.
            given: An observation. The query is then the consequent of a conditional.

        Examples:
            >>> from ocflogic.features import FeatureRanking
            >>> k = FeatureRanking(["swims"]).revise("(swims | bill)").revise("(not swims | fur)")
            >>> k.degree("swims"), k.degree("(swims | scales)")
            (1, 0)
        """
        seen, formula, is_conditional = self._read(query, given)
        verified = self._language.select(seen, formula)
        falsified = self._language.select(seen, ~formula) if is_conditional else ~verified
        return degree_between(self._store.least(verified), self._store.least(falsified))

    def believes(self, query: FeatureSource, *, given: Given = None) -> bool:
        """Whether the degree of belief is positive.

        Args:
            query: A formula, a conditional or a set of features.
            given: An observation. The query is then the consequent of a conditional.

        Examples:
            >>> from ocflogic.features import FeatureRanking
            >>> k = FeatureRanking(["swims"]).revise("(swims | bill)").revise("(not swims | fur)")
            >>> k.believes("swims", given={"bill", "wings"})
            True
        """
        return self.degree(query, given=given) > 0

    def count(self, formula: FeatureSource = TRUE) -> int:
        """The number of stored worlds of a formula.

        Args:
            formula: Features and a formula over the ordinary variables, or a set of features.

        Examples:
            >>> from ocflogic.features import FeatureRanking
            >>> k = FeatureRanking(["swims"]).revise("(swims | bill)").revise("(not swims | fur)")
            >>> k.count(), k.count({"fur", "tail"})
            (2, 1)
        """
        return self._store.count(self._select(formula))

    def worlds(self, formula: FeatureSource = TRUE) -> Iterator[tuple[FeatureWorld, int]]:
        """The stored worlds of a formula with their ranks, least rank first.

        Args:
            formula: Features and a formula over the ordinary variables, or a set of features.

        Examples:
            >>> from ocflogic.features import FeatureRanking
            >>> k = FeatureRanking(["swims"]).revise("(swims | bill)").revise("(not swims | fur)")
            >>> [(world.features, rank) for world, rank in k.worlds()]
            [(('bill',), 0), (('fur',), 1)]
        """
        rows, world = self._store.rows_by_rank(self._select(formula)), self._language.world
        listed = ((FeatureWorld(seen, world(value)), rank) for seen, value, rank in rows)
        return GuardedIterator(listed, "worlds")

    def most_plausible(self, given: Features) -> list[Mapping[str, Value]]:
        """The values of the ordinary variables in the least ranked worlds similar to `given`.

        Returns:
            One mapping for each world that ties, and none if nothing stored is similar.

        Examples:
            >>> from ocflogic.features import FeatureRanking
            >>> k = FeatureRanking(["swims"]).revise("(swims | bill)").revise("(not swims | fur)")
            >>> k.most_plausible({"fur", "tail"})
            [{'swims': False}]
        """
        _, values = self._best(self._language.seen(given))
        return list(map(self._language.world, values))

    def rules(self) -> list[Conditional]:
        """For each stored observation, what is most plausible given it, unless everything is.

        The rules whose worlds have the least rank come first.

        Examples:
            >>> from ocflogic.features import FeatureRanking
            >>> k = FeatureRanking(["swims"]).revise("(swims | bill)").revise("(not swims | fur)")
            >>> print(*k.rules())
            (swims | bill) (not swims | fur)
        """
        found = [(*self._best(features), features) for features in self._store.index.observations]
        return [
            Conditional(self._one_of(values), observation(features))
            for _, values, features in sorted(found)
            if len(values) < self.signature.size
        ]

    def revise(
        self,
        query: FeatureSource,
        strength: int = 1,
        operator: str = DEFAULT_OPERATOR,
        *,
        given: Given = None,
    ) -> Self:
        """The ranking after revision by a formula or a conditional.

        Args:
            query: A formula or a conditional.
            strength: How firmly it is to be believed.
            operator: `"haeming-peters"`, `"haeming-peters-2010"` or `"kern-isberner"`.
            given: An observation. The query is then the consequent of a conditional.

        Raises:
            OcfError: The query is a contradiction, or the operator is another one.
            TooLarge: The ranking would store more than 2,000,000 worlds.

        Examples:
            >>> from ocflogic.features import FeatureRanking
            >>> k = FeatureRanking(["swims"]).revise("(swims | bill)").revise("(not swims | fur)")
            >>> k.revise("swims", strength=3, given={"fur"}).degree("(swims | fur)")
            3
        """
        strength = natural_number(strength, "the strength")
        revision = Revision(self._read(query, given), strength, operator)
        revision.check()
        return self._revised([revision])

    def undo(self, steps: int = 1) -> Self:
        """The ranking before the last revisions. It is rebuilt by repeating the earlier ones.

        Raises:
            OcfError: The history has fewer revisions than `steps`.

        Examples:
            >>> from ocflogic.features import FeatureRanking
            >>> k = FeatureRanking(["swims"]).revise("(swims | bill)").revise("(not swims | fur)")
            >>> k.revise("(swims | fur)").undo() == k
            True
        """
        history = self.history
        kept = len(history) - natural_number(steps, "the number of steps")
        if kept < 0:
            raise OcfError(f"the history has only {counted(len(history), 'revision')}")
        return self._with(self._start, self._start, None)._revised(history[:kept])

    def save(self, path: Path) -> None:
        """Write the ranking and its history as JSON, atomically.

        Raises:
            OcfError: The file may not be written. It is left as it was.

        Examples:
            >>> from ocflogic.features import FeatureRanking
            >>> k = FeatureRanking(["swims"]).revise("(swims | bill)").revise("(not swims | fur)")
            >>> k.save("swimmers.json")
        """
        save_document(path, KIND, self._document())

    @classmethod
    def load(cls, path: Path, *, similarity: Similarity | None = None) -> Self:
        """Read a saved ranking. A custom similarity is code, so it is given again.

        Raises:
            OcfError: The file is damaged or of another kind, or its similarity is missing.

        Examples:
            >>> from ocflogic.features import FeatureRanking
            >>> k = FeatureRanking(["swims"]).revise("(swims | bill)").revise("(not swims | fur)")
            >>> k.save("swimmers.json")
            >>> FeatureRanking.load("swimmers.json") == k
            True
        """

        def restore(document: dict[str, Any]) -> Any:
            return cls._restored(document, saved_similarity(document["similarity"], similarity))

        ranking: Self = load_document(path, KIND, restore)
        return ranking

    def with_store(self, store: FeatureStore, history: Iterable[Revision] = ()) -> Self:
        """For learners that change a store in place: the ranking that `store` holds now.

        `history` is what led from this ranking to it. Without one, the store is a new start.

        Examples:
            >>> from ocflogic.features import FeatureRanking
            >>> from ocflogic.features.index import ObservationIndex
            >>> from ocflogic.features.store import FeatureStore, Selection
            >>> store = FeatureStore(2, ObservationIndex(0, "jaccard"))
            >>> _ = store.include(Selection(("bill",), [1]), 0)
            >>> FeatureRanking(["swims"]).with_store(store).believes("(swims | bill)")
            True
        """
        return self._with(self._start, store.copy(), self._trail, history)

    def __eq__(self, other: object) -> bool:
        """Whether the same worlds have the same ranks and are matched alike, by any history."""
        if not isinstance(other, FeatureRanking):
            return NotImplemented
        return (
            (self.signature, self.threshold, self.similarity, len(self._store))
            == (other.signature, other.threshold, other.similarity, len(other._store))
        ) and (self._store is other._store or self._ranks_by_world() == other._ranks_by_world())

    def __hash__(self) -> int:
        return hash((self.signature, self.threshold, len(self._store)))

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

    def _read(self, source: FeatureSource, given: Given = None) -> FeatureQuery:
        return self._language.read(source, given, self._check_met)

    def _check_met(self, feature: str) -> None:
        if self._store.index.has_feature(feature):
            return
        observations = (revision.query.seen or () for revision in self.history)
        if any(feature in seen for seen in observations):
            return
        met = {name for seen in self._store.index.observations for name in seen}
        cause = unknown(
            "no variable or known feature is named", feature, [*self.signature, *sorted(met)]
        )
        raise OcfError(
            f"{cause}. A new feature belongs in a conditional's antecedent, given= or observation()"
        )

    def _ranks_by_world(self) -> dict[tuple[Observation, frozenset[tuple[str, Value]]], int]:
        """The ranks in a form that does not depend on the order of variables or of storing."""
        world = cache(lambda value: frozenset(self._language.world(value).items()))
        return {(features, world(value)): rank for features, value, rank in self._store.rows()}

    def _select(self, source: FeatureSource) -> Selection:
        seen, formula, is_conditional = self._read(source)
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
        return ranking._with(start, store, None, history)
