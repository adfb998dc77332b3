"""What every page depends on: who is signed in, that a form is their own, and failures as pages."""

import hmac
import json
from collections.abc import Callable, Coroutine
from dataclasses import dataclass
from typing import Annotated, Any, TypeVar

from fastapi import APIRouter, Depends, Request, Response
from fastapi.exception_handlers import http_exception_handler
from fastapi.responses import HTMLResponse, RedirectResponse
from fastapi.routing import APIRoute
from pydantic import BaseModel, ValidationError
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import FormData
from starlette.exceptions import HTTPException

from grader.course import sign_ins
from grader.course.access import Actor
from grader.course.database import Database
from grader.course.errors import ForbiddenError, UnknownTokenError
from grader.errors import BellmarkError
from grader.web.api.people import MAX_ROSTER_BYTES
from grader.web.context import Service, TheService
from grader.web.failures import respond
from grader.web.limits import BODY_LIMIT
from grader.web.pages.rendering import page, url

Model = TypeVar("Model", bound=BaseModel)

COOKIE = "bellmark"
FORGED = "That form did not come from a page of this sign-in, so nothing was changed. Open the page again."


@dataclass(frozen=True)
class Visit:
    """One request by a member of staff."""

    service: Service
    actor: Actor
    seal: str  # that this sign-in's forms carry
    form: FormData

    @property
    def database(self) -> Database:
        return self.service.database

    @property
    def instructs(self) -> bool:
        """For leaving out what would only be refused."""
        return self.actor.role in ("instructor", "admin")

    def typed(self, field: str) -> str:
        return typed_in(self.form, field)

    def page(self, template: str, status: int = 200, /, **values: object) -> HTMLResponse:
        return page(template, status, visit=self, **values)


def typed_in(form: FormData, field: str) -> str:
    value = form.get(field)
    return value.replace("\r\n", "\n").strip() if isinstance(value, str) else ""


def checked(model: type[Model], about: str, /, **fields: object) -> Model:
    """What was typed as a message, or an error that says what is wrong with it."""
    try:
        return model.model_validate(fields)
    except ValidationError as error:
        faults = "; ".join(f"{fault['loc'][0]}: {fault['msg']}" for fault in error.errors())
        raise BellmarkError(f"{about}, {faults}.") from None


def see_other(address: str) -> RedirectResponse:
    return RedirectResponse(address, 303)


def require_own_site(request: Request) -> None:
    """Browsers say where a form came from. Over plain HTTP they say it only in Origin."""
    site, origin = request.headers.get("Sec-Fetch-Site"), request.headers.get("Origin")
    is_own = site == "same-origin" if site else origin is None or origin.partition("://")[2] == request.url.netloc
    if not is_own:
        raise ForbiddenError(FORGED)


def staff_member(request: Request, service: Service) -> Actor:
    with service.database.read() as session:
        actor = sign_ins.signed_in(session, request.cookies.get(COOKIE, ""))
    request.state.actor = actor
    service.limiter.count_request(actor.member_id)
    if not actor.is_staff:  # they were when they signed in
        raise UnknownTokenError("These pages are for staff.")
    return actor


async def _visit(request: Request, service: TheService) -> Visit:
    actor = await run_in_threadpool(staff_member, request, service)
    seal, form = hmac.new(request.cookies[COOKIE].encode(), b"form", "sha256").hexdigest(), FormData()
    if request.method != "GET":
        require_own_site(request)
        request.scope[BODY_LIMIT] = MAX_ROSTER_BYTES  # a Moodle worksheet
        form = await request.form(max_files=1)
    visit = request.state.visit = Visit(service, actor, seal, form)
    if request.method != "GET" and not hmac.compare_digest(visit.typed("seal").encode(), seal.encode()):
        raise ForbiddenError(FORGED)
    return visit


TheVisit = Annotated[Visit, Depends(_visit)]


class _PageRoute(APIRoute):
    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def explained(request: Request) -> Response:
            try:
                return await handle(request)
            except UnknownTokenError:
                wanted = f"{request.url.path}?{request.url.query}".rstrip("?") if request.method == "GET" else None
                return see_other(url(then=wanted, unsaved=request.method != "GET"))
            except HTTPException as error:
                return _failure(request, error.status_code, error.detail)
            except Exception as error:
                answer = await respond(request, error)
                return _failure(request, answer.status_code, json.loads(bytes(answer.body))["detail"])
            finally:
                await request.close()

        return explained


async def unrouted(request: Request, error: Exception) -> Response:
    """A refusal that no page has explained, as of an unknown address: a page for a browser, and JSON for the rest."""
    assert isinstance(error, HTTPException)
    if request.url.path.startswith("/api/") or "text/html" not in request.headers.get("Accept", ""):
        return await http_exception_handler(request, error)
    # A form's address, such as /sign-in, can be left in the browser's bar and opened again.
    if error.status_code in (404, 405):
        return _failure(request, 404, "There is no page at this address.")
    return _failure(request, error.status_code, error.detail)


def _failure(request: Request, status: int, reason: str) -> HTMLResponse:
    return page("failure.html", status, visit=getattr(request.state, "visit", None), status=status, reason=reason)


def page_router(prefix: str = "") -> APIRouter:
    return APIRouter(prefix=prefix, route_class=_PageRoute)
