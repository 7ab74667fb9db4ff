"""One revision of a feature ranking, which is also an entry in its history."""

from typing import NamedTuple

from ocflogic.features.language import FeatureQuery, Language
from ocflogic.features.store import FeatureStore
from ocflogic.ranking.operators.haeming_peters import revise_formula
from ocflogic.ranking.operators.table import CONDITIONAL_OPERATORS, DEFAULT_OPERATOR, check_operator
from ocflogic.support.errors import OcfError, unknown
from ocflogic.syntax.printing import query_preview
from ocflogic.text import abbreviated, printable


class Revision(NamedTuple):
    """A revision by a formula or a conditional."""

    query: FeatureQuery
    strength: int = 1
    operator: str = DEFAULT_OPERATOR

    def check(self) -> None:
        """Refuse an operator that is not one of the papers', or a strength that it lacks."""
        if not isinstance(self.operator, str) or self.operator not in CONDITIONAL_OPERATORS:
            cause = unknown(
                "feature rankings have no operator", self.operator, CONDITIONAL_OPERATORS
            )
            raise OcfError(cause)
        check_operator(self.operator, self.strength)

    def apply(self, store: FeatureStore, language: Language) -> None:
        """Revise a store in place, by the same code as every other ranking."""
        seen, formula, is_conditional = self.query
        verified = language.select(seen, formula)
        if is_conditional:
            falsified = language.select(seen, ~formula)
            CONDITIONAL_OPERATORS[self.operator](store, verified, falsified, self.strength)
        else:
            revise_formula(store, verified, self.strength)

    def __repr__(self) -> str:
        strength = f" strength {abbreviated(self.strength)}" * (self.strength != 1)
        operator = f" operator {self.operator}" * (self.operator != DEFAULT_OPERATOR)
        return printable(f"revise {query_preview(self.query.parsed())}{strength}{operator}")
