"""Choosing the variables to attend to, from remembered steps.

A variable is kept until there is reason to think it noise, since a rare reward gives no early sign
of what it depends on. It looks like noise if it changes often and its next value depends neither
on its last one nor on that with the action. It is kept only if it helps to predict the reward,
the end of the episode, which actions are legal, or the next value of a kept variable. If there are
so many steady variables that states hardly ever come again, they all have to earn their place so.

Each of these targets has its own predictors, which are added and dropped one at a time. The score
is the Bayesian evidence for a table with one distribution of outcomes for each action and
combination of predictors. Splitting the table by a futile variable lowers that score.
"""

import math
from collections.abc import Iterable, Sequence
from itertools import chain, combinations, islice
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from ocflogic.rl.agents.agent import Step

Column: TypeAlias = NDArray[np.int64]

# The targets that are no variables. Whether a reward is above the median shows a weak effect on
# real rewards long before their many classes do.
PAYOFF, LEGALITY, HIGH_REWARD = -1, -2, -3
REWARD_CLASSES = 16
# The evidence that a variable must add, as a natural logarithm, beyond the price of naming it.
MARGIN = 6.0
# The weight, in steps, of an action's overall distribution in each of its cells.
PRIOR = 1.0
OFTEN = 0.25  # the share of steps in which noise changes, at least
NOISE_STEPS = 2000  # the last steps that are enough to tell noise
# After so many episodes, no more than this share of the steps should be in new states.
PATIENCE, MOST_NOVELTY = 20, 0.75
_MOST_CELLS = 2**32  # so that the number of a cell with an outcome fits 64 bits


class MarginalLikelihood:
    """How well sets of variables predict one outcome of the steps."""

    def __init__(self, states: Column, sizes: Sequence[int], actions: Column, outcomes: Column):
        self._states, self._sizes = states, sizes
        # A label is an action with an outcome. Labels are sorted by action.
        span = int(outcomes.max()) + 1
        pairs, self._labels, counts = np.unique(
            actions * span + outcomes, return_inverse=True, return_counts=True
        )
        self._action_of = pairs // span
        self._prior = PRIOR * counts / np.bincount(actions)[self._action_of]
        self._log_prior = np.array([math.lgamma(weight) for weight in self._prior])

    def of(self, predictors: Iterable[int]) -> float:
        """The logarithm of the outcomes' probability, given these variables."""
        cells = np.zeros_like(self._labels)
        for variable in predictors:
            cells = cells * self._sizes[variable] + self._states[variable]
        keys, counts = np.unique(cells * len(self._prior) + self._labels, return_counts=True)
        cells, labels = np.divmod(keys, len(self._prior))
        actions = self._action_of[labels]
        starts = np.ones(len(keys), bool)
        starts[1:] = (cells[1:] != cells[:-1]) | (actions[1:] != actions[:-1])
        totals = np.add.reduceat(counts, starts.nonzero()[0])
        return float(
            _log_gamma_sum(self._prior[labels] + counts)
            - self._log_prior[labels].sum()
            - _log_gamma_sum(PRIOR + totals)
            + len(totals) * math.lgamma(PRIOR)
        )


def _log_gamma_sum(numbers: NDArray[np.float64]) -> float:
    return math.fsum(map(math.lgamma, numbers.tolist()))


class Experience:
    """Steps as arrays, with one row of values for each variable."""

    def __init__(self, steps: Iterable[Step], sizes: Sequence[int]) -> None:
        states, self._legal, actions, rewards, next_states, next_legal, ends = zip(
            *steps, strict=True
        )
        self._sizes, self._next_legal = sizes, next_legal
        self._before, self._after = (
            np.fromiter(chain.from_iterable(rows), np.int64).reshape(len(rows), len(sizes)).T.copy()
            for rows in (states, next_states)
        )
        self._actions, self._rewards = np.array(actions), np.array(rewards)
        self._going_on = ~np.array(ends, bool)

    def evidence(self, target: int) -> MarginalLikelihood | None:
        """What the steps say about a target, or None if it never varies."""
        going_on = self._going_on
        if target == PAYOFF:
            states, actions = self._before, self._actions
            outcomes = 2 * _reward_classes(self._rewards) + going_on
        elif target == HIGH_REWARD:
            if len(np.unique(self._rewards)) <= REWARD_CLASSES:
                return None
            states, actions = self._before, self._actions
            outcomes = (self._rewards > np.median(self._rewards)).astype(np.int64)
        elif target == LEGALITY:
            numbers = {
                legal: number for number, legal in enumerate(dict.fromkeys(self._next_legal))
            }
            outcomes = np.fromiter(map(numbers.__getitem__, self._next_legal), np.int64)[going_on]
            states, actions = self._after[:, going_on], np.zeros_like(outcomes)
        else:
            states, actions = self._before[:, going_on], self._actions[going_on]
            # "Unchanged" is an outcome of its own, since most actions leave most variables alone.
            later = self._after[target, going_on]
            outcomes = np.where(later == states[target], 0, later + 1)
        varies = len(outcomes) and outcomes.min() < outcomes.max()
        return MarginalLikelihood(states, self._sizes, actions, outcomes) if varies else None

    def is_noise(self, variable: int) -> bool:
        """Whether a variable seems to be drawn anew at each step."""
        before, after = (
            rows[:, self._going_on][:, -NOISE_STEPS:] for rows in (self._before, self._after)
        )
        later = after[variable]
        if not len(later):
            return True
        if np.mean(later != before[variable]) < OFTEN:
            return False
        actions = self._actions[self._going_on][-NOISE_STEPS:]
        blind = MarginalLikelihood(before, self._sizes, np.zeros_like(actions), later)
        if blind.of([variable]) >= blind.of([]):  # Too few steps to tell are no sign of noise.
            return False
        informed = MarginalLikelihood(before, self._sizes, actions, later)
        return informed.of([variable]) <= informed.of([]) + MARGIN

    def decides_legality(self, variables: Sequence[int]) -> bool:
        """Whether states recur, and agree on the legal actions if they agree on these variables."""
        views = list(map(tuple, self._before[list(variables)].T.tolist()))
        distinct = len(set(views))
        return 2 * distinct <= len(views) and distinct == len(
            set(zip(views, self._legal, strict=True))
        )

    def novelty(self, variables: Sequence[int]) -> float:
        """The share of the last quarter's steps that were in states not met before that quarter."""
        states = list(map(tuple, self._before[list(variables)].T.tolist()))
        split = 3 * len(states) // 4
        earlier = set(states[:split])
        return sum(state not in earlier for state in states[split:]) / (len(states) - split)


class Relevance:
    """The predictors of each target, improved whenever there are more steps to go by.

    The variables at the positions `needed` are always kept.
    """

    def __init__(self, sizes: Sequence[int], needed: Sequence[int]) -> None:
        self.sizes, self._needed = sizes, needed
        self.predictors: dict[int, tuple[int, ...]] = {}
        self.searches = 0
        self._price = MARGIN + math.log(len(sizes) or 1)

    def search(self, steps: Iterable[Step], episodes: int) -> tuple[int, ...]:
        """The positions of the variables to attend to, after so many episodes."""
        experience, everything = Experience(steps, self.sizes), range(len(self.sizes))
        relevant = [v for v in everything if v in self._needed or not experience.is_noise(v)]
        if episodes >= PATIENCE and experience.novelty(relevant) > MOST_NOVELTY:
            relevant = list(self._needed)
        for target in chain((PAYOFF, HIGH_REWARD, LEGALITY), relevant):
            if len(relevant) < len(everything) and (evidence := experience.evidence(target)):
                self.predictors[target] = self._improve(self.predictors.get(target, ()), evidence)
                relevant += [v for v in self.predictors[target] if v not in relevant]
        # A rule must not name an illegal action, so here one exception is evidence enough.
        if (
            len(relevant) < len(everything)
            and not experience.decides_legality(relevant)
            and experience.decides_legality(everything)
        ):
            kept = set(everything)
            for variable in sorted(kept.difference(relevant)):
                if experience.decides_legality(sorted(kept - {variable})):
                    kept.remove(variable)
            relevant = list(kept)
        self.searches += 1
        return tuple(sorted(relevant))

    def _improve(
        self, predictors: tuple[int, ...], evidence: MarginalLikelihood
    ) -> tuple[int, ...]:
        score = evidence.of(predictors)
        while True:
            unused = [v for v in range(len(self.sizes)) if v not in predictors]
            for additions in (combinations(unused, 1), self._some_pairs(unused)):
                larger = filter(self._affordable, (predictors + more for more in additions))
                best = max(((evidence.of(c), c) for c in larger), default=(score, predictors))
                if best[0] > score + self._price * (len(best[1]) - len(predictors)):
                    score, predictors = best
                    break
            else:
                break
        for variable in predictors:
            others = tuple(v for v in predictors if v != variable)
            if (without := evidence.of(others)) >= score:
                score, predictors = without, others
        return predictors

    def _affordable(self, predictors: Sequence[int]) -> bool:
        return math.prod(self.sizes[variable] for variable in predictors) <= _MOST_CELLS

    def _some_pairs(self, unused: Sequence[int]) -> Iterable[tuple[int, ...]]:
        """Two variables may matter only together. Each search tries the next few pairs."""
        count = len(unused)
        gap = 1 + self.searches % max(1, count // 2)
        pairs = ((unused[at], unused[(at + gap) % count]) for at in range(count))
        return islice(pairs, math.comb(count, 2))


def _reward_classes(rewards: NDArray[np.float64]) -> Column:
    bounds = np.unique(rewards)
    if len(bounds) > REWARD_CLASSES:
        bounds = np.quantile(rewards, np.linspace(0, 1, REWARD_CLASSES // 2, endpoint=False))
    return np.searchsorted(bounds, rewards, "right")
