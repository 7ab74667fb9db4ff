"""A list of conditionals in one incremental SAT solver.

Rules are known by their positions in the list. A strict fact F is the rule (false | ¬F), which
nothing tolerates, so the algorithms need no second kind of constraint.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import NamedTuple

from ocflogic.inference.search.allowance import Allowance
from ocflogic.logic.conditional import Conditional
from ocflogic.logic.variable import Variable
from ocflogic.solvers.sat.maxsat import minimise
from ocflogic.solvers.sat.oracle import Oracle


class EncodedQuery(NamedTuple):
    """A conditional (B|A), with the literals of A, AB and A¬B."""

    conditional: Conditional
    applies: int
    verified: int
    falsified: int

    @property
    def opposite(self) -> "EncodedQuery":
        """(¬B|A)."""
        opposite = Conditional(~self.conditional.consequent, self.conditional.antecedent)
        return EncodedQuery(opposite, self.applies, self.falsified, self.verified)


class _MeteredOracle(Oracle):
    """Charges each call to an allowance, while there is one."""

    allowance: Allowance | None = None

    def solve(self, assumptions: Iterable[int]) -> bool:
        if self.allowance is not None:
            self.allowance.spend(20 + self.size // 8)
        return super().solve(assumptions)


class Encoding:
    """Has two literals for each rule: its antecedent `applies`, and the rule is `falsified`.

    No rule is ever asserted, so any subset of them can be reasoned about through assumptions.
    """

    def __init__(self, conditionals: Sequence[Conditional]) -> None:
        self.conditionals = conditionals
        oracle = self.oracle = _MeteredOracle()
        self.solve = oracle.solve
        literal = oracle.literal
        halves = [(literal(rule.antecedent), literal(rule.consequent)) for rule in conditionals]
        self.applies = [given for given, _ in halves]
        self.falsified = _gates(oracle, [(given, -then) for given, then in halves])
        self.rules = range(len(conditionals))
        self._fresh_size = oracle.size

    @property
    def is_cluttered(self) -> bool:
        """Whether what past queries left behind slows the solver more than starting anew would."""
        return self.oracle.size > 2 * self._fresh_size + 1000

    @cached_property
    def mentions(self) -> dict[Variable, list[int]]:
        """The rules in which each variable occurs."""
        found: dict[Variable, list[int]] = {}
        for rule, conditional in enumerate(self.conditionals):
            for variable in conditional.variables:
                found.setdefault(variable, []).append(rule)
        return found

    def query(self, conditional: Conditional) -> EncodedQuery:
        """Encode a conditional that is not one of the rules."""
        oracle = self.oracle
        given, then = oracle.literal(conditional.antecedent), oracle.literal(conditional.consequent)
        verified, falsified = oracle.conjoin((given, then)), oracle.conjoin((given, -then))
        return EncodedQuery(conditional, given, verified, falsified)

    def keeping(self, rules: Iterable[int]) -> list[int]:
        """Assumptions that none of the rules is falsified."""
        first = -self.falsified.start
        return [first - rule for rule in rules]

    def broken(self, model: Sequence[int] | None = None) -> set[int]:
        """The rules that a model falsifies; by default the latest one."""
        first, stop = self.falsified.start, self.falsified.stop
        gates = (model or self.oracle.model())[first - 1 : stop - 1]
        return {literal - first for literal in gates if literal > 0}

    def verifying(self, rule: int) -> list[int]:
        """Assumptions that a rule is verified."""
        return [self.applies[rule], -self.falsified[rule]]

    def applying(self, rules: Iterable[int]) -> set[int]:
        """Those of the rules whose antecedents hold in the latest model."""
        model, applies = self.oracle.model(), self.applies
        return {rule for rule in rules if model[abs(applies[rule]) - 1] == applies[rule]}

    def blamed(self) -> set[int]:
        """After an unsatisfiable call, the kept rules that it rests on."""
        gates = self.falsified
        return {-kept - gates.start for kept in self.oracle.core() if -kept in gates}

    def cheapest(
        self, given: Sequence[int], impacts: Mapping[int, int]
    ) -> tuple[int, set[int]] | None:
        """The least sum of impacts that a world under `given` pays, and what it falsifies."""
        falsified = self.falsified
        wanted = {-falsified[rule]: impact for rule, impact in impacts.items() if impact}
        optimum = minimise(self.oracle, given, wanted)
        return None if optimum is None else (optimum.cost, self.broken(optimum.model))

    def minimal_unkeepable(self, given: Sequence[int], rules: Iterable[int]) -> list[int]:
        """A minimal part of rules that cannot all be kept under `given`."""
        core = self.oracle.minimal_core(given, self.keeping(rules))
        return sorted(self.falsified.index(-kept) for kept in core)

    @contextmanager
    def switch(self) -> Iterator[int]:
        """A literal to guard clauses with, which are void after the block."""
        literal = self.oracle.fresh()
        try:
            yield literal
        finally:
            self.oracle.solver.add_clause([-literal])

    @contextmanager
    def metered(self, allowance: Allowance) -> Iterator[None]:
        """Make the solver raise `Exhausted` in this block once the allowance is used up."""
        self.oracle.allowance = allowance
        try:
            yield
        finally:
            self.oracle.allowance = None

    def require(self, clause: Sequence[int]) -> None:
        """Add a clause, which must be guarded by a literal that only its author assumes."""
        self.oracle.solver.add_clause(clause)

    def forbid(self, guard: int, rules: Iterable[int]) -> None:
        """Make `guard` imply that none of the rules is falsified."""
        add_clause = self.oracle.solver.add_clause
        for kept in self.keeping(rules):
            add_clause((-guard, kept))


def _gates(oracle: Oracle, pairs: Sequence[tuple[int, int]]) -> range:
    """Conjunctions with consecutive numbers, so that one slice of a model shows them all."""
    first = oracle.size + 1
    for pair in pairs:
        oracle.conjoin(pair)
    return range(first, oracle.size + 1)
