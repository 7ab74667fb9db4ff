"""Proving a postulate for all ranks, by running the operator and the test on symbolic ones.

A few worlds stand for any number. The primitives see a part only through its least and greatest
rank, and move it as a whole. So take any counter-example, and keep of each part a best world, a
worst world, and the worlds that the test names. No primitive answers differently, so the operator
makes the same calls, and the test fails as before. Each call of `minimal` may cut the lowest level
off a part, so for each such call one more world is kept, from the next level. A smaller part is
filled up with twins, which change nothing either. `docs/postulates.md` has an example.
"""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import combinations, combinations_with_replacement, count
from typing import NamedTuple, cast

from ocflogic.engines.protocol import Rank
from ocflogic.postulates.postulate import Postulate, WorldPart, applies, checks, sides
from ocflogic.postulates.proof_engine import ProofEngine, ascending_ranks
from ocflogic.ranking.operators.refusal import Refused
from ocflogic.ranking.operators.table import Operator
from ocflogic.solvers.arithmetic.symbolic_integers import Linear, Path, Paths, Unsupported

_MOST_LEVELS = 3


class Proof(NamedTuple):
    """A postulate holds on so many paths through the operator, over so many symbolic worlds."""

    paths: int
    refused: int
    worlds: int


class Suspect(NamedTuple):
    """The smallest case in which the symbolic run fails the test, or raises an error."""

    parts: Sequence[WorldPart]
    ranks: Sequence[int]
    strength: int


class _Start(NamedTuple):
    """Symbolic worlds: the part and the rank of each."""

    parts: list[WorldPart]
    ranks: list[Linear]


class Prover:
    """Decides postulates for an operator at one strength, or at all from 1 if that is `None`."""

    def __init__(self, operator: Operator, strength: int | None) -> None:
        self._operator, self._paths = operator, Paths()
        symbolic = self._paths.unknown(1) + 1 if strength is None else strength
        self._strength = cast("Linear | int", symbolic)
        self._levels_taken = self._followed = self._refused = 0

    def decide(self, postulate: Postulate) -> Proof | Suspect | None:
        """A proof, or a case to try on real ranks; `None` if the code has too many paths."""
        try:
            for levels in range(_MOST_LEVELS + 1):
                self._levels_taken = self._followed = self._refused = 0
                size = 2 + levels + postulate.arity
                for start in self._starts(postulate, _part_sets(postulate.parts, size)):
                    # The outer two of each part are its best and its worst world.
                    named = [w for w in range(len(start.parts)) if 0 < w % size < size - 1]
                    if any(self._failures(postulate, start, named)):
                        return self._smallest(postulate)
                    if self._levels_taken > levels:
                        break
                else:
                    return Proof(self._followed, self._refused, size * len(postulate.parts))
        except Unsupported:
            pass
        return None

    def _smallest(self, postulate: Postulate) -> Suspect:
        """The failure with the fewest worlds, and then the least sum of ranks and strength."""
        strength = cast("Linear", self._paths.constant(0) + self._strength)
        for size in count(1):
            found = []
            choices = combinations_with_replacement(postulate.parts, size)
            for start in self._starts(postulate, choices):
                failures = self._failures(postulate, start, range(size))
                if paths := [path for failing in failures for path in failing]:
                    total = sum(start.ranks, strength)
                    found.append((self._paths.least(paths, [total, strength, *start.ranks]), start))
            if found:
                break
        (_, least_strength, *ranks), start = min(found, key=lambda pair: pair[0])
        return Suspect(start.parts, ranks, least_strength)

    def _starts(
        self, postulate: Postulate, choices: Iterator[Sequence[WorldPart]]
    ) -> Iterator[_Start]:
        """For each list of worlds, the normalised rankings: one for each part that has rank 0."""
        for parts in choices:
            if applies(postulate, parts):
                sizes = list(Counter(parts).values())
                for believed in range(len(sizes)):
                    yield _Start(list(parts), ascending_ranks(self._paths, sizes, believed))

    def _failures(
        self, postulate: Postulate, start: _Start, named: Sequence[int]
    ) -> Iterator[list[Path]]:
        """For each path through the operator that can fail, its continuations on which it does."""
        before, strength = cast("list[Rank]", start.ranks), cast("int", self._strength)
        for results, path in self._paths.explore(partial(self._run, postulate, start)):
            if isinstance(results, Refused):
                self._refused += 1
            elif isinstance(results, Exception):
                yield [path]
            else:
                self._followed += 1
                failing = [
                    longer
                    for _, test in checks(postulate, start.parts, before, results, strength, named)
                    for passed, longer in self._paths.explore(partial(_passes, test), path, False)
                    if not passed
                ]
                if failing and self._paths.possible(dict.fromkeys(failing)):
                    yield failing

    def _run(self, postulate: Postulate, start: _Start) -> list[list[Rank]] | Exception:
        results = []
        for steps in postulate.inputs:
            engine = ProofEngine(self._paths, start.ranks)
            try:
                for query in steps:
                    engine.change(self._operator, sides(query, start.parts), self._strength)
            except Exception as error:  # real ranks will tell a fault from a limit of ours
                return error
            finally:
                self._levels_taken = max(self._levels_taken, engine.levels_taken)
            results.append([math.inf if r is None else cast("Rank", r) for r in engine.ranks])
        return results


def _passes(test: Callable[[], bool]) -> bool:
    try:
        return test()
    except Exception:  # as above
        return False


def _part_sets(parts: Sequence[WorldPart], size: int) -> Iterator[Sequence[WorldPart]]:
    """For each choice of the parts that have any world, `size` worlds in each."""
    for number in range(1, len(parts) + 1):
        for chosen in combinations(parts, number):
            yield [part for part in chosen for _ in range(size)]
