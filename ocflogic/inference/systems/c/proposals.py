"""Minimal c-representations from z3, which proposes impacts until all rules are accepted.

A base that has a small `Circuit` is described to z3 in full. Of any other it starts out knowing
nothing. Each rule then has an unknown for the cost of its cheapest verifying world. Whenever a
proposal fails for a rule, z3 is told of a falsifying world that is too cheap, or of a set of rules
of which every verifying world falsifies one.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction

from ocflogic.inference.search.allowance import Allowance, Exhausted
from ocflogic.inference.search.layered import Layered
from ocflogic.inference.systems.c.circuit import Circuit
from ocflogic.inference.systems.c.cones import Cones
from ocflogic.inference.systems.c.constraints import Constraints
from ocflogic.solvers.smt import Smt, declare_nonnegative, total
from ocflogic.text import integer_text


class Proposals:
    """In z3, `n7` is the impact of rule 7, `c7` that cost, and `f7_2` says it includes `n2`."""

    def __init__(self, base: Layered, strengths: Sequence[int]) -> None:
        self._base, self._strengths = base, strengths
        self._solver = Smt()
        self._paid: defaultdict[int, set[int]] = defaultdict(set)
        self._switches: dict[str, str] = {}
        self._solver.tell(
            declare_nonnegative(f"{kind}{rule}", "Int") for rule in base.level for kind in "nc"
        )
        circuit = Circuit(base.encoding.conditionals, base.level, Cones(base))
        circuit.allowance = Allowance(_circuit_allowance(len(base.level)))
        constraints = Constraints(circuit, "Int", declared=base.level)
        self._is_described = False
        with suppress(Exhausted):
            accepted = [constraints.acceptance(rule, strengths[rule]) for rule in base.level]
            self._solver.tell(command for commands in accepted for command in commands)
            self._is_described = True

    def other_minimal(
        self, known: list[dict[int, int]], least_sum: bool
    ) -> Iterator[dict[int, int]]:
        """All minimal vectors but the known ones, of which there must be one.

        With `least_sum`, a vector is left out if its sum is above that of an earlier one.
        """
        for vector in known:
            self._require(_somewhere_below(vector))
        latest = known[-1]
        while True:
            if least_sum:
                summed = total(f"n{rule}" for rule in latest)
                self._require(f"(<= {summed} {integer_text(sum(latest.values()))})")
            if (proposal := self._accepted([], latest)) is None:
                return
            latest = self._minimal_below(proposal)
            yield latest

    def _minimal_below(self, vector: dict[int, int]) -> dict[int, int]:
        """z3 may lower a huge impact by 1 at a time, so one that gives way is bisected."""
        while True:
            # All that lies above a solution can go, since only the last one is wanted.
            self._require(_somewhere_below(vector))
            lower = self._at_most(vector)
            if lower is None:
                return vector
            rule = max((r for r in lower if lower[r] < vector[r]), key=lower.__getitem__)
            vector, least = lower, 0
            while least < vector[rule]:
                middle = (least + vector[rule]) // 2
                if (lower := self._at_most(vector | {rule: middle})) is None:
                    least = middle + 1
                else:
                    vector = lower

    def _at_most(self, vector: dict[int, int]) -> dict[int, int] | None:
        return self._accepted(self._bounds("<=", vector), vector)

    def _accepted(self, given: list[str], near: dict[int, int]) -> dict[int, int] | None:
        """A c-representation under assumptions. Staying `near` one leaves few rules to repair."""
        wanted = dict.fromkeys(self._bounds(">=", near) + self._bounds("<=", near))
        for switch in given:
            del wanted[switch]
        while True:
            if self._solver.check([*given, *wanted]):
                values = self._solver.values()
                impacts = {rule: int(values.get(f"n{rule}", 0)) for rule in self._base.level}
                unchecked = () if self._is_described else impacts
                lessons = [self._learn(rule, impacts, values) for rule in unchecked]
                if not any(lessons):
                    return impacts
            elif blamed := [switch for switch in self._solver.core() if switch in wanted]:
                del wanted[blamed[0]]
            else:
                return None

    def _learn(self, rule: int, impacts: dict[int, int], values: Mapping[str, Fraction]) -> bool:
        """Rule a proposal out if it does not accept the rule; say whether that was so."""
        base = self._base = self._base.tidied()
        encoding = base.encoding
        given = [base.possible, *encoding.verifying(rule)]
        best = encoding.cheapest(given, impacts) if base.level[rule] else None
        cost = 0 if best is None else best[0]
        strength = self._strengths[rule]
        if impacts[rule] >= cost + strength:
            return False
        broken = base.cheapest([encoding.falsified[rule]], impacts)
        if broken is None or sum(map(impacts.__getitem__, broken)) >= cost + strength:
            return False
        falsifier = total(f"n{other}" for other in broken)
        self._require(f"(<= (+ c{rule} {integer_text(strength)}) {falsifier})")
        if values.get(f"c{rule}", 0) < cost:
            kept = {j for j, impact in impacts.items() if impact and not values.get(f"f{rule}_{j}")}
            while not encoding.solve([*given, *encoding.keeping(kept)]):
                core = encoding.minimal_unkeepable(given, encoding.blamed())
                kept.difference_update(core)
                self._pay_for_one(rule, core)
            paid = (f"(ite f{rule}_{other} n{other} 0)" for other in self._paid[rule])
            self._require(f"(>= c{rule} {total(paid)})")
        return True

    def _pay_for_one(self, rule: int, core: list[int]) -> None:
        for other in set(core) - self._paid[rule]:
            self._paid[rule].add(other)
            self._solver.tell([f"(declare-const f{rule}_{other} Bool)"])
            self._require(f"(=> f{rule}_{other} (> c{rule} c{other}))")
        self._require(f"(or {' '.join(f'f{rule}_{other}' for other in core)})")

    def _bounds(self, relation: str, vector: Mapping[int, int]) -> list[str]:
        """For each impact, the name of an assumption that bounds it."""
        bounds = [f"({relation} n{rule} {integer_text(x)})" for rule, x in vector.items()]
        for bound in bounds:
            if bound not in self._switches:
                name = self._switches[bound] = f"s{len(self._switches)}"
                self._solver.tell([f"(declare-const {name} Bool) (assert (=> {name} {bound}))"])
        return [self._switches[bound] for bound in bounds]

    def _require(self, constraint: str) -> None:
        self._solver.tell([f"(assert {constraint})"])


def _somewhere_below(vector: Mapping[int, int]) -> str:
    lower = (f"(< n{rule} {integer_text(impact)})" for rule, impact in vector.items())
    return f"(or false {' '.join(lower)})"


def _circuit_allowance(rules: int) -> int:
    """Enough for a hierarchy. Where it takes more, z3 is better off without a circuit."""
    return min(5000 + 500 * rules + 20 * rules**2, 5_000_000)
