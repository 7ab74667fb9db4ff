"""An encoded base with its layers, and the searches for plausible worlds that the systems share."""

from bisect import bisect_left
from collections.abc import Container, Mapping, Sequence
from typing import Self, TypeAlias

from ocflogic.inference.search.encoding import EncodedQuery, Encoding
from ocflogic.inference.search.tolerance import Partition
from ocflogic.solvers.sat.maxsat import minimise

Model: TypeAlias = list[int]


class Layered:
    """Layers are peeled off only as queries need them; `complete` finds them all.

    The *depth* of a world is 0, or 1 more than the highest layer in which it falsifies a rule.
    Without strengths, that is its rank in System Z. `level` gives each rule's layer.
    """

    def __init__(self, encoding: Encoding, partition: Partition) -> None:
        self.encoding = encoding
        self.partition = partition
        self.layers: list[list[int]] = []
        self.level: dict[int, int] = {}
        # The kth guard keeps the known layers from k on, and assumptions keep all other rules.
        self._guards = [encoding.oracle.fresh()]
        self._unlayered: list[int] | None = None
        self._is_complete = False

    def complete(self) -> Self:
        """Find all layers."""
        while self._deepen():
            pass
        return self

    def _deepen(self) -> bool:
        encoding, partition, guards = self.encoding, self.partition, self._guards
        if self._is_complete:
            return False
        if len(self.layers) == len(partition.layers) and not partition.peel(encoding):
            encoding.forbid(guards[-1], partition.left_over)
            self._is_complete, self._unlayered = True, []
            return False
        layer = partition.layers[len(self.layers)]
        self.level |= dict.fromkeys(layer, len(self.layers))
        self.layers.append(layer)
        encoding.forbid(guards[-1], layer)
        guards.append(encoding.oracle.fresh())
        encoding.require([-guards[-2], guards[-1]])
        self._unlayered = None
        return True

    def at_most(self, depth: int) -> list[int]:
        """Assumptions for the possible worlds up to a depth, whose layers must be known."""
        if self._unlayered is None:
            others = (rule for rule in self.encoding.rules if rule not in self.level)
            self._unlayered = self.encoding.keeping(others)
        return [self._guards[depth], *self._unlayered]

    @property
    def possible(self) -> int:
        """A literal for the worlds that keep the strict rules."""
        return self.complete()._guards[-1]

    def tidied(self) -> "Layered":
        """This base, in a new solver if the present one is cluttered."""
        if not self.encoding.is_cluttered:
            return self
        return Layered(Encoding(self.encoding.conditionals), self.partition).complete()

    def depth(self, given: Sequence[int]) -> int | None:
        """The least depth of a world under the assumptions; `None` if none is possible."""

        def is_reached(depth: int) -> bool:
            return self.encoding.solve([*self.at_most(depth), *given])

        if is_reached(0):
            return 0
        low = 1
        while low <= len(self.layers) or self._deepen():
            # The steps grow, so that a deep query takes few calls and a shallow one few layers.
            while len(self.layers) < low + low // 2 and self._deepen():
                pass
            high = len(self.layers)
            if is_reached(high):
                return bisect_left(range(high), True, low, key=is_reached)
            low = high + 1
        return None

    def shallowest_falsifier(self, query: EncodedQuery) -> tuple[int, Model | None]:
        """A world of A¬B that is no deeper than any world of A, if there is one, and its depth."""
        encoding = self.encoding
        if encoding.solve([*self.at_most(0), query.falsified]):
            return 0, encoding.oracle.model()
        depth = self.depth([query.applies])
        if depth and encoding.solve([*self.at_most(depth), query.falsified]):
            return depth, encoding.oracle.model()
        return 0, None

    def descend(self, given: Sequence[int], broken: set[int]) -> tuple[set[int], list[int]]:
        """From a world under `given` that falsifies `broken`, to one that System W finds minimal.

        The result is what that world falsifies, and assumptions that allow no more than that.
        """
        encoding = self.encoding
        depth = max(map(self.level.__getitem__, broken), default=-1) + 1
        bound = self.at_most(depth)
        for layer in reversed(self.layers[:depth]):
            doubtful = broken.intersection(layer)
            bound += encoding.keeping(rule for rule in layer if rule not in doubtful)
            while doubtful:
                spared = encoding.keeping([doubtful.pop()])
                if encoding.solve([*given, *bound, *spared]):
                    broken = encoding.broken()
                    bound += spared + encoding.keeping(doubtful - broken)
                    doubtful &= broken
        return broken, bound

    def shallowest(self, given: Sequence[int]) -> frozenset[int] | None:
        """What a world of least depth under `given` falsifies, without needless rules."""
        depth = self.depth(given)
        if depth is None:
            return None
        self.encoding.solve([*self.at_most(depth), *given])
        return frozenset(self.descend(given, self.encoding.broken())[0])

    def fewest_broken(self, given: Sequence[int], layer: Sequence[int]) -> list[int]:
        """Assumptions for those worlds under `given` that falsify the fewest rules of a layer."""
        oracle = self.encoding.oracle
        optimum = minimise(oracle, given, dict.fromkeys(self.encoding.keeping(layer), 1))
        assert optimum is not None
        return optimum.assumptions(oracle)

    def sparing_all_but(self, rules: Container[int]) -> list[int]:
        """Assumptions for the possible worlds that falsify no other rules than these."""
        others = (rule for rule in self.level if rule not in rules)
        return [*self.at_most(len(self.layers)), *self.encoding.keeping(others)]

    def cheapest(self, given: Sequence[int], impacts: Mapping[int, int]) -> frozenset[int] | None:
        """What a cheapest possible world under `given` falsifies, without needless free rules."""
        best = self.encoding.cheapest([self.possible, *given], impacts)
        if best is None:
            return None
        return frozenset(self.descend([*given, *self.sparing_all_but(best[1])], best[1])[0])
