import os
import subprocess
import sys

import pytest

from ocflogic import OcfError, parse
from ocflogic.support import parallel
from ocflogic.support.parallel import fan_out


def process_of(job):
    return job, os.getpid()


def test_one_worker_stays_here_and_needs_no_joblib(monkeypatch):
    monkeypatch.setitem(sys.modules, "joblib", None)
    assert list(fan_out(process_of, "ab", workers=1)) == [("a", os.getpid()), ("b", os.getpid())]
    with pytest.raises(OcfError, match=r"ocflogic\[parallel\]"):
        list(fan_out(process_of, "ab", workers=2))


def test_processes_keep_the_order_and_show_progress(capsys):
    jobs, processes = zip(*fan_out(process_of, range(30), workers=2, progress="jobs"), strict=True)
    assert jobs == tuple(range(30))
    assert os.getpid() not in processes
    output, errors = capsys.readouterr()
    assert not output
    assert "30/30" in errors


def test_a_worker_s_error_arrives_whole():
    with pytest.raises(OcfError, match="undeclared name 'b'"):
        list(fan_out(lambda text: str(parse(text, ["a"])), ["a", "b"], workers=2))


def test_a_worker_s_death_is_explained():
    with pytest.raises(OcfError, match="a worker process died"):
        list(fan_out(os._exit, [1, 1], workers=2))


@pytest.mark.parametrize("workers", [0, -1, 1.5])
def test_a_bad_number_of_workers_is_refused(workers):
    with pytest.raises(OcfError, match="number of workers"):
        list(fan_out(abs, [1], workers=workers))


def test_a_cluster_needs_its_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(OcfError, match=r"ocflogic\[cluster\]"):
        list(fan_out(abs, [1], scheduler="inproc://nowhere"))


@pytest.mark.skipif(os.name != "posix", reason="sends SIGKILL")
def test_workers_end_with_a_killed_parent():
    code = (
        "import time; from ocflogic.support.parallel import fan_out\n"
        "for _ in fan_out(time.sleep, [0, 40, 40], workers=2): print(flush=True)"
    )
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([sys.executable, "-c", code], **pipes) as parent:
        assert parent.stdout.readline() == b"\n"
        parent.kill()
        # The pipe ends only when every worker, which has it too, is gone.
        assert parent.communicate(timeout=30)[0] == b""


def test_a_scheduler_without_workers_is_reported(monkeypatch):
    from distributed import LocalCluster

    monkeypatch.setattr(parallel, "CONNECT_SECONDS", 1.5)
    with (
        LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address="127.0.0.1:0") as cluster,
        pytest.raises(OcfError, match="has no workers"),
    ):
        list(fan_out(abs, [1, 2], scheduler=cluster.scheduler_address))
