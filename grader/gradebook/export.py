"""Grades as the files that spreadsheets, Canvas, Moodle and Gradescope take."""

import csv
import io
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from pydantic import TypeAdapter

from grader.errors import BellmarkError
from grader.gradebook.worksheet import Participant, Worksheet, read_worksheet
from grader.intake.tables import TableError
from grader.intake.text import harmless, quoted
from grader.report.model import CheckResult, Report
from grader.report.text import number

# A spreadsheet set to another locale starts a new cell after a semicolon or a line break.
_FORMULA = re.compile(r"(^|[;\n])(?=(?:[^\S\n]|\")*[=+\-@\uff1d\uff0b\uff0d\uff20])")
_CANVAS_RESERVED = re.compile(r"(current|final) (score|points|grade)|override (score|grade|status)", re.I)
_NAMED_IN_A_WARNING = 10
_JSON = TypeAdapter(dict[str, object])  # many times as fast as json.dumps with an indent


@dataclass(frozen=True)
class GradeRow:
    id: str
    email: str = ""
    name: str = ""
    section: str = ""
    canvas_id: str = ""
    moodle_id: str = ""
    score: float | None = None  # None is no grade, which is not a zero
    max_score: float = 0
    excused: bool = False
    comment: str = ""
    extra: Mapping[str, str | float] = field(default_factory=dict)  # further columns of the plain CSV


@dataclass(frozen=True)
class Export:
    data: bytes
    warnings: tuple[str, ...] = ()


class _Number(str):
    """A cell that is meant to be read as a number, its minus sign included."""


def plain_csv(rows: Sequence[GradeRow]) -> bytes:
    extras = list(dict.fromkeys(name for row in rows for name in row.extra))
    lines = [["id", "email", "name", "section", "score", "max_score", "excused", "comment", *extras]]
    for row in rows:
        score = "" if row.score is None or row.excused else _number(row.score)
        grade = [score, _number(row.max_score), "yes" if row.excused else "no", row.comment]
        values = (row.extra.get(name, "") for name in extras)
        further = [value if isinstance(value, str) else _number(value) for value in values]
        lines.append([row.id, row.email, row.name, row.section, *grade, *further])
    return spreadsheet(lines)


def canvas_csv(rows: Sequence[GradeRow], assignment_title: str) -> Export:
    unknown = [row for row in rows if not row.canvas_id]
    # Canvas reads SIS User ID only when SIS Login ID follows it.
    sis_header = ["SIS User ID", "SIS Login ID"] if unknown else []
    points = _number(max((row.max_score for row in rows), default=0))
    lines = [
        ["Student", "ID", *sis_header, "Section", assignment_title],
        ["Points Possible", "", *("" for _ in sis_header), "", points],
    ]
    for row in rows:
        sis = ["", ""] if row.canvas_id else ["" if row.id == row.email else row.id, row.email]
        grade = "EX" if row.excused else "" if row.score is None else _number(row.score)
        lines.append([row.name or row.id or row.email, row.canvas_id, *sis[: len(sis_header)], row.section, grade])
    warnings = named_warnings(
        {
            "No Canvas id, so Canvas will match by SIS id or login": unknown,
            "No score, so the cell is empty": [row for row in rows if row.score is None and not row.excused],
        }
    )
    if _CANVAS_RESERVED.search(assignment_title):
        warnings += (f"Canvas takes {quoted(assignment_title)} for one of its totals. Use another title.",)
    return Export(spreadsheet(lines), warnings)


def moodle_worksheet(rows: Sequence[GradeRow], worksheet: bytes) -> Export:
    """Fills in the downloaded sheet, since Moodle skips rows whose headers or dates are not its own."""
    sheet = read_worksheet(worksheet)
    if sheet is None:
        raise TableError(
            "This is not a Moodle grading worksheet with participants and a maximum grade. "
            'In the assignment, choose "Download grading worksheet".'
        )
    matched = _match(rows, sheet)
    capped: list[GradeRow] = []
    raised: list[GradeRow] = []
    unscored: list[GradeRow] = []
    lines = [list(sheet.header)]
    for person in sheet.participants:
        cells = list(person.cells)
        lines.append(cells)
        maximum, decimal_mark = _maximum(sheet, person)
        if (row := matched.get(person.line)) is None:
            continue
        if row.comment and sheet.comment_column is not None:
            cells[sheet.comment_column] = row.comment
        if row.excused or row.score is None or row.max_score <= 0:
            unscored.append(row)
            continue
        if row.score > row.max_score:
            capped.append(row)
        elif row.score < 0:
            raised.append(row)
        grade = min(max(round(row.score / row.max_score * maximum, 2), 0), maximum)
        cells[sheet.grade_column] = _Number(f"{grade:.2f}".replace(".", decimal_mark))
    placed = set(map(id, matched.values()))
    no_column = [row for row in matched.values() if row.comment and sheet.comment_column is None]
    warnings: dict[str, Sequence[GradeRow | Participant]] = {
        "Capped at the maximum grade, since Moodle skips a grade above it": capped,
        "Raised to 0, since Moodle skips a negative grade": raised,
        "Excused or without a score, so the grade is left as it was": unscored,
        "Comment left out, since the worksheet has no feedback column": no_column,
        "Not in the worksheet, so not exported": [row for row in rows if id(row) not in placed],
        "In the worksheet but not in the course": [p for p in sheet.participants if p.line not in matched],
    }
    return Export(spreadsheet(lines), named_warnings(warnings))


def gradescope_results(report: Report, total: float | None = None) -> bytes:
    """Holds only what a student may read. Gradescope needs a score, so a rejected archive shows 0.

    `total` stands in for the report's own score, after a late penalty or an override.
    """
    if report.status not in ("graded", "rejected"):
        raise BellmarkError(f"{quoted(report.submission)} has no score to export: its status is {report.status}.")
    waiting = f"{_number(report.open_points)} more points wait for a TA." if report.open_points else ""
    results: dict[str, object] = {
        "score": (report.score or 0) if total is None else total,
        "output": "\n".join(filter(None, (report.message, waiting))),
        "output_format": "text",
        "visibility": "visible",
        "tests": [_gradescope_test(check) for check in report.checks],
    }
    return _JSON.dump_json(results, indent=2, ensure_ascii=True) + b"\n"


def _gradescope_test(check: CheckResult) -> dict[str, str | float]:
    test: dict[str, str | float] = {
        "name": check.title or check.id,
        "score": check.score,
        "max_score": check.max_score,
        "output": "\n".join(filter(None, (check.message, check.hint))),
        "output_format": "text",
        "visibility": "visible",
    }
    if check.status != "review":
        test["status"] = "passed" if check.status == "passed" else "failed"
    return test


def _match(rows: Sequence[GradeRow], sheet: Worksheet) -> dict[int, GradeRow]:
    """By the worksheet's line. Participant numbers change with the assignment, so they are tried last."""
    matched: dict[int, GradeRow] = {}
    waiting = list(rows)
    for key in ("email", "id", "moodle_id"):
        lines: dict[str, list[int]] = {}
        for person in sheet.participants:
            if person.line not in matched and getattr(person, key):
                lines.setdefault(getattr(person, key).casefold(), []).append(person.line)
        unmatched = []
        for row in waiting:
            candidates = lines.pop((getattr(row, key) or "").casefold(), [])
            if len(candidates) == 1:
                matched[candidates[0]] = row
            else:
                unmatched.append(row)
        waiting = unmatched
    return matched


def _maximum(sheet: Worksheet, person: Participant) -> tuple[float, str]:
    """The row's maximum grade, and the decimal mark that this Moodle uses."""
    text = "" if sheet.maximum_column is None else person.cells[sheet.maximum_column]
    if not re.fullmatch(r"\d{1,5}([.,]\d+)?", text):
        raise TableError(
            f"Line {person.line} has no maximum grade. Set the assignment's grade type to Point in Moodle, "
            "and download the worksheet again."
        )
    return float(text.replace(",", ".")), "," if "," in text else "."


def named_warnings(people_by_cause: Mapping[str, Sequence[GradeRow | Participant]]) -> tuple[str, ...]:
    warnings = []
    for cause, people in people_by_cause.items():
        names = [harmless(p.id or p.email or f"Participant {p.moodle_id}") for p in people]
        more = f" and {len(names) - _NAMED_IN_A_WARNING} more" if len(names) > _NAMED_IN_A_WARNING else ""
        if names:
            warnings.append(f"{cause}: {', '.join(names[:_NAMED_IN_A_WARNING])}{more}.")
    return tuple(warnings)


def _number(value: float) -> _Number:
    return _Number(number(value, places=4))


def _inert(cell: str) -> str:
    # Moodle writes a lone hyphen for "never", and must get it back.
    if isinstance(cell, _Number) or cell == "-":
        return cell
    text = "\n".join(harmless(line.replace("\t", " ")) for line in cell.splitlines())
    return _FORMULA.sub(r"\1'", text)


def spreadsheet(lines: Iterable[Sequence[str]]) -> bytes:
    """A CSV file in which no text is a formula."""
    buffer = io.StringIO()
    csv.writer(buffer).writerows([_inert(cell or "") for cell in line] for line in lines)
    text = buffer.getvalue()
    # Excel needs a byte-order mark to see UTF-8; where it makes no difference, scripts are spared it.
    return text.encode("ascii" if text.isascii() else "utf-8-sig")
