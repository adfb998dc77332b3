"""Exact values of policies, and optimal ones.

At gamma 1 a value is the expected total reward. A policy that never ends is then worth what it earned
if its rewards stop, and is infinite if they do not.
"""

from dataclasses import dataclass, replace

import numpy as np

from reference.graphs import UNREACHED, distances_to, leads_to, stays_within, sustainable
from reference.mdp import MDP, Flags, Floats, Integers

_LARGEST_DENSE = 300  # states; above this a sparse solve is quicker
_MAX_SWEEPS = 200_000
_SWEEPS_BEFORE_SUSPICION = 200
_MAX_IMPROVEMENTS = 10_000
_ROUNDS_BEFORE_SHORTCUT = 8
_SETTLED = 4e-15  # a change this small, relative to the largest value, is rounding
_IMPROVEMENT = 1e-12  # the least relative gain for which a policy changes its action
_ALMOST_ONE = 1 - 1e-9  # at this discount, (1 - gamma) * value is the long-run reward a step
_LEAST_GAIN = 1e-6  # relative to the largest reward


class NotConvergedError(ArithmeticError):
    """The optimal values are not finite, or were not found."""


@dataclass(frozen=True, eq=False)
class Solution:
    values: Floats  # (states,)
    q: Floats  # (states, actions), -inf where an action is not allowed

    def best_actions(self, tolerance: float = 1e-9) -> Flags:
        """Every action that is worth as much as its state's best."""
        return np.asarray((self.q >= self.q.max(axis=1, keepdims=True) - tolerance) & (self.q > -np.inf))


def value_iteration(mdp: MDP, gamma: float) -> Solution:
    _check_gamma(gamma)
    # Undiscounted, the Bellman equation can have many solutions. Rising from a real policy's values
    # finds the least of them that a policy can earn, which is the optimum.
    values = np.zeros(mdp.n_states) if gamma < 1 else evaluate_policy(mdp, _cautious_policy(mdp), 1)
    finite = np.isfinite(values)
    if not finite.all():
        _require_bounded(mdp, values)
    for sweep in range(_MAX_SWEEPS):
        q = _backup(mdp, values, gamma)
        previous, values = values, q.max(axis=1)
        if np.abs(values[finite] - previous[finite]).max() <= _SETTLED * _scale(values):
            return Solution(values, q)
        if gamma == 1 and sweep == _SWEEPS_BEFORE_SUSPICION:
            policy_iteration(mdp, gamma)  # raises if the values would grow without end
    raise NotConvergedError(f"Value iteration did not settle in {_MAX_SWEEPS:,} sweeps at gamma {gamma}.")


def policy_iteration(mdp: MDP, gamma: float, initial: Integers | None = None) -> Solution:
    """Below gamma 1, an `initial` policy that is nearly optimal saves most of the work."""
    _check_gamma(gamma)
    policy = _cautious_policy(mdp) if initial is None or gamma == 1 else initial
    states = np.arange(mdp.n_states)
    for done in range(_MAX_IMPROVEMENTS):
        if done == _ROUNDS_BEFORE_SHORTCUT:
            policy = _with_shortcut(mdp, policy, gamma)
        values = evaluate_policy(mdp, policy, gamma)
        _refuse_endless_gain(values)
        q = _backup(mdp, values, gamma)
        better = q.max(axis=1) > q[states, policy] + _IMPROVEMENT * _scale(values)
        if not better.any():
            _require_bounded(mdp, values)
            return Solution(values, q)
        policy = np.where(better, q.argmax(axis=1), policy)
    raise NotConvergedError(f"Policy iteration did not settle in {_MAX_IMPROVEMENTS:,} rounds.")


def epsilon_soft_optimum(mdp: MDP, gamma: float, epsilon: float) -> Solution:
    """SARSA's fixed point: the best policy that, with probability epsilon, takes any allowed action."""
    if not 0 <= epsilon <= 1:
        raise ValueError(f"epsilon must be from 0 to 1, and is {epsilon}.")
    shape = (mdp.n_states, mdp.n_actions, mdp.next_states[0].size)
    uniform = mdp.allowed / mdp.allowed.sum(axis=1, keepdims=True)

    def joined(own: Floats | Integers, any_action: Floats | Integers) -> Floats:
        return np.concatenate([own, np.broadcast_to(any_action.reshape(shape[0], 1, -1), shape)], axis=2)

    # Exploration becomes part of the world, whose plain optimum is then the answer.
    exploring = replace(
        mdp,
        next_states=joined(mdp.next_states, mdp.next_states).astype(np.int64),
        probabilities=joined((1 - epsilon) * mdp.probabilities, epsilon * uniform[:, :, None] * mdp.probabilities),
        rewards=joined(mdp.rewards, mdp.rewards),
    )
    values = policy_iteration(exploring, gamma).values
    return Solution(values, _backup(mdp, values, gamma))


def evaluate_policy(mdp: MDP, policy: Integers | Floats, gamma: float) -> Floats:
    """The value of each state. The policy is an action for each state, or (states, actions) probabilities.

    At gamma 1, a state that may fall into a loop that loses, or whose total has no limit, is worth -inf.
    One whose only loops gain is worth inf.
    """
    _check_gamma(gamma)
    chances = _action_chances(mdp, policy)
    rewards = (chances * mdp.expected_rewards).sum(axis=1)
    if gamma < 1:
        return _solve(mdp, chances, rewards, gamma, ~mdp.terminal)
    taken = chances > 0
    earning = leads_to(mdp, rewards != 0, taken)
    trapped = ~leads_to(mdp, ~earning, taken)
    if not trapped.any():
        return _solve(mdp, chances, rewards, 1, earning)
    endless = losing = leads_to(mdp, trapped, taken)
    if (rewards[trapped] > 0).any():
        gains = (1 - _ALMOST_ONE) * _solve(mdp, chances, rewards, _ALMOST_ONE, trapped)
        losing = leads_to(mdp, trapped & (gains <= _LEAST_GAIN * np.abs(rewards[trapped]).max()), taken)
    values = _solve(mdp, chances, rewards, 1, earning & ~endless)
    values[endless] = np.inf
    values[losing] = -np.inf
    return values


def evaluate_horizon(mdp: MDP, policy: Integers | Floats, horizon: int, gamma: float = 1.0) -> Floats:
    """The value of each state when the episode is cut off after `horizon` steps."""
    chances = _action_chances(mdp, policy)
    rewards = (chances * mdp.expected_rewards).sum(axis=1)
    sources, targets, weights = _chain(mdp, chances)
    values = np.zeros(mdp.n_states)
    for _ in range(horizon):
        values = rewards + gamma * np.bincount(sources, weights * values[targets], mdp.n_states)
    return values


def optimal_horizon(mdp: MDP, horizon: int, gamma: float = 1.0) -> Floats:
    """The most that each state can earn in `horizon` steps, by a policy that may watch the clock."""
    values = np.zeros(mdp.n_states)
    for _ in range(horizon):
        values = _backup(mdp, values, gamma).max(axis=1)
    return values


def greedy_policy(q: Floats, allowed: Flags | None = None) -> Floats:
    """Probabilities, of shape (states, actions), that are shared equally among each state's best actions."""
    if np.isnan(q).any():
        raise ValueError("A table that holds NaN has no greedy policy.")
    candidates = np.ones(q.shape, dtype=np.bool_) if allowed is None else allowed
    best = candidates & (q == np.where(candidates, q, -np.inf).max(axis=1, keepdims=True))
    return np.asarray(best / best.sum(axis=1, keepdims=True))


def follow(mdp: MDP, policy: Integers | Floats, start: int, limit: int) -> list[int]:
    """The states met in at most `limit` steps, by the likeliest action and then the likeliest outcome that moves.

    The path ends with its first terminal or repeated state.
    """
    actions = _action_chances(mdp, policy).argmax(axis=1)
    path, seen = [int(start)], set[int]()
    while len(path) <= limit and not mdp.terminal[state := path[-1]] and state not in seen:
        seen.add(state)
        outcomes = mdp.next_states[state, actions[state]]
        # Several outcomes can be one state, as when two slips both meet a wall.
        totals = (outcomes[:, None] == outcomes) @ mdp.probabilities[state, actions[state]]
        ranks = [
            (total > 0 and to != state, round(total, 9), to not in seen)
            for to, total in zip(outcomes, totals, strict=True)
        ]
        path.append(int(outcomes[ranks.index(max(ranks))]))
    return path


def _check_gamma(gamma: float) -> None:
    if not 0 <= gamma <= 1:
        raise ValueError(f"gamma must be from 0 to 1, and is {gamma}.")


def _scale(values: Floats) -> float:
    return float(np.abs(values).max(where=np.isfinite(values), initial=0))


def _backup(mdp: MDP, values: Floats, gamma: float) -> Floats:
    ahead = values[mdp.next_states]
    if not np.isfinite(values).all():
        ahead[mdp.probabilities == 0] = 0  # 0 * inf would be NaN
    q = mdp.expected_rewards + gamma * np.einsum("sao,sao->sa", mdp.probabilities, ahead)
    return np.where(mdp.allowed, q, -np.inf)


def _action_chances(mdp: MDP, policy: Integers | Floats) -> Floats:
    """A checked policy as probabilities. Terminal states take no action, whatever the policy says."""
    given = np.asarray(policy)
    if given.shape == (mdp.n_states,):
        given = given[:, None] == np.arange(mdp.n_actions)
    elif given.shape != mdp.allowed.shape:
        raise ValueError(f"A policy has the shape ({mdp.n_states},) or {mdp.allowed.shape}, not {given.shape}.")
    chances = np.where(mdp.terminal[:, None], 0.0, given)
    valid = (np.abs(chances.sum(axis=1) - 1) <= 1e-9) & (chances >= 0).all(axis=1)
    valid &= (mdp.allowed | (chances == 0)).all(axis=1)
    if not (valid | mdp.terminal).all():
        state = np.argmin(valid | mdp.terminal)
        raise ValueError(f"In state {state} the policy is not a choice among the allowed actions.")
    return chances


def _chain(mdp: MDP, chances: Floats) -> tuple[Integers, Integers, Floats]:
    """The source, target and probability of each step that a policy can take."""
    weights = chances[:, :, None] * mdp.probabilities
    possible = weights > 0
    return np.nonzero(possible)[0], mdp.next_states[possible], weights[possible]


def _solve(mdp: MDP, chances: Floats, rewards: Floats, gamma: float, unknown: Flags) -> Floats:
    """Solve v = r + gamma P v for the unknown states. The others are worth 0."""
    n = mdp.n_states
    sources, targets, weights = _chain(mdp, chances * unknown[:, None])
    known_terms = np.where(unknown, rewards, 0.0)
    if n <= _LARGEST_DENSE:
        steps = np.bincount(sources * n + targets, gamma * weights, n * n).reshape(n, n)
        values = np.linalg.solve(np.eye(n) - steps, known_terms)
    else:
        from scipy.sparse import csc_array, eye_array
        from scipy.sparse.linalg import spsolve

        sparse_steps = csc_array((gamma * weights, (sources, targets)), shape=(n, n))
        values = spsolve(eye_array(n, format="csc") - sparse_steps, known_terms)
    return np.where(unknown, values, 0.0)


def _cautious_policy(mdp: MDP) -> Integers:
    """A policy whose rewards surely stop, from every state where that is possible.

    It idles wherever idling is free for ever, and elsewhere heads for such a state or a terminal one.
    """
    idle = sustainable(mdp, mdp.allowed & (mdp.expected_rewards == 0))
    resting = np.asarray(idle.any(axis=1))

    safe = mdp.allowed
    while True:
        distance = distances_to(mdp, resting, safe)
        narrowed = safe & stays_within(mdp, distance != UNREACHED)
        if (narrowed == safe).all():
            break
        safe = sustainable(mdp, narrowed)

    return np.asarray(np.where(resting, idle.argmax(axis=1), _heading(mdp, distance, safe)))


def _heading(mdp: MDP, distance: Integers, actions: Flags) -> Integers:
    """In each state, one of the flagged actions that may lessen the distance, if there is one."""
    # An action that only slips nearer could take astronomically long, so prefer the best on average.
    ahead = np.where(distance == UNREACHED, mdp.n_states, distance)[mdp.next_states]
    nearer = actions & ((ahead < distance[:, None, None]) & (mdp.probabilities > 0)).any(axis=2)
    heading = np.where(nearer, (mdp.probabilities * ahead).sum(axis=2), np.inf).argmin(axis=1)
    return np.asarray(np.where(nearer.any(axis=1), heading, mdp.allowed.argmax(axis=1)))


def _with_shortcut(mdp: MDP, policy: Integers, gamma: float) -> Integers:
    """The policy, but making straight for the largest reward from wherever that is worth more.

    News of a lone reward otherwise travels one step a round, and a long maze would take thousands of rounds.
    """
    rewards = np.where(mdp.allowed, mdp.expected_rewards, -np.inf)
    richest = (rewards.max(axis=1) == rewards[~mdp.terminal].max()) & ~mdp.terminal
    straight = np.where(
        richest, rewards.argmax(axis=1), _heading(mdp, distances_to(mdp, richest, mdp.allowed), mdp.allowed)
    )
    old, new = (evaluate_policy(mdp, each, gamma) for each in (policy, straight))
    return np.asarray(np.where(new > old + _IMPROVEMENT * _scale(old), straight, policy))


def _refuse_endless_gain(values: Floats) -> None:
    if np.isposinf(values).any():
        raise NotConvergedError(
            f"The optimum is unbounded at gamma 1: from state {np.isposinf(values).argmax()}, "
            "a policy can collect reward for ever. Use a gamma below 1."
        )


def _require_bounded(mdp: MDP, values: Floats) -> None:
    """Let -inf stand only where no policy does better, and only away from the start."""
    _refuse_endless_gain(values)
    lost = np.isneginf(values)
    if (mdp.expected_rewards[lost] > 0).any():
        # No action looks better than another among infinite values, so a loop that gains could hide here.
        farsighted = policy_iteration(mdp, 1 - _LEAST_GAIN).q.argmax(axis=1)
        _refuse_endless_gain(evaluate_policy(mdp, farsighted, 1))
    if mdp.start[lost].any():
        raise NotConvergedError(
            f"The optimum is unbounded at gamma 1: from state {(lost & (mdp.start > 0)).argmax()}, no policy "
            "is sure to end the episode, and each may lose for ever. Is a terminal state within reach?"
        )
