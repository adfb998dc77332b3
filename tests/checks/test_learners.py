import pytest

from grader.spec.loading import load_spec
from tests.checks.learners import BUGS, PROBES_SPEC, RIGHT_FORMS, START, edited
from tests.checks.support import checks_of, failures, sample_files, spec_from, zipped


@pytest.fixture(scope="module")
def probes(grader_for):
    return grader_for(spec_from(PROBES_SPEC))


@pytest.fixture(scope="module")
def cliff(grader_for):
    return grader_for(load_spec("cliff-walking"))


@pytest.mark.parametrize("form", RIGHT_FORMS)
def test_a_right_form_loses_nothing(probes, form):
    checks = checks_of(probes, {"solution.py": edited(RIGHT_FORMS[form])})
    assert {check.status for check in checks.values()} == {"passed"}


@pytest.mark.parametrize("title", BUGS)
def test_a_bug_is_caught_and_gets_its_own_name_and_no_other(probes, title):
    bug = BUGS[title]
    found = failures(checks_of(probes, {"solution.py": edited(bug.edits, [bug.function])}))
    assert found[f"{bug.function}-{bug.check}"] == bug.name
    assert set(found.values()) <= {bug.name, None, "missing-entry"}


def test_a_wrong_rule_costs_the_other_function_nothing(cliff):
    checks = checks_of(cliff, {"solution.py": edited(BUGS["a' drawn again"].edits)})
    assert failures(checks) == {"sarsa-rule": "redrawn-action", "report": "missing-pdf"}


def test_a_missing_function_fails_files_and_skips_its_checks(cliff):
    checks = checks_of(cliff, {"solution.py": edited({}, ["sarsa"])})
    assert failures(checks) == {"files": "missing-entry", "report": "missing-pdf"}
    of_q_learning = [check for name, check in checks.items() if name.startswith("q-learning")]
    assert {(check.status, check.score) for check in of_q_learning} == {("skipped", 0)}
    assert checks["sarsa-rule"].score == 15


@pytest.mark.parametrize("steps", ["", "env.reset(); env.step(2)"])
def test_a_stored_optimal_table_earns_nothing(cliff, steps):
    code = f"""
def q_learning(env, episodes, alpha, gamma, epsilon, initial_q):
    {steps}
    q = 0 * initial_q - 50
    if len(q) == 48:
        q[0, 2] = q[12:23, 1] = q[23, 0] = -1
    return q
"""
    checks = checks_of(cliff, {"solution.py": code})
    assert sum(check.score for name, check in checks.items() if name.startswith("q-learning")) == 0


def test_an_unlucky_but_faithful_run_earns_the_outcome_points(grader_for):
    spec = load_spec("cliff-walking").files["spec.yaml"].decode().replace("episodes: 500", "episodes: 10")
    checks = checks_of(grader_for(spec_from(spec)), {"solution.py": edited({})})
    assert "is not optimal" in checks["q-learning-optimality"].message
    assert checks["q-learning-optimality"].score == 8


def test_a_wrong_rule_shows_the_first_wrong_value_of_the_practice_probe(probes):
    archive = zipped({"solution.py": edited(BUGS["update with a bonus"].edits)})
    report = probes.grade("s.zip", archive).for_student()
    (finding,) = next(check for check in report.checks if check.id == "q_learning-rule").findings
    assert finding.subject == "practice probe"
    assert finding.expected.startswith("Q[") and finding.found.startswith(finding.expected.split(" goes")[0])


def test_what_a_hidden_run_prints_or_raises_stays_out_of_the_students_view(probes):
    code = edited({START: "    print(initial_q.sum())\n    raise ValueError(initial_q.sum())\n"})
    report = probes.grade("s.zip", zipped({"solution.py": code}))
    printed = {run.hidden: run.output.strip() for run in report.runs}
    seen = report.for_student().model_dump_json()
    assert printed[False] in seen
    assert all(run.output.strip() not in seen for run in report.runs if run.hidden)


def test_practice_runs_nothing_hidden(cliff):
    report = cliff.grade("s.zip", zipped(sample_files("cliff-walking", "wrong/redrawn-action")), practice=True)
    assert report.runs and report.for_student() == report
    assert next(check.bug for check in report.checks if check.id == "sarsa-rule") == "redrawn-action"


@pytest.mark.parametrize("sample", ["right/numpy-script", "right/matlab"])
def test_the_same_seed_gives_the_same_checks(grader_for, sample):
    spec, files = load_spec("windy-gridworld"), sample_files("windy-gridworld", sample)
    assert checks_of(grader_for(spec, 7), files) == checks_of(grader_for(spec, 7), files)
