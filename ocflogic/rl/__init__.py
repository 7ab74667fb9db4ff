"""Two-level reinforcement learning: Q-learning below, a ranking that filters actions above."""

from ocflogic.support.optional import require

require("gymnasium", "rl")

# ruff: noqa: E402
from ocflogic.rl.agents.agent import Agent, Step
from ocflogic.rl.agents.cascade import CascadeAgent, RankingAgent
from ocflogic.rl.agents.counting import CountingAgent
from ocflogic.rl.agents.linear import LinearAgent
from ocflogic.rl.agents.qlearning import QLearner
from ocflogic.rl.agents.ranked import RegretAgent, StepsAgent
from ocflogic.rl.agents.selective import SelectiveAgent
from ocflogic.rl.agents.similar import SimilarityAgent
from ocflogic.rl.environments import CliffWalk, FutileVariables, MirrorCorridor, Sphere
from ocflogic.rl.task import Task
from ocflogic.rl.training import Curve, play, train

__all__ = [
    "Agent",
    "CascadeAgent",
    "CliffWalk",
    "CountingAgent",
    "Curve",
    "FutileVariables",
    "LinearAgent",
    "MirrorCorridor",
    "QLearner",
    "RankingAgent",
    "RegretAgent",
    "SelectiveAgent",
    "SimilarityAgent",
    "Sphere",
    "Step",
    "StepsAgent",
    "Task",
    "play",
    "train",
]
