"""The tables. Deleting a course deletes all that is its own, except archives, which courses may share."""

from datetime import datetime
from typing import Any, Literal

from sqlalchemy import JSON, Double, ForeignKey, Index, MetaData, UniqueConstraint
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column, relationship

from grader.client.messages import Role, VersionStatus
from grader.client.terms import Counts, Release, TeamsBy
from grader.course.columns import Moment, Words

AsOf = Literal["due", "late"]  # on time, or within the first late day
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
        **dict.fromkeys((AsOf, Counts, TeamsBy, Release), Words),
    }


def part_of(table: str, **options: Any) -> Mapped[Any]:
    return mapped_column(ForeignKey(f"{table}.id", ondelete="CASCADE"), **options)


class Course(Base):
    __tablename__ = "courses"

    id: Mapped[int] = mapped_column(primary_key=True)
    name: Mapped[str] = mapped_column(unique=True)
    timezone: Mapped[str]
    grace_days: Mapped[int] = mapped_column(default=0)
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
    dropped: Mapped[bool] = mapped_column(default=False)

    course: Mapped[Course] = relationship()


class Token(Base):
    __tablename__ = "tokens"

    id: Mapped[int] = mapped_column(primary_key=True)
    sha256: Mapped[str] = mapped_column(unique=True)
    member_id: Mapped[int | None] = part_of("members", index=True)  # None: the admin's
    created_at: Mapped[datetime]
    revoked_at: Mapped[datetime | None]


class SignIn(Base):
    """One browser's stay in the staff pages."""

    __tablename__ = "sign_ins"

    sha256: Mapped[str] = mapped_column(primary_key=True)
    token_id: Mapped[int] = part_of("tokens")
    expires_at: Mapped[datetime]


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
    # The fields of client.terms.Rules, which says what they mean.
    opens_at: Mapped[datetime | None]
    due_at: Mapped[datetime | None]
    late_days: Mapped[int | None]
    late_penalty: Mapped[float] = mapped_column(default=0)
    grace_days: Mapped[int | None]
    attempts: Mapped[int | None]
    counts: Mapped[Counts] = mapped_column(default="last")
    team_size: Mapped[int] = mapped_column(default=1)
    teams_by: Mapped[TeamsBy] = mapped_column(default="students")
    release: Mapped[Release] = mapped_column(default="manual")
    anonymous: Mapped[bool] = mapped_column(default=False)
    marks_released: Mapped[bool] = mapped_column(default=False)
    hidden_released: Mapped[bool] = mapped_column(default=False)  # an automatic release is seen by the clock
    # None until a version passes. Not a foreign key, so that the tables can be copied in one order.
    live_version_id: Mapped[int | None]

    course: Mapped[Course] = relationship(lazy="joined")
    live_version: Mapped["SpecVersion | None"] = relationship(
        primaryjoin="foreign(Assignment.live_version_id) == SpecVersion.id", viewonly=True, lazy="joined"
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
    starter: Mapped[bytes | None] = mapped_column(deferred=True)  # a zip of what students start from
    changes: Mapped[str] = mapped_column(default="")  # one a line
    uploaded_by: Mapped[str] = mapped_column(default="")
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
    as_of: Mapped[AsOf | None]  # an instructor's word, which holds whatever the due time becomes: see terms.arrival
    grading_id: Mapped[int | None]  # the one in force; no foreign key, as with Assignment.live_version_id
    revision: Mapped[int] = mapped_column(default=0)  # grows with each change to what a marker sees

    assignment: Mapped[Assignment] = relationship(lazy="joined")
    job: Mapped["Job"] = relationship(
        primaryjoin="(Job.submission_id == Submission.id) & (Job.kind == 'grade')", viewonly=True
    )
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
    needs: Mapped[str]  # languages, as queue.spelled writes them; empty until a worker has worked them out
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
    open_checks: Mapped[int] = mapped_column(default=0)
    merit: Mapped[float] = mapped_column(default=0)  # what decides the best attempt: see tally.merit
    # The same four with people's marks, which students do not see before their release.
    marked_score: Mapped[float | None]
    marked_open_points: Mapped[float] = mapped_column(default=0)
    marked_open_checks: Mapped[int] = mapped_column(default=0)
    marked_merit: Mapped[float] = mapped_column(default=0)
    outcomes: Mapped[str] = mapped_column(default="")  # with the marks, as outcomes.outcomes_of writes them
    created_at: Mapped[datetime]
    report: Mapped[bytes] = mapped_column(deferred=True)  # the staff view; results.stored_report reads it


class StoredMark(Base):
    """It belongs to the submission and not to a grading, so it outlasts a regrade."""

    __tablename__ = "marks"

    submission_id: Mapped[str] = part_of("submissions", primary_key=True)
    check_id: Mapped[str] = mapped_column(primary_key=True)
    assignment_id: Mapped[int] = part_of("assignments", index=True)  # for finding the comments to use again
    score: Mapped[float]
    out_of: Mapped[float]  # the check's points at the time
    accepted: Mapped[bool]
    comment: Mapped[str]
    marker: Mapped[str]
    marked_at: Mapped[datetime]


class Standing(Base):
    """One student in one assignment: their own terms, and the result that `standings.settle` keeps up to date."""

    __tablename__ = "standings"

    assignment_id: Mapped[int] = part_of("assignments", primary_key=True)
    member_id: Mapped[int] = part_of("members", primary_key=True, index=True)
    alias: Mapped[str]  # for anonymous marking
    extended_to: Mapped[datetime | None]
    extra_attempts: Mapped[int] = mapped_column(default=0)
    excused: Mapped[bool] = mapped_column(default=False)
    override: Mapped[float | None]
    chosen_id: Mapped[str | None]  # a submission
    chosen_by_staff: Mapped[bool] = mapped_column(default=False)
    team: Mapped[str] = mapped_column(default="")  # its members' ids, as terms.team_key writes them
    wish: Mapped[str] = mapped_column(default="")  # the team that this student has agreed to
    wish_as_typed: Mapped[dict[str, str] | None] = mapped_column(JSON(none_as_null=True))  # by member id

    # The fields of reckoning.Result, which says what they mean.
    submission_id: Mapped[str | None]
    submitted_at: Mapped[datetime | None]
    due_at: Mapped[datetime | None]
    score: Mapped[float | None]
    raw_score: Mapped[float | None]
    max_score: Mapped[float | None]
    open_points: Mapped[float] = mapped_column(default=0)
    open_checks: Mapped[int] = mapped_column(default=0)
    days_late: Mapped[int] = mapped_column(default=0)
    grace_days: Mapped[int] = mapped_column(default=0)
    penalty: Mapped[float] = mapped_column(default=0)
    attempts: Mapped[int] = mapped_column(default=0)
    pending: Mapped[int] = mapped_column(default=0)
    version_id: Mapped[int | None]
    outcomes: Mapped[str] = mapped_column(default="")

    member: Mapped[Member] = relationship()


class StoredRequest(Base):
    """A student's request for a regrade."""

    __tablename__ = "regrade_requests"

    id: Mapped[int] = mapped_column(primary_key=True)
    assignment_id: Mapped[int] = part_of("assignments", index=True)
    submission_id: Mapped[str] = part_of("submissions", index=True)
    member_id: Mapped[int] = part_of("members", index=True)
    text: Mapped[str]
    asked_at: Mapped[datetime]
    answer: Mapped[str | None]
    answered_at: Mapped[datetime | None]

    submission: Mapped[Submission] = relationship()


class AuditRow(Base):
    """Only ever added, in the transaction of the change that it records."""

    __tablename__ = "audit"

    id: Mapped[int] = mapped_column(primary_key=True)
    course_id: Mapped[int] = part_of("courses", index=True)
    assignment_id: Mapped[int | None] = part_of("assignments", index=True)
    member_id: Mapped[int | None] = part_of("members", index=True)
    at: Mapped[datetime]
    actor: Mapped[str]
    action: Mapped[str]
    detail: Mapped[str]
    before: Mapped[float | None]
    after: Mapped[float | None]
    reason: Mapped[str]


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
