"""Getting out of the loops that hidden state leads a greedy policy into.

Suppose that a gap in a wall is somewhere else in each episode, and no variable says where. The
model then believes that looking at the same spot again has a fresh chance of finding it, and the
policy looks for ever. What gives such a task away is that an action repeats its outcome within an
episode, which it would not do by chance. In such tasks, each use of an action in a state makes it
worth less for the rest of the episode. In tasks with real chance, trying again is right.
"""

from collections.abc import Iterable, Sequence

from ocflogic.rl.agents.selective.model import View
from ocflogic.rl.vocabulary import Actions

REPEAT_DISCOUNT = 0.6
# Outcomes must vary this much less within episodes than they do overall.
MOST_SURPRISES = 0.1


class LoopBreaker:
    """The actions used in this episode, and how reliably actions repeat themselves in general."""

    def __init__(self) -> None:
        self.repeats = self.surprises = 0
        self._uses: dict[View, dict[int, int]] = {}

    def begin_episode(self) -> None:
        """Forget the actions used."""
        self._uses = {}

    def note(self, view: View, action: int, reward: float) -> None:
        """Count the use of an action. A loop that is expected to pay is no fault."""
        if reward > 0:
            self._uses = {}
        else:
            uses = self._uses.setdefault(view, {})
            uses[action] = uses.get(action, 0) + 1

    def review(self, episode: Iterable[tuple[View, int, View]]) -> None:
        """See how often an action that was used again in a state led somewhere else."""
        outcomes: dict[tuple[View, int], View] = {}
        for view, action, next_view in episode:
            if (view, action) in outcomes:
                self.repeats += 1
                self.surprises += outcomes[view, action] != next_view
            outcomes[view, action] = next_view

    def is_needed(self, noise: float) -> bool:
        """Whether outcomes vary between episodes, but hardly within one."""
        return self.surprises < MOST_SURPRISES * noise * self.repeats

    def has_come_back(self, view: View, noise: float) -> bool:
        """Whether the agent was here before, and doing the same again would change nothing."""
        return view in self._uses and self.is_needed(noise)

    def ways_out(self, view: View, values: Sequence[float], idle: float, legal: Actions) -> Actions:
        """The best actions once each use has taken a share of what they offer beyond `idle`."""
        worth = []
        for action in legal:
            uses, offer = self._uses[view].get(action, 0), values[action] - idle
            worth.append((offer * REPEAT_DISCOUNT**uses if offer > 0 else offer, -uses))
        best = max(worth)
        return [action for action, its in zip(legal, worth, strict=True) if its == best]
