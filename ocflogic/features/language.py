"""Formulas with undeclared features (Definition 3), and the stored worlds that they select."""

from collections.abc import Callable, Iterable, Set
from typing import NamedTuple

from ocflogic.engines.world_sets import WorldSets
from ocflogic.features.index import Features, Observation, as_observation
from ocflogic.features.store import Selection
from ocflogic.logic.conditional import Conditional
from ocflogic.logic.formula import ATOM, TRUE, Formula, atom, conjunction, conjuncts
from ocflogic.logic.signature import Signature
from ocflogic.logic.variable import Value, Variable, canonical
from ocflogic.support.errors import OcfError, TooLarge, unknown
from ocflogic.syntax.parsing import (
    FormulaBuilder,
    Source,
    as_formula,
    as_query,
    parse_text,
    unquote,
)
from ocflogic.text import shorten

ORDINARY_WORLDS = 2**20


def observation(features: Features) -> Formula:
    """The formula that says that these features are seen.

    Args:
        features: Names or integers. They need not be declared anywhere.

    Returns:
        Their conjunction, which a `FeatureRanking` reads as an observation.

    Raises:
        OcfError: A feature is neither text nor an integer.

    Examples:
        >>> from ocflogic.features import observation
        >>> print(observation({"fur", "webbed feet"}))
        fur and "webbed feet"
    """
    return conjunction([atom(Variable(name)) for name in as_observation(features)])


class FeatureQuery(NamedTuple):
    """An observation and a formula over the ordinary variables, as a conjunction or a conditional.

    A conjunction without an observation speaks of all stored worlds.
    """

    seen: Observation | None
    formula: Formula
    is_conditional: bool

    def parsed(self) -> Formula | Conditional:
        """The query in the terms of the language."""
        seen = observation(self.seen or ())
        return Conditional(self.formula, seen) if self.is_conditional else seen & self.formula


class Language:
    """Reads queries over a signature of ordinary variables, whose worlds it numbers."""

    def __init__(self, signature: Signature) -> None:
        if signature.size > ORDINARY_WORLDS:
            raise TooLarge(
                f"the ordinary variables of a feature ranking may have {ORDINARY_WORLDS:,} "
                "combinations of values at most"
            )
        self.signature = signature
        self._sets = WorldSets(signature)

    def read(
        self,
        source: Source | Set[str | int],
        given: Features | None,
        check_met: Callable[[str], None],
    ) -> FeatureQuery:
        """Split a query into its parts. With `given`, `source` is a conditional's consequent.

        In text that is no conditional, nothing tells a new feature from a misspelt variable. So
        `check_met` is asked about each name there, and raises an error for one that is new.
        """
        is_text = isinstance(source, str)
        if isinstance(source, Set):
            if given is not None:
                raise OcfError(
                    "with given=, the query must be a formula over the ordinary variables"
                )
            return FeatureQuery(self.seen(source), TRUE, False)
        if given is not None:
            return FeatureQuery(self.seen(given), as_formula(source, self.signature), True)
        if isinstance(source, str):
            builder = _OpenBuilder(self.signature.by_name, sorts=self.signature.sorts)
            source = parse_text(source, builder)
        elif not isinstance(source, Formula | Conditional):
            source = as_query(source, self.signature)
        if isinstance(source, Formula):
            seen, formula = self._split(source)
            for feature in seen if is_text else ():
                check_met(feature)
            return FeatureQuery(seen or None, formula, False)
        seen, formula = self._split(source.antecedent)
        if formula is not TRUE:
            raise OcfError(
                "the antecedent must be features joined by 'and'; "
                "ordinary variables belong to the consequent"
            )
        self.signature.check(source.consequent.variables)
        return FeatureQuery(seen, source.consequent, True)

    def seen(self, features: Features) -> Observation:
        """Check an observation."""
        seen = as_observation(features)
        for name in self.signature.by_name.keys() & seen:
            raise OcfError(f"'{shorten(name)}' is an ordinary variable, so it cannot be a feature")
        return seen

    def select(self, seen: Observation | None, formula: Formula) -> Selection:
        """The worlds that are similar to `seen` and satisfy `formula`."""
        if formula is TRUE:
            return Selection(seen)
        values = self._sets.mask(self._sets.of(formula)).nonzero()[0]
        return Selection(seen, frozenset(values.tolist()))

    def positions(self, value: int) -> list[tuple[Variable, int]]:
        """The position of each variable's value in the ordinary world of this number."""
        return [(v, value // stride % len(v.values)) for v, stride in self._sets.strides.items()]

    def world(self, value: int) -> dict[str, Value]:
        """The ordinary world of this number."""
        return {variable.name: variable.values[at] for variable, at in self.positions(value)}

    def number(self, positions: Iterable[int]) -> int:
        """The number of the ordinary world whose values are at these positions."""
        return sum(
            at * stride for at, stride in zip(positions, self._sets.strides.values(), strict=True)
        )

    def _split(self, formula: Formula) -> tuple[Observation, Formula]:
        features, ordinary = [], []
        for part in conjuncts(formula):
            undeclared = [v for v in part.variables if v.name not in self.signature]
            if not undeclared:
                self.signature.check(part.variables)
                ordinary.append(part)
            elif part.kind is ATOM and part.variable.is_boolean:
                features.append(part.variable.name)
            else:
                name = unknown("undeclared name", undeclared[0].name, self.signature)
                raise OcfError(f"features can only be joined by 'and', so this is an {name}")
        return self.seen(features), conjunction(ordinary)


class _OpenBuilder(FormulaBuilder):
    """Reads an undeclared name as a feature."""

    def name(self, token: str) -> Formula:
        name = canonical(unquote(token))
        return super().name(token) if name in self.variables else atom(Variable(name))
