"""p-entailment, System Z and lexicographic inference.

The last two look for a world of A¬B that refutes the query (B|A), and give it as a model of the
solver. The query follows if there is none.
"""

from collections.abc import Iterable
from typing import TypeAlias

from ocflogic.inference.encoding import EncodedQuery, Encoding
from ocflogic.inference.layered import Layered
from ocflogic.inference.tolerance import any_verified

Model: TypeAlias = list[int]


def refute_z(base: Layered, query: EncodedQuery) -> Model | None:
    """A world of A¬B whose System Z rank is as low as that of any world of A."""
    return z_step(base, query)[1]


def refute_lex(base: Layered, query: EncodedQuery) -> Model | None:
    """A world of A¬B whose counts of falsified rules no world of A undercuts."""
    encoding = base.encoding
    rank, model = z_step(base, query)
    if model is None:
        return None
    best = [base.at_most[rank], query.applies]
    for layer in reversed(base.layers[:rank]):
        best += base.fewest_broken(best, layer)
        if not encoding.solve([*best, query.falsified]):
            return None
        model = encoding.oracle.model()
    return model


def z_step(base: Layered, query: EncodedQuery) -> tuple[int, Model | None]:
    """The System Z rank of A, and a world of A¬B of that rank."""
    encoding = base.encoding
    if encoding.solve([base.at_most[0], query.falsified]):
        return 0, encoding.oracle.model()
    rank = base.z_rank([query.applies])
    if rank and encoding.solve([base.at_most[rank], query.falsified]):
        return rank, encoding.oracle.model()
    return 0, None


def p_entails(base: Layered, query: EncodedQuery) -> bool:
    """Whether (¬B|A) would be strict if it were added to the base."""
    encoding = base.encoding
    return refute_z(base, query) is None and p_support(encoding, query, encoding.rules) is not None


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
            freed = any_verified(encoding, untested, [*kept, -query.verified])
            untested = set() if freed else encoding.blamed() - obstacles
        if not freed:
            return obstacles
        remaining -= freed
        obstacles -= freed
    return None
