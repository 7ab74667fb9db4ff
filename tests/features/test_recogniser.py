import math
import pickle
import random
from collections import Counter

import numpy as np
import pytest

from ocflogic import OcfError, Ranking, TooLarge, Undecided, time_limit
from ocflogic.features import CountSimilarity, FeatureRanking, Recogniser, overlap
from ocflogic.features.recognition import neighbours
from ocflogic.features.recognition.frequencies import Frequencies
from tests.features.damage import damaged_copies

PETS = {"animal": ["cat", "duck", "newt"], "tame": bool}
LESSONS = [
    ({"fur", "tail", "collar"}, {"animal": "cat", "tame": True}),
    ({"fur", "tail", "scars"}, "animal = cat and not tame"),
    ({"bill", "wings", "tail"}, {"tame": False, "animal": "duck"}),
]
BY_PRODUCTS = {
    "jaccard": lambda xm, mm, xx: xm / (mm + xx - xm),
    "cosine": lambda xm, mm, xx: xm / math.sqrt(mm * xx),
}


def costs_by_definition(met, stored, seen, name):
    """Each label's distance plus surprise, one label and one feature at a time."""

    def alike(examples):
        mean = Counter(feature for example in examples for feature in example)
        shared = sum(mean[feature] for feature in seen) / len(examples)
        square = sum(count**2 for count in mean.values()) / len(examples) ** 2
        return BY_PRODUCTS[name](shared, square, len(seen))

    usual_size, costs = sum(len(features) for features, _ in met) / len(met), {}
    for label in {label for _, label in met}:
        near = [features for features, its in stored if its == label and features & seen]
        if name == "overlap":
            best = max((overlap(features, seen) for features in near), default=0)
        else:
            near.sort(key=lambda features: -round(alike([features]), 9))
            best = max((alike(near[:k]) for k in range(1, 1 + min(5, len(near)))), default=0)
        own = [features for features, its in met if its == label]
        costs[label] = 100 * (1 - best) - math.log2(len(own) / len(met))
        for feature in seen:
            if usual := sum(feature in features for features, _ in met) / len(met):
                count = sum(feature in features for features in own)
                costs[label] -= math.log2((count + usual) / (sum(map(len, own)) / usual_size + 1))
    return costs


@pytest.mark.parametrize("name", ["jaccard", "cosine", "overlap"])
def test_ranks_and_storing_follow_the_definition(name):
    rng = random.Random(5)
    reader, met, stored = Recogniser({"c": range(5)}, name), [], []
    for _ in range(120):
        label = rng.choice([0, 0, 0, 1, 1, 2, 3])
        seen = frozenset(map(str, rng.sample(range(3 * label, 3 * label + 10), rng.randint(1, 6))))
        costs = costs_by_definition(met, stored, seen, name) if met else {}
        ranks = {c: math.ceil(cost - min(costs.values()) - 1e-9) for c, cost in costs.items()}
        assert {world["c"]: rank for world, rank in reader.ranking(seen).worlds()} == ranks
        assert {each.label["c"]: each.rank for each in reader.why(seen).candidates} == ranks
        assert reader.most_plausible(seen) == [{"c": c} for c in sorted(ranks) if not ranks[c]]
        own = costs.pop(label, math.inf)
        if min(costs.values(), default=-math.inf) - own <= 16 and (seen, label) not in stored:
            stored.append((seen, label))
        met.append((seen, label))
        reader.learn(seen, label)
    assert [(frozenset(features), label["c"]) for features, label in reader.examples] == stored
    assert len(stored) < reader.learned == 120


def test_real_digits_are_read_from_half_of_the_examples():
    digits = pytest.importorskip("sklearn.datasets").load_digits()
    pairs = [(np.flatnonzero(x > 7), y) for x, y in zip(digits.data, digits.target, strict=True)]
    random.Random(0).shuffle(pairs)
    reader = Recogniser({"digit": range(10)}).fit(pairs[:1200])
    assert np.mean([reader.most_plausible(x) == [{"digit": y}] for x, y in pairs[1200:]]) > 0.935
    assert len(reader.examples) < 0.55 * 1200


def test_rules_combine_with_what_is_seen():
    ranking = Recogniser(PETS).fit(LESSONS).ranking({"fur", "tail", "collar"})
    assert isinstance(ranking, Ranking)
    assert ranking.believes("animal = cat and tame")
    assert ranking.condition("not tame").believes("animal = cat")
    assert ranking.rank("animal = newt") == math.inf
    assert ranking.revise("animal = newt").believes("animal = newt")


def test_without_evidence_the_labels_rank_by_how_often_they_came():
    reader = Recogniser(["ok"])
    assert (reader.most_plausible({"a"}), reader.ranking({"a"}).count()) == ([], 0)
    assert "no example" in str(reader.why({"a"}))
    reader.fit([(set(), True), ({"b"}, False)])
    assert len(reader.most_plausible({"new"})) == 2
    reader.fit([({"c"}, True)] * 7)
    assert reader.ranking(set()).degree("ok") == 3


def test_a_function_as_similarity_gives_what_the_index_gives():
    plain = Recogniser(PETS, lambda stored, observed: overlap(stored, observed)).fit(LESSONS)
    indexed = Recogniser(PETS, overlap).fit(LESSONS)
    for seen in ({"fur"}, {"tail", "bill", "x"}, {"x"}):
        assert plain.why(seen).data() == indexed.why(seen).data()


def test_the_evidence_is_short_and_keeps_text_as_text():
    pairs = [({"<b>\x1b[2J", *range(n, n + 500)}, n % 9) for n in range(60)]
    evidence = Recogniser({"c": range(9)}).fit(pairs).why(pairs[0][0])
    assert evidence.candidates[0].nearest[0][1] == 1
    assert "6 more labels" in str(evidence)
    assert len(str(evidence)) < 1500
    assert "\x1b" not in str(evidence)
    assert "<b>" not in evidence._repr_html_()


def test_a_copy_goes_on_learning_as_the_original_does(tmp_path):
    reader = Recogniser(PETS, "cosine").fit(LESSONS * 3)
    reader.save(tmp_path / "reader.json")
    copies = [Recogniser.load(tmp_path / "reader.json"), pickle.loads(pickle.dumps(reader))]
    for each in (reader, *copies):
        each.learn({"tail", 7}, "animal = newt and tame")
    for copy in copies:
        assert (copy.learned, copy.examples) == (10, reader.examples)
        assert copy.why({"tail", "fur"}).data() == reader.why({"tail", "fur"}).data()
    with pytest.raises(OcfError, match="holds a saved recogniser"):
        FeatureRanking.load(tmp_path / "reader.json")


def test_damage_gives_an_error_or_a_sound_recogniser(tmp_path):
    source, path, refused = tmp_path / "reader.json", tmp_path / "damaged.json", 0
    Recogniser(PETS).fit(LESSONS).save(source)
    for _ in damaged_copies(source, path, 300):
        try:
            reader = Recogniser.load(path)
        except OcfError:
            refused += 1
        else:
            assert reader.ranking({"fur", "tail"}).rank("true") == 0
    assert refused > 150


def test_an_interrupted_lesson_leaves_a_sound_recogniser(monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    for owner, method in [(Frequencies, "add"), (neighbours.ObservationIndex, "append")]:
        reader = Recogniser({"c": range(3)}).learn({"a"}, 0)
        with monkeypatch.context() as patch:
            patch.setattr(owner, method, interrupt)
            with pytest.raises(KeyboardInterrupt):
                reader.learn({"b"}, 1)
        assert reader.most_plausible({"a"}) == [{"c": 0}]
        assert reader.learn({"d"}, 2).most_plausible({"d"}) == [{"c": 2}]
        assert reader.examples == ((("a",), {"c": 0}), (("d",), {"c": 2}))


def test_limits_of_time_and_size(monkeypatch):
    reader = Recogniser(PETS)
    with pytest.raises(Undecided), time_limit(0):
        reader.fit(LESSONS[:1])
    monkeypatch.setattr(neighbours, "MOST_EXAMPLES", 2)
    with pytest.raises(TooLarge, match="at most 2 examples"):
        reader.fit(LESSONS)
    assert reader.learned == 2


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda r: Recogniser([]), "needs a variable"),
        (lambda r: r.learn({"fur"}, {"animal": "cat"}), "no value to 'tame'"),
        (lambda r: r.learn({"fur"}, {"animal": "cta", "tame": True}), "did you mean 'cat'"),
        (lambda r: r.learn({"fur"}, {"animl": "cat", "tame": True}), "did you mean 'animal'"),
        (lambda r: r.learn({"fur"}, "animal = cat"), "exactly one world"),
        (lambda r: r.learn({"fur"}, "tame and not tame"), "allows none"),
        (lambda r: r.learn({"fur"}, 3), "a label is a mapping"),
        (lambda r: r.learn("fur", LESSONS[0][1]), "set of features"),
        (lambda r: r.fit([*LESSONS, ({0.5}, LESSONS[0][1])]), "example 4: .*flatnonzero"),
        (lambda r: r.fit([{"fur", "tail"}]), "list of pairs"),
        (lambda r: r.fit(None), "list of pairs"),
        (lambda r: r.ranking({"fur"}, rename={"tame": "animal"}), "same name"),
        (lambda r: r.ranking({"fur"}, rename={"wild": "x"}), "wild"),
        (lambda r: Recogniser({"d": range(3)}).learn({"a"}, 3), "no value '3'"),
        (
            lambda r: Recogniser(PETS, CountSimilarity("n", lambda n, a, b: n)).fit(LESSONS),
            "between 0 and 1",
        ),
    ],
)
def test_mistakes_are_explained_and_teach_nothing(mistake, message):
    reader = Recogniser(PETS)
    with pytest.raises(OcfError, match=message):
        mistake(reader)
    assert reader.learned == 0
