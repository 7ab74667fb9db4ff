"""`Ranking`, the public face of the engines and operators."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING, Any, TypeAlias

from ocflogic.engines.choice import new_engine, resolve
from ocflogic.engines.protocol import Engine, Rank, as_rank, degree_between
from ocflogic.logic.conditional import Conditional
from ocflogic.logic.cost_table import Costs, CostTable, CostTerm
from ocflogic.logic.formula import FALSE, TRUE, Formula, conjunction
from ocflogic.logic.signature import Declarations, Signature, as_signature, world_count
from ocflogic.logic.variable import Value, Variable
from ocflogic.ranking.edits import Edit, NoWorldLeft, Recorder, replay, shifts, split_normalising
from ocflogic.ranking.formats.storage import FORMAT_VERSION, steps_data, steps_from
from ocflogic.ranking.history import History, HistoryStep
from ocflogic.ranking.operators import classic
from ocflogic.ranking.operators import table as operators
from ocflogic.ranking.operators.c_revision.request import Conditionals, CRevision, Gammas
from ocflogic.ranking.operators.custom import bound, function_name
from ocflogic.ranking.operators.haeming_peters import complement_rank
from ocflogic.ranking.operators.table import Operator, Options
from ocflogic.ranking.queries.marginal import independent, marginal, marginal_by_ranks
from ocflogic.ranking.queries.worlds import World, Worlds, check_listable
from ocflogic.ranking.rank_rows import Rows, is_infinite, pairs, table_edits
from ocflogic.ranking.reports.marginals import Marginals
from ocflogic.ranking.reports.picture import Picture
from ocflogic.ranking.reports.rank_table import DEFAULT_LIMIT, RankTable, shown_variables
from ocflogic.ranking.reports.side_by_side import SideBySide
from ocflogic.ranking.reports.why import Why, explain
from ocflogic.ranking.sums import WeightedSum, add_terms
from ocflogic.solvers.bdd.diagrams import count_models
from ocflogic.support.deadline import time_limit
from ocflogic.support.documents import load_document, save_document
from ocflogic.support.errors import OcfError
from ocflogic.support.files import Path, path_text
from ocflogic.support.integers import natural_number
from ocflogic.syntax.parsing import Source, as_conditional, as_formula, as_list, as_query
from ocflogic.syntax.printing import word
from ocflogic.text import counted, shorten

if TYPE_CHECKING:
    from ocflogic.ranking.reports.conflict import Conflict
    from ocflogic.ranking.reports.difference import Difference

_DISPLAY_SECONDS = 3

Variables: TypeAlias = Declarations
Names: TypeAlias = str | Iterable[str]


class Ranking:
    """An immutable ranking function. Start from `uniform`, `empty`, `from_ranks` or `load`.

    Wherever a method takes a formula, any of these will do: text, a parsed formula, a sympy
    expression, or a mapping from names to values. Bad input raises `OcfError`, and any search
    raises `Undecided` when a `time_limit` runs out.

    Examples:
        >>> k = Ranking.uniform(["bird", "flies"]).revise("(flies | bird)")
        >>> k.rank("bird and not flies")
        1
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
        """The ranking in which every world has rank 0.

        Args:
            signature: A `Signature`, a mapping from names to `bool` or to lists of values, or a
                list of Boolean variables' names.
            engine: "auto", "table", "bdd" or "sat". All give the same ranks.

        Examples:
            >>> Ranking.uniform({"rain": bool, "sky": ["clear", "dark"]}).count()
            4
        """
        return start(None, signature, engine, "start uniform", [Edit("include", TRUE, 0)])

    @classmethod
    def empty(cls, signature: Variables, engine: str = "auto") -> "Ranking":
        """The sceptic, who knows no world yet. Each revision includes the worlds that it needs.

        Examples:
            >>> Ranking.empty(["a", "b"]).revise("a").count()
            2
        """
        return start(None, signature, engine, "start empty", [])

    @classmethod
    def from_ranks(cls, signature: Variables, ranks: Rows, engine: str = "auto") -> "Ranking":
        """Give each world the least rank whose formula it satisfies. The others are unknown.

        Args:
            ranks: Formulas with natural numbers. The rank `math.inf` means impossible.

        Raises:
            OcfError: No world has rank 0, or lower rows take all the worlds of some row.

        Examples:
            >>> Ranking.from_ranks(["a", "b"], {"a and b": 0, "a": 3}).rank("not b")
            3
        """
        signature = as_signature(signature)
        ranking = start(None, signature, engine, "start from ranks", table_edits(signature, ranks))
        if ranking.offset:
            raise OcfError("some world must have rank 0")
        return ranking

    @classmethod
    def from_layers(
        cls, signature: Variables, layers: Iterable[Source | Iterable[Source]], engine: str = "auto"
    ) -> "Ranking":
        """The ranking of an order of worlds: the first layer has rank 0, the next rank 1.

        Args:
            layers: Each a formula, or a list of formulas or worlds. The rest is unknown.

        Raises:
            OcfError: Earlier layers have taken all the worlds of a formula.

        Examples:
            >>> Ranking.from_layers(["a", "b"], ["a and b", "a or b", "true"]).rank("not a")
            1
        """
        rows = [(f, rank) for rank, layer in enumerate(as_list(layers)) for f in as_list(layer)]
        return cls.from_ranks(signature, rows, engine)

    @classmethod
    def from_weights(
        cls,
        signature: Variables,
        weights: Rows,
        strict: Iterable[Source] = (),
        engine: str = "auto",
    ) -> "Ranking":
        """Add up the weights of the formulas that each world satisfies, and normalise.

        Args:
            weights: Formulas with natural numbers. The weight `math.inf` means impossible.
            strict: Formulas that every possible world satisfies.

        Raises:
            OcfError: No world is possible.

        Examples:
            >>> Ranking.from_weights(["a", "b"], {"a": 2, "a and b": 3}).rank("a and b")
            5
        """
        signature = as_signature(signature)
        terms: dict[CostTerm, int] = {}
        constraints = [as_formula(source, signature) for source in as_list(strict)]
        for source, weight in pairs(weights):
            formula = as_formula(source, signature)
            if is_infinite(weight):
                constraints.append(~formula)
            else:
                add_terms(terms, [(formula, natural_number(weight, "a weight"))])
        edits = WeightedSum(conjunction(constraints), TRUE, terms).edits()
        return start(None, signature, engine, "start from weights", edits)

    @classmethod
    def from_tables(
        cls, signature: Variables, tables: Iterable[tuple[Names, Costs]], engine: str = "auto"
    ) -> "Ranking":
        """Add up cost tables, and normalise.

        Args:
            tables: Pairs of variables and their costs, as nested lists or a numpy array with one
                axis for each variable, in the order of its values. `math.inf` means impossible.

        Raises:
            OcfError: A table has the wrong shape, a cost is no natural number, or no world is
                possible.

        Examples:
            >>> tables = [(["rain"], [0, 2]), (["rain", "wet"], [[0, 1], [math.inf, 0]])]
            >>> Ranking.from_tables(["rain", "wet"], tables).rank("wet")
            1
        """
        from ocflogic.ranking.tables import checked_tables, table_sum  # loads numpy

        signature = as_signature(signature)
        edits = table_sum(checked_tables(signature, tables)).edits()
        return start(None, signature, engine, "start from tables", edits)

    @classmethod
    def from_dimacs(cls, path: Path, engine: str = "auto") -> "Ranking":
        """Read a CNF or WCNF file. A world pays for the soft clauses that it breaks.

        A comment `c 12 name` names a variable, which is otherwise called `x12`.

        Raises:
            OcfError: The file is damaged, or its hard clauses have no model.

        Examples:
            >>> Ranking.from_weights(["a", "b"], {"a": 2}, strict=["b"]).to_dimacs("model.wcnf")
            >>> Ranking.from_dimacs("model.wcnf").rank("a")
            2
        """
        from ocflogic.ranking.formats.dimacs import read_dimacs  # loads python-sat

        signature, weighted = read_dimacs(path)
        try:
            return start(None, signature, engine, "start from clauses", weighted.edits())
        except NoWorldLeft as error:
            raise error.in_file(path_text(path)) from None

    # Queries

    @property
    def signature(self) -> Signature:
        """The variables."""
        return self._signature

    @property
    def engine(self) -> str:
        """The engine at work: "table", "bdd" or "sat"."""
        return self._best_engine() if self._built is None else self._built.name

    @property
    def offset(self) -> int:
        """What normalising took off in the step that made this ranking.

        After `from_tables`, `from_weights`, `from_dimacs` or `combine`, that is the least cost. A
        `constrain` or `condition` adds to the offset before it, so it stays the least cost.
        """
        steps = [self._step]
        while _keeps_costs(steps[-1]) and steps[-1].parent is not None:
            steps.append(steps[-1].parent)
        split = [split_normalising(step.edits) for step in reversed(steps)]
        if all(taken is not None for _, taken in split):
            return sum(taken or 0 for _, taken in split)
        if steps[-1].restarts:
            before = new_engine(self.engine, self.signature)
        else:
            before = self._comparable(self.undo(len(steps)))._ranks.copy()
        return replay((edit for edits, _ in split for edit in edits), before).least(TRUE) or 0

    def rank(self, query: Source) -> Rank:
        """κ(F), the least rank of a known world of F; for a conditional, κ(AB) − κ(A).

        Returns:
            An exact integer, or `math.inf` if there is no such world.

        Examples:
            >>> Ranking.from_weights(["a", "b"], {"a": 2, "b": 1}).rank("a or b")
            1
        """
        parsed = as_query(query, self.signature)
        if isinstance(parsed, Formula):
            return as_rank(self._ranks.least(parsed))
        rank = self._ranks.least(parsed.verified)
        return math.inf if rank is None else rank - (self._ranks.least(parsed.antecedent) or 0)

    def max_rank(self, formula: Source = TRUE) -> Rank:
        """κ[F], the greatest rank of a known world of F; `math.inf` if it has none.

        Examples:
            >>> Ranking.from_weights(["a", "b"], {"a": 2, "b": 1}).max_rank("a")
            3
        """
        return as_rank(self._ranks.greatest(as_formula(formula, self.signature)))

    def degree(self, query: Source) -> Rank:
        """How firmly a query is believed: κ(¬F) − κ(F), or κ(A¬B) − κ(AB).

        Returns:
            An integer or ±∞. If both ranks are ∞, it is ∞ when A has no possible world, and
            otherwise 0.

        Examples:
            >>> Ranking.from_weights(["a", "b"], {"a": 2, "b": 1}).degree("not a")
            2
        """
        rule = as_conditional(query, self.signature)
        rank = self._ranks.least(rule.verified)
        if rank is not None and rule.antecedent is TRUE:
            against = complement_rank(self._ranks, rule.verified, rank)
        else:
            against = self._ranks.least(rule.falsified)
        if rank is None and against is None and not self._ranks.allows(rule.antecedent):
            return math.inf
        return degree_between(rank, against)

    def believes(self, query: Source) -> bool:
        """Whether the degree of belief in a formula or conditional is positive.

        Examples:
            >>> Ranking.from_weights(["a", "b"], {"a": 2, "b": 1}).believes("(b | a or b)")
            True
        """
        return self.degree(query) > 0

    def count(self, formula: Source = TRUE) -> int:
        """The exact number of known worlds of a formula.

        Examples:
            >>> Ranking.uniform(["a", "b", "c"]).count("a or b")
            6
        """
        return self._ranks.count(as_formula(formula, self.signature), self.signature.variables)

    def worlds(
        self, formula: Source = TRUE, over: Names | None = None, *, relative: bool = False
    ) -> Worlds:
        """Lazily, each known world of a formula with its rank, the least ranks first.

        Args:
            over: List each assignment to these variables once, with its least rank.
            relative: Give only the values that differ from the ranking's most plausible world.

        Examples:
            >>> list(Ranking.from_weights(["a", "b"], {"a": 2, "b": 1}).worlds("a", relative=True))
            [({'a': True}, 2), ({'a': True, 'b': True}, 3)]
        """
        parsed, variables = as_formula(formula, self.signature), self._chosen(over)

        def count() -> int:
            if over is None:
                return self.count(parsed)
            return count_models(self._sum().finite & parsed, variables)

        return Worlds(self._ranks, parsed, variables, count, relative)

    def most_plausible(
        self,
        k: int = 1,
        formula: Source = TRUE,
        over: Names | None = None,
        *,
        relative: bool = False,
    ) -> list[tuple[World, int]]:
        """The first `k` of `worlds`, which explains the other arguments.

        Raises:
            TooLarge: So many worlds would not fit into memory.

        Examples:
            >>> Ranking.from_weights(["a", "b"], {"a": 2, "b": 1}).most_plausible(1, "a or b")
            [({'a': False, 'b': True}, 1)]
        """
        variables = self._chosen(over)
        most = self.signature.size if over is None else world_count(variables)
        k = min(natural_number(k, "the number of worlds"), most)
        check_listable(k, variables)
        return list(islice(self.worlds(formula, over, relative=relative), k))

    def marginals(self, given: Source = TRUE, over: Names | None = None) -> Marginals:
        """The rank of every value of every variable: κ(x = v | given).

        Args:
            given: The evidence. If no known world satisfies it, every rank is ∞.
            over: The variables to report; all by default.

        Returns:
            A mapping from names to the ranks of their values, which prints as a table.

        Examples:
            >>> k = Ranking.from_weights(["rain", "wet"], {"rain": 2, "wet and not rain": 3})
            >>> k.marginals("wet")["rain"]
            {False: 1, True: 0}
        """
        variables = self._chosen(over)
        ranks = self._ranks.marginals(as_formula(given, self.signature), variables)
        return Marginals(variables, ranks)

    def layers(self) -> list[Formula]:
        """The known worlds as an order: a formula for each rank that occurs, the least first.

        Raises:
            TooLarge: More than 10,000 ranks occur.

        Examples:
            >>> list(map(str, Ranking.from_weights(["a", "b"], {"a": 5, "a and b": 2}).layers()))
            ['not a', 'a and not b', 'a and b']
        """
        from ocflogic.ranking.queries.belief_set import layers  # loads python-sat

        return layers(self._ranks, self.signature.variables)

    def conflict(self, formula: Source) -> "Conflict":
        """A minimal set of the strict constraints that make a formula impossible.

        Returns:
            A report with the `constraints`. It is false if the formula has a possible world.

        Examples:
            >>> k = Ranking.uniform(["rain", "wet", "cold"]).constrain("rain -> wet")
            >>> k.constrain("cold").conflict("rain and not wet")
            rain and not wet is ruled out by:
              rain -> wet (step 1)
        """
        from ocflogic.ranking.reports.conflict import Conflict  # loads python-sat

        return Conflict(self._step, as_formula(formula, self.signature))

    def beliefs(self, given: Source = TRUE) -> Formula:
        """The belief set as a short formula: the most plausible worlds, among those `given`.

        Examples:
            >>> print(Ranking.from_weights(["a", "b"], {"a": 2, "b": 1}).beliefs("a or b"))
            not a and b
        """
        from ocflogic.ranking.queries.belief_set import readable

        best = self._ranks.minimal(as_formula(given, self.signature))
        return readable(best, self.signature.variables)

    def plausible_values(self, given: Source = TRUE) -> dict[str, tuple[Value, ...]]:
        """Each variable's values in the most plausible worlds: one, or several that tie.

        Examples:
            >>> Ranking.from_weights(["a", "b"], {"a": 2}).plausible_values()
            {'a': (False,), 'b': (False, True)}
        """
        from ocflogic.solvers.sat.backbone import possible_values

        if any(isinstance(term, CostTable) for term, _ in shifts(self._step.all_edits())):
            # The best worlds of tables have a long formula, and their marginals come at once.
            marginals = self.marginals(given).items()
            return {name: tuple(v for v in ranks if not ranks[v]) for name, ranks in marginals}
        best = self._ranks.minimal(as_formula(given, self.signature))
        if best is FALSE:
            return dict.fromkeys(self.signature, ())
        found = possible_values(best)
        return {
            v.name: tuple(v.values[i] for i in sorted(found[v])) if v in found else v.values
            for v in self.signature.variables
        }

    def independent(self, left: Names, right: Names, given: Names = ()) -> bool:
        """Whether two groups of variables are independent, whatever the values of those `given`.

        Raises:
            OcfError: The groups share a variable.
            TooLarge: The marginal over the three groups has no short form.

        Examples:
            >>> Ranking.from_weights(["a", "b"], {"a": 2, "b": 1}).independent("a", "b")
            True
        """
        xs, ys, zs = map(self.signature.choose, (left, right, given))
        return independent(self._sum(), self._marginal, xs, ys, zs, self._choice)

    def why(self, query: Source, about: str = "belief") -> Why:
        """The worlds behind an answer, and the steps that ranked them.

        Args:
            about: The answer to explain: "belief", "rank" or "max_rank".

        Examples:
            >>> Ranking.uniform(["a"]).revise("a").why("not a", about="rank")
            the rank of not a is 1
            best world: rank 1, not a
              inf -> 0 in step 0: start uniform
              0 -> 1 in step 1: revise a
        """
        return explain(
            self._ranks, self._step, self.signature, as_query(query, self.signature), about
        )

    # Changes

    def revise(
        self,
        query: Source,
        strength: int = 1,
        operator: "str | Operator | Callable[..., Ranking]" = operators.DEFAULT_OPERATOR,
    ) -> "Ranking":
        """The ranking after revision by a formula or a conditional.

        Args:
            query: What is to be believed.
            strength: How firmly, for the operators that have a strength.
            operator: A name from the table of operators, an `Operator`, or a function that takes a
                ranking and the parsed query and returns a ranking. A function gets the strength
                if it has a parameter of that name.

        Raises:
            Refused: The operator is not defined for this query, such as a contradiction.
            OcfError: The operator is unknown, or does not take this strength.

        Examples:
            >>> k = Ranking.uniform(["bird", "flies"]).revise("(flies | bird)", strength=2)
            >>> k.degree("(flies | bird)")
            2
            >>> k.revise("not flies", operator="natural").believes("not bird")
            True
        """
        parsed, strength = as_query(query, self.signature), natural_number(strength, "the strength")
        if callable(operator):
            options = operators.described(function_name(operator), strength)
            return self._as_one_step(bound(operator, strength)(self, parsed), parsed, options)
        return self._changed(
            "revise", [parsed], lambda ranks: operators.revise(ranks, parsed, strength, operator)
        )

    def c_revise(
        self, conditionals: Conditionals, *, gamma_plus: Gammas = None, gamma_minus: Gammas = None
    ) -> "Ranking":
        """A c-revision, which accepts all the conditionals at once.

        Each conditional adds γ⁺ to the worlds that verify it, and its impact γ⁻ to those that
        falsify it. The impacts are Pareto-minimal, and the history shows them.

        Args:
            conditionals: A list of them, a mapping from each to its strength, or a belief base,
                whose facts become constraints.
            gamma_plus: Values for γ⁺, which is otherwise 0. Map conditionals to integers, or list
                an integer or `None` for each conditional.
            gamma_minus: Impacts that are fixed instead of chosen, in the same forms.

        Raises:
            Refused: No ranking accepts the conditionals, or none with the fixed values.
            OcfError: A strength is below 1.

        Examples:
            >>> rules = {"(f | b)": 3, "(b | p)": 1, "(not f | p)": 1}
            >>> Ranking.uniform(["b", "p", "f"]).c_revise(rules).history[-1].options["impacts"]
            (3, 4, 4)
        """
        return next(self.c_revisions(conditionals, gamma_plus=gamma_plus, gamma_minus=gamma_minus))

    def c_revisions(
        self, conditionals: Conditionals, *, gamma_plus: Gammas = None, gamma_minus: Gammas = None
    ) -> "Iterator[Ranking]":
        """Lazily, one c-revision for each Pareto-minimal vector of impacts.

        The arguments and errors are those of `c_revise`, whose result comes first.

        Examples:
            >>> rules = ["(f | b)", "(a | b)", "(a | f and b)"]
            >>> for k in Ranking.uniform(["a", "b", "f"]).c_revisions(rules):
            ...     print(k.history[-1].options["impacts"])
            (1, 0, 1)
            (1, 1, 0)
        """
        request = CRevision(self.signature, conditionals, gamma_plus, gamma_minus)
        return request.revisions(
            self._ranks, partial(self._changed, "crevise", request.conditionals)
        )

    def contract(self, formula: Source) -> "Ranking":
        """The ranking after giving up the belief in a formula.

        Raises:
            OcfError: The formula holds in every possible world.

        Examples:
            >>> Ranking.from_weights(["a", "b"], {"a": 2, "b": 1}).contract("not a").rank("a")
            0
        """
        parsed = as_formula(formula, self.signature)
        return self._changed("contract", [parsed], lambda ranks: classic.contract(ranks, parsed))

    def condition(self, fact: Source) -> "Ranking":
        """The ranking after learning a fact for certain: all other worlds become impossible.

        Raises:
            OcfError: No world would be left. The message names the constraints to blame.

        Examples:
            >>> Ranking.from_weights(["a", "b"], {"a": 2, "b": 1}).condition("a").rank("b")
            1
        """
        parsed = as_formula(fact, self.signature)
        return self._restricted("condition", parsed, parsed, classic.condition)

    def constrain(self, rule: Source) -> "Ranking":
        """The ranking in which worlds that break a formula or a conditional are impossible.

        Unlike `condition`, it never includes an unknown world.

        Raises:
            OcfError: No world would be left. The message names the constraints to blame.

        Examples:
            >>> Ranking.uniform(["a", "b"]).constrain("(b | a)").count()
            3
        """
        parsed = as_query(rule, self.signature)
        allowed = parsed if isinstance(parsed, Formula) else ~parsed.falsified
        return self._restricted("constrain", parsed, allowed, classic.constrain)

    def marginalise(self, keep: Names) -> "Ranking":
        """The ranking over the variables to `keep`, where a world has its best extension's rank.

        Raises:
            TooLarge: The result has no short form.

        Examples:
            >>> list(Ranking.from_weights(["a", "b"], {"a": 2, "b": 1}).marginalise("b").worlds())
            [({'b': False}, 0), ({'b': True}, 1)]
        """
        kept = Signature(self.signature.choose(keep), self.signature.sorts)
        edits = self._marginal(kept.variables).edits()
        return start(self._step, kept, self._choice, f"marginalise {_listed(kept)}", edits)

    def combine(self, other: "Ranking") -> "Ranking":
        """The normalised sum of two rankings, over the variables of both.

        Raises:
            OcfError: No world is possible in both, or a shared variable has other values.

        Examples:
            >>> k = Ranking.uniform(["a"]).revise("a").combine(Ranking.uniform(["b"]).revise("b"))
            >>> k.rank("not a and not b")
            2
        """
        signature = self.signature.union(_ranking(other).signature)
        edits = self._sum().plus(other._sum()).edits()
        return start(self._step, signature, self._choice, "combine", edits)

    def extend(self, variables: Variables) -> "Ranking":
        """The ranking with more variables, on which no rank depends.

        Examples:
            >>> Ranking.uniform(["a"]).extend({"n": [1, 2, 3]}).count()
            6
        """
        signature = self.signature.union(as_signature(variables))
        added = signature.variables[len(self.signature) :]
        sorts = {
            n: values for n, values in signature.sorts.items() if n not in self.signature.sorts
        }
        step = HistoryStep(
            self._step, added, f"var {_listed(v.name for v in added)}", (), sorts=sorts
        )
        # Only a table depends on the variables that no formula mentions.
        reusable = self._built is not None and self._built.name != "table"
        return Ranking(step, self._choice, signature, self._built if reusable else None)

    def annotate(
        self,
        origin: str | None = None,
        *,
        action: str | None = None,
        reasons: Iterable[tuple[str, Source]] = (),
    ) -> "Ranking":
        """The same ranking, with notes on its last step for `history`, `why` and `conflict`.

        Args:
            origin: Where the step comes from, such as a file and a line.
            action: Another name for what the step does.
            reasons: For a start, texts with formulas. `why` quotes those that a world satisfies.

        Examples:
            >>> Ranking.uniform(["wet"]).revise("wet").annotate("the sensor").history[-1]
            <Step 1: revise wet  [the sensor]>
        """
        step = replace(
            self._step,
            origin=self._step.origin if origin is None else str(origin),
            action=self._step.action if action is None else str(action),
            reasons=self._step.reasons
            + tuple((str(text), as_formula(f, self.signature)) for text, f in reasons),
        )
        annotated = Ranking(step, self._choice, self.signature, self._built)
        annotated._earlier = self._earlier
        return annotated

    def with_engine(self, engine: str) -> "Ranking":
        """The same ranking and history on another engine.

        Examples:
            >>> Ranking.uniform(["a"]).with_engine("sat").engine
            'sat'
        """
        return Ranking(self._step, engine, self.signature)

    # History

    @property
    def history(self) -> History:
        """The steps that led here."""
        return History(self._step)

    def undo(self, steps: int = 1) -> "Ranking":
        """The ranking as it was so many steps ago.

        Raises:
            OcfError: The history is shorter than that.

        Examples:
            >>> Ranking.uniform(["a"]).revise("a").undo().believes("a")
            False
        """
        step = self._step
        for _ in range(natural_number(steps, "the number of steps")):
            if step.parent is None:
                raise OcfError(f"only {counted(self._step.number, 'step')} can be undone")
            step = step.parent
        if step is self._step.parent and self._earlier is not None:
            return Ranking(step, self._choice, self.signature, self._earlier)
        return self if step is self._step else Ranking(step, self._choice)

    def difference(self, earlier: "Ranking | None" = None) -> "Difference":
        """How this ranking differs from an earlier one; by default, what the last step changed.

        Raises:
            OcfError: The earlier ranking has variables that this one lacks.

        Examples:
            >>> Ranking.uniform(["a"]).revise("a", 2).difference()
            up by 2: not a
        """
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
        """Write the ranking and its history as JSON. A failure leaves an old file as it was.

        Raises:
            OcfError: The file may not be written, or holds another kind of content.

        Examples:
            >>> Ranking.uniform(["a"]).save("k.json")
        """
        save_document(path, "ranking", self.to_data(), FORMAT_VERSION)

    def to_dimacs(self, path: Path, *, legacy: bool = False) -> None:
        """Write the ranking as clauses: CNF if the name ends in `.cnf`, and otherwise WCNF.

        Args:
            legacy: Write WCNF with a `p wcnf` line, for solvers from before 2022.

        Raises:
            OcfError: A `.cnf` file cannot hold these ranks, or the file may not be written.

        Examples:
            >>> Ranking.uniform(["a", "b"]).constrain("a or b").to_dimacs("model.cnf")
            >>> Ranking.from_dimacs("model.cnf").count()
            3
        """
        from ocflogic.ranking.formats.dimacs import write_dimacs  # loads python-sat

        write_dimacs(path, self.signature, self._sum(), lambda: not self.max_rank(), legacy)

    @classmethod
    def load(cls, path: Path, engine: str | None = None) -> "Ranking":
        """Read a saved ranking, on the engine that it had unless another is given.

        Raises:
            OcfError: The file is damaged, or holds no ranking.

        Examples:
            >>> Ranking.uniform(["a"]).revise("a").save("k.json")
            >>> Ranking.load("k.json").believes("a")
            True
        """
        ranking = load_document(path, "ranking", cls._from_data, FORMAT_VERSION)
        return ranking if engine is None else ranking.with_engine(engine)

    def to_data(self) -> dict[str, object]:
        """What `save` writes, as lists, dictionaries, text and integers.

        Examples:
            >>> list(Ranking.uniform(["a"]).to_data())
            ['engine', 'steps']
        """
        return {"engine": self._choice, "steps": steps_data(self._step)}

    @classmethod
    def _from_data(cls, data: Mapping[str, Any]) -> "Ranking":
        return cls(steps_from(data["steps"]), data["engine"])

    def __reduce__(self) -> tuple[Any, ...]:
        return Ranking._from_data, (self.to_data(),)

    # Display

    def table(
        self, formula: Source = TRUE, over: Names | None = None, limit: int = DEFAULT_LIMIT
    ) -> RankTable:
        """The table of ranks, for print, notebooks and LaTeX.

        Args:
            over: The variables to show; by default all, or ten if there are more.
            limit: The most worlds to show.

        Examples:
            >>> Ranking.uniform(["a"]).revise("a").table().rows
            [(0, [{'a': True}]), (1, [{'a': False}])]
        """
        parsed = as_formula(formula, self.signature)
        shown = shown_variables(self.signature, parsed.variables)
        variables = shown if over is None else self.signature.choose(over)
        limit = natural_number(limit, "the limit")
        return RankTable(self._ranks, self.signature, parsed, variables, limit)

    def beside(
        self,
        other: "Ranking",
        over: Names | None = None,
        limit: int = DEFAULT_LIMIT,
        names: tuple[str, str] = ("first", "second"),
    ) -> SideBySide:
        """One table with the ranks that this ranking and another give to the same worlds.

        Args:
            limit: How many of the most plausible worlds of each ranking to show.
            names: The headings of the two columns of ranks.

        Examples:
            >>> k = Ranking.uniform(["a"])
            >>> k.beside(k.revise("a"), names=("before", "after"))
            a   before  after
            --  ------  -----
            a   0       0
            !a  0       1
        """
        if len(names) != 2 or names[0] == names[1]:
            raise OcfError("give two different names, one for each ranking")
        engines = dict(
            zip(map(str, names), (self._ranks, self._comparable(other)._ranks), strict=True)
        )
        variables = shown_variables(self.signature) if over is None else self._chosen(over)
        return SideBySide(engines, variables, natural_number(limit, "the limit"))

    def picture(
        self, earlier: "Ranking | None" = None, over: Names | None = None, limit: int = 16
    ) -> Picture:
        """How the most plausible worlds moved since an earlier ranking, or in the last step.

        Raises:
            OcfError: The extra `plot` is missing.

        Examples:
            >>> Ranking.uniform(["a"]).revise("a").picture().save("moves.svg")
        """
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
        if other.signature.keys() < self.signature.keys():  # on which none of its ranks depends
            other = other.extend(self.signature)
        if other.signature != self.signature:
            raise OcfError("only rankings over the same variables can be compared")
        return other

    def _sum(self) -> WeightedSum:
        return WeightedSum.of(self._edits(), self.engine, self.signature)

    def _marginal(self, kept: Sequence[Variable]) -> WeightedSum:
        if any(edit.primitive == "shift_level" for edit in self._step.all_edits()):
            return marginal_by_ranks(self._sum(), self._ranks, kept, self._choice)
        return marginal(self._sum(), kept, self._choice)

    def _edits(self) -> list[Edit]:
        return list(self._step.all_edits())

    @property
    def _ranks(self) -> Engine:
        if self._built is None:
            self._built = replay(
                self._step.all_edits(), new_engine(self._best_engine(), self.signature)
            )
        return self._built

    def _best_engine(self) -> str:
        return resolve(self._choice, self.signature, shifts(self._step.all_edits()))

    def _as_one_step(
        self, after: "Ranking", query: Formula | Conditional, options: Options
    ) -> "Ranking":
        """What a user's operator made of this ranking, as one step that `undo` takes back."""
        steps = [after._step]
        while steps[-1] is not self._step and not steps[-1].restarts and steps[-1].parent:
            steps.append(steps[-1].parent)
        restarts = steps[-1] is not self._step
        own = steps if restarts else steps[:-1]
        edits = tuple(edit for step in reversed(own) for edit in step.edits)
        variables = tuple(self.signature.variables) if restarts else ()
        step = HistoryStep(self._step, variables, "revise", edits, (query,), options, restarts)
        return Ranking(step, self._choice, self.signature)

    def _restricted(
        self,
        action: str,
        written: Formula | Conditional,
        allowed: Formula,
        change: Callable[[Engine, Formula], None],
    ) -> "Ranking":
        try:
            return self._changed(action, [written], lambda ranks: change(ranks, allowed))
        except NoWorldLeft as error:
            raise NoWorldLeft(f"{error.cause}, as {self.conflict(allowed).in_one_line()}") from None

    def _changed(
        self,
        action: str,
        arguments: Sequence[Formula | Conditional],
        change: Callable[[Engine], Options | None],
    ) -> "Ranking":
        recorder = Recorder(self._ranks.copy())
        options = change(recorder) or {}
        step = HistoryStep(self._step, (), action, tuple(recorder.edits), tuple(arguments), options)
        changed = Ranking(step, self._choice, self.signature, recorder.engine)
        changed._earlier = self._built
        # "auto" thinks again four times for each doubling of the history.
        interval = 1 << max(3, step.number.bit_length() - 3)
        if step.number % interval == 0 and changed._best_engine() != recorder.name:
            changed._built = None
        return changed


def start(
    parent: HistoryStep | None,
    variables: Variables,
    engine: str,
    action: str,
    edits: list[Edit],
    is_normalised: bool = False,
) -> Ranking:
    """The normalised ranking that edits build from an empty one."""
    signature = as_signature(variables)
    recorder = Recorder(new_engine(resolve(engine, signature, shifts(edits)), signature))
    try:
        replay(edits, recorder)
    except NoWorldLeft as error:
        from ocflogic.ranking.reports.conflict import Conflict  # loads python-sat

        blamed = Conflict(HistoryStep(None, (), action, tuple(edits)), TRUE).named()
        raise NoWorldLeft(f"{error.cause}, as these cannot all hold: {blamed}") from None
    if not is_normalised:
        recorder.shift(TRUE, -(recorder.least(TRUE) or 0))
    step = HistoryStep(
        parent,
        signature.variables,
        action,
        tuple(recorder.edits),
        restarts=True,
        sorts=signature.sorts,
    )
    return Ranking(step, engine, signature, recorder.engine)


def _keeps_costs(step: HistoryStep) -> bool:
    is_extension = bool(step.variables) and not step.restarts
    return is_extension or step.action in ("constrain", "condition")


def _ranking(value: object) -> Ranking:
    if not isinstance(value, Ranking):
        raise OcfError(f"expected a Ranking, not a value of type {type(value).__name__}")
    return value


def _listed(names: Iterable[str]) -> str:
    return shorten(", ".join(map(word, islice(names, 100))), 200)
