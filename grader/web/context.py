"""What routes depend on: the service's parts, the actor, and an uploaded file."""

import asyncio
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Annotated, TypeVar

from fastapi import Depends, Path, Query, Request, Response
from fastapi.responses import HTMLResponse
from starlette.concurrency import run_in_threadpool

from grader.course.access import Actor, authenticate
from grader.course.broker import Broker
from grader.course.database import Database
from grader.course.errors import UnknownTokenError
from grader.intake.archive import MEGABYTE
from grader.web.endings import Endings
from grader.web.limits import BODY_LIMIT, Limiter, check_size

Result = TypeVar("Result")

ASSIGNMENT = "/courses/{course}/assignments/{assignment}"
FILES_IN_MEMORY = 4  # the others wait in temporary files


@dataclass(frozen=True)
class Service:
    database: Database
    broker: Broker
    limiter: Limiter
    metrics_token: str | None = field(default=None, repr=False)
    endings: Endings = field(default_factory=Endings)
    unpacking: asyncio.Semaphore = field(default_factory=lambda: asyncio.Semaphore(FILES_IN_MEMORY))


async def _service(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


TheService = Annotated[Service, Depends(_service)]


def bearer_token(request: Request) -> str:
    scheme, _, token = request.headers.get("Authorization", "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else ""


def actor_for(request: Request, service: Service, token: str) -> Actor:
    """Checks the token and counts the request."""
    try:
        if not token:
            raise UnknownTokenError("Send your token in the header `Authorization: Bearer TOKEN`.")
        with service.database.read() as session:
            actor = authenticate(session, token)
    except UnknownTokenError:
        service.limiter.count_bad_token(request.client.host if request.client else "")
        raise
    request.state.actor = actor
    service.limiter.count_request(actor.member_id)
    return actor


def _actor(request: Request, service: TheService) -> Actor:
    return actor_for(request, service, bearer_token(request))


TheActor = Annotated[Actor, Depends(_actor)]
RowId = Annotated[int, Path(ge=1, lt=2**31)]
Wait = Annotated[float, Query(ge=0, le=60, description="Seconds to wait for the job to end.")]


async def with_file(
    request: Request, service: Service, actor: Actor, limit: int, handle: Callable[[bytes, datetime], Result]
) -> Result:
    """Receives the body, and calls `handle` in a thread with it and the time when its last byte arrived."""
    check_size(int(request.headers.get("Content-Length", 0)), limit)
    request.scope[BODY_LIMIT] = limit
    with tempfile.SpooledTemporaryFile(MEGABYTE) as file:
        reading_since = time.monotonic()
        async for chunk in request.stream():
            file.write(chunk)
        # However long a busy server took to start reading, that delay is not the sender's.
        arrived_at = request.state.began_at + timedelta(seconds=time.monotonic() - reading_since)
        service.limiter.count_upload(actor.member_id, file.tell())
        file.seek(0)
        async with service.unpacking:
            return await run_in_threadpool(lambda: handle(file.read(), arrived_at))


def powerless_page(page: str) -> HTMLResponse:
    """For a page that holds students' text: it gets no script and none of this site's rights."""
    policy = "default-src 'none'; img-src data:; style-src 'unsafe-inline'; sandbox"
    return HTMLResponse(page, headers={"Content-Security-Policy": policy})


def zip_download(stem: str, content: bytes) -> Response:
    """Whatever a student sent, a browser only saves it. `stem` is ours, and never a user's text."""
    headers = {"Content-Disposition": f'attachment; filename="{stem}.zip"', "X-Content-Type-Options": "nosniff"}
    return Response(content, media_type="application/zip", headers=headers)
