"""A course as a whole: its grace days, its audit log, and its end."""

from datetime import UTC, datetime

from sqlalchemy import delete, exists, select
from sqlalchemy.orm import Session

from grader.client.messages import CourseInfo
from grader.client.terms import AuditEntry, CourseChange
from grader.course.access import Actor, find_assignment, find_course, take_turn
from grader.course.audit import Cause, entries, record
from grader.course.errors import ConflictError
from grader.course.people import Directory
from grader.course.reckoning import in_order
from grader.course.standings import settle
from grader.course.tables import Archive, Course, SpecVersion, Submission
from grader.course.terms import last_deadline
from grader.course.times import spoken


def list_courses(session: Session, actor: Actor) -> list[CourseInfo]:
    """For the admin all, and for anyone else their own."""
    courses = session.scalars(select(Course).order_by(Course.name))
    return [_info(course) for course in courses if actor.belongs_to(course.id)]


def change_course(session: Session, actor: Actor, name: str, change: CourseChange) -> CourseInfo:
    course = find_course(session, actor, name, "instructor")
    take_turn(session, course)
    cause = Cause(actor.name, "rules", f"grace_days: {course.grace_days} to {change.grace_days}", change.reason)
    course.grace_days = change.grace_days
    record(session, course, cause)
    settle(session, course, None, cause)
    return _info(course)


def audit_log(
    session: Session, actor: Actor, name: str, assignment: str | None, person: str | None, last: int
) -> list[AuditEntry]:
    """For instructors alone: it ties names to submissions, which anonymous marking keeps from TAs."""
    course = find_course(session, actor, name, "instructor")
    within = find_assignment(session, actor, name, assignment) if assignment else None
    return entries(session, course, within, Directory(session, course).find(person) if person else None, last)


def delete_course(session: Session, actor: Actor, name: str, confirmation: str) -> CourseInfo:
    """Its people, tokens, specs, submissions, evidence, marks and audit log go for good."""
    course = find_course(session, actor, name, "instructor")
    take_turn(session, course)
    if confirmation.strip().lower() != course.name:
        raise ConflictError(f"Nothing was deleted. To confirm, give the course's name, {course.name}, again.")
    for assignment in in_order(session, course):
        if (deadline := last_deadline(session, assignment)) and deadline > datetime.now(UTC):
            when = spoken(deadline, course.timezone)
            raise ConflictError(f"The course is not finished: {assignment.name} takes work until {when}.")
    info = _info(course)
    session.execute(delete(Course).filter_by(id=course.id))
    in_use = (exists().where(table.archive_sha256 == Archive.sha256) for table in (Submission, SpecVersion))
    session.execute(delete(Archive).where(*(~used for used in in_use)))
    return info


def _info(course: Course) -> CourseInfo:
    return CourseInfo(name=course.name, timezone=course.timezone, grace_days=course.grace_days)
