"""Downloads for a gradebook. A file that comes with warnings is handed over below them."""

import base64

from fastapi import Response
from starlette.datastructures import UploadFile

from grader.client.review import Format
from grader.client.terms import ExportFile
from grader.course import access, exports
from grader.web.context import ASSIGNMENT
from grader.web.pages.assignment import view_of
from grader.web.pages.visits import TheVisit, Visit, page_router

router = page_router()


@router.get(f"{ASSIGNMENT}/export")
def choices(visit: TheVisit, course: str, assignment: str) -> Response:
    with visit.database.read() as session:
        access.find_assignment(session, visit.actor, course, assignment, "instructor")
    return visit.page("export.html", view=view_of(visit, course, assignment))


@router.post(f"{ASSIGNMENT}/export")
def export(visit: TheVisit, course: str, assignment: str, form: Format = "csv") -> Response:
    upload = visit.form.get("worksheet")
    worksheet = upload.file.read() if isinstance(upload, UploadFile) else b""
    with visit.database.read() as session:
        return _handed_over(visit, course, exports.export(session, visit.actor, course, assignment, form, worksheet))


@router.post("/courses/{course}/export")
def export_course(visit: TheVisit, course: str) -> Response:
    with visit.database.read() as session:
        return _handed_over(visit, course, exports.export_course(session, visit.actor, course))


def _handed_over(visit: Visit, course: str, file: ExportFile) -> Response:
    if file.warnings:
        # The file is in the page, so it is the very one that the warnings are about.
        return visit.page("exported.html", course=course.lower(), file=file)
    headers = {"Content-Disposition": f'attachment; filename="{file.name}"'}
    return Response(base64.b64decode(file.content_base64), headers=headers, media_type="application/octet-stream")
