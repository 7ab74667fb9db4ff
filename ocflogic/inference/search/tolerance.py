"""Tolerance: the layers of a base (Goldszmidt and Pearl), its strict rules and its conflicts."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Self

from ocflogic.inference.search.cones import Cones
from ocflogic.inference.search.encoding import Encoding
from ocflogic.logic.formula import FALSE

_BATCH = 250  # rules that share a small solver
_LEAST_BATCHES = 24


def any_verified(encoding: Encoding, candidates: set[int], given: Sequence[int]) -> set[int]:
    """The candidates that one world under `given` verifies, if any. `given` must keep them all."""
    wanted = [encoding.applies[rule] for rule in candidates]
    with encoding.switch() as switch:
        encoding.require([-switch, *wanted])
        encoding.oracle.solver.set_phases(wanted)
        return encoding.applying(candidates) if encoding.solve([*given, switch]) else set()


class _Batch:
    """Some rules of a large base, in a solver that has only their cone.

    Each rule that is not tolerated costs the solver a conflict, after which it assigns all its
    variables again. In one solver for the whole base, that would take quadratic time.
    """

    def __init__(self, encoding: Encoding, rules: list[int], cone: list[int]) -> None:
        self._cone, self._count = list(dict.fromkeys([*rules, *cone])), len(rules)
        self._encoding = Encoding([encoding.conditionals[rule] for rule in self._cone])

    def tolerated(self, candidates: set[int], kept: set[int]) -> Iterator[set[int]]:
        encoding, cone = self._encoding, self._cone
        untested = {index for index in range(self._count) if cone[index] in candidates}
        if not untested:
            return
        given = encoding.keeping(index for index, rule in enumerate(cone) if rule in kept)
        while untested and (found := any_verified(encoding, untested, given)):
            untested -= found
            yield {cone[index] for index in found}


def _batches(encoding: Encoding, rules: list[int]) -> list[_Batch]:
    """Batches that cover the rules, if there are many and their cones are small."""
    if len(rules) < _LEAST_BATCHES * _BATCH or not encoding.solve(encoding.keeping(encoding.rules)):
        return []
    cones, planned = Cones(encoding), []
    for start in range(0, len(rules), _BATCH):
        batch = rules[start : start + _BATCH]
        cone = cones.of(v for rule in batch for v in encoding.conditionals[rule].variables)
        if len(cone) > min(len(encoding.rules) // 4, 40 * _BATCH):
            return []
        planned.append((batch, cone))
    return [_Batch(encoding, batch, cone) for batch, cone in planned]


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
        self._batches: list[_Batch] | None = None
        self._is_complete = False

    def peel(self, encoding: Encoding) -> bool:
        """Find one more layer, and say whether there was one."""
        if self._is_complete:
            return False
        untolerated, strengths, due = self._untolerated, self._strengths, self._due
        rank = self.ranks[-1] if self.ranks else 0
        if self._batches is None:
            # Facts, which nothing verifies, need not be tried in every layer.
            rules = encoding.conditionals
            untolerated -= {rule for rule in untolerated if rules[rule].consequent is FALSE}
            self._batches = _batches(encoding, sorted(untolerated))
        for found in self._tolerated(encoding):
            untolerated -= found
            for rule in found:
                due.setdefault(rank + (strengths[rule] if strengths else 1), []).append(rule)
        self._is_complete = not due
        if due:
            self.ranks.append(min(due))
            self.layers.append(sorted(due.pop(self.ranks[-1])))
            self.left_over.difference_update(self.layers[-1])
        if not untolerated or not due:
            self._batches = []
        return not self._is_complete

    def _tolerated(self, encoding: Encoding) -> Iterator[set[int]]:
        """Sets of newly tolerated rules, which the caller takes out of those to test."""
        if self._batches:
            for batch in self._batches:
                yield from batch.tolerated(self._untolerated, self.left_over)
            return
        kept = encoding.keeping(self.left_over)
        while self._untolerated and (found := any_verified(encoding, self._untolerated, kept)):
            yield found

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
