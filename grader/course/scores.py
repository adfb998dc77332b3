"""Each student's standing. It is read from columns, and no report is parsed."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import case, func, select
from sqlalchemy.orm import Session

from grader.client.messages import ScoreRow
from grader.course.access import Actor, find_assignment
from grader.course.submissions import is_late
from grader.course.tables import Assignment, Grading, Job, Member, Submission
from grader.course.times import local
from grader.report.model import ReportStatus


@dataclass(frozen=True)
class Attempt:
    submission_id: str
    arrived_at: datetime
    status: ReportStatus
    score: float | None
    max_score: float | None
    open_points: float | None


def scores(session: Session, actor: Actor, course: str, assignment_name: str) -> list[ScoreRow]:
    """For staff a row for every student, and for a student their own."""
    assignment = find_assignment(session, actor, course, assignment_name)
    only = None if actor.is_staff else actor.member_id
    students = select(Member).filter_by(course_id=assignment.course_id, role="student").order_by(Member.roster_id)
    if only is not None:
        students = students.filter_by(id=only)
    attempts = attempts_by_member(session, assignment, only)
    return [_row(assignment, student, attempts[student.id]) for student in session.scalars(students)]


def attempts_by_member(
    session: Session, assignment: Assignment, only: int | None = None
) -> defaultdict[int | None, list[Attempt]]:
    """Oldest first, without practice."""
    query = (
        select(
            Submission.member_id,
            Submission.id,
            Submission.arrived_at,
            func.coalesce(Grading.status, case((Job.state == "failed", "error"), else_=Job.state)),
            Grading.score,
            Grading.max_score,
            Grading.open_points,
        )
        .join(Job, (Job.submission_id == Submission.id) & (Job.kind == "grade"))
        .outerjoin(Grading, Grading.id == Submission.grading_id)
        .where(Submission.assignment_id == assignment.id, ~Submission.practice)
        .order_by(Submission.arrived_at, Job.id)
    )
    if only is not None:
        query = query.where(Submission.member_id == only)
    attempts = defaultdict(list)
    for row in session.execute(query):
        attempts[row.member_id].append(Attempt(*row[1:]))
    return attempts


def counted_attempt(attempts: Sequence[Attempt]) -> Attempt | None:
    """The graded attempt that arrived last, in whichever order they were graded."""
    return next((attempt for attempt in reversed(attempts) if attempt.status == "graded"), None)


def _row(assignment: Assignment, student: Member, attempts: Sequence[Attempt]) -> ScoreRow:
    assert assignment.live_version is not None
    row = ScoreRow(
        id=student.roster_id,
        email=student.email,
        name=student.name,
        max_score=assignment.live_version.max_score,
    )
    if not attempts:
        return row
    counted = counted_attempt(attempts)
    shown = counted or attempts[-1]
    newer = attempts[attempts.index(counted) + 1 :] if counted else attempts
    return row.model_copy(
        update={
            "status": shown.status,
            "score": shown.score,
            "max_score": counted.max_score if counted else row.max_score,
            "open_points": shown.open_points or 0.0,
            "submission_id": shown.submission_id,
            "submitted_at": local(shown.arrived_at, assignment.course.timezone),
            "late": is_late(shown.arrived_at, assignment.due_at),
            "attempts": sum(attempt.status not in ("rejected", "error") for attempt in attempts),
            "pending": sum(attempt.status != "rejected" for attempt in newer),
        }
    )
