"""A ranking as one sum of weighted formulas, the form in which rankings are added and compared."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import NamedTuple

from ocflogic.engines.choice import new_engine, resolve
from ocflogic.engines.protocol import Engine
from ocflogic.logic.cost_table import CostTable, CostTerm, as_formulas
from ocflogic.logic.formula import FALSE, NOT, TRUE, Formula, conjunction, disjunction
from ocflogic.logic.signature import Signature
from ocflogic.ranking.edits import Edit, deferred_offsets, replay
from ocflogic.solvers.sat.cubes import Cubes


class WeightedSum(NamedTuple):
    """A known world's rank is the sum of the weights of the terms that it satisfies."""

    possible: Formula
    known: Formula  # among the possible worlds
    terms: dict[CostTerm, int]

    @classmethod
    def of(cls, edits: Sequence[Edit], choice: str, signature: Signature) -> "WeightedSum":
        """The sum that edits build from an empty ranking."""
        offsets = deferred_offsets(edits, partial(new_engine, choice, signature), len(edits))
        return replay(reversed(edits), _Summation(offsets)).result()

    @property
    def finite(self) -> Formula:
        """The worlds that have a finite rank."""
        return self.possible & self.known

    def plus(self, other: "WeightedSum", factor: int = 1) -> "WeightedSum":
        """This sum plus a multiple of another, on the worlds that both know."""
        terms = dict(self.terms)
        add_terms(terms, ((term, factor * weight) for term, weight in other.terms.items()))
        return WeightedSum(self.possible & other.possible, self.known & other.known, terms)

    def edits(self) -> list[Edit]:
        """Edits that build the sum from an empty ranking."""
        strict = [] if self.possible is TRUE else [Edit("restrict", self.possible, 0)]
        shifts = (Edit("shift", term, weight) for term, weight in self.terms.items())
        return [*strict, Edit("include", self.known, 0), *shifts]

    def on(self, choice: str, signature: Signature) -> Engine:
        """A new engine with the finite ranks, of which there need not be any."""
        engine = new_engine(resolve(choice, signature, self.terms.items()), signature)
        engine.include(self.finite, 0)
        for term, weight in self.terms.items():
            engine.shift(term, weight)
        return engine


class _Summation:
    """Takes edits from the last to the first, since a shift spares the worlds included after it."""

    def __init__(self, offsets: list[int]) -> None:
        self._offsets = offsets
        self._cubes = Cubes()
        self._constraints: list[Formula] = []
        self._later: list[Formula] = []  # the inclusions after the edit at hand
        self._later_masks: list[int] = []
        self._ranks: list[int] = []  # that the included worlds end at, but for terms
        self._terms: list[tuple[CostTerm, int]] = []
        self._factor, self._offset = 1, 0  # what the later edits do to all known worlds

    def include(self, worlds: Formula, rank: int) -> bool:
        self._ranks.append(self._factor * rank + self._offset)
        self._later.append(worlds)
        self._later_masks.append(self._cubes.of_literals(worlds))
        return True

    def shift(self, term: CostTerm, amount: int) -> None:
        if isinstance(term, CostTable) and not self._later:
            self._terms.append((term, self._factor * amount))
            return
        for worlds, weight in as_formulas([(term, self._factor * amount)]):
            if worlds is TRUE or worlds.kind is NOT:
                self._offset += weight
                worlds, weight = ~worlds, -weight
            if self._later and worlds is not FALSE:
                mask = self._cubes.of_literals(worlds)
                overlapping = self._cubes.compatible(mask, self._later_masks)
                worlds &= ~disjunction(self._later[index] for index in overlapping)
            self._terms.append((worlds, weight))

    shift_level = shift

    def restrict(self, worlds: Formula) -> bool:
        self._constraints.append(worlds)
        return True

    def scale(self, factor: int) -> None:
        self._factor *= factor

    def normalise(self) -> None:
        self.shift(TRUE, -self._offsets.pop())

    def result(self) -> WeightedSum:
        # With the offset apart, a further step leaves the other weights as they are.
        terms: dict[CostTerm, int] = {}
        lifts = (rank - self._offset for rank in self._ranks)
        add_terms(terms, [(TRUE, self._offset), *zip(self._later, lifts, strict=True)])
        add_terms(terms, reversed(self._terms))
        possible = conjunction(reversed(self._constraints))
        return WeightedSum(possible, disjunction(reversed(self._later)), terms)


def add_terms(terms: dict[CostTerm, int], more: Iterable[tuple[CostTerm, int]]) -> None:
    """Add weights to those that the same formulas have already."""
    for formula, weight in more:
        total = terms.pop(formula, 0) + weight
        if total and formula is not FALSE:
            terms[formula] = total
