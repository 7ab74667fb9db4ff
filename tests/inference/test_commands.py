"""`ocflogic infer` and `ocflogic check`."""

import csv
import json
import shutil
from pathlib import Path

import pytest

from ocflogic.cli.main import main
from tests.inference.brute import pigeonhole


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    """Run a command among copies of the examples; give its status, output and errors."""
    for name in ("birds.cl", "birds.clq", "pacifists.cl", "vehicles.ocf"):
        shutil.copy(Path(__file__).parents[2] / "examples" / name, tmp_path)
    monkeypatch.chdir(tmp_path)
    Path("plain.cl").write_text("signature b,p,f,w conditionals plain{(f|b),(b|p)}")

    def run(words, *more):
        return main([*words.split(), *more]), *capsys.readouterr()

    return run


def test_all_systems_side_by_side(command):
    status, out, err = command("infer birds.cl birds.clq")
    assert (status, err) == (0, "")
    assert command("infer birds.cl birds.clq --system Z,ALL")[1].split()[:3] == ["query", "z", "p"]
    assert out.splitlines()[::4] == [
        "query        p    z    lex  w    c",
        "(w | p)      no   no   yes  yes  yes",
    ]


def test_json(command):
    status, out, _ = command("infer birds.cl --system w (w|p) (f|p),(b) --json")
    assert status == 0
    assert json.loads(out) == [
        {"query": query, "system": "w", "entailed": entailed}
        for query, entailed in [("(w|p)", True), ("(f|p)", False), ("(b)", False)]
    ]


def test_explanations(command):
    _, out, _ = command("infer birds.cl (w|p) --system w --explain")
    assert "birds.cl, line 9: (w | b)" in out
    _, out, _ = command("infer pacifists.cl (armed|soldier) (armed) --system c --explain --json")
    yes, no = (entry["explanation"] for entry in json.loads(out))
    assert yes["rules"] == [
        {"rule": "(armed | soldier)", "number": 4, "file": "pacifists.cl", "line": 10}
    ]
    assert (no["world"]["armed"], no["impacts"][:2]) == (False, ["inf", "inf"])


def test_modes_and_other_schools(command):
    dilemma = "infer birds.cl (b|p,(b,f;!b,!f))"
    assert command(f"{dilemma} --mode credulous")[1].split()[1::2] == ["c", "yes"]
    assert command(f"{dilemma} --mode credulous --models sum")[1].split()[-1] == "no"
    assert command(f"{dilemma} --system c")[1].split()[-1] == "no"
    Path("birds.txt").write_text("b ~> f\np ~> !f\np => b")
    out = command("infer birds.txt p~>!f --system rational,preferential")[1]
    assert out.split() == ["query", "z", "p", "p~>!f", "yes", "yes"]


def test_systems_without_strengths_are_marked(command):
    Path("strong.ocf").write_text("var b, f\nrule (f | b) strength 2")
    status, out, _ = command("infer strong.ocf (f|b)")
    assert status == 0
    assert out.splitlines()[1:] == [
        "(f|b)  yes  yes  n/a  n/a  yes",
        "n/a: not defined with strengths",
    ]
    assert json.loads(command("infer strong.ocf (f|b) --json")[1])[2]["defined"] is False
    status, _, err = command("infer strong.ocf (f|b) --system w")
    assert (status, "strong.ocf, line 2" in err) == (2, True)


def test_csv_keeps_text_as_text(command):
    shutil.copy("birds.cl", "=birds.cl")
    _, out, _ = command("infer =birds.cl (w|p,b) --system z,lex --csv --explain")
    header, row = csv.reader(out.splitlines(keepends=True))
    assert header == ["base", "query", "z", "lex", "why z", "why lex"]
    assert row[:4] == ["'=birds.cl", "(w|p,b)", "false", "true"]
    assert "line 9: (w | b)" in row[5]


def test_an_empty_query_list_has_no_answers(command):
    Path("none.cl").write_text("")
    assert command("infer birds.cl none.cl") == (0, "", "there are no queries about birds.cl\n")
    assert json.loads(command("infer birds.cl none.cl --json")[1]) == []


def test_an_implication_is_a_query_and_no_file(command):
    assert command("infer birds.cl --system z", "p -> b")[1].split()[-1] == "yes"


def test_queries_about_scripts_and_about_undeclared_atoms(command):
    query = "(quiet | kind = bicycle)"
    assert command("infer vehicles.ocf --system z", query)[1].split()[-1] == "yes"
    assert command("infer birds.cl (f|b,red) --system z --declare red,b")[1].split()[-1] == "yes"


def test_time_runs_out_on_one_query_only(command):
    atoms, formula = pigeonhole()
    Path("hard.cl").write_text(f"signature b,f,{','.join(atoms)} conditionals k{{(f|b)}}")
    Path("hard.clq").write_text(f"(f|b),(b|{formula}),(!f|b)")
    status, out, err = command("infer hard.cl hard.clq --system z --timeout 0.5 --json")
    assert [entry["entailed"] for entry in json.loads(out)] == [True, None, False]
    assert (status, err) == (3, "time ran out on 1 of the answers\n")
    assert "undecided" in command("infer hard.cl (f|b) --timeout 0")[1]
    assert command("check hard.cl --timeout 0")[0] == 3


@pytest.mark.parametrize("workers", [1, 2])
def test_many_bases_with_progress_and_a_bad_one(command, workers):
    words = f"infer birds.cl missing.cl plain.cl (f|p) --system z --csv --workers {workers}"
    status, out, err = command(words, "--progress")
    assert out.splitlines() == ["base,query,z", "birds.cl,(f|p),false", "plain.cl,(f|p),true"]
    assert status == 2
    assert "missing.cl: cannot read" in err
    assert "3/3" in err


def test_workers_follow_a_change_of_folder(command, tmp_path, monkeypatch):
    assert command("check birds.cl plain.cl --workers 2")[0] == 0
    (tmp_path / "inner").mkdir()
    monkeypatch.chdir(tmp_path / "inner")
    assert command("check ../birds.cl ../plain.cl --workers 2")[0] == 0
    assert command("infer ../birds.cl ../plain.cl ../birds.clq --workers 2")[0] == 0


def test_pairs_on_a_dask_cluster(command):
    distributed = pytest.importorskip("distributed")
    local = {"host": "127.0.0.1", "protocol": "tcp", "processes": False}
    # Without an address of its own, the scheduler wants port 8787, and warns if that is taken.
    local["scheduler_kwargs"] = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(n_workers=1, **local) as cluster:
        words = "infer --pairs birds.cl (f|p) plain.cl (f|p),(!f|p) --system c --json --scheduler"
        _, out, _ = command(words, cluster.scheduler_address)
    found = [(entry["base"], entry["entailed"]) for entry in json.loads(out)]
    assert found == [("birds.cl", False), ("plain.cl", True), ("plain.cl", False)]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("infer birds.cl (f|x)", "undeclared name 'x'"),
        ("infer birds.cl f|p", "parentheses of its own"),
        ("infer birds.cl nothing.clq", "nothing.clq: cannot read"),
        ("infer birds.cl birds.clq --system q", "unknown inference system 'q'"),
        ("infer birds.cl birds.clq --name x", "no bases are named 'x'"),
        ("infer birds.cl birds.clq --timeout -1", "a timeout must be"),
        ("infer birds.clq birds.cl", "starts with 'signature'"),
        ("infer --pairs birds.cl birds.clq plain.cl", "followed by its queries"),
        ("infer birds.cl (f|p) --system z --mode credulous", "go with the system 'c' only"),
        ("check nothing.cl", "nothing.cl: cannot read"),
    ],
)
def test_bad_input(command, words, message):
    status, out, err = command(words)
    assert (status, out) == (2, "")
    assert message in err


def test_check(command):
    status, out, _ = command("check birds.cl pacifists.cl --workers 1")
    assert status == 0
    assert "birds.cl is consistent: 4 rules in 2 layers" in out
    assert "pacifists.cl is weakly consistent: 2 rules in 1 layer, and 2 strict rules" in out
    [report] = json.loads(command("check birds.cl --json")[1])
    assert [[rule["line"] for rule in layer] for layer in report["layers"]] == [[6, 9], [7, 8]]


def test_a_contradictory_base_is_bad_input(command):
    Path("none.cl").write_text("signature a,b conditionals k{\n(a),\n(b|a),\n(!a)}")
    status, out, _ = command("check none.cl")
    assert status == 2
    assert out.splitlines()[1:] == [
        "  none.cl, line 2: (a | true)",
        "  none.cl, line 4: (not a | true)",
    ]
    status, out, err = command("infer none.cl (a|b)")
    assert (status, out) == (2, "")
    assert "none.cl, line 4" in err


def test_check_lists_a_large_base_in_full_only_on_request(command):
    Path("long.txt").write_text("".join(f"(a{i}|b)\n" for i in range(200)))
    assert len(command("check long.txt")[1].splitlines()) < 50
    assert len(command("check long.txt --full")[1].splitlines()) == 202
