"""A quick proof that one side of a query outweighs the other in every c-representation.

A rule is accepted when impact + others > κ(A), where `others` is the least that a falsifying
world pays for the other rules. So impact = κ(A) − others + slack, with a positive slack. Putting
that in for every impact turns ranks into linear forms over slacks. A minimum resolves when one
option's coefficients are nowhere greater than the others'. If one side of the query then has no
coefficient below the other's, it is never the smaller. This decides deep hierarchies, on which a
solver would have to try the options of each minimum.

All unknowns of a form are nonnegative, and every step is an identity that holds in every
c-representation. Whatever does not resolve becomes an unknown itself, which only loses precision.
"""

from collections import Counter
from functools import reduce
from operator import and_
from typing import TypeAlias

from ocflogic.inference.systems.c.circuit import Circuit, Sum

_Form: TypeAlias = Counter[int]  # the positive coefficient of each unknown


class Slacks:
    """The forms of a circuit's nodes. Each node lends its number to the unknown that it adds."""

    def __init__(self, circuit: Circuit) -> None:
        self._circuit = circuit
        self._forms: dict[int, _Form] = {}
        self._positive: set[int] = set()  # unknowns that cannot be 0
        self._unresolved: dict[frozenset[frozenset[tuple[int, int]]], int] = {}

    def least_option(self, node: int) -> Sum | None:
        """An option of a minimum that is the least in every c-representation, if one is found."""
        self._resolve(node)
        options = self._circuit.minima[node]
        return next((o for o in options if self._form(o) == self._forms[node]), None)

    def outweighs(self, heavy: Sum, light: Sum, strictly: bool) -> bool:
        """Whether this proves heavy ≥ light, or if `strictly` heavy > light."""
        for node in sorted(heavy | light):
            self._resolve(node)
        larger, smaller = self._form(heavy), self._form(light)
        if smaller - larger:
            return False
        return not strictly or not self._positive.isdisjoint(larger - smaller)

    def _resolve(self, root: int) -> None:
        """Give a node its form, after those that it depends on, without recursion."""
        forms, circuit = self._forms, self._circuit
        stack, begun = [root], set()
        while stack:
            node = stack[-1]
            if node in forms:
                stack.pop()
                continue
            is_impact = node not in circuit.minima
            sums = self._bounding(node) if is_impact else circuit.minima[node]
            if is_impact:
                begun.add(node)
            missing = [part for summed in sums for part in summed if part not in forms]
            for part in begun.intersection(missing):  # an impact whose bound depends on itself
                forms[part] = Counter([part])
            if missing:
                stack += missing
            else:
                parts = list(map(self._form, sums))
                forms[node] = self._impact(node, parts) if is_impact else self._least(node, parts)

    def _bounding(self, rule: int) -> list[Sum]:
        others = self._circuit.others_falsified(rule)
        return [] if others is None else [self._circuit.antecedent_rank(rule), others]

    def _impact(self, rule: int, bounding: list[_Form]) -> _Form:
        form = Counter([rule])
        if bounding and not bounding[1] - bounding[0]:
            self._positive.add(rule)
            form += bounding[0] - bounding[1]
        return form

    def _least(self, node: int, options: list[_Form]) -> _Form:
        common = reduce(and_, options)
        rests = [option - common for option in options]
        if all(rests):
            key = frozenset(frozenset(rest.items()) for rest in rests)
            unknown = self._unresolved.setdefault(key, node)
            if not any(map(self._positive.isdisjoint, rests)):
                self._positive.add(unknown)
            common[unknown] += 1
        return common

    def _form(self, nodes: Sum) -> _Form:
        self._circuit.allowance.spend(5 + sum(len(self._forms[node]) for node in nodes) // 2)
        total: _Form = Counter()
        for node in nodes:
            total.update(self._forms[node])
        return total
