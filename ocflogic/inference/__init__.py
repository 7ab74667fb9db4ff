"""Belief bases, and what follows from them under five inference systems."""

from ocflogic.inference.base import BeliefBase
from ocflogic.inference.batch import Answer, infer_many
from ocflogic.inference.reasoner import SYSTEMS
from ocflogic.inference.reports import Consistency, Contradictory, Explanation, Rule

__all__ = [
    "SYSTEMS",
    "Answer",
    "BeliefBase",
    "Consistency",
    "Contradictory",
    "Explanation",
    "Rule",
    "infer_many",
]
