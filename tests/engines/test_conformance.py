"""One suite for every implementation of the four primitives, against a dictionary of ranks."""

import random
from itertools import product

import pytest

from ocflogic import Signature, parse
from ocflogic.engines.choice import new_engine
from ocflogic.features.index import ObservationIndex
from ocflogic.features.store import FeatureStore, Selection
from ocflogic.logic.variable import Variable
from ocflogic.ranking.edits import Recorder
from ocflogic.rl.agents.patterns import PatternRanking, PatternWorlds
from tests.ranking.histories import SPACES


class OnEngine:
    """Each subject has `ranks`, its `worlds`, those `known` at rank 0, and draws propositions."""

    def __init__(self, ranks_for):
        self.space = SPACES[1]
        self.ranks = ranks_for(Signature(self.space.domains))
        self.worlds, self.known = set(self.space.worlds), set()

    def draw(self, chance):
        text, worlds = self.space.formula(chance)
        return parse(text, self.space.domains), set(worlds)


class OnFeatureStore:
    def __init__(self):
        self.ranks = FeatureStore(6, ObservationIndex(0, "jaccard"))
        self.worlds, self.known = set(range(6)), set()

    def draw(self, chance):
        values = frozenset(chance.sample(range(6), chance.randint(0, 3)))
        return Selection(None, values), set(values)


class OnAgentsTable:
    def __init__(self):
        variables = [Variable("x", range(2)), Variable("y", range(3))]
        self.ranks = PatternRanking(variables, Variable("action", range(3)), "haeming-peters")
        self.worlds = self.known = set(product(range(2), range(3), range(3)))

    def draw(self, chance):
        x, y = (chance.choice([None, *range(size)]) for size in (2, 3))
        actions = chance.sample(range(3), chance.randint(0, 3))
        worlds = {
            w for w in self.worlds if x in (None, w[0]) and y in (None, w[1]) and w[2] in actions
        }
        return PatternWorlds((x, y), actions), worlds


def check_primitives(subject, chance):
    ranks, expected = subject.ranks, dict.fromkeys(subject.known, 0)

    def draw():
        if chance.random() < 0.1:
            return ranks.everything, subject.worlds
        proposition, worlds = subject.draw(chance)
        for _ in range(chance.choice([0, 0, 1, 1, 2])):
            proposition, worlds = ~proposition, subject.worlds - worlds
        return proposition, worlds

    for _ in range(12):
        proposition, worlds = draw()
        amount = chance.choice([-3, 0, 1, 2, 2**70])
        if worlds.isdisjoint(expected):
            assert ranks.include(proposition, amount) == bool(worlds)
            expected |= dict.fromkeys(worlds, amount)
        else:
            ranks.shift(proposition, amount)
            expected = {
                world: rank + amount * (world in worlds) for world, rank in expected.items()
            }
        for proposition, worlds in (draw() for _ in range(4)):
            among = [expected[world] for world in worlds & expected.keys()]
            assert ranks.least(proposition) == min(among, default=None)
            assert ranks.greatest(proposition) == max(among, default=None)


@pytest.mark.parametrize("seed", range(4))
def test_engines(every_method, seed):
    subject = OnEngine(lambda signature: new_engine(every_method, signature))
    check_primitives(subject, random.Random(seed))


@pytest.mark.parametrize(
    "new_subject",
    [
        OnFeatureStore,
        OnAgentsTable,
        lambda: OnEngine(lambda signature: Recorder(new_engine("sat", signature))),
    ],
    ids=["feature store", "agents' table", "recorder"],
)
def test_other_implementations(new_subject):
    for seed in range(30):
        check_primitives(new_subject(), random.Random(seed))
