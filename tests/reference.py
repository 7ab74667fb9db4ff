"""Rankings by brute force, straight from the definitions, and random inputs for them.

Nothing here uses the product. A world is a tuple of values, and a formula is its text together
with the set of its worlds.
"""

import math
from itertools import product
from typing import NamedTuple


class Refused(Exception):
    """The definition calls this change an error."""


class Prop(NamedTuple):
    text: str
    worlds: frozenset


class Space:
    def __init__(self, domains):
        self.domains = domains
        self.names = list(domains)
        self.values = [(False, True) if d is bool else tuple(d) for d in domains.values()]
        self.worlds = frozenset(product(*self.values))

    def literal(self, chance):
        position = chance.randrange(len(self.names))
        name, values = self.names[position], self.values[position]
        if self.domains[name] is bool:
            allowed = [chance.random() < 0.5]
            text = name if allowed[0] else f"{chance.choice(['not ', '!', '~', '¬'])}{name}"
        else:
            value = chance.choice(values)
            some = chance.sample(values, chance.randint(1, len(values)))
            text, allowed = chance.choice(
                [
                    (f"{name} = {value}", [value]),
                    (f"{name} != {value}", [v for v in values if v != value]),
                    (f"{name} in {{{', '.join(map(str, some))}}}", some),
                ]
            )
        return Prop(text, frozenset(w for w in self.worlds if w[position] in allowed))

    def cube(self, chance, most=3):
        parts = [self.literal(chance) for _ in range(chance.randint(1, most))]
        worlds = frozenset.intersection(*(part.worlds for part in parts))
        return Prop(" and ".join(part.text for part in parts), worlds)

    def formula(self, chance, depth=2):
        if depth == 0 or chance.random() < 0.3:
            return self.cube(chance, 2)
        (a, x), (b, y) = self.formula(chance, depth - 1), self.formula(chance, depth - 1)
        spellings, worlds = chance.choice(
            [
                (["and", "&", "&&", ",", "∧"], x & y),
                (["or", "||", ";", "∨"], x | y),
                (["->", "=>", "→"], (self.worlds - x) | y),
                (["<->", "<=>", "↔"], self.worlds - (x ^ y)),
            ]
        )
        text = f"({a}) {chance.choice(spellings)} ({b})"
        if chance.random() < 0.2:
            return Prop(f"not ({text})", self.worlds - worlds)
        return Prop(text, worlds)

    def models(self, formula):
        """The worlds of one of the product's formulas."""
        return {w for w in self.worlds if formula.holds(dict(zip(self.names, w, strict=True)))}


class Reference:
    """`ranks` holds the known worlds. Each change returns a new reference."""

    def __init__(self, space, ranks, possible=None):
        self.space, self.ranks = space, ranks
        self.possible = space.worlds if possible is None else possible

    def rank(self, worlds):
        return min((r for w, r in self.ranks.items() if w in worlds), default=math.inf)

    def max_rank(self, worlds):
        return max((r for w, r in self.ranks.items() if w in worlds), default=math.inf)

    def best(self, worlds):
        least = self.rank(worlds)
        return {w for w, r in self.ranks.items() if w in worlds and r == least}

    def degree(self, verified, falsified):
        best, against = self.rank(verified), self.rank(falsified)
        if not (verified | falsified) & self.possible:
            return math.inf
        if math.inf in (best, against):
            return 0 if best == against else math.inf if against > best else -math.inf
        return against - best

    def mapped(self, new_rank):
        ranks = {world: new_rank(world, rank) for world, rank in self.ranks.items()}
        return Reference(self.space, ranks, self.possible)

    def normalised(self):
        least = min(self.ranks.values(), default=0)
        return self.mapped(lambda _, rank: rank - least)

    def knowing(self, worlds, rank):
        if self.rank(worlds) < math.inf:
            return self
        if not worlds & self.possible:
            raise Refused
        ranks = self.ranks | dict.fromkeys(worlds & self.possible, rank)
        return Reference(self.space, ranks, self.possible)

    def revise(self, p, strength=1, operator="haeming-peters"):
        k = self.knowing(p, 0)
        rest = self.space.worlds - p
        inside, outside = k.rank(p), k.rank(rest)
        best = k.best(p)
        already = outside > 0
        match operator:
            case "spohn":
                k = k.knowing(rest, strength)
                outside = k.rank(rest)
            case "shenoy":
                return k.mapped(lambda w, r: r if w in p else r + strength).normalised()
            case "darwiche-pearl":
                return k.mapped(lambda w, r: r - inside if w in p else r + 1)
            case "natural":
                return k if already else k.mapped(lambda w, r: 0 if w in best else r + 1)
            case "lexicographic":
                if outside > k.max_rank(p):
                    return k
                strength = k.max_rank(p) - inside + 1
            case "restrained":
                return (
                    k.mapped(lambda w, r: 2 * r + (w not in p)).normalised().revise(p, 1, "natural")
                )
            case _:
                if outside >= strength:
                    return k
        return k.mapped(lambda w, r: r - inside if w in p else r + strength - outside)

    def revise_conditional(self, b, a, strength=1, operator="haeming-peters"):
        verified, falsified = a & b, a - b
        implication = self.space.worlds - falsified
        known = self.rank(implication) < math.inf
        k = self.knowing(verified, max(self.ranks.values()) + 1 if known else 0)
        against, lowest = k.rank(falsified), k.rank(implication)
        best, worst = k.rank(verified), k.max_rank(verified)
        if against == math.inf:
            return k
        if operator == "kern-isberner":
            if best < against:
                return k
            drop = best - k.rank(a)
            return k.mapped(lambda w, r: r - drop if w in verified else r + (w in falsified))
        if against - (best if operator == "haeming-peters-2010" else worst) >= strength:
            return k
        rise = worst - lowest + strength - against
        return k.mapped(lambda w, r: r + rise if w in falsified else r - lowest)

    def contract(self, p):
        if not self.ranks:
            return self
        rest = self.space.worlds - p
        k = self.knowing(rest, 0)
        against = k.rank(rest)
        return k.mapped(lambda w, r: r if w in p else r - against)

    def constrain(self, p):
        if not p & self.possible:
            raise Refused
        ranks = {world: rank for world, rank in self.ranks.items() if world in p}
        return Reference(self.space, ranks, self.possible & p).normalised()

    def condition(self, p):
        return self.constrain(p).knowing(p, 0)

    def projected(self, names, worlds=None):
        positions = [self.space.names.index(name) for name in names]
        ranks = {}
        for world, rank in self.ranks.items():
            if worlds is None or world in worlds:
                key = tuple(world[position] for position in positions)
                ranks[key] = min(rank, ranks.get(key, rank))
        return ranks
