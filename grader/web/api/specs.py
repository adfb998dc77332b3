"""Uploading a spec and following its verification."""

from datetime import datetime

from fastapi import APIRouter, Request

from grader.client.messages import VersionState
from grader.course import assignments
from grader.course.broker import topic
from grader.course.queue import spelled
from grader.intake.archive import MAX_ARCHIVE_BYTES
from grader.web.context import RowId, TheActor, TheService, Wait, with_file

router = APIRouter(prefix="/api")


@router.post("/courses/{course}/specs", status_code=202)
async def upload_spec(
    request: Request, service: TheService, actor: TheActor, course: str, due: str | None = None
) -> VersionState:
    def store(archive: bytes, _arrived_at: datetime) -> VersionState:
        return assignments.upload_spec(service.database, actor, course, archive, due)

    state = await with_file(request, service, actor, MAX_ARCHIVE_BYTES, store)
    if state.progress is not None:
        service.broker.ring(spelled(state.progress.needs))
    return state


@router.get("/spec-versions/{version_id}")
async def spec_version(service: TheService, actor: TheActor, version_id: RowId, wait: Wait = 0) -> VersionState:
    def is_pending() -> bool:
        with service.database.read() as session:
            return assignments.find_version(session, actor, version_id).status == "verifying"

    def read() -> VersionState:
        with service.database.read() as session:
            return assignments.version_state(session, assignments.find_version(session, actor, version_id))

    return await service.endings.wait(topic(version_id), wait, is_pending, read)
