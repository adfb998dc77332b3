"""A course behind the real application, in this process. The test plays the worker."""

import io
import zipfile
from datetime import UTC, datetime

from sqlalchemy import select

from grader.course import leases
from grader.course.access import issue_token
from grader.course.assignments import accept_version
from grader.course.queue import enqueue
from grader.course.results import store_report
from grader.course.storage import save_archive
from grader.course.tables import Assignment, Course, Member, SpecVersion
from grader.report.model import CheckResult, Finding, Report, RunLog
from grader.report.pictures import Exhibit
from tests.service.support import ROSTER

EVERY_LANGUAGE = frozenset({"python", "matlab", "torch"})
HIDDEN = "only-staff-may-read-this"
ASSIGNMENT = "/api/courses/rl/assignments/hidden-rewards"


def zipped(text="print(1)", name="solution.py"):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr(zipfile.ZipInfo(name), text)
    return buffer.getvalue()


def report_with(score):
    findings = (
        Finding(subject="practice", status="failed", message="public detail"),
        Finding(subject="hidden-1", hidden=True, status="failed", message=HIDDEN),
    )
    check = CheckResult(
        id="path", kind="path", status="failed", score=score, max_score=100, message="No.", findings=findings
    )
    run = RunLog(run="task", instance="hidden-1", hidden=True, ending="returned", cpu_seconds=1, output=HIDDEN)
    return Report(
        submission="a.zip",
        spec="hidden-rewards",
        status="graded",
        max_score=100,
        checks=(check,),
        runs=(run,),
    )


def claim(database, worker="worker", languages=EVERY_LANGUAGE):
    with database.write() as session:
        return leases.claim(session, worker, languages)


def conclude(database, held, conclusion, *arguments):
    with database.write() as session:
        conclusion(session, leases.held(session, held), *arguments)


def queue_job(database, course="rl", student=None, kind="grade", needs=("python",)):
    """A bare job, with whatever course, version and member it needs. Gives its id."""
    with database.write() as session:
        version = session.scalar(select(SpecVersion).join(Assignment).join(Course).where(Course.name == course))
        if version is None:
            now = datetime.now(UTC)
            home = Course(name=course, timezone="UTC", created_at=now)
            version = SpecVersion(
                assignment=Assignment(course=home, name="task", secret=b"secret"),
                number=1,
                archive_sha256=save_archive(session, b""),
                digest="",
                title="",
                max_score=100,
                status="verifying",
                uploaded_at=now,
            )
            session.add(version)
            session.flush()
        member_id = None
        if student is not None:
            key = {"course_id": version.assignment.course_id, "roster_id": student}
            member = session.scalar(select(Member).filter_by(**key)) or Member(**key, role="student")
            session.add(member)
            session.flush()
            member_id = member.id
        return enqueue(session, kind, version, needs, member_id=member_id).id


class Classroom:
    """The course `rl` with a live assignment, and the course `other` with the same people in it."""

    def __init__(self, http, database, spec_archive):
        self.http, self.database, self.spec_archive = http, database, spec_archive
        with database.write() as session:
            self.tokens = {"admin": issue_token(session, None)}
        for course, prefix in (("rl", ""), ("other", "other-")):
            self.ask("admin", "POST", "/api/courses", json={"name": course, "timezone": "Europe/Berlin"})
            people = self.ask("admin", "POST", f"/api/courses/{course}/roster", content=ROSTER).json()
            self.tokens |= {prefix + person["id"]: person["token"] for person in people}
        self.version_id = self.upload(spec_archive).json()["id"]
        self.pass_verification()

    def ask(self, who, method, path, headers=None, **options):
        token = {} if who is None else {"Authorization": f"Bearer {self.tokens.get(who, who)}"}
        return self.http.request(method, path, headers=token | (headers or {}), **options)

    def upload(self, archive, **query):
        return self.ask("instructor", "POST", "/api/courses/rl/specs", content=archive, params=query)

    def pass_verification(self, held=None):
        exhibits = (Exhibit(title=HIDDEN, hidden=True),)
        conclude(self.database, held or claim(self.database), accept_version, exhibits)

    def submit(self, who="001", archive=None, key=None, **query):
        return self.ask(
            who,
            "POST",
            f"{ASSIGNMENT}/submissions",
            content=zipped() if archive is None else archive,
            params=query,
            headers={"Idempotency-Key": key} if key else {},
        )

    def submitted(self, *arguments, **options):
        """The id of a new submission."""
        answer = self.submit(*arguments, **options)
        assert answer.status_code == 201, answer.text
        return answer.json()["receipt"]["id"]

    def grade(self, score, held=None):
        conclude(self.database, held or claim(self.database), store_report, report_with(score))

    def break_next_job(self, error):
        """The next job meets a fault of the grader's on its last try."""
        held = claim(self.database)
        with self.database.write() as session:
            job = leases.held(session, held)
            job.tries = leases.MAX_TRIES - 1
            leases.fail(session, held, error)

    def state(self, who, submission_id, **query):
        return self.ask(who, "GET", f"/api/submissions/{submission_id}", params=query).json()

    def scores(self, who="ta"):
        return {row["id"]: row for row in self.ask(who, "GET", f"{ASSIGNMENT}/scores").json()}
