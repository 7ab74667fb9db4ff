"""The search for a c-representation that does not accept a query, through its cheapest worlds.

A c-representation accepts a rule through a *witness*: a cheapest world of the antecedent, which
costs less than every world that falsifies the rule. Rules with the same antecedent share one, and
the first of them is its *owner*. The query (B|A) is refuted by a witness in A¬B. Once the witnesses
are chosen, the impacts are a linear problem, which `fitting` solves. Only the rules that the
query's witness falsifies need a witness, then those that their witnesses falsify, and so on; all
others can take impacts too high to matter.

So this is a Benders decomposition. A small SAT solver bans some traits from each witness, and the
base's solver finds witnesses within the bans. It learns a clause whenever bans leave no witness
and whenever witnesses admit no impacts. If no bans are left to try, the query follows.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from ocflogic.inference.encoding import EncodedQuery
from ocflogic.inference.fitting import QUERY, Fitting, Rivals, Witness
from ocflogic.inference.layered import Layered
from ocflogic.solvers.oracle import Oracle, holds


class WitnessSearch:
    """Keeps the rivals that it finds for the rules, since later queries need them again."""

    def __init__(self, base: Layered) -> None:
        self._base = base
        self._rivals: Rivals = defaultdict(list)
        self._sharing: defaultdict[int, list[int]] = defaultdict(list)
        applies = base.encoding.applies
        for rule in base.level:
            self._sharing[applies[rule]].append(rule)
        self._owners = {rule: self._sharing[applies[rule]][0] for rule in base.level}

    def rounds(self, query: EncodedQuery) -> Iterator[dict[int, int] | None]:
        """`None` for each choice of witnesses that fails, and the impacts for one that works."""
        self._rivals[QUERY] = []
        known: defaultdict[int, list[Witness]] = defaultdict(list)
        bans = _Bans()
        while bans.propose():
            fitting = Fitting(self._base, query, self._owners, self._rivals)
            waiting = [QUERY]
            # Outward from the query, so that a failure is blamed on as few witnesses as can be.
            while (witnesses := self._choose(waiting, query, bans, known)) is not None:
                waiting = fitting.add(witnesses)
                if (culprits := fitting.solve()) is not None:
                    bans.require_one(culprits)
                    break
                if not waiting:
                    yield fitting.impacts
                    return
            yield None

    def _choose(
        self,
        owners: Iterable[int],
        query: EncodedQuery,
        bans: "_Bans",
        known: Mapping[int, list[Witness]],
    ) -> dict[int, Witness] | None:
        """A witness for each owner. If the bans leave one without, they are ruled out."""
        base, encoding = self._base, self._base.encoding
        chosen = {}
        for owner in owners:
            banned = bans.of(owner)
            witness = next((w for w in known[owner] if banned.isdisjoint(w.traits)), None)
            if base.level.get(owner) == 0:
                witness = Witness()
            elif witness is None:
                if owner == QUERY:
                    target = [query.falsified]
                else:
                    target = [encoding.verified[r] for r in self._sharing[encoding.applies[owner]]]
                avoiding = [-trait for trait in banned]
                witness = self._plausible_witness(target + avoiding, query)
                if witness is None:
                    core = encoding.minimal_core([base.possible, *target], avoiding)
                    bans.lift_one(owner, [-literal for literal in core])
                    return None
                known[owner].append(witness)
            chosen[owner] = witness
        return chosen

    def _plausible_witness(self, given: list[int], query: EncodedQuery) -> Witness | None:
        base, encoding = self._base, self._base.encoding
        rank = base.z_rank(given)
        if rank is None:
            return None
        encoding.solve([base.at_most[rank], *given])
        broken, bound = base.descend(given, encoding.broken())
        encoding.solve(given + bound)
        model = encoding.oracle.model()
        applying = (a for a in (query.applies, *self._sharing) if holds(model, a))
        falsified = (encoding.falsified[rule] for rule in broken)
        return Witness(frozenset(broken), frozenset((*applying, *falsified)))


class _Bans:
    """Decides which traits each witness must not have."""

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
        return {trait for trait, ban in self._literals[owner].items() if holds(self._model, ban)}

    def require_one(self, pairs: Iterable[tuple[int, int]]) -> None:
        """Some owner's witness must lose the trait that it is paired with."""
        clause = [-self._oracle.true]
        for owner, trait in pairs:
            if trait not in self._literals[owner]:
                self._literals[owner][trait] = self._oracle.fresh()
            clause.append(self._literals[owner][trait])
        self._oracle.solver.add_clause(clause)

    def lift_one(self, owner: int, traits: Iterable[int]) -> None:
        """The owner's witness cannot lose all these traits."""
        self._oracle.solver.add_clause([-self._literals[owner][trait] for trait in traits])
