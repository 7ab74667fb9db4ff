"""A ranking as one sum of weighted formulas, the form in which rankings are added and compared."""

from collections.abc import Iterable
from typing import NamedTuple

from ocflogic.engines.choice import new_engine, resolve
from ocflogic.engines.protocol import Engine
from ocflogic.logic.formula import FALSE, NOT, TRUE, Formula, conjunction, disjunction
from ocflogic.logic.signature import Signature
from ocflogic.ranking.history import Edit
from ocflogic.solvers.cubes import Cubes


class WeightedSum(NamedTuple):
    """A known world's rank is the sum of the weights of the terms that it satisfies."""

    possible: Formula
    known: Formula  # among the possible worlds
    terms: dict[Formula, int]

    @classmethod
    def of(cls, edits: Iterable[Edit]) -> "WeightedSum":
        """The sum that edits build from an empty ranking."""
        cubes = Cubes()
        constraints: list[Formula] = []
        later: list[Formula] = []  # the inclusions after the edit at hand
        later_masks: list[int] = []
        ranks: list[int] = []  # that the included worlds end at, but for terms
        terms: list[tuple[Formula, int]] = []
        factor, offset = 1, 0  # what the later edits do to all known worlds
        for primitive, worlds, amount in reversed(list(edits)):
            if primitive == "restrict":
                constraints.append(worlds)
            elif primitive == "scale":
                factor *= amount
            elif primitive == "include":
                ranks.append(factor * amount + offset)
                later.append(worlds)
                later_masks.append(cubes.of_literals(worlds))
            else:
                if worlds is TRUE or worlds.kind is NOT:
                    offset += factor * amount
                    worlds, amount = ~worlds, -amount
                if later and worlds is not FALSE:
                    # Worlds escape the shifts that came before they were known.
                    overlapping = cubes.compatible(cubes.of_literals(worlds), later_masks)
                    worlds &= ~disjunction(later[index] for index in overlapping)
                terms.append((worlds, factor * amount))
        merged: dict[Formula, int] = {}
        # With the offset apart, a further step leaves the other weights as they are.
        add_terms(
            merged, [(TRUE, offset), *((f, r - offset) for f, r in zip(later, ranks, strict=True))]
        )
        add_terms(merged, reversed(terms))
        return cls(conjunction(reversed(constraints)), disjunction(reversed(later)), merged)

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


def add_terms(terms: dict[Formula, int], more: Iterable[tuple[Formula, int]]) -> None:
    """Add weights to those that the same formulas have already."""
    for formula, weight in more:
        total = terms.pop(formula, 0) + weight
        if total and formula is not FALSE:
            terms[formula] = total
