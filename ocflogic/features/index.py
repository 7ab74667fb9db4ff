"""Finding the stored observations that are similar to a new one."""

import copy
from collections.abc import Iterable, Mapping
from functools import lru_cache
from numbers import Real
from typing import Self, SupportsIndex, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ocflogic.features.similarity import BUILT_IN, CountSimilarity, Similarity, as_similarity
from ocflogic.logic.variable import canonical
from ocflogic.support.errors import OcfError
from ocflogic.support.integers import as_integer, within_limit
from ocflogic.text import integer_text, shorten

# Distinct features. Unlike a set's, a tuple's order is the same in every process.
Observation: TypeAlias = tuple[str, ...]
# As users give them: names or integers, or a mapping that says of each whether it is seen.
Features: TypeAlias = Iterable[str | SupportsIndex]
Integers: TypeAlias = NDArray[np.int64]

_INTEGER = np.dtype("<i8")
_VECTOR_HINT = "for a vector, pass the positions that are set, as numpy.flatnonzero gives them"


def as_observation(features: Features) -> Observation:
    """Check a collection of features. An integer is the feature that its digits name."""
    starts_with_text = type(features) is list and features and type(features[0]) is str
    if type(features) not in (set, frozenset) and not starts_with_text:
        features = _listed(features)
    names = {f if type(f) is str and f and f.isascii() else _name(f) for f in features}
    return tuple(sorted(names))


def _listed(features: Features) -> list[str | SupportsIndex]:
    if isinstance(features, Mapping):
        for feature, is_seen in features.items():
            if not isinstance(is_seen, bool | np.bool_):
                raise OcfError(
                    "a mapping says with True or False which features are seen, but "
                    f"{shorten(repr(feature))} has {shorten(repr(is_seen))}; "
                    "pass the set of the features that are seen"
                )
        return [feature for feature, is_seen in features.items() if is_seen]
    is_single = isinstance(features, str | bytes) or getattr(features, "ndim", 1) == 0
    if is_single or not isinstance(features, Iterable):
        raise OcfError(f"an observation is a set of features' names, not {shorten(repr(features))}")
    listed = features.tolist() if isinstance(features, np.ndarray) else list(features)
    if len(listed) > 2 and all(as_integer(feature) in (0, 1) for feature in listed):
        raise OcfError(f"these features are all 0 or 1; {_VECTOR_HINT}")
    return listed


# Small integers come again and again, and their names are then one object each.
_small_name = lru_cache(2**16)(int.__repr__)


def _name(feature: object) -> str:
    if type(feature) is int and 0 <= feature < 2**63:
        return _small_name(feature)
    if isinstance(feature, str) and feature:
        return canonical(str.__str__(feature))
    if (number := as_integer(feature)) is not None:
        return integer_text(within_limit(number))
    hint = f"; {_VECTOR_HINT}" if isinstance(feature, Real | np.bool_) else ""
    raise OcfError(f"a feature must be text or an integer, not {shorten(repr(feature))}{hint}")


def checked_threshold(threshold: object) -> float:
    """Refuse a threshold that every observation, or none, would pass."""
    if not isinstance(threshold, Real) or threshold < 0 or not threshold < 1:
        raise OcfError(
            f"the threshold must be at least 0 and below 1, not {shorten(repr(threshold))}"
        )
    return float(threshold)


class ObservationIndex:
    """Numbered observations, and for each feature the numbers of those that have it."""

    def __init__(self, threshold: float, similarity: str | Similarity) -> None:
        self.threshold = checked_threshold(threshold)
        self.similarity = as_similarity(similarity)
        self.observations: list[Observation] = []
        self._numbers: dict[Observation, int] = {}
        # Packed integers: joining bytes is several times faster than joining arrays.
        self._sizes = bytearray()
        self._postings: dict[str, bytearray] = {}
        self._unshared: set[str] = set()
        self._is_built_in = self.similarity in BUILT_IN.values()
        self._one_feature_is_enough = threshold == 0 and self._is_built_in

    def copy(self) -> Self:
        """An index that grows on its own. The two share each posting list until one adds to it."""
        twin = copy.copy(self)
        twin.observations = self.observations.copy()
        twin._numbers = self._numbers.copy()
        twin._sizes = self._sizes.copy()
        twin._postings = self._postings.copy()
        self._unshared, twin._unshared = set(), set()
        return twin

    def add(self, observation: Observation) -> int:
        """The number of an observation, which is stored if it is new."""
        observation = tuple(sorted(observation))
        number = self._numbers.get(observation)
        return self.append(observation) if number is None else number

    def append(self, observation: Observation) -> int:
        """Store an observation under a new number, even if it is there already."""
        number, width = len(self.observations), _INTEGER.itemsize
        self._sizes[number * width :] = len(observation).to_bytes(width, "little")
        self.observations.append(observation)
        self._numbers[observation] = number
        packed = number.to_bytes(width, "little")
        for feature in observation:
            if feature not in self._unshared:
                self._postings[feature] = bytearray(self._postings.get(feature, b""))
                self._unshared.add(feature)
            self._postings[feature] += packed
        return number

    def has_feature(self, feature: str) -> bool:
        """Whether some stored observation has it."""
        return feature in self._postings

    def similar(self, observation: Observation) -> list[int]:
        """The stored observations that are more similar than the threshold, or equal."""
        if not observation and isinstance(self.similarity, CountSimilarity):
            return [self._numbers[()]] if () in self._numbers else []
        if self._one_feature_is_enough:
            numbers = self._shared_counts(observation).nonzero()[0]
        else:
            numbers, similarities = self.similarities(observation)
            numbers = numbers[similarities > self.threshold]
        found: list[int] = numbers.tolist()
        return found

    def similarities(self, observation: Observation) -> tuple[Integers, NDArray[np.float64]]:
        """The stored observations that may be similar at all, and how similar each is.

        An observation has similarity 1 to itself, whatever a user's function says.
        """
        if not isinstance(self.similarity, CountSimilarity):
            observed = frozenset(observation)
            values = [
                1.0 if stored == observed else self.similarity(stored, observed)
                for stored in map(frozenset, self.observations)
            ]
            return np.arange(len(values)), np.array(values, float)
        shared = self._shared_counts(observation)
        numbers = shared.nonzero()[0]
        if not len(numbers):
            return numbers, np.zeros(0)
        shared, sizes = shared[numbers], np.frombuffer(self._sizes, _INTEGER)[numbers]
        found = np.asarray(self.similarity.formula(shared, sizes, len(observation)), float)
        if not self._is_built_in:
            found = np.where((shared == sizes) & (shared == len(observation)), 1.0, found)
        return numbers, found

    def _shared_counts(self, observation: Observation) -> Integers:
        postings = b"".join(filter(None, map(self._postings.get, observation)))
        return np.bincount(np.frombuffer(postings, _INTEGER))
