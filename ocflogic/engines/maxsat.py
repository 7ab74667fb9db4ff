"""Weighted MaxSAT by unsatisfiable cores, with exact weights of any size.

The algorithm is OLL (Morgado, Dodaro and Marques-Silva, 2014) with lazy counters. A core pays its
least weight out of every member. Its counter, which charges for a second broken member, is built
only once a model does break two. Where weights dominate the smaller ones, as after iterated
revision, hardly any is built. Counters only add definitions, so the oracle stays reusable.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from pysat.card import ITotalizer

from ocflogic.engines.oracle import Oracle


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
    """Counts the false ones among some literals."""

    def __init__(self, oracle: Oracle, wanted: tuple[int, ...]) -> None:
        self.wanted = wanted
        self._oracle = oracle
        self._totalizer = ITotalizer([-literal for literal in wanted], 1, oracle.size)
        self._add_new_clauses()

    def at_most(self, most: int) -> int:
        """A literal that allows only so many to be false."""
        self._totalizer.increase(most, self._oracle.size)
        self._add_new_clauses()
        return -int(self._totalizer.rhs[most])

    def _add_new_clauses(self) -> None:
        self._oracle.size = self._totalizer.top_id
        self._oracle.solver.append_formula(self._totalizer.cnf.clauses)
        self._totalizer.cnf.clauses = []


def minimise(oracle: Oracle, hard: Sequence[int], wanted: Mapping[int, int]) -> Optimum | None:
    """Satisfy `hard` and pay least: each false literal of `wanted` costs its positive weight.

    The result is `None` if `hard` cannot be satisfied.
    """
    return _Search(oracle, hard, wanted).run()


class _Search:
    def __init__(self, oracle: Oracle, hard: Sequence[int], wanted: Mapping[int, int]) -> None:
        self.oracle = oracle
        self.hard = list(hard)
        self.cost = 0
        self.weights = dict(wanted)
        self.forced: list[int] = []
        for literal in self.weights.keys() & hard:
            del self.weights[literal]
        self.pending: list[tuple[tuple[int, ...], int]] = []
        self.meaning: dict[int, Limit] = {}
        self.next_bounds: dict[int, tuple[_Counter, int]] = {}

    def run(self) -> Optimum | None:
        while (model := self.pay_for_cores()) is not None:
            true = set(model) if self.pending else ()
            cores, self.pending = self.pending, []
            twice_broken, excess = [], 0
            for core, weight in cores:
                broken = len(core) - sum(map(true.__contains__, core))
                if broken > 1:
                    twice_broken.append((core, weight))
                    excess += (broken - 1) * weight
                else:
                    self.pending.append((core, weight))
            if not twice_broken:
                limits = [Limit(core, 1) for core, _ in self.pending]
                return Optimum(
                    self.cost, model, [*self.forced, *self.weights], limits, self.meaning
                )
            for core, weight in twice_broken:
                self.want_bound(_Counter(self.oracle, core), 1, weight)
            self.harden(excess)
        return None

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
