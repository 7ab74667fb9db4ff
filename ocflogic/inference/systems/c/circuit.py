"""The rank of a formula as an expression in the impacts: a circuit of sums and minima.

The rank is the least that a world pays for a list of *terms*. A term is a formula with a price:
A¬B with the impact of its rule, or something forbidden, at the price ∞. The circuit is found as a
model counter would count: branch on a variable, propagate forced values, drop the terms that one
value of a variable voids at no cost, split the rest into components that share no variable, and
remember each component. Branching gives a minimum, and splitting a sum.
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import NamedTuple, TypeAlias

from ocflogic.inference.search.allowance import Allowance
from ocflogic.inference.search.cones import Cones
from ocflogic.logic.conditional import Conditional
from ocflogic.logic.formula import FALSE, TRUE, Formula, Truth, as_literal, conjuncts
from ocflogic.logic.substitution import Substitution
from ocflogic.logic.variable import Variable

# A sum of nodes. Node i is the impact of rule i, and the nodes past the last rule are minima.
Sum: TypeAlias = frozenset[int]
_Choice: TypeAlias = tuple[Variable, int]

_FORBIDDEN = -1  # in the place of a rule
_LEAST_WITH_HUB = 12  # terms in a component
_TERM_COST, _NEW_TERM_COST = 4, 12  # in the units of an allowance


class _Term:
    """`voiding` has, for each variable, a bit for each value that makes the formula false."""

    __slots__ = ("fixed", "forced", "formula", "is_normally_paid", "rule", "variables", "voiding")

    def __init__(self, rule: int, formula: Formula, is_normally_paid: bool) -> None:
        self.rule, self.formula, self.variables = rule, formula, formula.variables
        self.is_normally_paid = is_normally_paid
        self.fixed: dict[_Choice, list[_Term]] = {}
        self.voiding = dict.fromkeys(self.variables, 0)
        for variable, indices in filter(None, map(as_literal, conjuncts(formula))):
            self.voiding[variable] |= ~sum(1 << index for index in indices) & _all_bits(variable)
        self.forced: _Choice | None = None
        if rule == _FORBIDDEN and as_literal(formula):
            [(variable, allowed)] = self.voiding.items()
            if allowed.bit_count() == 1:
                self.forced = variable, allowed.bit_length() - 1


class _Component:
    """Connected terms. `least` is what a world pays for them at least, or `None` for ∞."""

    __slots__ = ("branches", "is_compiled", "least", "terms")

    def __init__(self, terms: list[_Term]) -> None:
        self.terms = terms
        self.branches: list[_Split] | None = None
        self.is_compiled = False
        self.least: Sum | None = None


class _Split(NamedTuple):
    """Rules that are falsified for certain, and the components that are still open."""

    paid: list[int]
    components: list[_Component]


class Circuit:
    """All methods draw on `allowance`, and go on where they stopped if it ran out.

    `minima` has the options of each minimum. `level` has the layers of the rules not strict.
    """

    def __init__(
        self, conditionals: Sequence[Conditional], level: Mapping[int, int], cones: Cones
    ) -> None:
        self.allowance = Allowance()
        self.minima: dict[int, list[Sum]] = {}
        self.size = 0  # of what is remembered
        self._conditionals, self._level, self._cones = conditionals, level, cones
        self._antecedent_variables = {v for c in conditionals for v in c.antecedent.variables}
        self._consequents: dict[Formula, list[Formula]] = {}
        for rule in level:
            conditional = conditionals[rule]
            self._consequents.setdefault(conditional.antecedent, []).append(conditional.consequent)
        self._is_normal = Truth(_Normal(cones.normal))
        self._fixing = cache(lambda variable, value: Substitution({variable: {value}}))
        self._terms: dict[tuple[int, Formula], list[_Term]] = {}
        self._rule_terms: dict[int, list[_Term]] = {}
        self._components: dict[frozenset[_Term], _Component] = {}
        self._roots: dict[tuple[tuple[Formula, ...], int | None], _Split | None] = {}
        self._nodes: dict[frozenset[Sum], int] = {}

    def antecedent_rank(self, rule: int) -> Sum:
        """κ(A) in a c-representation, where a best world of A verifies all rules that have A."""
        if not self._level[rule]:
            return frozenset()
        antecedent = self._conditionals[rule].antecedent
        rank = self._sum(self._root((antecedent, *self._consequents[antecedent])))
        assert rank is not None
        return rank

    def others_falsified(self, rule: int) -> Sum | None:
        """κ(A¬B) less the rule's own impact; `None` if A¬B is impossible."""
        return self._sum(self._root((self._conditionals[rule].falsified,), rule))

    def sides(self, query: Conditional) -> tuple[Sum, Sum]:
        """κ(A¬B) and κ(AB), which must be finite, less what the two have in common."""
        given, then = query.antecedent, query.consequent
        one, other = self._root((given, ~then)), self._root((given, then))
        assert one is not None
        assert other is not None
        shared = set(one.components).intersection(other.components)
        falsified, verified = (
            self._sum(_Split(paid, [part for part in components if part not in shared]))
            for paid, components in (one, other)
        )
        assert falsified is not None
        assert verified is not None
        return falsified - verified, verified - falsified

    def _root(self, required: tuple[Formula, ...], unpaid: int | None = None) -> _Split | None:
        """The problem of the worlds that satisfy some formulas, with one rule for free."""
        if (required, unpaid) not in self._roots:
            terms = [term for formula in required for term in self._made(_FORBIDDEN, ~formula)]
            for rule in self._cones.of(v for formula in required for v in formula.variables):
                if rule != unpaid:
                    terms += self._rule_terms.get(rule) or self._of_rule(rule)
            self._roots[required, unpaid] = self._split(terms)
        return self._roots[required, unpaid]

    def _of_rule(self, rule: int) -> list[_Term]:
        price = rule if rule in self._level else _FORBIDDEN
        terms = self._rule_terms[rule] = self._made(price, self._conditionals[rule].falsified)
        return terms

    def _made(self, rule: int, formula: Formula) -> list[_Term]:
        """The terms for a formula with a price. A forbidden disjunction falls apart."""
        if (rule, formula) not in self._terms:
            parts = [~part for part in conjuncts(~formula)] if rule == _FORBIDDEN else [formula]
            if len(parts) != 1 or parts[0] is not formula:
                terms = [term for part in parts for term in self._made(rule, part)]
            elif formula is FALSE:
                terms = []
            else:
                self.allowance.spend(_NEW_TERM_COST * (2 + len(formula.variables)))
                terms = [_Term(rule, formula, self._is_normal(formula))]
            self._terms[rule, formula] = terms
        return self._terms[rule, formula]

    def _fixed(self, term: _Term, choice: _Choice) -> list[_Term]:
        terms = term.fixed[choice] = self._made(term.rule, self._fixing(*choice)(term.formula))
        self.allowance.spend(_NEW_TERM_COST + 2 * term.formula.size)
        return terms

    def _split(self, terms: list[_Term], choice: _Choice | None = None) -> _Split | None:
        """Make a choice and all that are forced, and split what is left. `None` is a conflict."""
        self.allowance.spend(_TERM_COST * (len(terms) + 4))
        live: dict[_Term, None] = {}
        users: dict[Variable, list[_Term]] = {}
        paid, choices = [], [choice] if choice else []
        while terms or choices:
            for term in terms:
                if term.formula is TRUE:
                    if term.rule == _FORBIDDEN:
                        return None
                    paid.append(term.rule)
                elif term not in live:
                    live[term] = None
                    for variable in term.variables:
                        users.setdefault(variable, []).append(term)
                    if term.forced:
                        choices.append(term.forced)
            terms = []
            if choices:
                choice = choices.pop()
                for term in users.pop(choice[0], ()):
                    if term in live:
                        del live[term]
                        fixed = term.fixed.get(choice)
                        terms += self._fixed(term, choice) if fixed is None else fixed
        _drop_voidable(live, users)
        return _Split(paid, list(map(self._component, _connected(live, users))))

    def _component(self, terms: list[_Term]) -> _Component:
        key = frozenset(terms)
        if key not in self._components:
            self._components[key] = _Component(terms)
            self.size += len(terms)
        return self._components[key]

    def _sum(self, split: _Split | None) -> Sum | None:
        """Compile a split's components, with a stack in the place of recursion."""
        if split is None:
            return None
        stack = list(split.components)
        while stack:
            component = stack[-1]
            if component.is_compiled:
                stack.pop()
                continue
            if component.branches is None:
                variable = self._branching_variable(component.terms)
                choices = ((variable, value) for value in range(len(variable.values)))
                splits = (self._split(component.terms, choice) for choice in choices)
                component.branches = [branch for branch in splits if branch is not None]
            parts = (part for branch in component.branches for part in branch.components)
            if missing := [part for part in parts if not part.is_compiled]:
                stack += missing
            else:
                options = map(_total, component.branches)
                component.least = self._minimum(o for o in options if o is not None)
                component.is_compiled, component.terms, component.branches = True, [], None
        return _total(split)

    def _branching_variable(self, terms: list[_Term]) -> Variable:
        """A hub if there is one. Otherwise the next class up a hierarchy, before its traits."""
        degrees = Counter(variable for term in terms for variable in term.variables)
        hub = max(degrees, key=degrees.__getitem__)
        if 3 * degrees[hub] >= len(terms) >= _LEAST_WITH_HUB:
            return hub

        def urgency(pair: tuple[_Term, Variable]) -> tuple[int, ...]:
            term, variable = pair
            is_class = variable in self._antecedent_variables
            return term.rule == _FORBIDDEN, is_class, len(term.variables) == 1, degrees[variable]

        paid = ((term, v) for term in terms if term.is_normally_paid for v in term.variables)
        return max(paid, key=urgency)[1]

    def _minimum(self, sums: Iterable[Sum]) -> Sum | None:
        """The least of some sums, with their common part in front and no option that must lose."""
        options: list[Sum] = []
        for option in sorted(sums, key=len):
            if not any(shorter <= option for shorter in options):
                options.append(option)
        if len(options) < 2:
            return options[0] if options else None
        common = frozenset.intersection(*options)
        options = [option - common for option in options]
        node = self._nodes.setdefault(
            frozenset(options), len(self._conditionals) + len(self._nodes)
        )
        self.minima[node] = options
        return common | {node}


class _Normal(dict[Variable, int]):
    """The normal world. A variable that only a query mentions has its first value."""

    def __missing__(self, variable: Variable) -> int:
        return 0


def _all_bits(variable: Variable) -> int:
    return (1 << len(variable.values)) - 1


def _total(split: _Split) -> Sum | None:
    nodes = set(split.paid)
    for component in split.components:
        if component.least is None:
            return None
        nodes |= component.least
    return frozenset(nodes)


def _drop_voidable(live: dict[_Term, None], users: Mapping[Variable, list[_Term]]) -> None:
    """Drop the terms of each variable that has a value which voids them all (a pure literal)."""
    pending = dict.fromkeys(users)
    while pending:
        variable, _ = pending.popitem()
        voiding = -1
        for term in users[variable]:
            if term in live and not (voiding := voiding & term.voiding[variable]):
                break
        if voiding > 0:
            for term in users[variable]:
                if term in live:
                    del live[term]
                    for other in term.variables:
                        if other is not variable:
                            pending[other] = None


def _connected(live: dict[_Term, None], users: dict[Variable, list[_Term]]) -> list[list[_Term]]:
    """The components, but for those that cost nothing in the normal world. It uses both up."""
    found = []
    for seed in [term for term in live if term.is_normally_paid]:
        if seed not in live:
            continue
        del live[seed]
        component = [seed]
        for term in component:  # which grows
            for variable in term.variables:
                for other in users.pop(variable, ()):
                    if other in live:
                        del live[other]
                        component.append(other)
        found.append(component)
    return found
