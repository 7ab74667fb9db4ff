"""What the engines `sat` and `bdd` share: a ranking as disjoint regions of weighted formulas."""

import copy
import threading
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from itertools import product
from typing import Self

from ocflogic.engines.cubes import Cubes
from ocflogic.engines.region import Optimiser, Region
from ocflogic.logic.diagrams import count_models
from ocflogic.logic.formula import (
    FALSE,
    NOT,
    TRUE,
    Formula,
    assignment,
    conjunction,
    conjuncts,
    disjunction,
)
from ocflogic.logic.signature import Signature
from ocflogic.logic.variable import Variable

_SPARE_CUBES = 4096


class SymbolicEngine(ABC):
    """Each inclusion makes a region, which later shifts add terms to.

    Copies share an optimiser and its caches, so they take turns under one lock.
    """

    everything = TRUE

    def __init__(self, signature: Signature) -> None:
        self._signature = signature
        self._lock = threading.RLock()
        self._cubes = Cubes()
        self._optimiser = self._new_optimiser(self._cubes)
        self._owner = object()
        self._possible = Region(self._owner, 0)
        self._regions: list[Region] = []
        self._masks: list[int] = []  # of the literals that hold throughout each region
        self._offset = 0
        self._overall: dict[bool, int | None] = {False: None, True: None}
        self._shifts = 0

    @abstractmethod
    def _new_optimiser(self, cubes: Cubes) -> Optimiser: ...

    @abstractmethod
    def _models(self, formula: Formula, variables: Sequence[Variable]) -> Iterator[Sequence[int]]:
        """Each assignment to `variables`, all of them in the formula, that a model extends."""

    def copy(self) -> Self:
        with self._lock:
            twin = copy.copy(self)
            twin._regions, twin._masks = self._regions.copy(), self._masks.copy()
            twin._overall = self._overall.copy()
            self._owner, twin._owner = object(), object()
        return twin

    def least(self, worlds: Formula) -> int | None:
        return self._extreme(worlds, False)

    def greatest(self, worlds: Formula) -> int | None:
        return self._extreme(worlds, True)

    def include(self, worlds: Formula, rank: int) -> bool:
        with self._lock:
            if not self._possible.meets(worlds, self._optimiser):
                return False
            region = self._possible.owned_by(object()).owned_by(self._owner)
            region.offset = rank = rank - self._offset
            region.constrain(worlds)
            self._regions.append(region)
            self._masks.append(self._literals(region.formula()))
            for greatest, old in self._overall.items():
                self._overall[greatest] = rank if old is None else (min, max)[greatest](old, rank)
        return True

    def shift(self, worlds: Formula, amount: int) -> None:
        if worlds.kind is NOT:
            self._offset += amount
            worlds, amount = worlds.args[0], -amount
        if worlds is TRUE:
            self._offset += amount
        elif amount:
            with self._lock:
                self._shifts += 1
                for index, part in self._parts(worlds):
                    self._own(index).add(part, amount)

    def restrict(self, worlds: Formula) -> bool:
        with self._lock:
            if not self._possible.meets(worlds, self._optimiser):
                return False
            parts = self._parts(worlds)
            kept = [i for i, part in parts if self._regions[i].meets(part, self._optimiser)]
            self._possible = self._possible.owned_by(self._owner)
            self._possible.constrain(worlds)
            self._regions = [self._own(index) for index in kept]
            for region in self._regions:
                region.constrain(worlds)
            literals = self._literals(worlds)
            self._masks = [self._masks[index] | literals for index in kept]
            self._overall = {}
        return True

    def scale(self, factor: int) -> None:
        self._regions = [region.scaled(self._owner, factor) for region in self._regions]
        self._offset *= factor
        self._overall = {}

    def minimal(self, worlds: Formula) -> Formula:
        with self._lock:
            parts = [(self._regions[index], part) for index, part in self._parts(worlds)]
            if len(parts) > 1:
                ranks = [region.extreme(part, False, self._optimiser) for region, part in parts]
                least = min((rank for rank in ranks if rank is not None), default=0)
                parts = [part for part, rank in zip(parts, ranks, strict=True) if rank == least]
            return disjunction([region.minimal(part, self._optimiser) for region, part in parts])

    def count(self, worlds: Formula) -> int:
        with self._lock:
            formulas = [self._regions[i].formula() & part for i, part in self._parts(worlds)]
        return sum(count_models(formula, self._signature.variables) for formula in formulas)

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
        with self._lock:
            if worlds is TRUE and greatest in self._overall:
                best = self._overall[greatest]
            else:
                best, unbeatable = None, self._overall.get(greatest)
                for index, part in self._parts(worlds):
                    rank = self._regions[index].extreme(part, greatest, self._optimiser)
                    if rank is not None and (best is None or (rank > best) == greatest):
                        best = rank
                        if best == unbeatable:
                            break
                if worlds is TRUE:
                    self._overall[greatest] = best
        return None if best is None else best + self._offset

    def _parts(self, worlds: Formula) -> Iterator[tuple[int, Formula]]:
        """Each region that may have some of these worlds, and what sets them apart within it."""
        cubes, masks = self._cubes, self._masks
        if len(cubes) > _SPARE_CUBES + 4 * self._shifts:
            cubes.clear()
        if worlds is FALSE:
            return
        if not any(masks):
            yield from ((index, worlds) for index in range(len(masks)))
        elif (cube := cubes[worlds]) is not None:
            for index in cubes.compatible(cube, masks):
                yield index, worlds if cube & ~masks[index] else TRUE
        elif (cube := cubes[~worlds]) is not None:
            for index, mask in enumerate(masks):
                if cube & ~mask:
                    yield index, worlds if cubes.possible(cube | mask) else TRUE
        else:
            yield from ((i, worlds) for i in cubes.compatible(self._literals(worlds), masks))

    def _literals(self, worlds: Formula) -> int:
        mask = 0
        for part in conjuncts(worlds):
            mask |= self._cubes.excluded_by(part) or 0
        return mask

    def _own(self, index: int) -> Region:
        """A region that is about to change."""
        self._overall = {}
        region = self._regions[index] = self._regions[index].owned_by(self._owner)
        return region
