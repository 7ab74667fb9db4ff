"""Freshly generated histories of several shapes. `size` is about the number of revisions."""

import math
from typing import NamedTuple

from ocflogic import Network, Ranking


class Workload(NamedTuple):
    domains: dict
    conditionals: list
    start: str = "uniform"
    operator: str = "haeming-peters"
    network: dict | None = None  # then its tables make the ranking, and the rules only bases

    def literal(self, chance, name=None):
        name = name or chance.choice(list(self.domains))
        if self.domains[name] is bool:
            return chance.choice([name, f"not {name}"])
        return f"{name} = {chance.choice(self.domains[name])}"

    def last_value(self, name):
        return name if self.domains[name] is bool else f"{name} = {self.domains[name][-1]}"

    def literals(self, chance, count):
        return [self.literal(chance, name) for name in chance.sample(list(self.domains), count)]

    def ranking(self, engine="auto"):
        if self.network:
            return Network(self.domains, self.network).ranking(engine).revise("x0 = 1", 1, "shenoy")
        ranking = getattr(Ranking, self.start)(self.domains, engine)
        for query, strength in self.revisions():
            ranking = ranking.revise(query, strength, self.operator)
        return ranking

    def revisions(self):
        if self.operator == "haeming-peters":
            return [(conditional, 1) for conditional in self.conditionals]
        sides = (conditional[1:-1].split(" | ") for conditional in self.conditionals)
        return [(f"{a} -> {b}", 1 + number % 3) for number, (b, a) in enumerate(sides)]

    def script(self):
        lines = [
            f"var {name}" + ("" if domain is bool else f" in {{{domain[0]}..{domain[-1]}}}")
            for name, domain in self.domains.items()
        ]
        if self.network:
            for name, (parents, ranks) in self.network.items():
                lines.append(
                    f"table {name}{' given ' * bool(parents)}{', '.join(parents)} = {ranks}"
                )
            return [*lines, "start network", "revise x0 = 1 operator shenoy"]
        how = f" operator {self.operator}"
        revisions = (f"revise {query} strength {n}{how}" for query, n in self.revisions())
        return [*lines, f"start {self.start}", *revisions]


def booleans(count):
    return {f"x{i}": bool for i in range(count)}


def random_rules(domains, count, chance, start="uniform", joiner=" and "):
    workload = Workload(domains, [], start)
    for _ in range(count):
        consequent, *antecedent = workload.literals(chance, chance.choice((2, 3)))
        workload.conditionals.append(f"({consequent} | {joiner.join(antecedent)})")
    return workload


def sparse(size, chance):
    return random_rules(booleans(size * 10 // 3), size, chance)


def dense(size, chance):
    return random_rules(booleans(size // 3 + 3), size, chance)


def disjunctive(size, chance):
    return random_rules(booleans(size * 10 // 3), size, chance, joiner=" or ")


def chain(size, chance):
    rules = [f"(x{i + 1} | x{i})" for i in range(size)]
    chance.shuffle(rules)
    return Workload(booleans(size + 1), rules)


def hierarchy(size, chance):
    """Classes in a tree. Each has a property of its own, or makes an exception to its parent's."""
    classes = size // 2 + 1
    rules, trait, has = ["(x1 | x0)"], {0: 1}, {0: True}
    for child in range(1, classes):
        parent = chance.randrange(max(1, child // 2))
        exception = chance.random() < 0.4
        trait[child] = trait[parent] if exception else 2 * child + 1
        has[child] = not has[parent] if exception else True
        rules.append(f"(x{2 * parent} | x{2 * child})")
        rules.append(f"({'' if has[child] else 'not '}x{trait[child]} | x{2 * child})")
    return Workload(booleans(2 * classes), rules)


def grid(size, chance):
    side = math.isqrt(size // 2) + 1
    workload = Workload(booleans(side * side), [])
    for cell in range(side * side):
        for other in (cell + 1,) * bool((cell + 1) % side) + (cell + side,):
            if other < side * side:
                pair = (workload.literal(chance, f"x{i}") for i in (cell, other))
                workload.conditionals.append("({} | {})".format(*pair))
    return workload


def many_valued(size, chance):
    return random_rules({f"x{i}": range(5) for i in range(size // 2 + 3)}, size, chance)


def large_domains(size, chance):
    return random_rules({f"x{i}": range(size) for i in range(8)}, size, chance)


def long_history(size, chance):
    return random_rules(booleans(14), size, chance)


def repeats(size, chance):
    pair = ["(x0 | x1)", "(not x0 | x1)"]
    return Workload(booleans(20), [pair[i % 20 == 0] for i in range(size)])


def sceptic(size, chance):
    return random_rules(booleans(size * 10 // 3), size, chance, start="empty")


def known_states(size, chance):
    """As an agent learns: from nothing, one whole state at a time."""
    workload = Workload(booleans(16) | {"x16": range(4)}, [], "empty")
    states = [
        " and ".join(workload.literal(chance, name) for name in booleans(16))
        for _ in range(size // 2)
    ]
    for _ in range(size):
        workload.conditionals.append(f"(x16 = {chance.randrange(4)} | {chance.choice(states)})")
    return workload


def shenoy(size, chance):
    """Many small weights: evidence of strength 1 to 3 on nearby variables."""
    workload = Workload(booleans(size // 2 + 8), [], operator="shenoy")
    for _ in range(size):
        first = chance.randrange(size // 2)
        near = chance.sample(range(first, first + 8), 3)
        literals = (workload.literal(chance, f"x{i}") for i in near)
        workload.conditionals.append("({} | {} and {})".format(*literals))
    return workload


def spohn(size, chance):
    return grid(size, chance)._replace(operator="spohn")


def network(size, chance):
    """Variables of three values, each with up to two parents among the six before it."""

    def ranks(parents):
        if parents:
            return [ranks(parents - 1) for _ in range(3)]
        return chance.sample([0, chance.randrange(4), chance.choice([1, 2, 5, 5, 5, 8])], 3)

    domains, tables = {f"x{i}": range(3) for i in range(size)}, {}
    for i in range(size):
        parents = chance.sample(range(max(0, i - 6), i), min(i, 2))
        tables[f"x{i}"] = [f"x{parent}" for parent in parents], ranks(len(parents))
    return random_rules(domains, size, chance)._replace(network=tables)


SHAPES = {
    shape.__name__: shape
    for shape in (
        *(sparse, dense, disjunctive, chain, hierarchy, grid),
        *(many_valued, large_domains, long_history, repeats, sceptic, known_states),
        *(shenoy, spohn, network),
    )
}
