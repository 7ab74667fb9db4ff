"""The Pareto-minimal impact vectors of a base's c-representations.

Every c-representation has a minimal one below it, which a search over intervals finds. c-revision
supplies the first c-representation, and z3 each later one that lies above none found so far.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ocflogic.deadline import check_deadline
from ocflogic.engines.choice import new_engine
from ocflogic.inference.encoding import Encoding
from ocflogic.inference.layered import Layered
from ocflogic.inference.tolerance import Partition
from ocflogic.logic.conditional import Conditional
from ocflogic.logic.formula import conjunction
from ocflogic.logic.signature import Signature
from ocflogic.ranking.c_revision import c_impacts


def minimal_impacts(
    signature: Signature, conditionals: Sequence[Conditional], partition: Partition
) -> Iterator[list[int]]:
    """Each minimal vector once. Strict rules have the entry 0."""
    base = Layered(Encoding(conditionals), partition)
    uniform = new_engine("auto", signature)
    uniform.include(conjunction(~conditionals[rule].falsified for rule in base.strict), 0)
    revised = c_impacts(uniform, [conditionals[rule] for rule in base.level])
    start = dict(zip(base.level, revised, strict=True))
    descent = _Descent(base)
    found = descent.below([start.get(rule, 0) for rule in base.encoding.rules])
    yield found

    from ocflogic.inference.more_impacts import Proposer

    proposer = Proposer(base)
    while (another := proposer.not_above(found)) is not None:
        found = descent.below(another)
        yield found


class _Box(NamedTuple):
    """Bounds on the impacts, and what is known of all vectors between them."""

    low: list[int]
    high: list[int]
    needs: dict[int, int]  # the least that a world must cost if it falsifies the rule
    gets: dict[int, int]  # the least that such a world does cost

    def split(self, rule: int) -> tuple["_Box", "_Box"]:
        """The upper half of a rule's interval, and the lower."""
        upper = _Box(self.low.copy(), self.high.copy(), self.needs.copy(), self.gets.copy())
        self.high[rule] = (self.low[rule] + self.high[rule]) // 2
        upper.low[rule] = self.high[rule] + 1
        return upper, self

    def cost(self, broken: frozenset[int]) -> int:
        return sum(map(self.low.__getitem__, broken))


class _Descent:
    """Raises lower bounds only where a falsifying world is too cheap, and tries low halves first.

    So the first lower bounds that form a c-representation are minimal.
    """

    def __init__(self, base: Layered) -> None:
        self._base = base
        self._rivals: dict[tuple[int, frozenset[int]], None] = {}
        self._witnesses: dict[int, frozenset[int]] = {}

    def below(self, high: list[int]) -> list[int]:
        """A minimal c-representation at or below a given one."""
        rules = self._base.level
        impacts = dict(enumerate(high))
        for rule in rules:
            self._find_rival(rule, impacts)
        boxes = [_Box([0] * len(high), high, dict.fromkeys(rules, 1), dict.fromkeys(rules, 0))]
        while True:
            box = boxes.pop()
            undecided = self._narrow(box)
            if undecided is not None:
                if not undecided:
                    return box.low
                boxes += box.split(undecided[0])

    def _narrow(self, box: _Box) -> list[int] | None:
        """Rules of which one must rise: none if `low` will do, and `None` if nothing can."""
        while True:
            check_deadline()
            before = box.low.copy()
            choices = []
            for rule, rival in self._rivals:
                if (lack := box.needs[rule] - box.cost(rival)) > 0:
                    rooms = {j: box.high[j] - box.low[j] for j in rival if box.high[j] > box.low[j]}
                    spare = sum(rooms.values()) - lack
                    if spare < 0:
                        return None
                    for other, room in rooms.items():
                        box.low[other] += max(0, room - spare)
                    choices.append(sorted(rooms, key=rule.__eq__))
            if box.low == before and not self._raise_needs(box):
                if choices:
                    return min(choices, key=len)
                if not self._add_rivals(box):
                    return []

    def _raise_needs(self, box: _Box) -> bool:
        base, impacts, raised = self._base, dict(enumerate(box.low)), False
        for rule, level in base.level.items():
            witness = self._witnesses.get(rule)
            if level and (witness is None or box.cost(witness) >= box.needs[rule]):
                cost, broken = base.witness(rule, impacts)
                self._witnesses[rule] = frozenset(broken)
                raised |= cost >= box.needs[rule]
                box.needs[rule] = cost + 1
        return raised

    def _add_rivals(self, box: _Box) -> bool:
        # Among the cheapest worlds, one with little room to get dearer forces the most.
        scale = sum(box.high) + 1
        bounds = enumerate(zip(box.low, box.high, strict=True))
        weights = {rule: low * scale + high - low for rule, (low, high) in bounds}
        added = False
        for rule, need in box.needs.items():
            if max(box.low[rule], box.gets[rule]) < need:
                rival = self._find_rival(rule, weights)
                box.gets[rule] = need if rival is None else box.cost(rival)
                added |= box.gets[rule] < need
        return added

    def _find_rival(self, rule: int, weights: dict[int, int]) -> frozenset[int] | None:
        rival = self._base.rival([self._base.encoding.falsified[rule]], weights)
        if rival is not None:
            self._rivals[rule, rival] = None
        return rival
