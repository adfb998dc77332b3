"""Steps a second of CPU time: the compiled learner against a plain NumPy loop, on the cliff.

Run: python benchmarks/learner.py
"""

import statistics
import time
from collections.abc import Callable

import numpy as np

from reference.grids import Grid, Tile
from reference.learners import Settings, learn

CLIFF = Grid(("SCCCCCCCCCCG", *["." * 12] * 3), {"C": Tile(terminal=True, reward=-100)}, step_reward=-1).world()
SETTINGS = Settings("q_learning", episodes=5000, alpha=0.5, gamma=1.0, epsilon=0.1)
REPEATS = 7


def compiled(seed: int) -> int:
    return int(learn(CLIFF, SETTINGS, 0.0, seed).steps.sum())


def numpy_loop(seed: int) -> int:
    """Reads the world's table directly and takes the first of tied actions, both of which favour it."""
    rng, mdp = np.random.default_rng(seed), CLIFF.mdp
    q, steps = np.zeros(mdp.allowed.shape), 0
    for _ in range(SETTINGS.episodes):
        state = 0
        while not mdp.terminal[state]:
            action = rng.integers(mdp.n_actions) if rng.random() < SETTINGS.epsilon else np.argmax(q[state])
            reached = mdp.next_states[state, action, 0]
            target = mdp.rewards[state, action, 0] + SETTINGS.gamma * np.max(q[reached])
            q[state, action] += SETTINGS.alpha * (target - q[state, action])
            state, steps = reached, steps + 1
    return steps


def steps_a_second(train: Callable[[int], int]) -> float:
    rates = []
    for seed in range(REPEATS):
        began = time.thread_time()
        rates.append(train(seed) / (time.thread_time() - began))
    return statistics.median(rates)


if __name__ == "__main__":
    compiled(0)  # compile, or load the compiled code
    fast, slow = steps_a_second(compiled), steps_a_second(numpy_loop)
    print(f"compiled learner {fast:14,.0f} steps/s")
    print(f"NumPy loop       {slow:14,.0f} steps/s")
    print(f"{fast / slow:.0f} times as fast (medians of {REPEATS} runs)")
