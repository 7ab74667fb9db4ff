"""How far an observation is from the stored examples of each label.

One example is a poor stand-in for its label: it lacks some features by chance and has others by
chance. The average of a few neighbours is a better one, so a label's distance is measured to a
*blend* of its nearest examples. This is the local mean classifier. As vectors of 0 and 1, k
examples blend into their mean m, and an observation x is compared with it by the usual formula on
three inner products: x·m for the number of shared features, m·m and x·x for the two sizes. The
best of the blends of the nearest 1, 2, ... 5 examples counts, so an exact match has distance 0.

That is sound for the Jaccard index and the cosine, which are defined by inner products. Under any
other similarity the nearest example counts alone.
"""

from array import array
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ocflogic.features.index import Integers, Observation, ObservationIndex
from ocflogic.features.similarity import Similarity, cosine, jaccard
from ocflogic.support.errors import OcfError, TooLarge

NEIGHBOURS = 5
FARTHEST = 100
# A label, a distance and an example's number are packed into one integer, with so many bits each.
_BITS = 21
MOST_EXAMPLES = 2_000_000
_MASK = 2**_BITS - 1


class Nearest(NamedTuple):
    """The nearest examples of each label, as parallel arrays. Place 0 is a label's nearest."""

    labels: Integers
    places: Integers
    numbers: Integers
    similarities: NDArray[np.float64]


class StoredExamples:
    """Observations with the numbers of their labels."""

    def __init__(self, similarity: str | Similarity) -> None:
        self.index = ObservationIndex(0, similarity)
        self._labels = array("q")
        self._stored: set[tuple[Observation, int]] = set()
        self._feature_numbers: dict[str, int] = {}
        self._packed_features: list[bytes] = []

    def __len__(self) -> int:
        return len(self.index.observations)

    def __getitem__(self, number: int) -> tuple[Observation, int]:
        return self.index.observations[number], self._labels[number]

    def check_room(self) -> None:
        """Refuse to store more than the limit."""
        if len(self) >= MOST_EXAMPLES:
            raise TooLarge(f"a recogniser stores at most {MOST_EXAMPLES:,} examples")

    def add(self, seen: Observation, label: int) -> None:
        """Store an example, unless it is there already."""
        if (seen, label) in self._stored:
            return
        self.check_room()
        known = self._feature_numbers
        packed = array("q", [known.setdefault(feature, len(known)) for feature in seen]).tobytes()
        # The example exists once the index has it. Slices overwrite what Ctrl-C left before that.
        self._labels[len(self) :] = array("q", [label])
        self._packed_features[len(self) :] = [packed]
        self.index.append(seen)
        self._stored.add((seen, label))

    def nearest(self, seen: Observation, label_count: int) -> Nearest:
        """The five most similar examples of each label, among those that are similar at all."""
        numbers, similarities = self.index.similarities(seen)
        if not (similarities.min(initial=0) >= 0 and similarities.max(initial=0) <= 1 + 1e-9):
            raise OcfError("a recogniser needs a similarity whose values lie between 0 and 1")
        labels = np.frombuffer(self._labels, np.int64)[numbers]
        distances = ((1 - similarities) * _MASK).astype(np.int64)
        # One sort of packed integers orders by label, then by distance, then by age.
        keys = (labels << _BITS | distances) << _BITS | np.arange(len(numbers))
        keys.sort()
        bounds = keys.searchsorted(np.arange(label_count + 1) << 2 * _BITS)
        positions = bounds[:-1, None] + np.arange(NEIGHBOURS)
        found, places = (positions < bounds[1:, None]).nonzero()
        chosen = keys[positions[found, places]] & _MASK
        return Nearest(found, places, numbers[chosen], similarities[chosen])

    def distances(
        self, seen: Observation, nearest: Nearest, label_count: int
    ) -> NDArray[np.float64]:
        """For each label, 100 · (1 − the similarity of its best blend)."""
        similarity, similarities = self.index.similarity, nearest.similarities
        for by_inner_products in (jaccard, cosine):
            if similarity == by_inner_products and len(similarities):
                shared, sizes = self._blends(seen, nearest)
                similarities = np.asarray(by_inner_products.formula(shared, sizes, len(seen)))
        best = np.zeros(label_count)
        np.maximum.at(best, nearest.labels, similarities)
        return FARTHEST * (1 - best)

    def _blends(
        self, seen: Observation, nearest: Nearest
    ) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """x·m and m·m for each neighbour, where m blends it with the nearer ones of its label."""
        known, count = self._feature_numbers, len(nearest.numbers)
        packed = [self._packed_features[number] for number in nearest.numbers.tolist()]
        features = np.frombuffer(b"".join(packed), np.int64)
        owners = np.arange(count).repeat([len(each) // features.itemsize for each in packed])
        is_seen = np.zeros(len(known), bool)
        is_seen[[known[feature] for feature in seen if feature in known]] = True
        shared = np.bincount(owners, is_seen[features], count)
        # A feature that j nearer neighbours have too adds (j + 1)² − j² to the squared length of
        # their sum. Sorting puts the uses of a feature within a label side by side, nearest first.
        keys = nearest.labels[owners] * len(known) + features
        order = keys.argsort(kind="stable")
        keys, steps = keys[order], np.arange(len(keys))
        starts = np.where(keys != np.roll(keys, 1), steps, 0)
        squares = np.bincount(owners[order], 2 * (steps - np.maximum.accumulate(starts)) + 1, count)
        first, blended = np.arange(count) - nearest.places, nearest.places + 1

        def summed_within_labels(parts: NDArray[np.number]) -> NDArray[np.float64]:
            sums = parts.cumsum(dtype=np.float64)
            return np.asarray(sums - (sums - parts)[first], np.float64)

        return summed_within_labels(shared) / blended, summed_within_labels(squares) / blended**2
