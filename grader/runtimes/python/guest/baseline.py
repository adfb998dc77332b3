"""A fixed piece of Q-learning in the style of coursework, whose CPU time measures this machine's speed."""

from typing import Any

import numpy as np

from . import wire

_STEPS = 30_000


def main(request: dict[str, Any]) -> None:
    rng = np.random.default_rng(0)
    rewards, q, state = rng.random((100, 4)), np.zeros((100, 4)), 0
    wire.send("started")
    for _ in range(_STEPS):
        action = rng.integers(4) if rng.random() < 0.3 else np.argmax(q[state])
        following = (state + (-1, 10, 1, -10)[action]) % 100
        q[state, action] += 0.5 * (rewards[state, action] + 0.9 * np.max(q[following]) - q[state, action])
        state = following
    wire.send_result(wire.Result())
