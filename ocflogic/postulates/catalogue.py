"""The standard postulates, in terms of worlds. The beliefs are what holds in all of rank 0.

So a belief set is the larger, the fewer worlds have rank 0. AGM's closure needs no test.
"""

import math
from collections.abc import Callable
from operator import le, lt

from ocflogic.engines.protocol import Rank
from ocflogic.postulates.postulate import Case, NamedWorld, Postulate


def _believed(world: NamedWorld, result: int = 0) -> bool:
    return world.results[result] == 0


def _in_expansion(world: NamedWorld) -> bool:
    """Whether this is a world of K + p, the old beliefs with p added."""
    return world.satisfies("p") and world.before == 0


def _same_beliefs(_: Case, w: NamedWorld) -> bool:
    return _believed(w, 0) == _believed(w, 1)


def _keeps_order(side: str) -> Callable[[Case, NamedWorld, NamedWorld], bool]:
    def test(_: Case, w: NamedWorld, v: NamedWorld) -> bool:
        both = w.satisfies(side) and v.satisfies(side)
        return not both or (w.before <= v.before) == (w.after <= v.after)

    return test


def _across(
    was: Callable[[Rank, Rank], bool], now: Callable[[Rank, Rank], bool]
) -> Callable[[Case, NamedWorld, NamedWorld], bool]:
    def test(_: Case, w: NamedWorld, v: NamedWorld) -> bool:
        opposed = w.satisfies("p") and v.satisfies("not p")
        return not (opposed and was(w.before, v.before)) or now(w.after, v.after)

    return test


def _vacuity(case: Case, w: NamedWorld) -> bool:
    return case.before.rank("p") > 0 or not _believed(w) or _in_expansion(w)


def _superexpansion(_: Case, w: NamedWorld) -> bool:
    return not (w.satisfies("q") and _believed(w)) or _believed(w, 1)


def _subexpansion(case: Case, w: NamedWorld) -> bool:
    return case.after.rank("q") > 0 or not _believed(w, 1) or (w.satisfies("q") and _believed(w))


def _conditional_success(case: Case) -> bool:
    return case.after.rank("a and b") < case.after.rank("a and not b")


def _stability(case: Case, w: NamedWorld) -> bool:
    accepted = case.before.rank("a and b") + case.strength <= case.before.rank("a and not b")
    return not accepted or w.after == w.before


def _preservation(_: Case, w: NamedWorld, v: NamedWorld) -> bool:
    return w.part != v.part or w.after + v.before == v.after + w.before


def _on_conditional(name: str, test: Callable[..., bool]) -> Postulate:
    # Outside A, the truth of B is of no account, so three parts are enough.
    return Postulate(name, ["(b | a)"], test, assuming="b -> a")


REVISION = (
    Postulate("AGM success", ["p"], lambda _, w: w.satisfies("p") or not _believed(w)),
    Postulate("AGM inclusion", ["p"], lambda _, w: not _in_expansion(w) or _believed(w)),
    Postulate("AGM vacuity", ["p"], _vacuity),
    Postulate("AGM consistency", ["p"], lambda case: case.after.rank("true") == 0),
    Postulate("AGM extensionality", ["p", "p"], _same_beliefs),
    # Here q stands for the conjunction of p with a second formula.
    Postulate("AGM superexpansion", ["p", "q"], _superexpansion, assuming="q -> p"),
    Postulate("AGM subexpansion", ["p", "q"], _subexpansion, assuming="q -> p"),
    Postulate("C1", ["p"], _keeps_order("p")),
    Postulate("C2", ["p"], _keeps_order("not p")),
    Postulate("C3", ["p"], _across(lt, lt)),
    Postulate("C4", ["p"], _across(le, le)),
    Postulate("independence", ["p"], _across(le, lt)),
    _on_conditional("conditional success", _conditional_success),
    _on_conditional("conditional stability", _stability),
    _on_conditional("conditional preservation", _preservation),
    Postulate("agreement with formulas", ["(b | true)", "b"], lambda _, w: w.after == w.results[1]),
)


def _contraction_vacuity(case: Case, w: NamedWorld) -> bool:
    return case.before.rank("not p") > 0 or not _believed(w) or w.before == 0


def _contraction_success(case: Case) -> bool:
    return case.before.rank("not p") == math.inf or case.after.rank("not p") == 0


def _recovery(_: Case, w: NamedWorld) -> bool:
    return not (w.satisfies("p") and _believed(w)) or w.before == 0


def _conjunctive_overlap(_: Case, w: NamedWorld) -> bool:
    return not _believed(w) or _believed(w, 1) or _believed(w, 2)


def _conjunctive_inclusion(case: Case, w: NamedWorld) -> bool:
    return case.after.rank("not p") > 0 or not _believed(w, 1) or _believed(w)


def _on_contraction(name: str, inputs: list[str], test: Callable[..., bool]) -> Postulate:
    return Postulate(name, inputs, test, contradictions=True)


CONTRACTION = (
    _on_contraction("AGM inclusion", ["p"], lambda _, w: w.before > 0 or _believed(w)),
    _on_contraction("AGM vacuity", ["p"], _contraction_vacuity),
    _on_contraction("AGM success", ["p"], _contraction_success),
    _on_contraction("AGM recovery", ["p"], _recovery),
    _on_contraction("AGM extensionality", ["p", "p"], _same_beliefs),
    _on_contraction("AGM conjunctive overlap", ["p and q", "p", "q"], _conjunctive_overlap),
    _on_contraction("AGM conjunctive inclusion", ["p and q", "p"], _conjunctive_inclusion),
)
