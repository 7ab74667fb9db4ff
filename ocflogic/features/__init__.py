"""Feature entailment: rankings over sets of undeclared features, matched by similarity."""

from ocflogic.features.language import observation
from ocflogic.features.ranking import FeatureRanking, FeatureWorld
from ocflogic.features.similarity import CountSimilarity, Similarity, cosine, jaccard, overlap

__all__ = [
    "CountSimilarity",
    "FeatureRanking",
    "FeatureWorld",
    "Similarity",
    "cosine",
    "jaccard",
    "observation",
    "overlap",
]
