"""From attempts and terms to a score. It reads columns, and parses no report."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from typing import Any, NamedTuple

from sqlalchemy import Select, bindparam, func, select
from sqlalchemy.orm import Session, aliased

from grader.course.lateness import Lateness, days_late, lateness
from grader.course.tables import AsOf, Assignment, Course, Grading, Job, Outcome, Standing, Submission
from grader.course.terms import arrival, standings_of, team_of, terms_for


class Attempt(NamedTuple):
    arrived_at: datetime
    job_id: int  # orders those that arrived together
    id: str
    member_id: int
    as_of: AsOf | None
    outcome: Outcome | None  # None while it waits, and after a fault of the grader's
    max_score: float | None
    score: float | None
    open_points: float | None
    open_checks: int | None
    merit: float | None
    version_id: int | None
    outcomes: str | None


@dataclass(frozen=True)
class Result:
    submission_id: str | None = None  # the attempt that counts or, with none, the last
    submitted_at: datetime | None = None
    due_at: datetime | None = None
    score: float | None = None  # for the gradebook; None is no grade, which is not a zero
    raw_score: float | None = None  # the report's; None unless an attempt counts
    max_score: float | None = None
    open_points: float = 0
    open_checks: int = 0
    days_late: int = 0
    grace_days: int = 0
    penalty: float = 0
    attempts: int = 0  # all but the rejected, so also those that the grader has failed on
    pending: int = 0  # those with no result that may come to count
    version_id: int | None = None  # that graded the attempt that counts
    outcomes: str = ""  # of its checks, with all marks: for staff alone


@dataclass(frozen=True)
class Lens:
    """How gradings are read. The default is as they stand, for staff."""

    unmarked: Collection[int] = ()  # the assignments whose marks are left out
    regraded: Collection[int] = ()  # those read as if their regrade had been applied


AS_THEY_STAND = Lens()


def in_order(session: Session, course: Course) -> list[Assignment]:
    """By due time, which is the order in which grace days are spent."""
    query = select(Assignment).where(Assignment.course_id == course.id, Assignment.live_version_id.is_not(None))
    return list(session.scalars(query.order_by(Assignment.due_at.asc().nulls_last(), Assignment.id)))


def reckon(
    session: Session, assignments: Sequence[Assignment], member_ids: Collection[int] | None, lens: Lens = AS_THEY_STAND
) -> Iterator[tuple[Assignment, Standing, Result]]:
    """For these students, or with None for all. Grace days are right if no assignment that takes them is left out."""
    spent: defaultdict[int, int] = defaultdict(int)
    for assignment in assignments:
        if member_ids is None:
            wanted = list(session.scalars(select(Standing).filter_by(assignment_id=assignment.id)))
        else:
            wanted = standings_of(session, assignment, member_ids)
        everyone = {standing.member_id: standing for standing in wanted}
        if mates := {mate for standing in wanted for mate in team_of(standing)} - everyone.keys():
            everyone |= {standing.member_id: standing for standing in standings_of(session, assignment, mates)}
        sent = defaultdict(list)
        for attempt in attempts_of(session, assignment, None if member_ids is None else everyone.keys(), lens):
            sent[attempt.member_id].append(attempt)
        for standing in wanted:
            team = [everyone[mate] for mate in team_of(standing)]
            due_at = terms_for(assignment, team).due_at
            attempts = by_arrival(assignment, due_at, (each for mate in team for each in sent[mate.member_id]))
            grace = assignment.course.grace_days - spent[standing.member_id]
            grace = grace if assignment.grace_days is None else min(grace, assignment.grace_days)
            result = _result(assignment, standing, due_at, attempts, grace)
            spent[standing.member_id] += result.grace_days
            yield assignment, standing, result


def attempts_of(
    session: Session, assignment: Assignment, member_ids: Collection[int] | None, lens: Lens = AS_THEY_STAND
) -> list[Attempt]:
    """Without practice, in no order."""
    query = _attempts(assignment.id in lens.unmarked, assignment.id in lens.regraded, member_ids is None)
    which = {"assignment_id": assignment.id, "live_id": assignment.live_version_id, "member_ids": [*(member_ids or ())]}
    return list(map(Attempt._make, session.execute(query, which)))


@cache
def _attempts(unmarked: bool, regraded: bool, of_everyone: bool) -> Select[*tuple[Any, ...]]:
    figures = (Grading.marked_score, Grading.marked_open_points, Grading.marked_open_checks, Grading.marked_merit)
    if unmarked:
        figures = (Grading.score, Grading.open_points, Grading.open_checks, Grading.merit)
    in_force: Any = Submission.grading_id
    if regraded:
        newer = aliased(Grading)
        newest = select(func.max(newer.id)).where(
            newer.submission_id == Submission.id, newer.version_id + 0 == bindparam("live_id")
        )  # "+ 0" keeps SQLite to the index on submissions: the one on versions holds the whole class
        in_force = func.coalesce(newest.correlate(Submission).scalar_subquery(), Submission.grading_id)
    query = (
        select(Submission.arrived_at, Job.id, Submission.id, Submission.member_id, Submission.as_of)
        .add_columns(Grading.status, Grading.max_score, *figures, Grading.version_id, Grading.outcomes)
        .select_from(Submission)
        .join(Job, (Job.submission_id == Submission.id) & (Job.kind == "grade"))
        .outerjoin(Grading, Grading.id == in_force)
        .where(Submission.assignment_id == bindparam("assignment_id"), ~Submission.practice)
    )
    return query if of_everyone else query.where(Submission.member_id.in_(bindparam("member_ids")))


def by_arrival(assignment: Assignment, due_at: datetime | None, attempts: Iterable[Attempt]) -> list[Attempt]:
    """Oldest first, each with the time that it counts as having arrived."""
    return sorted(
        each._replace(arrived_at=arrival(assignment, due_at, each.arrived_at, each.as_of)) if each.as_of else each
        for each in attempts
    )


def _result(
    assignment: Assignment, standing: Standing, due_at: datetime | None, attempts: list[Attempt], grace: int
) -> Result:
    overridden = None if standing.excused else standing.override
    if not attempts:
        return Result(due_at=due_at, score=overridden)
    zone, rate = assignment.course.timezone, assignment.late_penalty

    def late(attempt: Attempt) -> Lateness:
        return lateness(days_late(attempt.arrived_at, due_at, zone), rate, grace)

    def worth(attempt: Attempt, points: float | None) -> tuple[float, int, Attempt]:
        """Of equals, the one that spends the fewest grace days, and then the later."""
        cost = late(attempt)
        return cost.applied_to(points or 0), -cost.grace_days, attempt

    graded = [attempt for attempt in attempts if attempt.outcome == "graded"]
    waiting = [attempt for attempt in attempts if attempt.outcome is None]
    chosen_id = standing.chosen_id if standing.chosen_by_staff or assignment.counts == "choice" else None
    counted = next((attempt for attempt in graded if attempt.id == chosen_id), None)
    if counted:
        rivals = []
    elif assignment.counts == "best":
        counted, rivals = max(graded, key=lambda each: worth(each, each.merit), default=None), waiting
        if counted and not counted.open_checks:  # merit chose what to mark; among final results the score decides
            counted = max((each for each in graded if not each.open_checks), key=lambda each: worth(each, each.score))
    else:
        counted = graded[-1] if graded else None
        rivals = [attempt for attempt in waiting if not counted or attempt > counted or attempt.id == chosen_id]
    shown = counted or (waiting or attempts)[-1]
    cost = late(shown)
    is_scored = counted is not None and not standing.excused and overridden is None
    return Result(
        submission_id=shown.id,
        submitted_at=shown.arrived_at,
        due_at=due_at,
        score=cost.applied_to(shown.score or 0) if is_scored else overridden,
        raw_score=shown.score,
        max_score=shown.max_score if is_scored else None,
        open_points=(shown.open_points or 0) if is_scored else 0,
        open_checks=(shown.open_checks or 0) if is_scored else 0,
        days_late=cost.days,
        grace_days=cost.grace_days if is_scored else 0,
        penalty=cost.penalty if is_scored else 0,
        attempts=len(graded) + len(waiting),
        pending=len(rivals),
        version_id=counted.version_id if counted else None,
        outcomes=shown.outcomes or "",
    )
