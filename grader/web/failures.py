"""Each failure as a status and a sentence, in the form {"detail": "..."}."""

import errno
import logging

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from sqlalchemy.exc import SQLAlchemyError
from starlette.requests import ClientDisconnect

from grader.course.database import cause_of, is_disk_full, is_outage
from grader.course.errors import ConflictError, ForbiddenError, HeldError, NotFoundError, UnknownTokenError
from grader.errors import BellmarkError, GraderError

log = logging.getLogger(__name__)

STATUSES = {NotFoundError: 404, ForbiddenError: 403, ConflictError: 409, HeldError: 412}
DISK_FULL = "The server's disk is full, so this was not stored. Tell staff, and send it again later."


def explain_failures(app: FastAPI) -> None:
    for kind in (
        BellmarkError,
        RequestValidationError,
        SQLAlchemyError,
        OSError,
        ClientDisconnect,
        Exception,
    ):
        app.add_exception_handler(kind, respond)


async def respond(_request: Request, error: Exception) -> JSONResponse:
    if isinstance(error, UnknownTokenError):
        return _answer(401, str(error), {"WWW-Authenticate": "Bearer"})
    if isinstance(error, BellmarkError) and not isinstance(error, GraderError):
        return _answer(STATUSES.get(type(error), 422), str(error))
    if isinstance(error, RequestValidationError):
        return _answer(422, "; ".join(f"{fault['loc'][-1]}: {fault['msg']}" for fault in error.errors()[:5]))
    if isinstance(error, ClientDisconnect):
        return _answer(400, "The upload was cut off.")
    if is_disk_full(error) or getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT):
        log.error("disk full", extra={"error": cause_of(error)})
        return _answer(507, DISK_FULL)
    if is_outage(error):
        log.warning("database unavailable", extra={"error": cause_of(error)})
        return _answer(503, "The server's database is not answering.", {"Retry-After": "1"})
    log.error("request failed", exc_info=error)
    return _answer(500, "The server failed. Tell course staff; its log has the cause.")


def _answer(status: int, detail: str, headers: dict[str, str] | None = None) -> JSONResponse:
    return JSONResponse({"detail": detail.encode(errors="replace").decode()}, status, headers)
