"""The record of every step that an agent took."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reference.mdp import Flags, Floats, Integers


@dataclass(frozen=True, eq=False)
class Trace:
    """One entry a step. An episode is the steps between two resets; a reset with no step leaves nothing."""

    states: Integers
    actions: Integers
    rewards: Floats
    next_states: Integers
    terminated: Flags
    truncated: Flags
    first: Flags  # the step follows a reset

    def __len__(self) -> int:
        return len(self.states)

    @cached_property
    def last(self) -> Flags:
        """The step is its episode's last, whether the episode ended or the agent left it."""
        return np.append(self.first[1:], True)[: len(self)]

    @property
    def n_episodes(self) -> int:
        return int(self.first.sum())

    def returns(self) -> Floats:
        """The undiscounted reward of each episode."""
        return np.asarray(np.bincount(np.cumsum(self.first) - 1, weights=self.rewards), dtype=np.float64)
