"""The examples run, and say what they are meant to show."""

import json
import math
import runpy
import sys
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

from ocflogic.cli.main import main

EXAMPLES = Path(__file__).parent.parent / "examples"
PROGRAM_SAYS = {
    "adder.py": "1510 variables; diagnosis: state(half, 17) = stuck1\n",
    "configurator.py": "with a belt: use touring, frame steel, gears 11, drive belt",
}


def answers(name, capsys):
    assert main(["run", str(EXAMPLES / name), "--json"]) == 0
    return [answer["value"] for answer in json.loads(capsys.readouterr().out)]


def digits(table):
    rows = table["ranks"]
    return {r["rank"]: ["".join(map(str, world.values())) for world in r["worlds"]] for r in rows}


@pytest.mark.parametrize("name", sorted(path.name for path in EXAMPLES.glob("*.py")))
def test_programs(name, capsys, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "argv", [name])
    runpy.run_path(str(EXAMPLES / name), run_name="__main__")
    assert PROGRAM_SAYS.get(name, "\n") in capsys.readouterr().out


@pytest.mark.parametrize("name", sorted(path.name for path in EXAMPLES.glob("*.ocf")))
def test_scripts_run_and_meet_their_expectations(name):
    assert main(["run", str(EXAMPLES / name)]) == 0


def test_the_equations_give_the_papers_tables(capsys):
    assert digits(answers("equation6.ocf", capsys)[1]) == {
        0: ["32"],
        1: ["21", "31"],
        2: ["12", "22"],
    }
    assert answers("equation8.ocf", capsys) == [{"shifts": [], "complete": True}, False, True]
    assert digits(answers("equation11.ocf", capsys)[0]) == {
        0: ["212"],
        2: ["222"],
        3: ["211"],
        5: ["221"],
    }


def test_the_medical_exceptions(capsys):
    _, *entailed, first_visit, penicillin, cephalosporin, allergic = answers("medical.ocf", capsys)
    assert entailed == [True, True, False, True]
    assert (first_visit["cause"], first_visit["drug"]) == (["virus"], ["none"])
    assert (penicillin, cephalosporin, allergic) == (True, True, "inf")


def test_the_robots_best_path_is_that_of_a_dynamic_programme(capsys):
    seen = {4: 5, 8: 8, 12: 2, 13: 12, 18: 15, 24: 18, 30: 20}

    def cost(step, before, after):
        return {1: 0, 0: 1, -1: 2}.get(after - before, math.inf) + 4 * (
            seen.get(step, after) != after
        )

    best = {1: 0}
    for step in range(1, 31):
        best = {b: min(c + cost(step, a, b) for a, c in best.items()) for b in range(1, 21)}
    path = list(answers("robot.ocf", capsys)[1]["worlds"][0]["world"].values())
    assert sum(map(cost, range(1, 31), path, path[1:])) == min(best.values())


def test_the_notebook():
    notebook = nbformat.read(EXAMPLES / "tutorial.ipynb", 4)
    NotebookClient(notebook, timeout=300).execute()
    shown = [
        output.get("data", {}) for cell in notebook.cells for output in cell.get("outputs", [])
    ]
    assert sum("text/html" in data for data in shown) == 7
    assert sum("image/png" in data for data in shown) == 1
    assert {"text/plain": "{'p': False, 'z': False, 'w': True}"} in shown
