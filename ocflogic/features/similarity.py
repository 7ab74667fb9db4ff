"""How alike two sets of features are (the left side of Definition 4)."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ocflogic.support.errors import OcfError, unknown

# One number, or one for each of many stored observations.
Numbers: TypeAlias = float | NDArray[np.int64] | NDArray[np.float64]


class Similarity(Protocol):
    """A function of a stored and an observed set of features. Higher means more alike.

    It need not be symmetric, but it must always give the same answer for the same sets. A
    `Recogniser` needs values from 0 to 1.

    Examples:
        >>> from ocflogic.features import FeatureRanking
        >>> def same_initials(stored, observed):
        ...     return float({name[0] for name in stored} == {name[0] for name in observed})
        >>> k = FeatureRanking(["swims"], 0.5, same_initials).revise("(swims | bill and wings)")
        >>> k.believes("(swims | beak and webs)")
        True
    """

    def __call__(self, stored: frozenset[str], observed: frozenset[str], /) -> float: ...


@dataclass(frozen=True, repr=False)
class CountSimilarity:
    """A similarity that depends on three counts only, so that an index can answer it.

    Attributes:
        name: What displays and saved files call it.
        formula: A function of the number of common features, the size of the stored set and the
            size of the observed one, each a number or a numpy array. It is asked only about sets
            with a feature in common.

    Examples:
        >>> from ocflogic.features import CountSimilarity
        >>> dice = CountSimilarity("dice", lambda shared, one, other: 2 * shared / (one + other))
        >>> dice(frozenset({"fur", "tail"}), frozenset({"fur", "bill"}))
        0.5
    """

    name: str
    formula: Callable[[Numbers, Numbers, Numbers], Numbers]

    def __repr__(self) -> str:
        return f"<similarity {self.name!r}>"

    def __call__(self, stored: frozenset[str], observed: frozenset[str], /) -> float:
        shared = len(stored & observed)
        if not shared:
            return float(stored == observed)
        return float(self.formula(shared, len(stored), len(observed)))


def _jaccard(shared: Numbers, stored: Numbers, observed: Numbers) -> Numbers:
    return shared / (stored + observed - shared)


def _overlap(shared: Numbers, stored: Numbers, observed: Numbers) -> Numbers:
    return shared / np.minimum(stored, observed)


def _cosine(shared: Numbers, stored: Numbers, observed: Numbers) -> Numbers:
    return shared / np.sqrt(stored * observed)


jaccard = CountSimilarity("jaccard", _jaccard)
"""The common features, as a share of the features in either set."""
overlap = CountSimilarity("overlap", _overlap)
"""The common features, as a share of the smaller set. It forgives missed features."""
cosine = CountSimilarity("cosine", _cosine)
"""The common features, divided by the geometric mean of the two sizes."""
BUILT_IN = {similarity.name: similarity for similarity in (jaccard, overlap, cosine)}


def as_similarity(similarity: str | Similarity) -> Similarity:
    """Accept a similarity, or the name of a built-in one."""
    if callable(similarity):
        return similarity
    if not isinstance(similarity, str) or similarity not in BUILT_IN:
        raise OcfError(unknown("unknown similarity", similarity, BUILT_IN))
    return BUILT_IN[similarity]


def similarity_name(similarity: Similarity) -> str:
    """What displays and saved files call a similarity."""
    if isinstance(similarity, CountSimilarity):
        built_in = BUILT_IN.get(similarity.name) == similarity
        return similarity.name if built_in else f"custom {similarity.name}"
    return f"custom {getattr(similarity, '__name__', type(similarity).__name__)}"


def saved_similarity(name: str, given: Similarity | None) -> Similarity:
    """The similarity that a file names. Code is never saved, so a custom one must be given."""
    if name in BUILT_IN:
        if given is not None and as_similarity(given) != BUILT_IN[name]:
            raise OcfError(f"this was saved with the similarity '{name}'; leave similarity= out")
        return BUILT_IN[name]
    if given is None:
        raise OcfError("this was saved with a custom similarity; pass it again as similarity=")
    return as_similarity(given)
