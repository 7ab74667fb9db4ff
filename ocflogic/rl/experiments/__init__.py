"""The papers' experiments: many seeded runs of an agent on a task, with tables and plots."""

from ocflogic.rl.experiments.journal import Journal
from ocflogic.rl.experiments.results import Result
from ocflogic.rl.experiments.running import run_experiment
from ocflogic.rl.experiments.setting import Setting

__all__ = ["Journal", "Result", "Setting", "run_experiment"]
