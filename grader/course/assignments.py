"""Assignments and the versions of their specs. A version goes live only when its right samples pass."""

import secrets
import zlib
from datetime import UTC, datetime
from functools import lru_cache

from pydantic import TypeAdapter
from sqlalchemy import func, select
from sqlalchemy.orm import Session

from grader.client.messages import VersionState
from grader.course.access import Actor, find_assignment, find_course, take_turn
from grader.course.audit import Cause, record
from grader.course.changes import changes_between
from grader.course.database import Database
from grader.course.errors import ConflictError, NotFoundError
from grader.course.leases import finish, reopen_needs
from grader.course.queue import enqueue, progress_of
from grader.course.regrades import outdated
from grader.course.rules import apply_due_of
from grader.course.standings import seat_students
from grader.course.storage import load_archive, save_archive
from grader.course.tables import Assignment, Course, Job, SpecVersion
from grader.course.terms import live_version, require_opened
from grader.course.times import local, read_time
from grader.grading import requirements
from grader.intake.zips import write_zip
from grader.report.pictures import Exhibit
from grader.spec.loading import Spec, read_spec

EXHIBITS = TypeAdapter(tuple[Exhibit, ...])


@lru_cache(maxsize=32)
def stored_spec(database: Database, archive_sha256: str) -> Spec:
    with database.read() as session:
        archive = load_archive(session, archive_sha256)
    return read_spec(archive)


def upload_spec(database: Database, actor: Actor, course_name: str, archive: bytes, due: str | None) -> VersionState:
    """Queues a new version's verification. The latest that has not failed, sent again, only changes the due time."""
    with database.read() as session:
        zone = find_course(session, actor, course_name, "instructor").timezone
    due_at = None if due is None else read_time(due, zone)
    spec = read_spec(archive)
    needs, changes = requirements(spec, None), _changes(database, course_name, spec)
    with database.write() as session:
        assignment = _assignment(session, find_course(session, actor, course_name, "instructor"), spec.name)
        newest_first = select(SpecVersion).filter_by(assignment_id=assignment.id).order_by(SpecVersion.number.desc())
        versions = session.scalars(newest_first).all()
        version = next((each for each in versions if each.status in ("verifying", "passed")), None)
        if version is None or version.digest != spec.digest:
            version = SpecVersion(
                assignment=assignment,
                number=len(versions) + 1,
                archive_sha256=save_archive(session, archive),
                digest=spec.digest,
                title=spec.title,
                max_score=spec.max_score,
                status="verifying",
                changes="\n".join(changes),
                uploaded_by=actor.name,
                uploaded_at=datetime.now(UTC),
            )
            session.add(version)
            session.flush()
            enqueue(session, "verify", version, needs)
        if due_at is not None:
            version.due_at = due_at
            # Tried at once, so that a due time which the rules refuse is refused to the uploader's face.
            with session.begin_nested() as trial:
                apply_due_of(session, version, actor.name)
                if version.status != "passed":
                    trial.rollback()
        return version_state(session, version)


def accept_version(session: Session, job: Job, exhibits: tuple[Exhibit, ...], starter: bytes | None = None) -> None:
    version, assignment = job.version, job.version.assignment
    take_turn(session, assignment.course)
    version.status, version.starter = "passed", starter
    version.exhibits = zlib.compress(EXHIBITS.dump_json(exhibits))
    # Uploads may finish in either order. The later one wins, but the earlier may have the only due time.
    if assignment.live_version is None or assignment.live_version.number < version.number:
        assignment.live_version_id = version.id
        reopen_needs(session, assignment)
        record(session, assignment.course, Cause(version.uploaded_by, "spec", f"version {version.number}"), assignment)
    try:
        with session.begin_nested():
            apply_due_of(session, version, version.uploaded_by)
    except ConflictError as error:  # the rules have changed since the upload
        version.message = f"Its due time was not taken. {error}"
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


def reference_of(session: Session, actor: Actor, course: str, name: str) -> tuple[Exhibit, ...]:
    return exhibits_of(live_version(find_assignment(session, actor, course, name, "ta")))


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
        changes=tuple(version.changes.splitlines()),
        outdated=session.scalars(select(func.count()).select_from(outdated(assignment).subquery())).one(),
        progress=progress,
    )


def starter_of(session: Session, actor: Actor, course: str, name: str) -> bytes:
    """The handout, the starter code and the public worlds, as a zip."""
    assignment = find_assignment(session, actor, course, name)
    if not actor.is_staff:
        require_opened(assignment, datetime.now(UTC))
    return live_version(assignment).starter or write_zip(())


def _changes(database: Database, course_name: str, spec: Spec) -> list[str]:
    with database.read() as session:
        named = select(Assignment).join(Course).where(Course.name == course_name.lower(), Assignment.name == spec.name)
        assignment = session.scalar(named)
        live = assignment.live_version if assignment else None
    return changes_between(stored_spec(database, live.archive_sha256), spec) if live else []


def _assignment(session: Session, course: Course, name: str) -> Assignment:
    """The course's assignment of that name, made if it is new."""
    take_turn(session, course)
    assignment = session.scalar(select(Assignment).filter_by(course_id=course.id, name=name))
    if assignment is None:
        assignment = Assignment(course=course, name=name, secret=secrets.token_bytes(32))
        session.add(assignment)
        session.flush()
        seat_students(session, course)
    return assignment
