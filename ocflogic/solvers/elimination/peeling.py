"""Seeing without a search that the constraints of a network have a world."""

from collections import Counter
from collections.abc import Sequence

from ocflogic.logic.formula import Formula, Relation, as_literal


def peel_away(constraints: Sequence[Formula]) -> bool:
    """Whether all constraints can be taken away one by one, which shows that they have a world.

    One can go if no other mentions its last variable, and that variable has an allowed value
    whatever the others are. Giving values in the opposite order then never fails.
    """
    if not all(map(_always_has_a_value, constraints)):
        return False
    by_last = {part.variables[-1]: part for part in constraints}
    mentions = Counter(variable for part in constraints for variable in part.variables)
    free = [variable for variable in by_last if mentions[variable] == 1]
    for last in free:
        for variable in by_last[last].variables[:-1]:
            mentions[variable] -= 1
            if mentions[variable] == 1 and variable in by_last:
                free.append(variable)
    return len(free) == len(constraints)


def _always_has_a_value(constraint: Formula) -> bool:
    if isinstance(constraint, Relation):
        return bool(constraint.allowed.any(-1).all())
    literal = as_literal(constraint)
    return bool(literal and literal[1])
