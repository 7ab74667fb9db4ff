"""A set of known worlds whose ranks are an offset plus a sum of weighted formulas.

Terms and constraints fall into groups that share no variable. Each group remembers its own least
and greatest sum, so a query searches only the groups that it touches.

Copies share what they have not changed. A region changes in place only for the engine that owns
it, and a group only for the region that does; anyone else changes a copy.
"""

from collections.abc import Collection, Iterable, Iterator
from typing import Any, Protocol

from ocflogic.logic.cost_table import CostTable, CostTerm, height
from ocflogic.logic.formula import (
    FALSE,
    NOT,
    TRUE,
    Formula,
    conjunction,
    conjuncts,
    negation,
)
from ocflogic.logic.variable import Variable
from ocflogic.solvers.problem import Problem, memory_after


class Optimiser(Protocol):
    """The part in which the symbolic engines differ."""

    def extreme(self, problem: Problem, greatest: bool, /) -> int | None:
        """The least or greatest sum, or `None` if the hard formulas have no model."""

    def optimal(self, problem: Problem, /) -> Formula:
        """A formula for the models of least sum."""


class _Group:
    __slots__ = (
        "constraints",
        "extremes",
        "memory",
        "optimal",
        "owner",
        "size",
        "terms",
        "variables",
    )

    def __init__(self, owner: object) -> None:
        self.owner = owner
        self.variables: list[Variable] = []
        self.terms: dict[CostTerm, int] = {}
        self.constraints: dict[Formula, None] = {}
        self.size = 0
        self.extremes: dict[bool, int] = {}
        self.optimal: Formula | None = None
        self.memory: dict[object, Any] = {}  # the optimiser's

    def absorb(self, other: "_Group") -> None:
        self.variables += other.variables
        self.terms.update(other.terms)
        self.constraints.update(other.constraints)
        self.size += other.size


class Region:
    """Worlds that became known together. It must never be empty."""

    __slots__ = (
        "_fixed",
        "_groups",
        "_keys",
        "_sums",
        "_token",
        "has_tables",
        "has_terms",
        "offset",
        "owner",
    )

    def __init__(self, owner: object, offset: int) -> None:
        self.owner = owner
        self.offset = offset
        self.has_terms = self.has_tables = False
        self._token = object()  # marks the groups that no other region has
        # Constraints on one variable link nothing, so they need no group.
        self._fixed: dict[Variable, Formula] = {}
        # A group's key is one of its variables.
        self._keys: dict[Variable, Variable] = {}
        self._groups: dict[Variable, _Group] = {}
        # For least and for greatest: the sum over the groups but those that are still to be added.
        self._sums: list[tuple[int, dict[Variable, None]]] = [(0, {}), (0, {})]

    def owned_by(self, owner: object) -> "Region":
        """This region if `owner` may change it, otherwise a copy that it may."""
        return self if owner is self.owner else self.copy(owner)

    def copy(self, owner: object) -> "Region":
        """A copy for another owner. It shares the groups until it changes them."""
        twin = Region(owner, self.offset)
        self._token = object()
        twin._fixed, twin._keys = self._fixed.copy(), self._keys.copy()
        twin._groups = self._groups.copy()
        twin.has_terms, twin.has_tables = self.has_terms, self.has_tables
        twin._sums = [(total, missing.copy()) for total, missing in self._sums]
        return twin

    def constrain(self, worlds: Formula) -> None:
        """Keep only these worlds, of which the region must have some."""
        for part in conjuncts(worlds):
            if len(part.variables) == 1:
                (variable,) = part.variables
                if variable in self._keys:
                    self._open_group([variable])
                self._fixed[variable] = conjunction((self._fixed.get(variable, TRUE), part))
            elif part.variables:
                group = self._open_group(part.variables)
                group.size += part.size * (part not in group.constraints)
                group.constraints[part] = None

    def add(self, formula: Formula, weight: int) -> None:
        """Add a weight of either sign to the ranks of a formula's worlds."""
        if formula is TRUE:
            self.offset += weight
        if formula is TRUE or formula is FALSE or not weight:
            return
        keys = {self._keys.get(variable) for variable in formula.variables}
        key = keys.pop() if len(keys) == 1 else None
        memory = {} if key is None else self._groups[key].memory
        group, offset, amount = self._open_group(formula.variables), self.offset, weight
        terms, self.has_terms = group.terms, True
        count = len(terms)
        # One term serves a formula and its negation, as w·[¬φ] = w − w·[φ].
        opposite = negation(formula)
        against = terms.pop(opposite, 0)
        weight += terms.pop(formula, 0)
        self.offset += min(weight, against)
        if weight != against:
            terms[formula if weight > against else opposite] = abs(weight - against)
        group.size += (len(terms) - count) * (formula.size - (formula.kind is NOT))
        if memory.get("solutions"):
            moved = offset - self.offset
            group.memory = memory_after(memory, formula, moved + amount, moved)

    def add_table(self, table: CostTable, weight: int) -> None:
        """Add a table's costs, times a weight of either sign."""
        if weight < 0:
            self.offset += weight * table.height
            table, weight = ~table, -weight
        group = self._open_group(table.variables)
        group.size += table.size * (table not in group.terms)
        group.terms[table] = group.terms.get(table, 0) + weight
        self.has_terms = self.has_tables = True

    def scaled(self, owner: object, factor: int) -> "Region":
        """The same worlds with their ranks multiplied."""
        scaled = self.copy(owner)
        scaled.offset *= factor
        for key, old in self._groups.items():
            group = scaled._groups[key] = _Group(scaled._token)
            group.absorb(old)
            if factor > 0:
                group.terms = {term: weight * factor for term, weight in old.terms.items()}
                group.extremes = {side: value * factor for side, value in old.extremes.items()}
                group.optimal = old.optimal
            else:
                group.terms = {~term: -weight * factor for term, weight in old.terms.items()}
                scaled.offset += factor * sum(w * height(term) for term, w in old.terms.items())
        scaled._sums = [(0, dict.fromkeys(self._groups)) for _ in self._sums]
        return scaled

    def formula(self) -> Formula:
        """The worlds of the region."""
        constraints = (part for group in self._groups.values() for part in group.constraints)
        return conjunction([*self._fixed.values(), *constraints])

    def meets(self, worlds: Formula, optimiser: Optimiser) -> bool:
        """Whether the region has any of these worlds."""
        problem = self._problem(self._touched(worlds), worlds)
        return optimiser.extreme(problem._replace(terms={}, memory=None), False) is not None

    def extreme(self, worlds: Formula, greatest: bool, optimiser: Optimiser) -> int | None:
        """The least or greatest rank among these worlds."""
        touched = self._touched(worlds)
        inside = 0
        for problem in self._problems_of(touched, worlds) if worlds is not TRUE else ():
            if (found := optimiser.extreme(problem, greatest)) is None:
                return None
            inside += found
        total, missing = self._sums[greatest]
        for key in missing:
            if key not in touched:
                total += self._group_extreme(key, greatest, optimiser)
        # One assignment, so that an interruption leaves the sum and what it lacks in step.
        self._sums[greatest] = total, {key: None for key in touched if key in missing}
        counted = sum([self._groups[k].extremes[greatest] for k in touched if k not in missing])
        return self.offset + total - counted + inside

    def minimal(self, worlds: Formula, optimiser: Optimiser) -> Formula:
        """The least-ranked of these worlds."""
        touched = self._touched(worlds)
        parts = [*map(optimiser.optimal, self._problems_of(touched, worlds)), *self._fixed.values()]
        for key, group in self._groups.items():
            if key not in touched:
                if group.optimal is None:
                    group.optimal = optimiser.optimal(self._problem([key], TRUE))
                parts.append(group.optimal)
        return conjunction(parts)

    def problems(self, worlds: Formula) -> Iterator[Problem]:
        """Problems that share no variable, and together are the region within these worlds."""
        touched = self._touched(worlds)
        yield from self._problems_of(touched, worlds) if worlds is not TRUE else ()
        yield from (self._problem([key], TRUE) for key in self._groups if key not in touched)
        if loose := self._fixed.keys() - self._keys.keys() - set(worlds.variables):
            yield Problem([f for v, f in self._fixed.items() if v in loose], {}, len(loose))

    def whole_problem(self, worlds: Formula) -> Problem:
        """The region within these worlds, as one problem."""
        problem = self._problem(self._groups, worlds)
        return problem._replace(hard=[*problem.hard, *self._fixed.values()], memory=None)

    def _problems_of(self, touched: Collection[Variable], worlds: Formula) -> list[Problem]:
        """Evidence on several groups of tables goes to each, which keeps what it has prepared."""
        if self.has_tables and len(touched) > 1:
            by_key: dict[Variable, list[Formula]] = {}
            for part in conjuncts(worlds):
                keys = {self._keys.get(variable, variable) for variable in part.variables}
                if len(keys) != 1:
                    break
                by_key.setdefault(keys.pop(), []).append(part)
            else:
                return [
                    self._problem([key] * (key in touched), conjunction(parts))
                    for key, parts in by_key.items()
                ]
        return [self._problem(touched, worlds)]

    def _touched(self, worlds: Formula) -> dict[Variable, None]:
        return dict.fromkeys(filter(None, map(self._keys.get, worlds.variables)))

    def _problem(self, keys: Collection[Variable], worlds: Formula) -> Problem:
        if len(keys) == 1:
            group = self._groups[next(iter(keys))]
        else:
            group = _Group(None)
            for key in keys:
                group.absorb(self._groups[key])
        hard, fixed = [*group.constraints], self._fixed
        if fixed:
            hard += [fixed[v] for v in group.variables if v in fixed]
            loose = [fixed[v] for v in worlds.variables if v in fixed and v not in self._keys]
            worlds = conjunction([worlds, *loose]) if loose else worlds
        return Problem(hard, group.terms, group.size + worlds.size, worlds, group.memory)

    def _group_extreme(self, key: Variable, greatest: bool, optimiser: Optimiser) -> int:
        group = self._groups[key]
        if greatest not in group.extremes:
            found = optimiser.extreme(self._problem([key], TRUE), greatest) if group.terms else 0
            assert found is not None, "a region is never empty"
            group.extremes[greatest] = found
        return group.extremes[greatest]

    def _open_group(self, variables: Iterable[Variable]) -> _Group:
        """Merge the groups of `variables` into one that may change, and forget its extremes."""
        keys = {self._keys.get(variable, variable): None for variable in variables}
        parts = {key: self._take_group(key) for key in keys}
        key = max(parts, key=lambda key: len(parts[key].variables))
        group = parts.pop(key)
        if group.owner is not self._token:
            shared, group = group, _Group(self._token)
            group.absorb(shared)
        group.extremes, group.optimal, group.memory = {}, None, {}
        for part in parts.values():
            group.absorb(part)
            self._keys.update(dict.fromkeys(part.variables, key))
        self._keys[key], self._groups[key] = key, group
        for _, missing in self._sums:
            missing[key] = None
        return group

    def _take_group(self, key: Variable) -> _Group:
        group = self._groups.pop(key, None)
        if group is None:
            group = _Group(self._token)
            group.variables.append(key)
            return group
        for greatest, (total, missing) in zip((False, True), self._sums, strict=True):
            if key in missing:
                del missing[key]
            else:
                self._sums[greatest] = total - group.extremes[greatest], missing
        return group
