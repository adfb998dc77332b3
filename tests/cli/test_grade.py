import json
import shutil

import pytest

from benchmarks.value_iteration_class import SPEC, solution, write_class
from tests.checks.support import zipped


def test_reports_come_in_argument_order_with_the_fixed_fields(bellmark, tmp_path):
    paths = write_class(tmp_path, 5)[::-1]
    (tmp_path / "notes.zip").write_text("not a zip")
    reports = json.loads(bellmark("grade", SPEC, *paths, tmp_path / "notes.zip", "--json", "--jobs", 2))
    assert [report["submission"] for report in reports] == [*(path.name for path in paths), "notes.zip"]
    assert [report["score"] for report in reports] == [0, 100, 100, 100, 100, None]
    assert reports[-1]["status"] == "rejected" and "zip" in reports[-1]["message"]
    assert reports[0]["checks"][0].keys() >= {"id", "kind", "status", "score", "max_score", "message", "hint"}


def test_each_report_gets_a_page_of_its_own_even_with_the_same_name(bellmark, tmp_path):
    paths = [write_class(tmp_path / folder, 1)[0] for folder in "ab"]
    assert "100" in bellmark("grade", SPEC, *paths, "--html", tmp_path / "pages")
    assert len(list((tmp_path / "pages").glob("*.html"))) == 2


def test_a_canvas_download_is_graded_student_by_student(bellmark, tmp_path):
    download = {
        "studentone_101_9001_hw.zip": zipped({"solution.py": solution(0)}),
        "studenttwo_LATE_102_9002_solution-1.py": solution(4),
    }
    (tmp_path / "submissions.zip").write_bytes(zipped(download))
    reports = json.loads(bellmark("grade", SPEC, tmp_path / "submissions.zip", "--json"))
    assert [(r["submission"].split("/")[0], r["score"]) for r in reports] == [
        ("studentone_101", 100),
        ("studenttwo_102_LATE", 0),
    ]


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [(["cliff", "."], 1, "cliff-walking"), (["cliff-walking", "no-such.zip"], 2, "no-such.zip"), ([], 2, "SPEC")],
)
def test_wrong_usage_says_what_is_wrong(bellmark, arguments, status, words):
    assert words in bellmark("grade", *arguments, status=status)


def test_verify_fails_when_a_right_sample_does(bellmark, tmp_path):
    spec = shutil.copytree(SPEC, tmp_path / "spec")
    (spec / "samples/right/vectorised/solution.py").write_text(solution(4))
    verification = json.loads(bellmark("spec", "verify", spec, "--seeds", 2, "--json", status=1))
    assert verification["false_failures"] == {"count": 2, "of": 2, "upper_bound": 1}
    assert verification["missed_bugs"]["count"] == 0
