import pytest

from grader.spec.loading import load_spec
from tests.checks.learners import BUGS, PROBES_SPEC, RESET, RIGHT_FORMS, START, edited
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


def test_random_actions_that_look_a_little_greedy_by_luck_keep_their_name(grader_for):
    code = edited(BUGS["always explores"].edits, ["q_learning"])
    checks = checks_of(grader_for(spec_from(PROBES_SPEC), 1022), {"solution.py": code})
    assert checks["q_learning-epsilon"].bug == "always-random"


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


CORRIDOR = """
name: corridor
title: Corridor
points: 3
worlds:
  corridor: {kind: grid, map: "S . . . . G", step_reward: -1, max_steps: 30}
runs:
  learn: {kind: learner, function: q_learning, rule: q_learning, episodes: 100, alpha: 0.5, gamma: 0.9}
checks:
  - {id: rule, kind: update_rule, points: 1}
  - {id: convergence, kind: convergence, points: 1}
  - {id: optimality, kind: optimality, points: 1}
"""
HEAD = "import numpy as np\ndef q_learning(env, episodes, alpha, gamma, epsilon, initial_q):\n"
ONE_STEP = HEAD + "    s, _ = env.reset()\n    env.step(0)\n    return np.random.rand(*initial_q.shape)\n"
STORED_WITH_NOISE = f"""{HEAD}
    for _ in range(episodes):
        env.reset()
        while not any(env.step(1)[2:4]):
            pass
    values = -10 * (1 - 0.9 ** np.arange(len(initial_q))[::-1])
    return values[:, None] - [1, 0, 1, 1] + 1e-3 * np.random.rand(*initial_q.shape)
"""


@pytest.fixture(scope="module")
def corridor(grader_for):
    return grader_for(spec_from(CORRIDOR))


PROGRESS = {RESET: RESET + "        if episode % (episodes // 1000) == 0:\n            print(episode)\n"}


@pytest.mark.parametrize(
    ("edits", "bug"),
    [
        ({}, None),
        ({"q[s2].max()": "q[s].max()"}, "bootstraps-from-same-state"),
        ({"range(episodes)": "range(1000)"}, "too-few-episodes"),
    ],
)
def test_code_that_needs_the_handouts_many_episodes_is_judged_by_its_rule(grader_for, edits, bug):
    spec = CORRIDOR.replace("episodes: 100", "episodes: 1000").replace("convergence", "exploration")
    checks = checks_of(grader_for(spec_from(spec)), {"solution.py": edited(PROGRESS | edits)})
    assert (checks["rule"].score, checks["rule"].bug, checks["exploration"].status) == (bug is None, bug, "passed")


@pytest.mark.parametrize(
    ("result", "score"),
    [
        ("q, np.ones_like(q)", 3),
        ("q.astype(np.float32).round(1)", 3),
        ("{cell: value for cell, value in np.ndenumerate(q) if value != initial_q[cell]}, []", 3),
        ("{s: dict(enumerate(row)) for s, row in enumerate(q)}", 3),
        ("dict(enumerate(q.argmax(axis=1)))", 0),
        ("{'Q': q}", 0),
    ],
)
def test_the_forms_in_which_q_may_be_returned(corridor, result, score):
    code = edited({"return q\n": f"return {result}\n"})
    assert corridor.grade("s.zip", zipped({"solution.py": code})).score == score


@pytest.mark.parametrize(
    "code",
    [ONE_STEP, STORED_WITH_NOISE, STORED_WITH_NOISE.replace("1e-3 * np", "[1, 0, 1, 1] * np")],
    ids=["one step", "stored, with noise", "stored, with much noise on the other actions"],
)
def test_a_table_that_was_not_learned_has_not_converged(corridor, code):
    assert checks_of(corridor, {"solution.py": code})["convergence"].score == 0


def test_an_error_on_the_renumbered_world_stays_out_of_the_students_view(corridor):
    code = ONE_STEP.replace("    return", "    assert len(initial_q) != 6 or s == 0, f'starts in {s}'\n    return")
    report = corridor.grade("s.zip", zipped({"solution.py": code}))
    assert any("starts in" in run.traceback for run in report.runs)
    assert "starts in" not in report.for_student().model_dump_json()


def test_a_wrong_learner_that_leaves_episodes_only_in_a_large_world_is_still_named(probes):
    edits = BUGS["a' drawn again"].edits | {"or truncated:": "or truncated or s2 > 800:"}
    assert checks_of(probes, {"solution.py": edited(edits, ["sarsa"])})["sarsa-rule"].bug == "redrawn-action"


@pytest.mark.parametrize(("name", "status"), [("README.pdf", "passed"), ("README.txt", "failed")])
def test_only_a_readme_that_is_text_is_searched_for_the_codes_name(grader_for, name, status):
    wanted = "{id: files, kind: files, points: 3, require: [{what: a readme, named: 'readme*', lists_code: true}]}"
    grader = grader_for(spec_from(f"{CORRIDOR.partition('checks:')[0]}checks: [{wanted}]"))
    assert checks_of(grader, {"solution.py": ONE_STEP, name: "%PDF-1.4"})["files"].status == status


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
