"""A student's files. Code is shown as text, a true PDF or bitmap as itself, and all else is only saved."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import PurePosixPath
from urllib.parse import quote

from fastapi import Response
from markupsafe import Markup

from grader.course import access, submissions
from grader.course.errors import NotFoundError
from grader.intake.submission import Submission
from grader.intake.text import harmless
from grader.similarity.page import highlighted
from grader.similarity.tokens import language_of, source_text
from grader.web.context import zip_download
from grader.web.pages.pictures import PICTURE_HEADERS
from grader.web.pages.visits import TheVisit, page_router

MOST_CHARACTERS, MOST_LINES = 200_000, 5000  # of all the files on one page
MOST_DATA_LINES = 200  # of one file that is not code
MOST_LISTED = 200
PDF = "application/pdf"
SIGNATURES = {b"%PDF-": PDF, b"\x89PNG\r\n\x1a\n": "image/png", b"\xff\xd8\xff": "image/jpeg", b"GIF8": "image/gif"}
# Not every browser's viewer starts under `sandbox`. A viewer gives a PDF none of the site's rights anyway.
PDF_POLICY = "default-src 'none'; object-src 'self'; style-src 'unsafe-inline'; frame-ancestors 'self'"

router = page_router("/submissions/{submission_id}")


@dataclass(frozen=True)
class ShownFile:
    number: int  # its address, which so holds nothing that a student wrote
    path: str
    size: int
    media_type: str | None  # of what a browser may show
    is_code: bool
    lines: list[tuple[int, Markup]]
    is_cut: bool


def shown_files(files: Mapping[str, bytes]) -> list[ShownFile]:
    """Code comes first, and so has first claim on the page's room."""
    shown, characters, lines_left = [], MOST_CHARACTERS, MOST_LINES
    for number, path in enumerate(_in_order(files)[:MOST_LISTED]):
        content, is_code = files[path], language_of(path) is not None
        media_type = _media_type(content)
        is_text = media_type is None and b"\0" not in content[:4096] and not path.lower().endswith(".pdf")
        text = source_text(Submission("", files), path) if is_text else ""
        most_lines = lines_left if is_code else min(lines_left, MOST_DATA_LINES)
        kept = "".join(text[:characters].splitlines(keepends=True)[:most_lines])
        lines = list(enumerate(highlighted(path, kept), 1)) if kept else []
        characters, lines_left = characters - len(kept), max(0, lines_left - len(lines))
        shown.append(ShownFile(number, path, len(content), media_type, is_code, lines, len(kept) < len(text)))
    return shown


@router.get("/files/{number}")
def one_file(visit: TheVisit, submission_id: str, number: int) -> Response:
    with visit.database.read() as session:
        found = access.find_submission(session, visit.actor, submission_id, "ta")
        files = submissions.files_of(session, visit.actor, found)
    if not 0 <= number < len(files):
        raise NotFoundError("The submission has no such file.")
    path = _in_order(files)[number]
    media_type, name = _media_type(files[path]), quote(harmless(PurePosixPath(path).name), safe="")
    headers = {
        "Content-Disposition": f"{'inline' if media_type else 'attachment'}; filename*=UTF-8''{name}",
        "Content-Security-Policy": PDF_POLICY if media_type == PDF else PICTURE_HEADERS["Content-Security-Policy"],
        "Cross-Origin-Resource-Policy": "same-origin",
    }
    return Response(files[path], headers=headers, media_type=media_type or "application/octet-stream")


@router.get("/archive")
def archive(visit: TheVisit, submission_id: str) -> Response:
    with visit.database.read() as session:
        found = access.find_submission(session, visit.actor, submission_id, "ta")
        return zip_download(found.id, submissions.archive_of(session, visit.actor, found))


def _in_order(files: Mapping[str, bytes]) -> list[str]:
    def place(path: str) -> tuple[bool, bool, str]:
        return language_of(path) is None, _media_type(files[path]) != PDF, path

    return sorted(files, key=place)


def _media_type(content: bytes) -> str | None:
    """By what the file is, and never by its name."""
    start = content[:1024].removeprefix(b"\xef\xbb\xbf").lstrip()
    return next((kind for signature, kind in SIGNATURES.items() if start.startswith(signature)), None)
