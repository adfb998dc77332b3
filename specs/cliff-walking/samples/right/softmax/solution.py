"""Softmax exploration, by the Gumbel trick: add noise to each value, and take the best."""

import numpy as np


def experience(env, episodes, temperature, q):
    """Yields each step, with the action that follows it."""
    noise = np.random.RandomState(1).gumbel

    def draw(state):
        return (q[state] / temperature + noise(size=q.shape[1])).argmax()

    for _ in range(episodes):
        state = env.reset()[0]
        action, ended = draw(state), False
        while not ended:
            after, reward, *endings, _ = env.step(action)
            following, ended = draw(after), any(endings)
            yield (state, action), reward, (after, following)
            state, action = after, following


def sarsa(env, episodes, alpha, gamma, temperature, initial_q):
    for pair, reward, next_pair in experience(env, episodes, temperature, initial_q):
        initial_q[pair] += alpha * (reward + gamma * initial_q[next_pair] - initial_q[pair])
    return initial_q


def q_learning(env, episodes, alpha, gamma, temperature, initial_q):
    for pair, reward, (after, _) in experience(env, episodes, temperature, initial_q):
        initial_q[pair] = (1 - alpha) * initial_q[pair] + alpha * (reward + gamma * initial_q[after].max())
    return initial_q
