"""All Pareto-minimal c-representations, or those of least sum.

The parts of a syntax splitting do not affect each other's impacts, so each is listed alone, and
the base's vectors are all their combinations. Within a part, `minimal` often gives another vector
when ties are broken in another order. That is quick but can miss some, so z3 finds the rest and
shows when none is left.
"""

import random
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from ocflogic.inference.search.reasoner import Reasoner
from ocflogic.inference.search.splitting import split
from ocflogic.inference.systems.c.minimal import MinimalSearch
from ocflogic.inference.systems.c.proposals import Proposals
from ocflogic.logic.conditional import Conditional
from ocflogic.logic.variable import Variable

_FRUITLESS_ORDERS = 4


def first_minimal(reasoner: Reasoner) -> dict[int, int]:
    """One minimal vector, as the impacts of the rules that are not strict."""
    base = reasoner.layered.complete()
    return MinimalSearch(base, reasoner.strengths).impacts(list(base.level))


class MinimalVectors:
    """The minimal vectors of a base, which are found on demand and kept."""

    def __init__(self, reasoner: Reasoner, least_sum: bool = False) -> None:
        self._conditionals, self._strengths = reasoner.conditionals, reasoner.strengths
        self._first, self._least_sum = reasoner.memory(first_minimal), least_sum

    @classmethod
    def of_least_sum(cls, reasoner: Reasoner) -> "MinimalVectors":
        """Only the vectors of least sum."""
        return cls(reasoner, least_sum=True)

    @cached_property
    def _parts(self) -> list[tuple[list[Variable], "_Part"]]:
        parts = []
        for variables, rules in split(self._conditionals):
            first = {i: self._first[rule] for i, rule in enumerate(rules) if rule in self._first}
            conditionals = [self._conditionals[rule] for rule in rules]
            strengths = [self._strengths[rule] for rule in rules]
            parts.append((variables, _Part(rules, conditionals, strengths, first, self._least_sum)))
        return parts

    def listed(self, about: Iterable[Variable] | None = None) -> "Combinations":
        """The vectors; or only enough of them to give the parts of some variables all of theirs."""
        wanted = None if about is None else set(about)
        varied = [p for mine, p in self._parts if wanted is None or not wanted.isdisjoint(mine)]
        return Combinations(self._first, varied)

    def completed(self, impacts: dict[int, int], about: Iterable[Variable]) -> dict[int, int]:
        """A vector from `listed(about)`, in which the other parts are of least sum too."""
        wanted, impacts = set(about), dict(impacts)
        for variables, part in self._parts:
            if wanted.isdisjoint(variables):
                impacts |= part.vector(0) or {}
        return impacts


class Combinations(Iterator[dict[int, int]]):
    """Counts through the vectors of some parts. After an interruption, it goes on where it was."""

    def __init__(self, first: dict[int, int], parts: list["_Part"]) -> None:
        self._first, self._parts = first, parts
        self._digits: list[int] | None = None

    def __next__(self) -> dict[int, int]:
        digits = self._following()
        impacts = dict(self._first)
        for part, digit in zip(self._parts, digits, strict=True):
            impacts |= part.vector(digit) or {}
        self._digits = digits
        return impacts

    def _following(self) -> list[int]:
        if self._digits is None:
            return [0] * len(self._parts)
        for place, (part, digit) in enumerate(zip(self._parts, self._digits, strict=True)):
            if part.vector(digit + 1) is not None:
                return [0] * place + [digit + 1] + self._digits[place + 1 :]
        raise StopIteration


class _Part:
    """Rules that share no variable with the others. Inside, they are numbered from 0."""

    def __init__(
        self,
        rules: Sequence[int],
        conditionals: Sequence[Conditional],
        strengths: Sequence[int],
        first: dict[int, int],
        least_sum: bool,
    ) -> None:
        self._rules, self._conditionals, self._strengths = rules, conditionals, strengths
        self._least_sum = least_sum
        self._found = [first]
        self._search: Iterator[dict[int, int]] | None = None
        self._is_complete = len(first) < 2

    def vector(self, index: int) -> dict[int, int] | None:
        """A vector by its number, as impacts of the base's rules; `None` past the last."""
        while not self._is_complete and (self._least_sum or index >= len(self._found)):
            # A generator that is interrupted would pass for exhausted, so then it is dropped.
            search, self._search = self._search or self._more(), None
            if (vector := next(search, None)) is not None:
                self._found.append(vector)
                self._search = search
                continue
            if self._least_sum:
                least = min(sum(found.values()) for found in self._found)
                self._found = [found for found in self._found if sum(found.values()) == least]
            self._is_complete = True
        if index >= len(self._found):
            return None
        return {self._rules[rule]: impact for rule, impact in self._found[index].items()}

    def _more(self) -> Iterator[dict[int, int]]:
        base = Reasoner(self._conditionals, self._strengths).layered.complete()
        search, order = MinimalSearch(base, self._strengths), list(base.level)
        shuffle, fruitless = random.Random(0).shuffle, 0
        while fruitless < _FRUITLESS_ORDERS and not self._least_sum:
            shuffle(order)
            vector = search.impacts(order)
            fruitless = fruitless + 1 if vector in self._found else 0
            if not fruitless:
                yield vector
        proposals = Proposals(base, self._strengths)
        yield from proposals.other_minimal(list(self._found), self._least_sum)
