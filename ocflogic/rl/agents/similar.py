"""Agents whose ranking is over features, and the long paper's agent among them."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ocflogic.features import storage
from ocflogic.features.index import ObservationIndex
from ocflogic.features.language import FeatureQuery, Language
from ocflogic.features.ranking import FeatureRanking
from ocflogic.features.revision import Revision
from ocflogic.features.similarity import Similarity
from ocflogic.features.store import FeatureStore
from ocflogic.logic.conditional import Conditional
from ocflogic.logic.formula import atom
from ocflogic.logic.signature import Signature
from ocflogic.rl.agents.agent import Step
from ocflogic.rl.agents.cascade import CascadeAgent, RankingAgent, least_ranked
from ocflogic.rl.agents.saved import fields_of
from ocflogic.rl.task import Task
from ocflogic.rl.vocabulary import Actions, State, Vocabulary


class FeatureAgent(RankingAgent):
    """An agent with a feature ranking whose one ordinary variable is the action."""

    threshold: float = 0.0
    similarity: str | Similarity = "jaccard"

    def _start_empty(self) -> None:
        """Set up a ranking that knows no world."""
        self.vocabulary.require_features(type(self).__name__)
        self.language = Language(Signature([self.vocabulary.action]))
        index = ObservationIndex(self.threshold, self.similarity)
        self.threshold, self.similarity = index.threshold, index.similarity
        self.store = FeatureStore(self.action_count, index)
        self.history: list[Revision] = []

    def filtered(self, state: object, legal: Actions) -> Actions:
        if type(state) is not State:
            state, legal = self._read_call(state, legal)
        return least_ranked(self.store.least_by_value(state), legal)

    def ranking(self) -> FeatureRanking:
        store = self.store.copy()
        store.shift(store.everything, -self._least_rank())
        empty = FeatureRanking(self.language.signature, self.threshold, self.similarity)
        return empty.with_store(store, self.history)

    def rules(self) -> list[Conditional]:
        return self.ranking().rules()

    def _ranking_memory(self) -> dict[str, Any]:
        """The ranking's share of `memory`."""
        least = self._least_rank()
        return {
            "worlds": storage.world_rows(self.store, self.language, least),
            "offset": least,
            "history": [storage.revision_row(revision) for revision in self.history],
        }

    def _recall_ranking(self, memory: Mapping[str, object]) -> None:
        """The ranking's share of `recall`."""
        saved = fields_of(memory)
        storage.restore_worlds(saved["worlds"], self.store, self.language)
        self.store.shift(self.store.everything, int.__index__(saved["offset"]))
        self.history = [storage.restore_revision(row, self.language) for row in saved["history"]]

    def _least_rank(self) -> int:
        return self.store.least(self.store.everything) or 0


@dataclass(eq=False, repr=False)
class SimilarityAgent(CascadeAgent, FeatureAgent):
    """The long paper's `ocf`: the cascade over a feature ranking that starts empty.

    Whenever Q has one best action and (action | observation) is not believed, it is revised in.
    `threshold` and `similarity` are as for a `FeatureRanking`, and the other options as for
    `QLearner`.

    Examples:
        >>> from ocflogic.rl import Sphere, Task, train
        >>> task = Task(Sphere())
        >>> agent = SimilarityAgent(task)
        >>> curve = train(agent, task, 30, seed=0)
        >>> len(agent.rules()) > 0
        True
    """

    threshold: float = 0.0
    similarity: str | Similarity = "jaccard"

    def __post_init__(self, task: Task | Vocabulary) -> None:
        super().__post_init__(task)
        self._start_empty()

    def act(self, state: object, legal: Actions) -> int:
        if type(state) is not State:
            state, legal = self._read_call(state, legal)
        self._believe_best(state, legal)
        return super().act(state, legal)

    def learn(self, step: Step) -> None:
        if type(step.state) is not State:
            step = self._read_step(step)
        super().learn(step)
        self._believe_best(step.state, step.legal)

    def memory(self) -> dict[str, object]:
        return super().memory() | self._ranking_memory()

    def recall(self, memory: Mapping[str, object]) -> None:
        super().recall(memory)
        self._recall_ranking(memory)

    def _believe_best(self, state: State, legal: Actions) -> None:
        best = self.best_by_q(state, legal)
        if len(best) != 1:
            return
        ranks = self.store.least_by_value(state)
        rank = ranks.pop(best[0], None)
        if rank is None or (ranks and min(ranks.values()) <= rank):
            query = FeatureQuery(tuple(sorted(state)), atom(self.vocabulary.action, best), True)
            self.history.append(Revision(query))
            self.history[-1].apply(self.store, self.language)
