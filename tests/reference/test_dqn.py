import numpy as np
import pytest

from reference.solvers import evaluate_policy, value_iteration
from tests.reference.worlds import GRID_DQN

dqn = pytest.importorskip("reference.dqn", exc_type=ModuleNotFoundError)


@pytest.mark.parametrize(("replay", "steps"), [(True, 2000), (False, 10_000)])
def test_dqn_learns_the_five_by_five_grid(replay, steps):
    world = GRID_DQN.world()
    run = dqn.train_dqn(world, steps, 0.7, seed=0, replay=replay)
    shortfall = value_iteration(world.mdp, 0.7).values - evaluate_policy(world.mdp, run.q.argmax(axis=1), 0.7)
    # Rounding differs between processors, so the same seed may leave a state or two wrong elsewhere.
    assert (shortfall > 1e-9).sum() <= 3
    assert run.returns[-50:].mean() > run.returns[:50].mean()


def test_the_seed_decides_the_run():
    first, again, other = (dqn.train_dqn(GRID_DQN.world(), 30, 0.7, seed, replay=True).q for seed in (1, 1, 2))
    assert np.array_equal(first, again) and not np.array_equal(first, other)
