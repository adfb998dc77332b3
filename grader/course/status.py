"""The queue's health, and the remedy for failed jobs."""

import socket
from collections import Counter

from sqlalchemy import func, select, true
from sqlalchemy.exc import DBAPIError
from sqlalchemy.orm import Session

from grader.client.messages import FailedJob, Status, WorkerInfo
from grader.course.access import Actor, find_assignment, find_submission
from grader.course.database import Database, cause_of, now
from grader.course.errors import ConflictError
from grader.course.leases import revive
from grader.course.queue import can_run, languages_in, live_workers, running_jobs
from grader.course.tables import Job, SpecVersion
from grader.errors import BellmarkError

FAILED_JOBS_SHOWN = 50


def status(session: Session, actor: Actor) -> Status:
    """The admin sees every course's jobs, and staff their own course's."""
    actor.require("ta")
    visible = true() if actor.role == "admin" else Job.course_id == actor.course_id
    # A failed verification is not listed: its uploader was told, and the remedy is another upload.
    failed = (Job.state == "failed") & (Job.kind != "verify")
    groups = session.execute(
        select(Job.state, Job.needs, func.count(), func.min(Job.queued_at))
        .where(visible, Job.state.in_(("queued", "running")) | failed)
        .group_by(Job.state, Job.needs)
    ).all()
    counts: Counter[str] = Counter()
    for state, _, count, _ in groups:
        counts[state] += count
    queued = [(needs, count, since) for state, needs, count, since in groups if state == "queued"]
    workers, moment = live_workers(session), now(session)
    busy = {job.worker for job in running_jobs(session)}
    latest_failed = select(Job).where(visible, failed).order_by(Job.finished_at.desc()).limit(FAILED_JOBS_SHOWN)
    return Status(
        queued=counts["queued"],
        running=counts["running"],
        failed=counts["failed"],
        oldest_wait_seconds=max(((moment - since).total_seconds() for _, _, since in queued), default=0),
        without_worker={needs or "any": count for needs, count, _ in queued if not can_run(workers, needs)},
        workers=tuple(
            WorkerInfo(name=worker.name, languages=languages_in(worker.languages), busy=worker.name in busy)
            for worker in workers
        ),
        failed_jobs=tuple(_failed_job(job) for job in session.scalars(latest_failed)),
    )


def require_slot_here(database: Database) -> int:
    """How many of this host's slots are sending heartbeats. None is an error."""
    try:
        with database.read() as session:
            hosts = [worker.name.rsplit("-", 2)[0] for worker in live_workers(session)]
    except DBAPIError as error:
        raise BellmarkError(f"Cannot read the database: {cause_of(error)}") from error
    if socket.gethostname() not in hosts:
        raise BellmarkError("No slot of this host has sent a heartbeat lately.")
    return hosts.count(socket.gethostname())


def retry_submission(session: Session, actor: Actor, submission_id: str) -> list[Job]:
    submission = find_submission(session, actor, submission_id, "ta")
    jobs = revive(session, Job.submission_id == submission.id)
    if not jobs:
        raise ConflictError(f"Submission {submission.id} has no failed job to retry.")
    return jobs


def retry_assignment(session: Session, actor: Actor, course: str, name: str) -> list[Job]:
    assignment = find_assignment(session, actor, course, name, "ta")
    versions = select(SpecVersion.id).filter_by(assignment_id=assignment.id)
    return revive(session, Job.version_id.in_(versions))


def _failed_job(job: Job) -> FailedJob:
    assignment = job.version.assignment
    return FailedJob(
        course=assignment.course.name,
        assignment=assignment.name,
        submission_id=job.submission_id,
        error=job.error,
    )
