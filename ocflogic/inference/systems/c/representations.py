"""The search among all c-representations for one that sides with A¬B against AB.

System W and p-entailment settle most queries. For the rest, two exact methods take turns with a
growing allowance: `benders` suits densely connected bases, and `circuit` those that fall apart.
"""

from collections import defaultdict
from collections.abc import Mapping, Set
from contextlib import suppress
from typing import NamedTuple

from ocflogic.inference.search.allowance import Allowance, Exhausted
from ocflogic.inference.search.cones import Cones
from ocflogic.inference.search.encoding import EncodedQuery
from ocflogic.inference.search.layered import Layered
from ocflogic.inference.search.reasoner import Reasoner
from ocflogic.inference.systems.c.benders import BendersSearch
from ocflogic.inference.systems.c.circuit import Circuit
from ocflogic.inference.systems.c.constraints import CircuitSearch
from ocflogic.inference.systems.c.slacks import Slacks
from ocflogic.inference.systems.c.subproblem import Falsifiers
from ocflogic.inference.systems.p import p_entails
from ocflogic.inference.systems.rule_ranking import outweighing
from ocflogic.inference.systems.w import refute_w

_FIRST_TURN = 30_000
_LARGEST_CIRCUIT = 2_000_000  # terms that are kept for the next query


class Sketch(NamedTuple):
    """A c-representation, given by the impacts that matter or by a world that it favours."""

    fixed: Mapping[int, int] = {}
    favoured: Set[int] = frozenset()

    def impacts(self, reasoner: Reasoner) -> dict[int, int]:
        """All its impacts, scaled up so that each rule has its strength."""
        impacts = outweighing(reasoner.layered.complete().layers, self.fixed, self.favoured)
        scale = max(reasoner.strengths, default=1)
        return {rule: impact * scale for rule, impact in impacts.items()}


def find_representation(reasoner: Reasoner, query: EncodedQuery, gap: int) -> Sketch | None:
    """A c-representation in which κ(A¬B) is finite and κ(A¬B) + gap ≤ κ(AB); gap is 0 or 1."""
    base = reasoner.layered
    depth, falsifier = base.shallowest_falsifier(query)
    if falsifier is not None and not depth:  # A¬B has rank 0, whatever the impacts
        is_tied = gap and base.encoding.solve([*base.at_most(0), query.verified])
        return None if is_tied else Sketch()
    if falsifier is None and not base.depth([query.applies]):  # AB has, or A is impossible
        return None
    if falsifier is not None and base.depth([query.verified]) is None:
        return Sketch()
    learnt = reasoner.memory(_Learnt)
    by_worlds, by_circuit = _WorldSearch(base, query, gap, learnt.falsifiers), None
    count = len(reasoner.conditionals)
    units = _FIRST_TURN * (1 + count / 1000)
    while True:
        with suppress(Exhausted), base.encoding.metered(allowance := Allowance(units)):
            return by_worlds.run(allowance)
        if by_circuit is None:
            if not base.encoding.solve([base.possible, query.falsified]):
                return None
            circuit, slacks = learnt.circuit(base)
            by_circuit = CircuitSearch(circuit, slacks, query.conditional, gap)
        # A hierarchy of n rules compiles in a few n² steps. A base that takes longer is dense.
        share = units / 2 if units < 16 * count**2 + _FIRST_TURN else units / 8
        with suppress(Exhausted):
            circuit.allowance = Allowance(share)
            by_circuit.compile_sides()
            circuit.allowance = Allowance(8 * share)  # so far the base has fallen apart well
            impacts = by_circuit.run()
            return None if impacts is None else Sketch(impacts)
        units *= 2


class _Learnt:
    """What the two methods have found out about a base, which serves later queries."""

    def __init__(self, reasoner: Reasoner) -> None:
        self.falsifiers: Falsifiers = defaultdict(list)
        self._compiled: tuple[Circuit, Slacks] | None = None

    def circuit(self, base: Layered) -> tuple[Circuit, Slacks]:
        if self._compiled is None or self._compiled[0].size > _LARGEST_CIRCUIT:
            circuit = Circuit(
                base.encoding.conditionals, base.complete().level, Cones(base.encoding)
            )
            self._compiled = circuit, Slacks(circuit)
        return self._compiled


class _WorldSearch:
    """The methods that call the base's solver: System W, p-entailment, and then `benders`."""

    def __init__(self, base: Layered, query: EncodedQuery, gap: int, known: Falsifiers) -> None:
        self._base, self._query, self._gap, self._falsifiers = base, query, gap, known
        self._benders: BendersSearch | None = None

    def run(self, allowance: Allowance) -> Sketch | None:
        base, query = self._base, self._query
        if self._benders is None:
            if (unbeaten := refute_w(base, query)) is not None:
                broken = base.encoding.broken(unbeaten)
                tie = [query.verified, *base.sparing_all_but(broken)]
                if not (self._gap and base.encoding.solve(tie)):
                    return Sketch(favoured=broken)
            elif p_entails(base, query):
                return None
            self._benders = BendersSearch(base.complete(), query, self._gap, self._falsifiers)
        impacts = self._benders.run(allowance)
        return None if impacts is None else Sketch(impacts)
