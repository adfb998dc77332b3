"""The tables. Deleting a course deletes all that is its own, except archives, which courses may share."""

from datetime import datetime
from typing import Any, Literal

from sqlalchemy import Double, ForeignKey, Index, MetaData, UniqueConstraint
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column, relationship

from grader.client.messages import Role, VersionStatus
from grader.course.columns import Moment, Words

JobKind = Literal["grade", "regrade", "verify"]
JobState = Literal["queued", "running", "done", "failed"]
Outcome = Literal["graded", "rejected"]


class Base(DeclarativeBase):
    # Altering a SQLite table means copying it, and that needs every constraint to have a name.
    metadata = MetaData(
        naming_convention={
            "pk": "pk_%(table_name)s",
            "fk": "fk_%(table_name)s_%(column_0_N_name)s",
            "uq": "uq_%(table_name)s_%(column_0_N_name)s",
            "ix": "ix_%(table_name)s_%(column_0_N_name)s",
        }
    )
    type_annotation_map: dict[Any, Any] = {
        datetime: Moment,
        float: Double,
        **dict.fromkeys((str, Role, VersionStatus, JobKind, JobState, Outcome), Words),
    }


def part_of(table: str, **options: Any) -> Mapped[Any]:
    return mapped_column(ForeignKey(f"{table}.id", ondelete="CASCADE"), **options)


class Course(Base):
    __tablename__ = "courses"

    id: Mapped[int] = mapped_column(primary_key=True)
    name: Mapped[str] = mapped_column(unique=True)
    timezone: Mapped[str]
    created_at: Mapped[datetime]


class Member(Base):
    """A person in one course.

    Nothing ties together one person's rows in two courses. An instructor may type any address into a roster,
    so any such tie would let them reach into the other course.
    """

    __tablename__ = "members"
    __table_args__ = (UniqueConstraint("course_id", "roster_id"),)

    id: Mapped[int] = mapped_column(primary_key=True)
    course_id: Mapped[int] = part_of("courses")
    roster_id: Mapped[str]  # the id that people see
    email: Mapped[str] = mapped_column(default="")
    name: Mapped[str] = mapped_column(default="")
    role: Mapped[Role]
    section: Mapped[str] = mapped_column(default="")
    canvas_id: Mapped[str] = mapped_column(default="")
    moodle_id: Mapped[str] = mapped_column(default="")

    course: Mapped[Course] = relationship()


class Token(Base):
    __tablename__ = "tokens"

    id: Mapped[int] = mapped_column(primary_key=True)
    sha256: Mapped[str] = mapped_column(unique=True)
    member_id: Mapped[int | None] = part_of("members", index=True)  # None: the admin's
    created_at: Mapped[datetime]
    revoked_at: Mapped[datetime | None]


class Archive(Base):
    """A submitted zip or a packed spec. Workers share no disk, so it lives here."""

    __tablename__ = "archives"

    sha256: Mapped[str] = mapped_column(primary_key=True)
    content: Mapped[bytes]


class Assignment(Base):
    __tablename__ = "assignments"
    __table_args__ = (UniqueConstraint("course_id", "name"),)

    id: Mapped[int] = mapped_column(primary_key=True)
    course_id: Mapped[int] = part_of("courses")
    name: Mapped[str]
    secret: Mapped[bytes]
    due_at: Mapped[datetime | None]
    # None until a version passes. Not a foreign key, so that the tables can be copied in one order.
    live_version_id: Mapped[int | None]

    course: Mapped[Course] = relationship()
    live_version: Mapped["SpecVersion | None"] = relationship(
        primaryjoin="foreign(Assignment.live_version_id) == SpecVersion.id", viewonly=True
    )


class SpecVersion(Base):
    __tablename__ = "spec_versions"
    __table_args__ = (UniqueConstraint("assignment_id", "number"),)

    id: Mapped[int] = mapped_column(primary_key=True)
    assignment_id: Mapped[int] = part_of("assignments")
    number: Mapped[int]
    archive_sha256: Mapped[str] = mapped_column(ForeignKey("archives.sha256"), index=True)
    digest: Mapped[str]
    title: Mapped[str]
    max_score: Mapped[float]
    status: Mapped[VersionStatus]
    message: Mapped[str] = mapped_column(default="")
    due_at: Mapped[datetime | None]  # becomes the assignment's if this version passes
    exhibits: Mapped[bytes | None] = mapped_column(deferred=True)  # the ground truth, for staff alone
    uploaded_at: Mapped[datetime]

    assignment: Mapped[Assignment] = relationship()


class Submission(Base):
    __tablename__ = "submissions"
    __table_args__ = (Index(None, "assignment_id", "member_id", "arrived_at"),)

    id: Mapped[str] = mapped_column(primary_key=True)  # random, so that it tells nothing of others' work
    assignment_id: Mapped[int] = part_of("assignments")
    member_id: Mapped[int | None] = part_of("members", index=True)  # None: the admin's
    upload_key: Mapped[str] = mapped_column(unique=True)
    name: Mapped[str]
    archive_sha256: Mapped[str] = mapped_column(ForeignKey("archives.sha256"), index=True)
    size: Mapped[int]
    practice: Mapped[bool]
    arrived_at: Mapped[datetime]
    grading_id: Mapped[int | None]  # the one in force; no foreign key, as with Assignment.live_version_id

    assignment: Mapped[Assignment] = relationship()
    member: Mapped[Member | None] = relationship()
    grading: Mapped["Grading | None"] = relationship(
        primaryjoin="foreign(Submission.grading_id) == Grading.id", viewonly=True
    )


class Job(Base):
    """Work for a worker. A submission has one "grade" job, and a spec version one "verify" job."""

    __tablename__ = "jobs"
    __table_args__ = (Index(None, "state", "course_id", "kind", "turn", "id"), Index(None, "owner", "turn"))

    id: Mapped[int] = mapped_column(primary_key=True)
    kind: Mapped[JobKind]
    course_id: Mapped[int] = part_of("courses")
    version_id: Mapped[int] = part_of("spec_versions", index=True)
    submission_id: Mapped[str | None] = part_of("submissions", index=True)
    owner: Mapped[str]  # whose share of the slots it uses
    turn: Mapped[int]
    needs: Mapped[str]  # languages, as queue.spelled writes them
    state: Mapped[JobState]
    tries: Mapped[int] = mapped_column(default=0)  # that ended in a fault or a lapsed lease
    error: Mapped[str] = mapped_column(default="")  # for staff alone
    queued_at: Mapped[datetime]
    ready_at: Mapped[datetime]
    started_at: Mapped[datetime | None]
    finished_at: Mapped[datetime | None]
    worker: Mapped[str | None]
    lease: Mapped[str | None]  # new at each claim; only its holder can change a running job
    lease_until: Mapped[datetime | None]
    progress_done: Mapped[int] = mapped_column(default=0)
    progress_total: Mapped[int] = mapped_column(default=0)
    progress_title: Mapped[str] = mapped_column(default="")

    version: Mapped[SpecVersion] = relationship()
    submission: Mapped[Submission | None] = relationship()


class Lane(Base):
    """One course's jobs of one kind."""

    __tablename__ = "lanes"

    course_id: Mapped[int] = part_of("courses", primary_key=True)
    kind: Mapped[JobKind] = mapped_column(primary_key=True)
    turn: Mapped[int]  # the highest that has been served
    served_at: Mapped[datetime]


class Grading(Base):
    """A job's one result. A fault of the grader's never makes one."""

    __tablename__ = "gradings"

    id: Mapped[int] = mapped_column(primary_key=True)
    job_id: Mapped[int] = part_of("jobs", unique=True)
    submission_id: Mapped[str] = part_of("submissions", index=True)
    version_id: Mapped[int] = part_of("spec_versions", index=True)
    status: Mapped[Outcome]
    score: Mapped[float | None]
    max_score: Mapped[float]
    open_points: Mapped[float]
    created_at: Mapped[datetime]
    report: Mapped[bytes] = mapped_column(deferred=True)  # the staff view; results.stored_report reads it


class StoredEvidence(Base):
    __tablename__ = "evidence"

    assignment_id: Mapped[int] = part_of("assignments", primary_key=True)
    key: Mapped[str] = mapped_column(primary_key=True)
    value: Mapped[bytes]


class Worker(Base):
    """One grading slot."""

    __tablename__ = "workers"

    name: Mapped[str] = mapped_column(primary_key=True)
    languages: Mapped[str]
    seen_at: Mapped[datetime]
