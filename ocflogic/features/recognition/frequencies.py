"""How surprising an observation is for each label, by the counts of all examples ever met.

This is naive Bayes over the features that are seen, so a missed feature costs nothing:

    surprise(label) = −log₂ P(label) − Σ log₂ P(feature | label)

P(feature | label) is the share of the label's examples that had the feature, with two changes. One
average example is added to each label, so that a single absence proves nothing and a rare label is
not favoured for rare features. And examples are counted by their features, in units of the average
example, so that a label gains nothing from having many features. A feature that was never met
says nothing about any label, and is left out.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from ocflogic.features.index import Observation


@dataclass
class Tally:
    """How many examples a label had, and how many features they had in all."""

    examples: int
    features: int


class Frequencies:
    """Counts of labels and of their features. Labels are numbered from 0 as they come."""

    def __init__(self) -> None:
        self.tallies: list[Tally] = []
        self.by_feature: dict[str, dict[int, int]] = {}

    def add(self, label: int, examples: int, counts: Iterable[tuple[str, int]]) -> None:
        """Count more examples of a label, with how many of them had each feature."""
        if label == len(self.tallies):
            self.tallies.append(Tally(examples, 0))
        else:
            self.tallies[label].examples += examples
        for feature, count in counts:
            self.tallies[label].features += count
            by_label = self.by_feature.setdefault(feature, {})
            by_label[label] = by_label.get(label, 0) + count

    def surprise(self, seen: Observation) -> NDArray[np.float64]:
        """For each label, the surprise in bits."""
        examples = np.array([tally.examples for tally in self.tallies], float)
        total = examples.sum()
        bits: NDArray[np.float64] = np.log2(total / examples)
        rows = list(filter(None, map(self.by_feature.get, seen)))
        if not rows:
            return bits
        features = np.array([tally.features for tally in self.tallies], float)
        lengths = np.array(list(map(len, rows)))
        labels = np.fromiter(chain.from_iterable(rows), np.int64)
        counts = np.fromiter(chain.from_iterable(map(dict.values, rows)), float)
        average = np.add.reduceat(counts, lengths.cumsum() - lengths) / total
        # P = (count + average) / size. First as if every count were 0, then those that are not.
        bits += len(rows) * np.log2(features * total / features.sum() + 1) - np.log2(average).sum()
        return bits - np.bincount(labels, np.log2(1 + counts / average.repeat(lengths)), len(bits))
