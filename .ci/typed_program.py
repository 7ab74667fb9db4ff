"""A user's program. It must pass strict mypy against the wheel, with no expression of type Any."""

from typing import assert_type

from ocflogic import BeliefBase, Formula, OcfError, Ranking, parse, time_limit
from ocflogic.features import FeatureRanking, Recogniser

names = ["bird", "flies"]
k = Ranking.uniform(names).revise("(flies | bird)", strength=2)
assert_type(k.rank("bird and not flies"), int | float)
assert_type(k.beliefs(), Formula)
assert k.believes(parse("(flies | bird)", names))
weights = {"bird": 1, "flies": 2}
assert_type(Ranking.from_weights(names, weights), Ranking)
for world, rank in k.worlds():
    assert_type(world["bird"], bool | int | str)
    assert_type(rank, int)

base = BeliefBase(names, ["(flies | bird)"])
with time_limit(60):
    assert_type(base.entails("(flies | bird)", system="z"), bool)
assert_type(base.ranking("z"), Ranking)

seen = FeatureRanking(["swims"]).revise("swims", given={"bill", "wings"})
assert_type(seen.believes("(swims | bill)"), bool)
reader = Recogniser({"digit": range(10)}).fit([({3, 12}, {"digit": 7})])
assert_type(reader.ranking({3}), Ranking)

try:
    # Under --strict this comment is an error unless the checker sees the mistake.
    k.revise(3.5)  # type: ignore[arg-type]
except OcfError as error:
    assert_type(error.line, int | None)
