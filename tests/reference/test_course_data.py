"""Against independent solvers and the course's own matrices, which cannot be shipped with the project."""

import json
from pathlib import Path

import numpy as np
import pytest
from scipy.io import loadmat

from reference.hidden_rewards import matrix_world, optimal_gammas, optimal_path, path_return
from reference.solvers import epsilon_soft_optimum, optimal_horizon, policy_iteration, value_iteration
from reference.task1 import plausible_counts, task1_table
from tests.reference.worlds import CLIFF, GRID_DQN, WINDY, stochastic

DATA = Path(__file__).resolve().parents[3] / "shared" / "data"
pytestmark = pytest.mark.skipif(not DATA.is_dir(), reason="the course's data is not beside the checkout")


@pytest.fixture(scope="module")
def truth():
    return json.loads((DATA / "ground_truth.json").read_text())


def real_world(year):
    return matrix_world(loadmat(DATA / f"task1_{year}.mat")["reward"])


def assert_agree(found, expected):
    np.testing.assert_allclose(np.ravel(found), np.ravel(expected), rtol=0, atol=1e-6)


@pytest.mark.parametrize("solve", [value_iteration, policy_iteration])
def test_every_value_of_every_grid(truth, solve):
    assert_agree(solve(WINDY.world().mdp, 0.9).values[:30], truth["windy"]["grid_5x6"]["V"])
    assert_agree(solve(GRID_DQN.world().mdp, 0.7).q[:, [2, 3, 1, 0]], truth["grid5x5"]["Q"])
    assert_agree(solve(CLIFF.world().mdp, 1).values, truth["cliff"]["sheffield"]["V"][::-1])
    for case in truth["cs6700"]["envs"]:
        mdp = stochastic(tuple(case["start"]), case["wind"], case["p"]).world().mdp
        for gamma, values in case["V"].items():
            solution = solve(mdp, float(gamma))
            assert_agree(solution.values, values)
            assert_agree(solution.q[mdp.start.argmax()], case["Q_start"][gamma])
        assert_agree(mdp.start @ optimal_horizon(mdp, 100), case["V_start_gamma1_horizon100"])


def test_sarsas_fixed_point_on_the_cliff(truth):
    mdp, cliff = CLIFF.world().mdp, truth["cliff"]["sheffield"]
    for epsilon in (0.05, 0.1, 0.2):
        expected = cliff[f"eps_{epsilon}"]["sarsa_online_return"]
        assert_agree(epsilon_soft_optimum(mdp, 1, epsilon).values[0], expected)
    upside_down = epsilon_soft_optimum(mdp, 1, 0.1).q.reshape(4, 12, 4)[::-1, :, [2, 1, 0, 3]]
    assert_agree(upside_down, cliff["eps_0.1"]["sarsa_Q"])


@pytest.mark.parametrize("year", ["2015", "2016", "2017", "2019", "2020", "2021", "2023", "2024"])
def test_the_real_matrices(truth, year):
    world, expected = real_world(year), truth["hidden_rewards"]["by_year"][year]
    path = optimal_path(world, 0.9)
    assert [state + 1 for state in path] == expected["path"]
    assert path_return(world, path, 1) == expected["summed"]
    assert_agree(path_return(world, path, 0.9), expected["discounted"])
    assert 0.9 in optimal_gammas(world, path, 0.7, 0.95)
    assert optimal_path(world, 0.5) is None


def test_task1_has_the_pattern_that_students_report():
    world = real_world(2021)
    table = task1_table(world, seed=0, runs=30)
    assert [row.reached / 3 for row in table] == pytest.approx([0, 0, 0, 0, 0, 10, 0, 9], abs=1.5)
    ranges = plausible_counts(world, seed=0)
    assert ranges["100/(100+k)", 0.5] == (0, 7)
    assert ranges["100/(100+k)", 0.9] == (0, 10)
