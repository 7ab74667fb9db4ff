"""Finding the stored observations that are similar to a new one."""

import copy
from collections.abc import Iterable
from numbers import Real
from typing import Self, TypeAlias

import numpy as np

from ocflogic.features.similarity import BUILT_IN, CountSimilarity, Similarity, as_similarity
from ocflogic.logic.variable import canonical
from ocflogic.support.errors import OcfError
from ocflogic.text import shorten

# Distinct features. Unlike a set's, a tuple's order is the same in every process.
Observation: TypeAlias = tuple[str, ...]

_INTEGER = np.dtype("<i8")


def as_observation(features: Iterable[str]) -> Observation:
    """Check a collection of features' names."""
    if isinstance(features, str | bytes) or not isinstance(features, Iterable):
        raise OcfError(f"an observation is a set of features' names, not {shorten(repr(features))}")
    names = set()
    for feature in features:
        if not isinstance(feature, str) or not feature:
            raise OcfError(f"a feature's name must be text, not {shorten(repr(feature))}")
        plain = type(feature) is str and feature.isascii()
        names.add(feature if plain else canonical(str.__str__(feature)))
    return tuple(sorted(names))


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
        self._one_feature_is_enough = threshold == 0 and self.similarity in BUILT_IN.values()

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
        number = self._numbers.setdefault(observation, len(self.observations))
        if number == len(self.observations):
            self.observations.append(observation)
            self._sizes += len(observation).to_bytes(_INTEGER.itemsize, "little")
            packed = number.to_bytes(_INTEGER.itemsize, "little")
            for feature in observation:
                if feature not in self._unshared:
                    self._postings[feature] = bytearray(self._postings.get(feature, b""))
                    self._unshared.add(feature)
                self._postings[feature] += packed
        return number

    def similar(self, observation: Observation) -> list[int]:
        """The stored observations that are more similar than the threshold, or equal."""
        if not isinstance(self.similarity, CountSimilarity):
            return self._compare_with_each(frozenset(observation))
        postings = b"".join(filter(None, map(self._postings.get, observation)))
        if not postings:
            return [self._numbers[()]] if not observation and () in self._numbers else []
        shared = np.bincount(np.frombuffer(postings, _INTEGER))
        numbers = shared.nonzero()[0]
        if not self._one_feature_is_enough:
            shared, sizes = shared[numbers], np.frombuffer(self._sizes, _INTEGER)[numbers]
            alike = self.similarity.formula(shared, sizes, len(observation)) > self.threshold
            if self.similarity not in BUILT_IN.values():
                alike |= (shared == sizes) & (shared == len(observation))
            numbers = numbers[alike]
        found: list[int] = numbers.tolist()
        return found

    def _compare_with_each(self, observed: frozenset[str]) -> list[int]:
        return [
            number
            for number, stored in enumerate(map(frozenset, self.observations))
            if stored == observed or self.similarity(stored, observed) > self.threshold
        ]
