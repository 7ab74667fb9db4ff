"""DIMACS files as solvers and people write them."""

import math
import random
import re

import pytest
from pysat.examples.rc2 import RC2
from pysat.formula import WCNF

from ocflogic import OcfError, Ranking, TooLarge
from tests.ranking.histories import random_history
from tests.ranking.test_tables import random_pair


def read(tmp_path, text, name="model.cnf"):
    (tmp_path / name).write_bytes(text.encode())
    return Ranking.from_dimacs(tmp_path / name)


@pytest.mark.parametrize(
    "text",
    [
        "c 1 rain\np cnf 3 2\n-1 2 0\n1 2 0\n",
        "\ufeffc 1 rain\r\np  cnf  3  2\r\n\r\n -1\t2 0\r\n1 2 0",
        "c 3 variables in all\nc 1 rain\np cnf 3 2\n-1\n2 0 1\nc between\n2 0\n",
        "p cnf 3 2\nc 1 rain\n-1 2 0\n1 2 0\n%\n0\n",
    ],
)
def test_cnf_in_any_layout(tmp_path, text):
    ranking = read(tmp_path, text)
    assert list(ranking.signature) == ["rain", "x2", "x3"]
    assert (str(ranking.beliefs()), ranking.count()) == ("x2", 4)


@pytest.mark.parametrize(
    "text",
    [
        f"p wcnf 2 4 {2**70}\n{2**70} 1 2 0\n3 -1 0\n{2**60 + 1} -2 0\n2 0\n",
        f"h 1 2 0\n3 -1 0\n{2**60 + 1} -2 0\n2 0\n",
    ],
)
def test_both_weighted_formats_are_exact(tmp_path, text):
    ranking = read(tmp_path, text, "model.wcnf")
    assert ranking.offset == 5
    assert [ranking.rank(f) for f in ("x2", "not x1 and not x2")] == [2**60 - 2, math.inf]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("p cnf 2 2\n1 2 0\n1 -2", "line 3.*does not end in 0"),
        ("p cnf 2 2\n1 2 0\n", "line 1.*announces 2 clauses, but there are 1"),
        ("p cnf 2 1\n1 3 0\n", "line 2.*variable 3 is past the last"),
        ("p cnf 2 1\n1 x 0\n", "line 2.*not 'x'"),
        ("p cnf 2 1\n1 \u22122 0\n", "line 2.*whole number"),
        ("p wcnf 2 1\n0.5 1 0\n", "line 2.*not '0.5'"),
        ("p wcnf 2 1\n-2 1 0\n", "line 2.*negative"),
        ("p wcnf 2 2\n2 1\n1 2 0\n", "line 2.*does not end in 0"),
        ("p cnf 2\n", "line 1.*expected 'p cnf"),
        ("1 2 0\n", "no line 'p cnf"),
        ("", "is empty"),
        ("c 1 a\nc 2 a\np cnf 2 0\n", "line 2.*both named 'a'"),
        ("p cnf 2 3\n1 0\n2 0\n-1 0\n", "cannot all hold: x1 .*; not x1"),
    ],
)
def test_damaged_files(tmp_path, text, cause):
    with pytest.raises(OcfError, match=f"model.cnf.*{cause}"):
        read(tmp_path, text)


def test_too_many_variables(tmp_path):
    with pytest.raises(TooLarge):
        read(tmp_path, "p cnf 99999999999 0\n")


@pytest.mark.parametrize("legacy", [False, True])
def test_what_is_written_has_the_same_ranks(tmp_path, legacy):
    chance, path = random.Random(2), tmp_path / "model.wcnf"
    for turn in range(24):
        ranking, reference = (
            random_pair(chance, "auto") if turn % 2 else random_history(chance, "auto", 3)
        )
        if not reference.ranks:
            continue
        ranking.to_dimacs(path, legacy=legacy)
        again, space = Ranking.from_dimacs(path), reference.space
        assert again.count() == len(reference.ranks)
        for world in chance.sample(sorted(space.worlds), 4):
            settings = zip(space.names, world, strict=True)
            named = {n if isinstance(v, bool) else f"{n}={v}": v is not False for n, v in settings}
            assert again.rank(named) == reference.ranks.get(world, math.inf)


def test_another_solver_reads_what_is_written(tmp_path):
    ranking = Ranking.from_weights(["a b", "c"], {'"a b"': 2, 'not "a b" or c': 3, "not c": 4})
    ranking.to_dimacs(tmp_path / "model.wcnf")
    with RC2(WCNF(from_file=str(tmp_path / "model.wcnf"))) as solver:
        solver.compute()
        assert solver.cost == ranking.offset == 3
    assert list(Ranking.from_dimacs(tmp_path / "model.wcnf").signature)[:2] == ["a b", "c"]


def test_cnf_never_drops_ranks(tmp_path):
    with pytest.raises(OcfError, match="has no weights"):
        Ranking.uniform(["a"]).revise("a").to_dimacs(tmp_path / "model.cnf")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", ["berkeleydb", "busybox", "automotive01"])
def test_the_counts_of_public_feature_models(collections, name):
    known = re.search(
        rf"`{name}.cnf` \| (\d+) models", (collections / "models/README.md").read_text()
    )
    assert Ranking.from_dimacs(collections / "models" / f"{name}.cnf").count() == int(known[1])


def test_the_least_cost_of_a_public_clique_instance(collections):
    assert Ranking.from_dimacs(collections / "models" / "MANN_a9.wcnf").offset == 29
