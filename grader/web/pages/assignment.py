"""An assignment's overview, its students, its queue and its reference."""

from typing import Annotated

from fastapi import Query, Request, Response

from grader.client.review import Search
from grader.client.terms import AssignmentView, RuleChange
from grader.course import agenda, overview, rules, scores, status, tasks
from grader.web.context import ASSIGNMENT
from grader.web.pages import pictures
from grader.web.pages.rendering import assignment_url, url
from grader.web.pages.visits import TheVisit, Visit, checked, page_router, see_other

PER_PAGE = 50

router = page_router(ASSIGNMENT)


def view_of(visit: Visit, course: str, assignment: str) -> AssignmentView:
    with visit.database.read() as session:
        return agenda.show_assignment(session, visit.actor, course, assignment)


@router.get("")
def show_overview(visit: TheVisit, course: str, assignment: str) -> Response:
    figures = overview.overview(visit.database, visit.actor, course, assignment)
    return visit.page("overview.html", view=view_of(visit, course, assignment), figures=figures)


@router.get("/students")
def list_students(request: Request, visit: TheVisit, course: str, assignment: str) -> Response:
    asked = {name: value for name, value in request.query_params.items() if value and name in Search.model_fields}
    search = checked(Search, "In the address", **{"per_page": PER_PAGE} | asked)
    with visit.database.read() as session:
        listing = scores.scores(session, visit.actor, course, assignment, search)
    checks = pictures.reference_of(visit, course, assignment).checks
    asked.pop("page", None)
    view = view_of(visit, course, assignment)
    return visit.page("students.html", view=view, listing=listing, search=search, asked=asked, checks=checks)


@router.get("/queue")
def show_queue(
    visit: TheVisit,
    course: str,
    assignment: str,
    marker: str = "",
    requests: bool = False,
    page: Annotated[int, Query(ge=1, le=1_000_000)] = 1,
    saved: bool = False,
) -> Response:
    with visit.database.read() as session:
        queue = tasks.queue(session, visit.actor, course, assignment, tasks.Part(marker, requests, page, PER_PAGE))
    asked = {"marker": marker, "requests": requests}
    return visit.page("queue.html", view=view_of(visit, course, assignment), queue=queue, asked=asked, saved=saved)


@router.get("/next")
def next_task(visit: TheVisit, course: str, assignment: str, after: str | None = None, saved: bool = False) -> Response:
    with visit.database.read() as session:
        task = tasks.next_task(session, visit.actor, course, assignment, after)
    if task is None:
        return see_other(assignment_url(course, assignment, "queue", saved=saved))
    return see_other(url("submissions", task.submission_id, after=after if saved else None))


@router.get("/reference")
def show_reference(visit: TheVisit, course: str, assignment: str) -> Response:
    reference = pictures.reference_of(visit, course, assignment)
    return visit.page("reference.html", view=view_of(visit, course, assignment), reference=reference)


@router.get("/reference/{digest}")
def reference_picture(visit: TheVisit, course: str, assignment: str, digest: str) -> Response:
    return pictures.drawn(pictures.reference_of(visit, course, assignment).pictures, digest)


@router.post("/anonymous")
def set_anonymous(visit: TheVisit, course: str, assignment: str) -> Response:
    with visit.database.write() as session:
        rules.change_rules(session, visit.actor, course, assignment, RuleChange(anonymous=visit.typed("on") == "yes"))
    return see_other(assignment_url(course, assignment, "queue"))


@router.post("/retry")
def retry(visit: TheVisit, course: str, assignment: str) -> Response:
    with visit.database.write() as session:
        jobs = status.retry_assignment(session, visit.actor, course, assignment)
    for job in jobs:
        visit.service.broker.ring(job.needs)
    return see_other(assignment_url(course, assignment))
