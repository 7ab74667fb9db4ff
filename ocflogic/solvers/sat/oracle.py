"""One incremental SAT solver that knows formulas by literals."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import compress, islice, product

import pysolvers
from pysat.solvers import Glucose4

from ocflogic.logic.bits import bit_count, code_among
from ocflogic.logic.cost_table import CostTable, CostTerm
from ocflogic.logic.formula import AND, ATOM, NOT, OR, Formula, Relation, interpret, subformulas
from ocflogic.logic.variable import Variable
from ocflogic.solvers.sat.pseudo_boolean import PseudoBoolean
from ocflogic.support.deadline import check_deadline

# Python sees the clock and Ctrl-C only between slices of a search.
_SLICE_CONFLICTS = 1000
_FEW_VALUES = 12


class Oracle:
    """Gives each formula a literal that is true exactly when the formula is (Tseitin's encoding).

    The clauses only define literals, so any number of problems can share one oracle and all it has
    learnt; what a problem demands goes into assumptions. Not for several threads at once.
    """

    def __init__(self) -> None:
        self.solver = Glucose4()
        self.size = 1  # the highest solver variable in use
        self.true = 1
        self.solver.add_clause([self.true])
        self.literals: dict[Formula, int] = {}
        self._bits: dict[Variable, list[int]] = {}
        self.first_size = (
            0  # once it had its first problem, for those who tell when it is cluttered
        )
        self.meter: Callable[[float], None] | None = None  # is told of each call's microseconds
        self._metered = 0.0
        self._costs: dict[CostTable, list[tuple[int, int]]] = {}
        self._values: dict[Variable, list[int]] = {}
        self.arithmetic = PseudoBoolean(self)

    def fresh(self) -> int:
        """A new solver variable."""
        self.size += 1
        return self.size

    def add(self, clauses: Iterable[Sequence[int]]) -> None:
        """Add clauses, in half the time that the solver's own method takes."""
        add_clause, glucose = pysolvers.glucose41_add_cl, self.solver.glucose
        for clause in clauses:
            add_clause(glucose, clause)

    def literal(self, formula: Formula) -> int:
        """The literal of a formula."""
        literals = self.literals
        if formula not in literals:
            # The commonest kinds skip `interpret`, whose calls would cost more than the clauses.
            for node in subformulas([formula], literals):
                if node.kind is NOT:
                    literals[node] = -literals[node.args[0]]
                elif node.kind is AND:
                    literals[node] = self.conjoin([literals[part] for part in node.args])
                elif node.kind is OR:
                    literals[node] = -self.conjoin([-literals[part] for part in node.args])
                elif node.kind is ATOM:
                    literals[node] = self.atom(node.variable, node.indices)
                else:
                    interpret(node, self, literals)
        return literals[formula]

    def bits(self, variable: Variable) -> list[int]:
        """The solver variables that spell a variable's value, the highest first."""
        bits = self._bits.get(variable)
        if bits is None:
            bits = [self.fresh() for _ in range(bit_count(variable))]
            if len(variable.values) < 1 << len(bits):
                self.solver.add_clause([code_among(range(len(variable.values)), bits, self)])
            self._bits[variable] = bits
        return bits

    def values(self, variable: Variable) -> list[int]:
        """A literal for each value of a variable."""
        literals = self._values.get(variable)
        if literals is None:
            if variable not in self._bits:  # the clause below keeps them to the codes of values
                self._bits[variable] = [self.fresh() for _ in range(bit_count(variable))]
            spellings = product(*[(-bit, bit) for bit in self._bits[variable]])
            literals = list(map(self.conjoin, islice(spellings, len(variable.values))))
            # With this the solver also sees at once that one value is left.
            self.solver.add_clause(literals)
            self._values[variable] = literals
        return literals

    def cells(self, variables: Sequence[Variable]) -> Iterator[tuple[int, ...]]:
        """For each cell of a table over these variables, the clause that rules it out."""
        return product(*([-literal for literal in self.values(v)] for v in variables))

    def clauses(self, formula: Formula) -> Iterable[Sequence[int]]:
        """Clauses that say that a formula holds, in fewer words than its literal needs."""
        if isinstance(formula, Relation):
            return compress(self.cells(formula.variables), (~formula.allowed).ravel().tolist())
        parts = formula.args if formula.kind is OR and formula.args else [formula]
        return [list(map(self.literal, parts))]

    def costs(self, term: CostTerm) -> list[tuple[int, int]]:
        """Literals with a cost each, which can be false unless the term has that cost.

        The cells of a table only imply their cost's literal. That is enough to minimise.
        """
        if not isinstance(term, CostTable):
            return [(self.literal(term), 1)]
        if term not in self._costs:
            costs = term.costs.ravel().tolist()
            if len(term.variables) == 1:
                pairs = zip(self.values(term.variables[0]), costs, strict=True)
                self._costs[term] = [pair for pair in pairs if pair[1]]
            else:
                literals = {cost: self.fresh() for cost in set(costs) if cost}
                cells = zip(self.cells(term.variables), costs, strict=True)
                self.add([(*c, literals[cost]) for c, cost in cells if cost])
                self._costs[term] = [(literal, cost) for cost, literal in literals.items()]
        return self._costs[term]

    def guard(self, formula: Formula) -> int:
        """A new literal that implies a formula."""
        guard = self.fresh()
        self.add([(-guard, *clause) for clause in self.clauses(formula)])
        return guard

    def atom(self, variable: Variable, indices: frozenset[int]) -> int:
        if len(indices) == 1 and 2 < len(variable.values) <= _FEW_VALUES:
            return self.values(variable)[min(indices)]
        bits = self.bits(variable)
        return (
            bits[0]
            if variable.is_boolean
            else code_among(indices, bits, self, len(variable.values))
        )

    @staticmethod
    def negate(literal: int) -> int:
        return -literal

    def conjoin(self, literals: Sequence[int]) -> int:
        if len(literals) < 2:
            return literals[0] if literals else self.true
        gate = self.fresh()
        # The solver's own method would double the time.
        add_clause, glucose = pysolvers.glucose41_add_cl, self.solver.glucose
        closing = [gate]
        for literal in literals:
            add_clause(glucose, (-gate, literal))
            closing.append(-literal)
        add_clause(glucose, closing)
        return gate

    def solve(self, assumptions: Iterable[int]) -> bool:
        """Whether the assumptions can all hold. Honours the time limit and Ctrl-C."""
        solver, assumptions = self.solver, _distinct(assumptions)
        while True:
            self._begin_call(len(assumptions))
            solver.conf_budget(_SLICE_CONFLICTS)
            answer: bool | None = solver.solve_limited(assumptions, True)
            if answer is not None:
                return answer

    def refutes(self, assumptions: Sequence[int], conflicts: int) -> bool:
        """Whether a short search shows that the assumptions cannot all hold."""
        self._begin_call(len(assumptions))
        self.solver.conf_budget(conflicts)
        return self.solver.solve_limited(_distinct(assumptions), True) is False

    def implied(self, assumptions: Sequence[int]) -> list[int]:
        """Literals that follow from the assumptions without any search."""
        self._begin_call(len(assumptions))
        # The solver's own method takes over Ctrl-C and does not hand it back.
        _, implied = pysolvers.glucose41_propagate(
            self.solver.glucose, _distinct(assumptions), 0, 0
        )
        return implied or []

    def _begin_call(self, assumptions: int) -> None:
        check_deadline()
        if self.meter is not None:
            # From the solver's counts, not the clock, so that every run takes the same course.
            counts = self.solver.accum_stats()
            before = self._metered
            self._metered = 0.06 * counts["propagations"] + 6 * counts["conflicts"]
            self.meter(12 + 0.2 * assumptions + self._metered - before)

    def core(self) -> list[int]:
        """After an unsatisfiable call, assumptions that cannot hold together."""
        return self.solver.get_core() or []

    def minimal_core(self, given: Sequence[int], assumptions: Iterable[int]) -> list[int]:
        """A minimal part of assumptions that cannot all hold under `given`."""
        needed: list[int] = []
        untested = sorted(assumptions)
        while untested:
            literal = untested.pop()
            if self.solve([*given, *needed, *untested]):
                needed.append(literal)
            else:
                untested = sorted(set(untested).intersection(self.core()))
        return needed

    def model(self) -> list[int]:
        """After a satisfiable call, the true literal of each solver variable v, at index v − 1."""
        model: list[int] = self.solver.get_model()
        # The solver has not met the latest variables if no clause mentions them.
        model.extend(range(-len(model) - 1, -self.size - 1, -1))
        return model

    def world(self, model: Sequence[int], variables: Iterable[Variable]) -> dict[Variable, int]:
        """The position of each variable's value in a model; the first if nothing mentions it."""
        known, bits_of = len(model), self._bits.get
        world = {}
        for variable in variables:
            code = 0
            for bit in bits_of(variable, ()):
                code += code + (bit <= known and model[bit - 1] > 0)
            world[variable] = code
        return world


def _distinct(assumptions: Iterable[int]) -> dict[int, None]:
    """Glucose has room for one decision level for each variable, and repeats would overrun it."""
    return assumptions if isinstance(assumptions, dict) else dict.fromkeys(assumptions)


def holds(model: Sequence[int], literal: int) -> bool:
    """Whether a literal that existed when the model was found is true in it."""
    return model[abs(literal) - 1] == literal
