"""`Network`, the ranking counterpart of a Bayesian network."""

import graphlib
import math
from collections.abc import Mapping
from types import MappingProxyType
from typing import Self

import numpy as np

from ocflogic.logic.cost_table import Costs
from ocflogic.logic.signature import Signature, as_signature
from ocflogic.logic.variable import Value, Variable
from ocflogic.ranking.core import Names, Ranking, Variables, start
from ocflogic.ranking.networks.bayesian import read_bayesian_network
from ocflogic.ranking.networks.drawing import network_drawing
from ocflogic.ranking.tables import CheckedTable, cell_text, checked_table, scope, table_sum
from ocflogic.support.errors import OcfError
from ocflogic.support.figures import Drawing
from ocflogic.support.files import Path
from ocflogic.syntax.printing import word
from ocflogic.text import counted, shorten


class Network:
    """An immutable ranking network. A world's rank is the sum of κ(x | parents) over the variables.

    Args:
        signature: The variables, as for a `Ranking`.
        tables: For each variable, its parents and its ranks. The ranks have one axis for each
            parent and a last one for the variable itself. `math.inf` means impossible.

    Raises:
        OcfError: A table is missing or has the wrong shape, a row has no 0, or the graph has a
            cycle.

    Examples:
        >>> tables = {"rain": ([], [0, 2]), "wet": (["rain"], [[0, 1], [math.inf, 0]])}
        >>> Network(["rain", "wet"], tables).ranking().rank("(rain | wet)")
        1
    """

    __slots__ = ("_interventions", "_signature", "_tables")

    def __init__(self, signature: Variables, tables: Mapping[str, tuple[Names, Costs]]) -> None:
        self._signature = signature = as_signature(signature)
        if not isinstance(tables, Mapping):
            raise OcfError('expected a table for each variable, such as {"rain": ([], [0, 2])}')
        self._interventions: dict[Variable, int] = {}
        self._tables: dict[Variable, CheckedTable] = {}
        for name, entry in tables.items():
            variable = signature.variable(name)
            if not isinstance(entry, tuple | list) or len(entry) != 2 or _is_number(entry[0]):
                raise OcfError(f"'{shorten(name)}' needs parents and ranks, such as ([], [0, 2])")
            parents = scope(signature, entry[0])
            if variable in parents:
                raise _cycle([variable, variable])
            self._tables[variable] = _normalised(checked_table((*parents, variable), entry[1]))
        for variable in signature.variables:
            if variable not in self._tables:
                raise OcfError(f"'{shorten(variable.name)}' has no table")
        try:
            graphlib.TopologicalSorter(self._graph()).prepare()
        except graphlib.CycleError as error:
            raise _cycle(error.args[1]) from None

    @classmethod
    def load(cls, path: Path, epsilon: float = 0.1) -> Self:
        """Read a Bayesian network, with its names and values. This needs the extra `networks`.

        Args:
            path: A `.bif`, `.xdsl`, `.net`, `.dsl`, `.bifxml` or `.uai` file, which may be gzipped.
            epsilon: A probability p gets the rank n with εⁿ⁺¹ < p ≤ εⁿ, and 0 becomes impossible.
                Each row is then lowered until it has a 0.

        Raises:
            OcfError: The file is damaged, a row does not sum to 1, or ε is not between 0 and 1.

        Examples:
            >>> from pathlib import Path
            >>> _ = Path("coin.bif").write_text(
            ...     "network toss {} variable coin { type discrete [ 2 ] { flat, edge }; }"
            ...     "probability ( coin ) { table 0.999, 0.001; }"
            ... )
            >>> Network.load("coin.bif").ranking().rank("coin = edge")
            3
        """
        return cls(*read_bayesian_network(path, epsilon))

    @property
    def signature(self) -> Signature:
        """The variables."""
        return self._signature

    @property
    def parents(self) -> Mapping[str, tuple[str, ...]]:
        """The parents of each variable."""
        graph = self._graph().items()
        return MappingProxyType({v.name: tuple(p.name for p in above) for v, above in graph})

    @property
    def tables(self) -> dict[str, tuple[tuple[str, ...], Costs]]:
        """A copy of the parents and the ranks of each variable, as the constructor takes them."""
        return {
            variable.name: (
                tuple(parent.name for parent in variables[:-1]),
                np.where(
                    True if allowed is None else allowed, costs.astype(object), math.inf
                ).tolist(),
            )
            for variable, (variables, costs, allowed) in self._tables.items()
        }

    def ranking(self, engine: str = "auto") -> Ranking:
        """The ranking that the network defines.

        Examples:
            >>> Network(["rain"], {"rain": ([], [0, 2])}).ranking().rank("rain")
            2
        """
        edits = table_sum(self._tables.values()).edits()
        settings = cell_text(list(self._interventions), self._interventions.values())
        action = "start from a network" + f", having set {settings}" * bool(settings)
        return start(None, self.signature, engine, action, edits, is_normalised=True)

    def intervene(self, values: Mapping[str, Value]) -> Self:
        """The network in which some variables are set from outside, whatever their parents.

        Unlike an observation, this says nothing about their causes.

        Examples:
            >>> tables = {"rain": ([], [0, 2]), "wet": (["rain"], [[0, 5], [math.inf, 0]])}
            >>> Network(["rain", "wet"], tables).intervene({"wet": True}).ranking().rank("rain")
            2
        """
        if not isinstance(values, Mapping):
            raise OcfError('an intervention maps names to values, such as {"wet": True}')
        changed = object.__new__(type(self))
        changed._signature, changed._tables = self._signature, self._tables.copy()
        changed._interventions = self._interventions.copy()
        for name, value in values.items():
            variable = self.signature.variable(name)
            position = changed._interventions[variable] = variable.index(value)
            chosen = np.arange(len(variable.values)) == position
            changed._tables[variable] = checked_table((variable,), np.where(chosen, 0, math.inf))
        return changed

    def picture(self) -> Drawing:
        """The graph, with causes above their effects. This needs the extra `plot`.

        Raises:
            TooLarge: There are more than 300 variables.

        Examples:
            >>> Network(["rain"], {"rain": ([], [0, 2])}).picture().save("network.svg")
        """
        return network_drawing(self.parents)

    def __repr__(self) -> str:
        arrows = counted(sum(map(len, self._graph().values())), "arrow")
        return f"<Network of {counted(len(self._tables), 'variable')} and {arrows}>"

    def _graph(self) -> dict[Variable, tuple[Variable, ...]]:
        return {variable: table.variables[:-1] for variable, table in self._tables.items()}


def _is_number(value: object) -> bool:
    return isinstance(value, int | float)


def _normalised(table: CheckedTable) -> CheckedTable:
    variables, costs, allowed = table
    least = np.minimum.reduce(costs if allowed is None else costs + ~allowed, -1, keepdims=True)
    if np.count_nonzero(least):
        row = cell_text(variables[:-1], np.argwhere(least)[0, :-1])
        where = f"the row for {row} in the table" if row else "the table"
        raise OcfError(
            f"{where} of '{shorten(variables[-1].name)}' has no 0; some value must be no surprise"
        )
    return table


def _cycle(variables: list[Variable]) -> OcfError:
    arrows = " -> ".join(word(variable.name) for variable in variables)
    return OcfError(f"the network has a cycle: {shorten(arrows, 400)}")
