"""Which states lead to which, whatever the rewards."""

from collections import deque

import numpy as np

from reference.mdp import MDP, Flags, Integers

UNREACHED = -1


def _grouped(states: Integers, items: Integers, n_states: int) -> tuple[list[int], list[int]]:
    """The items in the order of their states, and where each state's begin."""
    order = np.argsort(states, kind="stable")
    return np.searchsorted(states[order], np.arange(n_states + 1)).tolist(), items[order].tolist()


def distances(seeds: Flags, sources: Integers, targets: Integers) -> Integers:
    """The fewest edges from any seed to each state, or UNREACHED. Linear in the number of edges."""
    bounds, neighbours = _grouped(sources, targets, len(seeds))
    found = np.where(seeds, 0, UNREACHED).tolist()
    queue = deque(np.flatnonzero(seeds).tolist())
    while queue:
        state = queue.popleft()
        for neighbour in neighbours[bounds[state] : bounds[state + 1]]:
            if found[neighbour] == UNREACHED:
                found[neighbour] = found[state] + 1
                queue.append(neighbour)
    return np.array(found, dtype=np.int64)


def edges(mdp: MDP, actions: Flags) -> tuple[Integers, Integers]:
    """The sources and targets of the steps that the flagged actions can take."""
    possible = actions[:, :, None] & (mdp.probabilities > 0)
    return np.nonzero(possible)[0], mdp.next_states[possible]


def distances_to(mdp: MDP, goals: Flags, actions: Flags) -> Integers:
    """The fewest steps in which the flagged actions can, with luck, bring each state to a goal."""
    sources, targets = edges(mdp, actions)
    return distances(goals, targets, sources)


def leads_to(mdp: MDP, goals: Flags, actions: Flags) -> Flags:
    """The states from which the flagged actions may come to a goal."""
    return np.asarray(distances_to(mdp, goals, actions) != UNREACHED)


def stays_within(mdp: MDP, states: Flags) -> Flags:
    """The actions, of shape (states, actions), whose every outcome is among the flagged states."""
    return np.asarray((states[mdp.next_states] | (mdp.probabilities == 0)).all(axis=2))


def sustainable(mdp: MDP, actions: Flags) -> Flags:
    """Those of the flagged actions after which, whatever happens, one of them can be taken again for ever.

    Linear in the number of edges. Sweeping until nothing changes would take a sweep for each state of a chain.
    """
    possible = actions[:, :, None] & (mdp.probabilities > 0)
    pairs = np.flatnonzero(possible) // possible.shape[2]
    bounds, leading_here = _grouped(mdp.next_states[possible], pairs, mdp.n_states)
    kept, left, n_actions = actions.ravel().tolist(), actions.sum(axis=1).tolist(), mdp.n_actions
    dead_ends = np.flatnonzero(~actions.any(axis=1)).tolist()
    while dead_ends:
        state = dead_ends.pop()
        for pair in leading_here[bounds[state] : bounds[state + 1]]:
            if kept[pair]:
                kept[pair] = False
                left[before := pair // n_actions] -= 1
                if not left[before]:
                    dead_ends.append(before)
    return np.array(kept, dtype=np.bool_).reshape(actions.shape)
