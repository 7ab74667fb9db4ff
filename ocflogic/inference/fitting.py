"""Impacts under which chosen witnesses do their job; see `c_inference`.

The unknowns are an impact for each rule and a cost for each witness. A *rival* of a witness is a
world that it has to undercut. There are too many to list, so they are added as they are found.
All inequalities scale, so a rational solution gives one in natural numbers.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple, TypeAlias

from ocflogic.inference.encoding import Query
from ocflogic.inference.layered import Layered
from ocflogic.inference.simplex import Inequalities

QUERY = -1  # owns a witness, as rules do

# Worlds are given by the rules that they falsify, and listed under the owner of the witness.
Witnesses: TypeAlias = dict[int, frozenset[int]]
Rivals: TypeAlias = defaultdict[int, list[frozenset[int]]]


class _Premise(NamedTuple):
    """An inequality, which may rest on the owner's witness falsifying some rules."""

    terms: Mapping[int, int]
    owner: int = QUERY
    summed: frozenset[int] = frozenset()
    exceeded: int | None = None


class Fitting:
    """Rules that no witness falsifies count as too dear for any rival to falsify."""

    def __init__(self, base: Layered, query: Query, rivals: Rivals) -> None:
        self._base, self._query, self._rivals = base, query, rivals
        self._inequalities = Inequalities()
        self._premises: list[_Premise] = []
        self._witnesses: Witnesses = {}
        self.impacts: dict[int, int] = {}

    def add(self, witnesses: Witnesses) -> list[int]:
        """Take in witnesses, and list the rules that they bring in, which need their own."""
        self._witnesses |= witnesses
        for owner, broken in witnesses.items():
            cost = self._cost_unknown(owner)
            if broken:
                self._require(_Premise({cost: 1, **dict.fromkeys(broken, -1)}, owner, broken), 0)
            # The witness is a rival of each rule that it falsifies.
            for rule in broken:
                terms = {cost: 1, self._cost_unknown(rule): -1}
                self._require(_Premise(terms, owner, exceeded=rule), 1)
        new = sorted(set[int]().union(*witnesses.values()) - self._witnesses.keys())
        self._witnesses |= dict.fromkeys(new, frozenset())
        return new

    def solve(self) -> set[tuple[int, int]] | None:
        """Find `impacts`, or else pairs of an owner and a rule that cannot all stay falsified."""
        while (multipliers := self._inequalities.contradiction()) is None:
            values = self._inequalities.solution()
            self.impacts = {rule: values.get(rule, 0) for rule in self._witnesses if rule != QUERY}
            needs = {
                owner: self._cost(broken) + (owner != QUERY)
                for owner, broken in self._witnesses.items()
            }
            needs = {x: need for x, need in needs.items() if need > self.impacts.get(x, 0)}
            rivals = self._known_rivals(needs) or self._new_rivals(needs)
            if not rivals:
                return None
            for owner, rival in rivals.items():
                terms = {**dict.fromkeys(rival, 1), self._cost_unknown(owner): -1}
                self._require(_Premise(terms), int(owner != QUERY))
        return self._culprits(multipliers)

    def _known_rivals(self, needs: Mapping[int, int]) -> Witnesses:
        found, inside = {}, self.impacts.keys()
        for owner, need in needs.items():
            for rival in self._rivals[owner]:
                if inside >= rival and self._cost(rival) < need:
                    found[owner] = rival
                    break
        return found

    def _new_rivals(self, needs: Mapping[int, int]) -> Witnesses:
        base, encoding = self._base, self._base.encoding
        found = {}
        for owner, need in needs.items():
            target = self._query.verified if owner == QUERY else encoding.falsified[owner]
            cheap = {rule: impact for rule, impact in self.impacts.items() if impact < need}
            rival = base.rival([target, *base.sparing_all_but(cheap)], cheap)
            if rival is not None:
                self._rivals[owner].append(rival)
                if self._cost(rival) < need:
                    found[owner] = rival
        return found

    def _culprits(self, multipliers: Mapping[int, int]) -> set[tuple[int, int]]:
        """What a contradiction rests on. Where it has room to spare, a rule is left out."""
        used = [(self._premises[index], times) for index, times in multipliers.items()]
        room: Counter[int] = Counter()
        for premise, times in used:
            for unknown, factor in premise.terms.items():
                room[unknown] -= factor * times
        culprits = {(p.owner, p.exceeded) for p, _ in used if p.exceeded is not None}
        for premise, times in sorted(used, key=lambda pair: pair[1]):
            for rule in premise.summed:
                if (premise.owner, rule) not in culprits and room[rule] >= times:
                    room[rule] -= times
                else:
                    culprits.add((premise.owner, rule))
        return culprits

    def _require(self, premise: _Premise, least: int) -> None:
        self._premises.append(premise)
        self._inequalities.add(premise.terms, least)

    def _cost(self, broken: Iterable[int]) -> int:
        return sum(map(self.impacts.__getitem__, broken))

    def _cost_unknown(self, owner: int) -> int:
        return len(self._base.encoding.rules) + 1 + owner
