import shutil
from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.course import leases
from grader.course.assignments import refuse_version
from grader.course.times import local, read_time
from grader.errors import BellmarkError
from grader.spec.loading import load_spec, pack_spec
from tests.service.classroom import ASSIGNMENT, claim, conclude
from tests.service.support import ROSTER


@pytest.fixture
def edited_spec(spec_and_sample, tmp_path):
    folder = shutil.copytree(spec_and_sample[0], tmp_path / "hidden-rewards")

    def edited(note):
        with (folder / "spec.yaml").open("a") as file:
            file.write(f"\n# {note}\n")
        return pack_spec(load_spec(str(folder)))

    return edited


def enrol(classroom, text, who="instructor"):
    return classroom.ask(who, "POST", "/api/courses/rl/roster", content=text)


def test_only_new_people_get_tokens(classroom):
    people = enrol(classroom, ROSTER + b"003,student-003@example.edu,Student 003,student\n").json()
    assert [person["id"] for person in people if person["token"]] == ["003"]
    assert classroom.ask("001", "GET", "/api/me").is_success


def test_rosters_with_and_without_ids_are_the_same_people(classroom):
    (person,) = enrol(classroom, b"email\nSTUDENT-001@example.edu").json()
    assert (person["id"], person["name"], person["token"]) == ("001", "Student 001", None)
    token = enrol(classroom, b"email\nlate@example.edu").json()[0]["token"]
    assert enrol(classroom, b"id,email\n009,late@example.edu").json()[0]["token"] is None
    assert classroom.ask(token, "GET", "/api/me").json()["id"] == "009"


def test_a_roster_without_roles_demotes_nobody(classroom):
    people = enrol(classroom, b"id,section\nta,A\ninstructor,A\n009,B").json()
    assert [person["role"] for person in people] == ["ta", "instructor", "student"]
    assert enrol(classroom, b"id,role\nta,student").json()[0]["role"] == "student"


@pytest.mark.parametrize(
    ("row", "cause"),
    [(b"777,student-001@example.edu,", "belongs to 001"), (b"instructor,,student", "make you a student")],
)
def test_a_roster_that_clashes_changes_nothing(classroom, row, cause):
    answer = enrol(classroom, b"id,email,role\n003,student-003@example.edu,\n" + row)
    assert answer.status_code == 409 and cause in answer.json()["detail"]
    assert classroom.scores().keys() == {"001", "002"}


def test_a_course_needs_a_new_plain_name_and_a_real_zone(classroom):
    def create(**course):
        return classroom.ask("admin", "POST", "/api/courses", json=course)

    assert create(name="RL").status_code == 409
    assert create(name="a/b").status_code == create(name="ok", timezone="../etc").status_code == 422
    assert create(name="EE5904", timezone="asia/singapore").json() == {
        "name": "ee5904",
        "timezone": "Asia/Singapore",
        "grace_days": 0,
    }


def test_a_version_that_fails_changes_neither_the_spec_nor_the_due_time(classroom, edited_spec):
    failing = classroom.upload(edited_spec("broken"), due="2001-01-01").json()
    conclude(classroom.database, claim(classroom.database), refuse_version, "A right sample failed.")
    state = classroom.ask("ta", "GET", f"/api/spec-versions/{failing['id']}").json()
    assert (state["version"], state["status"], state["message"]) == (2, "failed", "A right sample failed.")
    assert not classroom.submit().json()["receipt"]["late"]
    assert claim(classroom.database).version_id == classroom.version_id
    assert classroom.upload(classroom.spec_archive).json()["id"] == classroom.version_id  # so nothing is outdated
    assert classroom.upload(edited_spec("mended")).json()["version"] == 3


def test_a_job_that_comes_back_after_an_upload_gets_the_new_version(classroom, edited_spec):
    classroom.submitted()
    running = claim(classroom.database, "stopped")
    second = classroom.upload(edited_spec("second")).json()["id"]
    classroom.pass_verification(claim(classroom.database))
    with classroom.database.write() as session:
        leases.release(session, running)
    assert claim(classroom.database).version_id == second


def test_the_later_upload_wins_whichever_is_verified_first(classroom, edited_spec):
    _, third = (classroom.upload(edited_spec(note)).json()["id"] for note in ("second", "third"))
    for held in reversed([claim(classroom.database, name) for name in "ab"]):
        classroom.pass_verification(held)
    classroom.submitted()
    assert claim(classroom.database).version_id == third


def test_a_due_time_set_while_a_version_is_verifying_stands(classroom, edited_spec):
    classroom.upload(edited_spec("second"), due="2090-01-01")
    classroom.ask("instructor", "PATCH", ASSIGNMENT, json={"due_at": "2091-01-01"})
    classroom.pass_verification()
    assert classroom.ask("ta", "GET", ASSIGNMENT).json()["due"].startswith("2091")


@pytest.mark.parametrize(("later_due", "year"), [({"due": "2092-01-01"}, "2092"), ({}, "2091")])
@pytest.mark.parametrize("order", [list, reversed])
def test_the_last_due_time_given_wins_whichever_is_verified_first(classroom, edited_spec, order, later_due, year):
    classroom.upload(classroom.spec_archive, due="2090-01-01")
    classroom.upload(edited_spec("second"), due="2091-01-01")
    classroom.upload(edited_spec("third"), **later_due)
    for held in order([claim(classroom.database, name) for name in "ab"]):
        classroom.pass_verification(held)
    assert classroom.ask("ta", "GET", ASSIGNMENT).json()["due"].startswith(year)


def test_the_same_spec_again_only_moves_the_due_time(classroom):
    state = classroom.upload(classroom.spec_archive, due="2001-07-01 12:00").json()
    assert (state["version"], state["status"], state["due"]) == (1, "passed", "2001-07-01T12:00:00+02:00")
    assert classroom.submit().json()["receipt"]["late"]
    assert classroom.scores()["001"]["late"]


def test_nothing_can_be_submitted_before_a_version_passes(classroom):
    classroom.ask("admin", "POST", "/api/courses/other/specs", content=classroom.spec_archive)
    path = "/api/courses/other/assignments/hidden-rewards/submissions"
    assert classroom.ask("other-001", "POST", path, content=b"zip").status_code == 404
    assert classroom.upload(b"not a spec").status_code == 422


@pytest.mark.parametrize(
    ("typed", "utc"),
    [
        ("2027-03-27 23:59", "2027-03-27T22:59"),
        ("2027-03-28T23:59", "2027-03-28T21:59"),
        (" 2027-03-28 9:00 ", "2027-03-28T07:00"),
        ("2027-03-28", "2027-03-28T21:59:59"),
        ("2027-10-31 02:30+01:00", "2027-10-31T01:30"),
        ("2027-10-31t02:30z", "2027-10-31T02:30"),
    ],
)
def test_times_are_read_in_the_zone(typed, utc):
    assert read_time(typed, "Europe/Berlin") == datetime.fromisoformat(utc).replace(tzinfo=UTC)


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("2027-03-28 02:30", "go forward"),
        ("2027-10-31 02:30", "comes twice"),
        ("03/04/2027", "Write it like"),
        ("2027-02-30", "not a time"),
        ("9999-12-31", "not a time"),
    ],
)
def test_an_unclear_time_is_refused(typed, cause):
    with pytest.raises(BellmarkError, match=cause):
        read_time(typed, "Europe/Berlin")


@settings(derandomize=True, deadline=None)
@given(st.datetimes(datetime(2000, 1, 1), datetime(2100, 1, 1), timezones=st.just(UTC)), st.timezone_keys())
def test_a_shown_time_reads_back_as_the_same_moment(moment, zone):
    assert read_time(local(moment, zone).isoformat(), "Asia/Tokyo") == moment
