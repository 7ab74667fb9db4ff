"""The words in which an agent describes its task, and states in those words."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from ocflogic.logic.signature import Signature
from ocflogic.logic.variable import Value, Variable
from ocflogic.support.errors import OcfError
from ocflogic.support.integers import natural_number
from ocflogic.text import counted, shorten

ACTION = "action"

# Action numbers: positions among the task's actions.
Actions: TypeAlias = Sequence[int]


class State(tuple[Any, ...]):
    """A decoded observation: the position of each variable's value, or the seen features' names.

    Its type tells it from a plain tuple, which agents read as values.

    Examples:
        >>> from ocflogic.rl import MirrorCorridor, Task
        >>> task = Task(MirrorCorridor())
        >>> state = task.decode((3, 1))
        >>> state, task.vocabulary.values(state)
        ((3, 1), {'cell': 3, 'mirrored': True})
    """

    __slots__ = ()


@dataclass(frozen=True)
class Vocabulary:
    """All that an agent knows of its task.

    Without `variables`, states are sets of features. `bins` has the edges behind each variable's
    values, if the task has bins, so that an agent cannot be run on other edges by mistake.
    """

    action: Variable
    variables: tuple[Variable, ...] | None
    bins: tuple[tuple[float, ...] | None, ...] | None = None

    def __post_init__(self) -> None:
        if any(variable.name == ACTION for variable in self.variables or ()):
            raise OcfError(
                f"the name '{ACTION}' stands for the agent's choice; rename the variable"
            )

    def require_features(self, what: str) -> None:
        """Refuse a task with variables."""
        if self.variables is not None:
            raise OcfError(f"a {what} needs a task with features=, not variables")

    def require_variables(self, what: str) -> tuple[Variable, ...]:
        """The variables. A task with features is refused."""
        if self.variables is None:
            raise OcfError(f"a {what} needs a task with variables=, not features")
        return self.variables

    def signature(self) -> Signature:
        """The variables that rules may name: the task's, and then the action."""
        return Signature([*(self.variables or ()), self.action])

    def values(self, state: State) -> dict[str, Value]:
        """A state by the names and values of its variables, or with each seen feature as true."""
        if self.variables is None:
            return dict.fromkeys(state, True)
        return {v.name: v.values[at] for v, at in zip(self.variables, state, strict=True)}

    def state(self, values: object) -> State:
        """The state with these values, in order or by name, or with these features."""
        if self.variables is not None:
            if isinstance(values, Mapping):
                Signature(self.variables).choose(list(values))
            return value_reader(self.variables)(values)
        listed = isinstance(values, Iterable) and not isinstance(values, str | Mapping)
        names = list(values) if listed else [None]  # type: ignore[call-overload]
        if not all(isinstance(name, str) for name in names):
            raise OcfError(f"expected the names of features, not {shorten(repr(values))}")
        return State(names)

    def action_number(self, action: int | str) -> int:
        """The number of an action that is given by its number or its name."""
        if isinstance(action, str):
            return self.action.index(action)
        number, count = natural_number(action, "an action's number"), len(self.action.values)
        if number >= count:
            raise OcfError(f"the task has {counted(count, 'action')}, numbered from 0")
        return number


def value_reader(variables: Sequence[Variable]) -> Callable[[object], State]:
    """A function from the values of `variables`, in order or by name, to their state."""
    positions = [{value: at for at, value in enumerate(v.values)} for v in variables]
    names = [variable.name for variable in variables]

    def read(given: object) -> State:
        values = in_order(given, names)
        try:
            return State(map(dict.__getitem__, positions, values))
        except (KeyError, TypeError):
            return State(map(Variable.index, variables, values))

    return read


def in_order(given: object, names: Sequence[str]) -> Sequence[Any]:
    """One item for each name, from a mapping, a sequence, an array or a single item."""
    items: Sequence[Any]
    if type(given) is tuple:
        items = given
    elif isinstance(given, Mapping):
        items = [given[name] for name in names if name in given]
    elif isinstance(given, np.ndarray):
        items = given.ravel().tolist()
    else:
        items = (
            list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
        )
    if len(items) != len(names):
        listed = shorten(", ".join(names))
        raise OcfError(f"expected a value for each of {listed}, not {shorten(repr(given))}")
    return items
