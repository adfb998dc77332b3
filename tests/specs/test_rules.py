from functools import cache

import pytest

from tests.checks.support import checks_of, failures, spec_from
from tests.specs.rules import BUGS, RIGHT, spec_for


@pytest.fixture(scope="module")
def grader_of(grader_for):
    return cache(lambda rule: grader_for(spec_from(spec_for(rule))))


@pytest.mark.parametrize(("rule", "style"), [(rule, style) for rule in RIGHT for style in RIGHT[rule]])
def test_a_right_style_loses_nothing(grader_of, rule, style):
    checks = checks_of(grader_of(rule), {"solution.py": RIGHT[rule][style]})
    assert [check.message for check in checks.values() if check.status != "passed"] == []


@pytest.mark.parametrize("title", BUGS)
def test_a_bug_gets_its_own_name_and_spares_the_other_probe(grader_of, title):
    bug = BUGS[title]
    checks = checks_of(grader_of(bug.rule), {"solution.py": bug.code})
    assert failures(checks)[bug.check] == bug.name
    assert checks["exploration" if bug.check == "rule" else "rule"].status == "passed"


def test_n_step_sarsa_in_matlab(grader_for):
    code = """
function Q = learn(env, episodes, alpha, gamma, epsilon, initial_q, n)
  Q = initial_q;
  for episode = 1:episodes
    s = env.reset(); a = choose(Q(s, :), epsilon); waiting = zeros(0, 3); done = false;
    while ~done
      [s2, r, terminated, truncated] = env.step(a);
      waiting(end + 1, :) = [s, a, r];
      s = s2; a = choose(Q(s, :), epsilon); done = terminated || truncated;
      while size(waiting, 1) == n || (done && ~isempty(waiting))
        G = gamma .^ (0:size(waiting, 1)) * [waiting(:, 3); Q(s, a)];
        Q(waiting(1, 1), waiting(1, 2)) = (1 - alpha) * Q(waiting(1, 1), waiting(1, 2)) + alpha * G;
        waiting(1, :) = [];
      end
    end
  end
end

function a = choose(row, epsilon)
  [~, a] = max(row);
  if rand < epsilon, a = randi(numel(row)); end
end
"""
    grader = grader_for(spec_from(spec_for("n_step_sarsa") + "languages: [matlab]"))
    assert {check.status for check in checks_of(grader, {"learn.m": code}).values()} == {"passed"}
