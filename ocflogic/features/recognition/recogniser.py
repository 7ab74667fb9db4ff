"""`Recogniser`, which turns what is seen into a ranking of labels."""

from collections.abc import Iterable, Mapping
from typing import Any, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ocflogic.features.index import Features, Integers, Observation, as_observation
from ocflogic.features.recognition.evidence import Candidate, Evidence, Example
from ocflogic.features.recognition.frequencies import Frequencies
from ocflogic.features.recognition.neighbours import StoredExamples
from ocflogic.features.similarity import Similarity, saved_similarity, similarity_name
from ocflogic.logic.formula import Formula, assignment
from ocflogic.logic.signature import Signature, as_signature
from ocflogic.logic.variable import Value, Variable
from ocflogic.ranking.core import Ranking, Variables
from ocflogic.ranking.queries.worlds import World, named, world_text
from ocflogic.support.deadline import check_deadline
from ocflogic.support.documents import load_document, save_document
from ocflogic.support.errors import OcfError
from ocflogic.support.files import Path
from ocflogic.support.integers import natural_number
from ocflogic.text import counted, printable, shorten

KIND = "recogniser"
# An example whose label leads all others by more than this teaches too little to be stored.
SAFE_LEAD = 16

# The value of each variable, a formula with one world, or the value of the only variable.
Label: TypeAlias = Mapping[str, Value] | Formula | Value
_Positions: TypeAlias = tuple[int, ...]


class Recogniser:
    """Learns from labelled sets of features, and ranks the labels for a new set.

    A label's rank grows with the distance to its most similar stored examples, and with how rare
    the features are among all its examples. There is no threshold to tune. Unlike a ranking, a
    recogniser changes as it learns.

    Args:
        signature: The variables to be recognised. A label gives each of them a value.
        similarity: `"jaccard"`, `"overlap"`, `"cosine"` or a `Similarity` with values from 0 to 1.

    Raises:
        OcfError: The signature has no variable, or the similarity is unknown.

    Examples:
        >>> from ocflogic.features import Recogniser
        >>> reader = Recogniser({"animal": ["cat", "duck"]})
        >>> reader = reader.fit([({"fur", "tail"}, "cat"), ({"bill", "wings", "tail"}, "duck")])
        >>> reader.ranking({"bill", "tail"}).believes("animal = duck")
        True
    """

    def __init__(self, signature: Variables, similarity: str | Similarity = "jaccard") -> None:
        self._signature = as_signature(signature)
        if not self._signature:
            raise OcfError('a recogniser needs a variable to recognise, as in {"digit": range(10)}')
        self._stored = StoredExamples(similarity)
        self._frequencies = Frequencies()
        self._label_numbers: dict[_Positions, int] = {}
        self._formula_labels: dict[str | Formula, _Positions] = {}

    @property
    def signature(self) -> Signature:
        """The variables that are recognised."""
        return self._signature

    @property
    def similarity(self) -> Similarity:
        """How sets of features are compared."""
        return self._stored.index.similarity

    @property
    def examples(self) -> tuple[Example, ...]:
        """The stored examples, oldest first."""
        labels = self._labels()
        return tuple(self._example(number, labels) for number in range(len(self._stored)))

    @property
    def learned(self) -> int:
        """How many examples were learned from, whether they were stored or not."""
        return sum(tally.examples for tally in self._frequencies.tallies)

    def learn(self, features: Features, label: Label) -> Self:
        """Learn from one example. It is stored unless its label is recognised with a safe lead.

        Args:
            features: What was seen: names or integers.
            label: A mapping with a value for each variable, or a formula with one world. If there
                is only one variable, its value will do.

        Returns:
            This recogniser, changed.

        Raises:
            OcfError: A feature or the label is not valid. Nothing is learned then.
            TooLarge: More than 2,000,000 examples would be stored.

        Examples:
            >>> from ocflogic.features import Recogniser
            >>> reader = Recogniser({"digit": range(10)}).learn({3, 12, 40}, {"digit": 7})
            >>> reader.most_plausible({3, 12})
            [{'digit': 7}]
        """
        self._learn(as_observation(features), self._positions(label), keep=False)
        return self

    def fit(self, examples: Iterable[tuple[Features, Label]], *, keep_all: bool = False) -> Self:
        """Learn from each example in turn, in addition to what was learned before.

        Args:
            examples: Pairs of features and a label, as `learn` takes them.
            keep_all: Store every distinct example. This saves the query that decides about each,
                so it is much faster for tens of thousands of examples.

        Returns:
            This recogniser, changed.

        Raises:
            OcfError: Some example is not valid. None is learned then.
            Undecided: A time limit ran out. The first examples are learned; `learned` counts them.

        Examples:
            >>> from ocflogic.features import Recogniser
            >>> seen, labels = [{"fur"}, {"bill"}, {"fur", "tail"}], [False, True, False]
            >>> len(Recogniser(["swims"]).fit(zip(seen, labels), keep_all=True).examples)
            3
        """
        checked = []
        for number, pair in enumerate(examples if isinstance(examples, Iterable) else [None], 1):
            if not isinstance(pair, tuple | list) or len(pair) != 2:
                raise OcfError('expected a list of pairs such as ({"fur"}, {"animal": "cat"})')
            try:
                checked.append((as_observation(pair[0]), self._positions(pair[1])))
            except OcfError as error:
                raise type(error)(f"example {number}: {error.cause}") from None
        for seen, positions in checked:
            check_deadline()
            self._learn(seen, positions, keep_all)
        return self

    def ranking(self, features: Features, *, rename: Mapping[str, str] | None = None) -> Ranking:
        """The ranking of the labels, given what is seen. Labels never met are unknown worlds.

        Args:
            features: What is seen.
            rename: Other names for variables, so that the rankings of several things that are
                seen can be combined.

        Raises:
            OcfError: A feature is not valid, or `rename` names no variable or merges two.

        Examples:
            >>> from ocflogic.features import Recogniser
            >>> reader = Recogniser(["swims"]).fit([({"bill"}, True), ({"fur"}, False)])
            >>> left = reader.ranking({"bill"}, rename={"swims": "left"})
            >>> print(left.combine(reader.ranking({"fur"}, rename={"swims": "right"})).beliefs())
            left and not right
        """
        signature = self._renamed(rename) if rename else self.signature
        ranks = _as_ranks(self._costs(as_observation(features))).tolist()
        rows = [
            (assignment(zip(signature.variables, positions, strict=True)), rank)
            for positions, rank in zip(self._labels(), ranks, strict=True)
        ]
        return Ranking.from_ranks(signature, rows) if rows else Ranking.empty(signature)

    def most_plausible(self, features: Features) -> list[World]:
        """The labels of rank 0, given what is seen.

        Returns:
            One label, or several that tie exactly. There is none before the first example.

        Examples:
            >>> from ocflogic.features import Recogniser
            >>> reader = Recogniser(["swims"]).fit([({"bill"}, True), ({"fur"}, False)])
            >>> reader.most_plausible({"fur", "tail"})
            [{'swims': False}]
        """
        ranks, labels = _as_ranks(self._costs(as_observation(features))), self._labels()
        best = sorted(labels[number] for number in np.flatnonzero(ranks == 0))
        return [named(self.signature.variables, positions) for positions in best]

    def why(self, features: Features) -> Evidence:
        """The stored examples behind the ranks of the labels, given what is seen.

        Examples:
            >>> from ocflogic.features import Recogniser
            >>> reader = Recogniser(["swims"]).fit([({"bill"}, True), ({"fur"}, False)])
            >>> reader.why({"bill", "tail"})
            given {bill, tail}
            swims has rank 0: distance 50, surprise 1.4 bits
              similarity 0.50 to {bill}
            not swims has rank 52: distance 100, surprise 3.0 bits
              no stored example is similar
        """
        seen, labels = as_observation(features), self._labels()
        nearest = self._stored.nearest(seen, len(labels))
        distances = self._stored.distances(seen, nearest, len(labels))
        surprise = self._frequencies.surprise(seen)
        examples: list[list[tuple[Example, float]]] = [[] for _ in labels]
        for label, _, number, similarity in zip(*(part.tolist() for part in nearest), strict=True):
            if similarity:
                examples[label].append((self._example(number, labels), similarity))
        worlds = [named(self.signature.variables, positions) for positions in labels]
        ranks = _as_ranks(distances + surprise).tolist()
        candidates = map(Candidate, worlds, ranks, distances.tolist(), surprise.tolist(), examples)
        return Evidence(seen, sorted(candidates, key=lambda candidate: candidate.rank))

    def save(self, path: Path) -> None:
        """Write all that was learned as JSON. A failure leaves an old file as it was.

        Raises:
            OcfError: The file may not be written.

        Examples:
            >>> from ocflogic.features import Recogniser
            >>> Recogniser(["swims"]).learn({"bill"}, True).save("reader.json")
        """
        labels: list[dict[str, Any]] = [
            {
                "values": list(named(self.signature.variables, positions).values()),
                "examples": tally.examples,
                "features": {},
            }
            for positions, tally in zip(self._labels(), self._frequencies.tallies, strict=True)
        ]
        for feature, by_label in self._frequencies.by_feature.items():
            for label, count in by_label.items():
                labels[label]["features"][feature] = count
        body = {
            "signature": dict(self.signature),
            "similarity": similarity_name(self.similarity),
            "labels": labels,
            "stored": [self._stored[number] for number in range(len(self._stored))],
        }
        save_document(path, KIND, body)

    @classmethod
    def load(cls, path: Path, *, similarity: Similarity | None = None) -> Self:
        """Read a saved recogniser, which can go on learning.

        Args:
            path: The file.
            similarity: A custom similarity is code, which files never hold, so it is given again.

        Raises:
            OcfError: The file is damaged or of another kind, or its similarity is missing.

        Examples:
            >>> from ocflogic.features import Recogniser
            >>> Recogniser(["swims"]).learn({"bill"}, True).save("reader.json")
            >>> Recogniser.load("reader.json")
            <Recogniser of swims, jaccard: 1 example learned, 1 stored>
        """

        def restore(document: dict[str, Any]) -> Any:
            reader = cls(
                document["signature"], saved_similarity(document["similarity"], similarity)
            )
            for row in document["labels"]:
                label = dict(zip(reader.signature, row["values"], strict=True))
                examples = natural_number(row["examples"], "a count", 1)
                counts = [(f, natural_number(n, "a count", 1)) for f, n in row["features"].items()]
                if not max((n for _, n in counts), default=0) <= examples < 2**53:
                    raise ValueError(examples)
                reader._frequencies.add(reader._number(reader._positions(label)), examples, counts)
            numbers = range(len(reader._label_numbers))
            for features, number in document["stored"]:
                reader._stored.add(as_observation(features), numbers.index(number))
            return reader

        loaded: Self = load_document(path, KIND, restore)
        return loaded

    def __repr__(self) -> str:
        about = f"{shorten(', '.join(self.signature))}, {shorten(similarity_name(self.similarity))}"
        sizes = f"{counted(self.learned, 'example')} learned, {len(self._stored)} stored"
        return printable(f"<Recogniser of {about}: {sizes}>")

    def _learn(self, seen: Observation, positions: _Positions, keep: bool) -> None:
        keep = keep or not self._leads_safely(seen, positions)
        if keep:
            self._stored.check_room()
        label = self._number(positions)
        self._frequencies.add(label, 1, ((feature, 1) for feature in seen))
        if keep:
            self._stored.add(seen, label)

    def _leads_safely(self, seen: Observation, positions: _Positions) -> bool:
        costs = self._costs(seen)
        label = self._label_numbers.get(positions, len(costs))
        if label >= len(costs) or len(costs) == 1:
            return False
        return bool(np.delete(costs, label).min() - costs[label] > SAFE_LEAD)

    def _costs(self, seen: Observation) -> NDArray[np.float64]:
        count = len(self._frequencies.tallies)
        distances = self._stored.distances(seen, self._stored.nearest(seen, count), count)
        return distances + self._frequencies.surprise(seen)

    def _number(self, positions: _Positions) -> int:
        # Ctrl-C may have left a label without a tally. The next new one takes its number.
        if len(self._label_numbers) > len(self._frequencies.tallies):
            self._label_numbers.popitem()
        return self._label_numbers.setdefault(positions, len(self._label_numbers))

    def _labels(self) -> list[_Positions]:
        return list(self._label_numbers)[: len(self._frequencies.tallies)]

    def _example(self, number: int, labels: list[_Positions]) -> Example:
        seen, label = self._stored[number]
        return Example(seen, named(self.signature.variables, labels[label]))

    def _positions(self, label: Label) -> _Positions:
        """The position of each variable's value in a label."""
        variables = self.signature.variables
        if isinstance(label, Mapping):
            values = {self.signature.variable(name): value for name, value in label.items()}
            for missing in (variable for variable in variables if variable not in values):
                raise OcfError(f"the label gives no value to '{shorten(missing.name)}'")
            return tuple(variable.index(values[variable]) for variable in variables)
        if isinstance(label, str | Formula) and label in self._formula_labels:
            return self._formula_labels[label]
        if len(variables) == 1 and not isinstance(label, Formula):
            try:
                return (variables[0].index(label),)
            except OcfError:
                if not isinstance(label, str) or variables[0].name not in label:
                    raise
        if not isinstance(label, str | Formula):
            raise OcfError("with several variables, a label is a mapping with a value for each")
        worlds = [world for world, _ in Ranking.uniform(self.signature).most_plausible(2, label)]
        if len(worlds) != 1:
            allowed = " and ".join(f"({world_text(world)})" for world in worlds) or "none"
            raise OcfError(f"a label must allow exactly one world, but this allows {allowed}")
        self._formula_labels[label] = self._positions(worlds[0])
        return self._formula_labels[label]

    def _renamed(self, rename: Mapping[str, str]) -> Signature:
        if not isinstance(rename, Mapping):
            raise OcfError('rename maps old names to new ones, as in {"digit": "first"}')
        names = {self.signature.variable(old): new for old, new in rename.items()}
        variables = [Variable(names.get(v, v.name), v.domain) for v in self.signature.variables]
        if len({variable.name for variable in variables}) < len(variables):
            raise OcfError("rename would give two variables the same name")
        return Signature(variables)


def _as_ranks(costs: NDArray[np.float64]) -> Integers:
    """Rounded up, so that only the best label has rank 0, apart from rounding errors."""
    ranks: Integers = np.ceil(costs - costs.min(initial=np.inf) - 1e-9).astype(np.int64)
    return ranks
