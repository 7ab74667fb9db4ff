"""Saving, loading and sending rankings."""

import json
import math
import os
import pickle
import random
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import pytest

from ocflogic import OcfError, Ranking, parse
from tests.ranking.histories import random_history, ranks_of

VERSION_1 = Path(__file__).parent.parent / "fixtures" / "ranking-1.json"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "ranking.json"


def test_everything_comes_back(engine, path):
    for seed in range(15):
        ranking, reference = random_history(random.Random(seed), engine, 8)
        ranking.save(path)
        for copy in (Ranking.load(path), pickle.loads(pickle.dumps(ranking))):
            assert copy.engine == engine
            assert ranks_of(copy) == reference.ranks
            assert copy == ranking
            assert str(copy.history) == str(ranking.history)
            assert ranks_of(copy.undo(len(copy.history) // 2)) == ranks_of(
                ranking.undo(len(copy.history) // 2)
            )


def test_format_version_1_keeps_opening():
    ranking = Ranking.load(VERSION_1)
    assert ranks_of(ranking) == {
        (True, "klein", False): 0,
        (True, "klein", True): 0,
        (False, "klein", False): 2**70,
        (False, "klein", True): 2**70,
    }
    assert [step.action for step in ranking.history] == [
        *("start empty", "constrain", "revise", "revise", "revise"),
        *("marginalise bird, größe", "revise", "var new"),
    ]
    assert ranking.undo(3).count() == 3
    assert ranking.rank("größe = 2") == math.inf == ranking.rank('größe = "sehr groß"')
    assert ranking.revise("größe = 2").believes("größe = 2")
    with pytest.raises(OcfError, match="contradiction"):
        ranking.revise('größe = "sehr groß"')


def test_shared_parts_are_written_once(path):
    formula, other = (parse(name, ["a", "_1"]) for name in ("a", "_1"))
    for _ in range(200):  # 2^200 symbols in print
        formula = formula.iff(other) | (formula & ~other)
    ranking = Ranking.uniform(["a", "_1"]).revise(formula)
    ranking.save(path)
    assert path.stat().st_size < 20_000
    assert Ranking.load(path).history[1].arguments == (formula,)


def test_a_file_may_be_reformatted(path):
    ranking = Ranking.load(VERSION_1)
    text = json.dumps(json.loads(VERSION_1.read_text("utf-8")), indent="\t")
    path.write_bytes(b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode())
    assert Ranking.load(path) == ranking


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda text: text[:300], "damaged"),
        (lambda text: text.replace(str(2**70), str(2**70 + 1)), "checksum"),
        (lambda text: text.replace('"version": 1', '"version": 3'), "newer"),
        (lambda text: "[1, 2]", "not a file that ocflogic saved"),
        (lambda text: "[" * 100_000, "damaged"),
        (lambda text: "", "not JSON"),
    ],
)
def test_damaged_files(path, damage, cause):
    path.write_text(damage(VERSION_1.read_text("utf-8")), "utf-8")
    with pytest.raises(OcfError, match=cause) as caught:
        Ranking.load(path)
    assert caught.value.file == str(path)


def test_a_failed_write_leaves_the_old_file(path, monkeypatch):
    old = Ranking.uniform(["a"])
    old.save(path)

    def full_disk(descriptor):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(OcfError, match="No space"):
        old.revise("a").save(path)
    assert Ranking.load(path) == old
    assert list(path.parent.iterdir()) == [path]


def test_rankings_travel_to_worker_processes():
    ranking = Ranking.uniform([f"x{i}" for i in range(50)]).revise("(x1 | x0)", 2**80)
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        revised = pool.submit(Ranking.revise, ranking, "x0").result()
    assert revised.rank("x0 and not x1") == 2**80
    assert len(revised.history) == 3
