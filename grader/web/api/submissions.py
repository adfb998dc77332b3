"""Submissions, their reports, and scores."""

import hashlib
import secrets
from datetime import datetime
from typing import Annotated

from fastapi import APIRouter, Header, Query, Request
from fastapi.responses import HTMLResponse

from grader.client.messages import ScoreRow, SubmissionState
from grader.course import access, scores, submissions
from grader.course.access import Actor
from grader.course.queue import spelled
from grader.errors import BellmarkError
from grader.intake.archive import MAX_ARCHIVE_BYTES
from grader.intake.text import harmless
from grader.report.html import report_page
from grader.web.context import Service, TheActor, TheService, Wait, with_file

# The page holds students' text, so it gets no script and none of this site's rights.
REPORT_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'; sandbox"

router = APIRouter(prefix="/api")


@router.post("/courses/{course}/assignments/{assignment}/submissions", status_code=201)
async def submit(
    request: Request,
    service: TheService,
    actor: TheActor,
    course: str,
    assignment: str,
    name: Annotated[str, Query(min_length=1, max_length=255)] = "submission.zip",
    practice: bool = False,
    sha256: str | None = None,
    idempotency_key: Annotated[str | None, Header(max_length=255)] = None,
) -> SubmissionState:
    def store(archive: bytes, arrived_at: datetime) -> SubmissionState:
        if sha256 is not None and sha256.lower() != hashlib.sha256(archive).hexdigest():
            raise BellmarkError("The upload was damaged on its way and was not stored. Submit again.")
        key = idempotency_key or secrets.token_hex(16)
        upload = submissions.Upload(harmless(name), archive, key, arrived_at, practice)
        return submissions.submit(service.database, actor, course, assignment, upload)

    state = await with_file(request, service, actor, MAX_ARCHIVE_BYTES, store)
    if state.progress is not None:
        service.broker.ring(spelled(state.progress.needs))
    return state


@router.get("/submissions/{submission_id}")
async def submission(service: TheService, actor: TheActor, submission_id: str, wait: Wait = 0) -> SubmissionState:
    return await service.endings.wait(submission_id, wait, lambda: _state(service, actor, submission_id))


@router.get("/submissions/{submission_id}/report.html")
def report_html(service: TheService, actor: TheActor, submission_id: str) -> HTMLResponse:
    page = report_page(_state(service, actor, submission_id).report)
    return HTMLResponse(page, headers={"Content-Security-Policy": REPORT_POLICY})


@router.get("/courses/{course}/assignments/{assignment}/scores")
def list_scores(service: TheService, actor: TheActor, course: str, assignment: str) -> list[ScoreRow]:
    with service.database.read() as session:
        return scores.scores(session, actor, course, assignment)


def _state(service: Service, actor: Actor, submission_id: str) -> SubmissionState:
    with service.database.read() as session:
        return submissions.submission_state(session, actor, access.find_submission(session, actor, submission_id))
