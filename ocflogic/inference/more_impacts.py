"""c-representations that lie above none of the known minimal ones, from z3.

Each rule has an impact and the cost of its cheapest verifying world. z3 starts out knowing nothing
of the worlds. Whenever its proposal fails for a rule, it is told of a falsifying world that is too
cheap, or of a set of rules of which every verifying world falsifies one.
"""

import threading
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import z3

from ocflogic.deadline import check_deadline, seconds_left
from ocflogic.errors import Undecided
from ocflogic.inference.layered import Layered
from ocflogic.integers import read_integer
from ocflogic.text import integer_text

_NO_TIMEOUT = 2**32 - 1  # z3 counts milliseconds in 32 bits


class Proposer:
    """Its constraints go to z3 as SMT-LIB text, which is far quicker than building terms."""

    def __init__(self, base: Layered) -> None:
        self._base = base
        self._context = context = z3.Context()
        self._solver = z3.SimpleSolver(ctx=context)
        self._solver.set(ctrl_c=threading.current_thread() is threading.main_thread())
        self._impacts = {rule: z3.Int(f"i{rule}", context) for rule in base.level}
        self._paid: defaultdict[int, dict[int, Any]] = defaultdict(dict)
        self._solver.from_string(
            "".join(
                f"(declare-const i{rule} Int) (declare-const c{rule} Int)"
                f"(assert (and (>= i{rule} 0) (>= c{rule} 0)))"
                for rule in base.level
            )
        )

    def not_above(self, minimal: list[int]) -> list[int] | None:
        """A c-representation above neither this vector nor any that was given before."""
        lower = (f"(< i{rule} {integer_text(minimal[rule])})" for rule in self._impacts)
        self._tell(f"(or false {' '.join(lower)})")
        # Staying near a solution leaves few rules to repair.
        near = [
            impact >= z3.IntVal(integer_text(minimal[rule]), self._context)
            for rule, impact in self._impacts.items()
            if minimal[rule]
        ]
        while True:
            if self._check(near):
                model = self._solver.model()
                impacts = {rule: _value(model, term) for rule, term in self._impacts.items()}
                if not self._learn(model, impacts):
                    return [impacts.get(rule, 0) for rule in self._base.encoding.rules]
            elif core := self._solver.unsat_core():
                dropped = core[0].get_id()
                near = [bound for bound in near if bound.get_id() != dropped]
            else:
                return None

    def _learn(self, model: Any, impacts: dict[int, int]) -> bool:
        """Rule a proposal out for each rule that it does not accept; say whether there was one."""
        base, learnt = self._base, False
        for rule, level in base.level.items():
            cost = base.witness(rule, impacts)[0] if level else 0
            if impacts[rule] > cost:
                continue
            rival = base.rival([base.encoding.falsified[rule]], impacts)
            if rival is not None and sum(map(impacts.__getitem__, rival)) <= cost:
                self._tell(f"(< c{rule} {_sum(f'i{other}' for other in rival)})")
                if _value(model, z3.Int(f"c{rule}", self._context)) < cost:
                    self._learn_cores(rule, model, impacts)
                learnt = True
        return learnt

    def _learn_cores(self, rule: int, model: Any, impacts: dict[int, int]) -> None:
        """The rules that z3 has the verifying world pay for are not enough."""
        base, encoding, paid = self._base, self._base.encoding, self._paid[rule]
        claimed = {other for other, flag in paid.items() if z3.is_true(model.eval(flag))}
        kept = {other for other, impact in impacts.items() if impact and other not in claimed}
        given = [base.possible, encoding.verified[rule]]
        while not encoding.solve([*given, *encoding.keeping(kept)]):
            core = encoding.minimal_core(given, encoding.blamed())
            kept.difference_update(core)
            for other in core:
                if other not in paid:
                    paid[other] = z3.Bool(f"f{rule}_{other}", self._context)
                    self._solver.from_string(f"(declare-const f{rule}_{other} Bool)")
            self._tell(f"(or {' '.join(f'f{rule}_{other}' for other in core)})")
        self._tell(f"(>= c{rule} {_sum(f'(ite f{rule}_{j} i{j} 0)' for j in paid)})")
        for other in paid:
            self._tell(f"(=> f{rule}_{other} (> c{rule} c{other}))")

    def _tell(self, constraint: str) -> None:
        self._solver.from_string(f"(assert {constraint})")

    def _check(self, assumptions: list[Any]) -> bool:
        left = seconds_left()
        self._solver.set(
            timeout=_NO_TIMEOUT if left is None else min(int(left * 1000) + 5, _NO_TIMEOUT)
        )
        verdict = self._solver.check(assumptions)
        if verdict == z3.unknown:
            check_deadline()
            # z3 handles Ctrl-C itself, and then only gives up.
            reason = self._solver.reason_unknown()
            if "interrupt" in reason or "cancel" in reason:
                raise KeyboardInterrupt
            raise Undecided(f"undecided: z3 gave up ({reason})")
        return bool(verdict == z3.sat)


def _value(model: Any, term: Any) -> int:
    return read_integer(model.eval(term, model_completion=True).as_string())


def _sum(terms: Iterable[str]) -> str:
    return f"(+ 0 {' '.join(terms)})"
