"""A course's assignments as one person sees them: deadlines, attempts, and what is left."""

from datetime import UTC, datetime

from sqlalchemy.orm import Session

from grader.client.terms import AssignmentView
from grader.course.access import Actor, find_assignment, find_course
from grader.course.reckoning import in_order
from grader.course.rules import rules_of
from grader.course.scores import attempt_rows, own_results, row_of
from grader.course.tables import Assignment, Course
from grader.course.teams import teams_seen_by
from grader.course.terms import hidden_released, live_version, marks_released, state_at, team_standings, terms_for
from grader.course.times import local


def list_assignments(session: Session, actor: Actor, course: str) -> list[AssignmentView]:
    return _views(session, actor, find_course(session, actor, course), None)


def show_assignment(session: Session, actor: Actor, course: str, name: str) -> AssignmentView:
    assignment = find_assignment(session, actor, course, name)
    return _views(session, actor, assignment.course, assignment)[0]


def _views(session: Session, actor: Actor, course: Course, only: Assignment | None) -> list[AssignmentView]:
    assignments = in_order(session, course)
    results = {} if actor.is_staff else own_results(session, actor, assignments)
    grace_left = course.grace_days - sum(result.grace_days for _, result in results.values())
    views = []
    for assignment in [only] if only else assignments:
        version = live_version(assignment)
        terms = terms_for(assignment, [] if actor.is_staff else team_standings(session, assignment, actor.member_id))
        view = AssignmentView(
            course=course.name,
            name=assignment.name,
            title=version.title,
            version=version.number,
            max_score=version.max_score,
            rules=rules_of(assignment),
            state=state_at(assignment, terms, datetime.now(UTC)),
            due=terms.due_at and local(terms.due_at, course.timezone),
            closes=terms.closes_at and local(terms.closes_at, course.timezone),
            marks_released=marks_released(session, assignment),
            hidden_released=hidden_released(session, assignment),
        )
        if assignment in results:
            row = row_of(session, assignment, *results[assignment])
            own = {
                "standing": row,
                "attempts": attempt_rows(session, assignment, *results[assignment], marked=view.marks_released),
                "attempts_left": terms.attempts and max(0, terms.attempts - row.attempts),
                "grace_days_left": grace_left if course.grace_days else None,
                "teams": tuple(teams_seen_by(session, actor, assignment)),
            }
            view = view.model_copy(update=own)
        views.append(view)
    return views
