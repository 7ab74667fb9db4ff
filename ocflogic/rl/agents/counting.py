"""The short paper's agent, which generalises by counting patterns."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any

from ocflogic.logic.conditional import Conditional
from ocflogic.logic.variable import Variable
from ocflogic.ranking.core import Ranking
from ocflogic.rl.agents.agent import Step
from ocflogic.rl.agents.cascade import CascadeAgent
from ocflogic.rl.agents.patterns import Pattern, PatternRanking
from ocflogic.rl.agents.saved import saved_position
from ocflogic.rl.task import Task
from ocflogic.rl.vocabulary import Actions, State, Vocabulary
from ocflogic.support.errors import OcfError, TooLarge
from ocflogic.support.integers import natural_number

MOST_PATTERNS = 10_000


@dataclass(eq=False, repr=False)
class VariableAgent(CascadeAgent):
    """A cascade whose ranking is over variables."""

    operator: str = "haeming-peters"

    def __post_init__(self, task: Task | Vocabulary) -> None:
        super().__post_init__(task)
        if self.vocabulary.variables is None:
            raise OcfError(f"a {type(self).__name__} needs a task with variables=, not features")
        self.variables = self.vocabulary.variables
        self.beliefs = self._uniform(self._keyed_by() or ())

    def filtered(self, state: State, legal: Actions) -> Actions:
        return self.beliefs.filtered(state, legal)

    def ranking(self) -> Ranking:
        return self.beliefs.as_ranking()

    def rules(self) -> list[Conditional]:
        return self.beliefs.rules()

    def memory(self) -> dict[str, Any]:
        return super().memory() | {"history": self.beliefs.history}

    def recall(self, memory: Mapping[str, Any]) -> None:
        super().recall(memory)
        self.beliefs.replay(memory["history"])

    def _uniform(self, variables: Sequence[Variable]) -> PatternRanking:
        return PatternRanking(variables, self.vocabulary.action, self.operator)


@dataclass(eq=False, repr=False)
class CountingAgent(VariableAgent):
    """The papers' `new`, or with another `operator` their `old` and `new-2010`.

    Whenever Q has one best action, it is counted with each pattern of `pattern_size` values in the
    state. The ranking is revised by the most frequent one if that has `least_count`, or else by
    the whole state.
    """

    pattern_size: int = 2
    least_count: int = 5

    def __post_init__(self, task: Task | Vocabulary) -> None:
        super().__post_init__(task)
        self.pattern_size = natural_number(self.pattern_size, "pattern_size")
        self.least_count = natural_number(self.least_count, "least_count")
        self._subsets = []
        size = min(self.pattern_size, len(self.variables))
        for subset in combinations(range(len(self.variables)), size):
            self._subsets.append(subset)
            if len(self._subsets) > MOST_PATTERNS:
                raise TooLarge(f"a state may have {MOST_PATTERNS:,} patterns; lower pattern_size")
        self._subsets.sort(key=lambda subset: subset[::-1])
        self._counts: dict[Pattern, list[int]] = {}
        self._patterns: dict[State, tuple[list[Pattern], list[list[int]]]] = {}

    def learn(self, step: Step) -> None:
        super().learn(step)
        best = self.best_by_q(step.state, step.legal)
        if len(best) == 1:
            self.beliefs.revise(self._generalise(step.state, best[0]), (best[0],))

    def memory(self) -> dict[str, Any]:
        return super().memory() | {"counts": list(self._counts.items())}

    def recall(self, memory: Mapping[str, Any]) -> None:
        super().recall(memory)
        for pattern, counts in memory["counts"]:
            per_action = [saved_position(counts[a], 2**63) for a in range(self.action_count)]
            self._counts[self.beliefs.checked(pattern)] = per_action

    def _generalise(self, state: State, action: int) -> Pattern:
        patterns, tallies = self._patterns.get(state) or self._meet(state)
        for counts in tallies:
            counts[action] += 1
        tally = [counts[action] for counts in tallies]
        highest = max(tally)
        return patterns[tally.index(highest)] if highest >= self.least_count else state

    def _meet(self, state: State) -> tuple[list[Pattern], list[list[int]]]:
        patterns: list[Pattern] = []
        for subset in self._subsets:
            pattern: list[int | None] = [None] * len(state)
            for variable in subset:
                pattern[variable] = state[variable]
            patterns.append(tuple(pattern))
        tallies = [self._counts.setdefault(p, [0] * self.action_count) for p in patterns]
        self._patterns[state] = patterns, tallies
        return patterns, tallies
