"""Assignments and the versions of their specs. A version goes live only when its right samples pass."""

import secrets
import zlib
from datetime import UTC, datetime
from functools import lru_cache

from pydantic import TypeAdapter
from sqlalchemy import select
from sqlalchemy.orm import Session

from grader.client.messages import VersionState
from grader.course.access import Actor, find_course
from grader.course.database import Database, lock
from grader.course.errors import NotFoundError
from grader.course.leases import finish
from grader.course.queue import enqueue, progress_of
from grader.course.storage import load_archive, save_archive
from grader.course.tables import Assignment, Course, Job, SpecVersion
from grader.course.times import local, read_time
from grader.grading import requirements
from grader.report.pictures import Exhibit
from grader.spec.loading import Spec, read_spec

EXHIBITS = TypeAdapter(tuple[Exhibit, ...])


@lru_cache(maxsize=32)
def stored_spec(database: Database, archive_sha256: str) -> Spec:
    with database.read() as session:
        archive = load_archive(session, archive_sha256)
    return read_spec(archive)


def upload_spec(database: Database, actor: Actor, course_name: str, archive: bytes, due: str | None) -> VersionState:
    """Queues a new version's verification. The latest version, sent again, only changes the due time."""
    with database.read() as session:
        zone = find_course(session, actor, course_name, "instructor").timezone
    due_at = None if due is None else read_time(due, zone)
    spec = read_spec(archive)
    needs = requirements(spec, None)
    with database.write() as session:
        assignment = _assignment(session, find_course(session, actor, course_name, "instructor"), spec.name)
        version = session.scalar(
            select(SpecVersion).filter_by(assignment_id=assignment.id).order_by(SpecVersion.number.desc()).limit(1)
        )
        if version is None or version.digest != spec.digest or version.status in ("failed", "error"):
            version = SpecVersion(
                assignment=assignment,
                number=version.number + 1 if version else 1,
                archive_sha256=save_archive(session, archive),
                digest=spec.digest,
                title=spec.title,
                max_score=spec.max_score,
                status="verifying",
                uploaded_at=datetime.now(UTC),
            )
            session.add(version)
            session.flush()
            enqueue(session, "verify", version, needs)
        if due_at is not None:
            version.due_at = due_at
            if version.status == "passed":
                assignment.due_at = due_at
        return version_state(session, version)


def accept_version(session: Session, job: Job, exhibits: tuple[Exhibit, ...]) -> None:
    version, assignment = job.version, job.version.assignment
    lock(session, assignment)
    lock(session, version)
    version.status, version.exhibits = "passed", zlib.compress(EXHIBITS.dump_json(exhibits))
    # Uploads may finish in either order. The later one wins, but the earlier may have the only due time.
    if assignment.live_version is None or assignment.live_version.number < version.number:
        assignment.live_version_id = version.id
        assignment.due_at = version.due_at or assignment.due_at
    else:
        assignment.due_at = assignment.due_at or version.due_at
    finish(session, job)


def refuse_version(session: Session, job: Job, reason: str) -> None:
    job.version.status, job.version.message = "failed", reason
    finish(session, job)


def find_version(session: Session, actor: Actor, version_id: int) -> SpecVersion:
    version = session.get(SpecVersion, version_id)
    if version is None or not actor.belongs_to(version.assignment.course_id):
        raise NotFoundError(f"There is no spec version {version_id} for this token.")
    actor.require("ta")
    return version


def exhibits_of(version: SpecVersion) -> tuple[Exhibit, ...]:
    """The ground truth, hidden instances included. It is never for students."""
    return EXHIBITS.validate_json(zlib.decompress(version.exhibits)) if version.exhibits else ()


def version_state(session: Session, version: SpecVersion) -> VersionState:
    job = session.scalars(select(Job).filter_by(version_id=version.id, kind="verify")).one()
    # The job may have ended since the version was read.
    session.flush()
    session.expire_all()
    progress = progress_of(session, job)
    assignment = version.assignment
    due_at = assignment.due_at if version.status == "passed" else version.due_at
    return VersionState(
        id=version.id,
        course=assignment.course.name,
        assignment=assignment.name,
        version=version.number,
        digest=version.digest,
        max_score=version.max_score,
        status=version.status,
        message=version.message,
        due=due_at and local(due_at, assignment.course.timezone),
        progress=progress,
    )


def _assignment(session: Session, course: Course, name: str) -> Assignment:
    """The course's assignment of that name, made if it is new, and locked."""
    lock(session, course)
    assignment = session.scalar(select(Assignment).filter_by(course_id=course.id, name=name))
    if assignment is None:
        assignment = Assignment(course=course, name=name, secret=secrets.token_bytes(32))
        session.add(assignment)
        session.flush()
    lock(session, assignment)
    return assignment
