"""A job's life: claimed under a lease, kept by heartbeats, and ended only by the lease's holder."""

import secrets
from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import timedelta

from sqlalchemy import ColumnElement, bindparam, delete, select
from sqlalchemy.orm import Session, joinedload

from grader.client.messages import Progress
from grader.course.database import insert, now
from grader.course.queue import UNKNOWN_NEEDS, running_jobs, spelled, take_next
from grader.course.tables import Assignment, Job, JobKind, SpecVersion, Worker

LEASE = timedelta(seconds=15)
MAX_TRIES = 5
MAX_ERROR_LENGTH = 4000

_LEASED = (
    select(Job)
    .filter_by(state="running", id=bindparam("id"), lease=bindparam("lease"))
    .options(joinedload(Job.submission))
    .with_for_update(of=Job)
    .execution_options(populate_existing=True)
)


class LeaseLostError(Exception):
    """The job has ended or is another worker's now."""


@dataclass(frozen=True)
class Claim:
    job_id: int
    lease: str
    kind: JobKind
    needs: str
    version_id: int
    submission_id: str | None
    assignment_id: int
    spec_sha256: str
    secret: bytes = field(repr=False)


def claim(session: Session, worker: str, languages: Collection[str]) -> Claim | None:
    running, moment = running_jobs(session), now(session)
    # A worker asks only when it is idle. If it holds a job, the answer to its last claim was lost.
    orphan = next((job for job in running if job.worker == worker), None)
    if orphan is not None:
        job = session.scalar(_LEASED, {"id": orphan.id, "lease": orphan.lease})
    else:
        job = take_next(session, languages, running, moment)
    if job is None:
        return None
    _follow_live_version(session, job)
    job.state, job.worker, job.lease = "running", worker, secrets.token_hex(16)
    job.started_at, job.lease_until = moment, moment + LEASE
    job.progress_done, job.progress_total, job.progress_title = 0, 0, ""
    return Claim(
        job_id=job.id,
        lease=job.lease,
        kind=job.kind,
        needs=job.needs,
        version_id=job.version.id,
        submission_id=job.submission_id,
        assignment_id=job.version.assignment_id,
        spec_sha256=job.version.archive_sha256,
        secret=job.version.assignment.secret,
    )


def held(session: Session, claim: Claim) -> Job:
    """The claimed job, locked. A lease that has run out still holds until it is swept."""
    job = session.scalar(_LEASED, {"id": claim.job_id, "lease": claim.lease})
    if job is None:
        raise LeaseLostError
    return job


def renew(session: Session, claim: Claim, progress: Progress) -> None:
    job = held(session, claim)
    job.lease_until = now(session) + LEASE
    job.progress_done, job.progress_total, job.progress_title = progress.done, progress.total, progress.title


def release(session: Session, claim: Claim, needs: str | None = None) -> None:
    """Puts the job back in its place, with no try used. With `needs`, it then waits for a worker that has them."""
    job = held(session, claim)
    job.needs = needs or job.needs
    _requeue(session, job, timedelta())


def reopen_needs(session: Session, assignment: Assignment) -> None:
    """After a new version goes live. What waits for a worker that nobody has may no longer need it."""
    versions = select(SpecVersion.id).filter_by(assignment_id=assignment.id)
    waiting = select(Job).filter_by(state="queued", course_id=assignment.course_id, kind="grade")
    for job in session.scalars(waiting.where(Job.version_id.in_(versions)).with_for_update(skip_locked=True)):
        _follow_live_version(session, job)


def finish(session: Session, job: Job) -> None:
    job.state, job.finished_at, job.lease, job.error = "done", now(session), None, ""


def fail(session: Session, claim: Claim, error: str) -> None:
    """Uses a try. The pause doubles, so that a passing fault has time to pass."""
    job = held(session, claim)
    _use_try(session, job, error, timedelta(seconds=2**job.tries))


def sweep(session: Session) -> list[Job]:
    """Takes back the jobs whose workers have fallen silent, and returns them."""
    moment = now(session)
    lapsed = select(Job).where(Job.state == "running", Job.lease_until < moment)
    jobs = list(session.scalars(lapsed.with_for_update(skip_locked=True)))
    for job in jobs:
        _use_try(session, job, f"Worker {job.worker} stopped answering.", timedelta())
    session.execute(delete(Worker).where(Worker.seen_at < moment - timedelta(days=1)))
    return jobs


def revive(session: Session, which: ColumnElement[bool]) -> list[Job]:
    """Gives failed gradings their tries back. A failed verification is repeated by uploading again."""
    failed = select(Job).where(which, Job.state == "failed", Job.kind != "verify")
    jobs = list(session.scalars(failed.with_for_update()))
    for job in jobs:
        _requeue(session, job, timedelta())
        job.tries, job.finished_at, job.queued_at = 0, None, job.ready_at
    return jobs


def report_alive(session: Session, worker: str, languages: Collection[str]) -> None:
    moment = now(session)
    new = insert(session, Worker).values(name=worker, languages=spelled(languages), seen_at=moment)
    session.execute(new.on_conflict_do_update(index_elements=["name"], set_={"seen_at": moment}))


def report_gone(session: Session, worker: str) -> None:
    session.execute(delete(Worker).where(Worker.name == worker))


def _use_try(session: Session, job: Job, error: str, pause: timedelta) -> None:
    job.tries, job.error = job.tries + 1, error[:MAX_ERROR_LENGTH]
    if job.tries < MAX_TRIES:
        _requeue(session, job, pause)
        return
    job.state, job.finished_at, job.lease = "failed", now(session), None
    if job.kind == "verify":
        job.version.status, job.version.message = "error", job.error


def _requeue(session: Session, job: Job, pause: timedelta) -> None:
    job.ready_at = now(session) + pause
    job.state, job.worker, job.lease, job.lease_until = "queued", None, None, None
    _follow_live_version(session, job)


def _follow_live_version(session: Session, job: Job) -> None:
    """The spec may have been corrected since the job was queued, or since its last try."""
    if job.kind == "grade" and (live_id := job.version.assignment.live_version_id) not in (None, job.version.id):
        job.version, job.needs = session.get_one(SpecVersion, live_id), spelled(UNKNOWN_NEEDS)
