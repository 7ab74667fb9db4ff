"""Rankings from sets of undeclared features, matched by similarity."""

from ocflogic.features.language import observation
from ocflogic.features.ranking import FeatureRanking, FeatureWorld
from ocflogic.features.recognition.evidence import Evidence, Example
from ocflogic.features.recognition.recogniser import Recogniser
from ocflogic.features.similarity import CountSimilarity, Similarity, cosine, jaccard, overlap

__all__ = [
    "CountSimilarity",
    "Evidence",
    "Example",
    "FeatureRanking",
    "FeatureWorld",
    "Recogniser",
    "Similarity",
    "cosine",
    "jaccard",
    "observation",
    "overlap",
]
