"""The cone of some variables: the only rules that matter to the rank of a formula over them.

Fix a *normal* world, which falsifies no rule. Each rule's A¬B then has conjuncts that are false in
it. The cone starts from the given variables. It takes in each rule whose false conjuncts all
mention a variable reached so far, and reaches that rule's variables in turn.

Now reset the unreached variables of any world to their normal values. The formula and the rules in
the cone do not notice, and every other rule is kept, since one of its conjuncts is false again. So
a cheapest world falsifies rules of the cone only, whatever the impacts are.
"""

from collections.abc import Iterable

from ocflogic.inference.search.encoding import Encoding
from ocflogic.logic.formula import Truth, conjuncts
from ocflogic.logic.variable import Variable
from ocflogic.support.deadline import check_deadline


class Cones:
    """The cones of a base that has a possible world. `normal` is the normal world."""

    def __init__(self, encoding: Encoding) -> None:
        oracle = encoding.oracle
        # The fewer rules apply in the normal world, the smaller the cones are.
        oracle.solver.set_phases(range(-oracle.size, -1))
        oracle.solver.set_phases([-applies for applies in encoding.applies])
        encoding.solve(encoding.keeping(encoding.rules))
        mentions = encoding.mentions
        self.normal = oracle.world(oracle.model(), mentions)
        holds = Truth(self.normal)
        self._variables = [rule.variables for rule in encoding.conditionals]
        self._false_parts: list[list[tuple[Variable, ...]]] = []
        # Each rule waits for its rarest conjunct, so a variable that all mention costs nothing.
        self._waiting: dict[Variable, list[int]] = {}
        for rule, conditional in enumerate(encoding.conditionals):
            parts = [part.variables for part in conjuncts(conditional.falsified) if not holds(part)]
            check_deadline()
            parts.sort(key=lambda variables: sum(len(mentions[v]) for v in variables))
            self._false_parts.append(parts)
            for variable in parts[0]:
                self._waiting.setdefault(variable, []).append(rule)

    def of(self, variables: Iterable[Variable]) -> list[int]:
        """The rules in the cone of these variables, in order."""
        pending = list(variables)
        reached, cone = set(pending), set()
        also_waiting: dict[Variable, list[int]] = {}
        for variable in pending:  # which grows
            for rule in (*self._waiting.get(variable, ()), *also_waiting.get(variable, ())):
                if rule in cone:
                    continue
                for part in self._false_parts[rule]:
                    if reached.isdisjoint(part):
                        for awaited in part:
                            also_waiting.setdefault(awaited, []).append(rule)
                        break
                else:
                    cone.add(rule)
                    for new in self._variables[rule]:
                        if new not in reached:
                            reached.add(new)
                            pending.append(new)
        return sorted(cone)
