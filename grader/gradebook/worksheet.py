"""Moodle's grading worksheet. Its headers are translated, so its columns are also known by their layout."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from grader.intake.sheets import Record, Sheet, TableError, read_sheets, without_footers
from grader.intake.tables import MAX_TITLE_ROWS, fitted, fold
from grader.intake.text import quoted

_PARTICIPANT = re.compile(r"\D+(\d+)")
_POINTS = re.compile(r"\d{1,5}([.,]\d{1,5})?")
_ID_HEADERS = {"idnumber", "idnummer", "matrikelnummer", "numerodidentification", "numerodeid"}


@dataclass(frozen=True)
class Participant:
    line: int
    cells: tuple[str, ...]
    moodle_id: str
    name: str
    email: str
    id: str


@dataclass(frozen=True)
class Worksheet:
    header: tuple[str, ...]
    participants: tuple[Participant, ...]
    grade_column: int
    maximum_column: int | None  # absent when the assignment is marked on a scale
    comment_column: int | None


def read_worksheet(data: bytes) -> Worksheet | None:
    """None when the file is some other table."""
    sheet = next(read_sheets(data))
    for index, header in enumerate(sheet.records[:MAX_TITLE_ROWS]):
        words = set(map(fold, header.cells))
        # "Last modified (submission)" and "Last modified (grade)" keep their brackets in translation.
        stems = [cell.replace("\uff08", "(").partition("(")[0] for cell in header.cells if _is_date(cell)]
        if {"identifier", "grade"} <= words or len(stems) > len(set(stems)):
            return _worksheet(sheet, index)
    return None


def _is_date(heading: str) -> bool:
    # Canvas ends its headings in an assignment's number.
    return heading.endswith((")", "\uff09")) and not heading[-2:-1].isdigit()


def _worksheet(sheet: Sheet, index: int) -> Worksheet | None:
    header, *body = without_footers(list(sheet.records[index:]))
    rows = [Record(record.line, fitted(record, header)) for record in body]
    words = list(map(fold, header.cells))
    first = words.index("identifier") if "identifier" in words else header.cells.index(header.filled[0])

    def named(*names: str) -> int | None:
        return next((place for place, word in enumerate(words) if word in names), None)

    def holding(test: Callable[[list[str]], object]) -> list[int]:
        return [p for p in range(first + 1, len(words)) if rows and test([row.cells[p] for row in rows])]

    def cell(row: Record, place: int | None) -> str:
        return "" if place is None else row.cells[place]

    if not any(_PARTICIPANT.fullmatch(row.cells[first]) for row in rows):
        return None
    grade, maximum = named("grade"), named("maximumgrade")
    if grade is None or (maximum is None and named("scale") is None):
        # Everyone may have the same grade too, but the maximum stands to the right of it.
        constant = holding(lambda cells: len(set(cells)) == 1 and _POINTS.fullmatch(cells[0]))
        constant = [place for place in constant if not any(map(_is_date, header.cells[:place]))]
        if not constant:
            return None
        grade, maximum = constant[-1] - 1, constant[-1]
    comment = named("feedbackcomments")
    last = header.cells.index(header.filled[-1])
    if comment is None and _is_date(header.cells[last - 1]) and not _is_date(header.cells[last]):
        comment = last
    email = next((p for p in holding(lambda cells: any("@" in text for text in cells)) if p < grade), None)
    email, name = named("emailaddress") if email is None else email, named("fullname")
    # Anonymous marking leaves out both the name and the address.
    if name is None and email and email > first + 1:
        name = first + 1
    id_column = named(*_ID_HEADERS)

    participants = []
    for row in rows:
        number = _PARTICIPANT.fullmatch(row.cells[first])
        if number is None:
            raise TableError(
                f'Line {row.line}: {quoted(row.cells[first])} is not an identifier such as "Participant 12". '
                "Download the grading worksheet again."
            )
        person = (cell(row, name), cell(row, email).lower(), cell(row, id_column))
        participants.append(Participant(row.line, row.cells, number[1], *person))
    return Worksheet(header.cells, tuple(participants), grade, maximum, comment)
