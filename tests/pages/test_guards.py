"""Signing in, forms from elsewhere, and what becomes of a student's text and files."""

import html
import re
from datetime import UTC, datetime

from sqlalchemy import text, update

from grader.course.tables import SignIn
from tests.course.support import RIGHT, ROSTER, check, work
from tests.pages.support import OWN_CODE, PLANNING, Visitor

MARKUP = "<img src=x onerror=alert(1)>"
FOR_A_TA = [check("values", 70, 70), check("plot", 0, 20, "review", kind="rubric")]


def test_a_sign_in_is_no_token_and_ends_in_every_way(school):
    ta = Visitor(school, "ta")
    cookie = ta.greeting.headers["Set-Cookie"]
    assert "HttpOnly" in cookie and "SameSite=lax" in cookie and school.tokens["ta"] not in cookie
    key = ta.cookies["bellmark"]
    assert school.ask(key, "GET", "/api/me").status_code == 401
    assert school.ask("ta", "GET", PLANNING, follow_redirects=False).status_code == 303
    assert ta.send_form("/sign-out").status_code == 303
    assert ta.get(PLANNING, headers={"Cookie": f"bellmark={key}"}).status_code == 303

    def demote():
        school.ok("admin", "POST", "/api/courses/rl/roster", content=ROSTER.replace("ta2,ta\n", "ta2,student\n"))

    def expire():
        with school.database.write() as session:
            session.execute(update(SignIn).values(expires_at=datetime.now(UTC)))

    for who, end in (
        ("ta", lambda: school.ok("admin", "POST", "/api/courses/rl/tokens/revoke", json={"people": ["ta"]})),
        ("instructor", lambda: school.ok("admin", "POST", "/api/courses/rl/drop", json={"person": "instructor"})),
        ("ta2", demote),
        ("admin", expire),
    ):
        visitor = Visitor(school, who)
        assert visitor.get(PLANNING).status_code == 200
        end()
        assert "Your token" in visitor.get(PLANNING, follow_redirects=True).text, who


def test_an_unknown_address_is_a_page_for_a_browser_and_json_for_a_program(school):
    visitor, browser = Visitor(school, "ta"), {"Accept": "text/html,application/xhtml+xml,*/*;q=0.8"}
    for path in ("/nowhere", "/courses/rl/nowhere", "/courses/", "/sign-in"):
        answer = visitor.get(path, headers=browser)
        assert answer.status_code == 404 and "<h1>Not found</h1>" in answer.text, path
        assert "default-src 'none'" in answer.headers["Content-Security-Policy"]
    assert visitor.get("/api/nowhere", headers=browser).json() == visitor.get("/nowhere").json()
    assert visitor.get("/sign-in").status_code == 405


def test_the_door(school):
    student = Visitor(school, "001")
    assert (student.greeting.status_code, dict(student.cookies)) == (403, {})
    wheel = re.search(r"pip install https://testserver(\S+?)<", student.greeting.text)[1]
    assert student.get(wheel).status_code == 200
    assert Visitor(school, "bm_wrong").greeting.status_code == 401

    def sign_in(then="", **headers):
        return student.post("/sign-in", data={"token": f" {school.tokens['ta']}\n", "then": then}, headers=headers)

    for then in ("//elsewhere.test", "https://elsewhere.test", "/\\elsewhere.test", "/courses/\r\nX: y"):
        assert sign_in(then).headers["Location"] == "/"
    assert sign_in(Origin="http://elsewhere.test").status_code == sign_in(Origin="http://[").status_code == 403
    assert "Secure" in sign_in(Origin="https://testserver").headers["Set-Cookie"]


def test_only_a_sign_ins_own_form_changes_anything(school):
    submission = school.submit("001", checks=FOR_A_TA)
    instructor, other = Visitor(school, "instructor"), Visitor(school, "instructor")
    path, fields = f"/submissions/{submission}/override", {"person": "001", "score": "12,5", "reason": "Oral exam."}
    for forged in ({"seal": ""}, {"seal": other.seal}, {"seal": "é"}):
        assert instructor.send_form(path, fields | forged).status_code == 403
    for headers in ({"Origin": "http://elsewhere.test"}, {"Origin": "null"}, {"Sec-Fetch-Site": "same-site"}):
        assert instructor.send_form(path, fields, headers=headers).status_code == 403
    assert instructor.post(f"/api{PLANNING}/override", json=fields | {"score": 1}).status_code == 401
    for wrong in ({"score": "nan"}, {"score": ""}, {"score": "9999"}, {"reason": " "}):
        assert instructor.send_form(path, fields | wrong).status_code == 422
    assert school.row("001")["score"] == 70
    assert instructor.send_form(path, fields).status_code == 303
    assert school.row("001")["score"] == 12.5
    instructor.send_form(path, fields | {"undo": "yes"})
    assert school.row("001")["score"] == 70


def test_a_file_is_shown_as_itself_only_if_it_is_a_pdf_or_a_bitmap(school):
    script = b"<script>alert(1)</script>"
    files = {"page.html": script, "plot.svg": b"<svg>" + script, "fake.pdf": script, "fake.png": script}
    files |= {'true "é".html': b"%PDF-1.4\n", "true.png": b"\x89PNG\r\n\x1a\n"}
    submission = school.submit("001", work(readme=False, more=files.items()), checks=FOR_A_TA)
    ta, kinds = Visitor(school, "ta"), []
    for number in range(len(files) + 1):
        headers = ta.get(f"/submissions/{submission}/files/{number}").headers
        assert headers["X-Content-Type-Options"] == "nosniff" and "script" not in headers["Content-Security-Policy"]
        kinds.append((headers["Content-Type"], headers["Content-Disposition"].partition(";")[0]))
    saved = ("application/octet-stream", "attachment")
    assert sorted(kinds) == [*[saved] * 5, ("application/pdf", "inline"), ("image/png", "inline")]
    assert [ta.get(f"/submissions/{submission}/files/{n}").status_code for n in (-1, 7, "x")] == [404, 404, 422]
    assert "named like a PDF, but is not one" in ta.get(f"/submissions/{submission}").text


def test_markup_stays_text_on_every_page(school):
    school.ok("admin", "POST", "/api/courses/rl/roster", content=f"id,name,section\n{MARKUP},{MARKUP},{MARKUP}\n")
    code = RIGHT.replace("    return", f"    print('{MARKUP}\\x1b[2J\u202e')\n    return")
    submission = school.submit(MARKUP, work(code, more=[(f"{MARKUP}.txt", MARKUP.encode())]), at="now")
    school.mark("ta", submission, {"check": "plot", "score": 1, "comment": f'"</textarea>{MARKUP}'})
    school.decide("override", person=MARKUP, score=1, reason=MARKUP)
    asking = school.submit("001", checks=FOR_A_TA)
    school.ok("001", "POST", f"/api/submissions/{asking}/requests", json={"text": MARKUP})
    instructor = Visitor(school, "instructor")
    for path in (
        *(f"/submissions/{each}" for each in (submission, asking)),
        *(f"{PLANNING}/students{query}" for query in ("", f'?text=">{MARKUP}', f"?bug={MARKUP}")),
        "/courses/rl/audit",
        f"/courses/rl/audit?person={MARKUP}",
        f"/courses/{MARKUP}",
    ):
        answer = instructor.get(path)
        assert html.escape(MARKUP) in answer.text and "unsafe" not in answer.headers["Content-Security-Policy"], path
        assert not any(raw in answer.text for raw in (MARKUP, "\x1b", "\u202e")), path


def test_under_anonymous_marking_a_ta_meets_no_name(school):
    people = "id,email,name\nA0123456X,zq@example.edu,Student Qxz\nA0123457X,zr@example.edu,Student Qxy\n"
    school.ok("admin", "POST", "/api/courses/rl/roster", content=people)
    archive = work(f"# Student Qxz\n{OWN_CODE}", more=[("A0123456X.pdf", b"%PDF-1.4")])
    submission = school.submit("A0123456X", archive, at="now", checks=FOR_A_TA, name="A0123456X.zip")
    school.submit("A0123457X", work(OWN_CODE), at="now", checks=FOR_A_TA)
    ta, instructor = Visitor(school, "ta"), Visitor(school, "instructor")

    def seen(visitor):
        while "Comparing" in (pairs := visitor.get(f"{PLANNING}/similar").text):
            pass
        pair = html.unescape(re.search(r'href="([^"]*/pair\?[^"]*)"', pairs)[1])
        paths = [pair, f"{PLANNING}/students", f"{PLANNING}/queue", f"/submissions/{submission}"]
        answers = [visitor.get(path).raise_for_status() for path in (*paths, f"/submissions/{submission}/files/1")]
        return [bool(re.search("a012345|qx[yz]|z[qr]@", f"{each.text}{each.headers}".lower())) for each in answers]

    assert all(seen(ta))
    instructor.send_form(f"{PLANNING}/anonymous", {"on": "yes"})
    assert any(seen(instructor)) and not any(seen(ta))
    assert "<h1>anon-" in instructor.get(f"/submissions/{submission}").text


def test_submissions_without_a_score_have_a_page(school):
    ta = Visitor(school, "ta")
    assert "Nothing here needs a person" in ta.get(f"{PLANNING}/next", follow_redirects=True).text
    rejected, practice = school.submit("001", b"no zip"), school.submit("002", practice=True)
    trial = school.submit("admin", checks=FOR_A_TA)
    broken = school.send("003").json()["receipt"]["id"]
    school.break_next_job()
    queued = school.send("004", work("x = 1\n" * 50_000)).json()["receipt"]["id"]
    pages = {
        rejected: "Rejected",
        practice: "practice",
        trial: "not one of",
        broken: "sandbox broke",
        queued: "no room",
    }
    for submission, words in pages.items():
        page = ta.get(f"/submissions/{submission}").raise_for_status().text
        assert words in page and 'class="rubric"' not in page
    assert "Grade again" in ta.get(PLANNING).text
    ta.send_form(f"{PLANNING}/retry")
    assert school.report("ta", broken)["status"] == "queued"


def test_a_comment_outlasts_a_fault_of_the_servers(school):
    submission, ta = school.submit("001", checks=FOR_A_TA), Visitor(school, "ta")
    with school.database.write() as session:
        session.execute(text("DROP TABLE marks"))
    fields = {"revision": 0, "seen-points:plot": "", "points:plot": "3", "comment:plot": "A long thought."}
    answer = ta.send_form(f"/submissions/{submission}/marks", fields)
    assert answer.status_code == 500 and "A long thought." in answer.text
