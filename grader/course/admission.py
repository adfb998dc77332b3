"""Taking in a submission: whether it may be made, whose it is, and when it counts as having arrived."""

import hashlib
import secrets
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from sqlalchemy import select
from sqlalchemy.orm import Session

from grader.client.messages import Hold, SubmissionState
from grader.course.access import Actor, find_assignment, take_turn
from grader.course.allowances import standing_of
from grader.course.audit import Cause
from grader.course.database import Database
from grader.course.errors import ConflictError, HeldError
from grader.course.inspection import Inspection, inspect
from grader.course.lateness import days_late
from grader.course.queue import enqueue
from grader.course.results import store_report
from grader.course.scores import attempts_used
from grader.course.standings import settle_submission
from grader.course.storage import save_archive
from grader.course.submissions import bare_report, submission_state
from grader.course.tables import Assignment, Submission
from grader.course.terms import (
    Terms,
    live_version,
    require_open,
    require_opened,
    team_of,
    team_standings,
    terms_for,
)
from grader.course.times import read_time, spoken
from grader.errors import BellmarkError
from grader.report.text import counted

NO_TIME_TO_ASK = timedelta(minutes=5)  # before a deadline, when a question could make the work late


@dataclass(frozen=True)
class OnBehalf:
    person: str
    reason: str
    at: str = "now"  # a typed time; or "due" for on time, or "late" for within the first late day


@dataclass(frozen=True)
class Upload:
    name: str
    archive: bytes = field(repr=False)
    key: str  # the sender's own; the same key again gives the same submission
    arrived_at: datetime  # of the last byte, so that a slow upload cannot hold a deadline open
    practice: bool = False
    hold: Hold | None = None  # None: do not even look for missing files
    on_behalf: OnBehalf | None = None


def submit(database: Database, actor: Actor, course: str, name: str, upload: Upload) -> SubmissionState:
    """Returns only once the submission is on disk. The archive is read before the write begins."""
    with database.read() as session:
        assignment = find_assignment(session, actor, course, name, "instructor" if upload.on_behalf else "student")
        assignment_id, spec_sha256 = assignment.id, live_version(assignment).archive_sha256
    found = inspect(database, spec_sha256, upload.name, upload.archive, warn=upload.hold is not None)
    upload_key = hashlib.sha256(ascii((assignment_id, actor.member_id, upload.key)).encode()).hexdigest()
    with database.write() as session:
        sha256 = save_archive(session, upload.archive)
        assignment = session.get_one(Assignment, assignment_id)
        take_turn(session, assignment.course)
        submission = session.scalar(select(Submission).filter_by(upload_key=upload_key))
        if submission is None:
            member_id, arrived_at = _admitted(session, actor, assignment, upload, found)
            submission = Submission(
                id=secrets.token_hex(8),
                assignment=assignment,
                member_id=member_id,
                upload_key=upload_key,
                name=upload.name,
                archive_sha256=sha256,
                size=len(upload.archive),
                practice=upload.practice,
                arrived_at=arrived_at,
            )
            _queue(session, actor, submission, upload.on_behalf, found)
        elif (submission.archive_sha256, submission.practice) != (sha256, upload.practice):
            raise ConflictError("That Idempotency-Key was already used for another upload.")
    with database.read() as session:
        state = submission_state(session, actor, session.get_one(Submission, submission.id))
    return state.model_copy(update={"warnings": found.warnings})


def _admitted(
    session: Session, actor: Actor, assignment: Assignment, upload: Upload, found: Inspection
) -> tuple[int | None, datetime]:
    """Whose it is, and its time. Staff are bound by no deadline and no limit."""
    moment = upload.arrived_at
    if upload.on_behalf:
        if not upload.on_behalf.reason.strip():
            raise BellmarkError("Give a reason for submitting on a student's behalf.")
        member_id = standing_of(session, assignment, upload.on_behalf.person).member_id
        terms = terms_for(assignment, team_standings(session, assignment, member_id))
        return member_id, _backdated(assignment, terms, upload.on_behalf.at, moment)
    if actor.is_staff:
        return actor.member_id, moment
    require_opened(assignment, moment)
    if upload.practice:
        return actor.member_id, moment
    team = team_standings(session, assignment, actor.member_id)
    terms = terms_for(assignment, team)
    require_open(assignment, terms, moment)
    if terms.attempts is not None and attempts_used(session, assignment, team_of(team[0])) >= terms.attempts:
        who = "Your team has" if len(team) > 1 else "You have"
        raise ConflictError(f"{who} used the {counted(terms.attempts, 'attempt')} allowed. --practice still works.")
    is_held = upload.hold == "always" or (upload.hold == "if-limited" and terms.attempts is not None)
    warnings = list(found.warnings)
    is_late = days_late(moment, terms.due_at, assignment.course.timezone) > 0
    if is_late and assignment.late_penalty and assignment.counts == "last" and team[0].attempts:
        warnings.append("It is late, and would replace your earlier attempt even if it scores less after the penalty.")
    if warnings and is_held and not _is_pressed(assignment, terms, moment):
        raise HeldError(f"Not handed in, and no attempt was used. {' '.join(warnings)}")
    return actor.member_id, moment


def _is_pressed(assignment: Assignment, terms: Terms, moment: datetime) -> bool:
    """Whether the due time, or the end of a late day, is about to pass."""
    now, soon = (days_late(at, terms.due_at, assignment.course.timezone) for at in (moment, moment + NO_TIME_TO_ASK))
    return soon > now


def _backdated(assignment: Assignment, terms: Terms, typed: str, now: datetime) -> datetime:
    if typed == "now":
        return now
    if typed in ("due", "late"):
        # Another system's flag says nothing of an extension that was given here.
        is_late = typed == "late" and terms.due_at == assignment.due_at
        return min(now, (terms.due_at or now) + timedelta(seconds=is_late))
    zone = assignment.course.timezone
    if (moment := read_time(typed, zone)) > now:
        raise BellmarkError(f"{spoken(moment, zone)} is still to come, so nothing can have arrived then.")
    return moment


def _queue(session: Session, actor: Actor, submission: Submission, behalf: OnBehalf | None, found: Inspection) -> None:
    assignment = submission.assignment
    version = live_version(assignment)
    session.add(submission)
    job = enqueue(session, "grade", version, found.needs, submission_id=submission.id, member_id=actor.member_id)
    detail = f"submission {submission.id}, as of {spoken(submission.arrived_at, assignment.course.timezone)}"
    cause = Cause(actor.name, "submit", detail, behalf.reason if behalf else "")
    settle_submission(session, submission, cause, always_record=behalf is not None)
    if found.rejection is not None:
        store_report(session, job, bare_report(submission, "rejected", found.rejection))
