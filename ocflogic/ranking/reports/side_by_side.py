"""Several rankings side by side."""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice

from ocflogic.engines.protocol import Engine, Rank, as_rank
from ocflogic.logic.formula import TRUE, assignment
from ocflogic.logic.signature import world_count
from ocflogic.logic.variable import Variable
from ocflogic.ranking.queries.worlds import World, check_listable, named
from ocflogic.ranking.reports.grid import GridReport
from ocflogic.ranking.reports.rank_table import compact, latex_world
from ocflogic.support.report import Data
from ocflogic.text import abbreviated, counted


class SideBySide(GridReport):
    """The most plausible worlds of each ranking, as `rows` of a world and its rank in each."""

    def __init__(
        self, rankings: Mapping[str, Engine], variables: Sequence[Variable], limit: int
    ) -> None:
        limit = min(limit, world_count(variables))
        check_listable(limit, variables)
        self.names, self._variables = list(rankings), variables
        leading = [list(islice(k.ascending(TRUE, variables), limit + 1)) for k in rankings.values()]
        if any(len(rows) > limit for rows in leading):
            self.note = f"the first {counted(limit, 'world')} of each ranking"
        ranked = []
        for values in {tuple(values) for rows in leading for values, _ in rows[:limit]}:
            cube = assignment(zip(variables, values, strict=True))
            ranked.append((tuple(as_rank(k.least(cube)) for k in rankings.values()), values))
        self.rows: list[tuple[World, tuple[Rank, ...]]] = [
            (named(variables, values), ranks) for ranks, values in sorted(ranked)
        ]

    def cells(self) -> Iterator[list[str]]:
        yield [*(variable.name for variable in self._variables), *self.names]
        yield from ([*compact(world), *map(abbreviated, ranks)] for world, ranks in self.rows)

    def _latex_cells(self) -> Iterator[list[str]]:
        yield next(super()._latex_cells())
        for world, ranks in self.rows:
            words = (latex_world({name: value}) for name, value in world.items())
            yield [*words, *(r"$\infty$" if r == math.inf else abbreviated(r) for r in ranks)]

    def data(self) -> list[dict[str, Data]]:
        return [
            {"world": world, "ranks": dict(zip(self.names, ranks, strict=True))}
            for world, ranks in self.rows
        ]
