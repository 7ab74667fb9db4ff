"""The stored examples behind a recogniser's answer."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from ocflogic.features.index import Observation
from ocflogic.logic.variable import Value
from ocflogic.ranking.queries.worlds import world_text
from ocflogic.support.report import Data, Report
from ocflogic.syntax.printing import word
from ocflogic.text import counted, shorten

SHOWN_LABELS, SHOWN_EXAMPLES = 3, 3


class Example(NamedTuple):
    """An example that a recogniser has stored.

    Attributes:
        features: What was seen, sorted.
        label: The value of each variable.

    Examples:
        >>> from ocflogic.features import Recogniser
        >>> Recogniser(["swims"]).learn({"wings", "bill"}, True).examples
        (Example(features=('bill', 'wings'), label={'swims': True}),)
    """

    features: Observation
    label: Mapping[str, Value]


class Candidate(NamedTuple):
    """A label with its rank, the two parts of that rank, and its nearest stored examples."""

    label: Mapping[str, Value]
    rank: int
    distance: float
    surprise: float
    nearest: Sequence[tuple[Example, float]]


class Evidence(Report):
    """Why a recogniser ranks the labels as it does. `Recogniser.why` makes it.

    Attributes:
        seen: The observation.
        candidates: One for each label, the most plausible first. Each has its `label`, its `rank`,
            its `distance` from 0 to 100, its `surprise` in bits, and as `nearest` up to five
            pairs of a stored example and its similarity.

    Examples:
        >>> from ocflogic.features import Recogniser
        >>> reader = Recogniser(["swims"]).fit([({"bill", "wings"}, True), ({"fur"}, False)])
        >>> reader.why({"bill"}).candidates[0].nearest
        [(Example(features=('bill', 'wings'), label={'swims': True}), 0.5)]
    """

    def __init__(self, seen: Observation, candidates: Sequence[Candidate]) -> None:
        self.seen, self.candidates = seen, tuple(candidates)

    def lines(self) -> Iterator[str]:
        """The three most plausible labels, each with its three nearest examples.

        Examples:
            >>> from ocflogic.features import Recogniser
            >>> list(Recogniser(["swims"]).learn({"bill"}, True).why({"bill"}).lines())[-1]
            '  similarity 1.00 to {bill}'
        """
        yield f"given {features_text(self.seen)}"
        if not self.candidates:
            yield "no example has been learned"
        for label, rank, distance, surprise, nearest in self.candidates[:SHOWN_LABELS]:
            parts = f"distance {distance:.0f}, surprise {surprise:.1f} bits"
            yield f"{world_text(label)} has rank {rank}: {parts}"
            for example, similarity in nearest[:SHOWN_EXAMPLES]:
                yield f"  similarity {similarity:.2f} to {features_text(example.features)}"
            if not nearest:
                yield "  no stored example is similar"
        if (hidden := len(self.candidates) - SHOWN_LABELS) > 0:
            yield f"... and {counted(hidden, 'more label')}"

    def data(self) -> dict[str, Data]:
        """All candidates as plain data.

        Examples:
            >>> from ocflogic.features import Recogniser
            >>> Recogniser(["swims"]).learn({"bill"}, True).why({"bill"}).data()["seen"]
            ['bill']
        """
        candidates: list[Data] = [
            {
                **candidate._asdict(),
                "nearest": [
                    {"features": list(example.features), "similarity": similarity}
                    for example, similarity in candidate.nearest
                ],
            }
            for candidate in self.candidates
        ]
        return {"seen": list(self.seen), "candidates": candidates}


def features_text(features: Observation) -> str:
    """A set of features, cut off if it is long."""
    names = (name if name.isdecimal() else word(name) for name in features[:40])
    return "{" + shorten(", ".join(names), 60) + "}"
