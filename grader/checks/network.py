"""A network has the required layers and activations."""

from typing import ClassVar, Literal

from grader.checks.networks.network_form import network_verdict
from grader.checks.support.base import RunCheck
from grader.checks.support.verdict import Verdict
from grader.runs.case import Case
from grader.runs.network import NetworkRun


class NetworkCheck(RunCheck):
    run_kinds: ClassVar = (NetworkRun,)

    kind: Literal["network"]

    def judge(self, case: Case) -> Verdict:
        return network_verdict(case, self.run, case.truth.run(self.run, NetworkRun))
