"""Explanations of answers, and the report on a base's consistency."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from ocflogic.engines.protocol import Rank
from ocflogic.inference.reasoner import SYSTEMS
from ocflogic.logic.conditional import Conditional
from ocflogic.ranking import Ranking
from ocflogic.ranking.queries.worlds import World, world_text
from ocflogic.support.errors import OcfError
from ocflogic.support.report import Report
from ocflogic.syntax.printing import query_preview
from ocflogic.text import abbreviated, counted, rank_text, shorten

SHOWN = 20  # of rules, layers, variables or impacts


class Rule(NamedTuple):
    """A rule or fact of a base. Each kind is numbered from 1, and a fact F is (false | not F)."""

    number: int
    conditional: Conditional
    is_fact: bool
    file: str | None
    line: int | None

    @property
    def place(self) -> str:
        """The file and line, or else the number."""
        if self.line is None:
            return f"{'fact' if self.is_fact else 'rule'} {self.number}"
        return f"{self.file}, line {self.line}" if self.file else f"line {self.line}"

    @property
    def text(self) -> str:
        """The rule, cut off if it is long."""
        rule = self.conditional
        return f"fact {query_preview(~rule.antecedent)}" if self.is_fact else query_preview(rule)

    def data(self) -> dict[str, Any]:
        """The rule in full, for JSON."""
        kind, content = (
            ("fact", ~self.conditional.antecedent) if self.is_fact else ("rule", self.conditional)
        )
        return {kind: str(content), "number": self.number, "file": self.file, "line": self.line}

    def __repr__(self) -> str:
        return f"{self.place}: {self.text}"


@dataclass(frozen=True, repr=False)
class Explanation(Report):
    """Why a query follows or does not. It is true exactly if the query follows.

    For a yes, `rules` suffice and no proper subset does. For a no, `world` falsifies the query and
    `rules`, and no world that verifies the query is preferred to it. Under c-inference that is so
    with these `impacts`, one for each rule of the base.
    """

    query: Conditional
    system: str
    entailed: bool
    rules: list[Rule]
    world: World | None = None
    impacts: tuple[Rank, ...] | None = None
    _build_ranking: Callable[[], Ranking] | None = None

    def ranking(self) -> Ranking:
        """For a no, a ranking that accepts the base but not the query."""
        if self._build_ranking is None:
            raise OcfError("the query follows, so no ranking refutes it")
        return self._build_ranking()

    def __bool__(self) -> bool:
        return self.entailed

    def lines(self) -> Iterator[str]:
        verdict = "follows" if self.entailed else "does not follow"
        yield f"{query_preview(self.query)} {verdict} under {SYSTEMS[self.system]}"
        if self.world is None:
            yield "because of" if self.rules else "by logic alone"
        else:
            yield self._standard()
            yield f"no world that verifies it is preferred to: {self._world_text(self.world)}"
            yield "which falsifies" if self.rules else "which falsifies no rule"
        yield from listed(self.rules)

    def data(self) -> dict[str, Any]:
        rules = [rule.data() for rule in self.rules]
        if self.entailed:
            return {"entailed": True, "rules": rules}
        found: dict[str, Any] = {"entailed": False, "world": self.world, "falsified": rules}
        if self.impacts is not None:
            found["impacts"] = [x if isinstance(x, int) else rank_text(x) for x in self.impacts]
        return found

    def _standard(self) -> str:
        if self.impacts is not None:
            shown = ", ".join(map(abbreviated, self.impacts[:SHOWN]))
            more = ", ..." * (len(self.impacts) > SHOWN)
            return f"in the c-representation with the impacts {shown}{more}"
        if self.system == "p":
            opposite = Conditional(~self.query.consequent, self.query.antecedent)
            return f"in the System Z ranking of the base with {query_preview(opposite)} added"
        return "in that system's order of worlds"

    def _world_text(self, world: World) -> str:
        if len(world) <= SHOWN:
            return world_text(world, 400)
        rules = [self.query, *(rule.conditional for rule in self.rules[:SHOWN])]
        shown = {v.name: world[v.name] for rule in rules for v in rule.variables}
        return world_text(shown, 400) + ", ..." * (len(shown) < len(world))


@dataclass(frozen=True, repr=False)
class Consistency(Report):
    """`status` is "consistent", "weakly consistent" or "contradictory".

    `conflict` is a minimal set of rules and facts in which a rule is strict, or in a contradictory
    base a minimal set that leaves no world.
    """

    status: str
    layers: list[list[Rule]]
    strict: list[Rule]
    conflict: list[Rule]

    def lines(self, most: int = SHOWN) -> Iterator[str]:
        if self.status == "contradictory":
            yield "contradictory: no world satisfies all of"
            yield from listed(self.conflict, most)
            return
        rules = counted(sum(map(len, self.layers)), "rule")
        strict = f", and {counted(len(self.strict), 'strict rule')}" if self.strict else ""
        yield f"{self.status}: {rules} in {counted(len(self.layers), 'layer')}{strict}"
        for number, layer in enumerate(self.layers[:most]):
            yield f"layer {number}:"
            yield from listed(layer, max(2, 2 * most // len(self.layers)))
        if len(self.layers) > most:
            yield f"... {len(self.layers) - most} more layers"
        if self.strict:
            yield "strict, so that worlds which falsify them are impossible:"
            yield from listed(self.strict, most)
            yield "a minimal conflict:"
            yield from listed(self.conflict, most)

    def data(self) -> dict[str, Any]:
        return {
            "status": self.status,
            "layers": [[rule.data() for rule in layer] for layer in self.layers],
            "strict": [rule.data() for rule in self.strict],
            "conflict": [rule.data() for rule in self.conflict],
        }


class Contradictory(OcfError):
    """The strict rules and facts of a base leave no world."""

    @classmethod
    def of(cls, conflict: Sequence[Rule]) -> "Contradictory":
        """The error that names a minimal conflict."""
        named = shorten("; ".join(map(repr, conflict[:SHOWN])), 2000)
        more = f"; and {len(conflict) - SHOWN} more" if len(conflict) > SHOWN else ""
        return cls(f"the base is contradictory, as no world satisfies all of: {named}{more}")


def listed(rules: Sequence[Rule], most: int = SHOWN) -> Iterator[str]:
    """Indented lines for the first few rules."""
    yield from (f"  {rule}" for rule in rules[:most])
    if len(rules) > most:
        yield f"  ... {len(rules) - most} more"
