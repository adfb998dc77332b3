"""A network is trained on stored transitions. That is seen inside the student's process, so a TA confirms it."""

from collections.abc import Iterator
from dataclasses import replace
from typing import ClassVar, Literal

from pydantic import Field

from grader.checks.networks.dqn_pictures import dqn_exhibit, with_pictures
from grader.checks.networks.dqn_training import Training, certain_fault, training_on
from grader.checks.networks.torch_runs import require_torch_code
from grader.checks.support.base import RunCheck
from grader.checks.support.verdict import Verdict, failed, over_instances, passed
from grader.report.pictures import Exhibit
from grader.runs.case import Case
from grader.runs.dqn import DqnRun
from grader.runs.truth import Truth
from grader.runtimes.base import EntryError
from grader.worlds.base import Instance

_BUGS = {
    "no-replay": "never trains on a transition from before its last update",
    "latest-only": "always trains on its latest transitions, and never draws from the earlier ones",
    "same-batch": "trains on the same few transitions again and again",
}
_HINT = "Keep the transitions in a buffer, and draw each batch from all of it at random."


class ReplayCheck(RunCheck):
    run_kinds: ClassVar = (DqnRun,)

    kind: Literal["replay"]
    points: float = Field(0, ge=0, le=10_000)
    multiplier: float | None = Field(
        None, gt=1, le=10, description="Makes it a bonus: once a TA confirms it, the points earned are multiplied."
    )

    def bonus(self) -> float | None:
        return self.multiplier

    def judge(self, case: Case) -> Verdict:
        run, entry = case.truth.run(self.run, DqnRun), case.entries.by_run[self.run]
        if run.optional and isinstance(entry, EntryError):
            return Verdict("skipped", 0, f"Not attempted. {entry}")
        require_torch_code(case, self.run)
        verdict = over_instances(case, self.run, lambda instance: self._on(case, run, instance))
        return replace(verdict, status="review") if verdict.status == "passed" else verdict

    def exhibits(self, truth: Truth) -> Iterator[Exhibit]:
        yield dqn_exhibit(truth, truth.run(self.run, DqnRun))

    def _on(self, case: Case, run: DqnRun, instance: Instance) -> Verdict:
        training = training_on(case, self.run, run, instance)
        return with_pictures(certain_fault(case, training) or _of_batches(training), case.truth, training)


def _of_batches(training: Training) -> Verdict:
    batches, trace, name = training.batches, training.trace, f"{training.run.function}()"
    stored, ages = batches.from_the_past(trace), batches.ages(trace)
    if bug := batches.false_replay(trace):
        verdict = failed(f"{name} {_BUGS[bug]}.", _HINT, bug)
    elif stored.any():
        verdict = passed(f"{name} was seen to train on stored transitions. A TA will confirm it.")
    else:
        verdict = replace(passed(f"The batches of {name} did not show whether it replays. A TA will decide."), credit=0)
    found = (
        f"{len(batches):,} transitions in {batches.n_updates:,} watched updates; {(ages > 0).sum():,} are in the "
        f"trace, and {stored.sum():,} had not happened since the update before"
    )
    return replace(verdict, expected="batches drawn from the transitions so far", found=found)
