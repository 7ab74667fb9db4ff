"""z3, fed with SMT-LIB text, which is far quicker than building its terms from Python."""

import re
import threading
from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import cache, partial
from typing import Any

from ocflogic.support.deadline import check_deadline
from ocflogic.support.integers import read_integer

_POLL_SECONDS = 0.02
_DEFINITION = re.compile(r"\(define-fun (\w+) \(\) \w+\s+([^)]*)")
_WHOLE_PART = re.compile(r"true|(?<![.\d])\d+")  # a rational prints as (/ 3.0 2.0)


class Smt:
    """A solver with a context of its own, so that threads share nothing."""

    def __init__(self) -> None:
        import z3

        self._z3, self._context = z3, z3.Context()
        self._solver = z3.SimpleSolver(ctx=self._context)
        self._solver.set(ctrl_c=False)
        self._flag = cache(partial(z3.Bool, ctx=self._context))
        self._model: Any = None

    def tell(self, commands: Iterable[str]) -> None:
        """Add declarations and assertions."""
        self._solver.from_string("".join(commands))

    def check(self, assumptions: Sequence[str] = (), effort: int = 0) -> bool | None:
        """Whether all can hold; `None` if a limit on z3's count of steps is given and reached.

        z3 runs on another thread, so that this one can watch the clock and take Ctrl-C.
        """
        z3, solver = self._z3, self._solver
        solver.set(rlimit=min(effort, 2**32 - 1))
        flags = list(map(self._flag, assumptions))
        verdicts, done = [], threading.Event()

        def search() -> None:
            try:
                verdicts.append(solver.check(flags))
            except z3.Z3Exception:  # how some of its procedures answer an interrupt
                verdicts.append(z3.unknown)
            finally:
                done.set()

        check_deadline()
        worker = threading.Thread(target=search, daemon=True)
        try:
            worker.start()
            while not done.wait(_POLL_SECONDS):
                check_deadline()
        finally:
            while worker.is_alive() and not done.is_set():
                self._context.interrupt()
                done.wait(_POLL_SECONDS)
        self._model = solver.model() if verdicts[0] == z3.sat else None
        return None if verdicts[0] == z3.unknown else self._model is not None

    def core(self) -> list[str]:
        """After an unsatisfiable check, assumptions that cannot hold together."""
        return [flag.decl().name() for flag in self._solver.unsat_core()]

    def values(self) -> dict[str, Fraction]:
        """After a satisfiable check, the unknowns that matter, none negative. True is 1."""
        found = _DEFINITION.findall(self._model.sexpr())
        return {name: _number(*_WHOLE_PART.findall(value)) for name, value in found}


def _number(*parts: str) -> Fraction:
    return Fraction(1) if parts == ("true",) else Fraction(*map(read_integer, parts))


def declare_nonnegative(name: str, sort: str) -> str:
    """Declare an unknown that is not negative."""
    return f"(declare-const {name} {sort}) (assert (>= {name} 0))"


def total(terms: Iterable[str]) -> str:
    """The sum of any number of terms."""
    return f"(+ 0 {' '.join(terms)})"
