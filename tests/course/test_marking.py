"""Marks, the queue, regrades, and the class's figures."""

import base64
import io
import json
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import event

from tests.course.support import RIGHT, STUDENTS, UNDISCOUNTED, check, work

on_both = pytest.mark.parametrize("school", ["sqlite", "postgresql"], indirect=True)
PLOT = check("plot", 0, 20, "review", kind="rubric")
METHOD = {"check": "method", "accepted": True}


def plot(score, **more):
    return {"check": "plot", "score": score, **more}


def test_a_bonus_doubles_only_once_a_ta_confirms_it(school):
    bonus = check("replay", 0, 0, "review", kind="replay", multiplier=2)
    submission = school.submit("001", checks=(check("values", 60, 80), PLOT, bonus))
    assert school.mark("ta", submission, plot(10)).json()["score"] == 70
    assert school.row("001")["notes"] == ["not final: a TA has yet to confirm it"]
    school.mark("ta", submission, {"check": "replay", "accepted": True})
    assert (school.row("001")["score"], school.row("001")["max_score"], school.row("001")["notes"]) == (140, 100, [])
    school.mark("ta", submission, {"check": "replay", "accepted": False})
    assert school.row("001")["score"] == 70


def test_a_bonus_keeps_points_of_its_own(school):
    bonus = check("replay", 10, 10, "review", kind="replay", multiplier=2)
    submission = school.submit("001", checks=(check("values", 60, 90), bonus))
    school.mark("ta", submission, {"check": "replay", "accepted": True})
    assert school.row("001")["score"] == 140


def test_marks_that_are_refused_change_nothing(school):
    submission = school.submit("001")
    for wrong, status in (
        (plot(21), 422),
        (plot(-1), 422),
        ({"check": "plot"}, 422),
        ({"check": "nothing", "score": 1}, 404),
        ({"check": "plot", "reuse": "abcdef"}, 404),
        ({"check": "values", "score": 1}, 422),  # overruling the grader needs a reason
    ):
        assert school.mark("ta", submission, METHOD, wrong).status_code == status, wrong
    assert school.mark("ta", submission, {"check": "method", "accepted": False}).status_code == 422
    sheet = school.ok("ta", "GET", f"/api/submissions/{submission}/marks")
    assert sheet["revision"] == 0 and not any(item["marked_by"] for item in sheet["items"])


def test_a_total_that_an_unreleased_mark_changes_is_not_shown_as_final(school):
    submission = school.submit("001", checks=(check("values", 100, 100),))
    assert school.row("001", "001")["notes"] == []
    school.mark("ta", submission, {"check": "values", "score": 0, "comment": "It quotes the hidden grid."})
    report = school.report("001", submission)
    assert "not final" in school.row("001", "001")["notes"][0] and "not final" in report["message"]
    assert "quotes" not in json.dumps(report) and school.ok("001", "GET", "")["attempts"][0]["score"] == 100
    school.decide("release", what="marks")
    assert (school.row("001", "001")["score"], school.row("001", "001")["notes"]) == (0, [])


@on_both
def test_of_two_tas_who_save_together_one_is_told(school):
    submission = school.submit("001")
    with ThreadPoolExecutor(2) as pool:
        saves = {
            who: pool.submit(school.mark, who, submission, plot(n), revision=0) for who, n in (("ta", 5), ("ta2", 9))
        }
    (winner, saved), (_, told) = sorted(((w, s.result()) for w, s in saves.items()), key=lambda x: x[1].status_code)
    assert (saved.status_code, told.status_code) == (200, 409) and f"{winner} gave plot" in told.json()["detail"]
    assert school.row("001")["score"] == saved.json()["score"]


def test_the_queue_is_divided_and_never_offers_an_overtaken_attempt(school):
    ids = [school.submit(who, checks=(check("values", 80, 80), PLOT)) for who in STUDENTS]

    def share(who):
        return [task["submission_id"] for task in school.ok(who, "GET", "tasks?mine=true")]

    assert (share("ta"), share("ta2")) == (ids[0::2], ids[1::2])
    school.mark("ta", ids[0], plot(20))
    assert (share("ta"), share("ta2")) == ([ids[2]], ids[1::2])
    assert school.ok("ta", "GET", f"tasks/next?after={ids[2]}")["submission_id"] == ids[3]

    newer = school.send("003").json()["receipt"]["id"]
    assert share("ta") == [] and "no result yet" in school.mark("ta", ids[2], plot(1)).json()["detail"]
    school.work_off()
    assert newer in school.mark("ta", ids[2], plot(1)).json()["detail"]
    assert school.mark("ta", ids[2], plot(1), anyway=True).is_success and school.row("003")["score"] == 80


def test_marking_does_not_decide_the_best_attempt_unless_it_costs_the_codes_points(school):
    school.rules(counts="best")
    worse = school.submit("001", work(readme=False))
    school.mark("ta", worse, plot(20), METHOD)
    better = school.submit("001")
    assert school.row("001")["submission_id"] == better
    school.mark("ta", better, plot(0))
    assert school.row("001")["submission_id"] == better
    school.mark("ta", better, {"check": "method", "accepted": False, "comment": "Typed in."})
    assert (school.row("001")["submission_id"], school.row("001")["score"]) == (worse, 95)


def test_the_best_attempt_is_not_one_that_cannot_earn_its_rubric_points(school):
    school.rules(counts="best")
    whole = school.submit("001", checks=(check("values", 70, 80), PLOT))
    no_plot = school.submit("001", checks=(check("values", 75, 80), check("plot", 0, 20, "skipped", kind="rubric")))
    school.mark("ta", whole, plot(15)).raise_for_status()
    assert school.row("001")["score"] == 85
    school.mark("ta", whole, plot(2))
    assert (school.row("001")["submission_id"], school.row("001")["score"]) == (no_plot, 75)


def test_of_two_marked_attempts_the_higher_is_the_best(school):
    school.rules(counts="best")
    for points in (19, 5):
        school.mark("ta", school.submit("001", checks=(check("values", 80, 80), PLOT)), plot(points)).raise_for_status()
    school.decide("release", what="marks")
    assert school.row("001")["score"] == school.row("001", "001")["score"] == 99


def test_anonymous_marking_shows_a_ta_no_name(school):
    school.ok(
        "admin", "POST", "/api/courses/rl/roster", content="id,email,name\nA0123456X,zq@example.edu,Qxzqxzqxz Vwk"
    )
    school.rules(anonymous=True)
    archive = work(UNDISCOUNTED + "print('by Qxzqxzqxz Vwk')", more=[("a0123456x_RL.pdf", b"%PDF-")])
    submission = school.submit("A0123456X", archive, at="now", name="A0123456X.zip")
    one = f"/api/submissions/{submission}"
    for path in (one, f"{one}/report.html", f"{one}/marks", "scores", "students", "tasks", "similar.html"):
        text = school.ask("ta", "GET", path).raise_for_status().text.lower()
        assert not any(name in text for name in ("a0123456x", "qxzqxzqxz", "zq@")), path
    names = zipfile.ZipFile(io.BytesIO(school.ask("ta", "GET", f"{one}/archive").content)).namelist()
    assert f"{school.ok('ta', 'GET', 'tasks')[0]['student']}_RL.pdf" in names
    missing = [row["id"] for row in school.ok("ta", "GET", "students?only=missing")["rows"]]
    assert school.ok("ta", "GET", "overview")["missing"] == missing != list(STUDENTS)
    assert [school.ok(who, "GET", "students?text=qxz")["total"] for who in ("ta", "instructor")] == [0, 1]


@on_both
def test_a_regrade_changes_nothing_until_applied_and_keeps_marks_made_meanwhile(school):
    first, _ = school.submit("001"), school.submit("002", work(UNDISCOUNTED))
    waiting = school.send("003").json()["receipt"]["id"]
    version = school.upload(files=30, values=50)
    assert version["changes"] == ["check files, points: 10 to 30", "check values, points: 70 to 50"]
    assert version["outdated"] == 2 and school.report("ta", waiting)["checks"][0]["max_score"] == 30
    assert "earlier version" in school.ok("instructor", "POST", "export")["warnings"][1]
    school.refused(409, "instructor", "POST", "regrade/apply", json={"version": 2})
    assert school.decide("regrade")["waiting"] == school.decide("regrade")["waiting"] == 2
    school.work_off()
    school.mark("ta", first, {"check": "method", "accepted": False, "comment": "Typed in."})
    moves = school.ok("instructor", "GET", "regrade")["moves"]
    assert [(move["id"], move["before"], move["after"]) for move in moves] == [("001", 10, 30), ("002", 10, 30)]
    assert school.row("002")["score"] == school.row("002", "002")["score"] == 10
    school.refused(409, "instructor", "POST", "regrade/apply", json={"version": 1})
    assert school.decide("regrade/apply", version=2)["moves"] == moves
    assert [school.row(who)["score"] for who in STUDENTS] == [30, 30, 80, None]
    assert school.mark("ta2", first, plot(1), revision=1).status_code == 409  # its points have changed
    assert school.decide("regrade")["outdated"] == 0


def test_requests_are_limited_and_answered_once(school):
    path = f"/api/submissions/{school.submit('001')}/requests"
    for _ in range(5):
        number = school.ok("001", "POST", path, json={"text": "Look again."})["id"]
        school.refused(409, "001", "POST", path, json={"text": "And again."})
        school.ok("ta", "POST", f"/api/requests/{number}/answer", json={"text": "No."})
    school.refused(409, "ta2", "POST", f"/api/requests/{number}/answer", json={"text": "Yes."})
    assert "5 requests" in school.refused(409, "001", "POST", path, json={"text": "Once more."})


@on_both
def test_figures_lists_and_exports_read_no_report(school):
    school.rules(due_at="2026-01-10")
    school.submit("001", work(UNDISCOUNTED), at="2026-01-08")
    school.submit("001", at="2026-01-09")
    school.submit("002", work(UNDISCOUNTED), at="2026-01-11")
    school.submit("003", work(UNDISCOUNTED, readme=False), at="2026-01-09")
    statements = []
    event.listen(school.database.engine, "before_cursor_execute", lambda *event: statements.append(event[2]))

    figures = school.ok("ta", "GET", "overview")
    assert (figures["mean"], figures["median"], figures["late"], figures["missing"]) == (31.67, 10, 1, ["004"])
    assert [each["count"] for each in figures["distribution"]] == [1, 1, 0, 0, 0, 0, 0, 0, 1, 0]
    assert [each["pass_rate"] for each in figures["checks"]] == [0.6667, 0.3333, None, None]
    assert figures["bugs"][0] == {"check": "values", "bug": "no-discount", "students": 2}

    def found(**search):
        return [row["id"] for row in school.ok("ta", "GET", "students", params=search)["rows"]]

    assert found(sort="score") == ["003", "002", "001", "004"]
    assert found(sort="score", descending=True, per_page=2, page=2) == ["003", "004"]
    assert (found(text="STUDENT 002"), found(text="%"), found(text="'; --")) == (["002"], [], [])
    assert (found(only="late"), found(only="missing")) == (["002"], ["004"])
    assert (found(failed="files"), found(bug="no-discount")) == (["003"], ["002", "003"])
    exported = school.ok("instructor", "POST", "export")
    assert "not final" in base64.b64decode(exported["content_base64"]).decode()
    assert "yet to mark it: 001, 002, 003" in exported["warnings"][0]
    assert "cell is empty: 004" in school.ok("instructor", "GET", "/api/courses/rl/export")["warnings"][-1]
    assert statements and not any("gradings.report" in statement for statement in statements)


def test_similar_names_copies_and_the_sample_once_for_a_team(school):
    school.team("001", "002")
    school.submit("001", work(RIGHT.replace("q", "table")))
    school.submit("003", work("def value_iteration(P, R, gamma):\n    return R\n"))
    pairs = school.ok("ta", "GET", "similar")
    assert [(pair["left"], pair["right"], pair["share_left"]) for pair in pairs] == [
        ("001 + 002", "sample right/plain", 1)
    ]
