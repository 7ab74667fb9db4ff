"""System Z: the least ranking that accepts the base."""

from ocflogic.inference.search.encoding import EncodedQuery
from ocflogic.inference.search.reasoner import Reasoner
from ocflogic.inference.systems.rule_ranking import RuleRanking
from ocflogic.inference.systems.system import Finding, RankingSystem


class SystemZ(RankingSystem):
    """System Z (Pearl), and with strengths System Z⁺ (Goldszmidt and Pearl)."""

    name = "z"
    aliases = ("rational", "rational-closure")
    title = "System Z"
    definition = (
        "AB has a lower rank than A¬B, where a world's rank is 0, or 1 more than the highest "
        "layer in which it falsifies a rule"
    )

    def entails(self, reasoner: Reasoner, query: EncodedQuery) -> bool:
        return reasoner.graded.shallowest_falsifier(query)[1] is None

    def examine(self, reasoner: Reasoner, query: EncodedQuery) -> Finding:
        if self.entails(reasoner, query):
            return Finding.yes(reasoner.graded, query)
        return Finding.no(reasoner.graded, query, self.ranking(reasoner))

    def ranking(self, reasoner: Reasoner) -> RuleRanking:
        return RuleRanking.by_layers(reasoner.graded)
