"""Searching for counter-examples to the postulates of belief change.

Every ranking of up to four worlds with ranks up to a bound is tried with every input, smallest
first, and then a seeded sample of rankings of eight worlds. Worlds are numbered, and a proposition
is the set of its worlds' numbers.
"""

import random
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import combinations, product
from operator import le, lt
from typing import Any, NamedTuple

from ocflogic.engines.protocol import Rank
from ocflogic.logic.conditional import Conditional
from ocflogic.logic.formula import FALSE, Formula, assignment, conjunction, disjunction
from ocflogic.logic.signature import Signature
from ocflogic.ranking.core import Ranking
from ocflogic.ranking.operators.table import CONDITIONAL_OPERATORS, check_operator
from ocflogic.ranking.queries.belief_set import readable
from ocflogic.support.deadline import check_deadline
from ocflogic.support.errors import OcfError, TooLarge
from ocflogic.support.integers import natural_number
from ocflogic.support.markup import html_table
from ocflogic.support.report import Report
from ocflogic.text import abbreviated, counted

Operator = Callable[[Ranking, Any], Ranking]
Ranks = Sequence[Rank]
Worlds = frozenset[int]

_HIGHEST_RANK = 10


class _Case(NamedTuple):
    """Ranks before and after a change by the worlds `inside`, as opposed to those `outside`."""

    before: Ranks
    after: Ranks
    inside: Worlds
    outside: Worlds

    def keeps_order(self, worlds: Worlds) -> bool:
        old, new = self.before, self.after
        return all((old[w] <= old[v]) == (new[w] <= new[v]) for w in worlds for v in worlds)

    def across(self, was: Callable[[Rank, Rank], bool], now: Callable[[Rank, Rank], bool]) -> bool:
        pairs = product(self.inside, self.outside)
        old, new = self.before, self.after
        return all(now(new[w], new[v]) for w, v in pairs if was(old[w], old[v]))


def _believed(ranks: Ranks) -> Worlds:
    return frozenset(world for world, rank in enumerate(ranks) if rank == 0)


_OF_ONE_REVISION: dict[str, Callable[[_Case], bool]] = {
    "AGM success": lambda c: _believed(c.after) <= c.inside,
    "AGM inclusion": lambda c: _believed(c.before) & c.inside <= _believed(c.after),
    "AGM vacuity": lambda c: (
        not (kept := _believed(c.before) & c.inside) or _believed(c.after) <= kept
    ),
    "AGM consistency": lambda c: bool(_believed(c.after)),
    "C1": lambda c: c.keeps_order(c.inside),
    "C2": lambda c: c.keeps_order(c.outside),
    "C3": lambda c: c.across(lt, lt),
    "C4": lambda c: c.across(le, le),
    "independence": lambda c: c.across(le, lt),
}
# Of the worlds believed after P that satisfy Q, and those believed after P and Q at once.
_OF_TWO_REVISIONS: dict[str, Callable[[Worlds, Worlds], bool]] = {
    "AGM superexpansion": lambda expanded, joint: expanded <= joint,
    "AGM subexpansion": lambda expanded, joint: not expanded or joint <= expanded,
}
_EXTENSIONALITY, _CONDITIONAL_SUCCESS = "AGM extensionality", "conditional success"
POSTULATES = (
    *list(_OF_ONE_REVISION)[:4],
    _EXTENSIONALITY,
    *_OF_TWO_REVISIONS,
    *list(_OF_ONE_REVISION)[4:],
    _CONDITIONAL_SUCCESS,
)


class CounterExample(NamedTuple):
    """Changing `before` by the first input gives `after`. A second input is the one compared."""

    before: Ranking
    inputs: tuple[Formula | Conditional, ...]
    after: Ranking

    def __str__(self) -> str:
        worlds = _Space(len(self.before.signature))
        old, new = (", ".join(map(abbreviated, worlds.read(k))) for k in (self.before, self.after))
        first, *others = (f"'{query}'" for query in self.inputs)
        return f"{first} takes ranks {old} to {new}" + "".join(f"; compare {q}" for q in others)


class Verdict(NamedTuple):
    """How a postulate fared in so many `cases`."""

    cases: int
    counter_example: CounterExample | None

    @property
    def holds(self) -> bool | None:
        """Whether no counter-example was found; `None` if the operator took no such input."""
        return self.counter_example is None if self.cases else None

    def __str__(self) -> str:
        if self.counter_example:
            return f"fails: {self.counter_example}"
        return f"holds in {counted(self.cases, 'case')}" if self.cases else "not applicable"


class PostulateReport(Report, Mapping[str, Verdict]):
    """The verdict on each postulate by name; `searched` says how far the search went."""

    def __init__(self, verdicts: dict[str, Verdict], searched: str) -> None:
        self._verdicts, self.searched = verdicts, searched

    def __getitem__(self, name: str) -> Verdict:
        return self._verdicts[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._verdicts)

    def __len__(self) -> int:
        return len(self._verdicts)

    def lines(self) -> Iterator[str]:
        yield from (f"{name:<20} {verdict}" for name, verdict in self.items())
        yield from self._notes()

    def data(self) -> dict[str, Any]:
        verdicts = {
            name: {
                "holds": verdict.holds,
                "cases": verdict.cases,
                "counter_example": verdict.counter_example and str(verdict.counter_example),
            }
            for name, verdict in self.items()
        }
        return {"postulates": verdicts, "searched": self.searched}

    def _notes(self) -> Iterator[str]:
        yield f"Searched {self.searched}."
        if any(verdict.counter_example for verdict in self.values()):
            yield "Ranks are those of the worlds in counting order: !a !b, !a b, a !b, a b."

    def _repr_html_(self) -> str:
        rows = [(name, str(verdict)) for name, verdict in self.items()]
        return html_table("", ["postulate", "verdict"], rows, " ".join(self._notes()))


def check_postulates(
    operator: str | Operator,
    strength: int = 1,
    *,
    conditionals: bool | None = None,
    max_rank: int = 3,
    samples: int = 20,
    seed: int = 0,
) -> PostulateReport:
    """Test an operator, given by name or as a function from a ranking and an input to a ranking.

    A function gets conditionals only if `conditionals` is true. It may refuse an input by raising
    `OcfError`. `samples` is the number of rankings of eight worlds.
    """
    strength, samples = natural_number(strength, "the strength"), natural_number(samples, "samples")
    if natural_number(max_rank, "max_rank") > _HIGHEST_RANK:
        raise TooLarge(f"the search goes up to rank {_HIGHEST_RANK} at most")
    if callable(operator):
        if strength != 1:
            raise OcfError("only an operator that is given by name takes a strength")
        search = _Search(operator, bool(conditionals))
    else:
        check_operator(operator, strength)
        search = _Search(
            lambda ranking, query: ranking.revise(query, strength, operator),
            operator in CONDITIONAL_OPERATORS if conditionals is None else conditionals,
        )
    for space in (_Space(1), _Space(2)):
        sets, splits = space.all_sets(), space.all_splits()
        for ranks in sorted(product(range(max_rank + 1), repeat=space.size), key=sum):
            if 0 in ranks:
                search.run(space, ranks, sets, splits)
    space, chance = _Space(3), random.Random(natural_number(seed, "the seed"))
    sets, splits = space.all_sets(), space.all_splits()
    for _ in range(samples):
        drawn = [chance.randint(0, max_rank) for _ in range(space.size)]
        some = chance.sample(sets, 8)
        some += [common for one, other in combinations(some, 2) if (common := one & other)]
        lowered = [rank - min(drawn) for rank in drawn]
        search.run(space, lowered, sorted(set(some), key=sorted), chance.sample(splits, 20))
    searched = (
        f"every ranking of 2 and 4 worlds with ranks up to {max_rank}, with every input, "
        f"and {counted(samples, 'random ranking')} of 8 worlds"
    )
    return PostulateReport(search.verdicts, searched)


class _Space:
    """The worlds of a few Boolean variables."""

    def __init__(self, variables: int) -> None:
        self.signature = Signature(list("abc"[:variables]))
        self.size = self.signature.size
        self.everything = frozenset(range(self.size))
        self.cubes = [
            assignment(zip(self.signature.variables, values, strict=True))
            for values in product((0, 1), repeat=variables)
        ]
        self._formulas = {frozenset[int](): FALSE}

    def all_sets(self) -> list[Worlds]:
        sizes = range(1, self.size + 1)
        return [frozenset(s) for size in sizes for s in combinations(range(self.size), size)]

    def all_splits(self) -> list[tuple[Worlds, Worlds]]:
        """The worlds that verify and that falsify each conditional that can be both."""
        sets = self.all_sets()
        return [(one, other) for one in sets for other in sets if one.isdisjoint(other)]

    def formula(self, worlds: Worlds) -> Formula:
        if worlds not in self._formulas:
            listed = disjunction(self.cubes[world] for world in sorted(worlds))
            self._formulas[worlds] = readable(listed, self.signature.variables)
        return self._formulas[worlds]

    def respelled(self, worlds: Worlds) -> Formula:
        """An equivalent formula of another shape."""
        excluded = conjunction(~self.cubes[world] for world in sorted(self.everything - worlds))
        return excluded & (self.cubes[0] | ~self.cubes[0])

    def read(self, ranking: Ranking) -> Ranks:
        return [ranking.rank(cube) for cube in self.cubes]


class _Search:
    def __init__(self, operator: Operator, conditionals: bool) -> None:
        self._operator, self._conditionals = operator, conditionals
        self.verdicts = dict.fromkeys(POSTULATES, Verdict(0, None))

    def run(
        self, space: _Space, ranks: Ranks, sets: list[Worlds], splits: list[tuple[Worlds, Worlds]]
    ) -> None:
        start = Ranking.from_ranks(space.signature, zip(space.cubes, ranks, strict=True))
        believed: dict[Worlds, tuple[Worlds, Ranking]] = {}
        for worlds in sets:
            formula, respelled = space.formula(worlds), space.respelled(worlds)
            if (after := self._apply(start, formula)) is None:
                continue
            case = _Case(ranks, space.read(after), worlds, space.everything - worlds)
            believed[worlds] = _believed(case.after), after
            for name, holds in _OF_ONE_REVISION.items():
                self._note(name, holds(case), start, after, formula)
            other = self._apply(start, respelled)
            agree = other is not None and _believed(space.read(other)) == believed[worlds][0]
            self._note(_EXTENSIONALITY, agree, start, after, formula, respelled)
        for (wide, (beliefs, after)), (narrow, (joint, _)) in product(believed.items(), repeat=2):
            if narrow < wide:
                inputs = space.formula(wide), space.formula(narrow)
                for name, agrees in _OF_TWO_REVISIONS.items():
                    self._note(name, agrees(beliefs & narrow, joint), start, after, *inputs)
        for verified, falsified in splits if self._conditionals else ():
            rule = Conditional(space.formula(verified), space.formula(verified | falsified))
            if (after := self._apply(start, rule)) is not None:
                self._note(_CONDITIONAL_SUCCESS, after.believes(rule), start, after, rule)

    def _apply(self, start: Ranking, query: Formula | Conditional) -> Ranking | None:
        try:
            after = self._operator(start, query)
        except OcfError:
            check_deadline()  # running out of time is no refusal
            return None
        if not isinstance(after, Ranking) or after.signature != start.signature:
            raise OcfError(
                "the operator must return a Ranking over the variables that it was given"
            )
        return after

    def _note(
        self,
        name: str,
        holds: bool,
        before: Ranking,
        after: Ranking,
        *inputs: Formula | Conditional,
    ) -> None:
        cases, found = self.verdicts[name]
        if found is None:
            example = None if holds else CounterExample(before, inputs, after)
            self.verdicts[name] = Verdict(cases + 1, example)
