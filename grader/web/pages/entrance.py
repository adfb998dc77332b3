"""The front page, signing in and out, and what all pages load."""

import re
from typing import Annotated

from fastapi import Form, Request, Response

from grader.course import courses, sign_ins
from grader.course.errors import ForbiddenError, NotFoundError, UnknownTokenError
from grader.web.api.client import WHEEL_PATH, public_url
from grader.web.context import TheService
from grader.web.pages.rendering import ASSETS, asset, page, url
from grader.web.pages.visits import COOKIE, TheVisit, page_router, require_own_site, see_other, staff_member

OWN_PAGE = re.compile(r"/(courses|submissions)/[!-~]*")
FOR_STAFF = "That is a student's token, and these pages are for staff. Hand in work and read reports with the client."

router = page_router()


@router.get("/")
def front(request: Request, service: TheService, then: str = "", unsaved: bool = False) -> Response:
    try:
        actor = staff_member(request, service)
    except UnknownTokenError:
        return _door(request, 200, then, "Your sign-in has ended, so that was not saved." if unsaved else "")
    with service.database.read() as session:
        own = courses.list_courses(session, actor)
    return see_other(url("courses", own[0].name) if len(own) == 1 else url("courses"))


@router.post("/sign-in")
def sign_in(
    request: Request, service: TheService, token: Annotated[str, Form()] = "", then: Annotated[str, Form()] = ""
) -> Response:
    require_own_site(request)
    try:
        key = sign_ins.sign_in(service.database, token.strip())
    except UnknownTokenError as error:
        service.limiter.count_bad_token(request.client.host if request.client else "")
        return _door(request, 401, then, str(error))
    except ForbiddenError:
        return _door(request, 403, then, FOR_STAFF)
    answer = see_other(then if OWN_PAGE.fullmatch(then) else "/")
    # Origin tells of https even behind a proxy that does not.
    secure = request.url.scheme == "https" or request.headers.get("Origin", "").startswith("https:")
    answer.set_cookie(COOKIE, key, secure=secure, httponly=True, samesite="lax")
    return answer


@router.post("/sign-out")
def sign_out(request: Request, visit: TheVisit) -> Response:
    with visit.database.write() as session:
        sign_ins.sign_out(session, request.cookies[COOKIE])
    answer = see_other("/")
    answer.delete_cookie(COOKIE)
    return answer


@router.get("/static/{name}")
async def static(name: str) -> Response:
    if name not in ASSETS:
        raise NotFoundError("There is no such file.")
    return Response(asset(name), media_type=ASSETS[name][0], headers={"Cache-Control": "max-age=31536000, immutable"})


def _door(request: Request, status: int, then: str, problem: str) -> Response:
    return page("door.html", status, visit=None, then=then, problem=problem, site=public_url(request), wheel=WHEEL_PATH)
