"""Which engine serves a signature. Each is imported only when it is used."""

from ocflogic.engines.protocol import Engine
from ocflogic.errors import OcfError, unknown
from ocflogic.logic.signature import Signature

ENGINES = ("auto", "table", "bdd", "sat")

# Up to here a table costs less than one call to a solver, even with ranks past 64 bits.
_TABLE_WORLDS = 2**11


def resolve(engine: str, signature: Signature) -> str:
    """The engine that a choice among `ENGINES` comes down to."""
    if not isinstance(engine, str) or engine not in ENGINES:
        raise OcfError(unknown("unknown engine", engine, ENGINES))
    if engine == "auto":
        return "table" if signature.size <= _TABLE_WORLDS else "sat"
    return engine


def new_engine(engine: str, signature: Signature) -> Engine:
    """An engine that knows no world yet."""
    match resolve(engine, signature):
        case "table":
            from ocflogic.engines.table import TableEngine

            return TableEngine(signature)
        case "bdd":
            from ocflogic.engines.bdd import BddEngine

            return BddEngine(signature)
        case _:
            from ocflogic.engines.sat import SatEngine

            return SatEngine(signature)
