"""Ranking functions: exact symbolic belief revision, inference and learning."""

import importlib
from typing import TYPE_CHECKING, Any

from ocflogic import wiring as wiring
from ocflogic.logic.conditional import Conditional
from ocflogic.logic.formula import Formula
from ocflogic.logic.signature import Signature
from ocflogic.ranking import Ranking
from ocflogic.solvers.diagrams import bdd_backend
from ocflogic.support.deadline import time_limit
from ocflogic.support.errors import OcfError, TooLarge, Undecided
from ocflogic.syntax.parsing import parse

if TYPE_CHECKING:
    from ocflogic.inference import BeliefBase
    from ocflogic.postulates.check import check_postulates

__version__ = "0.2.0"
__all__ = [
    "BeliefBase",
    "Conditional",
    "Formula",
    "OcfError",
    "Ranking",
    "Signature",
    "TooLarge",
    "Undecided",
    "bdd_backend",
    "check_postulates",
    "parse",
    "time_limit",
]

# Imported on first use, to keep short scripts short.
_LAZY = {"BeliefBase": "ocflogic.inference", "check_postulates": "ocflogic.postulates.check"}


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module 'ocflogic' has no attribute {name!r}")
    return getattr(importlib.import_module(_LAZY[name]), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
