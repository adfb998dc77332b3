"""Every route, as everyone."""

import pytest
from fastapi.routing import iter_route_contexts

from tests.service.classroom import HIDDEN, zipped
from tests.service.support import ROSTER

# 001 owns the submission and 002 is a classmate. The other course has the same ids and addresses.
MEMBERS = ("001", "002", "ta", "instructor")
OUTSIDERS = ("other-001", "other-ta", "other-instructor")
STRANGERS = (None, "bm_never-issued")


def statuses(granted, owner, classmate, ta, instructor, outsiders=(404, 404, 404), strangers=401):
    members = dict(zip(MEMBERS, (owner, classmate, ta, instructor), strict=True))
    others = dict(zip(OUTSIDERS, outsiders, strict=True)) | dict.fromkeys(STRANGERS, strangers)
    return others | members | {"admin": granted}


def for_members(ok):
    return statuses(ok, ok, ok, ok, ok)


def for_instructors(ok):
    return statuses(ok, 403, 403, 403, ok)


def for_admin(ok):
    return statuses(ok, 403, 403, 403, 403, outsiders=(403, 403, 403))


FOR_STAFF = statuses(200, 403, 403, 200, 200)
FOR_OWNER_AND_STAFF = statuses(200, 200, 404, 200, 200)
ASSIGNMENT = "/api/courses/{course}/assignments/{assignment}"
SPARE = {"json": {"people": ["spare"]}}

# (method, path): (status for each asker, what to send)
ROUTES = {
    ("GET", "/healthz"): (statuses(200, 200, 200, 200, 200, (200, 200, 200), strangers=200), {}),
    ("GET", "/metrics"): (for_admin(200), {}),
    ("GET", "/api/me"): (statuses(200, 200, 200, 200, 200, (200, 200, 200)), {}),
    ("GET", "/api/status"): (statuses(200, 403, 403, 200, 200, (403, 200, 200)), {}),
    ("POST", "/api/courses"): (for_admin(201), {"json": {"name": "new"}}),
    ("POST", "/api/courses/{course}/roster"): (for_instructors(200), {"content": ROSTER}),
    ("POST", "/api/courses/{course}/tokens/revoke"): (for_instructors(200), SPARE),
    ("POST", "/api/courses/{course}/tokens/reissue"): (for_instructors(200), SPARE),
    ("POST", "/api/courses/{course}/specs"): (for_instructors(202), "the spec"),
    ("GET", "/api/spec-versions/{version_id}"): (FOR_STAFF, {}),
    ("GET", "/api/spec-versions/{version_id}/exhibits"): (FOR_STAFF, {}),
    ("POST", f"{ASSIGNMENT}/submissions"): (for_members(201), {"content": zipped()}),
    ("GET", f"{ASSIGNMENT}/scores"): (for_members(200), {}),
    ("POST", f"{ASSIGNMENT}/retry"): (FOR_STAFF, {}),
    ("GET", "/api/submissions/{submission_id}"): (FOR_OWNER_AND_STAFF, {}),
    ("GET", "/api/submissions/{submission_id}/report.html"): (FOR_OWNER_AND_STAFF, {}),
    # 409: allowed, but this submission has not failed.
    ("POST", "/api/submissions/{submission_id}/retry"): (statuses(409, 403, 404, 409, 409), {}),
    # Last, because it ends the admin's token.
    ("DELETE", "/api/admin-tokens"): (for_admin(200), {}),
}


def test_every_route_as_everyone(classroom):
    routes = iter_route_contexts(classroom.http.app.routes)
    assert {(method, route.path) for route in routes for method in route.methods} == ROUTES.keys()

    names = {"course": "rl", "assignment": "hidden-rewards", "version_id": classroom.version_id}
    names["submission_id"] = classroom.submitted("001")
    classroom.grade(50)
    classroom.ask("admin", "POST", "/api/courses/rl/roster", content=b"id,email\nspare,spare@example.edu")
    for (method, path), (expected, sent) in ROUTES.items():
        options = {"content": classroom.spec_archive} if sent == "the spec" else sent
        answers = {who: classroom.ask(who, method, path.format(**names), **options) for who in expected}
        assert {who: answer.status_code for who, answer in answers.items()} == expected, (method, path)
        for who in ("001", "002", *OUTSIDERS, *STRANGERS):
            assert HIDDEN not in answers[who].text, (who, path)
    assert classroom.ask("admin", "GET", "/api/me").status_code == 401


def test_what_is_not_yours_looks_like_what_does_not_exist(classroom):
    real = classroom.submitted("001")
    assert classroom.state("002", real)["detail"].replace(real, "x") == classroom.state("002", "x")["detail"]


@pytest.mark.parametrize("way", ["roster", "tokens/reissue"])
def test_an_instructor_cannot_get_a_token_for_another_course(classroom, way):
    boss = b"id,email,name,role\nboss,boss@example.edu,Boss,instructor"
    real = classroom.ask("admin", "POST", "/api/courses/rl/roster", content=boss).json()[0]["token"]
    answer = classroom.ask("other-instructor", "POST", "/api/courses/other/roster", content=boss)
    if way != "roster":
        whom = {"people": ["BOSS@example.edu"]}
        answer = classroom.ask("other-instructor", "POST", f"/api/courses/other/{way}", json=whom)
    obtained = answer.json()[0]["token"]
    assert classroom.ask(obtained, "GET", "/api/me").json()["course"] == "other"
    assert classroom.ask(obtained, "POST", "/api/courses/rl/roster", content=boss).status_code == 404
    assert classroom.ask(real, "GET", "/api/me").json()["course"] == "rl"


def test_reissue_ends_the_old_token_and_no_token_is_stored(classroom):
    answer = classroom.ask("instructor", "POST", "/api/courses/rl/tokens/reissue", json={"all_students": True})
    new = {person["id"]: person["token"] for person in answer.json()}
    assert new.keys() == {"001", "002"}
    works = {who: classroom.ask(who, "GET", "/api/me").is_success for who in ("001", new["001"], "ta", "other-001")}
    assert works == {"001": False, new["001"]: True, "ta": True, "other-001": True}
    with classroom.database.engine.connect() as connection:
        assert new["001"] not in str(connection.exec_driver_sql("SELECT * FROM tokens").all())


def test_the_metrics_token_opens_nothing_else(classroom):
    classroom.submitted()
    metrics = classroom.ask("for-metrics", "GET", "/metrics").text
    assert "bellmark_jobs_queued 1.0" in metrics
    assert 'route="/api/courses/{course}/roster"' in metrics
    assert classroom.ask("for-metrics", "GET", "/api/status").status_code == 401
