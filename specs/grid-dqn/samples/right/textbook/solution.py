import random
from collections import deque

import numpy as np
import torch
from torch import nn


def value_iteration(P, R, gamma):
    V = np.zeros(len(R))
    while True:
        Q = R + gamma * P @ V
        if np.abs(Q.max(axis=1) - V).max() < 1e-8:
            return Q
        V = Q.max(axis=1)


def build_network(n_states, n_actions):
    network = nn.Sequential(
        nn.Linear(n_states, 32),
        nn.ReLU(),
        nn.Linear(32, 8),
        nn.ReLU(),
        nn.Linear(8, 16),
        nn.ReLU(),
        nn.Linear(16, n_actions),
    )
    for layer in network[::2]:
        nn.init.kaiming_normal_(layer.weight)
        nn.init.zeros_(layer.bias)
    nn.init.normal_(network[0].weight)
    return network


def td_loss(network, batch, gamma):
    states, actions, rewards, next_states, terminated = batch
    values = network(states).gather(1, actions.unsqueeze(1)).squeeze(1)
    with torch.no_grad():
        targets = rewards + gamma * network(next_states).max(dim=1).values * (1 - terminated)
    return nn.functional.mse_loss(values, targets)


def train(env, steps, gamma, capacity, batch_size):
    n_states, n_actions = env.observation_space.n, env.action_space.n
    network = build_network(n_states, n_actions)
    optimizer = torch.optim.Adam(network.parameters(), fused=True)
    one_hot, memory = torch.eye(n_states), deque(maxlen=capacity)
    state, _ = env.reset()
    for step in range(steps):
        if random.random() < 1 - 0.5 * step / steps:
            action = random.randrange(n_actions)
        else:
            with torch.no_grad():
                action = network(one_hot[state]).argmax().item()
        next_state, reward, terminated, truncated, _ = env.step(action)
        memory.append((state, action, reward, next_state, float(terminated)))
        state = env.reset()[0] if terminated or truncated else next_state

        chosen = random.sample(memory, min(batch_size, len(memory)))
        s, a, r, s2, done = map(torch.tensor, zip(*chosen, strict=True))
        loss = td_loss(network, (one_hot[s], a, r, one_hot[s2], done), gamma)
        optimizer.param_groups[0]["lr"] = 0.005 * (1 - step / steps)
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
    return network


def dqn(env, steps, gamma):
    return train(env, steps, gamma, capacity=1, batch_size=1)


def dqn_replay(env, steps, gamma):
    return train(env, steps, gamma, capacity=10_000, batch_size=32)
