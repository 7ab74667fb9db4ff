"""The revision operators of Häming and Peters, over known worlds only.

Each changes a ranking in place through the four primitives, so it serves every engine. Each takes
a normalised ranking, in which some world has rank 0 unless none is known, and leaves one. An error
is raised before anything changes.

A conditional (B|A) arrives as the worlds that verify it, AB, and those that falsify it, A¬B. The
complement of the latter is the implication A→B.
"""

from ocflogic.engines.protocol import P, Primitives
from ocflogic.ranking.operators.refusal import Refused


def revise_formula(ranks: Primitives[P], formula: P, strength: int = 1) -> None:
    """Definition 1: believe a formula at least as firmly as `strength`."""
    rank = known_rank(ranks, formula)
    against = complement_rank(ranks, formula, rank)
    if against is None or against >= strength:
        return
    ranks.shift(formula, -rank)
    ranks.shift(~formula, strength - against)


def haeming_peters(ranks: Primitives[P], verified: P, falsified: P, strength: int = 1) -> None:
    """Definition 2: put all of A¬B at least `strength` above all known worlds of AB."""
    worst = known_greatest(ranks, verified, falsified)
    against = ranks.least(falsified)
    if against is not None and against - worst < strength:
        _separate(ranks, falsified, against, worst + strength)


def haeming_peters_2010(ranks: Primitives[P], verified: P, falsified: P, strength: int = 1) -> None:
    """Definition 2, applied only if the conditional is not yet believed that firmly."""
    best = known_least(ranks, verified, falsified)
    against = ranks.least(falsified)
    if against is not None and against - best < strength:
        _separate(ranks, falsified, against, known_greatest(ranks, verified, falsified) + strength)


def kern_isberner(ranks: Primitives[P], verified: P, falsified: P, strength: int = 1) -> None:
    """The papers' "old" operator, reconstructed: AB takes the rank of A, and A¬B moves up by 1.

    It has no use for a strength.
    """
    best = known_least(ranks, verified, falsified)
    against = ranks.least(falsified)
    if against is not None and against <= best:
        ranks.shift(verified, against - best)
        ranks.shift(falsified, 1)


def known_rank(ranks: Primitives[P], formula: P) -> int:
    """κ(P), after step 1 of Definition 1: without a known world, P comes in at rank 0."""
    rank = ranks.least(formula)
    return _include(ranks, formula, 0, "the formula") if rank is None else rank


def known_least(ranks: Primitives[P], verified: P, falsified: P) -> int:
    """κ(AB), after step 1 of Definition 2."""
    rank = ranks.least(verified)
    return _include_verified(ranks, verified, falsified) if rank is None else rank


def known_greatest(ranks: Primitives[P], verified: P, falsified: P) -> int:
    """κ[AB], after step 1 of Definition 2."""
    rank = ranks.greatest(verified)
    return _include_verified(ranks, verified, falsified) if rank is None else rank


def complement_rank(ranks: Primitives[P], worlds: P, rank: int) -> int | None:
    """κ(¬P) given κ(P). One of the two is 0, which often saves a search."""
    return 0 if rank > 0 else ranks.least(~worlds)


def _separate(ranks: Primitives[P], falsified: P, against: int, target: int) -> None:
    """Step 3 of Definition 2: move A¬B from `against` to `target`, then A→B down to rank 0."""
    implication_rank = complement_rank(ranks, falsified, against) or 0
    ranks.shift(falsified, target - against)
    if implication_rank:
        ranks.shift(ranks.everything, -implication_rank)


def _include_verified(ranks: Primitives[P], verified: P, falsified: P) -> int:
    top = None if ranks.least(~falsified) is None else ranks.greatest(ranks.everything)
    rank = 0 if top is None else top + 1
    return _include(ranks, verified, rank, "the conditional's antecedent and consequent")


def _include(ranks: Primitives[P], worlds: P, rank: int, what: str) -> int:
    if not ranks.include(worlds, rank):
        raise Refused(f"cannot revise by a contradiction: no possible world satisfies {what}")
    return rank
