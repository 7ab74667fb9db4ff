"""What all agents have in common: acting, learning, explaining, and being saved."""

import random
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import InitVar, dataclass, fields
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Self

from ocflogic.engines.protocol import Rank
from ocflogic.features.similarity import Similarity, saved_similarity, similarity_name
from ocflogic.logic.conditional import Conditional
from ocflogic.logic.formula import assignment
from ocflogic.logic.signature import Signature
from ocflogic.logic.variable import Variable
from ocflogic.ranking.core import Ranking
from ocflogic.rl.agents.record import LoopWarning, TrainingRecord
from ocflogic.rl.agents.saved import saved_bins
from ocflogic.rl.checks import fraction
from ocflogic.rl.rules.decision_list import DecisionList, exact_list
from ocflogic.rl.rules.explanation import Decision
from ocflogic.rl.task import Task
from ocflogic.rl.vocabulary import ACTION, Actions, State, Vocabulary
from ocflogic.support.documents import load_document, save_document
from ocflogic.support.errors import OcfError, unknown
from ocflogic.support.files import Path
from ocflogic.support.integers import natural_number

if TYPE_CHECKING:
    from ocflogic.features.ranking import FeatureRanking

KIND = "agent"
FORMAT_VERSION = 2


class Step(NamedTuple):
    """One action and what came of it. Actions are given by their numbers.

    Examples:
        >>> from ocflogic.rl import MirrorCorridor, QLearner, Task, play
        >>> task = Task(MirrorCorridor())
        >>> step = next(play(QLearner(task), task, seed=0))
        >>> task.vocabulary.values(step.state)["cell"], step.reward
        (0, -1.0)
    """

    state: State
    legal: Actions
    action: int
    reward: float
    next_state: State
    next_legal: Actions
    terminated: bool


@dataclass(eq=False, repr=False)
class Agent:
    """An ε-greedy learner. A subclass says which actions it prefers, and how it learns.

    Args:
        task: The task to be learned.
        epsilon: The probability of a random action while training.

    Examples:
        >>> from ocflogic.rl import MirrorCorridor, Task, evaluate
        >>> class Wary(Agent):
        ...     def preferred(self, state, legal):
        ...         return [0] if self.vocabulary.values(state)["mirrored"] else [1]
        >>> task = Task(MirrorCorridor())
        >>> evaluate(Wary(task), task, episodes=2).rewards
        [13.0, 13.0]
    """

    task: InitVar[Task | Vocabulary]
    epsilon: float = 0.1

    _classes: ClassVar[dict[str, type["Agent"]]] = {}

    def __init_subclass__(cls) -> None:
        cls._classes[cls.__name__] = cls

    def __post_init__(self, task: Task | Vocabulary) -> None:
        if not isinstance(task, Task | Vocabulary):
            raise OcfError("an agent takes a Task; wrap an environment as Task(env)")
        self.vocabulary = task.vocabulary if isinstance(task, Task) else task
        self.action_count = len(self.vocabulary.action.values)
        self.epsilon = fraction(self.epsilon, "epsilon")
        self.random = random.Random()
        self.training_record = TrainingRecord()
        self._reader = task if isinstance(task, Task) else None
        self._listed: tuple[object, DecisionList] | None = None

    # Acting

    def choose(
        self, observation: object, info: Mapping[str, object] = {}, *, step: int | None = None
    ) -> int:
        """The action for an observation, without exploring, as the environment's `step` takes it.

        Args:
            observation: As the environment gave it, or the variables' values by name.
            info: As the environment gave it, if it has an action mask.
            step: The steps taken so far in this episode. With it, the agent remembers the episode
                and acts as in `play`. Without it, the agent goes by this observation alone.

        Raises:
            OcfError: The observation cannot be read, or no action is allowed.

        Warns:
            LoopWarning: `step` is left out, though the agent needs it to get out of loops.

        Examples:
            >>> from ocflogic.rl import MirrorCorridor, SelectiveAgent, Task
            >>> env = MirrorCorridor()
            >>> agent = SelectiveAgent(Task(env), never=["action = left"])
            >>> agent.choose(*env.reset())
            1
        """
        task = self._require_task()
        state, legal = self._read_observation(observation), require_some(task.legal(info))
        if step is not None:
            if natural_number(step, "the step") == 0:
                self.begin_episode(task)
            return task.first_action + self.exploit(state, legal)
        if self._breaks_loops():
            message = (
                "this task has a state that no variable shows, so the agent may go round in "
                "circles unless it remembers the episode; pass step= to choose(), or use play()"
            )
            warnings.warn(message, LoopWarning, stacklevel=2)
        return task.first_action + self.pick(self.preferred(state, legal))

    def _breaks_loops(self) -> bool:
        return False

    def preferred(self, state: State, legal: Actions) -> Actions:
        """The numbers of the legal actions that seem best, at least one.

        A subclass is given a `State`. The built-in agents also take the variables' values, in
        order or by name, and what is not such values they read as an observation.

        Examples:
            >>> from ocflogic.rl import MirrorCorridor, SelectiveAgent, Task
            >>> task = Task(MirrorCorridor())
            >>> agent = SelectiveAgent(task, advice=["(action = left | mirrored)"])
            >>> agent.preferred({"cell": 2, "mirrored": True}, [0, 1])
            [0]
        """
        raise NotImplementedError

    def act(self, state: State, legal: Actions) -> int:
        """Choose an action's number while learning. Arguments are as for `preferred`.

        Examples:
            >>> from ocflogic.rl import MirrorCorridor, QLearner, Task
            >>> QLearner(Task(MirrorCorridor())).act((2, True), [1])
            1
        """
        if type(state) is not State:
            state, legal = self._read_call(state, legal)
        explores = self.random.random() < self.epsilon
        return self.pick(legal if explores else self.preferred(state, legal))

    def exploit(self, state: State, legal: Actions) -> int:
        """Choose an action's number without exploring. Arguments are as for `preferred`.

        Examples:
            >>> from ocflogic.rl import MirrorCorridor, QLearner, Task
            >>> QLearner(Task(MirrorCorridor())).exploit((2, True), ["right"])
            1
        """
        return self.pick(self.preferred(*self._read_call(state, legal)))

    def pick(self, actions: Actions) -> int:
        """One of `actions` at random, drawn so that the seed of `train` or `play` fixes it.

        Examples:
            >>> from ocflogic.rl import MirrorCorridor, QLearner, Task
            >>> QLearner(Task(MirrorCorridor())).pick([0, 1]) in (0, 1)
            True
        """
        return actions[int(self.random.random() * len(actions))]

    def begin_episode(self, task: Task) -> None:
        """Get ready for an episode of `task`. `train`, `play` and `evaluate` call this.

        Raises:
            OcfError: The task has other variables, bins or actions than the agent.

        Examples:
            >>> from ocflogic.rl import MirrorCorridor, QLearner, Task
            >>> task = Task(MirrorCorridor())
            >>> QLearner(task).begin_episode(task)
        """
        if not isinstance(task, Task):
            raise OcfError("expected a Task; wrap an environment as Task(env)")
        ours, theirs = self.vocabulary, task.vocabulary
        if (ours.action, ours.variables) != (theirs.action, theirs.variables):
            raise OcfError("the agent was made for other variables or actions than this task has")
        if ours.bins and theirs.bins and ours.bins != theirs.bins:
            raise OcfError("the agent was made for bins with other edges than this task has")
        self._reader = task

    # Learning

    def learn(self, step: Step) -> None:
        """Learn from the step just taken. Its states are read as `preferred` reads them.

        Examples:
            >>> from ocflogic.rl import MirrorCorridor, QLearner, Task
            >>> agent = QLearner(Task(MirrorCorridor()))
            >>> agent.learn(Step((7, False), [0, 1], 1, 20.0, (7, False), [0, 1], True))
            >>> agent.expected_return((7, False), "right")
            10.0
        """

    def review(self, episode: Sequence[Step]) -> None:
        """Learn from the episode just ended, after `learn` has had each of its steps.

        Examples:
            >>> from ocflogic.rl import MirrorCorridor, QLearner, Task, train
            >>> class Reporter(QLearner):
            ...     def review(self, episode):
            ...         print(len(episode), "steps")
            >>> task = Task(MirrorCorridor())
            >>> _ = train(Reporter(task), task, 1, max_steps=3)
            3 steps
        """

    # Explaining

    def rules(self) -> Sequence[Conditional]:
        """The policy as a decision list: the first rule whose condition holds gives the action.

        The list is exact in every state that the agent visited in training. Where a rule names
        several actions, the agent picks among the legal ones at random. Agents over features list
        what their ranking believes, and none if they have no ranking.

        Examples:
            >>> from ocflogic.rl import MirrorCorridor, QLearner, Task, train
            >>> task = Task(MirrorCorridor())
            >>> agent = QLearner(task)
            >>> _ = train(agent, task, 100, seed=0)
            >>> print(agent.rules()[-1])
            (action = ... | true)
        """
        return DecisionList(self._decision_list())

    def ranking(self) -> "Ranking | FeatureRanking":
        """The agent's ranking as it stands, for ordinary queries. Training leaves it unchanged.

        It is over all the task's variables and `action`. An agent that keeps no ranking of its own
        gives rank 0 to what its rules say and rank 1 to all else.

        Raises:
            OcfError: The agent is over features and keeps no ranking.

        Examples:
            >>> from ocflogic.rl import MirrorCorridor, QLearner, Task, train
            >>> task = Task(MirrorCorridor())
            >>> agent = QLearner(task)
            >>> _ = train(agent, task, 100, seed=0)
            >>> agent.ranking().believes("(action = left | cell = 3 and mirrored)")
            True
        """
        self.vocabulary.require_variables(f"ranking of a {type(self).__name__}")
        broken = self._decision_list().broken()
        return Ranking.from_weights(self.vocabulary.signature(), [(broken, 1)])

    def why(self, observation: object, info: Mapping[str, object] = {}) -> Decision:
        """What the agent does in a state, with the deciding rule, the ranks and the values.

        Args:
            observation: As the environment gave it, the variables' values by name, or the `state`
                of a `Step`.
            info: As the environment gave it. Without an action mask in it, the legal actions are
                those last seen in this state, or else all.

        Raises:
            OcfError: The observation cannot be read, or the agent is over features.

        Examples:
            >>> from ocflogic.rl import MirrorCorridor, QLearner, Task, train
            >>> task = Task(MirrorCorridor())
            >>> agent = QLearner(task)
            >>> _ = train(agent, task, 100, seed=0)
            >>> agent.why({"cell": 3, "mirrored": True}).action
            'left'
        """
        self.vocabulary.require_variables("call of why()")
        state, names = self._read_observation(observation), self.vocabulary.action.values
        legal = self._visited_legal(state)
        visited = legal is not None
        if info.get("action_mask") is not None:
            legal = require_some(self._require_task().legal(info))
        legal = legal or range(self.action_count)
        chosen, ranks = self.preferred(state, legal), self._action_ranks(state, legal)
        least = min(ranks)
        return Decision(
            self.vocabulary.values(state),
            tuple(names[action] for action in chosen),
            self._deciding_rule(state, chosen),
            {names[action]: rank - least for action, rank in zip(legal, ranks, strict=True)},
            {names[a]: value for a, value in self._action_values(state).items() if a in legal},
            visited,
        )

    def _decision_list(self) -> DecisionList:
        if self.vocabulary.variables is None:
            return DecisionList()
        visited = self.training_record.visited
        choices = {s: (legal, self.preferred(s, legal)) for s, legal in visited.items()}
        if self._listed is None or self._listed[0] != choices:
            self._listed = choices, exact_list(self.vocabulary, choices)
        return self._listed[1]

    def _deciding_rule(self, state: State, chosen: Actions) -> Conditional | None:
        rule = self._decision_list().deciding(self.vocabulary, state)
        names = self.vocabulary.action.values
        agrees = rule and all(rule.consequent.holds({ACTION: names[action]}) for action in chosen)
        return rule if agrees else None

    def _visited_legal(self, state: State) -> Actions | None:
        return self.training_record.visited.get(state)

    def _action_ranks(self, state: State, legal: Actions) -> list[Rank]:
        ranking, action = self.ranking(), self.vocabulary.action
        where = list(zip(self.vocabulary.variables or (), state, strict=True))
        return [ranking.rank(assignment([*where, (action, number)])) for number in legal]

    def _action_values(self, state: State) -> dict[int, float]:
        return {}

    # Reading what users hand in

    def _read_call(self, state: object, legal: Sequence[int | str]) -> tuple[State, Actions]:
        if type(state) is State:
            return state, legal  # type: ignore[return-value]
        numbers = tuple(map(self.vocabulary.action_number, legal))
        return self._read_values(state), require_some(numbers)

    def _read_step(self, step: Step) -> Step:
        if type(step.state) is State and type(step.next_state) is State:
            return step
        state, next_state = self._read_values(step.state), self._read_values(step.next_state)
        action = self.vocabulary.action_number(step.action)
        return step._replace(state=state, action=action, next_state=next_state)

    def _read_values(self, given: object) -> State:
        """Values if they are, and otherwise an observation."""
        if type(given) is State:
            return given
        try:
            return self.vocabulary.state(given)
        except OcfError:
            if self._reader is None or not self._reader.could_observe(given):
                raise
        return self._reader.decode(given)

    def _read_observation(self, given: object) -> State:
        """An observation, unless it names the variables and lies outside the task's space."""
        if type(given) is State:
            return given
        names = {variable.name for variable in self.vocabulary.variables or ()}
        by_name = isinstance(given, Mapping) and not names.isdisjoint(given)
        if by_name and not (self._reader and self._reader.could_observe(given)):
            return self.vocabulary.state(given)
        try:
            return self._require_task().decode(given)
        except OcfError as error:
            if isinstance(given, str) and "=" in given:
                raise OcfError(
                    "give a state as a mapping from names to values, not as text"
                ) from error
            raise

    def _require_task(self) -> Task:
        if self._reader is None:
            raise OcfError(
                "this agent has no task to read observations with; load it with "
                "Agent.load(path, task=task), or give why() the variables' values by name"
            )
        return self._reader

    # Saving

    def memory(self) -> dict[str, object]:
        """All that was learned, as plain data for `save`.

        Raises:
            OcfError: The subclass does not define it.

        Examples:
            >>> from ocflogic.rl import MirrorCorridor, QLearner, Task
            >>> QLearner(Task(MirrorCorridor())).memory()
            {'q': []}
        """
        raise OcfError(f"a {type(self).__name__} cannot be saved, since it has no memory()")

    def recall(self, memory: Mapping[str, object]) -> None:
        """Check what `memory` gave, and take it on. `load` calls this on a new agent.

        Raises:
            OcfError: The subclass does not define it.

        Examples:
            >>> from ocflogic.rl import MirrorCorridor, QLearner, Task
            >>> agent = QLearner(Task(MirrorCorridor()))
            >>> agent.recall({"q": [[[0, 0], [1.0, 2.0]]]})
            >>> agent.expected_return((0, False), "right")
            2.0
        """
        raise OcfError(f"a {type(self).__name__} cannot be loaded, since it has no recall()")

    def save(self, path: Path) -> None:
        """Write the agent as JSON, atomically. The task and its decoder are not saved.

        Raises:
            OcfError: The file may not be written, or the agent has no `memory`.

        Examples:
            >>> from ocflogic.rl import MirrorCorridor, QLearner, Task
            >>> QLearner(Task(MirrorCorridor())).save("agent.json")
        """
        variables = self.vocabulary.variables
        body = {
            "agent": type(self).__name__,
            "options": self._saved_options(),
            "actions": self.vocabulary.action.values,
            "variables": None if variables is None else {v.name: v.values for v in variables},
            # One key with a space in it, which a subclass's `memory` is unlikely to use.
            "training record": {"bins": self.vocabulary.bins, **self.training_record.memory()},
        }
        save_document(path, KIND, body | self.memory(), version=FORMAT_VERSION)

    @classmethod
    def load(
        cls, path: Path, *, task: Task | None = None, similarity: Similarity | None = None
    ) -> Self:
        """Read a saved agent, ready to act or to learn on.

        Args:
            path: A file that `save` wrote.
            task: Reads observations for `choose` and `why`. Training or playing sets it too.
            similarity: A custom similarity, which is not saved and must be given again.

        Raises:
            OcfError: The file is damaged or holds another kind of agent, or the task does not fit.

        Examples:
            >>> from ocflogic.rl import MirrorCorridor, QLearner, Task
            >>> QLearner(Task(MirrorCorridor()), epsilon=0.2).save("agent.json")
            >>> Agent.load("agent.json")
            QLearner(epsilon=0.2, discount=0.9, step_size=0.5)
        """

        def restore(document: dict[str, Any]) -> Any:
            name, options, variables = document["agent"], document["options"], document["variables"]
            if name not in cls._classes:
                raise OcfError(unknown("unknown kind of agent", name, cls._classes))
            if not issubclass(cls._classes[name], cls):
                raise OcfError(f"the file holds a {name}, not a {cls.__name__}")
            if "similarity" in options:
                options["similarity"] = saved_similarity(options["similarity"], similarity)
            record = document["training record"] if document["version"] > 1 else {}
            declared = None if variables is None else Signature(variables).variables
            bins = saved_bins(record.get("bins"))
            vocabulary = Vocabulary(Variable(ACTION, document["actions"]), declared, bins)
            agent = cls._classes[name]._restored(vocabulary, document)
            if document["version"] > 1:
                agent.training_record.recall(record, vocabulary)
            return agent

        loaded: Self = load_document(path, KIND, restore, newest=FORMAT_VERSION)
        if task is not None:
            loaded.begin_episode(task)
        return loaded

    def _saved_options(self) -> dict[str, Any]:
        options = {field.name: getattr(self, field.name) for field in fields(self)}
        if "similarity" in options:
            options["similarity"] = similarity_name(options["similarity"])
        return options

    @classmethod
    def _restored(cls, vocabulary: Vocabulary, document: dict[str, Any]) -> Self:
        agent = cls(vocabulary, **document["options"])
        agent.recall(document)
        return agent

    def __getstate__(self) -> dict[str, object]:
        # A task holds an environment and functions, which need not survive pickling.
        return vars(self) | {"_reader": None}

    def __repr__(self) -> str:
        options = ", ".join(f"{field.name}={getattr(self, field.name)!r}" for field in fields(self))
        return f"{type(self).__name__}({options})"


def require_some(legal: Actions) -> Actions:
    """Pass on the legal actions, if there are any."""
    if not legal:
        raise OcfError("the action mask allows no action, but the episode is not over")
    return legal
