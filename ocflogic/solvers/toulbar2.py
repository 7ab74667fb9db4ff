"""toulbar2, a branch-and-bound solver that the extra of that name installs.

It holds the interpreter's lock, ignores Ctrl-C and has global state, so it runs in a worker
process, which a time limit or Ctrl-C ends. It takes costs as floats, so it gets small ones only.
"""

import atexit
import json
import os
import select
import subprocess
import sys
import threading
from contextlib import suppress
from functools import cache
from importlib.util import find_spec

import numpy as np

from ocflogic.solvers.elimination.cost_network import CostNetwork, Evidence
from ocflogic.solvers.problem import OutOfWork
from ocflogic.support.deadline import check_deadline, holding

_PROGRAM = os.path.join(os.path.dirname(__file__), "toulbar2_worker.py")
_POLL_SECONDS = 0.02
# In estimated microseconds.
_LEAST_WORK, _FOR_A_CELL, _FOR_A_BACKTRACK_AND_FACTOR = 20_000, 2, 0.1
_MOST_CELLS = 2**23


@cache
def is_installed() -> bool:
    """Whether the worker can run."""
    return bool(sys.executable) and find_spec("pytoulbar2") is not None


class _Worker:
    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._process: subprocess.Popen[str] | None = None
        self._has_failed = False
        atexit.register(self.stop)
        if hasattr(os, "register_at_fork"):  # a child must not talk to its parent's worker
            os.register_at_fork(after_in_child=self._forget)

    def ask(self, question: str) -> str:
        """One answer. If the worker cannot give any, the other methods have to."""
        with holding(self._lock):
            if self._has_failed:
                raise OutOfWork
            answer = ""
            try:
                answer = self._exchange(question)
                self._has_failed = not answer
            except (OSError, ValueError):
                self._has_failed = True
            finally:
                if not answer:
                    self.stop()
        if not answer:
            raise OutOfWork
        return answer

    def stop(self) -> None:
        """End the process. The next question starts another."""
        process, self._process = self._process, None
        if process is not None:
            process.kill()
            with suppress(OSError), process:
                pass

    def _exchange(self, question: str) -> str:
        process = self._process = self._process or subprocess.Popen(
            [sys.executable, "-P", _PROGRAM],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
            start_new_session=True,  # Ctrl-C is for the parent to handle
        )
        assert process.stdin is not None
        assert process.stdout is not None
        print(question, file=process.stdin, flush=True)
        while not select.select([process.stdout], [], [], _POLL_SECONDS)[0]:
            check_deadline()
        return process.stdout.readline()

    def _forget(self) -> None:
        self._lock = threading.RLock()
        if self._process is not None:
            self._process.returncode = 0
            self.stop()


worker = _Worker()


def best(network: CostNetwork, evidence: Evidence, work: float) -> tuple[int, list[int]] | None:
    """The least cost and a world of it. It raises `OutOfWork` after about `work` microseconds."""
    cells = sum(map(network.cells, network.scopes))
    is_worth_it = cells <= _MOST_CELLS and work >= max(_LEAST_WORK, 2 * _FOR_A_CELL * cells)
    if not (is_worth_it and network.total < 2**40 and is_installed()):
        raise OutOfWork
    top = network.total + 1
    factors = [
        (scope, np.minimum(costs, top).astype(np.int64).ravel().tolist())
        for scope, costs in network.factors
        if scope
    ]
    for variable, values in evidence.items():
        allowed = set(values)
        factors.append(
            ((variable,), [top * (x not in allowed) for x in range(network.sizes[variable])])
        )
    backtracks = int(min(2**30, work / (_FOR_A_BACKTRACK_AND_FACTOR * (len(factors) + 100))))
    is_proven, world = json.loads(
        worker.ask(json.dumps([network.sizes, factors, top, backtracks + 1]))
    )
    if not is_proven:
        raise OutOfWork
    if world is None:
        return None
    cost = sum(costs[tuple(world[x] for x in scope)].item() for scope, costs in network.factors)
    return (int(cost), world) if cost < top else None
