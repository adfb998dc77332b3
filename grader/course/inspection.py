"""What can be told of an upload without running it."""

import logging
from dataclasses import dataclass
from typing import cast

from grader.checks.files import FilesCheck
from grader.checks.hyperparameters import HyperparametersCheck
from grader.checks.pdf import PdfCheck
from grader.checks.support.base import Check
from grader.checks.support.finding_files import files_named, required_file
from grader.checks.support.verdict import Verdict, failed, passed, settled
from grader.course.assignments import stored_spec
from grader.course.database import Database, is_outage
from grader.errors import RejectedError
from grader.evidence import Store
from grader.grading import requirements
from grader.intake.archive import read_archive
from grader.intake.submission import Submission
from grader.runs.case import Case
from grader.runs.entries import find_entries
from grader.runs.lab import Lab
from grader.runs.truth import Truth
from grader.spec.loading import Spec

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Inspection:
    needs: frozenset[str] = frozenset()  # of a worker
    rejection: str | None = None
    warnings: tuple[str, ...] = ()  # of missing and misnamed files


def inspect(database: Database, spec_sha256: str, name: str, archive: bytes, *, warn: bool) -> Inspection:
    try:
        submission, spec = read_archive(name, archive), stored_spec(database, spec_sha256)
        return Inspection(requirements(spec, submission), warnings=_warnings(spec, submission) if warn else ())
    except RejectedError as error:
        return Inspection(rejection=str(error))
    except Exception as error:
        if is_outage(error):
            raise
        # A fault of ours must not cost the student their arrival time. A worker will meet it and report it.
        log.exception("could not inspect an upload")
        return Inspection()


def _warnings(spec: Spec, submission: Submission) -> tuple[str, ...]:
    definition = spec.definition
    entries = find_entries(
        submission, definition.runs, definition.languages, Submission("", spec.files_under("starter"))
    )
    # With no secret, sandbox or store: these checks only look at names, and the server runs nobody's code.
    truth = Truth(definition.worlds, definition.runs, spec.files, b"", cast(Lab, None), None, cast(Store, None))
    case = Case(truth, submission, entries, True, definition.error_of_a_check, definition.packages)
    verdicts = [_on_files(check, case) for check in definition.checks]
    return tuple(dict.fromkeys(verdict.message for verdict in verdicts if verdict.status == "failed"))


def _on_files(check: Check, case: Case) -> Verdict:
    def judge() -> Verdict:
        if isinstance(check, FilesCheck):
            return check.judge(case)
        if isinstance(check, PdfCheck) and not files_named(case.submission, ["*.pdf"]):
            return failed("There is no PDF report.", "")
        if isinstance(check, HyperparametersCheck):
            required_file(case.submission, check.file)
        return passed("")

    return settled(judge)
