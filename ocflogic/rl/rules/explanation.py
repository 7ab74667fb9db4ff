"""Why an agent does what it does in one state."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from ocflogic.engines.protocol import Rank
from ocflogic.logic.conditional import Conditional
from ocflogic.logic.formula import Formula
from ocflogic.logic.variable import Value, value_text
from ocflogic.support.report import Data, Report
from ocflogic.text import abbreviated, shorten

_SHOWN_ACTIONS = 20


@dataclass(frozen=True, repr=False)
class Decision(Report):
    """What `Agent.why` returns. Actions appear by their names.

    Attributes:
        state: The value of each variable.
        actions: What the agent would do without exploring. It picks among several at random.
        rule: The rule that decides, or `None` if no rule gives these actions.
        ranks: The rank of each legal action in this state, counted from the least of them.
        values: The expected discounted return of each action that has an estimate.
        visited: Whether the agent acted in this state during training.
        forbidden: The `never` rules that forbid an action here.

    Examples:
        >>> from ocflogic.rl import MirrorCorridor, SelectiveAgent, Task
        >>> agent = SelectiveAgent(Task(MirrorCorridor()), advice=["(action = left | mirrored)"])
        >>> decision = agent.why({"cell": 0, "mirrored": True})
        >>> decision.action, str(decision.rule)
        ('left', '(action = left | mirrored)')
    """

    state: Mapping[str, Value]
    actions: tuple[Value, ...]
    rule: Conditional | None
    ranks: Mapping[Value, Rank]
    values: Mapping[Value, float]
    visited: bool
    forbidden: tuple[Formula, ...] = ()

    @property
    def action(self) -> Value:
        """The first of `actions`."""
        return self.actions[0]

    def lines(self) -> Iterator[str]:
        """The explanation for people.

        Examples:
            >>> from ocflogic.rl import MirrorCorridor, QLearner, Task
            >>> next(QLearner(Task(MirrorCorridor())).why((0, 1)).lines())
            'left or right, where cell = 0, mirrored = true (not visited in training)'
        """
        state = ", ".join(f"{name} = {value_text(value)}" for name, value in self.state.items())
        chosen = shorten(" or ".join(map(value_text, self.actions)))
        yield f"{chosen}, where {shorten(state, 200)}" + " (not visited in training)" * (
            not self.visited
        )
        yield "no rule decides" if self.rule is None else f"by {shorten(str(self.rule), 200)}"
        yield from (f"never {shorten(str(rule), 200)}" for rule in self.forbidden)
        best_first = sorted(self.ranks, key=self.ranks.__getitem__)[:_SHOWN_ACTIONS]
        rows = [("action", "rank", "value")]
        for action in best_first:
            value = f"{self.values[action]:.4g}" if action in self.values else "unknown"
            rows.append((shorten(value_text(action)), abbreviated(self.ranks[action]), value))
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        for name, rank, value in rows:
            yield f"{name:<{widths[0]}}  {rank:>{widths[1]}}  {value:>{widths[2]}}"
        if len(self.ranks) > _SHOWN_ACTIONS:
            yield f"... and {len(self.ranks) - _SHOWN_ACTIONS} more"

    def data(self) -> dict[str, Data]:
        """The explanation as lists, dictionaries, text and numbers.

        Examples:
            >>> from ocflogic.rl import MirrorCorridor, QLearner, Task
            >>> QLearner(Task(MirrorCorridor())).why((0, 1)).data()["ranks"]
            {'left': 0, 'right': 0}
        """
        return {
            "state": dict(self.state),
            "actions": list(self.actions),
            "rule": None if self.rule is None else str(self.rule),
            "ranks": {value_text(action): rank for action, rank in self.ranks.items()},
            "values": {value_text(action): value for action, value in self.values.items()},
            "visited": self.visited,
            "forbidden": list(map(str, self.forbidden)),
        }
