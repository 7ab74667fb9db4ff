"""The rules that a user gives: strict ones in `never`, and defeasible ones in `advice`."""

from collections.abc import Iterable, Sequence
from functools import cache
from typing import TypeAlias

import numpy as np

from ocflogic.logic.conditional import Conditional
from ocflogic.logic.formula import FALSE, Formula, disjunction
from ocflogic.logic.signature import Signature
from ocflogic.logic.variable import Value
from ocflogic.ranking.core import Ranking
from ocflogic.rl.rules.decision_list import DecisionList
from ocflogic.rl.rules.truth import TruthTables
from ocflogic.rl.vocabulary import ACTION, Actions, State, Vocabulary
from ocflogic.support.errors import OcfError
from ocflogic.syntax.parsing import Source, as_list, as_query
from ocflogic.text import shorten

Rules: TypeAlias = Source | Iterable[Source]

_REMEMBERED_STATES = 100_000


class Knowledge:
    """Checked rules, and what they say in each state.

    Attributes:
        never: Formulas that no state with the action taken in it may satisfy.
        advice: Conditionals, those that win a conflict first.
        ill_advised: For each piece of advice, the states with actions that go against it, less
            the states in which a conflicting piece wins.
    """

    def __init__(self, vocabulary: Vocabulary, advice: Rules | None, never: Rules | None) -> None:
        self._vocabulary = vocabulary
        signature = vocabulary.signature()
        forbidden = _parsed(never, signature, "never")
        if isinstance(never, DecisionList):
            forbidden = [*DecisionList(map(_as_conditional, forbidden)).exclusive()]
        self.never = [rule if isinstance(rule, Formula) else rule.verified for rule in forbidden]
        self.advice = [
            _about_actions(rule, vocabulary) for rule in _parsed(advice, signature, "advice")
        ]
        if self.advice and not isinstance(advice, DecisionList):
            self.advice = _specific_first(self.advice, signature)
        self.ill_advised = _ill_advised(self.advice, vocabulary)
        self._verdicts: dict[State, tuple[list[bool], list[int]]] = {}

    @staticmethod
    def parsed(advice: Rules, vocabulary: Vocabulary) -> DecisionList:
        """Advice whose order is to stand as it is."""
        return DecisionList(map(_as_conditional, _parsed(advice, vocabulary.signature(), "advice")))

    @property
    def named(self) -> set[str]:
        """The names of the variables that the rules mention."""
        rules: list[Formula | Conditional] = [*self.never, *self.advice]
        return {variable.name for rule in rules for variable in rule.variables}

    def allowed(self, state: State, legal: Actions) -> Actions:
        """The legal actions that no rule forbids. There may be none."""
        if not self.never:
            return legal
        forbidden = self._verdict(state)[0]
        return tuple(action for action in legal if not forbidden[action])

    def require_allowed(self, state: State, legal: Actions) -> Actions:
        """As `allowed`, but it is an error if the rules leave no action."""
        allowed = self.allowed(state, legal)
        if legal and not allowed:
            rules = "; ".join(
                shorten(str(rule), 200) for rule in self.forbidding(state, legal)[:12]
            )
            values = ", ".join(f"{n} = {v}" for n, v in self._vocabulary.values(state).items())
            raise OcfError(
                f"no action is left where {shorten(values, 200)}, because never: {rules}"
            )
        return allowed

    def forbidding(self, state: State, actions: Actions) -> list[Formula]:
        """The strict rules that forbid one of these actions."""
        truth = TruthTables(self._vocabulary, [state])
        return [rule for rule in self.never if truth(rule)[0, list(actions)].any()]

    def objections(self, state: State) -> Sequence[int]:
        """For each action, how many pieces of advice it goes against."""
        return self._verdict(state)[1]

    def _verdict(self, state: State) -> tuple[list[bool], list[int]]:
        if state not in self._verdicts:
            if len(self._verdicts) > _REMEMBERED_STATES:
                self._verdicts.clear()
            truth = TruthTables(self._vocabulary, [state])
            against = np.sum([truth(worlds)[0] for worlds in (FALSE, *self.ill_advised)], axis=0)
            self._verdicts[state] = truth(disjunction(self.never))[0].tolist(), against.tolist()
        return self._verdicts[state]


def _parsed(rules: Rules | None, signature: Signature, option: str) -> list[Formula | Conditional]:
    parsed = []
    for rule in [] if rules is None else as_list(rules):
        # Another agent's variables may have other values, so its rules are read by their words.
        is_foreign = isinstance(rule, Formula | Conditional) and not set(rule.variables) <= set(
            signature.variables
        )
        try:
            parsed.append(as_query(str(rule) if is_foreign else rule, signature))
        except OcfError as error:
            error.cause += f", in rule {len(parsed) + 1} of {option}="
            raise
    return parsed


def _as_conditional(rule: Formula | Conditional) -> Conditional:
    return rule if isinstance(rule, Conditional) else Conditional(rule)


def _about_actions(given: Formula | Conditional, vocabulary: Vocabulary) -> Conditional:
    rule = _as_conditional(given)
    concludes_action = rule.consequent.variables in ((), (vocabulary.action,))
    if (
        not concludes_action
        or vocabulary.action in rule.antecedent.variables
        or not _actions_of(rule.consequent, vocabulary)
    ):
        raise OcfError(
            f"advice has the form ({ACTION} = ... | condition on the state), "
            f"unlike {shorten(str(given))}"
        )
    return rule


def _specific_first(rules: Sequence[Conditional], signature: Signature) -> list[Conditional]:
    """The given order, except that an exception goes before the rule that it is an exception to."""
    uniform = Ranking.uniform(signature)

    @cache
    def implies(left: Formula, right: Formula) -> bool:
        return set(left.variables) >= set(right.variables) and uniform.rank(left & ~right) > 0

    ordered: list[Conditional] = []
    for rule in rules:
        wider = (
            at
            for at, other in enumerate(ordered)
            if implies(rule.antecedent, other.antecedent)
            and not implies(other.antecedent, rule.antecedent)
        )
        ordered.insert(next(wider, len(ordered)), rule)
    return ordered


def _actions_of(conclusion: Formula, vocabulary: Vocabulary) -> frozenset[Value]:
    return frozenset(name for name in vocabulary.action.values if conclusion.holds({ACTION: name}))


def _ill_advised(rules: Sequence[Conditional], vocabulary: Vocabulary) -> list[Formula]:
    where: dict[frozenset[Value], Formula] = {}  # the states in which these actions are advised
    worlds = []
    for rule in rules:
        actions = _actions_of(rule.consequent, vocabulary)
        overruled = disjunction(at for others, at in where.items() if actions.isdisjoint(others))
        worlds.append(rule.falsified & ~overruled)
        where[actions] = where.get(actions, FALSE) | (rule.antecedent & ~overruled)
    return worlds
