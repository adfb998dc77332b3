"""When a student may submit, with whom, and what has been released."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Literal

from sqlalchemy import bindparam, func, select
from sqlalchemy.orm import Session

from grader.course.errors import ConflictError
from grader.course.lateness import days_after
from grader.course.tables import AsOf, Assignment, SpecVersion, Standing
from grader.course.times import spoken

_STANDINGS = (
    select(Standing)
    .where(Standing.assignment_id == bindparam("assignment_id"), Standing.member_id.in_(bindparam("member_ids")))
    .order_by(Standing.member_id)
)


@dataclass(frozen=True)
class Terms:
    due_at: datetime | None
    closes_at: datetime | None
    attempts: int | None


def team_key(member_ids: Iterable[int]) -> str:
    return ",".join(map(str, sorted(set(member_ids))))


def members_in(key: str) -> list[int]:
    return [int(each) for each in key.split(",") if each]


def team_of(standing: Standing) -> list[int]:
    """A student who works alone is a team of one."""
    return members_in(standing.team) or [standing.member_id]


def standings_of(session: Session, assignment: Assignment, member_ids: Iterable[int]) -> list[Standing]:
    wanted = sorted(set(member_ids))
    at_hand = [session.identity_map.get(session.identity_key(Standing, (assignment.id, each))) for each in wanted]
    if all(at_hand):
        return list(filter(None, at_hand))
    return list(session.scalars(_STANDINGS, {"assignment_id": assignment.id, "member_ids": wanted}))


def team_standings(session: Session, assignment: Assignment, member_id: int | None) -> list[Standing]:
    """Empty for the staff's own trials."""
    own = [] if member_id is None else standings_of(session, assignment, [member_id])
    return standings_of(session, assignment, team_of(own[0])) if own and own[0].team else own


def live_version(assignment: Assignment) -> SpecVersion:
    assert assignment.live_version is not None
    return assignment.live_version


def terms_for(assignment: Assignment, team: Sequence[Standing]) -> Terms:
    """A team hands in together, so it has the best terms of any of its members."""
    due_at = _extended(assignment, [each.extended_to for each in team])
    extra = max((each.extra_attempts for each in team), default=0)
    return Terms(due_at, _closing(assignment, due_at), assignment.attempts and assignment.attempts + extra)


def arrival(assignment: Assignment, due_at: datetime | None, arrived_at: datetime, as_of: AsOf | None) -> datetime:
    """When a submission counts as having arrived, for a team that is due at `due_at`."""
    if as_of is None or due_at is None:
        return arrived_at
    # Another system's flag says nothing of an extension that was given here.
    is_late = as_of == "late" and due_at == assignment.due_at
    return min(arrived_at, due_at + timedelta(seconds=is_late))


def last_deadline(session: Session, assignment: Assignment) -> datetime | None:
    """The latest time that anyone has been promised: their closing time or, with none, their due time."""
    latest = session.scalar(select(func.max(Standing.extended_to)).where(Standing.assignment_id == assignment.id))
    due_at = _extended(assignment, [latest])
    return _closing(assignment, due_at) or due_at


def hidden_released(session: Session, assignment: Assignment) -> bool:
    if assignment.hidden_released or assignment.release == "manual":
        return assignment.hidden_released
    if assignment.due_at is None or assignment.due_at > datetime.now(UTC):  # spares a pass over the class
        return False
    deadline = last_deadline(session, assignment)
    return deadline is not None and deadline < datetime.now(UTC)


def marks_released(session: Session, assignment: Assignment) -> bool:
    return assignment.marks_released or hidden_released(session, assignment)


def state_at(assignment: Assignment, terms: Terms, moment: datetime) -> Literal["not open", "open", "late", "closed"]:
    if assignment.opens_at and moment < assignment.opens_at:
        return "not open"
    if assignment.hidden_released or (terms.closes_at and moment > terms.closes_at):
        return "closed"
    return "late" if terms.due_at and moment > terms.due_at else "open"


def require_opened(assignment: Assignment, moment: datetime) -> None:
    if assignment.opens_at and moment < assignment.opens_at:
        raise ConflictError(f"{assignment.name} opens on {spoken(assignment.opens_at, assignment.course.timezone)}.")


def require_open(assignment: Assignment, terms: Terms, moment: datetime) -> None:
    require_opened(assignment, moment)
    if terms.closes_at and moment > terms.closes_at:
        when = spoken(terms.closes_at, assignment.course.timezone)
        raise ConflictError(f"{assignment.name} closed on {when}. Only your instructor can extend that.")
    if assignment.hidden_released:
        raise ConflictError(f"{assignment.name} is closed, since its hidden results have been released.")


def _extended(assignment: Assignment, extensions: Iterable[datetime | None]) -> datetime | None:
    """An extension never leaves a student with less time than the class has."""
    return assignment.due_at and max([assignment.due_at, *filter(None, extensions)])


def _closing(assignment: Assignment, due_at: datetime | None) -> datetime | None:
    if due_at is None or assignment.late_days is None:
        return None
    return days_after(due_at, assignment.late_days, assignment.course.timezone)
