"""Recognising animals from whatever an unreliable detector reports."""

from ocflogic.features import FeatureRanking, overlap

ANIMALS = {"animal": ["cat", "duck", "platypus"], "swims": bool}
LESSONS = [
    ({"fur", "whiskers", "paws", "tail"}, "animal = cat and not swims"),
    ({"feathers", "bill", "webbed feet", "wings"}, "animal = duck and swims"),
    ({"fur", "bill", "webbed feet", "tail"}, "animal = platypus and swims"),
]
GLIMPSES = [{"whiskers", "paws"}, {"bill", "wings"}, {"bill", "fur", "tail"}, {"scales"}]

# Overlap forgives missing features, which the Jaccard index counts against a match.
ranking = FeatureRanking(ANIMALS, threshold=0.7, similarity=overlap)
for features, what in LESSONS:
    ranking = ranking.revise(what, given=features)
print(ranking, end="\n\n")

for glimpse in GLIMPSES:
    guesses = [world["animal"] for world in ranking.most_plausible(glimpse)]
    print(f"{', '.join(sorted(glimpse))}: {' or '.join(guesses) or 'never seen the like'}")

# A furry tail fits the cat, which was met first, until a revision says otherwise.
rule = "(swims | fur and tail)"
print(f"\n{rule} before: {ranking.believes(rule)}, after: {ranking.revise(rule).believes(rule)}")
