"""Belief bases, and what follows from them under five inference systems."""

from ocflogic.inference.base import BeliefBase
from ocflogic.inference.batch import Answer, Batch, infer_many
from ocflogic.inference.contents import Place, Rule
from ocflogic.inference.formats.queries import WrittenQuery
from ocflogic.inference.generation import random_base
from ocflogic.inference.reports.by_system import BySystem
from ocflogic.inference.reports.consistency import Consistency, Contradictory
from ocflogic.inference.reports.explanation import Explanation
from ocflogic.inference.reports.order import WorldOrder
from ocflogic.inference.reports.world_table import WorldTable
from ocflogic.inference.systems.system import MODELS, MODES
from ocflogic.inference.systems.table import RANKINGS, SYSTEM_NAMES, SYSTEMS

__all__ = [
    "MODELS",
    "MODES",
    "RANKINGS",
    "SYSTEMS",
    "SYSTEM_NAMES",
    "Answer",
    "Batch",
    "BeliefBase",
    "BySystem",
    "Consistency",
    "Contradictory",
    "Explanation",
    "Place",
    "Rule",
    "WorldOrder",
    "WorldTable",
    "WrittenQuery",
    "infer_many",
    "random_base",
]
