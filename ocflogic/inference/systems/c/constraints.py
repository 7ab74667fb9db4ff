"""A circuit's inequalities in z3, and the search for a c-representation through them."""

from collections.abc import Iterable, Iterator, Mapping
from fractions import Fraction
from math import lcm

from ocflogic.inference.search.allowance import Exhausted
from ocflogic.inference.systems.c.circuit import Circuit, Sum
from ocflogic.inference.systems.c.slacks import Slacks
from ocflogic.logic.conditional import Conditional
from ocflogic.solvers.arithmetic.smt import Smt, declare_nonnegative, total
from ocflogic.text import integer_text

_Z3_STEPS = 5  # that take about one unit of an allowance
_Z3_CALL_COST = 1000


def unknown_for(node: int) -> str:
    """The name in z3 of an impact or a minimum."""
    return f"n{node}"


class Constraints:
    """Writes inequalities between sums as SMT-LIB commands, and defines each node once."""

    def __init__(
        self, circuit: Circuit, slacks: Slacks, sort: str, declared: Iterable[int] = ()
    ) -> None:
        self._circuit, self._slacks, self._sort = circuit, slacks, sort
        self._declared = set(declared)
        self.attained: dict[int, list[Sum]] = {}  # the options that each may equal

    def acceptance(self, rule: int, strength: int) -> list[str]:
        """κ(A) + strength ≤ κ(A¬B)."""
        others = self._circuit.others_falsified(rule)
        if others is None:
            return []
        return self.inequality(self._circuit.antecedent_rank(rule), strength, others | {rule})

    def inequality(self, low: Sum, gap: int, high: Sum) -> list[str]:
        """low + gap ≤ high."""
        minima = self._circuit.minima
        # A minimum that is only wanted large need not be attained, which spares z3 a choice.
        attained: dict[int, list[Sum]] = {}
        pending = list(low)
        while pending:
            node = pending.pop()
            if node in minima and node not in attained and node not in self.attained:
                least = self._slacks.least_option(node)
                attained[node] = minima[node] if least is None else [least]
                pending += (part for option in attained[node] for part in option)
        self.attained.update(attained)
        new = list(self._undeclared(low | high))
        commands = [declare_nonnegative(unknown_for(node), self._sort) for node in new]
        for node in new:
            bounds = (f"(<= {unknown_for(node)} {_text(o)})" for o in minima.get(node, ()))
            commands += [f"(assert {bound})" for bound in bounds]
        for node, options in attained.items():
            bounds = (f"(>= {unknown_for(node)} {_text(option)})" for option in options)
            commands.append(f"(assert (or {' '.join(bounds)}))")
        return [*commands, f"(assert (<= (+ {integer_text(gap)} {_text(low)}) {_text(high)}))"]

    def _undeclared(self, nodes: Iterable[int]) -> Iterator[int]:
        pending = list(nodes)
        while pending:
            if (node := pending.pop()) not in self._declared:
                self._declared.add(node)
                yield node
                for option in self._circuit.minima.get(node, ()):
                    pending += option


class CircuitSearch:
    """Looks for impacts with κ(A¬B) + gap ≤ κ(AB). Both formulas must have possible worlds.

    z3 starts with that inequality alone. A rule's own is added once a solution has a best world
    falsify the rule. Every other rule can take a huge impact: that accepts it, and raises only the
    sides that should be high.
    """

    def __init__(self, circuit: Circuit, slacks: Slacks, query: Conditional, gap: int) -> None:
        self._circuit, self._slacks, self._query, self._gap = circuit, slacks, query, gap
        self._constraints = Constraints(circuit, slacks, "Real")
        self._solver: Smt | None = None
        self._low_sides: list[Sum] = []
        self._included: set[int] = set()
        self._wanted: list[int] = []
        self._sides: tuple[Sum, Sum] | None = None

    def compile_sides(self) -> tuple[Sum, Sum]:
        """The query's own two sides, which is the first step."""
        self._sides = self._sides or self._circuit.sides(self._query)
        return self._sides

    def run(self) -> dict[int, int] | None:
        """The impacts of the rules that matter, or `None` if there are none."""
        circuit = self._circuit
        if self._solver is None:
            low, high = self.compile_sides()
            if self._slacks.outweighs(low, high, strictly=not self._gap):
                return None
            commands = self._constraints.inequality(low, self._gap, high)
            self._solver = Smt()
            self._solver.tell(commands)
            self._low_sides.append(low)
        while True:
            while self._wanted:
                self._low_sides.append(circuit.antecedent_rank(rule := self._wanted[-1]))
                self._solver.tell(self._constraints.acceptance(rule, 1))
                self._included.add(self._wanted.pop())
            circuit.allowance.spend(_Z3_CALL_COST)
            verdict = self._solver.check(effort=1 + int(circuit.allowance.left * _Z3_STEPS))
            if verdict is None:
                raise Exhausted
            if not verdict:
                return None
            values = self._solver.values()
            self._wanted = sorted(self._falsified(values) - self._included)
            if not self._wanted:
                impacts = {r: values.get(unknown_for(r), Fraction()) for r in self._included}
                scale = lcm(*(impact.denominator for impact in impacts.values()))
                return {rule: int(impact * scale) for rule, impact in impacts.items()}

    def _falsified(self, values: Mapping[str, Fraction]) -> set[int]:
        """The rules that the best worlds of the low sides falsify in a solution."""

        def value(nodes: Sum) -> Fraction | int:
            return sum(values.get(unknown_for(node), 0) for node in nodes)

        attained, seen = self._constraints.attained, set()
        pending = [node for side in self._low_sides for node in side]
        while pending:
            if (node := pending.pop()) not in seen:
                seen.add(node)
                pending += min(attained.get(node, ()), key=value, default=())
        return seen - attained.keys()


def _text(nodes: Sum) -> str:
    return total(map(unknown_for, sorted(nodes)))
