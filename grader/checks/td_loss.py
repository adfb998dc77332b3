"""A loss is the squared or Huber TD error, at any scale, with its target held fixed."""

from typing import ClassVar, Literal

from grader.checks.networks.loss_gradient import loss_verdict
from grader.checks.support.base import RunCheck
from grader.checks.support.verdict import Verdict
from grader.runs.case import Case
from grader.runs.loss import LossRun


class TdLossCheck(RunCheck):
    run_kinds: ClassVar = (LossRun,)

    kind: Literal["td_loss"]

    def judge(self, case: Case) -> Verdict:
        return loss_verdict(case, self.run, case.truth.run(self.run, LossRun))
