"""Every world of a small base, with what it does to each rule."""

from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import product
from operator import and_
from typing import NamedTuple

from ocflogic.inference.contents import Contents
from ocflogic.logic.formula import Formula, interpret
from ocflogic.logic.signature import Signature
from ocflogic.logic.variable import Variable
from ocflogic.ranking.queries.worlds import World, named
from ocflogic.support import limits
from ocflogic.support.deadline import check_deadline
from ocflogic.support.errors import TooLarge
from ocflogic.text import abbreviated


class JudgedWorld(NamedTuple):
    """A world, and the rules that it verifies and falsifies."""

    world: World
    verified: frozenset[int]
    falsified: frozenset[int]


class _Bits:
    """A formula's worlds as the bits of one integer."""

    def __init__(self, variables: Sequence[Variable], worlds: Sequence[Sequence[int]]) -> None:
        self._places = {variable: place for place, variable in enumerate(variables)}
        self._worlds, self._all = worlds, (1 << len(worlds)) - 1

    def atom(self, variable: Variable, indices: frozenset[int]) -> int:
        place = self._places[variable]
        return sum(1 << n for n, world in enumerate(self._worlds) if world[place] in indices)

    def negate(self, value: int) -> int:
        return self._all ^ value

    def conjoin(self, values: Sequence[int]) -> int:
        return reduce(and_, values, self._all)


def check_showable(signature: Signature) -> None:
    """Refuse a signature with too many worlds to go through."""
    if signature.size > limits.BASE_TABLE_WORLDS:
        raise TooLarge(
            f"this base has {abbreviated(signature.size)} worlds, and they can be shown only "
            f"up to {limits.BASE_TABLE_WORLDS:,}; show a part from splittings(), or the best "
            "worlds with ranking().table()"
        )


def judged_worlds(base: Contents) -> Iterator[JudgedWorld]:
    """All worlds, in the order of a truth table that starts with "true"."""
    variables = base.signature.variables
    domains = ((1, 0) if v.is_boolean else range(len(v.values)) for v in variables)
    worlds = list(product(*domains))
    bits, memo = _Bits(variables, worlds), dict[Formula, int]()
    verified = [interpret(rule.verified, bits, memo) for rule in base.conditionals]
    falsified = [interpret(rule.falsified, bits, memo) for rule in base.conditionals]
    for number, world in enumerate(worlds):
        check_deadline()
        sides = (
            frozenset(rule for rule, mask in enumerate(masks) if mask >> number & 1)
            for masks in (verified, falsified)
        )
        yield JudgedWorld(named(variables, world), *sides)


def short_name(base: Contents, rule: int) -> str:
    """What heads a rule's column: r1, r2 and so on, and for facts f1, f2."""
    count = len(base.rules)
    return f"r{rule + 1}" if rule < count else f"f{rule - count + 1}"
