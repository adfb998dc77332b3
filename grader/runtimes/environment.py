"""The environment that a learner steps through. It lives here, outside the sandbox, and records every step."""

import os
import random
from array import array
from bisect import bisect_right
from collections import defaultdict
from itertools import accumulate

import numpy as np

from grader.evidence import Ending
from grader.runtimes.channel import FRAME, REPLY, RESET, STEP, read_exactly
from reference.mdp import World
from reference.trace import Trace


class MisuseError(Exception):
    """The learner did what the environment does not allow. That ends the run."""

    def __init__(self, ending: Ending, detail: str = "") -> None:
        super().__init__(detail)
        self.ending = ending


_RESET_FRAME = FRAME.pack(RESET, 0)
_OUTSIDE = -1  # the state between episodes
# Its flat index in the MDP's table, the next state, the reply, and the reply if the episode is then at its cap.
_Outcome = tuple[int, int, bytes, bytes]
_Choice = tuple[list[float], list[_Outcome]]


class ServedEnvironment:
    """Serves one run."""

    def __init__(self, world: World, seed: int, step_budget: int) -> None:
        self._mdp = world.mdp
        self._random = random.Random(seed).random
        self._budget = step_budget
        self._max_steps = world.max_steps or step_budget + 1
        self._ends_at_cap = bool(world.max_steps) and world.terminates_at_cap
        self._starts = _thresholds(world.mdp.start)
        self._choices: defaultdict[int, dict[bytes, _Choice]] = defaultdict(dict)  # by state and frame
        self._state = _OUTSIDE
        self._taken = array("q")  # for each step, the flat index of its outcome in the MDP's table
        self._first_steps = array("q")

    def serve(self, reader: int, writer: int) -> bytes:
        """Answers steps and resets, and returns the first frame that is neither.

        This is the hot path of all grading, so a step is a few look-ups in local variables.
        """
        read, write, draw, record, size = os.read, os.write, self._random, self._taken.append, FRAME.size
        choices, state, budget = self._choices, self._state, self._budget
        count = len(self._taken)
        cap = self._first_steps[-1] + self._max_steps if self._first_steps else 0
        while True:
            frame = read(reader, size)
            choice = choices[state].get(frame)
            if choice is None:
                frame = read_exactly(reader, size, frame)
                if frame == _RESET_FRAME:
                    state, cap = self._reset(), count + self._max_steps
                    write(writer, REPLY.pack(state, 0, 0, 0))
                    continue
                kind, action = FRAME.unpack(frame)
                if kind != STEP:
                    self._state = state
                    return frame
                choice = choices[state][frame] = self._choice(state, action)
            count += 1
            if count > budget:
                raise MisuseError(Ending.STEPS)
            thresholds, outcomes = choice
            if count < cap:
                index, state, reply, _ = outcomes[bisect_right(thresholds, draw())]
            else:
                index, _, _, reply = outcomes[0 if self._ends_at_cap else bisect_right(thresholds, draw())]
                state = _OUTSIDE
            record(index)
            write(writer, reply)

    def _reset(self) -> int:
        if len(self._first_steps) >= 2 * self._budget:
            raise MisuseError(Ending.STEPS)
        self._first_steps.append(len(self._taken))
        return bisect_right(self._starts, self._random())

    def _choice(self, state: int, action: int) -> _Choice:
        mdp = self._mdp
        if state == _OUTSIDE:
            raise MisuseError(Ending.NO_RESET, self._why_no_episode())
        if not 0 <= action < mdp.n_actions:
            raise MisuseError(Ending.BAD_ACTION, str(action))
        states = mdp.next_states[state, action]
        columns = states.tolist(), mdp.rewards[state, action].tolist(), mdp.terminal[states].tolist()
        rows = enumerate(zip(*columns, strict=True), start=(state * mdp.n_actions + action) * len(states))
        return _thresholds(mdp.probabilities[state, action]), [
            (index, _OUTSIDE if ends else to, REPLY.pack(to, reward, ends, 0), REPLY.pack(to, reward, ends, not ends))
            for index, (to, reward, ends) in rows
        ]

    def _why_no_episode(self) -> str:
        if not self._taken:
            return "unstarted"
        return "terminated" if self._mdp.terminal[self._mdp.next_states.flat[self._taken[-1]]] else "truncated"

    def trace(self) -> Trace:
        taken = np.array(self._taken, dtype=np.int64)
        states, actions, _ = np.unravel_index(taken, self._mdp.next_states.shape)
        next_states = self._mdp.next_states.ravel()[taken]
        terminated = self._mdp.terminal[next_states]
        steps = np.arange(len(taken))
        first = np.zeros(len(taken) + 1, dtype=bool)  # a last reset may have no step after it
        first[np.array(self._first_steps, dtype=np.int64)] = True
        first = first[:-1]
        steps_in_episode = steps - np.maximum.accumulate(np.where(first, steps, 0)) + 1
        truncated = (steps_in_episode >= self._max_steps) & ~terminated
        return Trace(states, actions, self._mdp.rewards.ravel()[taken], next_states, terminated, truncated, first)


def _thresholds(probabilities: np.ndarray) -> list[float]:
    """Cumulative probabilities up to the last possible outcome, which takes whatever rounding leaves."""
    chances = probabilities.tolist()
    while not chances.pop():
        pass
    return list(accumulate(chances))
