import math
import random
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from ocflogic import OcfError, Ranking, parse
from ocflogic.features import CountSimilarity, FeatureRanking, cosine, jaccard, observation, overlap
from ocflogic.features import store as store_module
from ocflogic.features.index import ObservationIndex
from ocflogic.features.language import Language
from ocflogic.features.store import FeatureStore, Selection
from tests.features.brute import Brute

SIGNATURE = {"v": range(4)}
OPERATORS = ["haeming-peters", "haeming-peters-2010", "kern-isberner"]
PETS = {"animal": ["cat", "dog"], "tame": bool}


def draw(rng, features="abcdefg"):
    seen = frozenset(rng.sample(features, rng.randint(0, 4)))
    values = rng.sample(range(4), rng.randint(1, 3))
    return seen, values, f"v in {set(values)}"


def table(ranking):
    return {(frozenset(w.features), w.values["v"]): rank for w, rank in ranking.worlds()}


@pytest.mark.parametrize("similarity", [jaccard, overlap, cosine], ids=lambda s: s.name)
@pytest.mark.parametrize("threshold", [0, 0.25, 0.5, 0.6])
@pytest.mark.parametrize("indexed", [True, False])
def test_revisions_and_queries_follow_the_definitions(similarity, threshold, indexed):
    for seed in range(6):
        rng = random.Random(seed)
        function = similarity if indexed else lambda a, b: similarity(a, b)
        ranking = FeatureRanking(SIGNATURE, threshold, function)
        brute = Brute(threshold, similarity.name)
        for _ in range(30):
            seen, values, formula = draw(rng)
            operator = rng.choice(OPERATORS)
            strength = 1 if operator == "kern-isberner" else rng.randint(1, 3)
            if seen and rng.random() < 0.2:
                ranking = ranking.revise(observation(seen) & parse(formula, SIGNATURE), strength)
                brute.revise_formula(seen, values, strength)
            else:
                ranking = ranking.revise(formula, strength, operator, given=seen)
                brute.revise_conditional(seen, values, strength, operator)
                assert ranking.believes(formula, given=seen)
            assert table(ranking) == brute.ranks
            check_queries(ranking, brute, *draw(rng, "abcdefgXY"))


def check_queries(ranking, brute, seen, values, formula):
    verified, falsified = brute.split(seen, values)
    best, against = brute.least(verified), brute.least(falsified)
    rule = f"({formula} | {observation(seen)})"
    assert ranking.rank(rule) == (best - min(best, against) if verified else math.inf)
    assert ranking.degree(rule) == (0 if best == against else against - best)
    assert ranking.count(seen) == len(brute.like(seen))
    plausible = {w[1] for w in brute.like(seen) if brute.ranks[w] == min(best, against)}
    assert {world["v"] for world in ranking.most_plausible(seen)} == plausible
    if seen:
        both = observation(seen) & parse(formula, SIGNATURE)
        others = brute.least(set(brute.ranks) - verified)
        assert ranking.rank(both) == best
        assert ranking.max_rank(both) == max(map(brute.ranks.get, verified), default=math.inf)
        assert ranking.degree(both) == (0 if best == others else others - best)


@pytest.mark.parametrize("operator", OPERATORS)
def test_disjoint_observations_behave_like_values_of_a_variable(operator):
    rng = random.Random(1)
    features, ordinary = FeatureRanking(PETS), Ranking.empty({"at": list("abc"), **PETS})
    for _ in range(60):
        place = rng.choice("abc")
        formula = rng.choice(["tame", "animal = cat", "animal = dog and not tame", "not tame"])
        features = features.revise(f"({formula} | {place})", operator=operator)
        ordinary = ordinary.revise(f"({formula} | at = {place})", operator=operator)
    assert features.count() == ordinary.count()
    for world, rank in features.worlds():
        assert ordinary.rank({"at": world.features[0], **world.values}) == rank


def test_the_threshold_must_be_exceeded():
    def matches(threshold):
        ranking = FeatureRanking.from_ranks([], [(list("abcdef"), "true", 0)], threshold)
        return ranking.count(set("defghij"))

    assert (matches(0.29), matches(0.3)) == (1, 0)


@pytest.mark.parametrize(
    "never", [lambda a, b: 0.0, CountSimilarity("none", lambda c, a, b: 0 * c)]
)
def test_an_observation_matches_itself_under_any_similarity(never):
    ranking = FeatureRanking(PETS, 0, never).revise("(tame | fur, paws)")
    assert ranking.believes("(tame | paws, fur)")
    assert ranking.rank("fur") == math.inf


def test_revisions_leave_their_source_and_each_other_alone():
    base = FeatureRanking(PETS, 0.4).revise("(tame | a, b)")
    left, right = base.revise("(not tame | a, c)"), base.revise("(not tame | b, d)")
    counts = [[k.count({x, y}) for x, y in ("ab", "ac", "bd")] for k in (base, left, right)]
    assert counts == [[2, 0, 0], [2, 2, 0], [2, 0, 2]]


def test_history_and_undo():
    start = FeatureRanking.from_ranks(PETS, [({"fur"}, "tame", 0), ({"fur"}, "true", 2)])
    middle = start.revise("(not tame | fur)", strength=3)
    end = middle.revise(observation({"paws"}) & parse("tame", PETS), operator="kern-isberner")
    assert [str(revision) for revision in end.history] == [
        "revise (not tame | fur) strength 3",
        "revise paws and tame operator kern-isberner",
    ]
    assert list(end.undo().worlds()) == list(middle.worlds())
    assert [rank for _, rank in end.undo(2).worlds()] == [0, 0, 2, 2]
    with pytest.raises(OcfError, match="only 2 revisions"):
        end.undo(3)


def test_rules_parse_and_are_believed():
    ranking = FeatureRanking(PETS, 0.5)
    for seen in ({"and", "two words"}, {"größe", '"'}, set(), {"7"}):
        ranking = ranking.revise("animal = cat or tame", given=seen)
    assert len(ranking.rules()) == 4
    assert all(ranking.believes(str(rule)) for rule in ranking.rules())


def test_threads_share_a_ranking():
    rng = random.Random(3)
    rows = [(seen, formula, rank) for rank in range(40) for seen, _, formula in [draw(rng)]]
    jobs = [draw(rng, "abcdefgXYZ") for _ in range(400)]

    def answers(spread):
        ranking = FeatureRanking.from_ranks(SIGNATURE, rows, 0.3)

        def work(job):
            seen, _, formula = job
            return ranking.degree(formula, given=seen), table(ranking.revise(formula, given=seen))

        return list(spread(work, jobs))

    with ThreadPoolExecutor(8) as pool:
        assert answers(pool.map) == answers(map)


def test_displays_are_short_and_keep_text_as_text():
    rows = [({"<b>\x1b[2J", f"f{n}"}, "tame", n * 10**5000) for n in range(300)]
    ranking = FeatureRanking.from_ranks(PETS, rows)
    text, html = str(ranking), ranking._repr_html_()
    assert len(text) < 2000
    assert "588 more worlds" in text
    assert "(5001 digits)" in text
    assert "\x1b" not in text + html
    assert "<b>" not in html


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda k: FeatureRanking(PETS, 1), "below 1"),
        (lambda k: FeatureRanking(PETS, -0.1), "at least 0"),
        (lambda k: FeatureRanking(PETS, math.nan), "threshold"),
        (lambda k: FeatureRanking(PETS, "0"), "threshold"),
        (lambda k: FeatureRanking(PETS, 0, "jacard"), "did you mean 'jaccard'"),
        (lambda k: FeatureRanking([f"x{n}" for n in range(100)]), "at most"),
        (lambda k: FeatureRanking.from_ranks(PETS, [({"a"}, "tame", 1)]), "rank 0"),
        (lambda k: FeatureRanking.from_ranks(PETS, {"a": 0}), "triples"),
        (lambda k: k.revise("tame", given="fur"), "set of features"),
        (lambda k: k.revise("tame", given=[0.5]), "text or an integer.*flatnonzero"),
        (lambda k: k.revise("tame", given=np.array([0, 1, 1, 0])), "all 0 or 1.*flatnonzero"),
        (lambda k: k.revise("tame", given=[True, False]), "text or an integer"),
        (lambda k: k.revise("tame", given={"fur": 0}), "True or False"),
        (lambda k: k.revise("tane"), "did you mean 'tame'"),
        (lambda k: k.revise("(tame | fur)").believes("fur and tane"), "did you mean 'tame'"),
        (lambda k: k.revise("(tame | whiskers)").count("wiskers"), "did you mean 'whiskers'"),
        (lambda k: k.rank({"fur"}, given={"paws"}), "must be a formula"),
        (lambda k: k.revise("tame", given=["animal"]), "ordinary variable"),
        (lambda k: k.revise("(tane | fur)"), "did you mean 'tame'"),
        (lambda k: k.revise("(tame | fur or paws)"), "joined by 'and'"),
        (lambda k: k.revise("(tame | not fur)"), "joined by 'and'"),
        (lambda k: k.revise("(tame | animal = cat)"), "belong to the consequent"),
        (lambda k: k.revise("(tame and not tame | fur)"), "contradiction"),
        (lambda k: k.revise("(tame | fur)", operator="natural"), "no operator"),
        (lambda k: k.revise("tame", 2, "kern-isberner"), "no strength"),
        (lambda k: k.revise("tame", -1), "negative"),
        (lambda k: k.count("(tame | fur)"), "not a conditional"),
    ],
)
def test_mistakes_are_explained(mistake, message):
    with pytest.raises(OcfError, match=message):
        mistake(FeatureRanking(PETS))


def test_too_many_worlds_are_refused(monkeypatch):
    monkeypatch.setattr(store_module, "STORED_WORLDS", 3)
    ranking = FeatureRanking(PETS).revise("(tame | fur)")
    with pytest.raises(OcfError, match="at most 3 worlds"):
        ranking.revise("(tame | scales)")
    assert ranking.count() == 2


def test_a_custom_similarity_may_have_the_name_of_a_built_in_one():
    never = CountSimilarity("jaccard", lambda shared, stored, observed: 0 * shared)
    assert FeatureRanking(["ok"], 0.5, never).revise("(ok | a)").believes("(ok | a)")


def test_features_from_numpy_become_plain_text():
    [(world, _)] = FeatureRanking(["ok"]).revise("ok", given=np.array(["b", "a"])).worlds()
    assert repr(world.features) == "('a', 'b')"


def test_text_may_name_any_feature_that_has_arrived():
    ranking = FeatureRanking(PETS).revise("(tame | fur)").revise("(tame | fur and paws)")
    assert [world.features for world, _ in ranking.worlds()] == [("fur",), ("fur",)]
    assert ranking.count("fur and paws and tame") == 2
    assert ranking.count({"scales"}) == ranking.count(observation(["scales"])) == 0


def test_a_mapping_says_which_features_are_seen():
    ranking = FeatureRanking(["swims"]).revise("(swims | bill)").revise("(not swims | fur)")
    assert ranking.most_plausible({"bill": False}) == []
    assert ranking.most_plausible({"bill": False, "fur": np.True_}) == [{"swims": False}]


def test_integers_are_features(tmp_path):
    ranking = FeatureRanking(["ok"], 0.5).revise("ok", given=np.array([3, 17, 17, 400]))
    ranking.save(tmp_path / "words.json")
    assert FeatureRanking.load(tmp_path / "words.json").believes("ok", given={3, "17"})
    assert ranking.count({np.int16(3), 400}) == 1
    assert ranking.believes(str(ranking.rules()[0]))


def test_rankings_compare_by_value():
    rows = [({"fur"}, "tame", 0), ({"bill"}, "animal = dog", 2)]
    ranking = FeatureRanking.from_ranks(PETS, rows)
    same = FeatureRanking.from_ranks(dict(reversed(PETS.items())), rows[::-1])
    assert len({ranking, same, ranking.revise("(tame | fur)")}) == 1
    assert ranking != FeatureRanking.from_ranks(PETS, rows, 0.1)
    assert ranking != FeatureRanking.from_ranks(PETS, rows, similarity="cosine")
    assert ranking != FeatureRanking.from_ranks(PETS, [rows[0], ({"bill"}, "animal = dog", 3)])
    assert ranking != FeatureRanking.from_ranks(PETS, [rows[0], ({"bill"}, "animal = cat", 2)])


def test_nothing_changes_a_ranking():
    ranking = FeatureRanking(PETS).revise("(tame | fur)", strength=2)
    before = list(ranking.worlds())
    for owner, name in [(ranking, "threshold"), (ranking, "new"), (ranking.history[0], "strength")]:
        with pytest.raises(AttributeError):
            setattr(owner, name, 9)
    next(ranking.worlds())[0].values["tame"] = False
    ranking.most_plausible({"fur"})[0]["tame"] = False
    assert list(ranking.worlds()) == before
    store = FeatureStore(4, ObservationIndex(0, "jaccard"))
    snapshot = ranking.with_store(store)
    store.include(Selection(("fur",)), 0)
    assert snapshot.count() == 0


def test_an_interrupted_listing_does_not_look_finished(monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    ranking = FeatureRanking.from_ranks(PETS, [({"fur"}, "true", 0)])
    with monkeypatch.context() as patch:
        patch.setattr(Language, "world", interrupt)
        listing = ranking.worlds()
        with pytest.raises(KeyboardInterrupt):
            next(listing)
    with pytest.raises(OcfError, match="interrupted"):
        next(listing)


@pytest.mark.parametrize("seen", [None, ("fur",)])
@pytest.mark.parametrize("values", [None, {0}, {1, 2}, {0, 1, 2}])
def test_the_store_includes_a_complement(seen, values):
    store, worlds = FeatureStore(3, ObservationIndex(0, "jaccard")), Selection(seen, values)
    is_possible = seen is not None or values in ({0}, {1, 2})
    assert store.include(~worlds, 5) == is_possible
    assert (store.least(worlds), store.least(~worlds)) == (None, 5 if is_possible else None)
