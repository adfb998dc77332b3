import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.intake.submission import Submission
from grader.similarity.pairs import alike_pairs
from grader.similarity.tokens import source_text
from tests.similarity.programs import M_COPY, M_FILE, disguised, program, submission


def compare(texts, **options):
    return alike_pairs({f"s{n:02}": submission(text) for n, text in enumerate(texts)}, **options)


def names(pairs):
    return [(pair.left, pair.right) for pair in pairs]


@settings(derandomize=True, deadline=None, max_examples=10)
@given(st.integers(0, 10**6))
def test_only_the_disguised_copy_is_listed(seed):
    (pair,) = compare([*(program(seed + n) for n in range(8)), disguised(program(seed + 2))])
    assert (pair.left, pair.right) == ("s02", "s08")
    assert min(pair.share_left, pair.share_right) > 0.95


def test_a_disguised_m_file_is_found():
    (pair,) = alike_pairs({"a": submission(M_FILE, "learn.m"), "b": submission(M_COPY, "src/TRAIN.M")})
    assert (pair.share_left, pair.share_right) == (1, 1)
    assert [(m.left_path, m.left_lines, m.right_path, m.right_lines) for m in pair.matches] == [
        ("learn.m", (1, 14), "src/TRAIN.M", (1, 21))
    ]


def test_a_script_pasted_into_a_notebook_is_found_at_its_lines():
    cells = [
        {"cell_type": "markdown", "source": "It's mine"},
        {"cell_type": "code", "source": program(2).splitlines(keepends=True)},
        {"cell_type": "code", "source": program(1)},
    ]
    notebook = submission(json.dumps({"cells": cells}), "work.ipynb")
    (pair,) = alike_pairs({"a": submission(program(1)), "b": notebook})
    first, last = pair.matches[0].right_lines
    assert source_text(notebook, "work.ipynb").splitlines()[first - 1 : last] == program(1).splitlines()
    assert pair.share_left == 1
    assert pair.share_right == pytest.approx(0.5, abs=0.1)


def test_the_starter_is_discounted_even_when_renamed():
    texts = [program(0) + program(1), disguised(program(0)) + "\n" + program(2)]
    assert len(compare(texts)) == 1
    assert compare(texts, starter=[submission(program(0))]) == []


def test_what_most_of_the_class_shares_is_discounted():
    texts = [program(0) + program(n) for n in (1, 2, 3, 4, 5, 6, 6)]
    (pair,) = compare(texts)
    assert (pair.left, pair.right) == ("s05", "s06")
    assert pair.matches[0].left_lines[0] > 20


def test_a_large_ring_is_not_mistaken_for_the_class():
    pairs = compare([program(0)] * 12 + [program(n) for n in range(1, 19)], limit=100)
    assert set(names(pairs)) == {(f"s{a:02}", f"s{b:02}") for b in range(12) for a in range(b)}


def test_padding_does_not_hide_a_copy_and_the_most_alike_come_first():
    texts = [program(1), program(9, functions=40) + program(1), program(2), program(2, 2) + program(3, 1)]
    assert names(compare(texts)) == [("s00", "s01"), ("s02", "s03")]
    assert names(compare(texts, limit=1)) == [("s00", "s01")]


def test_lists_of_numbers_and_settings_are_not_evidence():
    text = "".join(f"setting{n} = {n}\n" for n in range(50)) + f"table = {list(range(200))}"
    assert compare([text, text]) == []


@pytest.mark.parametrize("path", ["a.py", "a.m", "a.ipynb"])
def test_unreadable_and_hostile_files_do_not_stop_the_rest(path):
    junk = ["", '"""' + "\\" * 50_001, "function " + "(" * 20_000, "%{\n" * 20_000, "[" * 5000, "x" * 10**6]
    others = {f"junk{n}": submission(text, path) for n, text in enumerate(junk)}
    others |= {"binary": Submission("", {path: bytes(range(256))}), "empty": Submission("", {})}
    assert alike_pairs(others) == []
    assert names(alike_pairs(others | dict.fromkeys("ab", submission(program(1))))) == [("a", "b")]


def test_repetitive_code_is_matched_once():
    (pair,) = compare(["a = b[c] + 2 * a\n" * 2000, "a = b[c] + 2 * a\n" * 1000])
    assert (pair.share_left, pair.share_right) == (0.5, 1)


def test_a_class_of_none_or_one_has_no_pairs():
    assert compare([]) == compare([program(1)]) == []
