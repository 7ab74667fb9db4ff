"""Ranking functions: exact symbolic belief revision, inference and learning."""

import importlib
from typing import TYPE_CHECKING

from ocflogic import wiring as wiring
from ocflogic.logic.conditional import Conditional
from ocflogic.logic.formula import Formula
from ocflogic.logic.signature import Signature
from ocflogic.logic.terms import Term, exists, forall, total
from ocflogic.ranking import Ranking
from ocflogic.ranking.operators.refusal import Refused
from ocflogic.ranking.operators.table import Operator
from ocflogic.solvers.bdd.diagrams import bdd_backend
from ocflogic.support.deadline import time_limit
from ocflogic.support.errors import OcfError, TooLarge, Undecided
from ocflogic.syntax.parsing import Source, parse

__version__ = "0.2.0"
__all__ = [
    "BeliefBase",
    "Conditional",
    "Formula",
    "Network",
    "OcfError",
    "Operator",
    "Postulate",
    "Ranking",
    "Refused",
    "Signature",
    "Source",
    "Term",
    "TooLarge",
    "Undecided",
    "bdd_backend",
    "check_inference",
    "check_postulates",
    "exists",
    "forall",
    "parse",
    "run_script",
    "time_limit",
    "total",
]

# These load python-sat, z3, numpy or the interpreter, so they are imported on first use.
_LAZY = {
    "BeliefBase": "ocflogic.inference",
    "Network": "ocflogic.ranking.networks.network",
    "Postulate": "ocflogic.postulates",
    "check_inference": "ocflogic.postulates",
    "check_postulates": "ocflogic.postulates",
    "run_script": "ocflogic.script.running",
}

if TYPE_CHECKING:
    from ocflogic.inference import BeliefBase
    from ocflogic.postulates import Postulate, check_inference, check_postulates
    from ocflogic.ranking.networks.network import Network
    from ocflogic.script.running import run_script
else:  # A type checker that saw this would accept any name.

    def __getattr__(name: str) -> object:
        if name not in _LAZY:
            raise AttributeError(f"module 'ocflogic' has no attribute {name!r}")
        return getattr(importlib.import_module(_LAZY[name]), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
