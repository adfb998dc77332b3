import gymnasium
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reference.graphs import leads_to
from reference.grids import COMPASS, Grid, Tile
from reference.random_grids import random_grid
from reference.solvers import policy_iteration, value_iteration
from reference.transforms import from_transition_table, from_transitions, listed, permuted, reachable
from tests.reference.worlds import WINDY, stochastic


def outcomes(grid, state, direction):
    row = grid.world().mdp.dense_transitions()[state, grid.actions.index(direction)]
    return {int(reached): round(row[reached], 9) for reached in np.flatnonzero(row)}


def gymnasium_mdp(name, **options):
    env = gymnasium.make(name, **options).unwrapped
    return from_transition_table(env.P, env.initial_state_distrib)


def test_slips_go_to_the_agents_own_left_and_right():
    grid = Grid(("...",) * 3, success=0.6, left_bias=0.75)
    assert outcomes(grid, 4, "up") == {1: 0.6, 3: 0.3, 5: 0.1}
    assert outcomes(grid, 4, "down") == {7: 0.6, 5: 0.3, 3: 0.1}


def test_a_push_is_added_to_the_move_before_the_edge_stops_it():
    assert outcomes(WINDY, 26, "down") == {26: 1}
    assert outcomes(WINDY, 26, "right") == {21: 1}
    assert outcomes(WINDY, 8, "up") == {2: 1}


def test_a_push_stops_at_a_wall():
    assert outcomes(Grid((">.#..",), {">": Tile(push="right", push_strength=3)}), 0, "up") == {1: 1}


def test_a_gust_does_not_blow_the_agent_off_an_exit():
    grid = Grid(("SE..",), {"E": Tile(exit_reward=1)}, gust=0.5)
    assert outcomes(grid, 0, "right") == {1: 1}
    assert outcomes(grid, 1, "left") == {4: 1}
    assert outcomes(grid, 3, "left") == {2: 0.5, 3: 0.5}


def test_a_given_start_replaces_the_start_tile_everywhere():
    grid = Grid(("S.R.G",), {"R": Tile(teleport="S")}, start=(0, 3))
    assert grid.world().layout.rows == ("..RSG",)
    assert grid.world().mdp.start.tolist() == [0, 0, 0, 1, 0]
    assert outcomes(grid, 2, "left") == {3: 1}


def test_the_start_is_uniform_over_start_tiles_or_else_open_cells():
    assert Grid(("S.SG",)).world().mdp.start.tolist() == [0.5, 0, 0.5, 0]
    assert Grid((".#.G",)).world().mdp.start.tolist() == [0.5, 0, 0.5, 0]


@pytest.mark.parametrize(
    ("grid", "message"),
    [
        (Grid(()), "empty"),
        (Grid(("S..", ".G")), "row 1 has 2 cells"),
        (Grid(("S?G",)), r"'\?' at \(0, 1\)"),
        (Grid(("SG",), success=1.5), "success is a probability"),
        (Grid(("SG",), start=(0, 2)), "outside the 1x2 map"),
        (Grid(("SG",), start=(0, 1)), "cannot stand"),
        (Grid(("#G",)), "no cell to start on"),
        (Grid(("SG",), actions=("up", "up")), "twice"),
        (Grid(("SG",), actions=("north",)), "not a direction"),
        (Grid(("RG",), {"R": Tile(teleport="S")}), "there 0 times"),
        (Grid(("..CG",), {"C": Tile(sends_back=True)}), "needs one start"),
        (Grid(("SX",), {"X": Tile(terminal=True, exit_reward=1)}), "both terminal and exit_reward"),
    ],
)
def test_a_faulty_grid_names_its_fault(grid, message):
    with pytest.raises(ValueError, match=message):
        grid.world()


@pytest.mark.parametrize("gamma", [0.9, 1.0])
def test_gymnasiums_cliff(gamma):
    rows = (*["." * 12] * 3, "SCCCCCCCCCCG")
    ours = Grid(rows, {"C": Tile(reward=-100, sends_back=True)}, step_reward=-1).world().mdp
    theirs = gymnasium_mdp("CliffWalking-v1")
    np.testing.assert_allclose(ours.dense_transitions(), theirs.dense_transitions())
    np.testing.assert_allclose(value_iteration(ours, gamma).q, policy_iteration(theirs, gamma).q)
    assert policy_iteration(theirs, gamma).values[36] == pytest.approx(-sum(gamma**k for k in range(13)))


@pytest.mark.parametrize(("gamma", "start_value"), [(0.99, 0.542026), (1.0, 14 / 17)])
def test_gymnasiums_frozen_lake(gamma, start_value):
    legend = {"H": Tile(terminal=True), "G": Tile(terminal=True, reward=1)}
    grid = Grid(("S...", ".H.H", "...H", "H..G"), legend, ("left", "down", "right", "up"), success=1 / 3)
    ours, theirs = grid.world().mdp, gymnasium_mdp("FrozenLake-v1")
    np.testing.assert_allclose(ours.dense_transitions(), theirs.dense_transitions())
    np.testing.assert_allclose(value_iteration(ours, gamma).q, policy_iteration(theirs, gamma).q, atol=1e-9)
    assert value_iteration(theirs, gamma).values[0] == pytest.approx(start_value, abs=1e-6)


def test_taxis_drop_off_ends_the_episode():
    taxi = gymnasium_mdp(max(name for name in gymnasium.registry if name.startswith("Taxi-")))
    assert taxi.start @ policy_iteration(taxi, 1.0).values == pytest.approx(7.93)


def test_a_state_that_is_both_ended_in_and_passed_through_stays_open():
    table = {0: {0: [(0.5, 1, 5, True), (0.5, 1, 0, False)]}, 1: {0: [(1.0, 0, 1, True)]}}
    mdp = from_transition_table(table, [1, 0])
    assert mdp.terminal.tolist() == [False, False, True]
    assert policy_iteration(mdp, 1.0).values.tolist() == [3, 1, 0]


def test_dense_matrices_give_the_same_world():
    mdp = stochastic(wind=True, p=0.7).world().mdp
    dense = mdp.dense_transitions()
    rebuilt = from_transitions(listed(dense, mdp.expected_rewards), mdp.terminal, mdp.start)
    np.testing.assert_allclose(policy_iteration(rebuilt, 0.9).q, policy_iteration(mdp, 0.9).q)
    dense[4, 2] *= 0.9
    with pytest.raises(ValueError, match=r"State 4, action 2 has probabilities that sum to 0\.9,"):
        from_transitions(listed(dense, mdp.expected_rewards), mdp.terminal, mdp.start)


def test_a_permuted_world_draws_the_same_picture():
    def picture(world):
        q, layout = policy_iteration(world.mdp, 0.9).q, world.layout
        return {
            (cell, direction): q[state, action]
            for state, cell in enumerate(layout.cells)
            for action, direction in enumerate(layout.directions)
        }

    world = WINDY.world()
    other = permuted(world, np.random.default_rng(1))
    assert other.layout.cells != world.layout.cells
    assert other.layout.cells[other.mdp.start.argmax()] == (4, 0)
    assert picture(other) == pytest.approx(picture(world))


def test_the_wind_keeps_the_agent_from_one_cell():
    assert np.flatnonzero(~reachable(WINDY.world().mdp)).tolist() == [27]


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.integers(0, 2**32), st.integers(4, 9), st.floats(0, 0.5), st.sampled_from([COMPASS, COMPASS[1:3]]))
def test_every_open_cell_of_a_random_grid_can_reach_a_goal(seed, rows, walls, actions):
    grid = random_grid(np.random.default_rng(seed), rows, 6, walls=walls, goals=2, hazards=3, actions=actions)
    symbols, mdp = np.array(list("".join(grid.rows))), grid.world().mdp
    assert [(symbols == symbol).sum() for symbol in "GH#"] == [2, 3, round(walls * rows * 6)]
    assert leads_to(mdp, symbols == "G", mdp.allowed)[symbols == "."].all()
