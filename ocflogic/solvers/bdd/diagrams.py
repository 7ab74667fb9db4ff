"""Formulas as `dd` BDDs, and back."""

import sys
import threading
import weakref
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import cache
from typing import Any, NamedTuple

from ocflogic.logic.arithmetic import Arithmetic, Linear
from ocflogic.logic.bits import bit_count, code_among
from ocflogic.logic.components import components, decision_order, variables_of
from ocflogic.logic.formula import (
    FALSE,
    TRUE,
    Formula,
    as_literal,
    atom,
    conjunction,
    conjuncts,
    disjunction,
    interpret,
)
from ocflogic.logic.signature import world_count
from ocflogic.logic.variable import Variable
from ocflogic.solvers.arithmetic.inequality import Summand, by_diagram
from ocflogic.solvers.bdd.library import bit_names, room_to_recurse
from ocflogic.support import limits
from ocflogic.support.deadline import check_deadline, holding
from ocflogic.support.errors import OcfError, TooLarge

Node = Any  # a dd Function. A false one is truthy, so compare it with `Diagrams.false`.

_MEMORY = 256 * 2**20
_SHALLOW_BITS = 100


@cache
def bdd_module() -> Any:
    """`dd.cudd` where it is installed, otherwise the slower `dd.autoref`."""
    import dd

    return sys.modules[dd.BDD.__module__]


def bdd_backend() -> str:
    """Which BDD library is in use: "dd.cudd" or the slower "dd.autoref".

    Examples:
        >>> bdd_backend() in ("dd.cudd", "dd.autoref")
        True
    """
    return str(bdd_module().__name__)


def _new_manager() -> Any:
    module = bdd_module()
    if module.__name__ == "dd.autoref":
        manager = module.BDD()
    else:
        manager = module.BDD(memory_estimate=_MEMORY // 4, initial_cache_size=2**10)
        manager.configure(max_memory=_MEMORY)
    # Reordering cannot be interrupted, and would part the bits of a variable.
    manager.configure(reordering=False)
    return manager


class Decision(NamedTuple):
    """A node of a diagram that asks for whole variables: the values that lead to each child."""

    variable: Variable
    branches: dict[int, list[int]]


NO, YES = 0, 1  # the numbers of the two leaves


class Diagrams:
    """Builds BDDs in one manager, where variables are ordered as they first come up.

    With `work`, it refuses to go on once its results have had that many nodes in all.
    """

    def __init__(self, manager: Any = None, work: int | None = None) -> None:
        self.work = work
        self.manager = _new_manager() if manager is None else manager
        # In a reference cycle, as through a traceback, the collector may finalise the manager
        # before its nodes, which dd reports as an error. This keeps the manager out of the cycle.
        weakref.finalize(self, id, self.manager).atexit = False
        self.true, self.false = self.manager.true, self.manager.false
        self.nodes: dict[Formula, Node] = {}
        self._in_python = not type(self.manager).__module__.endswith("cudd")
        self._bits: dict[Variable, list[str]] = {}
        self._owner: dict[str, Variable] = {}
        self.arithmetic = _BddArithmetic(weakref.proxy(self))

    def node(self, formula: Formula) -> Node:
        """The BDD of a formula. It is arbitrary on codes that spell no value; see `valid`."""
        if not all(variable in self._bits for variable in formula.variables):
            self.declare(decision_order([formula]))
        return interpret(formula, self, self.nodes)

    def valid(self, variables: Iterable[Variable]) -> Node:
        """The codes that spell values."""
        partial = (v for v in variables if len(v.values) < 1 << bit_count(v))
        return self.conjoin(
            [code_among(range(len(v.values)), self._spelling(v), self) for v in partial]
        )

    def models(self, formula: Formula) -> Node:
        """The BDD of a formula, false on codes that spell no value."""
        return self.both(self.node(formula), self.valid(formula.variables))

    def declare(self, variables: Iterable[Variable]) -> None:
        """Give variables their places in the order."""
        new = [variable for variable in variables if variable not in self._bits]
        if len(self._owner) + sum(map(bit_count, new)) > limits.BDD_BITS:
            raise TooLarge(f"this needs a BDD over more than {limits.BDD_BITS:,} bits, the limit")
        for variable in new:
            names = bit_names(variable)
            for position, name in enumerate(names):
                while name in self._owner:
                    names[position] = name = name + "'"
                self.manager.add_var(name)
                self._owner[name] = variable
            self._bits[variable] = names

    def atom(self, variable: Variable, indices: frozenset[int]) -> Node:
        return code_among(indices, self._spelling(variable), self, len(variable.values))

    def _spelling(self, variable: Variable) -> list[Node]:
        self.declare([variable])
        return [self.manager.var(name) for name in self._bits[variable]]

    def negate(self, node: Node) -> Node:
        return -node if type(node) is int else ~node  # the nodes of `dd.bdd` are integers

    def choose(self, condition: Node, high: Node, low: Node) -> Node:
        """The BDD that is `high` where the condition holds, and `low` elsewhere."""
        return self._guarded(self.manager.ite, condition, high, low, metered=False)

    def level(self, node: Node) -> int:
        """The place in the order of the first bit that a BDD tests."""
        return int(self.manager.succ(node)[0] if self._in_python else node.level)

    def conjoin(self, nodes: Sequence[Node]) -> Node:
        # In pairs: a running product would be rebuilt once for each part.
        level = list(nodes)
        while len(level) > 1:
            pairs = zip(level[::2], level[1::2], strict=False)
            level = [self.both(a, b) for a, b in pairs] + level[len(level) // 2 * 2 :]
        return level[0] if level else self.true

    def both(self, left: Node, right: Node) -> Node:
        """The conjunction of two BDDs."""
        return self._guarded(self.manager.apply, "and", left, right)

    def either(self, left: Node, right: Node) -> Node:
        """The disjunction of two BDDs."""
        return self._guarded(self.manager.apply, "or", left, right)

    def exists(self, variables: Iterable[Variable], node: Node) -> Node:
        """What some values of `variables` can make true."""
        bits = [name for variable in variables for name in self._bits.get(variable, ())]
        return self._guarded(self.manager.exist, bits, node) if bits else node

    def _deep(self) -> AbstractContextManager[None]:
        """Without CUDD, operations recurse once for each bit."""
        if self._in_python and len(self.manager.vars) > _SHALLOW_BITS:
            return room_to_recurse(2 * len(self.manager.vars))
        return nullcontext()

    def _size(self, node: Node) -> int:
        with self._deep():
            return int(node.dag_size)

    def _guarded(
        self, operation: Callable[..., Node], *operands: Any, metered: bool = True
    ) -> Node:
        check_deadline()
        try:
            if self._in_python:
                with self._deep():
                    result = operation(*operands)
            else:
                result = operation(*operands)
        except (RuntimeError, ValueError, MemoryError):  # how dd reports that memory ran out
            raise _too_many_nodes() from None
        if metered and self.work is not None:
            self.work -= 10 + self._size(result)
            if self.work < 0:
                raise _too_many_nodes()
        if self._in_python and len(self.manager) > limits.BDD_NODES:
            if type(result) is not int:  # else nothing marks the nodes that are in use
                self.manager.collect_garbage()
            if len(self.manager) > limits.BDD_NODES // 2:
                raise _too_many_nodes()
        return result

    def decisions(self, root: Node) -> tuple[int, dict[int, Decision]]:
        """A BDD as plain data: the root's number, and the inner nodes, children first."""
        if self._size(root) > limits.BDD_NODES:
            raise _too_many_nodes()
        numbers = {int(self.false): NO, int(self.true): YES}
        decisions: dict[int, Decision] = {}
        stack: list[tuple[Node, list[tuple[Node, range]] | None]] = [(root, None)]
        while stack:
            node, children = stack.pop()
            if int(node) in numbers:
                continue
            variable = self._owner[node.var]
            if children is None:
                check_deadline()
                children = list(self._children(node, variable))
                stack += [(node, children), *((child, None) for child, _ in children)]
                continue
            branches: dict[int, list[int]] = {}
            for child, values in children:
                branches.setdefault(numbers[int(child)], []).extend(values)
            if len(branches) == 1:  # it differs only on codes that spell no value
                (numbers[int(node)],) = branches
            else:
                numbers[int(node)] = len(decisions) + 2
                decisions[len(decisions) + 2] = Decision(variable, branches)
        return numbers[int(root)], decisions

    def _children(self, top: Node, variable: Variable) -> Iterator[tuple[Node, range]]:
        names, size = self._bits[variable], len(variable.values)
        stack = [(top, 0, 0)]
        while stack:
            node, depth, first = stack.pop()
            width = 1 << (len(names) - depth)
            if first >= size:
                continue
            if node.var not in names:
                yield node, range(first, min(size, first + width))
                continue
            low = high = node
            if node.var == names[depth]:
                low, high = (~node.low, ~node.high) if node.negated else (node.low, node.high)
            stack += [(high, depth + 1, first + width // 2), (low, depth + 1, first)]

    def formula(self, node: Node) -> Formula:
        """A formula with the same models as a BDD."""
        root, decisions = self.decisions(node)
        formulas = {NO: FALSE, YES: TRUE}
        for number, (variable, branches) in decisions.items():
            check_deadline()
            formulas[number] = decision_formula(
                variable, ((values, formulas[child]) for child, values in branches.items())
            )
        return formulas[root]

    def count(self, node: Node, variables: Iterable[Variable]) -> int:
        """The exact number of models over `variables`, which include all that the BDD tests."""
        root, decisions = self.decisions(node)
        counts = {NO: 0, YES: world_count(variables)}
        for number, (variable, branches) in decisions.items():
            total = sum(len(values) * counts[child] for child, values in branches.items())
            counts[number] = total // len(variable.values)
        return counts[root]


class _BddArithmetic(Arithmetic[Node]):
    """Builds an inequality's diagram from the bottom up, in the manager's order of the bits."""

    algebra: Diagrams

    def compared(self, linear: Linear, parts: Sequence[Node]) -> Node:
        bits, bound = self.weighted_bits(linear, parts)
        bits.sort(key=lambda weighted: self.algebra.level(weighted[1]))
        summands = [Summand((0, weight), [bit]) for weight, bit in bits]
        # An edge that is made in Python takes as long as some dozens of nodes in `dd`.
        work = self.algebra.work
        edges = limits.BDD_NODES if work is None else min(limits.BDD_NODES, work // 32)
        node = by_diagram(self, summands, bound, linear.exact, edges, self._choice)
        if node is None:
            raise _too_many_nodes()
        return node

    def _choice(self, reached: Sequence[Node], children: Sequence[Node]) -> Node:
        return self.algebra.choose(reached[0], children[1], children[0])


def decision_formula(variable: Variable, cases: Iterable[tuple[list[int], Formula]]) -> Formula:
    """For each case: the variable has one of its values, and its formula holds."""
    return disjunction(conjunction((atom(variable, values), rest)) for values, rest in cases)


def _too_many_nodes() -> TooLarge:
    return TooLarge(
        f"this needs a BDD of more than {limits.BDD_NODES:,} nodes, the limit, as its variables "
        "are too densely connected; ranks and beliefs need none on the engines 'auto' and 'sat'"
    )


def count_models(formula: Formula, variables: Sequence[Variable]) -> int:
    """How many assignments to `variables` a model of the formula extends."""
    kept = set(variables)
    count = world_count(kept.difference(formula.variables))
    diagrams: Diagrams | None = None
    for parts in components(conjuncts(formula)):
        mentioned = variables_of(parts)
        if len(parts) == 1 and (literal := as_literal(parts[0])):
            count *= len(literal[1]) if literal[0] in kept else 1
            continue
        if diagrams is None or len(diagrams.nodes) > limits.BDD_BITS // 10:
            diagrams = Diagrams()
        node = diagrams.models(conjunction(parts))
        node = diagrams.exists((v for v in mentioned if v not in kept), node)
        count *= diagrams.count(node, (v for v in mentioned if v in kept))
    return count


_shared_manager = cache(_new_manager)
_shared_lock = threading.RLock()


def to_bdd(formula: Formula, manager: Any = None) -> Node:
    """The BDD of a formula for users."""
    if manager is not None and not hasattr(manager, "add_var"):
        raise OcfError("the manager must be a dd BDD")
    with holding(_shared_lock):
        manager = _shared_manager() if manager is None else manager
        # Reordering would drop those nodes of `dd.bdd` that nobody has referenced yet.
        reordering = manager.configure(reordering=False)["reordering"]
        try:
            return Diagrams(manager).models(formula)
        finally:
            manager.configure(reordering=reordering)
