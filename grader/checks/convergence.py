"""A learner's values have stopped changing much, and its policy has stopped changing."""

from collections.abc import Iterator
from dataclasses import replace
from typing import ClassVar, Literal

import numpy as np
from pydantic import Field

from grader.checks.learners.calibration import Settling, calibration
from grader.checks.learners.exhibits import learning_exhibit, sweep_exhibit
from grader.checks.learners.feasibility import require_trainable
from grader.checks.learners.outcomes import Outcome, outcome_on, renumbered_training
from grader.checks.learners.readings import settling_of
from grader.checks.support.base import RunCheck
from grader.checks.support.pictures import binned, curve, grid_picture
from grader.checks.support.verdict import Verdict, failed, over_instances, passed
from grader.report.pictures import Curve, CurvePicture, Exhibit, Picture
from grader.runs.case import Case
from grader.runs.learner import LearnerRun
from grader.runs.truth import Truth
from grader.worlds.base import Instance

_FEWEST_EPISODES = 10  # for there to be a last tenth


class ConvergenceCheck(RunCheck):
    run_kinds: ClassVar = (LearnerRun,)
    statistical: ClassVar = True

    kind: Literal["convergence"]
    sweep: bool = Field(False, description="Also shows staff the reference at other values of alpha and epsilon.")

    def judge(self, case: Case) -> Verdict:
        return over_instances(case, self.run, lambda instance: self._on(case, instance), always_practise=True)

    def exhibits(self, truth: Truth) -> Iterator[Exhibit]:
        run = truth.run(self.run, LearnerRun)
        require_trainable(truth, self.run, run)
        for instance in truth.instances(self.run, hidden=False):
            yield learning_exhibit(truth, run, instance)
            if self.sweep:
                yield sweep_exhibit(truth, run, instance)

    def _on(self, case: Case, instance: Instance) -> Verdict:
        outcome = outcome_on(case, self.run, instance)
        training = outcome.training
        reference = calibration(case.truth, training.run.rule, training.task)
        change, most = outcome.settling, reference.most_change
        # Where nothing shows that the table came from the trace, it has to be as settled in disguise.
        disguised = [] if outcome.replays else [renumbered_training(case, self.run, instance)]
        changes = [change, *(settling_of(other, None) for other in disguised)]
        finished = min((each.trace.terminated | each.trace.truncated).sum() for each in (training, *disguised))
        values_settled = all(each.values <= most.values + training.precision for each in changes)
        policy_settled = all(each.policy <= most.policy for each in changes)
        name = f"{training.run.function}()"
        if finished < _FEWEST_EPISODES and not outcome.faithful:
            hint = "Run exactly `episodes` episodes, each to its end."
            verdict = failed(f"{name} finished too few episodes to show that it has settled.", hint)
        elif values_settled and policy_settled:
            verdict = passed(f"The values and the policy of {name} have settled.")
        elif outcome.faithful:
            verdict = passed(f"{name} had not quite settled, but its run is a true sample of the algorithm.")
        else:
            what = "values are" if policy_settled else "policy is" if values_settled else "values and policy are"
            verdict = failed(
                f"At the end of training, the {what} still changing in {name}, more than in any reference run.",
                "Fix the update rule and the exploration first: a correct learner always earns these points.",
            )
            verdict = replace(verdict, credit=(values_settled + policy_settled) / 2)
        return replace(
            verdict,
            expected=f"over the last tenth of the episodes, at most: {_in_words(most)}",
            found=_in_words(change),
            pictures=_pictures(outcome, reference.band),
        )


def _in_words(change: Settling) -> str:
    return f"values move by {change.values:.3g} on average, and {change.policy:.0%} of the best actions change"


def _pictures(outcome: Outcome, band: Curve) -> tuple[Picture, ...]:
    training = outcome.training
    world, trace = training.task.instance.world, training.trace
    own = curve("Yours", *binned(trace.returns(), training.task.episodes))
    visits = np.bincount(trace.states, minlength=world.mdp.n_states).astype(np.float64)
    greedy = training.q == training.q.max(axis=1, keepdims=True)
    return (
        CurvePicture(title="Learning curve", x_label="episode", y_label="reward per episode", curves=(band, own)),
        *grid_picture(world, "Your visits", heat=visits, heat_label="visits"),
        *grid_picture(world, "Your values", heat=training.q.max(axis=1), heat_label="max Q", actions=greedy),
    )
