"""Deadlines, attempts, teams and release."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import func, select

from grader.course.tables import AuditRow, Base, Course
from tests.course.support import UNDISCOUNTED, check, from_now, work

on_both = pytest.mark.parametrize("school", ["sqlite", "postgresql"], indirect=True)


def scoring(points):
    return (check("values", points, 100),)


def test_before_opening_and_after_closing(school):
    school.rules(opens_at=from_now(days=1))
    assert "opens on" in school.refused(409, "001", "GET", "starter")
    assert [school.send("001", practice=practice).status_code for practice in (False, True)] == [409, 409]
    assert school.send("ta").status_code == 201
    assert "due before it opens" in school.refused(409, "instructor", "PATCH", "", json={"due_at": "now"})

    school.rules(opens_at=None, due_at=from_now(hours=-30), late_days=1)
    assert [school.send("001", practice=practice).status_code for practice in (False, True)] == [409, 201]
    school.decide("extend", person="001", days=1)
    assert school.send("001").json()["receipt"]["late"] and school.send("002").status_code == 409
    assert "no extension" in school.refused(
        409, "instructor", "POST", "extend", json={"person": "002", "until": "2001-01-01"}
    )
    school.rules(due_at=from_now(days=9))  # the class now has longer than the extension gave
    assert not school.row("001")["late"]


def test_what_uses_no_attempt(school):
    school.rules(attempts=1)
    assert school.send("001", b"no zip").json()["report"]["status"] == "rejected"
    school.submit("001", practice=True)
    assert "a readme" in school.send("001", work(readme=False), hold="if-limited").json()["detail"]
    assert "value_iteration" in school.send("001", work("def plan(): pass"), hold="always").json()["detail"]
    school.send("001")
    assert school.send("001").status_code == 409  # one that is waiting does
    school.break_next_job()
    assert (school.row("001", "001")["status"], school.ok("001", "GET", "")["attempts_left"]) == ("error", 1)
    school.submit("001")
    assert school.send("001").status_code == 409
    school.decide("extend", person="001", attempts=1)
    school.rules(due_at=from_now(minutes=4))  # too close to the deadline for a question
    assert school.send("001", work(readme=False), hold="always").json()["warnings"] == ["Missing: a readme."]


@on_both
def test_a_team_cannot_race_past_its_limit(school):
    school.team("001", "002")
    school.rules(attempts=3)
    with ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(school.send, ["001", "002"] * 8))
    assert sorted(answer.status_code for answer in answers) == [201] * 3 + [409] * 13
    assert school.row("001")["attempts"] == school.row("002")["attempts"] == 3


def test_which_attempt_counts(school):
    school.rules(due_at="2026-01-10 12:00", late_penalty=20)
    attempts = {"2026-01-08": 50, "2026-01-09": 80, "2026-01-10": 90}
    first, _, late = (school.submit("001", at=at, checks=scoring(score)) for at, score in attempts.items())
    assert school.row("001")["score"] == 72
    assert "would replace your earlier attempt" in school.send("001", hold="always").json()["detail"]
    assert "It counts as 72 (1 day late; 20% off 90)" in school.report("001", late)["message"]
    assert "does not count" in school.report("001", first)["message"]
    assert "no choice" in school.refused(403, "001", "POST", f"/api/submissions/{first}/choose", json={})
    school.rules(counts="choice")
    assert school.ok("001", "POST", f"/api/submissions/{first}/choose", json={})["score"] == 50
    school.rules(counts="best")
    assert school.row("001")["score"] == 80
    school.ok("instructor", "PATCH", "/api/courses/rl", json={"grace_days": 1})
    assert school.row("001")["score"] == 90
    assert school.decide(f"/api/submissions/{first}/choose", reason="The others are copied.")["score"] == 50
    school.rules(counts="choice")
    school.refused(403, "001", "POST", f"/api/submissions/{late}/choose", json={})


@on_both
def test_grace_days_go_to_the_earliest_due_and_come_back(school):
    school.upload("second")
    school.ok("instructor", "PATCH", "/api/courses/rl", json={"grace_days": 3})
    school.rules(due_at="2026-01-10", late_penalty=10, grace_days=2)
    school.rules("second", due_at="2026-01-12", late_penalty=10)

    def both():
        rows = [school.row("001", assignment=name) for name in ("planning", "second")]
        assert rows == [school.row("001", "001", name) for name in ("planning", "second")]
        return [(row["score"], row["grace_days"]) for row in rows]

    school.submit("001", at="2026-01-14 09:00", checks=scoring(100), assignment="second")
    assert both() == [(None, 0), (100, 2)]
    school.submit("001", at="2026-01-15 09:00", checks=scoring(100))
    assert both() == [(70, 2), (90, 1)]
    school.decide("extend", person="001", days=5)
    assert both() == [(100, 0), (100, 2)]
    entry = school.ok("instructor", "GET", "/api/courses/rl/audit", params={"assignment": "second"})[-1]
    assert (entry["before"], entry["after"], entry["action"]) == (90, 100, "extend") and "planning" in entry["detail"]
    assert school.ok("001", "GET", "")["grace_days_left"] == 1


@pytest.mark.parametrize("first_due", [None, "2026-02-01", "2099-01-01"])
def test_work_handed_in_as_on_time_or_late_stays_so_whenever_the_due_time_is_set(school, first_due):
    school.rules(due_at=first_due, late_penalty=10)
    flags = {"001": "due", "002": "late", "003": "late"}
    ids = {who: school.submit(who, at=at, checks=scoring(100)) for who, at in flags.items()}
    school.rules(due_at="2026-01-10 12:00")
    school.decide("extend", person="003", days=2)
    assert [school.row(who)["score"] for who in flags] == [100, 90, 100]
    for who, days in (("001", 0), ("002", 1), ("003", 0)):
        receipt = school.ok(who, "GET", f"/api/submissions/{ids[who]}")["receipt"]
        (attempt,) = school.ok(who, "GET", "")["attempts"]
        assert (receipt["late"], attempt["days_late"]) == (bool(days), days)
        assert receipt["arrived_at"] == attempt["arrived_at"] == school.row(who)["submitted_at"]


def test_what_one_instructor_handed_in_another_does_not_repeat(school):
    def hand_in(who, **query):
        answer = school.ok(who, "POST", "submissions", content=work(), params=query, headers={"Idempotency-Key": "k"})
        return answer["receipt"]["id"]

    first = hand_in("instructor", student="001", reason="A download.")
    assert hand_in("admin", student="student-001@example.edu", reason="The same download.") == first
    assert len({first, hand_in("admin", student="002", reason="Alike."), hand_in("001")}) == 3


def test_naming_a_classmate_tells_nothing_more_of_them(school):
    address = "student-002@example.edu"
    school.rules(team_size=3)
    (proposal,) = school.ok("001", "POST", "teams/join", json={"people": [address, "003"]})
    assert proposal == {"members": ["001", address, "003"], "waiting_for": [address, "003"]}
    assert school.ok("003", "GET", "teams") == school.ok("003", "GET", "")["teams"] == [proposal]
    assert school.ok("ta", "GET", "teams")[0]["waiting_for"] == ["002", "003"]
    school.decide("teams/join", people=["002", "004"])
    refusal = school.refused(409, "001", "POST", "teams/join", json={"people": [address]})
    assert refusal == f"{address} is already in another team."


def test_each_change_of_role_is_audited(school):
    roster = "id,role\n001,ta\n002,student\nta,student\nnew,instructor\n009,student\n"
    school.ok("instructor", "POST", "/api/courses/rl/roster", content=roster)
    entries = [each for each in school.ok("admin", "GET", "/api/courses/rl/audit") if each["actor"] == "instructor"]
    assert [(each["student"], each["detail"]) for each in entries if each["action"] == "role"] == [
        ("001", "student to ta"),
        ("ta", "ta to student"),
        ("new", "new to instructor"),
    ]


def test_a_student_who_became_a_ta_cannot_submit_for_their_old_team(school):
    school.team("001", "002")
    school.ok("instructor", "POST", "/api/courses/rl/roster", content="id,role\n001,ta\n")
    assert "the team that you were in" in school.send("001").json()["detail"]
    assert school.row("002")["attempts"] == 0


def test_a_team_needs_everyones_consent(school):
    def join(who, *others, status=200):
        answer = school.ask(who, "POST", "teams/join", json={"people": others})
        assert answer.status_code == status, answer.text

    join("001", "002", status=409)
    school.rules(team_size=3, attempts=2)
    submission = school.submit("001", checks=scoring(70))
    practice = school.submit("001", checks=scoring(70), practice=True)
    join("002", "001", "003")
    join("003", "001", "002")
    join("001", "002")  # not the same team
    school.refused(404, "002", "GET", f"/api/submissions/{submission}")
    assert school.ok("004", "GET", "teams") == []
    join("001", "002", "003")
    assert school.report("003", submission)["score"] == school.row("002")["score"] == 70
    school.refused(404, "002", "GET", f"/api/submissions/{practice}")
    join("004", "001", status=409)
    school.refused(409, "002", "POST", "teams/leave", json={"people": []})
    school.refused(409, "instructor", "PATCH", "", json={"team_size": 2})
    school.decide("teams/leave", people=["002"])
    assert [school.row(who)["score"] for who in ("001", "002")] == [70, None]

    join("001", "004")
    for _ in range(2):
        school.submit("004", checks=scoring(10))
    join("004", "001", status=409)  # three attempts between them
    school.rules(due_at="now")
    join("002", "001")
    join("001", "002", status=409)  # a late student would get a punctual attempt
    school.rules(teams_by="staff")
    join("002", "003", status=403)


def test_forming_a_team_neither_undoes_an_instructors_choice_nor_tells_who_was_dropped(school):
    school.rules(team_size=2)
    honest, _ = (school.submit("001", checks=scoring(points)) for points in (40, 100))
    school.decide(f"/api/submissions/{honest}/choose", reason="The other is copied.")
    school.ok("001", "POST", "teams/join", json={"people": ["002"]})
    assert "has chosen" in school.refused(409, "002", "POST", "teams/join", json={"people": ["001"]})
    assert school.row("001")["score"] == 40

    school.decide("/api/courses/rl/drop", person="004")
    dropped, unknown = (school.refused(404, "003", "POST", "teams/join", json={"people": [n]}) for n in ("004", "009"))
    assert dropped == unknown.replace("009", "004")


def test_hidden_results_open_only_when_nobody_can_submit(school):
    submission = school.submit("001", work(UNDISCOUNTED))

    def sees_hidden():
        return any(run["hidden"] for run in school.report("001", submission)["runs"])

    assert "no due time" in school.refused(409, "instructor", "POST", "release", json={})
    school.rules(due_at=from_now(hours=-1), late_days=1, release="automatic")
    assert "Students can still" in school.refused(409, "instructor", "POST", "release", json={})
    school.decide("extend", person="002", days=2)
    school.rules(late_days=0)
    assert "002 has an extension" in school.refused(409, "instructor", "POST", "release", json={})
    assert school.decide("release", what="marks")["marks_released"] and not sees_hidden()
    school.decide("/api/courses/rl/drop", person="002")
    school.decide("extend", person="002", days=0)
    school.decide("/api/courses/rl/drop", person="002", undo=True)
    assert sees_hidden()

    for method, path, change in (
        ("POST", "extend", {"person": "002", "days": 2}),
        ("PATCH", "", {"late_days": 3}),
        ("PATCH", "", {"due_at": None, "release": "manual"}),
    ):
        assert "have been released" in school.refused(409, "instructor", method, path, json=change)
    school.rules(late_days=None, release="manual")
    assert sees_hidden() and school.send("002").status_code == 409
    school.decide("release", what="nothing")
    assert not sees_hidden() and school.send("002").status_code == 201


def test_a_drop_can_be_undone_and_a_deletion_leaves_nothing(school):
    submission = school.submit("001")
    school.mark("ta", submission, {"check": "plot", "score": 3})
    school.ok("001", "POST", f"/api/submissions/{submission}/requests", json={"text": "Why?"})
    school.decide("/api/courses/rl/drop", person="001")
    assert "001" not in str([row["id"] for row in school.ok("ta", "GET", "scores")])
    assert school.ok("ta", "GET", "tasks") == []
    school.decide("/api/courses/rl/drop", person="001", undo=True)
    assert school.row("001", "001")["score"] == 80

    school.rules(due_at="2099-01-01")
    assert "not finished" in school.refused(409, "instructor", "DELETE", "/api/courses/rl?confirm=rl")
    school.rules(due_at="now")
    school.ok("instructor", "DELETE", "/api/courses/rl?confirm=rl")
    with school.database.read() as session:
        left = {t.name for t in Base.metadata.sorted_tables if session.scalar(select(func.count()).select_from(t))}
        assert set(session.scalars(select(AuditRow.course_id))) == set(session.scalars(select(Course.id)))
    assert left == {"courses", "members", "tokens", "audit"}  # the other course's
    assert school.ok("other-ta", "GET", "/api/me")["course"] == "other"


def test_rules_that_make_no_sense_are_refused(school):
    for change in ({"late_penalty": 101}, {"attempts": 0}, {"atempts": 1}, {"counts": None}, {"due_at": "soon"}):
        school.refused(422, "instructor", "PATCH", "", json=change)
    for change in ({"score": -1}, {"score": 850}, {"score": "nan"}, {"score": 5, "reason": " "}):
        school.refused(422, "instructor", "POST", "override", json={"person": "001", "reason": "Why."} | change)
    school.refused(409, "instructor", "POST", "excuse", json={"person": "ta"})
