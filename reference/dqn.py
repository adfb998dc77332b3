"""Deep Q-learning on a one-hot state, with and without replay. Importing this loads PyTorch.

Several independent networks are trained side by side: a step of one this small is nearly all overhead,
so twenty runs cost little more than one.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor

from reference.mdp import Floats, Integers, World
from reference.trace import Trace

LEARNING_RATE = 0.005  # Adam's, at first; it falls in a straight line to 0
FINAL_EPSILON = 0.5  # epsilon falls in a straight line from 1 to this
BATCH_SIZE = 32


@dataclass(frozen=True, eq=False)
class DqnRun:
    q: Floats  # (states, actions); the rows of terminal states are never trained
    trace: Trace


class _Networks:
    """Fully connected, with ReLU between the layers. Every tensor's first axis is the run."""

    def __init__(self, widths: Sequence[int], runs: int, seed: int) -> None:
        generator = torch.Generator().manual_seed(seed)
        # He's weights, by the number of inputs that are not 0. PyTorch's default ones are too small for a
        # one-hot input: states start out alike, and without replay they stay so.
        scales = [1.0, *((2 / width) ** 0.5 for width in widths[1:-1])]
        self.weights = [
            (scale * torch.randn(runs, *sizes, generator=generator)).requires_grad_()
            for scale, sizes in zip(scales, pairwise(widths), strict=True)
        ]
        self.biases = [torch.zeros(runs, 1, width, requires_grad=True) for width in widths[1:]]
        self._one_hot = torch.eye(widths[0])

    def __call__(self, states: Integers) -> Tensor:
        """From (runs, batch) to (runs, batch, actions)."""
        signal = self._one_hot[torch.from_numpy(states)]
        for depth, (weight, bias) in enumerate(zip(self.weights, self.biases, strict=True)):
            signal = torch.baddbmm(bias, signal.relu() if depth else signal, weight)
        return signal


def train_dqn(
    world: World, hidden: Sequence[int], steps: int, gamma: float, seed: int, *, replay: bool, runs: int = 1
) -> list[DqnRun]:
    """One gradient step for each step in the world: on that step alone, or on a sample of all so far."""
    mdp = world.mdp
    if not mdp.allowed.all():
        raise ValueError("DQN needs a world in which every action is allowed in every state.")
    rng = np.random.default_rng(seed)
    networks = _Networks((mdp.n_states, *hidden, mdp.n_actions), runs, seed)
    optimiser = torch.optim.Adam([*networks.weights, *networks.biases], LEARNING_RATE, fused=True)
    states, actions, reached = np.zeros((3, runs, steps), dtype=np.int64)
    rewards, truncated = np.zeros((runs, steps)), np.zeros((runs, steps), dtype=np.bool_)
    each, starts = np.arange(runs)[:, None], rng.choice(mdp.n_states, (steps + 1, runs), p=mdp.start)
    state, age = starts[-1], np.zeros(runs, dtype=np.int64)
    with _on_one_thread():
        for step in range(steps):
            progress = step / steps
            with torch.no_grad():
                greedy = networks(state[:, None])[:, 0].argmax(dim=1).numpy()
            explores = rng.random(runs) < 1 - progress * (1 - FINAL_EPSILON)
            action = np.where(explores, rng.integers(mdp.n_actions, size=runs), greedy)
            outcome = (mdp.probabilities[state, action].cumsum(axis=1) > rng.random((runs, 1))).argmax(axis=1)
            taken = state, action, outcome
            states[:, step], actions[:, step] = state, action
            reached[:, step], rewards[:, step] = mdp.next_states[taken], mdp.rewards[taken]

            batch = each, rng.integers(step + 1, size=(runs, BATCH_SIZE)) if replay else np.full((runs, 1), step)
            with torch.no_grad():
                ahead = networks(reached[batch]).amax(dim=2).numpy() * ~mdp.terminal[reached[batch]]
            targets = torch.from_numpy(rewards[batch] + gamma * ahead).float()
            predictions = networks(states[batch]).gather(2, torch.from_numpy(actions[batch])[..., None])[..., 0]
            optimiser.param_groups[0]["lr"] = LEARNING_RATE * (1 - progress)
            optimiser.zero_grad()
            (predictions - targets).square().mean(dim=1).sum().backward()  # type: ignore[no-untyped-call]
            optimiser.step()

            terminated = mdp.terminal[reached[:, step]]
            truncated[:, step] = (age + 1 == world.max_steps) & ~terminated
            over = terminated | truncated[:, step]
            state, age = np.where(over, starts[step], reached[:, step]), np.where(over, 0, age + 1)
        tables = networks(np.tile(np.arange(mdp.n_states), (runs, 1))).detach().double().numpy()
    ends = mdp.terminal[reached]
    first = np.insert((ends | truncated)[:, :-1], 0, True, axis=1)
    traces = zip(states, actions, rewards, reached, ends, truncated, first, strict=True)
    return [DqnRun(q, Trace(*columns)) for q, columns in zip(tables, traces, strict=True)]


@contextmanager
def _on_one_thread() -> Iterator[None]:
    """Networks this small are slower on more. The setting is global to PyTorch, so put it back."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)
