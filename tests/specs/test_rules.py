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
