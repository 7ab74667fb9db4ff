"""The constraints on c-representations, spelled out for bases that fall apart well.

The rank of a formula is a circuit of sums and minima over the impacts. It is found as a model
counter would: branch on a variable, drop what one value of a variable can satisfy outright, split
the rest into independent groups, and remember each group. In a class hierarchy the circuit stays
small although the choices multiply, and its shared parts cancel in z3's arithmetic.
"""

from collections.abc import Container, Iterable, Mapping, Sequence
from functools import cache
from math import lcm
from typing import NamedTuple, TypeAlias

from ocflogic.logic.components import components
from ocflogic.logic.conditional import Conditional
from ocflogic.logic.formula import FALSE, TRUE, Formula
from ocflogic.logic.substitution import Substitution
from ocflogic.logic.variable import Variable
from ocflogic.solvers.smt import Smt, declare_nonnegative, total
from ocflogic.support.deadline import check_deadline

_FORBIDDEN = ""  # the price of a formula that must not hold
_DEEPEST = 150
_Z3_STEPS = 200  # that take about as long as one unit of effort here

Sum: TypeAlias = list[str]  # of unknowns: `i7` is the impact of rule 7, `m3` the third minimum


class GaveUp(Exception):
    """The effort allowed did not suffice. With more, the work goes on from where it was."""


class _Term(NamedTuple):
    price: str
    formula: Formula


class Circuit:
    """`layered` holds the positions of the rules that are not strict."""

    def __init__(self, rules: Sequence[Conditional], layered: Container[int]) -> None:
        self._rules = {f"i{i}": rule for i, rule in enumerate(rules) if i in layered}
        self._terms = [
            _Term(f"i{i}" if i in layered else _FORBIDDEN, rule.falsified)
            for i, rule in enumerate(rules)
        ]
        self._in_antecedents = {v for rule in rules for v in rule.antecedent.variables}
        self._minima: dict[str, list[Sum]] = {}
        self._groups: dict[frozenset[_Term], Sum | None] = {}
        self._fixing = cache(lambda variable, value: Substitution({variable: {value}}))
        self._effort = 0

    def refute(self, query: Conditional, effort: int) -> dict[int, int] | None:
        """Impacts for the rules that matter under which the query is not accepted, if any."""
        self._effort = effort
        terms = self._pruned(self._terms, set(query.variables))
        constraints = self._constraints(terms, "Real", [(query.falsified, query.verified, 0)])
        solver = Smt()
        solver.tell(constraints)
        verdict = solver.check(effort=effort * _Z3_STEPS)
        if verdict is None:
            raise GaveUp
        if not verdict:
            return None
        values = solver.values()
        scale = lcm(*(value.denominator for value in values.values()))
        return {int(price[1:]): int(values.get(price, 0) * scale) for price, _ in terms if price}

    def constraints(self, effort: int) -> list[str]:
        """SMT-LIB commands whose solutions are the base's c-representations."""
        self._effort = effort
        return self._constraints(self._terms, "Int", [])

    def _constraints(
        self, terms: list[_Term], sort: str, gaps: list[tuple[Formula, Formula, int]]
    ) -> list[str]:
        """Each gap has the rank of one formula lie at least so far below that of another."""
        rules = [self._rules[price] for price, _ in terms if price]
        gaps = gaps + [(rule.antecedent, rule.falsified, 1) for rule in rules]
        formulas = dict.fromkeys(formula for gap in gaps for formula in gap[:2])
        ranks = {f: self._sum([*terms, _Term(_FORBIDDEN, ~f)], 0) for f in formulas}
        sides = [(ranks[low] or [], ranks[high], gap) for low, high, gap in gaps]
        # A minimum that is only wanted large need not be attained, which spares z3 a choice.
        attained = self._reached(low for low, _, _ in sides)
        minima = attained | self._reached(high or [] for _, high, _ in sides)
        commands = [
            declare_nonnegative(name, sort) for name in (*(p for p, _ in terms if p), *minima)
        ]
        for name, options in minima.items():
            commands += [f"(assert (<= {name} {total(option)}))" for option in options]
            if name in attained:
                commands.append(
                    f"(assert (or {' '.join(f'(>= {name} {total(o)})' for o in options)}))"
                )
        for low, high, gap in sides:
            if high is not None:
                commands.append(f"(assert (<= (+ {gap} {total(low)}) {total(high)}))")
        return commands

    def _reached(self, sums: Iterable[Sum]) -> dict[str, list[Sum]]:
        found: dict[str, list[Sum]] = {}
        pending = list(sums)
        while pending:
            for name in pending.pop():
                if name in self._minima and name not in found:
                    found[name] = self._minima[name]
                    pending += found[name]
        return found

    def _sum(self, terms: list[_Term], depth: int) -> Sum | None:
        """The least that a world pays for the terms that it satisfies; `None` is ∞."""
        paid = [price for price, formula in terms if formula is TRUE]
        if _FORBIDDEN in paid:
            return None
        by_formula: dict[Formula, list[_Term]] = {}
        for term in self._pruned([term for term in terms if term.formula.variables]):
            by_formula.setdefault(term.formula, []).append(term)
        for formulas in components(by_formula):
            group = [term for formula in formulas for term in by_formula[formula]]
            key = frozenset(group)
            if key not in self._groups:
                self._groups[key] = self._minimum(group, depth + 1)
            if (least := self._groups[key]) is None:
                return None
            paid += least
        return paid

    def _minimum(self, group: list[_Term], depth: int) -> Sum | None:
        if depth > _DEEPEST:
            raise GaveUp
        users = _users(group)

        # Forced values first, then the next class up a hierarchy, which leaves its traits apart.
        def urgency(variable: Variable) -> tuple[int, ...]:
            alone = [t.price for t in users[variable] if len(t.formula.variables) == 1]
            forbidden = any(term.price == _FORBIDDEN for term in users[variable])
            is_class = variable in self._in_antecedents
            return _FORBIDDEN in alone, forbidden, is_class, bool(alone), len(users[variable])

        variable = max(users, key=urgency)
        options: dict[tuple[str, ...], Sum] = {}
        for value in range(len(variable.values)):
            fixing = self._fixing(variable, value)
            terms = [self._fixed(t, fixing) if t in users[variable] else t for t in group]
            if (option := self._sum(terms, depth)) is not None:
                options[tuple(sorted(option))] = option
        if len(options) < 2 or () in options:
            return min(options.values(), key=len, default=None)
        name = f"m{len(self._minima)}"
        self._minima[name] = list(options.values())
        return [name]

    def _pruned(self, terms: list[_Term], kept: Container[Variable] = ()) -> list[_Term]:
        """Without the terms of each variable that has a value which voids them all."""
        self._spend(len(terms) + 1)
        left, users = dict.fromkeys(terms), _users(terms)
        pending = list(users)
        while pending:
            variable = pending.pop()
            mine = list(users[variable])
            fixings = (self._fixing(variable, value) for value in range(len(variable.values)))
            if mine and variable not in kept and any(self._voids(f, mine) for f in fixings):
                for term in mine:
                    del left[term]
                    for other in term.formula.variables:
                        del users[other][term]
                        pending.append(other)
        return list(left)

    def _voids(self, fixing: Substitution, terms: list[_Term]) -> bool:
        return all(self._fixed(term, fixing).formula is FALSE for term in terms)

    def _fixed(self, term: _Term, fixing: Substitution) -> _Term:
        if term.formula not in fixing.memo:
            known = len(fixing.memo)
            fixing(term.formula)
            self._spend(len(fixing.memo) - known)
        return _Term(term.price, fixing.memo[term.formula])

    def _spend(self, effort: int) -> None:
        check_deadline()
        self._effort -= effort
        if self._effort < 0:
            raise GaveUp


def _users(terms: Iterable[_Term]) -> Mapping[Variable, dict[_Term, None]]:
    users: dict[Variable, dict[_Term, None]] = {}
    for term in terms:
        for variable in term.formula.variables:
            users.setdefault(variable, {})[term] = None
    return users
