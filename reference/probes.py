"""Small random MDPs on which every update rule leaves a different table."""

import numpy as np

from reference.mdp import MDP, World

LARGEST_REWARD = 150.0
LONGEST_EPISODE = 12

_TERMINALS = 2
_LEAST_LOSS = 100.0  # in a poor state
_CHANCES = (0.25, 0.45, 0.3)  # the first outcome is terminal


def probe_world(rng: np.random.Generator, n_states: int, n_actions: int, max_steps: int | None) -> World:
    """No state leads to itself, so it cannot matter whether an action is chosen before or after an update.

    Every episode terminates, and within `max_steps`, for code that has the handout's step cap typed in.
    """
    shape = (n_states, n_actions, len(_CHANCES))
    order = rng.permutation(n_states)
    ends, others = order[:_TERMINALS], order[_TERMINALS:]
    next_states = np.empty(shape, dtype=np.int64)
    shifts = rng.integers(1, len(others), (len(others), *shape[1:]))
    next_states[others] = others[(np.arange(len(others))[:, None, None] + shifts) % len(others)]
    next_states[:, :, 0] = rng.choice(ends, shape[:2])
    next_states[ends] = ends[:, None, None]
    terminal = np.isin(np.arange(n_states), ends)
    rewards = np.where(terminal[:, None, None], 0.0, rng.uniform(-LARGEST_REWARD, LARGEST_REWARD, shape))
    # Best values are mostly positive. A maximum that starts from 0 shows only in a state where none is.
    poor = others[: len(others) // 4]
    rewards[poor] = rng.uniform(-LARGEST_REWARD, -_LEAST_LOSS, rewards[poor].shape)
    mdp = MDP(
        next_states,
        np.broadcast_to(_CHANCES, shape).copy(),
        rewards,
        terminal,
        start=~terminal / len(others),
        allowed=np.ones(shape[:2], dtype=np.bool_),
    )
    return World(mdp, max_steps=min(max_steps or LONGEST_EPISODE, LONGEST_EPISODE), terminates_at_cap=True)
