"""Setting an assignment's rules, and releasing its results."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import UTC, datetime

from sqlalchemy import ColumnElement, func, select, update
from sqlalchemy.orm import Session

from grader.client.terms import ReleaseChange, RuleChange, Rules
from grader.course.access import Actor, assignment_to_change
from grader.course.audit import Cause, record
from grader.course.errors import ConflictError
from grader.course.standings import settle
from grader.course.tables import Assignment, Course, SpecVersion, Standing
from grader.course.terms import hidden_released, last_deadline, members_in
from grader.course.times import local, read_time, spoken

TIMES = ("opens_at", "due_at")


def rules_of(assignment: Assignment) -> Rules:
    rules = {field: getattr(assignment, field) for field in Rules.model_fields}
    zone = assignment.course.timezone
    return Rules(**rules | {field: rules[field] and local(rules[field], zone) for field in TIMES})


def change_rules(session: Session, actor: Actor, course: str, name: str, change: RuleChange) -> None:
    assignment = assignment_to_change(session, actor, course, name, "instructor")
    wanted = change.model_dump(exclude_unset=True, exclude={"reason"})
    wanted |= {field: read_time(wanted[field], assignment.course.timezone) for field in TIMES if wanted.get(field)}
    _apply(session, assignment, wanted, actor.name, change.reason)
    if "due_at" in wanted:
        _supersede_due_times(session, assignment)


def apply_due_of(session: Session, version: SpecVersion, who: str) -> None:
    """The due time that came with the upload, unless a later word has superseded it."""
    if version.due_at is not None:
        _apply(session, version.assignment, {"due_at": version.due_at}, who)
        _supersede_due_times(session, version.assignment, SpecVersion.number < version.number)


def _supersede_due_times(session: Session, assignment: Assignment, *which: ColumnElement[bool]) -> None:
    verifying = update(SpecVersion).filter_by(assignment_id=assignment.id, status="verifying")
    session.execute(verifying.where(*which).values(due_at=None))


def _apply(session: Session, assignment: Assignment, wanted: Mapping[str, object], who: str, reason: str = "") -> None:
    course = assignment.course
    changes = {field: value for field, value in wanted.items() if getattr(assignment, field) != value}
    if not changes:
        return
    detail = "; ".join(
        f"{field}: {_shown(getattr(assignment, field), course)} to {_shown(value, course)}"
        for field, value in changes.items()
    )
    with staying_closed(session, assignment):
        for field, value in changes.items():
            setattr(assignment, field, value)
        _require_sense(session, assignment)
    cause = Cause(who, "rules", detail, reason)
    record(session, course, cause, assignment)
    if changes.keys() != {"anonymous"}:  # which moves no score
        settle(session, course, assignment, cause)


@contextmanager
def staying_closed(session: Session, assignment: Assignment) -> Iterator[None]:
    """Around a change of times. Once hidden results are out, it may give nobody more time to submit."""
    was_released = hidden_released(session, assignment)
    yield
    if was_released:
        assignment.hidden_released = True
        deadline = last_deadline(session, assignment)
        if deadline is None or deadline >= datetime.now(UTC):
            raise ConflictError(
                f"The hidden results of {assignment.name} have been released, so nobody can get more time. "
                "Hand the work in yourself with `bellmark submit --for`, or first `bellmark release --withdraw`."
            )


def release(session: Session, actor: Actor, course: str, name: str, change: ReleaseChange) -> None:
    """Releasing everything also ends late submissions that have no limit in days."""
    assignment = assignment_to_change(session, actor, course, name, "instructor")
    if change.what == "everything":
        _require_deadlines_passed(session, assignment)
        assignment.hidden_released = True
    elif change.what == "marks":
        assignment.marks_released = True
    else:
        assignment.hidden_released, assignment.marks_released, assignment.release = False, False, "manual"
    record(session, assignment.course, Cause(actor.name, "release", change.what), assignment)


def _require_deadlines_passed(session: Session, assignment: Assignment) -> None:
    deadline, zone = last_deadline(session, assignment), assignment.course.timezone
    marks_only = "`bellmark release --marks` gives out the marks alone."
    if deadline is None:
        raise ConflictError(
            f"{assignment.name} has no due time, so students can still submit. "
            f"End it with `bellmark assignment set --due now`. {marks_only}"
        )
    if deadline >= datetime.now(UTC):
        extended = select(Standing).filter_by(assignment_id=assignment.id).order_by(Standing.extended_to.desc())
        last = session.scalar(extended.where(Standing.extended_to > assignment.due_at).limit(1))
        who = f"{last.member.roster_id} has an extension, and" if last else "Students"
        raise ConflictError(f"{who} can still submit until {spoken(deadline, zone)}. {marks_only}")


def _require_sense(session: Session, assignment: Assignment) -> None:
    if assignment.opens_at and assignment.due_at and assignment.opens_at >= assignment.due_at:
        raise ConflictError(f"{assignment.name} would be due before it opens.")
    if assignment.release == "automatic" and (assignment.due_at is None or assignment.late_days is None):
        raise ConflictError("An automatic release comes when nobody can submit, so it needs --due and --late-days.")
    teams = select(func.distinct(Standing.team)).where(Standing.assignment_id == assignment.id)
    if (largest := max(map(len, map(members_in, session.scalars(teams))), default=0)) > assignment.team_size:
        raise ConflictError(f"There is already a team of {largest}. Dissolve it before you lower the size.")


def _shown(value: object, course: Course) -> str:
    if isinstance(value, datetime):
        return spoken(value, course.timezone)
    return f"{value:g}" if isinstance(value, float) else str(value).lower()
