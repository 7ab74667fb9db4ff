"""Feature entailment straight from the definitions, over a dictionary of worlds."""

import math
from fractions import Fraction

# Squared, so that the cosine stays exact.
SQUARED = {
    "jaccard": lambda a, b: Fraction(len(a & b), len(a | b)) ** 2,
    "overlap": lambda a, b: Fraction(len(a & b), min(len(a), len(b))) ** 2,
    "cosine": lambda a, b: Fraction(len(a & b) ** 2, len(a) * len(b)),
}


class Brute:
    """A world is a pair of features and one value."""

    def __init__(self, threshold, similarity):
        self.bar, self.squared, self.ranks = Fraction(str(threshold)) ** 2, SQUARED[similarity], {}

    def like(self, seen):
        return {
            world
            for world in self.ranks
            if world[0] == seen or (world[0] and seen and self.squared(world[0], seen) > self.bar)
        }

    def split(self, seen, values):
        verified = {world for world in self.like(seen) if world[1] in values}
        return verified, self.like(seen) - verified

    def least(self, worlds):
        return min((self.ranks[world] for world in worlds), default=math.inf)

    def move(self, *moves):
        for worlds, amount in moves:
            for world in worlds:
                self.ranks[world] += amount

    def revise_formula(self, seen, values, strength):
        if not self.split(seen, values)[0]:
            self.ranks |= {(seen, value): 0 for value in values}
        inside = self.split(seen, values)[0]
        outside = set(self.ranks) - inside
        if self.least(outside) < strength:
            self.move((inside, -self.least(inside)), (outside, strength - self.least(outside)))

    def revise_conditional(self, seen, values, strength, operator):
        verified, falsified = self.split(seen, values)
        if not verified:
            rank = max(self.ranks.values()) + 1 if set(self.ranks) - falsified else 0
            self.ranks |= {(seen, value): rank for value in values}
        verified, falsified = self.split(seen, values)
        implied = set(self.ranks) - falsified
        best, against, floor = map(self.least, (verified, falsified, implied))
        worst = max(self.ranks[world] for world in verified)
        if operator == "kern-isberner":
            if best >= against:
                self.move((verified, against - best), (falsified, 1))
        elif against - (worst if operator == "haeming-peters" else best) < strength:
            self.move((implied, -floor), (falsified, worst - floor + strength - against))
