"""The upper level: a ranking that filters actions, and the cascade that consults it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ocflogic.logic.conditional import Conditional
from ocflogic.rl.agents.agent import Agent
from ocflogic.rl.agents.qlearning import QLearner
from ocflogic.rl.vocabulary import Actions, State
from ocflogic.support.markup import html_table
from ocflogic.text import counted, printable, shorten

SHOWN_RULES = 12


def least_ranked(ranks: Mapping[int, int], legal: Actions) -> Actions:
    """The ranking filter: the legal actions of least rank, or all if none is known."""
    known = [action for action in legal if action in ranks] if ranks else None
    if not known:
        return legal
    least = min(map(ranks.__getitem__, known))
    return [action for action in known if ranks[action] == least]


class RankingAgent(Agent):
    """An agent whose beliefs about actions are a ranking."""

    def filtered(self, state: State, legal: Actions) -> Actions:
        """The legal actions of least rank in this state."""
        raise NotImplementedError

    def ranking(self) -> Any:
        """The ranking as it stands, for ordinary queries. Further training leaves it unchanged."""
        raise NotImplementedError

    def rules(self) -> Sequence[Conditional]:
        """What the agent believes about actions, as conditionals. By default it lists none."""
        return []

    def preferred(self, state: State, legal: Actions) -> Actions:
        return self.filtered(state, legal)

    def __str__(self) -> str:
        caption, rules, note = self._summary()
        return "\n".join(map(printable, filter(None, [caption, *rules, note])))

    def _repr_html_(self) -> str:
        caption, rules, note = self._summary()
        return html_table(caption, ["rule"], [[rule] for rule in rules], note)

    def _summary(self) -> tuple[str, list[str], str]:
        rules = self.rules()
        hidden = len(rules) - SHOWN_RULES
        return (
            f"{type(self).__name__} with {counted(len(rules), 'rule')}",
            [shorten(str(rule), 200) for rule in rules[:SHOWN_RULES]],
            f"... and {hidden} more, which rules() lists" if hidden > 0 else "",
        )


@dataclass(eq=False, repr=False)
class CascadeAgent(QLearner, RankingAgent):
    """Q-learning behind a ranking filter. Each of the two is ignored with probability ε."""

    def act(self, state: State, legal: Actions) -> int:
        if self.random.random() >= self.epsilon:
            legal = self.filtered(state, legal)
        if self.random.random() >= self.epsilon:
            legal = self.best_by_q(state, legal)
        return self.pick(legal)

    def preferred(self, state: State, legal: Actions) -> Actions:
        return self.best_by_q(state, self.filtered(state, legal))
