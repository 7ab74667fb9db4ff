"""Random histories, played on the product and on the reference side by side."""

import pytest

from ocflogic import OcfError, Ranking
from tests.reference import Reference, Refused, Space

PAPERS = ["haeming-peters", "haeming-peters-2010", "kern-isberner"]
CLASSIC = ["spohn", "shenoy", "darwiche-pearl", "natural", "lexicographic", "restrained"]
STRENGTHS = [0, 1, 1, 1, 2, 5, 2**70]
SPACES = [
    Space({"a": bool, "b": bool, "c": bool}),
    Space({"a": bool, "n": [1, 2, 3], "größe": ["s", "m", "l", "xl", "xxl"]}),
    Space({"a": bool, "b": bool, "c": bool, "d": bool, "e": bool, "f": bool}),
    Space({"one": ["only"], "two": ["x", "y"], "a": bool, "b": bool, "n": [0, 1, 2]}),
]


def ranks_of(ranking, *formula, **options):
    rows = list(ranking.worlds(*formula, **options))
    ranks = {tuple(world.values()): rank for world, rank in rows}
    assert len(ranks) == len(rows)
    assert list(ranks.values()) == sorted(ranks.values())
    assert all(type(rank) is int for rank in ranks.values())
    return ranks


def random_start(space, chance, engine):
    kind = chance.choice(["uniform", "empty", "table"])
    if kind == "uniform":
        return Ranking.uniform(space.domains, engine), Reference(
            space, dict.fromkeys(space.worlds, 0)
        )
    if kind == "empty":
        return Ranking.empty(space.domains, engine), Reference(space, {})
    rows = [(space.formula(chance), chance.choice([1, 2, 3, 2**65])) for _ in range(3)]
    while not (first := space.cube(chance)).worlds:
        pass
    rows.append((first, 0))
    ranks = {w: r for prop, r in sorted(rows, key=lambda row: -row[1]) for w in prop.worlds}
    table = [(prop.text, r) for prop, r in rows if r in map(ranks.get, prop.worlds)]
    return Ranking.from_ranks(space.domains, table, engine), Reference(space, ranks)


def random_change(ranking, reference, chance, kinds):
    """Both after one change. Where the reference refuses it, so must the product."""
    space, kind = reference.space, chance.choice(kinds)
    draw = space.cube if chance.random() < 0.6 else space.formula
    p, a = draw(chance), draw(chance)
    has_strength = kind in ("formula", "spohn", "shenoy", *PAPERS[:2])
    strength = chance.choice(STRENGTHS) if has_strength else 1
    if kind in PAPERS:
        ours = "revise", f"({p.text} | {a.text})", strength, kind
        theirs = "revise_conditional", p.worlds, a.worlds, strength, kind
    elif kind in ("formula", *CLASSIC):
        operator = PAPERS[0] if kind == "formula" else kind
        ours, theirs = (("revise", form, strength, operator) for form in p)
    else:
        ours, theirs = ((kind, form) for form in p)
    try:
        expected = getattr(reference, theirs[0])(*theirs[1:])
    except Refused:
        with pytest.raises(OcfError):
            getattr(ranking, ours[0])(*ours[1:])
        return ranking, reference
    return getattr(ranking, ours[0])(*ours[1:]), expected


EVERY_KIND = [*PAPERS * 2, "formula", *CLASSIC, "contract", "condition", "constrain"]


def random_history(chance, engine, steps=5, kinds=EVERY_KIND, space=None):
    pair = random_start(space or chance.choice(SPACES), chance, engine)
    for _ in range(steps):
        pair = random_change(*pair, chance, kinds)
    return pair
