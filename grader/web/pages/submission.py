"""One submission: all that there is to read of it, and all that staff decide on it."""

from collections.abc import Callable
from contextlib import suppress

from fastapi import Response
from sqlalchemy.orm import Session

from grader.client.review import Words
from grader.client.terms import Override
from grader.course import access, agenda, allowances, courses, marking, regrade_requests, scores, submissions
from grader.course.errors import ConflictError, ForbiddenError, NotFoundError
from grader.course.terms import team_standings
from grader.errors import BellmarkError, GraderError, RejectedError
from grader.report.pictures import Picture
from grader.web.context import RowId
from grader.web.failures import STATUSES
from grader.web.pages import pictures, rubric
from grader.web.pages.files import shown_files
from grader.web.pages.rendering import assignment_url, url
from grader.web.pages.visits import TheVisit, Visit, checked, page_router, see_other

AUDIT_ENTRIES = 100

router = page_router("/submissions/{submission_id}")


@router.get("")
def show_submission(visit: TheVisit, submission_id: str, saved: bool = False, after: str = "") -> Response:
    return _page(visit, submission_id, saved=saved, after=after)


@router.get("/pictures/{digest}")
def picture(visit: TheVisit, submission_id: str, digest: str) -> Response:
    with visit.database.read() as session:
        found = access.find_submission(session, visit.actor, submission_id, "ta")
        report = submissions.submission_state(session, visit.actor, found).report
    return pictures.drawn(pictures.pictures_in(report), digest)


@router.post("/marks")
def mark(visit: TheVisit, submission_id: str) -> Response:
    def save(session: Session, course: str, assignment: str) -> str | None:
        if marks := rubric.marking_in(visit):
            marking.mark(session, visit.actor, submission_id, marks)
        if visit.typed("then") == "next":
            return assignment_url(course, assignment, "next", after=submission_id, saved=marks is not None)
        return None if marks else url("submissions", submission_id)

    return _saving(visit, submission_id, save)


@router.post("/requests/{request_id}")
def answer(visit: TheVisit, submission_id: str, request_id: RowId) -> Response:
    def save(session: Session, _course: str, _assignment: str) -> None:
        words = checked(Words, "In the answer", text=visit.typed(f"answer:{request_id}"))
        regrade_requests.answer(session, visit.actor, request_id, words)

    return _saving(visit, submission_id, save)


@router.post("/override")
def override(visit: TheVisit, submission_id: str) -> Response:
    def save(session: Session, course: str, assignment: str) -> None:
        score = None if visit.typed("undo") else visit.typed("score")
        fields = {"person": visit.typed("person"), "score": score, "reason": visit.typed("reason")}
        allowances.override(session, visit.actor, course, assignment, checked(Override, "In the override", **fields))

    return _saving(visit, submission_id, save)


def _saving(visit: Visit, submission_id: str, save: Callable[[Session, str, str], str | None]) -> Response:
    """`save` may give the address to go on to. If it is refused, the page comes back with all that was typed."""
    try:
        with visit.database.write() as session:
            assignment = access.find_submission(session, visit.actor, submission_id, "ta").assignment
            then = save(session, assignment.course.name, assignment.name)
    except (ForbiddenError, GraderError):
        raise
    except BellmarkError as error:
        return _page(visit, submission_id, STATUSES.get(type(error), 422), problem=str(error))
    return see_other(then or url("submissions", submission_id, saved=True))


def _page(
    visit: Visit, submission_id: str, status: int = 200, *, problem: str = "", saved: bool = False, after: str = ""
) -> Response:
    actor, sheet, audit = visit.actor, None, []
    files: dict[str, bytes] = {}
    with visit.database.read() as session:
        found = access.find_submission(session, actor, submission_id, "ta")
        assignment, state = found.assignment, submissions.submission_state(session, actor, found)
        view = agenda.show_assignment(session, actor, assignment.course.name, assignment.name)
        team = [] if found.practice else team_standings(session, assignment, found.member_id)
        people = scores.staff_rows(session, actor, assignment, team)
        with suppress(ConflictError):  # there is nothing to mark
            sheet = marking.sheet(session, actor, submission_id)
        with suppress(RejectedError):  # the report says why
            files = submissions.files_of(session, actor, found)
        attempts = scores.attempt_rows(session, assignment, team[0], team[0], marked=True) if team else ()
        requests = regrade_requests.requests_on(session, actor, submission_id)
        with suppress(ForbiddenError, NotFoundError):
            for person in people:
                audit += courses.audit_log(session, actor, view.course, view.name, person.id, AUDIT_ENTRIES)
    reference = pictures.reference_of(visit, view.course, view.name)

    def picture_url(picture: Picture) -> str:
        return url("submissions", submission_id, "pictures", pictures.digest_of(picture))

    return visit.page(
        "submission.html",
        status,
        view=view,
        receipt=state.receipt,
        report=state.report,
        people=people,
        sheet=sheet,
        rows=rubric.rows(sheet, visit) if sheet else [],
        files=shown_files(files),
        file_count=len(files),
        attempts=attempts,
        requests=requests,
        audit=sorted(audit, key=lambda entry: entry.at),
        reference=reference,
        picture_url=picture_url,
        problem=problem,
        saved=saved,
        after=after,
    )
