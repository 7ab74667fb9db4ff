"""p-entailment: a query follows if its opposite, added to the base, would be strict (Adams)."""

from ocflogic.inference.search.encoding import EncodedQuery
from ocflogic.inference.search.layered import Layered
from ocflogic.inference.search.reasoner import Reasoner
from ocflogic.inference.search.support import minimal_p_support, p_support
from ocflogic.inference.systems.rule_ranking import RuleRanking
from ocflogic.inference.systems.system import Finding, System
from ocflogic.syntax.printing import query_preview


class PEntailment(System):
    """p-entailment, or System P. Strengths make no difference, since rankings can be scaled."""

    name = "p"
    aliases = ("preferential",)
    title = "p-entailment"
    definition = "every ranking that accepts the base accepts it"

    def entails(self, reasoner: Reasoner, query: EncodedQuery) -> bool:
        return p_entails(reasoner.layered, query)

    def examine(self, reasoner: Reasoner, query: EncodedQuery) -> Finding:
        if self.entails(reasoner, query):
            return Finding(True, minimal_p_support(reasoner.encoding, query))
        opposite = query.opposite.conditional
        extended = Reasoner([*reasoner.conditionals, opposite], [*reasoner.strengths, 1]).graded
        setting = f"in the System Z ranking of the base with {query_preview(opposite)} added"
        again = extended.encoding.query(query.conditional)
        return Finding.no(extended, again, RuleRanking.by_layers(extended), setting)


def p_entails(base: Layered, query: EncodedQuery) -> bool:
    """Whether the query is p-entailed. System Z is quicker, and must agree with a yes."""
    encoding = base.encoding
    if base.shallowest_falsifier(query)[1] is not None:
        return False
    return p_support(encoding, query, encoding.rules) is not None
