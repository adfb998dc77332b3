"""A class's results: scores, figures, alike pairs, exports and the audit log."""

from datetime import datetime
from typing import Annotated

from fastapi import APIRouter, Query, Request
from fastapi.responses import HTMLResponse

from grader.client.messages import ScoreRow
from grader.client.review import Format, Listing, Overview, Search
from grader.client.terms import AuditEntry, ExportFile
from grader.course import courses, exports, likeness, overview, scores
from grader.similarity.model import Pair
from grader.similarity.page import pairs_page
from grader.web.api.people import MAX_ROSTER_BYTES
from grader.web.context import ASSIGNMENT, TheActor, TheService, powerless_page, with_file

MostPairs = Annotated[int, Query(ge=1, le=500)]

router = APIRouter(prefix="/api")


@router.get(f"{ASSIGNMENT}/scores")
def list_scores(service: TheService, actor: TheActor, course: str, assignment: str) -> tuple[ScoreRow, ...]:
    with service.database.read() as session:
        return scores.scores(session, actor, course, assignment, Search()).rows


@router.get(f"{ASSIGNMENT}/students")
def search_scores(
    service: TheService, actor: TheActor, course: str, assignment: str, search: Annotated[Search, Query()]
) -> Listing:
    with service.database.read() as session:
        return scores.scores(session, actor, course, assignment, search)


@router.get("/courses/{course}/audit")
def audit_log(
    service: TheService,
    actor: TheActor,
    course: str,
    assignment: str | None = None,
    person: str | None = None,
    last: Annotated[int, Query(ge=1, le=1_000_000)] = 1000,
) -> list[AuditEntry]:
    with service.database.read() as session:
        return courses.audit_log(session, actor, course, assignment, person, last)


@router.get("/courses/{course}/export")
def export_course(service: TheService, actor: TheActor, course: str) -> ExportFile:
    with service.database.read() as session:
        return exports.export_course(session, actor, course)


@router.post(f"{ASSIGNMENT}/export")
async def export(
    request: Request, service: TheService, actor: TheActor, course: str, assignment: str, form: Format = "csv"
) -> ExportFile:
    """For Moodle, the body is its worksheet."""

    def make(worksheet: bytes, _arrived_at: datetime) -> ExportFile:
        with service.database.read() as session:
            return exports.export(session, actor, course, assignment, form, worksheet)

    return await with_file(request, service, actor, MAX_ROSTER_BYTES, make)


@router.get(f"{ASSIGNMENT}/overview")
def figures(service: TheService, actor: TheActor, course: str, assignment: str) -> Overview:
    return overview.overview(service.database, actor, course, assignment)


@router.get(f"{ASSIGNMENT}/similar")
def similar(service: TheService, actor: TheActor, course: str, assignment: str, limit: MostPairs = 50) -> list[Pair]:
    return likeness.similar(service.database, actor, course, assignment, limit).pairs


@router.get(f"{ASSIGNMENT}/similar.html")
def similar_html(
    service: TheService, actor: TheActor, course: str, assignment: str, limit: MostPairs = 50
) -> HTMLResponse:
    found = likeness.similar(service.database, actor, course, assignment, limit)
    return powerless_page(pairs_page(found.pairs, found.submissions))
