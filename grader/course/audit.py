"""The record of every change to a score: who, when, from what, to what, and why."""

from dataclasses import asdict, dataclass
from datetime import UTC, datetime

from sqlalchemy import select
from sqlalchemy.orm import Session

from grader.client.terms import AuditEntry
from grader.course.tables import Assignment, AuditRow, Course, Member
from grader.course.times import local

GRADER = "(the grader)"


@dataclass(frozen=True)
class Cause:
    actor: str
    action: str
    detail: str = ""
    reason: str = ""


def record(
    session: Session,
    course: Course,
    cause: Cause,
    assignment: Assignment | None = None,
    member_id: int | None = None,
    before: float | None = None,
    after: float | None = None,
) -> None:
    where = {"course_id": course.id, "assignment_id": assignment and assignment.id, "member_id": member_id}
    session.add(AuditRow(**where, **asdict(cause), at=datetime.now(UTC), before=before, after=after))


def entries(
    session: Session, course: Course, assignment: Assignment | None, member: Member | None, last: int
) -> list[AuditEntry]:
    """The `last` ones, oldest first."""
    query = (
        select(AuditRow, Assignment.name, Member.roster_id)
        .outerjoin(Assignment, Assignment.id == AuditRow.assignment_id)
        .outerjoin(Member, Member.id == AuditRow.member_id)
        .where(AuditRow.course_id == course.id)
    )
    if assignment is not None:
        query = query.where(AuditRow.assignment_id == assignment.id)
    if member is not None:
        query = query.where(AuditRow.member_id == member.id)
    return [
        AuditEntry(
            at=local(row.at, course.timezone),
            assignment=name,
            student=student,
            **{field: getattr(row, field) for field in ("actor", "action", "detail", "before", "after", "reason")},
        )
        for row, name, student in reversed(session.execute(query.order_by(AuditRow.id.desc()).limit(last)).all())
    ]
