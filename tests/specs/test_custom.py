"""The instructor's own checks: what they are given, what they can reach, and whose fault their failure is."""

import os

import pytest

from grader.errors import GraderError, SpecError
from grader.grading import Grader
from grader.local import Work, grade_all
from grader.verify import quick_verify
from tests.checks.support import Memory, checks_of, spec_from, zipped

SPEC = """
name: custom
title: Custom
points: 10
languages: [python]
worlds:
  chain: {kind: custom, count: 2}
runs:
  best:
    kind: custom
    function: best
    given: [R, weights]
    arguments: {gamma: 0, offsets: [1, 2]}
    returns: {values: [states], total: []}
checks:
  - {id: own, kind: custom, points: 10, message: Not the best., hint: Take the max.}
"""
GENERATOR = """
def generate(rng):
    return {"map": ["S" + "." * rng.integers(1, 500) + "G"], "step_reward": -1, "extras": {"weights": rng.random(3)}}
"""
JUDGE = """
def judge(values, total, world, optimum, offsets):
    right = [(values == optimum.values).all(), total == world.weights.sum() + offsets[1]]
    return sum(right) / 2, f"{len(world.P)} states"
"""
RIGHT = "def best(R, weights, gamma, offsets):\n    return R.max(axis=1), weights.sum() + offsets[1]"


def custom(judge=JUDGE, text=SPEC, **files):
    return spec_from(text, {"generator.py": GENERATOR, "checks.py": judge, **files})


@pytest.mark.parametrize(
    ("code", "status", "score", "message"),
    [
        (RIGHT, "passed", 10, "The result is right."),
        (
            RIGHT.replace("return R.max(axis=1),", "return {'values': R.max(axis=1), 'total':") + "}",
            "passed",
            10,
            "right",
        ),
        (RIGHT.replace("offsets[1]", "offsets[0]"), "failed", 5, "Not the best."),
        (RIGHT.replace("R.max(axis=1)", "R"), "failed", 0, "did not return values, of the shape (states)"),
        (RIGHT.replace(", weights.sum() + offsets[1]", ","), "failed", 0, "did not return total, a number"),
        (RIGHT.replace("weights.sum()", "float('nan')"), "failed", 0, "NaN"),
        (RIGHT.replace("weights.sum()", "1 / 0"), "failed", 0, "stopped with an error"),
    ],
    ids=range(7),
)
def test_the_function_judges_only_results_of_the_right_shape(grader_for, code, status, score, message):
    check = checks_of(grader_for(custom()), {"solution.py": code})["own"]
    assert (check.status, check.score) == (status, score)
    assert message in check.message


def test_its_text_about_a_hidden_world_stays_hidden(grader_for):
    report = grader_for(custom()).grade("s", zipped({"solution.py": RIGHT.replace("offsets[1]", "0")}))
    seen = report.for_student().model_dump_json()
    shown = [(finding.hidden, f'"{finding.found}"' in seen) for finding in report.checks[0].findings]
    assert shown == [(False, True), (True, False), (True, False)]


def test_a_regrade_starts_no_sandbox_until_the_code_changes(lab, monkeypatch):
    store, files = Memory(), {"solution.py": RIGHT}
    checks_of(Grader(custom(), b"", lab, store), files)
    with monkeypatch.context() as patch:
        patch.setattr(lab, "run", None)
        assert checks_of(Grader(custom(text=SPEC.replace("10", "7")), b"", lab, store), files)["own"].score == 7
    assert checks_of(Grader(custom("def judge(): return 'review'"), b"", lab, store), files)["own"].status == "review"


@pytest.mark.parametrize(
    ("judge", "words"),
    [
        ("def judge(values):\n    assert False", "checks.py, line 2, in judge assert False AssertionError"),
        ("def judge(values): pass", "and returned None"),
        ("def judge(values): return 10", "and returned 10"),
        ("def judge(values): return float('nan')", "and returned nan"),
        ("def judge(result): return True", "may take only: R, weights, gamma, offsets, values, total, world"),
        ("def check(values): return True", "does not define judge()"),
        ("def judge(:", "SyntaxError"),
        ("import os\ndef judge(): os._exit(0)", "It was stopped"),
        ("def judge(): return bytearray(2 << 30)", "MB of memory"),
    ],
    ids=range(9),
)
def test_its_failure_is_never_a_score_and_is_not_stored(lab, judge, words):
    store = Memory()
    with pytest.raises(GraderError, match=r"judge\(\) of the spec's checks\.py failed") as caught:
        checks_of(Grader(custom(judge), b"", lab, store), {"solution.py": RIGHT})
    assert words in str(caught.value)
    assert len(store) == 4  # three worlds, and the student's first run


def test_a_failure_refuses_an_upload_and_spares_the_rest_of_a_class(grader_for):
    spec = custom(
        "def judge(total): return 1 / total > 0", **{"samples/right/a.py": RIGHT.replace("weights.sum()", "-2")}
    )
    with pytest.raises(SpecError, match="ZeroDivisionError"):
        quick_verify(grader_for(spec))
    codes = (RIGHT.replace("weights.sum()", "-2"), RIGHT)
    reports = grade_all(spec, [Work("s", zipped({"solution.py": code}), b"") for code in codes], jobs=1)
    assert [report.status for report in reports] == ["error", "graded"]


def test_it_sees_its_own_files_and_nothing_of_the_host(grader_for, tmp_path, monkeypatch):
    (tmp_path / "secret").write_text("x")
    monkeypatch.setenv("BELLMARK_DATABASE_URL", "x")
    judge = f"""
import importlib.util, os, socket, helper

def judge():
    sees = {{
        "its helper": helper.ANSWER == 42,
        "a host's file": os.path.exists({str(tmp_path / "secret")!r}),
        "the settings": "BELLMARK_DATABASE_URL" in os.environ,
        "the grader": bool(importlib.util.find_spec("grader")),
        "the submission": os.path.exists("solution.py"),
        "the host's processes": os.readlink("/proc/self/ns/pid") == {os.readlink("/proc/self/ns/pid")!r},
        "the host's network": os.readlink("/proc/self/ns/net") == {os.readlink("/proc/self/ns/net")!r},
    }}
    return False, ", ".join(name for name in sees if sees[name])
"""  # noqa: PTH115
    check = checks_of(grader_for(custom(judge, **{"helper.py": "ANSWER = 42"})), {"solution.py": RIGHT})["own"]
    assert {finding.found for finding in check.findings} == {"its helper"}


def test_the_student_cannot_see_its_code(grader_for):
    code = f"{RIGHT} + len([*__import__('pathlib').Path().rglob('[cg]*.py')])"
    assert checks_of(grader_for(custom()), {"solution.py": code})["own"].status == "passed"


def test_a_check_of_files_alone_needs_no_run(grader_for):
    text = SPEC.replace("kind: custom, points", "kind: custom, reads: answer.txt, points")
    grader = grader_for(custom("def judge(files): return files['answer.txt'].strip() == b'-13'", text))
    assert checks_of(grader, {"work/Answer.TXT": "-13\r\n"})["own"].score == 10
    assert checks_of(grader, {"answer.txt": "-12"})["own"].message == "Not the best."
    assert checks_of(grader, {"other.txt": "-13"})["own"].bug == "missing-file"


def test_one_result_can_come_from_matlab(grader_for):
    text = SPEC.replace("[python]", "[matlab]")
    with pytest.raises(SpecError, match="cannot be written in matlab"):
        custom(text=text)
    spec = custom("def judge(values, R): return (values == R.max(axis=1)).all()", text.replace(", total: []", ""))
    code = "function v = best(R, weights, gamma, offsets)\n  v = max(R, [], 2);\nend\n"
    assert checks_of(grader_for(spec), {"best.m": code})["own"].status == "passed"
