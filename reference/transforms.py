"""Other ways to come by an MDP, and ways to disguise one."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from reference.graphs import UNREACHED, distances, edges
from reference.mdp import MDP, Flags, Floats, Integers, World

# For each state and action: (probability, next state, reward, terminated).
TransitionTable = Mapping[int, Mapping[int, Sequence[tuple[float, int, float, bool]]]]

MOST_OUTCOMES = 4_000_000

_SUM_TOLERANCE = 2e-4  # lets through thirds that were typed to four places


class OutcomesError(ValueError):
    """The outcomes of one state and action make no sense. `pair` counts as the message does."""

    def __init__(self, fault: str, state: int, action: int) -> None:
        super().__init__(f"State {state}, action {action} has {fault}.")
        self.pair = state, action


def reachable(mdp: MDP) -> Flags:
    """The states that some policy can visit from the start."""
    return np.asarray(distances(mdp.start > 0, *edges(mdp, mdp.allowed)) != UNREACHED)


def permuted(world: World, rng: np.random.Generator) -> World:
    """The same world with its states and actions renumbered at random."""
    mdp = world.mdp
    old_states, old_actions = rng.permutation(mdp.n_states), rng.permutation(mdp.n_actions)
    if (old_states == np.arange(mdp.n_states)).all():  # as a small world's can be, and a stored answer would pass
        old_states = np.roll(old_states, 1)
    pairs = np.ix_(old_states, old_actions)
    renumbered = MDP(
        next_states=np.argsort(old_states)[mdp.next_states[pairs]],
        probabilities=mdp.probabilities[pairs],
        rewards=mdp.rewards[pairs],
        terminal=mdp.terminal[old_states],
        start=mdp.start[old_states],
        allowed=mdp.allowed[pairs],
    )
    layout = world.layout
    if layout is not None:
        layout = replace(
            layout,
            cells=tuple(layout.cells[state] for state in old_states),
            directions=tuple(layout.directions[action] for action in old_actions),
        )
    return replace(world, mdp=renumbered, layout=layout)


class Transitions(NamedTuple):
    """A model as a list, with one entry for each outcome of each state and action."""

    state: Integers
    action: Integers
    next_state: Integers
    probability: Floats
    reward: Floats


def listed(P: Floats, R: Floats) -> Transitions:
    """P is (states, actions, states), and R is (states, actions)."""
    state, action, next_state = places = np.nonzero(P)
    return Transitions(state, action, next_state, P[places], R[state, action])


def from_transitions(transitions: Transitions, terminal: Flags, start: Floats, first: int = 0) -> MDP:
    """Terminal states' entries are ignored. Messages count states and actions from `first`."""
    state, action, next_state, probability, reward = transitions
    shape = len(terminal), int(action.max()) + 1
    pairs = state * shape[1] + action
    order = np.argsort(pairs, kind="stable")
    slots = np.empty_like(pairs)
    slots[order] = np.arange(len(pairs)) - np.searchsorted(pairs[order], pairs[order])
    width = int(slots.max()) + 1
    if shape[0] * shape[1] * width > MOST_OUTCOMES:
        raise ValueError(
            f"{shape[0]:,} states times {shape[1]} actions times up to {width:,} outcomes is over {MOST_OUTCOMES:,}."
        )

    def table(column: NDArray[Any]) -> NDArray[Any]:
        padded = np.zeros((*shape, width), dtype=column.dtype)
        padded[state, action, slots] = column
        return padded

    return _checked_mdp(table(next_state), table(probability), table(reward), terminal, start, first)


def from_transition_table(table: TransitionTable, start: ArrayLike) -> MDP:
    """The `P` of a Gymnasium toy-text world, where it is a transition that terminates and not a state.

    A state is terminal if episodes enter it only by terminating. If some also pass through it, the
    terminating transitions lead to one extra terminal state, numbered last.
    """
    n_states, n_actions = len(table), len(table[0])
    width = max(len(outcomes) for row in table.values() for outcomes in row.values())
    entries = np.zeros((n_states, n_actions, width, 4))
    for state in range(n_states):
        for action in range(n_actions):
            entries[state, action, : len(table[state][action])] = table[state][action]
    probabilities, rewards = entries[..., 0], entries[..., 2]
    next_states = entries[..., 1].astype(np.int64)
    if next_states.min() < 0 or next_states.max() >= n_states:
        raise ValueError(f"The table leads to a state outside 0 to {n_states - 1}.")
    ends, continues = ((probabilities > 0) & (entries[..., 3] == flag) for flag in (True, False))

    first = _distribution(start, n_states)
    live = distances(first > 0, np.nonzero(continues)[0], next_states[continues]) != UNREACHED
    terminal = np.isin(np.arange(n_states), next_states[ends]) & ~live
    diverted = ends & ~terminal[next_states] & ~terminal[:, None, None]
    if diverted.any():
        next_states[diverted] = n_states
        one_more = ((0, 1), (0, 0), (0, 0))
        next_states, probabilities = np.pad(next_states, one_more), np.pad(probabilities, one_more)
        rewards, terminal, first = np.pad(rewards, one_more), np.append(terminal, True), np.append(first, 0)
    return _checked_mdp(next_states, probabilities.copy(), rewards.copy(), terminal, first)


def _distribution(start: ArrayLike, n_states: int) -> Floats:
    chances = np.asarray(start, dtype=np.float64)
    if chances.shape != (n_states,) or not (chances >= 0).all() or abs(chances.sum() - 1) > _SUM_TOLERANCE:
        raise ValueError(f"The start must be {n_states} probabilities, one a state, that sum to 1.")
    return np.asarray(chances / chances.sum())


def _checked_mdp(
    next_states: Integers, probabilities: Floats, rewards: Floats, ends: Flags, start: ArrayLike, first: int = 0
) -> MDP:
    starts = _distribution(start, len(next_states))
    if starts[ends].any():
        raise ValueError(f"State {np.flatnonzero(ends & (starts > 0))[0] + first} is both a start and terminal.")
    next_states[ends] = np.flatnonzero(ends)[:, None, None]
    probabilities[ends] = np.eye(1, probabilities.shape[2])
    rewards[ends[:, None, None] | (probabilities == 0)] = 0
    totals = probabilities.sum(axis=2)
    faults = {
        "a negative probability": (probabilities < 0).any(axis=2),
        "no outcome. If episodes end there, list the state under `terminal`. "
        "If the action is not possible there, give it the outcomes of one that is": totals == 0,
        "probabilities that sum to {total:.9g}, not 1. Correct one, or add the outcome that is missing": ~(
            np.abs(totals - 1) <= _SUM_TOLERANCE
        ),
        "a reward that is not a finite number": ~np.isfinite(rewards).all(axis=2),
    }
    for fault, found in faults.items():
        if found.any():
            state, action = np.argwhere(found)[0]
            raise OutcomesError(fault.format(total=totals[state, action]), state + first, action + first)
    allowed = np.ones(totals.shape, dtype=np.bool_)
    return MDP(next_states, probabilities / totals[:, :, None], rewards, ends, starts, allowed)
