"""Sceptical c-inference: the search for a c-representation that does not accept a query.

A c-representation accepts a rule through a *witness*: a world that verifies the rule and costs
less than every world that falsifies it. It refutes (B|A) through a witness in A¬B that costs no
more than any world of AB. Once the witnesses are chosen, the impacts are a linear problem, which
`fitting` solves. Only the rules that the query's witness falsifies need a witness, then those that
their witnesses falsify, and so on; all others can take impacts too high to matter.

So this is a Benders decomposition. A small SAT solver bans some rules from each witness, and the
base's solver finds witnesses within the bans. It learns a clause whenever bans leave no witness
and whenever witnesses admit no impacts. If no bans are left to try, the query follows.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence

from ocflogic.engines.oracle import Oracle, holds
from ocflogic.inference.encoding import Query
from ocflogic.inference.fitting import QUERY, Fitting, Rivals, Witnesses
from ocflogic.inference.layered import Layered
from ocflogic.inference.systems import p_entails, refute_w


class CInference:
    """Keeps the worlds that it finds for the rules, since later queries need them again."""

    def __init__(self, base: Layered) -> None:
        self._base = base
        self._witnesses: defaultdict[int, list[frozenset[int]]] = defaultdict(list)
        self._rivals: Rivals = defaultdict(list)

    def refute(self, query: Query) -> list[int] | None:
        """The impacts of a c-representation that does not accept the query, if there is one."""
        base = self._base
        if (model := refute_w(base, query)) is not None:
            return favouring(base, base.encoding.broken(model))
        # A world of AB that falsifies nothing has rank 0, and no world of A¬B has.
        if not base.z_rank([query.applies]) or p_entails(base, query):
            return None
        impacts = self._search(query)
        return (
            None if impacts is None else outweighing(impacts, base.layers, len(base.encoding.rules))
        )

    def _search(self, query: Query) -> dict[int, int] | None:
        self._witnesses[QUERY], self._rivals[QUERY] = [], []
        bans = _Bans()
        while bans.propose():
            fitting = Fitting(self._base, query, self._rivals)
            waiting = [QUERY]
            # Outward from the query, so that a failure is blamed on as few witnesses as can be.
            while (witnesses := self._choose(waiting, query, bans)) is not None:
                waiting = fitting.add(witnesses)
                if (culprits := fitting.solve()) is not None:
                    bans.require_one(culprits)
                    break
                if not waiting:
                    return fitting.impacts
        return None

    def _choose(self, owners: Iterable[int], query: Query, bans: "_Bans") -> Witnesses | None:
        """What each owner's witness falsifies. If one has none, its bans are ruled out."""
        base, encoding = self._base, self._base.encoding
        chosen: Witnesses = {}
        for owner in owners:
            banned, known = bans.of(owner), self._witnesses[owner]
            witness = next(filter(banned.isdisjoint, known), None)
            if base.level.get(owner) == 0:
                witness = frozenset()
            elif witness is None:
                target = query.falsified if owner == QUERY else encoding.verified[owner]
                given = [target, *encoding.keeping(banned)]
                rank = base.z_rank(given)
                if rank is None:
                    bans.lift_one(owner, encoding.minimal_core([base.possible, target], banned))
                    return None
                encoding.solve([base.at_most[rank], *given])
                witness = frozenset(base.descend(given, encoding.broken())[0])
                known.append(witness)
            chosen[owner] = witness
        return chosen


class _Bans:
    """Decides which rules each witness must not falsify."""

    def __init__(self) -> None:
        self._oracle = Oracle()
        self._literals: defaultdict[int, dict[int, int]] = defaultdict(dict)
        self._model: list[int] = []

    def propose(self) -> bool:
        """Choose bans that respect all that is learnt, if any do."""
        oracle = self._oracle
        # Left to itself the solver keeps old bans, and the witnesses grow ever more contrived.
        oracle.solver.set_phases(range(-oracle.size, -1))
        if not oracle.solve([]):
            return False
        self._model = oracle.model()
        return True

    def of(self, owner: int) -> set[int]:
        return {rule for rule, ban in self._literals[owner].items() if holds(self._model, ban)}

    def require_one(self, pairs: Iterable[tuple[int, int]]) -> None:
        """Some owner's witness must spare the rule that it is paired with."""
        clause = [-self._oracle.true]
        for owner, rule in pairs:
            if rule not in self._literals[owner]:
                self._literals[owner][rule] = self._oracle.fresh()
            clause.append(self._literals[owner][rule])
        self._oracle.solver.add_clause(clause)

    def lift_one(self, owner: int, rules: Iterable[int]) -> None:
        """The owner's witness cannot spare all these rules."""
        self._oracle.solver.add_clause([-self._literals[owner][rule] for rule in rules])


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
