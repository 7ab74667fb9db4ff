"""The Pareto-minimal impact vectors of a base's c-representations.

c-revision of the uniform ranking gives one, and often another when the rules come in another
order. That is quick but can miss some, so z3 finds the rest and shows when none is left.
"""

import random
from collections.abc import Iterator

from ocflogic.engines.choice import new_engine
from ocflogic.inference.encoding import Encoding
from ocflogic.inference.layered import Layered
from ocflogic.inference.proposals import Proposals
from ocflogic.inference.rankings import Rankings
from ocflogic.logic.formula import conjunction
from ocflogic.ranking.operators.c_revision import add_impacts

_FRUITLESS_ORDERS = 4


def minimal_impacts(rankings: Rankings) -> Iterator[dict[int, int]]:
    """Each minimal vector once, as the impacts of the rules that are not strict."""
    signature, conditionals, _, partition = rankings
    possible = conjunction(rankings.strict)
    order = [rule for layer in partition.layers for rule in layer]
    found: list[dict[int, int]] = []
    shuffle, fruitless = random.Random(0).shuffle, 0
    while fruitless < _FRUITLESS_ORDERS:
        uniform = new_engine("auto", signature)
        uniform.include(possible, 0)
        impacts = add_impacts(uniform, [conditionals[rule] for rule in order])
        vector = dict(zip(order, impacts, strict=True))
        fruitless = fruitless + 1 if vector in found else 0
        if not fruitless:
            found.append(vector)
            yield vector
        shuffle(order)
    yield from Proposals(Layered(Encoding(conditionals), partition)).other_minimal(found)
