"""Scores as files for a gradebook. A file never goes out without a warning about what is not final."""

import base64
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from sqlalchemy import select
from sqlalchemy.orm import Session, undefer

from grader.client.review import Format
from grader.client.terms import ExportFile
from grader.course.access import Actor, find_assignment, find_course
from grader.course.reckoning import in_order
from grader.course.results import stored_report
from grader.course.scores import enrolled, notes_on
from grader.course.tables import Assignment, Grading, Member, Standing, StoredMark, Submission
from grader.course.tally import with_marks
from grader.course.terms import live_version
from grader.course.times import local
from grader.errors import BellmarkError
from grader.gradebook.export import (
    Export,
    GradeRow,
    canvas_csv,
    gradescope_results,
    moodle_worksheet,
    named_warnings,
    plain_csv,
)
from grader.intake.zips import write_zip
from grader.report.model import Report
from grader.report.outline import grouped


def export(session: Session, actor: Actor, course: str, name: str, form: Format, worksheet: bytes = b"") -> ExportFile:
    """`worksheet` is the one downloaded from Moodle."""
    assignment = find_assignment(session, actor, course, name, "instructor")
    rows = _rows(session, assignment)
    grades, stem = list(rows.values()), f"{assignment.course.name}-{assignment.name}"
    if form == "csv":
        file_name, made = f"{stem}.csv", Export(plain_csv(grades), _unscored(rows))
    elif form == "canvas":
        file_name, made = f"{stem}-canvas.csv", canvas_csv(grades, live_version(assignment).title)
    elif form == "gradescope":
        file_name, made = f"{stem}-gradescope.zip", _gradescope(session, assignment, rows)
    elif worksheet:
        file_name, made = f"{stem}-moodle.csv", moodle_worksheet(grades, worksheet)
    else:
        raise BellmarkError('Moodle takes only its own sheet. Choose "Download grading worksheet" there, and give it.')
    return _file(file_name, made.data, _cautions(assignment, rows) + made.warnings)


def export_course(session: Session, actor: Actor, name: str) -> ExportFile:
    """A column for each assignment. The totals leave out what a student is excused from."""
    course = find_course(session, actor, name, "instructor")
    totals: dict[str, GradeRow] = {}
    warnings: list[str] = []
    for assignment in in_order(session, course):
        rows = _rows(session, assignment)
        cautions = _cautions(assignment, rows) + _unscored(rows)
        warnings += [f"{assignment.name}: {caution}" for caution in cautions]
        for row in rows.values():
            so_far = totals.get(row.id) or GradeRow(row.id, row.email, row.name, row.section, score=0)
            cell = "excused" if row.excused else "" if row.score is None else row.score
            totals[row.id] = replace(
                so_far,
                score=(so_far.score or 0) + (row.score or 0),
                max_score=so_far.max_score + (0 if row.excused else row.max_score),
                extra={**so_far.extra, f"{assignment.name} ({live_version(assignment).max_score:g})": cell},
            )
    return _file(f"{course.name}.csv", plain_csv(list(totals.values())), warnings)


def _unscored(rows: dict[Standing, GradeRow]) -> tuple[str, ...]:
    unscored = [row for row in rows.values() if row.score is None and not row.excused]
    return named_warnings({"No score, so the cell is empty": unscored})


def _rows(session: Session, assignment: Assignment) -> dict[Standing, GradeRow]:
    zone, points = assignment.course.timezone, live_version(assignment).max_score
    return {
        standing: GradeRow(
            id=standing.member.roster_id,
            **{key: getattr(standing.member, key) for key in ("email", "name", "section", "canvas_id", "moodle_id")},
            score=standing.score,
            max_score=standing.max_score or points,
            excused=standing.excused,
            comment="; ".join(notes_on(standing, standing)),
            extra={
                "raw_score": "" if standing.raw_score is None else standing.raw_score,
                "days_late": standing.days_late,
                "grace_days": standing.grace_days,
                "penalty_percent": standing.penalty,
                "open_points": standing.open_points,
                "submitted_at": local(at, zone).isoformat(" ", "seconds") if (at := standing.submitted_at) else "",
            },
        )
        for standing in session.scalars(enrolled(assignment).order_by(Member.roster_id))
    }


def _cautions(assignment: Assignment, rows: dict[Standing, GradeRow]) -> tuple[str, ...]:
    current = (None, assignment.live_version_id)
    return named_warnings(
        {
            "Not final, since a TA has yet to mark it": [row for each, row in rows.items() if each.open_checks],
            "Not final, since an attempt has no result yet": [row for each, row in rows.items() if each.pending],
            "Graded by an earlier version of the spec": [
                row for each, row in rows.items() if each.version_id not in current
            ],
        }
    )


def _gradescope(session: Session, assignment: Assignment, rows: dict[Standing, GradeRow]) -> Export:
    """A folder for each student, with their results.json."""
    scored = [standing for standing, row in rows.items() if row.score is not None]
    teams = {team[0].submission_id: team for team in grouped(scored, lambda standing: standing.submission_id)}
    results = {
        standing: _results(report, rows[standing])
        for report in _counting_reports(session, assignment)
        for standing in teams.get(report.id, ())
        if standing.override is None
    }
    files: dict[str, bytes] = {}
    for standing in scored:
        row = rows[standing]
        folder = re.sub(r"[^\w@.-]|^\.", "_", row.id)
        while f"{folder}/results.json" in files:
            folder += "_"
        overridden = Report(submission=row.id, spec="", status="graded")  # which needs no submission, and has no checks
        files[f"{folder}/results.json"] = results.get(standing) or _results(overridden, row)
    left_out = [row for row in rows.values() if row.score is None]
    return Export(write_zip(files.items()), named_warnings({"Excused or without a score, so left out": left_out}))


def _results(report: Report, row: GradeRow) -> bytes:
    return gradescope_results(report.model_copy(update={"message": row.comment}), row.score)


def _counting_reports(session: Session, assignment: Assignment) -> Iterator[Report]:
    """With their marks, in two queries for the whole class."""
    counting = select(Standing.submission_id).filter_by(assignment_id=assignment.id)
    marks: defaultdict[str, dict[str, StoredMark]] = defaultdict(dict)
    for mark in session.scalars(select(StoredMark).where(StoredMark.submission_id.in_(counting))):
        marks[mark.submission_id][mark.check_id] = mark
    in_force = select(Grading).join(Submission, Submission.grading_id == Grading.id).where(Submission.id.in_(counting))
    for grading in session.scalars(in_force.options(undefer(Grading.report)).execution_options(yield_per=100)):
        yield with_marks(stored_report(grading), marks[grading.submission_id])


def _file(name: str, content: bytes, warnings: Sequence[str]) -> ExportFile:
    return ExportFile(name=name, content_base64=base64.b64encode(content).decode(), warnings=tuple(warnings))
