"""Which engine serves a signature. Each is imported only when it is used."""

import math
from collections.abc import Iterable

from ocflogic.engines.protocol import Engine
from ocflogic.logic.formula import Formula
from ocflogic.logic.signature import Signature
from ocflogic.support.errors import OcfError, unknown

ENGINES = ("auto", "table", "bdd", "sat")

# Up to the first size a table always costs less than a solver, and past the second never.
_ALWAYS_TABLE, _NEVER_TABLE = 2**14, 2**20


def resolve(engine: str, signature: Signature, terms: Iterable[tuple[Formula, int]] = ()) -> str:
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
    match resolve(engine, signature):
        case "table":
            from ocflogic.engines.table import TableEngine

            return TableEngine(signature)
        case "bdd":
            from ocflogic.engines.bdd import BddEngine

            return BddEngine()
        case _:
            from ocflogic.engines.sat import SatEngine

            return SatEngine()
