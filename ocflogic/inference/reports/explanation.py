"""Why a query follows from a base, or does not."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from ocflogic.engines.protocol import Rank
from ocflogic.inference.contents import SHOWN, Contents, Rule, listed
from ocflogic.inference.systems.rule_ranking import RuleRanking
from ocflogic.inference.systems.system import Finding, RankedWorld
from ocflogic.logic.conditional import Conditional
from ocflogic.ranking import Ranking
from ocflogic.ranking.queries.worlds import World, named, world_text
from ocflogic.support.errors import OcfError
from ocflogic.support.report import Data, Report
from ocflogic.syntax.printing import query_preview
from ocflogic.text import abbreviated, rank_text


def impact_vector(base: Contents, impacts: Mapping[int, int]) -> tuple[Rank, ...]:
    """Impacts as users see them: one for each rule, and ∞ for a strict one."""
    return tuple(impacts.get(rule, math.inf) for rule in range(len(base.rules)))


def as_ranking(base: Contents, ranking: RuleRanking, system: str, engine: str = "auto") -> Ranking:
    """An ordinary ranking over the base's signature, whose `why` names the falsified rules."""
    weights, rules = ranking.weights, base.located(range(len(base.conditionals)))
    names = [*map(repr, rules), *map(query_preview, ranking.conditionals[len(rules) :])]
    cost = "adds" if ranking.is_sum else "needs rank"
    reasons = [
        (
            f"falsifies {names[rule]}, which {cost} {abbreviated(weights[rule])}",
            ranking.conditionals[rule].falsified,
        )
        for rule in sorted(weights, key=lambda rule: (-weights[rule], rule))
    ]
    summed = Ranking.from_weights(base.signature, ranking.terms(), ranking.strict(), engine)
    return summed.annotate(action=f"start system {system}", reasons=reasons)


@dataclass(frozen=True, repr=False)
class Explanation(Report):
    """Why a query follows or does not. As a truth value, it is whether the query follows.

    A yes names `rules` that suffice. A no shows two rival worlds in a ranking that accepts the
    base: `world` falsifies the query, and ranks no worse than `rival`, the best that verifies it.

    Attributes:
        query: The conditional that was asked.
        system: The name of the inference system.
        entailed: Whether it follows.

    Examples:
        >>> from ocflogic import BeliefBase
        >>> base = BeliefBase(["b", "f"], ["(f | b)"])
        >>> base.explain("(not f | b)")
        (not f | b) does not follow under System Z
        in that system's ranking
        best world against it: rank 0, b, f
        best world for it: rank 1, b, not f
          falsifies rule 1: (f | b)
    """

    query: Conditional
    system: str
    entailed: bool
    _title: str
    _base: Contents
    _finding: Finding

    @property
    def rules(self) -> list[Rule]:
        """For a yes, rules that suffice as no subset does. For a no, those that `world` breaks."""
        finding = self._finding
        if self.entailed:
            return list(self._base.located(finding.support))
        return self._falsified(finding.falsifier)

    @property
    def world(self) -> World | None:
        """For a no, a most plausible world that falsifies the query."""
        return self._named(self._finding.falsifier)

    @property
    def rank(self) -> Rank | None:
        """For a no, the rank of `world`."""
        return self._rank(self._finding.falsifier)

    @property
    def rival(self) -> World | None:
        """For a no, a most plausible world that verifies the query, if one is possible."""
        return self._named(self._finding.verifier)

    @property
    def rival_rank(self) -> Rank | None:
        """For a no, the rank of `rival`; ∞ if there is none."""
        return self._rank(self._finding.verifier)

    @property
    def rival_rules(self) -> list[Rule]:
        """The rules that `rival` falsifies."""
        return self._falsified(self._finding.verifier)

    @property
    def impacts(self) -> tuple[Rank, ...] | None:
        """Under c-inference, the impacts of `ranking()`, one for each rule of the base."""
        impacts = self._finding.impacts
        return None if impacts is None else impact_vector(self._base, impacts)

    def ranking(self) -> Ranking:
        """For a no, a ranking that accepts the base but not the query.

        For a yes that one c-representation has shown, as in the credulous mode, it is that one.

        Raises:
            OcfError: The answer is any other yes.

        Examples:
            >>> from ocflogic import BeliefBase
            >>> against = BeliefBase(["b", "f"], ["(f | b)"]).explain("(b | f)", "p")
            >>> against.ranking().believes("(f | b)"), against.ranking().believes("(b | f)")
            (True, False)
        """
        if self._finding.ranking is None:
            raise OcfError("the query follows, so no ranking refutes it")
        return as_ranking(self._base, self._finding.ranking, self.system)

    def __bool__(self) -> bool:
        return self.entailed

    def lines(self) -> Iterator[str]:
        """The explanation for people, kept short.

        Examples:
            >>> from ocflogic import BeliefBase
            >>> list(BeliefBase(["b"]).explain("(b | b)").lines())
            ['(b | b) follows under System Z', 'by logic alone']
        """
        finding = self._finding
        verdict = "follows" if self.entailed else "does not follow"
        yield f"{query_preview(self.query)} {verdict} under {self._title}"
        if (impacts := self.impacts) is not None:
            shown = ", ".join(map(abbreviated, impacts[:SHOWN])) + ", ..." * (len(impacts) > SHOWN)
            yield f"{finding.setting} with {f'the impacts {shown}' if impacts else 'no impacts'}"
        elif finding.setting:
            yield finding.setting
        if self.entailed:
            yield "because of" if finding.support else "by logic alone"
            yield from listed(self.rules)
            return
        for side, ranked in (("against", finding.falsifier), ("for", finding.verifier)):
            if ranked is None:
                yield f"best world {side} it: none is possible"
                continue
            yield f"best world {side} it: rank {abbreviated(ranked.rank)}, {self._text(ranked)}"
            yield from listed(self._falsified(ranked), SHOWN // 2, "falsifies ")

    def data(self) -> dict[str, Data]:
        """The explanation in full, for JSON.

        Examples:
            >>> from ocflogic import BeliefBase
            >>> BeliefBase(["b"]).explain("b").data()["rival"]
            {'world': {'b': True}, 'rank': 0, 'falsified': []}
        """
        found: dict[str, Data] = {"entailed": self.entailed}
        if self.entailed:
            found["rules"] = [rule.data() for rule in self.rules]
        else:
            found |= self._data(self._finding.falsifier) or {}
            found["rival"] = self._data(self._finding.verifier)
        if (impacts := self.impacts) is not None:
            found["impacts"] = [x if isinstance(x, int) else rank_text(x) for x in impacts]
        return found

    def _data(self, ranked: RankedWorld | None) -> dict[str, Data] | None:
        if ranked is None:
            return None
        falsified = [rule.data() for rule in self._falsified(ranked)]
        return {"world": self._named(ranked), "rank": ranked.rank, "falsified": falsified}

    def _rank(self, ranked: RankedWorld | None) -> Rank | None:
        return None if self.entailed else math.inf if ranked is None else ranked.rank

    def _falsified(self, ranked: RankedWorld | None) -> list[Rule]:
        # Under p the ranking has one more rule than the base, which the setting names.
        count = len(self._base.conditionals)
        return list(
            self._base.located(r for r in (ranked.falsified if ranked else ()) if r < count)
        )

    def _named(self, ranked: RankedWorld | None) -> World | None:
        variables = self._base.signature.variables
        if ranked is None:
            return None
        return named(variables, [ranked.positions.get(variable, 0) for variable in variables])

    def _text(self, ranked: RankedWorld) -> str:
        world = self._named(ranked) or {}
        if len(world) <= SHOWN:
            return world_text(world, 400)
        rules = [self.query, *(rule.conditional for rule in self._falsified(ranked)[:SHOWN])]
        shown = {v.name: world[v.name] for rule in rules for v in rule.variables}
        return world_text(shown, 400) + ", ..." * (len(shown) < len(world))
