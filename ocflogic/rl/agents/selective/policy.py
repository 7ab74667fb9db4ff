"""What the agent does without exploring, as a decision list and as a ranking."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np

from ocflogic.logic.conditional import Conditional
from ocflogic.logic.formula import FALSE, TRUE, Formula, Truth, atom, disjunction
from ocflogic.ranking.core import Ranking
from ocflogic.rl.rules.decision_list import DecisionList, covering_list
from ocflogic.rl.rules.knowledge import Knowledge
from ocflogic.rl.rules.literals import Flags
from ocflogic.rl.rules.truth import TruthTables
from ocflogic.rl.vocabulary import State, Vocabulary


class Policy:
    """Rules that pick one of the `best` actions in each visited state, and the ranking they make.

    The ranking is a sum of three kinds of weighted rules. Lowest are the cautions. Then come the
    rules of the decision list, from the last to the first: breaking one costs just enough to
    outweigh all below it in the visited states that it decides. On top is the advice that no
    visited state goes against. So in a visited state the least rank is the list's action, and
    elsewhere all three have a say.

    Args:
        vocabulary: The variables and actions.
        knowledge: The user's rules.
        cautions: The weighted rules about harm.
        columns: The positions of the variables that the list may test.
        states: The visited states, which differ in those variables.
        best: For each of them, which actions are best.
    """

    def __init__(
        self,
        vocabulary: Vocabulary,
        knowledge: Knowledge,
        cautions: Mapping[Formula, int],
        columns: Sequence[int],
        states: Sequence[State],
        best: Flags,
    ) -> None:
        self._vocabulary, self._knowledge, self._cautions = vocabulary, knowledge, cautions
        self._columns, self._states, self._best = columns, states, best
        self._ranks: dict[tuple[int, ...], list[int]] = {}

    @cached_property
    def rules(self) -> DecisionList:
        """The decision list. Before any state is visited, it is the advice."""
        if not self._states:
            return DecisionList(self._knowledge.advice)
        verdicts = [(action,) for action in range(len(self._vocabulary.action.values))]
        return covering_list(self._vocabulary, self._states, verdicts, self._best, self._columns)

    @cached_property
    def weights(self) -> list[tuple[Formula, int]]:
        """The terms of the ranking."""
        truth = TruthTables(self._vocabulary, self._states)
        terms = list(self._cautions.items())
        ranks = np.zeros(self._best.shape, object)  # Python's integers, which cannot overflow
        for worlds, weight in terms:
            ranks[truth(worlds)] += weight
        listed = self.rules if self._states else []
        deciding = np.zeros(len(self._states), np.intp)
        for number, rule in reversed(list(enumerate(listed))):
            deciding[truth(rule.antecedent)[:, 0]] = number
        chosen = np.zeros(self._best.shape, bool)
        for number, rule in reversed(list(enumerate(listed))):
            decided, concluded = deciding == number, truth(rule.consequent)[0]
            chosen[decided] = concluded
            own, others = ranks[decided][:, concluded][:, 0], ranks[decided][:, ~concluded]
            weight = 1 + max([own.min(), *(own[:, None] - others).ravel()])
            terms.append((rule.falsified, weight))
            ranks[truth(rule.falsified)] += weight
        above_all = 1 + sum(weight for _, weight in terms)
        standing = (w for w in self._knowledge.ill_advised if not (truth(w) & chosen).any())
        return [term for term in terms + [(w, above_all) for w in standing] if term[0] is not FALSE]

    @cached_property
    def ranking(self) -> Ranking:
        """The ranking over all variables and the action. What is forbidden is impossible.

        States that were never visited rank above all others, since many of them cannot occur. A
        question that names only some variables is then answered by experience.
        """
        allowed, weights = [~rule for rule in self._knowledge.never], self.weights
        if self._states:
            weights = [*weights, (~self._visited(), 1 + sum(weight for _, weight in weights))]
        return Ranking.from_weights(self._vocabulary.signature(), weights, allowed)

    def _visited(self) -> Formula:
        """The visited states, as a tree that is built from the last variable to the first."""
        variables = self._vocabulary.variables or ()
        subtrees = {tuple(state[at] for at in self._columns): TRUE for state in self._states}
        for column in reversed(self._columns):
            branches: dict[tuple[int, ...], dict[Formula, list[int]]] = defaultdict(dict)
            for path, subtree in sorted(subtrees.items()):
                branches[path[:-1]].setdefault(subtree, []).append(path[-1])
            subtrees = {
                path: disjunction(atom(variables[column], at) & rest for rest, at in fork.items())
                for path, fork in branches.items()
            }
        return subtrees[()]

    def ranks(self, state: State) -> list[int]:
        """The summed weights of each action in a state."""
        view = tuple(state[column] for column in self._columns)
        if view not in self._ranks:
            truth = TruthTables(self._vocabulary, [state])
            ranks = np.zeros(len(self._vocabulary.action.values), object)
            for worlds, weight in self.weights:
                ranks[truth(worlds)[0]] += weight
            self._ranks[view] = ranks.tolist()
        return self._ranks[view]

    def reason(self, state: State, action: int) -> Conditional | None:
        """The first rule of the list, or else of the advice, that applies and gives the action."""
        world = dict(zip(self._vocabulary.variables or (), state, strict=True))
        holds = Truth(world | {self._vocabulary.action: action})
        return next((r for r in (*self.rules, *self._knowledge.advice) if holds(r.verified)), None)
