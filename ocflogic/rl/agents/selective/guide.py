"""The upper level in training: how cautions and advice hold exploring back."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from ocflogic.logic.variable import Variable
from ocflogic.rl.agents.selective.model import Scale, View
from ocflogic.rl.rules.cautions import EVEN_RANK, Cautions, with_actions
from ocflogic.rl.rules.literals import Flags, Reals, as_rows

# Fitting again only when the evidence has grown by this factor keeps the total cost nearly linear.
GROWTH = 1.25**2
TRUST_KEPT = 0.8  # of the trust in rules, by one more visit to the average state
WARINESS = 1 / 16  # At rank 4, an action that may lose everything keeps half its hope.
_HIGHEST_RANK = 60


def _shares(ranks: ArrayLike) -> Reals:
    """What ranks leave of a chance: each rank halves it."""
    halved: Reals = 0.5 ** np.minimum(ranks, _HIGHEST_RANK)
    return halved


class Guide:
    """The cautions, and what they and the advice say in each of the model's states.

    Methods that take `experience`, the number of steps so far, need it since trust in rules fades.
    """

    def __init__(self, variables: Sequence[Variable], actions: int, most_cautions: int) -> None:
        self._variables, self._actions, self._most_cautions = variables, actions, most_cautions
        self.cautions, self.next_fit = Cautions(), 0
        self._views: list[View] = []
        self._ranks: list[list[int]] = []
        self._objections: list[Sequence[int]] = []

    def meet(self, view: View, objections: Sequence[int] | None) -> None:
        """Add the model's next state, with the advice's objections if there is any advice."""
        self._views.append(view)
        self._ranks += self.cautions.ranks(as_rows([view], len(view)), self._actions).tolist()
        if objections is not None:
            self._objections.append(objections)

    def fit(self, tried: Flags, harmful: Flags) -> None:
        """Learn the cautions anew from the pairs tried, if there is much more to go by."""
        # Harmful pairs are rare and tell the most, so their number counts as much as all others'.
        evidence = int(tried.sum() * harmful.sum())
        if self._most_cautions and evidence > self.next_fit:
            states = as_rows(self._views, len(self._variables))
            rows = with_actions(states, self._actions)[tried.ravel()]
            cautions = Cautions.fitted(rows, harmful[tried], self._variables, self._most_cautions)
            self.cautions, self._ranks = cautions, cautions.ranks(states, self._actions).tolist()
            self.next_fit = int(GROWTH * evidence)

    def chances(self, state: int, experience: int) -> Reals:
        """Each action's weight in a random move."""
        heed = self._heed(slice(state, state + 1), experience)
        weights: Reals = _shares(self._ranks[state]) * heed[0]
        return weights

    def promise(self, states: slice, scale: Scale, experience: int) -> Reals:
        """For each action in some states, the share of hope that it deserves while untried.

        The odds of harm count for more the greater the harm is. Below even odds they do not
        count, or one accident could keep the agent from a whole region for good.
        """
        # Where outcomes vary, what looks harmful after a try or two is mostly bad luck.
        harm = scale.harm * (1 - scale.noise)
        if scale.has_found_nothing:  # The way to the goal may be just what the cautions cover.
            harm *= self._trust(experience)
        ranks = as_rows(self._ranks[states], self._actions)
        odds = (ranks >= EVEN_RANK) / _shares(ranks)
        promise: Reals = self._heed(states, experience) / (1 + odds * harm * WARINESS)
        return promise

    def _heed(self, states: slice, experience: int) -> Reals:
        """For each action in some states: 1, or less if the advice is against it."""
        if not self._objections:
            return np.ones((1, self._actions))
        objections = as_rows(self._objections[states], self._actions)
        return np.where(objections, 1 - self._trust(experience), 1.0)

    def _trust(self, experience: int) -> float:
        visits = (experience + 1) / (len(self._views) + 1)
        return float(TRUST_KEPT**visits)
