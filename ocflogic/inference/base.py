"""`BeliefBase`, the public face of the inference systems."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import Literal, TypeAlias, TypeVar, overload

from ocflogic.engines.choice import resolve
from ocflogic.engines.protocol import Rank
from ocflogic.inference.contents import SHOWN, Contents, Place, Rule
from ocflogic.inference.formats import table as formats
from ocflogic.inference.formats.cl import write_cl
from ocflogic.inference.formats.queries import (
    WrittenQuery,
    has_conditional,
    read_queries,
    read_query,
)
from ocflogic.inference.reports.all_worlds import check_showable
from ocflogic.inference.reports.by_system import BySystem
from ocflogic.inference.reports.consistency import Consistency, consistency, contradiction
from ocflogic.inference.reports.explanation import Explanation, as_ranking, impact_vector
from ocflogic.inference.reports.order import WorldOrder
from ocflogic.inference.reports.world_table import WorldTable
from ocflogic.inference.search.reasoner import Reasoner
from ocflogic.inference.search.splitting import split
from ocflogic.inference.systems.c.pareto import Combinations, MinimalVectors
from ocflogic.inference.systems.rule_ranking import RuleRanking
from ocflogic.inference.systems.system import System
from ocflogic.inference.systems.table import (
    SYSTEMS,
    find_ranking,
    find_system,
    find_systems,
    is_all,
)
from ocflogic.logic.conditional import Conditional
from ocflogic.logic.formula import Formula
from ocflogic.logic.signature import Signature, as_signature
from ocflogic.ranking import Ranking
from ocflogic.ranking.core import Variables
from ocflogic.ranking.operators.c_revision.strengths import checked_strength, gives_strengths
from ocflogic.support.deadline import time_limit
from ocflogic.support.errors import OcfError, Undecided
from ocflogic.support.files import Path, path_text, read_text, write_atomically
from ocflogic.support.integers import natural_number
from ocflogic.support.markup import html_table
from ocflogic.syntax.parsing import Source, as_conditional, as_formula, as_list
from ocflogic.text import counted, printable, shorten

QuerySource: TypeAlias = Source | WrittenQuery
_Key = TypeVar("_Key", bound=QuerySource)
_Result = TypeVar("_Result", bool, Explanation)


class BeliefBase:
    """An immutable list of default rules (B | A), and of strict facts.

    Iterating over a base gives its rules, and `+` joins two bases. Threads may share a base, and
    it can be sent to other processes. Methods that search take a `timeout` in seconds, after
    which they raise `Undecided`. All but `check` raise `Contradictory` if no world is possible.

    Args:
        signature: The variables: a list of Boolean ones' names, or a mapping to their values.
        rules: Conditionals, or a mapping from conditionals to their strengths. A formula B
            stands for (B | true). Another base brings its strengths and facts along.
        facts: Formulas that every possible world satisfies.
        name: What files and tables of answers call the base.
        strengths: One for each rule, in the place of a mapping. The default is 1.
        places: Where each rule and then each fact was written, for reports.

    Raises:
        OcfError: A rule has an undeclared name or a syntax error, or a strength is below 1.

    Examples:
        >>> birds = BeliefBase(["b", "p", "f"], ["(f | b)", "(b | p)", "(not f | p)"])
        >>> birds.entails("(not f | b and p)")
        True
        >>> birds + BeliefBase(["b", "w"], {"(w | b)": 3})
        <BeliefBase: 4 rules over 4 variables>
    """

    __slots__ = ("_contents", "_idle")

    def __init__(
        self,
        signature: Variables,
        rules: QuerySource | Iterable[QuerySource] | Mapping[_Key, int] = (),
        facts: Source | Iterable[Source] = (),
        name: str | None = None,
        *,
        strengths: Iterable[int] | None = None,
        places: Iterable[Place] = (),
    ) -> None:
        listed = as_list([rules] if isinstance(rules, WrittenQuery) else rules)
        facts = as_list(facts)
        self._contents = Contents(_checked_signature(signature, bool(listed or facts)))
        self._idle: list[Reasoner] = []
        if isinstance(rules, BeliefBase):
            facts = [*rules.facts, *facts]
            strengths = rules.strengths if strengths is None else strengths
        elif gives_strengths(rules, self.signature):
            if strengths is not None:
                raise OcfError("give the strengths either as a mapping or as strengths=, not both")
            listed, strengths = list(rules), list(rules.values())
        conditionals = tuple(map(self._conditional, listed))
        formulas = tuple(as_formula(self._parsed(fact), self.signature) for fact in facts)
        given = [] if strengths is None else as_list(strengths)
        if strengths is not None and len(given) != len(conditionals):
            raise OcfError(f"expected one strength for each of {counted(len(listed), 'rule')}")
        written = as_list(places)
        if written and len(written) != len(conditionals) + len(formulas):
            raise OcfError("expected one place for each rule, and then for each fact")
        self._contents = Contents(
            self.signature,
            conditionals,
            formulas,
            tuple(map(checked_strength, conditionals, given)),
            None if name is None else str(name),
            partial(tuple, written),
        )

    @property
    def signature(self) -> Signature:
        """The variables."""
        return self._contents.signature

    @property
    def rules(self) -> tuple[Conditional, ...]:
        """The default rules, in order."""
        return self._contents.rules

    @property
    def strengths(self) -> tuple[int, ...]:
        """For each rule, by how many ranks AB must be better than A¬B."""
        return self._contents.all_strengths[: len(self)]

    @property
    def facts(self) -> tuple[Formula, ...]:
        """What every possible world satisfies."""
        return self._contents.facts

    @property
    def name(self) -> str | None:
        """The name that it was given, or has in its file."""
        return self._contents.name

    def with_variables(self, variables: Variables) -> "BeliefBase":
        """The same base over a larger signature, for queries about what no rule mentions.

        Examples:
            >>> BeliefBase(["b", "f"], ["(f | b)"]).with_variables(["red"]).entails("(f | b, red)")
            True
        """
        signature = self.signature.union(as_signature(variables))
        return self._of(replace(self._contents, signature=signature))

    def splittings(self) -> list["BeliefBase"]:
        """The finest syntax splitting: bases that share no variable, and add up to this one.

        A variable that nothing mentions makes a base of its own, without rules.

        Examples:
            >>> base = BeliefBase(["b", "f", "rain", "wet"], ["(f | b)", "(wet | rain)"])
            >>> [list(part.signature) for part in base.splittings()]
            [['b', 'f'], ['rain', 'wet']]
        """
        contents, sorts = self._contents, Signature((), self.signature.sorts)
        position = {variable: index for index, variable in enumerate(self.signature.variables)}
        found = split(contents.conditionals)
        parts = [(sorted(mine, key=position.__getitem__), rules) for mine, rules in found if mine]
        mentioned = {variable for mine, _ in parts for variable in mine}
        parts += [([variable], []) for variable in position if variable not in mentioned]
        parts = sorted(parts, key=lambda part: position[part[0][0]]) or [([], [])]
        # A rule without any variable fits every part.
        parts[0][1].extend(rule for mine, rules in found if not mine for rule in rules)
        return [
            self._of(contents.gathered(sorts.union(Signature(mine)), contents.located(sorted(own))))
            for mine, own in parts
        ]

    # Files

    @classmethod
    def load(cls, path: Path, name: str | None = None) -> "BeliefBase":
        """Read a base from a file, in any format.

        Args:
            path: A `.cl` file, a script, a file with `~>` rules or a TweetyProject file.
            name: Which base to take, if the file has several.

        Raises:
            OcfError: The file cannot be read, or has an error, which the message locates.

        Examples:
            >>> BeliefBase(["b", "f"], ["(f | b)"], name="birds").save("birds.cl")
            >>> BeliefBase.load("birds.cl")
            <BeliefBase birds: 1 rule over 2 variables>
        """
        return cls.from_text(read_text(path), name, path)

    @classmethod
    def load_all(cls, path: Path) -> list["BeliefBase"]:
        """Read every base of a file.

        Examples:
            >>> from pathlib import Path
            >>> _ = Path("two.cl").write_text("signature a conditionals yes{(a)} no{(!a)}")
            >>> [base.name for base in BeliefBase.load_all("two.cl")]
            ['yes', 'no']
        """
        return [cls._of(found) for found in formats.read_bases(read_text(path), path_text(path))]

    @classmethod
    def from_text(
        cls, text: str, name: str | None = None, file: "Path | None" = None
    ) -> "BeliefBase":
        r"""Read what a file would hold. `file` is the name for messages.

        Examples:
            >>> BeliefBase.from_text("bird ~> flies\npenguin -> bird")
            <BeliefBase: 1 rule and 1 fact over 3 variables>
        """
        if not isinstance(text, str):
            raise OcfError(f"expected text, not a value of type {type(text).__name__}")
        file = None if file is None else path_text(file)
        return cls._of(formats.choose(formats.read_bases(text, file), name, file))

    def load_queries(self, path: Path) -> list[WrittenQuery]:
        """Read a file of queries about this base.

        Examples:
            >>> from pathlib import Path
            >>> _ = Path("birds.clq").write_text("(f|b), (b|f)")
            >>> base = BeliefBase(["b", "f"], ["(f | b)"])
            >>> {query.text: base.entails(query) for query in base.load_queries("birds.clq")}
            {'(f|b)': True, '(b|f)': False}
        """
        return self.parse_queries(read_text(path), path_text(path))

    def parse_queries(self, source: QuerySource, file: str | None = None) -> list[WrittenQuery]:
        """Read one query in any form, or a list: the text of a `file`, or text with conditionals.

        Examples:
            >>> [query.text for query in BeliefBase(["b", "f"]).parse_queries("(f|b), (!f|b)")]
            ['(f|b)', '(!f|b)']
        """
        if isinstance(source, WrittenQuery):
            return [source]
        if isinstance(source, str) and (file or has_conditional(source)):
            return read_queries(source, file, self._contents)
        conditional = self._conditional(source)
        return [WrittenQuery(source if isinstance(source, str) else str(conditional), conditional)]

    def to_cl(self) -> str:
        """The text of a `.cl` file, in which a fact F is the strict rule (Bottom | !F).

        Raises:
            OcfError: The base has strengths, a many-valued variable or a name with a blank in it.

        Examples:
            >>> BeliefBase(["b", "f"], ["(not f | b)"]).to_cl().split()
            ['signature', 'b,', 'f', 'conditionals', 'base{', '(!f', '|', 'b)', '}']
        """
        return write_cl(self._contents)

    def save(self, path: Path) -> None:
        """Write a `.cl` file, or a script if the name ends in `.ocf`.

        Raises:
            OcfError: A `.cl` file cannot hold this base, or the file may not be written.

        Examples:
            >>> BeliefBase({"size": [1, 2, 3]}, ["size = 2"]).save("sizes.ocf")
        """
        write_atomically(path, formats.file_text(self._contents, path_text(path)))

    # Inference

    def check(self, timeout: float | None = None) -> Consistency:
        """The layers, the strict rules and a minimal conflict, also of a contradictory base.

        Examples:
            >>> BeliefBase(["a", "b"], ["(b | a)", "(not b | a)"]).check().status
            'weakly consistent'
        """
        with self._borrowed(timeout) as reasoner:
            return consistency(self._contents, reasoner)

    @overload
    def entails(  # type: ignore[overload-overlap]
        self, query: QuerySource, system: Literal["all"], timeout: float | None = None
    ) -> BySystem[bool]: ...

    @overload
    def entails(
        self,
        query: QuerySource,
        system: str = "z",
        timeout: float | None = None,
        *,
        mode: str = "sceptical",
        models: str = "all",
    ) -> bool: ...

    def entails(
        self,
        query: QuerySource,
        system: str = "z",
        timeout: float | None = None,
        *,
        mode: str = "sceptical",
        models: str = "all",
    ) -> bool | BySystem[bool]:
        """Whether a conditional follows from the base.

        Args:
            query: A conditional, or a formula B for (B | true).
            system: "p", "z", "lex", "w" or "c"; or "all", for the answer of each.
            timeout: In seconds.
            mode: Under "c": "sceptical", "weakly-sceptical" or "credulous".
            models: Under "c", which c-representations count: "all", "pareto" or "sum".

        Raises:
            OcfError: The system is not defined for strengths, or has no such mode.

        Examples:
            >>> base = BeliefBase(["b", "p", "f", "w"], ["(f|b)", "(b|p)", "(!f|p)", "(w|b)"])
            >>> base.entails("(w | p)"), base.entails("(w | p)", "w")
            (False, True)
            >>> base.entails("(b | p and f)", "c", mode="credulous")
            True
        """
        return self._ask(self._entails, query, system, timeout, mode, models)

    @overload
    def explain(  # type: ignore[overload-overlap]
        self, query: QuerySource, system: Literal["all"], timeout: float | None = None
    ) -> BySystem[Explanation]: ...

    @overload
    def explain(
        self,
        query: QuerySource,
        system: str = "z",
        timeout: float | None = None,
        *,
        mode: str = "sceptical",
        models: str = "all",
    ) -> Explanation: ...

    def explain(
        self,
        query: QuerySource,
        system: str = "z",
        timeout: float | None = None,
        *,
        mode: str = "sceptical",
        models: str = "all",
    ) -> Explanation | BySystem[Explanation]:
        """The answer with minimal rules that suffice, or with two rival worlds and their ranks.

        The arguments and errors are those of `entails`.

        Examples:
            >>> BeliefBase(["b", "p", "f"], ["(f | b)", "(b | p)"]).explain("(f | p)")
            (f | p) follows under System Z
            because of
              rule 1: (f | b)
              rule 2: (b | p)
        """
        return self._ask(self._explain, query, system, timeout, mode, models)

    # Rankings

    def ranking(
        self, kind: str = "z", engine: str = "auto", timeout: float | None = None
    ) -> Ranking:
        """The ranking that a system gives the base.

        Args:
            kind: "z", "lex", or "c" for a Pareto-minimal c-representation.
            engine: As for any `Ranking`.
            timeout: In seconds.

        Raises:
            OcfError: The kind is "lex", and a rule has a strength.

        Examples:
            >>> BeliefBase(["b", "f"], {"(f | b)": 3}).ranking().rank("b and not f")
            3
        """
        system = find_ranking(kind)
        self._check_defined(system)
        resolve(engine, self.signature)
        with time_limit(timeout):
            with self._reasoning(None) as reasoner:
                ranking = system.ranking(reasoner)
            return as_ranking(self._contents, ranking, system.name, engine)

    def minimal_impacts(
        self, timeout: float | None = None, *, least_sum: bool = False
    ) -> Iterator[tuple[Rank, ...]]:
        """Lazily, the impacts of each c-representation that no other undercuts in every rule.

        A strict rule has the impact ∞. After `Undecided` or Ctrl-C, the iterator goes on.

        Args:
            timeout: The seconds for each vector.
            least_sum: List only the vectors with the least sum.

        Examples:
            >>> base = BeliefBase(["b", "f", "a"], ["(f | b)", "(a | b)", "(a | f and b)"])
            >>> sorted(base.minimal_impacts())
            [(1, 0, 1), (1, 1, 0)]
        """
        return _ImpactVectors(self, timeout, least_sum)

    def c_representation(self, impacts: Iterable[Rank], engine: str = "auto") -> Ranking:
        """The ranking that adds up these impacts, one for each rule.

        Raises:
            OcfError: The ranking does not accept some rule with its strength.

        Examples:
            >>> BeliefBase(["b", "f"], ["(f | b)"]).c_representation([5]).rank("b and not f")
            5
        """
        given = list(impacts) if isinstance(impacts, Iterable) else []
        if len(given) != len(self):
            raise OcfError(f"expected one impact for each of {counted(len(self), 'rule')}")
        contents = self._contents
        with self._reasoning(None) as reasoner:
            layered = sorted(reasoner.layered.complete().level)
        weights = {rule: natural_number(given[rule], "an impact") for rule in layered}
        ranking = as_ranking(
            contents, RuleRanking(contents.conditionals, weights, True), "c", engine
        )
        for rule in layered:
            if ranking.degree(self.rules[rule]) < contents.all_strengths[rule]:
                raise OcfError(f"these impacts do not accept {contents.located([rule])[0]}")
        return ranking

    # For teaching

    def table(
        self, systems: str | Iterable[str] = "all", limit: int = 64, timeout: float | None = None
    ) -> WorldTable:
        """All worlds against all rules, with a column of ranks for each system that has them.

        Args:
            systems: The columns. That of "w" is the level in `order()`, and "p" has none.
            limit: The most worlds to show.
            timeout: In seconds.

        Raises:
            TooLarge: The signature has more than 4,096 worlds.

        Examples:
            >>> BeliefBase(["rain"], ["not rain"]).table("z")
            world | r1 | z
            ------+----+--
            rain  | f  | 1
            !rain | v  | 0
            r1: (not rain | true)
            v: verified, f: falsified, -: does not apply
        """
        chosen, limit = self._systems(systems), natural_number(limit, "the limit", 1)
        check_showable(self.signature)
        with self._reasoning(timeout) as reasoner:
            return WorldTable(self._contents, reasoner, chosen, limit)

    def order(self, timeout: float | None = None) -> WorldOrder:
        """System W's partial order of the worlds, which prints as text and can be drawn.

        Raises:
            OcfError: A rule has a strength.
            TooLarge: There are more than 4,096 worlds, or more than 256 sets of falsified rules.

        Examples:
            >>> BeliefBase(["b", "f"], ["(f | b)"]).order()
            level 0
              falsifying {}: b f | !b f | !b !f
            level 1
              falsifying {r1}, just above {}: b !f
            r1: (f | b)
        """
        self._check_defined(SYSTEMS["w"])
        check_showable(self.signature)
        with self._reasoning(timeout) as reasoner:
            return WorldOrder(self._contents, reasoner)

    def __len__(self) -> int:
        return len(self.rules)

    def __iter__(self) -> Iterator[Conditional]:
        return iter(self.rules)

    def __add__(self, other: "BeliefBase") -> "BeliefBase":
        if not isinstance(other, BeliefBase):
            raise OcfError("only a base can be added to a base: BeliefBase(base.signature, rules)")
        signature = self.signature.union(other.signature)
        joined = self._contents.gathered(signature, self._located() + other._located())
        return self._of(joined if self.name == other.name else replace(joined, name=None))

    def __radd__(self, other: Literal[0]) -> "BeliefBase":
        """Let `sum` join a list of bases."""
        return self if other == 0 else NotImplemented

    def __reduce__(self) -> tuple[Callable[[Contents], "BeliefBase"], tuple[Contents]]:
        return self._of, (self._contents,)

    def __repr__(self) -> str:
        return printable(f"<{self._summary()}>")

    def _repr_html_(self) -> str:
        count = len(self._contents.conditionals)
        rules = self._contents.located(range(min(count, SHOWN)))
        note = f"... {count - SHOWN} more" if count > SHOWN else ""
        rows = [(rule.place, rule.text) for rule in rules]
        return html_table(self._summary(), ["where", "rule"], rows, note)

    def _summary(self) -> str:
        name = f" {shorten(self.name)}" if self.name else ""
        facts = f" and {counted(len(self.facts), 'fact')}" if self.facts else ""
        variables = counted(len(self.signature), "variable")
        return f"BeliefBase{name}: {counted(len(self.rules), 'rule')}{facts} over {variables}"

    @classmethod
    def _of(cls, contents: Contents) -> "BeliefBase":
        # A reader has checked every name already, and doing so again would walk every formula.
        base = object.__new__(cls)
        base._contents, base._idle = contents, []
        return base

    def _located(self) -> tuple[Rule, ...]:
        return self._contents.located(range(len(self._contents.conditionals)))

    def _parsed(self, source: QuerySource) -> Source:
        if isinstance(source, WrittenQuery):
            return source.conditional
        return read_query(source, self._contents) if isinstance(source, str) else source

    def _conditional(self, source: QuerySource) -> Conditional:
        return as_conditional(self._parsed(source), self.signature)

    def _is_defined(self, system: System) -> bool:
        return system.takes_strengths or not self._contents.has_strengths

    def _check_defined(self, system: System) -> None:
        if not self._is_defined(system):
            rule = self._contents.located([self.strengths.index(max(self.strengths))])[0]
            others = ", ".join(name for name, other in SYSTEMS.items() if other.takes_strengths)
            raise OcfError(
                f"{system.title} is not defined for rules with strengths, such as {rule}; "
                f"these systems are: {others}"
            )

    def _systems(self, names: str | Iterable[str], *mode: str) -> dict[System, bool]:
        """As `find_systems`, but one that is asked for by name must be defined for this base."""
        chosen = find_systems(names, *mode)
        for system in filter(chosen.__getitem__, chosen):
            self._check_defined(system)
        return chosen

    def _ask(
        self,
        ask: Callable[[Reasoner, System, Conditional], _Result],
        query: QuerySource,
        name: str,
        timeout: float | None,
        *mode: str,
    ) -> _Result | BySystem[_Result]:
        conditional = self._conditional(query)
        if not is_all(name):
            self._check_defined(system := find_system(name, *mode))
            with self._reasoning(timeout) as reasoner:
                return ask(reasoner, system, conditional)
        systems = self._systems(name, *mode)
        with self._reasoning(timeout) as reasoner:
            defined = filter(self._is_defined, systems)
            found = {system.name: ask(reasoner, system, conditional) for system in defined}
        return BySystem({system.name: found.get(system.name) for system in systems})

    def _entails(self, reasoner: Reasoner, system: System, query: Conditional) -> bool:
        return system.entails(reasoner, reasoner.encoding.query(query))

    def _explain(self, reasoner: Reasoner, system: System, query: Conditional) -> Explanation:
        finding = system.examine(reasoner, reasoner.encoding.query(query))
        return Explanation(
            query, system.name, finding.entailed, system.title, self._contents, finding
        )

    @contextmanager
    def _reasoning(self, timeout: float | None) -> Iterator[Reasoner]:
        with self._borrowed(timeout) as reasoner:
            if not reasoner.has_world():
                raise contradiction(consistency(self._contents, reasoner).conflict)
            yield reasoner

    @contextmanager
    def _borrowed(self, timeout: float | None) -> Iterator[Reasoner]:
        """A reasoner that no other thread has. Ctrl-C can strike anywhere, so it discards it."""
        with time_limit(timeout):
            try:
                reasoner = self._idle.pop()
            except IndexError:
                reasoner = Reasoner(self._contents.conditionals, self._contents.all_strengths)
            reasoner.tidy()
            try:
                yield reasoner
            except Undecided:
                self._idle.append(reasoner)
                raise
            self._idle.append(reasoner)


class _ImpactVectors(Iterator[tuple[Rank, ...]]):
    def __init__(self, base: BeliefBase, timeout: float | None, least_sum: bool) -> None:
        self._base, self._timeout, self._least_sum = base, timeout, least_sum
        self._vectors: Combinations | None = None

    def __next__(self) -> tuple[Rank, ...]:
        with time_limit(self._timeout):
            if self._vectors is None:
                with self._base._reasoning(None) as reasoner:
                    self._vectors = MinimalVectors(reasoner, self._least_sum).listed()
            return impact_vector(self._base._contents, next(self._vectors))


def _checked_signature(variables: Variables, has_rules: bool) -> Signature:
    """Catch rules or a file in the place of the signature. Other odd names are allowed."""
    if isinstance(variables, Signature):
        return variables
    if isinstance(variables, Iterator):
        variables = list(variables)
    names = as_list(variables) if not isinstance(variables, Mapping) else variables
    for name in names:
        text = name.lstrip() if isinstance(name, str) else ""
        is_odd = has_conditional(text) or "->" in text
        is_rule = is_odd and (not has_rules or text.startswith("("))
        if is_rule or isinstance(name, Conditional | Formula | WrittenQuery):
            raise OcfError(
                'the variables come before the rules, as in BeliefBase(["b", "f"], ["(f | b)"]); '
                'or let the rules declare them, with BeliefBase.from_text("(f|b)")'
            )
    if isinstance(variables, str | os.PathLike):
        raise OcfError('expected the variables first; to read a file, use BeliefBase.load("b.cl")')
    return as_signature(variables)
