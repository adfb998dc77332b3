"""One call of a learner, and the replay that explains the table that came back."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from grader.checks.support.endings import returned_array, without_extras
from grader.runs.case import Case
from grader.runs.learner import LearnerRun, Task
from reference.mdp import Flags, Floats
from reference.replay import Form, Rates, Replay, Step, episodes_of, replay, right_forms
from reference.trace import Trace

# Hundreds of times what single precision loses, and a thousandth of what any wrong rule changes.
_TOLERANCE = 5e-5
_MOST_DECIMALS = 4


@dataclass(frozen=True, eq=False)
class History:
    """The table all through a run, between bounds that are equal unless an action was never seen."""

    low: Replay
    high: Replay
    form: Form
    rates: Rates
    initial_q: Floats


@dataclass(frozen=True, eq=False)
class Training:
    run: LearnerRun
    task: Task
    trace: Trace
    q: Floats

    @cached_property
    def episodes(self) -> list[list[Step]]:
        return episodes_of(self.trace)

    @cached_property
    def precision(self) -> float:
        """Values closer than this may be equal in the student's own arithmetic."""
        sizes = (np.abs(self.task.initial_q).max(), np.abs(self.trace.rewards).max(initial=0))
        return _TOLERANCE * max(float(max(sizes)), 1e-6)

    @cached_property
    def _rounding(self) -> float:
        """What a table that was rounded for printing, as it was returned, may have lost."""
        with np.errstate(over="ignore", invalid="ignore"):
            scaled = ((self.q * 10**places, places) for places in range(_MOST_DECIMALS + 1))
            places = next((places for q, places in scaled if np.allclose(q, q.round(), rtol=2e-7, atol=0)), None)
        return 0.5 / 10**places if places else 0.0  # whole numbers are no table of values

    def mismatches(self, low: Floats, high: Floats | None = None) -> Flags:
        """The cells of the returned table that lie outside the bounds. Terminal states' rows are free."""
        margin = self.precision + self._rounding + _TOLERANCE * np.abs(self.q)
        inside = (self.q >= low - margin) & (self.q <= (low if high is None else high) + margin)
        return np.asarray(~inside & ~self.task.instance.world.mdp.terminal[:, None])

    def history(
        self, forms: Iterable[Form], rates: Rates | None = None, initial_q: Floats | None = None
    ) -> History | None:
        """Under the first of these forms that gives exactly the returned table."""
        rates = rates or self.task.rates
        start = self.task.initial_q if initial_q is None else initial_q
        for form in forms:
            low = replay(self.episodes, start, form.low, rates)
            high = replay(self.episodes, start, form.high, rates) if form.high else low
            if not self.mismatches(low.q, high.q).any():
                return History(low, high, form, rates, start)
        return None

    @cached_property
    def right_history(self) -> History | None:
        return self.history(right_forms(self.run.rule))


def train(case: Case, run_name: str, task: Task) -> Training:
    """Raises UnusableError unless the learner returned a table."""
    key = ("training", run_name, task.instance.name, task.attempt)
    return case.once(key, lambda: _train(case, run_name, task))


def _train(case: Case, run_name: str, task: Task) -> Training:
    run = case.truth.run(run_name, LearnerRun)
    evidence = without_extras(case.evidence(run_name, run.request(task)), len(task.initial_q))
    what = "Q, with a row for each state and a column for each action"
    q = returned_array(case, run_name, evidence, task.initial_q.shape, what)
    assert evidence.trace is not None
    takes_temperature = run.softmax == "instead" and evidence.notes.get("took") == "temperature"
    return Training(run, task.as_softmax() if takes_temperature else task, evidence.trace, q)
