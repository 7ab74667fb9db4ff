"""The revision operators by name."""

from collections.abc import Callable

from ocflogic.engines.protocol import Engine
from ocflogic.logic.conditional import Conditional
from ocflogic.logic.formula import Formula
from ocflogic.ranking.operators import classic
from ocflogic.ranking.operators.haeming_peters import CONDITIONAL_OPERATORS, revise_formula
from ocflogic.support.errors import OcfError, unknown

DEFAULT_OPERATOR = "haeming-peters"
_WITH_STRENGTH: dict[str, Callable[[Engine, Formula, int], None]] = {
    **dict.fromkeys(CONDITIONAL_OPERATORS, revise_formula),
    "spohn": classic.spohn,
    "shenoy": classic.shenoy,
}
_WITHOUT_STRENGTH = {
    "darwiche-pearl": classic.darwiche_pearl,
    "natural": classic.natural,
    "lexicographic": classic.lexicographic,
    "restrained": classic.restrained,
}
OPERATORS = (*_WITH_STRENGTH, *_WITHOUT_STRENGTH)


def check_operator(operator: str, strength: int) -> None:
    """Refuse an unknown operator, and a strength for one that has none."""
    if not isinstance(operator, str) or operator not in OPERATORS:
        raise OcfError(unknown("unknown operator", operator, OPERATORS))
    if strength != 1 and (operator in _WITHOUT_STRENGTH or operator == "kern-isberner"):
        raise OcfError(f"the operator '{operator}' has no strength; leave it at 1")


def revise(ranks: Engine, query: Formula | Conditional, strength: int, operator: str) -> None:
    """Revise an engine in place. The papers' operators all treat a formula by Definition 1."""
    check_operator(operator, strength)
    if isinstance(query, Conditional):
        if operator not in CONDITIONAL_OPERATORS:
            raise OcfError(
                f"the operator '{operator}' takes a formula; for a conditional use one of "
                + ", ".join(CONDITIONAL_OPERATORS)
            )
        CONDITIONAL_OPERATORS[operator](ranks, query.verified, query.falsified, strength)
    elif operator in _WITH_STRENGTH:
        _WITH_STRENGTH[operator](ranks, query, strength)
    else:
        _WITHOUT_STRENGTH[operator](ranks, query)
