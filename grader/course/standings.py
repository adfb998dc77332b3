"""The stored results. `settle` is their only writer, so no score can change without its line in the audit log.

Whoever calls these has taken the course's turn (`access.take_turn`).
"""

import secrets
from collections.abc import Collection
from dataclasses import replace
from typing import Any

from sqlalchemy import exists, insert, select
from sqlalchemy.orm import Session

from grader.course.audit import Cause, record
from grader.course.reckoning import in_order, reckon
from grader.course.tables import Assignment, Course, Member, Standing, Submission
from grader.course.terms import team_standings


def seat_students(session: Session, course: Course) -> None:
    """Gives every student a standing in every assignment. Staff have none until they become students."""
    seated = exists().where(Standing.assignment_id == Assignment.id, Standing.member_id == Member.id)
    pairs = select(Assignment.id, Member.id, Assignment.due_at).join(Member, Member.course_id == Assignment.course_id)
    new: list[dict[str, Any]] = [
        {"assignment_id": assignment_id, "member_id": member_id, "due_at": due_at, "alias": secrets.token_hex(4)}
        for assignment_id, member_id, due_at in session.execute(
            pairs.where(Assignment.course_id == course.id, Member.role == "student", ~seated)
        )
    ]
    if not new:
        return
    session.execute(insert(Standing), new)
    newcomers = {row["member_id"] for row in new}
    senders = select(Submission.member_id).join(Member).where(Member.course_id == course.id).distinct()
    if former_staff := newcomers.intersection(session.scalars(senders)):
        settle(session, course, None, Cause("(the roster)", "enrol"), former_staff)


def bound_up_with(session: Session, course: Course, assignment: Assignment | None) -> list[Assignment]:
    """A grace day spent here is missing there, so a change in one assignment may reach the others."""
    return [assignment] if assignment is not None and not course.grace_days else in_order(session, course)


def settle(
    session: Session,
    course: Course,
    assignment: Assignment | None,
    cause: Cause,
    member_ids: Collection[int] | None = None,
    *,
    always_record: bool = False,
) -> None:
    """Brings these students' results up to date, or with None everyone's, and records each score that moves."""
    session.flush()
    # All are worked out before any is changed, so that the writes go in one batch.
    results = list(reckon(session, bound_up_with(session, course, assignment), member_ids))
    for each, standing, result in results:
        is_elsewhere = assignment is not None and each is not assignment
        if standing.score != result.score or (always_record and not is_elsewhere):
            why = cause
            if assignment is not None and is_elsewhere:
                why = replace(cause, detail=f"grace days moved by {assignment.name}: {cause.detail}")
            record(session, course, why, each, standing.member_id, standing.score, result.score)
        for field, value in vars(result).items():
            if getattr(standing, field) != value:
                setattr(standing, field, value)
    session.flush()


def settle_submission(session: Session, submission: Submission, cause: Cause, *, always_record: bool = False) -> None:
    """For all whose attempt it is."""
    assignment = submission.assignment
    if not submission.practice and (team := team_standings(session, assignment, submission.member_id)):
        member_ids = [standing.member_id for standing in team]
        settle(session, assignment.course, assignment, cause, member_ids, always_record=always_record)
