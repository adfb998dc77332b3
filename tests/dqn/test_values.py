from functools import cache

import pytest

from tests.dqn import planners
from tests.dqn.planners import POLICY_EVALUATION, POLICY_ITERATION, VALUE_ITERATION, bug_of, changed
from tests.dqn.support import grade, grader_of

SPEC = """
name: planning
title: Planning
languages: [python, matlab]
worlds:
  grids:
    kind: random_grids
    count: 4
    rows: [3, 6]
    columns: [4, 6]
    walls: [0, 0.2]
    hazards: [0, 2]
    step_reward: [-6, -2]
    goal_reward: [1, 10]
    success: [0.6, 0.9]
runs:
  plan: {{kind: planner, function: {}, returns: {}, gamma: 0.7, other_gammas: [0.5, 0.85, 0.9], cpu_seconds: {}}}
checks:
  - {{id: values, kind: values, points: 100}}
"""
FUNCTIONS = {"q": "value_iteration", "values": "value_iteration"}
FUNCTIONS |= {"policy": "policy_iteration", "policy_values": "policy_evaluation"}


@pytest.fixture(scope="module")
def graded(lab):
    grader = cache(lambda returns, seconds: grader_of(lab, SPEC.format(FUNCTIONS[returns], returns, seconds)))
    return lambda files, returns="q", seconds=30, **options: grade(grader(returns, seconds), files, **options)


@pytest.mark.parametrize("form", planners.RIGHT_VALUE_ITERATION)
def test_right_value_iteration_passes_in_one_sandbox(graded, form):
    report = graded(planners.RIGHT_VALUE_ITERATION[form])
    assert (report.score, [run.hidden for run in report.runs]) == (100, [True])


@pytest.mark.parametrize("label", planners.WRONG_VALUE_ITERATION)
def test_a_bug_in_value_iteration_is_named(graded, label):
    (check,) = graded(planners.WRONG_VALUE_ITERATION[label]).checks
    assert (check.status, check.bug) == ("failed", bug_of(label))


@pytest.mark.parametrize("label", planners.WRONG_POLICY_EVALUATION)
def test_a_bug_in_policy_evaluation_is_named(graded, label):
    (check,) = graded(planners.WRONG_POLICY_EVALUATION[label], "policy_values").checks
    assert (check.status, check.bug) == ("failed", bug_of(label))


@pytest.mark.parametrize(
    ("returns", "source"),
    [
        ("values", changed(VALUE_ITERATION, "return Q", "return new")),
        ("values", changed(VALUE_ITERATION, "return Q", "return new[:, None]")),
        ("policy_values", POLICY_EVALUATION),
        ("policy", POLICY_ITERATION),
        ("policy", changed(POLICY_ITERATION, "return policy", "return policy.tolist(), V")),
        ("policy", changed(POLICY_ITERATION, "return policy", "return np.eye(4)[policy]")),
        ("policy", changed(POLICY_ITERATION, "return policy", "return np.where(V == 0, -1, policy)")),
    ],
)
def test_right_values_and_policies_pass(graded, returns, source):
    assert graded(source, returns).score == 100


@pytest.mark.parametrize(
    ("edits", "bug"),
    [
        (("range(200)", "range(1)"), None),
        (("argmax", "argmin"), None),
        (("return policy", "return 0.6 * np.eye(4)[policy] + 0.1"), None),
        (("return policy", "return V"), "not-actions"),
        (("return policy", "return"), "returns-nothing"),
    ],
)
def test_a_wrong_policy_fails_and_no_bug_is_guessed(graded, edits, bug):
    (check,) = graded(changed(POLICY_ITERATION, *edits), "policy").checks
    assert (check.status, check.bug) == ("failed", bug)
    assert check.score <= 25


def test_an_unknown_bug_shows_a_wrong_value_of_the_practice_world_only(graded):
    report = graded(changed(VALUE_ITERATION, "return Q", "print(len(Q)); return Q + 1")).for_student()
    (check,), (run,) = report.checks, report.runs
    (finding,) = check.findings
    assert (check.score, check.bug, finding.subject) == (0, None, "practice grids")
    assert finding.expected.startswith("Q[") and len(finding.pictures) == 2
    assert len(run.output.split()) == 1


def test_a_crash_on_one_instance_costs_only_that_one(lab):
    grader = grader_of(lab, SPEC.format("value_iteration", "q", 30))
    unlucky = grader.truth.instances("plan", hidden=True)[2].world.mdp.expected_rewards.sum()
    report = grade(grader, changed(VALUE_ITERATION, "    while", f"    assert R.sum() != {unlucky}\n    while"))
    assert (report.score, report.checks[0].bug) == (75, "crash")


def test_an_endless_loop_is_not_run_on_every_instance(graded):
    report = graded(changed(VALUE_ITERATION, "1e-6", "0"), seconds=0.3)
    assert (report.score, report.checks[0].bug, len(report.runs)) == (0, "cpu", 2)


def test_a_planner_in_matlab(graded):
    source = """function policy = policy_iteration(P, R, gamma)
      [S, A] = size(R); V = zeros(S, 1);
      for sweep = 1:300
        [V, policy] = max(R + gamma * reshape(reshape(P, S * A, S) * V, S, A), [], 2);
      end
    end"""
    assert graded({"policy_iteration.m": source}, "policy", practice=True).score == 100
