"""How one ranking differs from another over the same variables."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import filterfalse
from typing import Any, NamedTuple, TypeVar, cast

from ocflogic.engines.choice import new_engine
from ocflogic.engines.protocol import Engine
from ocflogic.logic.components import variables_of
from ocflogic.logic.cost_table import CostTable, CostTerm
from ocflogic.logic.formula import FALSE, TRUE, Formula, Relation, conjunction, conjuncts
from ocflogic.logic.signature import Signature, world_count
from ocflogic.ranking.queries.belief_set import readable
from ocflogic.ranking.reports.previews import LINE, distinct_previews, term_preview
from ocflogic.ranking.sums import WeightedSum, add_terms
from ocflogic.support.report import Data, Report
from ocflogic.syntax.printing import preview
from ocflogic.text import abbreviated

_Term = TypeVar("_Term", bound=CostTerm)

_MOST_SHIFTS = 8
_SHOWN_TERMS = 30
# Up to so many terms or worlds, the worlds that moved alike have formulas that are found at once.
_FEW_TERMS, _FEW_WORLDS, _SMALL_TERM = 4, 4096, 1000
_MANY_CONSTRAINTS = 30
_MOST_LEVELS = 64  # that are looked at, with those that only impossible worlds have


class Shift(NamedTuple):
    """The worlds whose rank changed by one amount."""

    amount: int
    worlds: Formula


class Difference(Report):
    """What changed. It is false if nothing did.

    `shifts` lists the worlds that both rankings know by how far they moved, from the greatest fall
    on. Where they moved by many different amounts, it holds the first few and is not `complete`.
    `terms` says the same as a sum: a world moved by the amounts of all the terms that apply to it.
    The printed report uses these where the shifts would have long formulas.
    `included` are the worlds that only the second knows, `dropped` those that only the first does,
    and `ruled_out` and `allowed` those that became impossible and possible. Where both have the
    constraints of a whole model, the printed report does not repeat those in each line.
    """

    def __init__(
        self, before: WeightedSum, after: WeightedSum, signature: Signature, engine: str
    ) -> None:
        self._signature = signature
        self._changes = changes = _Changes(before, after, signature, engine)
        self._short_sets = list(map(self._short, changes.sets()))
        sets = (worlds & changes.background for worlds in self._short_sets)
        self.included, self.dropped, self.ruled_out, self.allowed = sets
        self.terms: list[tuple[int, CostTerm]] = [
            (amount, term) for term, amount in self._changes.terms.items()
        ]
        self._moved = self._changes.any_moved()
        self._by_shifts = self._has_short_shifts()

    @property
    def shifts(self) -> list[Shift]:
        """The worlds that moved, for each amount."""
        return [Shift(by, worlds & self._changes.background) for by, worlds in self._levels[0]]

    @property
    def complete(self) -> bool:
        """Whether `shifts` has every amount."""
        return self._levels[1]

    @cached_property
    def greatest_rise(self) -> int:
        """The most that a world moved up."""
        return max(0, self._changes.moved.greatest(self._changes.background) or 0)

    @cached_property
    def _levels(self) -> tuple[list[Shift], bool]:
        moved, rest = self._changes.moved, TRUE
        shifts: list[Shift] = []
        for _ in range(_MOST_LEVELS):
            if not self._moved or not moved.knows(rest & self._changes.background):
                return shifts, True
            if len(shifts) == _MOST_SHIFTS:
                break
            amount, level = moved.least(rest), moved.minimal(rest)
            if amount and moved.knows(level & self._changes.background):
                shifts.append(Shift(amount, self._short(level)))
            rest &= ~level
        return shifts, False

    def _has_short_shifts(self) -> bool:
        terms = [term for _, term in self.terms if term is not TRUE]
        if not self._moved or world_count(variables_of(terms)) <= _FEW_WORLDS:
            is_cheap = True
        else:
            small = (isinstance(term, Formula) and term.size < _SMALL_TERM for term in terms)
            is_cheap = len(terms) <= _FEW_TERMS and all(small)
        if not is_cheap:
            return False
        long = (len(preview(worlds, LINE + 1)) > LINE for _, worlds in self._levels[0])
        return len(terms) < 2 or not any(long)

    def _short(self, worlds: Formula) -> Formula:
        return readable(worlds, self._signature.variables)

    def _sets(self) -> dict[str, Formula]:
        sets = zip(("included", "dropped", "ruled out", "allowed"), self._short_sets, strict=True)
        return {name: worlds for name, worlds in sets if worlds is not FALSE}

    def __bool__(self) -> bool:
        return bool(self._moved or self._sets())

    def lines(self) -> Iterator[str]:
        if not self:
            yield "no difference"
        if self._by_shifts:
            yield from _moves(self._levels[0])
            if not self.complete:
                yield f"... and by other amounts, up by {abbreviated(self.greatest_rise)} at most"
        else:
            yield "each world moves by the sum of all that applies to it:"
            yield from (f"  {line}" for line in _moves(self.terms[:_SHOWN_TERMS]))
            if len(self.terms) > _SHOWN_TERMS:
                yield f"  ... {len(self.terms) - _SHOWN_TERMS} more"
        sets = self._sets()
        yield from map("{}: {}".format, sets, distinct_previews(list(sets.values())))

    def data(self) -> dict[str, Data]:
        shifts = self._levels[0] if self._by_shifts else []
        data: dict[str, Data] = {
            "shifts": [{"amount": amount, "worlds": str(worlds)} for amount, worlds in shifts],
            "complete": self._by_shifts and self.complete,
        }
        if self._changes.background is not TRUE:
            data["among_possible_worlds"] = True
        if not self._by_shifts:
            data["terms"] = [
                {"amount": amount, "worlds": str(t) if isinstance(t, Formula) else term_preview(t)}
                for amount, t in self.terms
            ]
        return data | {name.replace(" ", "_"): str(f) for name, f in self._sets().items()}


def _moves(moves: Sequence[tuple[int, CostTerm]]) -> Iterator[str]:
    previews = distinct_previews([term for _, term in moves])
    for (amount, term), text in zip(moves, previews, strict=True):
        move = f"{'up' if amount > 0 else 'down'} by {abbreviated(abs(amount))}"
        yield f"{move} times {text}" if isinstance(term, CostTable) else f"{move}: {text}"


class _Changes:
    """Its formulas leave the `background` unsaid: the shared constraints, if those are bulky."""

    def __init__(
        self, before: WeightedSum, after: WeightedSum, signature: Signature, engine: str
    ) -> None:
        before, after = _with_equal_tables_merged(before, after)
        kept = set(conjuncts(after.possible))
        shared = dict.fromkeys(part for part in conjuncts(before.possible) if part in kept)
        is_bulky = len(shared) > _MANY_CONSTRAINTS or Relation in map(type, shared)
        self.background = conjunction(shared) if is_bulky else TRUE
        if is_bulky:
            before, after = (
                ranks._replace(
                    possible=conjunction(
                        filterfalse(shared.__contains__, conjuncts(ranks.possible))
                    )
                )
                for ranks in (before, after)
            )
        self._before, self._after = before, after
        self._logic = new_engine(engine, signature)
        # The terms that the two share cancel, so a late step of a long history is cheap to compare.
        gap = after.plus(before, -1)
        self.terms = gap.terms
        self.moved: Engine = gap.on(engine, signature)

    def any_moved(self) -> bool:
        extremes = self.moved.least, self.moved.greatest
        return bool(self.terms) and any(extreme(self.background) for extreme in extremes)

    def sets(self) -> Iterator[Formula]:
        old, new = self._before, self._after
        for inside, outside in (
            (new.finite, old.finite),
            (old.finite & new.possible, new.finite),
            (old.possible, new.possible),
            (new.possible, old.possible),
        ):
            shared = set(conjuncts(inside))
            worlds = inside & ~conjunction(f for f in conjuncts(outside) if f not in shared)
            yield worlds if self._logic.allows(worlds & self.background) else FALSE


def _with_equal_tables_merged(*sums: WeightedSum) -> Iterator[WeightedSum]:
    """Tables are not interned as formulas are, and only one and the same object cancels."""
    known: dict[object, Any] = {}

    def merged(term: _Term) -> _Term:
        if not isinstance(term, CostTable | Relation):
            return term
        cells = term.costs if isinstance(term, CostTable) else term.allowed
        content = tuple(cells.flat) if cells.dtype.hasobject else cells.tobytes()
        return cast("_Term", known.setdefault((type(term), term.variables, content), term))

    for possible, included, terms in sums:
        parts, weights = conjuncts(possible), dict[CostTerm, int]()
        add_terms(weights, ((merged(term), weight) for term, weight in terms.items()))
        has_tables = Relation in map(type, parts)
        constraints = conjunction(map(merged, parts)) if has_tables else possible
        yield WeightedSum(constraints, included, weights)


def same(before: WeightedSum, after: WeightedSum, signature: Signature, engine: str) -> bool:
    """Whether two rankings agree on every world, and on which ones are impossible."""
    changes = _Changes(before, after, signature, engine)
    return all(worlds is FALSE for worlds in changes.sets()) and not changes.any_moved()
