"""Cost function networks for the benchmarks, as plain arrays, with evidence to ask about."""

import math
from itertools import product
from typing import NamedTuple

import numpy as np

from ocflogic import Network

QUERIES = 20


class Model(NamedTuple):
    """Variables are numbers. If `is_network`, table i has variable i on its last axis."""

    sizes: list[int]
    tables: list[tuple[list[int], np.ndarray]]
    evidence: list[dict[int, int]]
    is_network: bool = True


def bayesian(path, random):
    """Ranks are −log₂ p, rounded down, with a 0 in each row."""
    network = Network.load(path, epsilon=0.5)
    numbers = {name: number for number, name in enumerate(network.signature)}
    tables = [
        ([*map(numbers.get, parents), numbers[name]], np.array(ranks, float))
        for name, (parents, ranks) in network.tables.items()
    ]
    return _with_evidence(list(map(len, network.signature.values())), tables, random)


def hidden_markov(states, steps, random):
    moves, sights = _rows((states, states), random), _rows((states, states), random)
    tables = [([0], _rows((states,), random))] + [([t - 1, t], moves) for t in range(1, steps)]
    tables += [([t, steps + t], sights) for t in range(steps)]
    return _with_evidence([states] * 2 * steps, tables, random)


def tree(count, random):
    sizes = random.integers(2, 7, count).tolist()
    scopes = [[0]] + [[int(random.integers(child)), child] for child in range(1, count)]
    tables = [(scope, _rows([sizes[x] for x in scope], random)) for scope in scopes]
    return _with_evidence(sizes, tables, random)


def grid(side, random):
    """Boolean variables with costs from 0 to 4, alone and with each neighbour."""
    cells = np.arange(side * side).reshape(side, side)
    pairs = [*zip(cells[:-1].flat, cells[1:].flat, strict=True)]
    pairs += zip(cells[:, :-1].flat, cells[:, 1:].flat, strict=True)
    scopes = [[x] for x in range(cells.size)] + [[int(a), int(b)] for a, b in pairs]
    tables = [(scope, random.integers(0, 5, [2] * len(scope)).astype(float)) for scope in scopes]
    chosen = (random.choice(cells.size, cells.size // 5, replace=False) for _ in range(QUERIES))
    evidence = [{int(x): int(random.integers(2)) for x in some} for some in chosen]
    return Model([2] * cells.size, tables, evidence, is_network=False)


class _Circuit:
    """Each gate gives the wrong output at a cost of 1."""

    def __init__(self, inputs):
        self.tables = [([x], np.zeros(2)) for x in range(inputs)]
        self.inputs = inputs

    def gate(self, function, a, b):
        wrong = [function(x, y) != z for x, y, z in product((0, 1), repeat=3)]
        self.tables.append(([a, b, len(self.tables)], np.array(wrong, float).reshape(2, 2, 2)))
        return len(self.tables) - 1

    def add(self, xs, ys):
        """The bits of a sum, the lowest first. `xs` is at least as long as `ys`."""
        sums, carry = [], None
        for position, x in enumerate(xs):
            carries = []
            for other in [*ys[position : position + 1], *([] if carry is None else [carry])]:
                carries.append(self.gate(int.__and__, x, other))
                x = self.gate(int.__xor__, x, other)
            sums.append(x)
            carry = carries[0] if len(carries) == 1 else self.gate(int.__or__, *carries)
        return [*sums, carry]

    def model(self, outputs, faults, random):
        evidence = []
        for _ in range(QUERIES):
            broken = set(random.choice(range(self.inputs, len(self.tables)), faults, replace=False))
            world = random.integers(2, size=self.inputs).tolist()
            for (a, b, gate), costs in self.tables[self.inputs :]:
                world.append(int(costs[world[a], world[b]].argmin()) ^ (gate in broken))
            evidence.append({x: int(world[x]) for x in [*range(self.inputs), *outputs]})
        return Model([2] * len(self.tables), self.tables, evidence)


def adder(bits, faults, random):
    circuit = _Circuit(2 * bits)
    return circuit.model(circuit.add(range(bits), range(bits, 2 * bits)), faults, random)


def multiplier(bits, faults, random):
    circuit = _Circuit(2 * bits)
    rows = [[circuit.gate(int.__and__, x, bits + y) for x in range(bits)] for y in range(bits)]
    outputs, total = [], rows[0]
    for row in rows[1:]:
        outputs.append(total[0])
        total = circuit.add(row, total[1:])
    return circuit.model(outputs + total, faults, random)


def _rows(shape, random):
    ranks = np.floor(-np.log2(random.dirichlet(np.ones(shape[-1]), shape[:-1])))
    return ranks - ranks.min(axis=-1, keepdims=True)


def _with_evidence(sizes, tables, random):
    """Sampled from the network, on up to a fifth as many leaves as there are variables."""
    parents = {x for scope, _ in tables for x in scope[:-1]}
    leaves = [x for x in range(len(sizes)) if x not in parents]
    evidence = []
    for _ in range(QUERIES):
        world, waiting = {}, tables
        while waiting:
            later = []
            for scope, costs in waiting:
                if all(x in world for x in scope[:-1]):
                    odds = np.cumsum(0.5 ** costs[tuple(world[x] for x in scope[:-1])])
                    world[scope[-1]] = int(odds.searchsorted(random.random() * odds[-1], "right"))
                else:
                    later.append((scope, costs))
            waiting = later
        seen = random.choice(leaves, min(len(leaves), math.ceil(len(sizes) / 5)), replace=False)
        evidence.append({int(x): world[x] for x in seen})
    return Model(sizes, tables, evidence)


GENERATED = {
    "hidden Markov, 5 × 100": lambda random: hidden_markov(5, 100, random),
    "hidden Markov, 20 × 1,000": lambda random: hidden_markov(20, 1000, random),
    "tree, 500": lambda random: tree(500, random),
    "grid, 10 × 10": lambda random: grid(10, random),
    "grid, 15 × 15": lambda random: grid(15, random),
    "adder, 64 bits": lambda random: adder(64, 6, random),
    "multiplier, 8 bits": lambda random: multiplier(8, 4, random),
}
