from itertools import product

import numpy as np
import pytest

from reference.hidden_rewards import (
    generate_matrix,
    lookahead_path,
    matrix_world,
    optimal_gammas,
    optimal_path,
    path_return,
)
from reference.learners import Settings, learn
from reference.solvers import follow, greedy_policy
from reference.task1 import GAMMAS, SCHEDULES, most_exceptions, plausible_counts, task1_table

BY_RIGHT, BY_DOWN = [0, 2, 3], [0, 1, 3]


def two_by_two(right_first, then_down, down_first, then_right, back=-50):
    """Off-grid moves hold a large reward, which must count for nothing."""
    return matrix_world(
        [
            [999, right_first, down_first, 999],
            [back, then_right, 999, 999],
            [999, 999, then_down, back],
            [999] * 4,
        ]
    )


def test_the_optimal_path_can_change_with_gamma():
    world = two_by_two(8, 0, 0, 10)
    assert optimal_path(world, 0.7) == BY_RIGHT
    assert optimal_path(world, 0.9) == BY_DOWN
    early, late = (optimal_gammas(world, path, 0.7, 0.95) for path in (BY_RIGHT, BY_DOWN))
    assert (early[0], early[-1], late[0], late[-1]) == (0.7, 0.8, 0.8, 0.95)
    assert optimal_gammas(world, [0, 2], 0.7, 0.95) == ()
    assert path_return(world, BY_DOWN, 0.5) == 5


def test_negative_rewards_are_moves_like_any_other():
    assert optimal_path(two_by_two(-1, -1, -1, -2), 0.9) == BY_RIGHT


@pytest.mark.parametrize("gamma", [0.9, 1.0])
def test_no_path_is_optimal_where_circling_pays_more(gamma):
    world = two_by_two(5, 1, 5, 1, back=5)
    assert optimal_path(world, gamma) is None
    assert optimal_gammas(world, BY_RIGHT, 0.9, 1.0) == ()


@pytest.mark.parametrize("path", [[0, 3], [0, 0], [1, 2], [0, 1, 3, 3], [0, 4], [-1, 0]])
def test_a_path_must_be_made_of_moves(path):
    with pytest.raises(ValueError, match="state"):
        path_return(two_by_two(1, 1, 1, 1), path, 0.9)


@pytest.mark.parametrize("shape", [(4, 100), (99, 4), (400,), ()])
def test_a_matrix_of_the_wrong_shape_is_refused(shape):
    with pytest.raises(ValueError, match="such as 100x4"):
        matrix_world(np.zeros(shape))


def test_looking_further_ahead_finds_the_later_reward():
    world = two_by_two(8, 0, 0, 10)
    assert lookahead_path(world, 1, 1.0) == BY_RIGHT
    assert lookahead_path(world, 2, 1.0) == BY_DOWN
    assert lookahead_path(world, 2, 0.7, "right_down") == BY_RIGHT
    assert lookahead_path(two_by_two(8, 0, 0, 10, back=5), 1, 1.0, "any") == [0, 2, 0]


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(("side", "before_goal"), [("above", 98), ("left", 89)])
def test_a_generated_matrix_rewards_learning_and_not_looking_ahead(seed, side, before_goal):
    matrix = generate_matrix(np.random.default_rng(seed), enter_goal_from=side)
    world = matrix_world(matrix)
    assert (matrix[~world.mdp.allowed] == -1).all()
    assert (matrix[world.mdp.allowed] >= 1).all()
    path = optimal_path(world, 0.8)
    assert (len(path), path[-2]) == (19, before_goal)
    assert len(optimal_gammas(world, path, 0.7, 0.95)) == 101
    for lookahead in product((1, 2, 3), (0.7, 0.9, 1.0), ("right_down", "no_revisits", "any")):
        assert lookahead_path(world, *lookahead) != path

    rate = SCHEDULES["100/(100+k)"]
    form = {"alpha_schedule": rate, "epsilon_schedule": rate, "least_alpha": 0.005}
    q = learn(world, Settings("q_learning", 3000, 1, 0.9, 1, explore_non_greedy=True, **form), 0.0, seed).q
    assert follow(world.mdp, greedy_policy(q, world.mdp.allowed), 0, 100) == path


def test_a_range_of_gamma_that_no_matrix_meets_is_refused():
    with pytest.raises(ValueError, match="Narrow the range"):
        generate_matrix(np.random.default_rng(0), (0.0, 0.99))


def test_task1_where_every_program_finds_the_goal():
    world = two_by_two(1, 100, 1, 100)
    table = task1_table(world, seed=0)
    assert [(row.gamma, row.schedule) for row in table] == list(product(GAMMAS, SCHEDULES))
    # The last schedule takes alpha above 2 in a trial's first steps, which here are nearly all of them.
    assert {row.reached for row in table if row.schedule != "(1+5 log k)/k"} == {10}
    assert table == task1_table(world, seed=0)
    assert plausible_counts(world, seed=0)["100/(100+k)", 0.9] == (3, 10)


def test_more_agreeing_runs_allow_fewer_exceptions():
    assert [most_exceptions(agreed, 10, 1e-6) for agreed in (5, 20, 100, 1000)] == [10, 8, 5, 2]
