"""A learner's run on one of the spec's own worlds, and whether its outcome is to be held against it."""

from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from grader.checks.learners.calibration import Settling
from grader.checks.learners.readings import Reading, reading_of, settling_of
from grader.checks.learners.rule_diagnosis import diagnose, explain
from grader.checks.learners.training import Training, train
from grader.checks.support.verdict import UnusableError, failed
from grader.runs.case import Case
from grader.runs.learner import LearnerRun
from grader.worlds.base import Instance
from reference.choices import pooled
from reference.statistics import rejects

_NOISE = 0.05  # of a table's range. Other numbers for the states change a learned table by about all of it.


@dataclass(frozen=True, eq=False)
class Outcome:
    training: Training
    replays: bool  # under the right rule, or a known wrong one
    settling: Settling
    faithful: bool  # the run is a true sample of the algorithm, so whatever came of it was luck


def outcome_on(case: Case, run_name: str, instance: Instance) -> Outcome:
    """Raises UnusableError if there is no table, or one that was not learned."""
    return case.once(("outcome", run_name, instance), lambda: _outcome(case, run_name, instance))


def renumbered_training(case: Case, run_name: str, instance: Instance) -> Training:
    """The same task with other numbers for the states and actions, where a stored table is of no use."""
    run = case.truth.run(run_name, LearnerRun)
    rng = case.truth.rng(not case.practice, "renumbered", instance.name)
    disguised = case.truth.once(
        ("renumbered", instance, case.practice),
        lambda: instance.renumbered(f"{instance.name}, renumbered", rng, hidden=not case.practice),
    )
    try:
        return train(case, run_name, run.task_on(disguised))
    except UnusableError as unusable:
        if not disguised.hidden:
            raise
        # The verdict is shown as that of `instance`, which may be public. Staff have the error in the run's log.
        raise UnusableError(replace(unusable.verdict, expected="", found="")) from None


def _outcome(case: Case, run_name: str, instance: Instance) -> Outcome:
    run = case.truth.run(run_name, LearnerRun)
    training = train(case, run_name, run.task_on(instance))
    if reading := reading_of(case, training):
        return Outcome(training, True, reading.settling, _is_faithful(case, training, reading))
    history = None
    if len(training.trace):
        with suppress(UnusableError):
            history = explain(training, diagnose(case, run_name, "epsilon_greedy", not case.practice))
    if not history and (not len(training.trace) or _is_stored(case, run_name, training)):
        raise UnusableError(
            failed(
                f"{run.function}() returns a table that it did not learn from `env`.",
                "Start from initial_q, and update it from the steps that you take.",
                "no-learning",
                cause=f"{run.function}: rule",
            )
        )
    return Outcome(training, bool(history), settling_of(training, history), faithful=False)


def _is_faithful(case: Case, training: Training, reading: Reading) -> bool:
    trace, task = training.trace, training.task
    # A learner may give up on a very long episode, as at a step cap of its own, but not on a short one.
    left = np.flatnonzero(trace.last & ~trace.terminated & ~trace.truncated)
    lengths = left + 1 - np.maximum.accumulate(np.where(trace.first, np.arange(len(trace)), 0))[left]
    if trace.n_episodes != task.episodes or (lengths < task.instance.world.mdp.n_states).any():
        return False
    return not rejects(pooled([reading.against]), case.error)


def _is_stored(case: Case, run_name: str, training: Training) -> bool:
    other = renumbered_training(case, run_name, training.task.instance)
    with np.errstate(over="ignore"):
        is_the_same = np.abs(other.q - training.q).max() <= _NOISE * np.ptp(training.q) < np.inf
    return bool(is_the_same or not training.mismatches(training.task.initial_q).any())
