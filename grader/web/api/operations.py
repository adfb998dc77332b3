"""Health, metrics, the queue's status, and retries."""

import hmac

from fastapi import APIRouter, Request, Response
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from sqlalchemy import select

from grader.client.messages import Count, Status
from grader.course import status
from grader.course.tables import Course, Job
from grader.web.context import ASSIGNMENT, Service, TheActor, TheService, actor_for, bearer_token

router = APIRouter()


@router.get("/healthz")
def health(service: TheService) -> dict[str, str]:
    """Healthy means able to take a submission, which needs neither Redis nor a worker."""
    with service.database.read() as session:
        session.scalar(select(Course.id).limit(1))
    return {"status": "ok"}


@router.get("/metrics")
def metrics(request: Request, service: TheService) -> Response:
    token = bearer_token(request)
    if not (service.metrics_token and hmac.compare_digest(token.encode(), service.metrics_token.encode())):
        actor_for(request, service, token).require("admin")
    return Response(generate_latest(request.app.state.metrics), media_type=CONTENT_TYPE_LATEST)


@router.get("/api/status")
def queue_status(service: TheService, actor: TheActor) -> Status:
    with service.database.read() as session:
        return status.status(session, actor)


@router.post("/api/submissions/{submission_id}/retry")
def retry_submission(service: TheService, actor: TheActor, submission_id: str) -> Count:
    with service.database.write() as session:
        jobs = status.retry_submission(session, actor, submission_id)
    return _rung(service, jobs)


@router.post(f"/api{ASSIGNMENT}/retry")
def retry_assignment(service: TheService, actor: TheActor, course: str, assignment: str) -> Count:
    with service.database.write() as session:
        jobs = status.retry_assignment(session, actor, course, assignment)
    return _rung(service, jobs)


def _rung(service: Service, jobs: list[Job]) -> Count:
    for job in jobs:
        service.broker.ring(job.needs)
    return Count(count=len(jobs))
