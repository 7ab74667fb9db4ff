"""Describing a policy by a short list of rules, of which the first that applies decides.

The method is Rivest's greedy covering. Find a condition under which one verdict is right in all
the states that are still open, and which holds in as many of them as possible. Make it the next
rule, close those states, and repeat. A later rule need not spare the closed states, which is why
lists come out much shorter than sets of independent rules.
"""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from ocflogic.logic.conditional import Conditional
from ocflogic.logic.formula import FALSE, Formula, Truth, atom, disjunction
from ocflogic.rl.rules.literals import (
    Flags,
    Integers,
    Literal,
    Literals,
    all_hold,
    as_formula,
    as_rows,
    is_ordered,
)
from ocflogic.rl.vocabulary import Actions, State, Vocabulary

# The search keeps this many conditions of each length, and fewer as the states grow in number.
WIDEST_BEAM = 40
_EFFORT = 20_000

_Rule = tuple[int, tuple[Literal, ...]]  # a verdict's number, and the condition


class DecisionList(list[Conditional]):
    """Rules (action | condition) in order. The first whose condition holds decides."""

    def deciding(self, vocabulary: Vocabulary, state: State) -> Conditional | None:
        """The first rule that applies in a state."""
        holds = Truth(dict(zip(vocabulary.variables or (), state, strict=True)))
        return next((rule for rule in self if holds(rule.antecedent)), None)

    def exclusive(self) -> list[Conditional]:
        """The same policy as rules that do not overlap, so that their order does not matter."""
        earlier, rules = FALSE, []
        for rule in self:
            rules.append(Conditional(rule.consequent, rule.antecedent & ~earlier))
            earlier |= rule.antecedent
        return rules

    def broken(self) -> Formula:
        """The states with actions that go against the list."""
        return disjunction(rule.falsified for rule in self.exclusive())


def exact_list(
    vocabulary: Vocabulary, choices: Mapping[State, tuple[Actions, Actions]]
) -> DecisionList:
    """The list that leaves exactly the chosen actions, given (legal, chosen) for each state."""
    verdicts = sorted({tuple(sorted(chosen)) for _, chosen in choices.values()})
    sets = [set(verdict) for verdict in verdicts]
    right = [
        [actions.intersection(legal) == set(chosen) for actions in sets]
        for legal, chosen in choices.values()
    ]
    return covering_list(vocabulary, list(choices), verdicts, np.array(right, bool))


def covering_list(
    vocabulary: Vocabulary,
    states: Sequence[State],
    verdicts: Sequence[Actions],
    right: Flags,
    columns: Sequence[int] | None = None,
) -> DecisionList:
    """A list that gives each state a verdict that is `right` for it.

    Args:
        vocabulary: The variables and actions.
        states: States that differ in the variables that the rules may test.
        verdicts: The sets of actions that a rule may conclude.
        right: For each state, which verdicts will do. There must be one.
        columns: The positions of the variables that the rules may test; by default all.
    """
    if not states:
        return DecisionList()
    everything = vocabulary.variables or ()
    tested = list(range(len(everything)) if columns is None else columns)
    variables, rows = [everything[at] for at in tested], as_rows(states, len(everything))[:, tested]
    literals = Literals(rows, list(map(is_ordered, variables)))
    beam = min(max(_EFFORT // len(rows), 2), WIDEST_BEAM)
    rules: list[_Rule] = []
    still_open = np.arange(len(rows))
    while len(still_open):
        verdict, condition = _widest_rule(literals, rows, right, still_open, beam)
        wrong = rows[still_open[~right[still_open, verdict]]]
        rules.append((verdict, _shortened(condition, wrong)))
        still_open = still_open[~all_hold(rules[-1][1], rows[still_open])]
    return DecisionList(
        Conditional(atom(vocabulary.action, verdicts[verdict]), as_formula(condition, variables))
        for verdict, condition in _without_needless(rules, rows, right)
    )


def _widest_rule(
    literals: Literals, rows: Integers, right: Flags, still_open: Integers, beam: int
) -> _Rule:
    """A rule that is right in all open states it covers, by beam search over longer conditions."""
    is_right, open_rows = right[still_open].T, rows[still_open]
    if (everywhere := is_right.all(axis=1)).any():
        return int(everywhere.argmax()), ()
    common = np.argsort(-is_right.sum(axis=1), kind="stable")[: max(beam, 4)]
    candidates: list[_Rule] = [(verdict, ()) for verdict in common.tolist()]
    covers = np.ones((len(candidates), len(still_open)), bool)
    best, most = candidates[0], 0.0
    while candidates:
        # Count the right and the wrong states under each candidate with one more literal.
        groups, members = covers.nonzero()
        agree = is_right[np.array([verdict for verdict, _ in candidates])[groups], members]
        counts = literals.totals(
            2 * groups + agree, still_open[members], np.ones(len(groups)), 2 * len(candidates)
        )
        misses, hits = counts[0::2], counts[1::2]
        pure = np.where(misses == 0, hits, 0)
        parent, added = divmod(int(pure.argmax()), len(literals))
        if pure[parent, added] > most:
            verdict, condition = candidates[parent]
            best, most = (verdict, (*condition, literals[added])), pure[parent, added]
        # Go on with those that have shed wrong states and could still beat the best.
        before = np.bincount(groups, ~agree, len(candidates))[:, None]
        promise = (hits > most) & (misses < before)
        score = np.where(promise, hits * hits / (hits + 2 * misses + 1), 0).ravel()
        longer: dict[tuple[int, bytes], tuple[_Rule, Flags]] = {}
        hopeful = score.nonzero()[0]
        for index in hopeful[np.argsort(-score[hopeful], kind="stable")[: 3 * beam]].tolist():
            parent, added = divmod(index, len(literals))
            (verdict, condition), literal = candidates[parent], literals[added]
            cover = covers[parent] & literal.holds(open_rows)
            longer.setdefault((verdict, cover.tobytes()), ((verdict, (*condition, literal)), cover))
            if len(longer) == beam:
                break
        candidates = [rule for rule, _ in longer.values()]
        covers = np.array([cover for _, cover in longer.values()])
    return best


def _shortened(condition: Iterable[Literal], wrong: Integers) -> tuple[Literal, ...]:
    """The condition without the literals that it does not need to keep the `wrong` rows out."""
    kept = list(condition)
    for literal in tuple(kept):
        others = [other for other in kept if other != literal]
        if not all_hold(others, wrong).any():
            kept = others
    return tuple(kept)


def _without_needless(rules: list[_Rule], rows: Integers, right: Flags) -> list[_Rule]:
    """Leave out each rule whose states the later rules would get right as well."""
    first = np.zeros(len(rows), np.intp)
    for number in reversed(range(len(rules))):
        first[all_hold(rules[number][1], rows)] = number
    kept: list[_Rule] = []
    right_later = np.zeros(len(rows), bool)
    for number, (verdict, condition) in reversed(list(enumerate(rules))):
        decided = first == number
        if not right_later[decided].all():
            kept.append((verdict, condition))
            covered = all_hold(condition, rows)
            right_later[covered] = right[covered, verdict]
    return kept[::-1]
