"""Which postulates an operator of belief change, or an inference system, satisfies."""

from ocflogic.postulates.catalogue import CONTRACTION, REVISION
from ocflogic.postulates.check import check_postulates
from ocflogic.postulates.nonmonotonic import InferenceCounterExample, check_inference
from ocflogic.postulates.postulate import Case, NamedWorld, Postulate, Ranks
from ocflogic.postulates.reports import CounterExample, PostulateReport, Verdict

__all__ = [
    "CONTRACTION",
    "REVISION",
    "Case",
    "CounterExample",
    "InferenceCounterExample",
    "NamedWorld",
    "Postulate",
    "PostulateReport",
    "Ranks",
    "Verdict",
    "check_inference",
    "check_postulates",
]
