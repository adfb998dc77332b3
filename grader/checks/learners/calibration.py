"""What correct learners do on a world, from many runs of the reference in every right form."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import cycle, product
from typing import TYPE_CHECKING

import numpy as np

from grader.checks.support.pictures import binned, curve
from grader.report.pictures import Curve
from grader.runs.learner import Task
from grader.runs.truth import Truth
from reference.mdp import Floats, Integers
from reference.replay import RuleName

if TYPE_CHECKING:
    from reference.learners import Learning

LAST_SHARE = 0.1  # of the episodes: the span over which a learner must have settled

_MOST_RUNS = 200
_LEAST_RUNS = 16
_EPISODES_IN_ALL = 200_000


@dataclass(frozen=True)
class Settling:
    """How much a table changed over the last tenth of a run, in the states where the learner then was."""

    values: float  # the mean change of a state's best value
    policy: float  # the share of steps whose state's best action changed


@dataclass(frozen=True)
class Calibration:
    band: Curve  # the median return, and the range that holds nine runs in ten
    most_change: Settling  # that any of the runs showed


def settling(before: Floats, after: Floats, visits: Integers, precision: float) -> Settling:
    weights = visits / max(visits.sum(), 1)
    still_best = np.take_along_axis(after, before.argmax(axis=1, keepdims=True), axis=1)[:, 0]
    changed = still_best < after.max(axis=1) - precision
    return Settling(float(weights @ np.abs(after.max(axis=1) - before.max(axis=1))), float(weights @ changed))


def first_span(episodes: int) -> int:
    return episodes - max(1, round(LAST_SHARE * episodes))


def reference_runs(rule: RuleName, task: Task, count: int, step_budget: int = 100_000_000) -> Iterator["Learning"]:
    """The same count always gives the same runs."""
    # Importing the compiled learner takes most of a second, and stored calibrations make it rarely needed.
    from reference.learners import Settings, learn

    settings = Settings(rule, task.episodes, **vars(task.rates))
    for seed, (non_greedy, random_ties, at_cap) in zip(range(count), cycle(product((False, True), repeat=3))):
        form = replace(settings, explore_non_greedy=non_greedy, random_ties=random_ties, bootstrap_at_cap=at_cap)
        yield learn(task.instance.world, replace(form, step_budget=step_budget), task.initial_q, seed)


def calibration(truth: Truth, rule: RuleName, task: Task) -> Calibration:
    inputs = ("calibration", rule, task.instance.fingerprint, task.episodes, task.rates, task.initial_q)
    return truth.remember(Calibration, inputs, lambda: _calibrate(rule, task))


def _calibrate(rule: RuleName, task: Task) -> Calibration:
    count = min(max(_EPISODES_IN_ALL // task.episodes, _LEAST_RUNS), _MOST_RUNS)
    shorter = replace(task, episodes=first_span(task.episodes))
    live = ~task.instance.world.mdp.terminal
    returns, changes = [], []
    for early, whole in zip(reference_runs(rule, shorter, count), reference_runs(rule, task, count), strict=True):
        returns.append(np.pad(whole.returns, (0, task.episodes - len(whole.returns)), mode="edge"))
        changes.append(settling(early.q, whole.q, (whole.visits - early.visits) * live, 0))
    x, means = binned(np.array(returns), task.episodes)
    low, middle, high = np.quantile(means, (0.05, 0.5, 0.95), axis=0)
    most = Settling(max(change.values for change in changes), max(change.policy for change in changes))
    return Calibration(curve(f"The reference: 90% of {count} runs", x, middle, low, high), most)
