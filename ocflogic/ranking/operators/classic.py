"""The classic operators of iterated belief change, under the conventions of `operators`.

Like Definition 1, each revision first includes the formula at rank 0 if it has no known world.
"""

from ocflogic.engines.protocol import Engine
from ocflogic.logic.formula import TRUE, Formula
from ocflogic.ranking.edits import NoWorldLeft
from ocflogic.ranking.operators.haeming_peters import complement_rank, known_rank
from ocflogic.ranking.operators.refusal import Refused


def spohn(ranks: Engine, formula: Formula, strength: int) -> None:
    """Conditionalisation: afterwards κ(P) = 0 and κ(¬P) is exactly `strength`."""
    rank = known_rank(ranks, formula)
    against = complement_rank(ranks, formula, rank)
    if against is None:
        _include_doubt(ranks, formula, strength)
    else:
        ranks.shift(formula, -rank)
        ranks.shift(~formula, strength - against)


def shenoy(ranks: Engine, formula: Formula, weight: int) -> None:
    """Evidence of a given weight: the degree of belief in P grows by `weight`."""
    # It asks for no rank, so an engine that normalises lazily needs no search.
    _know(ranks, formula)
    if weight:
        ranks.shift(~formula, weight)
        ranks.normalise()


def darwiche_pearl(ranks: Engine, formula: Formula) -> None:
    """P moves down to rank 0, and ¬P up by 1."""
    ranks.shift(formula, -known_rank(ranks, formula))
    ranks.shift(~formula, 1)


def natural(ranks: Engine, formula: Formula) -> None:
    """Boutilier: the best worlds of P go to the front, and all others keep their order."""
    rank = known_rank(ranks, formula)
    if complement_rank(ranks, formula, rank) == 0:
        best = ranks.minimal(formula)
        # In a proof, a set of worlds is no formula and has no size.
        if isinstance(best, Formula) and best.size > 4 * len(best.variables) + 100:
            from ocflogic.solvers.sat.backbone import simplified

            # It quotes the earlier terms, and would be quoted in turn by the next revision.
            best = simplified(best)
        ranks.shift(TRUE, 1)
        ranks.shift_level(best, -rank - 1)


def lexicographic(ranks: Engine, formula: Formula) -> None:
    """Nayak: every world of P comes before every world of ¬P; each side keeps its distances."""
    rank = known_rank(ranks, formula)
    against, worst = complement_rank(ranks, formula, rank), ranks.greatest(formula)
    if against is not None and worst is not None and against <= worst:
        ranks.shift(formula, -rank)
        ranks.shift(~formula, worst - rank + 1 - against)


def restrained(ranks: Engine, formula: Formula) -> None:
    """Booth and Meyer: as natural revision, after ties are broken in favour of P."""
    rank = known_rank(ranks, formula)
    ranks.scale(2)
    ranks.shift(~formula, 1)
    ranks.shift(TRUE, -min(rank, 1))
    natural(ranks, formula)


def contract(ranks: Engine, formula: Formula) -> None:
    """Give up the belief in P: the worlds of ¬P move down until the best has rank 0."""
    against = ranks.least(~formula)
    if against is not None:
        ranks.shift(~formula, -against)
    elif ranks.least(formula) is not None:
        _include_doubt(ranks, formula, 0)


def condition(ranks: Engine, formula: Formula) -> None:
    """Learn P for certain: the worlds of ¬P become impossible."""
    constrain(ranks, formula)
    _know(ranks, formula)


def constrain(ranks: Engine, formula: Formula) -> None:
    """Make the worlds of ¬P impossible, without coming to know any world."""
    if not ranks.restrict(formula):
        raise NoWorldLeft
    ranks.normalise()


def _know(ranks: Engine, formula: Formula) -> None:
    if not ranks.knows(formula):
        known_rank(ranks, formula)


def _include_doubt(ranks: Engine, formula: Formula, rank: int) -> None:
    if not ranks.include(~formula, rank):
        raise Refused("the formula holds in every possible world, so it cannot be doubted")
