import csv
import json
import os
import signal
import subprocess
import sys
import tempfile
import time
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

from ocflogic import OcfError
from ocflogic.cli.main import main
from ocflogic.rl.experiments import Journal, Result, Setting, plots, run_experiment, running
from ocflogic.rl.experiments.results import Run
from ocflogic.support import parallel

SETTINGS = [
    Setting("sphere", "ocf", 8, threshold=0.25),
    Setting("sphere", "linear", 8),
    Setting("sphere", "ranked", 4, moves="compass"),
    Setting("cliff", "new", 8),
    Setting("corridor", "selective", 8),
]
SMALL = ["--runs", "3", "--episodes", "6", "--workers", "1"]


@pytest.fixture
def experiment(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(task, *words):
        return main(["experiment", task, *SMALL, *words]), *capsys.readouterr()

    return run


@pytest.fixture
def made(monkeypatch):
    """The jobs that are run. The fourth is interrupted."""
    jobs, make_run = [], running.make_run

    def counting(job):
        jobs.append(job)
        if len(jobs) == 4:
            raise KeyboardInterrupt
        return make_run(job)

    monkeypatch.setattr(running, "make_run", counting)
    return jobs


def test_a_seed_gives_the_same_result_here_and_on_processes():
    here = run_experiment(SETTINGS, 3, seed=7, workers=1)
    assert run_experiment(SETTINGS, 3, seed=7, workers=2) == here
    other = run_experiment(SETTINGS[0], 3, seed=8, workers=1)[0]
    assert len({tuple(run.lengths) for run in [*here[0].runs, *other.runs]}) == 6


def test_a_seed_gives_the_same_result_on_a_cluster():
    from distributed import LocalCluster

    options = {
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
        "worker_dashboard_address": None,
    }
    with LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster:
        spread = run_experiment(SETTINGS, 3, seed=7, scheduler=cluster.scheduler_address)
        assert cluster.scheduler.n_tasks > 0
    assert spread == run_experiment(SETTINGS, 3, seed=7, workers=1)


def test_a_scheduler_that_is_not_there_is_reported(experiment, monkeypatch):
    monkeypatch.setattr(parallel, "CONNECT_SECONDS", 0.1)
    status, _, errors = experiment("cliff", "--scheduler", "nonsense://127.0.0.1")
    assert status == 2
    assert "cannot reach a Dask scheduler" in errors


def test_an_interrupted_experiment_goes_on(experiment, made):
    words = ["cliff", "--runs", "5", "--json", "--quiet"]
    status, output, errors = experiment(*words)
    assert (status, output) == (130, "")
    assert "kept 3 finished runs; to go on, use --journal ocflogic-cliff-runs.jsonl" in errors
    with open("ocflogic-cliff-runs.jsonl", "a") as journal:
        journal.write('{"setting": {"task": "cl')
    resumed = experiment(*words, "--journal", "ocflogic-cliff-runs.jsonl")
    assert [job.number for job in made] == [0, 1, 2, 3, 3, 4]
    assert len(Journal("ocflogic-cliff-runs.jsonl").runs) == 5
    assert resumed == experiment(*words)


@pytest.mark.skipif(os.name != "posix", reason="signals a process group")
@pytest.mark.parametrize(("send", "number"), [("killpg", signal.SIGINT), ("kill", signal.SIGTERM)])
def test_ctrl_c_or_kill_stops_the_workers_quietly(tmp_path, send, number):
    journal = tmp_path / "runs.jsonl"
    words = f"experiment cliff --runs 5000 --workers 2 --quiet --journal {journal}".split()
    command = [sys.executable, "-m", "ocflogic", *words]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, process_group=0) as process:
        while process.poll() is None and not (journal.exists() and journal.stat().st_size > 50_000):
            time.sleep(0.05)
        getattr(os, send)(process.pid, number)
        errors = process.communicate()[1]
    assert process.returncode == 130
    assert "Traceback" not in errors
    assert f"finished runs; to go on, use --journal {journal}" in errors
    assert 10 < len(Journal(journal).runs) < 5000


def test_one_journal_serves_every_task(tmp_path, monkeypatch):
    first = run_experiment(SETTINGS, 2, workers=1, journal=Journal(tmp_path / "runs.jsonl"))
    monkeypatch.setattr(running, "make_run", pytest.fail)
    assert run_experiment(SETTINGS, 2, workers=1, journal=Journal(tmp_path / "runs.jsonl")) == first


def test_a_journal_never_overwrites_what_it_cannot_read(tmp_path):
    path = tmp_path / "runs.jsonl"
    run_experiment(SETTINGS[3], 2, workers=1, journal=Journal(path))
    good = path.read_text()
    damages = [("", "my notes"), ('"path": [0', '"path": [99'), ('"episodes": 8', '"episodes": 9')]
    for old, new in [*damages, ('"rewards": [', '"rewards": [NaN, '), ('"seed": 0', '"seed": []')]:
        path.write_text(text := good.replace(old, new, 1))
        with pytest.raises(OcfError, match="journal"):
            Journal(path)
        assert path.read_text() == text


@pytest.mark.parametrize(
    "edit",
    [
        str.rstrip,
        lambda text: text.replace("\n", "\n \n"),
        lambda text: text.replace('": ', '":'),
        lambda text: text + text,
    ],
)
def test_an_edited_or_joined_journal_keeps_every_run(tmp_path, edit):
    path = tmp_path / "runs.jsonl"
    [result] = run_experiment(SETTINGS[3], 2, workers=1, journal=path)
    path.write_text(edit(path.read_text()))
    assert list(Journal(path).runs.values()) == result.runs


def test_numbers_of_other_libraries_become_plain():
    setting = Setting("sphere", "plain", np.int64(2), detection=Fraction(1, 4))
    data = json.loads(json.dumps(run_experiment(setting, 1)[0].data()))
    assert (data["episodes"], data["detection"]) == (2, 0.25)


def test_a_control_s_label_has_one_epsilon():
    assert Setting("cliff", "control", 1, epsilon=0.2).agent_label == "control, ε = 0.2"


def test_files_are_written_when_the_output_s_reader_has_left(tmp_path):
    words = "experiment cliff --agent plain --runs 1 --episodes 3000 --json --quiet --csv out.csv"
    command = [sys.executable, "-m", "ocflogic", *words.split()]
    with subprocess.Popen(command, stdout=subprocess.PIPE, cwd=tmp_path) as process:
        process.stdout.close()
    assert len((tmp_path / "out.csv").read_text().splitlines()) == 3001


def test_summaries():
    rewards = [[0.0] * 15 + [10.0] * 25, [0.0] * 15 + [20.0] * 25]
    result = Result(Setting("cliff", "new", 40), 0, [Run([1] * 40, r, [0], []) for r in rewards])
    assert result.window("reward") == pytest.approx((15, 1.96 * 5))
    assert result.window("reward", 0).mean == 15 / 4
    assert (result.reach(7), result.reach(14.9), result.reach(15.1)) == (20, 25, None)
    with pytest.raises(OcfError, match="unknown measure 'lengths'"):
        result.curve("lengths")
    with pytest.raises(OcfError, match="below 40"):
        result.window("length", 40)


def test_json_and_csv_hold_the_means(experiment):
    words = [
        "--agent",
        "ocf",
        "--detection",
        "0.9",
        "--threshold",
        "0.25",
        "--seed",
        "4",
        "--json",
        "--csv",
        "out.csv",
    ]
    status, output, errors = experiment("sphere", *words)
    setting = Setting("sphere", "ocf", 6, detection=0.9, threshold=0.25)
    runs = run_experiment(setting, 3, seed=4, workers=1)[0].runs
    data = json.loads(output)
    assert status == 0
    assert "3/3" in errors
    assert data["mean_length"] == np.mean([run.lengths for run in runs], axis=0).tolist()
    assert data["mean_reward"] == np.mean([run.rewards for run in runs], axis=0).tolist()
    with open("out.csv") as file:
        rows = list(csv.DictReader(file))
    assert [float(row["mean_length"]) for row in rows] == data["mean_length"]
    assert (rows[5]["agent"], rows[5]["threshold"], rows[5]["episode"]) == ("ocf", "0.25", "6")


@pytest.mark.parametrize(("task", "count"), [("sphere", 18), ("cliff", 6)])
def test_one_command_runs_a_paper(experiment, tmp_path, task, count):
    words = ["--paper", "--runs", "1", "--json", "--plot", "curves.svg", "--paths", "paths.png"]
    _, output, _ = experiment(task, *words)
    assert len(json.loads(output)) == count
    assert "(1 run)" in (tmp_path / "curves.svg").read_text(encoding="utf-8")
    assert (tmp_path / "paths.png").read_bytes().startswith(b"\x89PNG")


def test_every_cliff_plot_has_the_control(experiment, tmp_path):
    _, output, _ = experiment("cliff", "--plot", "curves.svg")
    assert "control" in (tmp_path / "curves.svg").read_text(encoding="utf-8")
    assert "control" not in output


def test_plots_show_the_means_and_their_bands():
    [result] = run_experiment(SETTINGS[0], 4, workers=1)
    axes = plots.plot_curves([result]).axes[1]
    mean, margin = result.curve("length")
    assert axes.lines[0].get_ydata().tolist() == mean.tolist()
    assert axes.collections[0].get_paths()[0].vertices[:, 1].max() == max(mean + margin)


def test_a_missing_matplotlib_is_named_before_any_run(experiment, made, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    assert "ocflogic[plot]" in experiment("cliff", "--plot", "curves.png")[2]
    assert not made


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("sphere --detection 1.5", "between 0 and 1"),
        ("sphere --agent plain --threshold 1", "below 1"),
        ("sphere --agent new", "the sphere has no agent 'new'"),
        ("sphere --moves fly", "unknown kind of move"),
        ("cliff --epsilon -0.1", "between 0 and 1"),
        ("cliff --futile 20", "SelectiveAgent"),
        ("cliff --runs 0", "at least 1"),
        ("cliff --runs 1000000000", "at most"),
        ("cliff --episodes 0", "at least 1"),
        ("cliff --seed -1", "negative"),
        ("cliff --workers 0", "at least 1"),
        ("cliff --plot curves.bmp", "unknown format"),
        ("cliff --csv missing/out.csv", "folder that exists"),
        ("cliff --csv runs.txt --journal ./runs.txt", "the same file"),
        ("cliff --journal missing/runs.jsonl", "cannot write"),
    ],
)
def test_mistakes_are_explained_before_any_run(experiment, made, words, message):
    status, output, errors = experiment(*words.split())
    assert (status, output, made) == (2, "", [])
    assert message in errors


@pytest.mark.skipif(os.name != "posix", reason="sends SIGHUP")
@pytest.mark.parametrize(("before", "status"), [("SIG_DFL", 130), ("SIG_IGN", 0)])
def test_a_hangup_keeps_the_runs_unless_it_is_ignored(experiment, monkeypatch, before, status):
    make_run = running.make_run

    def hanging_up(job):
        if job.number == 2:
            signal.raise_signal(signal.SIGHUP)
        return make_run(job)

    monkeypatch.setattr(running, "make_run", hanging_up)
    usual = signal.signal(signal.SIGHUP, getattr(signal, before))
    try:
        assert experiment("cliff")[0] == status
    finally:
        assert signal.signal(signal.SIGHUP, usual) == getattr(signal, before)
    assert len(Journal("ocflogic-cliff-runs.jsonl").runs) == (2 if status else 0)


def test_runs_are_kept_elsewhere_if_their_file_s_name_is_taken(experiment, made, monkeypatch):
    Path("ocflogic-cliff-runs.jsonl").write_text("my notes")
    monkeypatch.setattr(tempfile, "tempdir", os.getcwd())
    errors = experiment("cliff", "--runs", "5", "--quiet")[2]
    assert len(Journal(errors.splitlines()[0].partition("--journal ")[2]).runs) == 3
    assert Path("ocflogic-cliff-runs.jsonl").read_text() == "my notes"


def test_runs_are_kept_if_an_output_fails(experiment, monkeypatch):
    def full_disk(*_):
        raise OcfError("no space left")

    monkeypatch.setattr("ocflogic.cli.experiment.write_atomically", full_disk)
    assert experiment("cliff", "--csv", "out.csv")[0] == 2
    assert len(Journal("ocflogic-cliff-runs.jsonl").runs) == 3


def test_a_journal_cut_off_anywhere_can_be_joined_to_another(tmp_path):
    path, texts = tmp_path / "runs.jsonl", []
    for seed in (0, 1):
        run_experiment(Setting("cliff", "plain", 1), 2, seed, workers=1, journal=path)
        texts.append(path.read_text())
        path.unlink()
    first, second = texts
    for cut in [*range(0, 80, 3), *range(80, len(first), 97), len(first) - 1]:
        whole_runs = max(0, first[: cut + 1].count("\n") - 1)
        for text in (first[:cut] + second, second + first[:cut], first[:cut] + "\n" + second):
            path.write_text(text)
            assert len(Journal(path).runs) == 2 + whole_runs, text


def test_a_journal_of_the_first_version_loses_no_run(tmp_path):
    released = (Path(__file__).parent / "fixtures" / "runs-v1.jsonl").read_text()
    path = tmp_path / "runs.jsonl"
    path.write_text(released)
    for _ in range(2):
        # `selective` named another agent then, so its runs are kept but not used.
        assert [job.setting.agent for job in Journal(path).runs] == ["plain", "plain"]
    assert set(released.splitlines()) <= set(path.read_text().splitlines())
    path.write_text(released.replace('"version": 1', '"version": 3'))
    with pytest.raises(OcfError, match="upgrade ocflogic"):
        Journal(path)
