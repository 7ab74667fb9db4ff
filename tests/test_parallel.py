import os
import sys

import pytest

from ocflogic import OcfError, parse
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
