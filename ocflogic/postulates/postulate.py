"""What a postulate is: a test, in plain Python, of the ranks before and after some changes.

A postulate speaks of the atoms a, b, p, q and r, which stand for any formulas. They cut the worlds
into *parts*, one for each assignment of truth values to them. The search calls a test with
integers for ranks, and a proof calls the same test with symbolic ones.
"""

import inspect
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, lru_cache
from itertools import product
from typing import NamedTuple, TypeAlias

from ocflogic.engines.protocol import Rank
from ocflogic.logic.conditional import Conditional
from ocflogic.logic.formula import Formula
from ocflogic.logic.signature import Signature
from ocflogic.solvers.arithmetic.symbolic_integers import rivals
from ocflogic.support.errors import OcfError, TooLarge
from ocflogic.syntax.parsing import as_formula, as_query

WorldPart: TypeAlias = tuple[tuple[str, bool], ...]
Query: TypeAlias = Formula | Conditional
WorldNumbers: TypeAlias = frozenset[int]

_MOST_ATOMS, _MOST_WORLDS = 3, 3


class NamedWorld(NamedTuple):
    """A world that a postulate's test is asked about.

    Attributes:
        before: Its rank at the start.
        results: Its rank after each of the postulate's inputs.
        part: The truth value that it gives to each atom.

    Examples:
        >>> from ocflogic.postulates import NamedWorld
        >>> NamedWorld(before=2, results=(0,), part=(("p", True),)).after
        0
    """

    before: Rank
    results: tuple[Rank, ...]
    part: WorldPart

    @property
    def after(self) -> Rank:
        """Its rank after the first input."""
        return self.results[0]

    def satisfies(self, formula: str) -> bool:
        """Whether a formula over the postulate's atoms holds in this world.

        Examples:
            >>> from ocflogic.postulates import NamedWorld
            >>> NamedWorld(2, (0,), (("p", True),)).satisfies("not p")
            False
        """
        return _holds(formula, self.part)


class Ranks:
    """A whole ranking as a postulate's test sees it, through formulas over the atoms.

    Examples:
        >>> from ocflogic.postulates import Ranks
        >>> Ranks([(("p", True),), (("p", False),)], [0, 2]).rank("not p")
        2
    """

    def __init__(self, parts: Sequence[WorldPart], ranks: Sequence[Rank]) -> None:
        self._parts, self._ranks = parts, ranks

    def rank(self, formula: str) -> Rank:
        """κ(F), the least rank of a world of the formula; `math.inf` if it has none.

        Examples:
            >>> from ocflogic.postulates import Ranks
            >>> Ranks([(("p", True),)], [0]).rank("not p")
            inf
        """
        return min(rivals(self._of(formula)), default=math.inf)

    def max_rank(self, formula: str) -> Rank:
        """κ[F], the greatest rank of a known world of the formula; `math.inf` if it has none.

        Examples:
            >>> from ocflogic.postulates import Ranks
            >>> Ranks([(("p", True),), (("p", True),)], [0, 2]).max_rank("p")
            2
        """
        return max(rivals(self._of(formula), greatest=True), default=math.inf)

    def _of(self, formula: str) -> Iterator[Rank]:
        worlds = zip(self._parts, self._ranks, strict=True)
        return (rank for part, rank in worlds if _holds(formula, part) and rank < math.inf)


class Case(NamedTuple):
    """The first argument of a postulate's test.

    Attributes:
        before: The ranking at the start.
        results: The ranking after each of the postulate's inputs.
        strength: The strength of the changes.

    Examples:
        >>> from ocflogic import Postulate, check_postulates
        >>> firm = Postulate("firm", ["p"], lambda case: case.after.rank("not p") >= case.strength)
        >>> check_postulates("spohn", "all", postulates=[firm])["firm"].proved
        True
    """

    before: Ranks
    results: tuple[Ranks, ...]
    strength: int

    @property
    def after(self) -> Ranks:
        """The ranking after the first input."""
        return self.results[0]


class Postulate:
    """A claim about every ranking in which all worlds are known, and every input of some shape.

    Args:
        name: Its name in reports.
        inputs: Formulas or conditionals over the atoms a, b, p, q and r. The operator is applied
            to each, always from the same start. A list in place of one is applied in turn. An
            input that is listed again is spelled differently.
        test: Takes a `Case`, and up to three `NamedWorld`s more. It must be true for all worlds.
        assuming: A formula over the atoms that holds in every world, such as `"q -> p"`.
        contradictions: Whether inputs that no world verifies are tried too, as for contraction.

    Raises:
        OcfError: An input is not of this kind, or the test takes no case.
        TooLarge: There are more than three atoms, or the test takes more than three worlds.

    Examples:
        >>> from ocflogic import Postulate, check_postulates
        >>> def never_worse(case, world):
        ...     return not world.satisfies("p") or world.after <= world.before
        >>> mine = Postulate("P never loses", ["p"], never_worse)
        >>> check_postulates("natural", postulates=[mine])["P never loses"].holds
        False
    """

    def __init__(
        self,
        name: str,
        inputs: Iterable[str | Iterable[str]],
        test: Callable[..., bool],
        *,
        assuming: str = "true",
        contradictions: bool = False,
    ) -> None:
        self.name, self._test, self._contradictions = str(name), test, contradictions
        self.inputs = tuple(
            tuple(as_query(step, _atoms()) for step in _listed(steps)) for steps in _listed(inputs)
        )
        if not self.inputs or not all(self.inputs):
            raise OcfError("a postulate needs an input, such as 'p' or '(b | a)'")
        self._queries = [query for steps in self.inputs for query in steps]
        assumed = as_formula(assuming, _atoms())
        atoms = sorted({v.name for query in (assumed, *self._queries) for v in query.variables})
        self.arity = _arity(test)
        if len(atoms) > _MOST_ATOMS or self.arity > _MOST_WORLDS:
            raise TooLarge(f"a postulate has at most {_MOST_ATOMS} atoms and {_MOST_WORLDS} worlds")
        assignments = product((True, False), repeat=len(atoms))
        parts = (tuple(zip(atoms, values, strict=True)) for values in assignments)
        self.parts = tuple(part for part in parts if _holds(assumed, part))
        if not self.parts:
            raise OcfError("what a postulate assumes must not be a contradiction")

    @property
    def has_conditionals(self) -> bool:
        """Whether some input is a conditional."""
        return any(isinstance(query, Conditional) for query in self._queries)

    def __repr__(self) -> str:
        return f"<Postulate {self.name!r}>"


def applies(postulate: Postulate, parts: Sequence[WorldPart]) -> bool:
    """Whether the inputs are to be tried on worlds that lie in these parts."""
    return postulate._contradictions or all(sides(q, parts)[0] for q in postulate._queries)


def sides(query: Query, parts: Sequence[WorldPart]) -> tuple[WorldNumbers, ...]:
    """The worlds of a formula, or those that verify and those that falsify a conditional."""
    return _sides(query, tuple(parts))


def checks(
    postulate: Postulate,
    parts: Sequence[WorldPart],
    before: Sequence[Rank],
    results: Sequence[Sequence[Rank]],
    strength: int,
    named: Iterable[int],
) -> Iterator[tuple[tuple[int, ...], Callable[[], bool]]]:
    """For each choice of worlds among those `named`, the test with its arguments filled in."""
    case = Case(Ranks(parts, before), tuple(Ranks(parts, ranks) for ranks in results), strength)
    worlds = list(map(NamedWorld, before, zip(*results, strict=True), parts))

    def passes() -> bool:
        verdict: object = postulate._test(case, *[worlds[world] for world in chosen])
        if verdict is None:  # a forgotten `return` would pass for a counter-example
            raise OcfError(f"the test of '{postulate.name}' must return true or false")
        return bool(verdict)

    for chosen in product(named, repeat=postulate.arity):
        yield chosen, passes


@cache
def _atoms() -> Signature:
    return Signature(["a", "b", "p", "q", "r"])


@lru_cache(4096)
def _holds(formula: str | Formula, part: WorldPart) -> bool:
    return as_formula(formula, _atoms()).holds(dict(part))


@lru_cache(4096)
def _sides(query: Query, parts: tuple[WorldPart, ...]) -> tuple[WorldNumbers, ...]:
    formulas = [query] if isinstance(query, Formula) else [query.verified, query.falsified]
    return tuple(frozenset(w for w, part in enumerate(parts) if _holds(f, part)) for f in formulas)


def _listed(items: str | Iterable[str | Iterable[str]]) -> list[str]:
    if isinstance(items, str) or not isinstance(items, Iterable):
        return [items]
    return list(items)  # type: ignore[arg-type]


def _arity(test: object) -> int:
    """The number of worlds that a test takes after the case."""
    parameters = inspect.signature(test).parameters.values() if callable(test) else ()
    positional = (inspect.Parameter.POSITIONAL_ONLY, inspect.Parameter.POSITIONAL_OR_KEYWORD)
    count = sum(p.kind in positional and p.default is p.empty for p in parameters)
    if not count:
        raise OcfError("a postulate's test is a function that takes a case, and perhaps worlds")
    return count - 1
