"""Terms and formulas in a line of a report."""

from collections.abc import Sequence

from ocflogic.logic.cost_table import CostTable, CostTerm
from ocflogic.logic.formula import Formula, Relation
from ocflogic.logic.variable import Variable
from ocflogic.syntax.printing import preview, word
from ocflogic.text import shorten

LINE = 160
_SEARCHED = 100_000  # characters in which two formulas are compared
_NAMED = 20


def names_text(variables: Sequence[Variable]) -> str:
    """The names of the first few variables."""
    more = f" and {len(variables) - _NAMED} more" * (len(variables) > _NAMED)
    return ", ".join(shorten(word(variable.name)) for variable in variables[:_NAMED]) + more


def term_preview(term: CostTerm) -> str:
    """A formula, cut off if it is long, or the variables of a table."""
    return distinct_previews([term])[0]


def distinct_previews(terms: Sequence[CostTerm]) -> list[str]:
    """Previews that tell the terms apart.

    One that is cut off names its variables, and goes on from where it differs from the others.
    """
    texts = [_text(term) for term in terms]
    previews = []
    for term, text in zip(terms, texts, strict=True):
        if len(text) > LINE and isinstance(term, Formula):
            shared = max((_shared_start(text, t) for t in texts if t != text), default=0)
            if shared > LINE - 20:
                text = f"{text[:40]} ... {text[shared - 30 :]}"
            text = f"{shorten(text, LINE)} (over {names_text(term.variables)})"
        previews.append(text)
    return previews


def _text(term: CostTerm) -> str:
    if isinstance(term, CostTable | Relation):
        return f"the table over {names_text(term.variables)}"
    return preview(term, _SEARCHED)


def _shared_start(one: str, other: str) -> int:
    pairs = enumerate(zip(one, other, strict=False))
    return next((position for position, (a, b) in pairs if a != b), min(len(one), len(other)))
