"""The wrong tables that students' value iteration gives, each under a stable name."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from reference.mdp import MDP, Floats
from reference.solvers import evaluate_policy

_MOST_SWEEPS = 1000  # a mistake that has not settled by then goes unnamed
_EARLY_SWEEPS = 12
_EARLY_SWEEPS_IN_PLACE = 4

_Worth = Callable[[Floats], Floats]  # from Q to the value of each state


def wrong_tables(
    mdp: MDP, gamma: float, handouts_gamma: float, policy: Floats | None
) -> Iterator[tuple[str, Floats, Floats]]:
    """Q and V as each mistake leaves them, in value iteration or in the evaluation of `policy`."""

    def right(q: Floats) -> Floats:
        return np.asarray(q.max(axis=1) if policy is None else (policy * q).sum(axis=1))

    rewards = mdp.expected_rewards
    staying = np.broadcast_to(np.arange(mdp.n_states)[:, None, None], mdp.next_states.shape)
    likeliest = np.broadcast_to(mdp.dense_transitions().argmax(axis=2, keepdims=True), mdp.next_states.shape)
    yield "min-for-max", *_swept(mdp, rewards, gamma, lambda q: q.min(axis=1))
    yield "mean-for-max", *_swept(mdp, rewards, gamma, lambda q: q.mean(axis=1))
    if policy is None:
        yield "max-floored-at-zero", *_swept(mdp, rewards, gamma, lambda q: q.max(axis=1).clip(0))
        yield "no-discount", *_swept(mdp, rewards, 1, right)
    else:
        yield "max-for-policy", *_swept(mdp, rewards, gamma, lambda q: q.max(axis=1))
        undiscounted = evaluate_policy(mdp, policy, 1)  # a wandering policy would need very many sweeps
        if np.isfinite(undiscounted).all():
            yield "no-discount", rewards + _ahead(mdp, undiscounted), undiscounted
    yield "gamma-ignored", *_swept(mdp, rewards, handouts_gamma, right)
    yield "discounted-twice", *_swept(mdp, rewards, gamma**2, right)
    yield "reward-discounted", *_swept(mdp, gamma * rewards, gamma, right)
    yield "slip-ignored", *_swept(replace(mdp, next_states=likeliest), rewards, gamma, right)
    yield "bootstraps-from-same-state", *_swept(replace(mdp, next_states=staying), rewards, gamma, right)
    yield "rewards-only", rewards, right(rewards)
    for sweeps in range(2, _EARLY_SWEEPS + 1):
        yield "stops-early", *_swept(mdp, rewards, gamma, right, sweeps)
    for q, values in _sweeps_in_place(mdp, gamma, right):
        yield "stops-early", q, values
        yield "stops-early", rewards + gamma * _ahead(mdp, values), values


def _ahead(mdp: MDP, values: Floats, states: int | slice = slice(None)) -> Floats:
    return np.asarray((mdp.probabilities[states] * values[mdp.next_states[states]]).sum(axis=-1))


def _swept(mdp: MDP, rewards: Floats, gamma: float, worth: _Worth, sweeps: int = _MOST_SWEEPS) -> tuple[Floats, Floats]:
    q = np.zeros(rewards.shape)
    for _ in range(sweeps):
        q, previous = rewards + gamma * _ahead(mdp, worth(q)), q
        if np.abs(q - previous).max() < 1e-6:
            break
    return q, worth(q)


def _sweeps_in_place(mdp: MDP, gamma: float, worth: _Worth) -> Iterator[tuple[Floats, Floats]]:
    """Each state's new value is used at once by the states after it."""
    q, values = np.zeros(mdp.allowed.shape), np.zeros(mdp.n_states)
    for _ in range(_EARLY_SWEEPS_IN_PLACE):
        for state in range(mdp.n_states):
            q[state] = mdp.expected_rewards[state] + gamma * _ahead(mdp, values, state)
            values[state] = worth(q)[state]
        yield q.copy(), values.copy()
