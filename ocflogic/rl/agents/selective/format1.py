"""The rules of a `SelectiveAgent` that was saved in format 1."""

from collections.abc import Mapping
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
