"""c-inference in its three modes, over all c-representations or the minimal ones."""

from collections.abc import Callable
from functools import partial
from typing import TypeAlias

from ocflogic.inference.search.encoding import EncodedQuery
from ocflogic.inference.search.reasoner import Reasoner
from ocflogic.inference.search.support import minimal_support, support_from_world
from ocflogic.inference.systems.c.pareto import MinimalVectors, first_minimal
from ocflogic.inference.systems.c.representations import find_representation
from ocflogic.inference.systems.rule_ranking import RuleRanking
from ocflogic.inference.systems.system import MODELS, MODES, Finding, RankingSystem
from ocflogic.syntax.printing import query_preview

_Impacts: TypeAlias = Callable[[], dict[int, int]]  # written out only for an explanation
_KINDS = {"all": "", "pareto": "Pareto-minimal ", "sum": "sum-minimal "}


class CInference(RankingSystem):
    """c-inference (Beierle, Eichhorn, Kern-Isberner and Kutsch). Its ranking is a minimal one."""

    name = "c"
    definition = (
        "every c-representation accepts it: every ranking that accepts the base and gives a world "
        "the sum of the *impacts*, natural numbers, of the rules it falsifies"
    )

    def __init__(self, mode: str = MODES[0], models: str = MODELS[0]) -> None:
        self._mode, self._models = mode, models
        self._model = f"{_KINDS[models]}c-representation"
        self.title = "c-inference" if mode == MODES[0] else f"{mode.replace('-', ' ')} c-inference"
        if models != MODELS[0]:
            self.title += f" over the {self._model}s"

    def in_mode(self, mode: str, models: str) -> "CInference":
        return CInference(mode, models)

    def ranking(self, reasoner: Reasoner) -> RuleRanking:
        return RuleRanking.summing(reasoner.layered, reasoner.memory(first_minimal))

    def entails(self, reasoner: Reasoner, query: EncodedQuery) -> bool:
        return self._decide(reasoner, query)[0]

    def examine(self, reasoner: Reasoner, query: EncodedQuery) -> Finding:
        base = reasoner.layered
        entailed, found, remark = self._decide(reasoner, query)
        if entailed and found is None and self._models == "all":
            return Finding(True, minimal_support(base, query))
        impacts = (found or partial(self._any_model, reasoner))()
        ranking = RuleRanking.summing(base, impacts)
        if not entailed:
            setting = f"{remark}in the {self._model}"
            return Finding.no(base, query, ranking, setting)._replace(impacts=impacts)
        best = base.cheapest([query.verified], impacts)
        if best is None:  # A is impossible
            return Finding(True, minimal_support(base, query))
        support = support_from_world(base.encoding, query, best)
        if found is None:
            return Finding(True, support)
        return Finding(True, support, ranking, f"it holds in the {self._model}", impacts=impacts)

    def _decide(self, reasoner: Reasoner, query: EncodedQuery) -> tuple[bool, _Impacts | None, str]:
        """The answer, a model that shows it if one does, and what else makes it a no."""
        if self._mode == "sceptical":
            against = self._find(reasoner, query, 0)
            return against is None, against, ""
        if reasoner.layered.depth([query.falsified]) is None:
            return True, None, ""
        accepting = self._find(reasoner, query.opposite, 1)
        if accepting is None:
            return False, None, f"no {self._model} accepts it; for example, "
        if self._mode == "weakly-sceptical" and (against := self._find(reasoner, query, 1)):
            return False, against, f"{query_preview(query.opposite.conditional)} is accepted "
        return True, accepting, ""

    def _find(self, reasoner: Reasoner, query: EncodedQuery, gap: int) -> _Impacts | None:
        """One of the models in which κ(A¬B) is finite and κ(A¬B) + gap ≤ κ(AB)."""
        sketch = find_representation(reasoner, query, gap)
        if sketch is None or self._models == "all":
            return None if sketch is None else partial(sketch.impacts, reasoner)
        if find_representation(reasoner, query.opposite, 1 - gap) is None:  # all are like that
            return partial(self._any_model, reasoner)
        base, vectors = reasoner.layered, self._vectors(reasoner)
        about = query.conditional.variables
        for impacts in vectors.listed(about):
            base = base.tidied()
            again = query if base is reasoner.layered else base.encoding.query(query.conditional)
            low, high = (
                base.encoding.cheapest([base.possible, side], impacts)
                for side in (again.falsified, again.verified)
            )
            if low is not None and (high is None or low[0] + gap <= high[0]):
                return partial(vectors.completed, impacts, about)
        return None

    def _any_model(self, reasoner: Reasoner) -> dict[int, int]:
        return next(self._vectors(reasoner).listed())

    def _vectors(self, reasoner: Reasoner) -> MinimalVectors:
        is_sum = self._models == "sum"
        return reasoner.memory(MinimalVectors.of_least_sum if is_sum else MinimalVectors)
