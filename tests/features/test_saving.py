import operator
import pickle
import subprocess
import sys
from pathlib import Path

import pytest

from ocflogic import OcfError, Ranking, parse
from ocflogic.features import FeatureRanking, observation
from ocflogic.support.parallel import fan_out
from tests.features.damage import damaged_copies

FIXTURE = Path(__file__).parent / "fixtures" / "pets-v1.json"


def pets(strength):
    rows = [({"fur", "größe 2"}, "tame", 0), (set(), "legs = 2", 3)]
    signature = {"legs": [2, 4, "many"], "tame": bool}
    return (
        FeatureRanking.from_ranks(signature, rows, 0.25, "cosine")
        .revise("(legs = 4 | fur, paws)", strength)
        .revise(observation({"wings"}) & parse("legs = 2", signature))
        .revise("(not tame | fur)", operator="haeming-peters-2010")
    )


def content(ranking):
    states = [list(ranking.undo(n).worlds()) for n in range(1, len(ranking.history) + 1)]
    settings = ranking.signature, ranking.threshold, ranking.similarity
    return list(ranking.worlds()), states, ranking.history, settings


def test_huge_ranks_and_the_history_come_back(tmp_path):
    ranking = pets(10**5000)
    ranking.save(tmp_path / "pets.json")
    loaded = FeatureRanking.load(tmp_path / "pets.json")
    assert loaded.max_rank() > 10**5000
    assert content(loaded) == content(ranking)
    assert content(pickle.loads(pickle.dumps(ranking))) == content(ranking)


def test_a_file_of_the_first_version_loads():
    assert content(FeatureRanking.load(FIXTURE)) == content(pets(2**70))


def test_rankings_go_to_workers_and_back():
    rankings = [pets(1), pets(2**70)]
    revise = operator.methodcaller("revise", "(tame | wings)")
    returned = fan_out(revise, rankings, workers=2)
    assert list(map(content, returned)) == [content(revise(ranking)) for ranking in rankings]


def test_a_custom_similarity_is_given_again(tmp_path):
    def same_size(stored, observed):
        return float(len(stored) == len(observed))

    path = tmp_path / "custom.json"
    FeatureRanking(["ok"], 0.5, same_size).revise("(ok | a, b)").save(path)
    assert FeatureRanking.load(path, similarity=same_size).believes("(ok | x, y)")
    with pytest.raises(OcfError, match="pass it again"):
        FeatureRanking.load(path)
    with pytest.raises(OcfError, match="saved with the similarity 'cosine'"):
        FeatureRanking.load(FIXTURE, similarity=same_size)


def test_another_kind_of_file_is_named():
    with pytest.raises(OcfError, match="holds a saved feature ranking"):
        Ranking.load(FIXTURE)


def test_damage_gives_an_error_or_a_sound_ranking(tmp_path):
    path, refused = tmp_path / "damaged.json", 0
    for _ in damaged_copies(FIXTURE, path, 700):
        try:
            ranking = FeatureRanking.load(path)
            assert ranking.rank("true") == 0 or not ranking.count()
            assert str(ranking)
            content(ranking)
        except OcfError:
            refused += 1
    assert refused > 350


def test_the_plugin_needs_no_optional_package():
    code = "import sys, ocflogic.features; print(*sys.modules)"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert not {"gymnasium", "joblib", "matplotlib", "ocflogic.rl"} & set(done.stdout.split())
