"""An environment together with the words in which an agent describes it."""

import warnings
from collections.abc import Callable, Iterable, Mapping, Set
from functools import lru_cache
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.core import ActType, ObsType

from ocflogic.features.language import Language
from ocflogic.logic.signature import Signature
from ocflogic.logic.variable import Domain, Value, Variable
from ocflogic.rl.bins import Binning, Bins
from ocflogic.rl.spaces import default_action_names, default_variables, position_reader
from ocflogic.rl.vocabulary import ACTION, Actions, State, Vocabulary, value_reader
from ocflogic.support.errors import OcfError
from ocflogic.text import counted, shorten

_NO_MASK = "an action mask is an array with 1 for each legal action and 0 for each other"


class Task:
    """A Gymnasium environment with discrete actions, and how to read its observations.

    With none of the options, each number of a discrete observation is a variable, and a
    `MultiBinary` observation is a set of features `f0`, `f1` and so on.

    Args:
        env: The environment. Its action space must be `Discrete`.
        variables: Each variable's values, as for a `Signature`.
        decode: Turns an observation into the variables' values, in order or by name. With `bins`,
            it returns the numbers to be binned.
        bins: For each number of the observation, a name and the edges between its bins, or how
            many even bins it has. One integer gives every real number that many even bins.
        features: Turns an observation into the names of the features that are seen.
        actions: The names of the actions, in their order.

    Raises:
        OcfError: The options contradict each other, or do not fit the environment's spaces.

    Examples:
        >>> import gymnasium
        >>> car = gymnasium.make("MountainCar-v0")
        >>> task = Task(car, bins={"x": [-0.5], "v": [-0.01, 0.01]})
        >>> task.vocabulary.values(task.decode([-0.7, 0.03]))
        {'x': 0, 'v': 2}
    """

    decode: Callable[[object], State]

    def __init__(
        self,
        env: gymnasium.Env[ObsType, ActType],
        *,
        variables: Mapping[str, Domain] | None = None,
        decode: Callable[[ObsType], object] | None = None,
        bins: Bins | None = None,
        features: Callable[[ObsType], Iterable[str | int]] | None = None,
        actions: Iterable[Value] | None = None,
    ) -> None:
        if not isinstance(env, gymnasium.Env):
            raise OcfError("a task needs a Gymnasium environment, such as gymnasium.make returns")
        space = env.action_space
        if not isinstance(space, spaces.Discrete):
            raise OcfError(f"the action space must be Discrete, not {type(space).__name__}")
        if not all(function is None or callable(function) for function in (decode, features)):
            raise OcfError("decode= and features= take a function of the observation")
        self.env: gymnasium.Env[Any, Any] = env
        self.first_action = int(space.start)
        self._all_actions = tuple(range(space.n))
        numbers = range(self.first_action, self.first_action + int(space.n))
        action = _action_variable(env, numbers, actions)
        if bins is None:
            declared, self.decode = _decoder(env, variables, decode, features)
            self.vocabulary = Vocabulary(action, declared)
        elif variables is not None or features is not None:
            raise OcfError("bins= makes the variables, so leave out variables= and features=")
        else:
            self.decode = binning = Binning(bins, env.observation_space, decode)
            self.vocabulary = Vocabulary(action, binning.variables, binning.edges)

    def could_observe(self, candidate: object) -> bool:
        """Whether something lies in the environment's space of observations.

        Examples:
            >>> from ocflogic.rl import MirrorCorridor
            >>> Task(MirrorCorridor()).could_observe((9, 0))
            False
        """
        with warnings.catch_warnings(action="ignore"):  # A `Box` warns of anything but an array.
            return bool(self.env.observation_space.contains(candidate))

    def legal(self, info: Mapping[str, object]) -> Actions:
        """The numbers of the actions that `info["action_mask"]` allows; all without a mask.

        Raises:
            OcfError: The mask is not one 0 or 1 for each action.

        Examples:
            >>> from ocflogic.rl import CliffWalk
            >>> Task(CliffWalk()).legal({"action_mask": [1, 0, 0, 1]})
            (0, 3)
        """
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
    names = default_action_names(env) if names is None else names
    action = _numbered(ACTION, numbers if names is None else names)
    if len(action.values) != len(numbers):
        given = counted(len(action.values), "name")
        raise OcfError(f"the task has {counted(len(numbers), 'action')}, but {given} for them")
    return action


def _decoder(
    env: gymnasium.Env[Any, Any],
    variables: Mapping[str, Domain] | None,
    decode: Callable[[Any], Any] | None,
    features: Callable[[Any], Any] | None,
) -> tuple[tuple[Variable, ...] | None, Callable[[Any], State]]:
    space = env.observation_space
    if features is not None:
        if variables is not None or decode is not None:
            raise OcfError("give a task either variables= and decode=, or features=")
        language = Language(Signature([Variable(ACTION)]))
        return None, lambda seen: State(language.seen(features(seen)))
    if variables is not None:
        declared = Signature(variables).variables
        read = value_reader(declared)
        return declared, read if decode is None else lambda seen: read(decode(seen))
    if decode is not None:
        raise OcfError("decode= needs variables=, which lists the values of each variable")
    if isinstance(space, spaces.MultiBinary):
        names = np.array([f"f{bit}" for bit in range(int(np.prod(space.shape)))], object)
        return None, lambda seen: State(names.compress(np.asarray(seen).ravel()).tolist())
    numbered = [_numbered(name, values) for name, values in default_variables(env).items()]
    return Signature(numbered).variables, position_reader(space)
