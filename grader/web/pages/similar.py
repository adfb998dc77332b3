"""Alike pairs. Comparing a large class takes a while, so it goes on behind the page, and its result is kept."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import lru_cache

from fastapi import Response

from grader.course import access, likeness
from grader.course.anonymity import is_blind
from grader.course.errors import NotFoundError
from grader.course.times import local
from grader.similarity.comparison import Comparison
from grader.similarity.page import passages
from grader.web.context import ASSIGNMENT
from grader.web.pages.assignment import view_of
from grader.web.pages.rendering import assignment_url
from grader.web.pages.visits import TheVisit, Visit, page_router, see_other

COMPARISONS_KEPT = 8

router = page_router(f"{ASSIGNMENT}/similar")
_starting = threading.Lock()


@dataclass(frozen=True)
class _Run:
    began_at: datetime
    edition: int  # of the attempts that counted then
    result: Future[Comparison]


@router.get("")
def list_pairs(visit: TheVisit, course: str, assignment: str) -> Response:
    run, is_stale = _run(visit, course, assignment)
    found = run.result.result() if run.result.done() else None
    view = view_of(visit, course, assignment)
    return visit.page("similar.html", view=view, found=found, began_at=run.began_at, is_stale=is_stale)


@router.post("")
def compare_again(visit: TheVisit, course: str, assignment: str) -> Response:
    _run(visit, course, assignment, again=True)
    return see_other(assignment_url(course, assignment, "similar"))


@router.get("/pair")
def show_pair(visit: TheVisit, course: str, assignment: str, left: str, right: str) -> Response:
    found = _run(visit, course, assignment)[0].result.result()
    place = next((at for at, pair in enumerate(found.pairs) if (pair.left, pair.right) == (left, right)), None)
    if place is None:
        raise NotFoundError("These two are not among the alike pairs now.")
    shown = passages(found.pairs[place], found.submissions)
    return visit.page("pair.html", view=view_of(visit, course, assignment), found=found, place=place, passages=shown)


def _run(visit: Visit, course: str, name: str, *, again: bool = False) -> tuple[_Run, bool]:
    """The latest comparison, and whether other attempts count by now."""
    with visit.database.read() as session:
        assignment = access.find_assignment(session, visit.actor, course, name, "ta")
        edition, zone = likeness.edition(session, assignment), assignment.course.timezone
        # A deleted assignment's id may come again, but not its secret.
        latest = _latest(assignment.secret, is_blind(visit.actor, assignment))
    with _starting:
        if not latest or (again and latest[0].result.done()):
            result = _behind(lambda: likeness.similar(visit.database, visit.actor, course, name))
            latest[:] = [_Run(local(datetime.now(UTC), zone), edition, result)]
        run = latest[0]
        if run.result.done() and run.result.exception():
            latest.clear()  # it is shown once, and then tried again
    return run, run.edition != edition


@lru_cache(COMPARISONS_KEPT)
def _latest(_secret: bytes, _blind: bool) -> list[_Run]:
    return []


def _behind(compare: Callable[[], Comparison]) -> Future[Comparison]:
    """Not in an executor, which would keep the server from stopping until it is done."""
    result: Future[Comparison] = Future()

    def work() -> None:
        try:
            result.set_result(compare())
        except Exception as error:
            result.set_exception(error)

    threading.Thread(target=work, daemon=True).start()
    return result
