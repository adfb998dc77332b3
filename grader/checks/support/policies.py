"""Judging a policy by its exact value, so that tied actions are equally right."""

import numpy as np

from grader.worlds.base import Instance
from reference.mdp import Flags, Floats
from reference.solvers import evaluate_policy

_TIED = 1e-7  # relative to the size of the optimal values


def optimal_actions(instance: Instance, gamma: float) -> Flags:
    solution = instance.solution(gamma)
    return solution.best_actions(_tie(solution.values))


def greedy_actions(q: Floats) -> Flags:
    """One action a state: the first of the best, as argmax gives it."""
    return np.asarray(np.arange(q.shape[1]) == q.argmax(axis=1, keepdims=True))


def start_value(instance: Instance, values: Floats) -> float:
    start = instance.world.mdp.start
    return float(start[start > 0] @ values[start > 0])


def policy_share(instance: Instance, actions: Flags, gamma: float) -> tuple[float, float]:
    """The policy's value at the start, and how far that is from acting at random, 0, to the optimum, 1."""
    mdp, optimal_values = instance.world.mdp, instance.solution(gamma).values
    optimum = start_value(instance, optimal_values)
    value = start_value(instance, evaluate_policy(mdp, actions.argmax(axis=1), gamma))
    if value >= optimum - _tie(optimal_values):
        return value, 1.0
    at_random = start_value(instance, evaluate_policy(mdp, np.full(actions.shape, 1 / mdp.n_actions), gamma))
    return value, share_between(at_random, value, optimum)


def share_between(blind: float, value: float, optimum: float) -> float:
    """Below 1, for a value that is known to fall short."""
    return min((value - blind) / (optimum - blind), 0.999) if -np.inf < blind < value else 0.0


def _tie(values: Floats) -> float:
    return _TIED * max(float(np.abs(values[np.isfinite(values)]).max()), 1e-2)
