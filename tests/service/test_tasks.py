"""A worker's tasks with the real grader and sandbox, on evidence that the database keeps."""

import shutil

import pytest
from sqlalchemy import func, select

from benchmarks.value_iteration_class import solution
from grader.course.queue import enqueue
from grader.course.tables import Grading, SpecVersion, StoredEvidence
from grader.errors import GraderError
from grader.grading import Grader
from grader.intake.archive import pack
from grader.runs.lab import Lab
from tests.service.classroom import claim, conclude, zipped
from tests.service.support import CHEAP_SPEC
from worker.tasks import Tasks

ROUGH = solution(0).replace("return", "return 0.05 +")  # outside the spec's tolerance of 0.01


@pytest.fixture(scope="module")
def lab():
    with Lab() as lab:
        yield lab


def work(classroom, lab):
    """The next job, as a slot that has only just started would do it."""
    held = claim(classroom.database)
    conclude(classroom.database, held, Tasks(classroom.database, lab).perform(held, lambda *progress: None))


def submitted(classroom, text):
    answer = classroom.ask(
        "001", "POST", f"/api/courses/rl/assignments/{CHEAP_SPEC.name}/submissions", content=zipped(text)
    )
    return answer.json()["receipt"]["id"]


def stored(classroom, column):
    with classroom.database.read() as session:
        return session.scalars(select(column)).all()


def test_a_regrade_with_other_points_and_thresholds_starts_no_sandbox(classroom, lab, tmp_path, monkeypatch):
    classroom.upload(pack(CHEAP_SPEC))
    work(classroom, lab)
    submission = submitted(classroom, ROUGH)
    work(classroom, lab)
    evidence = stored(classroom, func.count(StoredEvidence.key))

    monkeypatch.setattr(lab.sandbox, "run", lambda *_: pytest.fail("A sandbox was started."))
    spec = shutil.copytree(CHEAP_SPEC, tmp_path / "spec") / "spec.yaml"
    spec.write_text(
        "points: 40\n" + spec.read_text().replace("points: 100, tolerance: 0.01", "points: 40, tolerance: 0.1")
    )
    version = classroom.upload(pack(spec.parent)).json()["id"]
    work(classroom, lab)
    with classroom.database.write() as session:
        enqueue(session, "regrade", session.get_one(SpecVersion, version), ["python"], submission_id=submission)
    work(classroom, lab)
    assert sorted(stored(classroom, Grading.score)) == [0, 40]
    assert stored(classroom, func.count(StoredEvidence.key)) == evidence


def test_an_interrupted_job_keeps_its_finished_runs(classroom, lab, monkeypatch):
    def stop_at_the_end(*arguments, **options):
        grade(*arguments, **options)
        raise GraderError("Aborted.")

    classroom.upload(pack(CHEAP_SPEC))
    work(classroom, lab)
    submitted(classroom, solution(0))
    grade = Grader.grade
    with monkeypatch.context() as patch, pytest.raises(GraderError):
        patch.setattr(Grader, "grade", stop_at_the_end)
        work(classroom, lab)
    monkeypatch.setattr(lab.sandbox, "run", lambda *_: pytest.fail("A sandbox was started."))
    work(classroom, lab)
    assert stored(classroom, Grading.score) == [100]


def test_a_broken_sandbox_leaves_neither_a_score_nor_evidence(classroom, lab, monkeypatch):
    classroom.upload(pack(CHEAP_SPEC))
    work(classroom, lab)
    evidence = stored(classroom, StoredEvidence.key)
    submitted(classroom, solution(0))
    with monkeypatch.context() as patch:
        patch.setattr("grader.sandbox.namespaces._bubblewrap", lambda: "/bin/false")
        with Lab() as broken, pytest.raises(GraderError):
            work(classroom, broken)
    assert (stored(classroom, Grading.score), stored(classroom, StoredEvidence.key)) == ([], evidence)
    work(classroom, lab)
    assert stored(classroom, Grading.score) == [100]
