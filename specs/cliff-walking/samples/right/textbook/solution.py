"""The two algorithms, line for line as the textbook has them."""

import numpy as np

rng = np.random.default_rng()


def epsilon_greedy(values, epsilon):
    if rng.random() < epsilon:
        return rng.integers(len(values))
    return np.argmax(values)


def sarsa(env, episodes, alpha, gamma, epsilon, initial_q):
    q = initial_q.copy()
    for _ in range(episodes):
        state, _ = env.reset()
        action = epsilon_greedy(q[state], epsilon)
        terminated = truncated = False
        while not (terminated or truncated):
            next_state, reward, terminated, truncated, _ = env.step(action)
            next_action = epsilon_greedy(q[next_state], epsilon)
            q[state, action] += alpha * (reward + gamma * q[next_state, next_action] - q[state, action])
            state, action = next_state, next_action
    return q


def q_learning(env, episodes, alpha, gamma, epsilon, initial_q):
    q = initial_q.copy()
    for _ in range(episodes):
        state, _ = env.reset()
        terminated = truncated = False
        while not (terminated or truncated):
            action = epsilon_greedy(q[state], epsilon)
            next_state, reward, terminated, truncated, _ = env.step(action)
            future = 0 if terminated else q[next_state].max()
            q[state, action] += alpha * (reward + gamma * future - q[state, action])
            state = next_state
    return q
