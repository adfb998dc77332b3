"""The `env` that a student's function is given. It holds no model: every step is a question to the host."""

from os import read, write
from typing import Any

import gymnasium

from .wire import FRAME, FROM_HOST, REPLY, RESET, STEP, TO_HOST

_RESET_FRAME = FRAME.pack(RESET, 0)
_unpack, _SIZE = REPLY.unpack, REPLY.size


class GraderEnv(gymnasium.Env[Any, Any]):
    def __init__(self, n_states: int, n_actions: int) -> None:
        self.observation_space = gymnasium.spaces.Discrete(n_states)
        self.action_space = gymnasium.spaces.Discrete(n_actions)
        self._frames = {action: FRAME.pack(STEP, action) for action in range(n_actions)}

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[int, dict[str, Any]]:
        """`seed` seeds `np_random`, which the grader's own randomness does not come from."""
        super().reset(seed=None if seed is None else int(seed))
        write(TO_HOST, _RESET_FRAME)
        return int(_unpack(read(FROM_HOST, _SIZE))[0]), {}

    def step(self, action: Any) -> tuple[int, float, bool, bool, dict[str, Any]]:
        try:
            frame = self._frames[action]
        except (KeyError, TypeError):
            frame = self._frame_for(action)
        write(TO_HOST, frame)
        state, reward, terminated, truncated = _unpack(read(FROM_HOST, _SIZE))
        return int(state), reward, terminated > 0, truncated > 0, {}

    def render(self) -> None:
        """There is nothing to show."""

    def _frame_for(self, action: Any) -> bytes:
        """An array or tensor with one element is an action too."""
        try:
            return self._frames[action.item()]
        except (AttributeError, KeyError, ValueError, RuntimeError):
            last = len(self._frames) - 1
            raise ValueError(f"env.step() takes an action from 0 to {last}, but got {action!r}") from None
