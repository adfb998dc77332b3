"""The students' client. It holds nothing secret, and pip has no token, so anyone may fetch it."""

from fastapi import APIRouter, Request, Response
from fastapi.responses import PlainTextResponse

from grader.client.connection import is_loopback
from grader.client_wheel import OLDEST_PYTHON, WHEEL_NAME, client_wheel

WHEEL_PATH = f"/client/{WHEEL_NAME}"

router = APIRouter()


def public_url(request: Request) -> str:
    """Students reach any other host by https, even through a proxy that does not say so."""
    base = request.base_url
    return str(base if is_loopback(base.hostname or "") else base.replace(scheme="https")).rstrip("/")


@router.get("/client", response_class=PlainTextResponse)
async def instructions(request: Request) -> str:
    url = public_url(request)
    return (
        f"To hand in work, install Bellmark's client. It needs Python {OLDEST_PYTHON} or later.\n\n"
        f"    pip install {url}{WHEEL_PATH}\n\n"
        "`pipx install` and `uv tool install` take the same address. Then log in, with the token from your course:\n\n"
        f"    bellmark login {url}\n\n"
        "If the command is not found, type `python -m bellmark` in its place.\n"
    )


@router.get("/api/client")
async def wheel_path() -> str:
    """It has this server's version in it, which the instructor's own Bellmark cannot know."""
    return WHEEL_PATH


@router.get(WHEEL_PATH)
def wheel() -> Response:
    return Response(client_wheel(), media_type="application/zip")
