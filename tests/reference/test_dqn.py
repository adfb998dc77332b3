from dataclasses import replace

import numpy as np
import pytest

from reference.dqn import train_dqn
from reference.solvers import evaluate_policy, value_iteration
from tests.reference.worlds import GRID_DQN

HIDDEN = (32, 8, 16)


@pytest.mark.parametrize(("replay", "steps"), [(True, 1500), (False, 4000)])
def test_dqn_learns_the_five_by_five_grid(replay, steps):
    world = GRID_DQN.world()
    runs = train_dqn(world, HIDDEN, steps, 0.7, seed=0, replay=replay, runs=7)
    optimum = value_iteration(world.mdp, 0.7).values
    wrong = [(optimum - evaluate_policy(world.mdp, run.q.argmax(axis=1), 0.7) > 1e-9).sum() for run in runs]
    assert np.median(wrong) <= 3
    assert sum(run.trace.returns()[-30:].mean() - run.trace.returns()[:30].mean() for run in runs) > 0


def test_the_seed_decides_the_run():
    first, again, other = (train_dqn(GRID_DQN.world(), HIDDEN, 30, 0.7, seed, replay=True)[0].q for seed in (1, 1, 2))
    assert np.array_equal(first, again) and not np.array_equal(first, other)


def test_each_run_keeps_to_the_step_cap():
    for run in train_dqn(replace(GRID_DQN, max_steps=3).world(), HIDDEN, 60, 0.7, seed=0, replay=False, runs=3):
        trace = run.trace
        assert trace.returns().min() == -15 and trace.truncated.any()
        assert np.array_equal(trace.states[1:][~trace.first[1:]], trace.next_states[:-1][~trace.first[1:]])
