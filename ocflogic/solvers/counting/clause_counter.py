"""Counting the models of clauses, by search with components and a cache.

The search gives a variable each value in turn and propagates units. What is left then falls into
components that share no variable, whose counts multiply, and each component is counted only once.
Variables that an elimination order takes last are tried first, since they separate the others.

Sets of variables and of clauses are the bits of integers. A component is its open variables and its
open long clauses; a clause of two literals is open exactly if both its variables are.
"""

import math
from collections.abc import Generator, Iterable, Iterator, Sequence
from typing import TypeAlias

from ocflogic.solvers.elimination.ordering import elimination_order
from ocflogic.support.deadline import check_deadline

_CACHED_BITS = 2**31

Component: TypeAlias = tuple[int, int]


def count_clause_models(clauses: Iterable[Sequence[int]], size: int) -> int:
    """The number of models over the variables 1 to `size`."""
    distinct = [c for c in map(set, clauses) if not any(-literal in c for literal in c)]
    if not all(distinct):
        return 0
    scopes = [[abs(literal) - 1 for literal in clause] for clause in distinct]
    order = elimination_order([2] * size, scopes, math.inf)
    assert order is not None
    bit = {variable + 1: at for at, (variable, _) in enumerate(order.steps)}
    # From here on the literal 2v says that variable v is false, and 2v + 1 that it is true.
    return _Counter([[2 * bit[abs(x)] + (x > 0) for x in c] for c in distinct], size).count()


def _members(bits: int) -> Iterator[int]:
    while bits:
        highest = bits.bit_length() - 1
        yield highest
        bits ^= 1 << highest


class _Counter:
    def __init__(self, clauses: list[list[int]], size: int) -> None:
        self._size = size
        self._units = [clause[0] for clause in clauses if len(clause) == 1]
        self._implies: list[list[int]] = [[] for _ in range(2 * size)]
        self._partners = [0] * size  # the variables that share a short clause with each
        for a, b in (clause for clause in clauses if len(clause) == 2):
            self._implies[a ^ 1].append(b)
            self._implies[b ^ 1].append(a)
            self._partners[a >> 1] |= 1 << (b >> 1)
            self._partners[b >> 1] |= 1 << (a >> 1)
        long = [clause for clause in clauses if len(clause) > 2]
        self._variables = [sum(1 << (x >> 1) for x in clause) for clause in long]
        self._positive = [sum((x & 1) << (x >> 1) for x in clause) for clause in long]
        self._satisfies = [0] * (2 * size)  # the long clauses that have each literal
        for number, clause in enumerate(long):
            for literal in clause:
                self._satisfies[literal] |= 1 << number
        self._occurs = [
            a | b for a, b in zip(self._satisfies[::2], self._satisfies[1::2], strict=True)
        ]
        self._cache: dict[Component, int] = {}
        self._most_cached = _CACHED_BITS // (2000 + 2 * size + len(long))

    def count(self) -> int:
        """Run the search on a stack of generators, as it may go thousands of variables deep."""
        whole = (1 << self._size) - 1, (1 << len(self._variables)) - 1
        stack = [self._after(whole, list(self._units))]
        answer: int | None = None
        while stack:
            try:
                component = next(stack[-1]) if answer is None else stack[-1].send(answer)
            except StopIteration as done:
                stack.pop()
                answer = done.value
            else:
                stack.append(self._branch(component))
                answer = None
        return answer or 0

    def _branch(self, component: Component) -> Generator[Component, int, int]:
        check_deadline()
        literal = 2 * component[0].bit_length() - 2
        total = yield from self._after(component, [literal])
        total += yield from self._after(component, [literal + 1])
        if len(self._cache) > self._most_cached:
            self._cache.clear()
        self._cache[component] = total
        return total

    def _after(self, component: Component, literals: list[int]) -> Generator[Component, int, int]:
        """The count once these literals hold. It yields each component whose count it lacks."""
        rest = self._propagate(component, literals)
        if rest is None:
            return 0
        total = 1
        for part in self._components(*rest):
            if not part[0] & (part[0] - 1):  # a variable that no open clause has
                total <<= 1
            else:
                known = self._cache.get(part)
                total *= (yield part) if known is None else known
                if not total:
                    break
        return total

    def _propagate(self, component: Component, pending: list[int]) -> Component | None:
        variables, clauses = component
        implies, satisfies = self._implies, self._satisfies
        true: set[int] = set()
        while pending:
            shortened = 0
            while pending:
                literal = pending.pop()
                if literal ^ 1 in true:
                    return None
                if variables >> (literal >> 1) & 1:
                    true.add(literal)
                    variables ^= 1 << (literal >> 1)
                    clauses &= ~satisfies[literal]
                    shortened |= satisfies[literal ^ 1]
                    pending += implies[literal]
            for number in _members(shortened & clauses):
                open_variables = self._variables[number] & variables
                if not open_variables:
                    return None
                if not open_variables & (open_variables - 1):
                    is_positive = bool(self._positive[number] & open_variables)
                    pending.append(2 * open_variables.bit_length() - 2 + is_positive)
        return variables, clauses

    def _components(self, variables: int, clauses: int) -> Iterator[Component]:
        partners, occurs, variables_of = self._partners, self._occurs, self._variables
        while variables:
            before = variables, clauses
            frontier = 1 << (variables.bit_length() - 1)
            while frontier:
                variables ^= frontier
                reached = met = 0
                for variable in _members(frontier):
                    reached |= partners[variable]
                    met |= occurs[variable]
                met &= clauses
                clauses ^= met
                for number in _members(met):
                    reached |= variables_of[number]
                frontier = reached & variables
            yield before[0] ^ variables, before[1] ^ clauses
