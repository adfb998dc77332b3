"""A finite Markov decision process, and the world that puts one on a grid."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
Flags = NDArray[np.bool_]

Direction = Literal["up", "right", "down", "left"]
Cell = tuple[int, int]
OFFSETS: dict[Direction, Cell] = {"up": (-1, 0), "right": (0, 1), "down": (1, 0), "left": (0, -1)}


@dataclass(frozen=True, eq=False)
class MDP:
    """One table that drives both simulation and planning.

    Each state and action lists its few outcomes, padded with probability 0, so that memory grows with the
    number of states and not with its square. Terminal states lead to themselves and pay 0.
    """

    next_states: Integers  # (states, actions, outcomes)
    probabilities: Floats  # (states, actions, outcomes)
    rewards: Floats  # (states, actions, outcomes)
    terminal: Flags  # (states,)
    start: Floats  # (states,), the distribution of the first state
    allowed: Flags  # (states, actions)

    @property
    def n_states(self) -> int:
        return int(self.next_states.shape[0])

    @property
    def n_actions(self) -> int:
        return int(self.next_states.shape[1])

    @cached_property
    def expected_rewards(self) -> Floats:
        """R, of shape (states, actions)."""
        return np.asarray((self.probabilities * self.rewards).sum(axis=2))

    def dense_transitions(self) -> Floats:
        """P, of shape (states, actions, states)."""
        dense = np.zeros((self.n_states, self.n_actions, self.n_states))
        states, actions, _ = np.indices(self.next_states.shape)
        np.add.at(dense, (states, actions, self.next_states), self.probabilities)
        return dense


@dataclass(frozen=True)
class Layout:
    """Where a world's states lie on a grid, for drawing them and for naming them in messages."""

    rows: tuple[str, ...]  # one symbol a cell: "." is plain and "#" is a wall
    cells: tuple[Cell | None, ...]  # by state; None for a state that has no cell
    directions: tuple[Direction, ...]  # by action


@dataclass(frozen=True, eq=False)
class World:
    mdp: MDP
    layout: Layout | None = None
    max_steps: int | None = None  # an episode is truncated after this many steps
    terminates_at_cap: bool = False  # in place of that, the last step takes its first outcome, a terminal one
