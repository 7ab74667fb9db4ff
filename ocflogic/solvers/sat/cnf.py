"""Formulas as a list of clauses with exactly one model for each of their worlds."""

from collections.abc import Iterable, Sequence
from itertools import combinations, compress, product

from ocflogic.logic.formula import Formula, Relation, conjuncts, interpret, negation
from ocflogic.logic.variable import Variable

_PAIRWISE = 6  # values up to which each two exclude each other directly


class Cnf:
    """A Boolean variable has one number, and any other variable one for each value.

    The remaining numbers are gates, which the variables determine.
    """

    def __init__(self, variables: Iterable[Variable]) -> None:
        self.clauses: list[Sequence[int]] = []
        self.size = 0
        self.values: dict[Variable, list[int]] = {}
        self._literals: dict[Formula, int] = {}
        for variable in variables:
            first = self.size + 1
            self.size += 1 if variable.is_boolean else len(variable.values)
            numbers = list(range(first, self.size + 1))
            self.values[variable] = [-first, first] if variable.is_boolean else numbers
        for variable, literals in self.values.items():
            if not variable.is_boolean:
                self._exactly_one(literals)

    def require(self, formula: Formula) -> None:
        """Add the clauses of a formula."""
        for part in conjuncts(formula):
            if isinstance(part, Relation):
                self.clauses += compress(self.cells(part.variables), ~part.allowed.ravel())
            else:
                self.clauses.append(self.clause(part))

    def clause(self, formula: Formula) -> list[int]:
        """One clause that holds when the formula does."""
        return [-interpret(part, self, self._literals) for part in conjuncts(negation(formula))]

    def cells(self, variables: Sequence[Variable]) -> Iterable[Sequence[int]]:
        """For each cell of a table over these variables, the clause that rules it out."""
        return product(*([-literal for literal in self.values[v]] for v in variables))

    def atom(self, variable: Variable, indices: frozenset[int]) -> int:
        literals = self.values[variable]
        return -self.conjoin([-literals[index] for index in sorted(indices)])

    def negate(self, literal: int) -> int:
        return -literal

    def conjoin(self, literals: Sequence[int]) -> int:
        if len(literals) == 1:
            return literals[0]
        gate = self.size = self.size + 1
        self.clauses += [(-gate, literal) for literal in literals]
        self.clauses.append([gate, *(-literal for literal in literals)])
        return gate

    def _exactly_one(self, literals: list[int]) -> None:
        self.clauses.append(literals)
        while literals:
            chunks = [literals[i : i + _PAIRWISE] for i in range(0, len(literals), _PAIRWISE)]
            self.clauses += [(-a, -b) for chunk in chunks for a, b in combinations(chunk, 2)]
            literals = [-self.conjoin([-x for x in chunk]) for chunk in chunks if len(chunks) > 1]
