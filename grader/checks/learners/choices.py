"""What a learner chose, at the steps where its table is known for certain."""

import numpy as np

from grader.checks.learners.training import History, Training
from reference.choices import Choices
from reference.mdp import Floats


def choices_in(training: Training, history: History) -> Choices:
    low = np.minimum(history.low.rows_before, history.low.rows_after)
    high = np.maximum(history.high.rows_before, history.high.rows_after)
    return _choices(training, low, high)


def choices_on_initial_table(training: Training) -> Choices:
    rows = training.task.initial_q[training.trace.states]
    return _choices(training, rows, rows)


def _choices(training: Training, low: Floats, high: Floats) -> Choices:
    trace, rates, precision = training.trace, training.task.rates, training.precision
    with np.errstate(invalid="ignore"):
        if rates.temperature is None:
            # Any tie-breaking is right, so a step counts only if one action is clearly the best.
            rivals = np.where(np.arange(low.shape[1]) == low.argmax(axis=1, keepdims=True), -np.inf, high)
            certain = low.max(axis=1) > rivals.max(axis=1) + 2 * precision
        else:
            certain = (high - low).max(axis=1) <= precision / 2
    progress = (np.cumsum(trace.first) - 1) / training.task.episodes
    return Choices(
        low[certain],
        trace.actions[certain],
        progress[certain],
        trace.first[certain],
        rates.epsilon,
        rates.temperature,
        precision,
    )
