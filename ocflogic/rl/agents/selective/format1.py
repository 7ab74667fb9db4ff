"""The rules and steps of a `SelectiveAgent` that was saved in format 1."""

from collections.abc import Iterator, Mapping
from typing import Any

from ocflogic.rl.agents.patterns import PatternRanking
from ocflogic.rl.agents.saved import saved_positions
from ocflogic.rl.rules.decision_list import DecisionList
from ocflogic.rl.vocabulary import Vocabulary


def released_rules(
    vocabulary: Vocabulary, document: Mapping[str, Any], operator: str
) -> DecisionList:
    """The file has a history of revisions, each by one state of the variables chosen then."""
    variables = vocabulary.require_variables("SelectiveAgent")
    chosen = [variables[at] for at in saved_positions(document["chosen"], len(variables))]
    beliefs = PatternRanking(chosen, vocabulary.action, operator)
    beliefs.replay(document["history"])
    return DecisionList(beliefs.rules())


def released_steps(document: Mapping[str, Any], actions: int) -> Iterator[list[Any]]:
    """The file's steps have the legal actions of the next state only, so those are looked up."""
    legal_in = {tuple(row[3]): row[4] for row in document["steps"] if not row[5]}
    for state, action, *rest in document["steps"]:
        legal = {action, *legal_in.get(tuple(state), range(actions))}
        yield [state, sorted(legal), action, *rest]
