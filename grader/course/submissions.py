"""Taking in a submission, and showing it to each role."""

import hashlib
import logging
import secrets
from dataclasses import dataclass, field
from datetime import datetime

from sqlalchemy import select
from sqlalchemy.orm import Session

from grader.client.messages import Progress, Receipt, SubmissionState
from grader.course.access import Actor, find_assignment
from grader.course.assignments import stored_spec
from grader.course.database import Database, is_outage, lock
from grader.course.errors import ConflictError
from grader.course.queue import enqueue, progress_of
from grader.course.results import store_report, stored_report
from grader.course.storage import save_archive
from grader.course.tables import Job, Member, SpecVersion, Submission
from grader.course.times import local
from grader.errors import RejectedError
from grader.grading import requirements
from grader.intake.archive import read_archive
from grader.report.model import Report, ReportStatus

log = logging.getLogger(__name__)

FAULT_MESSAGE = (
    "The grader failed on this submission. That is not your fault and it is not a score: "
    "the submission is kept with its time, and course staff can run it again."
)
STUDENT_PROGRESS_STEPS = 4


@dataclass(frozen=True)
class Upload:
    name: str
    archive: bytes = field(repr=False)
    key: str  # the sender's own; the same key again gives the same submission
    arrived_at: datetime  # of the last byte, so that a slow upload cannot hold a deadline open
    practice: bool = False


def submit(database: Database, actor: Actor, course: str, assignment_name: str, upload: Upload) -> SubmissionState:
    """Returns only once the submission is on disk. The archive is read before the write begins."""
    with database.read() as session:
        live = find_assignment(session, actor, course, assignment_name).live_version
        assert live is not None
    needs, rejection = _inspect(database, live, upload)
    upload_key = hashlib.sha256(ascii((live.assignment_id, actor.member_id, upload.key)).encode()).hexdigest()
    with database.write() as session:
        version = session.get_one(SpecVersion, live.id)
        # One sender's uploads are stored one at a time, so each sees those before it.
        lock(
            session,
            version.assignment if actor.member_id is None else session.get_one(Member, actor.member_id),
        )
        submission = session.scalar(select(Submission).filter_by(upload_key=upload_key))
        sha256 = save_archive(session, upload.archive)
        if submission is None:
            submission = Submission(
                id=secrets.token_hex(8),
                assignment=version.assignment,
                member_id=actor.member_id,
                upload_key=upload_key,
                name=upload.name,
                archive_sha256=sha256,
                size=len(upload.archive),
                practice=upload.practice,
                arrived_at=upload.arrived_at,
            )
            session.add(submission)
            job = enqueue(session, "grade", version, needs, submission_id=submission.id, member_id=actor.member_id)
            if rejection is not None:
                store_report(session, job, _bare_report(submission, version, "rejected", rejection))
        elif (submission.archive_sha256, submission.practice) != (sha256, upload.practice):
            raise ConflictError("That Idempotency-Key was already used for another upload.")
        return submission_state(session, actor, submission)


def submission_state(session: Session, actor: Actor, submission: Submission) -> SubmissionState:
    """The one place that decides what of a submission an actor sees."""
    job = session.scalars(select(Job).filter_by(submission_id=submission.id, kind="grade")).one()
    if job.state == "done" and submission.grading is None:  # it ended since the submission was read
        session.refresh(submission)
    progress = None
    if submission.grading is not None:
        report = stored_report(submission.grading)
    elif job.state == "failed":
        message = f"The grader failed {job.tries} times: {job.error}" if actor.is_staff else FAULT_MESSAGE
        report = _bare_report(submission, job.version, "error", message)
    else:
        report = _bare_report(submission, job.version, "running" if job.state == "running" else "queued")
        progress = progress_of(session, job)
    if not actor.is_staff:
        report = report.for_student()
        progress = progress and _blurred(progress)
    return SubmissionState(receipt=_receipt(submission), report=report, progress=progress)


def is_late(arrived_at: datetime, due_at: datetime | None) -> bool:
    return due_at is not None and arrived_at > due_at


def _inspect(database: Database, version: SpecVersion, upload: Upload) -> tuple[frozenset[str], str | None]:
    """What a worker needs for the archive, or why it is unusable."""
    try:
        submission = read_archive(upload.name, upload.archive)
        return requirements(stored_spec(database, version.archive_sha256), submission), None
    except RejectedError as error:
        return frozenset(), str(error)
    except Exception as error:
        if is_outage(error):
            raise
        # A fault of ours must not cost the student their arrival time. A worker will meet it and report it.
        log.exception("could not inspect an upload")
        return frozenset(), None


def _blurred(progress: Progress) -> Progress:
    """A program can spell out a hidden instance in how long each run takes, so students get no run's end."""
    if not progress.total:
        return progress.model_copy(update={"title": ""})
    return Progress(done=STUDENT_PROGRESS_STEPS * progress.done // progress.total, total=STUDENT_PROGRESS_STEPS)


def _bare_report(submission: Submission, version: SpecVersion, status: ReportStatus, message: str = "") -> Report:
    return Report(
        id=submission.id,
        submission=submission.name,
        spec=submission.assignment.name,
        status=status,
        practice=submission.practice,
        message=message,
        max_score=version.max_score,
    )


def _receipt(submission: Submission) -> Receipt:
    assignment = submission.assignment
    return Receipt(
        id=submission.id,
        course=assignment.course.name,
        assignment=assignment.name,
        arrived_at=local(submission.arrived_at, assignment.course.timezone),
        sha256=submission.archive_sha256,
        size=submission.size,
        late=not submission.practice and is_late(submission.arrived_at, assignment.due_at),
    )
