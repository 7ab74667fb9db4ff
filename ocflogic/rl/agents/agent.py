"""What all agents have in common: acting, learning, and being saved."""

import random
from collections.abc import Mapping, Sequence
from dataclasses import InitVar, dataclass, fields
from typing import Any, ClassVar, NamedTuple, Self

from ocflogic.features.similarity import Similarity, saved_similarity, similarity_name
from ocflogic.logic.signature import Signature
from ocflogic.logic.variable import Variable
from ocflogic.rl.checks import fraction
from ocflogic.rl.task import Task
from ocflogic.rl.vocabulary import ACTION, Actions, State, Vocabulary
from ocflogic.support.documents import load_document, save_document
from ocflogic.support.errors import OcfError, unknown
from ocflogic.support.files import Path

KIND = "agent"


class Step(NamedTuple):
    """One action and what came of it."""

    state: State
    legal: Actions
    action: int
    reward: float
    next_state: State
    next_legal: Actions
    terminated: bool


@dataclass(eq=False, repr=False)
class Agent:
    """An ε-greedy learner. A subclass says which actions it prefers, and how it learns."""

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

    def preferred(self, state: State, legal: Actions) -> Actions:
        """The legal actions that seem best, at least one."""
        raise NotImplementedError

    def act(self, state: State, legal: Actions) -> int:
        """Choose an action while learning."""
        explores = self.random.random() < self.epsilon
        return self.pick(legal if explores else self.preferred(state, legal))

    def exploit(self, state: State, legal: Actions) -> int:
        """Choose an action without exploring."""
        return self.pick(self.preferred(state, legal))

    def pick(self, actions: Actions) -> int:
        """One of `actions` at random."""
        return actions[int(self.random.random() * len(actions))]

    def learn(self, step: Step) -> None:
        """Learn from the step just taken."""

    def review(self, episode: Sequence[Step]) -> None:
        """Learn from the episode just ended."""

    def memory(self) -> dict[str, Any]:
        """All that was learned, as plain data."""
        raise OcfError(f"a {type(self).__name__} cannot be saved, since it has no memory()")

    def recall(self, memory: Mapping[str, Any]) -> None:
        """Check what `memory` gave, and take it on."""
        raise OcfError(f"a {type(self).__name__} cannot be loaded, since it has no recall()")

    def save(self, path: Path) -> None:
        """Write the agent as JSON, atomically. The task and its decoder are not saved."""
        variables = self.vocabulary.variables
        options = {field.name: getattr(self, field.name) for field in fields(self)}
        if "similarity" in options:
            options["similarity"] = similarity_name(options["similarity"])
        body = {
            "agent": type(self).__name__,
            "options": options,
            "actions": self.vocabulary.action.values,
            "variables": None if variables is None else {v.name: v.values for v in variables},
        }
        save_document(path, KIND, body | self.memory())

    @classmethod
    def load(cls, path: Path, *, similarity: Similarity | None = None) -> Self:
        """Read a saved agent, ready to act or to learn on. A custom similarity is given again."""

        def restore(document: dict[str, Any]) -> Any:
            name, options, variables = document["agent"], document["options"], document["variables"]
            if name not in cls._classes:
                raise OcfError(unknown("unknown kind of agent", name, cls._classes))
            if not issubclass(cls._classes[name], cls):
                raise OcfError(f"the file holds a {name}, not a {cls.__name__}")
            if "similarity" in options:
                options["similarity"] = saved_similarity(options["similarity"], similarity)
            declared = None if variables is None else Signature(variables).variables
            vocabulary = Vocabulary(Variable(ACTION, document["actions"]), declared)
            agent = cls._classes[name](vocabulary, **options)
            agent.recall(document)
            return agent

        loaded: Self = load_document(path, KIND, restore)
        return loaded

    def __repr__(self) -> str:
        options = ", ".join(f"{field.name}={getattr(self, field.name)!r}" for field in fields(self))
        return f"{type(self).__name__}({options})"
