"""One Pareto-minimal c-representation, settled as Dijkstra's algorithm settles distances.

Call a rule *open* until it has its impact. Its *target* is κ(A) + its strength, the rank that its
falsifying worlds must reach, and κ(A) is estimated from the worlds that falsify no open rule. The
least target among the open rules is right, since a world that falsifies an open rule will end at
that target or above. That rule gets the least impact which lifts to the target the worlds that
falsify it and no other open rule. No impact could be lower unless an earlier one were higher.

Each rank is a MaxSAT search over one cone, so the work on a sparse base grows with its size and
not with the square.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from heapq import heappop, heappush

from ocflogic.inference.search.cones import Cones
from ocflogic.inference.search.encoding import Encoding
from ocflogic.inference.search.layered import Layered
from ocflogic.logic.formula import Formula

_OWN_SOLVER = 8  # a cone gets one if the base is so many times its size
_KEPT_SOLVERS = 512


class MinimalSearch:
    """Finds minimal vectors of impacts for one base."""

    def __init__(self, base: Layered, strengths: Sequence[int]) -> None:
        self._base, self._strengths = base.complete(), strengths
        conditionals = self._conditionals = base.encoding.conditionals
        self._cones = Cones(base.encoding)
        self._sharing: dict[Formula, list[int]] = {}
        for rule in base.level:
            self._sharing.setdefault(conditionals[rule].antecedent, []).append(rule)
        # In layer 0, κ(A) is 0. The other antecedents watch the rules of their cones.
        self._antecedent_cones = {
            antecedent: self._cones.of(antecedent.variables)
            for antecedent, rules in self._sharing.items()
            if base.level[rules[0]]
        }
        self._watchers: dict[int, list[Formula]] = {}
        for antecedent, cone in self._antecedent_cones.items():
            for rule in cone:
                self._watchers.setdefault(rule, []).append(antecedent)
        self._solver_for: Callable[[tuple[int, ...]], Encoding] = lru_cache(_KEPT_SOLVERS)(
            lambda cone: Encoding([conditionals[rule] for rule in cone])
        )

    def impacts(self, order: Sequence[int]) -> dict[int, int]:
        """A minimal vector. `order` lists the rules that are not strict, and breaks ties."""
        level, position = self._base.level, {rule: index for index, rule in enumerate(order)}
        impacts: dict[int, int] = {}
        ranks: dict[Formula, int] = {}
        targets: list[tuple[int, int]] = []
        awake: set[Formula] = set()

        def estimate(antecedent: Formula, rank: int) -> None:
            ranks[antecedent] = rank
            for rule in self._sharing[antecedent]:
                heappush(targets, (rank + self._strengths[rule], position[rule]))

        for antecedent in self._sharing.keys() - self._antecedent_cones.keys():
            estimate(antecedent, 0)
        while targets:
            target = targets[0][0]
            stale: dict[Formula, None] = {}
            while targets and targets[0][0] == target:
                if (rule := order[heappop(targets)[1]]) in impacts:
                    continue
                impacts[rule] = self._impact(rule, target, impacts)
                for antecedent in self._watchers.get(rule, ()):
                    # Each of its worlds falsifies a rule in the layer just below, or higher.
                    if level[rule] >= level[self._sharing[antecedent][0]] - 1:
                        awake.add(antecedent)
                    stale[antecedent] = None
            for antecedent in stale:
                if antecedent in awake and ranks.get(antecedent, target + 1) > target:
                    rank = self._least(antecedent, self._antecedent_cones[antecedent], impacts)
                    if rank is not None and rank != ranks.get(antecedent):
                        estimate(antecedent, rank)
        return impacts

    def _impact(self, rule: int, target: int, impacts: dict[int, int]) -> int:
        impacts[rule] = 0
        falsified = self._conditionals[rule].falsified
        others = self._least(falsified, self._cones.of(falsified.variables), impacts, target)
        return 0 if others is None else max(0, target - others)

    def _least(
        self,
        formula: Formula,
        cone: list[int],
        impacts: Mapping[int, int],
        bound: int | None = None,
    ) -> int | None:
        """The least cost of a world that falsifies no open rule, and none of `bound` or more."""
        local: Sequence[int]
        if len(cone) * _OWN_SOLVER <= len(self._conditionals):
            encoding, local = self._solver_for(tuple(cone)), range(len(cone))
        else:
            self._base = self._base.tidied()
            encoding, local = self._base.encoding, cone
        kept, priced = [], {}
        for index, rule in zip(local, cone, strict=True):
            impact = impacts.get(rule)
            if impact is None or (bound is not None and impact >= bound):
                kept.append(index)
            else:
                priced[index] = impact
        given = [encoding.oracle.literal(formula), *encoding.keeping(kept)]
        best = encoding.cheapest(given, priced)
        return None if best is None else best[0]
