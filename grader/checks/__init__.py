"""The kinds of check, one file a kind. A check is a pure function of evidence and ground truth."""

from typing import Annotated

from pydantic import Field

from grader.checks.convergence import ConvergenceCheck
from grader.checks.custom import CustomCheck
from grader.checks.exploration import ExplorationCheck
from grader.checks.files import FilesCheck
from grader.checks.hyperparameters import HyperparametersCheck
from grader.checks.network import NetworkCheck
from grader.checks.optimality import OptimalityCheck
from grader.checks.output import OutputCheck
from grader.checks.path import PathCheck
from grader.checks.pdf import PdfCheck
from grader.checks.replay import ReplayCheck
from grader.checks.rubric import RubricCheck
from grader.checks.runtime import RuntimeCheck
from grader.checks.table import TableCheck
from grader.checks.td_loss import TdLossCheck
from grader.checks.update_rule import UpdateRuleCheck
from grader.checks.values import ValuesCheck

AnyCheck = Annotated[
    FilesCheck
    | PdfCheck
    | OutputCheck
    | PathCheck
    | OptimalityCheck
    | ValuesCheck
    | ConvergenceCheck
    | UpdateRuleCheck
    | ExplorationCheck
    | HyperparametersCheck
    | NetworkCheck
    | TdLossCheck
    | ReplayCheck
    | TableCheck
    | RuntimeCheck
    | CustomCheck
    | RubricCheck,
    Field(discriminator="kind"),
]
