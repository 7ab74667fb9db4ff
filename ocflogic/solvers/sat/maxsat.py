"""Weighted MaxSAT by unsatisfiable cores, with exact weights of any size.

The algorithm is OLL (Morgado, Dodaro and Marques-Silva, 2014) with lazy counters. A core pays its
least weight out of every member. Its counter, which charges for a second broken member, is built
only once a model does break two. Counters only add definitions, so the oracle stays reusable.

Where weights dominate the smaller ones, as after iterated revision, a plain pass needs hardly any
counter. Where it needs many, the search starts over with care: it pays for mutually exclusive
literals at once, takes the weights in strata from the heaviest down, and shrinks each core.
"""

from collections.abc import Collection, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from ocflogic.solvers.sat.oracle import Oracle
from ocflogic.solvers.sat.totalizer import Counter

_SHRINK_CONFLICTS = 50


class Limit(NamedTuple):
    """At most `most` of the `wanted` literals are false."""

    wanted: tuple[int, ...]
    most: int


class Optimum(NamedTuple):
    """The least cost, a model of that cost, and what sets the models of that cost apart.

    They are those that satisfy the hard literals, all of `kept`, and the `limits`.
    A literal in `meaning` is not the caller's: it stands for a limit.
    """

    cost: int
    model: list[int]
    kept: list[int]
    pending: list[tuple[tuple[int, ...], int]]  # cores, of which one member may be false
    meaning: dict[int, Limit]

    def limits(self) -> list[Limit]:
        """What the pending cores demand beyond `kept`, which is mostly nothing."""
        kept = set(self.kept)
        open_members = (tuple(x for x in core if x not in kept) for core, _ in self.pending)
        return [Limit(members, 1) for members in open_members if len(members) > 1]

    def assumptions(self, oracle: Oracle) -> list[int]:
        """Literals that, with the hard ones, admit exactly the optimal worlds."""
        return self.kept + [Counter(oracle, limit.wanted).at_most(1) for limit in self.limits()]


def minimise(oracle: Oracle, hard: Sequence[int], wanted: Mapping[int, int]) -> Optimum | None:
    """Satisfy `hard` and pay least: each false literal of `wanted` costs its positive weight.

    The result is `None` if `hard` cannot be satisfied.
    """
    search = _Search(oracle, hard, wanted)
    while (model := search.pay_for_cores()) is not None:
        unpaid = search.unpaid(model)
        if not unpaid:
            return search.optimum(model)
        if len(search.meaning) + len(unpaid) > 12 + len(wanted) // 10:
            return _CarefulSearch(oracle, hard, wanted).run()
        search.build_counters(unpaid)
        search.harden(sum(unpaid.values()))
    return None


class _Search:
    def __init__(self, oracle: Oracle, hard: Sequence[int], wanted: Mapping[int, int]) -> None:
        self.oracle = oracle
        self.hard = list(hard)
        self.cost = 0
        self.weights = dict(wanted)
        self.forced: list[int] = []
        for literal in self.weights.keys() & hard:
            del self.weights[literal]
        self.pending: list[tuple[tuple[int, ...], int]] = []  # cores that have no counter yet
        self.meaning: dict[int, Limit] = {}
        self.next_bounds: dict[int, tuple[Counter, int]] = {}

    def pay_for_cores(self, stratum: int = 1) -> list[int] | None:
        """Lower weights until all from `stratum` up can be kept, and return a model of that."""
        oracle, weights = self.oracle, self.weights
        # The solver gives up at the first assumption that fails, so cores end in light ones.
        heavy = weights if stratum == 1 else [x for x in weights if weights[x] >= stratum]
        descending = sorted(heavy, key=weights.__getitem__, reverse=True)
        assumptions = dict.fromkeys(self.hard + self.forced + descending)
        while not oracle.solve(assumptions):
            core = self.core()
            if not core:
                return None
            least = min(map(weights.__getitem__, core))
            self.cost += least
            for literal in core:
                weights[literal] -= least
                if weights[literal] < stratum:
                    del assumptions[literal]
                    if not weights[literal]:
                        del weights[literal]
                if literal in self.next_bounds:
                    counter, weight = self.next_bounds.pop(literal)
                    bounds = self.want_bound(counter, self.meaning[literal].most + 1, weight)
                    assumptions.update(dict.fromkeys(bounds if weight >= stratum else ()))
            if len(core) > 1:
                self.pending.append((core, least))
        return oracle.model()

    def core(self) -> tuple[int, ...]:
        weights = self.weights
        return tuple([literal for literal in self.oracle.core() if literal in weights])

    def unpaid(self, model: list[int]) -> dict[int, int]:
        """The positions of the pending cores that cost a model more than is paid, and how much."""
        is_true = set(model if self.pending else ()).__contains__
        return {
            position: extra * weight
            for position, (core, weight) in enumerate(self.pending)
            if (extra := len(core) - sum(map(is_true, core)) - 1) > 0
        }

    def build_counters(self, positions: Collection[int]) -> None:
        for core, weight in map(self.pending.__getitem__, positions):
            self.want_bound(Counter(self.oracle, core), 1, weight)
        self.pending = [core for i, core in enumerate(self.pending) if i not in positions]

    def want_bound(self, counter: Counter, most: int, weight: int) -> list[int]:
        """Charge `weight` for breaking more than `most` members of a core."""
        if most >= len(counter.wanted):
            return []
        literal = counter.at_most(most)
        self.weights[literal] = weight
        self.meaning[literal] = Limit(counter.wanted, most)
        self.next_bounds[literal] = counter, weight
        return [literal]

    def harden(self, excess: int) -> None:
        """A model costs only `excess` more than is paid, so no optimum breaks anything heavier."""
        for literal in [literal for literal, weight in self.weights.items() if weight > excess]:
            del self.weights[literal]
            self.forced.append(literal)

    def optimum(self, model: list[int]) -> Optimum:
        return Optimum(self.cost, model, [*self.forced, *self.weights], self.pending, self.meaning)


class _CarefulSearch(_Search):
    def run(self) -> Optimum | None:
        wanted = dict(self.weights)
        for clique in self.exclusive_sets():
            self.pay_for_exclusion(clique)
        stratum = max(self.weights.values(), default=1)
        while (model := self.pay_for_cores(stratum)) is not None:
            true = set(model)
            unpaid = self.unpaid(model)
            broken = [weight for literal, weight in self.weights.items() if literal not in true]
            if not unpaid and not broken:
                return self.optimum(model)
            if unpaid:
                self.build_counters(range(len(self.pending)))
            else:
                stratum = max(1, max(broken) // 2)
            self.harden(sum(weight for x, weight in wanted.items() if x not in true) - self.cost)
        return None

    def core(self) -> tuple[int, ...]:
        """Try to do without each member, the lightest first."""
        core = sorted(super().core(), key=self.weights.__getitem__, reverse=True)
        fixed = self.hard + self.forced
        for literal in core[::-1]:
            if len(core) > 1 and literal in core:
                others = [other for other in core if other != literal]
                if self.oracle.refutes(fixed + others, _SHRINK_CONFLICTS):
                    needed = set(self.oracle.core())
                    core = [other for other in others if other in needed]
        return tuple(core)

    def exclusive_sets(self) -> list[list[int]]:
        """Disjoint sets of which one literal at most can hold, each with the heaviest first.

        Cores would take such a set apart pair by pair, with a counter for each.
        """
        weights = self.weights
        rivals: dict[int, set[int]] = {literal: set() for literal in weights}
        for literal in weights:
            for implied in self.oracle.implied([*self.hard, literal]):
                if -implied in rivals and -implied != literal:
                    rivals[literal].add(-implied)
                    rivals[-implied].add(literal)
        cliques = []
        free = set(weights)
        degree = {literal: len(others) for literal, others in rivals.items()}.__getitem__
        for first in sorted(weights, key=degree):
            if first in free:
                clique, candidates = [first], rivals[first] & free
                for literal in sorted(candidates, key=degree):
                    if literal in candidates:
                        clique.append(literal)
                        candidates &= rivals[literal]
                if len(clique) > 1:
                    free.difference_update(clique)
                    cliques.append(sorted(clique, key=weights.__getitem__, reverse=True))
        return cliques

    def pay_for_exclusion(self, clique: list[int]) -> None:
        """Pay for all but the heaviest, and for each step down the weights that a model takes."""
        weights = [self.weights.pop(literal) for literal in clique]
        self.cost += sum(weights[1:])
        any_so_far = clique[0]
        for literal, (weight, lighter) in zip(clique, pairwise([*weights, 0]), strict=True):
            if literal != clique[0]:
                pair = any_so_far, literal
                any_so_far = -self.oracle.conjoin([-pair[0], -pair[1]])
                self.meaning[any_so_far] = Limit(pair, 1)
            if weight > lighter:
                self.weights[any_so_far] = weight - lighter
