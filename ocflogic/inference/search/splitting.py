"""Syntax splitting: the parts of a base that share no variable."""

from collections.abc import Sequence

from ocflogic.logic.conditional import Conditional
from ocflogic.logic.variable import Variable


def split(conditionals: Sequence[Conditional]) -> list[tuple[list[Variable], list[int]]]:
    """The variables and the rules of each smallest part, in the order of their first rules."""
    variables_of = [conditional.variables for conditional in conditionals]
    users: dict[Variable, list[int]] = {}
    for rule, variables in enumerate(variables_of):
        for variable in variables:
            users.setdefault(variable, []).append(rule)
    parts, placed = [], set()
    for seed in range(len(conditionals)):
        if seed in placed:
            continue
        placed.add(seed)
        reached, rules = [], [seed]
        for rule in rules:  # which grows
            for variable in filter(users.__contains__, variables_of[rule]):
                reached.append(variable)
                new = [other for other in users.pop(variable) if other not in placed]
                placed.update(new)
                rules += new
        parts.append((reached, sorted(rules)))
    return parts
