"""Searching for counter-examples on real rankings, for operators that no proof can follow.

The smallest rankings come first. Since a fault may show only once a rank reaches the strength or
some constant of the operator's, the rankings of two worlds and the random ones use high ranks too.
"""

import random
from collections.abc import Callable, Iterator, Sequence
from itertools import product

from ocflogic.logic.signature import Signature
from ocflogic.postulates.postulate import Postulate, WorldPart, applies
from ocflogic.postulates.reports import CounterExample, Verdict
from ocflogic.postulates.trial import Reviser, Space, Trial
from ocflogic.ranking.operators.refusal import Refused
from ocflogic.support.deadline import check_deadline
from ocflogic.text import abbreviated, counted

_ALWAYS_TRIED = (*range(17), 100, 1000)
_MOST_INPUTS, _SAMPLED_INPUTS = 256, 24


class Search:
    """Every small ranking up to `max_rank`, and so many `samples` of larger ones."""

    def __init__(
        self, change: Reviser, strengths: Sequence[int], max_rank: int, samples: int, seed: int
    ) -> None:
        self._change, self._strengths = change, strengths
        self._max_rank, self._samples, self._seed = max_rank, samples, seed
        near = (times * s + off for s in strengths for times in (1, 2) for off in (-1, 0, 1))
        self._high = sorted({*_ALWAYS_TRIED, *(rank for rank in near if rank > 0)})

    def __str__(self) -> str:
        strengths = ", ".join(map(abbreviated, self._strengths))
        return (
            f"rankings of 2 worlds with ranks up to {abbreviated(self._high[-1])}, "
            f"every ranking of 4 worlds with ranks up to {self._max_rank}, "
            f"and {counted(self._samples, 'random ranking')} each of 4 and 8 worlds"
        ) + f", at the strengths {strengths}" * (len(self._strengths) > 1)

    def verdicts(self, postulates: Sequence[Postulate]) -> dict[str, Verdict[CounterExample]]:
        """The verdict on each postulate, by name."""
        verdicts = {postulate.name: Verdict[CounterExample]() for postulate in postulates}
        for space, rankings in self._rankings():
            placements = {p: self._placements(p, len(space.worlds)) for p in postulates}
            for ranks, strength in product(rankings, self._strengths):
                trial = Trial(self._change, space, ranks, strength)
                for postulate in postulates:
                    if (verdict := verdicts[postulate.name]).counter_example is not None:
                        continue
                    cases, refused, found = verdict.cases, verdict.refused, None
                    for parts in placements[postulate]():
                        check_deadline()
                        outcome = trial.outcome(postulate, parts)
                        refused += isinstance(outcome, Refused)
                        cases += not isinstance(outcome, Refused)
                        if isinstance(outcome, CounterExample):
                            found = self._lowered(outcome, postulate, parts, space, ranks)
                            break
                    verdicts[postulate.name] = Verdict(cases, refused, found)
        return verdicts

    def _rankings(self) -> Iterator[tuple[Space, list[Sequence[int]]]]:
        two, four, eight = (Space(Signature(list("abc"[:size]))) for size in (1, 2, 3))
        yield two, [(0, 0), *(ranks for r in self._high[1:] for ranks in ((0, r), (r, 0)))]
        small = sorted(product(range(self._max_rank + 1), repeat=4), key=sum)
        yield four, [ranks for ranks in small if 0 in ranks]
        chance = random.Random(self._seed)

        def drawn(space: Space, among: Sequence[int]) -> Sequence[int]:
            ranks = [0, *chance.choices(among, k=len(space.worlds) - 1)]
            return chance.sample(ranks, len(ranks))

        # Few distinct ranks make ties likely, which most faults need.
        yield four, [drawn(four, [0, *chance.sample(self._high, 2)]) for _ in range(self._samples)]
        low_and_high = range(self._max_rank + 1), self._high
        yield eight, [drawn(eight, low_and_high[n % 2]) for n in range(self._samples)]

    def _placements(
        self, postulate: Postulate, worlds: int
    ) -> Callable[[], Sequence[tuple[WorldPart, ...]]]:
        """Ways to put the worlds into parts, and so inputs: all, or a new sample at each call."""
        parts, chance = postulate.parts, random.Random(self._seed)
        if worlds <= 4 and len(parts) ** worlds <= _MOST_INPUTS:
            every = [way for way in product(parts, repeat=worlds) if applies(postulate, way)]
            return lambda: every

        def sample() -> list[tuple[WorldPart, ...]]:
            ways = (tuple(chance.choices(parts, k=worlds)) for _ in range(_SAMPLED_INPUTS))
            return [way for way in ways if applies(postulate, way)]

        return sample

    def _lowered(
        self,
        example: CounterExample,
        postulate: Postulate,
        parts: tuple[WorldPart, ...],
        space: Space,
        ranks: Sequence[int],
    ) -> CounterExample:
        """Lower one rank after another, while the postulate still fails."""
        while True:
            for lower in _one_lowered(ranks):
                check_deadline()
                trial = Trial(self._change, space, lower, example.strength)
                if isinstance(outcome := trial.outcome(postulate, parts), CounterExample):
                    example, ranks = outcome, lower
                    break
            else:
                return example


def _one_lowered(ranks: Sequence[int]) -> Iterator[list[int]]:
    """The rankings in which one rank is less: by all of it, by half, by a quarter, down to by 1."""
    for world, rank in enumerate(ranks):
        for halvings in range(rank.bit_length()):
            yield [*ranks[:world], rank - (rank >> halvings), *ranks[world + 1 :]]
