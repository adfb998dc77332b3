import hashlib
import random
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import UTC, datetime

import pytest
from sqlalchemy import event, func, select
from sqlalchemy.exc import IntegrityError

from grader.client.messages import Progress
from grader.course import inspection, leases
from grader.course.broker import ENDED_CHANNEL
from grader.course.results import store_report
from grader.course.schema import migrate
from grader.course.tables import Archive, Job, Submission
from grader.intake.archive import MAX_ARCHIVE_BYTES
from grader.web import context, endings
from tests.service.classroom import ASSIGNMENT, HIDDEN, claim, report_with, zipped
from tests.service.support import eventually


def count(database, table):
    with database.read() as session:
        return session.scalar(select(func.count()).select_from(table))


def test_a_retried_upload_makes_no_duplicate(classroom):
    with ThreadPoolExecutor(6) as pool:
        receipts = list(pool.map(lambda _: classroom.submit(key="once").json()["receipt"], range(6)))
    assert all(receipt == receipts[0] for receipt in receipts)
    assert receipts[0]["sha256"] == hashlib.sha256(zipped()).hexdigest()
    assert count(classroom.database, Submission) == 1
    assert classroom.submit(key="once", archive=zipped("other")).status_code == 409
    assert classroom.submitted("002", key="once") != receipts[0]["id"]
    assert count(classroom.database, Archive) == 2  # the spec, and the zip that both sent


@pytest.mark.parametrize("fate", [signal.SIGKILL, signal.SIGSTOP])
def test_it_is_accepted_with_redis_dead_or_frozen_and_no_worker(classroom, redis_server, fate):
    redis_server.process.send_signal(fate)
    states = [classroom.submit().json() for _ in range(3)]
    assert [state["progress"]["position"] for state in states] == [1, 2, 3]
    assert not states[0]["progress"]["has_worker"]
    assert classroom.ask(None, "GET", "/healthz").status_code == 200


def test_a_slow_server_makes_nobody_late(classroom, monkeypatch):
    authenticate, reached = context.authenticate, []

    def slowly(session, token):
        time.sleep(1)
        reached.append(datetime.now(UTC))
        return authenticate(session, token)

    monkeypatch.setattr(context, "authenticate", slowly)
    assert datetime.fromisoformat(classroom.submit().json()["receipt"]["arrived_at"]) < reached[-1]


def test_an_unusable_zip_is_stored_as_rejected_and_is_no_attempt(classroom):
    state = classroom.submit(archive=b"not a zip", name="work.zip").json()
    assert (state["report"]["status"], state["report"]["score"], state["progress"]) == (
        "rejected",
        None,
        None,
    )
    assert "work.zip" in state["report"]["message"]
    assert classroom.state("ta", state["receipt"]["id"]) == state
    assert claim(classroom.database) is None
    assert classroom.scores()["001"]["attempts"] == 0


def test_a_fault_in_reading_the_zip_loses_nothing(classroom, monkeypatch):
    monkeypatch.setattr(inspection, "read_archive", lambda name, data: 1 / 0)
    assert classroom.submitted() == claim(classroom.database).submission_id


def test_a_damaged_upload_is_refused(classroom):
    assert classroom.submit(sha256="0" * 64).status_code == 422
    assert count(classroom.database, Submission) == 0


def test_students_see_no_hidden_progress_fault_or_finding(classroom):
    submission = classroom.submitted()
    held = claim(classroom.database)
    with classroom.database.write() as session:
        leases.renew(session, held, Progress(done=7, total=20, title=HIDDEN))
    assert classroom.state("ta", submission)["progress"]["title"] == HIDDEN
    seen = classroom.state("001", submission)["progress"]
    assert (seen["done"], seen["total"], seen["title"]) == (1, 4, "")

    classroom.break_next_job(HIDDEN)
    assert HIDDEN in classroom.state("ta", submission)["report"]["message"]
    assert HIDDEN not in str(classroom.state("001", submission))

    classroom.ask("ta", "POST", f"/api/submissions/{submission}/retry")
    classroom.grade(40)
    for path in (f"/api/submissions/{submission}", f"/api/submissions/{submission}/report.html"):
        for_student, for_staff = (classroom.ask(who, "GET", path).text for who in ("001", "ta"))
        assert "public detail" in for_student and HIDDEN not in for_student and HIDDEN in for_staff


def test_a_fault_is_no_score_and_staff_can_retry_it(classroom):
    classroom.submitted()
    classroom.grade(70)
    broken = classroom.submitted()
    classroom.break_next_job("The sandbox broke.")
    report, row = classroom.state("001", broken)["report"], classroom.scores()["001"]
    assert (report["status"], report["score"]) == ("error", None)
    assert (row["score"], row["attempts"], row["pending"]) == (70, 1, 1)
    assert classroom.ask("ta", "GET", "/api/status").json()["failed_jobs"][0]["submission_id"] == broken
    assert classroom.ask("other-ta", "GET", "/api/status").json()["failed_jobs"] == []
    assert classroom.ask("ta", "POST", f"{ASSIGNMENT}/retry").json() == {"count": 1}
    classroom.grade(90)
    assert classroom.scores()["001"]["score"] == 90


def test_the_last_to_arrive_counts_and_practice_does_not(classroom):
    classroom.submitted()
    last = classroom.submitted()
    classroom.submitted(practice=True)
    first_job, last_job, practice_job = (claim(classroom.database, name) for name in "abc")
    for score, held in ((20, last_job), (80, first_job), (100, practice_job)):
        classroom.grade(score, held)
    classroom.submitted(archive=b"junk")
    rows = classroom.scores()
    assert (rows["001"]["score"], rows["001"]["submission_id"], rows["001"]["attempts"]) == (20, last, 2)
    assert (rows["002"]["score"], rows["002"]["status"]) == (None, "missing")
    assert classroom.scores("002") == {"002": rows["002"]}


def test_the_database_itself_refuses_a_second_result(classroom):
    classroom.submitted()
    held = claim(classroom.database)
    classroom.grade(10, held)
    with pytest.raises(IntegrityError), classroom.database.write() as session:
        store_report(session, session.get_one(Job, held.job_id), report_with(100))


def test_a_long_poll_is_woken_by_the_announcement(classroom, broker, redis_server, monkeypatch):
    waiting_room = classroom.http.app.state.service.endings
    submission = classroom.submitted()
    eventually(lambda: redis_server.client.pubsub_numsub(ENDED_CHANNEL)[0][1])
    eventually(lambda: waiting_room._look_again == endings.LOOK_AGAIN_SECONDS)
    monkeypatch.setattr(waiting_room, "_look_again", 3600)
    with ThreadPoolExecutor(1) as pool:
        poll = pool.submit(classroom.state, "001", submission, wait=60)
        eventually(lambda: waiting_room._waiting)
        classroom.grade(55)
        broker.announce(submission)
        assert poll.result(timeout=40)["report"]["score"] == 55


def test_a_long_poll_does_not_wait_for_what_has_ended_or_is_not_yours(classroom, monkeypatch):
    graded = classroom.submitted()
    classroom.grade(55)
    failed = classroom.submitted()
    classroom.break_next_job("The sandbox broke.")
    queued = classroom.submitted()
    assert classroom.state("001", queued, wait=0.01)["progress"]["position"] == 1
    monkeypatch.setattr(endings, "suppress", lambda *errors: 1 / 0 if errors == (TimeoutError,) else suppress(*errors))
    assert [classroom.state("001", each, wait=60)["report"]["status"] for each in (graded, failed)] == [
        "graded",
        "error",
    ]
    assert "no submission" in classroom.state("002", queued, wait=60)["detail"]


def test_an_upload_and_its_report_take_few_statements(new_classroom, new_database):
    migrate(database := new_database("sqlite"))
    classroom, statements = new_classroom(database), []
    classroom.submitted("002")
    classroom.grade(1)
    event.listen(database.engine, "before_cursor_execute", lambda *details: statements.append(details[2]))
    submission = classroom.submitted()
    assert len(statements) <= 16
    classroom.grade(55)
    statements.clear()
    classroom.state("001", submission)
    assert len(statements) <= 6


def test_sizes_are_limited_whether_or_not_they_are_declared(classroom):
    too_much = bytes(MAX_ARCHIVE_BYTES + 1)
    for body in (too_much, iter([too_much])):
        answer = classroom.submit(archive=body)
        assert (answer.status_code, answer.json()["detail"]) == (413, "That is more than the limit of 50 MB.")
    assert classroom.ask(None, "POST", "/api/courses", json={"name": "x" * 2**21}).status_code == 413


def test_rates_follow_the_person_and_not_the_address(new_classroom, database):
    classroom = new_classroom(database, uploads_per_minute=3, bad_tokens_per_minute=2)
    answers = [classroom.submit() for _ in range(4)]
    assert [answer.status_code for answer in answers] == [201, 201, 201, 429]
    assert 1 <= int(answers[-1].headers["Retry-After"]) <= 60
    assert [classroom.submit("wrong").status_code for _ in range(3)] == [401, 401, 429]
    assert classroom.submit("002").status_code == 201


def test_odd_text_is_never_a_server_error(classroom):
    for path in ("/api/submissions/%00", "/api/courses/%00/assignments/%ff/scores"):
        assert classroom.ask("admin", "GET", path).status_code == 404
    assert classroom.ask("admin", "GET", f"/api/spec-versions/{2**70}").status_code == 422
    assert classroom.ask("admin", "GET", "/api/submissions/x?wait=nan").status_code == 422
    assert classroom.submit(name="a\0\x1b[2J.zip").status_code == 201


def test_a_full_disk_is_a_clear_refusal_and_recovers(new_classroom, new_database):
    migrate(database := new_database("sqlite"))
    classroom = new_classroom(database)
    pages = 1  # SQLite raises this to the file's present size

    @event.listens_for(database.engine, "checkout")
    def limit(connection, *_):
        connection.execute(f"PRAGMA max_page_count = {pages}")

    archive = zipped(random.Random(0).randbytes(200_000), "data.bin")
    answer = classroom.submit(archive=archive)
    assert answer.status_code == 507 and "disk is full" in answer.json()["detail"]
    assert classroom.scores()["001"]["status"] == "missing"
    pages = 1_000_000
    classroom.submitted(archive=archive)


def test_a_database_outage_asks_the_client_to_wait(new_classroom, new_database, postgres):
    migrate(database := new_database("postgresql"))
    classroom = new_classroom(database)
    postgres.stop()
    try:
        answers = [classroom.submit(), classroom.ask(None, "GET", "/healthz")]
    finally:
        postgres.start()
    assert [(answer.status_code, answer.headers["Retry-After"]) for answer in answers] == [(503, "1")] * 2
    classroom.submitted()
