"""The engine that answers by incremental MaxSAT, or by elimination where that is quicker."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from heapq import heappop, heappush, merge
from itertools import count, islice, product, repeat
from operator import itemgetter

from ocflogic.engines.protocol import Marginal
from ocflogic.engines.region import Region
from ocflogic.engines.symbolic import SymbolicEngine
from ocflogic.logic.cost_table import CostTable, CostTerm
from ocflogic.logic.formula import Formula, assignment, atom
from ocflogic.logic.signature import world_count
from ocflogic.logic.variable import Variable
from ocflogic.solvers.portfolio import Portfolio
from ocflogic.solvers.problem import OutOfWork
from ocflogic.solvers.sat.cubes import Cubes
from ocflogic.solvers.sat.oracle import Oracle
from ocflogic.support import limits
from ocflogic.support.deadline import holding

_FIRST_ROWS = 1000

Row = tuple[tuple[int, ...], int]  # the positions of some variables' values, and a rank


class SatEngine(SymbolicEngine):
    """For signatures of any size."""

    name = "sat"
    _optimiser: Portfolio

    def shift(self, term: CostTerm, amount: int) -> None:
        if not isinstance(term, CostTable):
            super().shift(term, amount)
        elif amount:
            with holding(self._lock):
                for index in range(len(self._regions)):
                    self._own(index).add_table(term, amount)

    def restrict(self, worlds: Formula) -> bool:
        with holding(self._lock):
            self._optimiser.expect(worlds)
            return super().restrict(worlds)

    def marginals(self, worlds: Formula, variables: Sequence[Variable]) -> list[Marginal]:
        with holding(self._lock):
            self._settle()
            parts = list(self._parts(worlds))
            found = [self._marginals_in(self._regions[i], part, variables) for i, part in parts]
        possible = [marginals for marginals in found if marginals is not None]
        if len(possible) < 2:
            return possible[0] if possible else [[None] * len(v.values) for v in variables]
        return [
            [
                min((r for r in ranks if r is not None), default=None)
                for ranks in zip(*m, strict=True)
            ]
            for m in zip(*possible, strict=True)
        ]

    def ascending(
        self, worlds: Formula, variables: Sequence[Variable]
    ) -> Iterator[tuple[Sequence[int], int]]:
        if not any(region.has_tables for region in self._regions):
            self.least(worlds)
            if not self._optimiser.eliminates:
                yield from self._by_levels(worlds, variables)
                return
        # Here no short formula describes the worlds of one rank, so they are found one by one.
        with holding(self._lock):
            self._settle()
            streams = [self._rows(self._regions[i], p, variables) for i, p in self._parts(worlds)]
        yield from streams[0] if len(streams) == 1 else _merged(streams, set())

    def _by_levels(
        self, worlds: Formula, variables: Sequence[Variable]
    ) -> Iterator[tuple[Sequence[int], int]]:
        """A SAT solver slows down with each world that it lists, so a tree takes over later."""
        rows, listed = super().ascending(worlds, variables), set()
        for values, rank in islice(rows, _FIRST_ROWS):
            listed.add(tuple(values))
            yield values, rank
        if len(listed) == _FIRST_ROWS and world_count(variables) <= limits.TABLE_WORLDS:
            with suppress(OutOfWork), holding(self._lock):
                parts = list(self._parts(worlds))
                streams = [self._rows_of_tree(self._regions[i], p, variables) for i, p in parts]
                rows = _merged(streams, listed)
        yield from rows

    def _new_optimiser(self, cubes: Cubes) -> Portfolio:
        return Portfolio(cubes)

    def _models(self, formula: Formula, variables: Sequence[Variable]) -> Iterator[Sequence[int]]:
        oracle = Oracle()
        oracle.solver.add_clause([oracle.literal(formula)])
        bits = [bit for variable in variables for bit in oracle.bits(variable)]
        while oracle.solve([]):
            model = oracle.model()
            yield list(oracle.world(model, variables).values())
            oracle.solver.add_clause([-oracle.true, *(-model[bit - 1] for bit in bits)])

    def _marginals_in(
        self, region: Region, worlds: Formula, variables: Sequence[Variable]
    ) -> list[Marginal] | None:
        rank, wanted = self._offset + region.offset, set(variables)
        extra: dict[Variable, tuple[Marginal, int]] = {}
        for problem in region.problems(worlds):
            marginals = self._optimiser.marginals(problem, wanted)
            if marginals:
                least = min(cost for cost in next(iter(marginals.values())) if cost is not None)
                extra.update({variable: (costs, least) for variable, costs in marginals.items()})
            elif marginals is None or (cost := self._optimiser.extreme(problem, False)) is None:
                return None
            else:
                least = cost
            rank += least
        free = ((extra.get(variable) or ([0] * len(variable.values), 0)) for variable in variables)
        return [[c if c is None else rank + c - own for c in costs] for costs, own in free]

    def _best(self, region: Region, worlds: Formula, variables: Sequence[Variable]) -> Row | None:
        rank = self._offset + region.offset
        world: dict[Variable, int] = {}
        with holding(self._lock):
            for problem in region.problems(worlds):
                if (solution := self._optimiser.best(problem)) is None:
                    return None
                rank += solution.cost
                world |= solution.world()
        return tuple(map(world.get, variables, repeat(0))), rank

    def _rows(
        self, region: Region, worlds: Formula, variables: Sequence[Variable]
    ) -> Iterator[Row]:
        if (first := self._best(region, worlds, variables)) is None:
            return
        yield first
        try:
            rows = self._rows_of_tree(region, worlds, variables)
        except OutOfWork:
            rows = self._rows_by_splitting(region, worlds, variables, first)
        yield from (row for row in rows if row != first)

    def _rows_of_tree(
        self, region: Region, worlds: Formula, variables: Sequence[Variable]
    ) -> Iterator[Row]:
        with holding(self._lock):
            problem = region.whole_problem(worlds)
        if not set(variables).issuperset(problem.variables()):
            raise OutOfWork  # it would list an assignment once for each of its worlds
        offset = self._offset + region.offset
        return (
            (values, offset + cost)
            for world, cost in self._optimiser.ascending(problem)
            for values in product(
                *([world[v]] if v in world else range(len(v.values)) for v in variables)
            )
        )

    def _rows_by_splitting(
        self, region: Region, worlds: Formula, variables: Sequence[Variable], first: Row
    ) -> Iterator[Row]:
        """Lawler's method: the others differ from a listed row first at one of its variables.

        Each such set waits with the rank of that row, and is searched only when its turn comes.
        """
        serial = count()
        # The rank, whether it is only a bound, a tie-breaker, the set, its row, and that variable.
        queue = [(first[1], False, 0, worlds, first[0], 0)]
        while queue:
            rank, is_bound, _, among, values, at = heappop(queue)
            if is_bound:
                same = assignment(zip(variables[:at], values, strict=False))
                among &= same & ~atom(variables[at], [values[at]])
                if (row := self._best(region, among, variables)) is not None:
                    heappush(queue, (row[1], False, -next(serial), among, row[0], at))
            else:
                yield values, rank
                for later in range(at, len(variables)):
                    heappush(queue, (rank, True, -next(serial), among, values, later))


def _merged(streams: list[Iterator[Row]], listed: set[tuple[int, ...]]) -> Iterator[Row]:
    """Each assignment that is not yet listed, with its least rank."""
    for values, rank in merge(*streams, key=itemgetter(1)):
        if values not in listed:
            listed.add(values)
            yield values, rank
