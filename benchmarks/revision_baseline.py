"""The baseline for iterated revision: weighted formulas, and a fresh RC2 for each query.

It takes conditionals as integer literals, so it pays nothing for parsing.
"""

from pysat.examples.rc2 import RC2, RC2Stratified
from pysat.formula import WCNF


class FreshMaxSat:
    """Definition 2 from a uniform start. A rank is `offset` plus the weights of the true cubes."""

    def __init__(self, variables, stratified=False):
        self.variables = variables
        self.stratified = stratified
        self.offset = 0
        self.terms = []

    def extreme(self, clauses, greatest=False):
        problem = WCNF()
        problem.extend(clauses)
        for number, (cube, weight) in enumerate(self.terms, self.variables + 1):
            if greatest:
                problem.extend([-number, literal] for literal in cube)
                problem.append([number], weight=weight)
            else:
                problem.append([-literal for literal in cube], weight=weight)
        with (RC2Stratified if self.stratified and self.terms else RC2)(problem) as solver:
            solver.compute()
            cost = solver.cost
        return self.offset + (sum(w for _, w in self.terms) - cost if greatest else cost)

    def rank(self, cube):
        return self.extreme([[literal] for literal in cube])

    def revise(self, antecedent, consequent):
        falsified = [*antecedent, -consequent]
        worst = self.extreme([[literal] for literal in [*antecedent, consequent]], greatest=True)
        against = self.rank(falsified)
        if against - worst < 1:
            self.offset -= self.extreme([[-literal for literal in falsified]])
            self.terms.append((falsified, worst + 1 - against))
