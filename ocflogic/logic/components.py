"""Splitting formulas into groups that share no variable."""

from collections.abc import Container, Iterable

from ocflogic.logic.formula import Formula
from ocflogic.logic.variable import Variable


def components(
    formulas: Iterable[Formula], ignored: Container[Variable] = ()
) -> list[list[Formula]]:
    """The groups that shared variables, other than `ignored` ones, connect."""
    order = {formula: position for position, formula in enumerate(formulas)}
    users: dict[Variable, list[Formula]] = {}
    for formula in order:
        for variable in formula.variables:
            if variable not in ignored:
                users.setdefault(variable, []).append(formula)
    groups: list[list[Formula]] = []
    placed: set[Formula] = set()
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


def variables_of(formulas: Iterable[Formula]) -> list[Variable]:
    """The variables of several formulas, in the order of their first occurrence."""
    return list({variable: None for formula in formulas for variable in formula.variables})
