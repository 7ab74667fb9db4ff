"""Marginalisation and conditional independence.

Terms that share an eliminated variable form a group, whose least sum is a function of the kept
variables that it touches: its boundary. Where the group is narrow, variable elimination gives that
function as tables. Otherwise a small boundary is tabulated by search, and a large one is split into
levels as BDDs, which works while it has few distinct ranks.
"""

from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from itertools import product

from ocflogic.engines.bdd import levels
from ocflogic.engines.protocol import Engine
from ocflogic.logic.components import components, decision_order, variables_of
from ocflogic.logic.cost_table import CostTerm, as_formulas, height
from ocflogic.logic.formula import (
    FALSE,
    TRUE,
    Formula,
    assignment,
    conjunction,
    conjuncts,
    disjunction,
)
from ocflogic.logic.signature import Signature, world_count
from ocflogic.logic.substitution import Substitution
from ocflogic.logic.variable import Variable
from ocflogic.ranking.sums import WeightedSum, add_terms
from ocflogic.solvers.bdd.diagrams import Diagrams
from ocflogic.solvers.problem import OutOfWork, Problem
from ocflogic.support import limits
from ocflogic.support.errors import OcfError, TooLarge

_FEW_CASES = 8  # for which one search each is quicker than elimination
_MOST_WORK = 2_000_000  # nodes on the way
_MOST_CALLS = 2000  # of the SAT solver
_MOST_NODES = 50_000  # in the result


def marginal(whole: WeightedSum, kept: Collection[Variable], engine: str) -> WeightedSum:
    """The least sum for each assignment to the kept variables."""
    possible, _ = _eliminate(whole.possible, {}, set(kept), engine)
    known, terms = _eliminate(whole.finite, whole.terms, set(kept), engine)
    return WeightedSum(possible, known, terms)


def marginal_by_ranks(
    whole: WeightedSum, ranks: Engine, kept: Collection[Variable], engine: str
) -> WeightedSum:
    """As `marginal`, from the worlds of one rank after the other.

    After natural revision each rank has a simple formula, but the sum ties all variables together.
    Any world of a rank gives values to the variables left out. Put into the rank's formula, these
    leave a formula over the kept ones, which mostly covers many of their assignments at once.
    """
    from ocflogic.solvers.sat.oracle import Oracle  # loads python-sat

    terms: dict[CostTerm, int] = {}
    covered, rest, oracle, calls = FALSE, TRUE, Oracle(), 0
    while (rank := ranks.least(rest)) is not None:
        level, before = ranks.minimal(rest), covered
        hidden = [variable for variable in level.variables if variable not in kept]
        while (calls := calls + 1) < _MOST_CALLS and oracle.solve(
            [oracle.literal(level & ~covered)]
        ):
            values = oracle.world(oracle.model(), hidden)
            covered |= Substitution({v: {index} for v, index in values.items()})(level)
        if calls >= _MOST_CALLS:
            return marginal(whole, kept, engine)
        if covered is not before:
            add_terms(terms, [(covered & ~before, rank)])
        # Leaving out a level keeps the formula simple, but many levels may cover nothing new.
        rest &= ~level if covered is not before else ~covered
    possible, _ = _eliminate(whole.possible, {}, set(kept), engine)
    return WeightedSum(possible, covered, terms)


def independent(
    whole: WeightedSum,
    project: Callable[[Sequence[Variable]], WeightedSum],
    left: Sequence[Variable],
    right: Sequence[Variable],
    given: Sequence[Variable],
    engine: str,
) -> bool:
    """Whether κ(xyz) + κ(z) = κ(xz) + κ(yz) for all values x of left, y of right and z of given."""
    involved = [*left, *right, *given]
    if len(set(involved)) < len(involved):
        raise OcfError("a test of independence needs three groups that share no variable")
    groups = components([*conjuncts(whole.finite), *whole.terms], set(given))
    touched = (set(variables_of(group)) for group in groups)
    if all(variables.isdisjoint(left) or variables.isdisjoint(right) for variables in touched):
        return True
    joint = project(involved)
    with_left, with_right = (marginal(joint, [*side, *given], engine) for side in (left, right))
    signature = Signature(involved)
    sides = with_left.plus(with_right)
    if sides._replace(terms={}).on(engine, signature).least(~joint.finite) is not None:
        return False
    gap = joint.plus(marginal(with_left, given, engine)).plus(sides, -1)
    ranks = gap.on(engine, signature)
    return not ranks.least(TRUE) and not ranks.greatest(TRUE)


def _eliminate(
    known: Formula, terms: dict[CostTerm, int], kept: set[Variable], engine: str
) -> tuple[Formula, dict[CostTerm, int]]:
    constraints = dict.fromkeys(conjuncts(known))
    new_constraints: list[Formula] = []
    new_terms: dict[CostTerm, int] = {}
    for group in components([*constraints, *terms], kept):
        part = WeightedSum(
            TRUE,
            conjunction(formula for formula in group if formula in constraints),
            {formula: terms[formula] for formula in group if formula in terms},
        )
        variables = variables_of(group)
        boundary = [variable for variable in variables if variable in kept]
        if len(boundary) < len(variables):
            part = _projected(part, variables, boundary, engine)
        new_constraints.append(part.known)
        add_terms(new_terms, part.terms.items())
    return conjunction(new_constraints), new_terms


def _projected(
    part: WeightedSum, variables: list[Variable], boundary: list[Variable], engine: str
) -> WeightedSum:
    if world_count(boundary) <= _FEW_CASES:
        return _tabulated(part, variables, boundary, engine)
    # These load numpy.
    from ocflogic.ranking.tables import CheckedTable, table_sum
    from ocflogic.solvers.elimination.projection import least_sums

    offset, positive = _with_positive_weights(part.terms.items())
    with suppress(OutOfWork):
        tables = least_sums([part.known], positive, set(boundary))
        left = table_sum(
            CheckedTable(v, c, None if cells.all() else cells) for v, c, cells in tables
        )
        add_terms(left.terms, [(TRUE, offset)])
        return WeightedSum(TRUE, left.possible, left.terms)
    if world_count(boundary) <= limits.MARGINAL_CASES:
        return _tabulated(part, variables, boundary, engine)
    return _by_levels(part, variables, boundary)


def _tabulated(
    part: WeightedSum, variables: list[Variable], boundary: list[Variable], engine: str
) -> WeightedSum:
    ranks = part.on(engine, Signature(variables))
    cases: dict[int | None, list[Formula]] = {}
    for values in product(*(range(len(variable.values)) for variable in boundary)):
        case = assignment(zip(boundary, values, strict=True))
        cases.setdefault(ranks.least(case), []).append(case)
    known = conjunction(~case for case in cases.pop(None, []))
    usual = max((r for r in cases if r is not None), key=lambda r: len(cases[r]), default=0)
    terms: dict[CostTerm, int] = {TRUE: usual}
    add_terms(terms, ((disjunction(c), r - usual) for r, c in cases.items() if r is not None))
    return WeightedSum(TRUE, known, terms)


def _by_levels(
    part: WeightedSum, variables: list[Variable], boundary: list[Variable]
) -> WeightedSum:
    hidden = set(variables).difference(boundary)
    offset, positive = _with_positive_weights(part.terms.items())
    terms: dict[CostTerm, int] = {}
    try:
        diagrams = Diagrams(work=_MOST_WORK)
        diagrams.declare(decision_order([part.known, *dict(as_formulas(positive.items()))]))
        start = diagrams.both(diagrams.valid(variables), diagrams.node(part.known))
        known = left = diagrams.exists(hidden, start)
        nodes = known.dag_size
        ascending = levels(diagrams, Problem([part.known], positive, 0), greatest=False)
        for rank, level in ascending:
            new = diagrams.both(left, diagrams.exists(hidden, level))
            nodes += new.dag_size
            if nodes > _MOST_NODES:
                raise TooLarge("too many nodes")
            add_terms(terms, [(diagrams.formula(new), offset + rank)])
            left = diagrams.both(left, ~new)
            if left == diagrams.false:
                break
        return WeightedSum(TRUE, diagrams.formula(known), terms)
    except TooLarge:
        raise TooLarge(
            f"the marginal ranking has no short form: the variables left out tie {len(boundary)} "
            "of the others together. Keep fewer variables, or list worlds over the chosen ones"
        ) from None


def _with_positive_weights(
    terms: Iterable[tuple[CostTerm, int]],
) -> tuple[int, dict[CostTerm, int]]:
    offset = 0
    positive: dict[CostTerm, int] = {}
    for term, weight in terms:
        offset += min(0, weight) * height(term)
        add_terms(positive, [(term if weight > 0 else ~term, abs(weight))])
    return offset, positive
