import pytest

from grader.spec.loading import load_spec
from tests.checks.learners import BUGS, edited
from tests.checks.support import checks_of

SPEC = load_spec("stochastic-gridworld")
TUNED = SPEC.files["tuned.csv"].decode()
HEADER, FIRST, *REST = TUNED.splitlines()


@pytest.fixture(scope="module")
def tuning(grader_for):
    grader = grader_for(SPEC)
    return lambda table, edits=None: checks_of(
        grader, {"solution.py": edited(edits or {}, ["sarsa"]), "hyperparameters.csv": table}
    )["sarsa-tuning"]


@pytest.mark.parametrize(
    "table",
    [
        TUNED,
        "\ufeffOur settings;;\r\n;;\r\n" + TUNED.upper().replace(",", ";").replace(".", ",").replace("\n", "\r\n\r\n"),
        "\n".join([HEADER, *reversed([FIRST, *REST])]).replace("false", "no").replace("true", "yes"),
        TUNED.replace(",", "\t").replace("epsilon_greedy", "e-greedy").replace("false", "0").replace("true", "1"),
    ],
    ids=["clean", "from a spreadsheet", "reordered", "typed"],
)
def test_tuned_settings_earn_all_points_however_they_are_saved(tuning, table):
    assert tuning(table).score == 12


@pytest.mark.parametrize(
    ("first", "shown"),
    [
        ("", "no row"),
        ("sarsa,false,0,4,1.0,epsilon_greedy,1.5,0.99,0.02,", "from 0 to 1"),
        ("sarsa,false,0,4,1.0,epsilon_greedy,0,0.99,0.02,", "-"),
        (FIRST + "\n" + FIRST.replace("0.99", "0.9"), "second time"),
    ],
)
def test_one_bad_row_costs_a_sixteenth_and_is_shown(tuning, first, shown):
    check = tuning("\n".join([HEADER, first, *REST]))
    assert check.score == 12 * 15 / 16
    ((_, _, own),) = check.findings[0].pictures[0].rows
    assert shown in own


def test_settings_count_only_for_code_that_is_the_algorithm(tuning):
    check = tuning(TUNED, BUGS["SARSA that is Q-learning"].edits)
    assert (check.status, check.score) == ("skipped", 0)
