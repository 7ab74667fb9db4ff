"""`Ranking`, the public face of the engines and operators."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import islice
from typing import TYPE_CHECKING, Any, TypeAlias

from ocflogic.engines.choice import new_engine, resolve
from ocflogic.engines.protocol import Engine, Rank, as_rank, degree_between
from ocflogic.logic.conditional import Conditional
from ocflogic.logic.formula import FALSE, TRUE, Formula, conjunction
from ocflogic.logic.signature import Signature, as_signature, world_count
from ocflogic.logic.variable import Domain, Value, Variable
from ocflogic.ranking.history import Edit, History, HistoryStep, Recorder, replay, shifts
from ocflogic.ranking.operators import classic
from ocflogic.ranking.operators import table as operators
from ocflogic.ranking.operators.haeming_peters import complement_rank
from ocflogic.ranking.queries.worlds import World, Worlds, check_listable
from ocflogic.ranking.rank_rows import Rows, pairs, table_edits
from ocflogic.ranking.reports.rank_table import DEFAULT_LIMIT, RankTable, shown_variables
from ocflogic.ranking.sums import WeightedSum, add_terms
from ocflogic.solvers.diagrams import count_models
from ocflogic.support.deadline import time_limit
from ocflogic.support.errors import OcfError
from ocflogic.support.files import Path
from ocflogic.support.integers import natural_number
from ocflogic.syntax.parsing import Source, as_conditional, as_formula, as_list, as_query
from ocflogic.syntax.printing import word
from ocflogic.text import counted, shorten

if TYPE_CHECKING:
    from ocflogic.ranking.reports.difference import Difference
    from ocflogic.ranking.reports.picture import Picture
    from ocflogic.ranking.reports.why import Why

_DISPLAY_SECONDS = 3

Variables: TypeAlias = Mapping[str, Domain] | Iterable[str]
Names: TypeAlias = str | Iterable[str]


class Ranking:
    """An immutable ranking function. Start from `uniform`, `empty`, `from_ranks` or `load`.

    Wherever a method takes a formula, text, a parsed formula or a sympy expression will do.
    """

    __slots__ = ("_built", "_choice", "_earlier", "_signature", "_step")

    def __init__(
        self,
        step: HistoryStep,
        engine: str = "auto",
        signature: Signature | None = None,
        built: Engine | None = None,
    ) -> None:
        if not isinstance(step, HistoryStep):
            raise OcfError("make a ranking with Ranking.uniform, empty, from_ranks or load")
        self._signature = step.signature() if signature is None else signature
        resolve(engine, self._signature)
        self._step, self._choice, self._built = step, engine, built
        self._earlier: Engine | None = None  # before the last step, so that undoing it is free

    # Making rankings

    @classmethod
    def uniform(cls, signature: Variables, engine: str = "auto") -> "Ranking":
        """Every world has rank 0. `engine` is "auto", "table", "bdd" or "sat"."""
        return _start(None, signature, engine, "start uniform", [Edit("include", TRUE, 0)])

    @classmethod
    def empty(cls, signature: Variables, engine: str = "auto") -> "Ranking":
        """The sceptic, who knows no world yet."""
        return _start(None, signature, engine, "start empty", [])

    @classmethod
    def from_ranks(cls, signature: Variables, ranks: Rows, engine: str = "auto") -> "Ranking":
        """Each world has the least rank whose formula it satisfies; the others are unknown."""
        signature = as_signature(signature)
        edits = table_edits(signature, ranks)
        ranking = _start(None, signature, engine, "start from ranks", edits)
        if any(edit.primitive == "shift" for edit in ranking._step.edits):  # it was normalised
            raise OcfError("some world must have rank 0")
        return ranking

    @classmethod
    def from_weights(
        cls,
        signature: Variables,
        weights: Rows,
        strict: Iterable[Source] = (),
        engine: str = "auto",
    ) -> "Ranking":
        """Add up the weights of the formulas that each world satisfies, and normalise.

        Worlds that break one of the `strict` formulas are impossible.
        """
        signature = as_signature(signature)
        terms: dict[Formula, int] = {}
        for source, weight in pairs(weights):
            add_terms(terms, [(as_formula(source, signature), natural_number(weight, "a weight"))])
        possible = conjunction(as_formula(source, signature) for source in as_list(strict))
        edits = WeightedSum(possible, TRUE, terms).edits()
        return _start(None, signature, engine, "start from weights", edits)

    # Queries

    @property
    def signature(self) -> Signature:
        """The variables."""
        return self._signature

    @property
    def engine(self) -> str:
        """The engine at work: "table", "bdd" or "sat"."""
        return self._best_engine() if self._built is None else self._built.name

    def rank(self, query: Source) -> Rank:
        """κ(F), the least rank of a known world of F; for a conditional, κ(AB) − κ(A)."""
        parsed = as_query(query, self.signature)
        if isinstance(parsed, Formula):
            return as_rank(self._ranks.least(parsed))
        rank = self._ranks.least(parsed.verified)
        return math.inf if rank is None else rank - (self._ranks.least(parsed.antecedent) or 0)

    def max_rank(self, formula: Source = TRUE) -> Rank:
        """κ[F], the greatest rank of a known world of F; ∞ if it has none."""
        return as_rank(self._ranks.greatest(as_formula(formula, self.signature)))

    def degree(self, query: Source) -> Rank:
        """How firmly it is believed: κ(¬F) − κ(F), or κ(A¬B) − κ(AB); 0 if both are ∞."""
        rule = as_conditional(query, self.signature)
        rank = self._ranks.least(rule.verified)
        if rank is not None and rule.antecedent is TRUE:
            against = complement_rank(self._ranks, rule.verified, rank)
        else:
            against = self._ranks.least(rule.falsified)
        return degree_between(rank, against)

    def believes(self, query: Source) -> bool:
        """Whether the degree of belief is positive."""
        return self.degree(query) > 0

    def count(self, formula: Source = TRUE) -> int:
        """The exact number of known worlds of a formula."""
        return self._ranks.count(as_formula(formula, self.signature), self.signature.variables)

    def worlds(self, formula: Source = TRUE, over: Names | None = None) -> Worlds:
        """Lazily, each known world of a formula with its rank, the least ranks first.

        With `over`, each assignment to those variables comes once, with its least rank.
        """
        parsed, variables = as_formula(formula, self.signature), self._chosen(over)

        def count() -> int:
            if over is None:
                return self.count(parsed)
            return count_models(self._sum().finite & parsed, variables)

        return Worlds(self._ranks, parsed, variables, count)

    def most_plausible(
        self, k: int = 1, formula: Source = TRUE, over: Names | None = None
    ) -> list[tuple[World, int]]:
        """The first `k` of `worlds`."""
        variables = self._chosen(over)
        k = min(natural_number(k, "the number of worlds"), world_count(variables))
        check_listable(k, variables)
        return list(islice(self.worlds(formula, over), k))

    def beliefs(self, given: Source = TRUE) -> Formula:
        """The belief set as a short formula: the most plausible worlds, among those `given`."""
        from ocflogic.ranking.queries.belief_set import readable

        best = self._ranks.minimal(as_formula(given, self.signature))
        return readable(best, self.signature.variables)

    def plausible_values(self, given: Source = TRUE) -> dict[str, tuple[Value, ...]]:
        """Each variable's values in the most plausible worlds: one, or several that tie."""
        from ocflogic.solvers.backbone import possible_values

        best = self._ranks.minimal(as_formula(given, self.signature))
        if best is FALSE:
            return dict.fromkeys(self.signature, ())
        found = possible_values(best)
        return {
            v.name: tuple(v.values[i] for i in sorted(found[v])) if v in found else v.values
            for v in self.signature.variables
        }

    def independent(self, left: Names, right: Names, given: Names = ()) -> bool:
        """Whether two groups of variables are independent, whatever the values of those `given`."""
        from ocflogic.ranking.queries.marginal import independent

        xs, ys, zs = map(self.signature.choose, (left, right, given))
        return independent(self._sum(), xs, ys, zs, self._choice)

    def why(self, query: Source, about: str = "belief") -> "Why":
        """The worlds behind a "belief", "rank" or "max_rank", and the steps that ranked them."""
        from ocflogic.ranking.reports.why import explain

        return explain(self._ranks, self._step, as_query(query, self.signature), about)

    # Changes

    def revise(
        self, query: Source, strength: int = 1, operator: str = operators.DEFAULT_OPERATOR
    ) -> "Ranking":
        """The ranking after revision by a formula or a conditional."""
        parsed, strength = as_query(query, self.signature), natural_number(strength, "the strength")
        options: dict[str, int | str] = {} if strength == 1 else {"strength": strength}
        if operator != operators.DEFAULT_OPERATOR:
            options["operator"] = operator
        return self._changed(
            "revise", [parsed], lambda r: operators.revise(r, parsed, strength, operator), options
        )

    def c_revise(self, conditionals: Iterable[Source]) -> "Ranking":
        """A c-revision: each conditional adds an impact to the worlds that falsify it.

        The result believes them all.
        """
        from ocflogic.ranking.operators.c_revision import c_revise

        rules = [as_conditional(source, self.signature) for source in as_list(conditionals)]
        return self._changed("crevise", rules, lambda ranks: c_revise(ranks, rules))

    def contract(self, formula: Source) -> "Ranking":
        """The ranking after giving up the belief in a formula."""
        parsed = as_formula(formula, self.signature)
        return self._changed("contract", [parsed], lambda ranks: classic.contract(ranks, parsed))

    def condition(self, fact: Source) -> "Ranking":
        """The ranking after learning a fact for certain: all other worlds become impossible."""
        parsed = as_formula(fact, self.signature)
        return self._changed("condition", [parsed], lambda ranks: classic.condition(ranks, parsed))

    def constrain(self, rule: Source) -> "Ranking":
        """The ranking in which worlds that break a formula or a conditional are impossible."""
        parsed = as_query(rule, self.signature)
        allowed = parsed if isinstance(parsed, Formula) else ~parsed.falsified
        return self._changed("constrain", [parsed], lambda ranks: classic.constrain(ranks, allowed))

    def marginalise(self, keep: Names) -> "Ranking":
        """The ranking over the variables to `keep`, where a world has its best extension's rank."""
        from ocflogic.ranking.queries.marginal import marginal

        kept = Signature(self.signature.choose(keep))
        edits = marginal(self._sum(), kept.variables, self._choice).edits()
        return _start(self._step, kept, self._choice, f"marginalise {_listed(kept)}", edits)

    def combine(self, other: "Ranking") -> "Ranking":
        """The normalised sum of two rankings, over the variables of both."""
        signature = self.signature.union(_ranking(other).signature)
        edits = self._sum().plus(other._sum()).edits()
        return _start(self._step, signature, self._choice, "combine", edits)

    def extend(self, variables: Variables) -> "Ranking":
        """The ranking with more variables, on which no rank depends."""
        signature = self.signature.union(as_signature(variables))
        added = signature.variables[len(self.signature) :]
        step = HistoryStep(self._step, added, f"var {_listed(v.name for v in added)}", ())
        # Only a table depends on the variables that no formula mentions.
        reusable = self._built is not None and self._built.name != "table"
        return Ranking(step, self._choice, signature, self._built if reusable else None)

    def with_engine(self, engine: str) -> "Ranking":
        """The same ranking and history on another engine."""
        return Ranking(self._step, engine, self.signature)

    # History

    @property
    def history(self) -> History:
        """The steps that led here."""
        return History(self._step)

    def undo(self, steps: int = 1) -> "Ranking":
        """The ranking as it was so many steps ago."""
        step = self._step
        for _ in range(natural_number(steps, "the number of steps")):
            if step.parent is None:
                raise OcfError(f"only {counted(self._step.number, 'step')} can be undone")
            step = step.parent
        if step is self._step.parent and self._earlier is not None:
            return Ranking(step, self._choice, self.signature, self._earlier)
        return self if step is self._step else Ranking(step, self._choice)

    def difference(self, earlier: "Ranking | None" = None) -> "Difference":
        """How this ranking differs from another; by default, what the last step changed."""
        from ocflogic.ranking.reports.difference import Difference

        before = self._comparable(earlier)
        return Difference(before._sum(), self._sum(), self.signature, self._choice)

    def __eq__(self, other: object) -> bool:
        """Whether all worlds have the same ranks, and the same ones are impossible."""
        from ocflogic.ranking.reports.difference import same

        if not isinstance(other, Ranking):
            return NotImplemented
        return self._step is other._step or (
            self.signature == other.signature
            and same(self._sum(), other._sum(), self.signature, self._choice)
        )

    def __hash__(self) -> int:
        return hash(self.signature)

    # Storage

    def save(self, path: Path) -> None:
        """Write the ranking and its history as JSON. A failure leaves an old file as it was."""
        from ocflogic.support.documents import save_document

        save_document(path, "ranking", self.to_data())

    @classmethod
    def load(cls, path: Path, engine: str | None = None) -> "Ranking":
        """Read a saved ranking, on the engine that it had unless another is given."""
        from ocflogic.support.documents import load_document

        ranking = load_document(path, "ranking", cls._from_data)
        return ranking if engine is None else ranking.with_engine(engine)

    def to_data(self) -> dict[str, Any]:
        """What `save` writes, as lists, dictionaries, text and integers."""
        from ocflogic.ranking.formats.storage import steps_data

        return {"engine": self._choice, "steps": steps_data(self._step)}

    @classmethod
    def _from_data(cls, data: Mapping[str, Any]) -> "Ranking":
        from ocflogic.ranking.formats.storage import steps_from

        return cls(steps_from(data["steps"]), data["engine"])

    def __reduce__(self) -> tuple[Any, ...]:
        return Ranking._from_data, (self.to_data(),)

    # Display

    def table(
        self, formula: Source = TRUE, over: Names | None = None, limit: int = DEFAULT_LIMIT
    ) -> RankTable:
        """The table of ranks, for print, notebooks and LaTeX.

        It holds `limit` worlds at most, and is over some variables only if there are many.
        """
        parsed = as_formula(formula, self.signature)
        shown = shown_variables(self.signature, parsed.variables)
        variables = shown if over is None else self.signature.choose(over)
        limit = natural_number(limit, "the limit")
        return RankTable(self._ranks, self.signature, parsed, variables, limit)

    def picture(
        self, earlier: "Ranking | None" = None, over: Names | None = None, limit: int = 16
    ) -> "Picture":
        """How the most plausible worlds moved since another ranking, or in the last step."""
        from ocflogic.ranking.reports.picture import Picture

        before = self._comparable(earlier)
        named = [variable for query in self._step.arguments for variable in query.variables]
        variables = shown_variables(self.signature, named) if over is None else self._chosen(over)
        title = str(self._step) if earlier is None else ""
        return Picture(
            before._ranks, self._ranks, variables, natural_number(limit, "the limit"), title
        )

    def __repr__(self) -> str:
        variables, steps = len(self.signature), self._step.number
        sizes = f"{counted(variables, 'variable')}, after {counted(steps, 'step')}"
        return f"<Ranking of {sizes}, on the engine {self.engine!r}>"

    def __str__(self) -> str:
        return str(self.table())

    def _repr_html_(self) -> str | None:
        try:
            with time_limit(_DISPLAY_SECONDS):
                return self.table(limit=16)._repr_html_()
        except OcfError:
            return None  # a notebook then shows the repr

    # Internals

    def _chosen(self, names: Names | None) -> Sequence[Variable]:
        return self.signature.variables if names is None else self.signature.choose(names)

    def _comparable(self, other: "Ranking | None") -> "Ranking":
        other = self.undo() if other is None else _ranking(other)
        if other.signature != self.signature:
            raise OcfError("only rankings over the same variables can be compared")
        return other

    def _sum(self) -> WeightedSum:
        return WeightedSum.of(self._step.all_edits())

    @property
    def _ranks(self) -> Engine:
        if self._built is None:
            self._built = replay(
                self._step.all_edits(), new_engine(self._best_engine(), self.signature)
            )
        return self._built

    def _best_engine(self) -> str:
        return resolve(self._choice, self.signature, shifts(self._step.all_edits()))

    def _changed(
        self,
        action: str,
        arguments: Sequence[Formula | Conditional],
        change: Callable[[Engine], None],
        options: Mapping[str, int | str] = {},
    ) -> "Ranking":
        recorder = Recorder(self._ranks.copy())
        change(recorder)
        step = HistoryStep(self._step, (), action, recorder.edits, arguments, options)
        changed = Ranking(step, self._choice, self.signature, recorder.engine)
        changed._earlier = self._built
        # "auto" thinks again four times for each doubling of the history.
        interval = 1 << max(3, step.number.bit_length() - 3)
        if step.number % interval == 0 and changed._best_engine() != recorder.name:
            changed._built = None
        return changed


def _start(
    parent: HistoryStep | None, variables: Variables, engine: str, action: str, edits: list[Edit]
) -> Ranking:
    """The normalised ranking that edits build from an empty one."""
    signature = as_signature(variables)
    recorder = Recorder(new_engine(resolve(engine, signature, shifts(edits)), signature))
    classic.normalise(replay(edits, recorder))
    step = HistoryStep(parent, signature.variables, action, recorder.edits, restarts=True)
    return Ranking(step, engine, signature, recorder.engine)


def _ranking(value: object) -> Ranking:
    if not isinstance(value, Ranking):
        raise OcfError(f"expected a Ranking, not a value of type {type(value).__name__}")
    return value


def _listed(names: Iterable[str]) -> str:
    return shorten(", ".join(map(word, islice(names, 100))), 200)
