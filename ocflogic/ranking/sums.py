"""A ranking as one sum of weighted formulas, the form in which rankings are added and compared."""

from collections.abc import Iterable
from typing import NamedTuple

from ocflogic.engines.choice import new_engine, resolve
from ocflogic.engines.protocol import Engine
from ocflogic.logic.formula import FALSE, TRUE, Formula, conjunction, disjunction
from ocflogic.logic.signature import Signature
from ocflogic.ranking.history import SHIFTS, Edit


class WeightedSum(NamedTuple):
    """A known world's rank is the sum of the weights of the terms that it satisfies."""

    possible: Formula
    known: Formula  # among the possible worlds
    terms: dict[Formula, int]

    @classmethod
    def of(cls, edits: Iterable[Edit]) -> "WeightedSum":
        """The sum that edits build from an empty ranking."""
        constraints: list[Formula] = []
        known = FALSE
        closed: dict[Formula, int] = {}
        recent: dict[Formula, int] = {}  # since the last inclusion
        for primitive, worlds, amount in edits:
            if primitive in SHIFTS:
                add_terms(recent, [(worlds, amount)])
            elif primitive == "include":
                # The new worlds escape the shifts that came before them.
                add_terms(closed, [(known & term, weight) for term, weight in recent.items()])
                add_terms(closed, [(worlds, amount)])
                known, recent = disjunction((known, worlds)), {}
            elif primitive == "scale":
                closed, recent = ({f: w * amount for f, w in t.items()} for t in (closed, recent))
            else:
                constraints.append(worlds)
        add_terms(closed, recent.items())
        return cls(conjunction(constraints), known, closed)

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
