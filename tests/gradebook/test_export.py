import csv
import io
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.errors import BellmarkError
from grader.gradebook.export import GradeRow, canvas_csv, gradescope_results, moodle_worksheet, plain_csv
from grader.intake.tables import TableError
from grader.report.model import CheckResult, Finding, Report


def cells(data, delimiter=","):
    return list(csv.reader(io.StringIO(data.decode("utf-8-sig"), newline=""), delimiter=delimiter))


def row(n, score, **more):
    return GradeRow(f"00{n}", f"student-{n}@example.edu", score=score, max_score=80, **more)


def test_plain():
    rows = [
        row(1, 52.5, name="Élève", extra={"late": -1.5}),
        row(2, None),
        row(3, 0),
        row(4, 9, excused=True),
    ]
    data = plain_csv(rows)
    assert data.startswith(b"\xef\xbb\xbfid,email,name,section,score,max_score,excused,comment,late\r\n")
    assert cells(data)[1] == ["001", "student-1@example.edu", "Élève", "", "52.5", "80", "no", "", "-1.5"]
    assert [line[4:7] for line in cells(data)[2:]] == [["", "80", "no"], ["0", "80", "no"], ["", "80", "yes"]]


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.text('=+-@;,"\t\r\n \x1bA1', max_size=8))
def test_no_text_becomes_a_formula(text):
    rows = [GradeRow(text, text, text, text, text, comment=text, extra={text: text})]
    for data in (plain_csv(rows), canvas_csv(rows, text).data):
        assert b"\x1b" not in data
        for cell in (cell for line in cells(data) for cell in line):
            assert cell == "-" or not cell.lstrip().startswith(tuple("=+-@"))
        assert not any(cell.lstrip().startswith("=") for line in cells(data, ";") for cell in line)


def test_canvas_with_canvas_ids():
    export = canvas_csv([row(1, 90, canvas_id="11"), row(2, 5, canvas_id="12", excused=True)], "Lab 1")
    assert cells(export.data) == [
        ["Student", "ID", "Section", "Lab 1"],
        ["Points Possible", "", "", "80"],
        ["001", "11", "", "90"],
        ["002", "12", "", "EX"],
    ]
    assert export.warnings == ()


def test_canvas_without_them():
    export = canvas_csv([row(1, None)], "Final Score")
    header, _, line = cells(export.data)
    assert header[1:4] == ["ID", "SIS User ID", "SIS Login ID"]
    assert line == ["001", "", "001", "student-1@example.edu", "", ""]
    assert [warning[:9] for warning in export.warnings] == ["No Canvas", "No score,", "Canvas ta"]


ENGLISH = (
    "Identifier,Full name,Email address,Status,Grade,Maximum Grade,Grade can be changed,"
    "Last modified (submission),Last modified (grade),Feedback comments"
)
GERMAN = (
    "ID,Vollständiger Name,E-Mail-Adresse,Status,Bewertung,Bestwertung,Bewertung kann geändert werden,"
    "Zuletzt geändert (Abgabe),Zuletzt geändert (Bewertung),Feedback als Kommentar"
)


def worksheet(header=ENGLISH, mark="."):
    line = 'Participant 7{0},Student {0},Student-{0}@example.edu,Sent,"3{1}00","10{1}00",Yes,"1 May, 9:00",-,old'
    return "\n".join([header, *(line.format(n, mark) for n in range(1, 6))]).encode("utf-8-sig")


@pytest.mark.parametrize(("header", "mark"), [(ENGLISH, "."), (GERMAN, ",")])
def test_moodle_changes_only_grades_and_comments(header, mark):
    by_number = GradeRow("x", moodle_id="74", score=0, max_score=80)
    rows = [row(1, 52.5, comment="=Good"), row(2, 88), row(3, 9, excused=True), by_number, row(9, 1)]
    export = moodle_worksheet(rows, worksheet(header, mark))
    expected = cells(worksheet(header, mark))
    expected[1][9] = "'=Good"
    for line, grade in ((1, "6.56"), (2, "10.00"), (4, "0.00")):
        expected[line][4] = grade.replace(".", mark)
    assert cells(export.data) == expected
    assert [(warning.split()[0], warning.split(": ")[1]) for warning in export.warnings] == [
        ("Capped", "002."),
        ("Excused", "003."),
        ("Not", "009."),
        ("In", "student-5@example.edu."),
    ]


def test_a_participant_number_never_overrules_an_address():
    grades = [line[4] for line in cells(moodle_worksheet([row(1, 80, moodle_id="72")], worksheet()).data)]
    assert grades[1:3] == ["10.00", "3.00"]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"id,email\n1,a@example.edu", "not a Moodle"),
        (b"Identifier,Grade,Scale\nParticipant 1,,Pass", "Point"),
    ],
)
def test_moodle_refuses_other_sheets(data, message):
    with pytest.raises(TableError, match=message):
        moodle_worksheet([], data)


def test_gradescope():
    secret = Finding(subject="hidden", hidden=True, status="failed", message="the secret path")
    common = {"kind": "path", "max_score": 10, "message": "<b>Seen</b>", "findings": (secret,)}
    checks = [
        CheckResult(id=status, status=status, score=score, **common)
        for status, score in (("passed", 10), ("skipped", 0), ("review", 4))
    ]
    data = gradescope_results(Report(submission="a.zip", spec="s", status="graded", checks=checks))
    results = json.loads(data)
    assert (results["score"], results["output"]) == (14, "6 more points wait for a TA.")
    assert [test.get("status") for test in results["tests"]] == ["passed", "failed", None]
    assert {part["output_format"] for part in [results, *results["tests"]]} == {"text"}
    assert b"secret" not in data


def test_a_fault_of_the_graders_is_not_exported_as_a_score():
    with pytest.raises(BellmarkError, match="no score"):
        gradescope_results(Report(submission="a.zip", spec="s", status="error"))
