"""Deep Q-learning on a one-hot state, with and without replay. Importing this loads PyTorch."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor, nn

from reference.mdp import Floats, World

HIDDEN_LAYERS = (32, 8, 16)
LEARNING_RATE = 0.005  # Adam's, at first; it falls in a straight line to 0
FINAL_EPSILON = 0.5  # epsilon falls in a straight line from 1 to this
BATCH_SIZE = 64

Batch = tuple[Tensor, Tensor, Tensor, Tensor, Tensor]  # states, actions, rewards, next states, terminated


@dataclass(frozen=True, eq=False)
class DqnRun:
    q: Floats  # (states, actions); the rows of terminal states are never trained
    returns: Floats  # of each episode that ended, undiscounted


def build_network(n_states: int, n_actions: int) -> nn.Sequential:
    linear = [nn.Linear(*sizes) for sizes in pairwise((n_states, *HIDDEN_LAYERS, n_actions))]
    # PyTorch's default weights are too small for a one-hot input: states start out alike, and without
    # replay they stay so.
    for layer in linear:
        nn.init.zeros_(layer.bias)
        nn.init.kaiming_normal_(layer.weight)
    nn.init.normal_(linear[0].weight)
    return nn.Sequential(*(part for layer in linear[:-1] for part in (layer, nn.ReLU())), linear[-1])


def td_loss(network: nn.Module, batch: Batch, gamma: float) -> Tensor:
    """The mean squared TD error. States are one-hot, and no gradient flows through the target."""
    states, actions, rewards, next_states, terminated = batch
    with torch.no_grad():
        targets = rewards + gamma * network(next_states).amax(dim=1) * ~terminated
    return nn.functional.mse_loss(network(states).gather(1, actions[:, None])[:, 0], targets)


def train_dqn(world: World, steps: int, gamma: float, seed: int, *, replay: bool) -> DqnRun:
    """One gradient step for each step in the world: on that step alone, or on a sample of all so far."""
    mdp = world.mdp
    if not mdp.allowed.all():
        raise ValueError("DQN needs a world in which every action is allowed in every state.")
    rng = np.random.default_rng(seed)
    memory, rewards = np.zeros((steps, 3), dtype=np.int64), np.zeros(steps, dtype=np.float32)
    returns: list[float] = []
    with _seeded_on_one_thread(int(rng.integers(2**63))):
        network = build_network(mdp.n_states, mdp.n_actions)
        optimiser = torch.optim.Adam(network.parameters(), LEARNING_RATE, fused=True)
        one_hot = torch.eye(mdp.n_states)
        state, began = rng.choice(mdp.n_states, p=mdp.start), 0
        for step in range(steps):
            progress = step / steps
            if rng.random() < 1 - progress * (1 - FINAL_EPSILON):
                action = int(rng.integers(mdp.n_actions))
            else:
                action = int(network(one_hot[state]).argmax())
            outcome = rng.choice(mdp.probabilities.shape[2], p=mdp.probabilities[state, action])
            reached = mdp.next_states[state, action, outcome]
            memory[step], rewards[step] = (state, action, reached), mdp.rewards[state, action, outcome]

            chosen = rng.integers(step + 1, size=BATCH_SIZE) if replay else np.array([step])
            states, actions, next_states = torch.from_numpy(memory[chosen]).T
            paid, ended = torch.from_numpy(rewards[chosen]), torch.from_numpy(mdp.terminal[memory[chosen, 2]])
            loss = td_loss(network, (one_hot[states], actions, paid, one_hot[next_states], ended), gamma)
            optimiser.param_groups[0]["lr"] = LEARNING_RATE * (1 - progress)
            optimiser.zero_grad()
            loss.backward()  # type: ignore[no-untyped-call]
            optimiser.step()

            state = reached
            if mdp.terminal[state] or step + 1 - began == world.max_steps:
                returns.append(float(rewards[began : step + 1].sum()))
                state, began = rng.choice(mdp.n_states, p=mdp.start), step + 1
        return DqnRun(network(one_hot).detach().double().numpy(), np.array(returns))


@contextmanager
def _seeded_on_one_thread(seed: int) -> Iterator[None]:
    """Both are global to PyTorch, so put them back. A network this small is slower on more threads."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(seed)
            yield
    finally:
        torch.set_num_threads(threads)
