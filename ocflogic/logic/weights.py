"""An integer term as formulas with weights, so that a world can pay the term's value."""

from ocflogic.logic.expression import Operand, as_expression
from ocflogic.logic.formula import FALSE, TRUE, Formula, atom
from ocflogic.logic.variable import Variable
from ocflogic.support.errors import OcfError
from ocflogic.text import abbreviated

# Up to here, each value has its own weight. Past it each bit has, which MaxSAT takes from the
# highest down, as in a binary search.
_FEW_VALUES = 16


def as_weights(term: Operand, where: Formula = TRUE) -> dict[Formula, int]:
    """Weights that add up to the term's value in the worlds of `where`, and to 0 elsewhere."""
    factors: dict[Variable | Formula | None, int] = {None: 0}
    for factor, leaf in as_expression(term).leaves():
        factors[leaf] = factors.get(leaf, 0) + factor
    least, rows = factors.pop(None), list[tuple[Formula, int]]()
    for leaf, factor in factors.items():
        if isinstance(leaf, Formula):
            least += min(0, factor)
            rows.append((leaf if factor > 0 else ~leaf, abs(factor)))
        elif leaf is not None:
            steps = [value if factor > 0 else -value for value in leaf.integers]
            lowest = min(steps)
            least += abs(factor) * lowest
            rows += [(f, abs(factor) * w) for f, w in _split(leaf, [s - lowest for s in steps])]
    if least < 0:
        raise OcfError(
            f"a weight must not be negative, and this one can go down to {abbreviated(least)}; "
            f"add {abbreviated(-least)} to it"
        )
    weights: dict[Formula, int] = {}
    for formula, weight in [(TRUE, least), *rows]:
        if weight and (paying := where & formula) is not FALSE:
            weights[paying] = weights.get(paying, 0) + weight
    return weights


def _split(variable: Variable, amounts: list[int]) -> list[tuple[Formula, int]]:
    """Atoms with weights that add up to the amount at the position of the variable's value."""
    if len(amounts) <= _FEW_VALUES:
        return [(atom(variable, [i]), amount) for i, amount in enumerate(amounts)]
    return [
        (atom(variable, [i for i, amount in enumerate(amounts) if amount >> k & 1]), 1 << k)
        for k in reversed(range(max(amounts).bit_length()))
    ]
