"""`SelectiveAgent`, which joins the model, the rules and the choice of variables."""

import math
import statistics
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self, TypeVar

import numpy as np

from ocflogic.engines.protocol import Rank
from ocflogic.logic.conditional import Conditional
from ocflogic.logic.formula import Formula
from ocflogic.logic.variable import Variable
from ocflogic.ranking.core import Ranking
from ocflogic.rl.agents.agent import Step
from ocflogic.rl.agents.cascade import RankingAgent, least_ranked
from ocflogic.rl.agents.qlearning import ValueLearner, best_actions
from ocflogic.rl.agents.saved import (
    fields_of,
    saved_numbers,
    saved_position,
    saved_positions,
    saved_state,
)
from ocflogic.rl.agents.selective.format1 import released_rules, released_steps
from ocflogic.rl.agents.selective.guide import Guide
from ocflogic.rl.agents.selective.loops import LoopBreaker
from ocflogic.rl.agents.selective.model import TransitionModel, View
from ocflogic.rl.agents.selective.policy import Policy
from ocflogic.rl.agents.selective.relevance import Relevance
from ocflogic.rl.checks import finite
from ocflogic.rl.rules.cautions import Cautions
from ocflogic.rl.rules.decision_list import DecisionList
from ocflogic.rl.rules.explanation import Decision
from ocflogic.rl.rules.knowledge import Knowledge, Rules
from ocflogic.rl.rules.literals import Reals
from ocflogic.rl.task import Task
from ocflogic.rl.vocabulary import Actions, State, Vocabulary
from ocflogic.support.errors import OcfError
from ocflogic.support.integers import natural_number

# Planning waits for so many steps or the episode's end, and for experience to grow by a share: a
# small one after an outcome that was never seen before, and a larger one otherwise.
PLANNING_INTERVAL, AFTER_SURPRISE, OTHERWISE = 12, 0.003, 0.03
GROWTH = 1.25  # of the experience, between two choices of variables
CLOCK = -0.95  # the correlation of lengths and last rewards that gives a hidden clock away
_FEWEST_STEPS = 20  # from which variables are chosen
_SETTLED_STEPS = 1000  # From here on, a choice of variables that stays is checked more rarely.
_TIE = 1e-9

_Result = TypeVar("_Result")


@dataclass(eq=False, repr=False)
class SelectiveAgent(ValueLearner, RankingAgent):
    """The agent that we recommend for tasks with variables.

    It counts what each action leads to, plans on those counts, and explores what it has not tried.
    A ranking of short weighted rules tells it which untried actions are likely to do harm. It
    ignores variables that turn out to be noise.

    Args:
        task: A task with variables or bins.
        epsilon: The probability of a random action while training.
        discount: What a reward loses by coming one step later.
        step_size: The least weight of a pair's newest outcome. At 0 all outcomes count alike;
            raise it for a task that changes.
        remembered: How many of the last steps are kept for choosing variables.
        advice: Conditionals such as `(action = left | front = wall)`, or another agent's
            `rules()`. The agent starts from them, and experience can overturn them.
        never: Formulas such as `front = lava and action = forward` that must not come true,
            neither in training nor in play.
        most_cautions: The most rules about harm to learn. With 0 the lower level works alone.

    Raises:
        OcfError: The task has features, or a rule names an unknown variable, value or action.

    Examples:
        >>> from ocflogic.rl import MirrorCorridor, train
        >>> task = Task(MirrorCorridor())
        >>> agent = SelectiveAgent(task)
        >>> _ = train(agent, task, 50, seed=0)
        >>> print(agent)
        SelectiveAgent with 2 rules
        (action = left | mirrored)
        (action = right | true)
    """

    epsilon: float = 0.02
    discount: float = 0.99
    step_size: float = 0.0
    remembered: int = 50_000
    advice: Rules = ()
    never: Rules = ()
    most_cautions: int = 40

    def __post_init__(self, task: Task | Vocabulary) -> None:
        super().__post_init__(task)
        self.variables = self.vocabulary.require_variables(type(self).__name__)
        self.remembered = min(natural_number(self.remembered, "remembered", 1), 2**31)
        self.most_cautions = natural_number(self.most_cautions, "most_cautions")
        self._knowledge = Knowledge(self.vocabulary, self.advice, self.never)
        self.advice = tuple(map(str, self._knowledge.advice))
        self.never = tuple(map(str, self._knowledge.never))
        self._given_rules = self.advice, self.never
        named = self._knowledge.named
        needed = [at for at, variable in enumerate(self.variables) if variable.name in named]
        self._relevance = Relevance([len(v.values) for v in self.variables], needed)
        self._steps: deque[Step] = deque(maxlen=self.remembered)
        self._experience = self._episodes = self._next_search = self._unplanned = 0
        # While this is false, the advice is the policy.
        self._has_learned = False
        self._prizes: deque[tuple[float, float]] = deque(maxlen=50)
        self._loops = LoopBreaker()
        self._play: tuple[Policy, Reals, Reals] | None = None
        self._attend_to(tuple(range(len(self.variables))))

    @property
    def relevant(self) -> tuple[str, ...]:
        """The names of the variables that the agent attends to."""
        return tuple(variable.name for variable in self._attended())

    def cautions(self) -> dict[Formula, int]:
        """The learned rules about harm with their weights, the heaviest first.

        Each says where an action tends to cost much or to end the episode badly. Their sum is
        the rank that holds exploring back.

        Examples:
            >>> from ocflogic.rl import CliffWalk, train
            >>> task = Task(CliffWalk())
            >>> agent = SelectiveAgent(task, most_cautions=3)
            >>> _ = train(agent, task, 50, seed=0)
            >>> 0 < len(agent.cautions()) <= 3
            True
        """
        return self._guide.cautions.formulas([*self._attended(), self.vocabulary.action])

    # Training

    def act(self, state: object, legal: Actions) -> int:
        if type(state) is not State:
            state, legal = self._read_call(state, legal)
        legal = self._knowledge.require_allowed(state, legal)
        view, model = self._view(state), self._model
        number = self._safely(self._number, state, view, legal)
        if self.random.random() < self.epsilon:
            chances = self._guide.chances(number, self._experience)[list(legal)]
            return self._take(view, self.random.choices(legal, chances.tolist())[0])
        values = model.hopeful_q[number * model.actions : (number + 1) * model.actions]
        if self._loops.has_come_back(view, model.scale.noise):
            best = self._loops.ways_out(view, values, model.idle_value, legal)
        else:
            best = best_actions(values, legal)
        return self._take(view, self.pick(best))

    def learn(self, step: Step) -> None:
        step = self._read_step(step)
        self._steps.append(step)
        self._safely(self._count, step)
        self._experience += 1
        self._unplanned += 1
        self._has_learned, self._play = True, None
        if self._unplanned >= PLANNING_INTERVAL and self._unplanned >= self._wait():
            self._plan()

    def review(self, episode: Sequence[Step]) -> None:
        steps = list(map(self._read_step, episode))
        self._episodes += 1
        self._loops.review((self._view(s.state), s.action, self._view(s.next_state)) for s in steps)
        if steps and steps[-1].terminated and steps[-1].reward > 0:
            self._prizes.append((len(steps), steps[-1].reward))
        if len(self._steps) >= _FEWEST_STEPS and self._experience >= self._next_search:
            chosen = self._relevance.search(self._steps, self._episodes)
            settled = chosen == self._chosen and len(self._steps) > _SETTLED_STEPS
            growth = GROWTH**3 if settled else GROWTH
            self._next_search = self._experience + int((growth - 1) * len(self._steps))
            if chosen != self._chosen:
                self._safely(self._attend_to, chosen)
        if len(self._chosen) < len(self.variables):
            # With noise in them, nearly all full states are new.
            self.training_record.visited.clear()
        if self._unplanned + len(steps) >= self._wait():
            self._plan()

    def _safely(self, change: Callable[..., _Result], *arguments: object) -> _Result:
        """Ctrl-C could leave the model's tables at odds, so they are then counted afresh."""
        try:
            return change(*arguments)
        except KeyboardInterrupt:
            self._attend_to(self._chosen)
            self._plan()
            raise

    def _wait(self) -> float:
        return self._experience * (AFTER_SURPRISE if self._model.is_surprised else OTHERWISE)

    def _attend_to(self, chosen: tuple[int, ...]) -> None:
        """Start a model over these variables from the remembered steps."""
        self._chosen, self._unplanned = chosen, self._experience
        self._model = TransitionModel(self.action_count, self.discount, self.step_size)
        self._guide = Guide(self._attended(), self.action_count, self.most_cautions)
        self._examples: list[State] = []  # a full state for each of the model's states
        self._play = None
        for step in self._steps:
            self._count(step)

    def _count(self, step: Step) -> None:
        state, legal, action, reward, next_state, next_legal, terminated = step
        allowed, target = self._knowledge.allowed, None
        number = self._number(state, self._view(state), allowed(state, legal))
        if not terminated:
            target = self._number(
                next_state, self._view(next_state), allowed(next_state, next_legal)
            )
        self._model.record(number, action, reward, target)

    def _number(self, state: State, view: View, legal: Actions) -> int:
        """The model's number for a state, which it may not have met yet."""
        number = self._model.numbers.get(view)
        if number is None:
            self._note(state)
            return self._model.meet(view, tuple(legal), self._promise(slice(-1, None))[0])
        if self._model.legal[number] != legal:
            self._model.allow(number, tuple(legal))
        return number

    def _note(self, state: State) -> None:
        self._examples.append(state)
        objections = self._knowledge.objections(state) if self.advice else None
        self._guide.meet(self._view(state), objections)

    def _promise(self, states: slice) -> Reals:
        return self._guide.promise(states, self._model.scale, self._experience)

    def _plan(self) -> None:
        model, self._unplanned, self._play = self._model, 0, None
        if not model.numbers:
            return
        harmful = model.take_stock(prizes_are_equal=self._prizes_fall_with_time())
        self._guide.fit(model.tries() > 0, harmful)
        model.plan(self._promise(slice(None)))

    def _prizes_fall_with_time(self) -> bool:
        """Whether the episode's length all but decides its last reward, as in MiniGrid.

        No variable shows that clock, so a way to the goal that was once found late would look poor.
        """
        lengths, prizes = ([episode[part] for episode in self._prizes] for part in (0, 1))
        both_vary = min(len(set(lengths)), len(set(prizes))) > 2
        return both_vary and statistics.correlation(lengths, prizes) < CLOCK

    # Playing

    def begin_episode(self, task: Task) -> None:
        super().begin_episode(task)
        if (self.advice, self.never) != self._given_rules:
            raise OcfError("advice and never are fixed when an agent is made; make a new one")
        self._loops.begin_episode()

    def filtered(self, state: object, legal: Actions) -> Actions:
        state, legal = self._read_call(state, legal)
        allowed = self._knowledge.require_allowed(state, legal)
        return least_ranked(dict(enumerate(self._policy().ranks(state))), allowed)

    def preferred(self, state: object, legal: Actions) -> Actions:
        state, legal = self._read_call(state, legal)
        allowed = self._knowledge.require_allowed(state, legal)
        values = self._cautious_values(state)
        if values is None or not self._has_learned:
            allowed = self.filtered(state, allowed)
        if values is not None:
            best = max(values[action] for action in allowed) - self._tie()
            allowed = [action for action in allowed if values[action] >= best]
        return allowed if len(allowed) == 1 else self.filtered(state, allowed)

    def exploit(self, state: object, legal: Actions) -> int:
        if type(state) is not State:  # A question from outside is no step of an episode.
            return self.pick(self.preferred(state, legal))
        best, view = self.preferred(state, legal), self._view(state)
        if self._loops.has_come_back(view, self._model.scale.noise):
            values = self._cautious_values(state) or [0.0] * self.action_count
            allowed = self._knowledge.allowed(state, legal)
            best = self._loops.ways_out(view, values, self._model.idle_value, allowed)
            best = self.filtered(state, best)
        return self._take(view, self.pick(best))

    def _breaks_loops(self) -> bool:
        return self._loops.is_needed(self._model.scale.noise)

    def _take(self, view: View, action: int) -> int:
        self._loops.note(view, action, self._model.mean_reward(view, action))
        return action

    def expected_return(self, state: object, action: int | str) -> float:
        """The discounted return that the model expects of an action, given by number or name.

        An untried action has at most the value of getting nowhere.

        Examples:
            >>> from ocflogic.rl import MirrorCorridor, train
            >>> task = Task(MirrorCorridor())
            >>> agent = SelectiveAgent(task)
            >>> _ = train(agent, task, 50, seed=0)
            >>> agent.expected_return({"cell": 7, "mirrored": False}, "right")
            20.0
        """
        values = self._action_values(self._read_values(state))
        return values.get(self.vocabulary.action_number(action), self._model.scale.floor)

    def _played(self) -> tuple[Policy, Reals, Reals]:
        """The policy, the cautious values and the tries, worked out once after each change."""
        if self._play is None:
            tries = self._model.tries()
            q = self._model.cautious_q() if len(tries) else tries
            visited = np.flatnonzero(tries.sum(axis=1) * self._has_learned)
            best = q[visited] >= q[visited].max(axis=1, keepdims=True) - self._tie()
            states = [self._examples[number] for number in visited]
            cautions = self.cautions() if self._has_learned else {}
            policy = Policy(self.vocabulary, self._knowledge, cautions, self._chosen, states, best)
            self._play = policy, q, tries
        return self._play

    def _policy(self) -> Policy:
        return self._played()[0]

    def _cautious_values(self, state: State) -> list[float] | None:
        """The value of each action, if the agent has acted in this state."""
        _, q, tries = self._played()
        number = self._model.numbers.get(self._view(state), len(q))
        return q[number].tolist() if number < len(q) and tries[number].any() else None

    def _tie(self) -> float:
        return _TIE * (self._model.scale.hope - self._model.scale.floor)

    def _view(self, state: State) -> View:
        return (
            state if len(self._chosen) == len(state) else tuple([state[at] for at in self._chosen])
        )

    def _attended(self) -> list[Variable]:
        return [self.variables[position] for position in self._chosen]

    # Explaining

    def ranking(self) -> Ranking:
        return self._policy().ranking

    def why(self, observation: object, info: Mapping[str, object] = {}) -> Decision:
        decision, state = super().why(observation, info), self._read_observation(observation)
        forbidding = self._knowledge.forbidding(state, range(self.action_count))
        # Training never offered the forbidden actions, so they are not among those seen as legal.
        allowed = self._knowledge.allowed(state, range(self.action_count))
        actions = enumerate(self.vocabulary.action.values)
        barred = {name: math.inf for action, name in actions if action not in allowed}
        return replace(decision, ranks={**decision.ranks, **barred}, forbidden=tuple(forbidding))

    def _decision_list(self) -> DecisionList:
        return self._policy().rules

    def _deciding_rule(self, state: State, chosen: Actions) -> Conditional | None:
        return self._policy().reason(state, chosen[0])

    def _visited_legal(self, state: State) -> Actions | None:
        if self._cautious_values(state) is None:
            return None
        in_model = self._model.legal[self._model.numbers[self._view(state)]]
        return self.training_record.visited.get(state, in_model)

    def _action_ranks(self, state: State, legal: Actions) -> list[Rank]:
        ranks, allowed = self._policy().ranks(state), self._knowledge.allowed(state, legal)
        return [ranks[action] if action in allowed else math.inf for action in legal]

    def _action_values(self, state: State) -> dict[int, float]:
        if (values := self._cautious_values(state)) is None:
            return {}
        tries = self._played()[2][self._model.numbers[self._view(state)]]
        return {a: value for a, value in enumerate(values) if tries[a] and value > -math.inf}

    # Saving

    def memory(self) -> dict[str, object]:
        return {
            "chosen": self._chosen,
            "model": self._model.memory(),
            "cautions": list(self._guide.cautions.weights.items()),
            "predictors": list(self._relevance.predictors.items()),
            "schedule": [self._experience, self._next_search, self._relevance.searches],
            "progress": [
                self._episodes,
                self._unplanned,
                self._guide.next_fit,
                int(self._has_learned),
            ],
            "repeats": [self._loops.repeats, self._loops.surprises],
            "prizes": list(self._prizes),
            "steps": list(self._steps),
        }

    def recall(self, memory: Mapping[str, object]) -> None:
        saved = fields_of(memory)
        self._recall_choice(saved)
        counts = [saved_position(n, 2**63) for n in (*saved["progress"], *saved["repeats"])]
        self._episodes, self._unplanned, self._guide.next_fit, learned = counts[:4]
        self._loops.repeats, self._loops.surprises = counts[4:]
        for length, prize in (saved_numbers(pair, 2) for pair in saved["prizes"]):
            self._prizes.append((length, prize))
        self._has_learned = bool(learned)
        self._guide.cautions = Cautions.recalled(saved["cautions"], len(self._chosen) + 1)
        self._model.recall(saved["model"], (len(v.values) for v in self._attended()))
        for view in self._model.numbers:
            positions = dict(zip(self._chosen, view, strict=True))
            self._note(State(positions.get(at, 0) for at in range(len(self.variables))))
        self._steps.extend(map(self._saved_step, saved["steps"]))

    def _recall_choice(self, saved: Mapping[str, Any]) -> None:
        count = len(self.variables)
        self._attend_to(tuple(sorted(saved_positions(saved["chosen"], count))))
        for target, predictors in saved["predictors"]:
            self._relevance.predictors[target] = saved_positions(predictors, count)
        schedule = (saved_position(number, 2**63) for number in saved["schedule"])
        self._experience, self._next_search, self._relevance.searches = schedule

    def _saved_step(self, row: Sequence[Any]) -> Step:
        state, legal, action, reward, next_state, next_legal, terminated = row
        return Step(
            saved_state(state, self.variables),
            saved_positions(legal, self.action_count),
            saved_position(action, self.action_count),
            finite(reward, "a reward"),
            saved_state(next_state, self.variables),
            saved_positions(next_legal, self.action_count),
            bool(terminated),
        )

    @classmethod
    def _restored(cls, vocabulary: Vocabulary, document: dict[str, Any]) -> Self:
        options = document["options"]
        if document["version"] > 1:
            # The saved advice is in order already.
            rules = Knowledge.parsed(options["advice"], vocabulary)
            document["options"] = options | {"advice": rules}
            return super()._restored(vocabulary, document)
        # Format 1 has rules, which become advice, and steps, which the model counts.
        advice = released_rules(vocabulary, document, options.pop("operator"))
        agent = cls(vocabulary, **options, advice=advice)
        agent._recall_choice(document)
        for row in released_steps(document, agent.action_count):
            agent._steps.append(agent._saved_step(row))
            agent._count(agent._steps[-1])
        agent._plan()
        return agent
