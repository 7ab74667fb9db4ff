"""How formulas connect their variables."""

from collections.abc import Container, Iterable
from itertools import pairwise
from typing import TypeVar

from ocflogic.logic.cost_table import CostTerm
from ocflogic.logic.formula import AND, ATOM, NOT, Defined, Formula, subformulas
from ocflogic.logic.variable import Variable

T = TypeVar("T", bound=CostTerm)


def components(formulas: Iterable[T], ignored: Container[Variable] = ()) -> list[list[T]]:
    """The groups that shared variables, other than `ignored` ones, connect."""
    order = {formula: position for position, formula in enumerate(formulas)}
    users: dict[Variable, list[T]] = {}
    for formula in order:
        for variable in formula.variables:
            if variable not in ignored:
                users.setdefault(variable, []).append(formula)
    groups: list[list[T]] = []
    placed: set[T] = set()
    for seed in order:
        if seed in placed:
            continue
        group, stack = [], [seed]
        while stack:
            formula = stack.pop()
            if formula not in placed:
                placed.add(formula)
                group.append(formula)
                for variable in formula.variables:
                    stack += users.pop(variable, ())
        groups.append(sorted(group, key=order.__getitem__))
    return groups


def variables_of(formulas: Iterable[CostTerm]) -> list[Variable]:
    """The variables of several formulas, in the order of their first occurrence."""
    return list({variable: None for formula in formulas for variable in formula.variables})


def decision_order(formulas: Iterable[Formula]) -> list[Variable]:
    """The variables by first occurrence, except that one that guards another comes before it.

    A formula that was made from a BDD gets back an order in which that BDD is small.
    """
    leftmost: dict[Formula, Variable] = {}
    guards: dict[Variable, list[Variable]] = {}
    for node in subformulas(formulas):
        if node.kind is ATOM:
            leftmost[node] = node.variable
            guards.setdefault(node.variable, [])
        elif isinstance(node, Defined) and node.scope:
            leftmost[node] = node.scope[0]
            guards.update({v: guards.get(v, []) for v in node.scope})
        elif node.args:
            leftmost[node] = leftmost[node.args[0]]
            for first, second in pairwise(node.args if node.kind is AND else ()):
                if first.kind is ATOM or (first.kind is NOT and first.args[0].kind is ATOM):
                    guards[leftmost[second]].append(leftmost[first])
    order: dict[Variable, None] = {}
    stack = list(reversed(guards))
    while stack:
        if earlier := guards.pop(stack[-1], None):
            stack += [variable for variable in earlier if variable in guards]
        else:
            order[stack.pop()] = None
    return list(order)
