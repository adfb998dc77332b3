"""The kinds of run that a spec can declare, one file a kind. Each is a contract with the student."""

from typing import Annotated

from pydantic import Field

from grader.runs.custom import CustomRun
from grader.runs.learner import LearnerRun
from grader.runs.path import PathRun
from grader.runs.planner import PlannerRun

AnyRun = Annotated[PathRun | LearnerRun | PlannerRun | CustomRun, Field(discriminator="kind")]
