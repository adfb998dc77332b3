"""The tasks on small random worlds with which a learner is probed. Their settings are unlike the handout's."""

from contextlib import suppress
from dataclasses import replace
from typing import Literal

import numpy as np

from grader.checks.learners.training import Training, train
from grader.checks.support.verdict import UnusableError
from grader.runs.case import Case
from grader.runs.learner import LearnerRun, Strategy, Task
from grader.runs.truth import Truth
from grader.worlds.base import Instance
from reference.probes import probe_world
from reference.replay import Rates

# learning: the table changes a lot. write-once: so many states that few are met twice.
# The other three hold the table still, and differ in how much exploration they ask for. "large" has values at
# which exp(Q / temperature) overflows, and "large, scaled down" is the same without them.
Kind = Literal["learning", "write-once", "frozen", "frozen, large", "frozen, large scaled down"]

_STATES = 14
_WRITE_ONCE_STATES = 3600
_FROZEN_ALPHA = 1e-12  # not 0, which a careful function may refuse
_EPISODES: dict[str, int] = {"learning": 300, "write-once": 100, "frozen": 300}
_LONG_FROZEN_EPISODES = 1000  # long enough for a slow decay to show
_LOG_ODDS_SPREAD = 2.4  # between the best and the worst action of a frozen table
_OVERFLOWING_EXPONENTS = (800, 1000)


def probed(case: Case, run_name: str, kind: Kind, strategy: Strategy, hidden: bool, attempt: int = 0) -> Training:
    """Raises UnusableError unless the learner returned a table."""
    which = run_name, kind, strategy, hidden, attempt
    task = case.truth.once(("probe", *which), lambda: _probe(case.truth, *which))
    try:
        return train(case, run_name, task)
    except UnusableError as unusable:
        # `episode % (episodes // 1000)` is right for the handout's number of episodes, and crashes on fewer.
        run = case.truth.run(run_name, LearnerRun)
        if unusable.verdict.bug == "crash" and task.episodes < run.episodes and kind != "write-once":
            longer = replace(task.instance, name=f"{task.instance.name}, longer")
            with suppress(UnusableError):
                # Twice as many, so that a number that is typed in still shows.
                return train(case, run_name, replace(task, instance=longer, episodes=2 * run.episodes))
        raise


def _probe(truth: Truth, run_name: str, kind: Kind, strategy: Strategy, hidden: bool, attempt: int) -> Task:
    run = truth.run(run_name, LearnerRun)
    real = truth.instances(run_name, hidden=False)[0].world
    large = kind.startswith("frozen, large")
    rng = truth.rng(hidden, "probe", "large" if large else kind, attempt)
    n_states = _WRITE_ONCE_STATES if kind == "write-once" else _STATES
    # As many actions as the real world has, since a correct solution may have that number typed in.
    world = probe_world(rng, n_states, real.mdp.n_actions, real.max_steps)
    shape = world.mdp.allowed.shape

    def unlike(handouts: float, low: float, high: float) -> float:
        choices = np.linspace(low, high, 11).round(3)
        return float(rng.choice(choices[np.abs(choices - handouts) > (high - low) / 4]))

    rates = Rates(unlike(run.step_size, 0.21, 0.31), unlike(run.gamma, 0.76, 0.86), unlike(run.epsilon, 0.34, 0.44))
    rates = replace(rates, n=2 if run.n == 3 else 3, averages=run.averages)
    if kind.startswith("frozen"):
        epsilon = unlike(run.epsilon, 0.58, 0.68) if large else unlike(run.epsilon, 0.15, 0.25)
        temperature = unlike(run.temperature, 0.3, 0.4) if large else unlike(run.temperature, 3, 5)
        rates = replace(rates, alpha=_FROZEN_ALPHA, epsilon=epsilon)
        ladder = np.broadcast_to(np.linspace(0, _LOG_ODDS_SPREAD, shape[1]), shape)
        exponents = rng.permuted(ladder, axis=1) + rng.uniform(-0.1, 0.1, shape) + rng.uniform(-3, 1, (n_states, 1))
        if kind == "frozen, large":
            signs = np.where(np.arange(n_states) % 2, 1, -1)
            exponents += (signs * rng.uniform(*_OVERFLOWING_EXPONENTS, n_states))[:, None]
        table = exponents * temperature
    else:
        temperature = unlike(run.temperature, 25, 35)
        table = rng.uniform(-60, 60, shape)
    name = f"{'hidden' if hidden else 'practice'} probe ({kind}{', softmax' * (strategy == 'softmax')})"
    task = Task(
        Instance(name, world, hidden),
        _LONG_FROZEN_EPISODES if large else _EPISODES[kind],
        rates,
        np.where(world.mdp.terminal[:, None], 0.0, table),
        temperature,
        attempt,
    )
    return task.as_softmax() if strategy == "softmax" else task
