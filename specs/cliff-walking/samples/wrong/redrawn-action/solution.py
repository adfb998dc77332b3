from functools import partial

import numpy as np


def learn(env, episodes, alpha, gamma, epsilon, initial_q, next_epsilon):
    def choose(row, chance):
        return np.random.randint(row.size) if np.random.random() < chance else row.argmax()

    trial, q, s = 0, initial_q, env.reset()[0]
    while trial < episodes:
        a = choose(q[s], epsilon)
        s2, r, terminated, truncated, _ = env.step(a)
        q[s, a] += alpha * (r + gamma * q[s2, choose(q[s2], next_epsilon * epsilon)] - q[s, a])
        trial, s = (trial + 1, env.reset()[0]) if terminated or truncated else (trial, s2)
    return q


sarsa = partial(learn, next_epsilon=1)
q_learning = partial(learn, next_epsilon=0)
