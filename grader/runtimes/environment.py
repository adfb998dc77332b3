"""The environment that a learner steps through. It lives here, outside the sandbox, and records every step."""

import random
from array import array
from bisect import bisect_right

import numpy as np

from grader.evidence import Ending
from grader.runtimes.channel import REPLY
from reference.mdp import World
from reference.trace import Trace


class MisuseError(Exception):
    """The learner did what the environment does not allow. That ends the run."""

    def __init__(self, ending: Ending, detail: str = "") -> None:
        super().__init__(detail)
        self.ending = ending


class ServedEnvironment:
    """Serves one run. `step` is the hot path of all grading, so it works on plain lists."""

    def __init__(self, world: World, seed: int, step_budget: int) -> None:
        self._mdp = mdp = world.mdp
        self._random = random.Random(seed).random
        self._budget = step_budget
        self._resets_left = 2 * step_budget
        self._max_steps = world.max_steps or step_budget + 1
        self._forced_end = world.max_steps if world.terminates_at_cap else None
        self._n_actions = mdp.n_actions
        self._n_outcomes = mdp.next_states.shape[2]
        self._starts = _thresholds(mdp.start)
        self._choices: dict[int, tuple[list[float], list[tuple[int, float, bool]]]] = {}
        self._state = -1  # outside an episode
        self._steps_in_episode = 0
        self._taken = array("q")  # for each step, the flat index of its outcome in the MDP's table
        self._first_steps = array("q")

    def reset(self) -> bytes:
        self._resets_left -= 1
        if self._resets_left < 0:
            raise MisuseError(Ending.STEPS)
        self._state = bisect_right(self._starts, self._random())
        self._steps_in_episode = 0
        self._first_steps.append(len(self._taken))
        return REPLY.pack(self._state, 0, 0, 0)

    def step(self, action: int) -> bytes:
        if self._state < 0:
            raise MisuseError(Ending.NO_RESET, self._why_no_episode())
        if not 0 <= action < self._n_actions:
            raise MisuseError(Ending.BAD_ACTION, str(action))
        if len(self._taken) >= self._budget:
            raise MisuseError(Ending.STEPS)
        pair = self._state * self._n_actions + action
        thresholds, outcomes = self._choices.get(pair) or self._load(pair)
        self._steps_in_episode += 1
        index = 0 if self._steps_in_episode == self._forced_end else bisect_right(thresholds, self._random())
        state, reward, terminated = outcomes[index]
        self._taken.append(pair * self._n_outcomes + index)
        truncated = self._steps_in_episode >= self._max_steps and not terminated
        self._state = -1 if terminated or truncated else state
        return REPLY.pack(state, reward, terminated, truncated)

    def _load(self, pair: int) -> tuple[list[float], list[tuple[int, float, bool]]]:
        where = divmod(pair, self._n_actions)
        states = self._mdp.next_states[where]
        columns = states.tolist(), self._mdp.rewards[where].tolist(), self._mdp.terminal[states].tolist()
        self._choices[pair] = _thresholds(self._mdp.probabilities[where]), list(zip(*columns, strict=True))
        return self._choices[pair]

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
        first = np.isin(steps, np.array(self._first_steps, dtype=np.int64))
        steps_in_episode = steps - np.maximum.accumulate(np.where(first, steps, 0)) + 1
        truncated = (steps_in_episode >= self._max_steps) & ~terminated
        return Trace(states, actions, self._mdp.rewards.ravel()[taken], next_states, terminated, truncated, first)


def _thresholds(probabilities: np.ndarray) -> list[float]:
    """Cumulative probabilities up to the last possible outcome, which takes whatever rounding leaves."""
    cumulative: list[float] = np.cumsum(probabilities)[: np.flatnonzero(probabilities)[-1]].tolist()
    return cumulative
