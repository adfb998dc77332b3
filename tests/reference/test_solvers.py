import subprocess
import sys
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reference.graphs import stays_within, sustainable
from reference.grids import Grid, Tile
from reference.random_grids import random_grid
from reference.solvers import (
    NotConvergedError,
    epsilon_soft_optimum,
    evaluate_horizon,
    evaluate_policy,
    follow,
    greedy_policy,
    optimal_horizon,
    policy_iteration,
    value_iteration,
)
from reference.transforms import from_transitions, listed
from tests.reference.worlds import CLIFF, GRID_DQN, WINDY, stochastic

SOLVERS = (value_iteration, policy_iteration)
seeds = st.integers(0, 2**32)


def small_mdp(seed):
    """Sparse, with rewards of both signs and many zeros: the hard case at gamma 1."""
    rng = np.random.default_rng(seed)
    P = np.eye(5)[rng.integers(5, size=(5, 2))]
    P = np.where(rng.random((5, 2, 1)) < 0.3, (P + np.eye(5)[rng.integers(5, size=(5, 2))]) / 2, P)
    R = rng.choice([0, 0, 0, -1, -1, -2, 1], (5, 2)) * rng.uniform(1, 2, (5, 2))
    return from_transitions(listed(P, R), np.arange(5) == 4, np.eye(5)[0])


@settings(derandomize=True, deadline=None, max_examples=150)
@given(seeds, st.sampled_from([0.0, 0.9, 1.0, 1.0, 1.0]))
def test_both_solvers_find_the_best_of_all_policies(seed, gamma):
    mdp = small_mdp(seed)
    policies = [np.array([*actions, 0]) for actions in product(range(2), repeat=4)]
    best = np.max([evaluate_policy(mdp, policy, gamma) for policy in policies], axis=0)
    for solve in SOLVERS:
        if np.isposinf(best).any() or best[0] == -np.inf:
            with pytest.raises(NotConvergedError, match="unbounded"):
                solve(mdp, gamma)
        else:
            np.testing.assert_allclose(solve(mdp, gamma).values, best, atol=1e-9)


@settings(derandomize=True, deadline=None, max_examples=100)
@given(seeds)
def test_sustainable_actions_are_what_sweeping_leaves(seed):
    mdp = small_mdp(seed)
    left = actions = mdp.expected_rewards == 0
    for _ in range(mdp.n_states + 1):
        left = left & stays_within(mdp, left.any(axis=1))
    assert (sustainable(mdp, actions) == left).all()


@settings(derandomize=True, deadline=None, max_examples=20)
@given(seeds, st.floats(0.4, 1), st.sampled_from([0.5, 0.95, 1.0]))
def test_the_solvers_agree_on_slippery_mazes(seed, success, gamma):
    mdp = random_grid(np.random.default_rng(seed), 6, 7, walls=0.25, hazards=2, success=success).world().mdp
    solution = policy_iteration(mdp, gamma)
    policy = greedy_policy(solution.q)
    np.testing.assert_allclose(value_iteration(mdp, gamma).q, solution.q, atol=1e-8)
    np.testing.assert_allclose(evaluate_policy(mdp, policy, gamma), solution.values, atol=1e-8)
    np.testing.assert_allclose(evaluate_horizon(mdp, policy, 3000, gamma), solution.values, atol=1e-6)


def test_a_large_world_is_solved_sparsely():
    mdp = Grid(("G" + "." * 99, *["." * 100] * 99), step_reward=-1).world().mdp
    assert policy_iteration(mdp, 1.0).values == pytest.approx(-np.add.outer(range(100), range(100)).ravel())


@pytest.mark.parametrize(("step_reward", "stuck"), [(-1, -np.inf), (0, 0), (1, np.inf)])
def test_a_policy_that_never_ends(step_reward, stuck):
    mdp = Grid(("S..G",), {"G": Tile(terminal=True, reward=5)}, ("left", "right"), step_reward).world().mdp
    assert evaluate_policy(mdp, np.array([0, 0, 1, 0]), 1.0).tolist() == [stuck, stuck, 5, 0]
    coin = np.array([[1, 0], [0.5, 0.5], [0, 1], [0, 0]])
    assert evaluate_policy(mdp, coin, 1.0)[1] == (stuck or 2.5)


@pytest.mark.parametrize("solve", SOLVERS)
def test_a_sealed_pocket_is_lost_without_spoiling_the_rest(solve):
    assert solve(Grid(("SG#.",), step_reward=-1).world().mdp, 1.0).values.tolist() == [-1, 0, 0, -np.inf]


@pytest.mark.parametrize("policy", [np.full(25, 4), np.full(25, -1), np.full((25, 4), 0.3), np.zeros(3)])
def test_a_malformed_policy_is_refused(policy):
    with pytest.raises(ValueError, match="policy"):
        evaluate_policy(GRID_DQN.world().mdp, policy, 0.9)


def test_greedy_policy_shares_ties_among_allowed_actions():
    policy = greedy_policy(np.array([[9.0, 1, 1, 0]]), np.array([[False, True, True, True]]))
    assert policy.tolist() == [[0, 0.5, 0.5, 0]]


def test_follow_stops_at_a_repeat_or_the_limit():
    mdp = Grid(("S...G",), actions=("left", "right"), success=0.8).world().mdp
    assert follow(mdp, np.array([1, 1, 0, 1, 1]), 0, 10) == [0, 1, 2, 1]
    assert follow(mdp, np.ones(5, dtype=int), 0, 2) == [0, 1, 2]


@pytest.mark.parametrize("solve", SOLVERS)
def test_windy(solve):
    mdp = WINDY.world().mdp
    solution = solve(mdp, 0.9)
    assert solution.values[24] == pytest.approx(3.87420489)
    assert follow(mdp, greedy_policy(solution.q), 24, 30)[-2:] == [28, 30]
    assert evaluate_horizon(mdp, np.full((31, 4), 0.25), 30)[24] == pytest.approx(0.04298345)
    assert [optimal_horizon(mdp, horizon)[24] for horizon in (9, 10)] == [0, 10]


@pytest.mark.parametrize("solve", SOLVERS)
def test_five_by_five(solve):
    solution = solve(GRID_DQN.world().mdp, 0.7)
    assert solution.values[:5] == pytest.approx([0, -5, -8.5, -10.95, -12.665])
    assert (solution.best_actions()[1:-1].sum(axis=1) > 1).sum() == 11


def test_cliff():
    mdp = CLIFF.world().mdp
    best = value_iteration(mdp, 1.0)
    assert best.values[0] == -13
    assert evaluate_policy(mdp, 0.9 * greedy_policy(best.q) + 0.025, 1.0)[0] == pytest.approx(-37.85476205)
    sarsa = epsilon_soft_optimum(mdp, 1.0, 0.1)
    assert sarsa.values[0] == pytest.approx(-19.995828439)
    assert sarsa.q[0] == pytest.approx([-20.995828439, -100, -17.779499478, -20.995828439])


@pytest.mark.parametrize("solve", SOLVERS)
@pytest.mark.parametrize(
    ("start", "wind", "p", "at_09", "at_1"),
    [
        ((0, 4), False, 1.0, -5.660890523, -6.0),
        ((0, 4), False, 0.7, -8.234898782, -15.134822667),
        ((0, 4), True, 1.0, -6.409786814, -8.026666667),
        ((0, 4), True, 0.7, -8.935151441, -23.075540744),
        ((3, 6), False, 1.0, -3.723788078, -1.0),
        ((3, 6), False, 0.7, -8.372547609, -16.511087387),
        ((3, 6), True, 1.0, -4.394566687, -3.026666667),
        ((3, 6), True, 0.7, -38.044970861, -46.505379528),
    ],
)
def test_stochastic(solve, start, wind, p, at_09, at_1):
    mdp = stochastic(start, wind, p).world().mdp
    assert [mdp.start @ solve(mdp, gamma).values for gamma in (0.9, 1)] == pytest.approx([at_09, at_1], abs=1e-6)


def test_planning_loads_no_heavy_library():
    program = "import sys, reference.hidden_rewards, reference.transforms; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True)
    assert {"numba", "torch", "scipy"}.isdisjoint(loaded.stdout.split())


@pytest.mark.parametrize("gamma", [0.9999, 1])
def test_a_lone_reward_at_the_end_of_10_000_states_is_found_in_a_few_rounds(monkeypatch, gamma):
    monkeypatch.setattr("reference.solvers._MAX_IMPROVEMENTS", 12)
    mdp = Grid(("S" + "." * 9998 + "G",), {"G": Tile(terminal=True, reward=1)}).world().mdp
    assert policy_iteration(mdp, gamma).values[0] == pytest.approx(gamma**9998)


@given(seeds, st.sampled_from([0.9, 1]))
def test_the_shortcut_changes_no_answer(seed, gamma):
    def solved():
        try:
            return policy_iteration(small_mdp(seed), gamma).values
        except NotConvergedError:
            return np.nan

    usual = solved()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("reference.solvers._ROUNDS_BEFORE_SHORTCUT", 0)
        np.testing.assert_allclose(solved(), usual, atol=1e-9)


def test_a_path_goes_on_where_the_likeliest_step_is_to_stay():
    assert follow(Grid(("S.G",), success=0.4).world().mdp, np.ones(3, dtype=int), 0, 10) == [0, 1, 2]
