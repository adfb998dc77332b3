"""Who is asking, and what they may reach. A token opens one course; only the admin's opens all."""

import hashlib
import secrets
from collections.abc import Collection
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, Literal

from sqlalchemy import ColumnElement, Row, bindparam, select, update
from sqlalchemy.orm import Session, joinedload

from grader.client.messages import Role
from grader.course.database import lock
from grader.course.errors import ForbiddenError, NotFoundError, UnknownTokenError
from grader.course.tables import Assignment, Course, Grading, Member, Standing, Submission, Token
from grader.course.terms import team_of

Rank = Role | Literal["admin"]
RANKS: tuple[Rank, ...] = ("student", "ta", "instructor", "admin")
WHO = {"ta": "course staff", "instructor": "an instructor", "admin": "the admin"}

TOKEN_HOLDERS = (
    select(Token.member_id, Member.role, Member.course_id, Member.roster_id, Member.dropped)
    .outerjoin(Member)
    .where(Token.revoked_at.is_(None))
)
_HOLDER = TOKEN_HOLDERS.where(Token.sha256 == bindparam("sha256"))
_LIVE = (
    select(Assignment).join(Course).where(Course.name == bindparam("course"), Assignment.live_version_id.is_not(None))
)
_ASSIGNMENT = _LIVE.where(Assignment.name == bindparam("name"))
_SUBMISSION = (
    select(Submission)
    .filter_by(id=bindparam("id"))
    .options(joinedload(Submission.job), joinedload(Submission.grading).undefer(Grading.report))
)


@dataclass(frozen=True)
class Actor:
    role: Rank
    member_id: int | None = None
    course_id: int | None = None
    name: str = "admin"  # as the audit log and marks show it

    @property
    def is_staff(self) -> bool:
        return self.role != "student"

    def belongs_to(self, course_id: int) -> bool:
        return self.role == "admin" or self.course_id == course_id

    def require(self, least: Rank) -> None:
        if RANKS.index(self.role) < RANKS.index(least):
            raise ForbiddenError(f"Only {WHO[least]} can do that.")


ADMIN = Actor("admin")


def authenticate(session: Session, token: str) -> Actor:
    return actor_from(session.connection().execute(_HOLDER, {"sha256": hashed(token)}).first())


def actor_from(found: Row[*tuple[Any, ...]] | None) -> Actor:
    """From one of TOKEN_HOLDERS."""
    if found is None:
        raise UnknownTokenError("The token is wrong or has been revoked. Your instructor can reissue it.")
    if found.dropped:
        raise UnknownTokenError("You have been dropped from this course. Ask your instructor if that is a mistake.")
    return ADMIN if found.member_id is None else Actor(found.role, found.member_id, found.course_id, found.roster_id)


def issue_token(session: Session, member_id: int | None) -> str:
    """A new token for a member, or with None for the admin. Only its hash is kept."""
    # The prefix marks it for secret scanners, and keeps a shell or a spreadsheet from seeing a leading "-".
    token = f"bm_{secrets.token_urlsafe(32)}"
    session.add(Token(sha256=hashed(token), member_id=member_id, created_at=datetime.now(UTC)))
    return token


def revoke_tokens(session: Session, member_ids: Collection[int]) -> int:
    return _revoke(session, Token.member_id.in_(member_ids))


def revoke_admin_tokens(session: Session, actor: Actor) -> int:
    actor.require("admin")
    return _revoke(session, Token.member_id.is_(None))


def find_course(session: Session, actor: Actor, name: str, least: Rank = "student") -> Course:
    course = session.scalar(select(Course).where(Course.name == name.lower()))
    if course is None or not actor.belongs_to(course.id):
        raise NotFoundError(f"There is no course {name!r} for this token.")
    actor.require(least)
    return course


def find_assignment(session: Session, actor: Actor, course: str, name: str, least: Rank = "student") -> Assignment:
    """An assignment that has a live spec."""
    assignment = session.scalar(_ASSIGNMENT, {"course": course.lower(), "name": name})
    if assignment is None or not actor.belongs_to(assignment.course_id):
        live = session.scalars(_LIVE, {"course": find_course(session, actor, course, least).name})
        names = ", ".join(sorted(each.name for each in live)) or "none yet"
        raise NotFoundError(f"{course} has no assignment {name!r}. It has: {names}.")
    actor.require(least)
    return assignment


def find_submission(session: Session, actor: Actor, submission_id: str, least: Rank = "student") -> Submission:
    submission = session.scalar(_SUBMISSION, {"id": submission_id})
    if (
        submission is None
        or not actor.belongs_to(submission.assignment.course_id)
        or not (actor.is_staff or _is_own(session, actor, submission))
    ):
        raise NotFoundError(f"There is no submission {submission_id!r} for this token.")
    actor.require(least)
    return submission


def take_turn(session: Session, course: Course) -> None:
    """Whatever may change a course's scores goes one at a time, and sees all that went before it."""
    lock(session, course)
    if session.get_bind().dialect.name != "sqlite":
        session.expire_all()


def assignment_to_change(session: Session, actor: Actor, course: str, name: str, least: Rank) -> Assignment:
    assignment = find_assignment(session, actor, course, name, least)
    take_turn(session, assignment.course)
    return assignment


def submission_to_change(session: Session, actor: Actor, submission_id: str, least: Rank) -> Submission:
    submission = find_submission(session, actor, submission_id, least)
    take_turn(session, submission.assignment.course)
    return submission


def _is_own(session: Session, actor: Actor, submission: Submission) -> bool:
    """A team shares its attempts, but not its members' practice."""
    if submission.member_id == actor.member_id:
        return True
    standing = session.get(Standing, (submission.assignment_id, actor.member_id))
    return standing is not None and not submission.practice and submission.member_id in team_of(standing)


def _revoke(session: Session, whose: ColumnElement[bool]) -> int:
    live = update(Token).where(whose, Token.revoked_at.is_(None))
    return len(session.scalars(live.values(revoked_at=datetime.now(UTC)).returning(Token.id)).all())


def hashed(token: str) -> str:
    # A token has 256 random bits, so a slow hash would add nothing.
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()
