"""`BeliefBase`, the public face of the inference systems."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

from ocflogic.engines.choice import resolve
from ocflogic.engines.protocol import Rank
from ocflogic.inference import reading
from ocflogic.inference.notations import parse_any
from ocflogic.inference.rankings import Rankings
from ocflogic.inference.reading import Contents, Origin, WrittenQuery
from ocflogic.inference.reasoner import Reasoner, check_system
from ocflogic.inference.reports import SHOWN, Consistency, Contradictory, Explanation, Rule
from ocflogic.inference.tolerance import Partition
from ocflogic.logic.conditional import Conditional
from ocflogic.logic.formula import FALSE
from ocflogic.logic.signature import as_signature
from ocflogic.ranking import Ranking
from ocflogic.ranking.core import Variables
from ocflogic.ranking.queries.worlds import named
from ocflogic.support.deadline import time_limit
from ocflogic.support.errors import OcfError, Undecided, unknown
from ocflogic.support.files import Path, path_text, read_text, write_atomically
from ocflogic.syntax.parsing import Source, as_conditional, as_formula, as_list
from ocflogic.text import counted, printable, shorten

RANKINGS = ("z", "lex", "c")


class BeliefBase:
    """An immutable list of default rules (B | A), and of strict facts.

    Threads may share a base, and it can be sent to other processes. Methods that search take a
    `timeout` in seconds, after which they raise `Undecided`.
    """

    def __init__(
        self,
        signature: Variables,
        rules: Iterable[Source] = (),
        facts: Iterable[Source] = (),
        name: str | None = None,
    ) -> None:
        self.signature = as_signature(signature)
        self.name = None if name is None else str(name)
        self._origin = Origin()
        self._idle: list[Reasoner] = []
        self._partition: Partition | None = None
        self.rules = tuple(map(self._conditional, as_list(rules)))
        self.facts = tuple(as_formula(self._parsed(f), self.signature) for f in as_list(facts))

    def with_variables(self, variables: Variables) -> "BeliefBase":
        """The same base over a larger signature, for queries about what no rule mentions."""
        signature = self.signature.union(as_signature(variables))
        return self._of(Contents(self.name, signature, self.rules, self.facts, self._origin))

    # Files

    @classmethod
    def load(cls, path: Path, name: str | None = None) -> "BeliefBase":
        """Read a `.cl` file, a script or a TweetyProject file. `name` picks one of several."""
        return cls.from_text(read_text(path), name, path)

    @classmethod
    def load_all(cls, path: Path) -> list["BeliefBase"]:
        """Read every base of a file."""
        return [cls._of(found) for found in reading.read_bases(read_text(path), path_text(path))]

    @classmethod
    def from_text(
        cls, text: str, name: str | None = None, file: "Path | None" = None
    ) -> "BeliefBase":
        """Read what a file would hold. `file` is the name for messages."""
        if not isinstance(text, str):
            raise OcfError(f"expected text, not a value of type {type(text).__name__}")
        file = None if file is None else path_text(file)
        return cls._of(reading.choose(reading.read_bases(text, file), name, file))

    def load_queries(self, path: Path) -> list[WrittenQuery]:
        """Read a file of queries about this base."""
        return self.parse_queries(read_text(path), path_text(path))

    def parse_queries(self, source: Source, file: str | None = None) -> list[WrittenQuery]:
        """Read one query in any form, or a list: the text of a `file`, or text with a bar."""
        if isinstance(source, WrittenQuery):
            return [source]
        if isinstance(source, str) and (file or "|" in source.replace("||", "")):
            return reading.read_queries(source, file, self.signature, self._origin.notation)
        conditional = self._conditional(source)
        return [WrittenQuery(source if isinstance(source, str) else str(conditional), conditional)]

    def to_cl(self) -> str:
        """The text of a `.cl` file, in which a fact F is the strict rule (Bottom | !F)."""
        from ocflogic.inference.writing import cl_text

        return cl_text(self.name, self.signature, self._conditionals)

    def save(self, path: Path) -> None:
        """Write a `.cl` file, or a script if the name ends in `.ocf`."""
        from ocflogic.inference.writing import script_text

        is_script = reading.is_script(path_text(path))
        text = script_text(self.signature, self.rules, self.facts) if is_script else self.to_cl()
        write_atomically(path, text)

    # Consistency

    def check(self, timeout: float | None = None) -> Consistency:
        """The layers, the strict rules and a minimal conflict, also of a contradictory base."""
        with self._borrowed(timeout) as reasoner:
            if not reasoner.has_world():
                return Consistency("contradictory", [], [], self._located(reasoner.contradiction()))
            partition = reasoner.partition
            strict = sorted(rule for rule in partition.left_over if rule < len(self.rules))
            conflict = reasoner.conflict(len(self.facts)) if strict else []
        status = "weakly consistent" if strict else "consistent"
        layers = list(map(self._located, partition.layers))
        return Consistency(status, layers, self._located(strict), self._located(conflict))

    # Inference

    def entails(self, query: Source, system: str = "z", timeout: float | None = None) -> bool:
        """Whether a conditional follows under "p", "z", "lex", "w" or "c"."""
        conditional, system = self._conditional(query), check_system(system)
        with self._reasoning(timeout) as reasoner:
            return reasoner.entails(conditional, system)

    def explain(
        self, query: Source, system: str = "z", timeout: float | None = None
    ) -> Explanation:
        """The answer with minimal rules that suffice, or with a world and a ranking against it."""
        conditional, system = self._conditional(query), check_system(system)
        variables = self.signature.variables
        with self._reasoning(timeout) as reasoner:
            if system == "p" and not reasoner.entails(conditional, system):
                return self._against_p(conditional)
            refutation = None if system == "p" else reasoner.refute(conditional, system, variables)
            if refutation is None:
                support = self._located(reasoner.support(conditional, system))
                return Explanation(conditional, system, True, support)
        positions, broken, found = refutation
        world = named(variables, [positions[variable] for variable in variables])
        ranking, impacts = partial(self.ranking, system), None
        if found is not None:
            rankings = self._rankings()
            ranking = partial(rankings.summing, found)
            impacts = rankings.vector(found) if system == "c" else None
        falsified = self._located(broken)
        return Explanation(conditional, system, False, falsified, world, impacts, ranking)

    def _against_p(self, query: Conditional) -> Explanation:
        """With (¬B|A) added, System Z accepts the base and refutes (B|A)."""
        opposite = Conditional(~query.consequent, query.antecedent)
        extended = Contents(None, self.signature, (*self.rules, opposite), self.facts, Origin())
        against = self._of(extended).explain(query, "z")
        return replace(
            against, system="p", rules=self._located(r.number - 1 for r in against.rules)
        )

    # Rankings

    def ranking(
        self, kind: str = "z", engine: str = "auto", timeout: float | None = None
    ) -> Ranking:
        """The ranking of System Z, of "lex", or for "c" a minimal c-representation."""
        if not isinstance(kind, str) or kind.lower() not in RANKINGS:
            raise OcfError(unknown("there is no ranking of the kind", kind, RANKINGS))
        resolve(engine, self.signature)
        with time_limit(timeout):
            rankings = self._rankings()
            if kind.lower() == "c":
                return rankings.summing(next(self.minimal_impacts()), engine)
            return rankings.z(engine) if kind.lower() == "z" else rankings.lex(engine)

    def minimal_impacts(self, timeout: float | None = None) -> Iterator[tuple[Rank, ...]]:
        """Lazily, the impacts of each c-representation that no other undercuts in every rule.

        A strict rule has the impact ∞. The timeout is for each vector.
        """
        from ocflogic.inference.minimal_impacts import minimal_impacts

        with time_limit(timeout):
            rankings = self._rankings()
            vectors = minimal_impacts(rankings)
            found = next(vectors, None)
        while found is not None:
            yield rankings.vector(found)
            with time_limit(timeout):
                found = next(vectors, None)

    def c_representation(self, impacts: Iterable[Rank], engine: str = "auto") -> Ranking:
        """The ranking that adds up these impacts, which must make it accept the base."""
        given = list(impacts) if isinstance(impacts, Iterable) else []
        if len(given) != len(self.rules):
            raise OcfError(f"expected one impact for each of {counted(len(self.rules), 'rule')}")
        rankings = self._rankings()
        ranking = rankings.summing(given, engine)
        for index, rule in enumerate(self.rules):
            if index not in rankings.partition.left_over and not ranking.believes(rule):
                raise OcfError(f"these impacts do not accept {self._located([index])[0]}")
        return ranking

    def __len__(self) -> int:
        return len(self.rules)

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_idle": []}

    def __repr__(self) -> str:
        return printable(f"<{self._summary()}>")

    def _repr_html_(self) -> str:
        from ocflogic.support.markup import html_table

        count = len(self._conditionals)
        rows = [(rule.place, rule.text) for rule in self._located(range(min(count, SHOWN)))]
        note = f"... {count - SHOWN} more" if count > SHOWN else ""
        return html_table(self._summary(), ["where", "rule"], rows, note)

    def _summary(self) -> str:
        name = f" {shorten(self.name)}" if self.name else ""
        facts = f" and {counted(len(self.facts), 'fact')}" if self.facts else ""
        variables = counted(len(self.signature), "variable")
        return f"BeliefBase{name}: {counted(len(self.rules), 'rule')}{facts} over {variables}"

    @classmethod
    def _of(cls, contents: Contents) -> "BeliefBase":
        # A reader has checked every name already, and doing so again would walk every formula.
        base = cls(contents.signature, name=contents.name)
        base.rules, base.facts, base._origin = contents.rules, contents.facts, contents.origin
        return base

    def _parsed(self, source: Source) -> Source:
        if not isinstance(source, str):
            return source.conditional if isinstance(source, WrittenQuery) else source
        return parse_any(source, "query", self.signature, self._origin.notation)[0]

    def _conditional(self, source: Source) -> Conditional:
        return as_conditional(self._parsed(source), self.signature)

    @cached_property
    def _conditionals(self) -> tuple[Conditional, ...]:
        return (*self.rules, *(Conditional(FALSE, ~fact) for fact in self.facts))

    @cached_property
    def _lines(self) -> Sequence[int | None]:
        return self._origin.lines() or [None] * len(self._conditionals)

    def _located(self, indices: Iterable[int]) -> list[Rule]:
        rules = []
        for index in indices:
            is_fact = index >= len(self.rules)
            number = index + 1 - len(self.rules) * is_fact
            place = self._origin.file, self._lines[index]
            rules.append(Rule(number, self._conditionals[index], is_fact, *place))
        return rules

    def _rankings(self) -> Rankings:
        with self._reasoning(None) as reasoner:
            partition = reasoner.partition
        return Rankings(self.signature, self._conditionals, len(self.rules), partition)

    @contextmanager
    def _reasoning(self, timeout: float | None) -> Iterator[Reasoner]:
        with self._borrowed(timeout) as reasoner:
            if not reasoner.has_world():
                raise Contradictory.of(self._located(reasoner.contradiction()))
            self._partition = reasoner.partition
            yield reasoner

    @contextmanager
    def _borrowed(self, timeout: float | None) -> Iterator[Reasoner]:
        """A reasoner that no other thread has. Ctrl-C can strike anywhere, so it discards it."""
        with time_limit(timeout):
            try:
                reasoner = self._idle.pop()
            except IndexError:
                reasoner = Reasoner(self._conditionals, self._partition)
            try:
                yield reasoner
            except Undecided:
                self._hand_back(reasoner)
                raise
            self._hand_back(reasoner)

    def _hand_back(self, reasoner: Reasoner) -> None:
        if self._partition is None or not reasoner.encoding.is_cluttered:
            self._idle.append(reasoner)
