import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markupsafe import Markup

from grader.report.text import plain
from grader.similarity.page import highlighted, pairs_page
from grader.similarity.pairs import alike_pairs
from tests.similarity.programs import program, submission


@pytest.mark.parametrize("path", ["a.py", "a.m", "notes.txt"])
@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([*"\n\n '\"#%{}\\<&.1x\x1b\x0c\u202e", '"""', "if", "<b>"])).map("".join))
def test_highlighting_keeps_every_line_and_adds_only_spans(path, text):
    lines = highlighted(path, text)
    assert all(line.count("<") == 2 * line.count("<span ") == 2 * line.count("</span>") for line in lines)
    bare = [Markup("".join(part.split(">", 1)[-1] for part in str(line).split("<"))) for line in lines]
    assert [line.unescape() for line in bare] == plain(text).removesuffix("\n").split("\n")


def test_a_quote_after_a_value_is_no_string_in_matlab():
    (line,) = highlighted("a.m", "if x', disp('5%'), end % done")
    assert line.count("code-string") == line.count("code-comment") == 1
    assert line.count("code-keyword") == 2


def test_the_page_marks_passages_and_keeps_text_as_text():
    hostile = "<script>\x1b\u202e"
    copy = submission(f"# {hostile}\n{program(1)}", f"{hostile}.py")
    submissions = {hostile: copy, "student-017": submission(program(1))}
    html = pairs_page(alike_pairs(submissions), submissions)
    assert "<script" not in html
    assert not set(html) & set("\x1b\u202e")
    assert "# &lt;script&gt;\\x1b\\u202e" in html
    assert html.count('class="marked"') == 2 * len(program(1).splitlines())
    assert "never changes a score" in html


def test_the_page_says_when_there_is_nothing():
    assert "No two submissions" in pairs_page([], {})
