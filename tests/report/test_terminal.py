import io
import subprocess
import sys
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rich.console import Console

from grader.report.model import Finding
from grader.report.pictures import Exhibit, GridPicture
from grader.report.terminal import print_exhibits, print_report, print_table
from grader.report.text import plain
from tests.report.examples import HEAT, JUMP, MIXED, TABLE, check, graded, saying


def printed(function, *arguments, encoding="utf-8", terminal=False, width=80, **options):
    file = io.TextIOWrapper(io.BytesIO(), encoding=encoding)
    console = Console(file=file, force_terminal=terminal, color_system=None, width=width)
    function(*arguments, console=console, **options)
    file.seek(0)
    return file.read()


@settings(derandomize=True, deadline=None)
@given(st.text(st.characters(max_codepoint=0x2100) | st.characters(categories=["Cc", "Cs"])))
def test_plain_leaves_nothing_that_a_terminal_obeys(text):
    safe = plain(text)
    assert all(c in "\n\t" or unicodedata.category(c) not in ("Cc", "Cs", "Zl", "Zp") for c in safe)
    assert not {unicodedata.bidirectional(c) for c in safe} & {
        "RLO",
        "LRO",
        "RLE",
        "LRE",
        "RLI",
        "LRI",
        "FSI",
    }
    assert plain(safe) == safe


def test_plain_spells_out_escapes_and_keeps_writing():
    assert plain("\x1b[2J\u202eZoë 李\r\nb\rc") == "\\x1b[2J\\u202eZoë 李\nb\\rc"


@pytest.mark.parametrize("terminal", [False, True])
def test_every_field_stays_text(terminal):
    report, exhibits = saying("[/x][red]:smile:\x1b]0;t\x07\u202e")
    for text in (
        printed(print_report, report, terminal=terminal),
        printed(print_exhibits, exhibits, terminal=terminal),
    ):
        assert "[/x][red]:smile:\\x1b]0;t\\x07\\u202e" in text
        assert text.count("[/x]") == text.count("[/x][red]:smile:\\x1b")
        assert not set(text) & set("\x1b\x07\u202e")


@pytest.mark.parametrize("encoding", ["cp1252", "cp437", "ascii"])
def test_a_legacy_code_page_gets_what_it_can_hold(encoding):
    assert "S> >  v" in printed(print_report, MIXED, encoding=encoding)
    report, exhibits = saying("李→")
    assert "\\u674e\\u2192" in printed(print_report, report, encoding=encoding)
    assert "\\u674e" in printed(print_exhibits, exhibits, encoding=encoding)


@pytest.mark.parametrize(
    ("checks", "line"),
    [
        ([check("a", "passed", 100, 100, "")], "100 of 100"),
        ([check("a", "failed", 0, 100, "")], "0 of 100"),
        (
            [check("a", "passed", 55, 55, ""), check("b", "review", 0, 45, "")],
            "55 of 100 so far; 45 points await a TA",
        ),
        (
            [check("a", "passed", 100, 100, ""), check("b", "passed", 100, 0, "", multiplier=2)],
            "200 of 100 including a bonus of 100",
        ),
        (
            [check("a", "passed", 100, 100, ""), check("method", "review", 0, 0, "", withdraws=["a"])],
            "100 of 100 so far; a TA has yet to confirm method",
        ),
    ],
)
def test_the_score_is_honest(checks, line):
    assert printed(print_report, graded(*checks)).splitlines()[1] == line


@pytest.mark.parametrize("status", ["rejected", "error", "queued", "running"])
def test_an_ungraded_report_has_a_message_and_no_score(status):
    text = printed(print_report, graded(status=status, message="The reason."))
    assert "The reason." in text
    assert "of 100" not in text


def test_practice_does_not_count():
    assert "does not count" in printed(print_report, graded(practice=True))


def test_a_right_report_is_one_line_a_check():
    fine = JUMP.model_copy(update={"status": "passed"})
    checks = [check(f"c{n}", "passed", 25, 25, "Right.", findings=[fine]) for n in range(4)]
    assert len(printed(print_report, graded(*checks, runs=MIXED.runs[:1])).splitlines()) == 3 + 4


def test_identical_text_is_said_once():
    findings = [
        Finding(subject=f"m{n}", status="failed", message="Too short.", found=f"{n // 3} steps", hint="Go on.")
        for n in range(4)
    ]
    text = printed(print_report, graded(check("a", "failed", 0, 5, "No.", hint="Go on.", findings=findings)))
    assert "m0, m1, m2, m3" in text
    assert [text.count(part) for part in ("Too short.", "Go on.", "0 steps", "1 steps")] == [1, 1, 1, 1]


def test_hidden_detail_is_labelled_and_never_merged_with_public():
    staff, student = printed(print_report, MIXED), printed(print_report, MIXED.for_student())
    assert "hidden-1 (hidden from the student)" in staff
    assert "IndexError" in staff
    assert "episode 13" in staff
    assert "episode 3" not in staff
    assert "hidden" not in student
    assert "IndexError" not in student


def test_grids_stand_side_by_side_where_they_fit():
    def together(width):
        lines = printed(print_report, MIXED, terminal=True, width=width).splitlines()
        return any("Your path" in line and "The optimal path" in line for line in lines)

    assert together(80)
    assert not together(50)
    assert "←!" in printed(print_report, MIXED)
    assert "Your path" not in printed(print_report, MIXED, detail=False)


def test_exhibits_name_what_text_cannot_show():
    large = GridPicture(title="Large", rows=["." * 100] * 100)
    text = printed(print_exhibits, [Exhibit(title="Truth", facts=[("V", "-13")], pictures=[TABLE, HEAT, large])])
    assert "V  -13" in text
    assert "100/(100+k)" in text
    assert f"{HEAT.title}; Large" in text


def test_a_table_keeps_each_row_whole_on_one_line():
    token = "t" * 150
    rows = [("a\nforged", token, 7), ("b", None, 12.5), ("short",)]
    lines = printed(print_table, ["id", "token", "score"], rows, terminal=True, width=20).splitlines()
    assert [line.split() for line in lines[1:]] == [["a\\nforged", token, "7"], ["b", "12.5"], ["short"]]


def test_the_client_loads_nothing_heavy():
    code = "import sys, grader.report.terminal; sys.exit(bool({'numpy', 'matplotlib'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
