"""The linear subproblem of `benders`: impacts under which chosen worlds are the best ones.

The unknowns are an impact for each rule and a rank for each antecedent. Every world that falsifies
a rule must cost more than the rank of the rule's antecedent, and for the query the worlds of AB
play that part. There are too many such *falsifiers* to list, so MaxSAT finds those that a solution
makes too cheap (constraint generation). All inequalities scale, so a rational solution gives one
in natural numbers.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple, TypeAlias

from ocflogic.inference.search.allowance import Allowance
from ocflogic.inference.search.encoding import EncodedQuery
from ocflogic.inference.search.layered import Layered
from ocflogic.solvers.arithmetic.simplex import Inequalities

QUERY = -1  # stands among the rules and among the antecedents


class BestWorld(NamedTuple):
    """The rules that a world falsifies, and the literals of the conditions that it meets."""

    broken: frozenset[int] = frozenset()
    conditions: frozenset[int] = frozenset()


Falsifiers: TypeAlias = defaultdict[int, list[frozenset[int]]]  # given by all that they falsify
Cut: TypeAlias = set[tuple[int, int]]  # an antecedent, and a condition that its best world meets


class _Premise(NamedTuple):
    """An inequality. It may rest on one condition of a best world, or on the rules that it sums."""

    terms: Mapping[int, int]
    antecedent: int = QUERY
    condition: int | None = None
    summed: frozenset[int] = frozenset()


class Subproblem:
    """Rules that no best world falsifies count as too dear for any other world to falsify."""

    def __init__(
        self,
        base: Layered,
        query: EncodedQuery,
        gap: int,
        antecedents: Mapping[int, int],
        falsifiers: Falsifiers,
        allowance: Allowance,
    ) -> None:
        self._base, self._query, self._gap = base, query, gap
        self._antecedents, self._falsifiers = antecedents, falsifiers
        self._allowance = allowance
        self._inequalities = Inequalities(allowance.spend)
        self._premises: list[_Premise] = []
        self._worlds: dict[int, BestWorld] = {}
        self.impacts: dict[int, int] = {}

    def add(self, worlds: Mapping[int, BestWorld]) -> list[int]:
        """Take in best worlds, and list the antecedents of falsified rules that still lack one."""
        self._worlds |= worlds
        for antecedent, (broken, _) in worlds.items():
            rank = self._rank(antecedent)
            if broken:
                terms = {rank: 1, **dict.fromkeys(broken, -1)}
                self._require(_Premise(terms, antecedent, summed=broken), 0)
            for rule in broken:  # the world is one of their falsifiers
                terms = {rank: 1, self._rank(self._antecedents[rule]): -1}
                self._require(_Premise(terms, antecedent, self._base.encoding.falsified[rule]), 1)
                self.impacts[rule] = 0
        new = sorted({self._antecedents[rule] for rule in self.impacts} - self._worlds.keys())
        self._worlds |= dict.fromkeys(new, BestWorld())
        return new

    def solve(self) -> Cut | None:
        """Find `impacts`, or else conditions that the best worlds cannot all meet."""
        while (multipliers := self._inequalities.contradiction()) is None:
            self._allowance.spend(50 + 5 * len(self._premises))
            values = self._inequalities.solution()
            if self._order_ranks(values):
                continue
            self.impacts = {rule: values.get(rule, 0) for rule in self.impacts}
            costs = {key: self._cost(broken) for key, (broken, _) in self._worlds.items()}
            needs = {QUERY: costs[QUERY] + self._gap} | {
                rule: cost + 1
                for rule, impact in self.impacts.items()
                if impact <= (cost := costs[self._antecedents[rule]])
            }
            too_cheap = self._known_falsifiers(needs) or self._new_falsifiers(needs)
            if not too_cheap:
                return None
            for rule, broken in too_cheap.items():
                rank = self._rank(self._antecedents.get(rule, QUERY))
                terms = {**dict.fromkeys(broken, 1), rank: -1}
                self._require(_Premise(terms), self._gap if rule == QUERY else 1)
        return self._cut(multipliers)

    def _order_ranks(self, values: Mapping[int, int]) -> bool:
        """No world is cheaper than an antecedent that it satisfies. Say whether one was."""
        applies = self._base.encoding.applies
        ranked = [
            (values.get(self._rank(x), 0), x, self._query.applies if x == QUERY else applies[x])
            for x in self._worlds
        ]
        ranked.sort(reverse=True)
        count = len(self._premises)
        for own_rank, antecedent, _ in ranked:
            conditions = self._worlds[antecedent].conditions
            for rank, other, satisfied in ranked:
                if rank > own_rank and satisfied in conditions:
                    terms = {self._rank(antecedent): 1, self._rank(other): -1}
                    self._require(_Premise(terms, antecedent, satisfied), 0)
                    break
        return len(self._premises) > count

    def _known_falsifiers(self, needs: Mapping[int, int]) -> dict[int, frozenset[int]]:
        found, inside = {}, self.impacts.keys()
        for rule, need in needs.items():
            for broken in self._falsifiers[rule]:
                if inside >= broken and self._cost(broken) < need:
                    found[rule] = broken
                    break
        return found

    def _new_falsifiers(self, needs: Mapping[int, int]) -> dict[int, frozenset[int]]:
        base = self._base
        found = {}
        for rule, need in needs.items():
            target = self._query.verified if rule == QUERY else base.encoding.falsified[rule]
            cheap = {other: impact for other, impact in self.impacts.items() if impact < need}
            broken = base.cheapest([target, *base.sparing_all_but(cheap)], cheap)
            if broken is not None and self._cost(broken) < need:
                self._falsifiers[rule].append(broken)
                found[rule] = broken
        return found

    def _cut(self, multipliers: Mapping[int, int]) -> Cut:
        """The conditions that a Farkas certificate rests on.

        By Farkas' lemma, inequalities without a solution have a weighted sum that reads
        Σ coefficient · unknown ≥ 1 with no positive coefficient. If a best world did not falsify
        a rule, that impact's coefficient would rise by the multiplier of the world's cost. Where
        it would still not be positive, the contradiction stands, and the cut leaves the rule out.
        """
        used = [(self._premises[index], times) for index, times in multipliers.items()]
        coefficients: Counter[int] = Counter()
        for premise, times in used:
            for unknown, factor in premise.terms.items():
                coefficients[unknown] += factor * times
        cut = {(p.antecedent, p.condition) for p, _ in used if p.condition is not None}
        for premise, times in sorted(used, key=lambda pair: pair[1]):
            for rule in premise.summed:
                pair = premise.antecedent, self._base.encoding.falsified[rule]
                if pair not in cut and coefficients[rule] + times <= 0:
                    coefficients[rule] += times
                else:
                    cut.add(pair)
        return cut

    def _require(self, premise: _Premise, least: int) -> None:
        self._premises.append(premise)
        self._inequalities.add(premise.terms, least)

    def _cost(self, broken: Iterable[int]) -> int:
        return sum(map(self.impacts.__getitem__, broken))

    def _rank(self, antecedent: int) -> int:
        """The unknown for the rank of an antecedent."""
        return len(self._base.encoding.rules) + 1 + antecedent
