import numpy as np
from agent import Agent
from model import build_network, td_loss

__all__ = ["build_network", "dqn", "dqn_replay", "td_loss", "value_iteration"]


def value_iteration(P, R, gamma, sweeps=400):
    Q = np.zeros_like(R)
    for _ in range(sweeps):
        Q = R + gamma * np.einsum("sat,t->sa", P, Q.max(axis=1))
    return Q


def dqn(env, steps, gamma):
    return Agent(env, steps, gamma, replay=False).train()


def dqn_replay(env, steps, gamma):
    return Agent(env, steps, gamma, replay=True).train()
