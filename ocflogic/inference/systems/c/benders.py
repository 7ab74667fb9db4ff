"""The search for a c-representation through its best worlds, by Benders decomposition.

A c-representation accepts a rule when a *best world* of the antecedent costs less than every world
that falsifies the rule. The query's best world must lie in A¬B. Once the best worlds are chosen,
the impacts are a linear problem, which `subproblem` solves. Only the rules that the query's world
falsifies need a best world, then those that their worlds falsify, and so on; all others can take
impacts too high to matter.

The *master problem* is a small SAT problem. It does not choose worlds, but the *conditions* that
each best world must avoid: to falsify some rule, or to satisfy some antecedent. The base's solver
then finds worlds that avoid them. The master learns a clause, a *cut*, whenever there is no such
world, and whenever the worlds admit no impacts. If it runs out of solutions, no c-representation
is as wanted.
"""

from collections import defaultdict
from collections.abc import Iterable

from ocflogic.inference.search.allowance import Allowance
from ocflogic.inference.search.encoding import EncodedQuery
from ocflogic.inference.search.layered import Layered
from ocflogic.inference.systems.c.subproblem import QUERY, BestWorld, Falsifiers, Subproblem
from ocflogic.solvers.sat.oracle import Oracle, holds


class BendersSearch:
    """Looks for impacts with κ(A¬B) + gap ≤ κ(AB).

    Rules with the same antecedent share a best world, and the first of them stands for that
    antecedent. `falsifiers` grows, and serves later queries too.
    """

    def __init__(
        self, base: Layered, query: EncodedQuery, gap: int, falsifiers: Falsifiers
    ) -> None:
        self._base, self._query, self._gap, self._falsifiers = base, query, gap, falsifiers
        falsifiers[QUERY] = []
        self._sharing: defaultdict[int, list[int]] = defaultdict(list)
        applies = base.encoding.applies
        for rule in base.level:
            self._sharing[applies[rule]].append(rule)
        self._antecedents = {rule: self._sharing[applies[rule]][0] for rule in base.level}
        self._known: defaultdict[int, list[BestWorld]] = defaultdict(list)
        self._master = _Master()

    def run(self, allowance: Allowance) -> dict[int, int] | None:
        """The impacts of the rules that matter, or `None` if there are none."""
        while self._master.propose():
            subproblem = Subproblem(
                self._base, self._query, self._gap, self._antecedents, self._falsifiers, allowance
            )
            waiting = [QUERY]
            # Outward from the query, so that a cut speaks of as few worlds as can be.
            while (worlds := self._choose(waiting)) is not None:
                waiting = subproblem.add(worlds)
                if (cut := subproblem.solve()) is not None:
                    self._master.avoid_one(cut)
                    break
                if not waiting:
                    return subproblem.impacts
        return None

    def _choose(self, antecedents: Iterable[int]) -> dict[int, BestWorld] | None:
        """A world for each antecedent. If one has none, the master's proposal is cut off."""
        base, encoding = self._base, self._base.encoding
        chosen = {}
        for antecedent in antecedents:
            avoided = self._master.avoided(antecedent)
            known = self._known[antecedent]
            world = next((w for w in known if avoided.isdisjoint(w.conditions)), None)
            if base.level.get(antecedent) == 0:
                world = BestWorld()
            elif world is None:
                if antecedent == QUERY:
                    target = [self._query.falsified]
                else:
                    applies = encoding.applies[antecedent]
                    target = [applies, *encoding.keeping(self._sharing[applies])]
                avoiding = [-condition for condition in avoided]
                world = self._plausible_world(target + avoiding)
                if world is None:
                    core = encoding.oracle.minimal_core([base.possible, *target], avoiding)
                    self._master.allow_one(antecedent, [-literal for literal in core])
                    return None
                known.append(world)
            chosen[antecedent] = world
        return chosen

    def _plausible_world(self, given: list[int]) -> BestWorld | None:
        base, encoding = self._base, self._base.encoding
        broken = base.shallowest(given)
        if broken is None:
            return None
        encoding.solve([*given, *base.sparing_all_but(broken)])
        model = encoding.oracle.model()
        applying = (a for a in (self._query.applies, *self._sharing) if holds(model, a))
        falsified = (encoding.falsified[rule] for rule in broken)
        return BestWorld(broken, frozenset((*applying, *falsified)))


class _Master:
    """Decides which conditions the best world of each antecedent must avoid."""

    def __init__(self) -> None:
        self._oracle = Oracle()
        self._literals: defaultdict[int, dict[int, int]] = defaultdict(dict)
        self._model: list[int] = []

    def propose(self) -> bool:
        """Find a solution that respects all cuts, if there is one."""
        oracle = self._oracle
        # Left to itself the solver keeps old choices, and the worlds grow ever more contrived.
        oracle.solver.set_phases(range(-oracle.size, -1))
        if not oracle.solve([]):
            return False
        self._model = oracle.model()
        return True

    def avoided(self, antecedent: int) -> set[int]:
        literals = self._literals[antecedent]
        return {condition for condition, x in literals.items() if holds(self._model, x)}

    def avoid_one(self, pairs: Iterable[tuple[int, int]]) -> None:
        """The world of some antecedent must avoid the condition that it is paired with."""
        clause = [-self._oracle.true]
        for antecedent, condition in pairs:
            literals = self._literals[antecedent]
            if condition not in literals:
                literals[condition] = self._oracle.fresh()
            clause.append(literals[condition])
        self._oracle.solver.add_clause(clause)

    def allow_one(self, antecedent: int, conditions: Iterable[int]) -> None:
        """No world of the antecedent avoids all these conditions."""
        literals = self._literals[antecedent]
        self._oracle.solver.add_clause([-literals[condition] for condition in conditions])
