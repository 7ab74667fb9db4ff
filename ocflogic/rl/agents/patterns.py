"""A ranking over variables and the action, made for an agent's inner loop."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple, Self, TypeAlias

import numpy as np

from ocflogic.logic.conditional import Conditional
from ocflogic.logic.formula import assignment, atom
from ocflogic.logic.signature import Signature, world_count
from ocflogic.logic.variable import Variable
from ocflogic.ranking.core import Ranking
from ocflogic.ranking.operators.haeming_peters import CONDITIONAL_OPERATORS
from ocflogic.rl.agents.saved import saved_position, saved_positions
from ocflogic.rl.task import Actions, State
from ocflogic.support.errors import OcfError, TooLarge, unknown

MOST_WORLDS = 2**22
MOST_VARIABLES = 31

# The position of each variable's value, or None where any will do.
Pattern: TypeAlias = tuple[int | None, ...]
Rule: TypeAlias = tuple[Pattern, tuple[int, ...]]


def fits(variables: Sequence[Variable], action: Variable) -> bool:
    """Whether a table over these variables is within the limits."""
    return len(variables) <= MOST_VARIABLES and world_count([*variables, action]) <= MOST_WORLDS


class Block(NamedTuple):
    """The worlds that fit a pattern and have one of some actions, or all the others."""

    pattern: Pattern
    actions: Sequence[int]
    negated: bool = False

    def __invert__(self) -> Self:
        return self._replace(negated=not self.negated)


class PatternRanking:
    """Starts uniform and is revised by rules (actions | pattern).

    Each rule touches a slice of the table, where a general engine would look at every world.
    """

    def __init__(self, variables: Sequence[Variable], action: Variable, operator: str) -> None:
        if not isinstance(operator, str) or operator not in CONDITIONAL_OPERATORS:
            raise OcfError(unknown("unknown operator", operator, CONDITIONAL_OPERATORS))
        if not fits(variables, action):
            raise TooLarge(
                f"this agent ranks every state with every action, and the limit is {MOST_WORLDS:,} "
                f"of these and {MOST_VARIABLES} variables; a SelectiveAgent ranks only what matters"
            )
        self.variables, self.action, self.operator = tuple(variables), action, operator
        self.history: list[Rule] = []
        self._actions = range(len(action.values))
        self.everything = Block((None,) * len(variables), self._actions)
        # A rank is its entry plus the offset. Entries are Python's integers, so they stay exact.
        self._entries = np.zeros([*(len(v.values) for v in variables), len(self._actions)], object)
        self._offset = 0
        self._plausible_world = (0,) * self._entries.ndim
        self._changed = False
        self._settled: set[Rule] = set()

    def filtered(self, state: State, legal: Actions) -> Actions:
        """The legal actions of least rank in this state."""
        entries = self._entries[state].tolist()
        least = min(map(entries.__getitem__, legal))
        return [action for action in legal if entries[action] == least]

    def revise(self, pattern: Pattern, actions: tuple[int, ...]) -> None:
        """Revise by (actions | pattern)."""
        rule = (pattern, actions)
        if rule in self._settled:
            return
        self._changed = False
        CONDITIONAL_OPERATORS[self.operator](self, *self._blocks(*rule), 1)
        if self._changed:
            self.history.append(rule)
            self._settled.clear()
        else:
            self._settled.add(rule)

    def checked(self, pattern: Sequence[Any]) -> Pattern:
        """A saved pattern."""
        pairs = zip(pattern, self._entries.shape[:-1], strict=True)
        return tuple(at if at is None else saved_position(at, size) for at, size in pairs)

    def replay(self, history: Sequence[Any]) -> None:
        """Revise by a saved history."""
        for pattern, actions in history:
            self.revise(self.checked(pattern), saved_positions(actions, len(self._actions)))

    def rules(self) -> list[Conditional]:
        """The last rule for each pattern, if it is still believed. General rules come first."""
        latest = dict(self.history)
        order = sorted(latest, key=lambda p: [(at is None, at) for at in p])
        order.sort(key=lambda pattern: -pattern.count(None))
        return [self._conditional(p, latest[p]) for p in order if self._believes(p, latest[p])]

    def as_ranking(self) -> Ranking:
        """The same ranks as an ordinary ranking, with the revisions as its history."""
        ranking = Ranking.uniform(Signature([*self.variables, self.action]))
        for rule in self.history:
            ranking = ranking.revise(self._conditional(*rule), operator=self.operator)
        return ranking

    def least(self, worlds: Block, /) -> int | None:
        if worlds.negated:
            return self._least_outside(~worlds)
        entry = min((part.min() for part in self._parts(worlds)), default=None)
        return None if entry is None else int(entry + self._offset)

    def greatest(self, worlds: Block, /) -> int | None:
        entry = max((part.max() for part in self._parts(worlds)), default=None)
        return None if entry is None else int(entry + self._offset)

    def include(self, worlds: Block, rank: int, /) -> bool:
        return False  # every possible world is known from the start

    def shift(self, worlds: Block, amount: int, /) -> None:
        self._changed = True
        if worlds is self.everything:
            self._offset += amount
        elif amount:
            for part in self._parts(worlds):
                part += amount

    def _blocks(self, pattern: Pattern, actions: Sequence[int]) -> tuple[Block, Block]:
        others = [action for action in self._actions if action not in actions]
        return Block(pattern, actions), Block(pattern, others)

    def _parts(self, worlds: Block, table: Any = None) -> list[Any]:
        """A view of the table for each action. Operators ask only `least` about a complement."""
        where = tuple(slice(None) if at is None else at for at in worlds.pattern)
        block = (self._entries if table is None else table)[where]
        return [block[..., action : action + 1] for action in worlds.actions]

    def _least_outside(self, worlds: Block) -> int | None:
        # The world of rank 0 that was found last time usually still serves, and saves the search.
        *state, action = self._plausible_world
        fitting = (at in (None, value) for at, value in zip(worlds.pattern, state, strict=True))
        inside = action in worlds.actions and all(fitting)
        if inside or self._entries[self._plausible_world] + self._offset != 0:
            outside = self._entries.copy()
            for part in self._parts(worlds, outside):
                part[...] = math.inf
            self._plausible_world = tuple(
                map(int, np.unravel_index(outside.argmin(), outside.shape))
            )
            if outside[self._plausible_world] == math.inf:
                return None
        return int(self._entries[self._plausible_world] + self._offset)

    def _believes(self, pattern: Pattern, actions: Sequence[int]) -> bool:
        verified, falsified = map(self.least, self._blocks(pattern, actions))
        return verified is not None and (falsified is None or verified < falsified)

    def _conditional(self, pattern: Pattern, actions: Sequence[int]) -> Conditional:
        given = [(v, at) for v, at in zip(self.variables, pattern, strict=True) if at is not None]
        return Conditional(atom(self.action, actions), assignment(given))
