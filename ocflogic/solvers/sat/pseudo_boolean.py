"""Comparisons as clauses. Each gets a literal that is true exactly when the comparison is.

The encodings, from the one that lets the solver see most without search to the smallest:

1. An equation between two variables of few values: each value implies its partner.
2. A decision diagram over the summands, if it is small. A variable of few values is one summand,
   with a literal for each "at least this much"; any other is split into bits.
3. For a low limit on how many of very many formulas hold, python-sat's modulo totalizer. Under a
   high limit or an equation, the solver finds models far sooner with adders.
4. Adders, whose size is linear in the digits of the coefficients.
"""

import weakref
from collections.abc import Sequence
from functools import cache, partial
from itertools import islice, product
from typing import TYPE_CHECKING

import pycard
from pysat.card import EncType

from ocflogic.logic.arithmetic import Arithmetic, Linear
from ocflogic.logic.formula import ATOM, Formula, atom
from ocflogic.logic.variable import Variable
from ocflogic.solvers.arithmetic.inequality import Summand, by_diagram
from ocflogic.solvers.sat.pigeonhole import Pigeonhole

if TYPE_CHECKING:
    from ocflogic.solvers.sat.oracle import Oracle

_FEW_VALUES = 32
_PAIRED_VALUES = 128
_LOW_COUNT = 64
_EDGES, _EDGES_PER_SUMMAND = 30_000, 16


class PseudoBoolean(Arithmetic[int]):
    """The arithmetic of one oracle."""

    def __init__(self, oracle: "Oracle") -> None:
        # In a cycle, the oracle's solver would keep its memory until the next collection.
        self._oracle: Oracle = weakref.proxy(oracle)
        super().__init__(self._oracle)
        self._each_value = cache(partial(_each_value, self._oracle))
        self._ladders: dict[Variable, list[int]] = {}
        self._binary: dict[Variable, tuple[int, list[tuple[int, int]]]] = {}
        self._pigeonhole = Pigeonhole(self._oracle, self._each_value)
        self._atoms: dict[int, Formula] = {}  # that give one value, by their literals
        self._atoms_known_to = 0

    def compared(self, linear: Linear, parts: Sequence[int]) -> int:
        literal = self._encoded(linear, parts)
        if not linear.coefficients and set(linear.weights) == {1}:
            atoms = self._atoms_of(parts)
            if len(atoms) == len(parts) and len({each.indices for each in atoms}) == 1:
                variables, (position,) = [each.variable for each in atoms], atoms[0].indices
                self._pigeonhole.note_limit(variables, position, linear.bound, literal)
        return literal

    def _atoms_of(self, literals: Sequence[int]) -> list[Formula]:
        """The atoms such as `x = v` that have these literals."""
        known = self._oracle.literals
        for node, literal in islice(reversed(known.items()), len(known) - self._atoms_known_to):
            if node.kind is ATOM and len(node.indices) == 1 and not node.variable.is_boolean:
                self._atoms[literal] = node
        self._atoms_known_to = len(known)
        return [self._atoms[literal] for literal in literals if literal in self._atoms]

    def _encoded(self, linear: Linear, parts: Sequence[int]) -> int:
        sizes = [len(variable.values) for variable, _ in linear.coefficients]
        if (
            linear.exact
            and len(sizes) == 2
            and max(sizes) <= _PAIRED_VALUES
            and not any(linear.weights)
        ):
            (left, _), (right, _) = linear.coefficients
            return self.paired(left, right, linear.solutions())
        summands, bound = self._summands(linear, parts)
        edges = _EDGES + _EDGES_PER_SUMMAND * len(summands)
        if all(summand.amounts == (0, 1) for summand in summands):
            literals = [summand.reached[0] for summand in summands]
            near, far = sorted((bound + 1, len(literals) - bound))
            if near > 2 and 2 * near * far > edges:  # what the diagram would have
                if linear.exact or near > _LOW_COUNT:
                    return super().compared(linear, parts)
                return self._counted(literals, bound)
        found = by_diagram(self, summands, bound, linear.exact, edges, self._choice)
        return super().compared(linear, parts) if found is None else found

    def paired(self, left: Variable, right: Variable, pairs: Sequence[tuple[int, int]]) -> int:
        if not pairs or max(len(left.values), len(right.values)) > _PAIRED_VALUES:
            return super().paired(left, right, pairs)
        is_equality = left.value_set is right.value_set and all(i == j for i, j in pairs)
        is_equality &= len(pairs) == len(left.values)
        if is_equality and (known := self._pigeonhole.equality(left, right)):
            return known
        gate, add_clause = self._oracle.fresh(), self._oracle.solver.add_clause
        lefts, rights = (dict(enumerate(self._each_value(v))) for v in (left, right))
        for i, j in pairs:
            one, other = lefts.pop(i), rights.pop(j)
            add_clause((gate, -one, -other))
            add_clause((-gate, -one, other))
            add_clause((-gate, one, -other))
        for without_partner in (*lefts.values(), *rights.values()):
            add_clause((-gate, -without_partner))
        if is_equality:
            self._pigeonhole.note_equality(left, right, gate)
        return gate

    def binary(self, variable: Variable) -> tuple[int, list[tuple[int, int]]]:
        if variable not in self._binary:
            self._binary[variable] = super().binary(variable)
        return self._binary[variable]

    def add(self, a: int, b: int, c: int) -> tuple[int, int]:
        low, high = self._oracle.fresh(), self._oracle.fresh()
        add_clause = self._oracle.solver.add_clause
        for i, j, k in product((1, -1), repeat=3):
            add_clause((-i * a, -j * b, -k * c, i * j * k * low))
        for sign in (1, -1):
            for x, y, z in ((a, b, c), (b, c, a), (c, a, b)):
                add_clause((-sign * x, -sign * y, sign * high))
                add_clause((-sign * low, -sign * high, sign * z))
        return low, high

    def _summands(self, linear: Linear, parts: Sequence[int]) -> tuple[list[Summand[int]], int]:
        """The summands, the widest first, and the bound on their sum."""
        few = [item for item in linear.coefficients if len(item[0].values) <= _FEW_VALUES]
        many = tuple(item for item in linear.coefficients if len(item[0].values) > _FEW_VALUES)
        bits, bound = self.weighted_bits(linear._replace(coefficients=many), parts)
        summands = [Summand((0, weight), [bit]) for weight, bit in bits]
        for variable, factor in few:
            amounts = sorted(factor * value for value in variable.integers)
            ladder = self._ladder(variable)
            reached = ladder if factor > 0 else [-rung for rung in reversed(ladder)]
            summands.append(Summand(tuple(amount - amounts[0] for amount in amounts), reached))
            bound -= amounts[0]
        return sorted(summands, key=lambda summand: -summand.amounts[-1]), bound

    def _ladder(self, variable: Variable) -> list[int]:
        """For each value but the greatest, in ascending order, the literal for "more than that"."""
        if variable not in self._ladders:
            ascending = sorted(zip(variable.integers, self._each_value(variable), strict=True))
            rungs = [ascending.pop()[1]]
            for _, equal in reversed(ascending):
                self._oracle.solver.add_clause((-equal, -rungs[-1]))
                rungs.append(-self._oracle.conjoin([-equal, -rungs[-1]]))
            self._oracle.solver.add_clause([rungs.pop()])  # it has some value
            self._ladders[variable] = rungs[::-1]
        return self._ladders[variable]

    def _choice(self, reached: Sequence[int], children: Sequence[int]) -> int:
        gate, add_clause = self._oracle.fresh(), self._oracle.solver.add_clause
        add_clause((-gate, children[0]))
        add_clause((gate, -children[-1]))
        for more, before, after in zip(reached, children, children[1:], strict=False):
            add_clause((-gate, -more, after))
            add_clause((gate, more, -before))
        return gate

    def _counted(self, literals: Sequence[int], most: int) -> int:
        gate = self._oracle.fresh()
        self._at_most_if(gate, literals, most)
        self._at_most_if(-gate, [-literal for literal in literals], len(literals) - most - 1)
        return gate

    def _at_most_if(self, condition: int, literals: Sequence[int], most: int) -> None:
        # The class `CardEnc` takes over Ctrl-C and does not hand it back, so this calls C directly.
        count = len(literals)
        clauses, top = pycard.encode_atmost(
            range(1, count + 1), most, count, EncType.kmtotalizer, 0
        )
        ours = [0, *literals, *(self._oracle.fresh() for _ in range(top - count))]
        for clause in clauses:
            renamed = [ours[x] if x > 0 else -ours[-x] for x in clause]
            self._oracle.solver.add_clause([-condition, *renamed])


def _each_value(oracle: "Oracle", variable: Variable) -> list[int]:
    return [oracle.literal(atom(variable, [i])) for i in range(len(variable.values))]
