"""Impacts under which chosen witnesses do their job; see `witnesses`.

The unknowns are an impact for each rule and a rank for each antecedent. A *rival* of a rule is a
world that falsifies it, and so must cost more than the witness of its antecedent; the query's
rivals are the worlds of AB. There are too many to list, so they are added as they are found.
All inequalities scale, so a rational solution gives one in natural numbers.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple, TypeAlias

from ocflogic.inference.encoding import EncodedQuery
from ocflogic.inference.layered import Layered
from ocflogic.solvers.simplex import Inequalities

QUERY = -1  # stands among the rules and among the owners


class Witness(NamedTuple):
    """What a world falsifies, and which literals of falsified rules and antecedents are true."""

    broken: frozenset[int] = frozenset()
    traits: frozenset[int] = frozenset()


Rivals: TypeAlias = defaultdict[int, list[frozenset[int]]]  # given by what they falsify
Culprits: TypeAlias = set[tuple[int, int]]  # an owner, and a trait of its witness


class _Premise(NamedTuple):
    """An inequality, which may rest on one trait of a witness or on the rules that it sums."""

    terms: Mapping[int, int]
    owner: int = QUERY
    trait: int | None = None
    summed: frozenset[int] = frozenset()


class Fitting:
    """Rules that no witness falsifies count as too dear for any rival to falsify."""

    def __init__(
        self, base: Layered, query: EncodedQuery, owners: Mapping[int, int], rivals: Rivals
    ) -> None:
        self._base, self._query, self._owners, self._rivals = base, query, owners, rivals
        self._inequalities = Inequalities()
        self._premises: list[_Premise] = []
        self._witnesses: dict[int, Witness] = {}
        self.impacts: dict[int, int] = {}

    def add(self, witnesses: Mapping[int, Witness]) -> list[int]:
        """Take in witnesses, and list the owners of the rules they falsify that still lack one."""
        self._witnesses |= witnesses
        for owner, (broken, _) in witnesses.items():
            rank = self._rank(owner)
            if broken:
                terms = {rank: 1, **dict.fromkeys(broken, -1)}
                self._require(_Premise(terms, owner, summed=broken), 0)
            for rule in broken:  # the witness is one of their rivals
                terms = {rank: 1, self._rank(self._owners[rule]): -1}
                self._require(_Premise(terms, owner, self._base.encoding.falsified[rule]), 1)
                self.impacts[rule] = 0
        new = sorted({self._owners[rule] for rule in self.impacts} - self._witnesses.keys())
        self._witnesses |= dict.fromkeys(new, Witness())
        return new

    def solve(self) -> Culprits | None:
        """Find `impacts`, or else traits that the witnesses cannot all keep."""
        while (multipliers := self._inequalities.contradiction()) is None:
            values = self._inequalities.solution()
            if self._order_ranks(values):
                continue
            self.impacts = {rule: values.get(rule, 0) for rule in self.impacts}
            costs = {owner: self._cost(broken) for owner, (broken, _) in self._witnesses.items()}
            needs = {QUERY: costs[QUERY]} | {
                rule: cost + 1
                for rule, impact in self.impacts.items()
                if impact <= (cost := costs[self._owners[rule]])
            }
            rivals = self._known_rivals(needs) or self._new_rivals(needs)
            if not rivals:
                return None
            for rule, rival in rivals.items():
                terms = {**dict.fromkeys(rival, 1), self._rank(self._owners.get(rule, QUERY)): -1}
                self._require(_Premise(terms), int(rule != QUERY))
        return self._culprits(multipliers)

    def _order_ranks(self, values: Mapping[int, int]) -> bool:
        """No witness is cheaper than an antecedent that it satisfies. Say whether one was."""
        applies = self._base.encoding.applies
        ranked = [
            (values.get(self._rank(x), 0), x, self._query.applies if x == QUERY else applies[x])
            for x in self._witnesses
        ]
        ranked.sort(reverse=True)
        count = len(self._premises)
        for own_rank, owner, _ in ranked:
            traits = self._witnesses[owner].traits
            for rank, other, antecedent in ranked:
                if rank > own_rank and antecedent in traits:
                    terms = {self._rank(owner): 1, self._rank(other): -1}
                    self._require(_Premise(terms, owner, antecedent), 0)
                    break
        return len(self._premises) > count

    def _known_rivals(self, needs: Mapping[int, int]) -> dict[int, frozenset[int]]:
        found, inside = {}, self.impacts.keys()
        for rule, need in needs.items():
            for rival in self._rivals[rule]:
                if inside >= rival and self._cost(rival) < need:
                    found[rule] = rival
                    break
        return found

    def _new_rivals(self, needs: Mapping[int, int]) -> dict[int, frozenset[int]]:
        base = self._base
        found = {}
        for rule, need in needs.items():
            target = self._query.verified if rule == QUERY else base.encoding.falsified[rule]
            cheap = {other: impact for other, impact in self.impacts.items() if impact < need}
            rival = base.rival([target, *base.sparing_all_but(cheap)], cheap)
            if rival is not None and self._cost(rival) < need:
                self._rivals[rule].append(rival)
                found[rule] = rival
        return found

    def _culprits(self, multipliers: Mapping[int, int]) -> Culprits:
        """What a contradiction rests on. Where it has room to spare, a rule is left out."""
        used = [(self._premises[index], times) for index, times in multipliers.items()]
        room: Counter[int] = Counter()
        for premise, times in used:
            for unknown, factor in premise.terms.items():
                room[unknown] -= factor * times
        culprits = {(p.owner, p.trait) for p, _ in used if p.trait is not None}
        for premise, times in sorted(used, key=lambda pair: pair[1]):
            for rule in premise.summed:
                culprit = premise.owner, self._base.encoding.falsified[rule]
                if culprit not in culprits and room[rule] >= times:
                    room[rule] -= times
                else:
                    culprits.add(culprit)
        return culprits

    def _require(self, premise: _Premise, least: int) -> None:
        self._premises.append(premise)
        self._inequalities.add(premise.terms, least)

    def _cost(self, broken: Iterable[int]) -> int:
        return sum(map(self.impacts.__getitem__, broken))

    def _rank(self, owner: int) -> int:
        """The unknown for the rank of an owner's antecedent."""
        return len(self._base.encoding.rules) + 1 + owner
