"""Trains and plots at the top level, with no main guard."""

import matplotlib.pyplot as plt
import numpy as np
from worlds import make

np.random.seed(0)


def q_learning(env, episodes, alpha, gamma, epsilon, initial_q):
    Q = initial_q.copy()
    for _ in range(episodes):
        s, _ = env.reset()
        done = False
        while not done:
            a = env.action_space.sample() if np.random.rand() < epsilon else np.argmax(Q[s])
            s2, r, terminated, truncated, _ = env.step(a)
            Q[s, a] += alpha * (r + gamma * np.max(Q[s2]) - Q[s, a])
            s, done = s2, terminated or truncated
    return Q


env = make()
Q = q_learning(env, 200_000, 0.1, 0.9, 0.1, env.table(10))
plt.plot(env.returns)
plt.show()
