"""The report on a base's consistency, and the error for a base without a world."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ocflogic.inference.contents import SHOWN, Contents, Rule, folded, listed
from ocflogic.inference.search.reasoner import Reasoner
from ocflogic.inference.search.tolerance import minimal_conflict
from ocflogic.support.errors import OcfError
from ocflogic.support.report import Data, Report
from ocflogic.syntax.printing import query_preview
from ocflogic.text import counted, shorten


@dataclass(frozen=True, repr=False)
class Consistency(Report):
    """The layers of a base, its strict rules, and what makes them strict.

    It is true if the base is consistent, and false if it is weakly consistent or contradictory.

    Attributes:
        status: "consistent", "weakly consistent" or "contradictory".

    Examples:
        >>> from ocflogic import BeliefBase
        >>> report = BeliefBase(["b", "p", "f"], ["(f | b)", "(b | p)", "(not f | p)"]).check()
        >>> report.status, [len(layer) for layer in report.layers]
        ('consistent', [1, 2])
    """

    status: str
    _layers: tuple[tuple[Rule, ...], ...] = ()
    _strict: tuple[Rule, ...] = ()
    _conflict: tuple[Rule, ...] = ()

    def __bool__(self) -> bool:
        return self.status == "consistent"

    @property
    def layers(self) -> list[list[Rule]]:
        """The layers of tolerance, from 0 up."""
        return list(map(list, self._layers))

    @property
    def strict(self) -> list[Rule]:
        """The rules that reach no layer."""
        return list(self._strict)

    @property
    def conflict(self) -> list[Rule]:
        """A minimal set of rules and facts in which a rule is strict, or that leaves no world."""
        return list(self._conflict)

    def lines(self, most: int = SHOWN) -> Iterator[str]:
        """The report for people, with about `most` rules in each list.

        Examples:
            >>> from ocflogic import BeliefBase
            >>> next(BeliefBase(["b", "f"], ["(f | b)"]).check().lines())
            'consistent: 1 rule in 1 layer'
        """
        layers, strict = self._layers, self._strict
        if self.status == "contradictory":
            yield "contradictory: no world satisfies all of"
            yield from listed(self._conflict, most)
            if advice := _advice(self._conflict):
                yield advice
            return
        rules = counted(sum(map(len, layers)), "rule")
        others = f", and {counted(len(strict), 'strict rule')}" if strict else ""
        yield f"{self.status}: {rules} in {counted(len(layers), 'layer')}{others}"
        for number, layer in enumerate(layers[:most]):
            yield f"layer {number}:"
            yield from listed(layer, max(2, 2 * most // len(layers)))
        if len(layers) > most:
            yield f"... {len(layers) - most} more layers"
        if strict:
            yield "strict, so that worlds which falsify them are impossible:"
            yield from listed(strict, most)
            yield "a minimal conflict:"
            yield from listed(self._conflict, most)

    def data(self) -> dict[str, Data]:
        """The report in full, for JSON.

        Examples:
            >>> from ocflogic import BeliefBase
            >>> BeliefBase(["b"]).check().data()
            {'status': 'consistent', 'layers': [], 'strict': [], 'conflict': []}
        """
        return {
            "status": self.status,
            "layers": [[rule.data() for rule in layer] for layer in self._layers],
            "strict": [rule.data() for rule in self._strict],
            "conflict": [rule.data() for rule in self._conflict],
        }


class Contradictory(OcfError):
    """The strict rules and facts of a base leave no world. The message names a minimal conflict.

    Examples:
        >>> from ocflogic import BeliefBase
        >>> try:
        ...     BeliefBase(["a"], ["a", "not a"]).entails("a")
        ... except Contradictory as error:
        ...     print(error)
        the base is contradictory, as no world satisfies all of: rule 1: (a | true); rule 2: ...
    """


def consistency(base: Contents, reasoner: Reasoner) -> Consistency:
    """The report on a base."""
    encoding = reasoner.encoding
    if not reasoner.has_world():
        conflict = encoding.minimal_unkeepable([], encoding.rules)
        return Consistency("contradictory", _conflict=base.located(conflict))
    partition = reasoner.layered.partition.complete(encoding)
    layers = tuple(map(base.located, partition.layers))
    if not (strict := sorted(rule for rule in partition.left_over if rule < len(base.rules))):
        return Consistency("consistent", layers)
    conflict = minimal_conflict(encoding, partition.left_over, len(base.facts))
    return Consistency("weakly consistent", layers, base.located(strict), base.located(conflict))


def contradiction(conflict: Sequence[Rule]) -> Contradictory:
    """The error that names a minimal conflict."""
    lines = folded(conflict)
    named = shorten("; ".join(lines[:SHOWN]), 2000)
    more = f"; and {len(lines) - SHOWN} more" if len(lines) > SHOWN else ""
    advice = f". {text[0].upper()}{text[1:]}" if (text := _advice(conflict)) else ""
    return Contradictory(
        f"the base is contradictory, as no world satisfies all of: {named}{more}{advice}"
    )


def _advice(conflict: Sequence[Rule]) -> str:
    """A fact that clashes with rules is mostly an observation about an exceptional case."""
    facts = [~rule.conditional.antecedent for rule in conflict if rule.is_fact]
    if not 0 < len(facts) < len(conflict):
        return ""
    evidence = query_preview(min(facts, key=lambda fact: fact.size))
    return (
        "a fact holds in every world; evidence about one case belongs in the query's antecedent, "
        f"as in (... | {evidence})"
    )
