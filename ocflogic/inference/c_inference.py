"""Sceptical c-inference: the search for a c-representation that does not accept a query.

System W and p-entailment settle most queries. For the rest, two exact methods take turns with a
growing allowance: `witnesses` suits densely connected bases, and `circuit` class hierarchies.
"""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress

from ocflogic.inference.circuit import Circuit, GaveUp
from ocflogic.inference.encoding import EncodedQuery
from ocflogic.inference.layered import Layered
from ocflogic.inference.system_w import refute_w
from ocflogic.inference.systems import p_entails
from ocflogic.inference.witnesses import WitnessSearch

_FIRST_ROUNDS = 40
_FIRST_EFFORT = 6000


class CInference:
    """Answers queries about one base."""

    def __init__(self, base: Layered) -> None:
        self._base = base
        self._search = WitnessSearch(base)

    def refute(self, query: EncodedQuery) -> list[int] | None:
        """The impacts of a c-representation that does not accept the query, if there is one."""
        base = self._base
        if (model := refute_w(base, query)) is not None:
            return favouring(base, base.encoding.broken(model))
        # A world of AB that falsifies nothing has rank 0, and no world of A¬B has.
        if not base.z_rank([query.applies]) or p_entails(base, query):
            return None
        impacts = self._take_turns(query)
        if impacts is None:
            return None
        return outweighing(impacts, base.layers, len(base.encoding.rules))

    def _take_turns(self, query: EncodedQuery) -> dict[int, int] | None:
        circuit, turn, effort = None, _FIRST_ROUNDS, _FIRST_EFFORT
        for count, impacts in enumerate(self._search.rounds(query), 1):
            if impacts is not None:
                return impacts
            if count == turn:
                circuit = circuit or Circuit(self._base.encoding.conditionals, self._base.level)
                with suppress(GaveUp):
                    return circuit.refute(query.conditional, effort)
                turn, effort = 4 * turn, 3 * effort
        return None


def favouring(base: Layered, broken: set[int]) -> list[int]:
    """Impacts under which a world that falsifies `broken` loses only to those that beat it in W."""
    halves = [(broken.intersection(layer), set(layer) - broken) for layer in base.layers]
    return outweighing({}, [half for pair in halves for half in pair], len(base.encoding.rules))


def outweighing(
    fixed: Mapping[int, int], groups: Sequence[Collection[int]], count: int
) -> list[int]:
    """Give every other rule more than the fixed ones and all earlier groups have together."""
    impacts = [fixed.get(rule, 0) for rule in range(count)]
    total = sum(impacts)
    for group in groups:
        impact = total + 1
        for rule in group:
            if rule not in fixed:
                impacts[rule] = impact
                total += impact
    return impacts
