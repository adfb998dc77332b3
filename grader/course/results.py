"""A job's result, stored in the same transaction that ends the job."""

import zlib

from sqlalchemy.orm import Session

from grader.course.access import take_turn
from grader.course.audit import GRADER, Cause
from grader.course.database import now
from grader.course.leases import finish
from grader.course.standings import settle_submission
from grader.course.tables import Grading, Job
from grader.course.tally import tally
from grader.errors import GraderError
from grader.report.model import Report


def store_report(session: Session, job: Job, report: Report) -> Grading:
    """A regrade's result is only stored: it comes into force when Submission.grading_id is set to it."""
    if report.status not in ("graded", "rejected"):
        raise GraderError(f"The grader returned a report with the status {report.status}: {report.message}")
    assert job.submission is not None
    take_turn(session, job.submission.assignment.course)
    grading = Grading(
        job_id=job.id,
        submission_id=job.submission_id,
        version_id=job.version_id,
        status=report.status,
        max_score=report.max_score,
        created_at=now(session),
        report=zlib.compress(report.model_dump_json().encode(), level=1),
    )
    tally(session, grading, report)
    session.add(grading)
    finish(session, job)
    session.flush()
    if job.kind == "grade" and job.submission.grading_id is None:
        job.submission.grading_id = grading.id
        settle_submission(session, job.submission, Cause(GRADER, report.status, f"submission {job.submission_id}"))
    return grading


def stored_report(grading: Grading) -> Report:
    """The staff view."""
    report = Report.model_validate_json(zlib.decompress(grading.report))
    return report.model_copy(update={"id": grading.submission_id})
