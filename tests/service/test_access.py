"""Tokens, and what an outsider can learn. tests/course/test_routes.py walks every route."""

import pytest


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
