"""A worker's tasks with the real grader and sandbox, on evidence that the database keeps."""

import shutil

import pytest
from sqlalchemy import func, select

from benchmarks.value_iteration_class import solution
from grader.course import leases
from grader.course.tables import Grading, StoredEvidence
from grader.errors import GraderError
from grader.grading import Grader
from grader.intake.archive import pack
from grader.runs.lab import Lab
from tests.service.classroom import claim, conclude, zipped
from tests.service.support import CHEAP_SPEC
from worker.tasks import Tasks, UnmetNeedsError

CHEAP = f"/api/courses/rl/assignments/{CHEAP_SPEC.name}"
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
    assert classroom.ask("001", "POST", f"{CHEAP}/submissions", content=zipped(text)).is_success


def stored(classroom, column):
    with classroom.database.read() as session:
        return session.scalars(select(column)).all()


def test_a_regrade_with_other_points_and_thresholds_starts_no_sandbox(classroom, lab, tmp_path, monkeypatch):
    classroom.upload(pack(CHEAP_SPEC))
    work(classroom, lab)
    submitted(classroom, ROUGH)
    work(classroom, lab)
    evidence = stored(classroom, func.count(StoredEvidence.key))

    monkeypatch.setattr(lab.sandbox, "run", lambda *_: pytest.fail("A sandbox was started."))
    spec = shutil.copytree(CHEAP_SPEC, tmp_path / "spec") / "spec.yaml"
    spec.write_text(
        "points: 40\n" + spec.read_text().replace("points: 100, tolerance: 0.01", "points: 40, tolerance: 0.1")
    )
    classroom.upload(pack(spec.parent))
    work(classroom, lab)
    classroom.ask("instructor", "POST", f"{CHEAP}/regrade")
    work(classroom, lab)
    assert sorted(stored(classroom, Grading.score)) == [0, 40]
    assert stored(classroom, func.count(StoredEvidence.key)) == evidence


def test_a_job_needs_what_the_version_that_grades_it_needs(classroom, lab, tmp_path, monkeypatch):
    def go_live(spec):
        classroom.upload(pack(spec))
        classroom.pass_verification(claim(classroom.database, "verifier"))

    with_torch = shutil.copytree(CHEAP_SPEC, tmp_path / "spec") / "spec.yaml"
    with_torch.write_text("packages: [numpy, torch]\n" + with_torch.read_text())
    monkeypatch.setattr(lab, "languages", lambda: frozenset({"python"}))
    go_live(CHEAP_SPEC)
    submitted(classroom, solution(0))
    claim(classroom.database, languages={"python"})  # and asks again after the upload, as if the answer had been lost
    go_live(with_torch.parent)
    held = claim(classroom.database, languages={"python"})
    with pytest.raises(UnmetNeedsError) as unmet:
        Tasks(classroom.database, lab).perform(held, lambda *progress: None)
    with classroom.database.write() as session:
        leases.release(session, held, unmet.value.needs)
    assert classroom.ask("ta", "GET", "/api/status").json()["without_worker"] == {"python+torch": 1}

    classroom.upload(pack(CHEAP_SPEC))
    classroom.pass_verification(claim(classroom.database, languages={"python"}))
    assert claim(classroom.database, languages={"python"}) is not None
    work(classroom, lab)
    assert stored(classroom, Grading.score) == [100]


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
