"""What the service and its clients say to each other."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from grader.report.model import Report, ReportStatus

Role = Literal["student", "ta", "instructor"]
Hold = Literal["never", "if-limited", "always"]  # when an upload with missing files is turned back
VersionStatus = Literal["verifying", "passed", "failed", "error"]


class Message(BaseModel):
    # A command uses two or three of these, and should not wait for the others' validators.
    model_config = ConfigDict(frozen=True, defer_build=True)


class Identity(Message):
    role: Role | Literal["admin"]
    course: str | None = None
    id: str | None = None


class CourseInfo(Message):
    name: str
    timezone: str = "UTC"
    grace_days: int = Field(0, ge=0, le=365)  # that each student has for the whole course


class Enrolment(Message):
    """A member of a course, with their token if one was just made. It cannot be shown again."""

    id: str
    email: str
    name: str
    role: Role
    token: str | None = None


class People(Message):
    people: tuple[str, ...] = ()  # ids or email addresses
    all_students: bool = False


class Count(Message):
    count: int


class Progress(Message):
    """How far an unfinished job has got."""

    position: int | None = None  # in its course's queue, from 1; None once it runs
    has_worker: bool = True  # whether any live worker is able to run it
    needs: tuple[str, ...] = ()
    done: int = 0
    total: int = 0
    title: str = ""


class VersionState(Message):
    id: int
    course: str
    assignment: str
    version: int
    digest: str
    max_score: float
    status: VersionStatus
    message: str
    due: datetime | None
    changes: tuple[str, ...]  # from the version that was live at its upload
    outdated: int  # submissions that an earlier version graded
    progress: Progress | None


class Receipt(Message):
    id: str
    course: str
    assignment: str
    arrived_at: datetime  # like every time in a message, in the course's time zone
    sha256: str
    size: int
    late: bool


class SubmissionState(Message):
    receipt: Receipt
    report: Report
    progress: Progress | None
    warnings: tuple[str, ...] = ()  # of missing files, in the answer to an upload


class ScoreRow(Message):
    """One student's standing in an assignment. Its other fields describe the attempt that counts."""

    id: str
    email: str
    name: str
    section: str = ""
    max_score: float
    status: ReportStatus | Literal["missing"] = "missing"
    score: float | None = None  # for the gradebook: after the late penalty, or as overridden
    raw_score: float | None = None  # the report's
    open_points: float = 0
    submission_id: str | None = None
    submitted_at: datetime | None = None
    due: datetime | None = None
    late: bool = False
    days_late: int = 0
    grace_days: int = 0  # spent here
    penalty: float = 0  # percent
    attempts: int = 0
    pending: int = 0  # attempts that have no result yet and may come to count
    excused: bool = False
    overridden: bool = False
    team: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()  # all that must be said beside the score


class WorkerInfo(Message):
    name: str
    languages: tuple[str, ...]
    busy: bool


class FailedJob(Message):
    course: str
    assignment: str
    submission_id: str | None
    error: str


class Status(Message):
    queued: int
    running: int
    failed: int
    oldest_wait_seconds: float
    without_worker: dict[str, int]  # queued jobs that no live worker can run, by what they need
    workers: tuple[WorkerInfo, ...]
    failed_jobs: tuple[FailedJob, ...]  # the most recent
