"""Stored evidence gives the report that the runs gave, under any points and thresholds."""

import pytest

from grader.grading import Grader
from grader.runs.lab import Lab
from grader.spec.loading import load_spec
from tests.checks.support import Memory, checks_of, sample_files, spec_from

SPEC = load_spec("cliff-walking")
YAML = SPEC.files["spec.yaml"].decode()


@pytest.mark.parametrize("sample", ["right/softmax", "wrong/epsilon-decays", "wrong/redrawn-action"])
def test_a_change_of_points_and_thresholds_starts_no_sandbox(lab, monkeypatch, sample):
    store, files = Memory(), sample_files(SPEC.name, sample)
    changed = spec_from("points: 110\nerror_budget: 0.000002\n" + YAML.replace("points: 15", "points: 20"))
    afresh = checks_of(Grader(changed, b"secret", lab, store, keep_evidence=False), files)
    checks_of(Grader(SPEC, b"secret", lab, store), files)

    monkeypatch.delattr(Lab, "run")
    assert checks_of(Grader(changed, b"secret", lab, store), files) == afresh
    assert afresh["q-learning-rule"].score == 20


def test_a_changed_run_gets_evidence_of_its_own(lab):
    store, files = Memory(), sample_files(SPEC.name, "right/textbook")

    def last_episode(spec):
        (finding,) = checks_of(Grader(spec, b"secret", lab, store), files)["sarsa-convergence"].findings
        return finding.pictures[0].curves[1].x[-1]

    assert last_episode(spec_from(YAML.replace("episodes: 500", "episodes: 40"))) <= 40 < last_episode(SPEC)
