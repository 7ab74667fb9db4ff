"""Making the runs of an experiment, wherever they are spread."""

from collections.abc import Iterable
from contextlib import closing

from ocflogic.rl.agents.qlearning import QLearner
from ocflogic.rl.agents.selective.agent import SelectiveAgent
from ocflogic.rl.experiments.journal import Job, Journal
from ocflogic.rl.experiments.results import Result, Run
from ocflogic.rl.experiments.setting import Setting
from ocflogic.rl.training import MAX_STEPS, episode_steps, train
from ocflogic.support.errors import OcfError, TooLarge
from ocflogic.support.files import Path
from ocflogic.support.integers import natural_number
from ocflogic.support.parallel import fan_out

MOST_RUNS = 1_000_000
MOST_RECORDED_EPISODES = 100_000_000
SEEDS = 2**64


def run_experiment(
    settings: Setting | Iterable[Setting],
    runs: int,
    seed: int = 0,
    *,
    workers: int | None = None,
    scheduler: str | None = None,
    journal: "Journal | Path | None" = None,
    progress: bool = False,
) -> list[Result]:
    """Train `runs` fresh agents for each setting, skipping the runs that `journal` has.

    A run depends on its setting, the seed and its number alone. So neither `workers`, the number of
    local processes, nor `scheduler`, the address of a Dask cluster, changes a result.

    Returns:
        One result for each setting, in their order.

    Raises:
        OcfError: An argument is out of range, or the journal or the cluster cannot be used.
        TooLarge: There are more than 10⁶ runs or 10⁸ episodes in all.

    Examples:
        >>> [result] = run_experiment(Setting("corridor", "plain", 30), runs=2, workers=1)
        >>> len(result.runs)
        2
    """
    chosen = list(settings) if isinstance(settings, Iterable) else [settings]
    if not all(isinstance(setting, Setting) for setting in chosen):
        raise OcfError('expected settings such as Setting("cliff", "new", episodes=300)')
    runs, seed = natural_number(runs, "the number of runs", 1), natural_number(seed, "the seed")
    if seed >= SEEDS:
        raise OcfError("the seed must be below 2^64")
    episodes = runs * sum(setting.episodes for setting in chosen)
    if runs * len(chosen) > MOST_RUNS or episodes > MOST_RECORDED_EPISODES:
        raise TooLarge(
            f"an experiment has {MOST_RUNS:,} runs and {MOST_RECORDED_EPISODES:,} episodes at most"
        )
    journal = journal if isinstance(journal, Journal) else Journal(journal)
    # Settings take turns, which keeps the estimate of the remaining time honest.
    jobs = dict.fromkeys(Job(setting, seed, number) for number in range(runs) for setting in chosen)
    missing = [job for job in jobs if job not in journal.runs]
    label = "runs" if progress and missing else None
    finished = fan_out(make_run, missing, workers=workers, scheduler=scheduler, progress=label)
    with closing(finished):
        for position, run in enumerate(finished):
            journal.add(missing[position], run)
    return [
        Result(setting, seed, [journal.runs[Job(setting, seed, n)] for n in range(runs)])
        for setting in chosen
    ]


def make_run(job: Job) -> Run:
    """Train one agent, then let it show its path."""
    task = job.setting.new_task()
    agent = job.setting.new_agent(task)
    curve = train(agent, task, job.setting.episodes, seed=job.number * SEEDS + job.seed)
    run = Run(*curve, path=[0], expected=[])
    for step in episode_steps(agent, task, None, MAX_STEPS, explore=False):
        run.path.append(task.env.get_wrapper_attr("position"))
        if isinstance(agent, QLearner | SelectiveAgent):
            run.expected.append(agent.expected_return(step.state, step.action))
    return run
