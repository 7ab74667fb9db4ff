"""Tolerance: the layers of a base (Goldszmidt and Pearl), its strict rules and its conflicts."""

from collections.abc import Callable, Iterable, Sequence
from typing import Self

from ocflogic.inference.search.encoding import Encoding
from ocflogic.logic.formula import FALSE


def any_verified(encoding: Encoding, candidates: set[int], given: Sequence[int]) -> set[int]:
    """The candidates that one world under `given` verifies, if any. `given` must keep them all."""
    wanted = [encoding.applies[rule] for rule in candidates]
    with encoding.switch() as switch:
        encoding.require([-switch, *wanted])
        encoding.oracle.solver.set_phases(wanted)
        return encoding.applying(candidates) if encoding.solve([*given, switch]) else set()


class Partition:
    """Peels the tolerated rules off, layer by layer. An interrupted run resumes where it was.

    A world that falsifies a rule of `layers[k]`, and of no later layer, has the rank `ranks[k]`
    in System Z. Without strengths that is k + 1. With them this is System Z⁺: a rule that is
    first tolerated at rank r belongs to the layer of rank r + its strength, and until that layer
    is peeled off, it still counts among the rules that must tolerate the others.
    """

    def __init__(self, rules: Iterable[int], strengths: Sequence[int] | None = None) -> None:
        self.layers: list[list[int]] = []
        self.ranks: list[int] = []
        self.left_over = set(rules)
        self._strengths = strengths
        self._untolerated = self.left_over.copy()
        self._due: dict[int, list[int]] = {}  # tolerated rules, by the rank of their layer
        self._is_complete = False

    def peel(self, encoding: Encoding) -> bool:
        """Find one more layer, and say whether there was one."""
        if self._is_complete:
            return False
        untolerated, strengths, due = self._untolerated, self._strengths, self._due
        rank = self.ranks[-1] if self.ranks else 0
        if not self.layers:  # facts, which nothing verifies, need not be tried in every layer
            rules = encoding.conditionals
            untolerated -= {rule for rule in untolerated if rules[rule].consequent is FALSE}
        kept = encoding.keeping(self.left_over)
        while untolerated and (found := any_verified(encoding, untolerated, kept)):
            untolerated -= found
            for rule in found:
                due.setdefault(rank + (strengths[rule] if strengths else 1), []).append(rule)
        self._is_complete = not due
        if due:
            self.ranks.append(min(due))
            self.layers.append(sorted(due.pop(self.ranks[-1])))
            self.left_over.difference_update(self.layers[-1])
        return not self._is_complete

    def complete(self, encoding: Encoding) -> Self:
        """Peel until nothing is tolerated. What is left over then is strict."""
        while self.peel(encoding):
            pass
        return self


def shrink(rules: set[int], essence: Callable[[set[int]], set[int] | None]) -> list[int]:
    """A minimal subset of rules with a property that supersets inherit.

    `essence` returns a subset that has the property, or `None` if its argument lacks it.
    """
    for rule in sorted(rules, reverse=True):
        if rule in rules and (smaller := essence(rules - {rule})) is not None:
            rules = smaller
    return sorted(rules)


def minimal_conflict(encoding: Encoding, strict: set[int], fact_count: int) -> list[int]:
    """A minimal set of rules and facts among `strict` in which some rule is left over."""
    first_fact = len(encoding.rules) - fact_count

    def left_over(rules: set[int]) -> set[int] | None:
        left = Partition(rules).complete(encoding).left_over
        return left if min(left, default=first_fact) < first_fact else None

    # The rules that keep one rule from being tolerated, those that keep them, and so on.
    conflict, untested = set(), {min(strict)}
    while untested:
        conflict |= untested
        any_verified(encoding, untested, encoding.keeping(strict))
        untested = encoding.blamed() - conflict
    return shrink(conflict, left_over)
