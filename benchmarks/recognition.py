"""How well a `Recogniser` reads real data, and how fast it is with 100,000 stored examples.

    python benchmarks/recognition.py [accuracy] [sums] [speed]

The data come with scikit-learn and with Python. Every method gets the same sets of features. Two
thirds of a shuffled set are for learning, and each figure is the mean of five shuffles.
"""

import ast
import itertools
import os
import random
import statistics
import sys
import sysconfig
import tempfile
from functools import cache, partial, reduce
from pathlib import Path

import numpy as np
from measure import cpu_time, duration, print_table
from sklearn import datasets
from sklearn.naive_bayes import MultinomialNB
from sklearn.preprocessing import MultiLabelBinarizer

from ocflogic import Ranking
from ocflogic.features import Recogniser

SEEDS = range(100, 105)
MODULES = """argparse ast bisect calendar configparser difflib doctest fnmatch ftplib gzip heapq
inspect ipaddress mailbox pickle pydoc smtplib statistics tarfile threading typing""".split()  # noqa: SIM905


def digits(rng, dropped=0.0):
    """The pixels above 7 of handwritten digits."""
    data = datasets.load_digits()
    dark = (data.data > 7) & (rng.random(data.data.shape) >= dropped)
    return [set(np.flatnonzero(row).tolist()) for row in dark], data.target.tolist()


@cache
def functions():
    """The names that a function of the standard library uses; its module is the label."""
    seen, labels = [], []
    for label, module in enumerate(MODULES):
        source = Path(sysconfig.get_path("stdlib"), f"{module}.py").read_text("utf-8")
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, ast.FunctionDef):
                names = (getattr(part, "id", getattr(part, "attr", "")) for part in ast.walk(node))
                seen.append(set(filter(None, names)))
                labels.append(label)
    return seen, labels


def measurements(load, rng):
    """For each measurement, the fifth of all values that it lies in."""
    data = load()
    edges = np.quantile(data.data, [0.2, 0.4, 0.6, 0.8], axis=0)
    fifths = (data.data[:, None] > edges).sum(axis=1)
    return [{f"{column}:{n}" for column, n in enumerate(row)} for row in fifths], data.target


def visual_words(rng):
    """Shifted, noisy views of 48 tiles of two photographs. A word is the hash of an 8×8 patch."""
    planes, seen, labels = rng.normal(size=(64, 12)), [], []
    greys = [image.mean(axis=2) for image in datasets.load_sample_images().images]
    tiles = itertools.product(greys, range(0, 384, 96), range(0, 576, 96))
    for label, (grey, top, left) in enumerate(tiles):
        for down, right in rng.integers(0, 24, (15, 2)):
            view = grey[top + down :, left + right :][:96, :96] + rng.normal(0, 3, (96, 96))
            windows = np.lib.stride_tricks.sliding_window_view(view, (8, 8))
            patches = windows[::6, ::6].reshape(-1, 64)
            signs = (patches - patches.mean(axis=1, keepdims=True)) @ planes > 0
            seen.append(set((signs @ 2 ** np.arange(12)).tolist()))
            labels.append(label)
    return seen, labels


SETS = {
    "digits": digits,
    "digits, 30% of the features dropped": partial(digits, dropped=0.3),
    "functions": lambda _: functions(),
    "iris": partial(measurements, datasets.load_iris),
    "wine": partial(measurements, datasets.load_wine),
    "breast cancer": partial(measurements, datasets.load_breast_cancer),
    "visual words": visual_words,
}


def split(make, seed, shuffled=True):
    rng = np.random.default_rng(seed)
    pairs = list(zip(*make(rng), strict=True))
    if shuffled:
        random.Random(seed).shuffle(pairs)
    cut = 1200 if len(pairs) == 1797 else 2 * len(pairs) // 3
    return pairs[:cut], pairs[cut:]


def accuracies(learning, testing):
    """Of nearest neighbour, naive Bayes and the recogniser; and the share that the last stores."""
    (seen, labels), (queries, truth) = (zip(*part, strict=True) for part in (learning, testing))
    table = MultiLabelBinarizer(sparse_output=True).fit_transform(seen + queries)
    known, asked = table[: len(seen)], table[len(seen) :]
    shared = (asked @ known.T).toarray()
    either = np.add.outer(list(map(len, queries)), list(map(len, seen))) - shared
    reader = Recogniser({"label": range(max(labels + truth) + 1)}).fit(learning)
    guesses = [
        np.array(labels)[(shared / np.maximum(either, 1)).argmax(axis=1)],
        MultinomialNB().fit(known, labels).predict(asked),
        np.array([reader.most_plausible(query)[0]["label"] for query in queries]),
    ]
    return [*(np.mean(each == truth) for each in guesses), len(reader.examples) / len(seen)]


def accuracy():
    def row(name, splits):
        figures = np.array([accuracies(*each) for each in splits])
        means = [f"{mean:.3f}" for mean in figures.mean(axis=0)]
        return [name, *means[:3], f"{figures[:, 2].min():.3f}", f"{figures[:, 3].mean():.0%}"]

    rows = (row(name, [split(make, seed) for seed in SEEDS]) for name, make in SETS.items())
    unshuffled = row("digits in their own order", [split(digits, 0, shuffled=False)])
    header = ["set", "nearest neighbour", "naive Bayes", "Recogniser", "its worst", "stored"]
    print_table(header, itertools.chain(rows, [unshuffled]))


def sums():
    def row(name):
        right = []
        for seed in SEEDS:
            learning, testing = split(SETS[name], seed)
            reader = Recogniser({"digit": range(10)}).fit(learning)
            for start in range(0, len(testing) - 3, 4):
                number = dict(zip("abcd", testing[start:], strict=False))
                each = [reader.ranking(x, rename={"digit": at}) for at, (x, _) in number.items()]
                seen = reduce(Ranking.combine, each)
                known = seen.condition(f"a + b + c + d = {sum(y for _, y in number.values())}")
                worlds = [ranking.most_plausible()[0][0] for ranking in (seen, known)]
                right.append([[w[at] == y for at, (_, y) in number.items()] for w in worlds])
        shares = [*np.mean(right, axis=(0, 2)), *np.all(right, axis=2).mean(axis=0)]
        return [name, *(f"{share:.3f}" for share in shares)]

    header = ["set", "digit alone", "digit with the sum", "number alone", "number with the sum"]
    print_table(header, map(row, list(SETS)[:2]))


def timings(features, labels, size=100_000):
    rng = random.Random(0)
    pairs = [(set(rng.sample(range(features), 25)), n % labels) for n in range(size)]
    queries = [set(rng.sample(range(features), 25)) for _ in range(9)]
    reader = Recogniser({"label": range(labels)})

    def each(call, repeats=9):
        return statistics.median(cpu_time(partial(call, query))[0] for query in queries[:repeats])

    with tempfile.TemporaryDirectory() as folder:
        path = os.path.join(folder, "reader.json")
        return {
            "bare scan": each(lambda q: max(len(q & x) / len(q | x) for x, _ in pairs), 3),
            "fit, keeping all": cpu_time(lambda: reader.fit(pairs, keep_all=True))[0],
            "most_plausible": each(reader.most_plausible),
            "ranking, and a rank from it": each(lambda q: reader.ranking(q).rank("label = 3")),
            "why": each(reader.why),
            "learn": each(lambda q: reader.learn(q, 3)),
            "save": cpu_time(lambda: reader.save(path))[0],
            "load": cpu_time(lambda: Recogniser.load(path))[0],
        }


def speed():
    shapes = [(10_000, 10), (64, 10), (10_000, 1_000)]
    columns = [timings(*shape) for shape in shapes]
    print_table(
        ["", *(f"{features:,} features, {labels:,} labels" for features, labels in shapes)],
        ([name, *(duration(column[name]) for column in columns)] for name in columns[0]),
    )


if __name__ == "__main__":
    for part in (accuracy, sums, speed):
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            part()
