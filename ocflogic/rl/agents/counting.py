"""The short paper's agent, which generalises by counting patterns."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations

from ocflogic.engines.protocol import Rank
from ocflogic.logic.conditional import Conditional
from ocflogic.ranking.core import Ranking
from ocflogic.rl.agents.agent import Step
from ocflogic.rl.agents.cascade import CascadeAgent
from ocflogic.rl.agents.patterns import Pattern, PatternRanking, PatternWorlds
from ocflogic.rl.agents.saved import fields_of, saved_position
from ocflogic.rl.task import Task
from ocflogic.rl.vocabulary import Actions, State, Vocabulary
from ocflogic.support.errors import TooLarge
from ocflogic.support.integers import natural_number

MOST_PATTERNS = 10_000


@dataclass(eq=False, repr=False)
class CountingAgent(CascadeAgent):
    """The short paper's `new`, or with another `operator` its `old` and `new-2010`.

    Whenever Q has one best action, it is counted with each pattern of `pattern_size` values in the
    state. The ranking is revised by the most frequent one if that has `least_count`, or else by
    the whole state. The other options are those of `QLearner`.

    Raises:
        OcfError: The task has features, or the operator takes no conditionals.
        TooLarge: There are over 2²² pairs of state and action.

    Examples:
        >>> from ocflogic.rl import MirrorCorridor, Task, train
        >>> task = Task(MirrorCorridor())
        >>> agent = CountingAgent(task)
        >>> curve = train(agent, task, 20, seed=0)
        >>> len(agent.ranking().history) > 1
        True
    """

    operator: str = "haeming-peters"
    pattern_size: int = 2
    least_count: int = 5

    def __post_init__(self, task: Task | Vocabulary) -> None:
        super().__post_init__(task)
        self.variables = self.vocabulary.require_variables(type(self).__name__)
        self.beliefs = PatternRanking(self.variables, self.vocabulary.action, self.operator)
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

    def filtered(self, state: object, legal: Actions) -> Actions:
        if type(state) is not State:
            state, legal = self._read_call(state, legal)
        return self.beliefs.filtered(state, legal)

    def ranking(self) -> Ranking:
        return self.beliefs.as_ranking()

    def revisions(self) -> list[Conditional]:
        """The last conditional revised in for each pattern, if the ranking still believes it.

        They overlap, and Q has the last word, so only `rules` says what the agent does.

        Examples:
            >>> from ocflogic.rl import MirrorCorridor, Task, train
            >>> task = Task(MirrorCorridor())
            >>> agent = CountingAgent(task)
            >>> curve = train(agent, task, 20, seed=0)
            >>> all(map(agent.ranking().believes, agent.revisions()))
            True
        """
        return self.beliefs.rules()

    def _action_ranks(self, state: State, legal: Actions) -> list[Rank]:
        return [self.beliefs.least(PatternWorlds(state, [action])) or 0 for action in legal]

    def learn(self, step: Step) -> None:
        step = self._read_step(step)
        super().learn(step)
        best = self.best_by_q(step.state, step.legal)
        if len(best) == 1:
            self.beliefs.revise(self._generalise(step.state, best[0]), (best[0],))

    def memory(self) -> dict[str, object]:
        return super().memory() | {
            "history": self.beliefs.history,
            "counts": list(self._counts.items()),
        }

    def recall(self, memory: Mapping[str, object]) -> None:
        saved = fields_of(memory)
        super().recall(memory)
        self.beliefs.replay(saved["history"])
        for pattern, counts in saved["counts"]:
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
