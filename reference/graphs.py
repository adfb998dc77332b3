"""Which states lead to which, whatever the rewards."""

from collections import deque

import numpy as np

from reference.mdp import MDP, Flags, Integers

UNREACHED = -1


def distances(seeds: Flags, sources: Integers, targets: Integers) -> Integers:
    """The fewest edges from any seed to each state, or UNREACHED. Linear in the number of edges."""
    order = np.argsort(sources, kind="stable")
    bounds = np.searchsorted(sources[order], np.arange(len(seeds) + 1)).tolist()
    neighbours = targets[order].tolist()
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
