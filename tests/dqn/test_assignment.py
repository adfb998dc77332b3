"""The bundled spec as it stands, with its samples and its starter."""

import subprocess
import sys

import pytest

from grader.errors import SpecError
from grader.grading import Grader
from grader.spec.loading import load_spec, read_spec
from grader.spec.samples import right_samples, wrong_samples
from grader.spec.starter import starter_files
from grader.verify import tally
from tests.checks.support import zipped
from tests.dqn.planners import VALUE_ITERATION, changed
from tests.dqn.support import STORE, grade

SPEC = load_spec("grid-dqn")


@pytest.fixture(scope="module")
def grader(lab):
    return Grader(SPEC, b"seed 0", lab, STORE, keep_evidence=False)


@pytest.mark.parametrize("sample", [*right_samples(SPEC), *wrong_samples(SPEC)], ids=lambda sample: sample.name)
def test_each_sample_gets_its_verdict(grader, sample):
    report = grader.grade(sample.name, sample.archive)
    verification = tally(SPEC, 1, [(sample, 0, report)])
    assert not verification.faults and not verification.false_failures.count
    if sample.expected:
        assert next(check.bug for check in report.checks if check.id == sample.expected.fails) == sample.expected.bug
    else:
        assert report.score == (43 if sample.name == "right/without-torch" else 100)


def test_the_starter_with_question_1_done_earns_its_points_without_torch(grader, tmp_path, monkeypatch):
    files = starter_files(SPEC, grader.truth)
    files["solution.py"] += VALUE_ITERATION.encode()
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    subprocess.run([sys.executable, "run.py"], cwd=tmp_path, check=True, capture_output=True)
    assert (tmp_path / "q1.pdf").stat().st_size > 1000

    programs, run = [], grader.truth.lab.run
    monkeypatch.setattr(grader.truth.lab, "run", lambda program, *rest: programs.append(program) or run(program, *rest))
    report = grade(grader, {path.name: path.read_bytes() for path in tmp_path.iterdir() if path.is_file()})
    assert [check.score for check in report.checks] == [6, 30, 10, 0, 0, 0, 0]
    assert [check.id for check in report.checks if check.status == "failed"] == ["files", "network"]
    (program,) = programs
    assert not any("torch" in name for name in program.start.preload)


def test_the_ground_truth_has_the_optimum_and_both_dqns(grader):
    facts = {exhibit.title: dict(exhibit.facts) for exhibit in grader.exhibits()}
    assert facts["The optimum of grid at gamma 0.7"]["States with tied actions"] == "11"
    assert {"DQN without replay on grid", "DQN with replay on grid"} <= facts.keys()


def test_a_partial_sample_must_name_real_checks():
    partial = changed(SPEC.files["samples/partial.yaml"].decode(), "td-loss", "td-los")
    with pytest.raises(SpecError, match="Did you mean td-loss"):
        right_samples(read_spec(zipped({**SPEC.files, "samples/partial.yaml": partial})))
