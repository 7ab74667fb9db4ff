"""Weighted rules that say which actions are likely to do harm where, fitted by boosting.

The rank of an action in a state is the sum of the weights of the rules that hold. A rank is read
as a logarithm of odds: at rank r, the odds of harm are 2^(r − EVEN_RANK). Each round of boosting
finds the short condition whose weight would raise the likelihood of the examples most, and gives
it the weight of one Newton step, rounded to a whole number.
"""

import math
import operator
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ocflogic.logic.formula import Formula
from ocflogic.logic.variable import Variable
from ocflogic.rl.rules.literals import (
    Flags,
    Integers,
    Literal,
    Literals,
    Reals,
    all_hold,
    as_formula,
    is_ordered,
)

EVEN_RANK = 3
LONGEST_CONDITION = 4  # literals, the action's among them
_DAMPING = 0.5  # Added to the curvature, it keeps the weight of a rule with few examples small.
_LEAST_GAIN = 0.5  # in log-likelihood, for a rule
_LITERAL_PRICE = 1.1  # the factor by which a further literal must raise the gain
_LARGEST_STEP = 4


class Cautions:
    """Rules over some variables and the action. A row has their positions, the action's last."""

    def __init__(self, weights: dict[tuple[Literal, ...], int] | None = None) -> None:
        self.weights = weights or {}
        always = Literal(0, 0, 0, True)
        padded = [(*rule, *[always] * (LONGEST_CONDITION - len(rule))) for rule in self.weights]
        table = np.array(padded, np.intp).reshape(-1, LONGEST_CONDITION, len(always))
        self._columns, self._starts, self._stops, self._negated = table.T
        self._amounts = np.array(list(self.weights.values()), np.intp)

    @classmethod
    def fitted(
        cls, rows: Integers, harmful: Flags, variables: Sequence[Variable], rounds: int
    ) -> "Cautions":
        """At most `rounds` rules that predict which of the `rows` were `harmful`."""
        literals = Literals(rows, [*map(is_ordered, variables), False])
        weights: dict[tuple[Literal, ...], int] = {}
        ranks = np.zeros(len(rows))
        for _ in range(rounds if harmful.any() else 0):
            expected = 1 / (1 + np.exp2(EVEN_RANK - ranks))
            slope, curvature = harmful - expected, expected * (1 - expected)
            condition = _best_condition(literals, rows, slope, curvature)
            covered = all_hold(condition, rows)
            step = slope[covered].sum() / (curvature[covered].sum() + _DAMPING) / math.log(2)
            weight = min(round(step), _LARGEST_STEP)
            if not condition or weight < 1:
                break
            weights[condition] = weights.get(condition, 0) + weight
            ranks += weight * covered
        return cls(weights)

    @classmethod
    def recalled(cls, saved: Iterable[Any], columns: int) -> "Cautions":
        """Rules from the saved items of `weights`. A `ValueError` means damage."""
        weights = {}
        for condition, weight in saved:
            literals = tuple(Literal._make(map(operator.index, row)) for row in condition)
            fits = all(0 <= at < columns and 0 <= a <= b < 2**31 for at, a, b, _ in literals)
            if not (fits and 0 < operator.index(weight) < 2**31):
                raise ValueError(condition)
            weights[literals] = weight
        return cls(weights)

    def ranks(self, states: Integers, actions: int) -> Integers:
        """The rank of each action in each state."""
        if not self.weights:
            return np.zeros((len(states), actions), np.intp)
        positions = with_actions(states, actions)[:, self._columns]
        holding = ((positions >= self._starts) & (positions < self._stops)) != self._negated
        ranks: Integers = holding.all(axis=1) @ self._amounts
        return ranks.reshape(len(states), actions)

    def formulas(self, variables: Sequence[Variable]) -> dict[Formula, int]:
        """The rules with their weights, the heaviest first. `variables` end with the action."""
        terms: dict[Formula, int] = {}
        for condition, weight in self.weights.items():
            formula = as_formula(condition, variables)
            terms[formula] = terms.get(formula, 0) + weight
        return dict(sorted(terms.items(), key=lambda term: -term[1]))


def with_actions(states: Integers, actions: int) -> Integers:
    """A row for each state with each action."""
    rows = np.empty((len(states), actions, states.shape[1] + 1), np.intp)
    rows[:, :, :-1], rows[:, :, -1] = states[:, None], np.arange(actions)
    return rows.reshape(-1, rows.shape[2])


def _best_condition(
    literals: Literals, rows: Integers, slope: Reals, curvature: Reals
) -> tuple[Literal, ...]:
    """Start from each action, add the best literal while that pays, and take the best result."""
    actions = rows[:, -1]
    count = int(actions.max()) + 1
    column = rows.shape[1] - 1
    grown: list[tuple[Literal, ...]] = [
        (Literal(column, action, action + 1, False),) for action in range(count)
    ]
    gains = _gain(np.bincount(actions, slope, count), np.bincount(actions, curvature, count))
    members = np.arange(len(rows))
    for _ in range(LONGEST_CONDITION - 1):
        groups = actions[members]
        sums = (literals.totals(groups, members, w[members], count) for w in (slope, curvature))
        longer = _gain(*sums)
        staying = np.zeros(len(members), bool)
        for action, added in enumerate(longer.argmax(axis=1).tolist()):
            if longer[action, added] > gains[action] * _LITERAL_PRICE:
                gains[action] = longer[action, added]
                grown[action] += (literals[added],)
                staying |= (groups == action) & literals[added].holds(rows[members])
        if not len(members := members[staying]):
            break
    return tuple(sorted(grown[gains.argmax()])) if gains.max() >= _LEAST_GAIN else ()


def _gain(slope: NDArray[Any], curvature: NDArray[Any]) -> Reals:
    """What a Newton step would add to the log-likelihood. Weights may only rise."""
    gain: Reals = np.maximum(slope, 0) ** 2 / (2 * (curvature + _DAMPING))
    return gain
