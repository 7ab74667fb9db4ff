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
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction

from ocflogic.engines.protocol import Engine
from ocflogic.logic.formula import Formula, conjunction
from ocflogic.ranking.operators.c_revision.settling import Goal
from ocflogic.solvers.smt import Smt, declare_nonnegative, total
from ocflogic.text import integer_text

Impacts = dict[int, int]


class Proposals:
    """The search for impacts of the `free` goals, given the `lowest` threshold that each can have.

    In z3, `i7` is the impact of goal 7, and `f7_2` says that its witness falsifies goal 2. Its
    threshold and its witness's old rank exceed the least that they can be by `t7` and `w7`.
    """

    def __init__(
        self, engine: Engine, goals: Sequence[Goal], free: Sequence[int], lowest: Sequence[int]
    ) -> None:
        self._engine, self._goals, self._free, self._lowest = engine, goals, free, lowest
        self._kept = [~goal.falsified for goal in goals]
        self._best = [engine.least(goal.verified) or 0 for goal in goals]
        self._may_falsify: defaultdict[int, list[int]] = defaultdict(list)
        self._switches: dict[str, str] = {}
        self._solver = Smt()
        self._solver.tell(
            declare_nonnegative(f"{kind}{index}", "Int")
            for index in range(len(goals))
            for kind in "itw"
        )

    def other_minimal(self, known: Sequence[Impacts]) -> Iterator[Impacts]:
        """All minimal vectors but the `known` ones."""
        for vector in known:
            self._exclude_from(vector)
        latest = known[-1] if known else {}
        while (solution := self._solution({}, near=latest)) is not None:
            latest = self._minimal_below(solution)
            yield latest

    def _minimal_below(self, vector: Impacts) -> Impacts:
        """z3 may lower a huge impact by 1 at a time, so one that gives way is bisected."""
        while True:
            self._exclude_from(vector)
            lower = self._solution(vector, near=vector)
            if lower is None:
                return vector
            index = max((i for i in lower if lower[i] < vector[i]), key=lower.__getitem__)
            vector, least = lower, 0
            while least < vector[index]:
                middle = (least + vector[index]) // 2
                if (lower := self._solution(vector | {index: middle}, near=vector)) is None:
                    least = middle + 1
                else:
                    vector = lower

    def _exclude_from(self, vector: Impacts) -> None:
        """Rule out a vector and all that lie above it."""
        lower = (f"(< i{index} {_number(impact)})" for index, impact in vector.items() if impact)
        self._require(f"(or false {' '.join(lower)})")

    def _solution(self, at_most: Impacts, near: Impacts) -> Impacts | None:
        """Impacts that work. Staying `near` others that do leaves few goals to repair."""
        bounds = self._assumptions("<=", at_most)
        wishes = dict.fromkeys(self._assumptions(">=", near) + self._assumptions("<=", near))
        for bound in bounds:
            wishes.pop(bound, None)
        while True:
            if self._solver.check([*bounds, *wishes]):
                values = self._solver.values()
                impacts = {index: int(values.get(f"i{index}", 0)) for index in self._free}
                if self._passes(impacts, values):
                    return impacts
            elif blamed := [wish for wish in self._solver.core() if wish in wishes]:
                del wishes[blamed[0]]
            else:
                return None

    def _passes(self, impacts: Impacts, values: Mapping[str, Fraction]) -> bool:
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

    def _learn_falsifier(self, index: int, trial: Engine, impacts: Impacts, rank: int) -> None:
        worlds = self._goals[index].falsified
        others = [other for other in self._free if other != index]

        def suffice(falsified: set[int]) -> bool:
            kept = (other for other in others if other not in falsified)
            return trial.least(self._keeping(worlds, kept)) == rank

        paying = _minimal_subset(others, suffice) + [index] * (index in impacts)
        old = rank - sum(impacts[other] for other in paying)
        lifted = total([_number(old), *(f"i{other}" for other in paying)])
        self._require(f"(>= {lifted} {self._threshold(index)})")

    def _learn_witness(self, index: int, values: Mapping[str, Fraction]) -> None:
        goal, best = self._goals[index], self._best[index]
        claimed = best + values.get(f"w{index}", 0)
        kept = [other for other in self._free if not values.get(f"f{index}_{other}")]

        def least(among: Iterable[int]) -> int | None:
            return self._engine.least(self._keeping(goal.verified, among))

        while (rank := least(kept)) is None or rank > claimed:
            reason = _minimal_subset(kept, lambda among: least(sorted(among)) == rank)
            escapes = [self._falsifies(index, other) for other in reason]
            if rank is not None:
                escapes.append(f"(>= w{index} {_number(rank - best)})")
            self._require(f"(or {' '.join(escapes)})")
            kept = [other for other in kept if other not in reason]
        paid = (f"(ite f{index}_{other} i{other} 0)" for other in self._may_falsify[index])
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

    def _keeping(self, worlds: Formula, indices: Iterable[int]) -> Formula:
        return conjunction([worlds, *(self._kept[index] for index in indices)])

    def _threshold(self, index: int) -> str:
        return f"(+ t{index} {_number(self._lowest[index])})"

    def _assumptions(self, relation: str, vector: Impacts) -> list[str]:
        """For each impact, the name of an assumption that bounds it."""
        bounds = [f"({relation} i{index} {_number(impact)})" for index, impact in vector.items()]
        for bound in bounds:
            if bound not in self._switches:
                name = self._switches[bound] = f"s{len(self._switches)}"
                self._solver.tell([f"(declare-const {name} Bool) (assert (=> {name} {bound}))"])
        return [self._switches[bound] for bound in bounds]

    def _require(self, constraint: str) -> None:
        self._solver.tell([f"(assert {constraint})"])


def _minimal_subset(items: list[int], suffices: Callable[[set[int]], bool]) -> list[int]:
    """A minimal subset that suffices, given that all do and that more never hurts (QuickXplain)."""

    def needed(given: set[int], candidates: list[int], grew: bool) -> list[int]:
        if grew and suffices(given):
            return []
        if len(candidates) <= 1:
            return candidates
        left, right = candidates[: len(candidates) // 2], candidates[len(candidates) // 2 :]
        from_right = needed(given.union(left), right, True)
        return needed(given.union(from_right), left, bool(from_right)) + from_right

    return needed(set(), items, True)


def _number(value: int) -> str:
    return integer_text(value) if value >= 0 else f"(- {integer_text(-value)})"
