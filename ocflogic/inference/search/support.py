"""The few rules from which an entailed query follows.

Beyond p-entailment, a query (B|A) follows from any set of rules that some world of AB keeps and no
world of A¬B does: that world then has rank 0, and no world of A¬B has. Every system needs a set
that no world of A¬B keeps. So a minimal such set is a support that has no smaller one inside.
"""

from collections.abc import Iterable

from ocflogic.inference.search.encoding import EncodedQuery, Encoding
from ocflogic.inference.search.layered import Layered
from ocflogic.inference.search.tolerance import any_verified, shrink


def minimal_support(base: Layered, query: EncodedQuery) -> list[int]:
    """A support under all systems but p, of a query that follows lexicographically."""
    encoding = base.encoding
    depth = base.depth([query.applies])
    if depth is None:
        rules = minimal_p_support(encoding, query)
        kept = _kept_by_verifier(encoding, query, rules)
        return rules if kept is None else encoding.minimal_unkeepable([query.falsified], kept)
    best = [*base.at_most(depth), query.applies]
    for layer in reversed(base.layers[:depth]):
        best += base.fewest_broken(best, layer)
    encoding.solve(best)
    return support_from_world(encoding, query, encoding.broken())


def support_from_world(encoding: Encoding, query: EncodedQuery, broken: Iterable[int]) -> list[int]:
    """A support from what a world of AB falsifies, if no world of A¬B keeps all other rules."""
    return encoding.minimal_unkeepable([query.falsified], set(encoding.rules).difference(broken))


def minimal_p_support(encoding: Encoding, query: EncodedQuery) -> list[int]:
    """Rules that p-entail a query, as no proper subset does. All rules together must."""

    def essence(rules: set[int]) -> set[int] | None:
        return p_support(encoding, query, rules)

    return shrink(essence(set(encoding.rules)) or set(), essence)


def p_support(encoding: Encoding, query: EncodedQuery, rules: Iterable[int]) -> set[int] | None:
    """Some of the rules that p-entail the query, or `None` if all of them do not.

    This peels them with (¬B|A) added, but only the rules that stand in the way of A¬B, and
    those that stand in theirs. So it stays near the query in a large base.
    """
    remaining = set(rules)
    obstacles: set[int] = set()
    while not encoding.solve([query.falsified, *(kept := encoding.keeping(remaining))]):
        freed: set[int] = set()
        untested = obstacles | encoding.blamed()
        obstacles = set()
        while untested and not freed:
            obstacles |= untested
            if any_verified(encoding, untested, [*kept, -query.verified]):
                freed = encoding.applying(remaining)
            untested = set() if freed else encoding.blamed() - obstacles
        if not freed:
            return obstacles
        remaining -= freed
        obstacles -= freed
    return None


def _kept_by_verifier(encoding: Encoding, query: EncodedQuery, rules: list[int]) -> set[int] | None:
    """Some of the rules that a world of AB keeps, and no world of A¬B does."""
    with encoding.switch() as untried:
        while encoding.solve([untried, query.verified]):
            kept = set(rules) - encoding.broken()
            if not encoding.solve([query.falsified, *encoding.keeping(kept)]):
                return kept
            # That world of A¬B also answers any other that falsifies all that it does.
            encoding.require([-untried, *encoding.keeping(encoding.broken() & set(rules))])
    return None
