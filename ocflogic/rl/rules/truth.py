"""Evaluating formulas for many states and every action at once."""

from collections.abc import Sequence
from functools import reduce

import numpy as np

from ocflogic.logic.formula import Formula, interpret
from ocflogic.logic.variable import Variable
from ocflogic.rl.rules.literals import Flags, as_rows
from ocflogic.rl.vocabulary import State, Vocabulary


class TruthTables:
    """A formula's truth, as an array with a row for each state and a column for each action."""

    def __init__(self, vocabulary: Vocabulary, states: Sequence[State]) -> None:
        variables, actions = vocabulary.variables or (), len(vocabulary.action.values)
        rows = as_rows(states, len(variables))
        self._shape = len(states), actions
        self._positions = {v: rows[:, column, None] for column, v in enumerate(variables)}
        self._positions[vocabulary.action] = np.arange(actions)[None]
        self._memo: dict[Formula, Flags] = {}

    def __call__(self, formula: Formula) -> Flags:
        return np.broadcast_to(interpret(formula, self, self._memo), self._shape)

    def atom(self, variable: Variable, indices: frozenset[int]) -> Flags:
        allowed = np.zeros(len(variable.values), bool)
        allowed[list(indices)] = True
        return allowed[self._positions[variable]]

    def negate(self, value: Flags) -> Flags:
        return ~value

    def conjoin(self, values: Sequence[Flags]) -> Flags:
        return reduce(np.logical_and, values, np.ones((1, 1), bool))
