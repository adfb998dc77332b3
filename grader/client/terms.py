"""Messages about an assignment's rules, and the terms on which each student takes it."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import BeforeValidator, ConfigDict, Field, StringConstraints

from grader.client.messages import Message, Role, ScoreRow
from grader.report.model import ReportStatus

Counts = Literal["last", "best", "choice"]
TeamsBy = Literal["students", "staff"]
Release = Literal["manual", "automatic"]

Days = Annotated[int, Field(ge=0, le=365)]
Line = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=255)]
Reason = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=4000)]
Remark = Annotated[str, StringConstraints(strip_whitespace=True, max_length=4000)]
DecimalComma = BeforeValidator(lambda typed: typed.replace(",", ".") if isinstance(typed, str) else typed)
Points = Annotated[float, Field(ge=0, le=1_000_000), DecimalComma]


class Change(Message):
    """A misspelled field must not pass for one that was left out."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class Rules(Message):
    opens_at: datetime | None
    due_at: datetime | None
    late_days: int | None  # for how long late work is taken; None is until the release
    late_penalty: float  # percent of the score, for each day begun
    grace_days: int | None  # the most that a student may spend here; None is all that they have
    attempts: int | None
    counts: Counts
    team_size: int
    teams_by: TeamsBy
    release: Release
    anonymous: bool


class RuleChange(Change):
    """Only the fields that are given change. Times are as typed, and None lifts a time or a limit."""

    opens_at: Line | None = None
    due_at: Line | None = None
    late_days: Days | None = None
    late_penalty: Annotated[float, Field(ge=0, le=100), DecimalComma] = 0
    grace_days: Days | None = None
    attempts: Annotated[int, Field(ge=1, le=10_000)] | None = None
    counts: Counts = "last"
    team_size: Annotated[int, Field(ge=1, le=20)] = 1
    teams_by: TeamsBy = "students"
    release: Release = "manual"
    anonymous: bool = False
    reason: Remark = ""


class CourseChange(Change):
    grace_days: Days
    reason: Remark = ""


class Person(Message):
    id: str
    email: str
    name: str
    role: Role
    section: str
    dropped: bool


class Team(Message):
    members: tuple[str, ...]
    waiting_for: tuple[str, ...] = ()  # who has not agreed yet; until they do, there is no team


class TeamChange(Change):
    people: Annotated[tuple[Line, ...], Field(max_length=20)]
    reason: Remark = ""


class AttemptRow(Message):
    id: str
    arrived_at: datetime
    status: ReportStatus
    score: float | None  # before any late penalty
    max_score: float | None
    open_points: float
    days_late: int
    counts: bool


class AssignmentView(Message):
    """An assignment as the asker sees it. The fields from `standing` on are a student's own."""

    course: str
    name: str
    title: str
    version: int
    max_score: float
    rules: Rules
    state: Literal["not open", "open", "late", "closed"]
    due: datetime | None  # with the student's extension
    closes: datetime | None
    marks_released: bool
    hidden_released: bool
    standing: ScoreRow | None = None
    attempts: tuple[AttemptRow, ...] = ()
    attempts_left: int | None = None
    grace_days_left: int | None = None
    teams: tuple[Team, ...] = ()  # the student's, or the proposals that name them


class Extension(Change):
    """Gives `until` or `days`, or `attempts`, or both. `days` of 0 and `attempts` of 0 take them back."""

    person: Line
    until: Line | None = None
    days: Days | None = None  # after the assignment's due time, by the course's clocks
    attempts: Annotated[int, Field(ge=0, le=10_000)] | None = None  # beyond the limit
    reason: Remark = ""


class Override(Change):
    person: Line
    score: Points | None  # None takes the override back
    reason: Reason


class Exemption(Change):
    """Excuses a student from an assignment, or drops a person from the course."""

    person: Line
    undo: bool = False
    reason: Remark = ""


class Choice(Change):
    undo: bool = False
    reason: Remark = ""


class ReleaseChange(Change):
    what: Literal["everything", "marks", "nothing"] = "everything"


class BulkOwner(Change):
    """Whose an entry of a bulk download is, as Canvas or Moodle names them."""

    system: Literal["canvas", "moodle"]
    external_id: str
    name: str


class BulkOwners(Change):
    owners: tuple[BulkOwner, ...]


class BulkRow(Message):
    owner: str
    id: str | None = None  # on the roster
    submission_id: str | None = None
    late: bool = False
    problem: str = ""


class ExportFile(Message):
    name: str
    content_base64: str
    warnings: tuple[str, ...]


class AuditEntry(Message):
    at: datetime
    actor: str
    assignment: str | None
    student: str | None
    action: str
    detail: str
    before: float | None
    after: float | None
    reason: str
