"""Messages about marking, regrades and how a class has done."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import Field

from grader.client.messages import Message, ScoreRow
from grader.client.terms import AttemptRow, Change, Line, Points, Reason, Remark
from grader.report.model import CheckStatus

Order = Literal["id", "name", "section", "score", "attempts", "submitted"]
Only = Literal["missing", "late", "unmarked", "pending", "overridden", "excused"]
Format = Literal["csv", "canvas", "moodle", "gradescope"]


class Search(Change):
    text: Remark = ""  # part of an id, a name, an email address or a section
    only: Only | None = None
    failed: Line | None = None  # a check's id
    bug: Line | None = None
    at_least: Points | None = None  # of the score
    below: Points | None = None
    sort: Order = "id"
    descending: bool = False
    page: Annotated[int, Field(ge=1, le=1_000_000)] = 1
    per_page: Annotated[int, Field(ge=1, le=1000)] | None = None  # None is all on one page


class Listing(Message):
    total: int
    page: int
    pages: int
    rows: tuple[ScoreRow, ...]


class Bin(Message):
    low: float
    high: float  # the last bin also holds this, and any bonus above it
    count: int


class CheckRate(Message):
    id: str
    title: str
    passed: int = 0
    failed: int = 0
    skipped: int = 0
    review: int = 0
    pass_rate: float | None  # of the students for whom it has been decided


class BugCount(Message):
    check: str
    bug: str
    students: int


class Overview(Message):
    """Of the attempts that count, without excused and dropped students."""

    students: int
    scored: int
    late: int
    unmarked: int  # students whose score still waits for a TA
    requests: int
    outdated: int  # students whose score is from an earlier version of the spec
    max_score: float
    mean: float | None
    median: float | None
    distribution: tuple[Bin, ...]
    checks: tuple[CheckRate, ...]
    bugs: tuple[BugCount, ...]
    missing: tuple[str, ...]
    queued: int
    running: int
    failed: int


class RegradeRequest(Message):
    id: int
    submission_id: str
    student: str
    text: str
    asked_at: datetime
    answer: str | None
    answered_at: datetime | None


class Words(Change):
    text: Reason


class Task(Message):
    """A submission that needs a person."""

    submission_id: str
    student: str
    marker: str | None  # whose share it is in
    open_checks: int
    open_points: float
    requests: int


class NewMark(Change):
    """Gives `score`, or `accepted` for all or nothing, or `reuse` for an earlier comment with its points."""

    check: Line
    score: Points | None = None
    accepted: bool | None = None
    comment: Remark = ""
    reuse: Line | None = None
    clear: bool = False


class Marking(Change):
    marks: Annotated[tuple[NewMark, ...], Field(min_length=1, max_length=100)]
    revision: int | None = None  # of the sheet that the marker saw; without it, nobody else's mark is replaced
    anyway: bool = False  # though this attempt does not count, or may soon not


class Comment(Message):
    """A comment that has been given before, with its points."""

    id: str
    check: str
    text: str
    score: float
    accepted: bool
    uses: int


class SheetItem(Message):
    check: str
    title: str
    status: CheckStatus
    for_a_person: bool  # the grader left it in review
    question: str  # what the grader said
    score: float
    max_score: float
    multiplier: float | None
    withdraws: tuple[str, ...]
    comment: str
    marked_by: str | None
    marked_at: datetime | None


class Sheet(Message):
    """All that a marker needs beside the report and the files."""

    submission_id: str
    course: str
    assignment: str
    student: str
    revision: int
    caution: str  # why marking this attempt may be wasted
    score: float
    max_score: float
    open_points: float
    items: tuple[SheetItem, ...]
    comments: tuple[Comment, ...]
    requests: tuple[RegradeRequest, ...]
    attempts: tuple[AttemptRow, ...]


class Move(Message):
    assignment: str  # another one moves when grace days do
    id: str
    name: str
    before: float | None
    after: float | None


class Regrade(Message):
    """Counts are of submissions. `moves` is filled once none is waiting."""

    version: int
    outdated: int
    unstarted: int
    waiting: int
    failed: int
    moves: tuple[Move, ...]
    applied: bool = False


class Apply(Change):
    version: int  # that was previewed
    reason: Remark = ""
