"""Submissions and their reports."""

import hashlib
import secrets
from datetime import datetime
from typing import Annotated

from fastapi import APIRouter, Header, Query, Request, Response
from fastapi.responses import HTMLResponse

from grader.client.messages import Hold, SubmissionState
from grader.course import access, admission, submissions
from grader.course.access import Actor
from grader.course.queue import spelled
from grader.errors import BellmarkError
from grader.intake.archive import MAX_ARCHIVE_BYTES
from grader.intake.text import harmless
from grader.report.html import report_page
from grader.web.context import ASSIGNMENT, Service, TheActor, TheService, Wait, powerless_page, with_file, zip_download

router = APIRouter(prefix="/api")


@router.post(f"{ASSIGNMENT}/submissions", status_code=201)
async def submit(
    request: Request,
    service: TheService,
    actor: TheActor,
    course: str,
    assignment: str,
    name: Annotated[str, Query(min_length=1, max_length=255)] = "submission.zip",
    practice: bool = False,
    sha256: str | None = None,
    hold: Hold | None = None,
    student: Annotated[str | None, Query(max_length=255)] = None,
    reason: Annotated[str, Query(max_length=4000)] = "",
    at: Annotated[str, Query(max_length=255)] = "now",
    idempotency_key: Annotated[str | None, Header(max_length=255)] = None,
) -> SubmissionState:
    def store(archive: bytes, arrived_at: datetime) -> SubmissionState:
        if sha256 is not None and sha256.lower() != hashlib.sha256(archive).hexdigest():
            raise BellmarkError("The upload was damaged on its way and was not stored. Submit again.")
        key = idempotency_key or secrets.token_hex(16)
        behalf = None if student is None else admission.OnBehalf(student, reason, at)
        upload = admission.Upload(harmless(name), archive, key, arrived_at, practice, hold, behalf)
        return admission.submit(service.database, actor, course, assignment, upload)

    state = await with_file(request, service, actor, MAX_ARCHIVE_BYTES, store)
    if state.progress is not None:
        service.broker.ring(spelled(state.progress.needs))
    return state


@router.get("/submissions/{submission_id}")
async def submission(service: TheService, actor: TheActor, submission_id: str, wait: Wait = 0) -> SubmissionState:
    def is_pending() -> bool:
        with service.database.read() as session:
            return access.find_submission(session, actor, submission_id).job.state in ("queued", "running")

    return await service.endings.wait(submission_id, wait, is_pending, lambda: _state(service, actor, submission_id))


@router.get("/submissions/{submission_id}/report.html")
def report_html(service: TheService, actor: TheActor, submission_id: str) -> HTMLResponse:
    return powerless_page(report_page(_state(service, actor, submission_id).report))


@router.get("/submissions/{submission_id}/archive")
def archive(service: TheService, actor: TheActor, submission_id: str) -> Response:
    with service.database.read() as session:
        found = access.find_submission(session, actor, submission_id)
        return zip_download(found.id, submissions.archive_of(session, actor, found))


def _state(service: Service, actor: Actor, submission_id: str) -> SubmissionState:
    with service.database.read() as session:
        return submissions.submission_state(session, actor, access.find_submission(session, actor, submission_id))
