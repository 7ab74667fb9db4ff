"""Time limits, Ctrl-C, threads and other processes."""

import _thread
import pickle
import threading
from concurrent.futures import ThreadPoolExecutor
from itertools import combinations, count

import pytest

from benchmarks.inference_bases import hierarchy
from ocflogic import BeliefBase, OcfError, Undecided, time_limit
from ocflogic.inference import SYSTEMS, infer_many
from ocflogic.solvers.arithmetic.smt import Smt
from ocflogic.support import deadline
from tests.inference.brute import pigeonhole


def hard_base():
    atoms, formula = pigeonhole()
    return BeliefBase([*atoms, "b", "f"], ["(f | b)"]), f"(b | {formula})"


def hard_z3_problem():
    solver, pigeons = Smt(), range(14)
    solver.tell(f"(declare-const p{i} Int) (assert (< 0 p{i} 14))" for i in pigeons)
    solver.tell(f"(assert (or (< p{i} p{j}) (> p{i} p{j})))" for i, j in combinations(pigeons, 2))
    return solver


def interrupted(job):
    timer = threading.Timer(0.1, _thread.interrupt_main)
    timer.start()
    with pytest.raises(KeyboardInterrupt):
        job()
    timer.join()


@pytest.mark.parametrize("system", SYSTEMS)
def test_a_hard_query_is_undecided_and_the_base_still_answers(system):
    base, query = hard_base()
    for ask in (base.entails, base.explain):
        with pytest.raises(Undecided):
            ask(query, system, timeout=0.03)
    assert base.entails("(f | b)", system)


def test_ctrl_c_leaves_the_base_usable():
    base, query = hard_base()
    interrupted(lambda: base.entails(query))
    assert base.entails("(f | b)")


def test_z3_honours_time_limit_effort_and_ctrl_c():
    solver = hard_z3_problem()
    with pytest.raises(Undecided), time_limit(0.05):
        solver.check()
    interrupted(solver.check)
    assert solver.check(effort=1000) is None
    solver.tell(["(assert false)"])
    assert solver.check() is False


def test_every_search_can_run_out_of_time():
    base = BeliefBase(["a", "b"], ["(a | b)"])
    jobs = [base.check, lambda timeout: next(base.minimal_impacts(timeout))]
    for job in [*jobs, lambda timeout: base.ranking("c", timeout=timeout)]:
        with pytest.raises(Undecided):
            job(timeout=0)


@pytest.mark.parametrize("system", SYSTEMS)
def test_answers_stay_right_wherever_time_runs_out(system, monkeypatch):
    """The clock advances with each look at it, so the limit strikes at every step in turn."""
    text, listed = hierarchy(40, 2, deep=True)
    reference, base = BeliefBase.from_text(text), BeliefBase.from_text(text)
    expected = {query: reference.entails(query, system) for query in base.parse_queries(listed)}
    monkeypatch.setattr(deadline, "time", type("Clock", (), {"monotonic": count().__next__}))
    for query, answer in expected.items():
        for steps in count(1):
            try:
                assert base.entails(query, system, timeout=1.3**steps) == answer
                break
            except Undecided:
                pass
        assert steps > 1


def test_minimal_impacts_go_on_wherever_time_runs_out(monkeypatch):
    rules = ["(not x | true)", "(not y | true)", "(not x | a)", "(b | true)", "(b | true)"]
    base = BeliefBase(["x", "y", "a", "b"], rules, ["a -> x or y"])
    expected = sorted(base.minimal_impacts())
    monkeypatch.setattr(deadline, "time", type("Clock", (), {"monotonic": count().__next__}))
    vectors, found, steps, failures = base.minimal_impacts(), [], 1, 0
    while not found or found[-1] is not None:
        try:
            with time_limit(steps):
                found.append(next(vectors, None))
            steps = 1
        except Undecided:
            steps, failures = 2 * steps, failures + 1
    assert sorted(found[:-1]) == expected
    assert failures > len(expected) > 2


def test_an_interrupted_batch_never_looks_finished():
    base, query = hard_base()
    batch = infer_many([(base, [query])] * 2, "z", workers=1)
    interrupted(lambda: next(batch))
    with pytest.raises(OcfError, match="interrupted"):
        next(batch)


def test_threads_share_a_base():
    text, listed = hierarchy(60, 3, deep=True)
    reference, shared = BeliefBase.from_text(text), BeliefBase.from_text(text)
    jobs = [(query, system) for query in shared.parse_queries(listed) for system in SYSTEMS] * 3
    with ThreadPoolExecutor(6) as pool:
        found = list(pool.map(lambda job: shared.entails(*job), jobs))
    assert found == [reference.entails(*job) for job in jobs]


def test_many_queries_do_not_pile_up_in_the_solver():
    base = BeliefBase(["a", "b"], ["(a | b)"])
    assert all(base.entails(base.rules[0]) for _ in range(3000))
    assert all(reasoner.encoding.oracle.size < 1100 for reasoner in base._idle)


def test_a_used_base_and_its_explanations_can_be_pickled():
    base = BeliefBase.from_text("signature or,b conditionals k{\n(or|b)}")
    against = base.explain("(!or|b)", "c")
    again, against_again = pickle.loads(pickle.dumps((base, against)))
    assert [rule.line for rule in again.explain("(or|b)").rules] == [2]
    assert not against_again.ranking().believes(against.query)


def test_bases_go_to_worker_processes():
    problems = [hierarchy(20, seed) for seed in range(3)]
    problems = [(BeliefBase.from_text(text), [listed]) for text, listed in problems]
    here, there = (list(infer_many(problems, ["z", "c"], workers=n)) for n in (1, 2))
    assert [[a[:5] for a in answers] for answers in here] == [[a[:5] for a in x] for x in there]
    assert {answer.entailed for answers in there for answer in answers} == {True, False}


def test_one_query_or_atom_needs_no_list():
    base = BeliefBase(["b", "f"], ["(f | b)"])
    [written] = base.parse_queries("(f | b)")
    problems = [(base, written), (base, written.conditional), (base, ["(f | b and red)"])]
    found = infer_many(problems, "z", declare="red", workers=1)
    assert [[answer.entailed for answer in answers] for answers in found] == [[True]] * 3


@pytest.mark.parametrize("problems", [None, ["birds.cl"], ["ab"], [([], ["f"])], [("a", "b", "c")]])
def test_problems_of_the_wrong_shape(problems):
    with pytest.raises(OcfError, match=r"a pair|a file's path"):
        infer_many(problems, workers=1)
