"""A ranking over variables and the action, made for an agent's inner loop."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Self, TypeAlias

import numpy as np

from ocflogic.logic.conditional import Conditional
from ocflogic.logic.formula import assignment, atom
from ocflogic.logic.signature import Signature, world_count
from ocflogic.logic.variable import Variable
from ocflogic.ranking.core import Ranking
from ocflogic.ranking.operators.table import CONDITIONAL_OPERATORS
from ocflogic.rl.agents.saved import saved_position, saved_positions
from ocflogic.rl.vocabulary import Actions, State
from ocflogic.support.errors import OcfError, TooLarge, unknown

MOST_WORLDS = 2**22
MOST_VARIABLES = 31

# The position of each variable's value, or None where any will do.
Pattern: TypeAlias = tuple[int | None, ...]
PatternRule: TypeAlias = tuple[Pattern, tuple[int, ...]]


class PatternWorlds(NamedTuple):
    """The worlds that fit a pattern and have one of some actions, or all the others."""

    pattern: Pattern
    actions: Sequence[int]
    negated: bool = False

    def __invert__(self) -> Self:
        return self._replace(negated=not self.negated)

    def holds(self, world: Sequence[Any]) -> bool:
        """Whether a world, given as its positions with the action's last, is one of these."""
        *state, action = world
        fitting = (at is None or at == value for at, value in zip(self.pattern, state, strict=True))
        return (action in self.actions and all(fitting)) != self.negated


class PatternRanking:
    """Starts uniform and is revised by rules (actions | pattern).

    Each rule touches a slice of the table, where a general engine would look at every world.
    """

    def __init__(self, variables: Sequence[Variable], action: Variable, operator: str) -> None:
        if not isinstance(operator, str) or operator not in CONDITIONAL_OPERATORS:
            raise OcfError(unknown("unknown operator", operator, CONDITIONAL_OPERATORS))
        if len(variables) > MOST_VARIABLES or world_count([*variables, action]) > MOST_WORLDS:
            raise TooLarge(
                f"this agent ranks every state with every action, and the limit is {MOST_WORLDS:,} "
                f"of these and {MOST_VARIABLES} variables; a SelectiveAgent needs no such table"
            )
        self.variables, self.action, self.operator = tuple(variables), action, operator
        self.history: list[PatternRule] = []
        self._actions = range(len(action.values))
        self.everything = PatternWorlds((None,) * len(variables), self._actions)
        # A rank is its entry plus the offset. Entries are Python's integers, so they stay exact.
        self._entries = np.zeros([*(len(v.values) for v in variables), len(self._actions)], object)
        self._offset = 0
        # A world of least rank, while one is known. Most complements hold it, which saves a search.
        self._lowest: tuple[Any, ...] | None = None
        self._changed = False
        self._settled: set[PatternRule] = set()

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
        CONDITIONAL_OPERATORS[self.operator](self, *self._sides(*rule), 1)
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

    def least(self, worlds: PatternWorlds, /) -> int | None:
        """The least rank among `worlds`, or `None` if there are none."""
        if worlds.negated:
            if self._lowest is None:
                self._lowest = np.unravel_index(self._entries.argmin(), self._entries.shape)
            if worlds.holds(self._lowest):
                return int(self._entries[self._lowest] + self._offset)
        entry = min((part.min() for part in self._parts(worlds)), default=None)
        return None if entry is None else int(entry + self._offset)

    def greatest(self, worlds: PatternWorlds, /) -> int | None:
        """The greatest rank among `worlds`, or `None` if there are none."""
        entry = max((part.max() for part in self._parts(worlds)), default=None)
        return None if entry is None else int(entry + self._offset)

    def include(self, worlds: PatternWorlds, rank: int, /) -> bool:
        """Change nothing. Every world is known from the start, so none is left to include."""
        return False

    def shift(self, worlds: PatternWorlds, amount: int, /) -> None:
        """Add `amount` to the ranks of `worlds`."""
        self._changed = True
        if worlds is self.everything:
            self._offset += amount
        elif amount:
            for part in self._parts(worlds):
                part += amount
            if self._lowest is not None and (amount < 0 or worlds.holds(self._lowest)):
                self._lowest = None

    def _sides(self, pattern: Pattern, actions: Actions) -> tuple[PatternWorlds, PatternWorlds]:
        """The worlds that verify a rule, and those that falsify it."""
        others = [action for action in self._actions if action not in actions]
        return PatternWorlds(pattern, actions), PatternWorlds(pattern, others)

    def _parts(self, worlds: PatternWorlds) -> list[Any]:
        """Views of the table that do not overlap, are not empty, and together hold `worlds`."""
        pattern, actions, negated = worlds
        where = tuple(slice(None) if at is None else at for at in pattern)
        fitting = self._entries[where]
        if not negated:
            return [fitting[..., action : action + 1] for action in actions]
        # A world outside has another action, or leaves the pattern first at one of its variables.
        parts = [fitting[..., a : a + 1] for a in self._actions if a not in actions]
        for axis, at in enumerate(pattern):
            if at is not None:
                before = where[:axis]
                parts += [self._entries[*before, :at], self._entries[*before, at + 1 :]]
        return [part for part in parts if part.size]

    def _believes(self, pattern: Pattern, actions: Sequence[int]) -> bool:
        verified, falsified = map(self.least, self._sides(pattern, actions))
        return verified is not None and (falsified is None or verified < falsified)

    def _conditional(self, pattern: Pattern, actions: Sequence[int]) -> Conditional:
        given = [(v, at) for v, at in zip(self.variables, pattern, strict=True) if at is not None]
        return Conditional(atom(self.action, actions), assignment(given))
