import random

import torch
import torch.nn.functional as F
from torch import nn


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
    nn.init.normal_(network[0].weight)
    return network


def td_loss(network, batch, gamma):
    states, actions, rewards, next_states, terminated = batch
    values = network(states).gather(1, actions.unsqueeze(1)).squeeze(1)
    ahead = network(next_states).max(dim=1).values.detach()
    targets = rewards + gamma * ahead * (1 - terminated)
    return F.mse_loss(values, targets)


def dqn_replay(env, steps, gamma):
    n_states, n_actions = env.observation_space.n, env.action_space.n
    network = build_network(n_states, n_actions)
    optimizer = torch.optim.Adam(network.parameters(), lr=0.005, fused=True)
    eye, memory = torch.eye(n_states), []
    state, _ = env.reset()
    for _ in range(steps):
        action = random.randrange(n_actions) if random.random() < 0.7 else int(network(eye[state]).argmax())
        next_state, reward, terminated, truncated, _ = env.step(action)
        memory.append((state, action, reward, next_state, float(terminated)))
        state = env.reset()[0] if terminated or truncated else next_state
        s, a, r, s2, done = map(torch.tensor, zip(*memory[-1:], strict=True))
        loss = td_loss(network, (eye[s], a, r, eye[s2], done), gamma)
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
    return network
