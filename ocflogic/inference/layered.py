"""An encoded base with its layers, and the searches for plausible worlds that the systems share."""

from bisect import bisect_left
from collections.abc import Container, Mapping, Sequence

from ocflogic.inference.encoding import Encoding
from ocflogic.inference.tolerance import Partition
from ocflogic.solvers.maxsat import minimise


class Layered:
    """`at_most[k]` is a literal for the possible worlds whose System Z rank is at most k."""

    def __init__(self, encoding: Encoding, partition: Partition) -> None:
        self.encoding = encoding
        self._partition = partition
        self.layers = partition.layers
        self.strict = sorted(partition.left_over)
        self.level = {rule: k for k, layer in enumerate(self.layers) for rule in layer}
        self.at_most = [encoding.oracle.fresh() for _ in range(len(self.layers) + 1)]
        self.possible = self.at_most[-1]
        for guard, rules in zip(self.at_most, [*self.layers, self.strict], strict=True):
            encoding.forbid(guard, rules)
        for guard, looser in zip(self.at_most, self.at_most[1:], strict=False):
            encoding.require([-guard, looser])

    def tidied(self) -> "Layered":
        """This base, in a new solver if the present one is cluttered."""
        if not self.encoding.is_cluttered:
            return self
        return Layered(Encoding(self.encoding.conditionals), self._partition)

    def z_rank(self, given: Sequence[int]) -> int | None:
        """The least System Z rank of a world under the assumptions; `None` if none is possible."""
        solve = self.encoding.solve
        if solve([self.at_most[0], *given]):
            return 0
        rank = bisect_left(self.at_most, True, 1, key=lambda guard: solve([guard, *given]))
        return rank if rank < len(self.at_most) else None

    def descend(self, given: Sequence[int], broken: set[int]) -> tuple[set[int], list[int]]:
        """From a world under `given` that falsifies `broken`, to one that System W finds minimal.

        The result is what that world falsifies, and assumptions that allow no more than that.
        """
        encoding = self.encoding
        rank = max(map(self.level.__getitem__, broken), default=-1) + 1
        bound = [self.at_most[rank]]
        for layer in reversed(self.layers[:rank]):
            doubtful = broken.intersection(layer)
            bound += encoding.keeping(rule for rule in layer if rule not in doubtful)
            while doubtful:
                spared = encoding.keeping([doubtful.pop()])
                if encoding.solve([*given, *bound, *spared]):
                    broken = encoding.broken()
                    bound += spared + encoding.keeping(doubtful - broken)
                    doubtful &= broken
        return broken, bound

    def fewest_broken(self, given: Sequence[int], layer: Sequence[int]) -> list[int]:
        """Assumptions for those worlds under `given` that falsify the fewest rules of a layer."""
        oracle = self.encoding.oracle
        optimum = minimise(oracle, given, dict.fromkeys(self.encoding.keeping(layer), 1))
        assert optimum is not None
        return optimum.assumptions(oracle)

    def sparing_all_but(self, rules: Container[int]) -> list[int]:
        """Assumptions for the possible worlds that falsify no other rules than these."""
        others = (rule for rule in self.level if rule not in rules)
        return [self.possible, *self.encoding.keeping(others)]

    def rival(self, given: Sequence[int], impacts: Mapping[int, int]) -> frozenset[int] | None:
        """What a cheapest possible world under `given` falsifies, without needless free rules."""
        best = self.encoding.cheapest([self.possible, *given], impacts)
        if best is None:
            return None
        return frozenset(self.descend([*given, *self.sparing_all_but(best[1])], best[1])[0])
