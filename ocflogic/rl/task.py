"""An environment together with the words in which an agent describes it."""

from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, TypeAlias

import gymnasium
import numpy as np
from gymnasium import spaces

from ocflogic.features.language import Language
from ocflogic.logic.signature import Signature
from ocflogic.logic.variable import Domain, Value, Variable
from ocflogic.rl.spaces import default_variables, position_reader, value_ranges
from ocflogic.support.errors import OcfError
from ocflogic.text import counted, shorten

ACTION = "action"
_NO_MASK = "an action mask is an array with 1 for each legal action and 0 for each other"

# The position of each variable's value, or the names of the seen features.
State: TypeAlias = tuple[Any, ...]
# Positions among the task's actions.
Actions: TypeAlias = Sequence[int]


@dataclass(frozen=True)
class Vocabulary:
    """All that an agent knows of its task. Without `variables`, states are sets of features."""

    action: Variable
    variables: tuple[Variable, ...] | None

    def __post_init__(self) -> None:
        if any(variable.name == ACTION for variable in self.variables or ()):
            raise OcfError(
                f"the name '{ACTION}' stands for the agent's choice; rename the variable"
            )

    def require_features(self, agent: str) -> None:
        """Refuse a task with variables."""
        if self.variables is not None:
            raise OcfError(f"a {agent} needs a task with features=, not variables")


class Task:
    """A Gymnasium environment with discrete actions, and how to decode its observations.

    Give `variables`, as for a `Signature`, and `decode`, which turns an observation into their
    values, in order or by name. Or give `features`, which turns it into names of features. With
    neither, a `MultiBinary` observation is a set of features `f0`, `f1` and so on, and each number
    of any other discrete observation is a variable. `actions` names the actions.
    """

    def __init__(
        self,
        env: gymnasium.Env[Any, Any],
        *,
        variables: Mapping[str, Domain] | None = None,
        decode: Callable[[Any], Iterable[Value] | Mapping[str, Value]] | None = None,
        features: Callable[[Any], Iterable[str]] | None = None,
        actions: Iterable[Value] | None = None,
    ) -> None:
        if not isinstance(env, gymnasium.Env):
            raise OcfError("a task needs a Gymnasium environment, such as gymnasium.make returns")
        space = env.action_space
        if not isinstance(space, spaces.Discrete):
            raise OcfError(f"the action space must be Discrete, not {type(space).__name__}")
        self.env = env
        self.first_action = int(space.start)
        action = _action_variable(env, value_ranges(space)[0], actions)
        declared, self.decode = _decoder(env, variables, decode, features)
        self.vocabulary = Vocabulary(action, declared)
        self._all_actions = tuple(range(space.n))

    def legal(self, info: Mapping[str, Any]) -> Actions:
        """The actions that `info["action_mask"]` allows; all of them without a mask."""
        mask = info.get("action_mask")
        if mask is None:
            return self._all_actions
        try:
            flags = np.asarray(mask)
        except ValueError:
            raise OcfError(_NO_MASK) from None
        return _unmasked(flags.tobytes(), flags.dtype, len(self._all_actions))


@lru_cache(maxsize=1024)
def _unmasked(mask: bytes, dtype: np.dtype[Any], actions: int) -> Actions:
    if dtype.kind not in "biuf" or not {0, 1}.issuperset(np.frombuffer(mask, dtype).tolist()):
        raise OcfError(_NO_MASK)
    if (length := len(mask) // dtype.itemsize) != actions:
        raise OcfError(f"the action mask has length {length}, for {counted(actions, 'action')}")
    return tuple(np.frombuffer(mask, dtype).nonzero()[0].tolist())


def _numbered(name: str, values: Domain) -> Variable:
    """A variable whose values name the numbers of a space, so that their order matters."""
    variable = Variable(name, values)
    if isinstance(values, Set):
        raise OcfError(f"give the values of '{shorten(name)}' as a list, in the task's order")
    if variable.is_boolean and isinstance(values, Iterable) and next(iter(values), False):
        raise OcfError(f"False comes before True; give the values of '{shorten(name)}' other names")
    return variable


def _action_variable(
    env: gymnasium.Env[Any, Any], numbers: range, names: Iterable[Value] | None
) -> Variable:
    if names is None and env.has_wrapper_attr("action_names"):
        names = env.get_wrapper_attr("action_names")
    action = _numbered(ACTION, numbers if names is None else names)
    if len(action.values) != len(numbers):
        given = counted(len(action.values), "name")
        raise OcfError(f"the task has {counted(len(numbers), 'action')}, but {given} for them")
    return action


def _decoder(
    env: gymnasium.Env[Any, Any],
    variables: Mapping[str, Domain] | None,
    decode: Callable[[Any], Any] | None,
    features: Callable[[Any], Iterable[str]] | None,
) -> tuple[tuple[Variable, ...] | None, Callable[[Any], State]]:
    space = env.observation_space
    if not all(function is None or callable(function) for function in (decode, features)):
        raise OcfError("decode= and features= take a function of the observation")
    if features is not None:
        if variables is not None or decode is not None:
            raise OcfError("give a task either variables= and decode=, or features=")
        language = Language(Signature([Variable(ACTION)]))
        return None, lambda seen: language.seen(features(seen))
    if variables is not None:
        declared = Signature(variables).variables
        return declared, _value_reader(declared, decode or (lambda seen: seen))
    if decode is not None:
        raise OcfError("decode= needs variables=, which lists the values of each variable")
    if isinstance(space, spaces.MultiBinary):
        names = np.array([f"f{bit}" for bit in range(int(np.prod(space.shape)))], object)
        return None, lambda seen: tuple(names.compress(np.asarray(seen).ravel()).tolist())
    numbered = [_numbered(name, values) for name, values in default_variables(env).items()]
    return Signature(numbered).variables, position_reader(space)


def _value_reader(
    variables: Sequence[Variable], decode: Callable[[Any], Any]
) -> Callable[[Any], State]:
    positions = [{value: at for at, value in enumerate(v.values)} for v in variables]

    def read(seen: Any) -> State:
        decoded = decode(seen)
        if isinstance(decoded, Mapping):
            values = [decoded[v.name] for v in variables if v.name in decoded]
        else:
            if isinstance(decoded, np.ndarray):
                decoded = decoded.ravel()
            several = isinstance(decoded, Iterable) and not isinstance(decoded, str)
            values = list(decoded) if several else [decoded]
        if len(values) != len(variables):
            names = shorten(", ".join(variable.name for variable in variables))
            raise OcfError(f"expected a value for each of {names}, not {shorten(repr(values))}")
        try:
            return tuple(map(dict.__getitem__, positions, values))
        except (KeyError, TypeError):
            return tuple(map(Variable.index, variables, values))

    return read
