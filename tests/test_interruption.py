"""Time limits, Ctrl-C, threads and memory."""

import gc
import random
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import combinations

import pytest

from ocflogic import OcfError, Ranking, Undecided, time_limit
from ocflogic.logic.formula import Formula
from ocflogic.solvers.sat.oracle import Oracle
from tests.ranking.histories import EVERY_KIND, SPACES, random_change, random_history, ranks_of

# Twenty pigeons do not fit into nineteen holes, but no solver here can show it.
PIGEONS = [f"p{i}" for i in range(20)]
DOMAINS = dict.fromkeys(PIGEONS, range(19))
APART = " and ".join(
    f"({a} != {hole} or {b} != {hole})" for a, b in combinations(PIGEONS, 2) for hole in range(19)
)
SCRIPT = (
    f"var {', '.join(PIGEONS)} in {{0..18}}\nrevise p0 = 1\nrank p0 = 2\nrank {APART}\nrank p0 = 1"
)


@pytest.mark.parametrize(
    "method", ["rank", "max_rank", "revise", "count", "beliefs", "condition", "why"]
)
def test_out_of_time_is_undecided_and_the_ranking_stays_usable(symbolic_engine, method):
    ranking = Ranking.uniform(DOMAINS, symbolic_engine).revise("p0 = 1", 3)
    with pytest.raises(Undecided), time_limit(0.15):
        getattr(ranking, method)(APART)
    assert ranking.revise("p1 = 1").rank("p0 = 2 and p1 = 2") == 4


def test_an_interrupted_listing_does_not_pass_for_complete():
    worlds = Ranking.uniform(DOMAINS).worlds()
    with pytest.raises(Undecided), time_limit(0):
        next(worlds)
    with pytest.raises(OcfError, match="interrupted"):
        next(worlds)


def test_a_script_goes_on_after_an_undecided_query(run_script):
    status, output, _ = run_script(SCRIPT, "--timeout", "2")
    assert status == 3
    assert [line.rpartition(": ")[2] for line in output.splitlines()] == ["1", "undecided", "0"]


@pytest.mark.skipif(sys.platform == "win32", reason="sends SIGINT")
def test_ctrl_c_stops_the_command(tmp_path):
    (tmp_path / "hard.ocf").write_text(SCRIPT)
    command = [sys.executable, "-u", "-m", "ocflogic", "run", tmp_path / "hard.ocf"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    listen = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)  # noqa: E731
    with subprocess.Popen(command, text=True, preexec_fn=listen, **pipes) as process:
        assert process.stdout.readline() == "rank p0 = 2: 1\n"
        with pytest.raises(subprocess.TimeoutExpired):
            process.wait(1)
        process.send_signal(signal.SIGINT)
        assert (process.communicate(timeout=60)[1], process.returncode) == ("interrupted\n", 130)


def interrupted(call, lines):
    """Raise KeyboardInterrupt at some line of the product, as Ctrl-C may."""

    def trace(frame, event, argument):
        nonlocal lines
        if (
            "ocflogic" not in frame.f_globals.get("__name__", "")
            or frame.f_code.co_name == "__del__"
        ):
            return None
        lines -= event == "line"
        # Python looks for signals neither as it leaves a with-block nor as it closes a generator.
        if lines < 0 and event == "call" and not frame.f_code.co_flags & 0x20:
            raise KeyboardInterrupt
        return trace

    sys.settrace(trace)
    try:
        call()
    except KeyboardInterrupt:
        return True
    finally:
        sys.settrace(None)
    return False


def test_ctrl_c_anywhere_leaves_the_ranking_right(engine):
    hits = 0
    for seed in range(25):
        chance = random.Random(seed)
        ranking, reference = random_history(chance, engine, space=SPACES[2])
        ranking = ranking.with_engine(engine)
        for _ in range(6):
            text, worlds = reference.space.formula(chance)
            hits += interrupted(
                lambda k=ranking, f=text: (k.rank(f), k.max_rank(f)), chance.randrange(1500)
            )
        assert ranking.max_rank(text) == reference.max_rank(worlds)
        assert ranks_of(ranking) == reference.ranks
    assert hits > 25


def test_threads_share_rankings(engine):
    shared = [random_history(random.Random(seed), engine, space=SPACES[2]) for seed in range(3)]

    def work(seed):
        chance = random.Random(seed)
        ranking, reference = random_change(*chance.choice(shared), chance, EVERY_KIND)
        text, worlds = reference.space.formula(chance)
        assert ranking.max_rank(text) == reference.max_rank(worlds)
        assert ranks_of(ranking) == reference.ranks

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(6) as pool:
            list(pool.map(work, range(60)))
    finally:
        sys.setswitchinterval(interval)


def test_a_time_limit_holds_while_another_thread_searches():
    ranking = Ranking.uniform(DOMAINS)
    with ThreadPoolExecutor(1) as pool, ranking._ranks._lock:
        waiting = pool.submit(time_limit(0.05)(ranking.rank), "p0 = 1")
        assert isinstance(waiting.exception(60), Undecided)


def test_short_lived_rankings_leave_nothing_behind():
    names = [f"x{i}" for i in range(300)]
    chance, parent = random.Random(1), Ranking.uniform(names).revise("(x0 | x1)")

    def held():
        gc.collect()
        objects = gc.get_objects()
        solvers = sum(o.size for o in objects if type(o) is Oracle)
        return solvers + sum(type(o) in (Formula, Ranking) for o in objects)

    before = held()
    for _ in range(8000):
        parent.revise("({} | {} or {})".format(*chance.sample(names, 3)))
    assert held() - before < 12_000  # each revision made six formulas
