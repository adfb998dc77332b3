"""A large class, written straight to the tables: a spec's samples are graded once, and handed in many times over."""

import random
import zlib
from collections import defaultdict
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any

from sqlalchemy import func, insert, select, text
from sqlalchemy.orm import Session

from grader.client.messages import CourseInfo
from grader.client.review import Words
from grader.client.terms import RuleChange
from grader.course import assignments, people, regrade_requests, rules, tasks
from grader.course.access import ADMIN, Actor, issue_token
from grader.course.audit import GRADER, Cause
from grader.course.database import Database
from grader.course.outcomes import outcomes_of
from grader.course.results import stored_report
from grader.course.standings import settle
from grader.course.storage import save_archive
from grader.course.tables import Assignment, AuditRow, Grading, Job, Member, SpecVersion, StoredMark, Submission
from grader.course.tally import merit, tally
from grader.gradebook.roster import RosterEntry
from grader.grading import Grader
from grader.intake.zips import write_zip
from grader.report.model import CheckResult, Report
from grader.report.pictures import Exhibit
from grader.runs.lab import Lab
from grader.spec.loading import Spec
from grader.spec.samples import right_samples, wrong_samples
from grader.spec.starter import starter_files

COURSE = "rl"
TAS = 6
MISSING, LATE, RIGHT_AT_LAST, ASKING = 0.04, 0.07, 0.62, 0.02  # shares of the class
COMMENTS = {0.75: "Sound, but the explanation is thin.", 0.5: "Only half of it is there.", 0: "This part is missing."}
REQUEST = "The figure that you asked for is on the last page. Could you look again?"


class _Memory(dict[str, bytes]):
    put = dict.__setitem__


@dataclass(frozen=True)
class Material:
    spec: Spec
    exhibits: tuple[Exhibit, ...]
    right: list[tuple[bytes, Report]]  # each sample's archive and report
    wrong: list[tuple[bytes, Report]]
    starter: bytes


def graded_samples(spec: Spec, lab: Lab) -> Material:
    grader = Grader(spec, b"a secret for a made-up class", lab, _Memory())
    right, wrong = (
        [(sample.archive, grader.grade("submission.zip", sample.archive)) for sample in samples]
        for samples in (right_samples(spec), wrong_samples(spec))
    )
    starter = write_zip(starter_files(spec, grader.truth).items())
    return Material(spec, grader.exhibits(), right, wrong or right, starter)


def enrol(database: Database, students: int) -> dict[str, str]:
    """Makes the course, and gives each person's token by id: admin, instructor, ta1 to ta6, and s001 onwards."""
    numbers = [f"{n:0{max(3, len(str(students)))}}" for n in range(1, students + 1)]
    roster = [RosterEntry(f"s{n}", f"s{n}@example.edu", f"Student {n}", section=f"T{int(n) % 8 + 1}") for n in numbers]
    roster += [RosterEntry(f"ta{n}", "", f"TA {n}", role="ta") for n in range(1, TAS + 1)]
    roster.append(RosterEntry("instructor", "", "Instructor", role="instructor"))
    with database.write() as session:
        people.create_course(session, ADMIN, CourseInfo(name=COURSE, timezone="Europe/Berlin"))
        enrolled = people.import_roster(session, ADMIN, COURSE, roster)
        return {person.id: person.token or "" for person in enrolled} | {"admin": issue_token(session, None)}


def play(database: Database, material: Material, attempts: int, *, marked: float = 0, due_in_days: int = -4) -> None:
    """Adds the assignment with every student's attempts. TAs then mark the share `marked` of those that count."""
    rng, name = random.Random(material.spec.name), material.spec.name
    due = datetime.now(UTC).replace(hour=22, minute=59, second=0, microsecond=0) + timedelta(days=due_in_days)
    state = assignments.upload_spec(database, ADMIN, COURSE, write_zip(material.spec.files.items()), due.isoformat())
    with database.write() as session:
        job = session.scalars(select(Job).filter_by(version_id=state.id)).one()
        assignments.accept_version(session, job, material.exhibits, material.starter)
        rules.change_rules(session, ADMIN, COURSE, name, RuleChange(late_penalty=10))
        _hand_in(session, job.version, material, attempts, due, rng)
        assignment = job.version.assignment
        settle(session, assignment.course, assignment, Cause(GRADER, "graded"))
        _mark(session, assignment, marked, rng)
        if not database.is_sqlite:
            session.execute(text("ANALYZE"))  # as autovacuum would have done over a term


def _hand_in(
    session: Session, version: SpecVersion, material: Material, attempts: int, due: datetime, rng: random.Random
) -> None:
    samples = [*material.right, *material.wrong]
    right, wrong = range(len(material.right)), range(len(material.right), len(samples))
    sent: list[tuple[datetime, int, int]] = []
    for member in session.scalars(select(Member.id).filter_by(role="student").order_by(Member.id)).all():
        if rng.random() >= MISSING:
            last = due + timedelta(hours=rng.uniform(1, 40) if rng.random() < LATE else -rng.expovariate(1 / 20))
            last = min(last, datetime.now(UTC) - timedelta(hours=rng.uniform(1, 9)))
            sent.append((last, member, rng.choice(right if rng.random() < RIGHT_AT_LAST else wrong)))
            sent += [
                (last - timedelta(hours=rng.uniform(1, 90)), member, rng.choice(wrong)) for _ in range(1, attempts)
            ]
    sent.sort()
    archives = [
        {"archive_sha256": save_archive(session, archive), "size": len(archive), "name": report.submission}
        for archive, report in samples
    ]
    results = [_result(report) for _, report in samples]
    first = 1 + max(session.scalar(select(func.max(table.id))) or 0 for table in (Job, Grading))
    assignment, course = {"assignment_id": version.assignment_id}, {"course_id": version.assignment.course_id}
    rows: dict[Any, list[dict[str, Any]]] = {table: [] for table in (Submission, Job, Grading, AuditRow)}
    for number, (at, member, sample) in enumerate(sent, first):
        name = rng.randbytes(8).hex()
        own = {"id": number, "submission_id": name, "version_id": version.id}
        rows[Submission].append(
            {"id": name, "upload_key": name, "member_id": member, "arrived_at": at, "grading_id": number}
            | {"practice": False, **assignment, **archives[sample]}
        )
        rows[Job].append(
            {"kind": "grade", "owner": str(member), "turn": 1, "needs": "python", "state": "done", **own, **course}
            | dict.fromkeys(("queued_at", "ready_at", "started_at", "finished_at"), at)
        )
        rows[Grading].append({"job_id": number, "created_at": at, **own, **results[sample]})
        rows[AuditRow].append(
            {"member_id": member, "at": at, "actor": GRADER, "action": "graded", "detail": f"submission {name}"}
            | {"after": results[sample]["score"], "reason": "", **assignment, **course}
        )
    for table, values in rows.items():
        session.execute(insert(table.__table__), values)
    if session.get_bind().dialect.name != "sqlite":
        for table in (Job, Grading):
            session.execute(select(func.setval(f"{table.__tablename__}_id_seq", first + len(sent))))


def _result(report: Report) -> dict[str, object]:
    figures = {"score": report.score, "open_points": report.open_points, "merit": merit(report, {})}
    figures["open_checks"] = sum(check.status == "review" for check in report.checks)
    stored = {"report": zlib.compress(report.model_dump_json().encode()), "outcomes": outcomes_of(report)}
    marked = {f"marked_{name}": value for name, value in figures.items()}
    return {"status": report.status, "max_score": report.max_score, **stored, **figures, **marked}


def _mark(session: Session, assignment: Assignment, share: float, rng: random.Random) -> None:
    members = {member.roster_id: member for member in session.scalars(select(Member))}
    marked: defaultdict[str, list[int]] = defaultdict(list)
    for task in tasks.list_tasks(session, ADMIN, COURSE, assignment.name):
        student, marker = members[task.student], task.marker or "instructor"
        if rng.random() < share:
            grading = session.scalars(select(Grading).filter_by(submission_id=task.submission_id)).one()
            report = stored_report(grading)
            own = {"submission_id": task.submission_id, "marker": marker, "marked_at": datetime.now(UTC)}
            marks = [_some_mark(check, rng) | own for check in report.checks if check.status == "review"]
            session.execute(insert(StoredMark).values(assignment_id=assignment.id), marks)
            tally(session, grading, report)
            marked[marker].append(student.id)
        if rng.random() < ASKING:
            asker = Actor("student", student.id, student.course_id, student.roster_id)
            regrade_requests.ask(session, asker, task.submission_id, Words(text=REQUEST))
    for marker, students in marked.items():
        settle(session, assignment.course, assignment, Cause(marker, "mark", "the rubric"), students)


def _some_mark(check: CheckResult, rng: random.Random) -> dict[str, object]:
    share = rng.choices((1, *COMMENTS), (30, 5, 3, 1))[0] if check.max_score else 1
    points = {"score": share * check.max_score, "out_of": check.max_score, "accepted": share == 1}
    return {"check_id": check.id, "comment": COMMENTS.get(share, ""), **points}
