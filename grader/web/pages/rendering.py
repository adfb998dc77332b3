"""Templates as answers, and the style and script that they share."""

import hashlib
from datetime import datetime
from functools import cache
from urllib.parse import quote, urlencode

from fastapi.responses import HTMLResponse
from jinja2 import Environment

from grader.report.html import environment
from grader.report.text import number

POLICY = (
    "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; frame-src 'self'; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
ASSETS = {
    "pages.css": ("text/css", ("theme.css", "report.css", "code.css", "pairs.css", "pages.css", "submission.css")),
    "pages.js": ("text/javascript", ("pages.js",)),
    "icon.svg": ("image/svg+xml", ("icon.svg",)),
}


def page(template: str, status: int = 200, /, **values: object) -> HTMLResponse:
    html = _jinja().get_template(template).render(values)
    return HTMLResponse(html, status, {"Content-Security-Policy": POLICY})


def url(*parts: object, **query: object) -> str:
    """An address of this site. What is None, empty or False is left out of the query."""
    given = {name: value for name, value in query.items() if value is not None and value is not False and value != ""}
    return "/" + "/".join(quote(str(part), safe="") for part in parts) + (f"?{urlencode(given)}" if given else "")


def assignment_url(course: str, name: str, /, *parts: object, **query: object) -> str:
    return url("courses", course, "assignments", name, *parts, **query)


@cache
def asset(name: str) -> str:
    jinja = _jinja()
    assert jinja.loader is not None
    return "\n".join(jinja.loader.get_source(jinja, part)[0] for part in ASSETS[name][1])


@cache
def _asset_url(name: str) -> str:
    """It changes with the content, so a browser may keep that for good."""
    return url("static", name, v=hashlib.sha256(asset(name).encode()).hexdigest()[:12])


def _number(value: float | None) -> str:
    return "\N{EN DASH}" if value is None else number(value)


def _when(moment: datetime) -> str:
    return f"{moment.day} {moment:%b %Y, %H:%M}"


@cache
def _jinja() -> Environment:
    jinja = environment("grader.web.pages", "grader.similarity")
    jinja.auto_reload = False
    jinja.globals.update(url=url, assignment_url=assignment_url, asset_url=_asset_url)
    jinja.filters.update(number=_number, when=_when)
    return jinja
