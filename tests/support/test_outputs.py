"""No output destroys a file that it should not, or changes anything about one but its content."""

import errno
import os
import signal
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest

from ocflogic import BeliefBase, OcfError, Ranking
from ocflogic.cli.main import main
from ocflogic.support import file_kinds, replacing
from ocflogic.support.files import protecting_inputs, read_text, write_atomically

RANKING = Ranking.uniform(["a"]).revise("a")
BASE = BeliefBase(["b", "f"], ["(f | b)"])
SOURCES = {
    "script.ocf": "rank true\n",
    "script": "# birds\r\nvar bird\r\nrank bird\r\n",
    "BIRDS.CL": "anything\n",
    "birds.txt": "\ufeff// birds\n/* two\nlines */ signature\n  b, f\n",
    "tweety.txt": "b\n(f|b)\n(!f|p)\n",
    "klm.txt": "penguin\nbird ~> flies\n",
    "copied.txt": "penguin\nbird |∼ flies\n",
    "queries.cl": "(f|b),\n(f|p)\n",
    "birds.clq": "(f|b)\n",
    "queries.txt": "(f|b),\n(f|p)\n",
    "alarm.bif": "anything\n",
    "alarm.bif.gz": "anything\n",
    "alarm.txt": "network unknown {\n}\n",
    "alarm.xml": '<?xml version="1.0"?>\n<smile version="1.0">\n',
    "model.wcnf": "anything\n",
    "model": "c 1 a\np cnf 1 1\n1 0\n",
    "weights": "c no header\nh 1 2 0\n3 -1 0\n",
    "program.py": "print(1)\n",
    "runs.json": '{"format": "ocflogic", "version": 1, "kind": "runs"}\n',
}
posix = pytest.mark.skipif(os.name != "posix", reason="needs owners, links and /dev")
as_root = pytest.mark.skipif(os.name != "posix" or os.geteuid(), reason="changes owners")
NOBODY = 65534


@pytest.fixture(autouse=True)
def _in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(params=["nameless drafts", "named drafts"])
def drafts(request, monkeypatch):
    if request.param == "named drafts":
        monkeypatch.setattr(replacing, "_nameless_file", lambda folder: None)


@pytest.mark.parametrize(("name", "text"), SOURCES.items())
def test_no_output_replaces_another_kind_of_content(name, text, capsys):
    Path(name).write_bytes(text.encode())
    with pytest.raises(OcfError, match="the file holds a"):
        RANKING.save(name)
    assert main(["experiment", "cliff", "--csv", name]) == 2
    assert "is not replaced by a CSV table" in capsys.readouterr().err
    assert Path(name).read_bytes() == text.encode()


def test_a_base_replaces_a_base_and_nothing_else():
    for name, text in SOURCES.items():
        Path(name).write_bytes(text.encode())
        if name in ("BIRDS.CL", "birds.txt", "tweety.txt", "klm.txt", "copied.txt"):
            BASE.save(name)
            assert BeliefBase.load(name).rules == BASE.rules
        else:
            with pytest.raises(OcfError, match="the file holds a"):
                BASE.save(name)


def test_a_saved_ranking_is_replaced_by_saving_only():
    for name in ("k.svg", "k.cl"):
        RANKING.save(name)
        RANKING.revise("not a").save(name)
    for write in (lambda: BASE.save("k.cl"), lambda: RANKING.picture().save("k.svg")):
        with pytest.raises(OcfError, match="holds a saved ranking"):
            write()


@pytest.mark.parametrize("name", ["k.png", "k.pdf", "k.svg"])
def test_a_picture_is_replaced_by_a_picture_only(name):
    picture = RANKING.picture()
    picture.save(name)
    picture.save(name)
    with pytest.raises(OcfError, match="holds a picture"):
        RANKING.save(name)


@pytest.mark.parametrize("text", ["", "old\n", "task,agent\n1,2\n", '{"other": 1}'])
def test_other_files_are_replaced(text):
    Path("out").write_text(text)
    RANKING.save("out")
    assert Ranking.load("out") == RANKING


@posix
@pytest.mark.parametrize("target", ["job", "./job", "soft", "hard"])
def test_a_script_does_not_replace_itself(target, capsys):
    Path("job").write_text(text := f'rank true\nsave "{target}"\n')
    os.symlink("job", "soft")
    os.link("job", "hard")
    assert main(["run", "job"]) == 2
    assert "an input of this command" in capsys.readouterr().err
    assert Path("job").read_text() == text


def test_an_input_is_protected_while_its_command_runs():
    BASE.save("birds.cl")
    with protecting_inputs():
        read_text("birds.cl")
        with pytest.raises(OcfError, match="an input of this command"):
            BASE.save("birds.cl")
    BASE.save("birds.cl")


def test_a_script_saves_what_it_loaded(run_script):
    RANKING.save("k.json")
    assert run_script('load "k.json"\nrevise not a\nsave "k.json"\nsave "k.json"\n')[0] == 0
    assert Ranking.load("k.json").believes("not a")


def test_a_write_protected_file_stays():
    Path("k.json").write_text("old")
    os.chmod("k.json", 0o444)
    with pytest.raises(OcfError, match="write-protected"):
        RANKING.save("k.json")
    assert Path("k.json").read_text() == "old"


@pytest.mark.parametrize("name", ["", ".", "new/", "missing/k.json", "nul\0"])
def test_a_name_that_is_no_file_is_refused(name):
    with pytest.raises(OcfError, match="cannot write"):
        RANKING.save(name)
    assert not os.listdir()


@posix
def test_mode_and_links_stay(drafts):
    Path("k.json").write_text("old")
    os.chmod("k.json", 0o640)
    os.symlink("k.json", "soft")
    RANKING.save("soft")
    assert (os.path.islink("soft"), os.stat("k.json").st_mode & 0o777) == (True, 0o640)
    os.link("k.json", "hard")
    for ranking in (RANKING.revise("not a"), Ranking.uniform(["b"])):
        ranking.save("k.json")
        assert Ranking.load("hard") == ranking
    assert sorted(os.listdir()) == ["hard", "k.json", "soft"]


@as_root
def test_the_owner_stays(drafts):
    Path("k.json").write_text("old")
    os.chown("k.json", NOBODY, NOBODY - 1)
    RANKING.save("k.json")
    assert (os.stat("k.json").st_uid, os.stat("k.json").st_gid) == (NOBODY, NOBODY - 1)


@contextmanager
def acting_as_nobody():
    os.setresuid(NOBODY, NOBODY, 0)
    try:
        yield
    finally:
        os.setresuid(0, 0, 0)


@as_root
@pytest.mark.skipif(not hasattr(os, "setresuid"), reason="changes the user and back")
@pytest.mark.parametrize("folder_mode", [0o777, 0o755])
def test_another_user_writes_what_open_would_write(folder_mode):
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, folder_mode)
        shared, private = Path(folder, "shared"), Path(folder, "private")
        for path, mode in [(shared, 0o666), (private, 0o644)]:
            write_atomically(path, "old")
            path.chmod(mode)
        with acting_as_nobody():
            write_atomically(shared, "newer")
            with pytest.raises(OcfError, match="write-protected"):
                write_atomically(private, "newer")
        assert (shared.read_text(), shared.stat().st_uid, private.read_text()) == (
            "newer",
            0,
            "old",
        )
        assert len(os.listdir(folder)) == 2


@posix
@pytest.mark.parametrize("linked", [False, True])
def test_a_full_disk_leaves_the_old_content(linked, drafts):
    import resource

    Path("k.json").write_text("old")
    if linked:
        os.link("k.json", "hard")
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (100, before[1]))
    try:
        with pytest.raises(OcfError, match=os.strerror(errno.EFBIG)):
            write_atomically("k.json", "x" * 1000)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)
    assert (Path("k.json").read_text(), len(os.listdir())) == ("old", 1 + linked)


@posix
@pytest.mark.parametrize("name", ["/dev/stdout", "/dev/fd/1", "log"])
def test_standard_output_is_written_to_in_order(name):
    Path("log").write_text("earlier\n")
    Path("s.ocf").write_text(f'var a\nrank a\nsave "{name}"\nrank not a\n')
    with open("log", "a") as log:
        subprocess.run([sys.executable, "-m", "ocflogic", "run", "s.ocf"], stdout=log, check=True)
    lines = Path("log").read_text().splitlines()
    assert lines[:3] + lines[-2:] == ["earlier", "rank a: 0", "{", "}", "rank not a: 0"]


@posix
def test_any_open_file_is_written_to():
    Path("log").write_text("earlier\n")
    with open("log", "a") as log:
        os.symlink(f"/dev/fd/{log.fileno()}", "alias")
        write_atomically("alias", "later\n", file_kinds.TABLE)
    assert Path("log").read_text() == "earlier\nlater\n"


@posix
def test_a_killed_save_leaves_no_draft():
    if (descriptor := replacing._nameless_file(".")) is None:
        pytest.skip("this file system has no nameless files")
    os.close(descriptor)
    Path("k.json").write_text("old")
    code = (
        "import os, ocflogic; os.fsync = lambda _: os.kill(os.getpid(), 9); "
        "ocflogic.Ranking.uniform(['a']).save('k.json')"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == -signal.SIGKILL
    assert (os.listdir(), Path("k.json").read_text()) == (["k.json"], "old")


def test_abandoned_drafts_go_with_the_next_save(monkeypatch):
    monkeypatch.setattr(replacing, "_nameless_file", lambda folder: None)
    for name in (".ocflogic-old.tmp", ".ocflogic-busy.tmp", "mine.tmp"):
        Path(name).touch()
        if "busy" not in name:
            os.utime(name, (0, 0))
    RANKING.save("k.json")
    assert sorted(os.listdir()) == [".ocflogic-busy.tmp", "k.json", "mine.tmp"]


@pytest.mark.parametrize("rules", [1, 5000])
def test_a_base_replaces_a_script_only_if_that_is_a_base_too(rules, tmp_path):
    path, base = tmp_path / "work.ocf", BeliefBase(["a", "b"], ["(a | b)"])
    text = "# mine\nvar a, b\n" + "rule (b | a and a)\n" * rules
    path.write_text(text + "entails (b | a)\n")
    with pytest.raises(OcfError, match="holds a script"):
        base.save(path)
    assert path.read_text().endswith("entails (b | a)\n")
    path.write_text(text)
    base.save(path)
    base.save(path)
    assert BeliefBase.load(path).rules == base.rules
