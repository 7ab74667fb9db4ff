"""Writing bases as `.cl` files and as scripts."""

import re
from collections.abc import Sequence

from ocflogic.inference.notations import CONSTANTS
from ocflogic.logic.conditional import Conditional
from ocflogic.logic.formula import (
    AND,
    ATOM,
    IFF,
    IMPLIES,
    NOT,
    OR,
    Formula,
    conjunction,
    disjunction,
    fold,
)
from ocflogic.logic.signature import Signature
from ocflogic.logic.variable import Value
from ocflogic.support.errors import OcfError
from ocflogic.syntax import printing
from ocflogic.text import shorten

_NAME = re.compile(r"\w[\w.-]*")


def _cl_word(value: Value) -> str:
    return ("Top" if value else "Bottom") if isinstance(value, bool) else str(value)


_CL = printing.PLAIN._replace(connectives={NOT: "!", AND: ",", OR: ";"}, word=_cl_word)


def cl_text(name: str | None, signature: Signature, conditionals: Sequence[Conditional]) -> str:
    """A `.cl` file. It has only Boolean atoms, and only "not", "and" and "or"."""
    for variable in signature.variables:
        if not variable.is_boolean:
            raise _unwritable(f"has no many-valued variables such as '{shorten(variable.name)}'")
        if not _is_name(variable.name):
            raise _unwritable(f"cannot have an atom named '{shorten(variable.name)}'")
    memo: dict[Formula, Formula] = {}

    def text(formula: Formula) -> str:
        return printing.formula_text(fold(formula, _without_arrows, memo), _CL)

    rules = ",".join(f"\n  ({text(c.consequent)} | {text(c.antecedent)})" for c in conditionals)
    title = name if name and _is_name(name) else "base"
    return f"signature\n  {', '.join(signature)}\n\nconditionals\n{title}{{{rules}\n}}\n"


def script_text(
    signature: Signature, rules: Sequence[Conditional], facts: Sequence[Formula]
) -> str:
    """A script, which can hold any base."""
    lines = []
    for variable in signature.variables:
        values = ", ".join(map(printing.word, variable.values))
        domain = "" if variable.is_boolean else f" in {{{values}}}"
        lines.append(f"var {printing.word(variable.name)}{domain}\n")
    lines += [f"rule {rule}\n" for rule in rules]
    lines += [f"fact {fact}\n" for fact in facts]
    return "".join(lines)


def _is_name(name: str) -> bool:
    is_keyword = name in CONSTANTS or name.lower() in ("signature", "conditionals")
    return not is_keyword and (name.isidentifier() or bool(_NAME.fullmatch(name)))


def _unwritable(reason: str) -> OcfError:
    return OcfError(f"a .cl file {reason}; save the base as a script, under a name ending in .ocf")


def _without_arrows(node: Formula, parts: list[Formula]) -> Formula:
    if node.kind is ATOM:
        return node
    if node.kind is NOT:
        return ~parts[0]
    if node.kind is IMPLIES:
        return ~parts[0] | parts[1]
    if node.kind is IFF:
        return (parts[0] & parts[1]) | (~parts[0] & ~parts[1])
    return conjunction(parts) if node.kind is AND else disjunction(parts)
