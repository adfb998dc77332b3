"""The few figures that checks need of a learner's run. Replaying it is costly, so they are stored for a regrade."""

from dataclasses import dataclass

import numpy as np

from grader.checks.learners.calibration import Settling, first_span, settling
from grader.checks.learners.choices import choices_in, choices_on_initial_table
from grader.checks.learners.training import History, Training
from grader.runs.case import Case
from reference.choices import against_each, right_behaviours
from reference.replay import final_table, right_forms


@dataclass(frozen=True)
class Reading:
    """Of a run whose table is what the required rule makes of its trace. No threshold has gone into it."""

    n_choices: int  # at which the table is known for certain
    against: list[float]  # the log of the evidence against each right way to explore
    settling: Settling


def reading_of(case: Case, training: Training, *, frozen: bool = False) -> Reading | None:
    """None if the table is not the rule's. That of a frozen probe must be the one that was given."""

    def stored() -> Reading | None:
        task = training.task
        # By content, so that a reading can never be taken for another run's.
        content = training.trace, training.q, task.initial_q, task.instance.world.mdp.terminal
        inputs = ("reading", training.run.rule, task.episodes, task.rates, frozen, content)
        found = case.truth.derived(list[Reading], inputs, lambda: _read(training, frozen))
        return found[0] if found else None

    return case.once(("reading", training), stored)


def _read(training: Training, frozen: bool) -> list[Reading]:
    if not len(training.trace):
        return []
    if frozen and not training.mismatches(training.task.initial_q).any():
        choices, change = choices_on_initial_table(training), Settling(0, 0)
    elif not frozen and (history := training.right_history):
        choices, change = choices_in(training, history), settling_of(training, history)
    else:
        return []
    right = right_behaviours(training.task.rates.temperature is not None)
    return [Reading(len(choices), against_each(right, choices), change)]


def settling_of(training: Training, history: History | None) -> Settling:
    """Where the table's past is not known, how much the last episodes would move it if they came again."""
    split = first_span(len(training.episodes))
    first_late_step = sum(map(len, training.episodes[:split]))
    late_states = training.trace.states[first_late_step:]
    if history:
        # A row stands still until its state is visited, and only the visited ones count.
        states, first_visits = np.unique(late_states, return_index=True)
        before, after = history.low.q.copy(), history.low.q
        before[states] = history.low.rows_after[first_late_step + first_visits]
    else:
        right = next(right_forms(training.run.rule)).low
        before, after = training.q, final_table(training.episodes[split:], training.q, right, training.task.rates)
    return settling(before, after, np.bincount(late_states, minlength=len(after)), training.precision)
