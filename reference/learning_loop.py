"""The compiled loop behind reference.learners. It checks nothing, so nothing else should call it."""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar, cast

import numba
import numpy as np

from reference.mdp import Flags, Floats, Integers

Q_LEARNING, SARSA, EXPECTED_SARSA, N_STEP_SARSA, FIRST_VISIT, EVERY_VISIT = range(6)

Function = TypeVar("Function", bound=Callable[..., object])


class Form(NamedTuple):
    """Settings as plain numbers of fixed types, so that the loop is compiled once."""

    rule: int
    alpha: float
    averages: bool
    gamma: float
    epsilon: float
    temperature: float  # 0 for epsilon-greedy
    explore_non_greedy: bool
    random_ties: bool
    bootstrap_at_cap: bool
    decay_by_step: bool
    largest_alpha: float
    least_alpha: float
    settled: float  # negative to train for every episode
    max_steps: int
    step_budget: int


def _compiled(function: Function) -> Function:
    # The loop allocates no array, and counting references to those it is given would halve its speed.
    options: dict[str, Any] = {"nogil": True, "error_model": "numpy", "_nrt": False}
    try:
        return cast(Function, numba.njit(cache=True, **options)(function))
    except RuntimeError:  # neither this folder nor the user's cache is writable
        return cast(Function, numba.njit(**options)(function))


def _inlined(function: Function) -> Function:
    return cast(Function, numba.njit(inline="always")(function))


@_inlined
def _best(q: Floats, options: Integers, count: int, state: int) -> tuple[int, float, int]:
    """The place among the options of the first best action, its value, and how many share that value."""
    place, value, ties = 0, q[state, options[state, 0]], 1
    for other in range(1, count):
        candidate = q[state, options[state, other]]
        if candidate > value:
            place, value, ties = other, candidate, 1
        elif candidate == value:
            ties += 1
    return place, value, ties


@_inlined
def _softmax_weight(value: float, best: float, temperature: float) -> float:
    return np.exp((value - best) / temperature)  # type: ignore[no-any-return]


@_inlined
def _choose(
    q: Floats, options: Integers, count: int, state: int, epsilon: float, form: Form, rng: np.random.Generator
) -> int:
    place, best, ties = _best(q, options, count, state)
    if form.temperature > 0:
        total = 0.0
        for other in range(count):
            weight = _softmax_weight(q[state, options[state, other]], best, form.temperature)
            total += weight
            if rng.random() * total < weight:  # leaves each action chosen in proportion to its weight
                place = other
    else:
        if ties > 1 and form.random_ties:
            for _ in range(int(rng.random() * ties)):
                place += 1
                while q[state, options[state, place]] != best:
                    place += 1
        if count > 1 and rng.random() < epsilon:
            if form.explore_non_greedy:
                place = (place + 1 + int(rng.random() * (count - 1))) % count
            else:
                place = int(rng.random() * count)
    return options[state, place]  # type: ignore[no-any-return]


@_inlined
def _expected(q: Floats, options: Integers, count: int, state: int, epsilon: float, form: Form) -> float:
    """The mean value of the action that _choose would take."""
    best = _best(q, options, count, state)[1]
    total, weights = 0.0, 0.0
    for place in range(count):
        value = q[state, options[state, place]]
        weight = _softmax_weight(value, best, form.temperature) if form.temperature > 0 else 1.0
        total += weight * value
        weights += weight
    if form.temperature > 0:
        return total / weights
    explored = (total - best) / (count - 1) if form.explore_non_greedy and count > 1 else total / count
    return (1 - epsilon) * best + epsilon * explored


@_inlined
def _rates(decay: Floats, episode: int, step: int, form: Form) -> tuple[float, float]:
    k = min(step if form.decay_by_step else episode, len(decay) - 1)
    return min(form.alpha * decay[k, 0], form.largest_alpha), min(form.epsilon * decay[k, 1], 1.0)


@_inlined
def _largest_change(q: Floats, before: Floats) -> float:
    """Also brings `before` up to date."""
    largest = 0.0
    for state in range(q.shape[0]):
        for action in range(q.shape[1]):
            largest = max(largest, abs(q[state, action] - before[state, action]))
            before[state, action] = q[state, action]
    return largest


@_inlined
def _n_step_update(
    q: Floats, cells: Integers, paid: Floats, start: int, end: int, ahead: float, alpha: float, gamma: float
) -> None:
    """Of the step `start`, from the rewards up to the step `end` and what lies ahead of that."""
    for step in range(end - 1, start - 1, -1):
        ahead = paid[step % len(paid)] + gamma * ahead
    state, action = cells[start % len(paid), 0], cells[start % len(paid), 1]
    q[state, action] += alpha * (ahead - q[state, action])


@_inlined
def _monte_carlo_update(
    q: Floats, cells: Integers, paid: Floats, tallies: Integers, length: int, alpha: float, form: Form
) -> None:
    for step in range(length - 1, -1, -1):
        tallies[cells[step, 0], cells[step, 1], 0] = step
    total = 0.0
    for step in range(length - 1, -1, -1):
        state, action, total = cells[step, 0], cells[step, 1], paid[step] + form.gamma * total
        if form.rule == EVERY_VISIT or tallies[state, action, 0] == step:
            tallies[state, action, 1] += 1
            q[state, action] += (1 / tallies[state, action, 1] if form.averages else alpha) * (total - q[state, action])


@_compiled
def run(
    next_states: Integers,
    outcome_bounds: Floats,  # cumulative probabilities that end at exactly 1
    rewards: Floats,
    terminal: Flags,
    start_states: Integers,
    start_bounds: Floats,
    options: Integers,  # each state's allowed actions, first in its row
    counts: Integers,  # how many those are
    decay: Floats,  # (k, 2): the factors on alpha and epsilon
    form: Form,
    rng: np.random.Generator,
    cells: Integers,  # room for the state and action of each step that waits for its update
    paid: Floats,  # and for its reward
    tallies: Integers,  # zeros, (states, actions, 2): for the step of the first visit, and the count of returns
    q: Floats,
    before: Floats,
    returns: Floats,
    steps: Integers,
    visits: Integers,
    record: Integers,  # (steps, 3): state, action and outcome, for as many steps as fit
) -> tuple[int, float]:
    """Fill q and the arrays after it. Returns the episodes run, and the last one's largest change."""
    taken, change = 0, np.inf
    for episode in range(len(returns)):
        state, action = start_states[np.searchsorted(start_bounds, rng.random(), side="right")], -1
        visits[state] += 1
        step, earned = 0, 0.0
        while step < form.max_steps and taken < form.step_budget and not terminal[state]:
            alpha, epsilon = _rates(decay, episode, step, form)
            if alpha < form.least_alpha:
                break
            if action < 0:
                action = _choose(q, options, counts[state], state, epsilon, form, rng)
            outcome = 0
            if outcome_bounds[state, action, 0] < 1:
                draw = rng.random()
                while outcome_bounds[state, action, outcome] <= draw:
                    outcome += 1
            reached, reward = next_states[state, action, outcome], rewards[state, action, outcome]
            if taken < len(record):
                record[taken, 0], record[taken, 1], record[taken, 2] = state, action, outcome
            step, taken, earned = step + 1, taken + 1, earned + reward
            visits[reached] += 1

            ahead, next_action = 0.0, -1
            if form.rule < FIRST_VISIT and not terminal[reached] and (step < form.max_steps or form.bootstrap_at_cap):
                if form.rule == Q_LEARNING:
                    ahead = _best(q, options, counts[reached], reached)[1]
                else:
                    epsilon = _rates(decay, episode, step, form)[1]
                    if form.rule != EXPECTED_SARSA:
                        next_action = _choose(q, options, counts[reached], reached, epsilon, form, rng)
                        ahead = q[reached, next_action]
                    else:
                        ahead = _expected(q, options, counts[reached], reached, epsilon, form)
            if form.rule < N_STEP_SARSA:
                q[state, action] += alpha * (reward + form.gamma * ahead - q[state, action])
            else:
                slot, ended = (step - 1) % len(paid), terminal[reached] or step == form.max_steps
                cells[slot, 0], cells[slot, 1], paid[slot] = state, action, reward
                if form.rule == N_STEP_SARSA:
                    for start in range(max(step - len(paid), 0), step if ended else step - len(paid) + 1):
                        _n_step_update(q, cells, paid, start, step, ahead, alpha, form.gamma)
                elif ended:
                    _monte_carlo_update(q, cells, paid, tallies, step, alpha, form)
            state, action = reached, next_action
        returns[episode], steps[episode] = earned, step
        if form.settled >= 0:
            change = _largest_change(q, before)
        if change <= form.settled or taken >= form.step_budget:
            return episode + 1, change
    return len(returns), change
