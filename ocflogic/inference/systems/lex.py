"""Lexicographic inference: one MaxSAT search for each layer, from the top."""

from ocflogic.inference.search.encoding import EncodedQuery
from ocflogic.inference.search.reasoner import Reasoner
from ocflogic.inference.systems.rule_ranking import RuleRanking, outweighing
from ocflogic.inference.systems.system import Finding, RankingSystem


class Lexicographic(RankingSystem):
    """The lexicographic closure (Lehmann)."""

    name = "lex"
    aliases = ("lexicographic", "lexicographic-closure")
    title = "lexicographic inference"
    definition = (
        "AB has a better world than A¬B, where worlds are compared by how many rules they "
        "falsify in each layer, from the top"
    )
    takes_strengths = False

    def entails(self, reasoner: Reasoner, query: EncodedQuery) -> bool:
        base = reasoner.layered
        depth, falsifier = base.shallowest_falsifier(query)
        if falsifier is None:
            return True
        best = [*base.at_most(depth), query.applies]
        for layer in reversed(base.layers[:depth]):
            best += base.fewest_broken(best, layer)
            if not base.encoding.solve([*best, query.falsified]):
                return True
        return False

    def examine(self, reasoner: Reasoner, query: EncodedQuery) -> Finding:
        if self.entails(reasoner, query):
            return Finding.yes(reasoner.layered, query)
        return Finding.no(reasoner.layered, query, self.ranking(reasoner))

    def ranking(self, reasoner: Reasoner) -> RuleRanking:
        base = reasoner.layered.complete()
        return RuleRanking.summing(base, outweighing(base.layers))
