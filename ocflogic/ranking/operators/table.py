"""The one table of revision operators. Choices, completion, help and the manual come from it."""

from collections.abc import Callable, Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple, Protocol, TypeAlias, cast

from ocflogic.engines.protocol import Engine, P, Primitives
from ocflogic.logic.conditional import Conditional
from ocflogic.logic.formula import Formula
from ocflogic.ranking.operators import classic
from ocflogic.ranking.operators import haeming_peters as papers
from ocflogic.ranking.operators.c_revision.settling import revise_by_one
from ocflogic.ranking.operators.refusal import Refused
from ocflogic.support.errors import OcfError, unknown
from ocflogic.text import shorten

Options: TypeAlias = dict[str, int | str | tuple[int, ...]]


class Operator(NamedTuple):
    """An operator that is written against the primitives, as those of ocflogic are.

    It runs on every engine, and `check_postulates` can prove its postulates. Its functions change
    `ranks` in place, and the result is normalised afterwards.

    Attributes:
        name: What the history and reports call it.
        by_formula: Called with `ranks`, a formula and the strength.
        by_conditional: Called with `ranks`, the formulas AB and A¬B, and the strength. Without it,
            the operator refuses conditionals.
        least_strength: The least strength that it takes, or `None` if it has no use for one.
        summary: One line on what it does.

    Examples:
        >>> from ocflogic import Operator, Ranking
        >>> def penalise(ranks, formula, strength):
        ...     ranks.shift(~formula, 2 * strength)
        >>> double = Operator("double", penalise)
        >>> Ranking.uniform(["a"]).revise("a", 3, double).degree("a")
        6
    """

    name: str
    by_formula: Callable[[Engine, Formula, int], object]
    by_conditional: Callable[[Engine, Formula, Formula, int], object] | None = None
    least_strength: int | None = 0
    summary: str = ""


def _without_strength(
    name: str, change: Callable[[Engine, Formula], None], summary: str
) -> Operator:
    return Operator(name, lambda ranks, formula, _: change(ranks, formula), None, None, summary)


_OF_THE_PAPERS = (
    Operator(
        "haeming-peters",
        papers.revise_formula,
        papers.haeming_peters,
        summary="Definitions 1 and 2: all of A¬B ends at least β above all of AB",
    ),
    Operator(
        "haeming-peters-2010",
        papers.revise_formula,
        papers.haeming_peters_2010,
        summary="the same, unless the conditional has degree β or more already",
    ),
    Operator(
        "kern-isberner",
        papers.revise_formula,
        papers.kern_isberner,
        least_strength=None,
        summary="unless the conditional is believed, AB moves to the rank of A, and A¬B by +1",
    ),
)
_OTHERS = (
    Operator(
        "spohn",
        classic.spohn,
        summary="conditionalisation: κ(P) becomes 0, and κ(¬P) exactly β",
    ),
    Operator(
        "shenoy",
        classic.shenoy,
        summary="evidence of weight β: ¬P moves by +β",
    ),
    _without_strength(
        "darwiche-pearl",
        classic.darwiche_pearl,
        "P moves by −κ(P), and ¬P by +1",
    ),
    _without_strength(
        "natural",
        classic.natural,
        "unless P is believed, its best worlds go to 0 and all others move by +1",
    ),
    _without_strength(
        "lexicographic",
        classic.lexicographic,
        "P moves by −κ(P), and ¬P to just above all of P, unless it is above already",
    ),
    _without_strength(
        "restrained",
        classic.restrained,
        "ranks double and ¬P gains 1, which breaks ties for P; natural revision follows",
    ),
    Operator(
        "c",
        lambda ranks, formula, strength: revise_by_one(ranks, formula, ~formula, strength),
        revise_by_one,
        least_strength=1,
        summary="c-revision: A¬B moves up by the least impact that gives the degree β",
    ),
)
OPERATORS: Mapping[str, Operator] = MappingProxyType(
    {operator.name: operator for operator in (*_OF_THE_PAPERS, *_OTHERS)}
)
DEFAULT_OPERATOR = "haeming-peters"
CONTRACTION = _without_strength("contract", classic.contract, "¬P moves by −κ(¬P)")


class _OnFourPrimitives(Protocol):
    def __call__(self, ranks: Primitives[P], verified: P, falsified: P, strength: int, /) -> None:
        """Revise by a conditional."""


# The papers' operators need no whole engine, so feature rankings and agents have them too.
CONDITIONAL_OPERATORS = {
    operator.name: cast("_OnFourPrimitives", operator.by_conditional) for operator in _OF_THE_PAPERS
}


def check_operator(operator: str | Operator, strength: int) -> Operator:
    """Look an operator up, and refuse a strength that it does not take."""
    if not isinstance(operator, Operator):
        if not isinstance(operator, str) or operator not in OPERATORS:
            raise OcfError(unknown("unknown operator", operator, OPERATORS))
        operator = OPERATORS[operator]
    elif not isinstance(operator.name, str) or not callable(operator.by_formula):
        raise OcfError("an Operator takes a name and then a function")
    least = operator.least_strength
    if least is None and strength != 1:
        raise OcfError(f"the operator '{shorten(operator.name)}' has no strength; leave it at 1")
    if least is not None and strength < least:
        name = shorten(operator.name)
        raise OcfError(f"the strength of the operator '{name}' must be at least {least}")
    return operator


def is_built_in(operator: Operator) -> bool:
    """Whether an operator is ocflogic's own, and so needs no watching."""
    return OPERATORS.get(operator.name, CONTRACTION) is operator


def apply(ranks: Engine, sides: Sequence[Formula], strength: int, operator: Operator) -> object:
    """Change `ranks` by a formula, or by AB and A¬B. Return what the operator's function does."""
    if len(sides) == 1:
        result = operator.by_formula(ranks, sides[0], strength)
    elif operator.by_conditional is not None:
        result = operator.by_conditional(ranks, sides[0], sides[1], strength)
    else:
        choices = ", ".join(name for name, other in OPERATORS.items() if other.by_conditional)
        name = shorten(operator.name)
        raise Refused(
            f"the operator '{name}' takes a formula; for a conditional use one of {choices}"
        )
    if not is_built_in(operator):
        ranks.normalise()
    return result


def revise(
    ranks: Engine, query: Formula | Conditional, strength: int, operator: str | Operator
) -> Options:
    """Revise an engine in place, and return what the history should say beside the query."""
    chosen = check_operator(operator, strength)
    if not is_built_in(chosen):
        from ocflogic.ranking.operators.custom import watched

        ranks = watched(ranks)
    sides = [query] if isinstance(query, Formula) else [query.verified, query.falsified]
    result = apply(ranks, sides, strength, chosen)
    options = described(chosen.name, strength)
    if chosen is OPERATORS["c"]:
        options["impacts"] = (cast("int", result),)
    return options


def described(name: str, strength: int) -> Options:
    """The options of a revision that differ from the defaults."""
    options: Options = {} if strength == 1 else {"strength": strength}
    if name != DEFAULT_OPERATOR:
        options["operator"] = name
    return options
