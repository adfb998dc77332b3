"""The wrong tables that students' value iteration gives, each under a stable name."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from reference.mdp import MDP, Floats

_MOST_SWEEPS = 2000
_EARLY_SWEEPS = 12

_Best = Callable[[Floats], Floats]  # from Q to the value of each state


def wrong_tables(
    mdp: MDP, gamma: float, handouts_gamma: float, policy: Floats | None
) -> Iterator[tuple[str, Floats, Floats]]:
    """Q and V as each mistake leaves them, in value iteration or in the evaluation of `policy`."""

    def right(q: Floats) -> Floats:
        return np.asarray(q.max(axis=1) if policy is None else (policy * q).sum(axis=1))

    rewards = mdp.expected_rewards
    likeliest = np.arange(mdp.probabilities.shape[2]) == mdp.probabilities.argmax(axis=2, keepdims=True)
    staying = np.broadcast_to(np.arange(mdp.n_states)[:, None, None], mdp.next_states.shape)
    yield "min-for-max", *_swept(mdp, rewards, gamma, lambda q: q.min(axis=1))
    yield "mean-for-max", *_swept(mdp, rewards, gamma, lambda q: q.mean(axis=1))
    yield "max-for-policy", *_swept(mdp, rewards, gamma, lambda q: q.max(axis=1))
    yield "max-floored-at-zero", *_swept(mdp, rewards, gamma, lambda q: q.max(axis=1).clip(0))
    yield "no-discount", *_swept(mdp, rewards, 1, right)
    yield "gamma-ignored", *_swept(mdp, rewards, handouts_gamma, right)
    yield "reward-discounted", *_swept(mdp, gamma * rewards, gamma, right)
    yield "slip-ignored", *_swept(replace(mdp, probabilities=likeliest * 1.0), rewards, gamma, right)
    yield "bootstraps-from-same-state", *_swept(replace(mdp, next_states=staying), rewards, gamma, right)
    for sweeps in range(1, _EARLY_SWEEPS):
        yield "stops-early", *_swept(mdp, rewards, gamma, right, sweeps)


def _swept(mdp: MDP, rewards: Floats, gamma: float, best: _Best, sweeps: int = _MOST_SWEEPS) -> tuple[Floats, Floats]:
    q = np.zeros(rewards.shape)
    for _ in range(sweeps):
        q, previous = rewards + gamma * (mdp.probabilities * best(q)[mdp.next_states]).sum(axis=2), q
        if np.abs(q - previous).max() < 1e-9:
            break
    return q, best(q)
