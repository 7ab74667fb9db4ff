"""The lower level: what each action led to in each state, and the values that follow from that.

A pair is a state with an action. The model counts each pair's rewards and next states, and value
iteration turns the counts into two sets of values. The hopeful ones guide training: they credit a
pair with some of the best value seen so far while little is known of it. The cautious ones guide
play: they give an untried pair a floor, at most the value of getting nowhere.
"""

from array import array
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np

from ocflogic.rl.agents.saved import saved_numbers, saved_position, saved_positions
from ocflogic.rl.rules.literals import Flags, Integers, Reals
from ocflogic.rl.vocabulary import Actions

View = tuple[int, ...]  # a state, cut down to the variables that the agent attends to

# The most sweeps of value iteration. In training it starts from the last planning's values. With
# too few, a hope that was disappointed lingers, and the agent wanders where nothing is left to try.
SWEEPS, CAUTIOUS_SWEEPS, FINAL_SWEEPS = 90, 10, 3000
AMBITION = 1.25  # Hoping for more than the best so far keeps a near prize from ending the search.
HOPEFUL_TRIES = 0.5  # the weight of hope beside real tries, if every outcome is uncertain
CAUTIOUS_TRIES = 0.1  # likewise, the weight of the floor in play, for pairs that go on
# Without any discount, going round in circles would be as good as going on to the reward.
HIGHEST_DISCOUNT = 0.999
COARSE = 0.5  # the noise above which staying in a state may be progress


class Scale(NamedTuple):
    """What the rewards so far say about the task as a whole."""

    floor: float = 0.0  # the value of getting nowhere or of the worst ending, whichever is lower
    hope: float = 1.0  # a little more than the best value seen
    noise: float = 0.0  # the share of repeated pairs whose outcome varied
    usual: float = 0.0  # the median reward of a step that does not end the episode
    harm: float = 0.0  # the mean loss by a harmful pair, as a share of hope less floor
    best: float = 0.0  # the best value seen
    nowhere: float = 0.0  # the value of getting nowhere

    @property
    def has_found_nothing(self) -> bool:
        """Whether nothing better than getting nowhere has happened yet."""
        return self.best <= self.nowhere

    @property
    def tried_hope(self) -> float:
        """What a tried pair may still hope for. Only untried ones hope to beat a known best."""
        return self.hope if self.has_found_nothing else self.best


class TransitionModel:
    """Counted outcomes. States are numbered as they are met; a pair is state × actions + action.

    The tables are flat arrays of the standard library, which are quick both to change one entry
    at a time and to hand to numpy.
    """

    def __init__(self, actions: int, discount: float, step_size: float) -> None:
        self.actions, self.discount = actions, min(discount, HIGHEST_DISCOUNT)
        self._most_tries = 1 / step_size if step_size else np.inf
        self.numbers: dict[View, int] = {}
        self.legal: list[Actions] = []
        self.scale = Scale()
        self.is_surprised = False  # by a new outcome since the last planning
        self._is_legal, self._varied = array("b"), array("b")
        self._tries, self._rewards = array("d"), array("d")
        # An edge is a pair with a next state. A try that ended the episode has none.
        self._edges: list[dict[int, int]] = []
        self._edge_pairs, self._edge_targets, self._edge_counts = array("q"), array("q"), array("d")
        self.hopeful_q: list[float] = []
        self._hopeful: list[float] = []
        self._cautious = array("d")

    def meet(self, view: View, legal: Actions, promise: Reals) -> int:
        """Add a state, with the share of hope that each of its actions deserves."""
        floor = self.scale.floor
        for table in (self._is_legal, self._varied, self._tries, self._rewards):
            table.extend([0] * self.actions)
        self._edges += ({} for _ in range(self.actions))
        values = self._hoped(promise).tolist()
        self.hopeful_q += values
        self._hopeful.append(max(map(values.__getitem__, legal), default=floor))
        self._cautious.append(floor)
        self.legal.append(())
        self.numbers[view] = number = len(self.numbers)
        self.allow(number, legal)
        return number

    def allow(self, state: int, legal: Actions) -> None:
        """Note which actions are legal in a state."""
        self.legal[state] = legal
        for action in range(self.actions):
            self._is_legal[state * self.actions + action] = action in legal

    def record(self, state: int, action: int, reward: float, target: int | None) -> None:
        """Count one step, and bring that pair's hopeful value up to date."""
        pair, counts = state * self.actions + action, self._edge_counts
        tries, edges = self._tries[pair], self._edges[pair]
        if not tries or (target is not None and target not in edges):
            self.is_surprised = True
        if tries and not self._varied[pair]:
            same = not edges if target is None else target in edges
            self._varied[pair] = not same or reward != self._rewards[pair]
        if tries + 1 > self._most_tries:  # Older tries fade, so that the newest has its share.
            for edge in edges.values():
                counts[edge] *= (self._most_tries - 1) / tries
            tries = self._most_tries - 1
        self._tries[pair] = tries = tries + 1
        self._rewards[pair] += (reward - self._rewards[pair]) / tries
        if target is not None:
            if target not in edges:
                self._add_edge(pair, target, 0)
            counts[edges[target]] += 1
        if target == state and tries > 1 and self.scale.noise > COARSE:
            # Coarse bins hide progress within a state. Wavering there would undo that progress.
            return
        hopeful, q, ahead = self._hopeful, self.hopeful_q, 0.0
        for to, edge in edges.items():
            ahead += counts[edge] * hopeful[to]
        doubt = HOPEFUL_TRIES * self.scale.noise
        known = tries * self._rewards[pair] + self.discount * ahead
        q[pair] = (known + doubt * self.scale.tried_hope) / (tries + doubt)
        first = pair - action
        hopeful[state] = max([q[first + a] for a in self.legal[state]], default=q[pair])

    def plan(self, promise: Reals) -> None:
        """Improve the hopeful values, given the share of hope that each untried pair deserves."""
        start, untried = np.array(self._hopeful), self._hoped(promise.ravel())
        doubt = HOPEFUL_TRIES * self.scale.noise
        q, values = self._sweep(start, untried, doubt, self.scale.tried_hope, SWEEPS, 1e-4)
        self.hopeful_q, self._hopeful = q.ravel().tolist(), values.tolist()
        self.is_surprised = False

    def _hoped(self, promise: Reals) -> Reals:
        """The values of untried pairs with these shares of hope.

        They start from the value of getting nowhere. If they started from that of a costly death,
        an agent that had died once could prefer to stand still for ever.
        """
        return self.scale.nowhere + promise * (self.scale.hope - self.scale.nowhere)

    def take_stock(self, prizes_are_equal: bool) -> Flags:
        """Work out the `scale` again, and tell which pairs are harmful.

        A pair is harmful if it has always ended the episode with nothing to show, or has always
        cost the most of all. With `prizes_are_equal`, every ending that pays counts as the best.
        """
        tries, rewards = np.array(self._tries), np.array(self._rewards)
        tried = tries > 0
        ending = tried.copy()
        ending[np.array(self._edge_pairs)] = False
        if prizes_are_equal:
            prizes = ending & (rewards > 0)
            rewards[prizes] = rewards[prizes].max(initial=0)
            self._rewards = array("d", rewards.tobytes())
        going_on = np.sort(rewards[tried & ~ending])
        usual = float(going_on[len(going_on) // 2]) if len(going_on) else 0.0
        idle = usual / (1 - self.discount)
        nowhere = min(idle, 0.0)
        floor = float(rewards[ending].min(initial=nowhere))
        varied = np.array(self._varied, bool)
        noise = min(int(varied.sum()) / (int((tries > 1).sum()) or 1), 1)
        self.scale = self.scale._replace(floor=floor)
        values = self._sweep(np.array(self._cautious), floor, 0, floor, CAUTIOUS_SWEEPS, 1e-3)[1]
        self._cautious = array("d", values.tobytes())
        hope = best = float(rewards[tried].max(initial=values.max()))
        if usual < rewards.max():  # If the usual step pays the most, lasting is all that there is.
            hope = max(hope, AMBITION * hope)
        if best <= nowhere:  # Nothing good has happened yet, but something may.
            hope = nowhere + (max(abs(floor), float(np.abs(rewards).max())) or 1)
        dies = ending & ((rewards <= max(floor, idle)) | (rewards < usual))
        hurts = tried & ~ending & (rewards == rewards[tried].min(initial=usual)) & (rewards < usual)
        harmful: Flags = (dies | hurts) & ~varied
        losses = (np.where(ending, hope, usual) - rewards)[harmful] / (hope - floor)
        harm = float(losses.mean()) if len(losses) else 0.0
        self.scale = Scale(floor, hope, noise, usual, harm, best, nowhere)
        return harmful.reshape(-1, self.actions)

    def cautious_q(self) -> Reals:
        """The value of each pair if nothing untried turns out well; −∞ for an illegal action."""
        floor, doubt = self.scale.floor, np.zeros(len(self._tries))
        doubt[np.array(self._edge_pairs)] = CAUTIOUS_TRIES * self.scale.noise
        return self._sweep(
            np.full(len(self.numbers), floor), floor, doubt, floor, FINAL_SWEEPS, 1e-12
        )[0]

    @property
    def idle_value(self) -> float:
        """The value of going on for ever at the usual reward."""
        return self.scale.usual / (1 - self.discount)

    def mean_reward(self, view: View, action: int) -> float:
        """What a pair has paid on average; 0 if it is untried."""
        state = self.numbers.get(view)
        return 0.0 if state is None else self._rewards[state * self.actions + action]

    def tries(self) -> Reals:
        """How often each action was taken in each state."""
        return np.array(self._tries).reshape(-1, self.actions)

    def _add_edge(self, pair: int, target: int, count: float) -> None:
        self._edge_pairs.append(pair)
        self._edge_targets.append(target)
        self._edge_counts.append(count)
        self._edges[pair][target] = len(self._edge_counts) - 1

    def _sweep(
        self,
        values: Reals,
        untried: Reals | float,
        doubt: Reals | float,
        prior: float,
        sweeps: int,
        tolerance: float,
    ) -> tuple[Reals, Reals]:
        """Value iteration, as if each tried pair had also had `doubt` tries worth `prior`."""
        count, actions = len(values), self.actions
        tries, pairs = np.array(self._tries), np.array(self._edge_pairs)
        targets = np.array(self._edge_targets)
        total = np.where(tries > 0, tries + doubt, 1)
        paid = (tries * np.array(self._rewards) + doubt * prior) / total
        base = np.where(tries > 0, paid, untried)
        base[np.array(self._is_legal) == 0] = -np.inf
        shares = self.discount * np.array(self._edge_counts) / total[pairs]
        # With one row for each action, numpy finds each state's best much faster.
        base = base.reshape(count, actions).T.copy()
        cells: Integers = pairs % actions * count + pairs // actions
        dead_ends = (base.max(axis=0) == -np.inf).nonzero()[0]
        small = tolerance * (self.scale.hope - self.scale.floor)
        for sweep in range(sweeps):
            q = base + np.bincount(cells, shares * values[targets], base.size).reshape(base.shape)
            values, before = q.max(axis=0), values
            if len(dead_ends):
                values[dead_ends] = self.scale.floor
            if sweep % 3 == 0 and np.abs(values - before).max() <= small:
                break
        return q.T.astype(float), values

    def memory(self) -> dict[str, object]:
        """The model as plain data."""
        actions, q = self.actions, [v if v > -np.inf else None for v in self.hopeful_q]
        tables = (self._tries, self._rewards, self._varied)
        return {
            "scale": list(self.scale),
            "surprised": self.is_surprised,
            "states": [
                [view, self.legal[n], self._hopeful[n], self._cautious[n]]
                + [list(table[n * actions : (n + 1) * actions]) for table in (*tables, q)]
                for view, n in self.numbers.items()
            ],
            "edges": list(
                zip(self._edge_pairs, self._edge_targets, self._edge_counts, strict=True)
            ),
        }

    def recall(self, memory: Mapping[str, Any], sizes: Iterable[int]) -> None:
        """Take on what `memory` gave, for variables with so many values."""
        sizes, actions = list(sizes), self.actions
        self.scale = Scale(*saved_numbers(memory["scale"], len(self.scale)))
        self.is_surprised = bool(memory["surprised"])
        if min(self.scale.noise, self.scale.harm) < 0:
            raise ValueError(self.scale)
        for view, legal, hopeful, cautious, tries, rewards, varied, q in memory["states"]:
            view = tuple(saved_position(at, size) for at, size in zip(view, sizes, strict=True))
            if view in self.numbers or min(tries) < 0:
                raise ValueError(view)
            state = self.meet(view, saved_positions(legal, actions), np.zeros(actions))
            self._hopeful[state], self._cautious[state] = saved_numbers([hopeful, cautious], 2)
            pairs = slice(state * actions, None)
            self._tries[pairs] = array("d", saved_numbers(tries, actions))
            self._rewards[pairs] = array("d", saved_numbers(rewards, actions))
            self._varied[pairs] = array("b", map(bool, saved_numbers(varied, actions)))
            known = saved_numbers([value or 0 for value in q], actions)
            self.hopeful_q[pairs] = [
                -np.inf if v is None else k for v, k in zip(q, known, strict=True)
            ]
        for pair, target, count in memory["edges"]:
            pair = saved_position(pair, len(self._tries))
            self._add_edge(
                pair, saved_position(target, len(self.numbers)), *saved_numbers([count], 1)
            )
        counts, tries = np.array(self._edge_counts), np.array(self._tries)
        onward = np.bincount(np.array(self._edge_pairs), counts, len(tries))
        if (counts < 0).any() or (onward > tries * (1 + 1e-9)).any():
            raise ValueError("more outcomes than tries")
