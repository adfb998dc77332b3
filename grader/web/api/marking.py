"""Marking, regrade requests, and regrades."""

from fastapi import APIRouter

from grader.client.review import Apply, Marking, Regrade, RegradeRequest, Sheet, Task, Words
from grader.course import marking, regrade_requests, regrades, tasks
from grader.course.queue import UNKNOWN_NEEDS, spelled
from grader.web.context import ASSIGNMENT, RowId, TheActor, TheService

router = APIRouter(prefix="/api")


@router.get(f"{ASSIGNMENT}/tasks")
def list_tasks(service: TheService, actor: TheActor, course: str, assignment: str, mine: bool = False) -> list[Task]:
    with service.database.read() as session:
        return tasks.list_tasks(session, actor, course, assignment, mine=mine)


@router.get(f"{ASSIGNMENT}/tasks/next")
def next_task(
    service: TheService, actor: TheActor, course: str, assignment: str, after: str | None = None
) -> Task | None:
    with service.database.read() as session:
        return tasks.next_task(session, actor, course, assignment, after)


@router.get("/submissions/{submission_id}/marks")
def sheet(service: TheService, actor: TheActor, submission_id: str) -> Sheet:
    with service.database.read() as session:
        return marking.sheet(session, actor, submission_id)


@router.post("/submissions/{submission_id}/marks")
def mark(service: TheService, actor: TheActor, submission_id: str, marks: Marking) -> Sheet:
    with service.database.write() as session:
        return marking.mark(session, actor, submission_id, marks)


@router.post("/submissions/{submission_id}/requests")
def ask_for_regrade(service: TheService, actor: TheActor, submission_id: str, words: Words) -> RegradeRequest:
    with service.database.write() as session:
        return regrade_requests.ask(session, actor, submission_id, words)


@router.get(f"{ASSIGNMENT}/requests")
def list_requests(service: TheService, actor: TheActor, course: str, assignment: str) -> list[RegradeRequest]:
    with service.database.read() as session:
        return regrade_requests.list_requests(session, actor, course, assignment)


@router.post("/requests/{request_id}/answer")
def answer_request(service: TheService, actor: TheActor, request_id: RowId, words: Words) -> RegradeRequest:
    with service.database.write() as session:
        return regrade_requests.answer(session, actor, request_id, words)


@router.get(f"{ASSIGNMENT}/regrade")
def preview_regrade(service: TheService, actor: TheActor, course: str, assignment: str) -> Regrade:
    with service.database.read() as session:
        return regrades.preview(session, actor, course, assignment)


@router.post(f"{ASSIGNMENT}/regrade")
def start_regrade(service: TheService, actor: TheActor, course: str, assignment: str) -> Regrade:
    with service.database.write() as session:
        regrades.start(session, actor, course, assignment)
    service.broker.ring(spelled(UNKNOWN_NEEDS))
    return preview_regrade(service, actor, course, assignment)


@router.post(f"{ASSIGNMENT}/regrade/apply")
def apply_regrade(service: TheService, actor: TheActor, course: str, assignment: str, change: Apply) -> Regrade:
    with service.database.write() as session:
        return regrades.apply(session, actor, course, assignment, change)
