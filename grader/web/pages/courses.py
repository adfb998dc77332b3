"""The courses, one course's assignments, and its audit log."""

from typing import Annotated

from fastapi import Query, Response

from grader.course import agenda, courses, overview
from grader.course.errors import NotFoundError
from grader.web.pages.visits import TheVisit, page_router

ENTRIES, MOST_ENTRIES = 100, 10_000

router = page_router("/courses")


@router.get("")
def list_courses(visit: TheVisit) -> Response:
    with visit.database.read() as session:
        own = courses.list_courses(session, visit.actor)
        shown = [(each, agenda.list_assignments(session, visit.actor, each.name)) for each in own]
    return visit.page("courses.html", courses=shown)


@router.get("/{course}")
def show_course(visit: TheVisit, course: str) -> Response:
    with visit.database.read() as session:
        views = agenda.list_assignments(session, visit.actor, course)
    shown = [(view, overview.overview(visit.database, visit.actor, course, view.name)) for view in views]
    return visit.page("course.html", course=course.lower(), assignments=shown)


@router.get("/{course}/audit")
def audit_log(
    visit: TheVisit,
    course: str,
    assignment: str = "",
    person: str = "",
    last: Annotated[int, Query(ge=1, le=MOST_ENTRIES)] = ENTRIES,
) -> Response:
    with visit.database.read() as session:
        views, problem = agenda.list_assignments(session, visit.actor, course), ""
        try:
            entries = courses.audit_log(session, visit.actor, course, assignment, person.strip(), last)
        except NotFoundError as error:
            entries, problem = [], str(error)
    more = min(10 * last, MOST_ENTRIES) if len(entries) == last < MOST_ENTRIES else None
    asked = {"assignment": assignment, "person": person}
    return visit.page(
        "audit.html", course=course.lower(), views=views, entries=entries, asked=asked, more=more, problem=problem
    )
