"""The solver behind a belief base, with all that it has learnt."""

from collections.abc import Callable, Sequence
from typing import TypeVar, cast

from ocflogic.inference.search.encoding import Encoding
from ocflogic.inference.search.layered import Layered
from ocflogic.inference.search.tolerance import Partition
from ocflogic.logic.conditional import Conditional

T = TypeVar("T")


class Reasoner:
    """For one thread at a time. It stays sound when time runs out, but not after Ctrl-C.

    `layered` has the layers of tolerance, and `graded` those of System Z⁺. They are one object
    unless some strength is above 1. `strengths` has an entry for each conditional.
    """

    def __init__(self, conditionals: Sequence[Conditional], strengths: Sequence[int]) -> None:
        self.conditionals, self.strengths = conditionals, strengths
        rules = range(len(conditionals))
        self._partitions = [Partition(rules)]
        if max(strengths, default=1) > 1:
            self._partitions.append(Partition(rules, strengths))
        self._memories: dict[object, object] = {}
        self._has_world = False
        self._encode()

    def _encode(self) -> None:
        self.encoding = Encoding(self.conditionals)
        views = [Layered(self.encoding, partition) for partition in self._partitions]
        self.layered, self.graded = views[0], views[-1]

    def tidy(self) -> None:
        """Start a new solver if past queries have cluttered this one. The layers stay known."""
        if self.encoding.is_cluttered:
            self._encode()

    def has_world(self) -> bool:
        """Whether the strict rules leave any world.

        If no world keeps all rules, then none is tolerated and all are strict.
        """
        self._has_world = self._has_world or self.encoding.solve(self.layered.at_most(0))
        return self._has_world

    def memory(self, make: Callable[["Reasoner"], T]) -> T:
        """What a system keeps between queries, made on first use. It must hold no literals."""
        if make not in self._memories:
            self._memories[make] = make(self)
        return cast(T, self._memories[make])
