"""System W: the search for a world of A¬B that no world of AB beats.

Each candidate is either such a world or leads to one of AB that beats it. That rules out all worlds
which the winner beats. Independent conflicts multiply the winners, so a search that goes on also
rules out all worlds that the same change of variables would improve.
"""

from collections.abc import Sequence
from itertools import count
from typing import TypeAlias

from ocflogic.inference.search.encoding import EncodedQuery, Encoding
from ocflogic.inference.search.layered import Layered, Model
from ocflogic.inference.search.reasoner import Reasoner
from ocflogic.inference.systems.rule_ranking import RuleRanking, outweighing
from ocflogic.inference.systems.system import Finding, System
from ocflogic.logic.formula import Truth, atom, conjuncts
from ocflogic.logic.substitution import Substitution
from ocflogic.logic.variable import Variable

_Values: TypeAlias = dict[Variable, int]

_PLAIN_ROUNDS = 16  # fewer if a world falsifies many rules, since that makes each round dear
_WIDENING = 8  # rounds between two wider changes, which in a dense base only cost time


class SystemW(System):
    """System W (Komo and Beierle)."""

    name = "w"
    title = "System W"
    definition = (
        "each world of A¬B loses to one of AB, which falsifies a proper subset of its rules in "
        "the highest layer where the two differ"
    )
    takes_strengths = False

    def entails(self, reasoner: Reasoner, query: EncodedQuery) -> bool:
        return refute_w(reasoner.layered, query) is None

    def examine(self, reasoner: Reasoner, query: EncodedQuery) -> Finding:
        base = reasoner.layered
        if (model := refute_w(base, query)) is None:
            return Finding.yes(base, query)
        impacts = outweighing(base.complete().layers, favoured=base.encoding.broken(model))
        setting = "in a ranking that extends that system's order of worlds"
        return Finding.no(base, query, RuleRanking.summing(base, impacts), setting)

    def ranks(self, reasoner: Reasoner, falsified: Sequence[frozenset[int]]) -> list[int]:
        """The order is partial, so this is the length of the longest chain of better worlds."""
        return heights(reasoner.layered.complete().layers, falsified)


def beats(layers: Sequence[Sequence[int]], one: frozenset[int], other: frozenset[int]) -> bool:
    """Whether a world that falsifies the rules `one` is preferred to one that falsifies `other`."""
    differing = one ^ other
    top = next((found for layer in layers[::-1] if (found := differing.intersection(layer))), None)
    return top is not None and top <= other


def heights(layers: Sequence[Sequence[int]], falsified: Sequence[frozenset[int]]) -> list[int]:
    """For each set of falsified rules, the longest chain of other ones that leads up to it."""
    # Worlds that agree on the layers seen so far form a block. Going up, the blocks that agree on
    # all higher layers are stacked by their sets of rules in this one.
    blocks = {rules: {rules: 0} for rules in falsified}
    for layer in map(frozenset, layers):
        stacks: dict[frozenset[int], list[tuple[frozenset[int], int]]] = {}
        merged: dict[frozenset[int], dict[frozenset[int], int]] = {}
        for rules in sorted(blocks, key=len):
            stack = stacks.setdefault(rules - layer, [])
            floor = max((top for lower, top in stack if lower < rules), default=0)
            lifted = {member: floor + height for member, height in blocks[rules].items()}
            stack.append((rules, max(lifted.values()) + 1))
            merged.setdefault(rules - layer, {}).update(lifted)
        blocks = merged
    return [blocks[frozenset()][rules] for rules in falsified]


def refute_w(base: Layered, query: EncodedQuery) -> Model | None:
    """A world of A¬B that no world of A beats, as a model of the solver."""
    encoding = base.encoding
    depth, model = base.shallowest_falsifier(query)
    if model is None or depth == 0:
        return model
    with encoding.switch() as unbeaten:
        for rounds in count():
            loser, loser_bound = base.descend([query.falsified], encoding.broken(model))
            winner, bound = base.descend([query.applies], loser)
            if encoding.solve([*bound, query.falsified]):
                return encoding.oracle.model()
            _exclude_beaten(base, unbeaten, winner, depth)
            if rounds + len(loser) // 4 >= _PLAIN_ROUNDS:
                change, goal = _change(encoding, query, loser_bound, bound)
                spared = max(loser - winner, key=base.level.__getitem__)
                _exclude_improvable(base, unbeaten, query, change, spared)
                if rounds % _WIDENING == 0:
                    wider = _harmless(base, change, goal, spared)
                    _exclude_improvable(base, unbeaten, query, wider, spared)
            if not encoding.solve([*base.at_most(depth), unbeaten, query.falsified]):
                break
            model = encoding.oracle.model()
    return None


def _exclude_beaten(base: Layered, guard: int, broken: set[int], depth: int) -> None:
    """Under `guard`, a world must spare one of `broken` in the highest layer where it differs."""
    encoding = base.encoding
    lowest = min(map(base.level.__getitem__, broken))
    for layer in reversed(base.layers[lowest + 1 : depth]):
        tied = encoding.oracle.fresh()
        encoding.require([-guard, tied, *encoding.keeping(broken.intersection(layer))])
        encoding.forbid(tied, (rule for rule in layer if rule not in broken))
        guard = tied
    encoding.require([-guard, *encoding.keeping(broken.intersection(base.layers[lowest]))])


def _change(
    encoding: Encoding, query: EncodedQuery, before: list[int], after: list[int]
) -> tuple[_Values, _Values]:
    """A few new values that take a world of A¬B within one bound to one of AB within another.

    The second result is that world of AB.
    """
    oracle = encoding.oracle
    variables = dict.fromkeys([*query.conditional.variables, *encoding.mentions])
    encoding.solve([*before, query.falsified])
    old = oracle.world(oracle.model(), variables)
    same = dict.fromkeys(oracle.literal(atom(v, [index])) for v, index in old.items())
    while not encoding.solve([*after, query.verified, *same]):
        del same[next(literal for literal in oracle.core() if literal in same)]
    new = oracle.world(oracle.model(), variables)
    return {variable: index for variable, index in new.items() if index != old[variable]}, new


def _harmless(base: Layered, change: _Values, goal: _Values, spared: int) -> _Values:
    """The change with more of the goal's values, so that from any world it keeps the same rules.

    Without those, a change that runs along a chain of rules would suit only the worlds that agree
    with the goal about all that lies beyond it.
    """
    encoding, holds, level = base.encoding, Truth(goal), base.level[spared]
    wider, pending = dict(change), list(change)
    for variable in pending:  # which grows
        for rule in encoding.mentions.get(variable, ()):
            if base.level.get(rule, level) >= level:
                parts = conjuncts(encoding.conditionals[rule].falsified)
                lacking = (
                    [v for v in p.variables if v not in wider] for p in parts if not holds(p)
                )
                added = min(lacking, key=len, default=[])
                wider |= {other: goal[other] for other in added}
                pending += added
    return wider


def _exclude_improvable(
    base: Layered, guard: int, query: EncodedQuery, change: _Values, spared: int
) -> None:
    """Rule out the worlds that the change takes to AB, sparing a rule at no cost at its level."""
    encoding, oracle = base.encoding, base.encoding.oracle
    changed = Substitution({variable: {index} for variable, index in change.items()})
    level = base.level[spared]
    ways_out = [-oracle.literal(changed(query.conditional.verified)), *encoding.keeping([spared])]
    for rule in {rule for variable in change for rule in encoding.mentions.get(variable, ())}:
        if base.level.get(rule, level) >= level:
            after = oracle.literal(changed(encoding.conditionals[rule].falsified))
            newly = [] if rule == spared else encoding.keeping([rule])
            ways_out.append(oracle.conjoin([after, *newly]))
    encoding.require([-guard, *ways_out])
