"""The kinds of run that a spec can declare, one file a kind. Each is a contract with the student."""

from typing import Annotated

from pydantic import Field

from grader.runs.custom import CustomRun
from grader.runs.dqn import DqnRun
from grader.runs.learner import LearnerRun
from grader.runs.loss import LossRun
from grader.runs.network import NetworkRun
from grader.runs.path import PathRun
from grader.runs.planner import PlannerRun

AnyRun = Annotated[
    PathRun | LearnerRun | PlannerRun | NetworkRun | LossRun | DqnRun | CustomRun, Field(discriminator="kind")
]
