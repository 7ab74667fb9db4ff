"""Weighted MaxSAT by unsatisfiable cores, with exact weights of any size.

The algorithm is OLL (Morgado, Dodaro and Marques-Silva, 2014) with lazy counters. A core pays its
least weight out of every member. Its counter, which charges for a second broken member, is built
only once a model does break two. Where weights dominate the smaller ones, as after iterated
revision, hardly any is built. Counters only add definitions, so the oracle stays reusable.
"""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

import pycard

from ocflogic.engines.oracle import Oracle

_MANY_CORES = 3


class Limit(NamedTuple):
    """At most `most` of the `wanted` literals are false."""

    wanted: tuple[int, ...]
    most: int


class Optimum(NamedTuple):
    """The least cost, a model of that cost, and what sets the models of that cost apart.

    They are those that satisfy the hard literals, all of `kept`, and each limit in `pending`.
    A literal in `meaning` is not the caller's: it stands for a limit.
    """

    cost: int
    model: list[int]
    kept: list[int]
    pending: list[Limit]
    meaning: dict[int, Limit]

    def assumptions(self, oracle: Oracle) -> list[int]:
        """Literals that, with the hard ones, admit exactly the optimal worlds."""
        return self.kept + [_Counter(oracle, limit.wanted).at_most(1) for limit in self.pending]


class _Counter:
    """Counts the false ones among some literals, with python-sat's incremental totalizer.

    Its class `ITotalizer` takes over Ctrl-C and does not hand it back, so this calls the C module.
    """

    def __init__(self, oracle: Oracle, wanted: tuple[int, ...]) -> None:
        self.wanted = wanted
        self._oracle = oracle
        broken = [-literal for literal in wanted]
        self._tree, clauses, self._exceeds, oracle.size = pycard.itot_new(broken, 1, oracle.size, 0)
        oracle.solver.append_formula(clauses)

    def at_most(self, most: int) -> int:
        """A literal that allows only so many to be false."""
        if most >= len(self._exceeds):
            oracle = self._oracle
            clauses, self._exceeds, oracle.size = pycard.itot_inc(self._tree, most, oracle.size, 0)
            oracle.solver.append_formula(clauses)
        return -int(self._exceeds[most])

    def __del__(self) -> None:
        if hasattr(self, "_tree"):
            pycard.itot_del(self._tree)


def minimise(oracle: Oracle, hard: Sequence[int], wanted: Mapping[int, int]) -> Optimum | None:
    """Satisfy `hard` and pay least: each false literal of `wanted` costs its positive weight.

    The result is `None` if `hard` cannot be satisfied.
    """
    search = _Search(oracle, hard, wanted)
    model = search.pay_for_cores()
    if model is None:
        return None
    if len(search.pending) >= _MANY_CORES and len(search.twice_broken(model)) >= _MANY_CORES:
        pairs = [core for core, _ in search.pending if len(core) == 2]
        if cliques := _exclusive_sets(oracle, hard, wanted, pairs):
            search = _Search(oracle, hard, wanted)
            for clique in cliques:
                search.pay_for_exclusion(clique)
            model = search.pay_for_cores()
    while model is not None and search.relax(model):
        model = search.pay_for_cores()
    return None if model is None else search.optimum(model)


_Clique = list[tuple[int, int]]  # each member, heaviest first, and a literal for "it or a heavier"


def _exclusive_sets(
    oracle: Oracle, hard: Sequence[int], wanted: Mapping[int, int], pairs: Sequence[Sequence[int]]
) -> list[_Clique]:
    """Sets of which one literal at most can hold, among those that conflicting pairs connect.

    Cores would take such a set apart pair by pair, with a counter for each.
    """
    groups: dict[int, list[int]] = {}
    for pair in pairs:
        small, large = sorted((groups.setdefault(x, [x]) for x in pair), key=len)
        if small is not large:
            large += small
            groups.update(dict.fromkeys(small, large))
    cliques = []
    for group in {id(group): group for group in groups.values() if len(group) > 2}.values():
        first, *others = sorted(group, key=wanted.__getitem__, reverse=True)
        clique = [(first, first)]
        for literal in others:
            earlier = clique[-1][1]
            if not oracle.solve([*hard, earlier, literal]):
                clique.append((literal, -oracle.conjoin([-earlier, -literal])))
        cliques += [clique] * (len(clique) > 2)
    return cliques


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
        self.next_bounds: dict[int, tuple[_Counter, int]] = {}

    def optimum(self, model: list[int]) -> Optimum:
        limits = [Limit(core, 1) for core, _ in self.pending]
        return Optimum(self.cost, model, [*self.forced, *self.weights], limits, self.meaning)

    def twice_broken(self, model: list[int]) -> dict[int, int]:
        """The positions of the pending cores that cost a model more than is paid, and how much."""
        is_true = set(model if self.pending else ()).__contains__
        return {
            position: extra * weight
            for position, (core, weight) in enumerate(self.pending)
            if (extra := len(core) - sum(map(is_true, core)) - 1) > 0
        }

    def relax(self, model: list[int]) -> bool:
        """Build the counters that a model shows to be needed. If there are none, it is optimal."""
        unpaid = self.twice_broken(model)
        if unpaid:
            for core, weight in map(self.pending.__getitem__, unpaid):
                self.want_bound(_Counter(self.oracle, core), 1, weight)
            self.pending = [core for i, core in enumerate(self.pending) if i not in unpaid]
            self.harden(sum(unpaid.values()))
        return bool(unpaid)

    def pay_for_exclusion(self, clique: _Clique) -> None:
        """Pay for all but the heaviest, and want each step down the weights not to be taken."""
        weights = [self.weights.pop(literal) for literal, _ in clique]
        self.cost += sum(weights[1:])
        for (_, earlier), (literal, either) in pairwise(clique):
            self.meaning[either] = Limit((earlier, literal), 1)
        for (_, either), weight, lighter in zip(clique, weights, [*weights[1:], 0], strict=True):
            if weight > lighter:
                self.weights[either] = weight - lighter

    def pay_for_cores(self) -> list[int] | None:
        """Lower weights until all that is still wanted can hold, and return a model of it."""
        oracle, weights = self.oracle, self.weights
        fixed = self.hard + self.forced
        # The solver gives up at the first assumption that fails, so cores end in light ones.
        assumptions = fixed + sorted(weights, key=weights.__getitem__, reverse=True)
        while not oracle.solve(assumptions):
            core = tuple([literal for literal in oracle.core() if literal in weights])
            if not core:
                return None
            least = min(map(weights.__getitem__, core))
            self.cost += least
            for literal in core:
                weights[literal] -= least
                if not weights[literal]:
                    del weights[literal]
                    assumptions.remove(literal)
                if literal in self.next_bounds:
                    counter, weight = self.next_bounds.pop(literal)
                    assumptions += self.want_bound(counter, self.meaning[literal].most + 1, weight)
            if len(core) > 1:
                self.pending.append((core, least))
        return oracle.model()

    def want_bound(self, counter: _Counter, most: int, weight: int) -> list[int]:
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
