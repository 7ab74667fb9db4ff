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
from ocflogic.inference.search.cones import Cones
from ocflogic.inference.search.layered import Layered
from ocflogic.inference.systems.c.circuit import Circuit
from ocflogic.inference.systems.c.constraints import Constraints, unknown_for
from ocflogic.inference.systems.c.slacks import Slacks
from ocflogic.solvers.arithmetic.pareto import ParetoSearch, Vector
from ocflogic.solvers.arithmetic.smt import Smt, declare_nonnegative, total
from ocflogic.text import integer_text


class Proposals:
    """In z3, `n7` is the impact of rule 7, `c7` that cost, and `f7_2` says it includes `n2`."""

    def __init__(self, base: Layered, strengths: Sequence[int]) -> None:
        self._base, self._strengths = base, strengths
        self._solver = Smt()
        self._paid: defaultdict[int, set[int]] = defaultdict(set)
        self._solver.tell(
            declare_nonnegative(f"{kind}{rule}", "Int") for rule in base.level for kind in "nc"
        )
        circuit = Circuit(base.encoding.conditionals, base.level, Cones(base.encoding))
        circuit.allowance = Allowance(_circuit_allowance(len(base.level)))
        constraints = Constraints(circuit, Slacks(circuit), "Int", declared=base.level)
        self._is_described = False
        with suppress(Exhausted):
            accepted = [constraints.acceptance(rule, strengths[rule]) for rule in base.level]
            self._solver.tell(command for commands in accepted for command in commands)
            self._is_described = True

    def other_minimal(self, known: list[Vector], least_sum: bool) -> Iterator[Vector]:
        """All minimal vectors but the known ones; see `ParetoSearch`."""
        names = {rule: unknown_for(rule) for rule in self._base.level}
        passes = None if self._is_described else self._passes
        return ParetoSearch(self._solver, names, passes).other_minimal(known, least_sum)

    def _passes(self, impacts: Vector, values: Mapping[str, Fraction]) -> bool:
        lessons = [self._learn(rule, impacts, values) for rule in impacts]
        return not any(lessons)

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

    def _require(self, constraint: str) -> None:
        self._solver.tell([f"(assert {constraint})"])


def _circuit_allowance(rules: int) -> int:
    """Enough for a hierarchy. Where it takes more, z3 is better off without a circuit."""
    return min(5000 + 500 * rules + 20 * rules**2, 5_000_000)
