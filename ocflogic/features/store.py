"""Stored worlds, matched by similarity, behind the four primitives of every ranking."""

import copy
from collections.abc import Collection, Iterator, Sequence
from itertools import chain, filterfalse
from typing import NamedTuple, Self, TypeAlias

from ocflogic.features.index import Observation, ObservationIndex
from ocflogic.support.errors import TooLarge

STORED_WORLDS = 2_000_000
_CACHED_WORLDS = 200_000

Row: TypeAlias = tuple[Observation, int, int]  # a world's observation, value and rank


class Selection(NamedTuple):
    """The worlds that are similar to `observation` and have one of `values`, or all the others.

    A value numbers one assignment to the ordinary variables. `None` sets no condition.
    """

    observation: Observation | None
    values: Collection[int] | None = None
    negated: bool = False

    def __invert__(self) -> Self:
        return self._replace(negated=not self.negated)


class FeatureStore:
    """A ranking that changes in place. A world is an observation with one of `size` values."""

    everything = Selection(None)

    def __init__(self, size: int, index: ObservationIndex) -> None:
        self.size = size
        self.index = index
        self._worlds_of: list[tuple[int, ...]] = []
        self._observation_numbers: list[int] = []
        self._values: list[int] = []
        # A rank is its entry plus the offset, so moving nearly all worlds costs little.
        self._entries: list[int] = []
        self._offset = 0
        self._similar: dict[Observation, list[int]] = {}

    def __len__(self) -> int:
        return len(self._entries)

    def copy(self) -> Self:
        """A store with the same ranks, which changes on its own."""
        twin = copy.copy(self)
        twin.index = self.index.copy()
        twin._worlds_of = self._worlds_of.copy()
        twin._observation_numbers = self._observation_numbers.copy()
        twin._values = self._values.copy()
        twin._entries = self._entries.copy()
        twin._similar = {}
        return twin

    def least(self, worlds: Selection, /) -> int | None:
        """The least rank among `worlds`."""
        entries = self._entries_of(worlds)
        return min(entries) + self._offset if entries else None

    def greatest(self, worlds: Selection, /) -> int | None:
        """The greatest rank among `worlds`."""
        entries = self._entries_of(worlds)
        return max(entries) + self._offset if entries else None

    def include(self, worlds: Selection, rank: int, /) -> bool:
        """Store the observation itself with each value. If it has one already, the least wins.

        For a complement, that is the observation with each of the other values. If there is no
        other value, the empty observation stands for all that are not similar.
        """
        if worlds.negated:
            worlds = self._standing_for_complement(~worlds)
        values = range(self.size) if worlds.values is None else sorted(worlds.values)
        if not values:
            return False
        if len(self) + len(values) > STORED_WORLDS:
            raise TooLarge(f"a feature ranking stores at most {STORED_WORLDS:,} worlds")
        number = self.index.add(worlds.observation or ())
        if number == len(self._worlds_of):
            self._worlds_of.append(())
        stored = {self._values[world]: world for world in self._worlds_of[number]}
        entry = rank - self._offset
        for value in values:
            world = stored.setdefault(value, len(self._entries))
            if world == len(self._entries):
                self._observation_numbers.append(number)
                self._values.append(value)
                self._entries.append(entry)
            self._entries[world] = min(entry, self._entries[world])
        self._worlds_of[number] = tuple(stored.values())
        self._similar = {}
        return True

    def shift(self, worlds: Selection, amount: int, /) -> None:
        """Add `amount` to the ranks of `worlds`."""
        if worlds is self.everything:
            self._offset += amount
            return
        if worlds.negated:
            self._offset += amount
            worlds, amount = ~worlds, -amount
        entries = self._entries
        for world in self._select(worlds):
            entries[world] += amount

    def lower(self, worlds: Selection, rank: int) -> bool:
        """Bring those of `worlds` that are above `rank` down to it. False if there is no world."""
        chosen = self._select(worlds)
        entries, entry = self._entries, rank - self._offset
        for world in chosen:
            if entries[world] > entry:
                entries[world] = entry
        return bool(chosen)

    def least_by_value(self, observation: Observation) -> dict[int, int]:
        """For each value that a similar world has, the least rank of one."""
        least: dict[int, int] = {}
        entries, values = self._entries, self._values
        for world in self._similar_worlds(observation):
            value, entry = values[world], entries[world]
            if value not in least or entry < least[value]:
                least[value] = entry
        offset = self._offset
        return {value: entry + offset for value, entry in least.items()} if offset else least

    def count(self, worlds: Selection) -> int:
        """How many worlds are selected."""
        return len(self._select(worlds))

    def rows(self) -> Iterator[Row]:
        """All worlds, as stored."""
        return map(self._row, range(len(self)))

    def rows_by_rank(self, worlds: Selection) -> Iterator[Row]:
        """The selected worlds, least rank first."""
        return map(self._row, sorted(self._select(worlds), key=self._entries.__getitem__))

    def _row(self, world: int) -> Row:
        observation = self.index.observations[self._observation_numbers[world]]
        return observation, self._values[world], self._entries[world] + self._offset

    def _standing_for_complement(self, worlds: Selection) -> Selection:
        observation, values, _ = worlds
        others = () if values is None else set(range(self.size)).difference(values)
        if others or not observation:
            return Selection(observation, others)
        is_similar = (
            self.index.similarity(frozenset(), frozenset(observation)) > self.index.threshold
        )
        return Selection((), () if is_similar else None)

    def _entries_of(self, worlds: Selection) -> list[int]:
        entries = self._entries
        return entries if worlds is self.everything else [entries[w] for w in self._select(worlds)]

    def _select(self, worlds: Selection) -> Sequence[int]:
        observation, wanted, negated = worlds
        chosen = range(len(self)) if observation is None else self._similar_worlds(observation)
        if wanted is not None:
            values = self._values
            chosen = [world for world in chosen if values[world] in wanted]
        return list(filterfalse(set(chosen).__contains__, range(len(self)))) if negated else chosen

    def _similar_worlds(self, observation: Observation) -> Sequence[int]:
        # Threads may share this cache: each step on it is one dictionary operation.
        worlds = self._similar.get(observation)
        if worlds is None:
            numbers = self.index.similar(observation)
            worlds = list(chain.from_iterable(map(self._worlds_of.__getitem__, numbers)))
            if len(self._similar) > min(500, _CACHED_WORLDS // (1 + len(self._entries))):
                self._similar = {}
            self._similar[observation] = worlds
        return worlds
