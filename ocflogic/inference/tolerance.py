"""Tolerance: the layers of a base (Goldszmidt and Pearl), its strict rules and its conflicts."""

from collections.abc import Callable, Iterable, Sequence
from typing import Self

from ocflogic.inference.encoding import Encoding


def any_verified(encoding: Encoding, candidates: set[int], given: Sequence[int]) -> set[int]:
    """All that one world under `given` verifies, if it verifies a candidate; otherwise nothing."""
    wanted = [encoding.verified[rule] for rule in candidates]
    with encoding.switch() as switch:
        encoding.require([-switch, *wanted])
        encoding.oracle.solver.set_phases(wanted)
        return encoding.confirmed() if encoding.solve([*given, switch]) else set()


class Partition:
    """Peels the tolerated rules off, layer by layer. An interrupted run resumes where it was."""

    def __init__(self, rules: Iterable[int]) -> None:
        self.layers: list[list[int]] = []
        self.left_over = set(rules)
        self._untolerated = self.left_over.copy()
        self._is_complete = False

    def complete(self, encoding: Encoding) -> Self:
        """Peel until nothing is tolerated. What is left over then is strict."""
        while not self._is_complete:
            untolerated = self._untolerated
            kept = encoding.keeping(self.left_over)
            while untolerated and (found := any_verified(encoding, untolerated, kept)):
                untolerated -= found
            if layer := self.left_over - untolerated:
                self.layers.append(sorted(layer))
                self.left_over = untolerated.copy()
            else:
                self._is_complete = True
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
