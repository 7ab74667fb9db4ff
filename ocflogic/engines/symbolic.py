"""What the engines `sat` and `bdd` share: a ranking as disjoint regions of weighted formulas."""

import copy
import threading
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from itertools import product
from typing import Self

from ocflogic.engines.protocol import Marginal
from ocflogic.engines.region import Optimiser, Region
from ocflogic.logic.cost_table import CostTerm, as_formulas
from ocflogic.logic.formula import (
    FALSE,
    NOT,
    TRUE,
    Formula,
    assignment,
    atom,
    conjunction,
    disjunction,
)
from ocflogic.logic.variable import Variable
from ocflogic.solvers.counting.choice import count_worlds
from ocflogic.solvers.sat.cubes import Cubes
from ocflogic.support.deadline import holding

_SPARE_CUBES = 4096
_FEW_REGIONS = 8


class SymbolicEngine(ABC):
    """Each inclusion makes a region, which later shifts add terms to.

    Copies share an optimiser and its caches, so they take turns under one lock.
    """

    name: str
    everything = TRUE

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._cubes = Cubes()
        self._optimiser = self._new_optimiser(self._cubes)
        self._owner = object()
        self._possible = Region(self._owner, 0)
        self._regions: list[Region] = []
        self._masks: list[int] = []  # of the literals that hold throughout each region
        self._included: tuple[Formula, ...] = ()
        self._offset = 0
        # For least and greatest: the region that had it, and those that have changed since.
        self._leaders: dict[bool, tuple[int, set[int]]] = {}
        self._shifts = 0
        # The ranking at the latest normalisation, while its least rank is still to be taken off.
        self._unnormalised: SymbolicEngine | None = None

    @abstractmethod
    def _new_optimiser(self, cubes: Cubes) -> Optimiser: ...

    @abstractmethod
    def _models(self, formula: Formula, variables: Sequence[Variable]) -> Iterator[Sequence[int]]:
        """Each assignment to `variables`, all of them in the formula, that a model extends."""

    def copy(self) -> Self:
        with holding(self._lock):
            twin = copy.copy(self)
            twin._regions, twin._masks = self._regions.copy(), self._masks.copy()
            twin._leaders = {g: (i, changed.copy()) for g, (i, changed) in self._leaders.items()}
            self._owner, twin._owner = object(), object()
        return twin

    def least(self, worlds: Formula) -> int | None:
        return self._extreme(worlds, False)

    def greatest(self, worlds: Formula) -> int | None:
        return self._extreme(worlds, True)

    def include(self, worlds: Formula, rank: int) -> bool:
        with holding(self._lock):
            if not self.allows(worlds):
                return False
            self._add_region(worlds, rank)
            self._included += (worlds,)
        return True

    def shift(self, term: CostTerm, amount: int) -> None:
        for worlds, weight in as_formulas([(term, amount)]):
            self._shift_worlds(worlds, weight)

    def _shift_worlds(self, worlds: Formula, amount: int) -> None:
        if worlds.kind is NOT:
            self._offset += amount
            worlds, amount = worlds.args[0], -amount
        if worlds is TRUE:
            self._offset += amount
        elif amount:
            with holding(self._lock):
                self._shifts += 1
                for index, part in self._parts(worlds):
                    self._own(index).add(part, amount)

    def shift_level(self, worlds: Formula, amount: int) -> None:
        # As a term, each level would compete with all the others in every later search.
        with holding(self._lock):
            rank = self.least(worlds)
            if rank is None:
                return
            emptied = set()
            for index, part in list(self._parts(worlds)):
                if self._regions[index].meets(part, self._optimiser):
                    if self._regions[index].meets(~part, self._optimiser):
                        self._own(index).constrain(~part)
                    else:
                        emptied.add(index)
            self._keep([index for index in range(len(self._regions)) if index not in emptied])
            self._add_region(worlds, rank + amount)

    def restrict(self, worlds: Formula) -> bool:
        with holding(self._lock):
            if not self.allows(worlds):
                return False
            parts = self._parts(worlds)
            kept = [i for i, part in parts if self._regions[i].meets(part, self._optimiser)]
            self._possible = self._possible.owned_by(self._owner)
            self._possible.constrain(worlds)
            self._keep(kept)
            literals = self._cubes.of_literals(worlds)
            for index in range(len(kept)):
                self._own(index).constrain(worlds)
                self._masks[index] |= literals
        return True

    def scale(self, factor: int) -> None:
        with holding(self._lock):
            self._settle()
            self._regions = [region.scaled(self._owner, factor) for region in self._regions]
        self._offset *= factor
        self._leaders = {}

    def normalise(self) -> int | None:
        # A run of changes that each end in this needs one search in all, for the last of them.
        with holding(self._lock):
            was_settled, self._unnormalised = self._unnormalised is None, None
            if any(region.has_terms for region in self._regions) or not was_settled:
                self._unnormalised = self.copy()
                return None
            least = self.least(TRUE) or 0
            self._offset -= least
            return least

    def allows(self, worlds: Formula) -> bool:
        with holding(self._lock):
            return self._possible.meets(worlds, self._optimiser)

    def knows(self, worlds: Formula) -> bool:
        with holding(self._lock):
            parts = self._parts(worlds)
            return any(self._regions[index].meets(part, self._optimiser) for index, part in parts)

    def marginals(self, worlds: Formula, variables: Sequence[Variable]) -> list[Marginal]:
        return [
            [self.least(worlds & atom(variable, [index])) for index in range(len(variable.values))]
            for variable in variables
        ]

    def minimal(self, worlds: Formula) -> Formula:
        with holding(self._lock):
            parts = [(self._regions[index], part) for index, part in self._parts(worlds)]
            if len(parts) > 1:
                least = (self.least(worlds) or 0) - self._offset
                parts = [
                    (region, part)
                    for region, part in parts
                    if region.offset <= least
                    and region.extreme(part, False, self._optimiser) == least
                ]
            return disjunction([region.minimal(part, self._optimiser) for region, part in parts])

    def count(self, worlds: Formula, variables: Sequence[Variable]) -> int:
        # Not by regions, which moving a level cuts into intricate shapes.
        wanted = self._possible.formula() & worlds
        return sum(count_worlds(included & wanted, variables) for included in self._included)

    def ascending(
        self, worlds: Formula, variables: Sequence[Variable]
    ) -> Iterator[tuple[Sequence[int], int]]:
        position = {variable: index for index, variable in enumerate(variables)}
        while (rank := self.least(worlds)) is not None:
            level = self.minimal(worlds)
            bound = [variable for variable in level.variables if variable in position]
            projects = len(bound) < len(level.variables)
            listed = []
            for model in self._models(level, bound):
                choices: list[Sequence[int]] = [range(len(v.values)) for v in variables]
                for variable, index in zip(bound, model, strict=True):
                    choices[position[variable]] = (index,)
                yield from ((values, rank) for values in product(*choices))
                if projects:
                    listed.append(~assignment(zip(bound, model, strict=True)))
            worlds = conjunction([worlds, *(listed if projects else [~level])])

    def _extreme(self, worlds: Formula, greatest: bool) -> int | None:
        with holding(self._lock):
            self._settle()
            unbeatable = self._overall(greatest) if len(self._regions) > _FEW_REGIONS else None
            best = unbeatable if worlds is TRUE else None
            parts = self._parts(worlds) if best is None else ()
            for index, part in parts:
                if not greatest and best is not None and self._regions[index].offset >= best:
                    continue  # no rank of a region is below its offset
                rank = self._regions[index].extreme(part, greatest, self._optimiser)
                if rank is not None and (best is None or (rank > best) == greatest):
                    best = rank
                    if best == unbeatable:
                        break
        return None if best is None else best + self._offset

    def _settle(self) -> None:
        if self._unnormalised is not None:
            least = self._unnormalised.least(TRUE) or 0
            self._offset, self._unnormalised = self._offset - least, None

    def _overall(self, greatest: bool) -> int:
        """The extreme of all regions, for which most of them need no second look."""
        leader, changed = self._leaders.get(greatest, (-1, {-1}))
        rivals = range(len(self._regions)) if leader in changed else [leader, *changed]
        ranks = (
            (self._regions[i].extreme(TRUE, greatest, self._optimiser) or 0, i) for i in rivals
        )
        rank, leader = max(ranks) if greatest else min(ranks)
        self._leaders[greatest] = leader, set()
        return rank

    def _parts(self, worlds: Formula) -> Iterator[tuple[int, Formula]]:
        """Each region that may have some of these worlds, and what sets them apart within it."""
        cubes, masks = self._cubes, self._masks
        if len(cubes) > _SPARE_CUBES + 4 * self._shifts:
            cubes.clear()
        if worlds is FALSE:
            return
        newest_first = range(len(masks) - 1, -1, -1)
        if not any(masks):
            yield from ((index, worlds) for index in newest_first)
        elif (cube := cubes[worlds]) is not None:
            for index in reversed(cubes.compatible(cube, masks)):
                yield index, worlds if cube & ~masks[index] else TRUE
        elif (cube := cubes[~worlds]) is not None:
            for index in newest_first:
                if cube & ~masks[index]:
                    yield index, worlds if cubes.possible(cube | masks[index]) else TRUE
        else:
            yield from (
                (i, worlds) for i in reversed(cubes.compatible(cubes.of_literals(worlds), masks))
            )

    def _add_region(self, worlds: Formula, rank: int) -> None:
        self._settle()
        region = self._possible.copy(self._owner)
        region.offset = rank - self._offset
        region.constrain(worlds)
        self._regions.append(region)
        self._masks.append(self._cubes.of_literals(region.formula()))
        self._own(len(self._regions) - 1)

    def _keep(self, indices: list[int]) -> None:
        self._regions = [self._regions[index] for index in indices]
        self._masks = [self._masks[index] for index in indices]
        self._leaders = {}

    def _own(self, index: int) -> Region:
        """A region that is about to change."""
        for _, changed in self._leaders.values():
            changed.add(index)
        region = self._regions[index] = self._regions[index].owned_by(self._owner)
        return region
