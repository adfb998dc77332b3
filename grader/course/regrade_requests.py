"""Students' requests for a regrade, and their answers."""

from datetime import UTC, datetime

from sqlalchemy import ColumnElement, select
from sqlalchemy.orm import Session, joinedload

from grader.client.review import RegradeRequest, Words
from grader.course.access import Actor, find_assignment, find_submission, submission_to_change, take_turn
from grader.course.anonymity import is_blind, label, masker
from grader.course.audit import Cause
from grader.course.errors import ConflictError, ForbiddenError, NotFoundError
from grader.course.standings import settle_submission
from grader.course.tables import Assignment, Standing, StoredRequest
from grader.course.terms import team_standings
from grader.course.times import local

MOST_REQUESTS = 5  # of one student in one assignment


def ask(session: Session, actor: Actor, submission_id: str, words: Words) -> RegradeRequest:
    submission = submission_to_change(session, actor, submission_id, "student")
    if actor.is_staff:
        raise ForbiddenError("Only a student asks for a regrade. Staff change a mark themselves.")
    if submission.practice or submission.grading is None:
        raise ConflictError("Only an attempt that has a result can be regraded.")
    unanswered = select(StoredRequest).filter_by(submission_id=submission.id, answer=None)
    request = session.scalar(unanswered)
    if request is not None and request.text != words.text:
        raise ConflictError(f"Request {request.id} for this submission has not been answered yet.")
    if request is None:
        own = {"assignment_id": submission.assignment_id, "member_id": actor.member_id}
        if len(session.scalars(select(StoredRequest.id).filter_by(**own)).all()) >= MOST_REQUESTS:
            raise ConflictError(f"You have made the {MOST_REQUESTS} requests that an assignment allows.")
        request = StoredRequest(**own, submission_id=submission.id, text=words.text, asked_at=datetime.now(UTC))
        session.add(request)
        session.flush()
    return requests_where(session, submission.assignment, StoredRequest.id == request.id, anonymous=False)[0]


def answer(session: Session, actor: Actor, request_id: int, words: Words) -> RegradeRequest:
    """The student reads the answer at once. It changes no score: a mark or an override does."""
    request = session.get(StoredRequest, request_id)
    if request is None or not actor.belongs_to(request.submission.assignment.course_id):
        raise NotFoundError(f"There is no regrade request {request_id} for this token.")
    actor.require("ta")
    assignment = request.submission.assignment
    take_turn(session, assignment.course)
    if request.answer is None:
        request.answer, request.answered_at = words.text, datetime.now(UTC)
        cause = Cause(actor.name, "answer", f"request {request.id}", words.text)
        settle_submission(session, request.submission, cause, always_record=True)
    elif request.answer != words.text:
        raise ConflictError(f"Request {request.id} has been answered already: {request.answer}")
    return requests_where(session, assignment, StoredRequest.id == request.id, anonymous=is_blind(actor, assignment))[0]


def list_requests(session: Session, actor: Actor, course: str, name: str) -> list[RegradeRequest]:
    """For staff all, and for a student their team's."""
    assignment = find_assignment(session, actor, course, name)
    team = [standing.member_id for standing in team_standings(session, assignment, actor.member_id)]
    whose = StoredRequest.assignment_id == assignment.id if actor.is_staff else StoredRequest.member_id.in_(team)
    return requests_where(session, assignment, whose, anonymous=is_blind(actor, assignment))


def requests_on(session: Session, actor: Actor, submission_id: str) -> list[RegradeRequest]:
    """As a marker sees them."""
    assignment = find_submission(session, actor, submission_id, "ta").assignment
    which = StoredRequest.submission_id == submission_id
    return requests_where(session, assignment, which, anonymous=assignment.anonymous)


def requests_where(
    session: Session, assignment: Assignment, which: ColumnElement[bool], *, anonymous: bool
) -> list[RegradeRequest]:
    asker = (Standing.assignment_id == StoredRequest.assignment_id) & (Standing.member_id == StoredRequest.member_id)
    query = (
        select(StoredRequest, Standing).join(Standing, asker).where(StoredRequest.assignment_id == assignment.id, which)
    )
    zone = assignment.course.timezone
    return [
        RegradeRequest(
            id=request.id,
            submission_id=request.submission_id,
            student=label(standing, anonymous=anonymous),
            text=masker([standing])(request.text) if anonymous else request.text,
            asked_at=local(request.asked_at, zone),
            answer=request.answer,
            answered_at=request.answered_at and local(request.answered_at, zone),
        )
        for request, standing in session.execute(query.options(joinedload(Standing.member)).order_by(StoredRequest.id))
    ]
