"""What a user asks of c-revision, and the changes that answer it."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import chain
from typing import Protocol, TypeAlias, TypeGuard, TypeVar

from ocflogic.engines.protocol import Engine
from ocflogic.logic.conditional import Conditional
from ocflogic.logic.formula import Formula, conjunction
from ocflogic.logic.signature import Signature
from ocflogic.ranking.operators.c_revision.pareto import minimal_impacts
from ocflogic.ranking.operators.c_revision.settling import Goal, include_needed
from ocflogic.ranking.operators.c_revision.strengths import checked_strength, gives_strengths
from ocflogic.ranking.operators.classic import constrain
from ocflogic.ranking.operators.refusal import Refused
from ocflogic.ranking.operators.table import Options
from ocflogic.support.errors import OcfError
from ocflogic.support.integers import as_integer, within_limit
from ocflogic.support.iterators import GuardedIterator
from ocflogic.syntax.parsing import Source, as_conditional, as_formula, as_list
from ocflogic.syntax.printing import query_preview
from ocflogic.text import counted, shorten

Numbered: TypeAlias = Mapping[str, int] | Mapping[Conditional, int] | Mapping[Formula, int]
Conditionals: TypeAlias = Source | Iterable[Source] | Numbered
Gammas: TypeAlias = Numbered | Iterable[int | None] | None
Change: TypeAlias = Callable[[Engine], Options]
T = TypeVar("T")


class _Base(Protocol):
    """A belief base, which lies in a higher layer."""

    rules: Sequence[Conditional]
    strengths: Sequence[int]
    facts: Sequence[Formula]


class CRevision:
    """Conditionals with their strengths, and the values that are fixed for γ⁺ and γ⁻."""

    def __init__(
        self,
        signature: Signature,
        conditionals: Conditionals,
        gamma_plus: Gammas = None,
        gamma_minus: Gammas = None,
    ) -> None:
        given = _with_strengths(conditionals, signature)
        rules = ((as_conditional(source, signature), strength) for source, strength in given)
        self._goals = [Goal.of(rule, checked_strength(rule, strength)) for rule, strength in rules]
        self.conditionals = [goal.conditional for goal in self._goals]
        facts: Sequence[Formula] = conditionals.facts if _is_base(conditionals) else ()
        self._facts = [as_formula(fact, signature) for fact in facts]
        self._plus = self._fixed(gamma_plus, "gamma_plus", signature)
        self._minus = self._fixed(gamma_minus, "gamma_minus", signature)

    def revisions(self, prior: Engine, changed: Callable[[Change], T]) -> Iterator[T]:
        """For each minimal vector, what `changed` makes of the change to a copy of `prior`."""
        return GuardedIterator(map(changed, self._changes(prior)), "c-revisions")

    def _changes(self, prior: Engine) -> Iterator[Change]:
        engine, including = prior.copy(), False
        self._prepare(engine, including)
        vectors = minimal_impacts(engine, self._goals, self._minus)
        try:
            first = next(vectors)
        except Refused:
            # Most priors know the worlds that are needed, so only now are those looked for.
            engine = prior.copy()
            if not (including := self._prepare(engine, True)):
                raise
            vectors = minimal_impacts(engine, self._goals, self._minus)
            first = next(vectors)
        for vector in chain([first], vectors):
            yield partial(self._apply, vector, including)

    def _prepare(self, engine: Engine, including: bool) -> bool:
        """Do all that does not depend on the free impacts, and say whether any world came in."""
        if self._facts:
            constrain(engine, conjunction(self._facts))
        included = including and include_needed(engine, self._goals)
        for index, amount in self._plus.items():
            engine.shift(self._goals[index].verified, amount)
        for index, amount in self._minus.items():
            engine.shift(self._goals[index].falsified, amount)
        return included

    def _apply(self, impacts: list[int], including: bool, engine: Engine) -> Options:
        self._prepare(engine, including)
        for goal, impact in zip(self._goals, impacts, strict=True):
            engine.shift(goal.falsified, impact)
        engine.normalise()
        options: Options = {"facts": len(self._facts)} if self._facts else {}
        if any(goal.strength != 1 for goal in self._goals):
            options["strengths"] = tuple(goal.strength for goal in self._goals)
        if any(self._plus.values()):
            options["gamma_plus"] = tuple(self._plus.get(i, 0) for i in range(len(impacts)))
        options["impacts"] = tuple(self._minus.get(i, free) for i, free in enumerate(impacts))
        return options

    def _fixed(self, given: Gammas, name: str, signature: Signature) -> dict[int, int]:
        """The values that the user has fixed, by the position of their conditional."""
        values: list[object]
        if given is None:
            return {}
        if isinstance(given, Mapping):
            named = {as_conditional(source, signature): value for source, value in given.items()}
            if len(named) < len(given):
                raise OcfError(f"{name} names a conditional twice")
            for stray in named.keys() - self.conditionals:
                raise OcfError(f"{name} names {query_preview(stray)}, which is not revised by")
            values = [named.get(conditional) for conditional in self.conditionals]
        elif not isinstance(given, Iterable) or isinstance(given, str | set | frozenset):
            raise OcfError(f"{name} must be a list of numbers, or map conditionals to numbers")
        elif len(values := list(given)) != len(self._goals):
            sizes = (
                f"{counted(len(values), 'value')} for {counted(len(self._goals), 'conditional')}"
            )
            raise OcfError(f"{name} has {sizes}; write None for a value that is not fixed")
        return {i: _integer(value, name) for i, value in enumerate(values) if value is not None}


def _is_base(given: object) -> TypeGuard[_Base]:
    return all(hasattr(given, name) for name in ("rules", "strengths", "facts"))


def _with_strengths(given: Conditionals, signature: Signature) -> Iterable[tuple[Source, object]]:
    if _is_base(given):
        return zip(given.rules, given.strengths, strict=True)
    if gives_strengths(given, signature):
        return given.items()
    return ((source, 1) for source in as_list(given))


def _integer(value: object, name: str) -> int:
    if (number := as_integer(value)) is None:
        raise OcfError(f"{name} must hold whole numbers, not {shorten(repr(value))}")
    return within_limit(number)
