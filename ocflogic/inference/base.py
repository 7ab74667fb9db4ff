"""`BeliefBase`, the public face of the inference systems."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

from ocflogic.deadline import time_limit
from ocflogic.engines.choice import resolve
from ocflogic.engines.protocol import Rank
from ocflogic.errors import OcfError, Undecided, unknown
from ocflogic.files import Path, path_text, read_text, write_atomically
from ocflogic.inference import reading
from ocflogic.inference.c_inference import outweighing
from ocflogic.inference.notations import parse_any
from ocflogic.inference.reading import Contents, Origin, WrittenQuery
from ocflogic.inference.reasoner import Reasoner, check_system
from ocflogic.inference.reports import SHOWN, Consistency, Contradictory, Explanation, Rule
from ocflogic.inference.tolerance import Partition
from ocflogic.logic.conditional import Conditional
from ocflogic.logic.formula import FALSE, Formula, disjunction
from ocflogic.logic.parsing import Source, as_conditional, as_formula, several
from ocflogic.logic.signature import as_signature
from ocflogic.ranking import Ranking
from ocflogic.ranking.core import Variables
from ocflogic.ranking.worlds import named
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
        self.rules = tuple(map(self._conditional, several(rules)))
        self.facts = tuple(as_formula(self._parsed(f), self.signature) for f in several(facts))

    def with_variables(self, variables: Variables) -> "BeliefBase":
        """The same base over a larger signature, for queries about what no rule mentions."""
        signature = self.signature.union(as_signature(variables))
        return self._of(Contents(self.name, signature, self.rules, self.facts, self._origin))

    # Files

    @classmethod
    def load(cls, path: Path, name: str | None = None) -> "BeliefBase":
        """Read a `.cl` file, a script or a TweetyProject file. `name` picks one of several."""
        return cls.from_text(read_text(path), name, path_text(path))

    @classmethod
    def load_all(cls, path: Path) -> list["BeliefBase"]:
        """Read every base of a file."""
        return [cls._of(found) for found in reading.read_bases(read_text(path), path_text(path))]

    @classmethod
    def from_text(cls, text: str, name: str | None = None, file: str | None = None) -> "BeliefBase":
        """Read what a file would hold. `file` is the name for messages."""
        if not isinstance(text, str):
            raise OcfError(f"expected text, not a value of type {type(text).__name__}")
        return cls._of(reading.choose(reading.read_bases(text, file), name, file))

    def load_queries(self, path: Path) -> list[WrittenQuery]:
        """Read a file of queries about this base."""
        text, file = read_text(path), path_text(path)
        return reading.read_queries(text, file, self.signature, self._origin.notation)

    def parse_queries(self, source: Source) -> list[WrittenQuery]:
        """Read one query in any form, or text that lists several conditionals."""
        if isinstance(source, WrittenQuery):
            return [source]
        if isinstance(source, str) and "|" in source.replace("||", ""):
            return reading.read_queries(source, None, self.signature, self._origin.notation)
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
            if not reasoner.has_world:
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
            if reasoner.entails(conditional, system):
                support = self._located(reasoner.support(conditional, system))
                return Explanation(conditional, system, True, support)
            if system == "p":
                opposite = Conditional(~conditional.consequent, conditional.antecedent)
                extended = BeliefBase(self.signature, [*self.rules, opposite], self.facts)
                against = extended.explain(conditional, "z")
                rules = self._located(rule.number - 1 for rule in against.rules)
                return replace(against, system="p", rules=rules)
            positions, broken, found = reasoner.refute(conditional, system, variables)
            impacts = None if found is None else self._impacts(found, reasoner.partition)
        return Explanation(
            conditional,
            system,
            False,
            self._located(broken),
            named(variables, [positions[variable] for variable in variables]),
            impacts if system == "c" else None,
            partial(self.ranking, system) if impacts is None else partial(self._weighted, impacts),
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
            if kind.lower() == "c":
                return self._weighted(next(self.minimal_impacts()), engine)
            partition = self._layering()
            if kind.lower() == "lex":
                found = outweighing({}, partition.layers, len(self.rules))
                return self._weighted(self._impacts(found, partition), engine)
            # A world's rank is the number of layers at or above which it falsifies a rule.
            weights, above = [], FALSE
            for layer in reversed(partition.layers):
                above = disjunction([above, *(self.rules[rule].falsified for rule in layer)])
                weights.append((above, 1))
            return Ranking.from_weights(self.signature, weights, self._strict(partition), engine)

    def minimal_impacts(self, timeout: float | None = None) -> Iterator[tuple[Rank, ...]]:
        """Lazily, the impacts of each c-representation that no other undercuts in every rule.

        A strict rule has the impact ∞. The timeout is for each vector.
        """
        from ocflogic.inference.minimal_impacts import minimal_impacts

        with time_limit(timeout):
            partition = self._layering()
            vectors = minimal_impacts(self.signature, self._conditionals, partition)
            found = next(vectors, None)
        while found is not None:
            yield self._impacts(found, partition)
            with time_limit(timeout):
                found = next(vectors, None)

    def c_representation(self, impacts: Iterable[Rank], engine: str = "auto") -> Ranking:
        """The ranking that adds up these impacts, which must make it accept the base."""
        given = list(impacts) if isinstance(impacts, Iterable) else []
        if len(given) != len(self.rules):
            raise OcfError(f"expected one impact for each of {counted(len(self.rules), 'rule')}")
        ranking, strict = self._weighted(given, engine), self._layering().left_over
        for index, rule in enumerate(self.rules):
            if index not in strict and not ranking.believes(rule):
                raise OcfError(f"these impacts do not accept {self._located([index])[0]}")
        return ranking

    def __len__(self) -> int:
        return len(self.rules)

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_idle": []}

    def __repr__(self) -> str:
        return printable(f"<{self._summary()}>")

    def _repr_html_(self) -> str:
        from ocflogic.markup import html_table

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
        count, file = len(self.rules), self._origin.file
        return [
            Rule(
                i + 1 - count * (i >= count),
                self._conditionals[i],
                i >= count,
                file,
                self._lines[i],
            )
            for i in indices
        ]

    def _impacts(
        self, found: Sequence[int] | Mapping[int, int], partition: Partition
    ) -> tuple[Rank, ...]:
        strict = partition.left_over
        return tuple(math.inf if i in strict else found[i] for i in range(len(self.rules)))

    def _strict(self, partition: Partition) -> list[Formula]:
        return [~self._conditionals[rule].falsified for rule in sorted(partition.left_over)]

    def _weighted(self, impacts: Sequence[Rank], engine: str = "auto") -> Ranking:
        partition = self._layering()
        weights: list[tuple[Formula, Any]] = [
            (rule.falsified, impact)
            for index, (rule, impact) in enumerate(zip(self.rules, impacts, strict=True))
            if index not in partition.left_over
        ]
        return Ranking.from_weights(self.signature, weights, self._strict(partition), engine)

    def _layering(self) -> Partition:
        with self._reasoning(None) as reasoner:
            return reasoner.partition

    @contextmanager
    def _reasoning(self, timeout: float | None) -> Iterator[Reasoner]:
        with self._borrowed(timeout) as reasoner:
            if not reasoner.has_world:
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
