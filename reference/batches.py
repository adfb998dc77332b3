"""The batches that a network was trained on, held against the trace of what the agent had done by then."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from reference.mdp import MDP, Flags, Floats, Integers
from reference.trace import Trace

UNKNOWN = -1

_ENOUGH_UPDATES = 20  # to say that something never happens, or always does
_ENOUGH_FOREIGN = 10
_MOST_UPDATES = 400  # more than are ever watched; it bounds the work that made-up rows could cause


@dataclass(frozen=True, eq=False)
class Batches:
    """One entry for each transition in each batch. An update is all the batches between two steps."""

    batch: Integers
    step: Integers  # how many steps had been taken
    step_before: Integers  # how many had been at the update before
    states: Integers
    actions: Integers
    next_states: Integers  # or UNKNOWN

    @classmethod
    def from_rows(cls, rows: Floats, mdp: MDP, n_steps: int) -> Self:
        """Raises ValueError. Rows that name no state or action of the world are dropped: they were misread."""
        if rows.ndim != 2 or rows.shape[1] != 6:
            raise ValueError("A row has six numbers.")
        ends = (len(rows) + 10**6, n_steps + 1, n_steps + 1, mdp.n_states, mdp.n_actions, mdp.n_states)
        valid = ((rows >= (0, 0, 0, 0, 0, UNKNOWN)) & (rows < ends)).all(axis=1)
        valid &= np.isin(rows[:, 1], np.unique(rows[valid, 1])[:_MOST_UPDATES])
        return cls(*rows[valid].astype(np.int64).T)

    def __len__(self) -> int:
        return len(self.batch)

    @property
    def n_updates(self) -> int:
        return len(np.unique(self.step))

    def ages(self, trace: Trace) -> Integers:
        """How many steps ago each transition last happened: 1 for the latest step, and 0 for never."""
        ages = np.zeros(len(self), dtype=np.int64)
        kinds, kind_of = np.unique((self.states, self.actions, self.next_states), axis=1, return_inverse=True)
        for kind, (state, action, reached) in enumerate(kinds.T):
            same = (trace.states == state) & (trace.actions == action)
            times = np.flatnonzero(same if reached == UNKNOWN else same & (trace.next_states == reached))
            rows = np.flatnonzero(kind_of.ravel() == kind)
            earlier = np.searchsorted(times, self.step[rows])
            ages[rows[earlier > 0]] = self.step[rows[earlier > 0]] - times[earlier[earlier > 0] - 1]
        return ages

    def has_foreign_transitions(self, trace: Trace) -> bool:
        """An update with one true batch is let off, since a target that is not detached looks like a second batch."""
        tainted = np.isin(self.batch, self.batch[self.ages(trace) == 0])
        return len(np.setdiff1d(self.step, self.step[~tainted])) >= _ENOUGH_FOREIGN

    def from_the_past(self, trace: Trace) -> Flags:
        """Whether each transition has not happened since the update before, and so must have been stored."""
        return self.ages(trace) > self.step - self.step_before

    def false_replay(self, trace: Trace) -> str | None:
        """The stable name of the way in which every update fell short of drawing from a memory, if there is one."""
        if self.n_updates < _ENOUGH_UPDATES:
            return None
        if not self.from_the_past(trace).any():
            return "no-replay"
        updates = {int(step): self.step == step for step in np.unique(self.step)}
        pairs = self.states * (self.actions.max() + 1) + self.actions
        latest = [
            np.array_equal(np.sort(self.states[rows]), np.sort(trace.states[step - rows.sum() : step]))
            for step, rows in updates.items()
            if rows.sum() < step
        ]
        if len(latest) >= _ENOUGH_UPDATES and all(latest):
            return "latest-only"
        # A buffer that is still filling gives a batch that grows, so the first spell of updates is left out.
        late = [frozenset(pairs[rows].tolist()) for step, rows in updates.items() if step > len(trace) / 4]
        n_taken = np.unique((trace.states, trace.actions), axis=1).shape[1]
        if len(late) >= _ENOUGH_UPDATES and len(set(late)) == 1 and len(late[0]) < 0.75 * n_taken:
            return "same-batch"
        return None
