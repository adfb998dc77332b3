import pytest

from grader.gradebook.roster import RosterEntry, read_roster
from grader.intake.tables import TableError

EMAIL = "student-017@example.edu"
CANVAS = f"""Student,ID,SIS User ID,SIS Login ID,Section,Role (12),Email (13),Current Score
,,,,,Manual Posting,,
    Points Possible,,,,,100.00,5.00,(read only)
"One, Student",4711,007,{EMAIL},Lab A,80.00,,80
"Two, Student",4712,,stwo,Lab B,,,
"Student, Test",4799,,{"a1" * 20},Lab A,,,
"""


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (f"id,email\n007,{EMAIL}", RosterEntry("007", EMAIL, line=2)),
        (f"E-Mail\n{EMAIL.upper()}", RosterEntry(EMAIL, EMAIL, line=2)),
        ("Student ID\n007", RosterEntry("007", "", line=2)),
        (f"id,email\n17.0,One <{EMAIL}>", RosterEntry("17", EMAIL, line=2)),
        (
            f"Class list\n\nID;Email;Name;Role\n007;{EMAIL};Élève Un;Teaching Assistant\n;;;\n1 person listed",
            RosterEntry("007", EMAIL, "Élève Un", "ta", line=4),
        ),
        (
            f"First Name,Last Name,SID,Email,Role,Section\nStudent,One,007,{EMAIL},Reader,A",
            RosterEntry("007", EMAIL, "Student One", "ta", "A", line=2),
        ),
        (
            f'"First name",Surname,"ID number","Email address",Groups\nStudent,One,,{EMAIL},B',
            RosterEntry(EMAIL, EMAIL, "Student One", section="B", line=2),
        ),
        (
            f"Identifier,Full name,Email address,Status,Grade,Maximum Grade\nParticipant 9,One,{EMAIL},-,,100.00",
            RosterEntry(EMAIL, EMAIL, "One", moodle_id="9", line=2),
        ),
        (
            "ID,Vollständiger Name,E-Mail-Adresse,Status,Bewertung,Bestwertung,Zuletzt geändert (Abgabe),"
            f'Zuletzt geändert (Bewertung)\nTeilnehmer/in9,One,{EMAIL},Keine Abgabe,,"10,00",-,-',
            RosterEntry(EMAIL, EMAIL, "One", moodle_id="9", line=2),
        ),
        (f"id,email,name\n1,{EMAIL},=A1\x1b[2J", RosterEntry("1", EMAIL, "=A1_[2J", line=2)),
    ],
)
def test_forms(text, expected):
    assert read_roster(text.encode()) == [expected]


@pytest.mark.parametrize("text", [CANVAS, CANVAS.replace(",", ";").replace("; ", ", ").replace(".00", ",00")])
def test_canvas(text):
    assert read_roster(text.encode("utf-8-sig")) == [
        RosterEntry("007", EMAIL, "One, Student", None, "Lab A", "4711", line=4),
        RosterEntry("stwo", "", "Two, Student", None, "Lab B", "4712", line=5),
    ]


def test_a_plain_roster_with_canvas_like_headers_keeps_its_roles():
    assert read_roster(b"student,id,section,role\nOne,1,A,ta")[0].role == "ta"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id\n1\n2\n1", 'Line 4 repeats the id "1" of line 2'),
        (f"id,email\n1,{EMAIL}\n2,{EMAIL.upper()}", "Line 3 repeats the email"),
        ("id,role\n1,admin", 'Line 2, column role: "admin" is not a role'),
        ("id,email,name\n1,,One\n,,Student Two", "Line 3 has neither"),
        ("id,email\n1,nobody", "Line 2, column email"),
        ("id\n1.23457E+11", "rounded by a spreadsheet"),
        (f'id,name,email\n1,"One,{EMAIL}\n2,Two",b@example.edu', "several lines"),
        ("name,role\nOne,ta", "neither an id nor an email column"),
        (f"1,{EMAIL}", "header row, such as id,email,name"),
        ("id,email", "nobody"),
    ],
)
def test_errors(text, message):
    with pytest.raises(TableError, match=message):
        read_roster(text.encode())


def test_a_worksheet_whose_columns_were_moved():
    moved = b"Full name,Maximum Grade,Grade,Email address,Identifier\nStudent 007,100.00,,a@example.edu,Participant 7\n"
    (person,) = read_roster(moved)
    assert (person.id, person.name, person.moodle_id) == ("a@example.edu", "Student 007", "7")


def test_ids_that_became_floats_are_whole_again():
    canvas = b"Student,ID,SIS User ID,SIS Login ID,Section\nPoints Possible,,,,\nStudent 017,101.0,417.0,s17,T1\n"
    assert [(entry.id, entry.canvas_id) for entry in read_roster(canvas)] == [("417", "101")]
    assert read_roster(b"id,moodle id\n417.0,12.0\n")[0].moodle_id == "12"
