"""Taking in a submission: whether it may be made, whose it is, and when it counts as having arrived."""

import hashlib
import secrets
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta

from sqlalchemy import bindparam, select
from sqlalchemy.orm import Session
from sqlalchemy.orm.attributes import set_committed_value

from grader.client.messages import Hold, SubmissionState
from grader.course.access import Actor, Rank, assignment_to_change, find_assignment, find_submission
from grader.course.allowances import standing_of
from grader.course.audit import Cause
from grader.course.database import Database
from grader.course.errors import ConflictError, HeldError
from grader.course.inspection import Inspection, inspect
from grader.course.lateness import days_late
from grader.course.queue import UNKNOWN_NEEDS, enqueue
from grader.course.results import store_report
from grader.course.scores import attempts_used
from grader.course.standings import settle_submission
from grader.course.storage import save_archive
from grader.course.submissions import bare_report, submission_state
from grader.course.tables import AsOf, Assignment, Standing, Submission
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
AS_OF: dict[AsOf, str] = {"due": "on time", "late": "one day late"}

_SENT_BEFORE = select(Submission.id).filter_by(upload_key=bindparam("upload_key"))


@dataclass(frozen=True)
class OnBehalf:
    person: str
    reason: str
    at: str = "now"  # a typed time; or "due" for on time, or "late" for within the first late day

    def __post_init__(self) -> None:
        if not self.reason.strip():
            raise BellmarkError("Give a reason for submitting on a student's behalf.")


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
    behalf = upload.on_behalf
    least: Rank = "instructor" if behalf else "student"
    with database.read() as session:
        assignment = find_assignment(session, actor, course, name, least)
        assignment_id, inspected_by = assignment.id, live_version(assignment)
        member_id = standing_of(session, assignment, behalf.person).member_id if behalf else actor.member_id
    found = inspect(database, inspected_by.archive_sha256, upload.name, upload.archive, warn=upload.hold is not None)
    # What one instructor has handed in for a student, another does not hand in again.
    scope = (assignment_id, member_id, upload.key, *["on behalf"] * bool(behalf))
    upload_key = hashlib.sha256(ascii(scope).encode()).hexdigest()
    with database.write() as session:
        sha256 = save_archive(session, upload.archive)
        assignment = assignment_to_change(session, actor, course, name, least)
        team = team_standings(session, assignment, member_id)
        if earlier := session.scalar(_SENT_BEFORE, {"upload_key": upload_key}):
            submission = find_submission(session, actor, earlier)
            if (submission.archive_sha256, submission.practice) != (sha256, upload.practice):
                raise ConflictError("That Idempotency-Key was already used for another upload.")
        else:
            if not actor.is_staff:  # who are bound by no deadline and no limit
                _require_admissible(session, assignment, team, upload, found)
            elif len(team) > 1 and not (behalf or upload.practice):
                raise ConflictError("This would count for the team that you were in as a student. Use --practice.")
            arrived_at, as_of = _timed(assignment, upload)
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
                as_of=as_of,
            )
            if assignment.live_version_id != inspected_by.id:
                found = replace(found, needs=UNKNOWN_NEEDS)
            _queue(session, actor, submission, behalf, found)
        state = submission_state(session, actor, submission)
    return state.model_copy(update={"warnings": found.warnings})


def _require_admissible(
    session: Session, assignment: Assignment, team: list[Standing], upload: Upload, found: Inspection
) -> None:
    moment = upload.arrived_at
    require_opened(assignment, moment)
    if upload.practice:
        return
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


def _is_pressed(assignment: Assignment, terms: Terms, moment: datetime) -> bool:
    """Whether the due time, or the end of a late day, is about to pass."""
    now, soon = (days_late(at, terms.due_at, assignment.course.timezone) for at in (moment, moment + NO_TIME_TO_ASK))
    return soon > now


def _timed(assignment: Assignment, upload: Upload) -> tuple[datetime, AsOf | None]:
    typed, zone = upload.on_behalf.at if upload.on_behalf else "now", assignment.course.timezone
    if typed == "now":
        return upload.arrived_at, None
    if typed in AS_OF:
        return upload.arrived_at, typed
    if (moment := read_time(typed, zone)) > upload.arrived_at:
        raise BellmarkError(f"{spoken(moment, zone)} is still to come, so nothing can have arrived then.")
    return moment, None


def _queue(session: Session, actor: Actor, submission: Submission, behalf: OnBehalf | None, found: Inspection) -> None:
    assignment = submission.assignment
    version = live_version(assignment)
    session.add(submission)
    job = enqueue(session, "grade", version, found.needs, submission_id=submission.id, member_id=actor.member_id)
    set_committed_value(submission, "job", job)  # or it would be read back
    as_of = submission.as_of
    when = AS_OF[as_of] if as_of else f"of {spoken(submission.arrived_at, assignment.course.timezone)}"
    detail = f"submission {submission.id}, as {when}"
    cause = Cause(actor.name, "submit", detail, behalf.reason if behalf else "")
    settle_submission(session, submission, cause, always_record=behalf is not None)
    if found.rejection is not None:
        store_report(session, job, bare_report(submission, "rejected", found.rejection))
