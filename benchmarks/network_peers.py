"""toulbar2, RC2 and pyAgrum on the models of `network_models`. Each returns the least costs."""

import math

import numpy as np
import pyagrum
import pytoulbar2
from pysat.examples.rc2 import RC2Stratified
from pysat.formula import WCNF

TOP = 10**7


def cost_function_network(sizes, incremental=False):
    network = pytoulbar2.CFN(TOP)
    if incremental:  # Preprocessing must not remove values or variables, which evidence may name.
        options = network.Option
        options.DEE = options.preprocessFunctional = 0
        options.elimDegree = options.elimDegree_preprocessing = -1
        options.costfuncSeparate = False
    for variable, size in enumerate(sizes):
        network.AddVariable(f"x{variable}", range(size))
    return network


def _toulbar2(model, incremental=False):
    network = cost_function_network(model.sizes, incremental)
    for scope, costs in model.tables:
        network.AddFunction(scope, np.minimum(costs, TOP).astype(int).ravel().tolist())
    return network


def toulbar2_afresh(model):
    found = []
    for evidence in model.evidence:
        network = _toulbar2(model)
        network.MultipleAssign(list(evidence), list(evidence.values()))
        found.append(round(network.Solve()[1]))
    return found


def toulbar2_incremental(model):
    network, found = _toulbar2(model, incremental=True), []
    bound = network.SolveFirst()
    for evidence in model.evidence:
        depth = network.Depth()
        network.SetUB(bound)
        network.Store()
        network.MultipleAssign(list(evidence), list(evidence.values()))
        found.append(round(network.SolveNext()[1]))
        network.Restore(depth)
    return found


def rc2(model):
    """Stratified, on the direct encoding: a literal for each value and for each cost of a table."""
    formula, literals, size = WCNF(), [], 0
    for count in model.sizes:
        own = list(range(size + 1, size + count + 1)) if count > 2 else [-size - 1, size + 1]
        literals.append(own)
        size = own[-1]
        if count > 2:
            formula.hard += [own] + [[-a, -b] for i, a in enumerate(own) for b in own[:i]]
    for scope, costs in model.tables:
        paid = {math.inf: []}
        for cell in np.argwhere(costs).tolist():
            if (cost := costs[tuple(cell)]) not in paid:
                size += 1
                paid[cost] = [size]
                formula.append([-size], weight=int(cost))
            formula.hard.append(
                [-literals[x][i] for x, i in zip(scope, cell, strict=True)] + paid[cost]
            )
    formula.nv, found = size, []
    for evidence in model.evidence:
        with RC2Stratified(formula, adapt=True, exhaust=True, minz=True) as solver:
            for variable, value in evidence.items():
                solver.add_clause([literals[variable][value]])
            solver.compute()
            found.append(solver.cost)
    return found


def pyagrum_posteriors(model, queries):
    """Sum-product on the probabilities that the ranks stand for, on one thread."""
    pyagrum.setNumberOfThreads(1)
    network = pyagrum.BayesNet()
    for variable, size in enumerate(model.sizes):
        network.add(pyagrum.RangeVariable(f"x{variable}", "", 0, size - 1))
    for (*parents, variable), costs in model.tables:
        for parent in reversed(parents):
            network.addArc(parent, variable)
        odds = 0.5**costs
        network.cpt(variable).fillWith((odds / odds.sum(axis=-1, keepdims=True)).ravel().tolist())
    inference, possible = pyagrum.LazyPropagation(network), []
    for evidence in model.evidence[:queries]:
        inference.setEvidence(evidence)
        inference.makeInference()
        posteriors = [inference.posterior(x).tolist() for x in range(len(model.sizes))]
        possible.append([[p > 0 for p in posterior] for posterior in posteriors])
    return possible
