"""System W: the search for a world of A¬B that no world of AB beats.

Each candidate is either such a world or leads to one of AB that beats it. That rules out all worlds
which the winner beats. Independent conflicts multiply the winners, so a search that goes on also
rules out all worlds that the same change of variables would improve.
"""

from itertools import count

from ocflogic.inference.encoding import EncodedQuery, Encoding
from ocflogic.inference.layered import Layered
from ocflogic.inference.systems import Model, z_step
from ocflogic.logic.formula import atom
from ocflogic.logic.substitution import Substitution
from ocflogic.logic.variable import Variable

_PLAIN_ROUNDS = 16


def refute_w(base: Layered, query: EncodedQuery) -> Model | None:
    """A world of A¬B that no world of A beats, as a model of the solver."""
    encoding = base.encoding
    rank, model = z_step(base, query)
    if model is None or rank == 0:
        return model
    with encoding.switch() as unbeaten:
        for rounds in count():
            loser, loser_bound = base.descend([query.falsified], encoding.broken(model))
            winner, bound = base.descend([query.applies], loser)
            if encoding.solve([*bound, query.falsified]):
                return encoding.oracle.model()
            _exclude_beaten(base, unbeaten, winner, rank)
            if rounds >= _PLAIN_ROUNDS:
                change = _change(encoding, query, loser_bound, bound)
                spared = max(loser - winner, key=base.level.__getitem__)
                _exclude_improvable(base, unbeaten, query, change, spared)
            if not encoding.solve([base.at_most[rank], unbeaten, query.falsified]):
                break
            model = encoding.oracle.model()
    return None


def _exclude_beaten(base: Layered, guard: int, broken: set[int], rank: int) -> None:
    """Under `guard`, a world must spare one of `broken` in the highest layer where it differs."""
    encoding = base.encoding
    lowest = min(map(base.level.__getitem__, broken))
    for layer in reversed(base.layers[lowest + 1 : rank]):
        tied = encoding.oracle.fresh()
        encoding.require([-guard, tied, *encoding.keeping(broken.intersection(layer))])
        encoding.forbid(tied, (rule for rule in layer if rule not in broken))
        guard = tied
    encoding.require([-guard, *encoding.keeping(broken.intersection(base.layers[lowest]))])


def _change(
    encoding: Encoding, query: EncodedQuery, before: list[int], after: list[int]
) -> dict[Variable, int]:
    """A few new values that take a world of A¬B within one bound to one of AB within another."""
    oracle = encoding.oracle
    variables = dict.fromkeys([*query.conditional.variables, *encoding.mentions])
    encoding.solve([*before, query.falsified])
    old = oracle.world(oracle.model(), variables)
    same = dict.fromkeys(oracle.literal(atom(v, [index])) for v, index in old.items())
    while not encoding.solve([*after, query.verified, *same]):
        del same[next(literal for literal in oracle.core() if literal in same)]
    new = oracle.world(oracle.model(), variables)
    return {variable: index for variable, index in new.items() if index != old[variable]}


def _exclude_improvable(
    base: Layered, guard: int, query: EncodedQuery, change: dict[Variable, int], spared: int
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
