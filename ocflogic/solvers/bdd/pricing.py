"""Which values budgets leave worth trying: reduced costs, from a Lagrangian relaxation.

Replace each long inequality by a price for each unit that it counts, and drop all other
constraints that join variables. Each variable can then take its cheapest value by itself, which
gives a lower bound. Any other value adds its *excess* to the bound. So a value whose excess is more
than the gap between the bound and a known world is in no best world. In a knapsack, that settles
all but a few items. Any prices are sound, and good ones make the gap small.
"""

from bisect import bisect_left
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from ocflogic.logic.comparison import Comparison
from ocflogic.logic.components import variables_of
from ocflogic.logic.formula import Formula, as_literal
from ocflogic.logic.variable import Variable
from ocflogic.support.deadline import check_deadline

_SCALE = 2**24  # prices are integers, in units of one over this
_ROUNDS = 5

Amounts = dict[Variable, dict[int, int]]  # for the position of each value that is left


class Relaxation(NamedTuple):
    """Each world has `scale` · cost ≥ `bound` + the `excess` of its values."""

    scale: int
    bound: int
    excess: Amounts


class _Budget(NamedTuple):
    uses: Amounts
    room: int


def relaxed(
    budgets: Sequence[Comparison], constraints: Iterable[Formula], terms: Mapping[Formula, int]
) -> Relaxation | None:
    """The relaxation of budgets, which are among the constraints; none if no world is left."""
    left = {variable: set(range(len(variable.values))) for variable in variables_of(budgets)}
    for variable, allowed in filter(None, map(as_literal, constraints)):
        if variable in left:
            left[variable] &= allowed
    if not all(left.values()):
        return None
    costs, _ = _by_value(((term, _SCALE * weight) for term, weight in terms.items()), left)
    step = max(max(amounts.values()) for amounts in costs.values()) // _SCALE + 1
    limits, prices = [_budget(each, left) for each in budgets], [0] * len(budgets)
    for _ in range(_ROUNDS if len(limits) > 1 else 1):
        for number, limit in enumerate(limits):
            costs = _charged(costs, limit, -prices[number])
            prices[number] = _lowest_price(costs, limit, step)
            costs = _charged(costs, limit, prices[number])
    cheapest = {variable: min(amounts.values()) for variable, amounts in costs.items()}
    refund = sum(price * limit.room for price, limit in zip(prices, limits, strict=True))
    excess = {v: {i: cost - cheapest[v] for i, cost in costs[v].items()} for v in costs}
    return Relaxation(_SCALE, sum(cheapest.values()) - refund, excess)


def _lowest_price(costs: Amounts, budget: _Budget, step: int) -> int:
    """The lowest multiple of `step` at which the cheapest values keep to a budget."""
    offers = [[(cost, budget.uses[v][i]) for i, cost in costs[v].items()] for v in costs]

    def fits(price: int) -> bool:
        check_deadline()
        chosen = [min([(cost + price * use, use) for cost, use in offer]) for offer in offers]
        return sum([use for _, use in chosen]) <= budget.room

    return step * bisect_left(range(0, step * _SCALE, step), True, key=fits)


def _charged(costs: Amounts, budget: _Budget, price: int) -> Amounts:
    return {v: {i: cost + price * budget.uses[v][i] for i, cost in costs[v].items()} for v in costs}


def _budget(comparison: Comparison, left: Mapping[Variable, set[int]]) -> _Budget:
    linear = comparison.linear
    uses, rest = _by_value(zip(comparison.args, linear.weights, strict=True), left)
    for variable, factor in linear.coefficients:
        for position in left[variable]:
            uses[variable][position] += factor * variable.integers[position]
    return _Budget(uses, linear.bound - rest)


def _by_value(
    weighted: Iterable[tuple[Formula, int]], left: Mapping[Variable, set[int]]
) -> tuple[Amounts, int]:
    """What each value of each variable adds to a sum, and the least that all else adds."""
    amounts, rest = {variable: dict.fromkeys(left[variable], 0) for variable in left}, 0
    for formula, weight in weighted:
        if (literal := as_literal(formula)) and literal[0] in left:
            for position in literal[1] & left[literal[0]]:
                amounts[literal[0]][position] += weight
        else:
            rest += min(0, weight)
    return amounts, rest
