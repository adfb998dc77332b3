"""Students' standings as rows, each with all that must be said beside its score."""

import math
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

from sqlalchemy import ColumnElement, Select, func, or_, select
from sqlalchemy.orm import Session, contains_eager

from grader.client.messages import ScoreRow
from grader.client.review import Listing, Search
from grader.client.terms import AttemptRow
from grader.course.access import Actor, find_assignment
from grader.course.anonymity import ALIAS_PREFIX, is_blind, label
from grader.course.lateness import days_late
from grader.course.outcomes import fragment
from grader.course.reckoning import Lens, Result, attempts_of, by_arrival, reckon
from grader.course.standings import bound_up_with
from grader.course.tables import Assignment, Job, Member, Standing, Submission
from grader.course.terms import live_version, marks_released, members_in, team_of
from grader.course.times import local
from grader.report.model import ReportStatus
from grader.report.text import counted, number

MOST_LOOKED_UP = 1000  # students; for more, one pass over the assignment is quicker
Unfinished = dict[str, tuple[int | None, ReportStatus]]  # by submission: who sent it, and how it stands


def scores(session: Session, actor: Actor, course: str, name: str, search: Search) -> Listing:
    """For staff the students who fit the search, and for a student their own row."""
    assignment = find_assignment(session, actor, course, name)
    if not actor.is_staff:
        return Listing(total=1, page=1, pages=1, rows=(own_row(session, actor, assignment),))
    blind = is_blind(actor, assignment)
    query = enrolled(assignment).where(*_conditions(search, blind))
    total = session.scalars(select(func.count()).select_from(query.subquery())).one()
    size = search.per_page or max(total, 1)
    query = query.order_by(*_order(search, blind)).limit(size).offset((search.page - 1) * size)
    rows = staff_rows(session, actor, assignment, session.scalars(query).all())
    return Listing(total=total, page=search.page, pages=max(1, math.ceil(total / size)), rows=tuple(rows))


def is_enrolled(assignment: Assignment) -> ColumnElement[bool]:
    """For a query that joins standings to their members."""
    return (Standing.assignment_id == assignment.id) & (Member.role == "student") & ~Member.dropped


def enrolled(assignment: Assignment) -> Select[Standing]:
    return select(Standing).join(Member).options(contains_eager(Standing.member)).where(is_enrolled(assignment))


def staff_rows(session: Session, actor: Actor, assignment: Assignment, standings: Sequence[Standing]) -> list[ScoreRow]:
    return _rows(session, assignment, [(each, each) for each in standings], blind=is_blind(actor, assignment))


def own_results(
    session: Session, actor: Actor, assignments: Sequence[Assignment]
) -> dict[Assignment, tuple[Standing, Result]]:
    """A student's results as they may know them: without the marks that have not been released."""
    lens = Lens(unmarked=[each.id for each in assignments if not marks_released(session, each)])
    return {
        # A TA may have overruled a check that the grader had decided. Until that is released, it reads as open.
        assignment: (standing, replace(result, open_checks=result.open_checks or int(result.score != standing.score)))
        for assignment, standing, result in reckon(session, assignments, [actor.member_id or 0], lens)
    }


def own_result(session: Session, actor: Actor, assignment: Assignment) -> tuple[Standing, Result]:
    return own_results(session, actor, bound_up_with(session, assignment.course, assignment))[assignment]


def own_row(session: Session, actor: Actor, assignment: Assignment) -> ScoreRow:
    return row_of(session, assignment, *own_result(session, actor, assignment))


def row_of(session: Session, assignment: Assignment, standing: Standing, result: Result) -> ScoreRow:
    return _rows(session, assignment, [(standing, result)], blind=False)[0]


def attempt_rows(
    session: Session, assignment: Assignment, standing: Standing, result: Result | Standing, *, marked: bool
) -> tuple[AttemptRow, ...]:
    """Oldest first, without practice."""
    zone, team = assignment.course.timezone, team_of(standing)
    waiting = unfinished(session, assignment, team)
    attempts = attempts_of(session, assignment, team, Lens(unmarked=[] if marked else [assignment.id]))
    return tuple(
        AttemptRow(
            id=attempt.id,
            arrived_at=local(attempt.arrived_at, zone),
            status=attempt.outcome or waiting.get(attempt.id, (None, "running"))[1],
            score=attempt.score,
            max_score=attempt.max_score,
            open_points=attempt.open_points or 0,
            days_late=days_late(attempt.arrived_at, result.due_at, zone),
            counts=attempt.id == result.submission_id and attempt.outcome == "graded",
        )
        for attempt in by_arrival(assignment, result.due_at, attempts)
    )


def attempts_used(session: Session, assignment: Assignment, member_ids: Collection[int]) -> int:
    """One that is waiting counts, so that a burst cannot pass the limit. A fault of the grader's does not."""
    made = sum(attempt.outcome != "rejected" for attempt in attempts_of(session, assignment, member_ids))
    return made - sum(status == "error" for _, status in unfinished(session, assignment, member_ids).values())


def unfinished(session: Session, assignment: Assignment, member_ids: Collection[int] | None = None) -> Unfinished:
    query = (
        select(Submission.id, Submission.member_id, Job.state)
        .join(Job, (Job.submission_id == Submission.id) & (Job.kind == "grade"))
        .where(Submission.assignment_id == assignment.id, Submission.grading_id.is_(None), ~Submission.practice)
    )
    if member_ids is not None:
        query = query.where(Submission.member_id.in_(member_ids))
    statuses: dict[str, ReportStatus] = {"queued": "queued", "failed": "error"}
    return {name: (sender, statuses.get(state, "running")) for name, sender, state in session.execute(query)}


def roster_ids(session: Session, member_ids: Collection[int]) -> dict[int, str]:
    query = select(Member.id, Member.roster_id).where(Member.id.in_(member_ids))
    return dict(session.execute(query).all()) if member_ids else {}


def _rows(
    session: Session, assignment: Assignment, pairs: Sequence[tuple[Standing, Result | Standing]], *, blind: bool
) -> list[ScoreRow]:
    zone, points = assignment.course.timezone, live_version(assignment).max_score
    senders = {mate for standing, _ in pairs for mate in team_of(standing)}
    waiting = unfinished(session, assignment, senders if len(senders) <= MOST_LOOKED_UP else None)
    faults = Counter(sender for sender, status in waiting.values() if status == "error")
    mates = roster_ids(session, {mate for standing, _ in pairs for mate in members_in(standing.team)})
    rows = []
    for standing, result in pairs:
        member = Member(email="", name="", section="") if blind else standing.member
        status: Any = "graded"
        if result.submission_id is None:
            status = "missing"
        elif result.raw_score is None:
            status = waiting.get(result.submission_id, (None, "running"))[1] if result.pending else "rejected"
        rows.append(
            ScoreRow(
                id=label(standing, anonymous=blind),
                email=member.email,
                name=member.name,
                section=member.section,
                max_score=result.max_score or points,
                status=status,
                score=result.score,
                raw_score=result.raw_score,
                open_points=result.open_points,
                submission_id=result.submission_id,
                submitted_at=result.submitted_at and local(result.submitted_at, zone),
                due=result.due_at and local(result.due_at, zone),
                late=result.days_late > 0,
                days_late=result.days_late,
                grace_days=result.grace_days,
                penalty=result.penalty,
                attempts=result.attempts - sum(faults[mate] for mate in team_of(standing)),
                pending=result.pending,
                excused=standing.excused,
                overridden=standing.override is not None,
                team=() if blind else tuple(mates[mate] for mate in members_in(standing.team)),
                notes=notes_on(standing, result),
            )
        )
    return rows


def notes_on(standing: Standing, result: Result | Standing) -> tuple[str, ...]:
    if standing.excused:
        return ("excused",)
    if standing.override is not None:
        return ("set by the instructor",)
    notes = []
    if result.days_late:
        notes.append(f"{counted(result.days_late, 'day')} late")
    if result.grace_days:
        notes.append(f"{counted(result.grace_days, 'grace day')} spent")
    if result.penalty:
        notes.append(f"{number(result.penalty)}% off {number(result.raw_score or 0)}")
    if result.open_points:
        notes.append(f"not final: a TA has yet to decide {counted(result.open_points, 'point')}")
    elif result.open_checks:
        notes.append("not final: a TA has yet to confirm it")
    if result.pending and result.raw_score is not None:
        notes.append("another attempt has no result yet")
    return tuple(notes)


def _conditions(search: Search, blind: bool) -> list[ColumnElement[bool]]:
    conditions = []
    if search.text:
        columns = () if blind else (Member.roster_id, Member.name, Member.email, Member.section)
        words = [column.icontains(search.text, autoescape=True) for column in columns]
        # SQLite folds the case of ASCII alone, so a name that begins with an accent is also tried in capitals.
        words += [column.contains(search.text.title(), autoescape=True) for column in columns]
        alias = Standing.alias.startswith(search.text.removeprefix(ALIAS_PREFIX), autoescape=True)
        is_alias = blind or search.text.startswith(ALIAS_PREFIX)
        conditions.append(or_(Standing.submission_id == search.text, *words, *[alias] * is_alias))
    if search.only:
        groups = {
            "missing": (Standing.attempts == 0) & ~Standing.excused,
            "late": Standing.days_late > 0,
            "unmarked": Standing.open_checks > 0,
            "pending": Standing.pending > 0,
            "overridden": Standing.override.is_not(None),
            "excused": Standing.excused.is_(True),
        }
        conditions.append(groups[search.only])
    if search.at_least is not None:
        conditions.append(Standing.score >= search.at_least)
    if search.below is not None:
        conditions.append(Standing.score < search.below)
    if search.failed or search.bug:
        conditions.append(Standing.outcomes.contains(fragment(search.failed, search.bug), autoescape=True))
    return conditions


def _order(search: Search, blind: bool) -> list[Any]:
    """Under anonymous marking the order too must tell nothing of names."""
    identity = Standing.alias if blind else Member.roster_id
    keys: dict[str, Any] = {"score": Standing.score, "attempts": Standing.attempts, "submitted": Standing.submitted_at}
    if not blind:
        keys |= {"name": func.lower(Member.name), "section": Member.section}
    key = keys.get(search.sort, identity)
    return [(key.desc() if search.descending else key.asc()).nulls_last(), identity]
