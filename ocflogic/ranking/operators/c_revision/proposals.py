"""Minimal impacts from z3, which proposes vectors until the engine finds all goals accepted.

z3 knows nothing of worlds. For each goal it guesses a threshold, and a *witness*: the rank that
the best verifying world has before the impacts, and the goals that this world falsifies. The
threshold must be at least the witness's rank after the impacts, plus the strength. When a proposal
fails for a goal, the engine supplies two kinds of lesson, which hold for every solution:

- A falsifying world was too plausible. Its old rank plus the impacts of the goals that it
  falsifies must reach the threshold.
- The witness was too good to be true. A verifying world that falsifies none of certain goals has
  at least a certain old rank, or does not exist.

The lessons rule the proposal out, and there are finitely many, so the search ends.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from fractions import Fraction

from ocflogic.engines.protocol import Engine
from ocflogic.ranking.operators.c_revision.branching import keeping, low_falsifier, minimal_subset
from ocflogic.ranking.operators.c_revision.settling import Goal
from ocflogic.solvers.arithmetic.pareto import ParetoSearch, Vector
from ocflogic.solvers.arithmetic.smt import Smt, declare_nonnegative, total
from ocflogic.text import integer_text


class RevisionProposals:
    """The search for impacts of the `free` goals, given the `lowest` threshold that each can have.

    In z3, `n7` is the impact of goal 7, and `f7_2` says that its witness falsifies goal 2. Its
    threshold and its witness's old rank exceed the least that they can be by `t7` and `w7`.
    """

    def __init__(
        self, engine: Engine, goals: Sequence[Goal], free: list[int], lowest: Sequence[int]
    ) -> None:
        self._engine, self._goals, self._free, self._lowest = engine, goals, free, lowest
        self._best = [engine.least(goal.verified) or 0 for goal in goals]
        self._may_falsify: defaultdict[int, list[int]] = defaultdict(list)
        self._solver = Smt()
        self._solver.tell(
            declare_nonnegative(f"{kind}{index}", "Int")
            for index in range(len(goals))
            for kind in "ntw"
        )

    def other_minimal(self, known: Sequence[Vector]) -> Iterator[Vector]:
        """All minimal vectors but the `known` ones."""
        names = {index: f"n{index}" for index in self._free}
        return ParetoSearch(self._solver, names, self._passes).other_minimal(known)

    def _passes(self, impacts: Vector, values: Mapping[str, Fraction]) -> bool:
        """Try a proposal, and learn from each goal that it fails."""
        trial, passed = self._engine.copy(), True
        for index, impact in impacts.items():
            trial.shift(self._goals[index].falsified, impact)
        for index, goal in enumerate(self._goals):
            if (ranks := goal.shortfall(trial)) is not None:
                passed, (threshold, against) = False, ranks
                self._learn_falsifier(index, trial, impacts, against)
                if self._lowest[index] + values.get(f"t{index}", 0) < threshold:
                    self._learn_witness(index, values)
        return passed

    def _learn_falsifier(self, index: int, trial: Engine, impacts: Vector, against: int) -> None:
        goal = self._goals[index]
        paying, rank = low_falsifier(trial, self._goals, goal, self._free, against + 1)
        old = rank - sum(impacts[other] for other in paying)
        lifted = total([_number(old), *(f"n{other}" for other in paying)])
        self._require(f"(>= {lifted} {self._threshold(index)})")

    def _learn_witness(self, index: int, values: Mapping[str, Fraction]) -> None:
        goal, best = self._goals[index], self._best[index]
        claimed = best + values.get(f"w{index}", 0)
        kept = [other for other in self._free if not values.get(f"f{index}_{other}")]

        def least(among: Iterable[int]) -> int | None:
            return self._engine.least(keeping(goal.verified, self._goals, among))

        while (rank := least(kept)) is None or rank > claimed:
            reason = minimal_subset(kept, lambda among: least(sorted(among)) == rank)
            escapes = [self._falsifies(index, other) for other in reason]
            if rank is not None:
                escapes.append(f"(>= w{index} {_number(rank - best)})")
            self._require(f"(or {' '.join(escapes)})")
            kept = [other for other in kept if other not in reason]
        paid = (f"(ite f{index}_{other} n{other} 0)" for other in self._may_falsify[index])
        reached = total([_number(best + goal.strength), f"w{index}", *paid])
        self._require(f"(>= {self._threshold(index)} {reached})")

    def _falsifies(self, index: int, other: int) -> str:
        """The flag for a witness that falsifies another goal, and so lies above its threshold."""
        flag = f"f{index}_{other}"
        if other not in self._may_falsify[index]:
            self._may_falsify[index].append(other)
            self._solver.tell([f"(declare-const {flag} Bool)"])
            above = total([self._threshold(other), _number(self._goals[index].strength)])
            self._require(f"(=> {flag} (>= {self._threshold(index)} {above}))")
        return flag

    def _require(self, constraint: str) -> None:
        self._solver.tell([f"(assert {constraint})"])

    def _threshold(self, index: int) -> str:
        return f"(+ t{index} {_number(self._lowest[index])})"


def _number(value: int) -> str:
    return integer_text(value) if value >= 0 else f"(- {integer_text(-value)})"
