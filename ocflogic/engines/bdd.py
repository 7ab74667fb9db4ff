"""The engine that answers by splitting BDDs."""

from collections.abc import Iterator, Sequence
from heapq import heappop, heappush

from ocflogic.engines.symbolic import SymbolicEngine
from ocflogic.logic.components import decision_order
from ocflogic.logic.cost_table import as_formulas
from ocflogic.logic.formula import FALSE, Formula
from ocflogic.logic.variable import Variable
from ocflogic.solvers.bdd.diagrams import NO, Diagrams, Node
from ocflogic.solvers.problem import Problem
from ocflogic.solvers.sat.cubes import Cubes


class BddEngine(SymbolicEngine):
    """For signatures of any size whose variables are sparsely connected."""

    name = "bdd"

    def _new_optimiser(self, cubes: Cubes) -> "_Splitter":
        return _Splitter()

    def _models(self, formula: Formula, variables: Sequence[Variable]) -> Iterator[Sequence[int]]:
        diagrams = Diagrams()
        hidden = set(formula.variables).difference(variables)
        order = decision_order([formula])
        diagrams.declare(order)
        root, decisions = diagrams.decisions(diagrams.exists(hidden, diagrams.models(formula)))
        del diagrams
        order = [variable for variable in order if variable not in hidden]
        values = dict.fromkeys(variables, 0)
        stack = [(0, 0, root)]
        while stack:
            depth, value, number = stack.pop()
            if number == NO:
                continue
            if depth:
                values[order[depth - 1]] = value
            if depth == len(variables):
                yield list(values.values())
                continue
            branches = {number: list(range(len(order[depth].values)))}
            if number in decisions and decisions[number].variable is order[depth]:
                branches = decisions[number].branches
            steps = [(depth + 1, i, child) for child, indices in branches.items() for i in indices]
            stack += sorted(steps, reverse=True)


def levels(diagrams: Diagrams, problem: Problem, greatest: bool) -> Iterator[tuple[int, Node]]:
    """Each sum that occurs, with its models, from the least or the greatest on.

    The models are split by one term after the other, heaviest first. Only the part that has lost
    least is split further, and parts that have lost the same are joined again.
    """
    hard, terms = [*problem.hard, problem.query], list(as_formulas(problem.terms.items()))
    variables = decision_order([*hard, *(formula for formula, _ in terms)])
    diagrams.declare(variables)
    start = diagrams.conjoin([diagrams.valid(variables), *map(diagrams.node, hard)])
    terms.sort(key=lambda term: term[1], reverse=True)
    total = sum(weight for _, weight in terms)
    parts: dict[tuple[int, int], Node] = {}
    queue: list[tuple[int, int]] = []

    def add(lost: int, done: int, node: Node) -> None:
        if node == diagrams.false:
            return
        if (lost, done) in parts:
            node = diagrams.either(node, parts[lost, done])
        else:
            heappush(queue, (lost, done))
        parts[lost, done] = node

    add(0, 0, start)
    while queue:
        lost, done = heappop(queue)
        node = parts.pop((lost, done))
        if done == len(terms):
            yield total - lost if greatest else lost, node
            continue
        formula, weight = terms[done]
        wanted = diagrams.node(formula) if greatest else ~diagrams.node(formula)
        kept = diagrams.both(node, wanted)
        add(lost, done + 1, kept)
        if kept != node:
            add(lost + weight, done + 1, diagrams.both(node, ~wanted))


class _Splitter:
    """Keeps no node between calls: each problem gets the variable order that suits it."""

    def extreme(self, problem: Problem, greatest: bool) -> int | None:
        return next((rank for rank, _ in levels(Diagrams(), problem, greatest)), None)

    def optimal(self, problem: Problem) -> Formula:
        diagrams = Diagrams()
        return next((diagrams.formula(node) for _, node in levels(diagrams, problem, False)), FALSE)
