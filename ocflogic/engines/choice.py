"""The table of engines, and which of them serves a signature."""

import math
from collections.abc import Callable, Iterable
from typing import NamedTuple

from ocflogic.engines.bdd import BddEngine
from ocflogic.engines.protocol import Engine
from ocflogic.logic.cost_table import CostTerm
from ocflogic.logic.signature import Signature
from ocflogic.support.errors import OcfError, unknown


def _table(signature: Signature) -> Engine:
    from ocflogic.engines.table import TableEngine  # loads numpy

    return TableEngine(signature)


def _bdd(signature: Signature) -> Engine:
    return BddEngine()


def _sat(signature: Signature) -> Engine:
    from ocflogic.engines.sat import SatEngine  # loads python-sat

    return SatEngine()


class EngineEntry(NamedTuple):
    """How to make an engine, and what the manual says about it."""

    new: Callable[[Signature], Engine]
    method: str
    suits: str


ENGINE_TABLE = {
    "table": EngineEntry(_table, "a numpy array of all ranks", "small signatures"),
    "bdd": EngineEntry(_bdd, "splitting BDDs", "any size, if variables are sparsely connected"),
    "sat": EngineEntry(
        _sat, "MaxSAT or variable elimination, whichever suits each question", "any size"
    ),
}
ENGINES = ("auto", *ENGINE_TABLE)

# Up to the first size a table always costs less than a solver, and past the second never.
_ALWAYS_TABLE, _NEVER_TABLE = 2**14, 2**20


def resolve(engine: str, signature: Signature, terms: Iterable[tuple[CostTerm, int]] = ()) -> str:
    """The engine that a choice among `ENGINES` comes down to, for a sum of these terms.

    A table's cost follows the worlds. A solver's follows the square of the terms while weights
    grow geometrically, which also slows the table; with weights alike it soon grows much faster.
    """
    if not isinstance(engine, str) or engine not in ENGINES:
        raise OcfError(unknown("unknown engine", engine, ENGINES))
    if engine != "auto":
        return engine
    if not _ALWAYS_TABLE < signature.size <= _NEVER_TABLE:
        return "table" if signature.size <= _ALWAYS_TABLE else "sat"
    weights = dict(terms)
    geometric = any(weight.bit_length() > 10 + len(weights) // 8 for weight in weights.values())
    crowded = 3 * math.sqrt(signature.size) if geometric else 6 * math.log2(signature.size) - 60
    return "table" if len(weights) > crowded else "sat"


def new_engine(engine: str, signature: Signature) -> Engine:
    """An engine that knows no world yet."""
    return ENGINE_TABLE[resolve(engine, signature)].new(signature)
