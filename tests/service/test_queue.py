import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from sqlalchemy import select

from grader.course import leases, queue
from grader.course.tables import Job
from tests.service.classroom import EVERY_LANGUAGE, claim, conclude, queue_job
from worker.sweeper import GRACE_SECONDS, Sweeper


def run_all(database):
    """The order in which one slot does the jobs."""
    order = []
    while held := claim(database):
        order.append(held.job_id)
        conclude(database, held, leases.finish)
    return order


def job(database, job_id):
    with database.read() as session:
        return session.get_one(Job, job_id)


def let_pass(database, seconds):
    with database.write() as session:
        for each in session.scalars(select(Job)):
            for name in ("ready_at", "started_at", "lease_until"):
                if moment := getattr(each, name):
                    setattr(each, name, moment - timedelta(seconds=seconds))


def sweep(database):
    with database.write() as session:
        return [each.id for each in leases.sweep(session)]


def test_students_take_turns_and_each_keeps_their_own_order(database):
    many = [queue_job(database, student="a") for _ in range(4)]
    few = [queue_job(database, student="b") for _ in range(2)]
    last = queue_job(database, student="c")
    with database.read() as session:
        positions = {each.id: queue.progress_of(session, each).position for each in session.scalars(select(Job))}
    order = run_all(database)
    assert order == [many[0], few[0], last, many[1], few[1], many[2], many[3]]
    assert [positions[each] for each in order] == [1, 2, 3, 4, 5, 6, 7]


def test_resubmitting_at_once_does_not_starve_a_backlog(database):
    backlog = [queue_job(database, student="a") for _ in range(3)]
    eager, order = queue_job(database, student="b"), []
    for _ in range(6):
        held = claim(database)
        conclude(database, held, leases.finish)
        order.append(held.job_id)
        if held.job_id == eager:
            eager = queue_job(database, student="b")
    assert order[::2] == backlog


def test_a_newcomer_gets_no_credit_for_having_been_away(database):
    for _ in range(5):
        queue_job(database, student="a")
    run_all(database)
    newcomer = [queue_job(database, student="b") for _ in range(4)]
    regular = queue_job(database, student="a")
    assert run_all(database).index(regular) == 2 < len(newcomer)


def test_a_small_course_alternates_with_a_large_one(database):
    large = [queue_job(database, "large", student=str(n)) for n in range(5)]
    small = [queue_job(database, "small", student=str(n)) for n in range(2)]
    assert run_all(database) == [large[0], small[0], large[1], small[1], *large[2:]]


def test_regrades_and_verifications_neither_starve_nor_are_starved(database):
    regrades = [queue_job(database, kind="regrade") for _ in range(3)]
    fresh = [queue_job(database, student=str(n)) for n in range(3)]
    verify = queue_job(database, kind="verify")
    assert run_all(database) == [regrades[0], fresh[0], verify, regrades[1], fresh[1], regrades[2], fresh[2]]


def test_a_second_slot_goes_to_whoever_has_none_in_any_course(database):
    first, second = (queue_job(database, "one", student="a") for _ in range(2))
    others = [queue_job(database, "two", student=name) for name in "bc"]
    assert [claim(database, f"slot-{n}").job_id for n in range(4)] == [first, *others, second]


def test_one_student_gives_up_a_second_slot_once_another_waits(database):
    def giving_way():
        with database.read() as session:
            return [queue.should_give_way(session, each.job_id, {"python"}) for each in held]

    for _ in range(3):
        queue_job(database, student="loops")
    held = [claim(database, f"slot-{n}") for n in range(2)]
    queue_job(database, student="other-language", needs=["matlab"])
    let_pass(database, 60)
    assert giving_way() == [False, False]
    waiting = queue_job(database, student="waits")
    assert giving_way() == [False, False]
    let_pass(database, 5)
    assert giving_way() == [False, True]
    with database.write() as session:
        leases.release(session, held[1])
    assert claim(database, "slot-1", {"python"}).job_id == waiting
    assert job(database, held[1].job_id).tries == 0


def test_a_worker_takes_only_what_its_languages_can_run(database):
    both = queue_job(database, student="a", needs=["python", "matlab"])
    python = queue_job(database, student="b", needs=["python"])
    assert claim(database, "bare", set()) is None
    assert claim(database, "python", {"python", "torch"}).job_id == python
    assert claim(database, "matlab", {"matlab"}) is None
    assert claim(database, "all", EVERY_LANGUAGE).job_id == both


def test_racing_workers_never_share_a_job(database):
    jobs = [queue_job(database, student=str(n % 7)) for n in range(40)]
    start = threading.Barrier(4)

    def work(name):
        start.wait()
        done = []
        while held := claim(database, name):
            conclude(database, held, leases.finish)
            done.append(held.job_id)
        return done

    with ThreadPoolExecutor(4) as pool:
        assert sorted(each for done in pool.map(work, "abcd") for each in done) == jobs


def test_a_lapsed_lease_passes_on_and_fences_out_its_old_holder(database):
    job_id = queue_job(database)
    old = claim(database, "old")
    assert sweep(database) == []
    let_pass(database, 16)
    assert sweep(database) == [job_id]
    new = claim(database, "new")
    with pytest.raises(leases.LeaseLostError):
        conclude(database, old, leases.finish)
    conclude(database, new, leases.finish)
    with pytest.raises(leases.LeaseLostError):
        conclude(database, new, leases.finish)


def test_a_heartbeat_keeps_the_lease(database):
    queue_job(database)
    held = claim(database)
    let_pass(database, 16)
    with database.write() as session:
        leases.renew(session, held, queue.Progress(done=1, total=2))
    assert sweep(database) == []


def test_a_claim_whose_answer_was_lost_is_repeated_for_free(database):
    first, _ = queue_job(database), queue_job(database)
    assert claim(database).job_id == claim(database).job_id == first
    assert job(database, first).tries == 0


def test_a_job_that_kills_its_workers_runs_out_of_tries(database):
    job_id = queue_job(database, kind="verify")
    for _ in range(leases.MAX_TRIES):
        assert claim(database).job_id == job_id
        let_pass(database, 16)
        sweep(database)
    assert claim(database) is None
    with database.read() as session:
        failed = session.get_one(Job, job_id)
        assert (failed.state, failed.version.status) == ("failed", "error")


def test_a_fault_waits_before_its_next_try(database):
    job_id = queue_job(database)
    held = claim(database)
    with database.write() as session:
        leases.held(session, held).tries = 3
        leases.fail(session, held, "nul \0 and surrogate \ud800")
    assert claim(database) is None
    let_pass(database, 8)
    assert claim(database).job_id == job_id


def test_the_sweeper_lets_workers_renew_after_an_outage(database, broker):
    job_id = queue_job(database)
    claim(database)
    sweeper = Sweeper(database, broker)
    for second in range(20):
        sweeper.sweep(second)
    let_pass(database, 100)
    for second in range(int(GRACE_SECONDS)):
        sweeper.sweep(120 + second)
    assert job(database, job_id).state == "running"
    sweeper.sweep(120 + GRACE_SECONDS)
    assert job(database, job_id).state == "queued"
