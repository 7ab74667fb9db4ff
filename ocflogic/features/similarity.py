"""How alike two sets of features are (the left side of Definition 4)."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from ocflogic.support.errors import OcfError, unknown


class Similarity(Protocol):
    """Any function of a stored and an observed set of features. Higher means more alike."""

    def __call__(self, stored: frozenset[str], observed: frozenset[str], /) -> float: ...


@dataclass(frozen=True, repr=False)
class CountSimilarity:
    """A similarity that depends on three counts only, so that an index can answer it.

    `formula(shared, stored, observed)` gets the number of common features and the sizes of the two
    sets, as numbers or as numpy arrays. It is asked only about sets with a feature in common.
    """

    name: str
    formula: Callable[[Any, Any, Any], Any]

    def __repr__(self) -> str:
        return f"<similarity {self.name!r}>"

    def __call__(self, stored: frozenset[str], observed: frozenset[str], /) -> float:
        shared = len(stored & observed)
        if not shared:
            return float(stored == observed)
        return float(self.formula(shared, len(stored), len(observed)))


def _jaccard(shared: Any, stored: Any, observed: Any) -> Any:
    return shared / (stored + observed - shared)


def _overlap(shared: Any, stored: Any, observed: Any) -> Any:
    return shared / np.minimum(stored, observed)


def _cosine(shared: Any, stored: Any, observed: Any) -> Any:
    return shared / np.sqrt(stored * observed)


jaccard = CountSimilarity("jaccard", _jaccard)
overlap = CountSimilarity("overlap", _overlap)
cosine = CountSimilarity("cosine", _cosine)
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
