"""Showing a submission to each role."""

from sqlalchemy.orm import Session

from grader.client.messages import Progress, Receipt, SubmissionState
from grader.course.access import Actor
from grader.course.anonymity import is_blind, masked, masker
from grader.course.lateness import days_late
from grader.course.queue import progress_of
from grader.course.reckoning import Result
from grader.course.results import stored_report
from grader.course.scores import notes_on, own_result
from grader.course.storage import load_archive
from grader.course.tables import Standing, Submission
from grader.course.tally import marks_on, with_marks
from grader.course.terms import arrival, hidden_released, live_version, marks_released, team_standings, terms_for
from grader.course.times import local
from grader.intake.archive import read_archive
from grader.intake.zips import write_zip
from grader.report.model import Report, ReportStatus
from grader.report.text import number

FAULT_MESSAGE = (
    "The grader failed on this submission. That is not your fault and it is not a score: "
    "the submission is kept with its time, and course staff can run it again."
)
STUDENT_PROGRESS_STEPS = 4
TEXT_SUFFIXES = (".py", ".ipynb", ".m", ".txt", ".md")


def submission_state(session: Session, actor: Actor, submission: Submission) -> SubmissionState:
    """The one place that decides what of a submission an actor sees."""
    assignment, job = submission.assignment, submission.job
    if job.state == "done" and submission.grading is None:  # it ended since the submission was read
        session.refresh(submission)
    team, progress = team_standings(session, assignment, submission.member_id), None
    if submission.grading is not None:
        # A TA's comment may quote a hidden run, and marks are revised until they are released.
        shows_marks = actor.is_staff or marks_released(session, assignment)
        report = with_marks(stored_report(submission.grading), marks_on(session, submission.id) if shows_marks else {})
        if team and report.status == "graded" and not submission.practice:
            message = f"{report.message} {_what_counts(session, actor, submission, team)}".strip()
            report = report.model_copy(update={"message": message})
    elif job.state == "failed":
        message = f"The grader failed {job.tries} times: {job.error}" if actor.is_staff else FAULT_MESSAGE
        report = bare_report(submission, "error", message)
    else:
        report = bare_report(submission, "running" if job.state == "running" else "queued")
        progress = progress_of(session, job)
    if not actor.is_staff:
        report = report if hidden_released(session, assignment) else report.for_student()
        progress = progress and _blurred(progress)
    if team and is_blind(actor, assignment):
        report = masked(report, team)
    return SubmissionState(receipt=_receipt(submission, team), report=report, progress=progress)


def files_of(session: Session, actor: Actor, submission: Submission) -> dict[str, bytes]:
    """By path. Under anonymous marking the paths and the text are masked, but not what is inside a PDF."""
    files = read_archive("the submission", load_archive(session, submission.archive_sha256)).files
    if not is_blind(actor, submission.assignment):
        return dict(files)
    mask = masker(team_standings(session, submission.assignment, submission.member_id))
    shown: dict[str, bytes] = {}
    for path, content in files.items():
        name = mask(path)
        if path.lower().endswith(TEXT_SUFFIXES):
            content = mask(content.decode(errors="surrogateescape")).encode(errors="surrogateescape")
        shown[f"{len(shown)}/{name}" if name in shown else name] = content
    return shown


def archive_of(session: Session, actor: Actor, submission: Submission) -> bytes:
    if is_blind(actor, submission.assignment):
        return write_zip(files_of(session, actor, submission).items())
    return load_archive(session, submission.archive_sha256)


def _what_counts(session: Session, actor: Actor, submission: Submission, team: list[Standing]) -> str:
    """A report's own total is not the student's score if it is late, overridden or not the attempt that counts."""
    assignment = submission.assignment
    standing = next(each for each in team if each.member_id == submission.member_id)
    result: Result | Standing = standing
    if not actor.is_staff:
        standing, result = own_result(session, actor, assignment)
    if result.score is None:
        return "Excused: this assignment has no score." if standing.excused else ""
    if standing.override is not None:
        return f"The instructor has set this assignment's score to {number(result.score)}."
    if result.submission_id != submission.id:
        return f"This attempt does not count: {result.submission_id} does."
    is_overruled = result.open_checks and submission.grading and not submission.grading.open_checks
    if result.days_late or is_overruled:
        return f"It counts as {number(result.score)} ({'; '.join(notes_on(standing, result))})."
    return ""


def _blurred(progress: Progress) -> Progress:
    """A program can spell out a hidden instance in how long each run takes, so students get no run's end."""
    if not progress.total:
        return progress.model_copy(update={"title": ""})
    return Progress(done=STUDENT_PROGRESS_STEPS * progress.done // progress.total, total=STUDENT_PROGRESS_STEPS)


def bare_report(submission: Submission, status: ReportStatus, message: str = "") -> Report:
    return Report(
        id=submission.id,
        submission=submission.name,
        spec=submission.assignment.name,
        status=status,
        practice=submission.practice,
        message=message,
        max_score=live_version(submission.assignment).max_score,
    )


def _receipt(submission: Submission, team: list[Standing]) -> Receipt:
    assignment = submission.assignment
    zone, due_at = assignment.course.timezone, terms_for(assignment, team).due_at
    arrived_at = arrival(assignment, due_at, submission.arrived_at, submission.as_of)
    return Receipt(
        id=submission.id,
        course=assignment.course.name,
        assignment=assignment.name,
        arrived_at=local(arrived_at, zone),
        sha256=submission.archive_sha256,
        size=submission.size,
        late=not submission.practice and days_late(arrived_at, due_at, zone) > 0,
    )
