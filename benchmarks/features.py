"""How a feature ranking's operations grow, up to 100,000 stored worlds over 10,000 features.

    python benchmarks/features.py

Each observation has 25 features. They are drawn evenly, or by Zipf's law, under which the common
ones are in most worlds. The first row is the yardstick: one pass over all observations in Python.
"""

import itertools
import os
import random
import statistics
import tempfile

from measure import cpu_time, duration, print_table

from ocflogic.features import FeatureRanking

FEATURES = [f"f{number}" for number in range(10_000)]
SIGNATURE = {"label": range(10)}
WEIGHTS = {"even": None, "Zipf": list(itertools.accumulate(1 / n for n in range(1, 10_001)))}
SHAPES = [(1_000, "even", 0), (10_000, "even", 0), (100_000, "even", 0)]
SHAPES += [(100_000, "even", 0.3), (100_000, "Zipf", 0), (100_000, "Zipf", 0.3)]


def dice(stored, observed):
    return 2 * len(stored & observed) / (len(stored) + len(observed))


def timings(worlds, law, threshold):
    seen = [set(random.choices(FEATURES, cum_weights=WEIGHTS[law], k=25)) for _ in range(worlds)]
    rows = [(features, f"label = {n % 10}", n % 1000) for n, features in enumerate(seen)]
    building, ranking = cpu_time(lambda: FeatureRanking.from_ranks(SIGNATURE, rows, threshold))
    custom = FeatureRanking.from_ranks(SIGNATURE, rows, threshold, dice)

    def each(query, repeats=9):
        glimpses = [set(sorted(features)[5:]) for features in random.sample(seen, repeats)]
        return statistics.median(cpu_time(lambda g=g: query(g))[0] for g in glimpses)

    with tempfile.TemporaryDirectory() as folder:
        path = os.path.join(folder, "ranking.json")
        return {
            "bare scan": each(lambda g: [len(g & s) / len(g | s) > threshold for s in seen], 3),
            "rank": each(lambda g: ranking.rank("label = 3", given=g)),
            "believes, from text": each(lambda g: ranking.believes(f"(label=3 | {','.join(g)})")),
            "most_plausible": each(ranking.most_plausible),
            "revise": each(lambda g: ranking.revise("label = 3", given=g)),
            "rank, plain function": each(lambda g: custom.rank("label = 3", given=g), 3),
            "print": each(lambda _: str(ranking), 3),
            "from_ranks": building,
            "save": cpu_time(lambda: ranking.save(path))[0],
            "load": cpu_time(lambda: FeatureRanking.load(path))[0],
        }


if __name__ == "__main__":
    columns = [timings(*shape) for shape in SHAPES]
    print_table(
        ["", *(f"{worlds:,} {law}, t = {threshold}" for worlds, law, threshold in SHAPES)],
        ([name, *(duration(column[name]) for column in columns)] for name in columns[0]),
    )
