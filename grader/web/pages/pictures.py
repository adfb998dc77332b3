"""Pictures by address. A page only names them: each is drawn when a browser asks, and then kept."""

import base64
import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache

from fastapi import Response

from grader.checks.rubric import RubricCheck
from grader.course.access import find_assignment
from grader.course.assignments import exhibits_of, stored_spec
from grader.course.errors import NotFoundError
from grader.course.terms import live_version
from grader.report.model import Report
from grader.report.pictures import Exhibit, Image, Picture
from grader.web.pages.rendering import assignment_url
from grader.web.pages.visits import Visit

DRAWINGS_KEPT = 256
# Opened by itself, a picture is a document. This one can run nothing, and has none of the site's rights.
PICTURE_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; img-src data:; style-src 'unsafe-inline'; sandbox",
    "Cache-Control": "private, max-age=86400",
}


@dataclass(frozen=True)
class Reference:
    """Of an assignment's live spec, from what its verification stored."""

    address: str
    checks: dict[str, str]  # titles, by id
    exhibits: tuple[Exhibit, ...]
    beside: dict[str, list[tuple[Exhibit, Picture]]]  # by rubric item
    criteria: dict[str, str]

    @property
    def pictures(self) -> Mapping[str, Picture]:
        return by_digest(picture for exhibit in self.exhibits for picture in exhibit.pictures)

    def url_of(self, picture: Picture) -> str:
        return f"{self.address}/{digest_of(picture)}"


def reference_of(visit: Visit, course: str, name: str) -> Reference:
    with visit.database.read() as session:
        version = live_version(find_assignment(session, visit.actor, course, name, "ta"))
        exhibits = exhibits_of(version)
    checks = stored_spec(visit.database, version.archive_sha256).definition.checks
    rubric = [check for check in checks if isinstance(check, RubricCheck)]
    return Reference(
        address=assignment_url(course, name, "reference"),
        checks={check.id: check.title or check.id for check in checks},
        exhibits=exhibits,
        beside={check.id: check.figures_in(exhibits) for check in rubric},
        criteria={check.id: check.criteria for check in rubric},
    )


def pictures_in(report: Report) -> Mapping[str, Picture]:
    found = [picture for check in report.checks for finding in check.findings for picture in finding.pictures]
    return by_digest([*found, *(drawing for run in report.runs for drawing in run.drawings)])


def by_digest(pictures: Iterable[Picture]) -> Mapping[str, Picture]:
    return {digest_of(picture): picture for picture in pictures}


def digest_of(picture: Picture) -> str:
    return hashlib.sha256(picture.model_dump_json().encode()).hexdigest()[:24]


def drawn(pictures: Mapping[str, Picture], digest: str) -> Response:
    picture = pictures.get(digest)
    if picture is None:
        raise NotFoundError("There is no such picture. Open the page again.")
    if isinstance(picture, Image):
        return Response(base64.b64decode(f"{picture.png_base64}=="), headers=PICTURE_HEADERS, media_type="image/png")
    return Response(_svg(picture), headers=PICTURE_HEADERS, media_type="image/svg+xml")


@lru_cache(DRAWINGS_KEPT)
def _svg(picture: Picture) -> str:
    # Matplotlib is slow to load, and a server may never be asked to draw.
    from grader.report.drawing import to_svg

    return to_svg(picture)
