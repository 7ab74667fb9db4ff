"""The inference systems straight from their definitions, over a list of all worlds."""

import math
import random
from itertools import combinations, product

import z3

from ocflogic import BeliefBase, Conditional, Signature
from ocflogic.inference import random_base


def all_worlds(signature):
    return [dict(zip(signature, values, strict=True)) for values in product(*signature.values())]


class Brute:
    """Worlds are known by their positions, and rules by theirs."""

    def __init__(self, signature, rules, facts=(), strengths=None):
        self.strengths = strengths or [1] * len(rules)
        self.worlds = all_worlds(signature)
        self.verifying = [self.where(rule.verified) for rule in rules]
        self.falsifying = [self.where(rule.falsified) for rule in rules]
        allowed = set(range(len(self.worlds))).intersection(*map(self.where, facts))
        self.layers, self.strict = peel(self.verifying, self.falsifying, allowed)
        self.possible = allowed.difference(*(self.falsifying[rule] for rule in self.strict))

    @classmethod
    def of(cls, base):
        return cls(base.signature, base.rules, base.facts, base.strengths)

    @classmethod
    def of_parts(cls, signature, parts):
        """From the `Rule`s of an explanation."""
        rules = [part.conditional for part in parts if not part.is_fact]
        facts = [~part.conditional.antecedent for part in parts if part.is_fact]
        return cls(signature, rules, facts)

    def where(self, formula):
        return {index for index, world in enumerate(self.worlds) if formula.holds(world)}

    def broken(self, world):
        return frozenset(i for i, worlds in enumerate(self.falsifying) if world in worlds)

    def by_layer(self, world):
        return [self.broken(world).intersection(layer) for layer in reversed(self.layers)]

    def z_rank(self, world):
        return max(
            (k + 1 for k, layer in enumerate(self.layers) if self.broken(world) & layer), default=0
        )

    def beats(self, system, world, other):
        if system == "z":
            return self.z_rank(world) < self.z_rank(other)
        mine, theirs = self.by_layer(world), self.by_layer(other)
        if system == "lex":
            return list(map(len, mine)) < list(map(len, theirs))
        return next((a < b for a, b in zip(mine, theirs, strict=True) if a != b), False)

    def entails(self, query, system):
        good = self.where(query.verified) & self.possible
        bad = self.where(query.falsified) & self.possible
        if not bad or not good:
            return not bad
        if system == "p":
            _, strict = peel([*self.verifying, bad], [*self.falsifying, good], self.possible)
            return len(self.verifying) in strict
        if system == "c":
            return not self._is_representable(bad, good, "<=")
        return all(any(self.beats(system, u, w) for u in good) for w in bad)

    def rank(self, worlds, impacts):
        costs = (sum(impacts[i] for i in self.broken(w)) for w in worlds & self.possible)
        return min(costs, default=math.inf)

    def accepts(self, impacts):
        return all(
            self.rank(self.verifying[i], impacts) + self.strengths[i]
            <= self.rank(self.falsifying[i], impacts)
            for layer in self.layers
            for i in layer
        )

    def refutes(self, impacts, query):
        good, bad = (self.rank(self.where(f), impacts) for f in (query.verified, query.falsified))
        return self.accepts(impacts) and bad <= good and bad < math.inf

    def minimal_impacts(self, most):
        """Those with no entry above `most`."""
        rules = range(len(self.verifying))
        choices = [[math.inf] if rule in self.strict else range(most + 1) for rule in rules]
        minimal = []
        for vector in product(*choices):  # a vector comes after all that lie below it
            below = (all(a <= b for a, b in zip(m, vector, strict=True)) for m in minimal)
            if not any(below) and self.accepts(vector):
                minimal.append(vector)
        return minimal

    def least_ranking(self):
        """Raise the worlds that falsify a rule until every rule has its strength."""
        ranks = dict.fromkeys(self.possible, 0)
        while True:
            before = dict(ranks)
            for rule in set().union(*self.layers):
                least = min(ranks[w] for w in self.verifying[rule] & self.possible)
                for world in self.falsifying[rule] & self.possible:
                    ranks[world] = max(ranks[world], least + self.strengths[rule])
            if ranks == before:
                return ranks

    def c_entails(self, query, mode, vectors=None):
        """Over these vectors of impacts, or else over all c-representations."""
        good, bad = (self.where(f) & self.possible for f in (query.verified, query.falsified))
        if not bad or not good:
            return not bad

        def is_somewhere(low, high, relation):
            if vectors is None:
                return self._is_representable(low, high, relation)
            gaps = (self.rank(high, vector) - self.rank(low, vector) for vector in vectors)
            return any(gap >= (relation == "<") for gap in gaps)

        if mode == "sceptical":
            return not is_somewhere(bad, good, "<=")
        is_opposed = mode == "weakly-sceptical" and is_somewhere(bad, good, "<")
        return not is_opposed and is_somewhere(good, bad, "<")

    def _is_representable(self, lower, higher, relation):
        """The whole constraint problem, over unbounded integers."""

        def costs(worlds):
            sets = {self.broken(world) for world in worlds & self.possible}
            least = [s for s in sets if not any(other < s for other in sets)]
            return [f"(+ 0 {' '.join(f'i{rule}' for rule in s)})" for s in least]

        def some_below_all(relation, low, high):
            each = (" ".join(f"({relation} {a} {b})" for b in costs(high)) for a in costs(low))
            return f"(assert (or {' '.join(f'(and true {part})' for part in each)}))"

        rules = [rule for layer in self.layers for rule in layer]
        text = [f"(declare-const i{rule} Int) (assert (>= i{rule} 0))" for rule in rules]
        text += [some_below_all("<", self.verifying[i], self.falsifying[i]) for i in rules]
        solver = z3.SimpleSolver()
        solver.from_string("".join(text) + some_below_all(relation, lower, higher))
        return solver.check() == z3.sat


def peel(verifying, falsifying, worlds):
    layers, left = [], set(range(len(verifying)))
    while True:
        unbroken = worlds.difference(*(falsifying[rule] for rule in left))
        layer = {rule for rule in left if verifying[rule] & unbroken}
        if not layer:
            return layers, left
        layers.append(layer)
        left = left - layer


def proper_subsets(items):
    return (subset for size in range(len(items)) for subset in combinations(items, size))


def random_case(seed, most_rules=8, queries=6):
    """A small base and queries. Some have a many-valued variable, and some a fact."""
    rng = random.Random(seed)
    variables = dict.fromkeys("abcde"[: rng.randint(3, 5)], bool)
    atoms = list(variables)
    if seed % 4 == 0:
        variables["a"] = [1, 2, 3]
        atoms[:1] = ["a = 1", "a = 2", "a in {2, 3}"]

    def formula(sizes):
        literals = [rng.choice(["", "not "]) + a for a in rng.sample(atoms, rng.choice(sizes))]
        return rng.choice([" and ", " and ", " or "]).join(literals) or "true"

    def conditional(sizes):
        return f"({formula([1, 1, 2])} | {formula(sizes)})"

    rules = [conditional([0, 1, 1, 2, 2]) for _ in range(rng.randint(2, most_rules))]
    facts = [f"{formula([1])} -> {formula([1, 2])}"] * (seed % 5 == 0)
    base = BeliefBase(Signature(variables), rules, facts)
    return base, [base.parse_queries(conditional([1, 2, 3]))[0].conditional for _ in range(queries)]


def random_cases(seeds, **options):
    """With its brute-force twin, each random case that has a possible world."""
    for seed in seeds:
        base, queries = random_case(seed, **options)
        brute = Brute.of(base)
        if brute.possible:
            yield base, queries, brute


def dilemmas(seeds, rules):
    """Consistent bases, with queries that set the falsifying of some rules against others'."""
    for seed in seeds:
        rng, base = random.Random(seed), random_base(4, rules, seed)
        base = BeliefBase(base.signature, base, strengths=rng.choices([1, 1, 2, 3], k=rules))
        queries = []
        for _ in range(5):
            one, two, three = (rule.falsified for rule in rng.sample(base.rules, 3))
            queries.append(Conditional(one, one | rng.choice([two, two & three, two | three])))
        yield base, queries, Brute.of(base)


def pigeonhole(holes=13):
    """Atoms, and a contradiction over them that no SAT solver sees through in hours."""
    seats = [[f"s{pigeon}_{hole}" for hole in range(holes)] for pigeon in range(holes + 1)]
    clauses = [f"({';'.join(row)})" for row in seats]
    for column in zip(*seats, strict=True):
        clauses += [f"(!{one};!{other})" for one, other in combinations(column, 2)]
    return [seat for row in seats for seat in row], ",".join(clauses)
