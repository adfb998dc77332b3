import io

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.dqn.support import grade, grader_of, part_of_grid_dqn

ACTIONS = ("right", "left", "up", "down")
VALUES = (0, -5, -8.5, -10.95, -12.665)  # by the distance to a terminal


def optimum():
    q = np.zeros((25, 4))
    for state in range(1, 24):
        for action, move in enumerate(((0, 1), (0, -1), (-1, 0), (1, 0))):
            steps = np.clip(np.add(divmod(state, 5), move), 0, 4).sum()
            q[state, action] = -5 + 0.7 * VALUES[min(steps, 8 - steps)]
    return q


Q = optimum()


def saved(table=Q, **options):
    text = io.StringIO()
    np.savetxt(text, table, **options)
    return text.getvalue()


def numbered(header, table=Q, first=0):
    return header + "\n" + "".join(f"{s},{','.join(map(str, row))}\n" for s, row in enumerate(table, first))


@pytest.fixture(scope="module")
def checked(lab):
    grader = grader_of(lab, part_of_grid_dqn("q1-table"))
    return lambda content, name="q1_final.csv": grade(grader, {name: content}).checks[0]


FORMS = {
    "numpy": saved(),
    "numpy with commas": saved(delimiter=","),
    "numpy with a comment": saved(delimiter=",", header=",".join(ACTIONS)),
    "printed": str(Q),
    "pandas": numbered(",0,1,2,3"),
    "pandas without its index": "0,1,2,3\n" + saved(delimiter=",", fmt="%s"),
    "pandas with names": numbered("state," + ",".join(ACTIONS)),
    "states from 1": numbered("s,a1,a2,a3,a4", first=1),
    "named columns in another order": numbered(",Q(up),Q(down),Q(left),Q(right)", Q[:, [2, 3, 1, 0]]),
    "excel": ("\ufeff" + saved(delimiter=",", fmt="%g", newline="\r\n")).encode(),
    "excel with decimal commas": saved(delimiter=";", fmt="%g").replace(".", ","),
    "excel's unicode text": saved(delimiter="\t", fmt="%g").encode("utf-16"),
    "one decimal": saved(delimiter=",", fmt="%.1f"),
    "other values in terminal rows": saved(np.where(Q == 0, -5, Q)),
}


@pytest.mark.parametrize("form", FORMS)
def test_the_optimum_passes_however_it_was_saved(checked, form):
    check = checked(FORMS[form])
    assert check.score == 10, check


@pytest.mark.parametrize("name", ["results/Q1_Final.CSV", "q1_final.csv.csv"])
def test_the_file_is_found(checked, name):
    assert checked(saved(), name).score == 10


@settings(max_examples=25)
@given(st.integers(1, 23), st.integers(0, 3), st.floats(0.11, 1e6), st.sampled_from((-1, 1)))
def test_one_wrong_value_fails_and_is_shown(checked, state, action, error, sign):
    table = Q.copy()
    table[state, action] += sign * error
    check = checked(saved(table))
    assert check.score == 0 and f"state {state} and action {action}" in check.findings[0].expected


@pytest.mark.parametrize(
    ("content", "score", "says"),
    [
        (saved(Q[:, [2, 3, 1, 0]]), 5, "another order"),
        (saved(Q.T), 0, "Transpose"),
        (saved(Q[1:-1]), 0, "23 rows"),
        (saved(Q.max(axis=1).reshape(5, 5)), 0, "5 rows"),
        (saved(np.where(Q == -5, np.nan, Q), delimiter=","), 0, "nan"),
        ("", 0, "empty"),
    ],
)
def test_a_wrong_table_gets_its_cause(checked, content, score, says):
    check = checked(content)
    assert (check.status, check.score) == ("failed", score) and says in check.message


def test_each_question_that_is_done_needs_two_tables_of_the_right_shape(lab):
    grader = grader_of(lab, part_of_grid_dqn("files"))
    code = "".join(f"def {name}(): ...\n" for name in ("value_iteration", "build_network", "td_loss", "dqn"))
    files = {f"q{question}_{when}.csv": saved() for question in (1, 2) for when in ("initial", "final")}
    assert grade(grader, files | {"solution.py": code}).score == 8
    empty = grade(grader, files | {"solution.py": code, "q2_final.csv": ""}).checks[0]
    assert empty.score == 7 and empty.message.startswith("q2_final.csv cannot be read.")
    with_bonus = grade(grader, files | {"solution.py": code + "def dqn_replay(): ..."}).checks[0]
    assert (with_bonus.score, with_bonus.message) == (6.4, "Missing: q3_initial.csv. Missing: q3_final.csv.")


def test_a_workbook_is_to_be_saved_as_csv(checked):
    assert checked(b"\0", "q1_final.xlsx").hint == "Save q1_final.xlsx as CSV."
