"""Every route of the application, as everyone. A route that has no rule here fails the test."""

import pytest
from fastapi.routing import iter_route_contexts

from grader.intake.zips import write_zip
from grader.web.api.client import WHEEL_PATH
from grader.web.pages.pictures import digest_of
from tests.course.support import ROSTER, SAMPLE_ONLY, UNDISCOUNTED, check, spec_files, work
from tests.pages.support import Visitor

# 001 owns the submission and 002 is a classmate. The other course has the same ids and addresses.
MEMBERS = ("001", "002", "ta", "instructor")
OUTSIDERS = ("other-001", "other-ta", "other-instructor")
STRANGERS = (None, "bm_never-issued", "revoked", "dropped")
OWN_WORDS = "only-001-wrote-this"


def statuses(admin, owner, classmate, ta, instructor, outsiders=(404, 404, 404), strangers=401):
    members = dict(zip(MEMBERS, (owner, classmate, ta, instructor), strict=True))
    others = dict(zip(OUTSIDERS, outsiders, strict=True)) | dict.fromkeys(STRANGERS, strangers)
    return others | members | {"admin": admin}


def for_members(ok=200):
    return statuses(ok, ok, ok, ok, ok)


def for_instructors(ok=200):
    return statuses(ok, 403, 403, 403, ok)


def for_admin(ok=200):
    return statuses(ok, 403, 403, 403, 403, outsiders=(403, 403, 403))


FOR_ANYONE = statuses(200, 200, 200, 200, 200, (200, 200, 200), strangers=200)
FOR_STAFF = statuses(200, 403, 403, 200, 200)
FOR_OWNER_AND_STAFF = statuses(200, 200, 404, 200, 200)
FOR_MARKERS = statuses(200, 403, 404, 200, 200)
COURSE = "/api/courses/{course}"
ASSIGNMENT = COURSE + "/assignments/{assignment}"
SUBMISSION = "/api/submissions/{submission_id}"
REVOKED = {"json": {"people": ["003"]}}
CLASSMATE = {"person": "002", "reason": "A reason."}

# (method, path): (the status for each asker, what to send). A 409 is "allowed, but not as things stand".
ROUTES = {
    ("GET", "/healthz"): (FOR_ANYONE, {}),
    ("GET", "/client"): (FOR_ANYONE, {}),
    ("GET", "/api/client"): (FOR_ANYONE, {}),
    ("GET", WHEEL_PATH): (FOR_ANYONE, {}),
    ("GET", "/metrics"): (for_admin(), {}),
    ("GET", "/api/me"): (statuses(200, 200, 200, 200, 200, (200, 200, 200)), {}),
    ("GET", "/api/status"): (statuses(200, 403, 403, 200, 200, (403, 200, 200)), {}),
    ("GET", "/api/courses"): (statuses(200, 200, 200, 200, 200, (200, 200, 200)), {}),
    ("POST", "/api/courses"): (for_admin(201), {"json": {"name": "new"}}),
    ("PATCH", COURSE): (for_instructors(), {"json": {"grace_days": 2}}),
    ("DELETE", COURSE): (for_instructors(409), {}),
    ("GET", f"{COURSE}/roster"): (FOR_STAFF, {}),
    ("POST", f"{COURSE}/roster"): (for_instructors(), {"content": ROSTER}),
    ("POST", f"{COURSE}/drop"): (for_instructors(), {"json": {"person": "004"}}),
    ("POST", f"{COURSE}/bulk-owners"): (for_instructors(), {"json": {"owners": []}}),
    ("POST", f"{COURSE}/tokens/revoke"): (for_instructors(), REVOKED),
    ("POST", f"{COURSE}/tokens/reissue"): (for_instructors(), REVOKED),
    ("GET", f"{COURSE}/audit"): (for_instructors(), {}),
    ("GET", f"{COURSE}/export"): (for_instructors(), {}),
    ("POST", f"{COURSE}/specs"): (for_instructors(202), {"content": write_zip(spec_files().items())}),
    ("GET", "/api/spec-versions/{version_id}"): (FOR_STAFF, {}),
    ("GET", f"{ASSIGNMENT}/reference"): (FOR_STAFF, {}),
    ("GET", f"{COURSE}/assignments"): (for_members(), {}),
    ("GET", ASSIGNMENT): (for_members(), {}),
    ("PATCH", ASSIGNMENT): (for_instructors(), {"json": {"counts": "choice", "team_size": 2}}),
    ("GET", f"{ASSIGNMENT}/starter"): (for_members(), {}),
    ("GET", f"{ASSIGNMENT}/scores"): (for_members(), {}),
    ("GET", f"{ASSIGNMENT}/students"): (for_members(), {"params": {"text": "001"}}),
    ("GET", f"{ASSIGNMENT}/overview"): (FOR_STAFF, {}),
    ("GET", f"{ASSIGNMENT}/similar"): (FOR_STAFF, {}),
    ("GET", f"{ASSIGNMENT}/similar.html"): (FOR_STAFF, {}),
    ("GET", f"{ASSIGNMENT}/tasks"): (FOR_STAFF, {}),
    ("GET", f"{ASSIGNMENT}/tasks/next"): (FOR_STAFF, {}),
    ("POST", f"{ASSIGNMENT}/export"): (for_instructors(), {}),
    ("POST", f"{ASSIGNMENT}/extend"): (for_instructors(), {"json": CLASSMATE | {"attempts": 1}}),
    ("POST", f"{ASSIGNMENT}/override"): (for_instructors(), {"json": CLASSMATE | {"score": 1}}),
    ("POST", f"{ASSIGNMENT}/excuse"): (for_instructors(), {"json": CLASSMATE}),
    ("POST", f"{ASSIGNMENT}/regrade"): (for_instructors(), {}),
    ("GET", f"{ASSIGNMENT}/regrade"): (for_instructors(), {}),
    ("POST", f"{ASSIGNMENT}/regrade/apply"): (for_instructors(), {"json": {"version": 1}}),
    ("POST", f"{ASSIGNMENT}/retry"): (FOR_STAFF, {}),
    ("POST", f"{ASSIGNMENT}/release"): (for_instructors(409), {"json": {}}),
    ("POST", f"{ASSIGNMENT}/teams/join"): (statuses(409, 200, 200, 403, 409), {"json": {"people": ["003"]}}),
    ("GET", f"{ASSIGNMENT}/teams"): (for_members(), {}),
    ("POST", f"{ASSIGNMENT}/teams/leave"): (statuses(200, 200, 200, 403, 200), {"json": {"people": ["003"]}}),
    ("GET", SUBMISSION): (FOR_OWNER_AND_STAFF, {}),
    ("GET", f"{SUBMISSION}/report.html"): (FOR_OWNER_AND_STAFF, {}),
    ("GET", f"{SUBMISSION}/archive"): (FOR_OWNER_AND_STAFF, {}),
    ("GET", f"{SUBMISSION}/marks"): (FOR_MARKERS, {}),
    ("POST", f"{SUBMISSION}/marks"): (FOR_MARKERS, {"json": {"marks": [{"check": "plot", "clear": True}]}}),
    ("POST", f"{SUBMISSION}/choose"): (statuses(200, 200, 404, 403, 200), {"json": {"reason": "A reason."}}),
    ("POST", f"{SUBMISSION}/retry"): (statuses(409, 403, 404, 409, 409), {}),
    ("POST", f"{SUBMISSION}/requests"): (statuses(403, 200, 404, 403, 403), {"json": {"text": OWN_WORDS}}),
    ("GET", f"{ASSIGNMENT}/requests"): (for_members(), {}),
    ("POST", "/api/requests/{request_id}/answer"): (FOR_STAFF, {"json": {"text": "No."}}),
    ("POST", f"{ASSIGNMENT}/submissions"): (for_members(201), {"content": work()}),
    # Last, because it ends the admin's token.
    ("DELETE", "/api/admin-tokens"): (for_admin(), {}),
}


def for_staff_pages(ok=200, ta=None):
    """Whoever could not sign in, as no student can, is sent to the door."""
    return statuses(ok, DOOR, DOOR, ta or ok, ok, outsiders=(DOOR, 404, 404), strangers=DOOR)


DOOR = "the door"
COURSE_PAGE, ASSIGNMENT_PAGE, SUBMISSION_PAGE = (path.removeprefix("/api") for path in (COURSE, ASSIGNMENT, SUBMISSION))
ANY_STAFF = statuses(200, DOOR, DOOR, 200, 200, (DOOR, 200, 200), strangers=DOOR)
PAIR = {"params": {"left": "001", "right": "002"}}

# The same for the staff pages, as someone who has tried to sign in. A 303 is "done, and on to another page".
PAGES = {
    ("GET", "/"): (statuses(303, 200, 200, 303, 303, (200, 303, 303), strangers=200), {}),
    ("POST", "/sign-in"): (statuses(401, 401, 401, 401, 401, (401, 401, 401)), {}),
    ("GET", "/static/{name}"): (FOR_ANYONE, {}),
    ("GET", "/courses"): (ANY_STAFF, {}),
    ("GET", COURSE_PAGE): (for_staff_pages(), {}),
    ("GET", f"{COURSE_PAGE}/audit"): (for_staff_pages(ta=403), {}),
    ("POST", f"{COURSE_PAGE}/export"): (for_staff_pages(ta=403), {}),
    ("GET", ASSIGNMENT_PAGE): (for_staff_pages(), {}),
    ("GET", f"{ASSIGNMENT_PAGE}/students"): (for_staff_pages(), {}),
    ("GET", f"{ASSIGNMENT_PAGE}/queue"): (for_staff_pages(), {}),
    ("GET", f"{ASSIGNMENT_PAGE}/next"): (for_staff_pages(303), {}),
    ("GET", f"{ASSIGNMENT_PAGE}/reference"): (for_staff_pages(), {}),
    ("GET", f"{ASSIGNMENT_PAGE}/reference/{{digest}}"): (for_staff_pages(), {}),
    ("GET", f"{ASSIGNMENT_PAGE}/similar"): (for_staff_pages(), {}),
    ("POST", f"{ASSIGNMENT_PAGE}/similar"): (for_staff_pages(303), {}),
    ("GET", f"{ASSIGNMENT_PAGE}/similar/pair"): (for_staff_pages(), PAIR),
    ("GET", f"{ASSIGNMENT_PAGE}/export"): (for_staff_pages(ta=403), {}),
    ("POST", f"{ASSIGNMENT_PAGE}/export"): (for_staff_pages(ta=403), {}),
    ("POST", f"{ASSIGNMENT_PAGE}/anonymous"): (for_staff_pages(303, ta=403), {}),
    ("POST", f"{ASSIGNMENT_PAGE}/retry"): (for_staff_pages(303), {}),
    ("GET", SUBMISSION_PAGE): (for_staff_pages(), {}),
    ("GET", f"{SUBMISSION_PAGE}/pictures/{{digest}}"): (for_staff_pages(), {}),
    ("GET", f"{SUBMISSION_PAGE}/files/{{number}}"): (for_staff_pages(), {}),
    ("GET", f"{SUBMISSION_PAGE}/archive"): (for_staff_pages(), {}),
    ("POST", f"{SUBMISSION_PAGE}/marks"): (for_staff_pages(303), {}),
    ("POST", f"{SUBMISSION_PAGE}/override"): (for_staff_pages(303, ta=403), {}),
    ("POST", f"{SUBMISSION_PAGE}/requests/{{request_id}}"): (for_staff_pages(303), {}),
    ("POST", "/sign-out"): ({who: 303 if status == 200 else DOOR for who, status in ANY_STAFF.items()}, {}),
}


@pytest.mark.parametrize("school", ["sqlite", "postgresql"], indirect=True)
def test_every_route_as_everyone(school):
    routes = iter_route_contexts(school.http.app.routes)
    assert {(method, route.path) for route in routes for method in route.methods} == ROUTES.keys() | PAGES.keys()

    school.tokens |= {"revoked": school.tokens["003"], "dropped": school.tokens["004"]}
    school.ok("admin", "POST", "/api/courses/rl/tokens/revoke", **REVOKED)
    school.ok("admin", "POST", "/api/courses/rl/drop", json={"person": "004"})
    # The program prints what it is given, so its output on the hidden grid is that grid.
    submission = school.submit(
        "001", work(UNDISCOUNTED.replace("    return", "    print('sum', (P * P).sum(), R.sum())\n    return"))
    )
    hidden = next(run["output"].strip() for run in school.report("ta", submission)["runs"] if run["hidden"])
    assert hidden.startswith("sum ")
    request = school.ok("001", "POST", f"/api/submissions/{submission}/requests", json={"text": OWN_WORDS})
    names = {"course": "rl", "assignment": "planning", "version_id": school.version["id"]}
    names |= {"submission_id": submission, "request_id": request["id"]}

    for (method, path), (expected, sent) in ROUTES.items():
        answers = {who: school.ask(who, method, path.format(**names), **sent) for who in expected}
        assert {who: answer.status_code for who, answer in answers.items()} == expected, (method, path)
        for who in ("001", "002", *OUTSIDERS, *STRANGERS):
            secrets = [hidden, SAMPLE_ONLY] + [OWN_WORDS, "student-001@"] * (who != "001")
            secrets += [submission] * (who != "001" and "{submission_id}" not in path)
            assert not [secret for secret in secrets if secret in answers[who].text], (who, path)
    assert school.ask("admin", "GET", "/api/me").status_code == 401


@pytest.mark.parametrize("school", ["sqlite", "postgresql"], indirect=True)
def test_every_page_as_everyone(school):
    school.tokens |= {"revoked": school.tokens["ta2"], "dropped": school.tokens["other-ta2"]}
    visitors = {who: Visitor(school, who) for who in ANY_STAFF}
    school.ok("admin", "POST", "/api/courses/rl/tokens/revoke", json={"people": ["ta2"]})
    school.ok("admin", "POST", "/api/courses/other/drop", json={"person": "ta2"})
    figure = school.ok("ta", "GET", "reference")[0]["pictures"][0]
    finding = {"subject": "grid", "status": "failed", "message": "Wrong.", "pictures": [figure]}
    checks = [check("values", 0, 70, findings=[finding]), check("plot", 0, 20, "review")]
    submission, _ = (school.submit(who, checks=checks) for who in ("001", "002"))
    request = school.ok("001", "POST", f"/api/submissions/{submission}/requests", json={"text": OWN_WORDS})
    names = {"course": "rl", "assignment": "planning", "submission_id": submission, "request_id": request["id"]}
    names |= {"name": "pages.css", "number": 0, "digest": digest_of(checks[0].findings[0].pictures[0])}
    fields = CLASSMATE | {"score": "1", f"answer:{request['id']}": "No."}

    def status(answer):
        return DOOR if answer.headers.get("Location", "").startswith("/?") else answer.status_code

    for (method, path), (expected, sent) in PAGES.items():
        address = path.format(**names)
        if method == "POST" and path != "/sign-in":
            assert visitors["admin"].post(address, data=fields).status_code == 403, f"{path} needs no seal"
        answers = {
            who: visitor.send_form(address, fields) if method == "POST" else visitor.get(address, **sent)
            for who, visitor in visitors.items()
        }
        assert {who: status(answer) for who, answer in answers.items()} == expected, (method, path)
        for who in ("001", "002", *OUTSIDERS, *STRANGERS):
            assert not [secret for secret in (OWN_WORDS, "Student 001", "Planning") if secret in answers[who].text]


def test_the_pages_cookie_opens_no_route_of_the_api(school):
    admin = Visitor(school, "admin")
    names = dict.fromkeys(("version_id", "submission_id", "request_id"), 1) | {"course": "rl", "assignment": "planning"}
    for (method, path), (expected, sent) in ROUTES.items():
        assert admin.request(method, path.format(**names), **sent).status_code == expected[None], (method, path)


def test_only_an_instructor_submits_for_someone_else(school):
    for who in ("002", "ta"):
        assert school.send(who, student="001", reason="A reason.", at="due").status_code == 403
    assert school.send("instructor", student="001").status_code == 422
    assert school.send("instructor", student="001", reason="A reason.", at="2099-01-01").status_code == 422
    school.rules(due_at="2020-01-01")
    assert school.send("001", at="due").json()["receipt"]["late"]


def test_a_students_file_is_never_a_page(school):
    submission = school.submit("001", b"<html><script>alert(1)</script></html>", name="page.html")
    headers = school.ask("ta", "GET", f"/api/submissions/{submission}/archive").headers
    assert (headers["Content-Type"], headers["X-Content-Type-Options"]) == ("application/zip", "nosniff")
    assert headers["Content-Disposition"].startswith("attachment")
