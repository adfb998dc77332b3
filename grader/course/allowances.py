"""What is decided for one student: an extension, an override, an excuse, and the attempt that counts."""

from datetime import UTC, datetime

from sqlalchemy.orm import Session

from grader.client.messages import ScoreRow
from grader.client.terms import Choice, Exemption, Extension, Override
from grader.course.access import Actor, assignment_to_change, submission_to_change
from grader.course.audit import Cause
from grader.course.errors import ConflictError, ForbiddenError
from grader.course.lateness import days_after
from grader.course.people import Directory
from grader.course.rules import staying_closed
from grader.course.scores import own_row, staff_rows
from grader.course.standings import settle
from grader.course.tables import Assignment, Standing
from grader.course.terms import live_version, require_open, team_of, team_standings, terms_for
from grader.course.times import read_time, spoken
from grader.errors import BellmarkError

MOST_TIMES_THE_POINTS = 3  # leaves room for a bonus, and catches a slipped decimal point


def standing_of(session: Session, assignment: Assignment, person: str, *, even_dropped: bool = False) -> Standing:
    member = Directory(session, assignment.course).find(person)
    if member.role != "student" or (member.dropped and not even_dropped):
        raise ConflictError(f"{member.roster_id} {'has been dropped' if member.dropped else 'is not a student'}.")
    return session.get_one(Standing, (assignment.id, member.id))


def extend(session: Session, actor: Actor, course: str, name: str, change: Extension) -> ScoreRow:
    assignment = assignment_to_change(session, actor, course, name, "instructor")
    # A dropped student's extension holds up the release until it is taken back.
    standing, details = standing_of(session, assignment, change.person, even_dropped=change.days == 0), []
    if change.until is not None or change.days is not None:
        until = _extended_to(assignment, change)
        with staying_closed(session, assignment):
            standing.extended_to = until
        details.append(f"due {spoken(until, assignment.course.timezone)}" if until else "due with the class")
    if change.attempts is not None:
        standing.extra_attempts = change.attempts
        details.append(f"extra attempts: {change.attempts}")
    if not details:
        raise BellmarkError("An extension needs a new due time, a number of days, or a number of attempts.")
    cause = Cause(actor.name, "extend", "; ".join(details), change.reason)
    return _settled(session, actor, assignment, standing, cause, team_of(standing))


def override(session: Session, actor: Actor, course: str, name: str, change: Override) -> ScoreRow:
    """The score stands in for the whole result, late penalty included, until it is taken back."""
    assignment = assignment_to_change(session, actor, course, name, "instructor")
    standing, points = standing_of(session, assignment, change.person), live_version(assignment).max_score
    if change.score is not None and change.score > MOST_TIMES_THE_POINTS * points:
        raise BellmarkError(f"{change.score:g} is over {MOST_TIMES_THE_POINTS} times the {points:g} points there are.")
    if change.score is not None and standing.excused:
        raise ConflictError(f"{standing.member.roster_id} is excused, and so has no score. Undo that first.")
    standing.override = None if change.score is None else round(change.score, 2)
    cause = Cause(actor.name, "override", "undone" * (change.score is None), change.reason)
    return _settled(session, actor, assignment, standing, cause, [standing.member_id])


def excuse(session: Session, actor: Actor, course: str, name: str, change: Exemption) -> ScoreRow:
    assignment = assignment_to_change(session, actor, course, name, "instructor")
    standing = standing_of(session, assignment, change.person)
    standing.excused = not change.undo
    cause = Cause(actor.name, "excuse", "undone" * change.undo, change.reason)
    return _settled(session, actor, assignment, standing, cause, [standing.member_id])


def choose(session: Session, actor: Actor, submission_id: str, change: Choice) -> ScoreRow:
    """Makes this attempt count, for the whole team. An instructor's choice stands under any rule."""
    submission = submission_to_change(session, actor, submission_id, "instructor" if actor.is_staff else "student")
    assignment = submission.assignment
    team = team_standings(session, assignment, submission.member_id)
    if not team or submission.practice or (submission.grading and submission.grading.status == "rejected"):
        raise ConflictError(f"{submission.id} is not a student's attempt, so it cannot count.")
    if not actor.is_staff:
        if assignment.counts != "choice":
            raise ForbiddenError(f"In {assignment.name} the {assignment.counts} attempt counts. There is no choice.")
        if any(standing.chosen_by_staff for standing in team):
            raise ForbiddenError("Your instructor has chosen the attempt that counts.")
        require_open(assignment, terms_for(assignment, team), datetime.now(UTC))
    elif not change.reason:
        raise BellmarkError("Give a reason for choosing a student's attempt.")
    for standing in team:
        standing.chosen_id = None if change.undo else submission.id
        standing.chosen_by_staff = actor.is_staff and not change.undo
    cause = Cause(actor.name, "choose", "undone" if change.undo else f"submission {submission.id}", change.reason)
    return _settled(session, actor, assignment, team[0], cause, team_of(team[0]))


def _extended_to(assignment: Assignment, change: Extension) -> datetime | None:
    zone = assignment.course.timezone
    if assignment.due_at is None:
        raise ConflictError(f"{assignment.name} has no due time to extend.")
    if change.until is None:
        return days_after(assignment.due_at, change.days, zone) if change.days else None
    if change.days is not None:
        raise BellmarkError("Give a new due time or a number of days, and not both.")
    if (until := read_time(change.until, zone)) <= assignment.due_at:
        raise ConflictError(f"That is no extension: the class has until {spoken(assignment.due_at, zone)}.")
    return until


def _settled(
    session: Session, actor: Actor, assignment: Assignment, standing: Standing, cause: Cause, member_ids: list[int]
) -> ScoreRow:
    settle(session, assignment.course, assignment, cause, member_ids, always_record=True)
    if actor.is_staff:
        return staff_rows(session, actor, assignment, [standing])[0]
    return own_row(session, actor, assignment)
