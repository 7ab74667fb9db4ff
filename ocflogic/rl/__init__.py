"""Reinforcement learning on two levels: values below, and a ranking of rules above."""

from ocflogic.support.optional import require

require("gymnasium", "rl")

# ruff: noqa: E402
from ocflogic.rl.agents.agent import Agent, Step
from ocflogic.rl.agents.cascade import CascadeAgent, RankingAgent
from ocflogic.rl.agents.counting import CountingAgent
from ocflogic.rl.agents.linear import LinearAgent
from ocflogic.rl.agents.qlearning import QLearner
from ocflogic.rl.agents.ranked import RegretAgent, StepsAgent
from ocflogic.rl.agents.record import LoopWarning
from ocflogic.rl.agents.selective.agent import SelectiveAgent
from ocflogic.rl.agents.similar import SimilarityAgent
from ocflogic.rl.curve import Curve
from ocflogic.rl.environments import CliffWalk, FutileVariables, MirrorCorridor, Sphere
from ocflogic.rl.rules.explanation import Decision
from ocflogic.rl.shield import Shield
from ocflogic.rl.task import Task
from ocflogic.rl.training import evaluate, play, train
from ocflogic.rl.vocabulary import State

__all__ = [
    "Agent",
    "CascadeAgent",
    "CliffWalk",
    "CountingAgent",
    "Curve",
    "Decision",
    "FutileVariables",
    "LinearAgent",
    "LoopWarning",
    "MirrorCorridor",
    "QLearner",
    "RankingAgent",
    "RegretAgent",
    "SelectiveAgent",
    "Shield",
    "SimilarityAgent",
    "Sphere",
    "State",
    "Step",
    "StepsAgent",
    "Task",
    "evaluate",
    "play",
    "train",
]
