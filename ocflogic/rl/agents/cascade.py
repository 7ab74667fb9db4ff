"""The upper level: a ranking that filters actions, and the cascade that consults it."""

from collections.abc import Mapping
from dataclasses import dataclass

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
    """An agent whose beliefs about actions are a ranking. Printing it shows its first rules.

    Examples:
        >>> from ocflogic.rl import MirrorCorridor, Task, train
        >>> class Leftist(RankingAgent):
        ...     def filtered(self, state, legal):
        ...         return legal[:1]
        >>> task = Task(MirrorCorridor())
        >>> agent = Leftist(task)
        >>> _ = train(agent, task, 1)
        >>> print(agent)
        Leftist with 1 rule
        (action = left | true)
    """

    def filtered(self, state: State, legal: Actions) -> Actions:
        """The legal actions of least rank in this state. Arguments are as for `preferred`.

        Examples:
            >>> from ocflogic.rl import CountingAgent, MirrorCorridor, Task
            >>> CountingAgent(Task(MirrorCorridor())).filtered((0, False), [0, 1])
            [0, 1]
        """
        raise NotImplementedError

    def preferred(self, state: object, legal: Actions) -> Actions:
        return self.filtered(*self._read_call(state, legal))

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
    """Q-learning behind a ranking filter. Each of the two is ignored with probability ε.

    A subclass supplies `filtered`. The options are those of `QLearner`.

    Examples:
        >>> from ocflogic.rl import CliffWalk, Task
        >>> class NeverWest(CascadeAgent):
        ...     def filtered(self, state, legal):
        ...         return [action for action in legal if action != 3]
        >>> task = Task(CliffWalk())
        >>> NeverWest(task).preferred(task.env.reset()[0], range(4))
        [0, 1, 2]
    """

    def act(self, state: object, legal: Actions) -> int:
        if type(state) is not State:
            state, legal = self._read_call(state, legal)
        if self.random.random() >= self.epsilon:
            legal = self.filtered(state, legal)
        if self.random.random() >= self.epsilon:
            legal = self.best_by_q(state, legal)
        return self.pick(legal)

    def preferred(self, state: object, legal: Actions) -> Actions:
        state, legal = self._read_call(state, legal)
        return self.best_by_q(state, self.filtered(state, legal))
