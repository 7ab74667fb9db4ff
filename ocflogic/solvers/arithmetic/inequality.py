"""Linear inequalities as reduced decision diagrams, from which both BDDs and clauses are made.

A node stands for "the summands from this one on add up to at most some bound". Many bounds give
the same function, and they form an interval. So each node remembers its interval, and a bound that
falls into a known one needs no new node. The method is that of Abío, Nieuwenhuis, Oliveras,
Rodríguez-Carbonell and Mayer-Eichberger for pseudo-Boolean constraints.
"""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from itertools import accumulate
from typing import Generic, NamedTuple, TypeVar

from ocflogic.logic.arithmetic import Arithmetic
from ocflogic.support.deadline import check_deadline

T = TypeVar("T")
_NO, _YES = 0, 1  # the numbers of the two leaves


class Summand(NamedTuple, Generic[T]):
    """Its ascending `amounts` start with 0. `reached[j]` says that it is above `amounts[j]`."""

    amounts: Sequence[int]
    reached: Sequence[T]


def by_diagram(
    arithmetic: Arithmetic[T],
    summands: Sequence[Summand[T]],
    bound: int,
    exact: bool,
    edges: int,
    choice: Callable[[Sequence[T], Sequence[T]], T],
) -> T | None:
    """The condition that the sum is at most `bound`, or is `exact`ly that.

    `choice(reached, children)` must give the first child whose entry in `reached` is false, or
    else the last. Each child implies the one before it. The result is `None`, and nothing has been
    built, if the diagram would have more than so many `edges`.
    """
    diagram = _Diagram([summand.amounts for summand in summands], edges)
    at_most = diagram.root(bound)
    below = diagram.root(bound - 1) if exact else _NO
    if at_most is None or below is None:
        return None
    made = [arithmetic.constant(False), arithmetic.constant(True)]
    for level, children in diagram.nodes:
        steps = [j for j in range(1, len(children)) if children[j] != children[j - 1]]
        reached = [summands[level].reached[j - 1] for j in steps]
        made.append(choice(reached, [made[children[j]] for j in (0, *steps)]))
    if below == _NO:
        return made[at_most]
    return arithmetic.algebra.conjoin([made[at_most], arithmetic.algebra.negate(made[below])])


class _Interval(NamedTuple):
    low: int
    high: int
    node: int


class _Diagram:
    def __init__(self, levels: Sequence[Sequence[int]], edges: int) -> None:
        self._levels, self._edges_left = levels, edges
        # The most that the summands from each level on can add.
        self._most = list(accumulate((a[-1] for a in reversed(levels)), initial=0))[::-1]
        self._far = 2 * self._most[0] + 2  # as good as infinity
        self._lows: list[list[int]] = [[] for _ in levels]
        self._intervals: list[list[_Interval]] = [[] for _ in levels]
        self.nodes: list[tuple[int, list[int]]] = []  # level and children, numbered from 2

    def root(self, bound: int) -> int | None:
        """The node for the whole sum, or `None` if the edges run out."""
        stack: list[tuple[int, int, list[_Interval]]] = []
        if self._known(0, bound) is None:
            stack.append((0, bound, []))
        while stack:
            level, room, children = stack[-1]
            amounts = self._levels[level]
            for amount in amounts[len(children) :]:
                child = self._known(level + 1, room - amount)
                if child is None:
                    stack.append((level + 1, room - amount, []))
                    break
                children.append(child)
            else:
                stack.pop()
                check_deadline()
                self._add(level, children)
                self._edges_left -= len(children)
                if self._edges_left < 0:
                    return None
        found = self._known(0, bound)
        return None if found is None else found.node

    def _known(self, level: int, room: int) -> _Interval | None:
        if room < 0:
            return _Interval(-self._far, -1, _NO)
        if room >= self._most[level]:
            return _Interval(self._most[level], self._far, _YES)
        position = bisect_right(self._lows[level], room) - 1
        if position >= 0 and room <= (interval := self._intervals[level][position]).high:
            return interval
        return None

    def _add(self, level: int, children: Sequence[_Interval]) -> None:
        shifted = list(zip(children, self._levels[level], strict=True))
        low = max([child.low + amount for child, amount in shifted])
        high = min([child.high + amount for child, amount in shifted])
        node = children[0].node
        if node != children[-1].node:
            self.nodes.append((level, [child.node for child in children]))
            node = len(self.nodes) + 1
        position = bisect_right(self._lows[level], low)
        self._lows[level].insert(position, low)
        self._intervals[level].insert(position, _Interval(low, high, node))
