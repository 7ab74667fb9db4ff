"""Which postulates an operator of belief change, or an inference system, satisfies."""

from ocflogic.postulates.catalogue import CONTRACTION, REVISION
from ocflogic.postulates.check import check_postulates
from ocflogic.postulates.nonmonotonic import InferenceCounterExample, check_inference
from ocflogic.postulates.postulate import Case, Postulate, Ranks, World
from ocflogic.postulates.reports import CounterExample, PostulateReport, Verdict

__all__ = [
    "CONTRACTION",
    "REVISION",
    "Case",
    "CounterExample",
    "InferenceCounterExample",
    "Postulate",
    "PostulateReport",
    "Ranks",
    "Verdict",
    "World",
    "check_inference",
    "check_postulates",
]
